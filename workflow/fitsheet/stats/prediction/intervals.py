"""Prediction intervals for one new case: the textbook's, and the one that leads in its place."""

import numpy as np

from fitsheet.data.design import Design
from fitsheet.data.evaluate import Rows
from fitsheet.data.table import Floats
from fitsheet.formula.expression import names
from fitsheet.stats.descriptive.classical import critical_t
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.estimation.generalised import GlmFit
from fitsheet.stats.inference.model import FittedModel, choose_glm_covariance
from fitsheet.stats.prediction.adaptive import ROUNDING, adaptive_interval, has_adaptive_interval
from fitsheet.stats.prediction.bounds import clip_to_possible
from fitsheet.stats.prediction.counts import count_limits
from fitsheet.stats.prediction.extra_spread import extra_spread

# A fitted value is still within the data if it passes their range by no more than this share of it.
RANGE_MARGIN = 0.01


def weight_columns(design: Design) -> list[str]:
    """The columns that the model's weights are worked out from."""
    return names(design.frame.weights) if design.frame.weights else []


def gives_weights(design: Design, rows: Rows) -> bool:
    """Whether new rows have every column that their weights need."""
    return set(weight_columns(design)) <= set(rows.data)


def weights_at(design: Design, rows: Rows) -> Floats:
    """The weights of new rows, or one weight for all. The median stands in if the rows do not give theirs."""
    if design.weights is None or design.frame.weights is None:
        return np.ones(1)
    if not gives_weights(design, rows):
        return np.median(design.weights, keepdims=True)
    return rows.numbers(design.frame.weights)


def has_textbook_interval(fit: Fit) -> bool:
    """Whether a new case has the usual t interval."""
    return fit.new_cases == "normal" and not fit.exact


def prediction_errors(fit: Fit, encoded: Floats, weights: Floats) -> Floats:
    """The textbook's standard error of predicting one new case at each row of a design matrix."""
    with np.errstate(all="ignore"):
        return fit.sigma * np.hypot(np.linalg.norm(encoded @ fit.inverse, axis=1), 1 / np.sqrt(weights))


def textbook_margins(fit: Fit, encoded: Floats, weights: Floats, level: float) -> Floats:
    """The half-widths of the textbook's prediction intervals, on the model's scale."""
    return critical_t(level, fit.df) * prediction_errors(fit, encoded, weights)


def leading_limits(
    model: FittedModel, encoded: Floats, linear: Floats, weights: Floats, level: float
) -> Floats | None:
    """The prediction limits that reports lead with, in the data's units, if they are not the textbook's."""
    fit = model.fit
    if isinstance(fit, GlmFit) and fit.new_cases == "counts":
        leading = model.leading_covariance(choose_glm_covariance(model, fit))
        return count_limits(fit, linear, model.covariances[leading].standard_errors(encoded), level)
    if has_adaptive_interval(fit):
        return adaptive_limits(model, encoded, linear, weights, level)
    return None


def adaptive_limits(
    model: FittedModel, encoded: Floats, linear: Floats, weights: Floats, level: float
) -> Floats:
    """The lower and the upper limits of the adaptive interval at each row, in the data's units."""
    fit = model.fit
    errors = prediction_errors(fit, encoded, weights)
    if model.correlation:
        errors_of_mean = model.covariances[model.correlation.covariance_name].standard_errors(encoded)
        errors = np.maximum(errors, np.hypot(errors_of_mean, fit.sigma / np.sqrt(weights)))
    # A few rows with a spread of their own hardly show among those with the same fitted value.
    if fit.design.weights is None and not fit.design.frame.is_drawn and model.imbalance:
        errors = errors * extra_spread(fit, encoded)
    interval = adaptive_interval(fit)
    lower, upper = interval.offsets(linear, errors / fit.sigma, level)

    # No row vouches for a narrow interval beyond the data, so there it is at least the textbook's.
    distance = np.abs(linear - np.clip(linear, *interval.fitted_range))
    is_within_data = distance <= RANGE_MARGIN * np.ptp(interval.fitted_range) + ROUNDING * fit.sigma
    least = np.where(is_within_data, -np.inf, textbook_margins(fit, encoded, weights, level))
    limits = fit.to_data_units([linear + np.minimum(lower, -least), linear + np.maximum(upper, least)])
    return clip_to_possible(fit, np.sort(limits, axis=0), is_within_data)
