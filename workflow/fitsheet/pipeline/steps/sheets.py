"""The step that makes the sheet of one student, or of one version of an exam."""

from pathlib import Path

from fitsheet import files
from fitsheet.document.tree import Document, plain
from fitsheet.pipeline.settings import Sheet
from fitsheet.pipeline.steps import Files
from fitsheet.pipeline.steps.composer import Composer
from fitsheet.pipeline.steps.printing import print_document
from fitsheet.pipeline.steps.templates import read_theme
from fitsheet.publish import exposure
from fitsheet.publish.changes import answers, answers_hash
from fitsheet.publish.leaks import refuse_own_leaks
from fitsheet.writers.gradebook import answer_rows


def sheet(inputs: Files, outputs: Files, settings: Sheet) -> list[str]:
    """Write a sheet, its key and its answers, and return any warnings. A sheet that leaks is an error."""
    composer = Composer(inputs, settings.compose)
    theme = read_theme(settings.page)
    student_copy = composer.compose(is_key=False)
    key = composer.compose(is_key=True)
    warnings = [*composer.warnings, *composer.saved.warnings]

    is_exam = bool(settings.compose.version)
    addressee = None if is_exam else settings.student
    for role, document in (("sheet", student_copy), ("key", key)):
        content, layout_warnings = print_document(document, theme, settings.page, addressee)
        outputs[role].write_bytes(content)
        warnings += layout_warnings

    is_sampled = bool(composer.saved.sampled_rows)
    _refuse_leaks(student_copy, key, outputs["sheet"], settings, is_sampled)
    outputs["answers"].write_bytes(files.to_json(_answer_record(key, settings, is_sampled)).encode())
    composer.save_paper(outputs["paper"])
    student_copy.save(outputs["sheet_tree"])
    key.save(outputs["key_tree"])
    return warnings


def _refuse_leaks(
    student_copy: Document, key: Document, pdf: Path, settings: Sheet, is_sampled: bool
) -> None:
    name = settings.compose.name
    student = settings.student
    student_copy.givens.append(f"{student.id} {student.name}")  # An id may look like an answer.
    published_as = f"reports/private/{name}/sheets/{student.id}.pdf"
    refuse_own_leaks(
        student_copy, key, published_as, name, exposure.text_of(pdf), settings.is_drawn, is_sampled
    )


def _answer_record(key: Document, settings: Sheet, is_sampled: bool) -> dict[str, object]:
    """What the gradebook, the Word files and the publishing step need to know of one sheet."""
    student = settings.student
    rows = [{"id": student.id, "name": student.name} | row for row in answer_rows(key, with_written=True)]
    return {
        "title": plain(key.title),
        "student": student.name,
        "rows": rows,
        "facts": answers(key, f"{settings.compose.name} {student.id}"),
        "answers": answers_hash(key),
        "is_sampled": is_sampled,
    }
