"""Write a practice page: sets of questions with fields to answer in, and solutions to open."""

import base64
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase
from typing import Any, NamedTuple, TypeVar

from markupsafe import Markup, escape

from fitsheet import formatting as fmt
from fitsheet.document import tree
from fitsheet.document.item_ids import ENDS_OF_AN_INTERVAL
from fitsheet.document.sources import Sources
from fitsheet.document.tasks import own_nodes
from fitsheet.document.template_errors import located_errors
from fitsheet.document.tree import Blank, Choice, Document, find, plain
from fitsheet.errors import InputError
from fitsheet.writers.formulas import to_mathml
from fitsheet.writers.page import Theme, page, page_environment
from fitsheet.writers.speech import speak
from fitsheet.writers.web import WebWriter, embedded_fonts

# What holds a task of its own: a question, a part, or the document for all that is outside them.
Holder = TypeVar("Holder", tree.Question, tree.Part, Document)
_IMAGE_ADDRESS = re.compile(r'(?<= src=")data:[^"]*')


@dataclass(frozen=True)
class PracticeSet:
    """The questions on one set of data, with their answers."""

    student_copy: Document
    key: Document
    # By item id, what the page's script judges a response by.
    rules: Mapping[str, Any]
    # The contents of its data file and its script, by their names.
    downloads: Mapping[str, bytes]


class Label(NamedTuple):
    """What an item is called, for the eye and for a screen reader."""

    html: Markup
    spoken: str


class PracticeWriter(WebWriter):
    """Writes a student's copy with a field for each item, and after each task its buttons and solution."""

    def __init__(self, sources: Sources, key: Document) -> None:
        super().__init__(sources)
        self.macros: Any = page_environment(sources).get_template("practice.html.j2").module
        self._key = key
        self._answers = {item.index: item for item in find(key.body, (Blank, Choice))}
        # What each item that has been written is called, by its index.
        self._labels: dict[int, Label] = {}

    def question(self, node: tree.Question) -> str:
        """Write a question, with buttons if it asks anything outside its parts."""
        return super().question(self.with_solution(node, node.number))

    def part(self, node: tree.Part) -> str:
        """Write a part with its buttons."""
        return super().part(self.with_solution(node, node.number))

    def with_solution(self, holder: Holder, number: str) -> Holder:
        """Return a copy with the key's worked answers to its own task, if it has a task."""
        worked = [node for node in find(self._key.body, tree.Solution) if node.number == number]
        if not (worked or self._items_of(number)):
            return holder
        solution = tree.Solution(number, [node for block in worked for node in block.body])
        end: int = _end_of_task(holder.body)
        return replace(holder, body=[*holder.body[:end], solution, *holder.body[end:]])

    def solution(self, node: tree.Solution) -> str:
        """Write a task's buttons, and the answers that one of them shows. Their footnotes stay with them."""
        items = self._items_of(node.number)
        notes, entries = self.notes, self.entries
        self.notes, self.entries = [], []
        answers = [(self._label(item), self._answer(item)) for item in items]
        body = self.macros.answers(answers) + self.write(node.body) + self.macros.notes(self.notes)
        self.notes, self.entries = notes, entries
        can_check = any(item.kind != "written" for item in items)
        return self.macros.task(node.number, can_check, self.components.solution(body, False))

    def space(self, node: tree.Space) -> str:
        """Write a box for working, in place of ruled lines."""
        return self.macros.working(node.lines) if node.lines > 0 else ""

    def maths(self, node: tree.Maths) -> str:
        """Write a formula, and after it a field for each of its gaps."""
        blanks = list(find(node.body, Blank))
        gaps = [(self._label(blank), self.gap(blank)) for blank in blanks]
        return Markup(super().maths(node)) + self.macros.gaps(gaps)

    def table(self, node: tree.Table) -> str:
        """Write a table. A blank that is labelled by its row and column gets their formulas as formulas."""
        for row in node.rows:
            for heading, cell in zip(node.header, row, strict=True):
                for blank in find(cell, Blank):
                    if blank.label == f"{plain(row[0])}, {plain(heading)}":
                        self._name(blank, [*row[0], tree.Text(", "), *heading])
        return super().table(node)

    def answer_line(self, node: tree.AnswerLine) -> str:
        """Write a labelled line of fields."""
        ends = [f", {end} limit" for end in ENDS_OF_AN_INTERVAL] if len(node.blanks) > 1 else [""]
        for blank, end in zip(node.blanks, ends, strict=True):
            self._name(blank, [*node.label, tree.Text(end)])
        return super().answer_line(node)

    def gap(self, node: Blank, margin: str = "") -> str:
        """Write the field of a blank."""
        if node.kind == "written":
            return self.macros.written_blank(self._label(node))
        self._refuse_unpaired(node)
        return self.macros.field(node, self._label(node))

    def choice(self, node: Choice) -> str:
        """Write options that can be picked."""
        self._refuse_unpaired(node)
        self._name(node, node.prompt)
        return self.macros.choice(node, self._label(node), self.write(node.prompt), self.options(node))

    def letter_gap(self, node: Choice) -> str:
        """Write the list of letters from which a prompt's match is picked."""
        self._refuse_unpaired(node)
        self._name(node, node.prompt)
        return self.macros.letters(node, self._label(node), ascii_uppercase[: len(node.options)])

    def _items_of(self, number: str) -> list[Blank | Choice]:
        return [item for item in self._answers.values() if item.number == number]

    def _refuse_unpaired(self, item: Blank | Choice) -> None:
        answer = self._answers.get(item.index)
        if not answer or (answer.item_id, answer.kind) != (item.item_id, item.kind):
            problem = "The key asks other things than the students' copy, so the page cannot check them."
            raise InputError(
                f"{problem} Move each blank and choice out of any test of `key`.", item.place or None
            )

    def _name(self, item: Blank | Choice, words: tree.Content) -> None:
        if words:
            without_notes = [node for node in words if not isinstance(node, tree.Footnote)]
            self._labels[item.index] = Label(self.write(without_notes), _spoken(without_notes))

    def _label(self, item: Blank | Choice) -> Label:
        """One that the author did not label is numbered among the others of its kind in its task."""
        if item.index in self._labels:
            return self._labels[item.index]
        if isinstance(item, Blank) and item.label:
            return Label(escape(item.label), item.label)
        noun = _noun(item)
        alike = [other.index for other in self._items_of(item.number) if _noun(other) == noun]
        text = f"{noun} {alike.index(item.index) + 1}" if len(alike) > 1 else noun
        return Label(escape(text), text)

    def _answer(self, item: Blank | Choice) -> Markup:
        if isinstance(item, Blank):
            currency = fmt.CURRENCIES.get(item.unit, "")
            unit = f" {item.unit}" if item.unit and not currency else ""
            return currency + self.write(item.answer) + unit
        options = [self.write(item.options[index]) for index in item.correct]
        if item.kind == "true_false":
            return options[0]
        letters = [ascii_uppercase[index] for index in item.correct]
        return Markup("; ").join(map(Markup("{}. {}").format, letters, options))


def _end_of_task(body: tree.Content) -> int:
    """The position after a task's last item or space. With no parts to follow, it is the very end."""
    inner = (tree.Question, tree.Part)
    if not any(find(body, inner)):
        return len(body)
    ends = [
        position
        for position, node in enumerate(body, 1)
        if any(isinstance(own, Blank | Choice | tree.Space) for own in own_nodes(tree.Given([node])))
    ]
    return max(ends, default=len(body))


def _noun(item: Blank | Choice) -> str:
    """What an item is called for want of a label, or "" if it has one."""
    if isinstance(item, Blank):
        return "" if item.label else "Blank"
    return "" if item.prompt else "Choice"


def _spoken(label: Iterable[tree.Node]) -> str:
    """A label as text, with its formulas in words."""
    nodes = [
        tree.Text(speak(to_mathml(node.tex, False))) if isinstance(node, tree.Maths) and node.tex else node
        for node in label
    ]
    return plain(nodes)


def practice_page(
    sets: Sequence[PracticeSet], constants: Mapping[str, Any], theme: Theme, links: Mapping[str, str]
) -> str:
    """Return one HTML file that shows the first set, and holds all of them for its script.

    `constants` are what the script needs to know of marking, and `links` the addresses of related files.
    """
    with located_errors(theme.sources):
        written = []
        for number, practice_set in enumerate(sets, 1):
            writer = PracticeWriter(theme.sources, practice_set.key)
            title = writer.write(practice_set.student_copy.title)
            written.append((title, _write_set(writer, practice_set, number, len(sets), links)))

        # An image that several sets show is stored once, and a set refers to it by its position.
        images: dict[str, int] = {}

        def position(address: re.Match[str]) -> str:
            return f"data:stored,{images.setdefault(address[0], len(images))}"

        stored = [
            {"title": title, "html": _IMAGE_ADDRESS.sub(position, html), "rules": practice_set.rules}
            for (title, html), practice_set in zip(written, sets, strict=True)
        ]
        first_title, first_html = written[0]
        fonts = embedded_fonts(has_maths=any("<math" in title + html for title, html in written))
        styles = theme.css("screen.css", "practice.css")
        return page(
            # With no questions and no points, its head asks for no name.
            replace(sets[0].student_copy, body=[], points=0),
            theme,
            title=first_title,
            body=writer.macros.sets(first_html, {**constants, "sets": stored, "images": list(images)}),
            style=Markup(f"{fonts}\n{styles}"),
            script=_script(theme.sources),
        )


def _write_set(
    writer: PracticeWriter, practice_set: PracticeSet, number: int, count: int, links: Mapping[str, str]
) -> Markup:
    document = practice_set.student_copy
    content = writer.write(writer.with_solution(document, number="").body)
    downloads = {
        name: f"data:application/octet-stream;base64,{base64.b64encode(contents).decode()}"
        for name, contents in practice_set.downloads.items()
    }
    shown = writer.macros.one_set(number, count, downloads, content)
    return writer.navigation(document, links) + shown + writer.components.notes(writer.notes)


def _script(sources: Sources) -> Markup:
    """Each new set has plots of its own to draw, so their script becomes a function."""
    draw_plots = f"function drawPlots() {{\n{sources['plot.js'].text}}}"
    texts = [sources[name].text for name in ("page.js", "practice-marking.js", "practice.js")]
    return Markup("\n".join([draw_plots, *texts]))
