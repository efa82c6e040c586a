"""Tests of whether residuals are autocorrelated along some order."""

import numpy as np
from scipy import special

from fitsheet.data.table import Floats
from fitsheet.results.thresholds import P_VALUE
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.inference.added_terms import curve_directions, residuals_after_adding
from fitsheet.stats.inference.correlation import LEAST_CORRELATION, ErrorCorrelation

FEWEST_TIMES = 20


def autocorrelation_p(series: ErrorCorrelation, residuals: Floats) -> float:
    """The one-sided p-value of the autocorrelation at lag 1."""
    n = series.unit_count
    return float(special.ndtr(-(series.autocorrelation(residuals) + 1 / n) * np.sqrt(n)))


def is_autocorrelated(series: ErrorCorrelation, residuals: Floats) -> bool:
    """Whether neighbours are alike, both clearly and by enough to matter."""
    if series.unit_count < FEWEST_TIMES or series.autocorrelation(residuals) < LEAST_CORRELATION:
        return False
    return autocorrelation_p(series, residuals) < P_VALUE.violated


def residuals_beyond_a_curve(fit: Fit, series: ErrorCorrelation, residuals: Floats) -> Floats:
    """The residuals less any clear curve that the model misses, since that also makes neighbours alike."""
    frame = fit.design.frame
    along = frame.coded(series.column) if series.column in frame.formula.predictors else fit.fitted
    curve = curve_directions(fit, along)
    test = series.added_terms_test(fit, curve)
    return residuals_after_adding(residuals, curve) if test and test.p < P_VALUE.violated else residuals
