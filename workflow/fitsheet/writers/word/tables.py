"""Set a table of results for Word. It is split and aligned as in print, and made to fit the page."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from fitsheet.document import tree
from fitsheet.document.tree import Content, find, plain
from fitsheet.writers.table_layout import Cell, Slab, lay_out
from fitsheet.writers.word.elements import Elements, paragraph, words
from fitsheet.writers.word.grids import GridCell, GridRow, end_of_grid, grid
from fitsheet.writers.word.measures import CELL_MARGIN, DENSE_TABLE_FONT_SIZE, TABLE_FONT_SIZE

# Writes a cell's content in a style and a width, and is told whether to keep it with the next row.
WriteCell = Callable[[Content, str, float, bool], Elements]

# A table with no more rows stays on one page.
_MAX_UNBROKEN_ROWS = 12
# In points: the room before words that follow a number, and the height of a row to write in.
_GAP_AFTER_NUMBER = 8
_ROW_TO_FILL_IN = 24
_ROW_TO_WRITE_IN = 36
# In ems, and a little too wide, so that no number wraps.
_NARROW_CHARACTERS = dict.fromkeys(" \u00a0.,:;iljtf()[]'", 0.31)
_CHARACTER_WIDTH = 0.53
_WIDE_CHARACTERS = dict.fromkeys("%mwMW", 0.86)
_CAPITAL_WIDTH = 0.7
_BOLD_WIDENING = 1.08
_BLANK_WIDTH = 5.0
_MAX_WORD_WIDTH = 12.0
_MAX_LINE_WIDTH = 45.0


@dataclass
class _Span:
    """The least width that a column can do with, and the width at which nothing in it wraps."""

    least: float
    most: float


class _ColumnStyles(NamedTuple):
    heading: str
    body: str


class TableSetter:
    """Sets the rows and columns of one table, without its caption and note."""

    def __init__(self, table: tree.Table, write: WriteCell, room: float) -> None:
        self._table = table
        self._write = write
        self._room = room
        self._contents: list[Content] = []

    def blocks(self) -> Elements:
        """Return the table, in several pieces if it is too wide for the page."""
        first, *others = lay_out(self._table, self._remember)
        blocks = self._slab(first)
        for slab in others:
            blocks += end_of_grid() + self._slab(slab)
        return blocks

    def _remember(self, content: Content) -> str:
        """The layout takes a string for each cell, so it is given one by which to find the content again."""
        self._contents.append(content)
        return str(len(self._contents) - 1)

    def _content(self, cell: Cell) -> Content:
        return self._contents[int(cell.html)]

    def _slab(self, slab: Slab) -> Elements:
        gaps = _gaps(slab)
        size = TABLE_FONT_SIZE
        prefix = "Table"
        if slab.dense or sum(span.least for span in self._spans(slab, size, gaps)) > self._room:
            size = DENSE_TABLE_FONT_SIZE
            prefix = "Dense Table"
        widths = _fitted(self._spans(slab, size, gaps), self._room)

        def set_cell(cell: Cell, column: int, style: str, keeps_with_next: bool) -> GridCell:
            room = widths[column] - 2 * CELL_MARGIN
            blocks = self._write(self._content(cell), f"{prefix} {style}", room, keeps_with_next)
            return GridCell(blocks, padding=(gaps[column], cell.padding * size))

        styles = [_styles_of(slab, column) for column in range(len(slab.header))]
        rows = []
        if slab.groups:
            spanners = [
                GridCell([paragraph(f"{prefix} Spanner", [words(name)])], span, is_ruled=bool(name))
                for name, span in slab.groups
            ]
            rows.append(GridRow(spanners, is_header=True))
        headings = []
        for column, cell in enumerate(slab.header):
            heading = set_cell(cell, column, styles[column].heading, False)
            heading.is_ruled = True
            headings.append(heading)
        rows.append(GridRow(headings, is_header=True))
        for index, row in enumerate(slab.rows):
            keeps_with_next = self._keeps_with_next(index, slab)
            cells = [
                set_cell(cell, column, styles[column].body, keeps_with_next)
                for column, cell in enumerate(row)
            ]
            if slab.foot and index == len(slab.rows) - slab.foot - 1:
                cells = [replace(cell, is_ruled=True) for cell in cells]
            rows.append(GridRow(cells, min_height=self._height_to_answer(row)))
        return grid("Table", widths, rows)

    def _keeps_with_next(self, index: int, slab: Slab) -> bool:
        count = len(slab.rows)
        if index == count - 1:
            return bool(self._table.note)
        if slab.foot and (index >= count - slab.foot or not self._content(slab.rows[index + 1][0])):
            return True  # An estimate stays with its error, and the foot stays whole.
        is_short = count <= _MAX_UNBROKEN_ROWS and not slab.has_sentences
        return is_short or index in (0, count - 2)

    def _height_to_answer(self, row: tuple[Cell, ...]) -> float:
        nodes = [node for cell in row for node in self._content(cell)]
        kinds = {blank.kind for blank in find(nodes, tree.Blank) if not blank.answer}
        if "written" in kinds:
            return _ROW_TO_WRITE_IN
        return _ROW_TO_FILL_IN if kinds else 0

    def _spans(self, slab: Slab, size: float, gaps: list[float]) -> list[_Span]:
        spans = []
        for column, heading in enumerate(slab.header):
            title = _span_in_ems(self._content(heading), may_wrap=True)
            least = _BOLD_WIDENING * title.least
            most = _BOLD_WIDENING * title.most
            for row in slab.rows:
                cell = row[column]
                span = _span_in_ems(self._content(cell), may_wrap=not cell.numeric)
                least = max(least, span.least + cell.padding)
                most = max(most, span.most + cell.padding)
            if heading.wide:
                most = _MAX_LINE_WIDTH
            margins = 2 * CELL_MARGIN + gaps[column]
            spans.append(_Span(least * size + margins, most * size + margins))
        return spans


def _styles_of(slab: Slab, column: int) -> _ColumnStyles:
    if slab.foot and column > 0:
        return _ColumnStyles("Spanner", "Estimate")
    if slab.header[column].numeric:
        return _ColumnStyles("Number Heading", "Number")
    return _ColumnStyles("Heading", "Text")


def _gaps(slab: Slab) -> list[float]:
    """For each column, the room that keeps its words from running into the numbers on their left."""
    gaps = [0.0]
    for left, right in zip(slab.header, slab.header[1:], strict=False):
        gaps.append(_GAP_AFTER_NUMBER if left.numeric and not right.numeric else 0)
    return gaps


def _span_in_ems(content: Content, may_wrap: bool) -> _Span:
    text = plain(content, without=(tree.Footnote, tree.Image))
    most = min(_ems(text), _MAX_LINE_WIDTH)
    least = most
    if may_wrap:
        least = min(max(map(_ems, text.split()), default=0), _MAX_WORD_WIDTH)
    blanks = list(find(content, tree.Blank))
    if any(find(content, tree.Image)) or any(blank.kind == "written" for blank in blanks):
        return _Span(_MAX_WORD_WIDTH, _MAX_LINE_WIDTH)
    if blanks:
        return _Span(max(least, _BLANK_WIDTH), most + len(blanks) * _BLANK_WIDTH)
    return _Span(least, most)


def _ems(text: str) -> float:
    known = _NARROW_CHARACTERS | _WIDE_CHARACTERS
    return sum(known.get(sign, _CAPITAL_WIDTH if sign.isupper() else _CHARACTER_WIDTH) for sign in text)


def _fitted(spans: list[_Span], room: float) -> list[float]:
    """Widths that fill the room. Short columns are the first to get all that they want."""
    least = sum(span.least for span in spans)
    most = sum(span.most for span in spans)
    if most <= room:
        return [span.most + (room - most) / len(spans) for span in spans]
    if least >= room:
        return [span.least * room / least for span in spans]
    widths = [span.least for span in spans]
    spare = room - least
    by_need = sorted(range(len(spans)), key=lambda column: spans[column].most - spans[column].least)
    for served, column in enumerate(by_need):
        share = min(spans[column].most - spans[column].least, spare / (len(spans) - served))
        widths[column] += share
        spare -= share
    return widths
