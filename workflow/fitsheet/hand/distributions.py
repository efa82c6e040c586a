"""R's functions for the normal, t, chi-squared, F and studentised range distributions, as R names them."""

from statistics import NormalDist

from fitsheet.errors import InputError
from fitsheet.hand.operations import OPERATIONS
from fitsheet.hand.quantity import Probability, Quantity, Step, as_quantity, derive

# The sparsest of the usual t tables has every row up to the first of these, and then only the others.
_T_TABLE_LAST_CONSECUTIVE_DF = 30
_T_TABLE_LATER_DFS = (40, 60, 120, 1000)
# The rows of the usual table of the studentised range.
_Q_TABLE_DFS = (*range(1, 21), 24, 30, 40, 60, 120)


def pnorm(q: float, mean: float = 0, sd: float = 1, lower_tail: bool = True) -> Probability:
    """Return the area of a normal distribution below q, or else above it."""
    return tail_area("pnorm", lower_tail, derive("z score", q, mean, sd))


def qnorm(p: float, mean: float = 0, sd: float = 1, lower_tail: bool = True) -> Quantity:
    """Return the quantile of a normal distribution that has area p below it, or else above it."""
    z = derive("qnorm", area_below(p, lower_tail))
    is_standard = mean == 0 and sd == 1
    return z if is_standard else mean + sd * z


def pt(q: float, df: float, lower_tail: bool = True) -> Probability:
    """Return the area of a t distribution below q, or else above it."""
    return tail_area("pt", lower_tail, q, df)


def qt(p: float, df: float, lower_tail: bool = True) -> Quantity:
    """Return the quantile of a t distribution that has area p below it, or else above it."""
    below = area_below(p, lower_tail)
    t = derive("qt", below, df)
    return critical_t(below, df, float(t), tabled=OPERATIONS["qt"].attempt(below, tabled_df(df)))


def critical_t(below: float, df: float, t: float, tabled: float) -> Quantity:
    """Return a quantile of t that is known already. `tabled` is its value in the row of `tabled_df`."""
    inputs = (as_quantity(below), as_quantity(df))
    z = NormalDist().inv_cdf(below)
    return Quantity._of(Step("qt", t, inputs, "critical t", mistakes={"z_for_t": z}, tabled=tabled))


def tabled_df(df: float) -> float:
    """Return the degrees of freedom of the row that a student uses in a t table: the nearest at or below."""
    rows = (min(df // 1 or df, _T_TABLE_LAST_CONSECUTIVE_DF), *_T_TABLE_LATER_DFS)
    return max(row for row in rows if row <= df)


def pchisq(q: float, df: float, lower_tail: bool = True) -> Probability:
    """Return the area of a chi-squared distribution below q, or else above it."""
    return tail_area("pchisq", lower_tail, q, df)


def qchisq(p: float, df: float, lower_tail: bool = True) -> Quantity:
    """Return the quantile of a chi-squared distribution that has area p below it, or else above it."""
    above = area_below(p, not lower_tail)  # SciPy's function takes the upper tail.
    return derive("qchisq", above, df)


def pf(q: float, df1: float, df2: float, lower_tail: bool = True) -> Probability:
    """Return the area of an F distribution below q, or else above it."""
    return tail_area("pf", lower_tail, q, df1, df2)


def qf(p: float, df1: float, df2: float, lower_tail: bool = True) -> Quantity:
    """Return the quantile of an F distribution that has area p below it, or else above it."""
    return derive("qf", area_below(p, lower_tail), df1, df2)


def ptukey(q: float, nmeans: float, df: float, nranges: int = 1, lower_tail: bool = True) -> Probability:
    """Return the area of the studentised range of some means below q, or else above it."""
    _check_range(nmeans, df, nranges)
    return tail_area("ptukey", lower_tail, q, nmeans, df)


def qtukey(p: float, nmeans: float, df: float, nranges: int = 1, lower_tail: bool = True) -> Quantity:
    """Return the studentised range of some means that has area p below it, or else above it."""
    _check_range(nmeans, df, nranges)
    below = area_below(p, lower_tail)
    step = derive("qtukey", below, nmeans, df)._step
    row = max(row for row in _Q_TABLE_DFS if row <= df)
    tabled = round(OPERATIONS["qtukey"].attempt(below, nmeans, row), 2)
    t = OPERATIONS["qt"].attempt((1 + below) / 2, df)
    return Quantity._of(step._replace(name="critical q", mistakes={"t_for_q": t}, tabled=tabled))


def _check_range(nmeans: float, df: float, nranges: int) -> None:
    if nranges != 1:
        raise InputError("Only `nranges=1` is calculated. Remove it, and name `lower.tail` if you give it.")
    if float(nmeans) < 2 or nmeans % 1:
        raise InputError(f"`nmeans` counts the means, so it is a whole number from 2 up, not {nmeans:g}.")
    if float(df) < 1:
        raise InputError(f"`df` is a number from 1 up, not {df:g}.")


def area_below(p: float, lower_tail: bool) -> float:
    """Return the area below a quantile that was asked for by either tail."""
    if not 0 < p < 1:
        raise InputError(f"A quantile needs a probability between 0 and 1, not {p:g}. Write 95% as 0.95.")
    return p if lower_tail else 1 - p


def tail_area(function: str, lower_tail: bool, *arguments: float) -> Probability:
    """One tail's area, which can also give the other's without the loss of digits in 1 - p."""
    side = "below" if lower_tail else "above"
    step = derive(f"{function} {side}", *arguments)._step
    if function == "pt":
        step = step._replace(mistakes={"normal_for_t": OPERATIONS[f"pnorm {side}"].attempt(arguments[0])})
    area = Probability._of(step)
    area._other_tail = lambda: tail_area(function, not lower_tail, *arguments)
    return area
