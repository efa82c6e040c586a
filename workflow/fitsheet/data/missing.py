"""Which cells stand for a missing value."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fitsheet.data.markers import USUAL_MARKERS
from fitsheet.data.table import Floats
from fitsheet.delimited import find_name

# Those of surveys, and the ends of an instrument's integers.
_CODE = re.compile(r"-?(9+[6-9]|9+\.9+|88+|77+|3276[78]|65535|214748364[78])|-[1789]|9")
LONGEST_SCALE = 12


def markers_for(name: str, listed: Sequence[str] | None, names: Sequence[str]) -> tuple[list[str], list[str]]:
    """A column's usual markers, and those that were listed: for every column, or for it as in age=99."""
    own, general = [], []
    for marker in listed or ():
        column, equals, value = marker.rpartition("=")
        if not (equals and (found := find_name(column.strip("`"), names))):
            general.append(marker)
        elif names[found[0]] == name:
            own.append(value.strip())
    return [] if general or listed == [] else list(USUAL_MARKERS), general + own


def spellings(markers: Collection[str]) -> list[str]:
    """A code is the same code however many decimals it is saved with."""
    whole = [marker.split(".")[0] for marker in markers if re.fullmatch(r"-?\d+(\.0+)?", marker)]
    padded = [each + mark + "0" * places for each in whole for mark in ".," for places in range(1, 7)]
    return [*markers, *whole, *padded]


def without(cells: pa.ChunkedArray, markers: Collection[str]) -> tuple[pa.ChunkedArray, dict[str, int]]:
    """The cells with blanks and those markers made null, and how often each occurred."""
    is_marker = pc.is_in(cells, pa.array(["", *markers]))
    counts = pc.value_counts(cells.filter(is_marker)).to_pylist()
    text = pc.if_else(is_marker, None, cells) if counts else cells
    return text, {entry["values"]: entry["counts"] for entry in counts}


def likely_codes(values: Floats) -> list[float]:
    """Values such as 99 or -999 that stand apart from all the others."""
    for sign in (-1, 1):
        codes: list[float] = []
        others = values
        while len(codes) < 4 and _CODE.fullmatch(f"{(end := sign * np.fmax.reduce(sign * others)):.10g}"):
            codes.append(float(end))
            others = others[(others != end) & ~np.isnan(others)]
            if len(others) <= 4:
                break
            if _stands_apart(float(end), int(np.sum(values == end)), others):
                return codes
    return []


def _stands_apart(code: float, times: int, others: Floats) -> bool:
    low, high = others.min(), others.max()
    gap = max(low - code, code - high)
    if code <= -99 and low >= 0:
        return True
    if code in (-7, -8, -9) and low > 0 and len(others) >= 20 and gap > (high - low) / 2:
        return True
    if gap < abs(code) / 3 or (code == -1 and low == high):
        return False
    if abs(code) >= 999 or (abs(code) >= 77 and times > 1):
        return bool(gap > 3 * (high - low))
    is_scale = high - low < min(LONGEST_SCALE, len(others) / 2) and not (others % 1).any()
    if abs(code) >= 77:
        return bool(is_scale and gap > 3 * (high - low))
    # One digit is a code only below a scale, or well above one that starts at 1 or is yes or no.
    is_rating = high <= 5 and (low == 1 or high == 1)
    return bool(is_scale and times > 1 and low >= 0 and (gap >= 2 if code < 0 else is_rating))
