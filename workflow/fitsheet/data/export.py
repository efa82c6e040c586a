"""Tables as clean CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

import numpy as np

from fitsheet.data.frame import label_of
from fitsheet.data.table import Column, Table

_FORMULA = re.compile(r"[=@\t\r]|[-+](?!\d*\.?\d*$)")


def to_csv(rows: Iterable[Sequence[str]]) -> str:
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(rows)
    return stream.getvalue()


def inert(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def table_csv(table: Table) -> str:
    named = [
        Column(info, table.values[index])
        for index, info in enumerate(table.source.columns)
        if info.name and index in table.values
    ]
    return to_csv(zip(*([inert(column.info.name), *_cells(column)] for column in named), strict=True))


def _cells(column: Column) -> list[str]:
    distinct, position = np.unique(column.values, return_inverse=True)
    texts = ["" if np.isnan(value) else inert(label_of(value, column.info)) for value in distinct.tolist()]
    return np.array(texts, dtype=object)[position].tolist()
