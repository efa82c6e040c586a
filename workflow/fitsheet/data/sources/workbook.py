"""A sheet of a workbook, with each cell as the text that would mean the same in a CSV file."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from fitsheet import delimited
from fitsheet.config.schema import Reading
from fitsheet.data.sources.cells import Cells, check_unpacked_size, empty_columns
from fitsheet.data.sources.heading import find_heading, preview_length
from fitsheet.data.sources.sheet_formats import CellRange, Position, SheetFormats, read_sheet_formats
from fitsheet.errors import InputError, listing, suggestion

# As in 1.234, whose point could be taken to separate thousands.
_THREE_DECIMALS = re.compile(r"-?\d{1,3}\.\d{3}")
# How many rows are looked at to learn the types of a column's cells.
_SAMPLE_ROWS = 1000


class _Sheet(NamedTuple):
    title: str
    # Rows of Python values, from the sheet's top left corner.
    values: list[list[Any]]
    formats: SheetFormats
    merged: Sequence[CellRange]
    # The titles of all the sheets in its workbook.
    all_titles: list[str]


def read_workbook(content: bytes, file: str, reading: Reading) -> Cells:
    """Read the sheet that `reading` names from the bytes of a workbook, or else the first with a table."""
    sheet = _load_sheet(content, file, reading.sheet)
    rows = _as_text(sheet.values, sheet.formats, _text)
    filled = _fill_merged_cells(rows, sheet.merged)
    preview = rows[: preview_length(reading)]
    heading = find_heading(preview, range(1, len(preview) + 1), reading, file)

    body = rows[heading.start :]
    texts_by_column = list(zip(*body, strict=True)) if body else [()] * len(heading.names)
    sample = sheet.values[heading.start : heading.start + _SAMPLE_ROWS]
    types_by_column = [{type(row[index]) for row in sample} for index in range(len(texts_by_column))]
    # An export that holds every number as text declares nothing by doing so.
    has_numbers = any(types & {int, float} for types in types_by_column)
    filled_by_column = Counter(index for row, index in filled if row >= heading.start)

    columns = empty_columns(heading)
    for index, column in enumerate(columns):
        texts = texts_by_column[index]
        column.cells = pa.chunked_array([texts], pa.string())
        column.is_typed = has_numbers and types_by_column[index] == {str} and _are_codes(texts)
        if filled_by_column[index]:
            note = f"Merged cells of {column.name} give their value to {filled_by_column[index]:,} more rows."
            column.notes.append(note)
    cells = Cells(file, columns, np.arange(heading.start + 1, len(rows) + 1), notes=heading.notes)
    if not sheet.formats.are_readable:
        cells.notes.append("The cells' formats cannot be read, so a number that is shown as 12% is 0.12.")
    if len(sheet.all_titles) > 1:
        cells.notes.insert(0, f"The sheet read is '{sheet.title}', out of {listing(sheet.all_titles)}.")
    return cells


def read_as_typed(content: bytes, file: str) -> dict[str, list[list[str]]]:
    """Return the rows of each visible sheet by its title. Text is untouched, and an error is its code."""
    sheets = {}
    with _opened(content, file) as book:
        for about in book.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
                formats = read_sheet_formats(content, about.name, file)
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                sheets[about.name] = _as_text(values, formats, _typed_text)
    return sheets


def _load_sheet(content: bytes, file: str, wanted: str | None) -> _Sheet:
    with _opened(content, file) as book:
        titles = book.sheet_names if wanted is None else [_title_of(wanted, book.sheet_names, file)]
        sheet, formats = _first_with_a_table(book, titles, content, file)
        values = sheet.to_python(skip_empty_area=False)
        merged: Any = sheet.merged_cell_ranges if formats.merged is None else formats.merged
    return _Sheet(sheet.name, values, formats, merged, book.sheet_names)


@contextmanager
def _opened(content: bytes, file: str) -> Iterator[CalamineWorkbook]:
    """Any failure to read the workbook within the block is an InputError."""
    try:
        if content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                check_unpacked_size(sum(part.file_size for part in archive.infolist()), file)
        yield CalamineWorkbook.from_filelike(io.BytesIO(content))
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Each format has errors of its own.
        fix = "Remove any password, and save it again as xlsx."
        raise InputError(f"This is not a readable workbook ({error}). {fix}", file) from None


def _title_of(wanted: str, titles: list[str], file: str) -> str:
    positions = delimited.find_name(wanted, titles)
    if not positions:
        raise InputError(f"There is no sheet '{wanted}'. {suggestion(wanted, titles)}", file)
    return titles[positions[0]]


def _first_with_a_table(
    book: CalamineWorkbook, titles: list[str], content: bytes, file: str
) -> tuple[CalamineSheet, SheetFormats]:
    """The first of these sheets that is large enough to hold a table, or else the first of all."""
    small_sheets = []
    for title in titles:
        # The formats come first, since reading them refuses a sheet that would exhaust the memory.
        formats = read_sheet_formats(content, title, file)
        sheet = book.get_sheet_by_name(title, load_merged_cells=formats.merged is None)
        if sheet.width > 1 and sheet.height > 2:
            return sheet, formats
        small_sheets.append((sheet, formats))
    return small_sheets[0]


def _as_text(values: list[list[Any]], formats: SheetFormats, text: Callable[[Any], str]) -> list[list[str]]:
    rows = [[text(value) for value in row] for row in values]
    for (row, column), number_format in formats.number_formats.items():
        if _is_inside(rows, row, column):
            value = values[row][column]
            if type(value) in (int, float):  # isinstance() would let a bool through.
                rows[row][column] = _formatted(value, number_format, text)
    return rows


def _is_inside(rows: list[list[str]], row: int, column: int) -> bool:
    return row < len(rows) and column < len(rows[row])


def _text(value: Any) -> str:
    if isinstance(value, float):
        text = repr(value)
        # An exponent shows that the point is a decimal one.
        return f"{text}e0" if _THREE_DECIMALS.fullmatch(text) else text.removesuffix(".0")
    if isinstance(value, timedelta):
        sign = "-" if value.days < 0 else ""
        minutes, seconds = divmod(abs(value.total_seconds()), 60)
        hours, minutes = divmod(minutes, 60)
        return f"{sign}{hours:.0f}:{minutes:02.0f}:{seconds:09.6f}"
    if isinstance(value, date | datetime | time):
        return value.isoformat()
    return delimited.tidy(str(value))


def _typed_text(value: Any) -> str:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, float):
        return _text(value).removesuffix("e0")
    return value if isinstance(value, str) else _text(value)


def _formatted(value: float, number_format: str, text: Callable[[Any], str]) -> str:
    """A number as a percentage, or with the leading zeros that its format shows."""
    if "%" in number_format:
        percentage = float(f"{100 * value:.15g}")  # This drops the noise of multiplying.
        return f"{text(percentage)}%"
    if value % 1 == 0:
        return text(value).zfill(len(number_format))
    return text(value)


def _fill_merged_cells(rows: list[list[str]], merged: Iterable[CellRange]) -> list[Position]:
    """Repeat each merged cell's text in the blanks that it covers, and return their positions."""
    filled = []
    for (top, left), (bottom, right) in merged:
        text = rows[top][left] if _is_inside(rows, top, left) else ""
        if not text:
            continue
        # A title must not spread sideways, so only a number below a row of data does.
        is_data = delimited.has_data([text]) and top > 0 and delimited.has_data(rows[top - 1])
        last_column = right if is_data else left
        for row in range(top, min(bottom + 1, len(rows))):
            for column in range(left, min(last_column + 1, len(rows[row]))):
                if not rows[row][column]:
                    rows[row][column] = text
                    filled.append((row, column))
    return filled


def _are_codes(texts: tuple[str, ...]) -> bool:
    """Numbers are often held as text by accident, so only whole ones that recur count as codes."""
    distinct = set(texts)
    return 2 * len(distinct) <= len(texts) and all(text.isdecimal() for text in distinct if text)
