"""Dates, months and quarters as people write them."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fitsheet.data.categories import MONTHS
from fitsheet.timeline import DAY, EPOCH, MONTHS_IN, Period, Timeline

LOOKS_LIKE_A_DATE = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d|\d\d?[-/.]\d\d?[-/.]\d\d|\d\d?[- ]?[A-Za-z]{3,9},?[- ]?\d\d|"
    r"(?:[A-Za-z]{3,9},? )?[A-Za-z]{3,9} \d\d?,? \d{4}|[A-Za-z]{3,9},? \d\d? [A-Za-z]{3,9} \d{4}"
)
ISO = "ISO8601"
_DAYS = [
    *(f"%Y{gap}%m{gap}%d" for gap in "-/."),
    *(f"%d{gap}%m{gap}%Y" for gap in "-/."),
    *(f"%m{gap}%d{gap}%Y" for gap in "-/"),
    *("%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d-%b-%y", "%d-%b-%Y", "%d%b%Y"),
    *("%d %b %Y", "%b %d, %Y", "%b %d %Y", "%d %B %Y", "%B %d, %Y", "%B %d %Y"),
]
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p", " %H:%M:%S.%f")
_WEEKDAY = r"^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? "
_ZONE = r"(?<=[\dMm]) (?:(?:GMT|UTC)(?:(?P<hours>[-+]\d\d?):?(?P<minutes>\d\d)?)?|(?P<name>[A-Z]{1,3}T))$"
# Hours ahead of UTC. Any other name counts as the local time that it is.
_ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1}
_ZONES |= {"CEST": 2, "BST": 1, "EET": 2, "EEST": 3, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}
_YEAR = r"(?P<year>(?:1[5-9]|2[01])\d\d)"
_PERIODS: list[tuple[Period, str]] = [
    ("quarter", rf"{_YEAR}[-/ :.]?[Qq](?P<part>[1-4])"),
    ("quarter", rf"[Qq](?P<part>[1-4])[-/ ]?{_YEAR}"),
    ("quarter", r"[Qq](?P<part>[1-4])[-/ ]'?(?P<year>\d\d)"),
    ("quarter", r"(?P<part>[1-4])Q ?(?P<year>\d\d|\d{4})"),
    ("month", rf"{_YEAR}(?:[-/]|[- ]?[Mm])(?P<part>\d\d?)"),
    ("month", rf"(?P<part>\d\d?)[-/]{_YEAR}"),
    ("month", rf"{_YEAR}[-/ ](?P<part>[A-Za-z]{{3,9}})"),
    ("month", r"(?P<part>[A-Za-z]{3,9})\.?,?[-/ ]'?(?P<year>\d\d|\d{4})"),
]
_PARTS = dict(MONTHS)
_PARTS |= {f"{number:0{width}}": number for number in range(1, 13) for width in (1, 2)}
_NAMED_AS_DATE = re.compile(r"(?i:(?<![a-z])(date|day|datum|fecha|timestamp)(?![a-z]))|[a-z]Date")
SPREADSHEET_1970 = 25_569


def parse_dates(texts: pd.Series, layout: str = ISO) -> pd.Series:
    """Moments in UTC, missing where a text does not fit."""
    # pandas would read "today" from the clock, and a bare year as its first day.
    texts = texts.where(texts.str.contains(r"\d.{4}" if layout == ISO else r"\d"))
    return in_utc(pd.to_datetime(texts, format=layout, errors="coerce", utc=True))


def in_utc(moments: pd.Series) -> pd.Series:
    return pd.to_datetime(moments, utc=True).dt.tz_localize(None).dt.as_unit("us")


def to_counts(moments: pd.Series, period: Period = "day") -> NDArray[np.float64]:
    """Periods since 1970."""
    if period == "day":
        return (moments - EPOCH).dt.total_seconds().to_numpy() / DAY
    months = (moments.dt.year - EPOCH.year) * 12 + moments.dt.month - 1
    return months.to_numpy(float) // MONTHS_IN[period]


def from_counts(counts: NDArray[np.float64], timeline: Timeline) -> pd.Series:
    """The moments, to the second, or the first days of the periods."""
    if timeline.period == "day":
        return pd.Series(np.round((counts + timeline.origin) * DAY).astype("datetime64[s]")).dt.as_unit("us")
    months = np.round(counts + timeline.origin) * MONTHS_IN[timeline.period]
    return pd.Series(months.astype("datetime64[M]").astype("datetime64[us]"))


def read_periods(texts: pd.Series) -> tuple[Period, pd.Series] | None:
    """Months or quarters as their first days, if most of the texts are such."""
    for period, pattern in _PERIODS:
        if texts[:20].str.fullmatch(pattern).mean() < 0.5:
            continue
        found = texts.str.extract(f"^{pattern}$")
        year, part = found["year"].astype(float), found["part"].str.lower().map(_PARTS).astype(float)
        is_span = (found["part"] == (year + 1).map("{:.0f}".format).str[2:]).all()  # as in 2009-10
        # Jan-23 is a day if the number runs and the month stays.
        is_day = year.max() <= 31 and (year.diff().abs() > 0).sum() > (part.diff().abs() > 0).sum() + 1
        if part.notna().mean() < 0.5 or (is_span and len(texts) > 1) or (is_day and period == "month"):
            return None
        year = year.where(year > 99, year + np.where(year < 69, 2000, 1900))
        counts = (year - EPOCH.year) * 12 / MONTHS_IN[period] + part - 1
        return period, from_counts(counts.to_numpy(), Timeline(period))
    return None


def read_dates(texts: pd.Series, declared: str | None) -> list[pd.Series]:
    """The different readings that fit the most texts. More than one means that day and month are in doubt."""
    if declared and parse_dates(texts[:20], declared).notna().any():
        return [parse_dates(texts, declared)]
    if not texts[:20].str.match(LOOKS_LIKE_A_DATE.pattern).mean() >= 0.5:
        return []
    if (plain := parse_dates(texts[:20])).notna().all() and (plain := parse_dates(texts)).notna().all():
        return [plain]
    texts, ahead = _without_zones(texts)
    sample = texts[:20][texts[:20].str.match(LOOKS_LIKE_A_DATE.pattern)]
    readings: list[pd.Series] = []
    for day in (ISO, *_DAYS):
        # A spreadsheet leaves out midnight, so one column may hold several layouts of one day.
        layouts = [ISO] if day == ISO else [day + time for time in _TIMES]
        if not any(parse_dates(sample.str.split(r" \d\d?:").str[0], layouts[0]).notna()):
            continue
        reading = parse_dates(texts, layouts[0])
        for layout in layouts[1:]:
            reading = reading.fillna(parse_dates(texts[reading.isna()], layout))
        if not any(map((reading := reading - ahead).equals, readings)):
            readings.append(reading)
    most = max((reading.count() for reading in readings), default=0)
    return [reading for reading in readings if reading.count() == most > 0]


def _without_zones(texts: pd.Series) -> tuple[pd.Series, pd.Series | pd.Timedelta]:
    """Timestamps as forms write them, less their weekday and zone, and how far they are ahead of UTC."""
    texts = texts.str.replace("[\u202f\u00a0]", " ", regex=True).str.replace(_WEEKDAY, "", regex=True)
    texts = texts.str.replace(r"(,| at) (\d\d?:)", r" \2", regex=True)
    if not texts[:20].str.contains("(?:GMT|UTC|T$)").any():
        return texts, pd.Timedelta(0)
    zones = texts.str.extract(_ZONE)
    hours = zones["hours"].astype(float).fillna(zones["name"].map(_ZONES).astype(float)).fillna(0)
    minutes = 60 * hours + np.sign(hours) * zones["minutes"].astype(float).fillna(0)
    return texts.str.replace(re.compile(_ZONE), "", regex=True), pd.to_timedelta(minutes, "min").dt.as_unit(
        "us"
    )


def numbered_dates(name: str, values: pd.Series) -> pd.Series | None:
    """A column named as a date that holds 20240131, or a spreadsheet's serial numbers such as 45322."""
    if not _NAMED_AS_DATE.search(name):
        return None
    if values.min() >= 10_000 and values.max() <= 80_000:
        return from_counts(values.to_numpy() - SPREADSHEET_1970, Timeline())
    if not 18_000_101 <= values.min() <= values.max() <= 22_001_231:
        return None
    moments = parse_dates(values.round().astype("Int64").astype(str), "%Y%m%d")
    return moments if moments.count() == values.count() else None
