"""Write each table of a document as a CSV, with one row of headings and, if it can, one number a cell."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from fitsheet import formatting as fmt
from fitsheet.document import tree
from fitsheet.document.text import reveal
from fitsheet.document.tree import Document, Table, find, plain
from fitsheet.writers.csv_cells import PrintedCell
from fitsheet.writers.spreadsheets import write_table

_MAX_NAME_LENGTH = 60
_WORDS_IN_A_NAME = 5
# Other ranges, such as the ages of a group, are labels.
_NAMES_AN_INTERVAL = re.compile(r"(?i:interval)|\d%|\b[CP]I\b")
_P_VALUE = re.compile(r"^p (?:= |(?=[<>]))")
_ENDS = ("lower", "upper")
_EMPTY = PrintedCell("", [])
Cells = list[PrintedCell]


def table_files(document: Document) -> dict[str, bytes]:
    """Return the CSV of each table, by the name of its file."""
    csvs: dict[str, bytes] = {}
    for table in find(document.body, Table):
        # Some file systems take no notice of letter case.
        taken = [file.removesuffix(".csv").casefold() for file in csvs]
        stem = _file_stem(table)
        if stem.casefold() in taken:
            stem = _numbered(stem.casefold(), taken, "-")
        csvs[f"{stem}.csv"] = _csv(table)
    return csvs


def _file_stem(table: Table) -> str:
    """A number would change whenever a table was added above, so a name comes from words."""
    name = reveal(table.id)
    if not name:
        wording = plain(table.caption, without=(tree.Footnote,)) or " ".join(_headings(table))
        name = "-".join(re.findall(r"[^\W\d_]+", wording.lower())[:_WORDS_IN_A_NAME])
    return re.sub(r"[^\w-]+", "-", name)[:_MAX_NAME_LENGTH].strip("-") or "table"


def _numbered(name: str, taken: Collection[str], separator: str) -> str:
    number = 2
    while f"{name}{separator}{number}" in taken:
        number += 1
    return f"{name}{separator}{number}"


def _headings(table: Table) -> list[str]:
    """Each column's own heading, after any that it shares."""
    groups = table.groups or [""] * len(table.header)
    titles = [PrintedCell.of(title).text for title in table.header]
    return [f"{group} {title}".strip() for group, title in zip(groups, titles, strict=True)]


def _csv(table: Table) -> bytes:
    rows = list(_rows(table))
    columns: dict[str, list[str]] = {}
    for index, heading in enumerate(_headings(table)):
        for title, cells in _columns(heading or "row", [row[index] for row in rows]).items():
            name = fmt.inert(title)
            columns[_numbered(name, columns, " ") if name in columns else name] = cells
    records = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return write_table(list(columns), records)


def _rows(table: Table) -> Iterator[Cells]:
    """In a table of models, a row of brackets or p-values is named after the row that it belongs to."""
    above = ""
    for row in table.rows:
        name, *cells = map(PrintedCell.of, row)
        above = name.text or above
        filled = [cell for cell in cells if cell.text]
        is_beneath = above and filled and not name.text
        if is_beneath and all(_P_VALUE.match(cell.text) for cell in filled):
            bare = (replace(cell, text=_P_VALUE.sub("", cell.text)) for cell in cells)
            yield [PrintedCell(f"{above}, p", []), *bare]
        elif not (is_beneath and all(cell.is_bracketed for cell in filled)):
            yield [name, *cells]
        elif _are_intervals(cells):
            for side, end in enumerate(_ENDS):
                yield [PrintedCell(f"{above}, {end}", []), *_ends(cells, side)]
        else:
            yield [PrintedCell(f"{above}, in brackets", []), *(cell.unbracketed() for cell in cells)]


def _columns(heading: str, cells: Cells) -> dict[str, list[str]]:
    """The ends of intervals get a column each, and so do the marks beside estimates."""
    if _NAMES_AN_INTERVAL.search(heading) and _are_intervals(cells):
        return {
            f"{heading} {end}": [cell.as_csv() for cell in _ends(cells, side)]
            for side, end in enumerate(_ENDS)
        }
    pairs = [cell.without_marks() for cell in cells]
    columns = {heading: [cell.as_csv() for cell, _ in pairs]}
    if any(marks for _, marks in pairs):
        columns[f"{heading} mark"] = [marks for _, marks in pairs]
    return columns


def _are_intervals(cells: Cells) -> bool:
    filled = [cell for cell in cells if cell.text]
    return bool(filled) and all(cell.ends() for cell in filled)


def _ends(intervals: Cells, side: int) -> Cells:
    return [cell.ends()[side] if cell.text else _EMPTY for cell in intervals]
