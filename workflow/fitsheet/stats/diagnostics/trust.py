"""How far each kind of result can be relied on, given the verdicts and the coverage of its intervals.

Each kind of result has a list of concerns, and its mark is that of the gravest.
docs/methods.md has the rules.
"""

from typing import Literal

import numpy as np

from fitsheet.results.diagnostics import Coverage, Trust, Verdict
from fitsheet.results.thresholds import FEW_DF, FEW_ROWS, MANY_ROWS, ROWS_TO_ADAPT
from fitsheet.stats.diagnostics.assessment import Assessment
from fitsheet.stats.diagnostics.glm_checks import rarer_outcomes
from fitsheet.stats.diagnostics.grading import severity
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.estimation.generalised import GlmFit
from fitsheet.stats.inference.clustered import JACKKNIFE_BLOCKS
from fitsheet.stats.inference.covariance import largest_error_ratio
from fitsheet.stats.inference.model import FittedModel
from fitsheet.stats.prediction.bounds import has_two_values

# How grave a concern is. These are also the severities of a verdict that is OK, mild or violated.
NONE = 0
CARE = 1
UNRELIABLE = 2
MARKS: dict[int, Literal["yes", "caution", "no"]] = {NONE: "yes", CARE: "caution", UNRELIABLE: "no"}
Concerns = dict[str, int]

EVENTS_PER_SLOPE = 10
# A slope that rests in effect on fewer rows cannot show its own spread.
FEWEST_EFFECTIVE_ROWS = 12
# A curve leaves the band for the mean when it is about twice the band's margin, or four standard errors.
CURVE_IN_STANDARD_ERRORS = 4
CURVE_P_VALUE = 0.001
# One mildly influential row is harmless with a smaller residual, or with robust errors nearer the classical.
HARMLESS_T = 2.5
HARMLESS_ERROR_RATIO = 1.15
# The adaptive interval needs about 2.5 expected misses to learn from, and rows for each coefficient.
FEWEST_EXPECTED_MISSES = 2.49
ROWS_PER_COEFFICIENT = 5


def assess_trust(
    model: FittedModel,
    assessment: Assessment,
    coverage: Coverage | None,
    adaptive_coverage: Coverage | None,
    parallel: Verdict | None,
) -> dict[str, Trust]:
    """The mark of the estimates, of their inference, and of each kind of interval that the model has."""
    fit = model.fit
    unparallel = _care_if(parallel is not None and parallel.status == "violated")
    if fit.exact:
        exact = {"exact": UNRELIABLE}
        concerns = {"estimates": {}, "inference": exact, "mean_interval": exact, "prediction_interval": exact}
    elif isinstance(fit, GlmFit):
        concerns = _glm_concerns(model, fit, assessment, coverage, unparallel)
    else:
        concerns = _linear_concerns(model, assessment, coverage, adaptive_coverage, unparallel)
    return {result: _mark(its_concerns) for result, its_concerns in concerns.items()}


def _mark(concerns: Concerns) -> Trust:
    gravest = max(concerns.values(), default=NONE)
    because = [name for name, gravity in concerns.items() if gravity == gravest and gravity != NONE]
    return Trust(status=MARKS[gravest], because=because)


def _care_if(condition: object) -> int:
    return CARE if condition else NONE


def _unreliable_if(condition: object) -> int:
    return UNRELIABLE if condition else NONE


def _severities(assessment: Assessment) -> Concerns:
    return {check: severity(verdict) for check, verdict in assessment.verdicts.items()}


def _linear_concerns(
    model: FittedModel,
    assessment: Assessment,
    coverage: Coverage | None,
    adaptive_coverage: Coverage | None,
    unparallel: int,
) -> dict[str, Concerns]:
    fit = model.fit
    verdicts = assessment.verdicts
    checks = _severities(assessment)
    estimates = {
        "influence": _influence_on_estimates(model, verdicts["influence"]),
        "linearity": checks["linearity"],
        "parallel": unparallel,
        "few_rows": _care_if(verdicts["linearity"].basis == "too_few_rows"),
        "omitted": _care_if(any(groups.confounds for groups in model.dependence.omitted)),
    }
    inference = estimates | _concerns_of_inference(model, assessment)

    mean_interval = dict(inference)
    if checks["linearity"] < UNRELIABLE and _curve_leaves_the_band(fit, verdicts["linearity"]):
        mean_interval["narrow_band"] = UNRELIABLE

    # A prediction interval for one new case rests on every assumption.
    prediction = estimates | checks
    prediction["influence"] = max(estimates["influence"], min(checks["influence"], CARE))
    prediction["coverage"] = _unreliable_if(coverage and not coverage.passed)
    prediction["few_rows"] = _care_if(_has_few_rows(fit))
    prediction["omitted"] = NONE
    prediction["two_values"] = _unreliable_if(has_two_values(fit.design))
    if assessment.errors.clusters:  # a new row's own error is as wide as ever
        prediction["independence"] = CARE

    concerns = {
        "estimates": estimates,
        "inference": inference,
        "mean_interval": mean_interval,
        "prediction_interval": prediction,
    }
    if adaptive_coverage:
        concerns["adaptive_interval"] = _adaptive_concerns(fit, assessment, estimates, adaptive_coverage)
    return concerns


def _concerns_of_inference(model: FittedModel, assessment: Assessment) -> Concerns:
    """What bears on a linear model's intervals and p-values, beyond what bears on its estimates."""
    fit = model.fit
    checks = _severities(assessment)
    has_few_rows = _has_few_rows(fit)
    # Averaging over many rows makes the shape of the errors harmless.
    normality = checks["normality"]
    if not has_few_rows:
        normality = _care_if(fit.n < MANY_ROWS and normality == UNRELIABLE)
    concerns = {
        "normality": normality,
        "few_rows": _care_if(has_few_rows),
        "omitted": _care_if(model.dependence.omitted),
    }
    if model.correlation:
        return concerns | _concerns_of_related_rows(assessment)
    is_middling = not has_few_rows and fit.n < MANY_ROWS
    return concerns | {
        "robust": _care_if(assessment.headline == "hc3"),
        "independence": checks["independence"],
        "few_carry": _care_if(is_middling and _effective_rows(fit) < min(FEWEST_EFFECTIVE_ROWS, fit.n / 4)),
    }


def _concerns_of_related_rows(assessment: Assessment) -> Concerns:
    """A series cannot be allowed for if it holds fewer independent values than the jackknife has blocks."""
    independence = assessment.verdicts["independence"]
    lag = independence.measures.get("autocorrelation", 0)
    is_too_short = independence.measures["groups"] * (1 - lag) < JACKKNIFE_BLOCKS * (1 + lag)
    return {
        assessment.leading: CARE,
        "long_memory": _unreliable_if(independence.basis == "serial" and is_too_short),
    }


def _adaptive_concerns(fit: Fit, assessment: Assessment, estimates: Concerns, coverage: Coverage) -> Concerns:
    verdicts = assessment.verdicts
    checks = _severities(assessment)
    has_little_to_learn_from = (
        fit.n < ROWS_TO_ADAPT
        or fit.n * (1 - coverage.level) < FEWEST_EXPECTED_MISSES
        or fit.n < ROWS_PER_COEFFICIENT * fit.p
    )
    return {
        # It follows the fitted values, and so cannot see what changes with one predictor alone.
        "linearity": _care_if(checks["linearity"] and verdicts["linearity"].predictor),
        "variance": _care_if(checks["variance"] and verdicts["variance"].predictor),
        "influence": _care_if(estimates["influence"] == UNRELIABLE),
        "independence": min(checks["independence"], CARE),
        "adaptive_coverage": _unreliable_if(not coverage.passed),
        "few_misses": _care_if(has_little_to_learn_from),
    }


def _glm_concerns(
    model: FittedModel, fit: GlmFit, assessment: Assessment, coverage: Coverage | None, unparallel: int
) -> dict[str, Concerns]:
    checks = _severities(assessment)
    is_miscalibrated = checks.get("calibration") == UNRELIABLE
    # Poor calibration adds to the concern of a mild curve. A clear curve accounts for it by itself.
    calibration_given_curve = {NONE: CARE, CARE: UNRELIABLE, UNRELIABLE: NONE}[checks["linearity"]]
    estimates = {
        # A level without events spoils only its own coefficient.
        "separation": UNRELIABLE if fit.is_fully_separated else _care_if(fit.solution.separation),
        "influence": checks["influence"],
        "linearity": checks["linearity"],
        "parallel": unparallel,
        "calibration": calibration_given_curve if is_miscalibrated else NONE,
        "omitted": _care_if(any(groups.confounds for groups in model.dependence.omitted)),
    }

    events_needed = EVENTS_PER_SLOPE * max(fit.p - 1, 2)
    inference = estimates | {
        "omitted": _care_if(model.dependence.omitted),
        "few_events": _care_if(fit.has_counts and rarer_outcomes(fit) / fit.variance_factor < events_needed),
        "few_rows": _care_if(not fit.is_binary and fit.df < FEW_DF),
    }
    if model.correlation:
        inference |= _concerns_of_related_rows(assessment)
    else:
        inference["dispersion"] = _care_if(fit.has_counts and fit.variance_factor > 1)
        inference["independence"] = checks["independence"]

    concerns = {
        "estimates": estimates,
        "inference": inference,
        "mean_interval": inference | {"calibration": _unreliable_if(is_miscalibrated)},
    }
    if fit.family.new_cases:
        prediction = {name: min(gravity, CARE) for name, gravity in estimates.items()}
        prediction["few_rows"] = inference["few_rows"]
        prediction["coverage"] = _unreliable_if(coverage and not coverage.passed)
        concerns["prediction_interval"] = prediction
    return concerns


def _has_few_rows(fit: Fit) -> bool:
    return fit.n < FEW_ROWS or fit.df < FEW_DF


def _influence_on_estimates(model: FittedModel, influence: Verdict) -> int:
    fit = model.fit
    has_category = any(variable.keys for variable in fit.design.variables.values())
    if influence.basis == "leverage_one" and has_category:
        return CARE  # a lone row in its own category decides only its own coefficient
    if influence.basis == "cook" and influence.status == "mild" and fit.n >= MANY_ROWS:
        measures = influence.measures
        rows = [(measures["cooks_distance"], measures["signed_residual"])]
        if "other_line" in measures:
            rows.append((measures["other_cooks_distance"], measures["other_signed_residual"]))
        if all(_is_harmless(model, distance, t) for distance, t in rows):
            return NONE
    return severity(influence)


def _is_harmless(model: FittedModel, cooks_distance: float, t: float) -> bool:
    """Whether a row lies near the others' fit, or else moves neither an estimate nor its error much."""
    if abs(t) < HARMLESS_T:
        return True
    moves_little = cooks_distance * model.fit.p < 1
    return moves_little and largest_error_ratio(model.covariances, over="classical") < HARMLESS_ERROR_RATIO


def _curve_leaves_the_band(fit: Fit, curve: Verdict) -> bool:
    """With many rows the band for the mean is so narrow that even a slight curve leaves it."""
    if curve.p is None or curve.p >= CURVE_P_VALUE:
        return False
    return curve.measures.get("share", 0) * fit.n > CURVE_IN_STANDARD_ERRORS**2 * fit.p


def _effective_rows(fit: Fit) -> float:
    """The fewest rows that any slope rests on in effect, by Kish's formula on its squared weights."""
    fourth_powers = sum(np.sum((block @ fit.inverse.T) ** 4, axis=0) for _, block in fit.q_blocks())
    rows = np.sum(fit.inverse**2, axis=1) ** 2 / fourth_powers
    return float(rows[fit.slope_columns].min(initial=fit.n))
