"""Picking the numbers to report from saved results, for sentences, tables and figures alike."""

from typing import NamedTuple

from fitsheet.describe.naming import Naming
from fitsheet.formula.expression import names
from fitsheet.results.base import CovarianceName, Interval
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.fit import AnovaRow, Bounds, Effect, Estimate, FitResult, Inversion, Prediction


class WithEnds(NamedTuple):
    """An estimate and the ends of its interval. An end is None if it is undefined or has no limit."""

    estimate: float
    lower: float | None
    upper: float | None


class Difference(NamedTuple):
    """A difference between two fitted means, and the ends of its interval."""

    estimate: float
    lower: float
    upper: float


class Predicted(NamedTuple):
    """A prediction in the response's own units."""

    # The mean, or the median if the response was transformed.
    centre: float | None
    ci: Interval | None
    # The textbook prediction interval.
    pi: Interval | None


def ends(interval: Interval | None) -> tuple[float | None, float | None]:
    """Return the lower and upper ends of an interval, which are both None if there is no interval."""
    if not interval:
        return None, None
    return interval.lower, interval.upper


def with_ends(naming: Naming, estimate: Estimate, covariance: CovarianceName) -> WithEnds:
    """Return an estimate with its interval under one covariance."""
    return WithEnds(estimate.estimate, *ends(naming.interval_by(covariance, estimate)))


def average_difference(naming: Naming, effect: Effect, covariance: CovarianceName) -> Difference:
    """Return an effect of a generalised linear model in the response's units, or in percentage points."""
    assert effect.absolute
    values = [value or 0 for value in with_ends(naming, effect.absolute, covariance)]
    if naming.family.is_probability:
        values = [100 * max(-1, min(1, value)) for value in values]
    return Difference(*values)


def is_separated(predictor: str, naming: Naming) -> bool:
    """Return whether a predictor separates the outcomes, so that its ratio has no limit."""
    separation = naming.fit.separation
    columns = names(naming.derived[predictor]) if predictor in naming.derived else [predictor]
    return separation is not None and set(columns) <= set(separation.predictors)


def in_data_units(point: Prediction, naming: Naming, covariance: CovarianceName) -> Predicted:
    """Return a prediction and its two intervals, transformed back if the model has a scale or a link."""
    back = point.back_transformed
    if not back:
        return Predicted(point.fit, naming.interval_by(covariance, point), naming.interval(point.pi))
    centre = back.median if back.mean is None else back.mean
    return Predicted(centre, naming.interval_by(covariance, back), naming.interval(back.pi))


def nearest_possible(value: float | None, possible: Bounds) -> float | None:
    """Return the nearest value that the response can take."""
    return None if value is None else possible.nearest(value)


def clip_interval(interval: Interval | None, possible: Bounds) -> Interval | None:
    """Cut an interval down to the values that the response can take."""
    if not interval:
        return None
    return Interval(
        lower=nearest_possible(interval.lower, possible), upper=nearest_possible(interval.upper, possible)
    )


def inverse_method(inversion: Inversion, diagnostics: Diagnostics) -> str:
    """Choose which interval of an inverse prediction to report."""
    if "textbook" not in inversion.intervals:
        return diagnostics.leading
    has_failed = diagnostics.trust["prediction_interval"].status == "no"
    is_in_doubt = has_failed or diagnostics.headline == "hc3"
    return "adaptive" if is_in_doubt and "adaptive" in inversion.intervals else "textbook"


def type2_rows(fit: FitResult) -> list[AnovaRow]:
    """Return the Type II analysis of variance. With one term it is the sequential one."""
    return fit.anova_type2 or fit.anova_sequential
