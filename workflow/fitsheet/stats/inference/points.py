"""Points in the space of the predictors. A point holds its values as the model's frame does."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fitsheet.data.design import Design
from fitsheet.data.evaluate import Rows
from fitsheet.data.table import Floats
from fitsheet.data.variables import Variable
from fitsheet.families import FAMILIES
from fitsheet.formula.expression import Call, Name, names
from fitsheet.formula.terms import reads
from fitsheet.results.base import Point
from fitsheet.stats.descriptive.arrays import two_values_of
from fitsheet.stats.estimation.fit import Fit

# A column that is longer than this is sorted once, and evenly spaced values then stand for all in a quantile.
QUANTILE_ROWS = 200_000
THINNED_ROWS = 20_000
_THINNED: WeakKeyDictionary[Design, dict[str, Floats]] = WeakKeyDictionary()


def observed_quantiles(design: Design, name: str, shares: Sequence[float]) -> list[float]:
    """Quantiles of a column that are themselves values in the data."""
    values = design.frame.coded(name)
    if len(values) > QUANTILE_ROWS:
        thinned = _THINNED.setdefault(design, {})
        if name not in thinned:
            thinned[name] = np.sort(values)[np.linspace(0, len(values) - 1, THINNED_ROWS + 1).astype(int)]
        values = thinned[name]
    return np.quantile(values, shares, method="inverted_cdf").tolist()


def observed_median(design: Design, name: str) -> float:
    """The median of a column, taken as a value in the data."""
    return observed_quantiles(design, name, [0.5])[0]


def observed_range(design: Design, name: str) -> tuple[float, float]:
    """The lowest and the highest value of a column."""
    values = design.frame.coded(name)
    return float(values.min()), float(values.max())


def levels_of(design: Design, name: str) -> Sequence[float | str]:
    """The levels of a predictor that has any, even if it is only compared or is coded as 0 and 1."""
    category = design.categories(name)
    if category:
        return category.keys
    values = design.frame.column(name)
    if isinstance(values, pd.Categorical):
        return values.remove_unused_categories().categories.tolist()
    extremes = two_values_of(values)
    return extremes if extremes == [0, 1] else ()


def as_category(design: Design, name: str) -> Variable | None:
    """The category that a predictor is, or that it stands for if it is coded as 0 and 1."""
    category = design.categories(name)
    if not category and design.frame.kind(name) == "number" and levels_of(design, name):
        return Variable(Name(name), keys=(0.0, 1.0), levels=("0", "1"))
    return category


def groups_of(design: Design, name: str) -> Sequence[float | str]:
    """A predictor's levels, or its two values if it is a number that has no others."""
    return levels_of(design, name) or two_values_of(design.frame.coded(name))


def interacting_with(design: Design, name: str) -> list[str]:
    """The predictors that share a term with this one, categories first."""
    shared = set()
    for term in design.formula.terms:
        if len(term) > 1 and name in reads(term):
            shared |= reads(term)
    for variable in design.uses[name]:
        shared.update(names(variable.expression))
    others = [other for other in design.formula.predictors if other in shared and other != name]
    return sorted(others, key=lambda other: not design.categories(other))


def effect_first(design: Design) -> list[str]:
    """The predictors that the report is about, and then the controls, each in the order of the formula."""
    predictors = design.formula.predictors
    in_effects = [name for columns in design.frame.effects for name in predictors if name in columns]
    return list(dict.fromkeys(in_effects + predictors))


def typical_point(design: Design) -> Point:
    """The median of each number and the commonest level of each category."""
    data = design.frame.data
    point: Point = {}
    for name in design.formula.inputs:
        point[name] = data[name].mode().iloc[0] if levels_of(design, name) else observed_median(design, name)
    # Where some cells are empty, the levels must occur together.
    in_cells = {name for term in design.cells for name in reads(term)}
    together = [name for name in design.formula.predictors if name in in_cells and levels_of(design, name)]
    if together:
        point |= zip(together, data[together].value_counts().index[0], strict=True)
    return point | unit_exposure(design)


def unit_exposure(design: Design) -> dict[str, float]:
    """The power of ten that rates are per, for each column whose logarithm is the offset of a rate."""
    if not FAMILIES[design.family].is_rate:
        return {}
    return {
        name: 10.0 ** round(np.log10(observed_median(design, name)))
        for name in design.formula.exposures
        if Call("log", (Name(name),)) in design.formula.offsets
    }


def encode_points(design: Design, points: Sequence[Point]) -> Floats:
    """The rows of the design matrix for some points."""
    return design.encode(design.rows_at(points))


def linear_predictor(fit: Fit, rows: Rows) -> tuple[Floats, Floats]:
    """The rows of the design matrix for some new rows, and their fitted values on the model's scale."""
    encoded = fit.design.encode(rows)
    return encoded, encoded @ fit.coefficients + fit.design.offset_at(rows)


def is_remote(fit: Fit, encoded: Floats) -> NDArray[np.bool_]:
    """Whether each point is further from the centre of the data than any row.

    It can be so while each of its values is within range.
    """
    with np.errstate(all="ignore"):
        leverage = np.sum((encoded @ fit.inverse) ** 2, axis=1)
    return leverage > fit.largest_unweighted_leverage * (1 + 1e-9)
