"""How often prediction intervals hold the rows that they were made without."""

import numpy as np
from numpy.typing import NDArray
from scipy import special

from fitsheet.data.table import Floats
from fitsheet.results.diagnostics import Coverage, Fifth
from fitsheet.stats.descriptive.classical import critical_t
from fitsheet.stats.descriptive.sampling import fifths, sample_rows
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.estimation.generalised import GlmFit
from fitsheet.stats.prediction.adaptive import cross_validated_sides, has_adaptive_interval
from fitsheet.stats.prediction.counts import count_limits

# Coverage fails with this many times the nominal misses, overall or in one fifth, if that is not chance.
EXCESS_OVERALL = 1.5
EXCESS_IN_A_FIFTH = 2
FAILURE_P_VALUE = 0.01


def leave_one_out_coverage(fit: Fit, level: float) -> Coverage | None:
    """The coverage of the textbook's interval or of that for counts, or None if the fit has neither."""
    if fit.exact or fit.df < 2 or fit.new_cases is None:
        return None
    if isinstance(fit, GlmFit):
        return _count_coverage(fit, level)
    return _textbook_coverage(fit, level)


def adaptive_coverage(fit: Fit, level: float) -> Coverage | None:
    """The cross-validated coverage of the adaptive interval, or None if the fit has none."""
    if not has_adaptive_interval(fit):
        return None
    fitted, sides = cross_validated_sides(fit, level)
    return _tally(fifths(fitted), sides, level)


def is_positive_and_untransformed(fit: Fit) -> bool:
    """Whether a linear model could predict a negative value of a response that has none."""
    return fit.family.is_linear and fit.design.scale == "identity" and bool(fit.design.y.min() > 0)


def _textbook_coverage(fit: Fit, level: float) -> Coverage:
    """A row is inside the interval fitted without it just when its studentised residual is small enough."""
    critical = critical_t(level, fit.df - 1)
    is_usable = np.isfinite(fit.studentised)
    t = fit.studentised[is_usable]
    coverage = _tally(fifths(fit.fitted)[is_usable], np.sign(t) * (np.abs(t) > critical), level)
    if is_positive_and_untransformed(fit):
        margins = critical * fit.sigma * np.sqrt(1 + fit.leverage)
        coverage.negative_lower = float(np.mean(fit.fitted * fit.root_weights < margins))
    return coverage


def _count_coverage(fit: GlmFit, level: float) -> Coverage | None:
    """One Newton step back stands in for the fit without each row."""
    rows = sample_rows(fit.design.frame)
    rows = rows[np.isfinite(fit.one_minus_leverage[rows])]
    if not len(rows):
        return None
    leverage_odds = (fit.leverage / fit.one_minus_leverage)[rows]
    errors = np.sqrt(fit.variance_factor * leverage_odds) / fit.root_weights[rows]
    lower, upper = count_limits(fit, fit.left_out_fitted[rows], errors, level)
    y = fit.design.y[rows]
    return _tally(fifths(fit.fitted[rows]), (y > upper).astype(float) - (y < lower), level)


def _tally(groups: NDArray[np.int8], sides: Floats, level: float) -> Coverage:
    """`sides` is -1, 0 or 1 for a row that is below, inside or above its interval."""
    counts = np.bincount(groups, minlength=5)
    misses = np.bincount(groups[sides != 0], minlength=5)
    by_fifth = list(zip(misses, counts, strict=True))
    tests = [(misses.sum(), len(sides), EXCESS_OVERALL)]
    tests += [(missed, n, EXCESS_IN_A_FIFTH) for missed, n in by_fifth if n]

    def fails(missed: int, n: int, excess: float) -> bool:
        p = special.bdtrc(missed - 1, n, 1 - level)
        return missed >= excess * (1 - level) * n and p < FAILURE_P_VALUE / len(tests)

    return Coverage(
        level=level,
        overall=np.mean(sides == 0),
        above=np.mean(sides > 0),
        below=np.mean(sides < 0),
        fifths=[Fifth(n=n, coverage=1 - missed / n if n else None) for missed, n in by_fifth],
        passed=not any(fails(*test) for test in tests),
        negative_lower=0,
    )
