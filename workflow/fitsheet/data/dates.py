"""Dates as people write them, as days since 1970."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import partial

import numpy as np
from numpy.typing import NDArray

from fitsheet.formatting import EPOCH

LOOKS_LIKE_A_DATE = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d|\d{4}-\d\d$|\d\d?[-/.]\d\d?[-/.]\d\d|\d\d?[- ][A-Za-z]{3,9},?[- ]\d\d|"
    r"[A-Za-z]{3,9} \d\d?,? \d{4}"
)
_DAYS = [
    *(f"%Y{gap}%m{gap}%d" for gap in "-/."),
    *(f"%d{gap}%m{gap}%Y" for gap in "-/."),
    *(f"%m{gap}%d{gap}%Y" for gap in "-/"),
    *("%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d-%b-%y", "%d-%b-%Y", "%Y-%m"),
    *(
        layout.replace("%b", month)
        for month in ("%b", "%B")
        for layout in ("%d %b %Y", "%b %d, %Y", "%b %d %Y")
    ),
]
_FORMATS = [day + time for day in _DAYS for time in ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")]
SPREADSHEET_1970 = 25_569
Parser = Callable[[str], datetime]
_NAMED_AS_DATE = re.compile(r"(?i:(?<![a-z])date(?![a-z]))|[a-z]Date")


def _parse_as(layout: str, text: str) -> datetime:
    return datetime.strptime(text, layout)


def days(text: str, parser: Parser = datetime.fromisoformat) -> float:
    try:
        moment = parser(text)
    except (ValueError, re.error):
        return np.nan
    if moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return (moment - EPOCH).total_seconds() / 86_400


def read_dates(texts: Sequence[str], declared: str | None) -> list[NDArray[np.float64]]:
    """The different readings that fit the most texts. More than one means that day and month are in doubt."""
    sample = [text for text in texts[:20] if LOOKS_LIKE_A_DATE.match(text)]
    parsers: list[Parser] = [datetime.fromisoformat, *(partial(_parse_as, layout) for layout in _FORMATS)]
    if declared and any(np.isfinite(days(text, partial(_parse_as, declared))) for text in texts[:20]):
        parsers, sample = [partial(_parse_as, declared)], list(texts[:20])
    readings: list[NDArray[np.float64]] = []
    for parser in parsers:
        if any(np.isfinite(days(text, parser)) for text in sample[:: 1 if len(parsers) == 1 else 7]):
            reading = np.array([days(text, parser) for text in texts])
            if parser == datetime.fromisoformat and np.isfinite(reading).all():
                return [reading]
            if not any(np.array_equal(reading, other, equal_nan=True) for other in readings):
                readings.append(reading)
    most = max((np.isfinite(reading).sum() for reading in readings), default=0)
    return [reading for reading in readings if np.isfinite(reading).sum() == most]


def numbered_days(name: str, values: NDArray[np.float64]) -> NDArray[np.float64] | None:
    """A column named as a date that holds 20240131, or a spreadsheet's serial numbers such as 45322."""
    if not _NAMED_AS_DATE.search(name) or np.isnan(values).all():
        return None
    if np.nanmin(values) >= 10_000 and np.nanmax(values) <= 80_000:
        return values - SPREADSHEET_1970
    distinct, position = np.unique(values, return_inverse=True)
    if not 18_000_101 <= np.nanmin(values) <= np.nanmax(values) <= 22_001_231:
        return None
    read = np.array([days(f"{value:.0f}") for value in distinct])
    return read[position] if np.array_equal(np.isnan(read), np.isnan(distinct)) else None
