"""The verdicts taken together, since one fault can pass for another, and the errors that they call for."""

from typing import NamedTuple

import numpy as np
from scipy import special

from fitsheet.results.base import CovarianceName
from fitsheet.results.diagnostics import ErrorChoice, Verdict
from fitsheet.results.thresholds import FEW_ROWS, MANY_ROWS, P_VALUE
from fitsheet.stats.diagnostics.choice_of_errors import explain_errors
from fitsheet.stats.diagnostics.glm_checks import check_glm
from fitsheet.stats.diagnostics.grading import is_faulty, severity
from fitsheet.stats.diagnostics.independence import independence_given_dependence
from fitsheet.stats.diagnostics.linear_checks import check_linear_model, linearity
from fitsheet.stats.diagnostics.masking import masked_outliers
from fitsheet.stats.diagnostics.named_rows import also_naming, settle_influence
from fitsheet.stats.diagnostics.residual_tests import breusch_pagan
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.estimation.generalised import GlmFit
from fitsheet.stats.inference.covariance import largest_error_ratio
from fitsheet.stats.inference.model import FittedModel, choose_glm_covariance

# How many times a classical error the robust one must be, for each test of the spread to be consulted.
ERROR_RATIO_FOR_LEVERAGE_TEST = 1.1
ERROR_RATIO_FOR_BREUSCH_PAGAN = 1.25
SPREAD_P_VALUE = 2 * P_VALUE.violated


class Assessment(NamedTuple):
    """The final verdict on each assumption, and the covariance to report."""

    verdicts: dict[str, Verdict]
    leading: CovarianceName
    # The covariance that a test of the spread alone calls for, as a course would teach it.
    headline: CovarianceName
    errors: ErrorChoice
    # The fit without outliers that mask one another, if there are any.
    without_outliers: Fit | None = None


def check_separately(fit: Fit) -> dict[str, Verdict]:
    """Each check by itself, as if the rows were independent."""
    if isinstance(fit, GlmFit):
        return check_glm(fit, correlation=None)
    return check_linear_model(fit)


def assess(model: FittedModel) -> Assessment:
    """Make every check, settle which fault is which, and choose the covariance to report."""
    if isinstance(model.fit, GlmFit):
        return _assess_glm(model, model.fit)
    return _assess_linear_model(model)


def _assess_glm(model: FittedModel, fit: GlmFit) -> Assessment:
    verdicts = check_glm(fit, model.correlation)
    verdicts["influence"] = settle_influence(fit, verdicts["influence"])
    verdicts["independence"] = independence_given_dependence(model, verdicts["independence"])
    return _with_errors(model, verdicts, choose_glm_covariance(model, fit))


def _with_errors(model: FittedModel, verdicts: dict[str, Verdict], headline: CovarianceName) -> Assessment:
    errors = explain_errors(model, headline, verdicts["independence"])
    return Assessment(verdicts, model.leading_covariance(headline), headline, errors)


def _assess_linear_model(model: FittedModel) -> Assessment:
    fit = model.fit
    verdicts = check_linear_model(fit)
    if fit.exact:
        return Assessment(verdicts, "classical", "classical", ErrorChoice())

    verdicts["influence"] = settle_influence(fit, verdicts["influence"])
    without_outliers = _allow_for_masking(fit, verdicts)
    curve = verdicts["linearity"]
    if model.correlation and is_faulty(curve) and not curve.lines:
        curve = verdicts["linearity"] = linearity(fit, model.correlation.added_terms_test)
    if is_faulty(curve) and len(fit.design.formula.predictors) > 1:
        curve.basis = "pattern"  # it may be an interaction

    verdicts["independence"] = independence_given_dependence(model, verdicts["independence"])
    if fit.design.absorbed:  # As in fixest, errors are classical unless they are clustered.
        return _with_errors(model, verdicts, "classical")
    if not is_faulty(verdicts["variance"]):
        verdicts["variance"] = _spread_in_weighty_rows(model) or verdicts["variance"]
    headline: CovarianceName = "hc3" if is_faulty(verdicts["variance"]) else "classical"
    return _with_errors(model, verdicts, headline)._replace(without_outliers=without_outliers)


def _allow_for_masking(fit: Fit, verdicts: dict[str, Verdict]) -> Fit | None:
    """Revise the verdicts if a few rows mask one another, and return the fit without those rows."""
    if not any(is_faulty(verdicts[check]) for check in ("influence", "linearity", "normality")):
        return None
    outliers = masked_outliers(fit, verdicts["linearity"])
    if outliers is None:
        return None
    single = verdicts["influence"]
    verdicts["influence"] = outliers.influence
    if single.basis == "cook" and single.status == "violated":
        outliers.influence.status = "violated"
    is_left_in = single.line in outliers.fit_without.design.frame.lines
    if single.basis == "cook" and is_faulty(single) and is_left_in:
        verdicts["influence"] = also_naming(outliers.influence, single)
    verdicts["linearity"] = min(verdicts["linearity"], outliers.linearity, key=severity)
    return outliers.fit_without


def _spread_in_weighty_rows(model: FittedModel) -> Verdict | None:
    """A spread that has no trend can still be wide in the rows that weigh most, and so shrink an error."""
    fit = model.fit
    if fit.n < FEW_ROWS:
        return None
    ratio = largest_error_ratio(model.covariances, over="classical")
    if ratio < ERROR_RATIO_FOR_LEVERAGE_TEST:
        return None
    is_usable = np.isfinite(fit.standardised)
    leverage = fit.leverage[is_usable]
    if np.ptp(leverage) < 1e-9:
        return None

    r = np.corrcoef(np.abs(fit.standardised[is_usable]), leverage)[0, 1]
    p_values = {"test against leverage": special.ndtr(-r * np.sqrt(len(leverage)))}
    if fit.n >= MANY_ROWS and ratio >= ERROR_RATIO_FOR_BREUSCH_PAGAN:
        test = breusch_pagan(fit)
        if test:
            p_values["Breusch–Pagan test"] = test.p
    name, p = min(p_values.items(), key=lambda item: item[1])
    if p < SPREAD_P_VALUE:
        return Verdict(status="mild", basis="errors_differ", test=name, p=p, measures={"error_ratio": ratio})
    return None
