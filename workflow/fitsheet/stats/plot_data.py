"""What a model's figures show."""

import numpy as np
import pandas as pd

from fitsheet.data.evaluate import Rows
from fitsheet.data.table import Floats
from fitsheet.formula.expression import Name, names, show
from fitsheet.formula.terms import unscale
from fitsheet.results.base import CovarianceName, Point
from fitsheet.results.fit import Predictor
from fitsheet.results.plots import Band, PlotData, Relation, Series
from fitsheet.stats.binning import band, cloud, shape, smoother
from fitsheet.stats.effects import partners
from fitsheet.stats.least_squares import Fit
from fitsheet.stats.predict import adaptive_limits, margins, new_weights, textbook_margins, typical_point
from fitsheet.stats.scales import invert, on_scale
from fitsheet.stats.verdicts import residuals_in_order

MOST_PANELS = 6
MOST_GROUPS = 6


def plot_data(fit: Fit, predictors: list[Predictor], level: float) -> PlotData:
    design = fit.design
    drawable = [each for each in predictors if each.levels or each.minimum is not None]
    leading = {each.name for each in sorted(drawable, key=lambda each: -each.importance)[:MOST_PANELS]}
    shown = [each.name for each in predictors if each.name in leading]
    relations = [_relation(fit, name, level) for name in shown]
    alone = shown[0] if len(predictors) == 1 and shown and not design.categories(shown[0]) else None
    is_transformed = alone and (design.scale != "identity" or relations[0].variable != show(Name(alone)))
    against = design.matrix[:, 1] if fit.p == 2 and alone and design.formula.intercept else fit.fitted
    measurable = not fit.exact and np.isfinite(fit.studentised)
    in_order = residuals_in_order(fit)
    return PlotData(
        relations=relations,
        original=_relation(fit, alone, level, original=True) if alone and is_transformed else None,
        observed=relations[0].series[0].cloud if alone else cloud(fit.fitted, design.y),
        residuals=cloud(against, fit.residuals),
        residuals_against=next(iter(design.variables.values())).name if against is not fit.fitted else None,
        residual_smoother=None if fit.exact else smoother(against, fit.residuals, level),
        shape=None if fit.exact else shape(fit.residuals),
        influence=cloud(fit.leverage[measurable], fit.studentised[measurable])
        if np.any(measurable)
        else None,
        in_order=None if in_order is None else cloud(np.arange(1.0, fit.n + 1), in_order),
    )


def _relation(fit: Fit, name: str, level: float, original: bool = False) -> Relation:
    design, frame = fit.design, fit.design.frame
    category = design.categories(name)
    uses = [variable for variable in design.variables.values() if name in names(variable.expression)]
    # A predictor that enters only as log(x) is drawn as log(x), so that the fit is a straight line.
    axis = (
        uses[0] if len(uses) == 1 and unscale(uses[0].expression)[1] == Name(name) and not original else None
    )
    others = [other for other in design.formula.predictors if other != name]
    candidates = partners(design, name)[:1] or (others if len(others) == 1 else [])
    groups = design.categories(candidates[0]) if candidates else None
    groups = groups if groups and len(groups.keys) <= MOST_GROUPS else None
    free = [name, candidates[0]] if groups else [name]
    held = (
        {other: value for other, value in typical_point(design).items() if other not in free}
        if others
        else {}
    )

    def position(rows: Rows) -> Floats:
        if category:
            return pd.Index(category.keys).get_indexer(rows.data[name]).astype(float)
        return axis.values(rows) if axis else rows.coded(name)

    response = design.original_y if original else _adjusted(fit, free, held)
    x, series = position(frame), []
    for index, key in enumerate(groups.keys if groups else [0.0]):
        rows = frame.column(free[1]) == key if groups else slice(None)
        grid = category.keys if category else _grid(frame.coded(name)[rows])
        at = frame.at({**held, name: grid, **({free[1]: key} if groups else {})}, len(grid))
        mean, individual, adaptive = _bands(fit, at, position(at), level, original)
        # Golden-ratio steps spread the rows of a category sideways without a random number.
        dodge = (np.arange(len(x[rows])) * 0.618034 % 1 - 0.5) * 0.5 if category else 0
        points = cloud(x[rows] + dodge, response[rows])
        series.append(
            Series(
                level=groups.levels[index] if groups else None,
                cloud=points,
                mean=mean,
                individual=individual,
                adaptive=adaptive,
            )
        )
    return Relation(
        predictor=name,
        variable=axis.name if axis else show(Name(name)),
        series=series,
        grouped_by=free[1] if groups else None,
        levels=list(category.levels) if category else [],
        smoother=None if category or groups or fit.exact else smoother(x, response, level),
    )


def _grid(values: Floats) -> Floats:
    """Close together where a logarithm bends most."""
    low, high = values.min(), values.max()
    return np.union1d((np.geomspace if low > 0 else np.linspace)(low, high, 40), np.linspace(low, high, 25))


def _adjusted(fit: Fit, free: list[str], held: Point) -> Floats:
    """Partial residuals: each response as it would be with the `held` predictors at those values."""
    design = fit.design
    if not held:
        return design.y
    adjusted = fit.raw_residuals
    columns = {name: design.frame.column(name) for name in free}
    for start in range(0, fit.n, step := 2_000_000 // fit.p):
        rows = slice(start, start + step)
        at = design.frame.at(
            {**held, **{name: each[rows] for name, each in columns.items()}}, len(adjusted[rows])
        )
        adjusted[rows] += design.encode(at) @ fit.coefficients
    return adjusted


def _bands(
    fit: Fit, at: Rows, x: Floats, level: float, original: bool
) -> tuple[dict[CovarianceName, Band], Band, Band | None]:
    encoded, weights = fit.design.encode(at), new_weights(fit.design, at)[0]
    centre = encoded @ fit.coefficients

    def around(margin: Floats) -> Band:
        lines = (centre, centre - margin, centre + margin)
        return band(x, *(invert(fit, line) if original else line for line in lines))

    mean = {name: around(margins(fit, encoded, name, level)) for name in fit.covariances}
    adaptive = None
    if fit.adaptive:
        ends = adaptive_limits(fit, encoded, weights, level)
        adaptive = band(
            x, *(each if original else on_scale(fit, each) for each in (invert(fit, centre), *ends))
        )
    return (
        mean or {"classical": around(np.zeros(len(x)))},
        around(textbook_margins(fit, encoded, weights, level)),
        adaptive,
    )
