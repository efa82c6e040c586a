"""What a step of a calculation can do. A saved step names its operation, so the names are a stored format."""

import math
import operator
import statistics
from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from fitsheet import formatting as fmt
from fitsheet.families import FAMILIES
from fitsheet.scales import SCALES, Scale

# Each scale of a response and each link, by the name of the operation that undoes it.
INVERSES: dict[str, Scale] = {
    **{f"undo {name}": scale for name, scale in SCALES.items()},
    **{f"undo {family.link_name}": family.link for family in FAMILIES.values() if family.link},
}
# NumPy's name for each `type` of R's quantile().
QUANTILE_TYPES = {
    1: "inverted_cdf",
    2: "averaged_inverted_cdf",
    3: "closest_observation",
    4: "interpolated_inverted_cdf",
    5: "hazen",
    6: "weibull",
    7: "linear",
    8: "median_unbiased",
    9: "normal_unbiased",
}
# As in R, a count may be this far from whole, so that 0.1 * 30 is one.
_COUNT_NOISE = 1e-7
# From more things than this, counting the ways exactly could take minutes.
_MOST_CHOSEN_EXACTLY = 1000


class Operation(NamedTuple):
    """A function of some numbers."""

    function: Callable[..., float]
    # Gives the result as a printed statistical table has it, for one that students may look up.
    in_table: Callable[[float], float] | None = None
    is_probability: bool = False

    def attempt(self, *arguments: float) -> float:
        """Return the result, or NaN if it is undefined."""
        try:
            return float(self.function(*arguments))
        except (ArithmeticError, ValueError):
            return math.nan


def variance(values: list[float]) -> float:
    """Return the sample variance."""
    mean = statistics.fmean(values)
    return math.fsum((value - mean) ** 2 for value in values) / (len(values) - 1)


def standard_deviation(values: list[float]) -> float:
    """Return the sample standard deviation."""
    return math.sqrt(variance(values))


SUMMARIES: dict[str, Callable[[list[float]], float]] = {
    "sum": math.fsum,
    "mean": statistics.fmean,
    "median": statistics.median,
    "var": variance,
    "sd": standard_deviation,
}


def _special() -> Any:
    """SciPy is slow to load, and most templates never need it."""
    return import_module("scipy.special")


def _binomial() -> Any:
    return import_module("scipy.stats").binom


def _studentised_range() -> Any:
    return import_module("fitsheet.hand.studentised_range")


def whole(count: float) -> int:
    """Return a count as an int, or raise ValueError if it is not one."""
    if count < 0 or abs(count - round(count)) > _COUNT_NOISE:
        raise ValueError(count)
    return round(count)


def sample_quantile(p: float, r_type: float, *values: float) -> float:
    """Return a quantile of some values, by one of R's nine definitions."""
    return float(import_module("numpy").quantile(values, p, method=QUANTILE_TYPES[round(r_type)]))


def _choose(n: float, k: float) -> float:
    return float(_special().comb(whole(n), whole(k), exact=n <= _MOST_CHOSEN_EXACTLY))


def _range_above(q: float, means: float, df: float) -> float:
    if means < 2 or df < 1:
        return math.nan
    return float(_studentised_range().area_above(q, whole(means), df))


def _range_quantile(below: float, means: float, df: float) -> float:
    if means < 2 or df < 1 or not 0 < below < 1:
        return math.nan
    return float(_studentised_range().quantile(below, whole(means), df))


def _to_decimals(decimals: int) -> Callable[[float], float]:
    return lambda value: round(value, decimals)


def _as_in_chi_squared_or_f_table(quantile: float) -> float:
    """Tables give two decimals, and more for a quantile below 1."""
    return round(quantile, 2) if quantile >= 1 else quantile


def _area(function: Callable[..., float]) -> Operation:
    return Operation(function, _to_decimals(4), is_probability=True)


def _comparison(holds: Callable[[float, float], bool]) -> Operation:
    """It gives 1 or 0, and NaN if a side is undefined."""
    return Operation(
        lambda left, right: math.nan if math.isnan(left) or math.isnan(right) else holds(left, right)
    )


def _of_separate_numbers(summary: Callable[[list[float]], float]) -> Operation:
    return Operation(lambda *values: summary(list(values)))


def _inverse(scale: Scale) -> Operation:
    return Operation(lambda value, side: scale.inverse(value, side=side))


OPERATIONS: dict[str, Operation] = {
    "add": Operation(operator.add),
    "subtract": Operation(operator.sub),
    "multiply": Operation(operator.mul),
    "divide": Operation(operator.truediv),
    "power": Operation(math.pow),
    "negate": Operation(operator.neg),
    "abs": Operation(abs),
    "sqrt": Operation(math.sqrt),
    "exp": Operation(math.exp),
    "log": Operation(math.log),
    "log10": Operation(math.log10),
    "log2": Operation(math.log2),
    "round": Operation(lambda value, decimals: fmt.rounded(value, int(decimals))),
    "less": _comparison(operator.lt),
    "at most": _comparison(operator.le),
    **{name: _of_separate_numbers(summary) for name, summary in SUMMARIES.items()},
    **{name: _inverse(scale) for name, scale in INVERSES.items()},
    "z score": Operation(lambda q, mean, sd: (q - mean) / sd, _to_decimals(2)),
    "qnorm": Operation(lambda below: _special().ndtri(below), _to_decimals(2)),
    "qt": Operation(lambda below, df: _special().stdtrit(df, below), _to_decimals(3)),
    "qchisq": Operation(lambda above, df: _special().chdtri(df, above), _as_in_chi_squared_or_f_table),
    "qf": Operation(lambda below, df1, df2: _special().fdtri(df1, df2, below), _as_in_chi_squared_or_f_table),
    "pnorm below": _area(lambda z: _special().ndtr(z)),
    "pnorm above": _area(lambda z: _special().ndtr(-z)),
    "pt below": _area(lambda t, df: _special().stdtr(df, t)),
    "pt above": _area(lambda t, df: _special().stdtr(df, -t)),
    # SciPy gives NaN for a negative q, where R gives the area at 0.
    "pchisq below": _area(lambda q, df: _special().chdtr(df, max(q, 0))),
    "pchisq above": _area(lambda q, df: _special().chdtrc(df, max(q, 0))),
    "pf below": _area(lambda q, df1, df2: _special().fdtr(df1, df2, max(q, 0))),
    "pf above": _area(lambda q, df1, df2: _special().fdtrc(df1, df2, max(q, 0))),
    "qtukey": Operation(_range_quantile, _to_decimals(2)),
    "ptukey below": _area(lambda q, means, df: 1 - _range_above(q, means, df)),
    "ptukey above": _area(_range_above),
    "choose": Operation(_choose),
    "dbinom": _area(lambda x, size, prob: _binomial().pmf(whole(x), whole(size), prob)),
    "qbinom": Operation(lambda below, size, prob: _binomial().ppf(below, whole(size), prob)),
    "pbinom below": _area(lambda q, size, prob: _binomial().cdf(q + _COUNT_NOISE, whole(size), prob)),
    "pbinom above": _area(lambda q, size, prob: _binomial().sf(q + _COUNT_NOISE, whole(size), prob)),
    "quantile": Operation(sample_quantile),
    "both tails": _area(lambda p: 2 * p),
    "one tail": _area(lambda p: p / 2),
}
