"""Collect what a class handed in, from a table or from their filled-in forms. And write the empty table."""

from collections.abc import Sequence
from pathlib import Path

from fitsheet.config.student import Student
from fitsheet.errors import InputError, explained
from fitsheet.marking.collecting import from_table
from fitsheet.marking.collecting.bundles import files_in, is_bundle
from fitsheet.marking.collecting.headers import Headers
from fitsheet.marking.collecting.intake import Dropped, Intake
from fitsheet.marking.collecting.tables import read_table
from fitsheet.marking.results import Collected
from fitsheet.record.papers import Paper
from fitsheet.writers.spreadsheets import text_cell, write_table


def collect(
    path: Path,
    students: Sequence[Student],
    papers: Sequence[Paper],
    document: str,
    *,
    file: str | None = None,
    id_column: str = "",
    dropped: Dropped | None = None,
) -> Collected:
    """Return the submissions in a table, folder or zip, with a notice for all that needs attention.

    With no `students`, the class is whoever responded. `document` is the name that its forms bear, `file` is
    what messages call the path, `id_column` is the roster's, and `dropped` has the items that need no
    response.
    """
    file = file or path.name
    if not path.is_file() and not path.is_dir():
        raise InputError("There is no such file or folder. Correct `responses`.", file)
    intake = Intake(students, papers, dropped or {})
    headers = Headers(intake.items, id_column)
    try:
        if is_bundle(path):
            from fitsheet.marking.collecting.from_forms import (
                take_files,  # A table needs no library for PDFs.
            )

            take_files(files_in(path, file), document, headers, intake)
        else:
            table = read_table(path, file, headers.is_header, from_table.WANTED)
            from_table.take_table(table, headers, intake)
    except OSError as error:
        raise explained(error, file) from None
    return intake.close(file)


def empty_table(
    students: Sequence[Student], papers: Sequence[Paper], dropped: Dropped | None = None
) -> bytes:
    """Return responses.csv, with a row for each student and a column for each item of any paper."""
    intake = Intake(students, papers, dropped or {})
    columns = ["id"]
    if any(student.name for student in students):
        columns.append("name")
    if intake.kind == "version":
        columns.append("version")
    columns += map(text_cell, _item_ids(intake))
    rows = ({"id": text_cell(student.id), "name": text_cell(student.name)} for student in students)
    return write_table(columns, ({name: row[name] for name in row if name in columns} for row in rows))


def _item_ids(intake: Intake) -> list[str]:
    """The ids of all items. One that only a pool gives follows the item before it on its own paper."""
    by_paper = (
        tuple(item.item_id for item in paper.items if intake.counts(item, paper))
        for paper in intake.papers.values()
    )
    ordered: list[str] = []
    for item_ids in dict.fromkeys(by_paper):
        position = 0
        for item_id in item_ids:
            if item_id not in ordered:
                ordered.insert(position, item_id)
            position = ordered.index(item_id) + 1
    return ordered
