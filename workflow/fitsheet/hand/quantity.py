"""A float that carries, through arithmetic, what a student could get for it."""

import math
import operator
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple, Self

from fitsheet.errors import InputError


class Working(NamedTuple):
    # What each usual route gives. All quantities list the same routes in the same order, or none.
    routes: tuple[float, ...] = ()
    # How fast it moves with each earlier quantity, by that one's value and leeway.
    slopes: Mapping[tuple[float, float], float] = {}
    # How far off it may be when read from a printed table.
    leeway: float = 0
    # What it comes to with z in the place of t.
    with_z: float | None = None
    # Other wrong values, which say nothing about later quantities.
    mistakes: Mapping[str, float] = {}
    # The size that a route's error is judged against, where that exceeds the value's own.
    scale: float = 0


def _forward(operation: Callable[[float, float], float]) -> Any:
    return lambda self, other: (
        derive(operation, self, other) if isinstance(other, int | float) else NotImplemented
    )


def _backward(operation: Callable[[float, float], float]) -> Any:
    return _forward(lambda self, other: operation(other, self))


class Quantity(float):
    """Templates cannot reach a name that starts with an underscore."""

    _printed: str | None = None
    _explain: Callable[[], Working] = staticmethod(Working)

    @cached_property
    def _working(self) -> Working:
        return self._explain()

    @classmethod
    def _of(cls, value: float, working: Working) -> Self:
        quantity = cls(value)
        quantity._working = working
        return quantity

    __add__, __sub__, __mul__ = map(_forward, (operator.add, operator.sub, operator.mul))
    __radd__, __rsub__, __rmul__ = map(_backward, (operator.add, operator.sub, operator.mul))
    __truediv__, __pow__ = _forward(operator.truediv), _forward(math.pow)
    __rtruediv__, __rpow__ = _backward(operator.truediv), _backward(math.pow)

    def __neg__(self) -> "Quantity":
        return derive(operator.neg, self)

    def __abs__(self) -> "Quantity":
        return -self if self < 0 else self


class Probability(Quantity):
    """A tail area. One minus it is the other tail, which keeps the digits of a tiny one."""

    _other_tail: Callable[[], "Probability"] | None = None

    def __rsub__(self, other: Any) -> Any:
        return self._other_tail() if other == 1 and self._other_tail else super().__rsub__(other)

    def __mul__(self, other: Any) -> Any:
        return as_probability(super().__mul__(other)) if other == 2 else super().__mul__(other)

    def __truediv__(self, other: Any) -> Any:
        return as_probability(super().__truediv__(other)) if other == 2 else super().__truediv__(other)

    __rmul__ = __mul__


def as_probability(quantity: Quantity) -> Probability:
    """Software prints three figures of a p-value, and tables four decimals."""
    leeway = max(half_unit(quantity, 3), 0.00005 if quantity >= 0.001 else 0)
    return Probability._of(quantity, quantity._working._replace(leeway=leeway))


def printed_as(text: str, value: float) -> Quantity:
    quantity = Quantity(value)
    quantity._printed = text
    return quantity


def worked_as(value: float, working: Callable[[], Quantity], kind: type[Quantity] = Quantity) -> Quantity:
    """A value that a student would reach by some working, which is done only if an answer rests on it."""
    quantity = kind(value)
    quantity._explain = lambda: working()._working
    return quantity


def amended(quantity: Quantity, **changes: Any) -> Quantity:
    return type(quantity)._of(quantity, quantity._working._replace(**changes))


def half_unit(value: float, figures: int = 4) -> float:
    if not value or not math.isfinite(value):
        return 0
    return 0.5 * 10.0 ** (math.floor(math.log10(abs(value))) - figures + 1)


def derive(function: Callable[..., float], *arguments: float) -> Quantity:
    """Apply a function to the values, to each route, and to first order to every rounding before it."""
    values = list(map(float, arguments))
    try:
        result = float(function(*values))
    except (ValueError, OverflowError):
        result = math.nan
    if math.isnan(result) and not any(map(math.isnan, values)):
        shown = " and ".join(f"{value:g}" for value in values)
        raise InputError(f"This calculation is undefined for {shown}. Check the formula and its values.")

    def attempt(*given: float) -> float:
        with suppress(ArithmeticError, ValueError):
            return float(function(*given))
        return math.nan

    workings = [each._working if isinstance(each, Quantity) else None for each in arguments]
    slopes: dict[tuple[float, float], float] = {}
    for index, (value, working) in enumerate(zip(values, workings, strict=True)):
        if working is not None:
            step = 1e-6 * abs(value) or 1e-9
            rate = (attempt(*values[:index], value - step, *values[index + 1 :]) - result) / -step
            for source, slope in (*working.slopes.items(), ((value, working.leeway), 1)):
                slopes[source] = slopes.get(source, 0) + (rate * slope if math.isfinite(rate) else 0)
    pairs = [(value, working or Working()) for value, working in zip(values, workings, strict=True)]
    count = max(len(working.routes) for _, working in pairs)
    routes = map(attempt, *(working.routes or [value] * count for value, working in pairs))
    with_z = None
    if any(working.with_z is not None for _, working in pairs):
        with_z = attempt(*(value if working.with_z is None else working.with_z for value, working in pairs))
    return Quantity._of(result, Working(tuple(routes), slopes, with_z=with_z))
