"""Splitting rows into fifths, and taking a repeatable sample of them."""

import numpy as np
from numpy.typing import NDArray

from fitsheet.data.model_frame import ModelFrame
from fitsheet.data.table import Floats

QUINTILES = (0.2, 0.4, 0.6, 0.8)
SAMPLE_SIZE = 60_000


def fifths(values: Floats) -> NDArray[np.int8]:
    """Each row's fifth, from 0 to 4. Ties stay together, so fifths can be unequal or empty."""
    group = np.zeros(len(values), dtype=np.int8)
    for edge in np.quantile(values, QUINTILES):
        group += values > edge
    return group


def sample_rows(frame: ModelFrame, size: int = SAMPLE_SIZE) -> NDArray[np.intp]:
    """The positions of all the rows or of `size` of them, chosen and ordered by a hash of their values."""
    n = len(frame)
    if n <= size:
        return frame.shuffled
    # Even steps through the hashes give rows that are equal their due share of the sample.
    steps = (2 * np.arange(size) + 1) * n // (2 * size)
    return frame.shuffled[steps]
