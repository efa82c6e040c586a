"""The author's own files as a template sees them: JSON as values, CSV as a table, and an image by name."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from markupsafe import Markup

from fitsheet import delimited
from fitsheet import formatting as fmt
from fitsheet.describe.tables import Cell, Figures, ResultTable
from fitsheet.describe.views.base import Context, View
from fitsheet.document.blanks import Tolerance
from fitsheet.document.text import protect
from fitsheet.document.values import Record
from fitsheet.errors import InputError
from fitsheet.hand.quantity import printed_as

MOST_ROWS = 5000
# A code such as 007 is text.
_NUMBER = re.compile(r"[-+]?(0|[1-9]\d*|(?=\.\d))(\.\d*)?([eE][-+]?\d{1,2})?")


def read_artifact(subject: str, file: str, context: Context) -> Any:
    suffix = Path(file).suffix.lower()
    if suffix not in (".json", ".csv", ".tsv"):
        return protect(file)
    text = delimited.decode(Path(file).read_bytes(), file)
    if suffix != ".json":
        return TableView(subject, file, text, context)
    try:
        return _as_values(json.loads(text))
    except json.JSONDecodeError as error:
        raise InputError(
            f"This is not valid JSON: {error.msg}. Correct it.", f"{file}, line {error.lineno}"
        ) from None


def _as_values(value: Any) -> Any:
    if isinstance(value, dict):
        return Record({key: _as_values(item) for key, item in value.items()})
    if isinstance(value, list):
        return [_as_values(item) for item in value]
    return protect(value) if isinstance(value, str) else value


class TableView(View):
    """Printing it sets the table, and a loop over it gives each row by its columns' names."""

    def __init__(self, subject: str, file: str, text: str, context: Context) -> None:
        super().__init__(subject, context)
        separator = delimited.find_separator(text, file)
        lines = [(line, row) for line, row in delimited.read_rows(text, separator, file) if any(row)]
        if not 0 < len(lines) <= MOST_ROWS + 1:
            raise InputError(f"A table needs a header and at most {MOST_ROWS:,} rows. Make it again.", file)
        (_, self._header), *body = lines
        for line, row in body:
            if len(row) != len(self._header):
                problem = f"This row has {len(row)} cells but the header has {len(self._header)}. Correct it."
                raise InputError(problem, f"{file}, line {line}")
        columns = [_typed(column) for column in zip(*(row for _, row in body), strict=True)]
        self._cells = list(zip(*columns, strict=True))
        self.header = [protect(title) for title in self._header]
        self.rows = [[_as_value(cell) for cell in row] for row in self._cells]

    def __iter__(self) -> Iterator[Record]:
        return (Record(zip(self._header, row, strict=True)) for row in self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> Record:
        return list(self)[index]

    def table(
        self, caption: str = "", id: str | None = None, blank: Any = False, tolerance: Tolerance = None
    ) -> Markup:
        """With blanks, the first column names the rows."""
        stub = int(bool(blank) and len(self._header) > 1)
        return self._table(
            ResultTable(self._header, self._cells, "", stub=stub), caption, id, blank, tolerance
        )

    _as_printed = table


def _typed(texts: tuple[str, ...]) -> list[Cell]:
    """Numbers share their decimals: as many as were written, up to four figures of the smallest."""
    filled = [text for text in texts if text]
    if not all(map(_NUMBER.fullmatch, filled)):
        return list(texts)
    if all(text.lstrip("+-").isdigit() for text in filled):
        return [text and Figures(text.replace("-", fmt.MINUS), int(text)) for text in texts]
    sizes = [abs(float(text)) for text in filled]
    written = max(len(fmt.plain(size).partition(".")[2]) for size in sizes)
    places = min(written, fmt.decimals_for(max(min(filter(None, sizes), default=0), max(sizes) / 1000)))
    return [
        text
        and Figures(
            fmt.number(float(text), places if fmt.rounded(float(text), places) or not float(text) else None),
            float(text),
        )
        for text in texts
    ]


def _as_value(cell: Cell) -> Any:
    if not isinstance(cell, Figures):
        return protect(str(cell))
    return cell.value if isinstance(cell.value, int) else printed_as(cell.text, cell.value)
