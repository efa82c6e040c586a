"""Find the table in a file as people save it: its encoding, its separator and its header."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import TypeVar

from charset_normalizer import from_bytes

from fitsheet.errors import InputError

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "vertical bars", ",": "commas"}
T = TypeVar("T")
PREVIEW_ROWS = 200
PREVIEW_BYTES = 4_000_000
_DATA_LIKE = re.compile(r"[-+−(]?[$€£]?\s?[\d.,:/\s-]*\d([eE][-+]?\d+)?[.)%]?")


def to_utf8(content: bytes, encoding: str | None, file: str) -> bytes:
    candidates = [encoding] if encoding else ["utf_8", "utf_16", "cp1252"]
    match = from_bytes(content, cp_isolation=candidates, threshold=2, preemptive_behaviour=False).best()
    if match is None:
        fix = "Save it as CSV UTF-8, or name its encoding with `encoding` (--encoding)."
        raise InputError(f"This is not {encoding or 'UTF-8, UTF-16 or Windows-1252'} text. {fix}", file)
    return (content if match.encoding == "utf_8" else str(match).encode()).removeprefix(b"\xef\xbb\xbf")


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

    A comma loses ties, as it may be a decimal mark.
    """

    def agreement(separator: str) -> tuple[int, int]:
        widths = Counter(
            len(row) for _, row in read_rows(text, separator, file, PREVIEW_ROWS) if len(row) > 1
        )
        return max(widths.values(), default=0), bool(widths) or separator == ","

    return max((separator for separator in SEPARATORS if separator in text), key=agreement, default=",")


def find_header(rows: Sequence[Sequence[str]], file: str) -> int:
    """The index of the row of column names, below any titles and notes."""
    filled = [sum(map(bool, row)) for row in rows]
    if not any(filled):
        raise InputError("The file is empty. Export the data again.", file)
    widths = Counter(count for count in filled if count)
    usual = max(widths, key=lambda count: (widths[count] if count > 1 else 0, count))
    has_data = [any(_DATA_LIKE.fullmatch(cell) for cell in row) for row in rows]
    # R and pandas leave the name of their row-number column blank.
    wide = [i for i, row in enumerate(rows) if filled[i] and filled[i] + (not row[0] and usual > 2) >= usual]
    first_run = next((i for i in wide if has_data[i] and all(has_data[i : i + 3])), len(rows))
    above = [i for i in range(first_run) if filled[i] and not has_data[i]]
    if names := [i for i in above if i in wide]:
        after_gap = [i for i in names if i and not filled[i - 1] and first_run < len(rows)]
        return after_gap[-1] if after_gap and first_run - after_gap[-1] <= 2 else names[0]
    if above and filled[above[-1]] > 1:
        return above[-1]
    if all(_DATA_LIKE.fullmatch(cell) for cell in rows[wide[0]] if cell):
        problem = (
            "The columns have no names. Add a header row, or point to it with `header_line` (--header-line)."
        )
        raise InputError(problem, f"{file}, line {wide[0] + 1}")
    return wide[0]


def find_name(name: str, headers: Sequence[str]) -> list[int]:
    """Where a column is: by its exact name or, failing that, in another letter case."""
    wanted = tidy(name)
    exact = [index for index, header in enumerate(headers) if header == wanted]
    return exact or [index for index, header in enumerate(headers) if header.casefold() == wanted.casefold()]


def look_up(name: str, by_column: Mapping[str, T]) -> T | None:
    headers = list(by_column)
    return next((by_column[headers[index]] for index in find_name(name, headers)), None)
