"""Write a page for each written question, with everyone's text beside their model answer."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from markupsafe import Markup

from fitsheet import formatting as fmt
from fitsheet.document.tree import Text
from fitsheet.marking.returning.pages import Box, box_for, instructor_page, item_name
from fitsheet.marking.returning.tallies import Entry, Tally
from fitsheet.writers.page import Theme
from fitsheet.writers.web import WebWriter

FOLDER = "written"


class Group(NamedTuple):
    """The students who had the same prompt and model answer. The macros read its fields by name."""

    # Their versions, such as "Version A", if the groups are an exam's.
    heading: str
    # Its blocks. There are none if the top of the page has them all.
    prompt: tuple[str, ...]
    model_answer: str
    boxes: list[Box]


def written_tallies(tallies: Iterable[Tally]) -> dict[str, Tally]:
    """Return those of written items by the name of their page, which is the item's id if that is free."""
    by_name: dict[str, Tally] = {}
    for tally in tallies:
        if tally.asked.is_written and any(map(is_to_read, tally.entries)):
            name = f"{tally.asked.id}.html"
            repeats = 1
            while name in by_name:
                repeats += 1
                name = f"{tally.asked.id}.{repeats}.html"
            by_name[name] = tally
    return by_name


def is_to_read(entry: Entry) -> bool:
    """Say whether a written item has text to read, or points to give for what may be on paper."""
    mark = entry.mark
    return bool(mark.response.strip() or mark.out_of) and (entry.script.took_part or mark.points is None)


def written_page(tally: Tally, title: str, id: str, theme: Theme) -> str:
    """Return the page of one written item. `title` and `id` are those of its document."""
    entries = sorted(filter(is_to_read, tally.entries), key=_reading_order)
    n_open = sum(entry.mark.points is None and entry.mark.out_of > 0 for entry in entries)
    progress = f"{title}. The last build had {n_open:,} of these {len(entries):,} still to mark."
    if not any(entry.mark.out_of for entry in entries):
        progress = f"{title}. This writing carries no points, but you can comment on it."

    def body(writer: WebWriter, macros: Any) -> Markup:
        groups = _groups(entries, writer)
        common = [block for block in groups[0].prompt if all(block in group.prompt for group in groups)]
        groups = [
            group._replace(prompt=() if list(group.prompt) == common else group.prompt) for group in groups
        ]
        return Markup(macros.written(progress, common, groups))

    heading = [Text("Question " if tally.asked.number else ""), *item_name(tally)]
    return instructor_page(heading, id, theme, {"Summary": "../summary.html"}, body)


def _reading_order(entry: Entry) -> tuple[bool, str]:
    """Those who wrote nothing come last."""
    return not entry.mark.response.strip(), entry.script.id


def _groups(entries: Iterable[Entry], writer: WebWriter) -> list[Group]:
    html_by_paper: dict[str, tuple[tuple[str, ...], str]] = {}
    grouped: dict[tuple[tuple[str, ...], str], list[Entry]] = {}
    for entry in entries:
        paper = entry.script.paper
        if entry.writing and paper not in html_by_paper:
            prompt = tuple(writer.write([block]) for block in entry.writing.prompt)
            html_by_paper[paper] = prompt, writer.write(entry.writing.model_answer)
        grouped.setdefault(html_by_paper[paper], []).append(entry)
    groups = [
        Group(_heading(members), prompt, model_answer, [box_for(entry, _note(entry)) for entry in members])
        for (prompt, model_answer), members in grouped.items()
    ]
    return sorted(groups, key=lambda group: group.heading)


def _heading(entries: Iterable[Entry]) -> str:
    versions = sorted({entry.script.version for entry in entries} - {""})
    if not versions:
        return ""
    return f"{'Version' if len(versions) == 1 else 'Versions'} {fmt.series(versions)}"


def _note(entry: Entry) -> str:
    if entry.mark.response.strip():
        return ""
    if not entry.script.has_submission:
        return "There are no responses of theirs."
    return "It was left empty." if entry.mark.outcome == "blank" else "No text was collected."
