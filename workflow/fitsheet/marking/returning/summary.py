"""Write summary.html: what waits for the instructor, and then how the class did."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from markupsafe import Markup

from fitsheet import formatting as fmt
from fitsheet.document import tree
from fitsheet.document.tree import Content, Heading, Paragraph, Text
from fitsheet.marking.results import WHOLE_PAPER, Marked, Resemblance, Script
from fitsheet.marking.returning import difficulty, written
from fitsheet.marking.returning.asked import questions_text
from fitsheet.marking.returning.pages import Box, box_for, instructor_page, item_name, student_text
from fitsheet.marking.returning.spread import Spread
from fitsheet.marking.returning.tallies import Entry, Tally
from fitsheet.marking.returning.typed import visible
from fitsheet.writers.page import Theme
from fitsheet.writers.web import WebWriter

_NONE = "–"


@dataclass(frozen=True)
class Summary:
    """What the summary of one document says."""

    marked: Marked
    tallies: list[Tally]
    spread: Spread
    # The spread as a histogram, if anyone has a total.
    histogram: tree.Image | None

    def page(self, title: Content, id: str, theme: Theme, links: Mapping[str, str]) -> str:
        """Return the page. `title` and `id` are those of the document."""
        return instructor_page([Text("Marks · "), *title], id, theme, links, self._body)

    def _body(self, writer: WebWriter, macros: Any) -> Markup:
        html = writer.write([Heading(2, [Text("Needs your attention")])])
        doubts = self._doubts()
        attention = writer.write([*self._notices(), *_doubts_notice(doubts), *self._writing_left()])
        unreadable = self._unreadable(writer)
        missing = self._missing()
        if unreadable or missing:
            attention += macros.waiting(unreadable, missing)
        html += attention or writer.write([_sentence("Nothing does.")])
        html += writer.write([*self._totals(), *self._items(), *doubts, *self._resemblances()])
        return Markup(
            writer.write([self._standing()]) + writer.components.navigation({}, writer.entries) + html
        )

    def _standing(self) -> Paragraph:
        scripts = self.marked.scripts
        n_in = sum(script.has_submission for script in scripts)
        n_open = sum(not script.is_final for script in scripts)
        text = f"There are responses from {n_in:,} of {fmt.count(len(scripts), 'student')}."
        if not n_open:
            return _sentence(f"{text} Every grade is final." if scripts else "Nobody has handed in yet.")
        verb = "is" if n_open == 1 else "are"
        return _sentence(
            f"{text} {fmt.count(n_open, 'grade')} {verb} not final, and any feedback that goes with "
            f"{'it' if n_open == 1 else 'them'} says that it is provisional."
        )

    # What needs attention

    def _notices(self) -> Content:
        # Those who handed nothing in are listed with a box for their points.
        notices = [notice for notice in self.marked.notices if notice.kind != "missing"]
        if not notices:
            return []
        lines = []
        for notice in notices:
            has_source = notice.source and notice.source not in notice.message
            source: Content = [tree.Strong([Text(visible(notice.source))]), Text(": ")] if has_source else []
            lines.append([*source, Text(visible(notice.message))])
        return [Heading(3, [Text("Submissions")]), _bullets(lines)]

    def _writing_left(self) -> Content:
        lines = []
        for name, tally in written.written_tallies(self.tallies).items():
            n_open = sum(_is_open(entry) and entry.script.has_submission for entry in tally.entries)
            if n_open:
                lines.append([_link(name, tally), Text(f": {fmt.count(n_open, 'answer')}")])
        return [Heading(3, [Text("Writing still to mark")]), _bullets(lines)] if lines else []

    def _unreadable(self, writer: WebWriter) -> list[tuple[Markup, list[Box]]]:
        """The name of each item that has such responses, and their boxes."""
        by_item = []
        for tally in self.tallies:
            # Responses that are alike come together, and so are marked alike.
            entries = sorted(filter(_is_unreadable, tally.entries), key=lambda entry: entry.mark.response)
            boxes = [box_for(entry, writer.write(_problem(entry))) for entry in entries]
            if boxes:
                by_item.append((writer.write(item_name(tally)), boxes))
        return by_item

    def _missing(self) -> list[Box]:
        noticed = {notice.id for notice in self.marked.notices if notice.kind != "missing"}
        boxes = []
        for script in self.marked.scripts:
            if not (script.is_final or script.has_submission):
                note = "Something of theirs is listed under Submissions." if script.id in noticed else ""
                boxes.append(Box(script.id, student_text(script), WHOLE_PAPER, "", "", note=note))
        return boxes

    # How the class did

    def _totals(self) -> Content:
        if not self.histogram:
            return []
        figure = tree.Figure("", [self.histogram], [Text(self.spread.caption)])
        return [Heading(2, [Text("Totals")]), _sentence(self.spread.sentence), figure]

    def _items(self) -> Content:
        pages = {id(tally): name for name, tally in written.written_tallies(self.tallies).items()}
        rows: list[list[Content]] = []
        for tally in self.tallies:
            entries = tally.of_those_who_took_part
            page = pages.get(id(tally))
            if entries and (page or not tally.asked.is_written):
                name: Content = [_link(page, tally)] if page else item_name(tally)
                rows.append([name, *_item_cells(entries)])
        if not rows:
            return []
        header: list[Content] = [
            [Text(name)] for name in ("Item", "Marked", "Success", "Carried", "Blank", "Commonest mistake")
        ]
        note = (
            "Success is the mean share of the item’s points among those marked, so an answer carried forward "
            "counts as right and a blank as wrong. Writing has none until it is all marked. The other "
            "columns count students."
        )
        return [Heading(2, [Text("Items")]), tree.Table([], header, rows, [Text(note)])]

    def _doubts(self) -> Content:
        lines = []
        for tally in self.tallies:
            for doubt in difficulty.doubts(tally.of_those_who_took_part):
                on = f" on version {doubt.version}" if doubt.version else ""
                line = [
                    tree.Strong(item_name(tally)),
                    Text(f" — of the {len(doubt.entries):,} who answered{on}, {doubt.n_right:,} got it."),
                ]
                mistake = difficulty.commonest_mistake(doubt.entries)
                if mistake:
                    line += [Text(" The commonest mistake is "), *_counted(mistake), Text(".")]
                lines.append(line)
        if not lines:
            return []
        advice = _sentence(
            "So few students got these that the key, or the wording, may be at fault. Correct it, give the "
            "points in your table of marks, or list the item under “drop” in the config."
        )
        return [Heading(2, [Text("Keys to check")], id="keys"), advice, _bullets(lines)]

    def _resemblances(self) -> Content:
        if not self.marked.resemblances:
            return []
        scripts = {script.id: script for script in self.marked.scripts}
        lines: list[Content] = [[Text(_resemblance(found, scripts))] for found in self.marked.resemblances]
        caution = _sentence(
            "These answers do not fit the student’s own data, and do fit another paper’s. That can come of "
            "opening the wrong file or giving the wrong version, and the numbers cannot say why it happened. "
            "No mark was changed for it, and no student’s feedback mentions it."
        )
        return [Heading(2, [Text("Answers that fit other data")]), caution, _bullets(lines)]


def _is_open(entry: Entry) -> bool:
    return entry.mark.points is None and entry.mark.out_of > 0


def _is_unreadable(entry: Entry) -> bool:
    return _is_open(entry) and entry.script.has_submission and not entry.asked.is_written


def _problem(entry: Entry) -> Content:
    """Why a response could not be read, and what it is to be held against."""
    asked = entry.asked
    accepted = f" (also accept {asked.accepted})" if asked.accepted else ""
    note = [Text(f"{visible(entry.mark.problem)} The answer is "), *asked.answer, Text(accepted)]
    if isinstance(asked.node, tree.Choice) and asked.node.kind != "true_false":
        for index in asked.node.correct:
            note += [Text(" “"), *asked.node.options[index], Text("”")]
    return [*note, Text(".")]


def _doubts_notice(doubts: Content) -> Content:
    if not doubts:
        return []
    link = tree.Link([Text("Some keys may be wrong")], "#keys")
    return [Paragraph([link, Text(". Check them before you return any marks.")])]


def _item_cells(entries: Sequence[Entry]) -> list[Content]:
    marks = [entry.mark for entry in entries]
    rate = difficulty.success_rate(entries)
    mistake = difficulty.commonest_mistake(entries)
    return [
        [Text(f"{sum(mark.points is not None for mark in marks):,}")],
        [Text(_NONE if rate is None else fmt.percent(rate, 0))],
        [Text(f"{sum(mark.outcome == 'carried' for mark in marks):,}")],
        [Text(f"{sum(mark.outcome == 'blank' for mark in marks):,}")],
        _counted(mistake) if mistake else [],
    ]


def _counted(mistake: difficulty.CommonMistake) -> Content:
    return [*mistake.wording, Text(f" ({fmt.count(mistake.n_students, 'student')})")]


def _resemblance(found: Resemblance, scripts: Mapping[str, Script]) -> str:
    script = scripts[found.id]
    other = scripts.get(found.other.removeprefix("student "))
    whose = student_text(other) if other and found.other.startswith("student ") else found.other
    numbers = [mark.question for mark in script.marks if mark.item_id in found.item_ids]
    where = f" in {questions_text(numbers)}" if all(numbers) else ""
    own = f", who gave version {script.version}" if script.version else ""
    answers = fmt.count(len(found.item_ids), "answer")
    return f"{student_text(script)}{own}: {answers}{where} fit the data of {whose}."


def _link(page: str, tally: Tally) -> tree.Link:
    return tree.Link([Text(tree.plain(item_name(tally)))], f"{written.FOLDER}/{quote(page)}")


def _sentence(text: str) -> Paragraph:
    return Paragraph([Text(text)])


def _bullets(lines: Sequence[Sequence[tree.Node]]) -> tree.BulletList:
    return tree.BulletList([tree.ListItem(list(line)) for line in lines])
