"""Guesses at whether a column is a time, a measure or a unit's label, as far as its name and values tell."""

import re

import numpy as np
import pandas as pd

from fitsheet.data.screening import NAMES_A_TIME
from fitsheet.data.table import Floats
from fitsheet.stats.descriptive.arrays import Codes, lag_one

_UNITS = (
    "subject|participant|patient|person|cluster|site|school|classroom|clinic|hospital|centre|center|firm|batch"
    "|block|plot|litter|household|village|county|district|state|country"
)
NAMES_A_UNIT = re.compile(rf"(?i:(^|[\W_])id|({_UNITS})[\W_]?(id|no|nr|num|number|code|name)?)$|[a-z]I[Dd]$")
FIRST_YEAR = 1500
LAST_YEAR = 2100
# Values are evenly spaced if this share of their gaps are within this share of the median gap.
EVEN_GAPS = 0.8
GAP_TOLERANCE = 0.2
# A measure's histogram has a peak this many times its 10th percentile, and neighbouring bars are alike.
PEAK_RATIO = 4
SMOOTH_CORRELATION = 0.4


def is_time(name: str, column: pd.Series) -> bool:
    """Whether a column holds dates or years, or is named as a time."""
    if column.dtype.kind == "M" or NAMES_A_TIME.search(name):
        return True
    return column.dtype.kind == "f" and not NAMES_A_UNIT.search(name) and are_years(column.to_numpy())


def are_years(values: Floats) -> bool:
    """Whether they are the years of a series or a panel, in which every year has about as many rows."""
    is_in_range = values.min() >= FIRST_YEAR and values.max() <= LAST_YEAR
    if not is_in_range or not are_evenly_spaced(values):
        return False
    sizes = np.unique(values, return_counts=True)[1]
    return bool(sizes.std() <= 0.5 * sizes.mean())


def are_evenly_spaced(values: Floats) -> bool:
    """Whether most of the gaps between the distinct values are about the same."""
    gaps = np.diff(np.unique(values))
    return len(gaps) > 1 and bool(np.mean(np.abs(gaps / np.median(gaps) - 1) < GAP_TOLERANCE) >= EVEN_GAPS)


def is_histogram(counts: Codes) -> bool:
    """Whether counts, in order of value, rise and fall smoothly, as an age's do and an id's do not."""
    if counts.max() < PEAK_RATIO * np.quantile(counts, 0.1):
        return False
    logs = np.log(counts)
    return turns(counts.astype(float)) <= 1 or lag_one(logs - logs.mean()) > SMOOTH_CORRELATION


def turns(values: Floats) -> int:
    """How often a sequence changes between rising and falling."""
    steps = np.sign(np.diff(values))
    return int(np.count_nonzero(np.diff(steps[steps != 0])))
