"""R's arithmetic for templates. A column is a vector, which works element by element."""

import math
import operator
import statistics
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

from fitsheet import formatting as fmt
from fitsheet.document.text import protect
from fitsheet.errors import InputError
from fitsheet.hand import laws
from fitsheet.hand.quantity import Quantity, derive, printed_as


def _elementwise(operation: Callable[[Any, Any], Any], is_reversed: bool = False) -> Any:
    def apply(self: "Vector", other: Any) -> "Vector":
        others = _numbers(other) if isinstance(other, Sequence) else _numbers([other]) * len(self)
        if len(others) != len(self):
            raise InputError(f"These have {len(self)} and {len(others)} values. Give both the same length.")
        pair = (others, _numbers(self)) if is_reversed else (_numbers(self), others)
        return Vector.of(map(operation, *pair))

    return apply


class Vector(Sequence[Any]):
    """Its values are fetched when they are first used. Data print as they were given."""

    def __init__(self, fetch: Callable[[], list[Any]], is_data: bool = False) -> None:
        self._fetch, self._is_data = fetch, is_data

    @classmethod
    def of(cls, values: Iterable[Any]) -> "Vector":
        return cls(list(values).copy)

    @cached_property
    def _values(self) -> list[Any]:
        return self._fetch()

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, index: Any) -> Any:
        found = self._values[index]
        if isinstance(found, list):
            return Vector(found.copy, self._is_data)
        if isinstance(found, str):
            return protect(found)
        return printed_as(fmt.exact(found), found) if self._is_data else Quantity(found)

    _OPERATIONS = (operator.add, operator.sub, operator.mul, operator.truediv, math.pow)
    __add__, __sub__, __mul__, __truediv__, __pow__ = map(_elementwise, _OPERATIONS)
    __radd__, __rsub__, __rmul__, __rtruediv__, __rpow__ = map(_elementwise, _OPERATIONS, [True] * 5)

    def __neg__(self) -> "Vector":
        return self * -1

    def _as_printed(self) -> None:
        raise InputError(
            "This is a list of values, so it cannot be printed. Use | series, or [0] for the first."
        )


def _numbers(*given: Any) -> list[float]:
    """Of any mix of numbers and lists."""
    values = [
        value
        for each in given
        for value in (
            each._values if isinstance(each, Vector) else each if isinstance(each, list | tuple) else [each]
        )
    ]
    for value in (value for value in values if not isinstance(value, int | float)):
        raise InputError(f"A calculation needs numbers, not '{value}'. Pass the value without a filter.")
    return list(map(float, values))


def _each(function: Callable[..., float]) -> Callable[..., Any]:
    def apply(x: Any, *others: float) -> Any:
        values = _numbers(x)
        if not isinstance(x, Sequence):
            return derive(function, x, *others)
        return Vector.of(float(derive(function, value, *others)) for value in values)

    return apply


def _summary(function: Callable[[list[float]], float], fewest: int = 1) -> Callable[..., Quantity]:
    def apply(*given: Any) -> Quantity:
        if len(values := _numbers(*given)) < fewest:
            raise InputError(f"This needs a list of at least {fmt.count(fewest, 'number')}.")
        typed = [each for item in given for each in (item if isinstance(item, list | tuple) else [item])]
        if len(values) == len(typed) <= 100 and not isinstance(typed[0], Vector):
            return derive(lambda *each: function(list(each)), *typed)
        return Quantity(function(values))

    return apply


def _variance(values: list[float]) -> float:
    centre = statistics.fmean(values)
    return math.fsum((value - centre) ** 2 for value in values) / (len(values) - 1)


def _extreme(pick: Callable[..., Any]) -> Callable[..., Any]:
    """It gives the value itself, so that a count stays whole and a datum prints as it was given."""

    def apply(*given: Any) -> Any:
        _numbers(*given)
        return pick(pick(each) if isinstance(each, Sequence) else each for each in given)

    return apply


def _paired(function: Callable[[list[float], list[float]], float]) -> Callable[..., Quantity]:
    def apply(x: Any, y: Any) -> Quantity:
        try:
            return Quantity(function(_numbers(x), _numbers(y)))
        except statistics.StatisticsError:
            raise InputError("This needs two lists of the same length, each of which varies.") from None

    return apply


CALCULATOR: dict[str, Any] = {
    **{each.__name__: _each(each) for each in (math.sqrt, math.exp, math.log10, math.log2, abs)},
    "log": lambda x, base=math.e: _each(math.log)(x, base),
    "length": len,
    "sum": _summary(math.fsum),
    "mean": _summary(statistics.fmean),
    "median": _summary(statistics.median),
    "var": _summary(_variance, 2),
    "sd": _summary(lambda values: math.sqrt(_variance(values)), 2),
    "min": _extreme(min),
    "max": _extreme(max),
    "cor": _paired(statistics.correlation),
    "cov": _paired(statistics.covariance),
    **{name: getattr(laws, name) for law in ("t", "f", "norm", "chisq") for name in (f"p{law}", f"q{law}")},
    "TRUE": True,
    "FALSE": False,
}
