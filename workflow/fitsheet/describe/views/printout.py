"""Setting R's output in the document. A blank cell shows a letter, and has a line to answer on."""

import math
from collections.abc import Callable
from string import ascii_uppercase
from typing import Any

from fitsheet.describe.printouts.lines import LEGEND, Grid, Line, Result
from fitsheet.describe.r_numbers import stars
from fitsheet.document.blanks import Blanks, Tolerance
from fitsheet.document.cells import chosen_cells
from fitsheet.document.tree import AnswerLine, Content, Given, Node, Strong, Text, Value, plain
from fitsheet.errors import InputError

# The names in our own tables, by which `blank` may also choose R's rows and columns.
_ALIASES = {"(Intercept)": "Intercept", "Std. Error": "SE", "t value": "t", "z value": "z", "F value": "F"}

# The row and the column of a result. Results that are printed twice, such as the residual df, share one.
Place = tuple[str, str]


def set_printout(
    lines: list[Line], blank: Any, tolerance: Tolerance, blanks: Blanks
) -> tuple[Content, list[AnswerLine]]:
    """Return the text of a printout, and a line to answer on for each result that `blank` chooses."""
    results = [result for line in lines for result in _results(line)]
    asked = _asked(results, _titles(lines), blank)
    if len(asked) > len(ascii_uppercase):
        raise InputError(f"A printout can leave 26 cells blank, not {len(asked)}. List fewer in `blank`.")
    letters = {place: f"[{letter}]" for place, letter in zip(asked, ascii_uppercase, strict=False)}
    # Making a blank rounds its value again, so every cell first records the value behind its own text.
    printed = {result: Value.of(result.text) for result in results}

    def node_of(result: Result) -> Node:
        if _place(result) in letters:
            return Strong([Text(letters[_place(result)])])
        if any(_are_alike(result, other) for other in asked.values()):
            # The author chose to show it, though it equals a blank.
            return Given([printed[result]])
        return printed[result]

    body: Content = []
    for line in lines:
        text_lines = _grid_lines(line, node_of) if isinstance(line, Grid) else [_running_line(line, node_of)]
        for nodes in text_lines:
            _expand_tabs(nodes)
            body += [*nodes, Text("\n")]
    answers = [_answer_line(result, letters[place], tolerance, blanks) for place, result in asked.items()]
    return body, answers


def _are_alike(first: Result, second: Result) -> bool:
    """Whether two results have one size, or only happen to round to the same digits."""
    digits = {result.text.strip().removeprefix("-") for result in (first, second)}
    return len(digits) == 1 or math.isclose(abs(first.value), abs(second.value))


def _place(result: Result) -> Place:
    return result.row, result.column


def _results(line: Line) -> list[Result]:
    """In reading order."""
    if isinstance(line, Grid):
        return [cell for row in zip(*line.columns.values(), strict=True) for cell in row if cell]
    return [piece for piece in line if isinstance(piece, Result)]


def _titles(lines: list[Line]) -> list[str]:
    """The columns that have any result, from left to right even where the first row lacks some."""
    titles = []
    for line in lines:
        if isinstance(line, Grid):
            titles += [title for title, cells in line.columns.items() if any(cells)]
        else:
            titles += [result.column for result in _results(line)]
    return list(dict.fromkeys(titles))


def _asked(results: list[Result], columns: list[str], blank: Any) -> dict[Place, Result]:
    """The results that the author asked to leave blank, in reading order."""
    rows = list(dict.fromkeys(result.row for result in results))
    positions = {result: (rows.index(result.row), columns.index(result.column)) for result in results}
    chosen = chosen_cells(blank, list(map(_names, rows)), list(map(_names, columns)), set(positions.values()))
    return {_place(result): result for result in results if positions[result] in chosen}


def _names(title: str) -> list[str]:
    return [title, "p" if title.startswith(("Pr(", "p adj")) else _ALIASES.get(title, title)]


def _answer_line(result: Result, letter: str, tolerance: Tolerance, blanks: Blanks) -> AnswerLine:
    label = f"{letter} {result.column}, {result.row}" if result.row else f"{letter} {result.column}"
    gap = blanks.numeric_blank(result.value, None, None if isinstance(result.value, int) else tolerance)
    gap.label = label
    return AnswerLine([Value(label)], [gap])


def _width(node: Node) -> int:
    if isinstance(node, Text | Value):
        return len(node.text)
    return sum(map(_width, node.children))


def _running_line(pieces: list[str | Result], node_of: Callable[[Result], Node]) -> Content:
    nodes: Content = []
    for piece in pieces:
        if isinstance(piece, str):
            nodes.append(Value.of(piece))
            continue
        node = node_of(piece)
        if piece.width > _width(node):
            nodes.append(Value.of(" " * (piece.width - _width(node))))
        nodes.append(node)
    return nodes


def _grid_lines(grid: Grid, node_of: Callable[[Result], Node]) -> list[Content]:
    """The header, the rows with their columns aligned on the right, and the legend if any row has stars."""
    stub_width = max(map(len, grid.rows))
    lines: list[Content] = [[Value.of(name.ljust(stub_width))] for name in ("", *grid.rows)]
    for title, results in grid.columns.items():
        nodes = [Text(title), *(node_of(result) if result else Text("") for result in results)]
        # As wide as R has it, unless only a hidden value would need the room.
        width = max(map(_width, nodes))
        for line, node in zip(lines, nodes, strict=True):
            line += [Value.of(" " * (1 + width - _width(node))), node]

    if not grid.has_stars:
        return lines
    # The stars of a p-value that is left blank are left out too.
    p_values = list(grid.columns.values())[-1]
    codes = [stars(p.value) if p and plain([node_of(p)]) == p.text else "" for p in p_values]
    for line, code in zip(lines, ["", *codes], strict=True):
        line.append(Value.of(f" {code}" if code else ""))
    if any(codes):
        lines += [[Value.of(text)] for text in LEGEND]
    return lines


def _expand_tabs(nodes: Content) -> None:
    column = 0
    for node in nodes:
        if isinstance(node, Value):
            node.text = (" " * column + node.text).expandtabs()[column:]
        column += _width(node)
