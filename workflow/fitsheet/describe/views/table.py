"""Setting a table of results in the document, with any of its cells left blank."""

import math
import re
import unicodedata
from itertools import product, zip_longest
from typing import Any

from fitsheet import formatting as fmt
from fitsheet.describe.tables import ABSENT, Cell, CompoundCell, NumberCell, ResultTable
from fitsheet.document.blanks import MAX_WORDS_TO_MATCH, Blanks, Tolerance
from fitsheet.document.cells import chosen_cells
from fitsheet.document.tree import Blank, Content, Given, LineBreak, Table, Value, plain
from fitsheet.errors import InputError

_NUMBER = re.compile(r"(?P<number>−?[\d,]*\d(?:\.(?P<decimals>\d+))?)%?")
_SCIENTIFIC = re.compile(r"(?P<mantissa>−?[\d.]+)\s×\s10(?P<power>[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)")
# A p-value that is too small to print.
_BOUND = re.compile(r"<\s0\.(?P<decimals>\d+)")


def set_table(results: ResultTable, blank: Any, tolerance: Tolerance, blanks: Blanks) -> Table:
    """Return a table for the document tree, without its caption. `blank` chooses the cells to ask for."""
    # Making a blank rounds its value again, so every cell first records the value behind its own text.
    cells = [[_printed(cell) for cell in row] for row in results.rows]
    chosen = _chosen(results, cells, blank)
    hidden = [value for row, column in chosen for value in _values_in(cells[row][column])]
    # Beside numbers, a written answer would get no points. So a few words are marked like the numbers.
    marks_words = any(_answer(results.rows[row][column], blank is True) is not None for row, column in chosen)
    for row, column in _result_positions(results):
        printed = cells[row][column]
        if (row, column) in chosen:
            cell = results.rows[row][column]
            if isinstance(cell, CompoundCell):
                cells[row][column] = _compound_blank(
                    cell, printed, _cell_name(results, row, column), tolerance, blanks
                )
            elif _answer(cell, blank is True) is None:
                is_short = marks_words and len(plain(printed).split()) <= MAX_WORDS_TO_MATCH
                cells[row][column] = [blanks.text_blank(printed, is_short)]
            else:
                cells[row][column] = _numeric_blank(cell, printed, blank is True, tolerance, blanks)
        elif any(math.isclose(*pair) for pair in product(_values_in(printed), hidden)):
            # The author chose to show it, though it equals a blank.
            cells[row][column] = [Given(printed)]
    hides_note = chosen and not blanks.builder.is_key
    note = results.legend if hides_note else f"{results.legend} {results.note}".strip()
    return Table(
        [],
        [_printed(title) for title in results.header],
        cells,
        _printed(note),
        groups=results.groups,
        wide=results.wide,
        aligns_points=results.aligns_points,
        foot=results.foot,
    )


def _printed(cell: Cell) -> Content:
    if isinstance(cell, CompoundCell):
        return [node for part in cell.parts for node in _printed(part)]
    text = cell if isinstance(cell, str) else cell.text
    if not text:
        return []
    printed = Value.of(text)
    if isinstance(cell, NumberCell):
        # Where two cells print alike, the text alone cannot tell which value is behind each.
        digits = fmt.first_digits(text)
        candidates = printed.exact.get(digits, [])
        value = abs(float(cell.value))
        if len(candidates) > 1 and value in candidates and not fmt.is_round(value):
            printed.sources = {digits: [value]}
    return [printed]


def _result_positions(results: ResultTable) -> list[tuple[int, int]]:
    rows = range(len(results.rows) - results.foot)
    return list(product(rows, range(results.stub, len(results.header))))


def _chosen(results: ResultTable, cells: list[list[Content]], blank: Any) -> set[tuple[int, int]]:
    """The row and column of each cell that the author asked to leave blank."""
    if blank and results.stub >= len(results.header):
        raise InputError("This table has no results to leave blank. Remove `blank`.")
    aliases = results.aliases or ["" for _ in cells]
    row_names = [
        [plain(row[0]) if results.stub else "", alias] for row, alias in zip(cells, aliases, strict=True)
    ]
    column_names = [
        [title, f"{group} {title}"]
        for title, group in zip_longest(results.header, results.groups, fillvalue="")
    ]
    filled = [
        (row, column)
        for row, column in _result_positions(results)
        if plain(cells[row][column]) not in ("", ABSENT)
    ]
    return chosen_cells(blank, row_names, column_names, filled)


def _values_in(printed: Content) -> list[float]:
    """The full values behind the numbers in a cell."""
    values: list[float] = []
    for node in printed:
        if isinstance(node, Value):
            for behind in node.exact.values():
                values += behind
    return values


def _numeric_blank(
    cell: Cell, printed: Content, is_whole_table: bool, tolerance: Tolerance, blanks: Blanks
) -> Content:
    text = plain(printed)
    number = _NUMBER.fullmatch(text)
    is_worked_from_table = isinstance(cell, NumberCell) and cell.from_table is not None and not is_whole_table
    if not (number or is_worked_from_table):
        number = _BOUND.fullmatch(text)
    value = _answer(cell, is_whole_table)
    decimals = len(number["decimals"] or "") if number else None
    gap = blanks.numeric_blank(
        value,
        None,
        None if isinstance(value, int) else tolerance,
        usual_decimals=decimals,
        is_rounded=isinstance(cell, str) and bool(number),
    )
    if gap.answer and number:
        gap.answer = printed
    if text.endswith("%") and not gap.answer:
        return [gap, Value("%")]
    return [gap]


def _compound_blank(
    cell: CompoundCell, printed: Content, cell_name: str, tolerance: Tolerance, blanks: Blanks
) -> Content:
    """Each number is asked for by name, on a line of its own. `printed` has a node for each part."""
    numbers = [pair for pair in zip(cell.parts, printed, strict=True) if not isinstance(pair[0], str)]
    nodes: Content = []
    for name, (part, node) in zip(cell.names, numbers, strict=False):
        gap, *unit = _numeric_blank(part, [node], False, tolerance, blanks)
        assert isinstance(gap, Blank)
        gap.label = f"{cell_name}: {name}"
        nodes += [LineBreak(), Value(f"{name} "), gap, *unit]
    return nodes[1:]


def _cell_name(results: ResultTable, row: int, column: int) -> str:
    names = [plain(_printed(results.rows[row][0])), results.header[column]]
    return ", ".join(names)


def _answer(cell: Cell, is_whole_table: bool) -> float | None:
    """The number that a blank cell is marked against: an int if it is exact, or None if it has words."""
    if isinstance(cell, str):
        return _number_shown(cell)
    if not isinstance(cell, NumberCell):
        return None
    return cell.value if cell.from_table is None or is_whole_table else cell.from_table


def _number_shown(text: str) -> float | None:
    scientific = _SCIENTIFIC.fullmatch(text)
    if scientific:
        power = unicodedata.normalize("NFKC", scientific["power"])
        return float(f"{scientific['mantissa']}e{power}".replace(fmt.MINUS, "-"))
    number = _NUMBER.fullmatch(text)
    if not number:
        return None
    value = float(number["number"].replace(",", "").replace(fmt.MINUS, "-"))
    if number["decimals"]:
        return value
    # A count must be exact, unlike a measurement that is rounded to a whole number.
    is_count = all(full.is_integer() for values in fmt.behind(number[0]).values() for full in values)
    return int(value) if is_count else value
