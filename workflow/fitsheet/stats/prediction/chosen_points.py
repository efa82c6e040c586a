"""Where to predict: at the author's points, or else at a few that describe the data."""

from collections.abc import Mapping
from math import prod

import numpy as np

from fitsheet.data.design import Design
from fitsheet.delimited import find_name
from fitsheet.errors import InputError, listing, suggestion
from fitsheet.results.base import Point
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.inference.points import (
    effect_first,
    encode_points,
    is_remote,
    levels_of,
    observed_quantiles,
    typical_point,
    unit_exposure,
)
from fitsheet.stats.prediction.intervals import weight_columns

LOW_MIDDLE_HIGH = (0.1, 0.5, 0.9)
MOST_CELLS = 24
MOST_LEVELS = 6


def read_point(design: Design, given: Mapping[str, str | float]) -> Point:
    """A point that the author gave in the data's own terms. It needs a value for every predictor."""
    needed = design.formula.inputs + design.formula.absorbed_columns
    allowed = list(dict.fromkeys(needed + weight_columns(design)))
    point: Point = {}
    for name, value in given.items():
        matches = find_name(name.strip("`"), allowed)
        if not matches:
            advice = f"{suggestion(name, allowed)} Give values in the data's own units."
            raise InputError(f"Cannot predict at '{name}', which is not a predictor. {advice}")
        column = allowed[matches[0]]
        point[column] = design.stored(column, value)
    absent = [name for name in dict.fromkeys(needed) if name not in point]
    if absent:
        raise InputError(f"A prediction needs a value for every predictor. Add {listing(absent)}.")
    return {name: point[name] for name in allowed if name in point}


def default_points(fit: Fit) -> list[Point]:
    """Every cell of a few categories, or else a low, middling and high value of the effect's predictor."""
    design = fit.design
    if design.absorbed:  # No level is more typical than another.
        return []
    typical = typical_point(design)
    predictors = effect_first(design)
    if not predictors:
        return [typical]
    if 0 < prod(len(levels_of(design, name)) for name in design.formula.predictors) <= MOST_CELLS:
        return [typical | cell for cell in _observed_cells(design)]

    leading = predictors[0]
    values = levels_of(design, leading)[:MOST_LEVELS] or observed_quantiles(design, leading, LOW_MIDDLE_HIGH)
    points = [typical | {leading: value} for value in dict.fromkeys(values)]
    # Typical values of predictors that move together may describe no real case.
    encoded = encode_points(design, points)
    if len(predictors) > 1 and (is_remote(fit, encoded).any() or np.isnan(encoded).any()):
        return [point | unit_exposure(design) for point in _real_cases(fit)]
    return points


def _observed_cells(design: Design) -> list[Point]:
    predictors = design.formula.predictors
    data = design.frame.data
    cells = data[predictors].drop_duplicates().sort_values(predictors)
    return design.points_in(data.index.get_indexer(cells.index).tolist(), predictors)


def _real_cases(fit: Fit) -> list[Point]:
    """The rows with a low, a middling and a high fitted value."""
    order = np.argsort(fit.fitted)
    rows = [order[int(share * (fit.n - 1))] for share in LOW_MIDDLE_HIGH]
    return fit.design.points_in(list(dict.fromkeys(rows)))
