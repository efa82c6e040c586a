"""Tables of results, as text. Any of them can be set with its results left blank."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from fitsheet import formatting as fmt
from fitsheet.results.base import Interval

ABSENT = "–"


class Figures(NamedTuple):
    """A number as it is printed, with its full value."""

    text: str
    value: float
    # The value as it is worked out from the rest of the table, where only some cells are blank.
    from_table: float | None = None


class Words(NamedTuple):
    """A result that a person must mark, even when it looks like a number."""

    text: str
    # A p-value that is asked for by itself is marked as a number.
    from_table: float | None = None


Cell = str | Figures | Words


@dataclass
class ResultTable:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str
    # It may give away a verdict, so students do not see it beside blanks.
    note: str = ""
    # How many leading columns only name their row. Every other cell is a result.
    stub: int = 0
    groups: list[str] = field(default_factory=list)
    wide: list[int] = field(default_factory=list)
    aligns_points: bool = True
    # Another name for each row, by which `blank` may choose it.
    aliases: list[str] = field(default_factory=list)


def ends_of(interval: Interval | None, decimals: int) -> list[str]:
    if not interval:
        return [ABSENT] * 2
    return [
        "no limit" if end is None else fmt.number(end, decimals) for end in (interval.lower, interval.upper)
    ]


def optional(value: float | None, write: Callable[[float], str] = fmt.number) -> str:
    return ABSENT if value is None else write(value)
