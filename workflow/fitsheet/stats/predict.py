"""Predictions at points given in the data's own units."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from fitsheet.data.design import Design
from fitsheet.data.evaluate import numbers
from fitsheet.data.table import Floats
from fitsheet.delimited import find_name
from fitsheet.errors import InputError, listing, suggestion
from fitsheet.formula.expression import names
from fitsheet.results.fit import BackTransformed, Prediction
from fitsheet.stats.inference import defined, estimates, intervals
from fitsheet.stats.least_squares import Fit
from fitsheet.stats.scales import invert, invert_intervals, is_attainable, smeared_mean

Stored = dict[str, float]


def observed_quantiles(design: Design, name: str, shares: Sequence[float]) -> list[float]:
    """Quantiles that are values in the data. Past 200,000 rows, evenly spaced rows stand for all."""
    values = design.frame.columns[name].values
    return np.quantile(values[:: 1 + len(values) // 200_000], shares, method="inverted_cdf").tolist()


def typical_point(design: Design) -> Stored:
    """The median of each number and the commonest level of each category."""
    point = {}
    for name in design.formula.predictors:
        if design.categories(name) or design.frame.columns[name].info.kind == "category":
            values, counts = np.unique(design.frame.columns[name].values, return_counts=True)
            point[name] = float(values[counts.argmax()])
        else:
            point[name] = observed_quantiles(design, name, [0.5])[0]
    return point


def default_points(design: Design, name: str | None) -> list[Stored]:
    """A low, a middling and a high value of one predictor, with the others typical."""
    typical = typical_point(design)
    if name is None:
        return [typical]
    category = design.categories(name)
    values = category.keys[:6] if category else observed_quantiles(design, name, [0.1, 0.5, 0.9])
    return [typical | {name: value} for value in dict.fromkeys(values)]


def practice_points(design: Design, chosen: Sequence[Stored]) -> list[Stored]:
    """A point within a lone predictor's range and one beyond it: the author's, or else round numbers."""
    [name] = design.formula.predictors
    values = design.frame.columns[name].values
    low = float(values.min())
    high = float(values.max())
    median = observed_quantiles(design, name, [0.5])[0]
    places = -int(np.floor(np.log10((high - low) / 4)))
    candidates = [
        *(point[name] for point in chosen),
        round(median, places),
        median,
        round(high + (high - low) / 2, places),
    ]
    possible = [x for x in candidates if np.isfinite(encode(design, [{name: x}])).all()]
    inside = next(x for x in possible if low <= x <= high)
    return [{name: inside}, *[{name: x} for x in possible if not low <= x <= high][:1]]


def read_point(design: Design, given: Mapping[str, str | float]) -> Stored:
    predictors = design.formula.predictors
    allowed = list(dict.fromkeys(predictors + (names(design.frame.weights) if design.frame.weights else [])))
    point = {}
    for name, value in given.items():
        if not (found := find_name(name.strip("`"), allowed)):
            advice = f"{suggestion(name, allowed)} Give values in the data's own units."
            raise InputError(f"Cannot predict at '{name}', which is not a predictor. {advice}")
        point[allowed[found[0]]] = design.stored(allowed[found[0]], value)
    if absent := [name for name in predictors if name not in point]:
        raise InputError(f"A prediction needs a value for every predictor. Add {listing(absent)}.")
    return {name: point[name] for name in allowed if name in point}


def encode(design: Design, points: Sequence[Stored]) -> Floats:
    columns = {name: np.array([point[name] for point in points]) for name in design.formula.predictors}
    return design.encode(design.frame_at(columns), len(points))


def new_weights(design: Design, columns: Mapping[str, Floats]) -> tuple[Floats, bool]:
    """The weights of new rows, and whether the median weight had to stand in for them."""
    expression = design.frame.weights
    if design.weights is None or expression is None:
        return np.ones(1), False
    if not set(names(expression)) <= set(columns):
        return np.median(design.weights, keepdims=True), True
    return numbers(expression, design.frame_at(columns)), False


def predict(fit: Fit, points: Sequence[Stored], levels: Sequence[float]) -> list[Prediction]:
    design, predictions = fit.design, []
    rows = encode(design, points)
    for point, row in zip(points, rows, strict=True):
        weights, assumed = new_weights(design, {name: np.array([value]) for name, value in point.items()})
        if not (np.isfinite(row).all() and 0 < weights[0] < np.inf):
            at = ", ".join(f"{name} = {value}" for name, value in design.shown(point).items())
            raise InputError(f"The model's terms or weights are undefined at {at}. Predict at another point.")
        [mean] = estimates(fit, row[None], levels)
        se = None if mean.se is None else float(np.hypot(mean.se, fit.sigma / np.sqrt(weights[0])))
        individual = intervals(mean.estimate, se, fit.df, levels)
        back = None
        if not is_attainable(fit, mean.estimate):
            back = BackTransformed(median=None, mean_smearing=None, ci={}, ci_hc3={}, pi={})
        elif design.scale != "identity":
            has_mean = design.scale != "reciprocal"
            back = BackTransformed(
                median=defined(invert(fit, mean.estimate)),
                mean_smearing=defined(smeared_mean(fit, np.array(mean.estimate))) if has_mean else None,
                ci=invert_intervals(fit, mean.ci),
                ci_hc3=invert_intervals(fit, mean.ci_hc3),
                pi=invert_intervals(fit, individual),
            )
        predictions.append(
            Prediction(
                at=design.shown(point),
                weight=weights[0],
                weight_assumed=assumed,
                fit=mean.estimate,
                se_mean=mean.se,
                se_prediction=se,
                ci=mean.ci,
                ci_hc3=mean.ci_hc3,
                pi=individual,
                back_transformed=back,
                extrapolation=_extrapolation(fit, point, row),
            )
        )
    return predictions


def _extrapolation(fit: Fit, point: Stored, row: Floats) -> Literal["none", "combination", "outside", "far"]:
    design = fit.design
    outside = False
    for name in design.formula.predictors:
        values = design.frame.columns[name].values
        outside |= not values.min() <= point[name] <= values.max()
    if outside:
        low, high = design.matrix.min(axis=0), design.matrix.max(axis=0)
        return "far" if np.any(np.maximum(low - row, row - high) > (high - low) / 2) else "outside"
    return "combination" if len(design.formula.predictors) > 1 and is_remote(fit, row) else "none"


def is_remote(fit: Fit, row: Floats) -> bool:
    """Each value can be in range while the point is further from the centre of the data than any row."""
    return bool(np.sum((row @ fit.inverse) ** 2) > fit.furthest_row * (1 + 1e-9))


def observed_points(fit: Fit) -> list[Stored]:
    """The rows with a low, a middling and a high fitted value."""
    columns, order = fit.design.frame.columns, np.argsort(fit.fitted, kind="stable")
    rows = dict.fromkeys(order[int(share * (fit.n - 1))] for share in (0.1, 0.5, 0.9))
    return [{name: columns[name].values[row] for name in fit.design.formula.predictors} for row in rows]
