"""Set R's output in the document. A cell that is left blank shows a letter, and has a line to answer on."""

import math
from collections.abc import Iterator
from string import ascii_uppercase
from typing import Any

from fitsheet.describe.printouts import LEGEND, Grid, Line, Result
from fitsheet.describe.r_numbers import stars
from fitsheet.document.blanks import Blanks, Tolerance
from fitsheet.document.cells import chosen_cells
from fitsheet.document.tree import AnswerLine, Content, Given, Node, Span, Text, Value, plain
from fitsheet.errors import InputError


def set_printout(
    lines: list[Line], blank: Any, tolerance: Tolerance, blanks: Blanks
) -> tuple[Content, list[AnswerLine]]:
    results = [each for line in lines for each in _results(line)]
    rows, columns = (
        list(dict.fromkeys(names)) for names in zip(*((it.row, it.column) for it in results), strict=True)
    )
    places = {each: (rows.index(each.row), columns.index(each.column)) for each in results}
    aliases = {"(Intercept)": "Intercept", "Std. Error": "SE", "t value": "t", "z value": "z", "F value": "F"}
    names = (
        [[name, "p" if name[:3] == "Pr(" else aliases.get(name, name)] for name in each]
        for each in (rows, columns)
    )
    chosen = chosen_cells(blank, next(names), next(names), set(places.values()))
    if len(chosen) > 26:
        raise InputError(f"A printout can leave 26 cells blank, not {len(chosen)}. List fewer in `blank`.")
    asked = {places[each]: each for each in results if places[each] in chosen}
    letters = {place: f"[{letter}]" for place, letter in zip(asked, ascii_uppercase, strict=False)}
    # Making a blank rounds its value again, so every cell first learns its own.
    printed = {each: Value.of(each.text) for each in results}

    def cell(result: Result) -> Node:
        if not (letter := letters.get(places[result])):
            is_repeat = any(math.isclose(abs(result.value), abs(each.value)) for each in asked.values())
            return Given([printed[result]]) if is_repeat else printed[result]
        return Span("strong", [Text(letter)])

    body: Content = []
    for line in lines:
        for pieces in _aligned(line, cell) if isinstance(line, Grid) else [line]:
            nodes = [
                cell(it) if isinstance(it, Result) else Value.of(it) if isinstance(it, str) else it
                for it in pieces
            ]
            body += [*_without_tabs(nodes), Text("\n")]
    answers = []
    for place, result in asked.items():
        label = f"{letters[place]} {', '.join(filter(None, (result.column, result.row)))}"
        gap = blanks.numeric_blank(result.value, None, None if isinstance(result.value, int) else tolerance)
        gap.label = label
        answers.append(AnswerLine([Value(label)], [gap]))
    return body, answers


def _results(line: Line) -> list[Result]:
    cells = (
        (each for row in zip(*line.columns.values(), strict=True) for each in row)
        if isinstance(line, Grid)
        else line
    )
    return [each for each in cells if isinstance(each, Result)]


def _width(node: Node) -> int:
    return sum(map(_width, node.children)) + len(getattr(node, "text", ""))


def _aligned(grid: Grid, cell: Any) -> Iterator[list[Any]]:
    """The stars of a p-value that is left blank are left out too."""
    last = list(grid.columns.values())[-1]
    marks = [stars(p.value) if p and plain([cell(p)]) == p.text else "" for p in last]
    stub = max(map(len, grid.rows))
    lines: list[list[Any]] = [[name.ljust(stub)] for name in ("", *grid.rows)]
    for title, results in grid.columns.items():
        nodes = [Text(title), *(cell(each) if each else Text("") for each in results)]
        # As wide as R has it, unless only a hidden value would need the room.
        width = max(map(_width, nodes))
        for line, node in zip(lines, nodes, strict=True):
            line += [" " * (1 + width - _width(node)), node]
    yield from ([*line, f" {mark}" * bool(mark)] for line, mark in zip(lines, ["", *marks], strict=True))
    yield from ([text] for text in LEGEND if any(marks))


def _without_tabs(nodes: Content) -> Content:
    column = 0
    for node in nodes:
        if isinstance(node, Value):
            node.text = (" " * column + node.text).expandtabs()[column:]
        column += _width(node)
    return nodes
