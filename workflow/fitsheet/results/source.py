"""What was read from a data file, and how much of it a model used."""

from fitsheet.delimited import look_up
from fitsheet.results.base import Kind, Result


class ColumnInfo(Result):
    name: str
    kind: Kind
    unit: str | None = None
    # Empty for a column with too many to be a predictor.
    levels: list[str] = []
    missing: dict[str, int] = {}
    # Whether it might tell of related rows: its values repeat, or are times.
    may_relate: bool = False
    # Why the column cannot be used as it stands, and the line that shows it.
    problem: tuple[str, int] | None = None


class Source(Result):
    file: str
    sha256: str
    rows: int
    notes: list[str]
    columns: list[ColumnInfo]

    def column(self, name: str) -> ColumnInfo | None:
        return look_up(name, {info.name: info for info in self.columns})


class Usage(Result):
    source: Source
    filtered_out: int
    missing_by_column: dict[str, int]
