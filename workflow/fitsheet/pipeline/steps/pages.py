"""The steps that write a document tree as text: a web page, its slides, and a script of its listings."""

from fitsheet.document.tree import Document
from fitsheet.pipeline.settings import NoSettings, WebPage
from fitsheet.pipeline.steps import Files
from fitsheet.pipeline.steps.templates import read_theme
from fitsheet.writers.slides_web import web_slides
from fitsheet.writers.web import web_page


def html(inputs: Files, outputs: Files, settings: WebPage) -> list[str]:
    """Write a document as one self-contained web page, and return its warnings."""
    document = Document.load(inputs["tree"])
    page = web_page(document, read_theme(settings), settings.links)
    outputs["page"].write_bytes(page.encode())
    return document.warnings


def slides(inputs: Files, outputs: Files, settings: WebPage) -> list[str]:
    """Write a document's slides as one self-contained web page, and return their warnings."""
    document = Document.load(inputs["tree"])
    page, layout_warnings = web_slides(document, read_theme(settings), settings.links)
    outputs["page"].write_bytes(page.encode())
    return document.warnings + layout_warnings


def listings(inputs: Files, outputs: Files, settings: NoSettings) -> None:
    """Write a document's R or Python listings as one script."""
    document = Document.load(inputs["tree"])
    outputs["code"].write_bytes(f"{document.script}\n".encode())
