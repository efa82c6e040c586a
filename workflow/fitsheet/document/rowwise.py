"""R's rules for vectors, on NumPy arrays. Templates reach them through `vector.Vector`."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from fitsheet.document.text import reveal
from fitsheet.errors import InputError
from fitsheet.hand.quantity import ROUNDING_NOISE

Kind = Literal["number", "truth", "text"]
Floats = NDArray[np.float64]

# A data file's column of truth values is read as a category with these levels.
_TRUTH_LEVELS = {"TRUE": 1.0, "FALSE": 0.0, None: math.nan}
# These jump, so a small error in what they are given says nothing about theirs.
_STEP_FUNCTIONS = (operator.floordiv, operator.mod)


@dataclass(frozen=True, eq=False)
class Column:
    """Text is an array of objects, with None if missing. The rest are floats, with NaN, and 1 for true."""

    kind: Kind
    values: NDArray[Any]
    # How far floating-point error may have moved each value.
    noise: Floats
    # Whether it is one value that stands for every row.
    is_single: bool = False

    @property
    def missing(self) -> NDArray[np.bool_]:
        """Which values are missing."""
        return np.equal(self.values, np.array(None)) if self.kind == "text" else np.isnan(self.values)

    def take(self, rows: Any) -> "Column":
        """Return the rows that a NumPy index selects."""
        return Column(self.kind, self.values[rows], self.noise[rows])

    def complete(self, drops_missing: bool = False) -> "Column":
        """Return the values that are not missing. Unless it `drops_missing`, that must be all of them."""
        missing = self.missing
        if missing.any() and not drops_missing:
            raise InputError(
                "A value here is missing, so R's result would be NA. "
                "Give a summary na.rm=TRUE, or leave those rows out, as in y[!is.na(y)]."
            )
        return self.take(~missing)

    def items(self) -> list[Any]:
        """Return the values as Python's own."""
        return (self.values == 1 if self.kind == "truth" else self.values).tolist()

    def numeric(self) -> "Column":
        """Return it as numbers or truth values, which count as 1 and 0."""
        if self.kind != "text":
            return self
        for text in self.values:
            if text not in _TRUTH_LEVELS:
                raise InputError(
                    f"This needs numbers, not the text '{text}'. Compare text with text in quotes, "
                    "and pass a number without quotes or a filter."
                )
        return replace(self, kind="truth", values=np.array([_TRUTH_LEVELS[text] for text in self.values]))


def column(items: Sequence[Any], size: float = 0) -> Column:
    """Make a column of plain values. `size` is that of any larger numbers that they were worked out from."""
    present = [item for item in items if item is not None and item == item]
    types = set(map(type, present))
    if types and all(issubclass(each, str) for each in types):
        revealed = {text: reveal(text) for text in set(present)}
        return Column("text", np.array(list(map(revealed.get, items)), object), np.zeros(len(items)))
    if not all(issubclass(each, int | float) for each in types):
        other = next(item for item in present if not isinstance(item, int | float))
        shown = "a function" if callable(other) and hasattr(other, "__name__") else f"'{other}'"
        raise InputError(f"A calculation needs numbers, not {shown}. Pass the value without a filter.")
    values = np.array(items, float)
    return Column("truth" if types <= {bool} else "number", values, _noise_of(values) + ROUNDING_NOISE * size)


def of_array(values: NDArray[Any]) -> Column:
    """Make a column of an array of floats, or of one of objects that are text or None."""
    if values.dtype == object:
        return Column("text", values, np.zeros(len(values)))
    return Column("number", values, _noise_of(values))


def single(value: Any) -> Column:
    """Make the column in which one value stands for every row."""
    return replace(column([value]), is_single=True)


def joined(columns: Sequence[Column]) -> Column:
    """R's c(): one column after another. Text cannot be mixed with numbers."""
    kinds = {each.kind for each in columns}
    if kinds != {"text"}:
        columns = [each.numeric() for each in columns]
    kind = "number" if "number" in kinds else columns[0].kind
    values = np.concatenate([each.values for each in columns])
    return Column(kind, values, np.concatenate([each.noise for each in columns]))


def calculate(function: Callable[..., Any], *columns: Column) -> Column:
    """Apply a function of arrays. A result that is zero but for floating-point error is zero."""
    _check_lengths(columns)
    columns = tuple(each.numeric() for each in columns)
    arrays = np.broadcast_arrays(*(each.values for each in columns))
    with np.errstate(all="ignore"):
        values = function(*arrays)
        _refuse_undefined(values, arrays)
        noise = _noise_of(values)
        if function not in _STEP_FUNCTIONS:
            for index, each in enumerate(columns):
                moved = function(*arrays[:index], arrays[index] + each.noise, *arrays[index + 1 :])
                noise += np.nan_to_num(abs(moved - values), posinf=0)
    return Column("number", np.where(abs(values) <= noise, 0.0, values), noise)


def compare(operation: Callable[[Any, Any], Any], left: Column, right: Column) -> Column:
    """Compare row by row. A comparison with a missing value is missing."""
    _check_lengths([left, right])
    left, right = _comparable(left, right)
    if left.kind == "text" and operation not in (operator.eq, operator.ne):
        raise InputError('Text has no order here. Use ==, != or %in%, as in g %in% ["a", "b"].')
    return _truths(np.where(left.missing | right.missing, np.nan, operation(left.values, right.values)))


def is_among(values: Column, table: Column) -> Column:
    """R's %in%, which is never missing."""
    values, table = _comparable(values, table)
    known = set(table.values[~table.missing])
    matches = np.array([value in known for value in values.values], bool)
    return _truths(matches | (values.missing & table.missing.any()))


def is_missing(values: Column) -> Column:
    """R's is.na()."""
    return _truths(values.missing)


def both(left: Column, right: Column) -> Column:
    """R's &. It is false if either side is, even where the other is missing."""
    _check_lengths([left, right])
    first = condition(left).values
    second = condition(right).values
    return _truths(np.where((first == 0) | (second == 0), 0, first * second))


def negation(values: Column) -> Column:
    """R's !."""
    return replace(_truths(1 - condition(values).values), is_single=values.is_single)


def pick(values: Column, mask: Column) -> Column:
    """Return the rows where a condition holds. Where it is missing, R gives a missing value."""
    mask = condition(mask)
    _check_lengths([values, mask])
    kept = mask.values != 0
    return _with_missing(values.take(kept), mask.missing[kept])


def choose(test: Column, yes: Column, no: Column) -> Column:
    """R's ifelse()."""
    _check_lengths([test, yes, no])
    test = condition(test)
    yes, no = _comparable(yes, no)
    holds, first, second = np.broadcast_arrays(test.values, yes.values, no.values)
    kind = yes.kind if yes.kind == no.kind else "number"
    chosen = Column(kind, np.where(holds == 1, first, second), np.where(holds == 1, yes.noise, no.noise))
    return _with_missing(chosen, np.isnan(holds))


def condition(values: Column) -> Column:
    """Return a column that must hold truth values."""
    is_truth_as_text = values.kind == "text" and set(values.values) <= _TRUTH_LEVELS.keys()
    if values.kind != "truth" and not is_truth_as_text:
        given = "text" if values.kind == "text" else "numbers"
        raise InputError(
            f"This needs a condition, such as x > 0, and not {given}. "
            "Check any brackets, and the name of any filter after |."
        )
    return values.numeric()


def _comparable(left: Column, right: Column) -> tuple[Column, Column]:
    """Both as text, or neither. What is all missing goes with either."""
    pair = (left, right)
    has_text = any(each.kind == "text" for each in pair)
    if not has_text or not all(each.kind == "text" or each.missing.all() for each in pair):
        return left.numeric(), right.numeric()
    return _as_text(left), _as_text(right)


def _as_text(values: Column) -> Column:
    if values.kind == "text":
        return values
    return replace(values, kind="text", values=np.full(len(values.values), None))


def _with_missing(values: Column, missing: NDArray[np.bool_]) -> Column:
    filler: Any = None if values.kind == "text" else np.nan
    return replace(values, values=np.where(missing, filler, values.values))


def _truths(values: NDArray[Any]) -> Column:
    return Column("truth", values.astype(float), np.zeros(len(values)))


def _noise_of(values: Floats) -> Floats:
    return ROUNDING_NOISE * np.nan_to_num(abs(values), posinf=0)


def _check_lengths(columns: Sequence[Column]) -> None:
    """R would repeat the shorter, which is hardly ever meant."""
    lengths = list(dict.fromkeys(len(each.values) for each in columns if not each.is_single))
    if len(lengths) > 1:
        raise InputError(
            f"These have {lengths[0]} and {lengths[1]} values. Give both the same length, "
            "by taking them from one model and picking the same rows of each."
        )


def _refuse_undefined(results: Floats, arguments: Sequence[Floats]) -> None:
    undefined = ~np.isfinite(results) & ~np.isnan(arguments).any(axis=0)
    if undefined.any():
        shown = " and ".join(f"{values[undefined.argmax()]:g}" for values in arguments)
        raise InputError(f"This calculation is undefined for {shown}. Check the formula and its values.")
