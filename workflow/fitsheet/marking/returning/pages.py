"""What the instructor's pages have in common: their frame, and the boxes in which points are given."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from markupsafe import Markup

from fitsheet import formatting as fmt
from fitsheet.document.tree import Content, Document, Text
from fitsheet.marking.results import Script
from fitsheet.marking.returning.asked import as_printed
from fitsheet.marking.returning.tallies import Entry, Tally
from fitsheet.marking.returning.typed import visible
from fitsheet.writers.page import Theme, page_environment
from fitsheet.writers.web import WebWriter, web_page

# Our own macros, styles and script, the last two by the template that each extends.
MACROS = "marks.html.j2"
ADDITIONS = {"screen.css": "marks.css", "page.js": "marks.js"}


class Box(NamedTuple):
    """Where the instructor gives one row of `marks`. The macros read its fields by name."""

    id: str
    student: str
    item_id: str
    response: str
    out_of: str
    # These two are as the last build had them.
    points: str = ""
    comment: str = ""
    # What else the instructor needs to know, as HTML.
    note: str = ""


def box_for(entry: Entry, note: str = "") -> Box:
    """Return the box for one student's response."""
    mark = entry.mark
    return Box(
        id=entry.script.id,
        student=student_text(entry.script),
        item_id=mark.item_id,
        response=visible(mark.response),
        out_of=fmt.plain(mark.out_of),
        points="" if mark.points is None else fmt.plain(mark.points),
        comment=mark.comment,
        note=note,
    )


def student_text(script: Script) -> str:
    """Return a student's name with their id, or else the id alone."""
    return visible(f"{script.name} ({script.id})" if script.name else script.id)


def place_text(tally: Tally) -> str:
    """Say where an item stands, as in "3(a)", or "3(a) in A and C; 3(b) in B" if versions differ."""
    versions_by_place: dict[str, set[str]] = {}
    for entry in tally.entries:
        versions_by_place.setdefault(as_printed(entry.asked.number), set()).add(entry.script.version)
    places = sorted(versions_by_place)
    if tally.is_on_every_paper and len(places) == 1:
        return places[0]
    if versions_by_place[places[0]] == {""}:
        return fmt.series(places, "or")
    return "; ".join(f"{place} in {fmt.series(sorted(versions_by_place[place]))}" for place in places)


def item_name(tally: Tally) -> Content:
    """Return an item's place, and then its label or else the title of its question."""
    asked = tally.asked
    words = asked.label
    if tally.title and not asked.has_own_label:
        words = tally.title if asked.is_written else [*tally.title, Text(" (choice)")]
    place = place_text(tally)
    return [Text(f"{place}: " if place else ""), *words]


def instructor_page(
    title: Content, id: str, theme: Theme, links: Mapping[str, str], body: Callable[[WebWriter, Any], Markup]
) -> str:
    """Return a whole page. `body` is given the writer, and the macros of marks.html.j2."""
    sources = dict(theme.sources)
    for name, addition in ADDITIONS.items():
        sources[name] = sources[name]._replace(text=f"{sources[name].text}\n{sources[addition].text}")
    macros = page_environment(sources).get_template(MACROS).module
    document = Document(title, [], id=id)
    return web_page(document, replace(theme, sources=sources), links, lambda writer: body(writer, macros))
