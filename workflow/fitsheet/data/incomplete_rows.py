"""An account of the rows that lack a value, by group of the effect."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fitsheet.data.evaluate import Rows
from fitsheet.data.table import label
from fitsheet.results.source import MissingInGroup, MissingRows

MOST_GROUPS = 6
# Two groups lose rows unevenly if their shares differ by this much, and by this many standard errors.
UNEVEN_GAP = 0.1
UNEVEN_Z = 2.5


def missing_rows(
    rows: Rows, effect_columns: Iterable[str], is_wanted: NDArray[np.bool_], is_complete: NDArray[np.bool_]
) -> MissingRows:
    """Count the wanted rows that are not complete, in all and in each group that the effect compares."""
    is_lost = pd.Series(~is_complete, rows.data.index)[is_wanted]
    missing = MissingRows(rows=int(is_lost.sum()), total=len(is_lost))
    for name in effect_columns:
        column = rows.data[name][is_wanted]
        is_category = isinstance(column.dtype, pd.CategoricalDtype)
        if name in rows.timelines or not 2 <= column.nunique() <= (MOST_GROUPS if is_category else 2):
            continue
        counts = is_lost.groupby(column, observed=True).agg(["size", "sum"])
        missing.column = name
        missing.groups = [
            MissingInGroup(level=label(level), total=total, rows=lost)
            for level, total, lost in counts.itertuples()
        ]
        missing.is_uneven = _is_uneven(missing.groups)
        break
    return missing


def _is_uneven(groups: list[MissingInGroup]) -> bool:
    totals = np.array([group.total for group in groups])
    shares = np.array([group.rows for group in groups]) / totals
    pooled = shares @ totals / totals.sum()
    gaps = np.abs(np.subtract.outer(shares, shares))
    errors = np.sqrt(pooled * (1 - pooled) * np.add.outer(1 / totals, 1 / totals))
    return bool(np.any((gaps >= UNEVEN_GAP) & (gaps >= UNEVEN_Z * errors)))
