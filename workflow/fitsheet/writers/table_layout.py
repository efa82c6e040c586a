"""Set a table so that digits align and nothing leaves the page."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import groupby

from fitsheet import formatting as fmt
from fitsheet.document.tree import Blank, Content, Table, find, plain

# About how many digits fit across a page, and the widths of a digit and a point in ems.
LINE_LENGTH, DENSE_LINE_LENGTH = 97, 116
DIGIT, POINT = 0.497, 0.249
_NUMBER = re.compile(r"(?:<\s)?[−+-]?[$€£¥]?[\d,]+(?P<fraction>\.\d+)?%?")
_OTHER_NUMBER = re.compile(r"\S+\s×\s10\S+|no limit|over 1,000")
_GAPS = ("", "–", fmt.UNDEFINED)


@dataclass
class Cell:
    html: str
    numeric: bool = False
    padding: float = 0
    wide: bool = False
    breakable: bool = False
    # Its column's heading, for when a narrow screen lists the rows.
    label: str = ""


@dataclass
class Slab:
    """As many of a table's columns as fit the page."""

    header: list[Cell]
    rows: list[tuple[Cell, ...]]
    # Headings above runs of columns, each with its span. Empty if there are none.
    groups: list[tuple[str, int]]
    # Set smaller, to avoid splitting.
    dense: bool = False
    has_sentences: bool = False


@dataclass
class _Column:
    header: Cell
    cells: list[Cell]
    group: str
    width: float
    has_sentences: bool


def lay_out(table: Table, write: Callable[[Content], str]) -> list[Slab]:
    """Split a table that is too wide into as few runs of columns as will fit, of about equal length."""
    columns = [_column(index, table, write) for index in range(len(table.header))]
    if LINE_LENGTH < sum(column.width for column in columns) <= DENSE_LINE_LENGTH:
        return [replace(_slab(columns), dense=True)]
    # The first column is repeated to name the rows, unless that would ask for a blank twice.
    repeated = 0 if any(find([node for row in table.rows for node in row[0]], Blank)) else 1
    first, others = columns[:repeated], columns[repeated:]
    runs = [others]
    for size in range(len(others), 0, -1):
        size = math.ceil(len(others) / math.ceil(len(others) / size))
        runs = [others[start : start + size] for start in range(0, len(others), size)]
        if all(sum(column.width for column in first + run) <= LINE_LENGTH for run in runs):
            break
    return [_slab(first + run) for run in runs]


def _slab(columns: list[_Column]) -> Slab:
    groups = [(group, len(list(run))) for group, run in groupby(column.group for column in columns)]
    rows = list(zip(*(column.cells for column in columns), strict=True))
    return Slab(
        [column.header for column in columns],
        rows,
        groups if any(name for name, _ in groups) else [],
        has_sentences=any(column.has_sentences for column in columns),
    )


def _column(index: int, table: Table, write: Callable[[Content], str]) -> _Column:
    texts, title = [_words(row[index]) for row in table.rows], plain(table.header[index])
    numbers = [_NUMBER.fullmatch(text) for text in texts]
    filled = [(text, found) for text, found in zip(texts, numbers, strict=True) if text not in _GAPS]
    numeric = bool(filled) and all(found or _OTHER_NUMBER.fullmatch(text) for text, found in filled)
    tails = [
        POINT + DIGIT * (len(found["fraction"]) - 1) if found and found["fraction"] else 0
        for found in numbers
    ]
    longest_tail = max(tails, default=0) if numeric else 0
    cells = [
        Cell(
            write(row[index]),
            numeric,
            round(longest_tail - tail, 3) if numeric and found and table.aligns_points else 0,
            breakable=_longest_word(text) > 18,
            label=" ".join([*table.groups[index : index + 1], title]).strip(),
        )
        for row, text, found, tail in zip(table.rows, texts, numbers, tails, strict=True)
    ]
    header = Cell(
        write(table.header[index]), numeric, wide=index in table.wide, breakable=_longest_word(title) > 14
    )
    lengths = [
        len(text) - (text.count(",") + text.count(".")) / 2 + cell.padding / DIGIT
        if numeric
        else min(len(text), 18)
        for text, cell in zip(texts, cells, strict=True)
    ]
    return _Column(
        header,
        cells,
        table.groups[index] if table.groups else "",
        2 + max(*lengths, 0, 1.05 * min(_longest_word(title), 14)),
        index in table.wide or (index > 0 and any(len(text) > 32 for text in texts)),
    )


def _words(cell: Content) -> str:
    """An empty blank for a number takes the room of one."""
    return plain(cell) or ("00000000" if any(blank.kind == "numeric" for blank in find(cell, Blank)) else "")


def _longest_word(text: str) -> int:
    return max(map(len, text.split(" ")))
