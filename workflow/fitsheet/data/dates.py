"""Dates as people write them."""

import re

import numpy as np
import pandas as pd

from fitsheet import formatting as fmt
from fitsheet.data.table import Floats

LOOKS_LIKE_A_DATE = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d|\d{4}-\d\d$|\d\d?[-/.]\d\d?[-/.]\d\d|\d\d?[- ][A-Za-z]{3,9},?[- ]\d\d|"
    r"[A-Za-z]{3,9} \d\d?,? \d{4}"
)
ISO = "ISO8601"
_DAYS = [
    *(f"%Y{gap}%m{gap}%d" for gap in "-/."),
    *(f"%d{gap}%m{gap}%Y" for gap in "-/."),
    *(f"%m{gap}%d{gap}%Y" for gap in "-/"),
    *("%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d-%b-%y", "%d-%b-%Y", "%Y-%m"),
    *("%d %b %Y", "%b %d, %Y", "%b %d %Y", "%d %B %Y", "%B %d, %Y", "%B %d %Y"),
]
_FORMATS = [day + time for day in _DAYS for time in ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")]
_NAMED_AS_DATE = re.compile(r"(?i:(?<![a-z])date(?![a-z]))|[a-z]Date")
SPREADSHEET_1970 = 25_569


def parse_dates(texts: pd.Series, layout: str = ISO) -> pd.Series:
    """Moments in UTC, missing where a text does not fit."""
    # pandas would read "today" from the clock, and a bare year as its first day.
    texts = texts.where(texts.str.contains(r"\d.{4}" if layout == ISO else r"\d"))
    return in_utc(pd.to_datetime(texts, format=layout, errors="coerce", utc=True))


def in_utc(moments: pd.Series) -> pd.Series:
    return pd.to_datetime(moments, utc=True).dt.tz_localize(None).dt.as_unit("us")


def to_days(moments: pd.Series) -> Floats:
    """Days since 1970."""
    return (moments - fmt.EPOCH).dt.total_seconds().to_numpy() / fmt.DAY


def from_days(days: Floats) -> pd.Series:
    """The inverse of `to_days`, to the second."""
    return pd.Series(np.round(days * fmt.DAY).astype("datetime64[s]")).dt.as_unit("us")


def read_dates(texts: pd.Series, declared: str | None) -> list[pd.Series]:
    """The different readings that fit the most texts. More than one means that day and month are in doubt."""
    if declared and parse_dates(texts[:20], declared).notna().any():
        return [parse_dates(texts, declared)]
    sample = texts[:20][texts[:20].str.match(LOOKS_LIKE_A_DATE.pattern)]
    readings: list[pd.Series] = []
    for layout in (ISO, *_FORMATS) if len(sample) else ():
        if pd.to_datetime(sample, format=layout, errors="coerce", utc=True).notna().any():
            reading = parse_dates(texts, layout)
            if layout == ISO and reading.notna().all():
                return [reading]
            if not any(map(reading.equals, readings)):
                readings.append(reading)
    most = max((reading.count() for reading in readings), default=0)
    return [reading for reading in readings if reading.count() == most]


def numbered_dates(name: str, values: pd.Series) -> pd.Series | None:
    """A column named as a date that holds 20240131, or a spreadsheet's serial numbers such as 45322."""
    if not _NAMED_AS_DATE.search(name):
        return None
    if values.min() >= 10_000 and values.max() <= 80_000:
        return from_days(values.to_numpy() - SPREADSHEET_1970)
    if not 18_000_101 <= values.min() <= values.max() <= 22_001_231:
        return None
    moments = parse_dates(values.round().astype("Int64").astype(str), "%Y%m%d")
    return moments if moments.count() == values.count() else None
