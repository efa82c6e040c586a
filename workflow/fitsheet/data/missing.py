"""Which cells stand for a missing value: the usual markers, and those that the user lists."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from fitsheet.data.markers import QUOTED_NA, USUAL_MARKERS
from fitsheet.delimited import find_name

_WHOLE_NUMBER = re.compile(r"-?\d+(\.0+)?")
_MOST_PADDING_ZEROS = 6


class Markers(NamedTuple):
    """The texts that may mark a missing value in one column."""

    # Empty if the user has listed markers for every column, since those replace the usual ones.
    usual: list[str]
    # Those that the user has listed, in each of their spellings.
    listed: list[str]


def markers_for(name: str, setting: Sequence[str] | None, names: Sequence[str]) -> Markers:
    """Return a column's markers under the `missing` setting, where an entry such as age=99 is for one column.

    `names` holds the names of all the file's columns.
    """
    for_every_column = []
    for_this_column = []
    for entry in setting or ():
        _, equals, marker = entry.rpartition("=")
        positions = find_name(column_in(entry), names) if equals else []
        if not positions:
            for_every_column.append(entry)
        elif names[positions[0]] == name:
            for_this_column.append(marker.strip())
    usual = [] if for_every_column or setting == [] else [*USUAL_MARKERS, QUOTED_NA]
    return Markers(usual, _spellings(for_every_column + for_this_column))


def column_in(entry: str) -> str:
    """Return the name before the equals sign in an entry of `missing`, or nothing if it has none."""
    return entry.rpartition("=")[0].strip("`")


def _spellings(markers: Collection[str]) -> list[str]:
    """A code is the same code however many decimals it is saved with, and NA is the same in quotes."""
    codes = [marker.split(".")[0] for marker in markers if _WHOLE_NUMBER.fullmatch(marker)]
    spellings = [*markers, *codes]
    for code in codes:
        for mark in ".,":
            spellings += [code + mark + "0" * zeros for zeros in range(1, _MOST_PADDING_ZEROS + 1)]
    if "NA" in markers:
        spellings.append(QUOTED_NA)
    return spellings


def without(cells: pa.ChunkedArray, markers: Collection[str]) -> tuple[pa.ChunkedArray, dict[str, int]]:
    """Return the cells with blanks and those markers made null, and how often each of them occurred."""
    is_marker = pc.is_in(cells, pa.array(["", *markers]))
    counts = pc.value_counts(cells.filter(is_marker)).to_pylist()
    text = pc.if_else(is_marker, None, cells) if counts else cells
    return text, {entry["values"]: entry["counts"] for entry in counts}
