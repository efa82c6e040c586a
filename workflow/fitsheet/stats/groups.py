"""Splitting rows by rank."""

import numpy as np
from numpy.typing import NDArray

from fitsheet.data.table import Floats

FIFTHS = (0.2, 0.4, 0.6, 0.8)


def fifths(values: Floats) -> NDArray[np.int8]:
    """Each row's fifth, from 0 to 4. Ties stay together, so fifths can be unequal or empty."""
    group = np.zeros(len(values), dtype=np.int8)
    for edge in np.quantile(values, FIFTHS):
        group += values > edge
    return group


def mean_ranks(values: Floats) -> NDArray[np.float32]:
    """Ranks in single precision, which is ample for a correlation and halves the memory."""
    order = np.argsort(values)
    ordered = values[order]
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1])).astype(np.int32)
    del ordered
    sizes = np.diff(starts, append=np.int32(len(values)))
    ranks = np.empty(len(values), dtype=np.float32)
    ranks[order] = np.repeat((starts + (sizes + 1) / 2).astype(np.float32), sizes)
    return ranks
