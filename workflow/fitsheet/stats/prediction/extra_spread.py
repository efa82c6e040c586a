"""Spread that goes with the predictors and not the fitted value, as in a small group that varies more."""

import numpy as np

from fitsheet.data.table import Floats
from fitsheet.stats.estimation.fit import Fit, once_per_fit
from fitsheet.stats.prediction.adaptive import adaptive_interval

# An excess counts only beyond this many of its standard errors, so that noise widens little.
DISCOUNT = 0.5
# One wild row counts as no more than this many times the usual size.
LARGEST_SIZE = 5


def extra_spread(fit: Fit, encoded: Floats) -> Floats:
    """The factor, never below 1, by which rows like these have missed by more than their fitted value says.

    It comes from Glejser's regression of the residuals' sizes on the model's own columns.
    """
    coordinates, sd = _glejser_regression(fit)
    directions = encoded @ fit.inverse
    errors = sd * np.sqrt(np.maximum(np.sum(directions**2, axis=1) - 1 / fit.n, 0))
    return 1 + np.maximum(directions @ coordinates - DISCOUNT * errors, 0)


@once_per_fit
def _glejser_regression(fit: Fit) -> tuple[Floats, float]:
    """Its coordinates in Q, and the standard deviation of the sizes, which are scaled to a mean of 1."""
    residuals = fit.standardised * fit.sigma
    sizes = np.abs(adaptive_interval(fit).scores(fit.fitted, residuals))
    sizes = np.minimum(sizes, LARGEST_SIZE)
    excess = np.nan_to_num(sizes / (np.nanmean(sizes) or 1) - 1)
    return fit.project(excess), float(excess.std())
