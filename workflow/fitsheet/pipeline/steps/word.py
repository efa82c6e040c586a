"""The steps that write a document tree as a Word file."""

from pathlib import Path

from fitsheet import files
from fitsheet.config.student import Student
from fitsheet.document.text import reveal
from fitsheet.document.tree import Document, Maths
from fitsheet.errors import InputError
from fitsheet.pipeline import pandoc
from fitsheet.pipeline.settings import WordPage, WordSheet
from fitsheet.pipeline.steps import Files
from fitsheet.publish import exposure
from fitsheet.publish.leaks import refuse_own_leaks
from fitsheet.publish.shown import locate
from fitsheet.writers.word import package
from fitsheet.writers.word.document import manuscript


def docx(inputs: Files, outputs: Files, settings: WordPage) -> list[str]:
    """Write a document as a Word file, and return its warnings."""
    document = Document.load(inputs["tree"])
    return document.warnings + _write(document, inputs["tree"], outputs["page"], settings)


def sheet(inputs: Files, outputs: Files, settings: WordSheet) -> list[str]:
    """Write one student's or version's sheet and key as Word files. A sheet that leaks is an error."""
    student_copy = Document.load(inputs["sheet_tree"])
    key = Document.load(inputs["key_tree"])
    addressee = None if settings.is_exam else settings.student
    warnings = _write(student_copy, inputs["sheet_tree"], outputs["sheet"], settings.page, addressee)
    warnings += _write(key, inputs["key_tree"], outputs["key"], settings.page, addressee)
    refuse_own_leaks(
        student_copy,
        key,
        f"reports/private/{settings.name}/sheets/{settings.student.id}.docx",
        settings.name,
        exposure.text_of(outputs["sheet"]),
        settings.is_drawn,
        files.read_json(inputs["answers"])["is_sampled"],
    )
    return warnings


def _write(
    document: Document, source: Path, target: Path, page: WordPage, student: Student | None = None
) -> list[str]:
    """Write the Word file of the tree that was read from `source`, and return Pandoc's warnings."""
    written = manuscript(document, page.course, page.logo, student)
    converted = pandoc.to_docx(written.blocks, written.reference, written.pictures)
    if converted.unconverted:
        tex = converted.unconverted[0]
        raise _cannot_convert(tex, written.formulas.get(tex), document)
    source_hash = files.sha256(source.read_bytes())
    target.write_bytes(package.finish(converted.content, written.title, page.course.language, source_hash))
    return converted.warnings


def _cannot_convert(tex: str, formula: Maths | None, document: Document) -> InputError:
    typed = " ".join(reveal(formula.source).split()) if formula else tex
    return InputError(
        f"Pandoc {pandoc.version()} cannot turn the formula '{typed}' into a Word equation. "
        "Write it with commoner commands, install a later Pandoc, or leave docx out of the formats.",
        locate(document, typed),
    )
