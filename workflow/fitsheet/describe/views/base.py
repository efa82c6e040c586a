"""What every view uses to put a table, a figure or a listing into the document."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, product, zip_longest
from typing import Any

from markupsafe import Markup

from fitsheet import formatting as fmt
from fitsheet.describe.listings import tidy_code
from fitsheet.describe.printouts import Line
from fitsheet.describe.tables import Cell, Figures, ResultTable
from fitsheet.describe.views.printout import set_printout
from fitsheet.document.blanks import Blanks, Tolerance
from fitsheet.document.cells import chosen_cells
from fitsheet.document.sandbox import environment
from fitsheet.document.text import reveal
from fitsheet.document.tree import Content, Given, Image, Listing, Printout, Table, Value, plain
from fitsheet.errors import InputError, suggestion
from fitsheet.results.plots import DrawnPanel

_NUMBER = re.compile(r"(−?[\d,]*\d(?:\.(\d+))?)%?")
# The widest percentage at which a figure is drawn at half size.
NARROW = 62


@dataclass
class Context:
    """The document that is being composed."""

    blanks: Blanks
    # A subject's figure of some kind.
    draw: Callable[[str, str], list[DrawnPanel]]
    language: str
    # Whether alternative text may say what a figure shows, which for a student could be the answer.
    interprets: bool

    @cached_property
    def listings(self) -> Any:
        sources = self.blanks.builder.sources
        return environment(sources, autoescape=False).get_template(f"listings/{self.language}.j2").module


class View:
    def __init__(self, subject: str, context: Context) -> None:
        """`subject` is such as "models.birds"."""
        self.name = subject.partition(".")[2]
        self._subject, self._context = subject, context
        self._builder = context.blanks.builder

    def _caption(self, given: str | None, default: str) -> Content:
        """An author's caption is Markdown; a generated one is plain text."""
        return [Value.of(default)] if given is None else self._builder.inline(given)

    def _table(
        self, results: ResultTable, caption: str | None, id: str | None, blank: Any, tolerance: Tolerance
    ) -> Markup:
        # Making a blank rounds its value again, so every cell first learns its own.
        shown = [[_printed(cell) for cell in row] for row in results.rows]
        chosen = _chosen(results, shown, blank, tolerance)
        hidden = [value for row, column in chosen for value in _values_in(shown[row][column])]
        for row, column in product(range(len(shown)), range(results.stub, len(results.header))):
            cell = shown[row][column]
            if (row, column) in chosen:
                shown[row][column] = self._blank(results.rows[row][column], cell, blank is True, tolerance)
            elif any(math.isclose(*pair) for pair in product(_values_in(cell), hidden)):
                # The author chose to show it, though it equals a blank.
                shown[row][column] = [Given(cell)]
        table = Table(
            self._caption(caption, results.caption),
            [_printed(title) for title in results.header],
            shown,
            [] if chosen and not self._builder.is_key else _printed(results.note),
            groups=results.groups,
            wide=results.wide,
            aligns_points=results.aligns_points,
        )
        self._builder.numbered(table, id)
        return self._builder.slot(table if results.stub < len(results.header) else Given([table]), block=True)

    def _blank(self, cell: Cell, shown: Content, is_whole_table: bool, tolerance: Tolerance) -> Content:
        blanks, number = self._context.blanks, _NUMBER.fullmatch(text := plain(shown))
        decimals = len(number[2] or "") if number else None
        value = cell.value if isinstance(cell, Figures) else None
        if not (is_whole_table or isinstance(cell, str) or cell.from_table is None):
            value = cell.from_table
        if number and isinstance(cell, str):
            value = float(number[1].replace(",", "").replace(fmt.MINUS, "-"))
            # A count must be exact, unlike a measurement that is rounded to a whole number.
            is_count = not decimals and all(map(float.is_integer, chain(*fmt.behind(text).values())))
            value = int(value) if is_count else value
        if value is None:
            return [blanks.text_blank(shown, is_short=False)]
        gap = blanks.numeric_blank(value, decimals, None if isinstance(value, int) else tolerance)
        if gap.answer and number:
            gap.answer = shown
        return [gap, Value("%")] if text.endswith("%") and not gap.answer else [gap]

    def _printout(
        self, lines: list[Line], caption: str | None, id: str | None, blank: Any, tolerance: Tolerance
    ) -> Markup:
        _refuse_idle(tolerance, blank)
        body, answers = set_printout(lines, blank, tolerance, self._context.blanks)
        label = self._builder.number("Output", id) if caption or id is not None else ""
        return self._builder.slot(Printout(label, self._builder.inline(caption or ""), body, answers))

    def _figure(
        self,
        kind: str,
        caption: Content,
        id: str | None,
        width: float | None,
        interpret: Callable[[str], str],
        plot: dict[str, Any] | None = None,
    ) -> Markup:
        """A narrow figure is drawn again at that size, so that its lettering can still be read."""
        if width is not None and not (isinstance(width, int | float) and 25 <= width <= 100):
            raise InputError(f"A figure's `width` is a percentage from 25 to 100, not {width!r}.")
        is_narrow = self._builder.in_columns or (width or 100) <= NARROW
        drawn = self._context.draw(self._subject, f"{kind} narrow" if is_narrow else kind)
        panels = [
            Image(
                f"{panel.description} {interpret(panel.topic) if self._context.interprets else ''}".strip(),
                panel.size,
                panel.svg,
            )
            for panel in drawn
        ]
        for panel in panels if width else ():
            across = 1 if len(panels) == 1 or is_narrow else {"half": 2, "quarter": 4}.get(panel.size, 1)
            panel.width = f"{0.995 * float(width or 0) / across:.1f}%"
        return self._builder.figure(panels, caption, id, plot)

    def _code(self, steps: Sequence[str], allowed: Sequence[str], *arguments: Any) -> Markup:
        for step in steps:
            if step not in allowed:
                raise InputError(f"There is no listing '{step}' for this. {suggestion(str(step), allowed)}")
        macros, builder = self._context.listings, self._builder
        pieces = [tidy_code(str(getattr(macros, step)(*arguments))) for step in steps]
        if not builder.script:
            pieces.insert(0, tidy_code(str(macros.imports())))
        code = reveal("\n\n".join(filter(None, pieces)))
        builder.script += [] if builder.in_answer else [code]
        return builder.slot(Given([Listing(self._context.language, [Value(code)])]), block=True)


def _refuse_idle(tolerance: Tolerance, blank: Any) -> None:
    if tolerance is not None and not blank:
        raise InputError("`tolerance` is for a table with blanks. Add `blank`, or remove it.")


def _chosen(
    results: ResultTable, shown: list[list[Content]], blank: Any, tolerance: Tolerance
) -> set[tuple[int, int]]:
    _refuse_idle(tolerance, blank)
    if blank and results.stub >= len(results.header):
        raise InputError("This table has no results to leave blank. Remove `blank`.")
    aliases = results.aliases or [""] * len(shown)
    rows = [[plain(row[0]) * bool(results.stub), alias] for row, alias in zip(shown, aliases, strict=True)]
    columns = [
        [title, f"{group} {title}"]
        for title, group in zip_longest(results.header, results.groups, fillvalue="")
    ]
    cells = product(range(len(shown)), range(results.stub, len(columns)))
    return chosen_cells(blank, rows, columns, [(row, column) for row, column in cells if shown[row][column]])


def _values_in(cell: Content) -> list[float]:
    return [
        value
        for node in cell
        if isinstance(node, Value)
        for values in node.exact.values()
        for value in values
    ]


def _printed(cell: Cell) -> Content:
    text = cell if isinstance(cell, str) else cell.text
    return [Value.of(text)] if text else []


def choose(kind: str, what: str, options: Mapping[str, Any] | object) -> Any:
    """The entry or public method that a template named."""
    known = (
        options
        if isinstance(options, Mapping)
        else {name: getattr(options, name) for name in dir(options) if name[0] != "_"}
    )
    if kind not in known:
        raise InputError(f"There is no {what} '{kind}'. {suggestion(str(kind), known)}")
    return known[kind]
