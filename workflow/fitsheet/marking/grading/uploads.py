"""Fill in the instructor's own download from Moodle or Canvas with the grades that are final."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import ROUND_HALF_UP, Decimal

from fitsheet import delimited
from fitsheet import formatting as fmt
from fitsheet.errors import InputError
from fitsheet.marking.collecting.tables import Row, Table
from fitsheet.marking.results import Script

DECIMAL_MARKS = {"point": ".", "comma": ","}
POINTS_POSSIBLE = "Points Possible"
_HUNDREDTH = Decimal("0.01")
# Canvas groups the thousands, and then always gives decimals.
_MAXIMUM = re.compile(r"(?P<whole>\d+(?:[.,]\d{3}(?=[.,]))*)(?:(?P<mark>[.,])(?P<decimals>\d+))?")
_EXCUSED = "ex"


def moodle_worksheet(
    table: Table, id_column: str, scripts: Iterable[Script], grade_column: str, decimal_mark: str | None
) -> bytes:
    """Return a grading worksheet with its grades replaced. Moodle skips one that is blank.

    The comments stay as they are, since Moodle would erase one whose cell is empty.
    """
    grade = delimited.find_name(grade_column, table.header)[0]
    by_id = _by_id(scripts)
    rows = [table.header]
    for row in table.rows:
        cells = _padded(row, table)
        # In every language, the maximum stands next to the grade.
        maximum = _MAXIMUM.fullmatch(row.cell(grade + 1))
        if not maximum:
            problem = f"The cell after {grade_column} holds no maximum grade, so the grades cannot be scaled."
            raise InputError(f"{problem} Grade the assignment by points, and download it again.", row.place)
        mark = DECIMAL_MARKS[decimal_mark] if decimal_mark else maximum["mark"] or "."
        script = by_id.get(row.cell(table.column(id_column)).casefold())
        # Students wrote their names and any online text. The comments are last, and Moodle reads them back.
        cells[:-1] = map(fmt.inert, cells[:-1])
        cells[grade] = _scaled(script, _value(maximum)).replace(".", mark)
        rows.append(cells)
    return _csv(rows).encode("utf-8-sig")


def canvas_gradebook(table: Table, id_column: str, scripts: Sequence[Script], grade_column: str) -> bytes:
    """Return a gradebook with one assignment, so that an old download undoes no later grade of another."""
    n_identifying = table.header.index("Section") + 1
    grade = table.column(grade_column)
    maximum = _points_possible(table, grade) or Decimal(str(max(script.out_of for script in scripts)))
    by_id = _by_id(scripts)
    rows = [
        [*table.header[:n_identifying], grade_column],
        [POINTS_POSSIBLE, *[""] * (n_identifying - 1), _written(maximum)],
    ]
    for row in table.rows:
        script = by_id.get(row.cell(table.column(id_column)).casefold())
        if not script:
            continue
        # Canvas erases a grade whose cell is empty, so one that it has stays until there is a final one.
        present = row.cell(grade)
        new = present if present.casefold() == _EXCUSED else _scaled(script, maximum) or present
        rows.append([*map(fmt.inert, _padded(row, table)[:n_identifying]), new])
    # Canvas would take a byte-order mark for part of the first heading.
    return _csv(rows).encode()


def _points_possible(table: Table, column: int | None) -> Decimal | None:
    for row in table.rows:
        maximum = _MAXIMUM.fullmatch(row.cell(column))
        if row.cell(0) == POINTS_POSSIBLE and maximum:
            return _value(maximum)
    return None


def _by_id(scripts: Iterable[Script]) -> Mapping[str, Script]:
    """An issued id keeps its letter case, however the roster now spells it."""
    return {script.id.casefold(): script for script in scripts}


def _padded(row: Row, table: Table) -> list[str]:
    width = len(table.header)
    return (row.cells + [""] * width)[:width]


def _value(maximum: re.Match[str]) -> Decimal:
    return Decimal(f"{re.sub('[.,]', '', maximum['whole'])}.{maximum['decimals'] or 0}")


def _scaled(script: Script | None, maximum: Decimal) -> str:
    """A final grade out of this maximum, and otherwise nothing."""
    if not script or not script.is_final or not script.out_of:
        return ""
    grade = Decimal(str(script.total)) * maximum / Decimal(str(script.out_of))
    return _written(min(grade.quantize(_HUNDREDTH, ROUND_HALF_UP), maximum))


def _written(number: Decimal) -> str:
    return f"{number.normalize():f}"


def _csv(rows: Iterable[Sequence[str]]) -> str:
    stream = io.StringIO()
    csv.writer(stream).writerows(rows)
    return stream.getvalue()
