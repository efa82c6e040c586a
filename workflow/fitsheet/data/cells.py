"""Read a CSV, workbook or Parquet file into named columns of cells, keeping each row's line."""

import io
import re
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from fitsheet import delimited
from fitsheet.config.schema import Reading
from fitsheet.data.table import label
from fitsheet.errors import InputError, listing, suggestion

MAX_ROWS = 20_000_000
MAX_COLUMNS = 2_000
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_TOTAL = re.compile(r"((grand )?totals?|sum|gesamt|summe|average|avg|mean):?", re.IGNORECASE)
_STATISTIC = re.compile(
    r"(sd|s\.d\.|st\.? ?d(ev)?|standard deviation|median|min|max|count|n):?", re.IGNORECASE
)


@dataclass
class Cells:
    file: str
    names: list[str]
    columns: list[pa.ChunkedArray]
    lines: NDArray[np.int64]
    # None where the file stores numbers as numbers.
    separator: str | None = None
    # Whether the source declares each column's type, as a data frame does.
    is_typed: bool = False
    notes: list[str] = field(default_factory=list)

    def keep(self, rows: NDArray[np.bool_]) -> None:
        if not rows.all():
            self.columns = [column.filter(rows) for column in self.columns]
            self.lines = self.lines[rows]


def read_cells(content: bytes, file: str, reading: Reading) -> Cells:
    suffix = Path(file).suffix.lower()
    if suffix in (".parquet", ".pq"):
        cells = _read_parquet(content, file)
    else:
        cells = (_read_workbook if suffix in WORKBOOKS else _read_text)(content, file, reading)
        _drop_empty_rows_and_footer(cells)

    _check_size(len(cells.lines), len(cells.names), file)
    return cells


def from_arrow(table: pa.Table, file: str) -> Cells:
    # pandas saves a nameless index as a column.
    kept = [i for i, name in enumerate(table.column_names) if not name.startswith("__index_level_")]
    names = [delimited.tidy(table.column_names[index]) for index in kept]
    return Cells(file, names, table.select(kept).columns, np.arange(1, len(table) + 1), is_typed=True)


def from_frame(frame: pd.DataFrame, file: str) -> Cells:
    def as_arrow(column: pd.Series) -> pa.Array:
        if isinstance(column.dtype, pd.CategoricalDtype):
            return pa.array(column.cat.rename_categories(label))
        try:
            return pa.array(column.dt.to_timestamp() if isinstance(column.dtype, pd.PeriodDtype) else column)
        except pa.ArrowException:  # a mixture of types is judged as text is
            return pa.array(column.map(str, na_action="ignore"))

    arrays = [as_arrow(column) for _, column in frame.items()]
    return from_arrow(pa.Table.from_arrays(arrays, [str(name) for name in frame.columns]), file)


def _check_size(rows: int, columns: int, file: str) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS:
        limit = f"{MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns"
        raise InputError(
            f"{rows:,} rows by {columns:,} columns is past the limit of {limit}. Use a part.", file
        )


def _read_parquet(content: bytes, file: str) -> Cells:
    from pyarrow import parquet

    try:
        source = parquet.ParquetFile(pa.BufferReader(content))
        _check_size(source.metadata.num_rows, source.metadata.num_columns, file)
        return from_arrow(source.read(), file)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"This is not a readable Parquet file ({error}). Export it again.", file) from None


def _read_workbook(content: bytes, file: str, reading: Reading) -> Cells:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        titles = book.sheet_names
        if reading.sheet is not None:
            if not (found := delimited.find_name(reading.sheet, titles)):
                raise InputError(
                    f"There is no sheet '{reading.sheet}'. {suggestion(reading.sheet, titles)}", file
                )
            titles = [titles[found[0]]]
        sheets = (book.get_sheet_by_name(title, load_merged_cells=False) for title in titles)
        first = next(sheets)
        sheet = next((each for each in chain([first], sheets) if each.width > 1 and each.height > 2), first)
        rows = sheet.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise InputError(f"This is not a readable workbook ({error}). Save it again as xlsx.", file) from None
    preview = [[_cell_text(cell) for cell in row] for row in rows[: delimited.PREVIEW_ROWS]]
    header = _header_index(preview, list(range(1, len(preview) + 1)), reading, file)
    body = zip(*rows[header + 1 :], strict=True)
    columns = [pa.chunked_array([[_cell_text(cell) for cell in column]], pa.string()) for column in body]
    cells = Cells(file, preview[header], columns, np.arange(header + 2, len(rows) + 1))
    if len(book.sheet_names) > 1:
        cells.notes.append(f"The sheet read is '{sheet.name}', out of {listing(book.sheet_names)}.")
    return cells


def _cell_text(cell: Any) -> str:
    if isinstance(cell, float):
        # An exponent keeps 1.234 from looking like a thousands separator.
        suffix = "e0" if re.fullmatch(r"-?\d{1,3}\.\d{3}", repr(cell)) else ""
        return repr(cell).removesuffix(".0") + suffix
    return cell.isoformat() if isinstance(cell, date | datetime) else delimited.tidy(str(cell))


def _header_index(rows: list[list[str]], lines: list[int], reading: Reading, file: str) -> int:
    if reading.header_line is None:
        return delimited.find_header(rows, file)
    if reading.header_line not in lines:
        raise InputError(f"No header can be read at line {reading.header_line}. Correct `header_line`.", file)
    return lines.index(reading.header_line)


def _read_text(content: bytes, file: str, reading: Reading) -> Cells:
    content = delimited.to_utf8(content, reading.encoding, file)
    start = content[: delimited.PREVIEW_BYTES].splitlines(keepends=True)[: 5 * delimited.PREVIEW_ROWS]
    preview = b"".join(start).decode(errors="ignore")
    separator = delimited.find_separator(preview, file)
    numbered = delimited.read_rows(preview, separator, file, delimited.PREVIEW_ROWS)
    rows = [row for _, row in numbered]
    header = _header_index(rows, [line for line, _ in numbered], reading, file)
    header_line = numbered[header][0]
    names = _match_width(rows[header], [row for row in rows[header + 1 :] if any(row)])
    _check_size(content.count(b"\n"), len(names), file)
    body = pa.py_buffer(content)[sum(map(len, start[:header_line])) :]
    if b' "' in content:
        # Arrow sees a quoted cell only when the quote follows the separator directly.
        spaced = re.compile(rb'("[^"]*")|(' + re.escape(separator.encode()) + rb') +(?=")')
        body = pa.py_buffer(spaced.sub(rb"\1\2", body.to_pybytes()))
    cells = Cells(file, names, [], np.arange(0), separator)
    if separator != ",":
        cells.notes.append(f"Cells are separated by {delimited.SEPARATORS[separator]}.")
    if any(map(any, rows[:header])):
        cells.notes.append(f"The column names are on line {header_line}; text above them was skipped.")
    if body.size:
        _split(body, cells, header_line, has_quotes=b'"' in content)
    return cells


def _match_width(names: list[str], rows: list[list[str]]) -> list[str]:
    """Allow for a separator that ends every row but not the header, or the reverse."""
    width = len(rows[0]) if rows else len(names)
    if width > len(names) and not any(any(row[len(names) :]) for row in rows):
        return names + [""] * (width - len(names))
    return names if any(names[width:]) else names[:width]


def _split(body: pa.Buffer, cells: Cells, header_line: int, has_quotes: bool) -> None:
    misfits: list[csv.InvalidRow] = []

    def set_aside(row: csv.InvalidRow) -> str:
        misfits.append(row)
        return "skip" if len(misfits) < 100_000 else "error"

    keys = [str(index) for index in range(len(cells.names))]
    try:
        table = csv.read_csv(
            pa.BufferReader(body),
            csv.ReadOptions(column_names=keys, use_threads=False, block_size=1 << 23),
            csv.ParseOptions(
                delimiter=cells.separator,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
        )
    except pa.ArrowInvalid:
        problem = (
            f"Most rows do not have {len(keys)} cells like the header. "
            "Check the separators and quotation marks."
        )
        raise InputError(problem, cells.file) from None

    # Records are rows and misfits in file order. A record spans several lines when a cell holds a line break.
    is_row = np.ones(len(table) + len(misfits), dtype=bool)
    is_row[[row.number - 1 for row in misfits]] = False
    breaks = np.zeros(len(is_row), dtype=np.int64)
    breaks[~is_row] = [row.text.count("\n") for row in misfits]
    for column in table.columns if has_quotes else ():
        breaks[is_row] += pc.count_substring(column, "\n").to_numpy()
    lines = header_line + np.cumsum(breaks + 1) - breaks
    cells.columns = [pc.utf8_trim_whitespace(column) for column in table.columns]
    cells.lines = lines[is_row]
    _check_misfits([(row, int(lines[row.number - 1])) for row in misfits], cells)
    if has_quotes and len(cells.lines) and breaks[-1] and body.to_pybytes().count(b'"') % 2:
        raise InputError(
            "A quotation mark is never closed. Close or remove it.", f"{cells.file}, line {lines[-1]}"
        )


def _check_misfits(misfits: list[tuple[csv.InvalidRow, int]], cells: Cells) -> None:
    filled = cells.lines[_filled_cells(cells) > 0] if misfits else cells.lines
    for row, line in misfits:
        if not row.text.strip(f'{cells.separator}" \t'):
            continue
        if len(filled) and line > filled[-1] and row.actual_columns == 1 and _is_note(row.text):
            cells.notes.append(f"The note on line {line} is not data and was skipped.")
            continue
        fix = (
            "Put cells that hold a separator in quotes"
            if row.actual_columns > row.expected_columns
            else "Complete it"
        )
        problem = (
            f"This row has {row.actual_columns} cells but the header has {row.expected_columns}. {fix}, "
            "or remove it."
        )
        raise InputError(problem, f"{cells.file}, line {line}")


def _is_note(text: str) -> bool:
    return text.startswith(("#", "```", "*")) or len(text.split()) > 1


def _filled_cells(cells: Cells) -> NDArray[np.int16]:
    filled = np.zeros(len(cells.lines), dtype=np.int16)
    for column in cells.columns:
        filled += pc.binary_length(column).to_numpy() > 0
    return filled


def _drop_empty_rows_and_footer(cells: Cells) -> None:
    keep = _filled_cells(cells) > 0
    # Exports that were joined end to end repeat their header.
    if cells.columns and (repeats := pc.equal(cells.columns[-1], cells.names[-1]).to_numpy()).any():
        for column, name in zip(cells.columns, cells.names, strict=True):
            repeats = repeats & pc.equal(column, name).to_numpy()
        if (repeats := repeats & keep).any():
            cells.notes.append(
                f"The header is repeated, and was skipped, on line {listing(cells.lines[repeats])}."
            )
        keep &= ~repeats
    footer: list[int] = []
    for before, row in reversed(list(pairwise(np.flatnonzero(keep)[-11:]))):
        texts = [column[row].as_py() for column in cells.columns]
        is_note = len(texts) > 1 and not any(texts[1:]) and _is_note(texts[0]) and row - before > 1
        is_total = _is_labelled(cells, row, texts, _TOTAL)
        if not (is_note or is_total or _is_labelled(cells, row, texts, _STATISTIC)):
            break
        footer.append(row)
        # SD and Max are also names, so they count only below a total or an average.
        if is_total or is_note:
            keep[footer] = False
    for row in (row for row in reversed(footer) if not keep[row]):
        cells.notes.append(f"Line {cells.lines[row]} is a summary or a note, and was left out.")
    cells.keep(keep)


def _is_labelled(cells: Cells, row: int, texts: list[str], pattern: re.Pattern[str]) -> bool:
    """Whether a row has such a label, in a column where no earlier row has it."""
    pairs = zip(cells.columns, texts, strict=True)
    return any(pattern.fullmatch(text) and pc.index(column, text).as_py() == row for column, text in pairs)
