"""Ways to get each student their own files: a table for a mail merge, and a zip for Moodle."""

import re
import zipfile
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from fitsheet.config.student import Student
from fitsheet.writers.spreadsheets import ID_AS_TEXT, text_cell, write_table

MAX_NAME_LENGTH = 60
_MAIL_MERGE_COLUMNS = ("id", "name", "email", "sheet", "data", ID_AS_TEXT)
_FEEDBACK_COLUMNS = ("id", "name", "email", "feedback", "status", ID_AS_TEXT)


def mail_merge(students: Iterable[Student], has_data: bool) -> bytes:
    """Return a CSV of each student's address and files, by their paths from its folder. It names no key."""
    rows = (
        _addressee(student)
        | {"sheet": f"sheets/{student.id}.pdf", "data": f"data/{student.id}.csv" if has_data else ""}
        for student in students
    )
    return write_table(_MAIL_MERGE_COLUMNS, rows)


def feedback_mail_merge(students: Iterable[Student], provisional: Collection[str]) -> bytes:
    """Return the same for students' feedback. `provisional` has the ids of those not yet fully marked."""
    rows = (
        _addressee(student)
        | {
            "feedback": f"feedback/{student.id}.pdf",
            "status": "provisional" if student.id in provisional else "final",
        }
        for student in students
    )
    return write_table(_FEEDBACK_COLUMNS, rows)


def _addressee(student: Student) -> dict[str, str]:
    return {
        "id": student.id,
        "name": text_cell(student.name),
        "email": text_cell(student.email),
        ID_AS_TEXT: text_cell(student.id),
    }


def feedback_zip(
    students: Sequence[Student], parcels: Mapping[str, Mapping[str, Path]], target: Path
) -> None:
    """Write a zip that Moodle takes as feedback files. `parcels` has each student's files by id and name."""
    with zipfile.ZipFile(target, "w") as package:
        for student in students:
            for name, path in parcels[student.id].items():
                # A bare ZipInfo has a fixed date.
                package.writestr(zipfile.ZipInfo(f"{_moodle_folder(student)}/{name}"), path.read_bytes())


def _moodle_folder(student: Student) -> str:
    """Moodle splits a folder's name at underscores, and goes by the participant number alone."""
    words = re.sub(r"[\W_]", " ", student.name or student.id).split()
    name = " ".join(words)[:MAX_NAME_LENGTH] or "Student"
    return f"{name}_{student.participant}_assignsubmission_file_"
