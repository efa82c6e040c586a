"""Whether the residuals are alike in the order of the file. That can be a warning, but never an interval."""

import numpy as np
import pandas as pd
from scipy import stats

from fitsheet.data.table import Floats
from fitsheet.stats.descriptive.arrays import Codes, centred_within
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.inference.correlation import HARMFUL_DESIGN_EFFECT, ErrorCorrelation
from fitsheet.stats.inference.serial import is_autocorrelated, residuals_beyond_a_curve

# The response is sorted if no more than this share of its steps go the other way, overall or within groups.
UNSORTED_STEPS = 0.1
UNSORTED_STEPS_WITHIN = 0.2
# The file is sorted by the fitted values if its rank correlation with them is larger.
SORTED_CORRELATION = 0.9
# It is sorted by a column whose values come in runs of this many rows, on average.
SHORTEST_RUNS = 5


def pattern_in_file_order(fit: Fit) -> ErrorCorrelation | None:
    """The series that the rows would be, if the file's order matters and mere sorting does not explain it."""
    series = ErrorCorrelation("serial", None, np.arange(fit.n))
    if not is_autocorrelated(series, fit.residuals) or _is_sorted_by_response(fit):
        return None
    if series.design_effect_of_slopes(fit) < HARMFUL_DESIGN_EFFECT:
        return None
    residuals = residuals_beyond_a_curve(fit, series, fit.residuals)
    has_curve = residuals is not fit.residuals
    if has_curve and abs(stats.spearmanr(series.units, fit.fitted).statistic) > SORTED_CORRELATION:
        return None
    runs = _runs_of_sorted_columns(fit)
    if runs.any():
        residuals = _within_runs(fit, residuals, runs)
    return series if is_autocorrelated(series, residuals) else None


def _is_sorted_by_response(fit: Fit) -> bool:
    steps = np.diff(fit.design.y)
    steps_within = steps[np.diff(fit.fitted) == 0]
    is_in_groups = 2 * len(steps_within) > len(steps)
    return _is_sorted(steps, UNSORTED_STEPS) or (
        is_in_groups and _is_sorted(steps_within, UNSORTED_STEPS_WITHIN)
    )


def _is_sorted(steps: Floats, allowed_share: float) -> bool:
    return bool(min(np.sum(steps > 0), np.sum(steps < 0)) <= allowed_share * np.count_nonzero(steps))


def _runs_of_sorted_columns(fit: Fit) -> Codes:
    """Each row's run, where a new one starts with any change in an unused column that comes in long runs."""
    is_start = np.zeros(fit.n, dtype=bool)
    for _, column in fit.design.frame.unused().items():
        changes = np.diff(pd.factorize(column)[0]) != 0
        if SHORTEST_RUNS * changes.sum() <= fit.n:
            is_start[1:] |= changes
    return np.cumsum(is_start)


def _within_runs(fit: Fit, residuals: Floats, runs: Codes) -> Floats:
    """The residuals less their runs' means, and less what a different slope within the runs explains."""
    residuals = centred_within(residuals, runs)
    fitted = centred_within(fit.fitted, runs)
    return residuals - fitted * (fitted @ residuals / (fitted @ fitted or 1))
