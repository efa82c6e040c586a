"""What every view uses to put a table, a figure or a listing into the document."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

from markupsafe import Markup

from fitsheet import formatting as fmt
from fitsheet.describe.listings import tidy_code
from fitsheet.describe.tables import Cell, Figures, ResultTable
from fitsheet.document.questions import Questions
from fitsheet.document.sandbox import environment
from fitsheet.document.text import reveal
from fitsheet.document.tree import Content, Given, Image, Listing, Table, Value, plain
from fitsheet.errors import InputError, suggestion
from fitsheet.results.plots import DrawnPanel

_NUMBER = re.compile(r"(−?[\d,]*\d(?:\.(\d+))?)%?")


@dataclass
class Context:
    """The document that is being composed."""

    questions: Questions
    # A subject's figure of some kind.
    draw: Callable[[str, str], list[DrawnPanel]]
    language: str
    # Whether alternative text may say what a figure shows, which for a student could be the answer.
    interprets: bool

    @cached_property
    def listings(self) -> Any:
        sources = self.questions.builder.sources
        return environment(sources, autoescape=False).get_template(f"listings/{self.language}.j2").module


class View:
    def __init__(self, subject: str, context: Context) -> None:
        """`subject` is such as "models.birds"."""
        self.name = subject.partition(".")[2]
        self._subject, self._context = subject, context
        self._builder = context.questions.builder

    def _caption(self, given: str | None, default: str) -> Content:
        """An author's caption is Markdown; a generated one is plain text."""
        return [Value.of(default)] if given is None else self._builder.inline(given)

    def _table(self, results: ResultTable, caption: str | None, id: str | None, blank: bool) -> Markup:
        has_results = results.stub < len(results.header)
        if blank and not has_results:
            raise InputError("This table has no results to leave blank. Remove blank=true.")
        hides_note = blank and not self._builder.is_key
        # Making a blank rounds its value again, so every cell first learns its own.
        cells = [[(cell, _printed(cell)) for cell in row] for row in results.rows]
        table = Table(
            self._caption(caption, results.caption),
            [_printed(title) for title in results.header],
            [
                [
                    self._blank(cell, shown) if blank and shown and index >= results.stub else shown
                    for index, (cell, shown) in enumerate(row)
                ]
                for row in cells
            ],
            [] if hides_note else _printed(results.note),
            groups=results.groups,
            wide=results.wide,
            aligns_points=results.aligns_points,
        )
        self._builder.numbered(table, id)
        return self._builder.slot(table if has_results else Given([table]), block=True)

    def _blank(self, cell: Cell, shown: Content) -> Content:
        questions, number = self._context.questions, _NUMBER.fullmatch(text := plain(shown))
        decimals = len(number[2] or "") if number else None
        if isinstance(cell, Figures):
            gap = questions.numeric_blank(cell.value, decimals)
        elif number and isinstance(cell, str):
            value = float(number[1].replace(",", "").replace(fmt.MINUS, "-"))
            # A count must be exact, unlike a measurement that is rounded to a whole number.
            is_count = not decimals and all(map(float.is_integer, chain(*fmt.behind(text).values())))
            gap = questions.numeric_blank(int(value) if is_count else value, decimals)
        else:
            return [questions.text_blank(shown, is_short=False)]
        if gap.answer:
            gap.answer = shown
        return [gap, Value("%")] if text.endswith("%") and not gap.answer else [gap]

    def _figure(
        self,
        kind: str,
        caption: Content,
        id: str | None,
        interpret: Callable[[str], str],
        plot: dict[str, Any] | None = None,
    ) -> Markup:
        panels = [
            Image(
                f"{panel.description} {interpret(panel.topic) if self._context.interprets else ''}".strip(),
                panel.size,
                panel.svg,
            )
            for panel in self._context.draw(self._subject, kind)
        ]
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
