"""Gather all that Pandoc needs to make a document's Word file."""

from dataclasses import dataclass
from pathlib import Path
from textwrap import shorten

from fitsheet import files
from fitsheet.config.schema import Course
from fitsheet.config.student import Student
from fitsheet.document import tree
from fitsheet.writers.marking_notes import points_text
from fitsheet.writers.word.elements import Elements, paragraph, styled, words
from fitsheet.writers.word.inlines import TEXT_BLANK, empty_blank
from fitsheet.writers.word.measures import text_width
from fitsheet.writers.word.reference import RunningText, reference_document
from fitsheet.writers.word.writer import WordWriter

_MAX_RUNNING_TITLE = 60
_LOGO_HEIGHT = 36
_LOGO_SHARE_OF_WIDTH = 0.3
_BYLINE_GAP = "\u2003\u2003"


@dataclass
class Manuscript:
    """A document as Pandoc takes it."""

    blocks: Elements
    # The reference document, and the pictures by the names that the blocks use.
    reference: bytes
    pictures: dict[str, bytes]
    # For the file's properties.
    title: str
    # By their LaTeX in the blocks.
    formulas: dict[str, tree.Maths]


def manuscript(
    document: tree.Document, course: Course, logo: str | None = None, student: Student | None = None
) -> Manuscript:
    """Return a document under its title, with the name and id of any student whose sheet it is."""
    writer = WordWriter(text_width(course.paper))
    course_and_term = " · ".join(filter(None, [course.title, course.term]))
    blocks = []
    if logo:
        image = tree.Image(f"{course.title} logo", uri=files.data_uri(Path(logo)), place=logo)
        picture = writer.pictures.add(image, _LOGO_SHARE_OF_WIDTH * writer.room, _LOGO_HEIGHT)
        blocks.append(paragraph("Logo", [picture]))
    if course_and_term:
        blocks.append(paragraph("Subtitle", [words(course_and_term)]))
    blocks.append(paragraph("Title", writer.inlines(document.title)))
    blocks += _byline(document, student)
    blocks += writer.blocks(document.body)

    title = tree.plain(document.title, without=(tree.Footnote,))
    short_title = shorten(title, _MAX_RUNNING_TITLE, placeholder="…")
    running = RunningText(
        top_left=course_and_term,
        top_right=f"Answer key · {short_title}" if document.is_key else short_title,
        bottom_left=f"{student.id} · {document.id}" if student else document.id,
    )
    return Manuscript(
        blocks,
        reference_document(course, running),
        writer.pictures.files,
        title=f"{title} (answer key)" if document.is_key else title,
        formulas=writer.formulas,
    )


def _byline(document: tree.Document, student: Student | None) -> Elements:
    entries: list[Elements] = []
    if document.is_key:
        entries.append([styled("Key Stamp", [words("Answer key")])])
    if student and student.name:
        entries.append([words(student.name)])
    elif not document.is_key and any(tree.find(document.body, tree.Question)):
        entries.append([words("Name "), empty_blank(TEXT_BLANK)])
    if student:
        entries.append([words(f"ID {student.id}")])
    if not entries:
        return []
    if document.points:
        entries.append([words(points_text(document.points))])
    inlines = [inline for entry in entries for inline in (words(_BYLINE_GAP), *entry)]
    return [paragraph("Byline", inlines[1:])]
