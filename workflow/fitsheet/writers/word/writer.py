"""Write the blocks of the tree as Pandoc's elements, each paragraph in one of our named styles."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import zip_longest
from string import ascii_uppercase

from fitsheet import formatting as fmt
from fitsheet.document import tree
from fitsheet.document.tree import Content, find
from fitsheet.writers.marking_notes import SELECT_ALL_NOTE, marking_note, notes_below_table, points_text
from fitsheet.writers.word import elements, grids
from fitsheet.writers.word.elements import (
    LINE_BREAK,
    Element,
    Elements,
    bookmark,
    element,
    numbered_list,
    paragraph,
    words,
)
from fitsheet.writers.word.inlines import (
    LETTER_BLANK,
    NUMBER_BLANK,
    TEXT_BLANK,
    InlineWriter,
    bookmark_name,
    empty_blank,
    filled,
    marking,
)
from fitsheet.writers.word.measures import CELL_MARGIN
from fitsheet.writers.word.tables import TableSetter
from fitsheet.writers.xml_tools import xml_text

_BODY = "Body Text"
_BOXES = {False: "☐ ", True: "☒ "}
# A question stays on the page of the first of these.
_ROOM_TO_ANSWER = (tree.Space, tree.AnswerLine, tree.Choice, tree.Matching)


class WordWriter(InlineWriter):
    """Writes blocks. Each goes to the method that has its `type_name`, such as `page_break`."""

    def __init__(self, room: float) -> None:
        super().__init__(room)
        # The style of a plain paragraph at this point, and whether it stays on the page of what follows.
        self._style = _BODY
        self._keeps_with_next = False
        # The levels, as they were written, of the sections that are open.
        self._open_levels: list[int] = []

    def blocks(self, nodes: Iterable[tree.Node]) -> Elements:
        """Return the elements of some nodes. Each run of inline nodes among them becomes a paragraph."""
        written = []
        pieces = list(_as_blocks(nodes))
        for node, following in zip_longest(pieces, pieces[1:]):
            with self._setting(keeps_with_next=_is_introduced(node, following)):
                written += getattr(self, node.type_name)(node)
        return written

    @contextmanager
    def _setting(self, style: str = "", room: float = 0, keeps_with_next: bool = False) -> Iterator[None]:
        before = (self._style, self.room, self._keeps_with_next)
        self._style = style or self._style
        self.room = room or self.room
        self._keeps_with_next = keeps_with_next or self._keeps_with_next
        yield
        self._style, self.room, self._keeps_with_next = before

    def _line(self, inlines: Elements, style: str = _BODY) -> Element:
        """Within a box or a cell, a paragraph takes that style in place of its own."""
        return paragraph(style if self._style == _BODY else self._style, inlines, self._keeps_with_next)

    def _cell(self, content: Content, style: str, room: float, keeps_with_next: bool = False) -> Elements:
        with self._setting(style, room, keeps_with_next):
            return self.blocks(content) or [self._line([])]

    def paragraph(self, node: tree.Paragraph) -> Elements:
        """Write a paragraph. A displayed formula within it gets a paragraph of its own."""
        written = []
        run: Content = []
        for piece in _without_givens(node.body):
            if isinstance(piece, tree.Maths) and _is_displayed(piece):
                written += self._run(run, keeps_with_next=True) + self._display(piece)
                run = []
            else:
                run.append(piece)
        return written + self._run(run)

    def _run(self, nodes: Content, keeps_with_next: bool = False) -> Elements:
        inlines = _stripped(self.inlines(nodes))
        with self._setting(keeps_with_next=keeps_with_next):
            return [self._line(inlines)] if inlines else []

    def _display(self, node: tree.Maths) -> Elements:
        # Pandoc would move anything else in the formula's paragraph to another.
        style = "Equation" if self._style == _BODY else self._style
        display = paragraph(style, [self.formula(node, "DisplayMath")])
        for number in node.numbers:
            display = element("Div", [elements.attributes(bookmark_name(number)), [display]])
        margins = self.margins(node)
        return [display, self._line(margins, "Equation")] if margins else [display]

    def heading(self, node: tree.Heading) -> Elements:
        """Write the heading of a section, at most one level below the last."""
        level = max(node.level, 2)
        self._open_levels = [*(outer for outer in self._open_levels if outer < level), level]
        inlines = self.inlines(node.body)
        if node.id:
            inlines = [bookmark(bookmark_name(node.id), inlines)]
        return [element("Header", [len(self._open_levels), elements.attributes(), inlines])]

    def bullet_list(self, node: tree.BulletList) -> Elements:
        """Write a list with bullets."""
        return [element("BulletList", [self.list_item(item) for item in node.items])]

    def numbered_list(self, node: tree.NumberedList) -> Elements:
        """Write a list with numbers."""
        return [numbered_list([self.list_item(item) for item in node.items], node.start)]

    def list_item(self, node: tree.ListItem) -> Elements:
        """Write an item of either kind of list."""
        first = next(_as_blocks(node.body), None)
        if isinstance(first, tree.Paragraph) and not _is_displayed(first.body[0]):
            return self.blocks(node.body) or [self._line([])]
        # The item's marker needs a line of text, which a table or a displayed formula does not have.
        with self._setting(keeps_with_next=True):
            marker_line = self._line([])
        return [marker_line, *self.blocks(node.body)]

    def quotation(self, node: tree.Quotation) -> Elements:
        """Write a quotation that is set off from the text."""
        with self._setting("Quote"):
            return self.blocks(node.body)

    def rule(self, node: tree.Rule) -> Elements:
        """Write a horizontal line."""
        return [paragraph("Rule", [])]

    def listing(self, node: tree.Listing) -> Elements:
        """Write lines of code, which Pandoc colours if they are nothing but text in a language it knows."""
        texts = [piece.text for piece in node.body if isinstance(piece, tree.Text | tree.Value)]
        if len(texts) < len(node.body):
            return [paragraph("Source Code", _stripped_end(self.verbatim(node.body)))]
        code = xml_text("".join(texts).rstrip())
        return [element("CodeBlock", [elements.attributes(language=node.language), code])]

    def figure(self, node: tree.Figure) -> Elements:
        """Write a figure's panels, and below them its caption."""
        caption = self._caption(node, "caption")
        return [paragraph("Figure", self.inlines(node.panels), keeps_with_next=bool(caption)), *caption]

    def table(self, node: tree.Table) -> Elements:
        """Write a table between its caption and its notes."""
        caption = self._caption(node, "Table Caption")
        self.is_in_table = True
        body = TableSetter(node, self._cell, self.room).blocks()
        self.is_in_table = False
        notes = [[marking(text)] for text in notes_below_table(list(find([node], tree.Blank)))]
        if node.note:
            notes.insert(0, self.inlines(node.note))
        return caption + body + ([paragraph("Table Note", note) for note in notes] or grids.end_of_grid())

    def printout(self, node: tree.Printout) -> Elements:
        """Write R's output, and below it a line for each of its blanks."""
        caption = self._caption(node, "Table Caption")
        text = paragraph("Source Code", _stripped_end(self.verbatim(node.body)))
        return [*caption, text, *self.blocks(node.lines)]

    def _caption(self, node: tree.Figure | tree.Table | tree.Printout, style: str) -> Elements:
        """The number is a field, by which Word can list the tables and refer to them."""
        inlines = self.inlines(node.caption)
        if node.label:
            kind, _, number = node.label.partition(" ")
            label = [words(node.label)]
            if kind in ("Table", "Figure") and number.isdecimal():
                field = elements.field_xml(rf"SEQ {kind} \* ARABIC", number, is_bold=True)
                label = [words(f"{kind} "), elements.inline_xml(field)]
            strong = element("Strong", [bookmark(bookmark_name(node.label), label), words(".")])
            inlines = [strong, words(" "), *inlines]
        return [paragraph(style, inlines)] if inlines else []

    def columns(self, node: tree.Columns) -> Elements:
        """Write blocks side by side."""
        room = self.room / len(node.body) - 2 * CELL_MARGIN
        return grids.side_by_side([self._cell([block], self._style, room) for block in node.body], self.room)

    def equation(self, node: tree.Equation) -> Elements:
        """Write a model's fitted equation."""
        fitted = element("Emph", [words("fitted")])
        return [self._line([fitted, words(" "), *self.inlines(node.body)], "Equation")]

    def callout(self, node: tree.Callout) -> Elements:
        """Write a passage in a box."""
        style = node.kind.capitalize()
        title = paragraph(f"{style} Title", self.inlines(node.title) or [words(style)], keeps_with_next=True)
        with self._setting(style):
            return [title, *self.blocks(node.body)]

    def space(self, node: tree.Space) -> Elements:
        """Write ruled lines, if there are any."""
        return grids.writing_lines(node.lines, self.room) if node.lines > 0 else []

    def page_break(self, node: tree.PageBreak) -> Elements:
        """Start a new page."""
        return [paragraph("Page Break", [])]

    # Questions and answers

    def question(self, node: tree.Question) -> Elements:
        """Write a question under its number, title and points."""
        label = f"Question {node.number}"
        return self._task(node, "Question", f"{label}. " if node.title else label)

    def part(self, node: tree.Part) -> Elements:
        """Write a lettered part of a question."""
        return self._task(node, "Question Part", f"{node.number[:-1]}({node.number[-1]}) ")

    def _task(self, node: tree.Question | tree.Part, style: str, label: str) -> Elements:
        title = [
            bookmark(bookmark_name(f"Question {node.number}"), [words(label)]),
            *self.inlines(node.title),
        ]
        points = node.score or points_text(node.points)
        if points:
            title.append(marking(f" ({points})"))
        return [paragraph(style, title), *self.blocks(node.body)]

    def solution(self, node: tree.Solution) -> Elements:
        """Write a worked answer, and any points that are for the writing."""
        with self._setting("Answer"):
            written = self.blocks(node.body)
            if node.points:
                written.append(self._line([marking(f"{points_text(node.points)} for this.")]))
        return written

    def marked_answer(self, node: tree.MarkedAnswer) -> Elements:
        """Write a student's answer with its mark."""
        with self._setting("Answer"):
            return self.blocks(node.body)

    def answer_line(self, node: tree.AnswerLine) -> Elements:
        """Write a labelled line of blanks. A currency's sign goes before each, and any other unit after."""
        unit = node.blanks[0].unit
        currency = fmt.CURRENCIES.get(unit, "")
        gaps: Elements = []
        for blank in node.blanks:
            if gaps:
                gaps.append(words(", "))
            gaps += self.gap(blank, NUMBER_BLANK if blank.kind == "numeric" else TEXT_BLANK, currency)
        if len(node.blanks) > 1:
            gaps = [words("("), *gaps, words(")")]
        inlines = [*self.inlines(node.label), words(": "), *gaps]
        if unit and not currency:
            inlines.append(words(f" {unit}"))
        note = marking_note(node.blanks)
        if note:
            inlines.append(marking(f"  {note}"))
        return [self._line(inlines, "Answer Line")]

    def choice(self, node: tree.Choice) -> Elements:
        """Write the options to pick from. A key marks the right ones."""
        options = [self._option(node, index) for index in range(len(node.options))]
        if node.kind == "true_false":
            verdicts = [inline for option in options for inline in (words("   "), *option)]
            return [self._line([*self.inlines(node.prompt), *verdicts], "Answer Line")]
        written = [self._lettered(options)]
        if node.kind == "all":
            written.insert(0, paragraph("Instruction", [words("Select all that apply.")]))
            if node.correct:
                written.append(self._line([marking(SELECT_ALL_NOTE)]))
        return written

    def _option(self, node: tree.Choice, index: int) -> Elements:
        is_correct = index in node.correct
        option = self.inlines(node.options[index])
        if is_correct:
            option = [filled([*option, words(" (correct)")])]
        if node.kind in ("all", "true_false"):
            option.insert(0, words(_BOXES[is_correct].replace(" ", fmt.NO_BREAK)))
        return option

    def _lettered(self, options: list[Elements]) -> Element:
        items = [
            [paragraph("Option", option, self._keeps_with_next or number < len(options))]
            for number, option in enumerate(options, 1)
        ]
        return numbered_list(items, numerals="UpperAlpha")

    def matching(self, node: tree.Matching) -> Elements:
        """Write prompts beside the options that they are to be matched with."""
        with self._setting(room=self.room / 2 - 2 * CELL_MARGIN):
            prompts = []
            for item in node.items:
                letters = "".join(ascii_uppercase[index] for index in item.correct)
                gap = filled([words(letters)]) if letters else empty_blank(LETTER_BLANK)
                prompts.append(self._line([gap, words(" "), *self.inlines(item.prompt)]))
            options = self._lettered([self.inlines(option) for option in node.items[0].options])
        instruction = paragraph("Instruction", [words("Give the letter that goes with each.")])
        return [instruction, *grids.side_by_side([prompts, [options]], self.room)]


def _without_givens(nodes: Iterable[tree.Node]) -> Iterator[tree.Node]:
    for node in nodes:
        if isinstance(node, tree.Given):
            yield from _without_givens(node.body)
        else:
            yield node


def _as_blocks(nodes: Iterable[tree.Node]) -> Iterator[tree.Node]:
    """Word has no text outside a paragraph, and no block within one."""
    run: Content = []
    for node in _without_givens(nodes):
        if node.is_inline:
            run.append(node)
            continue
        if run:
            yield tree.Paragraph(run)
            run = []
        if isinstance(node, tree.Paragraph):
            yield from _as_blocks(node.body)
        else:
            yield node
    if run:
        yield tree.Paragraph(run)


def _is_displayed(node: tree.Node) -> bool:
    return isinstance(node, tree.Maths) and node.display and bool(node.tex)


def _is_introduced(node: tree.Node, following: tree.Node | None) -> bool:
    is_short = isinstance(node, tree.Paragraph | tree.AnswerLine | tree.Choice)
    return is_short and isinstance(following, _ROOM_TO_ANSWER)


def _stripped(inlines: Elements) -> Elements:
    """Word would show the spaces at the ends of a paragraph."""
    inlines = _stripped_end(inlines)
    while inlines and inlines[0]["t"] == "Str":
        text = inlines.pop(0)["c"].lstrip(" ")
        if text:
            return [words(text), *inlines]
    return inlines


def _stripped_end(inlines: Elements) -> Elements:
    kept = list(inlines)
    while kept and (kept[-1] == LINE_BREAK or (kept[-1]["t"] == "Str" and not kept[-1]["c"].strip(" "))):
        kept.pop()
    return kept
