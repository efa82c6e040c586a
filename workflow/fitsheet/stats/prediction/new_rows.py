"""Predictions for a whole table of new rows, at one level."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fitsheet.data.dates import parse_dates, to_counts
from fitsheet.data.design import Design
from fitsheet.data.durations import MINUTES_IN
from fitsheet.data.evaluate import Rows
from fitsheet.data.model_frame import ModelFrame
from fitsheet.data.table import Floats, Table
from fitsheet.data.table_rows import rows_of, with_levels
from fitsheet.data.zones import like_the_data
from fitsheet.errors import InputError
from fitsheet.results.base import CovarianceName
from fitsheet.stats.estimation.absorbed import AbsorbedFit
from fitsheet.stats.inference.back_transform import is_attainable
from fitsheet.stats.inference.model import FittedModel
from fitsheet.stats.inference.points import levels_of, linear_predictor
from fitsheet.stats.prediction.bounds import possible_values
from fitsheet.stats.prediction.intervals import (
    has_textbook_interval,
    leading_limits,
    textbook_margins,
    weight_columns,
    weights_at,
)
from fitsheet.stats.prediction.predict import extrapolation
from fitsheet.timeline import MONTHS_IN

MOST_LEVELS_LISTED = 30


def predict_table(model: FittedModel, table: Table, covariance: CovarianceName, level: float) -> pd.DataFrame:
    """Each row's prediction and both its intervals, in the response's own units.

    A row that lacks a predictor gets missing values, and so does one whose absorbed effects are not known.
    """
    fit = model.fit
    rows = _like_the_fitted_rows(fit.design, table)
    is_complete = rows.data[fit.design.formula.inputs].notna().all(axis=1).to_numpy()
    with np.errstate(invalid="ignore"):
        encoded, linear = linear_predictor(fit, rows)
    is_undefined = is_complete & ~np.isfinite(linear)
    if is_undefined.any():
        place = table.place(table.data.index[is_undefined.argmax()])
        raise InputError("The model's terms are undefined in this row. Correct it, or leave it out.", place)

    is_new_level = np.zeros(len(rows), dtype=bool)
    if isinstance(fit, AbsorbedFit):
        levels = _absorbed_levels(fit.design, table)
        linear += fit.effects_at(levels)
        is_complete = is_complete & _has_values(table, fit.design.formula.absorbed_columns)
        is_new_level = is_complete & np.isnan(linear)

    encoded = encoded[is_complete]
    weights = np.broadcast_to(weights_at(fit.design, rows), len(rows))[is_complete]
    values = _estimates_and_limits(model, encoded, linear[is_complete], weights, covariance, level)
    bounds = possible_values(fit)
    predictions = pd.DataFrame(
        values.T.clip(bounds.nearest(-np.inf), bounds.nearest(np.inf)),
        index=np.flatnonzero(is_complete),
        columns=["estimate", "ci_lower", "ci_upper", "pi_lower", "pi_upper"],
    )
    # An impossible estimate is moved to the nearest bound, and its interval for a new case reaches that too.
    is_moved = predictions["estimate"].to_numpy() != values[0]
    moved = predictions[is_moved]
    predictions.loc[is_moved, "pi_lower"] = np.minimum(moved["pi_lower"], moved["estimate"])
    predictions.loc[is_moved, "pi_upper"] = np.maximum(moved["pi_upper"], moved["estimate"])
    predictions["extrapolation"] = extrapolation(fit, replace(rows, data=rows.data[is_complete]), encoded)
    predictions.loc[is_new_level[is_complete], "extrapolation"] = "new level"
    return predictions.reindex(range(len(rows)))


def _has_values(table: Table, names: list[str]) -> NDArray[np.bool_]:
    return table.data[[table.info(name).name for name in names]].notna().all(axis=1).to_numpy()


def _absorbed_levels(design: Design, table: Table) -> Rows:
    """The absorbed columns as the model's frame holds them. A label that it does not have is missing."""
    frame = design.frame
    columns: dict[str, Any] = {}
    for name in design.formula.absorbed_columns:
        info = table.info(name)
        fitted = frame.column(name)
        if isinstance(fitted, pd.Categorical):
            labels = pd.Categorical(table.spelt(info.name))
            columns[name] = labels.set_categories(fitted.categories)
        elif info.kind == frame.kind(name) or table.data[info.name].isna().all():
            columns[name] = _in_the_models_units(frame, table, name)
        else:
            raise _other_kind_error(frame, table, name)
    return frame.at(columns, len(table.data))


def _other_kind_error(frame: ModelFrame, table: Table, name: str) -> InputError:
    kinds = f"a {table.info(name).kind} here, and a {frame.kind(name)} in the model"
    return InputError(f"Column '{name}' is {kinds}. Convert it.")


def _estimates_and_limits(
    model: FittedModel,
    encoded: Floats,
    linear: Floats,
    weights: Floats,
    covariance: CovarianceName,
    level: float,
) -> Floats:
    """Five rows: the estimates, the two limits for the mean, and the two for a new case."""
    fit = model.fit
    linear = np.where(is_attainable(fit, linear), linear, np.nan)

    def around(margins: Floats | float) -> Floats:
        limits = fit.to_data_units([linear - margins, linear + margins])
        return np.sort(np.where(np.isnan(linear + margins), np.nan, limits), axis=0)

    has_no_interval = fit.exact or fit.design.absorbed
    for_mean = around(np.nan if has_no_interval else model.covariances[covariance].margins(encoded, level))
    for_case = leading_limits(model, encoded, linear, weights, level)
    if for_case is None:
        for_case = around(
            textbook_margins(fit, encoded, weights, level) if has_textbook_interval(fit) else np.nan
        )
    return np.where(np.isnan(linear), np.nan, np.vstack([fit.to_data_units(linear), for_mean, for_case]))


def _like_the_fitted_rows(design: Design, table: Table) -> Rows:
    """The columns that a prediction needs, with the model's own levels, units and origins of time."""
    frame = design.frame
    given_weights = [name for name in weight_columns(design) if table.source.column(name)]
    columns = {}
    for name in (*design.formula.inputs, *given_weights):
        info = table.info(name)
        if design.categories(name) and frame.kind(name) == info.kind == "date":
            table = _in_the_models_zone(frame, table, name)
        if design.categories(name) or frame.kind(name) == "category":
            keys = levels_of(design, name)
            labels = [frame.label(name, key) for key in keys]
            known = f"the model's levels ({', '.join(labels[:MOST_LEVELS_LISTED])})"
            columns[name] = (
                pd.Series(keys).reindex(with_levels(table, info.name, labels, known).codes).to_numpy()
            )
        elif info.kind == frame.kind(name) or table.data[info.name].isna().all():
            columns[name] = _in_the_models_units(frame, table, name)
        else:
            raise _other_kind_error(frame, table, name)
    return frame.at(columns, len(table.data))


def _in_the_models_zone(frame: ModelFrame, table: Table, name: str) -> Table:
    """Times that serve as levels are matched by their labels, so they must be told in the same zone."""
    table = Table(table.source.model_copy(deep=True), table.data.copy(deep=False))
    info = table.info(name)
    zone = frame.timelines[name].zone
    table.data[info.name] = like_the_data(table.data[info.name], info.zone, zone, name)
    info.zone = zone
    return table


def _in_the_models_units(frame: ModelFrame, table: Table, name: str) -> Floats:
    values = rows_of(table, [name], {}).coded(name)
    new = table.info(name)
    timeline = frame.timelines.get(name)
    if new.kind == "date" and timeline:
        if MONTHS_IN.get(new.period, 0) > MONTHS_IN.get(timeline.period, 0):
            raise InputError(f"Column '{name}' has {new.period}s here, and {timeline.period}s in the model.")
        moments = table.data[new.name]
        if timeline.period == "day":
            moments = like_the_data(moments, new.zone, timeline.zone, name)
        elif new.zone is not None:  # A time is in the month that its own clock shows.
            moments = parse_dates(table.spelt(new.name).astype("str").str[:10])
        return to_counts(moments, timeline.period) - timeline.origin

    fitted = frame.usage.source.column(name)
    if not (fitted and fitted.unit and new.unit) or fitted.unit == new.unit:
        return values
    if {fitted.unit, new.unit} != {"min", "days"}:
        raise InputError(
            f"Column '{name}' is in {new.unit} here, and in {fitted.unit} in the model. Convert it."
        )
    return values * MINUTES_IN["days"] if fitted.unit == "min" else values / MINUTES_IN["days"]
