"""How many decimals to give an estimate, and how to print ratios, shares and measures of influence."""

import math

from fitsheet import formatting as fmt
from fitsheet.describe.estimates import WithEnds
from fitsheet.describe.naming import Naming
from fitsheet.results.base import Interval
from fitsheet.results.fit import Coefficient, Estimate, FitResult
from fitsheet.scales import LOGS

# In an exact fit, a coefficient below this share of the largest is rounding noise.
NOISE = 1e-13
SMALLEST_RATIO = 1e-4
LARGEST_RATIO = 1e4
MOST_DECIMALS_OF_A_RATIO = 8
# A larger log ratio is cut to this, so that its exponential cannot overflow.
_LARGEST_LOG_RATIO = 99
# A share that is nearer than this to 0 or 1 is given only as a bound.
SMALLEST_SHARE = 1e-6
# A larger ratio of spreads or studentised residual is given only as a bound.
HUGE = 1000


def coefficient_decimals(estimate: Estimate) -> int:
    """Return decimals for four figures of an estimate, while its standard error has three or four."""
    se = estimate.by("classical").se
    if not se:
        return fmt.decimals_for(estimate.estimate, 6)
    by_size = fmt.decimals_for(estimate.estimate)
    by_error = fmt.decimals_for(se, 3)
    return min(max(by_size, by_error), by_error + 1)


def interval_decimals(interval: Interval | None, centre: float | None) -> int:
    """Return enough decimals for four figures of the centre, and for the two ends to differ."""
    if not interval or interval.lower is None or interval.upper is None:
        return fmt.decimals_for(centre)
    width = interval.upper - interval.lower
    return max(fmt.decimals_for(max(abs(centre or 0), width)), fmt.decimals_for(width, 2))


def difference_decimals(difference: float, width: float, figures: int) -> int:
    """Return decimals for a difference in a sentence, keeping one figure of the width of its interval."""
    return max(fmt.decimals_for(max(abs(difference), width), figures), fmt.decimals_for(width, 1))


def decimals_apart(value: float, other: float, decimals: int) -> int:
    """Return `decimals`, or more if that would round a value onto another that it does not equal."""
    if value == other or fmt.rounded(value, decimals) != fmt.rounded(other, decimals):
        return decimals
    return max(decimals, fmt.decimals_for(value - other, 2))


def share_text(share: float | None, decimals: int) -> str:
    """Print a share as a percentage that is never rounded to none or to all."""
    if share is None:
        return fmt.UNDEFINED
    if 0 < share < SMALLEST_SHARE:
        return f"under {fmt.exact(100 * SMALLEST_SHARE)}%"
    if 1 - SMALLEST_SHARE < share < 1:
        return f"over {fmt.exact(100 * (1 - SMALLEST_SHARE))}%"
    return fmt.percent(share, decimals_apart(100 * share, 100 if share > 0.5 else 0, decimals))


def fitted_text(value: float | None, naming: Naming, decimals: int | None = None) -> str:
    """Print a fitted value with its unit. No probability reads as certain, and no positive mean as zero."""
    if value is None:
        return fmt.UNDEFINED
    if naming.family.is_probability:
        # The arithmetic can reach 0 or 1, but a fitted probability cannot.
        share = min(max(value, SMALLEST_SHARE / 2), 1 - SMALLEST_SHARE / 2)
        if decimals is None:
            decimals = max(1, fmt.decimals_for(100 * min(share, 1 - share), 2))
        return share_text(share, decimals)
    return naming.amount(value, None if decimals is None else fitted_decimals(value, naming, decimals))


def fitted_decimals(value: float | None, naming: Naming, decimals: int) -> int:
    """Return `decimals`, or more if a value that the model keeps above zero would be rounded to it."""
    is_positive = not naming.family.is_linear or naming.fit.scale in LOGS
    return decimals_apart(value, 0, decimals) if value and is_positive else decimals


def per_cent_change_text(change: float, decimals: int) -> str:
    """Print a relative change in per cent, without the symbol. No fall is rounded to the whole."""
    if change < SMALLEST_SHARE - 1:
        return f"below {fmt.exact(100 * (SMALLEST_SHARE - 1))}"
    return fmt.number(100 * change, decimals_apart(100 * change, -100, decimals))


def cooks_distance_text(distance: float | None) -> str:
    """Print a Cook's distance to two decimals, and to at least two figures."""
    if distance is not None and distance < SMALLEST_RATIO:
        return f"under {fmt.exact(SMALLEST_RATIO)}"
    return fmt.number(distance, max(2, fmt.decimals_for(distance, 2)))


def studentised_text(residual: float | None) -> str:
    """Print a studentised residual with its sign."""
    if residual is None or abs(residual) < HUGE:
        return fmt.number(residual, 2)
    return f"over {HUGE:,}" if residual > 0 else f"below {fmt.MINUS}{HUGE:,}"


def without_noise(coefficient: Coefficient, fit: FitResult) -> float:
    """Return a coefficient of an exact fit, or zero if it is only rounding noise."""
    largest = max(abs(other.estimate) for other in fit.coefficients)
    if abs(coefficient.estimate) <= NOISE * largest:
        return math.copysign(0.0, coefficient.estimate)
    return coefficient.estimate


def as_ratio(log_ratio: float) -> float:
    """Return the ratio that has this natural logarithm."""
    return math.exp(min(log_ratio, _LARGEST_LOG_RATIO))


def ratio_texts(ratio: WithEnds) -> list[str]:
    """Print a ratio and its two ends to three figures, or to more if the interval is narrow."""
    width = (ratio.upper or 0) - (ratio.lower or 0)
    least_decimals = min(MOST_DECIMALS_OF_A_RATIO, fmt.decimals_for(width, 2))
    return [_ratio_text(value, least_decimals) for value in ratio]


def _ratio_text(value: float | None, least_decimals: int) -> str:
    if value is None:
        return fmt.UNDEFINED
    if SMALLEST_RATIO <= value <= LARGEST_RATIO:
        return fmt.number(value, max(fmt.decimals_for(value, 3), least_decimals))
    return "over 10,000" if value > 1 else "under 0.0001"
