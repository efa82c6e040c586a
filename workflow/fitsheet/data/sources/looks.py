"""What a sheet shows that its values do not: percentages, leading zeros and, in ODS, merged cells."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Any
from xml.etree import ElementTree

from fitsheet.errors import InputError

Position = tuple[int, int]
# A sheet is read as a grid, so one far cell costs as much as a full table would.
MOST_IDLE_CELLS = 5_000_000
_TELLING = re.compile(r'00+$|(?:"[^"]*"|\\.|[^"\\%])*%')
_TABLE, _OFFICE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office"))


@dataclass
class Looks:
    # Number formats that change what a cell means.
    formats: dict[Position, str] = field(default_factory=dict)
    merged: list[tuple[Position, Position]] | None = None


def looks_of(content: bytes, sheet: str, file: str) -> Looks:
    if not content.startswith(b"PK"):
        return Looks(dict(_xls_formats(content, sheet)))
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "content.xml" in archive.namelist():
            return _ods_looks(archive.read("content.xml"), sheet)
        if "xl/workbook.bin" in archive.namelist():
            return Looks()
    return Looks(dict(_xlsx_formats(content, sheet, file)))


def _xlsx_formats(content: bytes, title: str, file: str) -> Iterator[tuple[Position, str]]:
    import openpyxl

    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
    if (sheet := book[title]) not in book.worksheets:
        return
    size, most = (sheet.max_row or 0) * (sheet.max_column or 0), max(MOST_IDLE_CELLS, 2 * len(content))
    sheet.reset_dimensions()

    def filled(rows: int | None) -> Iterator[Any]:
        return (cell for row in sheet.iter_rows(max_row=rows) for cell in row if cell.value is not None)

    # openpyxl is slow, so it goes on only if the first rows or the sheet's size give it cause.
    is_telling = any(_TELLING.match(cell.number_format or "") for cell in filled(200))
    width = 0
    for cell in filled(None) if is_telling or size > most or len(content) < 100_000 else ():
        if cell.row * (width := max(width, cell.column)) > most:
            problem = f"Cell {cell.coordinate} of sheet '{title}' lies far from the table. Clear it."
            raise InputError(problem, file)
        if is_telling and _TELLING.match(cell.number_format or ""):
            yield (cell.row - 1, cell.column - 1), cell.number_format


def _xls_formats(content: bytes, title: str) -> Iterator[tuple[Position, str]]:
    import xlrd

    book = xlrd.open_workbook(file_contents=content, formatting_info=True, logfile=io.StringIO())
    formats = [getattr(book.format_map.get(each.format_key), "format_str", "") or "" for each in book.xf_list]
    sheet = book.sheet_by_name(title)
    for position in product(range(sheet.nrows), range(sheet.ncols)):
        if _TELLING.match(format := formats[sheet.cell_xf_index(*position)]):
            yield position, format


def _ods_looks(content: bytes, title: str) -> Looks:
    tables = ElementTree.fromstring(content).iter(f"{_TABLE}table")
    table = next(each for each in tables if each.get(f"{_TABLE}name") == title)
    formats: dict[Position, str] = {}
    merged, top = [], 0

    def count(element: ElementTree.Element, name: str) -> int:
        return int(element.get(f"{_TABLE}number-{name}", 1))

    for row in table.iter(f"{_TABLE}table-row"):
        rows, left = range(top, top := top + count(row, "rows-repeated")), 0
        for cell in row:
            columns = range(left, left := left + count(cell, "columns-repeated"))
            kind, shown = cell.get(f"{_OFFICE}value-type"), "".join(cell.itertext())
            if kind == "percentage" or (kind == "float" and re.fullmatch(r"0\d+", shown)):
                format = "0%" if kind == "percentage" else "0" * len(shown)
                formats |= dict.fromkeys(product(rows, columns), format)
            corner = (
                rows[0] + count(cell, "rows-spanned") - 1,
                columns[0] + count(cell, "columns-spanned") - 1,
            )
            if corner != (rows[0], columns[0]):
                merged.append(((rows[0], columns[0]), corner))
    return Looks(formats, merged)
