"""A model formula: its response, and its terms expanded as R expands them.

A variable is a column or a function of columns, such as log(x). A term is one variable, or an interaction of
several.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from fitsheet.errors import InputError
from fitsheet.formula.expression import Call, Expression, Literal, Name, names, show, walk
from fitsheet.formula.parser import check_value, parse
from fitsheet.formula.scope import INSTRUMENTS
from fitsheet.scales import ScaleName

MAX_TERMS = 500
# Expanding recurses into each of these operators, so their number is checked first.
_RECURSIVE_OPERATORS = ("-", "*", "/", "^")
_MAX_RECURSIVE_OPERATORS = MAX_TERMS + 100
# As in (a + b + c)^2.
_MAX_POWER = 10

EVERY_COLUMN = Name(".")
# As in + (1 | clinic). A bracket that holds a comparison is a condition instead.
_RANDOM_EFFECT = re.compile(
    r"""
    [+~] \s* \(
    [^()|<>=!%]*                    # the effects
    \|+ \s*
    (?P<groups> [^()|<>=!%]+? )
    \s* \)
    """,
    re.VERBOSE,
)
# As in fixest's | unit[x], outside quotes.
_VARYING_SLOPE = re.compile(r"""\|[^`"'()]*[\w.](?<!\bin)\[""")

Term = tuple[Expression, ...]
# While a formula is being expanded, a:b and b:a are one term.
_Terms = list[frozenset[Expression]]


class Nesting(NamedTuple):
    """Variables that are nested in others, as in outer/inner."""

    outer: Term
    inner: Term

    def gives(self, term: Term) -> bool:
        """Return whether this is the term outer:inner, with its variables in any order."""
        return set(term) == {*self.outer, *self.inner}


@dataclass(frozen=True)
class Formula:
    """An expanded formula. Its terms are in R's order, with main effects before interactions."""

    response: Expression
    terms: tuple[Term, ...]
    intercept: bool
    offsets: tuple[Expression, ...] = ()
    nests: tuple[Nesting, ...] = field(default=(), compare=False)
    # The one that was written first, which R's order may have moved.
    first_term: Term = field(default=(), compare=False)
    # What follows a |: columns, perhaps in factor(), each of whose levels has an effect that is not reported.
    absorbed: tuple[Expression, ...] = ()

    @cached_property
    def absorbed_columns(self) -> list[str]:
        """The names of the absorbed columns."""
        return list(dict.fromkeys(name for variable in self.absorbed for name in names(variable)))

    @cached_property
    def variables(self) -> list[Expression]:
        """The distinct variables of the terms, in order."""
        return list(dict.fromkeys(variable for term in self.terms for variable in term))

    @cached_property
    def predictors(self) -> list[str]:
        """The columns that the terms read, in order."""
        return list(dict.fromkeys(name for variable in self.variables for name in names(variable)))

    @cached_property
    def exposures(self) -> list[str]:
        """The columns that only offsets read."""
        in_offsets = dict.fromkeys(name for offset in self.offsets for name in names(offset))
        return [name for name in in_offsets if name not in self.predictors]

    @cached_property
    def inputs(self) -> list[str]:
        """The columns that a prediction needs, besides any that are absorbed."""
        return self.predictors + self.exposures

    def __str__(self) -> str:
        parts = [] if self.intercept else ["0"]
        parts += [self._show_term(term) for term in self.terms]
        parts += [f"offset({show(offset)})" for offset in self.offsets]
        right_side = " + ".join(parts) or "1"
        if self.absorbed:
            right_side += " | " + " + ".join(map(show, self.absorbed))
        return f"{show(self.response)} ~ {right_side}"

    def _show_term(self, term: Term) -> str:
        for nesting in self.nests:
            if nesting.gives(term):
                return f"{term_name(nesting.inner)} %in% {term_name(nesting.outer)}"
        return term_name(term)


def term_name(term: Term) -> str:
    """Write a term as R names it, such as log(x):g."""
    return ":".join(show(variable) for variable in term)


def reads(term: Term) -> set[str]:
    """Return the columns that a term reads."""
    return {name for variable in term for name in names(variable)}


def unscale(expression: Expression) -> tuple[ScaleName, Expression]:
    """Split an expression such as log(price) into the name of its scale and the quantity on that scale."""
    match expression:
        case Call("I", (inner,)):
            return unscale(inner)
        case Call("log" | "log10" | "log2" | "log1p" | "sqrt" as scale, (inner,)):
            return scale, inner
        case Call("/", (Literal(1), inner)):
            return "reciprocal", inner
    return "identity", expression


def rescale(scale: ScaleName, quantity: Expression) -> Expression:
    """Return the variable that puts a quantity on a scale. This is the inverse of `unscale`."""
    if scale == "reciprocal":
        return Call("I", (Call("/", (Literal(1), quantity)),))
    if scale == "identity":
        return quantity if isinstance(quantity, Name) else Call("I", (quantity,))
    return Call(scale, (quantity,))


def category_of(variable: Expression) -> tuple[Expression, Literal | None] | None:
    """Return what factor() or relevel() wraps and any chosen baseline, or None for any other variable."""
    match variable:
        case Call("relevel", (inner,), ((_, Literal() as baseline),)):
            return without_factor(inner), baseline
        case Call("factor", (inner, *_)):
            return inner, None
    return None


def without_factor(variable: Expression) -> Expression:
    """Return what factor() or relevel() wraps, or else the variable itself."""
    category = category_of(variable)
    return category[0] if category else variable


def parse_formula(source: str, columns: Sequence[str] = (".",)) -> Formula:
    """Parse and expand a formula. A dot stands for those `columns` that have no other part in it."""
    response, right_side = _sides(source)
    right_side, absorbed = _split_off_absorbed(right_side, source)
    _check_response(response, source)

    taken = {name.casefold() for part in (response, *absorbed) for name in names(part)}
    expander = _Expander(source, [Name(name) for name in columns if name.casefold() not in taken])
    terms = list(map(expander.in_written_order, expander.expand(right_side)))
    formula = Formula(
        response=response,
        terms=tuple(sorted(terms, key=len)),
        # Absorbed effects add up to a constant, so the model is the same with or without an intercept.
        intercept=expander.intercept or bool(absorbed),
        offsets=tuple(dict.fromkeys(expander.offsets)),
        nests=tuple(expander.nests),
        first_term=terms[0] if terms else (),
        absorbed=absorbed,
    )
    if not formula.terms and (absorbed or not formula.intercept):
        raise InputError(f"The formula '{source}' has nothing to estimate. Add a predictor.")
    if any(set(names(variable)) == set(names(response)) for variable in (*formula.variables, *absorbed)):
        raise InputError(f"'{source}' has the response on both sides. Remove it from the right.")
    return formula


def _sides(source: str) -> tuple[Expression, ...]:
    """The expressions to the left and to the right of the ~."""
    random_effect = _RANDOM_EFFECT.search(source)
    if random_effect:
        raise InputError(
            f"'{source}' has a random effect, and fitsheet fits no mixed models. Remove that term, and "
            f"allow for the groups with --cluster {random_effect['groups']} "
            "(in a config or in Python, `cluster`)."
        )
    if _VARYING_SLOPE.search(source):
        raise InputError(
            f"'{source}' absorbs a slope, as in unit[x], and fitsheet absorbs only levels. "
            "For a slope in each of a few groups, put factor(unit):x before the |."
        )
    tree = parse(source)
    operators = sum(isinstance(node, Call) and node.function in _RECURSIVE_OPERATORS for node in walk(tree))
    if operators > _MAX_RECURSIVE_OPERATORS:
        raise InputError(f"The formula has more than {MAX_TERMS} terms, the limit. Use fewer.")
    if not (isinstance(tree, Call) and tree.function == "~"):
        raise InputError(f"The formula '{source}' has no ~. Write it as response ~ predictor.")
    if any(isinstance(node, Call) and node.function == "~" for side in tree.arguments for node in walk(side)):
        raise InputError(
            f"'{source}' has a second ~. {INSTRUMENTS} "
            "Otherwise write response ~ predictors, or response ~ predictors | absorbed columns."
        )
    return tree.arguments


def _split_off_absorbed(right_side: Expression, source: str) -> tuple[Expression, tuple[Expression, ...]]:
    """What comes before a |, and the columns that follow it."""
    if not (isinstance(right_side, Call) and right_side.function == "|"):
        return right_side, ()
    predictors, absorbed = right_side.arguments
    if isinstance(predictors, Call) and predictors.function == "|":
        raise InputError(
            f"'{source}' has more than one |. Join the absorbed columns with +, as in y ~ x | unit + year. "
            f"Clusters go in `cluster` (--cluster). {INSTRUMENTS}"
        )
    columns = _addends(absorbed)
    for column in columns:
        match column:
            case Name(name) | Call("factor", (Name(name),), ()) if Name(name) != EVERY_COLUMN:
                continue
            case Call("^" | ":" | "*" | "/", (Name(), Name())):
                fix = "To absorb each combination of two columns, add a column that joins their labels."
            case _:
                fix = (
                    "Name columns there, as in y ~ x | unit + year. A condition goes in I(), as in I(a | b). "
                    f"{INSTRUMENTS}"
                )
        raise InputError(f"In '{source}', {show(column)} follows the | but is not a column. {fix}")
    return predictors, tuple(dict.fromkeys(columns))


def _check_response(response: Expression, source: str) -> None:
    parts: tuple[Expression, ...] = (response,)
    if isinstance(response, Call) and response.function == "cbind":
        parts = response.arguments
    for part in parts:
        check_value(without_factor(part), source)
    if not names(response):
        raise InputError(f"The left side of '{source}' must be a column, such as y or log(y).")
    if isinstance(response, Call) and response.function in ("+", "-", "*", ":") and len(names(response)) > 1:
        raise InputError(f"'{source}' has more than one response. For arithmetic write I({show(response)}).")


def _addends(node: Expression) -> list[Expression]:
    """The parts of a + b + c. They are found in a loop, since 500 terms are too deep to recurse into."""
    from_the_right = []
    while isinstance(node, Call) and node.function == "+":
        node, last = node.arguments
        from_the_right.append(last)
    return [node, *reversed(from_the_right)]


def _interactions(first: _Terms, second: _Terms) -> _Terms:
    return [one | other for one in first for other in second]


class _Expander:
    """Turns the right side of a formula into terms, and notes its intercept, offsets and nesting."""

    def __init__(self, source: str, other_columns: list[Name]) -> None:
        self.source = source
        # What a dot stands for.
        self.other_columns = other_columns
        self.intercept = True
        # In the order in which they are written.
        self.variables: list[Expression] = []
        self.offsets: list[Expression] = []
        self.nests: list[Nesting] = []

    def expand(self, node: Expression) -> _Terms:
        match node:
            case Literal(0 | 1 as value):
                self.intercept = bool(value)
                return []
            case Call("-", (Literal(1),)):
                self.intercept = False
                return []
            case Call("-", (left, Literal(1))):
                terms = self.expand(left)
                self.intercept = False
                return terms
            case Call("+", (_, _)):
                return self.distinct([term for addend in _addends(node) for term in self.expand(addend)])
            case Call("-", (left, right)):
                return self.subtract(node, self.expand(left), self.expand(right))
            case Call(":", (left, right)) if names(left) and names(right):
                return self.distinct(_interactions(*self.operands(left, right)))
            case Call("*", (left, right)) if names(left) and names(right):
                first, second = self.operands(left, right)
                if first == second and len(first) == 1:
                    raise self.not_arithmetic(node)
                return self.cross(first, second)
            case Call("/", (left, right)) if names(left) and names(right):
                outer, inner = self.operands(left, right)
                return self.distinct(outer + self.nest(outer, inner))
            case Call("%in%", (left, right)) if names(left) and names(right):
                inner, outer = self.operands(left, right)
                return self.distinct(self.nest(outer, inner))
            case Call("^", (left, Literal(float(power)))) if power.is_integer() and 1 <= power <= _MAX_POWER:
                return self.power(node, left, int(power))
            case Call("offset", (argument,)) if names(argument):
                check_value(argument, self.source)
                self.offsets.append(argument)
                return []
            case Call("poly" | "ns", (argument, *_)) if names(argument):
                check_value(argument, self.source)
                return [self.main_effect(node)]
            case Name("."):
                return [self.main_effect(column) for column in self.other_columns]
            case Name():
                return [self.main_effect(node)]
            case Call(function, _) if function[0].isalpha() and names(node):
                check_value(without_factor(node), self.source)
                return [self.main_effect(node)]
            case Call("|" | "~", _) | Literal():
                raise InputError(
                    f"In '{self.source}', {show(node)} is not a term. Join columns with +, * or :, "
                    "and quote a name with backticks, as in `Body mass`."
                )
        raise self.not_arithmetic(node)

    def operands(self, left: Expression, right: Expression) -> tuple[_Terms, _Terms]:
        """Expand both sides of an operator that makes interactions."""
        offsets_before = len(self.offsets)
        first = self.expand(left)
        second = self.expand(right)
        if len(self.offsets) > offsets_before:
            raise InputError(f"In '{self.source}', an offset cannot interact. Add it with +.")
        return first, second

    def main_effect(self, variable: Expression) -> frozenset[Expression]:
        self.variables.append(variable)
        return frozenset([variable])

    def in_written_order(self, term: frozenset[Expression]) -> Term:
        return tuple(sorted(term, key=self.variables.index))

    def cross(self, first: _Terms, second: _Terms) -> _Terms:
        """a*b is a + b + a:b."""
        return self.distinct(first + second + _interactions(first, second))

    def power(self, node: Expression, base: Expression, power: int) -> _Terms:
        """(a + b + c)^2 is those terms and their interactions in pairs."""
        base_terms = self.expand(base)
        if len(base_terms) < 2 and base != EVERY_COLUMN:
            raise self.not_arithmetic(node)
        terms = base_terms
        for _ in range(power - 1):
            terms = self.cross(terms, base_terms)
        return terms

    def nest(self, outer: _Terms, inner: _Terms) -> _Terms:
        """Return the interaction of each inner term with all of the outer variables, and note the nesting."""
        outer_variables = frozenset[Expression]().union(*outer)
        for term in inner:
            self.nests.append(Nesting(self.in_written_order(outer_variables), self.in_written_order(term)))
        return [outer_variables | term for term in inner]

    def subtract(self, node: Expression, terms: _Terms, removed: _Terms) -> _Terms:
        # Until the data's columns are known, a dot may hold any term.
        has_dot = any(EVERY_COLUMN in term for term in terms)
        if not removed or not (has_dot or set(removed) <= set(terms)):
            raise InputError(
                f"In '{self.source}', the minus in {show(node)} removes a term that is not in the model. "
                "Put a column name that has a hyphen in backticks, as in `pre-test`, and a difference in I()."
            )
        return [term for term in terms if term not in removed]

    def distinct(self, terms: _Terms) -> _Terms:
        unique = list(dict.fromkeys(terms))
        if len(unique) > MAX_TERMS:
            raise InputError(f"'{self.source}' has more than {MAX_TERMS} terms, the limit. Use fewer.")
        return unique

    def not_arithmetic(self, node: Expression) -> InputError:
        text = show(node)
        return InputError(f"In a formula, {text} does not mean arithmetic. Write I({text}) to calculate it.")
