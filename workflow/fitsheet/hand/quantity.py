"""A float that remembers the step of a calculation that gave it, and so all the steps before."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, Generic, NamedTuple, Self, TypeVar

from fitsheet.errors import InputError
from fitsheet.hand.operations import OPERATIONS

# A step is one of the `OPERATIONS`, or else one of these three.
# A number that the question states, such as a level or the count of rows.
CONSTANT = "constant"
# A result that students read somewhere, or work out straight from the data.
GIVEN = "given"
# A result with a name. Each of its inputs is a usual formula for it.
NAMED = "named"

# Floating point keeps 16 figures. A result this much smaller than what it came from has too few left to
# give an answer, and is what remains of an exact zero.
ROUNDING_NOISE = 1e-13
# The operations whose terms can cancel, and those that give 0 for a ratio of two equal numbers.
_SUMS = ("add", "subtract", "sum", "mean", "sd")
_LOGARITHMS = ("log", "log10", "log2")

Input = TypeVar("Input")


class Step(NamedTuple, Generic[Input]):
    """One step of a calculation. Its inputs are quantities or, once it is in a `Working`, positions."""

    operation: str
    value: float
    inputs: tuple[Input, ...] = ()
    # Steps that agree in name and in value are one quantity, however each was reached.
    name: str = ""
    # What students get in its place by each common mistake, by the mistake's key in `hand.mistakes`.
    mistakes: Mapping[str, float] = {}
    # For a critical t: what a table gives that lacks the row for its degrees of freedom.
    tabled: float | None = None
    # The values from which a given result can be worked out by hand.
    data: tuple[float, ...] = ()
    # The method that the sheet must ask for, where software's usual one gives another value.
    method: str = ""


def _forward(operation: str) -> Any:
    """Make an operator method, such as `__add__`, whose result keeps its operands."""

    def method(self: "Quantity", other: object) -> Any:
        return derive(operation, self, other) if isinstance(other, int | float) else NotImplemented

    return method


def _reflected(operation: str) -> Any:
    """Make a reflected operator method, such as `__radd__`."""

    def method(self: "Quantity", other: object) -> Any:
        return derive(operation, other, self) if isinstance(other, int | float) else NotImplemented

    return method


class Quantity(float):
    """A float with its step. Its attributes start with underscores, which hides them from templates."""

    # How a template prints it, if not with the usual figures.
    _printed: str | None = None
    # Gives the step, the first time that it is needed.
    _explain: Callable[[], Step["Quantity"]] | None = None
    # The size of the numbers that it came from, where they may have cancelled.
    _size: float = 0

    @cached_property
    def _step(self) -> Step["Quantity"]:
        return self._explain() if self._explain else Step(GIVEN, float(self))

    @classmethod
    def _of(cls, step: Step["Quantity"]) -> Self:
        quantity = cls(step.value)
        quantity._step = step
        return quantity

    __add__ = _forward("add")
    __sub__ = _forward("subtract")
    __mul__ = _forward("multiply")
    __truediv__ = _forward("divide")
    __pow__ = _forward("power")
    __radd__ = _reflected("add")
    __rsub__ = _reflected("subtract")
    __rmul__ = _reflected("multiply")
    __rtruediv__ = _reflected("divide")
    __rpow__ = _reflected("power")

    def __neg__(self) -> "Quantity":
        return derive("negate", self)

    def __abs__(self) -> "Quantity":
        size = derive("abs", self)
        if self >= 0:
            size._printed = self._printed
        return size


class Typed(Quantity):
    """The result of arithmetic on nothing but numbers that the author typed."""


class Count(int):
    """A whole number with its step, such as the degrees of freedom, so that a wrong one can be carried on."""

    _quantity: Quantity

    @classmethod
    def _of(cls, number: int, quantity: Quantity) -> Self:
        count = cls(number)
        count._quantity = quantity
        return count


def counted(name: str, number: int) -> Count:
    """Return a whole number under a name."""
    return Count._of(number, Quantity._of(Step(CONSTANT, float(number), name=name)))


def residual_df(df: int, n: int) -> Count:
    """Return a fit's degrees of freedom, which are also what an author means by n - p or by n - k - 1."""

    def formulas() -> list[Quantity]:
        rows = as_quantity(counted("n", n))
        n_coefficients = n - df
        return [rows - n_coefficients, rows - (n_coefficients - 1) - 1]

    return Count._of(df, worked_as("df", df, formulas))


class Probability(Quantity):
    """A tail area.

    One minus it is computed as the other tail, which keeps the digits of a tiny one. Doubled or halved, it
    is still a p-value.
    """

    _other_tail: Callable[[], "Probability"] | None = None

    def __rsub__(self, other: Any) -> Any:
        if other == 1 and self._other_tail:
            return self._other_tail()
        return super().__rsub__(other)

    def __mul__(self, other: Any) -> Any:
        if not _is_typed_two(other):
            return super().__mul__(other)
        return Probability._of(derive("both tails", self)._step._replace(mistakes={"one_tail": float(self)}))

    def __truediv__(self, other: Any) -> Any:
        if not _is_typed_two(other):
            return super().__truediv__(other)
        return Probability._of(derive("one tail", self)._step._replace(mistakes={"both_tails": float(self)}))

    __rmul__ = __mul__


def _is_typed_two(value: object) -> bool:
    return type(value) in (int, float) and value == 2


def as_quantity(number: float) -> Quantity:
    """Return a quantity as it is, and any other number as a constant."""
    if isinstance(number, Quantity):
        return number
    if isinstance(number, Count):
        return number._quantity
    return Quantity._of(Step(CONSTANT, float(number)))


def given(name: str, value: float, data: Sequence[float] = ()) -> Quantity:
    """Return a result that has no formula. Students can still work it out if the sheet prints its `data`."""
    return Quantity._of(Step(GIVEN, float(value), name=name, data=tuple(data)))


def named(name: str, formula: Quantity, *others: Quantity, **details: Any) -> Quantity:
    """Return the result of a formula under a name, with any other formulas for it.

    `details` are further fields of its step.
    """
    return Quantity._of(Step(NAMED, float(formula), (formula, *others), name)._replace(**details))


def worked_as(
    name: str,
    value: float,
    formulas: Callable[[], Sequence[Quantity]],
    kind: type[Quantity] = Quantity,
    **details: Any,
) -> Quantity:
    """Return a fit's own value, with formulas for it that are worked only if an answer needs them."""

    def explain() -> Step[Quantity]:
        inputs = tuple(formulas())
        return Step(NAMED if inputs else GIVEN, float(value), inputs, name, **details)

    quantity = kind(value)
    quantity._explain = explain
    return quantity


def printed_as(text: str, value: float) -> Quantity:
    """Return a quantity that a template prints as this text."""
    quantity = Quantity._of(value._step) if isinstance(value, Quantity) else Quantity(value)
    quantity._printed = text
    return quantity


def without_noise(value: float, size: float) -> float:
    """Return a value that was worked out from numbers of this size, or 0 if it is only their rounding."""
    return 0.0 if abs(value) <= ROUNDING_NOISE * size < math.inf else value


def derive(operation: str, *arguments: float) -> Quantity:
    """Apply one of the `OPERATIONS` to quantities or plain numbers. An undefined result is an InputError."""
    values = list(map(float, arguments))
    try:
        result = float(OPERATIONS[operation].function(*values))
    except (ValueError, OverflowError):
        result = math.nan
    if math.isnan(result) and not any(map(math.isnan, values)):
        shown = " and ".join(f"{value:g}" for value in values)
        raise InputError(f"This calculation is undefined for {shown}. Check the formula and its values.")

    inputs = tuple(map(as_quantity, arguments))
    size = _size_of_terms(operation, inputs)
    quantity = Quantity._of(Step(operation, without_noise(result, size), inputs))
    quantity._size = size
    return quantity


def _size_of_terms(operation: str, inputs: Sequence[Quantity]) -> float:
    """The size against which a result's floating-point error is judged."""
    sizes = [max(quantity._size, math.fabs(quantity)) for quantity in inputs]
    if operation in _SUMS:
        return sum(sizes)
    if operation in ("multiply", "negate"):
        return math.prod(sizes)
    if operation == "divide":
        return sizes[0] / math.fabs(inputs[1])
    return 1 if operation in _LOGARITHMS else 0
