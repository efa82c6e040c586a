"""Read a class list, as Canvas, Moodle or a spreadsheet exports it."""

import re
from collections.abc import Iterable

from fitsheet import delimited
from fitsheet.config.schema import Document
from fitsheet.config.student import SAFE_ID, Student
from fitsheet.data.sources.header_row import find_header
from fitsheet.errors import InputError, suggestion

MAX_STUDENTS = 20_000
_MAX_NAME_LENGTH = 200
_MAX_QUOTED_ID_LENGTH = 90
_ROWS_SEARCHED_FOR_HEADER = 50
_EMAIL_HEADERS = ("Email address", "Email", "E-mail", "E-mail address")
_ENDS_IN_NUMBER = re.compile(r"\D*(\d+)")
_MOODLE_IDENTIFIER = re.compile(r"(?i)participant ?(\d+)")


def read_roster(content: bytes, document: Document) -> list[Student]:
    """Return the students of a document's roster, sorted by id. A row that cannot be used is an error."""
    file = document.roster or ""
    header, rows = _read_table(content, document)
    roster = _Roster(header, document, file)
    for line, cells in rows:
        padded = cells + [""] * len(header)
        if any(padded) and not delimited.is_canvas_extra(header, padded):
            roster.add(padded, line)
    roster.check_whole()
    return sorted(roster.students, key=lambda student: student.id)


def read_header(content: bytes, document: Document) -> list[str]:
    """Return the names of a roster's columns."""
    header, _rows = _read_table(content, document)
    return header


def _read_table(content: bytes, document: Document) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The header, and the rows below it with their lines."""
    file = document.roster or ""
    text = delimited.decode(content, file)
    numbered_rows = delimited.read_rows(text, delimited.find_separator(text, file), file)
    rows = [row for _, row in numbered_rows]
    start = _header_index(rows, document.id_column, file)
    return rows[start], numbered_rows[start + 1 :]


def _header_index(rows: list[list[str]], id_column: str, file: str) -> int:
    """The first row that names the id column, or else the one that looks like a header."""
    for index, row in enumerate(rows[:_ROWS_SEARCHED_FOR_HEADER]):
        if delimited.find_name(id_column, row):
            return index
    return find_header(rows, file)


class _Roster:
    """The students read so far, and the columns that their details are in."""

    def __init__(self, header: list[str], document: Document, file: str) -> None:
        self.header = header
        self.file = file
        self.id_column = self._required(document.id_column, "id_column")
        self.name_columns = [self._required(name, "name_column") for name in document.name_column]
        if document.email_column:
            self.email_columns = [self._required(document.email_column, "email_column")]
        else:
            self.email_columns = self._optional(_EMAIL_HEADERS)
        self.participant_column: int | None = None
        if document.participant_column:
            self.participant_column = self._required(document.participant_column, "participant_column")
        self.identifier_columns = self._optional(["Identifier"])

        self.students: list[Student] = []
        self.line_of_id: dict[str, int] = {}
        self.line_of_participant: dict[str, int] = {}

    def add(self, row: list[str], line: int) -> None:
        """Check one row and add its student."""
        place = f"{self.file}, line {line}"
        if any(row[len(self.header) :]):
            problem = "This row has more cells than the header."
            raise InputError(f"{problem} Put a name that has a comma in quotes.", place)

        id = self._id(row, place)
        first_line = self.line_of_id.setdefault(id.casefold(), line)
        if first_line != line:
            raise InputError(f"The id '{id}' is also on line {first_line}. Remove one of them.", place)

        participant = self._participant(row, place)
        if participant:
            first_line = self.line_of_participant.setdefault(participant, line)
            if first_line != line:
                raise InputError(
                    f"Participant {participant} is also on line {first_line}. Remove one.", place
                )

        name = " ".join(row[index] for index in self.name_columns).strip()[:_MAX_NAME_LENGTH]
        email = row[self.email_columns[0]] if self.email_columns else ""
        self.students.append(Student(id=id, name=name, email=email, participant=participant))

    def check_whole(self) -> None:
        """Check the size of the class, and that either all or none have a participant number."""
        count = len(self.students)
        if not 0 < count <= MAX_STUDENTS:
            raise InputError(
                f"A roster needs 1 to {MAX_STUDENTS:,} students, and this has {count:,}.", self.file
            )
        unnumbered = [student for student in self.students if not student.participant]
        if 0 < len(unnumbered) < count:
            problem = "This student has no participant number, so Moodle would skip them."
            line = self.line_of_id[unnumbered[0].id.casefold()]
            raise InputError(f"{problem} Download the worksheet again.", f"{self.file}, line {line}")

    def _required(self, name: str, config_key: str) -> int:
        matches = delimited.find_name(name, self.header)
        if not matches:
            problem = f"There is no column '{name}'. Set `{config_key}` in the config."
            raise InputError(f"{problem} {suggestion(name, self.header)}", self.file)
        return matches[0]

    def _optional(self, names: Iterable[str]) -> list[int]:
        return [index for name in names for index in delimited.find_name(name, self.header)]

    def _id(self, row: list[str], place: str) -> str:
        id = row[self.id_column]
        if SAFE_ID.fullmatch(id):
            return id
        if id:
            problem = f"'{id[:_MAX_QUOTED_ID_LENGTH]}' cannot be an id."
        else:
            problem = f"This student has no {self.header[self.id_column]}."
        fix = "Use up to 80 letters, digits and . _ - @, starting with a letter or digit."
        raise InputError(f"{problem} {fix}", place)

    def _participant(self, row: list[str], place: str) -> str:
        """Moodle's number for the student, without leading zeros, or "" if the roster gives none."""
        if self.participant_column is not None:
            cell = row[self.participant_column]
            match = _ENDS_IN_NUMBER.fullmatch(cell)
            if not match:
                raise InputError(f"'{cell}' holds no participant number. Check `participant_column`.", place)
            return str(int(match[1]))
        # A wrong number would send a sheet to someone else, so only Moodle's own wording is taken unasked.
        for index in self.identifier_columns:
            match = _MOODLE_IDENTIFIER.fullmatch(row[index])
            if match:
                return str(int(match[1]))
        return ""
