"""Mark a whole class, and write its tables of marks and grades."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from fitsheet import formatting as fmt
from fitsheet.config.student import Student
from fitsheet.marking.judging.marks import mark_paper
from fitsheet.marking.judging.resemblance import resemblances
from fitsheet.marking.results import Collected, Mark, Marked, Notice, Script, Submission
from fitsheet.marking.scheme import Scheme
from fitsheet.record.holder import Holder
from fitsheet.writers.spreadsheets import ID_AS_TEXT, text_cell, write_table

ITEM_COLUMNS = ("id", "item_id", "response", "points", "out_of", "outcome")
GRADE_COLUMNS = ("id", "name", "total", "out_of", "unmarked")


def mark_class(scheme: Scheme, roster: Sequence[Student], collected: Collected) -> Marked:
    """Mark everyone on the roster. Where there is none, the class is whoever has responded."""
    submissions = {submission.id: submission for submission in collected.submissions}
    students = roster or [Student(id=id, name="") for id in sorted(submissions)]
    scripts = []
    for student in students:
        submission = submissions.get(student.id)
        stem = _holder(student, submission, has_roster=bool(roster)).stem
        script = Script(
            id=student.id,
            name=student.name,
            version=submission.version if submission else "",
            paper=stem,
            has_submission=submission is not None,
            marks=mark_paper(scheme.papers[stem], submission, scheme.dropped[stem]),
        )
        scripts.append(script)
    return Marked(
        scripts=scripts, notices=collected.notices, resemblances=resemblances(scripts, scheme.papers)
    )


def unsettled(marked: Marked, attended_to: Collection[str]) -> list[Notice]:
    """Return the notices, without those on a student whose grade the instructor has made final."""
    settled = {script.id for script in marked.scripts if script.is_final and script.id in attended_to}
    return [notice for notice in marked.notices if notice.id not in settled]


def items_csv(scripts: Iterable[Script]) -> bytes:
    """Return items.csv, which has a row for each student and item."""
    return write_table((*ITEM_COLUMNS, "reason", "comment", ID_AS_TEXT), _item_rows(scripts))


def grades_csv(scripts: Iterable[Script]) -> bytes:
    """Return grades.csv, which has a row for each student."""
    return write_table((*GRADE_COLUMNS, ID_AS_TEXT), map(_grade_row, scripts))


def _holder(student: Student, submission: Submission | None, has_roster: bool) -> Holder:
    if has_roster:
        return Holder("student", student.id)
    if submission and submission.version:
        return Holder("version", submission.version)
    return Holder("handout")


def _item_rows(scripts: Iterable[Script]) -> Iterator[dict[str, str]]:
    for script in scripts:
        id_as_text = text_cell(script.id)
        for mark in script.marks:
            yield {
                "id": script.id,
                "item_id": mark.item_id,
                "response": text_cell(mark.response),
                "points": _points(mark.points),
                "out_of": _points(mark.out_of),
                "outcome": mark.outcome,
                "reason": text_cell(_reason(mark)),
                "comment": text_cell(mark.comment),
                ID_AS_TEXT: id_as_text,
            }


def _reason(mark: Mark) -> str:
    if mark.carried_from:
        return f"carried from {', '.join(mark.carried_from)}"
    return mark.mistake or mark.problem


def _grade_row(script: Script) -> dict[str, str]:
    return {
        "id": script.id,
        "name": text_cell(script.name),
        "total": _points(script.total),
        "out_of": _points(script.out_of),
        "unmarked": _points(script.unmarked),
        ID_AS_TEXT: text_cell(script.id),
    }


def _points(points: float | None) -> str:
    return "" if points is None else fmt.plain(float(points))
