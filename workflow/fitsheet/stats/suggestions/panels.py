"""Units that are measured once on each occasion: a panel, repeated measures, or subjects by items."""

import numpy as np
import pandas as pd

from fitsheet.stats.descriptive.arrays import Codes
from fitsheet.stats.suggestions.units import Units

# Chance must be expected to put this many pairs of rows in one unit and occasion, and they must be this rare.
FEWEST_EXPECTED_PAIRS = 4
MOST_SHARED = 0.05
# The units with the lowest labels stand for all, up to about this many rows.
ROWS_TO_COMPARE = 2000


def occasions_of(units: Units, columns: dict[str, pd.Series], least_filled: float = 0) -> str | None:
    """The first of `columns` at each value of which a unit occurs just once, if that cannot be chance.

    The average unit must occur at the share `least_filled` of those values.
    """
    compared = max(2, int(np.searchsorted(np.cumsum(units.sizes), ROWS_TO_COMPARE)))
    rows = np.flatnonzero((units.codes >= 0) & (units.codes < compared))
    for name, column in columns.items():
        occasions = pd.factorize(column.array[rows])[0]
        is_known = occasions >= 0
        is_filled = units.sizes.mean() >= least_filled * (occasions.max() + 1)
        if (
            name != units.name
            and is_filled
            and _occurs_once(units.codes[rows][is_known], occasions[is_known])
        ):
            return name
    return None


def _occurs_once(units: Codes, occasions: Codes) -> bool:
    if len(units) < 2:
        return False
    all_pairs = len(units) * (len(units) - 1) / 2
    expected = _pairs_within(units) * _pairs_within(occasions) / all_pairs
    if expected < FEWEST_EXPECTED_PAIRS:
        return False
    return _pairs_within(units * (occasions.max() + 1) + occasions) <= MOST_SHARED * expected


def _pairs_within(groups: Codes) -> float:
    sizes = np.unique(groups, return_counts=True)[1]
    return float(sizes @ (sizes - 1) / 2)
