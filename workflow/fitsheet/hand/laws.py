"""R's distribution functions, with the leeway of a printed table."""

from collections.abc import Callable
from importlib import import_module
from statistics import NormalDist
from typing import Any

from fitsheet.errors import InputError
from fitsheet.hand.quantity import Probability, Quantity, amended, as_probability, derive


def tabled_df(df: float) -> float:
    """The row at or below this one in the sparsest of the usual t tables."""
    return max(row for row in (min(df, 30), 40, 60, 120, 1000) if row <= df)


def as_critical(t: Quantity, tabled: float, z: float) -> Quantity:
    return amended(t, leeway=0.0005 + abs(tabled - float(t)), with_z=z)


def _special() -> Any:
    return import_module("scipy.special")


def _area(
    lower: Callable[..., float], upper: Callable[..., float], is_lower: bool, *arguments: float
) -> Probability:
    area = as_probability(derive(lower if is_lower else upper, *arguments))
    area._other_tail = lambda: _area(lower, upper, not is_lower, *arguments)
    return area


def _below(p: float, lower_tail: bool) -> float:
    if not 0 < p < 1:
        raise InputError(f"A quantile needs a probability between 0 and 1, not {p:g}. Write 95% as 0.95.")
    return p if lower_tail else 1 - p


def pnorm(q: float, mean: float = 0, sd: float = 1, lower_tail: bool = True) -> Probability:
    ndtr, z = _special().ndtr, derive(lambda q, mean, sd: (q - mean) / sd, q, mean, sd)
    # A table is entered at two decimals of z.
    z = amended(z, leeway=abs(round(z, 2) - float(z)) * (abs(z) < 4))
    return _area(ndtr, lambda z: ndtr(-z), lower_tail, z)


def qnorm(p: float, mean: float = 0, sd: float = 1, lower_tail: bool = True) -> Quantity:
    z = derive(_special().ndtri, _below(p, lower_tail))
    z = amended(z, leeway=abs(round(z, 2) - float(z)))
    return z if (mean, sd) == (0, 1) else mean + sd * z


def pt(q: float, df: float, lower_tail: bool = True) -> Probability:
    stdtr = _special().stdtr
    return _area(lambda q, df: stdtr(df, q), lambda q, df: stdtr(df, -q), lower_tail, q, df)


def qt(p: float, df: float, lower_tail: bool = True) -> Quantity:
    stdtrit, p = _special().stdtrit, _below(p, lower_tail)
    t = derive(stdtrit, df, p)
    return as_critical(t, float(stdtrit(tabled_df(df), p)), NormalDist().inv_cdf(p))


def pchisq(q: float, df: float, lower_tail: bool = True) -> Probability:
    below, above = _special().chdtr, _special().chdtrc
    return _area(lambda q, df: below(df, max(q, 0)), lambda q, df: above(df, max(q, 0)), lower_tail, q, df)


def qchisq(p: float, df: float, lower_tail: bool = True) -> Quantity:
    return _to_two_decimals(derive(_special().chdtri, df, _below(p, not lower_tail)))


def pf(q: float, df1: float, df2: float, lower_tail: bool = True) -> Probability:
    below, above = _special().fdtr, _special().fdtrc
    return _area(
        lambda q, *df: below(*df, max(q, 0)), lambda q, *df: above(*df, max(q, 0)), lower_tail, q, df1, df2
    )


def qf(p: float, df1: float, df2: float, lower_tail: bool = True) -> Quantity:
    return _to_two_decimals(derive(_special().fdtri, df1, df2, _below(p, lower_tail)))


def _to_two_decimals(quantile: Quantity) -> Quantity:
    return amended(quantile, leeway=0.005 * (quantile >= 1))


def two_sided(t: float, df: float) -> Quantity:
    return 2 * pt(abs(t), df, lower_tail=False)
