"""The step that writes the instructor's pages: the summary of a class's marks, and its written answers."""

from collections.abc import Iterator

from fitsheet import files
from fitsheet.describe.figures.style import house_style
from fitsheet.describe.figures.totals import totals_histogram
from fitsheet.document.tree import Content, Document, Footnote, Image, plain
from fitsheet.marking.results import Marked
from fitsheet.marking.returning.spread import Spread
from fitsheet.marking.returning.summary import Summary
from fitsheet.marking.returning.tallies import tallies
from fitsheet.marking.returning.written import written_page, written_tallies
from fitsheet.pipeline.settings import MarkingPages
from fitsheet.pipeline.steps import Files
from fitsheet.pipeline.steps.folders import save_listing
from fitsheet.pipeline.steps.templates import read_theme


def pages(inputs: Files, outputs: Files, settings: MarkingPages) -> None:
    """Write the summary, and a page for each written question. The keys are inputs by their papers' stems."""
    marked = Marked.load(inputs["marked"])
    theme = read_theme(settings.page)
    title = _title(next(_keys(inputs))[1], settings.is_exam)
    # A page keeps what is typed into it under this id, which no other course, term or document has.
    id = files.digest(settings.name, theme.course.title, theme.course.term, plain(title))[:8]
    by_item = tallies(_keys(inputs), marked.scripts)

    spread = Spread(marked.scripts)
    summary = Summary(marked, by_item, spread, _histogram(spread) if spread.totals else None)
    outputs["summary"].write_bytes(summary.page(title, id, theme, settings.page.links).encode())

    listing = {}
    for name, tally in written_tallies(by_item).items():
        listing[name] = outputs["listing"].with_suffix("") / name
        files.write(listing[name], written_page(tally, plain(title), id, theme))
    save_listing(outputs["listing"], listing)


def _keys(inputs: Files) -> Iterator[tuple[str, Document]]:
    """One at a time, since a large class's keys would fill the memory."""
    return ((stem, Document.load(path)) for stem, path in inputs.items() if stem != "marked")


def _title(key: Document, is_exam: bool) -> Content:
    """An exam's title ends with its version."""
    title = key.title[:-1] if is_exam else key.title
    return [node for node in title if not isinstance(node, Footnote)]


def _histogram(spread: Spread) -> Image:
    with house_style():
        panel = totals_histogram(spread.edges, spread.counts, spread.label, spread.description)
        return Image(panel.description, panel.size, panel.svg())
