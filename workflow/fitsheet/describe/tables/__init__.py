"""Tables of results, as text. Any of them can be set with its results left blank."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from fitsheet import formatting as fmt
from fitsheet.describe.phrases import NO_LIMIT
from fitsheet.describe.precision import share_text
from fitsheet.hand.quantity import Quantity, given
from fitsheet.results.base import Interval

# What stands in a cell that has no value.
ABSENT = "–"


class NumberCell(NamedTuple):
    """A number as it is printed, with its full value."""

    text: str
    value: float
    # The value as it is worked out from the rest of the table, for when only some cells are blank.
    from_table: float | None = None


class TextCell(NamedTuple):
    """A result that a person must mark, even when it looks like a number."""

    text: str


class CompoundCell(NamedTuple):
    """Several numbers with text between them, such as a mean and its SD. Each is a blank of its own."""

    parts: Sequence[str | NumberCell]
    # What each number is.
    names: Sequence[str]

    @property
    def text(self) -> str:
        """The cell as it is printed."""
        return "".join(part if isinstance(part, str) else part.text for part in self.parts)


# Plain text that looks like a number is marked as the number that it shows.
Cell = str | NumberCell | TextCell | CompoundCell


@dataclass
class ResultTable:
    """A table before it is set in a document."""

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str
    # It may give away a verdict, so students do not see it beside blanks.
    note: str = ""
    # How many leading columns only name their row. Every other cell is a result.
    stub: int = 0
    # A title over each column. Equal neighbours are merged.
    groups: list[str] = field(default_factory=list)
    # The columns that hold sentences.
    wide: list[int] = field(default_factory=list)
    # Whether the decimal points of a column line up.
    aligns_points: bool = True
    # Another name for each row, by which `blank` may choose it.
    aliases: list[str] = field(default_factory=list)
    # How many of the last rows describe their columns. They are never blank.
    foot: int = 0
    # How to read the table. It goes before the note, and students always see it.
    legend: str = ""


def end_cells(interval: Interval | None, decimals: int) -> list[str]:
    """Print the lower and upper ends of an interval."""
    if not interval:
        return [ABSENT, ABSENT]
    return [
        NO_LIMIT if end is None else fmt.number(end, decimals) for end in (interval.lower, interval.upper)
    ]


def number_or_absent(value: float | None, decimals: int) -> str:
    """Print a number, or a dash if there is none."""
    return ABSENT if value is None else fmt.number(value, decimals)


def percent_or_absent(share: float | None, decimals: int) -> str:
    """Print a share as a percentage, or a dash if there is none."""
    return ABSENT if share is None else share_text(share, decimals)


def p_cell(p: float | None, from_table: float | None = None) -> Cell:
    """Print a p-value, which is marked as a number even where it is printed as a bound."""
    if p is None or math.isnan(p):
        return TextCell(fmt.p_value(p))
    # Its name tells the tolerances that it is a probability.
    value = p if isinstance(p, Quantity) else given("p of a table", p)
    return NumberCell(fmt.p_value(p), value, from_table)
