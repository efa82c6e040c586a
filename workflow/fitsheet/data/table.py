"""A data file as a typed pandas table, and the forms in which it is saved."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fitsheet import formatting as fmt
from fitsheet.data.categories import by_code_point, in_order
from fitsheet.data.dates import to_counts
from fitsheet.data.screening import screened_columns
from fitsheet.data.zones import with_zone
from fitsheet.errors import InputError, suggestion
from fitsheet.formula.expression import quoted
from fitsheet.results.source import ColumnInfo, Source
from fitsheet.results.thresholds import MOST_LEVELS
from fitsheet.timeline import EPOCH, IN_UTC, SECONDS_PER_DAY, Timeline

Floats = NDArray[np.float64]
# The notes about a file's layout, which may explain why a column was not found.
_LAYOUT_NOTE = re.compile("sheet|column names|separ")


@dataclass(frozen=True)
class Table:
    """A data file's values, and what was learnt in reading it."""

    source: Source
    # Floats, booleans, categories and dates, indexed by their line in the file. A column with no name, or
    # with another's, cannot be asked for and is left out.
    data: pd.DataFrame

    @property
    def names(self) -> list[str]:
        """The headers of the file's columns, apart from blank ones."""
        return [info.name for info in self.source.columns if info.name]

    @property
    def screened(self) -> list[str]:
        """The loaded columns that might show which rows are related."""
        return [name for name in screened_columns(self.source) if name in self.data]

    def place(self, line: int) -> str:
        """Return the file and a line of it, for a message."""
        return f"{self.source.file}, line {line}"

    def info(self, name: str) -> ColumnInfo:
        """Return what is known of the column that a name refers to. Refuse a name that fits none or two."""
        positions = self.source.find(name)
        if not positions:
            raise self._unknown_column(name)
        if len(positions) > 1:
            problem = f"Columns {positions[0] + 1} and {positions[1] + 1} are both named '{name}'."
            raise InputError(f"{problem} Rename one.", self.source.file)
        return self.source.columns[positions[0]]

    def _unknown_column(self, name: str) -> InputError:
        layout = [note for note in self.source.notes if _LAYOUT_NOTE.search(note)]
        has_wording = any(info.wording for info in self.source.columns)
        if len(self.source.columns) == 1:
            layout.append("It was read as one column. If it has more, set `separator` (--separator).")
        elif has_wording or any("column names" in note for note in layout):
            layout.append("If the names are on another line, set `header_line` (--header-line).")
        layout += self.source.about_encoding(self.names)
        advice = suggestion(name, map(quoted, self.names))
        return InputError(" ".join([f"{self.source.file} has no column '{name}'.", advice, *layout]))

    def save(self, table: Path, source: Path) -> None:
        """Cache the values as a Parquet file, and what is known of them as JSON."""
        categories = list(self.data.select_dtypes("category"))
        self.data.to_parquet(table, compression=None, use_dictionary=categories)
        self.source.save(source)

    @classmethod
    def load(cls, table: Path, source: Path, names: Iterable[str], screened: bool = False) -> "Table":
        """Read the named columns of a cached table, or all of them if one name is a dot.

        With `screened`, also read those that might show which rows are related.
        """
        about = Source.load(source)
        wanted = {name.casefold() for name in names}
        if screened:
            wanted |= {name.casefold() for name in screened_columns(about)}
        # A column can also be asked for by its wording.
        wanted |= {about.columns[index].name.casefold() for name in wanted for index in about.find(name)}
        headers = [info.name for info in about.columns]
        saved = [header for header in headers if header and headers.count(header) == 1]
        columns = [header for header in saved if "." in wanted or header.casefold() in wanted]
        return cls(about, pd.read_parquet(table, columns=columns, use_threads=False))

    def to_record(self) -> dict[str, Any]:
        """Return a small table as JSON values, which any later release can read back."""
        columns = []
        for name, column in self.data.items():
            info = self.info(str(name))
            values = column if info.kind == "number" else labels(column)
            columns.append(
                {
                    "name": name,
                    "kind": info.kind,
                    "unit": info.unit,
                    "levels": list(values.cat.categories) if info.kind == "category" else None,
                    "values": [None if pd.isna(value) else value for value in values],
                    **info.model_dump(include={"period", "wording"}, exclude_defaults=True),
                }
            )
            if info.kind == "date":
                columns[-1]["zone"] = info.zone
        return {"columns": columns}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Table":
        """Rebuild a table from `to_record`, with the lines that it has in a student's data.csv."""
        infos = []
        columns = {}
        for column in record["columns"]:
            levels = column["levels"] or []
            # Up to 0.2.0 a record named no zone, and any time was taken to be in UTC.
            zone = column.get("zone", IN_UTC if column["kind"] == "date" else None)
            infos.append(ColumnInfo(**column | {"levels": levels[:MOST_LEVELS], "zone": zone}))
            dtypes = {"number": float, "date": "datetime64[us]", "category": pd.CategoricalDtype(levels)}
            columns[column["name"]] = pd.Series(column["values"], dtype=dtypes[column["kind"]])
        data = pd.DataFrame(columns)
        data.index = pd.RangeIndex(2, len(data) + 2, name="line")  # The header is line 1.
        return cls(Source(file="data.csv", sha256="", rows=len(data), notes=[], columns=infos), data)

    def spelt(self, name: str) -> pd.Series:
        """Return a column as a category of its values as they would be typed, such as 1.5 or 2024Q1."""
        column = self.data[name]
        if column.dtype.kind != "M":
            return labels(column)
        timeline = self.info(name).timeline
        counts = pd.Series(to_counts(column, timeline.period), self.data.index, dtype="category")
        return counts.map(timeline.label, na_action="ignore").astype("category")

    def with_zones(self) -> pd.DataFrame:
        """Return the values for a caller's own use, where a time has its zone again."""
        zones = {info.name: info.zone for info in self.source.columns if info.zone is not None}
        data = self.data.copy(deep=False)
        for name in data.select_dtypes("datetime"):
            if name in zones:
                data[name] = with_zone(data[name], zones[name])
        return data

    def first_level_orders(self, knows_calendars: bool = True) -> dict[str, list[str]]:
        """Return the levels as sorted up to 0.2.0, for each column in which that order is another.

        Release 0.1.0 knew no calendars, and sorted months, weekdays and bands like any other labels.
        """
        orders = {}
        for name in self.data.select_dtypes("category"):
            levels = list(self.data[name].cat.categories)
            first_order = (
                in_order(levels, by_code_point) if knows_calendars else sorted(levels, key=by_code_point)
            )
            if self.info(name).is_sorted and first_order != levels:
                orders[name] = first_order
        return orders

    def as_first_issued(self, release: str = "0.2.0") -> "Table":
        """Return the table as an earlier release read it, so that its keys still match the papers."""
        table = Table(self.source.model_copy(deep=True), self.data.copy(deep=False))
        cause = "as in the release that issued sheets on these data"
        is_first_release = release == "0.1.0"
        for name, levels in self.first_level_orders(knows_calendars=not is_first_release).items():
            table.data[name] = self.data[name].cat.reorder_categories(levels)
            info = table.info(name)
            info.is_sorted = not is_first_release  # or a draw would put the months back in their order
            info.levels = levels if info.levels else []
            info.notes.append(f"The levels of {name} are sorted {cause}.")
        for info in table.source.columns:
            if info.zone is not None:
                info.notes = [f"The times in {info.name} are in UTC, {cause}."]
            if info.kind == "date":
                info.zone = IN_UTC
        return table

    def to_csv(self) -> str:
        """Return the table as clean CSV that is safe to open in a spreadsheet."""
        cells = {fmt.inert(name): self.spelt(name).map(fmt.inert, na_action="ignore") for name in self.data}
        return pd.DataFrame(cells).to_csv(index=False, lineterminator="\n")


def label(value: object) -> str:
    """Write a value as it would be typed into a file."""
    if isinstance(value, pd.Timestamp):
        return Timeline().label((value - EPOCH).total_seconds() / SECONDS_PER_DAY)
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    return fmt.plain(value) if isinstance(value, float) else str(value)


def labels(column: pd.Series) -> pd.Series:
    """Return a column of any type as a category of its values' labels. Each label is written only once."""
    if column.dtype == "boolean":
        column = column.astype(pd.CategoricalDtype([False, True]))
    return column.astype("category").map(label, na_action="ignore").astype("category")
