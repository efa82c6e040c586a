"""Labels: which of them only look like numbers, the order that they come in, and their misspellings."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from itertools import pairwise

from fitsheet.data.markers import MEASURES, UNIT


def _numbered(names: str) -> dict[str, int]:
    return {name[:length]: index + 1 for index, name in enumerate(names.split()) for length in (3, 4, 9)}


MONTHS = _numbered("january february march april may june july august september october november december")
_WEEKDAYS = _numbered("monday tuesday wednesday thursday friday saturday sunday")
_AMOUNT = r"[$€£]?(\d[\d,]*(?:\.\d+)?)(k|K)?"
_BAND = re.compile(
    rf"(?i)(?:[(\[]?{_AMOUNT}%? ?(?:[-–—]|to|, ) ?{_AMOUNT}[\])]?|(<=?|≤|under|below|less than|up to|>=?"
    rf"|≥|over|above|more than) ?{_AMOUNT}|{_AMOUNT}%? ?([-+]|(?:or|and) \w+))(?: ?%| ?[^\d]+)?"
)
_NUMBERED = re.compile(r"\d+([.,]\d+)? ?([^\W\d]{1,3})")
_CODED = re.compile(r"[(\[]?-?\d+[-–.:=)\] ]+([^\W\d].*)")
_QUANTITY = re.compile(rf"{MEASURES}|[kB]|bn|mn")


def in_order(levels: Collection[str]) -> list[str]:
    """Months, weekdays and bands in their own order, and any other labels alphabetically."""
    ordered = sorted(levels, key=lambda level: (level.casefold(), level.swapcase()))
    for calendar in (MONTHS, _WEEKDAYS):
        if all(level.casefold().rstrip(".") in calendar for level in ordered):
            return sorted(ordered, key=lambda level: calendar[level.casefold().rstrip(".")])
    return sorted(ordered, key=_start_of_band) if are_bands(ordered) else ordered


def are_bands(levels: Collection[str]) -> bool:
    """Such as 18-24 and 65+, or 0, 1, 2 and 3+. A lone <5 among numbers is a limit of detection."""
    bands = [level for level in levels if not re.fullmatch(r"\d+( [a-z]+)?", level)]
    if not bands or not all(map(_BAND.fullmatch, bands)):
        return False
    if len(bands) == len(levels):
        return True
    return len(levels) <= 12 and (2 * len(bands) >= len(levels) or any("+" in band for band in bands))


def _start_of_band(level: str) -> tuple[float, bool]:
    found = re.search(_AMOUNT, level)
    assert found
    start = float(found[1].replace(",", "")) * (1000 if found[2] else 1)
    return start, not re.match(r"(?i)[<≤]|under|below|less|up", level)


def are_numbered_labels(levels: Collection[str]) -> bool:
    """Such as 7A and 7B, but not 500g and 1kg."""
    found = [_NUMBERED.fullmatch(level) for level in levels]
    if not all(each and not each[1] for each in found):
        return False
    suffixes = {each[2] for each in found if each}
    return all(suffix in "ABCDEFabcdef" for suffix in suffixes) or not all(map(_QUANTITY.fullmatch, suffixes))


def are_coded_labels(levels: Collection[str]) -> bool:
    """Such as 1. Low and 2. High, where each number has words of its own, but not 500 g and 1 kg."""
    words = {found[1] for level in levels if (found := _CODED.fullmatch(level))}
    return len(words) == len(levels) and not all(map(UNIT.fullmatch, words))


def are_choices(levels: Iterable[str]) -> bool:
    """Whether each is a rising list of small numbers, as the answers to "select all that apply" are."""
    return all(
        re.fullmatch(r"[1-9]\d?([,;] ?[1-9]\d?)*", level)
        and all(one < other for one, other in pairwise(map(int, re.split("[,;]", level))))
        for level in levels
    )


def bare(level: str) -> str:
    plain = level if level.isascii() else re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", level))
    return plain.casefold().rstrip(".")


def near_twins(levels: Iterable[str]) -> tuple[str, str] | None:
    """Two levels that differ only in letter case, accents or a full stop."""
    first_spelling: dict[str, str] = {}
    for level in levels:
        if (twin := first_spelling.setdefault(bare(level), level)) != level:
            return level, twin
    return None
