"""Everything that a model says about whether to believe it, gathered into one result."""

import numpy as np

from fitsheet.data.table import Floats
from fitsheet.results.diagnostics import Diagnostics, ResidualSummary
from fitsheet.stats.descriptive.classical import moments
from fitsheet.stats.diagnostics.absorbed import for_absorbed
from fitsheet.stats.diagnostics.assessment import assess
from fitsheet.stats.diagnostics.coverage import (
    adaptive_coverage,
    is_positive_and_untransformed,
    leave_one_out_coverage,
)
from fitsheet.stats.diagnostics.glm_checks import calibration_groups
from fitsheet.stats.diagnostics.influence import (
    coefficients_without_influential_rows,
    most_influential,
    unusual_rows,
)
from fitsheet.stats.diagnostics.parallel import parallel_slopes
from fitsheet.stats.diagnostics.residual_tests import residual_tests
from fitsheet.stats.diagnostics.survey import for_survey, without_weights
from fitsheet.stats.diagnostics.trust import assess_trust
from fitsheet.stats.estimation.generalised import GlmFit
from fitsheet.stats.inference.model import FittedModel


def diagnose(model: FittedModel, level: float, band_level: float | None = None) -> Diagnostics:
    """Check the model's assumptions and its intervals at `level`, and say what can be trusted."""
    fit = model.fit
    if fit.design.frame.survey:
        return for_survey(diagnose(without_weights(fit), level, band_level), model)
    assessment = assess(model)
    coverage = leave_one_out_coverage(fit, level)
    band_coverage = coverage
    if band_level is not None and band_level != level:
        band_coverage = leave_one_out_coverage(fit, band_level)
    adaptive = adaptive_coverage(fit, level)
    parallel = parallel_slopes(model, assessment.leading)

    has_residuals = not fit.exact
    diagnostics = Diagnostics(
        residuals=_summarise_residuals(fit.deviance_residuals) if has_residuals else None,
        tests=residual_tests(fit) if has_residuals and fit.family.is_linear else None,
        calibration=calibration_groups(fit) if isinstance(fit, GlmFit) else [],
        parallel=parallel,
        influence=most_influential(fit) if has_residuals else None,
        unusual_rows=unusual_rows(fit, assessment.verdicts["influence"]) if has_residuals else [],
        without_row=coefficients_without_influential_rows(fit, assessment),
        negative_fitted=np.sum(fit.fitted < 0) if is_positive_and_untransformed(fit) else 0,
        coverage=coverage,
        band_coverage=band_coverage,
        adaptive_coverage=adaptive,
        omitted=model.dependence.omitted,
        verdicts=assessment.verdicts,
        trust=assess_trust(model, assessment, coverage, adaptive, parallel),
        leading=assessment.leading,
        headline=assessment.headline,
        errors=assessment.errors,
    )
    return for_absorbed(diagnostics, model) if fit.design.absorbed else diagnostics


def _summarise_residuals(residuals: Floats) -> ResidualSummary:
    low, q1, median, q3, high = np.quantile(residuals, [0, 0.25, 0.5, 0.75, 1])
    skewness, kurtosis = moments(residuals)
    return ResidualSummary(
        min=low, q1=q1, median=median, q3=q3, max=high, skewness=skewness, excess_kurtosis=kurtosis
    )
