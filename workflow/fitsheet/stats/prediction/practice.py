"""Simple regression for students: the sums that a hand calculation starts from, and points to ask about."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fitsheet.data.design import Design
from fitsheet.data.table import Floats
from fitsheet.formula.functions import is_basis
from fitsheet.hand.distributions import tabled_df
from fitsheet.results.base import Point
from fitsheet.results.sums import Critical, Sums
from fitsheet.stats.descriptive.classical import critical_t
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.inference.back_transform import is_attainable
from fitsheet.stats.inference.points import encode_points, observed_median, observed_quantiles, observed_range
from fitsheet.stats.prediction.bounds import plausible_values
from fitsheet.stats.prediction.intervals import textbook_margins

# Other places to try, in order: quantiles of the data, and distances beyond them as shares of their range.
OTHER_QUANTILES = (0.7, 0.3, 0.9, 0.1, 1, 0)
DISTANCES_BEYOND = (0.5, 0.25, 0.1)


def is_simple(fit: Fit) -> bool:
    """Whether it is a straight line in one numeric predictor, with an intercept and no weights or offset."""
    design = fit.design
    formula = design.formula
    if not fit.family.is_linear or design.weights is not None or formula.offsets or formula.absorbed:
        return False
    if not (fit.p == 2 and formula.intercept and len(design.variables) == len(formula.predictors) == 1):
        return False
    [variable] = design.variables.values()
    return not variable.keys and not is_basis(variable.expression)


def sums_of(fit: Fit, points: Sequence[Point], level: float, alpha: float) -> Sums:
    """The means, sums of squares and critical values of a simple regression, on the model's scale."""
    x = fit.design.matrix[:, 1]
    y = fit.design.y
    x_deviations = x - x.mean()
    y_deviations = y - y.mean()
    return Sums(
        n=fit.n,
        mean_x=x.mean(),
        mean_y=y.mean(),
        sxx=x_deviations @ x_deviations,
        sxy=x_deviations @ y_deviations,
        syy=y_deviations @ y_deviations,
        sse=fit.sse,
        interval=_critical(level, fit.df),
        test=_critical(1 - alpha, fit.df),
        xs=encode_points(fit.design, points)[:, 1].tolist(),
    )


def _critical(level: float, df: int) -> Critical:
    return Critical(level=level, t=critical_t(level, df), tabled=critical_t(level, int(tabled_df(df))))


def practice_points(fit: Fit, chosen: Sequence[Point], level: float, avoid_impossible: bool) -> list[Point]:
    """A point within a lone predictor's range and one beyond it: the author's, or else round numbers.

    With `avoid_impossible`, it prefers round numbers at which every answer is a possible response.
    """
    design = fit.design
    [name] = design.formula.predictors
    low, high = observed_range(design, name)
    candidates = [float(point[name]) for point in chosen] + _round_values(design, name, avoid_impossible)
    is_inside = np.array([low <= x <= high for x in candidates])
    encoded = encode_points(design, [{name: x} for x in candidates])
    linear = encoded @ fit.coefficients

    faults = np.zeros(len(candidates), dtype=int)
    if avoid_impossible:
        with np.errstate(invalid="ignore"):
            # Only the inner point is asked for with its intervals.
            margins = np.where(is_inside, textbook_margins(fit, encoded, np.ones(1), level), 0)
        for answers in (linear - margins, linear, linear + margins):
            faults += _is_impossible(fit, answers)
        faults[: len(chosen)] = 0

    ranked = [index for index in np.argsort(faults, kind="stable") if np.isfinite(linear[index])]
    inside = [index for index in ranked if is_inside[index]]
    outside = [index for index in ranked if not is_inside[index]]
    return [{name: candidates[index]} for index in (inside[0], *outside[:1])]


def _round_values(design: Design, name: str, with_alternatives: bool) -> list[float]:
    """Values to ask about, best first: the median, and half the range above the data."""
    low, high = observed_range(design, name)
    span = high - low
    places = -int(np.floor(np.log10(span / 4)))
    median = observed_median(design, name)
    values = [round(median, places), median, round(high + span / 2, places)]
    if with_alternatives:
        alternatives = observed_quantiles(design, name, OTHER_QUANTILES)
        for share in DISTANCES_BEYOND:
            alternatives += [high + share * span, low - share * span]
        values += [round(x, places) for x in alternatives if x >= 0 or low < 0]
    return values


def _is_impossible(fit: Fit, linear: Floats) -> NDArray[np.bool_]:
    bounds = plausible_values(fit)
    is_out_of_bounds = [bounds.nearest(value) != value for value in fit.to_data_units(linear)]
    return ~is_attainable(fit, linear) | is_out_of_bounds
