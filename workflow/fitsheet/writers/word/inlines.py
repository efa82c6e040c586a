"""Write what runs on within a line as Pandoc's elements."""

import re
from collections.abc import Iterable

from fitsheet import formatting as fmt
from fitsheet.document import tree
from fitsheet.document.numbering import reference_wording
from fitsheet.document.tree import find, plain
from fitsheet.writers.html import anchor
from fitsheet.writers.marking_notes import margin_text
from fitsheet.writers.word import elements
from fitsheet.writers.word.elements import LINE_BREAK, Element, Elements, element, styled, words
from fitsheet.writers.word.equations import word_tex
from fitsheet.writers.word.pictures import Pictures

# The lengths of blanks, in spaces.
NUMBER_BLANK = 26
TEXT_BLANK = 50
LETTER_BLANK = 9
_BLANK_IN_A_TABLE = 18
# In points, at the size of a table's text, and a little too wide.
_SPACE_WIDTH = 2.6
_WHITE_SPACE = re.compile(r"[ \t\r\n]+")


class InlineWriter:
    """Writes inline nodes. Each goes to the method that has its `type_name`."""

    def __init__(self, room: float) -> None:
        # The width, in points, of the page's text or of the cell that is being written.
        self.room = room
        self.is_in_table = False
        self.pictures = Pictures()
        # By the LaTeX that Pandoc is given.
        self.formulas: dict[str, tree.Maths] = {}
        # Word numbers footnotes itself, in the order of their first mentions.
        self._footnote_ids: list[str] = []

    def inlines(self, nodes: Iterable[tree.Node]) -> Elements:
        """Return the elements of some nodes. A block among them gives only what it holds."""
        written = []
        for node in nodes:
            if node.is_inline:
                written += getattr(self, node.type_name)(node)
            else:
                written += [*self.inlines(node.children), words(" ")]
        return written

    def text(self, node: tree.Text | tree.Value) -> Elements:
        """Write text, with its white space tidied as a browser does."""
        return [words(_WHITE_SPACE.sub(" ", node.text))]

    def value(self, node: tree.Value) -> Elements:
        """Write a computed value, which looks like any other text."""
        return self.text(node)

    def given(self, node: tree.Given) -> Elements:
        """Write its contents, since it matters only to the check for leaks."""
        return self.inlines(node.body)

    def emphasis(self, node: tree.Emphasis) -> Elements:
        """Write stressed words."""
        return [element("Emph", self.inlines(node.body))]

    def strong(self, node: tree.Strong) -> Elements:
        """Write important words."""
        return [element("Strong", self.inlines(node.body))]

    def code(self, node: tree.Code) -> Elements:
        """Write code within a sentence."""
        return [styled("Verbatim Char", self.inlines(node.body))]

    def link(self, node: tree.Link) -> Elements:
        """Write a link to an address."""
        address = node.address
        if address.startswith("#"):
            address = f"#{bookmark_name(address[1:])}"
        return [elements.link(address, self.inlines(node.body), node.title)]

    def line_break(self, node: tree.LineBreak) -> Elements:
        """Start a new line."""
        return [LINE_BREAK]

    def maths(self, node: tree.Maths) -> Elements:
        """Write a formula within a line, and in a key what its blanks accept."""
        if not node.tex:
            return []
        return [self.formula(node, "InlineMath"), *self.margins(node)]

    def formula(self, node: tree.Maths, kind: str) -> Element:
        """Write a formula itself, as "InlineMath" or "DisplayMath"."""
        tex = word_tex(node)
        self.formulas.setdefault(tex, node)
        return element("Math", [{"t": kind}, tex])

    def margins(self, node: tree.Maths) -> Elements:
        """Write what the blanks of a formula accept."""
        return [inline for blank in find(node.body, tree.Blank) for inline in self._margin(blank)]

    def footnote(self, node: tree.Footnote) -> Elements:
        """Write a real footnote at its first mention, and only its number at any other."""
        if node.id in self._footnote_ids:
            number = self._footnote_ids.index(node.id) + 1
            return [element("Superscript", [words(str(number))])]
        self._footnote_ids.append(node.id)
        return [element("Note", [element("Para", self.inlines(node.body))])]

    def reference(self, node: tree.Reference) -> Elements:
        """Write a cross-reference as a link within the document."""
        if node.is_to_heading:
            return [elements.link(f"#{bookmark_name(node.id)}", [words(node.wording)])]
        wording = reference_wording(node).replace(" ", fmt.NO_BREAK)
        return [elements.link(f"#{bookmark_name(node.label)}", [words(wording)])]

    def image(self, node: tree.Image) -> Elements:
        """Write a picture, with its alternative text."""
        return [self.pictures.add(node, self.room)]

    def blank(self, node: tree.Blank) -> Elements:
        """Write a blank within a sentence or a table. A key shows the tolerance beside the answer."""
        length = NUMBER_BLANK
        if self.is_in_table:
            across_cell = int(self.room / _SPACE_WIDTH)
            length = across_cell if node.kind == "written" else min(_BLANK_IN_A_TABLE, across_cell)
        return self.gap(node, length) + self._margin(node)

    def gap(self, node: tree.Blank, length: int, currency: str = "") -> Elements:
        """Write the place where a blank is answered, which in a key holds the answer."""
        if not node.answer:
            hint = [marking(f" ({node.rounding})")] if node.rounding else []
            return [words(currency), empty_blank(length), *hint]
        answer = plain(node.answer)
        if currency and answer.startswith(fmt.MINUS):
            return [filled([words(answer.replace(fmt.MINUS, fmt.MINUS + currency, 1))])]
        return [filled([words(currency), *self.inlines(node.answer)])]

    def verbatim(self, nodes: Iterable[tree.Node]) -> Elements:
        """Write code or a printout, with its own lines and spaces."""
        written = []
        for node in nodes:
            if isinstance(node, tree.Given):
                written += self.verbatim(node.body)
            elif isinstance(node, tree.Text | tree.Value):
                first, *others = node.text.expandtabs().split("\n")
                written.append(words(first))
                for line in others:
                    written += [LINE_BREAK, words(line)]
            else:
                written += self.inlines([node])
        return written

    def _margin(self, node: tree.Blank) -> Elements:
        text = margin_text(node, with_other_ranges=not self.is_in_table)
        if not text:
            return []
        if self.is_in_table:
            return [LINE_BREAK, marking(f"accept {text}")]
        return [marking(f" [accept {text}]")]


def bookmark_name(label: str) -> str:
    """Return Word's name for whatever has this label or id, such as "Table 2"."""
    return anchor(label).replace("-", "_")


def empty_blank(length: int) -> Element:
    """Return a line to write on. Word would not underline ordinary spaces at the end of a line."""
    return styled("Blank", [words(fmt.NO_BREAK * length)])


def filled(answer: Elements) -> Element:
    """Return an answer as a key shows it."""
    return styled("Filled Blank", answer)


def marking(text: str) -> Element:
    """Return a small aside, such as what to accept."""
    return styled("Marking", [words(text)])
