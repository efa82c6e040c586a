"""A column as a template sees it. It works row by row as R's vectors do, or else stops the build."""

import operator
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from types import ModuleType
from typing import Any, NoReturn

from fitsheet import formatting as fmt
from fitsheet.document import origins
from fitsheet.document.origins import Origin
from fitsheet.document.text import protect, reveal
from fitsheet.errors import InputError
from fitsheet.hand.quantity import Quantity, printed_as

Operation = Callable[[Any, Any], Any]


def rowwise() -> ModuleType:
    """Return the module that calculates with columns. It needs NumPy, which most templates never load."""
    from fitsheet.document import rowwise

    return rowwise


def _arithmetic(operation: Operation, is_reflected: bool = False) -> Any:
    """Make a method such as `__add__`, or `__radd__` if it `is_reflected`."""

    def apply(self: "Vector", other: Any) -> "Vector":
        operands = (other, self) if is_reflected else (self, other)
        return calculate(operation, *operands)

    return apply


def _comparison(operation: Operation) -> Any:
    """Make a method such as `__lt__`."""

    def apply(self: "Vector", other: Any) -> "Vector":
        if isinstance(other, str) and self._origin:
            origins.require_level(self._origin, reveal(other))
        truths = rowwise().compare(operation, self._column, column_of(other))
        return Vector.holding(truths, origin=_origin_of_result(operation, self, other))

    return apply


class Vector:
    """A column of numbers, text or truth values, any of which may be missing."""

    def __init__(self, fetch: Callable[[], Any], is_data: bool = False, origin: Origin | None = None) -> None:
        """`fetch` gives the `rowwise.Column`, when it is first used. Data print as they were given."""
        self._fetch = fetch
        self._is_data = is_data
        self._origin = origin

    @classmethod
    def of(cls, values: Iterable[Any], is_data: bool = False) -> "Vector":
        """Make a column of plain values, among which None and NaN are missing."""
        return cls.holding(rowwise().column(list(values)), is_data)

    @classmethod
    def holding(cls, column: Any, is_data: bool = False, origin: Origin | None = None) -> "Vector":
        """Wrap a `rowwise.Column`."""
        return cls(lambda: column, is_data, origin)

    @cached_property
    def _column(self) -> Any:
        return self._fetch()

    def __len__(self) -> int:
        return len(self._column.values)

    def __iter__(self) -> Iterator[Any]:
        return map(self._shown, self._column.complete().items())

    def __reversed__(self) -> Iterator[Any]:
        return iter(self[::-1])

    def __contains__(self, value: Any) -> bool:
        return bool(is_among(value, self))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, str):
            # Jinja tries this for a name after a dot, and goes on to say that there is none.
            raise KeyError(index)
        if isinstance(index, Vector | list):
            picked = rowwise().pick(self._column, column_of(index))
            return Vector.holding(picked, self._is_data, origins.of_rows(self._origin, _origin_of(index)))
        if isinstance(index, slice) and (not index.start or index.stop is None):
            return Vector.holding(
                self._column.take(index), self._is_data, origins.of_rows(self._origin, None)
            )
        if index == 0 and not isinstance(index, bool):
            return self.row(1)
        if isinstance(index, bool):
            raise InputError(
                'Rows are picked by a condition on a column, as in y[g == "a"], not by one value.'
            )
        raise InputError(
            "R counts positions from 1 and Jinja from 0, so this could mean either. "
            "Write y.row(3) for the third value, y[:3] for the first three, or y[1:] for all but the first."
        )

    def row(self, number: int) -> Any:
        """Return one value, counted from 1."""
        if number not in range(1, len(self) + 1):
            raise InputError(f"There is no row {number}: the column has {fmt.count(len(self), 'value')}.")
        [value] = self._column.take([int(number) - 1]).complete().items()
        return self._shown(value)

    def _shown(self, value: Any) -> Any:
        if isinstance(value, str):
            return protect(value)
        if isinstance(value, bool):
            return value
        return printed_as(fmt.exact(value), value) if self._is_data else Quantity(value)

    __add__ = _arithmetic(operator.add)
    __sub__ = _arithmetic(operator.sub)
    __mul__ = _arithmetic(operator.mul)
    __truediv__ = _arithmetic(operator.truediv)
    __floordiv__ = _arithmetic(operator.floordiv)
    __mod__ = _arithmetic(operator.mod)
    __pow__ = _arithmetic(operator.pow)
    __radd__ = _arithmetic(operator.add, is_reflected=True)
    __rsub__ = _arithmetic(operator.sub, is_reflected=True)
    __rmul__ = _arithmetic(operator.mul, is_reflected=True)
    __rtruediv__ = _arithmetic(operator.truediv, is_reflected=True)
    __rfloordiv__ = _arithmetic(operator.floordiv, is_reflected=True)
    __rmod__ = _arithmetic(operator.mod, is_reflected=True)
    __rpow__ = _arithmetic(operator.pow, is_reflected=True)
    __eq__ = _comparison(operator.eq)
    __ne__ = _comparison(operator.ne)
    __lt__ = _comparison(operator.lt)
    __le__ = _comparison(operator.le)
    __gt__ = _comparison(operator.gt)
    __ge__ = _comparison(operator.ge)

    def __neg__(self) -> "Vector":
        return 0 - self

    def __pos__(self) -> "Vector":
        return 0 + self

    def __abs__(self) -> "Vector":
        return calculate(abs, self)

    def __bool__(self) -> NoReturn:
        raise InputError(
            "A column is true or false row by row, not as a whole. Write & for `and`, | for `or`, "
            "! for `not`, %in% for `in`, and (1 < x) & (x < 5) for 1 < x < 5. "
            "For `if`, use ifelse(), any() or all()."
        )

    def _refuse_as_one_value(self, *_: object) -> NoReturn:
        raise InputError(
            "This is a list of values, where one is needed. "
            "Use a summary such as mean(), | series to print them all, or .row(1) for the first."
        )

    _as_printed = __str__ = __format__ = __float__ = __int__ = __round__ = _refuse_as_one_value
    __hash__ = _refuse_as_one_value


def column_of(value: Any) -> Any:
    """Return the `rowwise.Column` of a column or a list. That of a single value stands for every row."""
    if isinstance(value, Vector):
        return value._column
    if isinstance(value, list | tuple | range):
        return rowwise().column(list(value))
    return rowwise().single(value)


def calculate(operation: Callable[..., Any], *operands: Any) -> Vector:
    """Apply a function of NumPy arrays to any mix of columns, lists and single numbers."""
    results = rowwise().calculate(operation, *map(column_of, operands))
    return Vector.holding(results, origin=_origin_of_result(operation, *operands))


def _origin_of(value: Any) -> Origin | None:
    return value._origin if isinstance(value, Vector) else origins.of_constant(value)


def _origin_of_result(operation: Callable[..., Any], *operands: Any) -> Origin | None:
    return origins.of_result(operation, list(map(_origin_of, operands)))


def is_condition(value: Any) -> bool:
    """Whether a value is a column of truth values."""
    return isinstance(value, Vector) and value._column.kind == "truth"


def both(left: Any, right: Any) -> Any:
    """R's &."""
    if isinstance(left, bool) and isinstance(right, bool):
        return left and right
    truths = rowwise().both(column_of(left), column_of(right))
    return Vector.holding(truths, origin=_origin_of_result(operator.and_, left, right))


def either(left: Any, right: Any) -> Any:
    """R's |."""
    truths = negation(both(negation(left), negation(right)))
    if isinstance(truths, Vector):
        truths._origin = _origin_of_result(operator.or_, left, right)
    return truths


def negation(value: Any) -> Any:
    """R's !."""
    if isinstance(value, bool):
        return not value
    return Vector.holding(rowwise().negation(column_of(value)))


def is_among(values: Any, table: Any) -> Any:
    """R's %in%."""
    column = column_of(values)
    matches = Vector.holding(rowwise().is_among(column, column_of(table)))
    return matches.row(1) if column.is_single else matches
