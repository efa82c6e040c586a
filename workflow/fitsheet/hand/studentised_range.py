"""The studentised range. SciPy's takes 10 ms for each value, which a table of pairs cannot afford."""

from functools import cache

import numpy as np
from scipy import optimize, special
from scipy.interpolate import CubicSpline

# The tail of the range of standard normal values is tabulated up to this width.
WIDEST_RANGE = 50
# The normal density is negligible this far from zero.
NORMAL_REACH = 8.5
# With more degrees of freedom, the standard deviation is as good as known.
KNOWN_SD_DF = 1e9


def tukey_p(t: float, means: int, df: float) -> float:
    """The chance that the widest gap among so many equal means has a t statistic this large."""
    q = abs(t) * np.sqrt(2)
    log_tail = _log_tail_of_range(means)
    if df > KNOWN_SD_DF:
        return min(1, float(np.exp(log_tail(min(q, WIDEST_RANGE)))))

    # Average the tail over the logarithm of the estimated SD, starting below the peak of the integrand.
    reach = min(9 / np.sqrt(2 * df), 2.5)
    peak = 0.5 * np.log(df / (df + q**2 / 2))
    log_sds = np.linspace(peak - max(reach, 25 / df), reach, 1500)
    density = np.exp(df * (log_sds - np.expm1(2 * log_sds) / 2))
    log_constant = np.log(2) + df / 2 * (np.log(df / 2) - 1) - special.gammaln(df / 2)
    tails = np.exp(log_tail(np.minimum(q * np.exp(log_sds), WIDEST_RANGE)))
    return min(1, float(np.exp(log_constant) * np.trapezoid(density * tails, log_sds)))


def area_above(q: float, means: int, df: float) -> float:
    """The chance that the studentised range of so many means is above q."""
    return tukey_p(q / np.sqrt(2), means, df) if q > 0 else 1


@cache
def quantile(below: float, means: int, df: float) -> float:
    """The studentised range that has this area below it."""
    # Bonferroni's bound for all the pairs is no smaller.
    bound = -np.sqrt(2) * special.stdtrit(df, (1 - below) / (means * (means - 1)))
    return float(optimize.brentq(lambda q: area_above(q, means, df) - (1 - below), 0, 2 * bound, xtol=1e-12))


@cache
def _log_tail_of_range(means: int) -> CubicSpline:
    """The log chance that so many standard normal values span more than a width, as a function of it.

    It integrates over the largest value by the trapezoid rule.
    """
    narrow = np.linspace(0, 10, 500, endpoint=False)
    widths = np.append(narrow, np.linspace(10, WIDEST_RANGE, 200))[:, None]
    largest = np.linspace(0, 1, 260) * (widths / 2 + 2 * NORMAL_REACH) - NORMAL_REACH
    log_below = special.log_ndtr(largest)
    with np.errstate(divide="ignore"):
        log_all_within = (means - 1) * np.log1p(-np.exp(special.log_ndtr(largest - widths) - log_below))
    integrand = np.exp((means - 1) * log_below - largest**2 / 2) * -np.expm1(log_all_within)
    tails = means / np.sqrt(2 * np.pi) * np.trapezoid(integrand, largest)
    return CubicSpline(widths[:, 0], np.log(tails))
