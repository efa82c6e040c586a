"""Lay out a table so that its digits align and nothing leaves the page.

Projects keep their own copies of components.html.j2, which read the fields of `Cell` and `Slab` by name.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

from fitsheet import formatting as fmt
from fitsheet.document.tree import Blank, Content, Table, find, plain

# Widths are counted in digits. These many fit across a page, at the usual size and at the smaller one.
LINE_LENGTH = 97
DENSE_LINE_LENGTH = 116
COLUMN_GAP = 2
BOLD_WIDENING = 1.05
# Longer text wraps, and a longer word may break.
MAX_TEXT_WIDTH = 18
MAX_HEADING_WIDTH = 14
# Longer text counts as a sentence.
MAX_LABEL_LENGTH = 32
# The widths of a digit and a decimal point, in ems.
DIGIT_EMS = 0.497
POINT_EMS = 0.249

_NUMBER = re.compile(r"(?:<\s)?[−+-]?[$€£¥]?[\d,]+(?P<fraction>\.\d+)?%?")
# What belongs in a column of numbers, but has no point to align.
_OTHER_NUMBER = re.compile(
    r"\S+\s×\s10\S+|no limit|over 1,000|[−+][\d,.]+%? to [−+]?[\d,.]+%?|[\d,.]+ to [−+]?[\d,.]+"
    r"|NA|−?[\d,.]+ \([–\d,.%]+\)"
)
_EMPTY_TEXTS = ("", "–", fmt.UNDEFINED)
# An empty blank for a number takes the room of this one.
_BLANK_STAND_IN = "00000000"


@dataclass
class Cell:
    """A cell's HTML, and how to set it."""

    html: str
    numeric: bool = False
    # The room, in ems, to leave on its right so that decimal points line up.
    padding: float = 0
    # Whether it heads a column of prose, which gets the spare width.
    wide: bool = False
    # Whether it has a word so long that it may be broken.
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
    # How many of the last rows are ruled off. A table that has any is one of models, and is centred.
    foot: int = 0


@dataclass
class _Column:
    header: Cell
    cells: list[Cell]
    group: str
    width: float
    has_sentences: bool


def lay_out(table: Table, write: Callable[[Content], str]) -> list[Slab]:
    """Return a table as one slab or, if it is too wide, as few as will fit. `write` gives a cell's HTML."""
    columns = [_column(index, table, write) for index in range(len(table.header))]
    if LINE_LENGTH < _total_width(columns) <= DENSE_LINE_LENGTH:
        return [_slab(columns, table.foot, dense=True)]
    # The first column is repeated to name the rows, unless that would ask for a blank twice.
    first_has_blanks = any(find([node for row in table.rows for node in row[0]], Blank))
    repeated = [] if first_has_blanks else columns[:1]
    runs = _split(columns[len(repeated) :], repeated)
    return [_slab(repeated + run, table.foot) for run in runs]


def _total_width(columns: list[_Column]) -> float:
    return sum(column.width for column in columns)


def _split(columns: list[_Column], repeated: list[_Column]) -> list[list[_Column]]:
    """Divide columns into the fewest runs, of about equal length, that each fit beside the repeated ones."""
    runs = [columns]
    for n_runs in range(1, len(columns) + 1):
        size = math.ceil(len(columns) / n_runs)
        runs = [columns[start : start + size] for start in range(0, len(columns), size)]
        if all(_total_width(repeated + run) <= LINE_LENGTH for run in runs):
            break
    return runs


def _slab(columns: list[_Column], foot: int, dense: bool = False) -> Slab:
    names = [column.group for column in columns]
    groups = [(name, len(list(run))) for name, run in groupby(names)] if any(names) else []
    return Slab(
        header=[column.header for column in columns],
        rows=list(zip(*(column.cells for column in columns), strict=True)),
        groups=groups,
        dense=dense,
        has_sentences=any(column.has_sentences for column in columns),
        foot=foot,
    )


def _column(index: int, table: Table, write: Callable[[Content], str]) -> _Column:
    title = plain(table.header[index])
    group = table.groups[index] if table.groups else ""
    texts = [_text_to_measure(row[index]) for row in table.rows]
    numbers = [_NUMBER.fullmatch(text) for text in texts]
    is_numeric = _is_numeric(texts, numbers)
    paddings = _paddings(numbers) if is_numeric and table.aligns_points else [0] * len(texts)

    label = f"{group} {title}".strip()
    cells = [
        Cell(
            write(row[index]),
            is_numeric,
            padding,
            breakable=_longest_word(text) > MAX_TEXT_WIDTH,
            label=label,
        )
        for row, text, padding in zip(table.rows, texts, paddings, strict=True)
    ]
    is_prose = index in table.wide
    header = Cell(
        write(table.header[index]),
        is_numeric,
        wide=is_prose,
        breakable=_longest_word(title) > MAX_HEADING_WIDTH,
    )

    widths = [BOLD_WIDENING * min(_longest_word(title), MAX_HEADING_WIDTH)]
    for text, padding in zip(texts, paddings, strict=True):
        widths.append(_number_width(text, padding) if is_numeric else min(len(text), MAX_TEXT_WIDTH))
    # The names of rows are not sentences, however long.
    has_long_text = index > 0 and any(len(text) > MAX_LABEL_LENGTH for text in texts)
    return _Column(header, cells, group, COLUMN_GAP + max(widths), has_sentences=is_prose or has_long_text)


def _is_numeric(texts: list[str], numbers: list[re.Match[str] | None]) -> bool:
    """Whether a column has something in it, and nothing but numbers."""
    verdicts = [
        bool(number or _OTHER_NUMBER.fullmatch(text))
        for text, number in zip(texts, numbers, strict=True)
        if text not in _EMPTY_TEXTS
    ]
    return bool(verdicts) and all(verdicts)


def _paddings(numbers: list[re.Match[str] | None]) -> list[float]:
    """The room that makes up each number's fraction to the column's longest, in ems."""
    widths = [_fraction_ems(number) for number in numbers]
    longest = max(widths)
    return [round(longest - width, 3) if number else 0 for number, width in zip(numbers, widths, strict=True)]


def _fraction_ems(number: re.Match[str] | None) -> float:
    if not (number and number["fraction"]):
        return 0
    decimals = len(number["fraction"]) - 1
    return POINT_EMS + DIGIT_EMS * decimals


def _number_width(text: str, padding: float) -> float:
    """A comma or a point is half as wide as a digit."""
    return len(text) - (text.count(",") + text.count(".")) / 2 + padding / DIGIT_EMS


def _text_to_measure(cell: Content) -> str:
    text = plain(cell)
    if not text and any(blank.kind == "numeric" for blank in find(cell, Blank)):
        return _BLANK_STAND_IN
    return text


def _longest_word(text: str) -> int:
    return max(map(len, text.split(" ")))
