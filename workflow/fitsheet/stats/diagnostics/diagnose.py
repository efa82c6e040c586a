"""Everything that a model says about whether to believe it, gathered into one result."""

from collections.abc import Sequence

import numpy as np

from fitsheet.data.table import Floats
from fitsheet.results.diagnostics import Diagnostics, ResidualSummary, Trust
from fitsheet.results.fit import LeadingEffect
from fitsheet.stats.descriptive.classical import moments
from fitsheet.stats.diagnostics.absorbed import for_absorbed
from fitsheet.stats.diagnostics.assessment import assess
from fitsheet.stats.diagnostics.coverage import (
    adaptive_coverage,
    is_positive_and_untransformed,
    leave_one_out_coverage,
)
from fitsheet.stats.diagnostics.curves import find_curves
from fitsheet.stats.diagnostics.glm_checks import calibration_groups
from fitsheet.stats.diagnostics.influence import (
    coefficients_without_influential_rows,
    most_influential,
    unusual_rows,
)
from fitsheet.stats.diagnostics.marks import Marker
from fitsheet.stats.diagnostics.parallel import parallel_slopes
from fitsheet.stats.diagnostics.residual_tests import residual_tests
from fitsheet.stats.diagnostics.sensitivity import sensitivity
from fitsheet.stats.diagnostics.survey import for_survey, without_weights
from fitsheet.stats.diagnostics.trust import assess_trust, effect_mark
from fitsheet.stats.estimation.generalised import GlmFit
from fitsheet.stats.inference.derived import with_derived_columns
from fitsheet.stats.inference.effects import EffectEstimator
from fitsheet.stats.inference.leading import effect_tests, leading_effects
from fitsheet.stats.inference.model import FittedModel


def diagnose(
    model: FittedModel,
    level: float,
    band_level: float | None = None,
    effects: Sequence[LeadingEffect] | None = None,
) -> Diagnostics:
    """Check the model's assumptions and its intervals at `level`, and say what can be trusted.

    `effects` are the model's leading effects, if they have been worked out already.
    """
    fit = model.fit
    if fit.design.frame.survey:
        return for_survey(diagnose(without_weights(fit), level, band_level, effects), model)
    marker = _marker(model)
    assessment = marker.assessment
    coverage = leave_one_out_coverage(fit, level)
    band_coverage = coverage
    if band_level is not None and band_level != level:
        band_coverage = leave_one_out_coverage(fit, band_level)
    adaptive = adaptive_coverage(fit, level)
    contrasts = _contrasts(model, effects)
    marks = assess_trust(marker, contrasts, coverage, adaptive)

    has_residuals = not fit.exact
    diagnostics = Diagnostics(
        residuals=_summarise_residuals(fit.deviance_residuals) if has_residuals else None,
        tests=residual_tests(fit) if has_residuals and fit.family.is_linear else None,
        calibration=calibration_groups(fit) if isinstance(fit, GlmFit) else [],
        parallel=marker.parallel,
        curves=marker.curves.verdicts,
        sensitivity=sensitivity(model, assessment.leading, contrasts[0]),
        influence=most_influential(fit) if has_residuals else None,
        unusual_rows=unusual_rows(fit, assessment.verdicts["influence"]) if has_residuals else [],
        without_row=coefficients_without_influential_rows(fit, assessment),
        negative_fitted=np.sum(fit.fitted < 0) if is_positive_and_untransformed(fit) else 0,
        coverage=coverage,
        band_coverage=band_coverage,
        adaptive_coverage=adaptive,
        omitted=model.dependence.omitted,
        verdicts=assessment.verdicts,
        trust=marks.of_results,
        marks=marks.of_coefficients,
        leading=assessment.leading,
        headline=assessment.headline,
        errors=assessment.errors,
    )
    return for_absorbed(diagnostics, model) if fit.design.absorbed else diagnostics


def mark_of_effect(model: FittedModel) -> Trust:
    """The mark that `diagnose` would give the leading effect, without the rest of its work."""
    return effect_mark(_marker(model), _contrasts(model, effects=None))


def _marker(model: FittedModel) -> Marker:
    assessment = assess(model)
    parallel = parallel_slopes(model, assessment.leading)
    return Marker(model, assessment, find_curves(model, assessment), parallel)


def _contrasts(model: FittedModel, effects: Sequence[LeadingEffect] | None) -> Floats:
    """A row for each leading effect. If none could be estimated, the effect's coefficients stand in."""
    fit = model.fit
    terms = [regressor.name for regressor in fit.design.regressors]
    if effects is None:
        derived = with_derived_columns(model)
        effects = leading_effects(EffectEstimator(derived, []), effect_tests(derived), terms)
    rows = [[effect.contrast.get(term, 0) for term in terms] for effect in effects if effect.contrast]
    return np.array(rows) if rows else np.eye(fit.p)[fit.effect_columns or fit.reported_columns]


def _summarise_residuals(residuals: Floats) -> ResidualSummary:
    low, q1, median, q3, high = np.quantile(residuals, [0, 0.25, 0.5, 0.75, 1])
    skewness, kurtosis = moments(residuals)
    return ResidualSummary(
        min=low, q1=q1, median=median, q3=q3, max=high, skewness=skewness, excess_kurtosis=kurtosis
    )
