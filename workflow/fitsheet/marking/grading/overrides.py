"""Add the instructor's own table of marks, for written answers and overrides, to the scripts of a class."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from fitsheet import formatting as fmt
from fitsheet.config.student import Student
from fitsheet.errors import InputError, nearest, suggestion
from fitsheet.marking.collecting.conversions import day_and_month
from fitsheet.marking.collecting.matching import ClassList
from fitsheet.marking.collecting.tables import Row, Table, read_table
from fitsheet.marking.results import POINTS_DECIMALS, WHOLE_PAPER, Mark, Script

MAX_ERRORS = 10
MAX_COMMENT_LENGTH = 20_000
_REQUIRED = ("id", "item_id", "points")
_POINTS = re.compile(r"[-+]?(?:[0-9]{1,9}(?:[.,][0-9]*)?|[.,][0-9]+)")
# A third of a point is 0.3333 for one item and 0.3334 for the next.
_ROUNDING = 2e-4
_MAX_QUOTED_LENGTH = 60


class _Given(NamedTuple):
    """The points that one row gives."""

    points: float
    place: str


def apply_marks(
    path: str, scripts: Sequence[Script], roster: Sequence[Student], dropped: Mapping[str, Collection[str]]
) -> set[str]:
    """Enter the points and comments of a table in the scripts, and return the ids that it gives points to.

    `dropped` has, by paper, the items whose rows no longer count. One InputError names the rows at fault.
    """
    table = read_table(Path(path), path, _is_header, f"the columns {fmt.series(_REQUIRED)}")
    reader = _Reader(table, scripts, roster, dropped)
    errors = []
    for row in table.rows:
        try:
            reader.take(row)
        except InputError as error:
            errors.append(error.at(row.place))
    if errors:
        first, *others = errors
        lines = [first.message, *map(str, others[: MAX_ERRORS - 1])]
        if len(errors) > MAX_ERRORS:
            lines.append(f"And {fmt.count(len(errors) - MAX_ERRORS, 'more row')}.")
        raise InputError("\n".join(lines), first.place)
    return reader.finish()


def _is_header(cells: list[str]) -> bool:
    return set(_REQUIRED) <= {cell.casefold() for cell in cells}


class _Reader:
    """One table, as its rows are taken in."""

    def __init__(
        self,
        table: Table,
        scripts: Sequence[Script],
        roster: Sequence[Student],
        dropped: Mapping[str, Collection[str]],
    ) -> None:
        self.table = table
        self.scripts = {script.id: script for script in scripts}
        self.has_roster = bool(roster)
        self.class_list = ClassList(roster or [Student(id=id, name="") for id in self.scripts])
        self.dropped = dropped
        self.id_column, self.item_column, self.points_column = map(table.column, _REQUIRED)
        self.comment_column = next((table.column(name) for name in _comment_names(table)), None)
        self.ids_have_zeros = any(row.cell(self.id_column).startswith("0") for row in table.rows)
        # By the ids of the student and the item.
        self.given: dict[tuple[str, str], _Given] = {}

    def take(self, row: Row) -> None:
        """Note a row's points and add its comment, or raise an InputError."""
        points = row.cell(self.points_column)
        comment = self._comment(row)
        self._refuse_stray_comma(row, points, comment)
        if not (points or comment):
            return
        script = self._script(row.cell(self.id_column))
        name = row.cell(self.item_column)
        if name == WHOLE_PAPER:
            self._take_whole_paper(script, points, row)
            script.comment = _joined(script.comment, comment)
            return
        item_id = _item_id(name, script, self.dropped[script.paper])
        mark = next((mark for mark in script.marks if mark.item_id == item_id), None)
        if not mark:  # It has been dropped.
            return
        mark.comment = _joined(mark.comment, comment)
        if points:
            self._give(script, item_id, _Given(_points_for(mark, points), row.place))

    def finish(self) -> set[str]:
        """Enter all the points, and return the ids of the students who got any."""
        for script in self.scripts.values():
            for mark in script.marks:
                given = self.given.get((script.id, mark.item_id))
                if given and given.points != mark.points:
                    mark.points = given.points
                    mark.outcome = "by_hand"
                    mark.mistake = ""
                    mark.carried_from = []
                    mark.not_carried_from = []
                elif not given and (script.id, WHOLE_PAPER) in self.given:
                    mark.points = 0
        return {id for id, _ in self.given}

    def _comment(self, row: Row) -> str:
        if self.comment_column is None or self.comment_column >= len(row.cells):
            return ""
        comment = row.cells[self.comment_column].strip()
        if len(comment) > MAX_COMMENT_LENGTH:
            raise InputError(f"This comment has over {MAX_COMMENT_LENGTH:,} characters. Shorten it.")
        return comment

    def _refuse_stray_comma(self, row: Row, points: str, comment: str) -> None:
        if any(map(str.strip, row.cells[len(self.table.header) :])):
            raise InputError(
                "This row has more cells than the header. Put a cell that has a comma in quotes."
            )
        if points.isdecimal() and comment.isdecimal():
            raise InputError(
                f"The points are {points} and the comment is {comment}. If you mean {points}.{comment} "
                "points, write them so. Otherwise add a word to the comment."
            )

    def _script(self, text: str) -> Script:
        id = self.class_list.find(text, self.ids_have_zeros)
        if id in self.scripts:
            return self.scripts[id]
        if not self.has_roster and text:
            problem = f"Nobody with the id '{text[:_MAX_QUOTED_LENGTH]}' has responses to mark."
        else:
            problem = self.class_list.why_unknown(text)
        raise InputError(f"{problem} {nearest(text, self.scripts) or 'Correct or remove this row.'}")

    def _take_whole_paper(self, script: Script, points: str, row: Row) -> None:
        if not points:
            return
        if _number(points):
            raise InputError(f"`{WHOLE_PAPER}` gives a missing paper 0. Give any other points item by item.")
        if script.has_submission:
            raise InputError(
                f"`{WHOLE_PAPER}` gives a missing paper 0, but {script.id} has handed theirs in. Remove this "
                "row, or else their responses."
            )
        self._give(script, WHOLE_PAPER, _Given(0, row.place))

    def _give(self, script: Script, item_id: str, given: _Given) -> None:
        first = self.given.setdefault((script.id, item_id), given)
        if first.points != given.points:
            raise InputError(
                f"This gives {script.id} {fmt.count(given.points, 'point')} for {item_id}, but {first.place} "
                f"gives {fmt.plain(first.points)}. Remove one of them."
            )


def _comment_names(table: Table) -> list[str]:
    return [name for name in ("comment", "comments") if table.column(name) is not None]


def _item_id(name: str, script: Script, dropped: Collection[str]) -> str:
    """The item of a student's paper that a cell names, even if a spreadsheet has made a date of it."""
    counted = [mark.item_id for mark in script.marks]
    known = {item_id.casefold(): item_id for item_id in (*counted, *dropped)}
    written = name.removeprefix("'").casefold()
    item_id = known.get(written) or known.get(re.sub(r"^q(?=\d)", "", written))
    if item_id:
        return item_id
    date = day_and_month(written)
    if date:
        places = sorted({f"{date[0]}-{date[1]}", f"{date[1]}-{date[0]}"} & known.keys())
        if len(places) == 1:
            return places[0]
        raise InputError(f"A spreadsheet has made the date '{name}' of an item's id. Write 1-2 as Q1-2.")
    problem = f"The paper of {script.id} has no item '{name[:_MAX_QUOTED_LENGTH]}'."
    raise InputError(f"{problem if name else 'This row has no item_id.'} {suggestion(name, counted)}")


def _points_for(mark: Mark, text: str) -> float:
    points = _number(text)
    if not 0 <= points <= mark.out_of + _ROUNDING:
        most = fmt.plain(mark.out_of)
        raise InputError(f"{mark.item_id} is out of {most}, so it cannot earn {text}. Give from 0 to {most}.")
    return min(round(points, POINTS_DECIMALS), mark.out_of)


def _number(text: str) -> float:
    if not _POINTS.fullmatch(text):
        quoted = text[:_MAX_QUOTED_LENGTH]
        raise InputError(
            f"'{quoted}' is no number of points. Write one such as 1.5, or leave the cell empty."
        )
    return float(text.replace(",", ".")) + 0.0


def _joined(earlier: str, comment: str) -> str:
    return "\n".join(dict.fromkeys(filter(None, [earlier, comment])))
