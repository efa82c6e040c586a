"""Write a document's slides as a tagged PDF, and see that nothing runs off one."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import pypdfium2
from markupsafe import Markup

from fitsheet.document import tree
from fitsheet.document.template_errors import located_errors
from fitsheet.writers.page import Theme
from fitsheet.writers.pdf import PrintWriter, load_stylesheet
from fitsheet.writers.slides import FOOTNOTE, MIN_LETTERING, Slide, SlideWriter, slides_page

# In points from the edge, as slides-print.css sets them out. Content may reach a little into its margins.
SIDE_LIMIT = 24
FOOT_TOP = 26
FOOT_BOTTOM = 6


class _PrintSlideWriter(SlideWriter, PrintWriter):
    """A heading stands in the margin, from which WeasyPrint drops a footnote. So its notes open the body."""

    def slide_heading(self, heading: tree.Heading) -> Markup:
        without_notes = deepcopy(heading)
        self._heading_notes = [note for note in tree.find([heading], tree.Footnote) if note.body]
        for note in tree.find([without_notes], tree.Footnote):
            note.body = []
        return super().slide_heading(without_notes)

    def slide_body(self, body: tree.Content) -> Markup:
        notes = [
            FOOTNOTE.format(label=note.label, text=self.write(note.body)) for note in self._heading_notes
        ]
        return Markup().join(notes) + super().slide_body(body)


class _PageOwners:
    """An overlay that adds nothing, and learns which section each page belongs to."""

    def __init__(self, slides: list[Slide]) -> None:
        self._slides = slides
        self.by_page: list[Slide] = []

    def lay_over(self, document: Any) -> None:
        waiting = list(self._slides)
        owner = waiting[0]
        for page in document.pages:
            if waiting and waiting[0].id in page.anchors:
                owner = waiting.pop(0)
            self.by_page.append(owner)

    def finish(self, pdf: Any) -> None:
        pass


def pdf_slides(
    document: tree.Document, theme: Theme, fonts: Sequence[str], formula_store: Path | None = None
) -> tuple[bytes, list[str]]:
    """Return the PDF, with a warning for anything that it could not show. The arguments are `to_pdf`'s."""
    stylesheet = load_stylesheet(theme.css("print.css", "slides.css", "slides-print.css"), fonts)
    with located_errors(theme.sources):
        writer = _PrintSlideWriter(theme.sources, formula_store)
        slides = writer.slides(document)

    def lay_out() -> tuple[bytes, list[str], dict[int, Slide]]:
        with located_errors(theme.sources):
            html = writer.finished(slides_page(theme, slides))
        owners = _PageOwners(slides)
        pdf, warnings = writer.printer.print(
            html, stylesheet, owners, closes_gaps=False, pdf_variant="pdf/ua-1"
        )
        return pdf, warnings, {number: owners.by_page[number - 1] for number in overflowing_pages(pdf)}

    pdf, layout_warnings, overflowing = lay_out()
    if overflowing:
        for slide in overflowing.values():
            slide.is_tight = True
        pdf, layout_warnings, overflowing = lay_out()
    too_large = [
        f"Something runs off slide {number}, '{slide.name}', even with its tables, code and formulas at "
        f"{MIN_LETTERING} points. Shorten it, divide it, or put it in {{% notes %}}."
        for number, slide in overflowing.items()
    ]
    return pdf, [
        *stylesheet.warnings,
        *layout_warnings,
        *writer.formula_warnings(),
        *writer.warnings,
        *too_large,
    ]


def overflowing_pages(pdf: bytes) -> list[int]:
    """Return the numbers of the pages on which something passes an edge or runs into the foot."""
    with pypdfium2.PdfDocument(pdf) as pages:
        return [number for number, page in enumerate(pages, 1) if _overflows(page)]


def _overflows(page: pypdfium2.PdfPage) -> bool:
    width, height = page.get_size()
    for item in page.get_objects(max_depth=1):
        left, bottom, right, top = item.get_bounds()
        is_background = right - left >= width and top - bottom >= height
        is_in_foot = bottom >= FOOT_BOTTOM and top <= FOOT_TOP
        if is_background or is_in_foot:
            continue
        if left < 0 or right > width - SIDE_LIMIT or top > height or bottom < FOOT_TOP:
            return True
    return False
