"""What a column is called, in R's output and in a sentence, as it passes through a template's expression."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from fitsheet import formatting as fmt
from fitsheet.document.text import reveal
from fitsheet.errors import InputError, suggestion
from fitsheet.results.thresholds import MOST_LEVELS

# Each operator as R writes it, and as a sentence says it.
_OPERATORS: dict[Any, tuple[str, str]] = {
    operator.add: ("+", "+"),
    operator.sub: ("-", fmt.MINUS),
    operator.mul: ("*", "×"),
    operator.truediv: ("/", "/"),
    operator.pow: ("^", "^"),
    operator.mod: ("%%", "mod"),
    operator.floordiv: ("%/%", "div"),
    operator.eq: ("==", "is"),
    operator.ne: ("!=", "is not"),
    operator.lt: ("<", "is below"),
    operator.le: ("<=", "is at most"),
    operator.gt: (">", "is above"),
    operator.ge: (">=", "is at least"),
    operator.and_: ("&", "and"),
    operator.or_: ("|", "or"),
}
_ARITHMETIC = ("+", "-", "*", "/", "^", "%%", "%/%")
# A loop can build an expression of any length, and nobody would read one longer than this.
_LONGEST_EXPRESSION = 200


class Origin(NamedTuple):
    """Where a column's values came from."""

    # As R would print it, such as mass[sex == "male"].
    expression: str
    # For a sentence, such as "body mass where sex is male".
    label: str
    # The rest hold while the values are those of one column of the data.
    header: str = ""
    unit: str = ""
    levels: tuple[str, ...] = ()
    # Whether the config gives it a label, which may then be capitalised even if it is the column's name.
    is_labelled: bool = False
    # The sign of the operator that gave it, if one did.
    sign: str = ""


def of_constant(value: Any) -> Origin | None:
    """Return the origin of a single number or text."""
    if isinstance(value, bool):
        return Origin(str(value).upper(), str(value).upper())
    if isinstance(value, str):
        return Origin(f'"{reveal(value)}"', reveal(value))
    if isinstance(value, int | float):
        return Origin(f"{value:.7g}", f"{value:.7g}".replace("-", fmt.MINUS))
    return None


def of_result(operation: Callable[..., Any], operands: Sequence[Origin | None]) -> Origin | None:
    """Return the origin of what an operator or a function gives, if that of every operand is known."""
    known = [operand for operand in operands if operand and len(operand.expression) <= _LONGEST_EXPRESSION]
    if len(known) < len(operands):
        return None
    if operation not in _OPERATORS:
        name = operation.__name__.replace("absolute", "abs")
        expressions = ", ".join(operand.expression for operand in known)
        return Origin(f"{name}({expressions})", f"{name}({', '.join(operand.label for operand in known)})")
    sign, words = _OPERATORS[operation]
    left, right = (_bracketed(operand, sign) for operand in known)
    return Origin(
        f"{left.expression} {sign} {right.expression}", f"{left.label} {words} {right.label}", sign=sign
    )


def of_rows(column: Origin | None, condition: Origin | None) -> Origin | None:
    """Return the origin of the rows of a column that meet a condition."""
    if not column:
        return None
    if not condition:
        return column._replace(label=f"{column.label} in the chosen rows")
    column = _bracketed(column, "+")
    return column._replace(
        expression=f"{column.expression}[{condition.expression}]",
        label=f"{column.label} where {condition.label}",
        sign="",
    )


def require_level(origin: Origin, text: str) -> None:
    """Refuse text that is none of a category's levels, since comparing with it would quietly match no row."""
    are_all_known = 0 < len(origin.levels) < MOST_LEVELS
    if are_all_known and text not in origin.levels:
        raise InputError(f"{origin.header} has no level '{text}'. {suggestion(text, origin.levels)}")


def _bracketed(operand: Origin, outer_sign: str) -> Origin:
    is_within_arithmetic = outer_sign in _ARITHMETIC and operand.sign
    if not (is_within_arithmetic or (operand.sign, outer_sign) == ("|", "&")):
        return operand
    return operand._replace(expression=f"({operand.expression})", label=f"({operand.label})")
