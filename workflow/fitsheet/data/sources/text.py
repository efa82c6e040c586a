"""A text file of cells. Python reads the heading, and Arrow the rest."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from fitsheet import delimited
from fitsheet.config.schema import Reading
from fitsheet.data.sources.cells import Cells, Column, check_size
from fitsheet.data.sources.heading import find_heading
from fitsheet.data.sources.spaces import with_tabs
from fitsheet.errors import InputError

PREVIEW_CHARACTERS = 2_000_000
MOST_MISFITS = 100_000
# NA in quotes keeps them, so that it can be told from R's missing value.
QUOTED_NA = '"NA"'


def read_text(content: bytes, file: str, reading: Reading) -> Cells:
    text = delimited.decode(content, file, reading.encoding)
    if "\0" in text[:2000]:
        fix = "Save it as CSV UTF-8. If it is text, name its encoding with `encoding` (--encoding)."
        raise InputError(f"This is not text, nor any other format that fitsheet reads. {fix}", file)
    separator = found = reading.separator or delimited.find_separator(text[:PREVIEW_CHARACTERS], file)
    if separator == " ":
        text, separator = with_tabs(text), "\t"
    content, most = text.encode(), delimited.PREVIEW_ROWS + (reading.data_line or reading.header_line or 0)
    del text
    start = content[: PREVIEW_CHARACTERS + 1000 * most].splitlines(keepends=True)[: 5 * most]
    numbered = delimited.read_rows(b"".join(start).decode(errors="ignore"), separator, file, most)
    lines, rows = [line for line, _ in numbered], [row for _, row in numbered]
    heading = find_heading(rows, lines, reading, file)
    check_size(content.count(b"\n"), len(heading.names), file)

    above = lines[heading.start - 1]
    sample = b"".join(start[above:][:200])
    empty = pa.chunked_array([], pa.string())
    columns = [Column(name, empty, unit, wording) for name, unit, wording in zip(*heading[:3], strict=True)]
    cells = Cells(file, columns, np.arange(0), found, heading.notes)
    if found != ",":
        name = f"{delimited.SEPARATORS[found]}s" if found in delimited.SEPARATORS else f"'{found}'"
        cells.notes.insert(0, f"Cells are separated by {name}.")
    _match_width(cells, [row for row in rows[heading.start :] if any(row)], sample)
    # R and its like put all text in quotes, even a plain word.
    quotes_text = bool(re.search(rb'"[A-Za-z]\w*"', sample.replace(QUOTED_NA.encode(), b"")))
    for column in cells.columns:
        column.quotes_text = quotes_text
    body = pa.py_buffer(content)[sum(map(len, start[:above])) :]
    if b' "' in content:
        # Arrow sees a quoted cell only when the quote follows the separator directly.
        spaced = re.compile(rb'("[^"]*")|(' + re.escape(separator.encode()) + rb') +(?=")')
        body = pa.py_buffer(spaced.sub(rb"\1\2", body.to_pybytes()))
    if body.size:
        _split(body, cells, separator, above, has_quotes=b'"' in content)
    return cells


def _match_width(cells: Cells, rows: list[list[str]], sample: bytes) -> None:
    """Allow for row names, and for a separator that ends every row but not the header, or the reverse."""
    [(width, _)] = Counter(map(len, rows)).most_common(1) or [(len(cells.columns), 0)]
    rows, named = [row for row in rows if len(row) == width], len(cells.columns)
    blank = [Column("", pa.chunked_array([], pa.string())) for _ in range(width - named)]
    if width > named and not any(any(row[named:]) for row in rows):
        cells.columns += blank
    elif width == named + 1 and _has_row_names(rows, cells.separator, sample):
        cells.columns[:0] = blank
        cells.notes.append("Each row has one more cell than the header, so its first is taken as a row name.")
    elif not any(cells.names[width:]):
        del cells.columns[width:]


def _has_row_names(rows: list[list[str]], separator: str | None, sample: bytes) -> bool:
    """Between commas, a bare first number may as well be the whole part of a decimal."""
    first = [row[0] for row in rows]
    if len(set(first)) < len(first):
        return False
    if separator == ",":
        has_points = any(re.fullmatch(r"-?\d*\.\d+", cell) for row in rows for cell in row)
        is_counted = first == [str(index + 1) for index in range(len(first))]
        return (sample.startswith(b'"') and b'\n"' in sample) or (is_counted and has_points)
    if all(map(str.isdecimal, first)):
        return all(int(one) < int(other) for one, other in pairwise(first))
    return not delimited.has_data(first)


def _split(body: pa.Buffer, cells: Cells, separator: str, above: int, has_quotes: bool) -> None:
    misfits: list[csv.InvalidRow] = []

    def set_aside(row: csv.InvalidRow) -> str:
        misfits.append(row)
        return "skip" if len(misfits) < MOST_MISFITS else "error"

    keys = [str(index) for index in range(len(cells.columns))]
    try:
        table = csv.read_csv(
            pa.BufferReader(body),
            csv.ReadOptions(column_names=keys, use_threads=False, block_size=1 << 23),
            csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            csv.ConvertOptions(
                column_types=dict.fromkeys(keys, pa.string()),
                null_values=["NA"],
                strings_can_be_null=has_quotes,
                quoted_strings_can_be_null=False,
            ),
        )
    except pa.ArrowInvalid:
        fix = "Check the quotation marks, or set `separator` or `header_line`."
        raise InputError(
            f"Most rows do not have {len(keys)} cells like the header. {fix}", cells.file
        ) from None

    # Records are rows and misfits in file order. A record spans several lines when a cell holds a line break.
    is_row = np.ones(len(table) + len(misfits), dtype=bool)
    is_row[[row.number - 1 for row in misfits]] = False
    breaks = np.zeros(len(is_row), dtype=np.int64)
    breaks[~is_row] = [row.text.count("\n") for row in misfits]
    for column, found in zip(cells.columns, table.columns, strict=True):
        if has_quotes:
            if (is_quoted := pc.equal(found, "NA")).null_count < len(found) and pc.any(is_quoted).as_py():
                found = pc.if_else(is_quoted, QUOTED_NA, found)
            found = found.fill_null("NA")
            breaks[is_row] += pc.count_substring(found, "\n").to_numpy()
        column.cells = pc.utf8_trim_whitespace(found)
    lines = above + np.cumsum(breaks + 1) - breaks
    cells.lines = lines[is_row]
    if has_quotes and len(cells.lines) and breaks[-1] and body.to_pybytes().count(b'"') % 2:
        raise InputError(
            "A quotation mark is never closed. Close or remove it.", f"{cells.file}, line {lines[-1]}"
        )
    for row in (row for row in misfits if row.text.strip(f'{separator}" \t\x1a')):
        cells.misfits[int(lines[row.number - 1])] = delimited.read_rows(row.text, separator, cells.file)[0][1]
