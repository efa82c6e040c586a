"""A sheet of a workbook, with each cell as the text that means the same in a CSV."""

import io
import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook

from fitsheet import delimited
from fitsheet.config.schema import Reading
from fitsheet.data.sources.cells import Cells, Column
from fitsheet.data.sources.heading import find_heading
from fitsheet.data.sources.looks import Looks, looks_of
from fitsheet.errors import InputError, listing, suggestion


def read_workbook(content: bytes, file: str, reading: Reading) -> Cells:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = _sheets(book, content, file, reading.sheet)
        first = next(sheets)
        sheet, looks = next((each for each in chain([first], sheets) if _holds_a_table(each[0])), first)
        values: list[list[Any]] = sheet.to_python(skip_empty_area=False)
        merged = sheet.merged_cell_ranges if looks.merged is None else looks.merged
    except (InputError, MemoryError):
        raise
    except Exception as error:  # three readers, each with errors of its own
        fix = "Remove any password, and save it again as xlsx."
        raise InputError(f"This is not a readable workbook ({error}). {fix}", file) from None

    rows = [[_text(cell) for cell in row] for row in values]
    for (row, at), format in looks.formats.items():
        if row < len(rows) and at < len(rows[row]) and type(values[row][at]) in (int, float):
            rows[row][at] = _formatted(values[row][at], format)
    filled = _fill(rows, merged)
    most = delimited.PREVIEW_ROWS + (reading.data_line or reading.header_line or 0)
    heading = find_heading(rows[:most], range(1, len(rows[:most]) + 1), reading, file)
    body = [*zip(*rows[heading.start :], strict=True)] or [()] * len(heading.names)
    cells = Cells(file, [], np.arange(heading.start + 1, len(rows) + 1), notes=heading.notes)
    # An export that holds every number as text declares nothing by doing so.
    sample = [{type(row[at]) for row in values[heading.start :][:1000]} for at in range(len(body))]
    has_numbers = any(types & {int, float} for types in sample)
    for at, (name, unit, wording) in enumerate(zip(*heading[:3], strict=True)):
        cells.columns.append(column := Column(name, pa.chunked_array([body[at]], pa.string()), unit, wording))
        column.is_typed = has_numbers and sample[at] == {str} and _are_codes(body[at])
        if count := sum(row >= heading.start and each == at for row, each in filled):
            column.notes.append(f"Merged cells of {name} give their value to {count:,} more rows.")
    if len(book.sheet_names) > 1:
        cells.notes.insert(0, f"The sheet read is '{sheet.name}', out of {listing(book.sheet_names)}.")
    return cells


def _sheets(
    book: CalamineWorkbook, content: bytes, file: str, wanted: str | None
) -> Iterator[tuple[CalamineSheet, Looks]]:
    titles = book.sheet_names
    if wanted is not None:
        if not (found := delimited.find_name(wanted, titles)):
            raise InputError(f"There is no sheet '{wanted}'. {suggestion(wanted, titles)}", file)
        titles = [titles[found[0]]]
    for title in titles:
        looks = looks_of(content, title, file)
        yield book.get_sheet_by_name(title, load_merged_cells=looks.merged is None), looks


def _holds_a_table(sheet: CalamineSheet) -> bool:
    return sheet.width > 1 and sheet.height > 2


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        # An exponent keeps 1.234 from looking like a thousands separator.
        suffix = "e0" if re.fullmatch(r"-?\d{1,3}\.\d{3}", text := repr(cell)) else ""
        return text.removesuffix(".0") + suffix
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(abs(cell.total_seconds()), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return cell.isoformat() if isinstance(cell, date | datetime | time) else delimited.tidy(str(cell))


def _formatted(value: float, format: str) -> str:
    if "%" in format:
        return f"{_text(float(f'{100 * value:.15g}'))}%"
    return _text(value).zfill(len(format)) if value % 1 == 0 else _text(value)


def _fill(rows: list[list[str]], merged: Any) -> list[tuple[int, int]]:
    """Repeat each merged cell downwards. Only a number also spreads sideways, since a title does not."""
    filled = []
    for (top, left), (bottom, right) in merged:
        text = rows[top][left] if top < len(rows) and left < len(rows[top]) else ""
        right = right if delimited.has_data([text]) and top and delimited.has_data(rows[top - 1]) else left
        for row in range(top, min(bottom + 1, len(rows))) if text else ():
            for column in range(left, min(right + 1, len(rows[row]))):
                if not rows[row][column]:
                    rows[row][column] = text
                    filled.append((row, column))
    return filled


def _are_codes(texts: tuple[str, ...]) -> bool:
    """Numbers are often held as text by accident, so only whole ones that recur count as codes."""
    return 2 * len(set(texts)) <= len(texts) and all(text.isdecimal() or not text for text in set(texts))
