"""Text files of cells: decoding them, finding their separator, and matching the names of columns."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice, pairwise
from typing import TypeVar

from fitsheet.errors import InputError

SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
T = TypeVar("T")
PREVIEW_ROWS = 400
# A number or a numeric date, as opposed to a name.
DATA_LIKE = re.compile(r"[-+−(]?[$€£]?\s?[\d.,:/\s-]*\d([eE][-+]?\d+)?[.)%]?")
SPACED_CELL = re.compile(r'"[^"]*"(?!\S)|\S+')
_CANVAS_EXTRAS = ("points possible", "student, test", "test student")


def decode(content: bytes, file: str, encoding: str | None = None) -> str:
    from bs4 import UnicodeDammit

    if not encoding:
        return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except (LookupError, UnicodeError):
        problem = f"This cannot be read as {encoding} text. Correct or remove `encoding` (--encoding)."
        raise InputError(problem, file) from None


def tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell).split())


def read_rows(text: str, separator: str, file: str, most: int | None = None) -> list[tuple[int, list[str]]]:
    """Rows of cells, each with the line on which it ends."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        return [(reader.line_num, [tidy(cell) for cell in row]) for row in islice(reader, most)]
    except csv.Error:
        problem = (
            "The text cannot be split into cells. Look for an unclosed quotation mark at or above this line."
        )
        raise InputError(problem, f"{file}, line {reader.line_num}") from None


def find_separator(text: str, file: str) -> str:
    """The separator that gives the most rows of one width.

    A comma loses ties, as it may be a decimal mark. Spaces win only where nothing else splits a header.
    """
    text = "".join(islice(io.StringIO(text, newline=""), 5 * PREVIEW_ROWS))
    tables = {
        separator: [row for _, row in read_rows(text, separator, file, PREVIEW_ROWS)]
        for separator in "\t;|,"
        if separator in text
    }
    sizes = {separator: _commonest_width(rows) for separator, rows in tables.items()}
    best = max(sizes, key=lambda each: (sizes[each][1], bool(sizes[each][1]) or each == ","), default=",")
    width, count = sizes.get(best, (0, 0))
    lines = text.splitlines()[:PREVIEW_ROWS]
    spaced = [[cell.strip('"') for cell in SPACED_CELL.findall(line)] for line in lines]
    body = [i for i, row in enumerate(spaced) if row[1:] and has_data(row) and not row[0].endswith(best)]
    if not count and not body:  # words alone
        width, count = _commonest_width(spaced)
        return " " if count > max(2, 0.9 * len(spaced)) else best
    if len(body) < 2 or 2 * len(body) < count or not _is_headed(spaced, body):
        return best
    own = [i for i, row in enumerate(tables.get(best, [])) if len(row) == width and has_data(row)]
    return best if 2 * count >= len(body) and _is_headed(tables[best], own) else " "


def _commonest_width(rows: list[list[str]]) -> tuple[int, int]:
    """And how many rows have it."""
    return next(iter(Counter(len(row) for row in rows if len(row) > 1).most_common(1)), (0, 0))


def _is_headed(rows: list[list[str]], body: list[int]) -> bool:
    """Whether several names stand right above some two of these rows."""
    for start in (one for one, other in pairwise(body) if other - one <= 2):
        above = next((row for row in reversed(rows[:start]) if any(row)), [])
        if len(above) > 1 and not has_data(above) and not re.search(r"(^| )[-\"]*\d+( |$)", " ".join(above)):
            return True
    return False


def has_data(row: Sequence[str]) -> bool:
    return any(DATA_LIKE.fullmatch(cell) for cell in row)


def is_canvas_extra(header: Sequence[str], row: Sequence[str]) -> bool:
    """The rows of a Canvas export that are no student: points, posting policy and the test student."""
    width = {"Student": 1, "LastName": 2}.get(header[0], 0)
    name = ", ".join(filter(None, row[: max(width, 1)])).casefold()
    ids = [cell for title, cell in zip(header, row, strict=False) if title.endswith("ID")]
    return name in _CANVAS_EXTRAS or bool(width and ids and not (name or any(ids)))


def find_name(name: str, headers: Sequence[str]) -> list[int]:
    """Where a column is: by its exact name, or else in another letter case or behind a comment sign."""
    wanted = tidy(name)
    exact = [index for index, header in enumerate(headers) if header == wanted]
    folded = [index for index, header in enumerate(headers) if header.casefold() == wanted.casefold()]
    return exact or folded or [0] * (bool(headers) and headers[0] in (f"# {wanted}", f"#{wanted}"))


def look_up(name: str, by_column: Mapping[str, T]) -> T | None:
    headers = list(by_column)
    return next((by_column[headers[index]] for index in find_name(name, headers)), None)
