"""Write a student's sheet as a form: its HTML marks each place where a field is to be laid."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase

from markupsafe import Markup

from fitsheet.document import tree
from fitsheet.document.item_ids import written_id
from fitsheet.document.markdown import BLANK_TEX
from fitsheet.document.sources import Sources
from fitsheet.results.stamp import ID_FIELD, NAME_FIELD, Stamp
from fitsheet.writers import formulas
from fitsheet.writers.form_fields import PLACE_ATTRIBUTE, Fields, Place
from fitsheet.writers.pdf import Overlay, PrintWriter
from fitsheet.writers.speech import speak

MAX_SPOKEN_LENGTH = 200
_OPENING_TAG = re.compile(r"\s*<\w+")
_NAME_BLANK = '<span class="blank name"'
_BOX = '<span class="box"></span>'


class FormWriter(PrintWriter):
    """Writes the HTML of a sheet with fields. It marks what the components write, and so suits any."""

    def __init__(self, sources: Sources, formula_store: Path | None, stamp: Stamp) -> None:
        super().__init__(sources, formula_store)
        self.stamp = stamp
        self.places: list[Place] = []
        # That of the question or part that is being written.
        self._number = ""
        # By index, the labels of blanks as they are spoken, where the tree's own will not do.
        self._spoken_labels: dict[int, str] = {}
        # By question or part: its blanks so far, and those of them that are lettered in formulas.
        self._blank_counts: Counter[str] = Counter()
        self._letter_counts: Counter[str] = Counter()

    @property
    def overlay(self) -> Overlay:
        """The fields for the places that have been marked."""
        return Fields(self.places, self.stamp)

    def body(self, document: tree.Document) -> Markup:
        """Write how to fill in the form, ask for the id if the sheet is for nobody, and write the rest."""
        id_blank = ""
        if self.stamp.kind != "student":
            id_blank = self._marked(self.components.blank("", "text"), Place("text", ID_FIELD, "Student ID"))
        return Markup(self.components.form_instruction(id_blank)) + super().body(document)

    def finished(self, html: str) -> str:
        """Make a field of the blank that the page has for a name."""
        name_blank = self._marked(_NAME_BLANK, Place("text", NAME_FIELD, "Name"))
        return super().finished(html).replace(_NAME_BLANK, name_blank, 1)

    def _marked(self, html: str, place: Place) -> Markup:
        """Return some HTML with its first element, or else all of it, as the place of a field."""
        self.places.append(place)
        attribute = f' {PLACE_ATTRIBUTE}="{len(self.places) - 1}" data-kind="{place.kind}"'
        html = str(html)
        tag = _OPENING_TAG.match(html)
        if not tag:
            return Markup(f"<span{attribute}>{html}</span>")
        return Markup(tag[0] + attribute + html[tag.end() :])

    def question(self, node: tree.Question) -> str:
        """Write a question, whose number names the fields of its written answer."""
        outer, self._number = self._number, node.number
        html = super().question(node)
        self._number = outer
        return html

    def part(self, node: tree.Part) -> str:
        """Write a part, whose number names the fields of its written answer."""
        outer, self._number = self._number, node.number
        html = super().part(node)
        self._number = outer
        return html

    def space(self, node: tree.Space) -> str:
        """Write ruled lines, with a field over them."""
        html = super().space(node)
        if not html:
            return ""
        spoken_name = f"Question {self._number}, written answer" if self._number else "Written answer"
        return self._marked(html, Place("lines", written_id(self._number), spoken_name))

    def gap(self, node: tree.Blank, margin: str = "") -> str:
        """Write a blank with a field on it."""
        if not node.item_id:  # It stands in the title, and so is not marked.
            return super().gap(node, margin)
        self._blank_counts[node.number] += 1
        label = self._spoken_labels.get(node.index) or _without_tex(node.label)
        label = label or f"Blank {self._blank_counts[node.number]}"
        if node.kind == "written":
            place = Place("written", written_id(node.number), _spoken_name(node.number, label))
        else:
            details = filter(None, [label, node.unit and f"in {node.unit}", node.rounding])
            place = Place("text", node.item_id, _spoken_name(node.number, ", ".join(details)))
        return self._marked(super().gap(node, margin), place)

    def answer_line(self, node: tree.AnswerLine) -> str:
        """Write a labelled line, whose fields speak any formula in its label."""
        for blank in node.blanks:
            # The ends of an interval add some words to the line's label.
            ending = blank.label.removeprefix(tree.plain(node.label))
            if ending != blank.label:
                self._spoken_labels[blank.index] = _spoken(node.label) + ending
        return super().answer_line(node)

    def maths(self, node: tree.Maths) -> str:
        """Write a formula, which is a drawing, and after it a field for each of its blanks.

        A lone blank at the end of the line simply becomes the field. Others are lettered, as in a printout.
        """
        blanks = list(tree.find(node.body, tree.Blank))
        if not (blanks and node.tex):
            return super().maths(node)
        if node.tex == BLANK_TEX and len(blanks) == 1 and not node.display:
            return self.gap(blanks[0])
        *starts, end = node.tex.split(BLANK_TEX)
        if len(blanks) == len(starts) == 1 and not (end.strip() or node.display) and _is_open(starts[0]):
            formula = replace(node, tex=starts[0] + "{}")
            if not blanks[0].label:
                self._spoken_labels[blanks[0].index] = _spoken([formula])
            return Markup(super().maths(formula)) + Markup(self.gap(blanks[0]))

        first = self._letter_counts[self._number]
        self._letter_counts[self._number] += len(blanks)
        letters = [f"[{_lettered(first + index)}]" for index in range(len(blanks))]
        # A macro can repeat a blank, and then its place cannot be told.
        if len(starts) == len(blanks):
            lettered = (rf"\underline{{\;\text{{{letter}}}\;}}" for letter in letters)
            node = replace(node, tex="".join(map(str.__add__, starts, lettered)) + end)
        gaps = []
        for letter, blank in zip(letters, blanks, strict=True):
            label = _without_tex(blank.label) or "Blank"
            self._spoken_labels[blank.index] = f"{label} {letter} in the formula"
            gaps.append((letter, Markup(self.gap(blank))))
        return Markup(super().maths(node)) + Markup(self.components.formula_blanks(gaps, node.display))

    def options(self, node: tree.Choice) -> list[Markup]:
        """Write each option after a box of its own, which takes the place of any that a component draws."""
        is_select_all = node.kind == "all"
        question = _spoken(node.prompt) or ("Select all that apply" if is_select_all else "Choose one")
        spoken_name = _spoken_name(node.number, question)
        options = []
        for letter, option, html in zip(ascii_uppercase, node.options, super().options(node), strict=False):
            if node.kind == "true_false":
                state = words = tree.plain(option)
            else:
                state, words = letter, f"{letter}, {_spoken(option)}"
            place = Place("checkbox" if is_select_all else "radio", node.item_id, spoken_name, state, words)
            options.append(self._marked(_BOX, place) + html)
        return options

    def letter_gap(self, node: tree.Choice) -> str:
        """Write the blank of a matching, with a list of its letters to pick from."""
        spoken_name = _spoken_name(node.number, f"The letter that goes with {_spoken(node.prompt)}")
        letters = tuple(ascii_uppercase[: len(node.options)])
        return self._marked(
            super().letter_gap(node), Place("list", node.item_id, spoken_name, letters=letters)
        )


def _is_open(tex: str) -> bool:
    """Whether a formula ends in a sign such as =, and so is whole without what follows."""
    return bool(re.search(r"(?:[=<>+-]|\\(?:approx|leq?|geq?|pm|times|cdot))\s*$", tex))


def _lettered(index: int) -> str:
    """a to z, and then aa, bb and so on."""
    rounds, position = divmod(index, len(ascii_lowercase))
    return ascii_lowercase[position] * (rounds + 1)


def _spoken_name(number: str, label: str) -> str:
    return (f"Question {number}: {label}" if number else label)[:MAX_SPOKEN_LENGTH]


def _spoken(content: tree.Content) -> str:
    """The words of a label or an option, with its formulas as they are read aloud."""
    return " ".join("".join(_spoken_pieces(content)).split())


def _spoken_pieces(content: tree.Content) -> Iterator[str]:
    for node in content:
        if isinstance(node, tree.Maths):
            yield speak(formulas.to_mathml(node.tex, display=False)) if node.tex else ""
        elif isinstance(node, tree.Text | tree.Value):
            yield node.text
        elif any(tree.find([node], tree.Maths)):
            yield from _spoken_pieces(node.children)
        else:
            yield f" {tree.plain([node])} "


def _without_tex(label: str) -> str:
    """A blank's own label is plain text, in which a formula has been left as its LaTeX."""
    return " ".join(re.sub(r"[\\{}_]", " ", label.replace("^2", " squared")).split())
