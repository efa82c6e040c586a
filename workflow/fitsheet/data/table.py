"""A data file as a typed pandas table, and its cached form."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fitsheet import formatting as fmt
from fitsheet.data.dates import to_counts
from fitsheet.errors import InputError, suggestion
from fitsheet.formula.expression import quoted
from fitsheet.results.source import ColumnInfo, Source
from fitsheet.results.thresholds import MOST_LEVELS
from fitsheet.timeline import DAY, EPOCH, Timeline

Floats = NDArray[np.float64]
NAMES_A_TIME = re.compile(r"(?i)(^|[\W_])(year|yr|date|time|timestamp|day|week|month|quarter|period)$|^t$")
# The most columns, and cells, that are searched for related rows.
MOST_SCREENED, MOST_SCREENED_CELLS = 200, 100_000_000


@dataclass(frozen=True)
class Table:
    source: Source
    # Floats, booleans, categories and dates, indexed by their line in the file. A column with no name, or
    # with another's, cannot be asked for and is left out.
    data: pd.DataFrame

    @property
    def names(self) -> list[str]:
        return [info.name for info in self.source.columns if info.name]

    @property
    def screened(self) -> list[str]:
        return [name for name in _screened(self.source) if name in self.data]

    def place(self, line: int) -> str:
        return f"{self.source.file}, line {line}"

    def info(self, name: str) -> ColumnInfo:
        found = self.source.find(name)
        if len(found) > 1:
            problem = f"Columns {found[0] + 1} and {found[1] + 1} are both named '{name}'. Rename one."
            raise InputError(problem, self.source.file)
        if not found:
            notes = " ".join(
                note for note in self.source.notes if re.search("sheet|column names|separ", note)
            )
            if len(self.source.columns) == 1:
                notes += " It was read as one column. If it has more, set `separator` (--separator)."
            elif "column names" in notes or any(info.wording for info in self.source.columns):
                notes += " If the names are on another line, set `header_line` (--header-line)."
            advice = suggestion(name, map(quoted, self.names))
            raise InputError(f"{self.source.file} has no column '{name}'. {advice} {notes.strip()}".strip())
        return self.source.columns[found[0]]

    def save(self, table: Path, source: Path) -> None:
        self.data.to_parquet(
            table, compression=None, use_dictionary=list(self.data.select_dtypes("category"))
        )
        self.source.save(source)

    @classmethod
    def load(cls, table: Path, source: Path, names: Iterable[str], screened: bool = False) -> "Table":
        """Read the named columns, or all for a dot, and perhaps those that might tell of related rows."""
        about = Source.load(source)
        wanted = {name.casefold() for name in (*names, *(_screened(about) if screened else ()))}
        wanted |= {about.columns[index].name.casefold() for name in wanted for index in about.find(name)}
        headers = [info.name for info in about.columns]
        columns = [
            header
            for header in headers
            if header and headers.count(header) == 1 and wanted & {".", header.casefold()}
        ]
        return cls(about, pd.read_parquet(table, columns=columns, use_threads=False))

    def to_record(self) -> dict[str, Any]:
        """A small table as JSON values, which any later release can read back."""
        columns = []
        for name, column in self.data.items():
            info = self.info(str(name))
            values = column if info.kind == "number" else labels(column)
            levels = list(values.cat.categories) if info.kind == "category" else None
            cells = [None if pd.isna(value) else value for value in values]
            about = info.model_dump(include={"period", "wording"}, exclude_defaults=True)
            columns.append(
                {"name": name, "kind": info.kind, "unit": info.unit, "levels": levels, "values": cells}
                | about
            )
        return {"columns": columns}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Table":
        infos, data = [], {}
        for column in record["columns"]:
            name, kind, levels = column["name"], column["kind"], column["levels"] or []
            infos.append(ColumnInfo(**column | {"levels": levels[:MOST_LEVELS]}))
            types = {"number": float, "date": "datetime64[us]", "category": pd.CategoricalDtype(levels)}
            data[name] = pd.Series(column["values"], dtype=types[kind])
        frame = pd.DataFrame(data)
        frame.index = pd.RangeIndex(2, len(frame) + 2, name="line")
        return cls(Source(file="data.csv", sha256="", rows=len(frame), notes=[], columns=infos), frame)

    def spelt(self, name: str) -> pd.Series:
        """A column as a category of labels, such as 2024Q1."""
        if (period := self.info(name).period) == "day":
            return labels(self.data[name])
        counts = pd.Series(to_counts(self.data[name], period), self.data.index, dtype="category")
        return counts.map(Timeline(period).label, na_action="ignore").astype("category")

    def to_csv(self) -> str:
        """Clean CSV that is safe to open in a spreadsheet."""
        cells = {fmt.inert(name): self.spelt(name).map(fmt.inert, "ignore") for name in self.data}
        return pd.DataFrame(cells).to_csv(index=False, lineterminator="\n")


def may_relate(name: str, column: pd.Series) -> bool:
    if column.dtype.kind == "M" or NAMES_A_TIME.search(name):
        return True
    if column.dtype.kind == "f" and any((part.dropna() % 1).any() for part in (column.head(100), column)):
        return False
    return bool(column.nunique() <= max(0.75 * len(column), 600))


def _screened(source: Source) -> list[str]:
    found = sorted(
        (info for info in source.columns if info.may_relate), key=lambda info: info.kind == "number"
    )
    return [info.name for info in found[: min(MOST_SCREENED, MOST_SCREENED_CELLS // source.rows)]]


def label(value: object) -> str:
    """A value as it would be typed into a file."""
    if isinstance(value, pd.Timestamp):
        return Timeline().label((value - EPOCH).total_seconds() / DAY)
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    return fmt.plain(value) if isinstance(value, float) else str(value)


def labels(column: pd.Series) -> pd.Series:
    """A column of any type as a category, each distinct value being spelt out once."""
    if column.dtype == "boolean":
        column = column.astype(pd.CategoricalDtype([False, True]))
    return column.astype("category").map(label, na_action="ignore").astype("category")
