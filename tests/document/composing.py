"""Compose a template that needs no model, which is far quicker than a build."""

from fitsheet import formatting as fmt
from fitsheet.document.blanks import Blanks
from fitsheet.document.builder import Builder
from fitsheet.document.compose import compose
from fitsheet.document.questions import Questions
from fitsheet.document.sources import Source


def composed(template, is_key=False, is_slides=False, **names):
    """Return the tree of templates/sheet.md.j2, in which `names` can be used."""
    sources = {"sheet.md.j2": Source(template, "templates/sheet.md.j2")}
    blanks = Blanks(Questions(Builder(sources, {}, is_key, is_slides)))
    with fmt.recording() as printed:
        document = compose("sheet.md.j2", None, "sheet", blanks, names, has_cover=False)
    document.printed = printed
    return document
