"""Text to expression tree."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from fitsheet.errors import InputError, suggestion
from fitsheet.formula.expression import (
    COMPARISONS,
    PLAIN_NAME,
    PRECEDENCE,
    PREFIX_PRECEDENCE,
    Call,
    Expression,
    Literal,
    Name,
    is_logical,
    names,
    walk,
)
from fitsheet.formula.functions import BASES, SIGNATURES, options

MAX_TOKENS, MAX_PARTS = 20_000, 300
MAX_NESTING = 40
_ADVICE = {
    "ln": "The natural logarithm is log().",
    "C": "Write factor() for a category.",
    "ordered": "Write factor() for a category.",
    "ifelse": "Write a condition, as in I(x > 5), or pmin() or pmax().",
    "numeric": "List the column under `numeric` (--numeric).",
    **dict.fromkeys(("bs", "s", "rcs", "cr"), "Write ns(x, 4) for a spline."),
    **dict.fromkeys(("Surv", "strata"), "fitsheet fits no survival models. For rates, use --family poisson."),
    "Error": "fitsheet fits no mixed models. Allow for the groups with --cluster.",
}
_NO_VALUES = ("~", ":", "factor", "relevel", "offset", "cbind", "seq", *BASES)
_SYNONYMS = {"&&": "&", "and": "&", "||": "|", "or": "|", "not": "!", "in": "%in%", "**": "^", "−": "-"}
_TOKEN = re.compile(
    rf"""\s*(?:
      (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?![\w.]))
    | (?P<symbol>%in%|[<>=!]=|&&|\|\||\*\*|(?:and|or|not|in)(?![\w.])|[-−+*/^:~<>=!&|(),\[\]])
    | (?:(?:splines|stats|base|survival)::)?(?P<name>{PLAIN_NAME.pattern})
    | `(?P<column>(?:[^`\\]|\\.)+)`
    | (?P<quote>["'])(?P<text>(?:(?!(?P=quote))[^\\]|\\.)*)(?P=quote)
    | (?P<stray>\S[\w.]*))""",
    re.VERBOSE,
)
_BACKTICKS = "Put a column name that has spaces or symbols in backticks, as in `Body mass (g)`."


@cache
def parse(source: str) -> Expression:
    parser = _Parser(source)
    expression = parser.expression()
    parser.expect("")
    return expression


def parse_value(source: str) -> Expression:
    """An expression that gives one value per row, such as weights."""
    expression = parse(source)
    check_value(expression, source)
    return expression


def parse_condition(source: str) -> Expression:
    expression = parse_value(source)
    if not is_logical(expression):
        raise InputError(f"'{source}' is not a condition. Write a comparison, such as x < 1 or g == \"a\".")
    return expression


def columns_used(expressions: Iterable[str | None], named: Iterable[str | None]) -> list[str]:
    """Every column that an analysis reads, as it was typed. A dot stands for all of them."""
    used = [name for source in expressions if source for name in names(parse(source))]
    return list(dict.fromkeys([*used, *filter(None, named)]))


def check_value(expression: Expression, source: str) -> None:
    calls = [node for node in walk(expression) if isinstance(node, Call)]
    if len(calls) > MAX_PARTS:
        raise InputError(f"A calculation may have {MAX_PARTS} steps. Put its result in a column of the data.")
    lists = [call.arguments[1] for call in calls if call.function == "%in%"]
    for call in calls:
        if call.function in _NO_VALUES or (call.function == "c" and call not in lists):
            raise InputError(f"In '{source}', {call.function} cannot be part of a calculation. Remove it.")
    for each in lists:
        listed = isinstance(each, Call) and each.function == "c"
        if not listed or any(isinstance(node, Name) for node in walk(each)):
            raise InputError(f'In \'{source}\', %in% needs a list of values, as in g %in% c("a", "b").')


class _Parser:
    def __init__(self, source: str) -> None:
        self.source = source
        self.depth = 0
        # Elsewhere, pi and Inf may name columns.
        self.constants: list[str] = []
        self.tokens = [("symbol", "")]
        for match in reversed(list(_TOKEN.finditer(unicodedata.normalize("NFC", source)))):
            kind = str(match.lastgroup)
            text = re.sub(r"\\([\\`'\"])", r"\1", match[kind])
            self.tokens.append((kind, _SYNONYMS.get(text, text) if kind == "symbol" else text))
        if len(self.tokens) > MAX_TOKENS:
            raise InputError(f"An expression may have {MAX_TOKENS:,} parts. Use fewer terms.")

    def error(self, problem: str) -> InputError:
        return InputError(f"Cannot read '{self.source}': {problem}")

    def unexpected(self, text: str) -> InputError:
        if not text:
            return self.error("it ends too soon. Check for a missing name or closing bracket.")
        if text == "=":
            return self.error("a single = is not understood. Write == to compare, or ~ in a formula.")
        return self.error(f"'{text}' is not expected there. {_BACKTICKS}")

    def accept(self, symbol: str) -> bool:
        found = self.tokens[-1] == ("symbol", symbol)
        if found:
            self.tokens.pop()
        return found

    def expect(self, symbol: str) -> None:
        if not self.accept(symbol):
            raise self.unexpected(self.tokens[-1][1])

    def expression(self, weakest: int = 0) -> Expression:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.error(f"it is nested more than {MAX_NESTING} deep. Remove some brackets.")
        left = self.operand()
        while self.tokens[-1][0] == "symbol" and PRECEDENCE.get(self.tokens[-1][1], -1) >= weakest:
            operator = self.tokens.pop()[1]
            left = Call(operator, (left, self.expression(PRECEDENCE[operator] + (operator != "^"))))
            if operator in COMPARISONS and self.tokens[-1][1] in COMPARISONS:
                raise self.error("comparisons cannot be chained. Write a < x & x < b.")
        self.depth -= 1
        return left

    def operand(self) -> Expression:
        match self.tokens.pop():
            case "number", text:
                return Literal(float(text))
            case "text", text:
                return Literal(text)
            case "name", "TRUE" | "FALSE" | "True" | "False" as text:
                return Literal(text.upper())
            case "name", text if self.accept("("):
                return self.call(text.removeprefix("as."))
            case "name", text if text in self.constants:
                return Call(text, ())
            case "name" | "column", text:
                return Name(text)
            case "symbol", "(":
                inner = self.expression()
                self.expect(")")
                return inner
            case "symbol", "[":
                return Call("c", self.items("]"))
            case "symbol", operator if operator in PREFIX_PRECEDENCE:
                return Call(operator, (self.expression(PREFIX_PRECEDENCE[operator]),))
            case _, text:
                raise self.unexpected(text)
        raise AssertionError

    def items(self, closing: str) -> tuple[Expression, ...]:
        items = [self.expression()]
        while self.accept(","):
            items.append(self.expression())
        self.expect(closing)
        return tuple(items)

    def call(self, function: str) -> Expression:
        if function not in (*SIGNATURES, "c", "seq"):
            advice = _ADVICE.get(function) or f"{suggestion(function, SIGNATURES)} {_BACKTICKS}"
            raise self.error(f"{function}() is not an allowed function. {advice}")
        self.constants.append({"sin": "pi", "cos": "pi", "cut": "Inf"}.get(function, ""))
        arguments: list[Expression] = []
        keywords: list[tuple[str, Expression]] = []
        while not (arguments or keywords) or self.accept(","):
            if self.tokens[-1][0] == "name" and self.tokens[-2] == ("symbol", "="):
                key, _ = self.tokens.pop()[1], self.tokens.pop()
                keywords.append((key, self.expression()))
            else:
                arguments.append(self.expression())
        self.expect(")")
        self.constants.pop()
        call = _as_r_has_it(Call(function, tuple(arguments), tuple(keywords)))
        try:
            if function in SIGNATURES:
                options(call)
            elif function == "c" and keywords:
                raise InputError("c() takes values without names.")
        except InputError as error:
            raise self.error(error.message) from None
        return call


def _as_r_has_it(call: Call) -> Call:
    """R's factor() takes no baseline, and its terms name relevel()'s."""
    match (
        call.function,
        [*call.arguments, *(value for key, value in call.keywords if key in ("ref", "base"))],
    ):
        case "factor" | "relevel", [inner, Literal() as baseline]:
            others = tuple(each for each in call.keywords if each[0] != "ref")
            inner = Call("factor", (inner,), others) if call.function == "factor" or others else inner
            return Call("relevel", (inner,), (("ref", baseline),))
        case "log", [inner, Literal(2 | 10 as base)] if len(call.arguments) + len(call.keywords) == 2:
            return Call(f"log{base:.0f}", (inner,))
    return call
