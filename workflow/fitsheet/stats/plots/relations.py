"""The response against one predictor, with the fit and its bands. The others are held at typical values."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fitsheet.data.design import Design
from fitsheet.data.evaluate import Rows
from fitsheet.data.table import Floats
from fitsheet.data.variables import Variable
from fitsheet.formula.expression import Name, show
from fitsheet.formula.terms import unscale
from fitsheet.results.base import CovarianceName, Point
from fitsheet.results.plots import Band, Cloud, Relation, Series
from fitsheet.stats.descriptive.binning import band, cloud, pool, smoother
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.estimation.generalised import GlmFit
from fitsheet.stats.inference.changes import distinct_quantiles
from fitsheet.stats.inference.model import FittedModel
from fitsheet.stats.inference.points import (
    as_category,
    groups_of,
    interacting_with,
    linear_predictor,
    typical_point,
)
from fitsheet.stats.prediction.intervals import leading_limits, textbook_margins, weights_at

# A category gets a line for each level if it has no more than this many.
MOST_GROUPS = 6
CELLS_IN_A_BATCH = 2_000_000
# Single outcomes are pooled into shares, each of about this many rows.
ROWS_IN_A_SHARE = 25
FEWEST_SHARES = 3
MOST_SHARES = 20
MOST_COUNTS = 200
# Steps of the golden ratio spread a category's rows sideways evenly, with no random number.
GOLDEN_RATIO = 0.618034
JITTER_WIDTH = 0.5


class Line(NamedTuple):
    """One of several lines in a panel: its label, the value that it is drawn at, and its rows."""

    label: float | str
    value: float | str
    rows: Any


class Split(NamedTuple):
    """The predictor, if any, that divides a panel into lines."""

    predictor: str | None = None
    lines: tuple[Line, ...] = ()


def split_by(design: Design, name: str) -> Split:
    """A line for each group of a predictor or, for a number, at its lower and its upper quartile."""
    frame = design.frame
    category = as_category(design, name)
    if category:
        levels = zip(category.levels, category.keys, strict=True)
        return Split(name, tuple(Line(text, key, frame.column(name) == key) for text, key in levels))

    groups = groups_of(design, name)
    if groups:
        rows = [frame.column(name) == group for group in groups]
    else:
        low, high = groups = distinct_quantiles(design, name, [0.25, 0.75])
        is_high = frame.coded(name) > (low + high) / 2
        rows = [~is_high, is_high]
    shown = [design.shown({name: group})[name] for group in groups]
    return Split(name, tuple(map(Line, shown, groups, rows)))


def relation(
    model: FittedModel,
    name: str,
    level: float,
    in_data_units: bool = False,
    split: Split | None = None,
    is_mean_only: bool = False,
) -> Relation:
    """One panel. It is on the scales of the formula, unless `in_data_units` asks for the original ones.

    If it `is_mean_only`, it has no smoother and no bands for new cases, and many counts are pooled.
    """
    fit = model.fit
    design = fit.design
    frame = design.frame
    axis = _Axis(design, name, in_data_units)
    split = split or _usual_split(design, name)
    grouped_by = split.predictor
    free = [name, grouped_by] if grouped_by else [name]
    held = _held_values(design, free)

    x = axis.positions(frame)
    linear = _fitted_with_held(fit, free, held)
    response = _partial_response(fit, linear, bool(held or design.absorbed), in_data_units)

    is_pooled = fit.is_binary or (is_mean_only and has_many_counts(fit))

    def series(label: float | str | None, rows: Any, group: Point) -> Series:
        if isinstance(fit, GlmFit):
            points = _adjusted_outcomes(fit, x, linear, rows, is_pooled)
        else:
            points = x[rows], response[rows]
        grid = axis.grid(rows)
        on_grid = frame.at({**held, name: grid, **group}, len(grid))
        bands = _bands(model, on_grid, axis.positions(on_grid), level, in_data_units, is_mean_only)
        is_jittered = axis.category is not None and not fit.is_binary
        return Series(level=label, cloud=_scatter(*points, is_jittered), **bands._asdict())

    if grouped_by:
        all_series = [series(line.label, line.rows, {grouped_by: line.value}) for line in split.lines]
    else:
        all_series = [series(None, slice(None), {})]
    has_smoother = fit.family.is_linear and not (axis.category or grouped_by or fit.exact or is_mean_only)
    return Relation(
        predictor=name,
        variable=axis.variable.name if axis.variable else show(Name(name)),
        series=all_series,
        grouped_by=grouped_by,
        is_pooled=is_pooled,
        levels=list(axis.category.levels) if axis.category else [],
        smoother=smoother(x, response, level) if has_smoother else None,
    )


def has_many_counts(fit: Fit) -> bool:
    """Whether single counts are so many that they would hide the curve of their mean."""
    return not (fit.family.is_linear or fit.is_binary) and fit.n > MOST_COUNTS


class _Axis:
    """Where a predictor's values lie along the horizontal axis."""

    def __init__(self, design: Design, name: str, in_data_units: bool) -> None:
        self.frame = design.frame
        self.name = name
        self.category = as_category(design, name)
        # A predictor that enters only as log(x) is drawn as log(x), so that the fit is a straight line.
        self.variable: Variable | None = None
        uses = design.uses[name]
        if len(uses) == 1 and unscale(uses[0].expression)[1] == Name(name) and not in_data_units:
            self.variable = uses[0]

    def positions(self, rows: Rows) -> Floats:
        if self.category:
            return pd.Index(self.category.keys).get_indexer(rows.data[self.name]).astype(float)
        return self.variable.values(rows) if self.variable else rows.coded(self.name)

    def grid(self, rows: Any) -> Any:
        """The values at which to draw the fit over these rows, closest together where a logarithm bends."""
        if self.category:
            return self.category.keys
        values = self.frame.coded(self.name)[rows]
        low = values.min()
        high = values.max()
        spacing = np.geomspace if low > 0 else np.linspace
        return np.union1d(spacing(low, high, 40), np.linspace(low, high, 25))


def _usual_split(design: Design, name: str) -> Split:
    """By a small category that interacts with this predictor, or that is the only other one."""
    others = [other for other in design.formula.predictors if other != name]
    candidates = interacting_with(design, name) or (others if len(others) == 1 else [])
    candidates = [other for other in candidates if other not in design.absorbed_predictors]
    category = as_category(design, candidates[0]) if candidates else None
    return split_by(design, candidates[0]) if category and len(category.keys) <= MOST_GROUPS else Split()


def _held_values(design: Design, free: list[str]) -> Point:
    if all(name in free for name in design.formula.inputs):
        return {}
    return {name: value for name, value in typical_point(design).items() if name not in free}


def _fitted_with_held(fit: Fit, free: list[str], held: Point) -> Floats:
    """Each row's linear predictor as it would be with the `held` predictors at those values."""
    if not held and not fit.design.absorbed:
        return fit.fitted
    frame = fit.design.frame
    columns = {name: frame.column(name) for name in free}
    linear = np.empty(fit.n)
    batch = CELLS_IN_A_BATCH // fit.p
    for start in range(0, fit.n, batch):
        rows = slice(start, start + batch)
        values = {**held, **{name: column[rows] for name, column in columns.items()}}
        _, linear[rows] = linear_predictor(fit, frame.at(values, len(linear[rows])))
    return linear


def _partial_response(fit: Fit, linear: Floats, is_adjusted: bool, in_data_units: bool) -> Floats:
    """A linear model's response, moved as far as holding the other predictors moves each fitted value."""
    if not is_adjusted or not fit.family.is_linear:
        return fit.design.original_y if in_data_units else fit.design.y
    response = linear + fit.working_residuals
    return fit.to_data_units(response) if in_data_units else response


def _adjusted_outcomes(
    fit: GlmFit, x: Floats, linear: Floats, rows: Any, is_pooled: bool
) -> tuple[Floats, Floats]:
    """Some rows' responses, moved on the link's scale as their fitted values are."""
    distribution = fit.distribution
    columns = [x[rows], fit.design.y[rows], fit.means[rows], distribution.mean(linear[rows])]
    if is_pooled:
        shares = int(np.clip(len(columns[0]) // ROWS_IN_A_SHARE, FEWEST_SHARES, MOST_SHARES))
        _, columns = pool(columns[0], fit.prior_weights[rows], columns, shares)
    positions, observed, fitted, held = columns
    with np.errstate(all="ignore"):
        moved = distribution.link(held) + distribution.link(observed) - distribution.link(fitted)
        return positions, distribution.mean(moved)


def _scatter(x: Floats, y: Floats, is_jittered: bool) -> Cloud:
    if is_jittered:
        x = x + (np.arange(len(x)) * GOLDEN_RATIO % 1 - 0.5) * JITTER_WIDTH
    is_defined = np.isfinite(y)
    return cloud(x, y) if is_defined.all() else cloud(x[is_defined], y[is_defined])


class _Bands(NamedTuple):
    """The fields of a `Series` that hold its bands."""

    mean: dict[CovarianceName, Band]
    individual: Band | None
    adaptive: Band | None


def _bands(
    model: FittedModel, rows: Rows, x: Floats, level: float, in_data_units: bool, is_mean_only: bool
) -> _Bands:
    fit = model.fit
    in_data_units = in_data_units or not fit.family.is_linear  # no figure is on the scale of a link
    encoded, linear = linear_predictor(fit, rows)
    weights = weights_at(fit.design, rows)

    def around_the_fit(margins: Floats) -> Band:
        lines = [linear, linear - margins, linear + margins]
        return band(x, *(map(fit.to_data_units, lines) if in_data_units else lines))

    mean = {
        name: around_the_fit(covariance.margins(encoded, level))
        for name, covariance in model.covariances.items()
    }
    if is_mean_only and not fit.exact:
        return _Bands(mean, individual=None, adaptive=None)
    leading = None
    limits = leading_limits(model, encoded, linear, weights, level) if np.isfinite(linear).all() else None
    if limits is not None:
        lines = [fit.to_data_units(linear), *limits]
        leading = band(x, *(lines if in_data_units else map(fit.to_model_scale, lines)))

    if not fit.family.is_linear:
        return _Bands(mean, individual=leading, adaptive=None)
    if not fit.new_cases:
        return _Bands(mean, individual=None, adaptive=None)
    if fit.exact:
        mean = {"classical": around_the_fit(np.zeros(len(x)))}
    return _Bands(
        mean, individual=around_the_fit(textbook_margins(fit, encoded, weights, level)), adaptive=leading
    )
