"""What was read from a data file, and how much of it a model used."""

from collections.abc import Iterable
from typing import Literal

from fitsheet.delimited import find_name
from fitsheet.errors import listing
from fitsheet.results.base import Kind, Result
from fitsheet.results.thresholds import MISSING_SHARE
from fitsheet.timeline import Period, Timeline, Zone

DateOrder = Literal["day first", "month first"]
DecimalMark = Literal["point", "comma"]


class ColumnInfo(Result):
    """What reading found out about one column."""

    name: str
    kind: Kind
    unit: str | None = None
    # What a date is counted in.
    period: Period = "day"
    # The zone of times that have one. The table holds those in UTC.
    zone: Zone | None = None
    # How dates such as 31/01/2024 were written.
    date_order: DateOrder | None = None
    # A question's wording or a variable's label, which also serves as a second name.
    wording: str | None = None
    # What reading decided about it.
    notes: list[str] = []
    # Empty for a column with too many to be a predictor.
    levels: list[str] = []
    # Whether reading put the levels in order, since the source declares none.
    is_sorted: bool = False
    missing: dict[str, int] = {}
    # Whether it might tell of related rows: its values repeat, or are times.
    may_relate: bool = False
    # Why the column cannot be used as it stands, and the line that shows it.
    problem: tuple[str, int] | None = None
    # If the problem is only with some numbers, which look like codes: those.
    suspects: list[float] = []

    @property
    def timeline(self) -> Timeline:
        """How a column of dates is counted, from 1970."""
        return Timeline(self.period, zone=self.zone)


class Source(Result):
    """A data file, and what reading found out about it."""

    file: str
    sha256: str
    rows: int
    notes: list[str]
    columns: list[ColumnInfo]
    # The decimal mark, if it was set or the numbers show it.
    decimal: DecimalMark | None = None
    # The encoding that was assumed, if the text is not Unicode and none was set.
    assumed_encoding: str | None = None

    def about_encoding(self, texts: Iterable[str]) -> list[str]:
        """A sentence that names the assumed encoding, if it bears on any of these texts from the file."""
        if not self.assumed_encoding or all(text.isascii() for text in texts):
            return []
        assumption = f"The file is not Unicode, so its text was read as {self.assumed_encoding}."
        return [f"{assumption} If letters look wrong, set `encoding` (--encoding)."]

    def find(self, name: str) -> list[int]:
        """The positions of the columns that have this name, or else this wording."""
        by_name = find_name(name, [info.name for info in self.columns])
        return by_name or find_name(name, [info.wording or "" for info in self.columns])

    def column(self, name: str) -> ColumnInfo | None:
        """The first column that has this name or wording."""
        return next((self.columns[index] for index in self.find(name)), None)


class MissingInGroup(Result):
    """One group of the effect: how many rows it has, and how many of them lack a value."""

    level: str
    total: int
    rows: int


class MissingRows(Result):
    """How many `rows` lack a value, of the `total` that meet the model's condition."""

    rows: int
    total: int
    # The first column of the effect that has a few groups, if any has.
    column: str | None = None
    groups: list[MissingInGroup] = []
    # Whether the groups lose shares that differ by much, and by more than chance.
    is_uneven: bool = False

    @property
    def is_notable(self) -> bool:
        """Whether enough rows are lost for a result to depend on what they were like."""
        return self.rows >= MISSING_SHARE.mild * self.total

    @property
    def may_bias(self) -> bool:
        """Whether so many are lost, or so unevenly, that every estimate needs care."""
        return self.rows >= MISSING_SHARE.violated * self.total or (self.is_notable and self.is_uneven)


class Usage(Result):
    """Which of a file's rows a model left out, and why."""

    source: Source
    filtered_out: int
    missing_by_column: dict[str, int]
    missing: MissingRows | None = None
    # For a category whose levels lost all their rows: those levels, and the columns that were missing.
    lost_levels: dict[str, tuple[list[str], list[str]]] = {}

    def about_lost(self, name: str) -> str:
        """A sentence on the levels of a category that lost all their rows, or nothing if none did."""
        if name not in self.lost_levels:
            return ""
        levels, causes = self.lost_levels[name]
        lacking = " or ".join(causes)
        return f"No row is left where {name} is {listing(levels, 6)}, since {lacking} is missing there."
