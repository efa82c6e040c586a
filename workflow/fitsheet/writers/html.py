"""Write the tree as HTML, through the macros of components.html.j2."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from string import ascii_uppercase
from types import SimpleNamespace
from typing import Any

from markupsafe import Markup, escape

from fitsheet import formatting as fmt
from fitsheet.document import tree
from fitsheet.document.numbering import reference_wording
from fitsheet.document.sources import COMPONENTS, Sources
from fitsheet.document.tree import find, plain
from fitsheet.writers.marking_notes import (
    SELECT_ALL_NOTE,
    margin_text,
    marking_note,
    notes_below_table,
    points_text,
)
from fitsheet.writers.page import page_environment
from fitsheet.writers.table_layout import lay_out

HIGHLIGHTED_LANGUAGES = ("r", "python")
# The style sheet colours only keywords, strings and comments, whose classes start with k, s and c.
_UNCOLOURED_SPAN = re.compile(r'<span class="(?![ksc]\w?")[^"]*">([^<]*)</span>')
_MARKING = Markup('<p class="marking">{}</p>')
_DEEPEST_HEADING = 6
# Deeper than any that an author can write, so a question's heading goes below whichever came last.
_QUESTION_LEVEL = _DEEPEST_HEADING + 1

# For guessing the height of a passage, in lines of text.
_CHARACTERS_PER_LINE = 95
_PARAGRAPH_HEIGHT = 1.4
_RULED_LINE_HEIGHT = 2
_MAX_SHORT_HEIGHT = 8
_TALL_NODES = (tree.Figure, tree.Image, tree.Table, tree.Listing, tree.Printout, tree.Part)


class HtmlWriter(ABC):
    """Writes nodes as HTML. Each goes to the method that has its `type_name`, such as `page_break`.

    A subclass for each medium says how formulas, footnotes and images are set, and overrides whatever else
    differs there.
    """

    def __init__(self, sources: Sources) -> None:
        jinja = page_environment(sources)
        macros = {}
        # The project's own macros come last, and so replace the built-in ones.
        for name in reversed(COMPONENTS):
            if name in sources:
                macros.update(vars(jinja.get_template(name).module))
        self.components: Any = SimpleNamespace(**macros)
        # The levels, as they were written, of the title and of each section that is open.
        self._open_levels = [1]
        # While a table is being written, its blanks so far, by index.
        self._table_blanks: dict[int, tree.Blank] | None = None

    def write(self, nodes: Iterable[tree.Node]) -> Markup:
        """Return the HTML of some nodes."""
        return Markup("".join(getattr(self, node.type_name)(node) for node in nodes))

    @abstractmethod
    def formula(self, node: tree.Maths) -> str:
        """Write a formula itself, without the frame of a displayed one."""

    @abstractmethod
    def footnote(self, node: tree.Footnote) -> str:
        """Write the mention of a footnote, and see that its text appears somewhere."""

    @abstractmethod
    def image(self, node: tree.Image) -> str:
        """Write an image, with an address that this medium can load."""

    # Within a line

    def text(self, node: tree.Text | tree.Value) -> str:
        """Write text, escaped."""
        return escape(node.text)

    def value(self, node: tree.Value) -> str:
        """Write a computed value, which looks like any other text."""
        return self.text(node)

    def given(self, node: tree.Given) -> str:
        """Write its contents, since it matters only to the check for leaks."""
        return self.write(node.body)

    def emphasis(self, node: tree.Emphasis) -> str:
        """Write stressed words."""
        return f"<em>{self.write(node.body)}</em>"

    def strong(self, node: tree.Strong) -> str:
        """Write important words."""
        return f"<strong>{self.write(node.body)}</strong>"

    def code(self, node: tree.Code) -> str:
        """Write code within a sentence."""
        return f"<code>{self.write(node.body)}</code>"

    def link(self, node: tree.Link) -> str:
        """Write a link to an address."""
        title = f' title="{escape(node.title)}"' if node.title else ""
        return f'<a href="{escape(node.address)}"{title}>{self.write(node.body)}</a>'

    def line_break(self, node: tree.LineBreak) -> str:
        """Start a new line."""
        return "<br>"

    def maths(self, node: tree.Maths) -> str:
        """Write a formula, and around a displayed one its number and the targets of links to it."""
        if not node.tex:
            return ""
        margins = Markup(" ").join(filter(None, map(self._margin, find(node.body, tree.Blank))))
        if not node.display:
            return Markup(self.formula(node)) + margins
        targets = "".join(f'<span id="{escape(anchor(number))}"></span>' for number in node.numbers)
        number = "" if node.has_rows else "".join(node.numbers)
        return self.components.display(Markup(targets) + Markup(self.formula(node)), number) + margins

    def reference(self, node: tree.Reference) -> str:
        """Write a cross-reference as a link within the page."""
        if node.is_to_heading:
            return Markup('<a href="#{}">{}</a>').format(node.id, node.wording)
        wording = reference_wording(node).replace(" ", fmt.NO_BREAK)
        return Markup('<a href="#{}">{}</a>').format(anchor(node.label), wording)

    # Blocks

    def paragraph(self, node: tree.Paragraph) -> str:
        """Write a paragraph, unless it shows nothing, as when it only defines macros."""
        html = self.write(node.body)
        return f"<p>{html}</p>\n" if html.strip() else ""

    def bullet_list(self, node: tree.BulletList) -> str:
        """Write a list with bullets."""
        return f"<ul>{self.write(node.items)}</ul>\n"

    def numbered_list(self, node: tree.NumberedList) -> str:
        """Write a list with numbers."""
        start = "" if node.start == 1 else f' start="{node.start}"'
        return f"<ol{start}>{self.write(node.items)}</ol>\n"

    def list_item(self, node: tree.ListItem) -> str:
        """Write an item of either kind of list."""
        return f"<li>{self.write(node.body)}</li>\n"

    def quotation(self, node: tree.Quotation) -> str:
        """Write a quotation that is set off from the text."""
        return f"<blockquote>{self.write(node.body)}</blockquote>\n"

    def rule(self, node: tree.Rule) -> str:
        """Write a horizontal line."""
        return "<hr>\n"

    def heading(self, node: tree.Heading) -> str:
        """Write the heading of a section."""
        tag = self.heading_tag(node.level)
        return f"<{tag}>{self.heading_words(node)}</{tag}>\n"

    def heading_words(self, node: tree.Heading) -> Markup:
        """Write the words of a heading, as the target of links to its id if it has one."""
        words = self.write(node.body)
        return Markup('<span id="{}">{}</span>').format(node.id, words) if node.id else words

    def heading_tag(self, written_level: int) -> str:
        """Open a section, and return the tag of its heading.

        Screen readers need each heading at most one level below the last, and only the title at the first.
        """
        level = max(written_level, 2)
        self._open_levels = [*(outer for outer in self._open_levels if outer < level), level]
        return f"h{min(len(self._open_levels), _DEEPEST_HEADING)}"

    def listing(self, node: tree.Listing) -> str:
        """Write lines of code, in colour if they are R or Python and hold nothing but text."""
        texts = [piece.text for piece in node.body if isinstance(piece, tree.Text | tree.Value)]
        if node.language in HIGHLIGHTED_LANGUAGES and len(texts) == len(node.body):
            html = _highlighted("".join(texts), node.language)
        else:
            html = self.write(node.body)
        return f"<pre><code>{html.rstrip()}</code></pre>\n"

    def figure(self, node: tree.Figure) -> str:
        """Write a figure with its label and caption."""
        return self.components.figure(self.panels(node), node.label, self._caption(node))

    def panels(self, node: tree.Figure) -> Markup:
        """Write the images of a figure."""
        return self.write(node.panels)

    def table(self, node: tree.Table) -> str:
        """Write a table, in several pieces if it is too wide for the page."""
        self._table_blanks = {}
        slabs = lay_out(node, self.write)
        blanks = list(self._table_blanks.values())
        self._table_blanks = None
        html = self.components.table(slabs, node.label, self._caption(node), self.write(node.note))
        return html + Markup().join(map(_MARKING.format, notes_below_table(blanks)))

    def printout(self, node: tree.Printout) -> str:
        """Write R's output, and below it a line for each of its blanks."""
        text = self.write(node.body).rstrip()
        answer_lines = self.write(node.lines)
        return self.components.printout(text, node.label, self._caption(node)) + answer_lines

    def _caption(self, node: tree.Figure | tree.Table | tree.Printout) -> Markup:
        caption = self.write(node.caption)
        if node.label and not caption:
            # The components print a label only beside a caption.
            return Markup(" ")
        return caption

    def columns(self, node: tree.Columns) -> str:
        """Write blocks side by side."""
        return self.components.columns([self.write([column]) for column in node.body])

    def equation(self, node: tree.Equation) -> str:
        """Write a model's fitted equation."""
        return self.components.equation(self.write(node.body))

    def callout(self, node: tree.Callout) -> str:
        """Write a passage in a box."""
        return self.components.callout(self.write(node.title), node.kind, self.write(node.body))

    def space(self, node: tree.Space) -> str:
        """Write ruled lines, if there are any."""
        return self.components.space(node.lines) if node.lines > 0 else ""

    def page_break(self, node: tree.PageBreak) -> str:
        """Start a new page in print."""
        return self.components.page_break()

    # Questions and answers

    def question(self, node: tree.Question) -> str:
        """Write a question. Its component calls the heading h0, which here gets its real level."""
        tag = self.heading_tag(_QUESTION_LEVEL)
        html = self.components.question(
            f"Question {node.number}",
            self.write(node.title),
            node.score or points_text(node.points),
            self.write(node.body),
            _is_short(node.body),
        )
        return str(html).replace("<h0", f"<{tag}").replace("</h0", f"</{tag}")

    def part(self, node: tree.Part) -> str:
        """Write a lettered part of a question."""
        letter = node.number[-1]
        return self.components.part(
            f"Question {node.number}",
            letter,
            self.write(node.title),
            node.score or points_text(node.points),
            self.write(node.body),
            _is_short(node.body),
        )

    def solution(self, node: tree.Solution) -> str:
        """Write a worked answer, and any points that are for the writing."""
        html = self.write(node.body)
        if node.points:
            html += Markup('<p class="marking">{} for this.</p>').format(points_text(node.points))
        return self.components.solution(html, _is_short(node.body))

    def marked_answer(self, node: tree.MarkedAnswer) -> str:
        """Write a student's answer with its mark."""
        return self.components.marked_answer(node.credit, self.write(node.body))

    def blank(self, node: tree.Blank) -> str:
        """Write a blank within a sentence or a table. A key shows the tolerance beside the answer."""
        return self.placed_gap(node, self._margin(node))

    def _margin(self, node: tree.Blank) -> Markup:
        if self._table_blanks is not None:
            self._table_blanks[node.index] = node
        text = margin_text(node, with_other_ranges=self._table_blanks is None)
        return self.components.margin(text) if text else Markup()

    def placed_gap(self, node: tree.Blank, margin: str = "") -> str:
        """Write a gap with whatever this medium needs to set it within a line."""
        return self.gap(node, margin)

    def gap(self, node: tree.Blank, margin: str = "") -> str:
        """Write the place where a blank is answered. In a key it holds the answer, and then `margin`."""
        kind = "numeric" if node.kind == "numeric" else "text"
        html = self.components.blank(self.write(node.answer) + margin, kind)
        if node.rounding and not node.answer:
            html += Markup(" <small>({})</small>").format(node.rounding)
        return html

    def answer_line(self, node: tree.AnswerLine) -> str:
        """Write a labelled line of blanks. A currency's sign goes before each, and any other unit after."""
        unit = node.blanks[0].unit
        currency = fmt.CURRENCIES.get(unit, "")
        gaps = [self._gap_after(currency, blank) for blank in node.blanks]
        return self.components.answer_line(
            self.write(node.label), gaps, "", "" if currency else unit, marking_note(node.blanks)
        )

    def _gap_after(self, currency: str, blank: tree.Blank) -> Markup:
        """A key's minus sign goes before the currency's."""
        gap = Markup(self.placed_gap(blank))
        if tree.plain(blank.answer).startswith(fmt.MINUS) and fmt.MINUS in gap:
            return gap.replace(fmt.MINUS, fmt.MINUS + currency, 1)
        return currency + gap

    def choice(self, node: tree.Choice) -> str:
        """Write the options to pick from. A key marks the right ones."""
        options = self.options(node)
        if node.kind == "all":
            note = _MARKING.format(SELECT_ALL_NOTE) if node.correct else ""
            return self.components.select_all(options, node.correct) + note
        right = node.correct[0] if node.correct else None
        if node.kind == "true_false":
            return self.components.true_false(self.write(node.prompt), options, right)
        return self.components.choice(options, right)

    def options(self, node: tree.Choice) -> list[Markup]:
        """Write each option of a choice."""
        return [self.write(option) for option in node.options]

    def matching(self, node: tree.Matching) -> str:
        """Write prompts beside the options that they are to be matched with."""
        rows = [(self.write(item.prompt), Markup(self.letter_gap(item))) for item in node.items]
        return self.components.matching(rows, [self.write(option) for option in node.items[0].options])

    def letter_gap(self, node: tree.Choice) -> str:
        """Write the place where a choice is answered with a letter."""
        letters = "".join(ascii_uppercase[index] for index in node.correct)
        return self.components.blank(letters, "letter")


def anchor(label: str) -> str:
    """Return the HTML id of whatever has this label, such as "Table 2" or an equation's "(3)"."""
    if label.startswith("("):
        return f"Equation-{label.strip('()')}"
    return label.replace(" ", "-")


def _highlighted(code: str, language: str) -> str:
    # Pygments is slow to load, and most documents have no listing.
    from pygments import highlight
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers import get_lexer_by_name

    html = highlight(code, get_lexer_by_name(language), HtmlFormatter(nowrap=True))
    # Each span is a box to lay out, so only those that have a colour are kept.
    return _UNCOLOURED_SPAN.sub(r"\1", html)


def _is_short(body: tree.Content) -> bool:
    """Whether a passage can be kept on one page without leaving much of the last one empty."""
    if any(find(body, _TALL_NODES)):
        return False
    paragraphs = plain(body).splitlines()
    text_height = sum(_PARAGRAPH_HEIGHT + len(text) // _CHARACTERS_PER_LINE for text in paragraphs)
    ruled_lines = sum(space.lines for space in find(body, tree.Space))
    return text_height + _RULED_LINE_HEIGHT * ruled_lines <= _MAX_SHORT_HEIGHT
