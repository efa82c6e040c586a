"""The frame of a table in Word's own markup, around cells whose contents Pandoc writes.

Pandoc's own tables differ from version to version, and cannot keep a row whole or rule a single cell.
"""

from dataclasses import dataclass

from fitsheet.writers.word.elements import Elements, block_xml, paragraph
from fitsheet.writers.word.measures import CELL_MARGIN, twips
from fitsheet.writers.word.styles import rule_xml

_WRITING_LINE_HEIGHT = 21


@dataclass
class GridCell:
    """The blocks of a cell, and how to set it."""

    blocks: Elements
    span: int = 1
    # Further room on its left and right, in points.
    padding: tuple[float, float] = (0, 0)
    # Whether it has a rule below it. With None, that is left to the table's style.
    is_ruled: bool | None = None


@dataclass
class GridRow:
    """A row of cells. One that is a header is repeated on every page."""

    cells: list[GridCell]
    is_header: bool = False
    may_break: bool = False
    min_height: float = 0


def grid(style: str, widths: list[float], rows: list[GridRow]) -> Elements:
    """Return a table in the style with this id, whose columns are so many points wide."""
    columns = [twips(width) for width in widths]
    has_header = int(rows[0].is_header)
    opening = (
        f'<w:tbl><w:tblPr><w:tblStyle w:val="{style}"/><w:tblW w:w="{sum(columns)}" w:type="dxa"/>'
        f'<w:tblLayout w:type="fixed"/><w:tblLook w:val="{"0020" if has_header else "0000"}" '
        f'w:firstRow="{has_header}"/></w:tblPr><w:tblGrid>'
        + "".join(f'<w:gridCol w:w="{width}"/>' for width in columns)
        + "</w:tblGrid>"
    )
    blocks = [block_xml(opening)]
    for row in rows:
        blocks.append(block_xml(f"<w:tr><w:trPr>{_row_properties(row)}</w:trPr>"))
        start = 0
        for cell in row.cells:
            width = sum(columns[start : start + cell.span])
            start += cell.span
            blocks.append(block_xml(f"<w:tc><w:tcPr>{_cell_properties(cell, width, row)}</w:tcPr>"))
            blocks += cell.blocks
            blocks.append(block_xml("</w:tc>"))
        blocks.append(block_xml("</w:tr>"))
    return [*blocks, block_xml("</w:tbl>")]


def end_of_grid() -> Elements:
    """Return a low paragraph, without which Word would join a table to the next."""
    return [paragraph("Table End", [])]


def side_by_side(columns: list[Elements], width: float) -> Elements:
    """Return blocks in columns of equal width, with no rules."""
    row = GridRow([GridCell(blocks) for blocks in columns], may_break=True)
    return grid("TableNormal", [width / len(columns)] * len(columns), [row]) + end_of_grid()


def writing_lines(count: int, width: float) -> Elements:
    """Return ruled lines, which can be written on or typed into. No page has just one of them."""
    rows = []
    for index in range(count):
        keeps_with_next = index in (0, count - 2) and count > 1
        line = GridCell([paragraph("Answer Space", [], keeps_with_next)])
        rows.append(GridRow([line], may_break=True, min_height=_WRITING_LINE_HEIGHT))
    return grid("RuledLines", [width], rows) + end_of_grid()


def _row_properties(row: GridRow) -> str:
    parts = []
    if not row.may_break:
        parts.append("<w:cantSplit/>")
    if row.min_height:
        parts.append(f'<w:trHeight w:val="{twips(row.min_height)}" w:hRule="atLeast"/>')
    if row.is_header:
        parts.append("<w:tblHeader/>")
    return "".join(parts)


def _cell_properties(cell: GridCell, width: int, row: GridRow) -> str:
    """Word insists on this order."""
    parts = [f'<w:tcW w:w="{width}" w:type="dxa"/>']
    if cell.span > 1:
        parts.append(f'<w:gridSpan w:val="{cell.span}"/>')
    if cell.is_ruled is not None:
        rule = rule_xml("bottom", 4) if cell.is_ruled else '<w:bottom w:val="nil"/>'
        parts.append(f"<w:tcBorders>{rule}</w:tcBorders>")
    if any(cell.padding):
        left, right = (f'w:w="{twips(CELL_MARGIN + room)}" w:type="dxa"' for room in cell.padding)
        parts.append(f"<w:tcMar><w:left {left}/><w:right {right}/></w:tcMar>")
    if row.is_header or row.min_height:
        parts.append('<w:vAlign w:val="bottom"/>')
    return "".join(parts)
