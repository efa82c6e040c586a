"""What a model's figures show."""

import numpy as np

from fitsheet.data.table import Floats
from fitsheet.formula.expression import Name, names, show
from fitsheet.formula.terms import unscale
from fitsheet.results.fit import Predictor
from fitsheet.results.plots import Band, PlotData, Relation, Series
from fitsheet.stats.binning import band, cloud, shape, smoother
from fitsheet.stats.effects import partners
from fitsheet.stats.inference import critical_t
from fitsheet.stats.least_squares import Fit, blocks
from fitsheet.stats.predict import new_weights, typical_point
from fitsheet.stats.scales import invert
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
    design, columns = fit.design, fit.design.frame.columns
    category, values = design.categories(name), columns[name].values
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
        {other: np.array([value]) for other, value in typical_point(design).items() if other not in free}
        if others
        else {}
    )

    def position(stored: Floats) -> Floats:
        if category:
            order = np.argsort(category.keys)
            return order[np.searchsorted(np.array(category.keys)[order], stored)].astype(float)
        return axis.values(design.frame_at({name: stored})) if axis else stored

    response = design.original_y if original else _adjusted(fit, free, held)
    x, series = position(values), []
    for index, key in enumerate(groups.keys if groups else [0.0]):
        rows = columns[free[1]].values == key if groups else slice(None)
        low, high = values[rows].min(), values[rows].max()
        grid = (
            np.array(category.keys) if category else (np.geomspace if low > 0 else np.linspace)(low, high, 40)
        )
        grid = grid if category else np.union1d(grid, np.linspace(low, high, 25))
        at = held | {name: grid} | ({free[1]: np.array([key])} if groups else {})
        mean, robust, individual = _bands(fit, at, position(grid), level, original)
        # Golden-ratio steps spread the rows of a category sideways without a random number.
        dodge = (np.arange(len(x[rows])) * 0.618034 % 1 - 0.5) * 0.5 if category else 0
        points = cloud(x[rows] + dodge, response[rows])
        series.append(
            Series(
                level=groups.levels[index] if groups else None,
                cloud=points,
                mean=mean,
                mean_hc3=robust,
                individual=individual,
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


def _adjusted(fit: Fit, free: list[str], held: dict[str, Floats]) -> Floats:
    """Partial residuals: each response as it would be with the `held` predictors at those values."""
    design = fit.design
    if not held:
        return design.y
    adjusted = fit.raw_residuals
    for rows in blocks(fit.n, fit.p):
        at = held | {name: design.frame.columns[name].values[rows] for name in free}
        adjusted[rows] += design.encode(design.frame_at(at), len(adjusted[rows])) @ fit.coefficients
    return adjusted


def _bands(
    fit: Fit, at: dict[str, Floats], x: Floats, level: float, original: bool
) -> tuple[Band, Band, Band]:
    rows = fit.design.encode(fit.design.frame_at(at), len(x))
    centre, reach = rows @ fit.coefficients, critical_t(level, fit.df)
    classical, robust = fit.standard_errors(rows)
    with np.errstate(all="ignore"):
        individual = np.hypot(classical, fit.sigma / np.sqrt(new_weights(fit.design, at)[0]))

    def around(errors: Floats) -> Band:
        lines = (centre, centre - reach * errors, centre + reach * errors)
        return band(x, *(invert(fit, line) if original else line for line in lines))

    return around(classical), around(classical if robust is None else robust), around(individual)
