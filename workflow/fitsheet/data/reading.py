"""From a file to a typed table. A doubtful column is marked, and refused only if a model uses it."""

from pathlib import Path

import numpy as np
import pandas as pd

from fitsheet import files
from fitsheet.config.schema import Reading
from fitsheet.data import totals
from fitsheet.data.columns import TypedColumn, type_column
from fitsheet.data.earlier import AsIssuedEarlier
from fitsheet.data.missing_codes import ask_about_codes, fill_values, likely_codes
from fitsheet.data.raw_columns import Conventions, RawColumn, raw_columns
from fitsheet.data.screening import may_relate
from fitsheet.data.sources.cells import MAX_BYTES, Cells
from fitsheet.data.sources.formats import read_cells
from fitsheet.data.stored import as_text
from fitsheet.data.table import Table, label
from fitsheet.delimited import find_name
from fitsheet.errors import InputError, listing, suggestion
from fitsheet.results.source import Source


def read_table(path: Path, reading: Reading, file: str | None = None) -> Table:
    """Read a data file of any format as a typed table. `file` is what messages call it."""
    cells, sha256 = read_file(path, reading, file or path.name)
    return type_cells(cells, reading, sha256)


def read_file(path: Path, reading: Reading, file: str) -> tuple[Cells, str]:
    """Return a file's cells, before their types are decided, and the file's hash."""
    if not path.is_file():
        raise InputError(f"There is no file '{path}'. Check the name and the folder.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"The file is past the limit of {MAX_BYTES // 10**9} GB. Use a part of it.", file)
    content = path.read_bytes()
    return read_cells(content, file, reading), files.sha256(content)


def type_cells(cells: Cells, reading: Reading, sha256: str, fitted: Source | None = None) -> Table:
    """Decide the type of every column, and return the table.

    Rows that are labelled as totals of others are removed, from `cells` too. Rows to predict at are all
    kept, and are read as the source `fitted` was.
    """
    if not len(cells.lines):
        raise InputError("There are column names but no rows of data. Export the data again.", cells.file)
    for name in reading.numeric or ():
        if not find_name(name, cells.names):
            raise InputError(f"`numeric` names '{name}', which is no column. {suggestion(name, cells.names)}")

    raw, conventions, typed = _type_columns(cells, reading, fitted)
    total_rows = [] if fitted else totals.labelled_totals(raw, typed)
    if total_rows:
        total_lines = cells.lines[total_rows]
        cells.notes.append(f"Totals of other rows were left out, on line {listing(total_lines)}.")
        cells.keep(~np.isin(cells.lines, total_lines))
        # A label such as Total may have decided its column's type.
        raw, conventions, typed = _type_columns(cells, reading, fitted)
    if not fitted and totals.ends_in_a_total(typed):
        problem = "This row is the sum of the rows above it. Remove it, or label it Total."
        raise InputError(problem, f"{cells.file}, line {cells.lines[-1]}")

    for info, values in typed:
        if not info.problem or info.kind == "category":
            info.may_relate = may_relate(info.name, values)
    _query_likely_codes(raw, typed, is_as_issued=isinstance(reading, AsIssuedEarlier))
    if reading.decimal == "comma" or "comma" in conventions.decimal_marks:
        cells.notes.append("Numbers have a decimal comma.")

    infos = [column.info for column in typed]
    source = Source(file=cells.file, sha256=sha256, rows=len(cells.lines), notes=cells.notes, columns=infos)
    source.decimal = reading.decimal or conventions.decimal_mark
    source.assumed_encoding = cells.assumed_encoding
    return Table(source, _data_frame(cells, raw, typed))


def _type_columns(
    cells: Cells, reading: Reading, fitted: Source | None
) -> tuple[list[RawColumn], Conventions, list[TypedColumn]]:
    raw = raw_columns(cells, reading)
    conventions = Conventions.of(raw, fitted.decimal if fitted else None)
    typed = [
        type_column(column, conventions, fitted.column(column.name) if fitted else None) for column in raw
    ]
    return raw, conventions, typed


def _query_likely_codes(raw: list[RawColumn], typed: list[TypedColumn], is_as_issued: bool) -> None:
    """Give a problem to each column of numbers that seems to hold a code for a missing value."""
    for column, (info, values) in zip(raw, typed, strict=True):
        if info.kind != "number" or info.problem:
            continue
        numbers = values.to_numpy()
        info.suspects = list(column.source.labelled_codes)
        if not info.suspects and not column.is_declared_numeric:
            info.suspects = fill_values(numbers)
        if info.suspects and is_as_issued:
            codes = listing(map(label, info.suspects))
            info.notes.append(
                f"{info.name} holds {codes}, which the release that issued sheets took as amounts."
            )
            info.suspects = []
        if not info.suspects and column.may_hide_codes:
            info.suspects = likely_codes(numbers)
        if info.suspects:
            message = ask_about_codes(column, info.suspects, [other.values for other in typed])
            first_row = np.argmax(numbers == info.suspects[0])
            info.problem = (message, int(column.lines[first_row]))


def _data_frame(cells: Cells, raw: list[RawColumn], typed: list[TypedColumn]) -> pd.DataFrame:
    """The columns that can be asked for by name, indexed by line."""
    names = cells.names
    columns = {}
    for column, (info, values) in zip(raw, typed, strict=True):
        if not info.name or names.count(info.name) > 1:
            continue
        # Whoever reads a doubtful column gets the cells as they were written, and not a guess.
        is_a_guess = info.problem and not info.suspects and info.kind != "category"
        columns[info.name] = as_text(column.cells).to_pandas().array if is_a_guess else values.array
    return pd.DataFrame(columns, pd.Index(cells.lines, name="line"), copy=False)
