"""Read a table that people typed or that a web form exported, with each cell exactly as it was written."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from fitsheet import delimited
from fitsheet.errors import InputError

MAX_BYTES = 100_000_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 2_000
_ROWS_SEARCHED_FOR_HEADER = 50
_SEPARATORS = ",;\t|"
_ZIP_SIGNATURE = b"PK\x03\x04"
_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
_NOT_TEXT = re.compile("[\x00-\x08]")


class Row(NamedTuple):
    """One row below the header."""

    # Such as "responses.csv, line 4".
    place: str
    # A row of a text file may have fewer or more than the header.
    cells: list[str]

    def cell(self, column: int | None) -> str:
        """Return a cell without its stray spaces, or "" if the row has no such column."""
        if column is None or column >= len(self.cells):
            return ""
        return delimited.tidy(self.cells[column])


class Table(NamedTuple):
    """A header, and the rows below it that are not empty."""

    # That of the header.
    place: str
    # Without stray spaces.
    header: list[str]
    rows: list[Row]

    def column(self, name: str) -> int | None:
        """Return the position of the column with this name, in any letter case."""
        return next(iter(delimited.find_name(name, self.header)), None)

    def is_too_long(self, row: Row) -> bool:
        """Say whether a row has more cells than the header, as an unquoted decimal comma gives it."""
        return len(row.cells) > len(self.header)


def read_table(path: Path, file: str, is_header: Callable[[list[str]], bool], wanted: str) -> Table:
    """Read a text file or a workbook. `file` is what messages call it.

    The header is the first row that `is_header` accepts. If there is none, the error says that the table
    needs `wanted`, such as "the columns id and points".
    """
    if not path.is_file():
        raise InputError("There is no such file. Check the name and the folder.", file)
    _check_size(path.stat().st_size, MAX_BYTES, file)
    return parse_table(path.read_bytes(), file, is_header, wanted)


def parse_table(content: bytes, file: str, is_header: Callable[[list[str]], bool], wanted: str) -> Table:
    """Do as `read_table` does, from the bytes of a file."""
    no_header = f"This is no table with {wanted}. Add them, in one row near the top."
    if content.startswith((_ZIP_SIGNATURE, _XLS_SIGNATURE)):
        tables = {title: _table(rows, is_header) for title, rows in _sheets(content, file).items()}
        found = {title: table for title, table in tables.items() if table}
        if len(found) > 1:
            titles = " and ".join(f"'{title}'" for title in found)
            raise InputError(f"The sheets {titles} each hold such a table. Join them, or keep one.", file)
        if not found:
            raise InputError(no_header, file)
        return next(iter(found.values()))

    text = delimited.decode(content, file)
    if _NOT_TEXT.search(text[:200]):
        raise InputError("This is neither text nor a workbook. Save the table as CSV UTF-8 or xlsx.", file)
    lines = list(islice(io.StringIO(text, newline=""), MAX_ROWS + 1))
    _check_count(len(lines), MAX_ROWS, "lines", file)
    separator = _separator(lines, is_header)
    table = _table(_text_rows(lines, separator, file), is_header)
    if not table:
        raise InputError(no_header, f"{file}, line 1")
    return table


def _separator(lines: list[str], is_header: Callable[[list[str]], bool]) -> str:
    """The one that gives the first header, and the widest. Another may find a header in a student's words."""
    ranks = {}
    for separator in _SEPARATORS:
        for start, cells in islice(_split(lines, separator), _ROWS_SEARCHED_FOR_HEADER):
            if is_header(_as_header(cells)):
                ranks[separator] = (start, -len(cells))
                break
    return min(ranks, key=lambda separator: ranks[separator], default=",")


def _sheets(content: bytes, file: str) -> dict[str, Iterator[Row]]:
    from fitsheet.data.sources.workbook import read_as_typed  # It loads pandas.

    # The workbook's reader says what is wrong with one that is no sound zip.
    with (
        suppress(zipfile.BadZipFile, NotImplementedError, ValueError),
        zipfile.ZipFile(io.BytesIO(content)) as archive,
    ):
        _check_size(sum(part.file_size for part in archive.infolist()), MAX_UNPACKED_BYTES, file)
    sheets = read_as_typed(content, file)
    _check_count(sum(map(len, sheets.values())), MAX_ROWS, "rows", file)
    return {
        title: (Row(f"{file}, row {number}", cells) for number, cells in enumerate(rows, 1))
        for title, rows in sheets.items()
    }


def _text_rows(lines: list[str], separator: str, file: str) -> Iterator[Row]:
    return (Row(f"{file}, line {start + 1}", cells) for start, cells in _split(lines, separator))


def _split(lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the index of each row's first line, and its cells.

    A quotation mark that is out of place is text, so that it cannot swallow the rows below it.
    """
    start = 0
    while start < len(lines):
        reader = csv.reader(
            (lines[index] for index in range(start, len(lines))),
            delimiter=separator,
            skipinitialspace=f'{separator} "' in lines[start],
            strict=True,
        )
        try:
            cells = next(reader)
            length = reader.line_num
        except csv.Error:
            cells = lines[start].rstrip("\r\n").split(separator)
            length = 1
        yield start, cells
        start += length


def _table(all_rows: Iterable[Row], is_header: Callable[[list[str]], bool]) -> Table | None:
    rows = (row for row in all_rows if any(map(str.strip, row.cells)))
    for row in islice(rows, _ROWS_SEARCHED_FOR_HEADER):
        header = _as_header(row.cells)
        if is_header(header):
            _check_count(len(header), MAX_COLUMNS, "columns", row.place)
            # Tables that were joined end to end repeat their header.
            body = [below for below in rows if below.cells != row.cells]
            return Table(row.place, header, _without_final_separators(body, len(header)))
    return None


def _as_header(cells: list[str]) -> list[str]:
    return [delimited.tidy(cell) for cell in cells[: MAX_COLUMNS + 1]]


def _without_final_separators(rows: list[Row], width: int) -> list[Row]:
    """Only if every row has as many. Otherwise a comma within a cell may have moved the others along."""
    endings = {tuple(row.cells[width:]) for row in rows}
    if len(endings) == 1 and not any(endings.pop()):
        return [Row(row.place, row.cells[:width]) for row in rows]
    return rows


def _check_size(size: int, most: int, file: str) -> None:
    if size > most:
        raise InputError(f"This table takes over {most // 10**6} MB. Keep only what is to be marked.", file)


def _check_count(count: int, most: int, noun: str, place: str) -> None:
    if count > most:
        raise InputError(f"This table has over {most:,} {noun}. Keep only what is to be marked.", place)
