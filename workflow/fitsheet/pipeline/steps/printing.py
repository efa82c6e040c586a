"""The steps that write a document tree as a PDF, of pages or of slides."""

from functools import partial

from fitsheet.config.student import Student
from fitsheet.document.tree import Document
from fitsheet.pipeline.fingerprint import fingerprint
from fitsheet.pipeline.settings import Page
from fitsheet.pipeline.steps import Files
from fitsheet.pipeline.steps.templates import read_theme
from fitsheet.resources import RECORDS
from fitsheet.results.stamp import Stamp
from fitsheet.writers.page import Theme
from fitsheet.writers.pdf import to_pdf

# Typesetting a formula is slow, so each is kept until the code that typeset it changes.
FORMULA_CACHE = RECORDS / "formulas" / fingerprint("printing.pdf")


def pdf(inputs: Files, outputs: Files, settings: Page) -> list[str]:
    """Write a document as a PDF, and return its warnings with those of the layout."""
    document = Document.load(inputs["tree"])
    content, layout_warnings = print_document(document, read_theme(settings), settings)
    outputs["page"].write_bytes(content)
    return document.warnings + layout_warnings


def slides(inputs: Files, outputs: Files, settings: Page) -> list[str]:
    """Write a document's slides as a PDF, and return its warnings with those of the layout."""
    from fitsheet.writers.slides_pdf import pdf_slides  # It loads a library that reads PDFs.

    document = Document.load(inputs["tree"])
    content, layout_warnings = pdf_slides(document, read_theme(settings), settings.fonts, FORMULA_CACHE)
    outputs["page"].write_bytes(content)
    return document.warnings + layout_warnings


def print_document(
    document: Document, theme: Theme, settings: Page, student: Student | None = None
) -> tuple[bytes, list[str]]:
    """Return a document as a PDF, which is a form if it has a stamp, and the warnings of its layout."""
    if not document.stamp:
        return to_pdf(document, theme, settings.fonts, FORMULA_CACHE, student)
    from fitsheet.writers.form import FormWriter  # It loads a library that cuts down fonts.

    writer = partial(FormWriter, stamp=Stamp(**document.stamp))
    return to_pdf(document, theme, settings.fonts, FORMULA_CACHE, student, writer)
