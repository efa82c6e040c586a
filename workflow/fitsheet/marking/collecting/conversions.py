"""Recognise what a spreadsheet has made of typed text: 1/2 as a date, 0042 as 42, or -x as an error."""

import re
from contextlib import suppress
from decimal import Decimal, InvalidOperation

# A day and a month, in an order that depends on the spreadsheet's language.
Date = tuple[int, int]

# The first letters of each month in English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTHS = (
    "jan|ene|gen",
    "feb|fév|fev",
    "mar|mär|mrz|mrt",
    "apr|avr|abr",
    "may|mai|mag|mei",
    "jun|juin|giu",
    "jul|juil|lug",
    "aug|aoû|ago",
    "sep|set",
    "oct|okt|ott|out",
    "nov",
    "dec|dez|déc|dic",
)
_MONTH = rf"(?P<name>{'|'.join(_MONTHS)})(?:[uvrtsyei]|uary|ruary|ch|il|ust|tember|ober|ember)?\.?"
_DATES = [
    re.compile(pattern)
    for pattern in (
        r"\d{4}[-/](?P<one>\d\d?)[-/](?P<other>\d\d?)(?:[t ][\d:.]+)?",
        r"(?P<one>\d\d?)(?P<mark>[-/.])(?P<other>\d\d?)(?P=mark)(?:\d\d|\d{4})(?: [\d:]+)?",
        rf"(?P<one>\d\d?)[-/. ]+{_MONTH}(?:[-/ ]\d{{2,4}})?",
        rf"{_MONTH}[-/ ](?P<one>\d\d?)",
    )
]
_TIME = re.compile(r"-?\d+:\d\d:\d\d(?:\.\d+)?(?: [AP]M)?")
_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A|Err:\d{3}|#{3,}")
_THOUSANDS = re.compile(r"-?[1-9][0-9]{3,5}")
# As a long number is shown, and then saved.
_POWER_OF_TEN = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)


def day_and_month(cell: str) -> Date | None:
    """Return the two numbers of a date as a spreadsheet saves it, in no certain order, or else None."""
    for pattern in _DATES:
        match = pattern.fullmatch(cell.lower())
        if match and "name" in pattern.groupindex:
            name = match["name"]
            month = next(number for number, names in enumerate(_MONTHS, 1) if name in names.split("|"))
            return month, int(match["one"])
        if match:
            return int(match["one"]), int(match["other"])
    return None


def converted_to(cell: str) -> str:
    """Return "a date", "a time" or "an error" if the cell has the look of one, or else ""."""
    if day_and_month(cell):
        return "a date"
    if _TIME.fullmatch(cell):
        return "a time"
    return "an error" if _ERROR.fullmatch(cell) else ""


def with_lost_point(cell: str) -> float | None:
    """Return 4.002 for 4002, which a spreadsheet makes of it where a point separates thousands."""
    return int(cell) / 1000 if _THOUSANDS.fullmatch(cell) else None


def has_lost_digits(cell: str) -> bool:
    """Say whether a cell is a long number that has been shortened, as in 1.23457E+11."""
    return bool(_POWER_OF_TEN.fullmatch(cell))


def is_same_number(cell: str, name: str) -> bool:
    """Say whether a cell is what becomes of a name that reads as a number, as 1e-1 becomes 1.00E-01."""
    with suppress(InvalidOperation):
        return Decimal(cell.replace(",", ".")) == Decimal(name)
    return False
