"""A class list, as Canvas, Moodle or a spreadsheet exports it."""

import re

from fitsheet import delimited
from fitsheet.config.schema import Document, Student
from fitsheet.data.sources.heading import find_header
from fitsheet.errors import InputError, suggestion

MOST_STUDENTS = 20_000
_EMAILS = ("Email address", "Email", "E-mail", "E-mail address")
# An id becomes a file name and a spreadsheet cell, so it starts with a letter or digit and has no slash.
_SAFE_ID = re.compile(r"[^\W_](?:[\w.@+' -]{0,78}\w)?")


def read_roster(content: bytes, document: Document) -> list[Student]:
    file = document.roster or ""
    text = delimited.decode(content, file)
    rows = delimited.read_rows(text, delimited.find_separator(text, file), file)
    named = (
        index for index, (_, row) in enumerate(rows[:50]) if delimited.find_name(document.id_column, row)
    )
    start = next(named, None)
    start = find_header([row for _, row in rows], file) if start is None else start
    header = rows[start][1]

    def column(name: str, key: str) -> int:
        if not (found := delimited.find_name(name, header)):
            raise InputError(
                f"There is no column '{name}'. Set `{key}` in the config. {suggestion(name, header)}", file
            )
        return found[0]

    id_column = column(document.id_column, "id_column")
    name_columns = [column(name, "name_column") for name in document.name_column]
    emails = (
        [column(document.email_column, "email_column")] if document.email_column else _any_of(_EMAILS, header)
    )
    numbers = (
        [column(document.participant_column, "participant_column")] if document.participant_column else []
    )
    students: list[Student] = []
    lines: dict[str, int] = {}
    for line, cells in rows[start + 1 :]:
        row, place = cells + [""] * len(header), f"{file}, line {line}"
        if not any(row) or delimited.is_canvas_extra(header, row):
            continue
        id = row[id_column]
        if any(row[len(header) :]):
            raise InputError(
                "This row has more cells than the header. Put a name that has a comma in quotes.", place
            )
        if not _SAFE_ID.fullmatch(id):
            problem = f"'{id[:90]}' cannot be an id" if id else f"This student has no {header[id_column]}"
            raise InputError(
                f"{problem}. Use up to 80 letters, digits and . _ - @, starting with a letter or digit.",
                place,
            )
        if lines.setdefault(id.casefold(), line) != line:
            raise InputError(
                f"The id '{id}' is also on line {lines[id.casefold()]}. Remove one of them.", place
            )
        name = " ".join(row[index] for index in name_columns).strip()[:200]
        participant = _participant(row, header, numbers, place)
        if participant and lines.setdefault(f" {participant}", line) != line:
            raise InputError(
                f"Participant {participant} is also on line {lines[f' {participant}']}. Remove one.", place
            )
        students.append(
            Student(id=id, name=name, email=row[emails[0]] if emails else "", participant=participant)
        )
    if not 0 < len(students) <= MOST_STUDENTS:
        raise InputError(
            f"A roster needs 1 to {MOST_STUDENTS:,} students, and this has {len(students):,}.", file
        )
    if len({bool(student.participant) for student in students}) > 1:
        lacking = next(student.id for student in students if not student.participant)
        problem = (
            "This student has no participant number, so Moodle would skip them. Download the worksheet again."
        )
        raise InputError(problem, f"{file}, line {lines[lacking.casefold()]}")
    return sorted(students, key=lambda student: student.id)


def _any_of(names: tuple[str, ...], header: list[str]) -> list[int]:
    return [index for name in names for index in delimited.find_name(name, header)]


def _participant(row: list[str], header: list[str], named: list[int], place: str) -> str:
    """A wrong number would send a sheet to someone else, so only Moodle's own wording is taken unasked."""
    pattern = r"\D*(\d+)" if named else r"(?i)participant ?(\d+)"
    for index in named or _any_of(("Identifier",), header):
        if found := re.fullmatch(pattern, row[index]):
            return str(int(found[1]))
        if named:
            raise InputError(
                f"'{row[index]}' holds no participant number. Check `participant_column`.", place
            )
    return ""
