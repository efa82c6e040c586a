"""The prediction interval for a new count, from a negative binomial distribution as wide as the data show."""

import numpy as np
from scipy import optimize, special, stats

from fitsheet.data.table import Floats
from fitsheet.stats.descriptive.sampling import sample_rows
from fitsheet.stats.estimation.fit import once_per_fit
from fitsheet.stats.estimation.generalised import GlmFit

# From this mean, a gamma distribution is as good and far quicker.
LARGE_MEAN = 300
REWEIGHTINGS = 5
# The variance of a linear predictor counts up to this. Beyond it the interval is useless anyway.
LARGEST_VARIANCE = 9
# Rows whose distributions agree to one part in this many share their quantiles.
SHARING_STEPS = 500


def count_limits(fit: GlmFit, linear: Floats, errors: Floats, level: float) -> Floats:
    """The lower and the upper limits for a new count, at linear predictors with these standard errors."""
    a, b = _variance_coefficients(fit)
    mean = fit.distribution.variance(fit.distribution.mean(linear))  # which keeps it above zero
    uncertainty_of_mean = np.expm1(np.minimum(errors**2, LARGEST_VARIANCE))
    variance_ratio = a + mean * ((1 + b) * uncertainty_of_mean + b)
    tails = np.array([[(1 - level) / 2], [(1 + level) / 2]])

    is_small = (mean < LARGE_MEAN) & fit.has_counts
    is_large = ~is_small
    limits = np.empty((2, len(mean)))
    gamma_shape = (mean / variance_ratio)[is_large]
    limits[:, is_large] = special.gammaincinv(gamma_shape, tails) * variance_ratio[is_large]
    limits[:, is_small] = _negative_binomial_quantiles(tails, mean[is_small], variance_ratio[is_small])
    return np.round(limits) if fit.has_counts else limits


def _negative_binomial_quantiles(tails: Floats, mean: Floats, variance_ratio: Floats) -> Floats:
    steps = np.round(SHARING_STEPS * np.log([mean, variance_ratio]))
    # A complex number holds both parameters, and sorts far faster than a row of two.
    distinct, index = np.unique(steps[0] + 1j * steps[1], return_inverse=True)
    mean = np.exp(distinct.real / SHARING_STEPS)
    variance_ratio = np.maximum(np.exp(distinct.imag / SHARING_STEPS), 1 + 1e-6)
    return stats.nbinom.ppf(tails, mean / (variance_ratio - 1), 1 / variance_ratio)[:, index]


@once_per_fit
def _variance_coefficients(fit: GlmFit) -> tuple[float, float]:
    """The a and b of a variance aμ + bμ², by iteratively reweighted, non-negative least squares."""
    if fit.variance_factor == 1:
        return 1, 0
    rows = sample_rows(fit.design.frame)
    rows = rows[np.isfinite(fit.standardised[rows])]
    mean = fit.means[rows]
    least_a = 1.0 if fit.has_counts else 0.0  # counts vary at least as much as Poisson counts
    excess = fit.standardised[rows] ** 2 / fit.prior_weights[rows] - least_a
    expected = np.ones(len(rows))
    for _ in range(REWEIGHTINGS):
        a, b = optimize.nnls(np.column_stack([1 / expected, mean / expected]), excess / expected)[0]
        expected = np.maximum(least_a + a + b * mean, 1e-12)
    return least_a + a, b
