"""Summaries of plain columns, as R's functions give them by default."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fitsheet.data.categories import in_order
from fitsheet.data.table import Floats, labels
from fitsheet.results.descriptive import Box, NumberSummary

# A whisker reaches at most this many lengths of its box.
WHISKER_REACH = 1.5
# As a share of a bin: how far past a break a value may lie by rounding error alone.
BREAK_FUZZ = 1e-7


def as_groups(values: NDArray[Any], levels: tuple[str, ...] = ()) -> pd.Categorical:
    """Return the group of each value. The groups are those that occur, in the order of any `levels`."""
    groups = pd.Categorical(labels(pd.Series(values, dtype=values.dtype)))
    if values.dtype != object:
        return groups
    present = list(groups.categories)
    is_declared = set(present) <= set(levels)
    return groups.set_categories(
        [level for level in levels if level in present] if is_declared else in_order(present)
    )


def cross_counts(rows: pd.Categorical, columns: pd.Categorical) -> list[list[int]]:
    """Count each combination of two categories, as R's table() does. A row that lacks either is left out."""
    is_complete = (rows.codes >= 0) & (columns.codes >= 0)
    shape = (len(rows.categories), len(columns.categories))
    cells = np.ravel_multi_index((rows.codes[is_complete], columns.codes[is_complete]), shape)
    return np.bincount(cells, minlength=math.prod(shape)).reshape(shape).tolist()


def summarise(values: Floats) -> NumberSummary:
    """Summarise numbers, none of which is missing. The quartiles are those of R's quantile()."""
    column = pd.Series(values)
    return NumberSummary(column.mean(), column.std(), *column.quantile([0.25, 0.5, 0.75]))


def box(values: Floats) -> Box:
    """Return what R's boxplot() draws, whose box runs between Tukey's hinges."""
    ordered = np.sort(values)
    half = (len(ordered) + 1) // 2
    lower, upper = np.median(ordered[:half]), np.median(ordered[-half:])
    reach = WHISKER_REACH * (upper - lower)
    is_inside = (lower - reach <= ordered) & (ordered <= upper + reach)
    inside = ordered[is_inside]
    marks = [inside[0], lower, np.median(ordered), upper, inside[-1]]
    return Box(list(map(float, marks)), np.unique(ordered[~is_inside]).tolist())


def histogram_breaks(values: Floats, bins: int | None = None) -> Floats:
    """Return round breaks for about so many bins, by default by Sturges's rule, as R's hist() does."""
    low, high = values.min(), values.max()
    cell = (high - low) / (bins or math.ceil(math.log2(len(values)) + 1)) or abs(high) or 1
    base = 10.0 ** math.floor(math.log10(cell))
    # R's pretty() moves on to the next round step beyond these multiples of the base.
    step = base * next((size for size, limit in ((10, 7), (5, 2.8), (2, 1.4)) if cell > limit * base), 1)
    first = math.floor(low / step + BREAK_FUZZ)
    last = math.ceil(high / step - BREAK_FUZZ)
    return np.arange(min(first, last - 1), last + 1) * step


def histogram_counts(values: Floats, breaks: Floats) -> list[int]:
    """Count the values in bins that hold their right ends, as R's do. The first holds both of its ends."""
    fuzz = BREAK_FUZZ * np.median(np.diff(breaks))
    bins = np.searchsorted(breaks[1:-1] + fuzz, values)
    return np.bincount(bins, minlength=len(breaks) - 1).tolist()
