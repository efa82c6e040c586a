"""A table of text, and how to set it so that digits align and nothing leaves the page."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from fitsheet import formatting as fmt
from fitsheet.render.text import reveal

# About how many digits fit across a page, and the widths of a digit and a point in ems.
LINE_LENGTH = 100
DIGIT, POINT = 0.497, 0.249
_NUMBER = re.compile(r"(?:<\s)?[−+-]?[$€£¥]?[\d,]+(?P<fraction>\.\d+)?%?")


@dataclass(frozen=True)
class Answer:
    """A cell that a student may be asked to fill in."""

    text: str
    value: Any = None


@dataclass
class Table:
    header: Sequence[Any]
    rows: Sequence[Sequence[Any]]
    caption: str = ""
    note: str = ""
    # Columns of prose, which get the spare width.
    wide: tuple[int, ...] = ()


@dataclass
class Cell:
    html: Any
    numeric: bool = False
    padding: float = 0
    wide: bool = False
    breakable: bool = False


@dataclass
class Slab:
    """As many of a table's columns as fit the page, always with the first."""

    header: list[Cell] = field(default_factory=list)
    columns: list[list[Cell]] = field(default_factory=list)

    @property
    def rows(self) -> list[tuple[Cell, ...]]:
        return list(zip(*self.columns, strict=True))


def lay_out(table: Table) -> list[Slab]:
    (first_header, first_cells, first_width), *others = (
        _column(index, table) for index in range(len(table.header))
    )
    slabs, used = [Slab([first_header], [first_cells])], first_width
    for header, cells, width in others:
        if used + width > LINE_LENGTH:
            slabs.append(Slab([first_header], [first_cells]))
            used = first_width
        slabs[-1].header.append(header)
        slabs[-1].columns.append(cells)
        used += width
    return slabs


def _column(index: int, table: Table) -> tuple[Cell, list[Cell], int]:
    texts = [_words(row[index]) for row in table.rows]
    numbers = [_NUMBER.fullmatch(text) for text in texts]
    others = [
        text
        for text, found in zip(texts, numbers, strict=True)
        if not found and text not in ("", "–", fmt.UNDEFINED)
    ]
    numeric = any(numbers) and all("×" in text or text.endswith("limit") for text in others)
    tails = [
        POINT + DIGIT * (len(found["fraction"]) - 1) if found and found["fraction"] else 0
        for found in numbers
    ]
    longest_tail = max(tails, default=0)
    cells = [
        Cell(
            row[index],
            numeric,
            round(longest_tail - tail, 3) if numeric and found else 0,
            breakable=_longest_word(text) > 18,
        )
        for row, text, found, tail in zip(table.rows, texts, numbers, tails, strict=True)
    ]
    title = _words(table.header[index])
    header = Cell(table.header[index], numeric, wide=index in table.wide, breakable=_longest_word(title) > 14)
    least = max((len(text) if numeric else min(len(text), 18) for text in texts), default=0)
    return header, cells, 3 + max(least, min(_longest_word(title), 14))


def _words(cell: Any) -> str:
    return reveal(re.sub(r"<[a-z/][^>]*>", "", str(cell))).replace("&lt;", "<")


def _longest_word(text: str) -> int:
    return max(map(len, text.split(" ")))
