"""Take in a table of responses, with a row for each student and a column for each item."""

import re
from collections.abc import Iterable

from fitsheet import delimited
from fitsheet.errors import InputError, listing, printable
from fitsheet.marking.collecting.conversions import converted_to, with_lost_point
from fitsheet.marking.collecting.headers import Columns, Headers
from fitsheet.marking.collecting.intake import Intake, is_empty, record
from fitsheet.marking.collecting.tables import Row, Table
from fitsheet.marking.judging.options import comparable
from fitsheet.marking.results import Submission
from fitsheet.record.papers import WRITTEN, Item, Paper

WANTED = "a column `id` or `Email`, and one for each item"
_HOW_TO_NAME = "Head each item's column with its id, or start its question's title with the id and a colon."
_MAX_QUOTED_LENGTH = 60
# What Microsoft Forms gives as the address of someone who has not signed in.
_NO_ADDRESS = "anonymous"
_VERSION_WORD = re.compile(r"(?i)^(?:version|paper) ")


def take_table(table: Table, headers: Headers, intake: Intake) -> None:
    """Add each row's submission to the intake. A table that cannot be used at all is an InputError."""
    columns = headers.columns(table)
    _check_columns(table, columns, intake)
    reader = _Reader(table, columns, intake)
    reader.note_columns_not_read()
    for row in table.rows:
        reader.take(row)
    reader.note_items_not_collected()


def _check_columns(table: Table, columns: Columns, intake: Intake) -> None:
    if not columns.ids and not columns.emails:
        problem = "This table's ID counts its responses, and no column says whose they are."
        raise InputError(f"{problem} Add a column `Student id` or `Email`.", table.place)
    if not columns.items:
        ids = listing(dict.fromkeys(item.item_id for item in intake.items))
        hint = "A spreadsheet has made dates of some; write 1-2 as Q1-2. " if columns.dates else ""
        raise InputError(f"No column is an item's. {hint}{_HOW_TO_NAME} The ids are {ids}.", table.place)
    if intake.kind == "version" and columns.version is None and len(intake.papers) > 1:
        problem = "This exam has several versions, and no column says which each student had."
        raise InputError(f"{problem} Add a column `version`, with {listing(intake.papers)}.", table.place)


class _Reader:
    """One table, as its rows are taken in."""

    def __init__(self, table: Table, columns: Columns, intake: Intake) -> None:
        self.table = table
        self.columns = columns
        self.intake = intake
        self.filled = {index for row in table.rows for index, cell in enumerate(row.cells) if cell.strip()}
        # A column that is empty for everyone has not been typed yet, so it is no reason to give them all 0.
        self.collected = {
            item_id: indices
            for item_id, indices in columns.items.items()
            if self.filled.intersection(indices)
        }
        self.ids_have_zeros = any(
            row.cell(index).startswith("0") for row in table.rows for index in columns.ids
        )
        # Those on the papers of the students who have responded.
        self.asked: dict[str, Item] = {}

    def take(self, row: Row) -> None:
        """Add a row's submission, or a notice of why it has none."""
        is_too_long = self.table.is_too_long(row)
        answered = [item_id for item_id in self.collected if not is_empty(self._responses(row, item_id))]
        if not answered and not is_too_long:
            return
        id = self._student(row)
        if not id:
            return
        if is_too_long:
            problem = "This row has more cells than the header, so it is not marked."
            fix = "Put quotation marks around any response that holds a comma."
            self.intake.notice("damaged", f"{problem} {fix}", row.place, id)
            return
        version = self._version(row, id)
        if version is None:
            return
        paper = self.intake.paper_of(id, version)
        if not paper:
            message = "No sheet was issued to this student, so this row is not marked. Check its id."
            self.intake.notice("other_paper", message, row.place, id)
            return
        submission = Submission(id=id, version=version, source=row.place)
        self._fill(submission, row, paper)
        self._note_strays(submission, answered, paper)
        self.intake.add(submission)

    def note_columns_not_read(self) -> None:
        """Name each column that holds something and is no item's."""
        header = self.table.header
        for index, candidates in self.columns.dates.items():
            if index in self.filled:
                was = f", which may have been {' or '.join(candidates)}" if candidates else ""
                problem = (
                    f"A spreadsheet has turned the header of column {index + 1} into '{header[index]}'{was}."
                )
                fix = "It is not read. Type the item's id with a Q before it, as in Q1-2."
                self.intake.notice("other", f"{problem} {fix}", self.table.place)
        unknown = [
            _quoted(header[index]) if header[index] else f"column {index + 1}"
            for index in self.columns.unknown
            if index in self.filled
        ]
        if unknown:
            message = f"These columns name no item, so they are not read: {listing(unknown)}. {_HOW_TO_NAME}"
            self.intake.notice("other", message, self.table.place)

    def note_items_not_collected(self) -> None:
        """Name each item that has no column, or an empty one."""
        lacking = [id for id in self.asked if id not in self.collected]
        absent = [id for id in lacking if id not in self.columns.items]
        empty = [id for id in lacking if id in self.columns.items]
        if absent:
            problem = f"There is no column for {_all_of(absent)}."
            self.intake.notice(
                "other", f"{problem} Add one, or give the points in `marks`.", self.table.place
            )
        if empty:
            problem = f"Nobody has a response to {_all_of(empty)}, so the points wait for you."
            fix = "Type the responses, or give the points in `marks`. If nobody answered, type - in one cell."
            self.intake.notice("other", f"{problem} {fix}", self.table.place)

    def _responses(self, row: Row, item_id: str) -> list[str]:
        return [row.cells[index] for index in self.collected.get(item_id, ()) if index < len(row.cells)]

    def _student(self, row: Row) -> str | None:
        """A student may mistype their id or use a private address, but may not give another student's."""
        class_list = self.intake.class_list
        cells = [row.cell(index) for index in self.columns.ids + self.columns.emails]
        given = [cell for cell in cells if cell and cell != _NO_ADDRESS]
        if not class_list.students:
            given = given[:1]
        found = list(
            dict.fromkeys(filter(None, (class_list.find(text, self.ids_have_zeros) for text in given)))
        )
        if len(found) == 1:
            return found[0]
        if found:
            problem = f"Its id and its address are those of different students, {' and '.join(found)}."
        else:
            problem = class_list.why_unknown(given[0] if given else "")
        self.intake.notice("unknown_id", f"This row is not marked. {problem} Correct the id.", row.place)
        return None

    def _version(self, row: Row, id: str) -> str | None:
        """The row's version, which is "" unless it is an exam's. None means that it cannot be told."""
        if self.intake.kind != "version":
            return ""
        written = row.cell(self.columns.version)
        if not written and len(self.intake.papers) == 1:
            return next(iter(self.intake.papers))
        version = self.intake.versions.find(written) or self.intake.versions.find(
            _VERSION_WORD.sub("", written)
        )
        if not version:
            problem = f"There is no version {_quoted(written)}" if written else "This row gives no version"
            fix = f"Enter the one on the student's paper: {listing(self.intake.papers)}."
            self.intake.notice("other_paper", f"{problem}, so it is not marked. {fix}", row.place, id)
        return version

    def _fill(self, submission: Submission, row: Row, paper: Paper) -> None:
        past_the_end = []
        for item in paper.items:
            if self.intake.counts(item, paper):
                self.asked.setdefault(item.item_id, item)
            responses = self._responses(row, item.item_id)
            if responses:
                record(submission, item.item_id, [text for text in responses if text.strip()] or responses)
                self._doubt_conversion(submission, item)
            elif item.item_id in self.collected:
                past_the_end.append(item.item_id)
        if past_the_end:
            problem = f"This row ends before {listing(past_the_end)}."
            fix = "Check that no cell is left out of it, and give each empty one its separator."
            self.intake.notice("other", f"{problem} {fix}", row.place, submission.id)

    def _doubt_conversion(self, submission: Submission, item: Item) -> None:
        response = delimited.tidy(submission.responses[item.item_id])
        look = converted_to(response)
        if _accepts(item, with_lost_point(response)) and not _accepts(item, float(response)):
            look = "a number 1,000 times as large"
        if not look or (item.kind == WRITTEN and look != "an error"):
            return
        if comparable(response) in map(comparable, item.wordings + item.options):
            return
        submission.doubts[item.item_id] = f"A spreadsheet seems to have turned it into {look}."
        problem = f"The response to {item.item_id}, '{response}', seems to have been turned into {look}."
        fix = "Format the cell as text, and type what the student wrote."
        self.intake.notice("other", f"{problem} {fix}", submission.source, submission.id)

    def _note_strays(self, submission: Submission, answered: list[str], paper: Paper) -> None:
        on_paper = {item.item_id for item in paper.items}
        strays = [item_id for item_id in answered if item_id not in on_paper]
        if strays:
            problem = f"This row answers {listing(strays)}, which the paper of {paper.holder} does not ask."
            fix = "Check that the right paper and columns are meant."
            self.intake.notice("other_paper", f"{problem} {fix}", submission.source, submission.id)


def _accepts(item: Item, value: float | None) -> bool:
    return value is not None and any(low <= value <= high for low, high in item.ranges)


def _quoted(text: str) -> str:
    return f"'{printable(text, _MAX_QUOTED_LENGTH)}'"


def _all_of(item_ids: Iterable[str]) -> str:
    return listing(item_ids, most=100)
