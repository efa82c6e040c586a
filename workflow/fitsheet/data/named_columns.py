"""The columns that a template takes straight from a data set, with no model between."""

import re
from collections.abc import Iterable

import numpy as np

from fitsheet import files
from fitsheet.config.schema import Levels
from fitsheet.data.evaluate import Rows
from fitsheet.data.selection import refuse_suspected_codes
from fitsheet.data.table import Table
from fitsheet.data.table_rows import rows_of
from fitsheet.errors import InputError
from fitsheet.results.descriptive import SUMMARISED
from fitsheet.results.source import ColumnInfo, Source

# A category with more levels than this is taken for names or free text.
MOST_SUMMARISED_LEVELS = 20
# Reading advises this for a doubtful category, but here there is no formula to write it in.
_FORMULAS_FIX = re.compile(r"write factor\(.*\)")


def headers_of(names: Iterable[str], source: Source) -> list[str]:
    """Return the headers that these names stand for, in the file's order. An unknown name is skipped."""
    positions = {position for name in names if name != SUMMARISED for position in source.find(name)}
    if SUMMARISED in names:
        positions |= {index for index, info in enumerate(source.columns) if _is_summarised(info, source)}
    return [source.columns[position].name for position in sorted(positions)]


def _is_summarised(info: ColumnInfo, source: Source) -> bool:
    if not info.name or info.kind == "date":
        return False
    return info.kind == "number" or 0 < len(info.levels) <= min(MOST_SUMMARISED_LEVELS, source.rows - 1)


def checked_rows(table: Table, headers: list[str], levels: Levels) -> Rows:
    """Return some columns with all their rows, unless reading found one of them doubtful."""
    try:
        rows = rows_of(table, headers, levels)
    except InputError as error:
        raise InputError(
            _FORMULAS_FIX.sub("list its `levels` in the config", error.message), error.place
        ) from None
    refuse_suspected_codes(table, rows.data, as_text=())
    return rows


def column_hash(table: Table, header: str) -> str:
    """Return a hash of a column's values, in whatever order the rows stand."""
    column = table.data[header]
    if column.dtype == float:
        return files.sha256(np.sort(column.dropna().to_numpy() + 0.0).astype("<f8").tobytes())
    counts = table.spelt(header).value_counts()
    return files.digest(sorted((str(level), int(count)) for level, count in counts.items() if count))
