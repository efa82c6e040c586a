"""Work out an expression's value in every row."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.arrays import BooleanArray

from fitsheet.data.bases import Learnt, apply, learn
from fitsheet.data.dates import parse_dates, read_periods, to_counts
from fitsheet.data.table import Floats, label
from fitsheet.errors import InputError, nearest
from fitsheet.formula.expression import Call, Expression, Literal, Name, is_logical, show
from fitsheet.formula.functions import LEARNING
from fitsheet.timeline import Timeline

Values: TypeAlias = Floats | pd.Categorical
LOGICAL = ["FALSE", "TRUE"]
_ARITHMETIC: dict[str, Callable[..., Floats]] = {
    "+": np.add, "-": lambda a, b=None: -a if b is None else a - b,
    "*": np.multiply, "/": np.divide, "^": np.power,
    "log": np.log, "log10": np.log10, "log2": np.log2, "sqrt": np.sqrt, "exp": np.exp, "abs": np.abs,
    "log1p": np.log1p, "sin": np.sin, "cos": np.cos,
    "pmin": lambda *each: reduce(np.minimum, each), "pmax": lambda *each: reduce(np.maximum, each),
}  # fmt: skip
_COMPARE = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "==": operator.eq, "!=": operator.ne,
}  # fmt: skip


@dataclass(frozen=True)
class Rows:
    """Columns of floats and categories. A date is a count along its timeline."""

    data: pd.DataFrame
    timelines: Mapping[str, Timeline] = field(default_factory=dict)
    # The rows that terms such as poly() learn from, if not these, and what they have learnt.
    teacher: "Rows | None" = None
    learnt: dict[Call, Learnt] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.data)

    def column(self, name: str) -> Values:
        column = self.data[name]
        return column.array if isinstance(column.array, pd.Categorical) else column.to_numpy()

    def coded(self, name: str) -> Floats:
        """A column as numbers, a category's being the positions of its levels."""
        values = self.column(name)
        return values.codes.astype(float) if isinstance(values, pd.Categorical) else values

    def values(self, expression: Expression) -> Values:
        match expression:
            case Name(name):
                return self.column(name)
            case Literal(str(text)):
                raise InputError(
                    f'"{text}" is text, which cannot be calculated with. Put a column name in backticks.'
                )
            case Literal(value):
                return np.broadcast_to(float(value), len(self))
            case Call("I", (inner,)):
                return self.values(inner)
            case Call("pi", ()):
                return np.broadcast_to(np.pi, len(self))
            case Call(function, (inner, *_)) if function in LEARNING:
                return apply(expression, self.numbers(inner), self.learn(expression))
            case _ if is_logical(expression):
                return as_category(self.truth(expression))
        assert isinstance(expression, Call)
        with np.errstate(all="ignore"):
            return _ARITHMETIC[expression.function](*map(self.numbers, expression.arguments))

    def learn(self, call: Call) -> Learnt:
        if self.teacher is not None:
            return self.teacher.learn(call)
        if call not in self.learnt:
            self.learnt[call] = learn(call, self.numbers(call.arguments[0]))
        return self.learnt[call]

    def numbers(self, expression: Expression) -> Floats:
        values = self.values(expression)
        if not isinstance(values, pd.Categorical):
            return values
        if list(values.categories) != LOGICAL:
            example = f", such as '{values.categories[0]}'" if len(values.categories) else ""
            fix = "If these are codes for amounts, list it under `numeric` (--numeric)."
            raise InputError(f"{show(expression)} holds text{example}, where numbers are needed. {fix}")
        return np.where(values.codes < 0, np.nan, values.codes)

    def truth(self, expression: Expression) -> BooleanArray:
        """Missing where the condition cannot be decided, as in R."""
        match expression:
            case Call("is.na", (inner,)):
                return BooleanArray(np.asarray(pd.isna(self.values(inner))), np.zeros(len(self), bool))
            case Call("!", (inner,)):
                return ~self.truth(inner)
            case Call("&", (left, right)):
                return self.truth(left) & self.truth(right)
            case Call("|", (left, right)):
                return self.truth(left) | self.truth(right)
            case Call("%in%", (left, Call(_, options))):
                return reduce(operator.or_, (self._compare("==", left, each) for each in options)).fillna(
                    False
                )
            case Call(symbol, (left, right)) if symbol in _COMPARE:
                return self._compare(symbol, left, right)
        values = self.values(expression)
        if not isinstance(values, pd.Categorical) or list(values.categories) != LOGICAL:
            raise InputError(
                f"{show(expression)} is not true or false. Compare it with a value, as in x > 0."
            )
        return BooleanArray(values.codes == 1, values.codes < 0)

    def read(self, given: str | float, expression: Expression) -> str | float:
        """A value that the user typed, as the expression's own values are held."""
        text, values = label(given).strip(), self.values(expression)
        if isinstance(values, pd.Categorical):
            return level_named(text, list(values.categories), show(expression))
        if isinstance(expression, Name) and (timeline := self.timelines.get(expression.text)):
            periods = timeline.period != "day" and read_periods(pd.Series([text]))
            moment = (
                periods[1] if periods and periods[0] == timeline.period else parse_dates(pd.Series([text]))
            )
            value = to_counts(moment, timeline.period)[0] - timeline.origin
            wanted = f'a date such as "{"2024-01-31" if timeline.period == "day" else timeline.label(0)}"'
        else:
            value = given if isinstance(given, float) else _number(text)
            wanted = "a plain number such as 1500.5"
        if not np.isfinite(value):
            raise InputError(f"'{text}' is not a value of {show(expression)}. Write {wanted}.")
        return float(value)

    def _compare(self, symbol: str, left: Expression, right: Expression) -> BooleanArray:
        if isinstance(left, Literal) and not isinstance(right, Literal):
            return self._compare(symbol.translate(str.maketrans("<>", "><")), right, left)
        first: Any = self.values(left)
        second: Any
        is_category = isinstance(first, pd.Categorical)
        if is_category and symbol not in ("==", "!="):
            fix = "Use ==, != or %in%, or list it under `numeric` (--numeric)."
            raise InputError(f"{show(left)} is a category, so {symbol} has no meaning for it. {fix}")
        if isinstance(right, Literal):
            second = self.read(right.value, left)
        elif not is_category:
            second = self.numbers(right)
        elif isinstance(second := self.values(right), pd.Categorical):
            first, second = np.asarray(first), np.asarray(second)
        else:
            raise InputError(
                f"{show(left)} holds text and {show(right)} holds numbers. Compare like with like."
            )
        return BooleanArray(_COMPARE[symbol](first, second), pd.isna(first) | pd.isna(second))


def as_category(truth: Any) -> pd.Categorical:
    return pd.Categorical.from_codes(truth.to_numpy(np.int8, na_value=-1), pd.Index(LOGICAL))


def level_named(text: str, levels: Sequence[str], name: str) -> str:
    text = text.upper() if list(levels) == LOGICAL else text
    if text not in levels and len(padded := [each for each in levels if each.lstrip("0") == text]) == 1:
        return padded[0]  # a number cannot be typed with its leading zeros
    if text not in levels:
        problem = f"{name} has no level '{text}'. Its levels are: {', '.join(levels[:30])}."
        raise InputError(f"{problem} {nearest(text, levels)}".strip())
    return text


def _number(text: str) -> float:
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        return np.nan
