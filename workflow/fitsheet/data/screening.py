"""Which columns are worth searching for related rows: those whose values repeat, and times."""

import re

import pandas as pd

from fitsheet.results.source import Source

NAMES_A_TIME = re.compile(
    r"(?i)(^|[\W_])(year|yr|date|time|timestamp|day|week|month|quarter|period|wave)$|^t$"
)
MOST_SCREENED_COLUMNS = 200
MOST_SCREENED_CELLS = 100_000_000
# A column may label groups if its distinct values are within either of these limits.
_MOST_DISTINCT_SHARE = 0.75
_MOST_DISTINCT_VALUES = 600


def may_relate(name: str, column: pd.Series) -> bool:
    """Return whether a column could be a time, or could label groups of rows."""
    if column.dtype.kind == "M" or NAMES_A_TIME.search(name):
        return True
    # The first rows usually show a fraction, which saves a pass over a long column.
    if column.dtype.kind == "f" and (has_fractions(column.head(100)) or has_fractions(column)):
        return False
    return bool(column.nunique() <= max(_MOST_DISTINCT_SHARE * len(column), _MOST_DISTINCT_VALUES))


def has_fractions(column: pd.Series) -> bool:
    """Return whether any value of a column of numbers is not whole."""
    return bool((column.dropna() % 1).any())


def screened_columns(source: Source) -> list[str]:
    """Return the names of the columns to search. If there are too many, numbers are left out first."""
    candidates = [info for info in source.columns if info.may_relate]
    candidates.sort(key=lambda info: (info.kind == "number", info.name))
    most = min(MOST_SCREENED_COLUMNS, MOST_SCREENED_CELLS // source.rows)
    return [info.name for info in candidates[:most]]
