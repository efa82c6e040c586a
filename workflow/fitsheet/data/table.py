"""A typed table, and its cached form."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import parquet

from fitsheet import files
from fitsheet.delimited import find_name
from fitsheet.errors import InputError, suggestion
from fitsheet.formula.expression import quoted
from fitsheet.results.source import ColumnInfo, Source

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Column:
    """Numbers, days since 1970, or indices into the levels. NaN is missing."""

    info: ColumnInfo
    values: Floats

    def __getitem__(self, rows: NDArray[np.bool_] | NDArray[np.intp] | slice) -> "Column":
        return Column(self.info, self.values[rows])


@dataclass(frozen=True)
class Table:
    source: Source
    lines: NDArray[np.int64]
    values: dict[int, Floats]

    @property
    def names(self) -> list[str]:
        return [info.name for info in self.source.columns if info.name]

    def place(self, line: int) -> str:
        return f"{self.source.file}, line {line}"

    def column(self, name: str) -> Column:
        index = find_column(self.source, name)
        return Column(self.source.columns[index], self.values[index])

    def save(self, folder: Path) -> None:
        table = pa.table({"line": self.lines} | {str(index): values for index, values in self.values.items()})
        parquet.write_table(
            table, folder / "table.parquet", compression="none", use_dictionary=False, write_statistics=False
        )
        files.write(folder / "source.json", self.source.model_dump_json())

    @classmethod
    def load(cls, folder: Path, names: Iterable[str] = (".",)) -> "Table":
        """Read the named columns, or all of them for a dot."""
        source = Source.model_validate_json((folder / "source.json").read_bytes())
        headers = [info.name for info in source.columns]
        wanted = {
            i for name in names for i in (range(len(headers)) if name == "." else find_name(name, headers))
        }
        stored = parquet.ParquetFile(folder / "table.parquet")

        def read(key: str) -> NDArray[np.generic]:
            return stored.read([key], use_threads=False)[0].to_numpy()

        return cls(
            source,
            read("line").astype(np.int64, copy=False),
            {i: read(str(i)).astype(float, copy=False) for i in wanted},
        )


def find_column(source: Source, name: str) -> int:
    headers = [info.name for info in source.columns]
    found = find_name(name, headers)
    if len(found) > 1:
        problem = f"Columns {found[0] + 1} and {found[1] + 1} are both named '{name}'. Rename one."
        raise InputError(problem, source.file)
    if not found:
        notes = " ".join(note for note in source.notes if "sheet" in note or "column names" in note)
        advice = suggestion(name, [quoted(header) for header in headers if header])
        raise InputError(f"{source.file} has no column '{name}'. {advice} {notes}".strip())
    return found[0]
