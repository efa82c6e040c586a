"""Measures of how well a whole model fits."""

import numpy as np

from fitsheet.results.fit import GoodnessOfFit
from fitsheet.stats.descriptive.arrays import finite_or_none
from fitsheet.stats.descriptive.classical import f_test
from fitsheet.stats.estimation.absorbed import AbsorbedFit
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.estimation.generalised import GlmFit
from fitsheet.stats.inference.back_transform import smearing_factor

AIC_PENALTY = 2


def information_criterion(fit: Fit, penalty: float = AIC_PENALTY) -> float | None:
    """AIC, or with a penalty of log(n) BIC. It is None for a fit that has no likelihood."""
    log_likelihood = fit.log_likelihood
    return None if log_likelihood is None else penalty * fit.parameters - 2 * log_likelihood


def goodness_of_fit(fit: Fit) -> GoodnessOfFit:
    """The measures that every family has, and those of this one."""
    common = GoodnessOfFit(
        sigma=fit.sigma,
        r_squared=fit.r_squared,
        log_lik=fit.log_likelihood,
        aic=information_criterion(fit),
        bic=information_criterion(fit, np.log(fit.n)),
    )
    if isinstance(fit, GlmFit):
        return _with_deviance(common, fit)
    return _with_sums_of_squares(common, fit)


def _with_sums_of_squares(goodness: GoodnessOfFit, fit: Fit) -> GoodnessOfFit:
    slopes = len(fit.slope_columns)
    explained = fit.regression_sum_of_squares
    goodness.ss_regression = explained
    goodness.ss_residual = fit.sse
    goodness.ss_total = explained + fit.sse
    if not fit.design.frame.survey and fit.has_leverage:
        goodness.press = finite_or_none(np.sum((fit.residuals / fit.one_minus_leverage) ** 2))
    goodness.smearing_factor = smearing_factor(fit)
    if slopes and not fit.exact and not fit.design.frame.survey:
        goodness.f = f_test(explained, slopes, fit.sse, fit.df)
    if isinstance(fit, AbsorbedFit):
        goodness.ss_total = fit.total_sum_of_squares
        goodness.ss_regression = fit.total_sum_of_squares - fit.sse
        goodness.within_r_squared = fit.within_r_squared
        goodness.adj_r_squared = 1 - (1 - fit.r_squared) * (fit.n - 1) / fit.df
    elif goodness.r_squared is not None:
        goodness.adj_r_squared = 1 - (1 - goodness.r_squared) * (slopes + fit.df) / fit.df
        if fit.design.formula.intercept and slopes == 1:
            goodness.r = float(np.copysign(np.sqrt(goodness.r_squared), fit.coefficients[1]))
    return goodness


def _with_deviance(goodness: GoodnessOfFit, fit: GlmFit) -> GoodnessOfFit:
    goodness.deviance = fit.deviance
    goodness.null_deviance = fit.null_deviance
    goodness.dispersion = None if fit.design.frame.survey else fit.dispersion
    if fit.family.is_probability and fit.has_counts:
        goodness.auc = _area_under_roc_curve(fit)
    return goodness


def _area_under_roc_curve(fit: GlmFit) -> float:
    """The chance that an event has a higher fitted value than a non-event, with ties counting half."""
    ranks = np.unique(fit.fitted, return_inverse=True)[1]
    events = np.bincount(ranks, fit.prior_weights * fit.design.y)
    others = np.bincount(ranks, fit.prior_weights * (1 - fit.design.y))
    return float(events @ (np.cumsum(others) - others / 2) / (events.sum() * others.sum()))
