"""Fill in the instructor's own download from Moodle or Canvas with the grades that are final."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import ROUND_HALF_UP, Decimal

from fitsheet import delimited
from fitsheet import formatting as fmt
from fitsheet.errors import InputError, suggestion
from fitsheet.marking.results import Script
from fitsheet.marking.tables import Row, Table

DECIMAL_MARKS = {"point": ".", "comma": ","}
POINTS_POSSIBLE = "Points Possible"
_HUNDREDTH = Decimal("0.01")
# Canvas groups the thousands. Either system gives at most two decimals unless it is told otherwise.
_MAXIMUM = re.compile(r"(?P<whole>\d+(?:[.,]\d{3}(?=[.,]))*)(?:(?P<mark>[.,])(?P<decimals>\d+))?")
# Canvas heads an assignment's column with its title and its number.
_ASSIGNMENT = re.compile(r"(?P<title>.+) \(\d+\)")
_EXCUSED = "ex"


def moodle_worksheet(
    table: Table, id_column: str, scripts: Iterable[Script], grade_column: str, decimal_mark: str | None
) -> bytes:
    """Return a grading worksheet with its grades replaced. Moodle skips one that is blank.

    The comments stay as they are, since Moodle would erase one whose cell is empty.
    """
    grade = _required(table, grade_column)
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


def canvas_gradebook(
    table: Table, id_column: str, scripts: Sequence[Script], grade_column: str | None, titles: Sequence[str]
) -> tuple[bytes, str | None]:
    """Return a gradebook with one assignment, and its title if Canvas does not have it yet.

    The assignment is the `grade_column`, or else one with any of these `titles`. The others are left out,
    so that an old download undoes no later grade.
    """
    n_identifying = _required(table, "Section") + 1
    grade = _assignment_column(table, grade_column, titles)
    title = titles[0] if grade is None else table.header[grade]
    maximum = _points_possible(table, grade) or Decimal(str(max(script.out_of for script in scripts)))
    by_id = _by_id(scripts)
    rows = [
        [*table.header[:n_identifying], title],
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
    return _csv(rows).encode(), title if grade is None else None


def _assignment_column(table: Table, grade_column: str | None, titles: Sequence[str]) -> int | None:
    matches = {index: _ASSIGNMENT.fullmatch(heading) for index, heading in enumerate(table.header)}
    assignments = {index: match["title"] for index, match in matches.items() if match}
    if grade_column and table.column(grade_column) in assignments:
        return table.column(grade_column)
    wanted = {delimited.tidy(title).casefold() for title in ([grade_column] if grade_column else titles)}
    found = [index for index, title in assignments.items() if title.casefold() in wanted]
    if len(found) > 1:
        headings = fmt.series([f"'{table.header[index]}'" for index in found])
        raise InputError(f"The roster has {headings}. Set `grade_column` to one.", setting="grade_column")
    if grade_column and not found:
        advice = suggestion(grade_column, assignments.values()) if assignments else "Export it again."
        raise InputError(f"The roster has no assignment '{grade_column}'. {advice}", setting="grade_column")
    return found[0] if found else None


def _points_possible(table: Table, column: int | None) -> Decimal | None:
    for row in table.rows:
        maximum = _MAXIMUM.fullmatch(row.cell(column))
        if row.cell(0) == POINTS_POSSIBLE and maximum:
            return _value(maximum)
    return None


def _required(table: Table, name: str) -> int:
    column = table.column(name)
    if column is None:
        problem = f"The roster has no column '{name}'. {suggestion(name, table.header)}"
        raise InputError(problem, setting="grade_column")
    return column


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
