"""Named columns of cells, each row with its line."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from fitsheet import delimited
from fitsheet.data.table import label
from fitsheet.errors import InputError

MAX_BYTES = 4_000_000_000
MAX_ROWS = 20_000_000
MAX_COLUMNS = 2_000


@dataclass
class Column:
    name: str
    cells: pa.ChunkedArray
    unit: str | None = None
    # A question's wording or a variable's label.
    wording: str | None = None
    # Whether the source declares its type, as a data frame does.
    is_typed: bool = False
    # Whether the source tells NA the text from NA the missing value, as R does with quotes.
    quotes_text: bool = False
    # What reading has decided about it, and the codes that its source declares to be missing.
    notes: list[str] = field(default_factory=list)
    missing: dict[str, int] = field(default_factory=dict)


@dataclass
class Cells:
    file: str
    columns: list[Column]
    lines: NDArray[np.int64]
    # None where the file stores numbers as numbers.
    separator: str | None = None
    notes: list[str] = field(default_factory=list)
    # Records with another number of cells than the header, by line.
    misfits: dict[int, list[str]] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def row(self, index: int | np.intp) -> list[str]:
        return [column.cells[index].as_py() or "" for column in self.columns]

    def keep(self, rows: NDArray[np.bool_]) -> None:
        if not rows.all():
            self.lines = self.lines[rows]
            for column in self.columns:
                column.cells = column.cells.filter(rows)


def check_size(rows: int, columns: int, file: str) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS:
        limit = f"{MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns"
        raise InputError(
            f"{rows:,} rows by {columns:,} columns is past the limit of {limit}. Use a part.", file
        )


def from_arrow(table: pa.Table, file: str) -> Cells:
    columns = [
        Column(delimited.tidy(name), cells, is_typed=True)
        for name, cells in zip(table.column_names, table.columns, strict=True)
        if not name.startswith("__index_level_")  # pandas saves a nameless index as a column
    ]
    return Cells(file, columns, np.arange(1, len(table) + 1))


def from_frame(frame: pd.DataFrame, file: str) -> Cells:
    arrays = [_as_arrow(column) for _, column in frame.items()]
    return from_arrow(pa.Table.from_arrays(arrays, [str(name) for name in frame.columns]), file)


def _as_arrow(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = pa.array(map(label, column.cat.categories), pa.string())
        return pa.DictionaryArray.from_arrays(pa.array(column.cat.codes, mask=column.isna()), levels)
    try:
        return pa.array(column)
    except (pa.ArrowException, OverflowError, TypeError):  # a mixture of types is judged as text is
        return pa.array(column.map(str, na_action="ignore").astype("str"))
