"""The tree as HTML, through the macros of components.html.j2. Each medium says how to set what differs."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from string import ascii_uppercase
from types import SimpleNamespace
from typing import Any

from markupsafe import Markup, escape

from fitsheet import formatting as fmt
from fitsheet.document import tree
from fitsheet.document.sandbox import page_environment
from fitsheet.document.sources import COMPONENTS, Sources
from fitsheet.document.tree import find, plain
from fitsheet.writers.table_layout import lay_out

_UNCOLOURED_SPAN = re.compile(r'<span class="(?![ksc]\w?")[^"]*">([^<]*)</span>')
# A question's heading goes below whichever came last.
_QUESTION_LEVEL = 7


class HtmlWriter(ABC):
    def __init__(self, sources: Sources) -> None:
        jinja = page_environment(sources)
        modules = [jinja.get_template(name).module for name in reversed(COMPONENTS) if name in sources]
        self.components: Any = SimpleNamespace(
            **{key: it for each in modules for key, it in vars(each).items()}
        )
        self.headings_above = [1]

    def maths(self, node: tree.Maths) -> str:
        if not (node.mathml and node.display):
            return node.mathml and self.formula(node)
        anchors = Markup("").join(
            Markup('<span id="{}"></span>').format(anchor(each)) for each in node.numbers
        )
        number = "" if node.has_rows else "".join(node.numbers)
        return self.components.display(anchors + Markup(self.formula(node)), number)

    @abstractmethod
    def formula(self, node: tree.Maths) -> str: ...

    @abstractmethod
    def footnote(self, node: tree.Footnote) -> str: ...

    @abstractmethod
    def image(self, node: tree.Image) -> str: ...

    def write(self, nodes: Iterable[tree.Node]) -> Markup:
        """Each node goes to the method that is named after its class."""
        return Markup("".join(getattr(self, type(node).__name__.lower())(node) for node in nodes))

    def text(self, node: tree.Text | tree.Value) -> str:
        return escape(node.text)

    def value(self, node: tree.Value) -> str:
        return self.text(node)

    def given(self, node: tree.Given) -> str:
        return self.write(node.body)

    def span(self, node: tree.Span | tree.Block) -> str:
        attributes = "".join(f' {name}="{escape(value)}"' for name, value in node.attributes.items())
        if node.tag in ("br", "hr"):
            return f"<{node.tag}>"
        return f"<{node.tag}{attributes}>{self.write(node.body)}</{node.tag}>"

    def block(self, node: tree.Block) -> str:
        """A paragraph of nothing but definitions is left out."""
        html = self.span(node)
        return "" if re.fullmatch(r"<p>\s*</p>", html) else f"{html}\n"

    def heading(self, node: tree.Heading) -> str:
        tag = self.heading_tag(node.level)
        return f"<{tag}>{self.write(node.body)}</{tag}>\n"

    def heading_tag(self, written: int) -> str:
        """Screen readers need each heading at most one level below the last."""
        above = self.headings_above
        above[1:] = [*(level for level in above[1:] if level < max(written, 2)), max(written, 2)]
        return f"h{min(len(above), 6)}"

    def listing(self, node: tree.Listing) -> str:
        pieces = [each.text for each in node.body if isinstance(each, tree.Text | tree.Value)]
        if node.language not in ("r", "python") or len(pieces) < len(node.body):
            return f"<pre><code>{self.write(node.body).rstrip()}</code></pre>\n"
        from pygments import highlight
        from pygments.formatters.html import HtmlFormatter
        from pygments.lexers import get_lexer_by_name

        html = highlight("".join(pieces), get_lexer_by_name(node.language), HtmlFormatter(nowrap=True))
        # Each span is a box to lay out, so only those that have a colour are kept.
        coloured = _UNCOLOURED_SPAN.sub(r"\1", html)
        return f"<pre><code>{coloured.rstrip()}</code></pre>\n"

    def reference(self, node: tree.Reference) -> str:
        text = (node.label.strip("()") if node.is_bare else node.label).replace(" ", fmt.NO_BREAK)
        return Markup('<a href="#{}">{}</a>').format(anchor(node.label), text)

    def figure(self, node: tree.Figure) -> str:
        return self.components.figure(self.panels(node), node.label, self.caption(node))

    def caption(self, node: tree.Figure | tree.Table | tree.Printout) -> Markup:
        """The components print a label only beside a caption."""
        return self.write(node.caption) or Markup(" " if node.label else "")

    def panels(self, node: tree.Figure) -> Markup:
        return self.write(node.panels)

    def table(self, node: tree.Table) -> str:
        slabs = lay_out(node, self.write)
        return self.components.table(slabs, node.label, self.caption(node), self.write(node.note))

    def printout(self, node: tree.Printout) -> str:
        text, lines = self.write(node.body).rstrip(), self.write(node.lines)
        return self.components.printout(text, node.label, self.caption(node)) + lines

    def columns(self, node: tree.Columns) -> str:
        return self.components.columns([self.write([each]) for each in node.body])

    def equation(self, node: tree.Equation) -> str:
        return self.components.equation(self.write(node.body))

    def callout(self, node: tree.Callout) -> str:
        return self.components.callout(self.write(node.title), node.kind, self.write(node.body))

    def space(self, node: tree.Space) -> str:
        return self.components.space(node.lines) if node.lines > 0 else ""

    def pagebreak(self, node: tree.PageBreak) -> str:
        return self.components.page_break()

    def question(self, node: tree.Question) -> str:
        tag = self.heading_tag(_QUESTION_LEVEL)
        html = self.components.question(f"Question {node.number}", *self._asking(node))
        return str(html).replace("<h0", f"<{tag}").replace("</h0", f"</{tag}")

    def part(self, node: tree.Part) -> str:
        return self.components.part(f"Question {node.number}", node.number[-1], *self._asking(node))

    def _asking(self, node: tree.Question | tree.Part) -> tuple[Markup, str, Markup, bool]:
        return self.write(node.title), points_text(node.points), self.write(node.body), _is_short(node.body)

    def solution(self, node: tree.Solution) -> str:
        worth = Markup('<p class="marking">{} for this.</p>').format(fmt.count(node.points, "point"))
        return self.components.solution(
            self.write(node.body) + worth * bool(node.points), _is_short(node.body)
        )

    def blank(self, node: tree.Blank) -> str:
        margin = self.components.margin(f"±{margin_text(node)}") if node.tolerance else ""
        return self.gap(node, margin)

    def gap(self, node: tree.Blank, margin: str = "") -> str:
        kind = "numeric" if node.kind == "numeric" else "text"
        return self.components.blank(self.write(node.answer) + margin, kind)

    def answerline(self, node: tree.AnswerLine) -> str:
        unit = node.blanks[0].unit
        currency, gaps = fmt.CURRENCIES.get(unit, ""), [Markup(self.gap(blank)) for blank in node.blanks]
        return self.components.answer_line(
            self.write(node.label), gaps, currency, "" if currency else unit, _marking_note(node.blanks)
        )

    def choice(self, node: tree.Choice) -> str:
        options, right = [self.write(option) for option in node.options], next(iter(node.correct), None)
        if node.kind == "true_false":
            return self.components.true_false(self.write(node.prompt), options, right)
        if node.kind == "all":
            return self.components.select_all(options, node.correct)
        return self.components.choice(options, right)

    def matching(self, node: tree.Matching) -> str:
        rows = [(self.write(each.prompt), Markup(self.letter(each))) for each in node.items]
        return self.components.matching(rows, [self.write(option) for option in node.items[0].options])

    def letter(self, node: tree.Choice) -> str:
        return self.components.blank("".join(ascii_uppercase[each] for each in node.correct), "letter")


def anchor(label: str) -> str:
    return f"Equation-{label.strip('()')}" if label.startswith("(") else label.replace(" ", "-")


def margin_text(blank: tree.Blank) -> str:
    return fmt.exact(blank.tolerance) if blank.decimals <= 10 else fmt.number(blank.tolerance, digits=2)


def points_text(points: float) -> str:
    return fmt.count(points, "point") if points else ""


def _is_short(body: tree.Content) -> bool:
    """Whether it can be kept on one page without leaving much of the last one empty."""
    if any(find(body, (tree.Figure, tree.Image, tree.Table, tree.Listing, tree.Printout, tree.Part))):
        return False
    lines = sum(1.4 + len(line) // 95 for line in plain(body).splitlines())
    return lines + 2 * sum(each.lines for each in find(body, tree.Space)) <= 8


def _also(blanks: Sequence[tree.Blank]) -> str:
    """In brief. answers.csv and the banks have each range."""

    def reach(blank: tree.Blank) -> str:
        ends = [end for span in blank.also if any(span) for end in span]
        ends += [blank.value - blank.tolerance, blank.value + blank.tolerance]
        return " to ".join(fmt.number(end, blank.decimals) for end in (min(ends), max(ends)))

    spans = [list(span) for blank in blanks for span in blank.also]
    zero = " Also accept 0." * ([0, 0] in spans)
    if all(span == [0, 0] for span in spans):
        return zero
    return f"{zero} Other formulas at four figures give {fmt.series(map(reach, blanks))}; check the working."


def _marking_note(blanks: Sequence[tree.Blank]) -> str:
    def together(name: str) -> str:
        values = [fmt.exact(blank.mistakes[name]) for blank in blanks]
        return values[0] if len(values) == 1 else f"({', '.join(values)})"

    tolerances = dict.fromkeys(f"±{margin_text(blank)}" for blank in blanks)
    note = f"Accept {fmt.series(tolerances)}." if any(blank.tolerance for blank in blanks) else ""
    note += "".join(
        filter(
            None,
            (
                _also(blanks),
                *(f" Also accept {fmt.series(each.synonyms, 'or')}." for each in blanks if each.synonyms),
            ),
        )
    )
    shared = [name for name in blanks[0].mistakes if all(name in blank.mistakes for blank in blanks)]
    wrong = "; ".join(f"{name} gives {together(name)}" for name in shared)
    return f"{note} Common mistakes: {wrong}." if wrong else note.strip()
