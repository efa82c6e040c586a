"""R's functions for templates. Each takes numbers, lists or columns."""

import math
import statistics
import zlib
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from itertools import islice
from typing import Any

from fitsheet import formatting as fmt
from fitsheet.document.values import flatten
from fitsheet.document.vector import Vector, calculate, column_of, either, negation, rowwise
from fitsheet.errors import InputError
from fitsheet.hand import binomial, distributions
from fitsheet.hand.operations import QUANTILE_TYPES, SUMMARIES, sample_quantile, standard_deviation
from fitsheet.hand.quantity import ROUNDING_NOISE, Quantity, Typed, counted, derive, given

# A summary of up to this many separate numbers passes their rounding errors on to its result.
MAX_TRACKED_VALUES = 100
# Nobody works a summary by hand from more values than this.
MAX_VALUES_BY_HAND = 400
# What cor() and cov() may do about missing values. For two columns, all but the first are the same.
_USES = ("everything", "complete.obs", "pairwise.complete.obs", "na.or.complete")


class _Results(Vector):
    """Several results of one call. They are a column, but each keeps its working when it is taken out."""

    def __init__(self, results: list[Any]) -> None:
        super().__init__(lambda: rowwise().column(results))
        self._results = results

    def __iter__(self) -> Iterator[Any]:
        return iter(self._results)

    def row(self, number: int) -> Any:
        """Return one result, counted from 1."""
        super().row(number)  # Refuses a row that is not there.
        return self._results[int(number) - 1]


def _numbers(arguments: tuple[Any, ...], drops_missing: bool = False) -> tuple[list[float], list[float]]:
    """Return the floats in any mix of numbers, lists and columns, and the floating-point error of each."""
    values: list[float] = []
    noise: list[float] = []
    for item in flatten(arguments):
        if isinstance(item, int | float):
            values.append(float(item))
            noise.append(ROUNDING_NOISE * abs(float(item)))
        elif isinstance(item, Vector) or (item is None and drops_missing):
            column = column_of(item).numeric().complete(drops_missing)
            values += column.values.tolist()
            noise += column.noise.tolist()
        else:
            raise InputError(f"A calculation needs numbers, not '{item}'. Pass the value without a filter.")
    return values, noise


def _check_count(values: list[float], least: int) -> None:
    if len(values) < least:
        raise InputError(
            f"This needs a list of at least {fmt.count(least, 'number')}, and has {len(values)}. "
            "Check any condition that picks its rows."
        )


def _is_many(value: Any) -> bool:
    return isinstance(value, Vector | list | tuple)


def _elementwise(operation: str) -> Callable[[Any], Any]:
    """Let an operation on one number take a column too. NumPy has it under the same name."""

    def apply(x: Any) -> Any:
        if _is_many(x):
            return calculate(getattr(import_module("numpy"), operation), x)
        _numbers((x,))  # Refuses anything else.
        return derive(operation, x)

    return apply


def _log(x: Any, base: float = math.e) -> Any:
    _numbers((base,))
    natural = _elementwise("log")(x)
    return natural if base == math.e else natural / derive("log", base)


def _summary(
    operation: str,
    noise_of: Callable[[list[float]], float] = max,
    min_values: int = 1,
) -> Callable[..., Quantity]:
    """Let one of the `SUMMARIES` take any mix of numbers, lists and columns.

    `noise_of` gives the floating-point error of the result from that of each value.
    """

    def apply(*arguments: Any, na_rm: bool = False) -> Quantity:
        items = flatten(arguments)
        if len(items) > 1 and min_values and any(isinstance(item, Vector) for item in items):
            raise InputError("This summarises one column. Join several with c(x, y), and name any option.")
        values, noise = _numbers(arguments, na_rm)
        _check_count(values, min_values)
        if _are_tracked(items):
            return derive(operation, *items)
        result = SUMMARIES[operation](values)
        return summary_of_data(operation, 0 if abs(result) <= noise_of(noise) else result, values)

    return apply


def _are_tracked(items: list[Any]) -> bool:
    return 0 < len(items) <= MAX_TRACKED_VALUES and all(isinstance(item, int | float) for item in items)


def _for_each(values: Any, function: Callable[[Any], Any]) -> Any:
    """Apply a function to one number, or to each of several."""
    _numbers((values,))  # Refuses anything else.
    return _Results(list(map(function, values))) if _is_many(values) else function(values)


def _quantile(x: Any, probs: Any = (0, 0.25, 0.5, 0.75, 1), na_rm: bool = False, *, type: int = 7) -> Any:
    if type not in list(QUANTILE_TYPES):
        raise InputError(f"A quantile's `type` is a whole number from 1 to 9, not {type!r}.")
    if na_rm not in (True, False):
        raise InputError("Join several probabilities with c(), as in quantile(x, c(0.25, 0.75)).")
    items = flatten([x])
    values, _noise = _numbers((x,), na_rm)
    _check_count(values, 1)

    def at(p: float) -> Quantity:
        if not 0 <= p <= 1:
            raise InputError(f"A quantile needs a probability from 0 to 1, not {p:g}. Write 25% as 0.25.")
        if _are_tracked(items):
            return derive("quantile", p, type, *items)
        return summary_of_data(f"quantile {p:g}", sample_quantile(p, type, *values), values)

    return _for_each(probs, at)


def _iqr(x: Any, na_rm: bool = False, type: int = 7) -> Any:
    lower, upper = _quantile(x, (0.25, 0.75), na_rm, type=type)
    return upper - lower


def _dbinom(x: Any, size: float, prob: float) -> Any:
    return _for_each(x, lambda successes: binomial.dbinom(successes, size, prob))


def _counts_rows(arguments: tuple[Any, ...]) -> bool:
    """Whether they are all truth values, whose sum is a whole number."""
    return all(
        column_of(item).numeric().kind == "truth" if isinstance(item, Vector) else isinstance(item, bool)
        for item in flatten(arguments)
    )


def _sum(*arguments: Any, na_rm: bool = False) -> Quantity | int:
    total = _summary("sum", math.fsum, min_values=0)(*arguments, na_rm=na_rm)
    return counted(total._step.name, int(total)) if _counts_rows(arguments) else total


def _length(x: Any) -> int:
    # Going through a column's values would refuse a missing one, which counts too.
    values = column_of(x).values if isinstance(x, Vector) else x
    return counted(_name_for("length", map(str, values)), len(x))


def _extreme(pick: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap min or max. It returns the value itself, so a count stays whole and a datum prints as given."""

    def of_column(x: Vector, na_rm: bool) -> list[Any]:
        column = column_of(x).numeric().complete(na_rm)
        if not len(column.values):
            return []
        values = column.values.tolist()
        return [Vector.holding(column, x._is_data).row(values.index(pick(values)) + 1)]

    def apply(*arguments: Any, na_rm: bool = False) -> Any:
        _check_count(_numbers(arguments, na_rm)[0], 1)
        candidates = []
        for item in flatten(arguments):
            if isinstance(item, Vector):
                candidates += of_column(item, na_rm)
            elif item is not None:
                candidates.append(item)
        extreme = pick(candidates)
        return int(extreme) if isinstance(extreme, bool) else extreme

    return apply


def _paired(name: str, function: Callable[[list[float], list[float]], float]) -> Callable[..., Quantity]:
    """Let the covariance or the correlation take columns."""

    def apply(x: Any, y: Any, *, use: str = "everything", na_rm: bool = False) -> Quantity:
        if use not in _USES:
            raise InputError('`use` is "complete.obs", to leave out the pairs that lack a value.')
        if na_rm or use != "everything":
            is_complete = negation(either(_is_na(x), _is_na(y)))
            x, y = _join(x)[is_complete], _join(y)[is_complete]
        xs, x_noise = _numbers((x,))
        ys, y_noise = _numbers((y,))
        try:
            result = function(xs, ys)
        except statistics.StatisticsError:
            raise InputError("This needs two lists of the same length, each of which varies.") from None
        noise = max(x_noise) * standard_deviation(ys) + max(y_noise) * standard_deviation(xs)
        return summary_of_data(name, 0 if abs(statistics.covariance(xs, ys)) <= noise else result, xs + ys)

    return apply


def summary_of_data(summary: str, result: float, values: list[float]) -> Quantity:
    """Return a summary of some values, under a name that it has wherever it is worked out."""
    name = _name_for(summary, (f"{value:.6g}" for value in values))
    return given(name, result, values if len(values) <= MAX_VALUES_BY_HAND else ())


def _name_for(summary: str, values: Iterable[str]) -> str:
    """A name that tells a summary from that of other data with the same result."""
    checksum = zlib.crc32(" ".join(islice(values, MAX_VALUES_BY_HAND)).encode())
    return f"{summary} of {checksum:x}"


def _join(first: Any, *others: Any) -> Vector:
    items = flatten([first, *others])
    is_data = all(item._is_data for item in items if isinstance(item, Vector))
    if not any(isinstance(item, Vector) for item in items):
        is_typed = not any(isinstance(item, Quantity) and not isinstance(item, Typed) for item in items)
        return Vector.of(items, is_data=is_typed)
    return Vector.holding(rowwise().joined([column_of(item) for item in items]), is_data)


def _is_na(x: Any) -> Any:
    missing = Vector.holding(rowwise().is_missing(column_of(x)))
    return missing if _is_many(x) else missing.row(1)


def _ifelse(test: Any, yes: Any, no: Any) -> Any:
    if isinstance(test, bool) and not (_is_many(yes) or _is_many(no)):
        return yes if test else no
    if not _is_many(test):
        raise InputError("ifelse() picks row by row, so its condition must be on a column.")
    return Vector.holding(rowwise().choose(column_of(test), column_of(yes), column_of(no)))


def _quantifier(decisive: bool) -> Callable[..., bool]:
    """Make any() or all(). One `decisive` value settles it, whatever the missing ones are."""

    def apply(x: Any, *, na_rm: bool = False) -> bool:
        column = rowwise().condition(column_of(x))
        if decisive in column.complete(drops_missing=True).items():
            return decisive
        column.complete(na_rm)  # Refuses a missing value, which could have settled it.
        return not decisive

    return apply


CALCULATOR: dict[str, Any] = {
    "sqrt": _elementwise("sqrt"),
    "exp": _elementwise("exp"),
    "log10": _elementwise("log10"),
    "log2": _elementwise("log2"),
    "abs": _elementwise("abs"),
    "log": _log,
    "length": _length,
    "sum": _sum,
    "mean": _summary("mean"),
    "median": _summary("median", statistics.median),
    "var": _summary("var", lambda noise: max(noise) ** 2, min_values=2),
    "sd": _summary("sd", min_values=2),
    "quantile": _quantile,
    "IQR": _iqr,
    "min": _extreme(min),
    "max": _extreme(max),
    "cor": _paired("cor", statistics.correlation),
    "cov": _paired("cov", statistics.covariance),
    "c": _join,
    "is_na": _is_na,
    "ifelse": _ifelse,
    "any": _quantifier(decisive=True),
    "all": _quantifier(decisive=False),
    "pt": distributions.pt,
    "qt": distributions.qt,
    "pf": distributions.pf,
    "qf": distributions.qf,
    "pnorm": distributions.pnorm,
    "qnorm": distributions.qnorm,
    "pchisq": distributions.pchisq,
    "qchisq": distributions.qchisq,
    "ptukey": distributions.ptukey,
    "qtukey": distributions.qtukey,
    "choose": binomial.choose,
    "dbinom": _dbinom,
    "pbinom": binomial.pbinom,
    "qbinom": binomial.qbinom,
    "TRUE": True,
    "FALSE": False,
    "NA": None,
}
