"""Work out an expression's value in every row. A condition gives 1, 0, or NaN where it cannot be decided."""

import operator
from collections.abc import Callable, Mapping
from functools import reduce

import numpy as np

from fitsheet.data.dates import days
from fitsheet.data.table import Column, Floats
from fitsheet.errors import InputError, suggestion
from fitsheet.formula.expression import Call, Expression, Literal, Name, show
from fitsheet.results.source import ColumnInfo

Frame = Mapping[str, Column]
_ARITHMETIC: dict[str, Callable[..., Floats]] = {
    "+": np.add, "-": lambda a, b=None: -a if b is None else a - b,
    "*": np.multiply, "/": np.divide, "^": np.power,
    "log": np.log, "log10": np.log10, "log2": np.log2, "sqrt": np.sqrt, "exp": np.exp, "abs": np.abs,
}  # fmt: skip
_COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_NUMBER = ColumnInfo(name="", kind="number")
_LOGICAL = ColumnInfo(name="", kind="category", levels=["FALSE", "TRUE"])


def evaluate(expression: Expression, frame: Frame) -> Column:
    match expression:
        case Name(name):
            return frame[name]
        case Literal(str(text)):
            raise InputError(
                f'"{text}" is text, which cannot be calculated with. Put a column name in backticks.'
            )
        case Literal(value):
            return Column(_NUMBER, np.array([value], dtype=float))
        case Call("I", (inner,)):
            return evaluate(inner, frame)
        case Call("is.na", (inner,)):
            return Column(_LOGICAL, np.isnan(evaluate(inner, frame).values).astype(float))
        case Call("!", (inner,)):
            return Column(_LOGICAL, 1 - truth(inner, frame))
        case Call("&" | "|" as connective, (left, right)):
            first, second = truth(left, frame), truth(right, frame)
            decisive = float(connective == "|")
            return Column(
                _LOGICAL, np.where((first == decisive) | (second == decisive), decisive, first * second)
            )
        case Call("%in%", (left, Call(_, options))):
            tests = (_compare("==", left, option, frame) for option in options)
            return Column(_LOGICAL, np.nan_to_num(reduce(np.maximum, tests)))
        case Call(function, (left, right)) if function in _COMPARE:
            return Column(_LOGICAL, _compare(function, left, right, frame))
    assert isinstance(expression, Call)
    operands = [numbers(argument, frame) for argument in expression.arguments]
    with np.errstate(all="ignore"):
        return Column(_NUMBER, _ARITHMETIC[expression.function](*operands))


def _is_logical(column: Column) -> bool:
    return column.info.levels == _LOGICAL.levels


def numbers(expression: Expression, frame: Frame) -> Floats:
    column = evaluate(expression, frame)
    if column.info.kind == "category" and not _is_logical(column):
        example = f", such as '{column.info.levels[0]}'" if column.info.levels else ""
        raise InputError(
            f"{show(expression)} holds text{example}, where numbers are needed. Use a numeric column."
        )
    return column.values


def truth(expression: Expression, frame: Frame) -> Floats:
    column = evaluate(expression, frame)
    if not _is_logical(column):
        raise InputError(f"{show(expression)} is not true or false. Compare it with a value, as in x > 0.")
    return column.values


def _compare(symbol: str, left: Expression, right: Expression, frame: Frame) -> Floats:
    compare = _COMPARE[symbol]
    if isinstance(left, Literal) and not isinstance(right, Literal):
        return _compare(symbol.translate(str.maketrans("<>", "><")), right, left, frame)
    first = evaluate(left, frame)
    if first.info.kind == "category" and symbol not in ("==", "!="):
        raise InputError(
            f"{show(left)} is a category, so {symbol} has no meaning for it. Use ==, != or %in%."
        )
    if isinstance(right, Literal):
        second = np.array([value_of(right.value, first.info, show(left))])
    elif first.info.kind == "category":
        other = evaluate(right, frame)
        position = {level: index for index, level in enumerate(first.info.levels)}
        recoded = np.array([position.get(level, -1) for level in other.info.levels] + [np.nan])
        if other.info.kind != "category":
            raise InputError(
                f"{show(left)} holds text and {show(right)} holds numbers. Compare like with like."
            )
        second = recoded[np.nan_to_num(other.values, nan=-1).astype(int)]
    else:
        second = numbers(right, frame)
    return np.where(np.isnan(first.values) | np.isnan(second), np.nan, compare(first.values, second))


def value_of(given: str | float, info: ColumnInfo, name: str) -> float:
    """How a column would store a value that the user typed."""
    text = given.strip() if isinstance(given, str) else show(Literal(given))
    if info.kind == "category":
        text = text.upper() if info.levels == _LOGICAL.levels else text
        if text not in info.levels:
            known = ", ".join(info.levels[:30])
            close = suggestion(text, info.levels)
            raise InputError(
                (
                    f"{name} has no level '{text}'. Its levels are: {known}. "
                    f"{close * close.startswith('Did')}"
                ).strip()
            )
        return float(info.levels.index(text))
    try:
        value = days(text) if info.kind == "date" else float(text.replace("−", "-"))
    except ValueError:
        value = np.nan
    if not np.isfinite(value):
        wanted = 'a date such as "2024-01-31"' if info.kind == "date" else "a plain number such as 1500.5"
        raise InputError(f"'{text}' is not a value of {name}. Write {wanted}.")
    return value
