"""Predictions at a few points, with every interval at every level."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fitsheet.data.evaluate import Rows
from fitsheet.data.table import Floats
from fitsheet.errors import InputError
from fitsheet.formatting import level_key
from fitsheet.results.base import ByLevel, Interval, Point
from fitsheet.results.fit import BackTransformed, Estimate, Prediction
from fitsheet.stats.descriptive.arrays import finite_or_none
from fitsheet.stats.estimation.absorbed import AbsorbedFit
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.inference.back_transform import in_data_units, smeared_mean, transform_intervals
from fitsheet.stats.inference.contrasts import estimate_contrasts, t_intervals, with_usual_levels
from fitsheet.stats.inference.model import FittedModel
from fitsheet.stats.inference.points import is_remote, linear_predictor
from fitsheet.stats.prediction.intervals import (
    gives_weights,
    has_textbook_interval,
    leading_limits,
    prediction_errors,
    weights_at,
)


def predict(model: FittedModel, points: Sequence[Point], levels: Sequence[float]) -> list[Prediction]:
    """The fitted mean at each point, with intervals for it and for one new case."""
    fit = model.fit
    design = fit.design
    if isinstance(fit, AbsorbedFit):
        return _predict_at_absorbed_levels(fit, points)
    all_rows = design.rows_at(points)
    encoded = design.encode(all_rows)
    offsets = design.offset_at(all_rows)
    extrapolations = extrapolation(fit, all_rows, encoded).tolist()

    predictions = []
    for index, point in enumerate(points):
        row = encoded[index, None]
        # One point may give its weight while another does not.
        given = design.frame.at(point, 1) if design.frame.weights else all_rows
        weights = weights_at(design, given)
        if not (np.isfinite(row + offsets[index]).all() and 0 < weights[0] < np.inf):
            at = ", ".join(f"{name} = {value}" for name, value in design.shown(point).items())
            raise InputError(f"The model's terms or weights are undefined at {at}. Predict at another point.")

        [mean] = estimate_contrasts(model, row, levels, offsets[index])
        prediction = Prediction(
            at=design.shown(point),
            weight=weights[0],
            weight_assumed=fit.new_cases == "normal" and not gives_weights(design, given),
            fit=mean.estimate,
            inference=mean.inference,
            se_prediction=None,
            pi={},
            back_transformed=None,
            extrapolation=extrapolations[index],
        )
        if has_textbook_interval(fit):
            prediction.se_prediction = float(prediction_errors(fit, row, weights)[0])
            prediction.pi = t_intervals(mean.estimate, prediction.se_prediction, fit.df, levels)
        leading = _leading_intervals(model, row, mean.estimate, weights, levels)
        if fit.family.is_linear:
            prediction.adaptive = leading
            prediction.back_transformed = _median_in_data_units(fit, mean, prediction.pi)
        else:
            prediction.back_transformed = _mean_in_data_units(fit, mean, leading)
        predictions.append(prediction)
    return predictions


def _predict_at_absorbed_levels(fit: AbsorbedFit, points: Sequence[Point]) -> list[Prediction]:
    """These have no intervals, as in fixest, since clustered errors do not tell how well a level is known."""
    if not points:
        return []
    design = fit.design
    columns = [*design.formula.inputs, *design.formula.absorbed_columns]
    rows = design.frame.at({name: [point[name] for point in points] for name in columns}, len(points))
    encoded, linear = linear_predictor(fit, rows)
    predictions = []
    for point, value, effects, beyond in zip(
        points, linear, fit.effects_at(rows), extrapolation(fit, rows, encoded).tolist(), strict=True
    ):
        at = ", ".join(f"{name} = {shown}" for name, shown in design.shown(point).items())
        if not np.isfinite(value):
            raise InputError(f"The model's terms are undefined at {at}. Predict at another point.")
        if np.isnan(effects):
            raise InputError(
                f"The rows used do not give the absorbed effects at {at}: a level is new, was alone in its "
                "row, or is not linked to the others. Predict at levels that were fitted together."
            )
        mean = Estimate(estimate=value + effects)
        predictions.append(
            Prediction(
                at=design.shown(point),
                weight=1,
                weight_assumed=False,
                fit=mean.estimate,
                se_prediction=None,
                pi={},
                back_transformed=_median_in_data_units(fit, mean, {}),
                extrapolation=beyond,
            )
        )
    return predictions


def _leading_intervals(
    model: FittedModel, row: Floats, linear: float, weights: Floats, levels: Sequence[float]
) -> ByLevel:
    intervals = {}
    for level in with_usual_levels(levels):
        limits = leading_limits(model, row, np.array([linear]), weights, level)
        if limits is not None:
            lower, upper = limits[:, 0]
            intervals[level_key(level)] = Interval(lower=finite_or_none(lower), upper=finite_or_none(upper))
    return intervals


def _median_in_data_units(fit: Fit, mean: Estimate, textbook: ByLevel) -> BackTransformed | None:
    """The prediction of a linear model whose response is transformed, or None if it is not."""
    if fit.design.scale == "identity":
        return None
    median = in_data_units(fit, mean)
    if median is None:
        return BackTransformed(pi={})
    smeared = smeared_mean(fit, np.array(mean.estimate)) if fit.scale.has_mean else None
    return BackTransformed(
        median=median.estimate,
        mean_smearing=finite_or_none(smeared),
        inference=median.inference,
        pi=transform_intervals(textbook, fit.to_data_units),
    )


def _mean_in_data_units(fit: Fit, linear: Estimate, for_new_case: ByLevel) -> BackTransformed:
    """The prediction of a generalised linear model, such as a probability or an expected count."""
    mean = in_data_units(fit, linear)
    if mean is None:
        return BackTransformed(pi={})
    return BackTransformed(mean=mean.estimate, inference=mean.inference, pi=for_new_case)


def extrapolation(fit: Fit, rows: Rows, encoded: Floats) -> NDArray[np.str_]:
    """How each new row goes beyond the data: "far", "outside", as a new "combination", or "none"."""
    design = fit.design
    is_outside = np.zeros(len(rows), dtype=bool)
    for name in design.formula.predictors:
        known = design.frame.coded(name)
        new = rows.coded(name)
        is_outside |= (new < known.min()) | (new > known.max())

    is_far = is_outside
    if is_outside.any():
        low = design.unswept.min(axis=0)
        high = design.unswept.max(axis=0)
        overshoot = np.maximum(low - encoded, encoded - high)
        is_far = is_outside & np.any(overshoot > (high - low) / 2, axis=1)
    is_new_combination = is_remote(fit, encoded) if len(design.formula.predictors) > 1 else False
    return np.select([is_far, is_outside, is_new_combination], ["far", "outside", "combination"], "none")
