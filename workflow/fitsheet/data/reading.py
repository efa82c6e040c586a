"""From a file to a typed table. A doubtful column is marked, and refused only if a model uses it."""

from pathlib import Path

import numpy as np
import pandas as pd

from fitsheet import files
from fitsheet.config.schema import Reading
from fitsheet.data import totals
from fitsheet.data.columns import Habits, Typed, Typer
from fitsheet.data.sources.cells import MAX_BYTES, Cells
from fitsheet.data.sources.formats import read_cells
from fitsheet.data.table import Table, may_relate
from fitsheet.delimited import find_name
from fitsheet.errors import InputError, listing, suggestion
from fitsheet.results.source import Source


def read_table(path: Path, reading: Reading, file: str | None = None) -> Table:
    cells, sha256 = read_file(path, reading, file or path.name)
    return type_cells(cells, reading, sha256)


def read_file(path: Path, reading: Reading, file: str) -> tuple[Cells, str]:
    """Its cells and its hash."""
    if not path.is_file():
        raise InputError(f"There is no file '{path}'. Check the name and the folder.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"The file is past the limit of {MAX_BYTES // 10**9} GB. Use a part of it.", file)
    content = path.read_bytes()
    return read_cells(content, file, reading), files.sha256(content)


def type_cells(cells: Cells, reading: Reading, sha256: str, has_totals: bool = True) -> Table:
    """Rows to predict at are all answered, so none is taken for a total."""
    if not len(cells.lines):
        raise InputError("There are column names but no rows of data. Export the data again.", cells.file)
    for name in reading.numeric or ():
        if not find_name(name, cells.names):
            raise InputError(f"`numeric` names '{name}', which is no column. {suggestion(name, cells.names)}")
    typers, habits, columns = _typed(cells, reading)
    if has_totals and (rows := totals.labelled_totals(typers, columns)):
        cells.notes.append(f"Totals of other rows were left out, on line {listing(cells.lines[rows])}.")
        cells.keep(~np.isin(cells.lines, cells.lines[rows]))
        typers, habits, columns = _typed(cells, reading)
    if totals.ends_in_a_total(columns):
        problem = "This row is the sum of the rows above it. Remove it, or label it Total."
        raise InputError(problem, f"{cells.file}, line {cells.lines[-1]}")
    for (info, values), typer in zip(columns, typers, strict=True):
        if not info.problem or info.kind == "category":
            info.may_relate = may_relate(info.name, values)
        if info.kind == "number" and not info.problem:
            typer.look_for_codes(info, values, [other.values for other in columns])
    if "comma" in (reading.decimal, *habits.marks):
        cells.notes.append("Numbers have a decimal comma.")
    names = cells.names
    # Whoever reads a doubtful column gets the cells as they were written, and not a guess.
    usable = {
        info.name: (
            values if info.kind == "category" or info.suspects or not info.problem else typer.as_written()
        ).array
        for (info, values), typer in zip(columns, typers, strict=True)
        if info.name and names.count(info.name) == 1
    }
    infos = [column.info for column in columns]
    source = Source(file=cells.file, sha256=sha256, rows=len(cells.lines), notes=cells.notes, columns=infos)
    return Table(source, pd.DataFrame(usable, pd.Index(cells.lines, name="line"), copy=False))


def _typed(cells: Cells, reading: Reading) -> tuple[list[Typer], Habits, list[Typed]]:
    typers = [Typer(column, cells, reading) for column in cells.columns]
    habits = Habits.of(typers)
    return typers, habits, [typer.typed(habits) for typer in typers]
