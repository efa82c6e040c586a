"""Parse the text of a formula, a condition or a calculation into an expression tree."""

from collections.abc import Iterable
from functools import cache

from fitsheet.errors import InputError, suggestion
from fitsheet.formula.expression import (
    COMPARISONS,
    PRECEDENCE,
    PREFIX_PRECEDENCE,
    Call,
    Expression,
    Literal,
    Name,
    is_logical,
    names,
    operand_precedences,
    walk,
)
from fitsheet.formula.functions import BASES, SIGNATURES, options
from fitsheet.formula.scope import out_of_scope
from fitsheet.formula.tokens import END, Token, tokenise

MAX_TOKENS = 20_000
# The most operators and functions in one calculation.
MAX_STEPS = 300
MAX_NESTING = 40

# What to tell someone who calls a function that R or another tool has.
_ADVICE = {
    "ln": "The natural logarithm is log().",
    "C": "Write factor() for a category.",
    "ordered": "Write factor() for a category.",
    "ifelse": "Write a condition, as in I(x > 5), or pmin() or pmax().",
    "numeric": "List the column under `numeric` (--numeric).",
    **dict.fromkeys(("bs", "s", "rcs", "cr"), "Write ns(x, 4) for a spline."),
}
_USE_BACKTICKS = "Put a column name that has spaces or symbols in backticks, as in `Body mass (g)`."
# These do not give one value for each row.
_NOT_CALCULABLE = ("~", ":", "factor", "relevel", "offset", "cbind", "seq", *BASES)
# The constant that is known inside each function. Elsewhere, pi and Inf may name columns.
_CONSTANT_INSIDE = {"sin": "pi", "cos": "pi", "cut": "Inf"}


@cache
def parse(source: str) -> Expression:
    """Return the tree of any expression, or raise an InputError that says why it cannot be read."""
    parser = _Parser(source)
    expression = parser.expression()
    parser.expect(END.text)
    return expression


def parse_value(source: str) -> Expression:
    """Parse an expression that must give one value for each row, as weights do."""
    expression = parse(source)
    check_value(expression, source)
    return expression


def parse_condition(source: str) -> Expression:
    """Parse an expression that must be true or false in each row."""
    expression = parse_value(source)
    if not is_logical(expression):
        raise InputError(f"'{source}' is not a condition. Write a comparison, such as x < 1 or g == \"a\".")
    return expression


def columns_used(expressions: Iterable[str | None], named: Iterable[str | None]) -> list[str]:
    """Return the columns that some expressions read and then the `named` ones, once each and as typed.

    A dot among them stands for every column.
    """
    used = [name for source in expressions if source for name in names(parse(source))]
    return list(dict.fromkeys([*used, *filter(None, named)]))


def check_value(expression: Expression, source: str) -> None:
    """Refuse an expression that does not give one value for each row. The message quotes `source`."""
    calls = [node for node in walk(expression) if isinstance(node, Call)]
    if len(calls) > MAX_STEPS:
        raise InputError(f"A calculation may have {MAX_STEPS} steps. Put its result in a column of the data.")
    value_lists = [call.arguments[1] for call in calls if call.function == "%in%"]
    for call in calls:
        is_stray_list = call.function == "c" and call not in value_lists
        if call.function in _NOT_CALCULABLE or is_stray_list:
            raise InputError(f"In '{source}', {call.function} cannot be part of a calculation. Remove it.")
    for values in value_lists:
        is_list = isinstance(values, Call) and values.function == "c"
        if not is_list or names(values):
            raise InputError(f'In \'{source}\', %in% needs a list of values, as in g %in% c("a", "b").')


class _Parser:
    """A parser by precedence climbing."""

    def __init__(self, source: str) -> None:
        self.source = source
        # In reverse, so that the next token is popped from the end.
        self.tokens = tokenise(source)[::-1]
        if len(self.tokens) > MAX_TOKENS:
            raise InputError(f"An expression may have {MAX_TOKENS:,} parts. Use fewer terms.")
        self.depth = 0
        # One entry for each function that is still open.
        self.known_constants: list[str | None] = []

    @property
    def next(self) -> Token:
        return self.tokens[-1]

    def error(self, problem: str) -> InputError:
        return InputError(f"Cannot read '{self.source}': {problem}")

    def unexpected(self, text: str) -> InputError:
        if text == END.text:
            return self.error("it ends too soon. Check for a missing name or closing bracket.")
        if text == "=":
            return self.error("a single = is not understood. Write == to compare, or ~ in a formula.")
        return self.error(f"'{text}' is not expected there. {_USE_BACKTICKS}")

    def accept(self, symbol: str) -> bool:
        """Take the next token if it is this symbol, and return whether it was."""
        if self.next != ("symbol", symbol):
            return False
        self.tokens.pop()
        return True

    def expect(self, symbol: str) -> None:
        if not self.accept(symbol):
            raise self.unexpected(self.next.text)

    def expression(self, lowest_precedence: int = 0) -> Expression:
        """Read operands for as long as the operators between them bind at least this tightly."""
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.error(f"it is nested more than {MAX_NESTING} deep. Remove some brackets.")
        left = self.operand()
        while self.next.kind == "symbol" and PRECEDENCE.get(self.next.text, -1) >= lowest_precedence:
            operator = self.tokens.pop().text
            _, on_right = operand_precedences(operator)
            left = Call(operator, (left, self.expression(on_right)))
            if operator in COMPARISONS and self.next.text in COMPARISONS:
                raise self.error("comparisons cannot be chained. Write a < x & x < b.")
        self.depth -= 1
        return left

    def operand(self) -> Expression:
        token = self.tokens.pop()
        match token:
            case "number", text:
                return Literal(float(text))
            case "text", text:
                return Literal(text)
            case "name", "TRUE" | "FALSE" | "True" | "False" as text:
                return Literal(text.upper())
            case "name", text if self.accept("("):
                return self.call(text.removeprefix("as."))
            case "name", text if text in self.known_constants:
                return Call(text, ())
            case "name" | "column", text:
                return Name(text)
            case "symbol", "(":
                inner = self.expression()
                self.expect(")")
                return inner
            case "symbol", "[":
                return self.python_list()
            case "symbol", operator if operator in PREFIX_PRECEDENCE:
                return Call(operator, (self.expression(PREFIX_PRECEDENCE[operator]),))
        raise self.unexpected(token.text)

    def python_list(self) -> Call:
        """Read the rest of [1, 2], which stands for c(1, 2)."""
        items = [self.expression()]
        while self.accept(","):
            items.append(self.expression())
        self.expect("]")
        return Call("c", tuple(items))

    def call(self, function: str) -> Call:
        """Read and check the rest of a call, after its opening bracket."""
        if function not in (*SIGNATURES, "c", "seq"):
            advice = _ADVICE.get(function) or out_of_scope(function)
            advice = advice or f"{suggestion(function, SIGNATURES)} {_USE_BACKTICKS}"
            raise self.error(f"{function}() is not an allowed function. {advice}")
        self.known_constants.append(_CONSTANT_INSIDE.get(function))
        call = _canonical(self.with_arguments(function))
        self.known_constants.pop()
        if function == "c" and call.keywords:
            raise self.error("c() takes values without names.")
        if function in SIGNATURES:
            try:
                options(call)
            except InputError as error:
                raise self.error(error.message) from None
        return call

    def with_arguments(self, function: str) -> Call:
        arguments: list[Expression] = []
        keywords: list[tuple[str, Expression]] = []
        while True:
            if self.next.kind == "name" and self.tokens[-2] == ("symbol", "="):
                key = self.tokens.pop().text
                self.expect("=")
                keywords.append((key, self.expression()))
            else:
                arguments.append(self.expression())
            if not self.accept(","):
                break
        self.expect(")")
        return Call(function, tuple(arguments), tuple(keywords))


def _canonical(call: Call) -> Call:
    """Give one spelling to calls that have several.

    R's factor() takes no baseline, so that becomes relevel(..., ref = ), and log(x, 2) becomes log2(x).
    """
    arguments = [*call.arguments, *(value for key, value in call.keywords if key in ("ref", "base"))]
    match call.function, arguments:
        case "factor" | "relevel", [inner, Literal() as baseline]:
            other_keywords = tuple((key, value) for key, value in call.keywords if key != "ref")
            if call.function == "factor" or other_keywords:
                inner = Call("factor", (inner,), other_keywords)
            return Call("relevel", (inner,), (("ref", baseline),))
        case "log", [inner, Literal(2 | 10 as base)] if len(call.arguments) + len(call.keywords) == 2:
            return Call(f"log{base:.0f}", (inner,))
    return call
