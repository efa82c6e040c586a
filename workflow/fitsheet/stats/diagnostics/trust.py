"""How far each coefficient and each kind of result can be relied on. docs/methods.md has the rules."""

from typing import NamedTuple

import numpy as np

from fitsheet.data.table import Floats
from fitsheet.results.diagnostics import OF_ESTIMATES, Coverage, Trust, Verdict
from fitsheet.results.thresholds import ROWS_TO_ADAPT
from fitsheet.stats.diagnostics.concerns import (
    CARE,
    NONE,
    UNRELIABLE,
    Concerns,
    care_if,
    gravest_of,
    mark,
    unreliable_if,
)
from fitsheet.stats.diagnostics.grading import severity
from fitsheet.stats.diagnostics.marks import Marker, has_few_rows
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.prediction.bounds import has_two_values

# A curve leaves the band for the mean when it is about twice the band's margin, or four standard errors.
CURVE_IN_STANDARD_ERRORS = 4
CURVE_P_VALUE = 0.001
# The adaptive interval needs about 2.5 expected misses to learn from, and rows for each coefficient.
FEWEST_EXPECTED_MISSES = 2.49
ROWS_PER_COEFFICIENT = 5


class Marks(NamedTuple):
    """The mark of each coefficient by its term, and that of each kind of result."""

    of_coefficients: dict[str, Trust]
    of_results: dict[str, Trust]


def assess_trust(
    marker: Marker, effects: Floats, coverage: Coverage | None, adaptive_coverage: Coverage | None
) -> Marks:
    """Give every mark. Each row of `effects` is the contrast of one of the leading effects."""
    fit = marker.fit
    columns = fit.reported_columns
    units = np.eye(fit.p)[columns]
    of_coefficients = marker.concerns(units)
    marks = {
        fit.design.regressors[column].name: mark(concerns, marker.suppositions(unit))
        for column, unit, concerns in zip(columns, units, of_coefficients, strict=True)
    }
    # The intercept, and the clusters' own intercepts, count only if there is nothing else.
    of_slopes = [
        concerns
        for column, unit, concerns in zip(columns, units, of_coefficients, strict=True)
        if fit.design.regressors[column].term and not marker.is_of_a_cluster(unit)
    ]
    inference = gravest_of(of_slopes or of_coefficients)
    if not fit.is_fully_separated and inference.get("separation"):
        inference["separation"] = CARE  # It spoils only some of them.
    estimates = {name: gravity for name, gravity in inference.items() if name in OF_ESTIMATES}

    results = {"estimates": estimates, "inference": inference}
    if fit.exact:
        results |= {"mean_interval": inference, "prediction_interval": inference}
    else:
        results |= _of_fitted_values(marker, inference, estimates, coverage, adaptive_coverage)
    supposed = marker.suppositions()
    trust = {"effect": effect_mark(marker, effects)}
    trust |= {result: mark(concerns, supposed) for result, concerns in results.items()}
    return Marks(marks, trust)


def effect_mark(marker: Marker, effects: Floats) -> Trust:
    """The mark of the leading effect, which is the worst of those of the estimates that tell it."""
    return mark(gravest_of(marker.concerns(effects)), marker.suppositions(np.abs(effects).sum(axis=0)))


def _of_fitted_values(
    marker: Marker,
    inference: Concerns,
    estimates: Concerns,
    coverage: Coverage | None,
    adaptive_coverage: Coverage | None,
) -> dict[str, Concerns]:
    """A fitted value rests on every term, so any curve or decisive row counts against it."""
    fit = marker.fit
    verdicts = marker.assessment.verdicts
    checks = {check: severity(verdict) for check, verdict in verdicts.items()}
    shape = {
        "linearity": max(checks["linearity"], estimates["linearity"]),
        "control_curve": NONE,
        "pattern": NONE,
    }
    mean = inference | shape
    if fit.family.is_linear:
        is_slight = shape["linearity"] < UNRELIABLE
        mean["narrow_band"] = unreliable_if(is_slight and _curve_leaves_the_band(fit, verdicts["linearity"]))
        prediction = estimates | checks | shape | _of_new_cases(marker)
        prediction["influence"] = max(estimates["influence"], min(checks["influence"], CARE))
        prediction["sparse"] = care_if(marker.model.imbalance)
        prediction["two_values"] = unreliable_if(has_two_values(fit.design))
    else:
        mean["calibration"] = unreliable_if(checks.get("calibration") == UNRELIABLE)
        prediction = {name: min(gravity, CARE) for name, gravity in (estimates | shape).items()}

    concerns = {"mean_interval": mean}
    if fit.family.new_cases:
        prediction["few_rows"] = inference["few_rows"]
        prediction["coverage"] = unreliable_if(coverage and not coverage.passed)
        concerns["prediction_interval"] = prediction
    if adaptive_coverage:
        concerns["adaptive_interval"] = _of_adaptive(marker, checks, estimates, adaptive_coverage)
    if {"straight_line", "fitted_curve"} & set(marker.suppositions()):
        # A curve or a fan that is too slight for any test to find still spoils an interval there.
        concerns["at_the_edge"] = mean | {"edge": CARE}
    return concerns


def _of_new_cases(marker: Marker) -> Concerns:
    """What bears on either interval for a new case."""
    concerns = {"independence": NONE}
    if marker.assessment.errors.clusters:
        concerns["new_cluster"] = CARE
    elif "file_order" in marker.assessment.errors.concerns:
        concerns["file_order"] = CARE
    else:
        concerns["independence"] = severity(marker.assessment.verdicts["independence"])
    return concerns


def _of_adaptive(marker: Marker, checks: Concerns, estimates: Concerns, coverage: Coverage) -> Concerns:
    fit = marker.fit
    verdicts = marker.assessment.verdicts
    has_little_to_learn_from = (
        has_few_rows(fit)
        or fit.n < ROWS_TO_ADAPT
        or fit.n * (1 - coverage.level) < FEWEST_EXPECTED_MISSES
        or fit.n < ROWS_PER_COEFFICIENT * fit.p
    )
    return {
        # It follows the fitted values, and so cannot see what changes with one predictor alone.
        "linearity": care_if(checks["linearity"] and verdicts["linearity"].predictor),
        "variance": care_if(checks["variance"] and verdicts["variance"].predictor),
        "influence": care_if(estimates["influence"] == UNRELIABLE),
        **{name: min(gravity, CARE) for name, gravity in _of_new_cases(marker).items()},
        "adaptive_coverage": unreliable_if(not coverage.passed),
        "few_misses": care_if(has_little_to_learn_from),
    }


def _curve_leaves_the_band(fit: Fit, curve: Verdict) -> bool:
    """With many rows the band for the mean is so narrow that even a slight curve leaves it."""
    if curve.p is None or curve.p >= CURVE_P_VALUE:
        return False
    return curve.measures.get("share", 0) * fit.n > CURVE_IN_STANDARD_ERRORS**2 * fit.p
