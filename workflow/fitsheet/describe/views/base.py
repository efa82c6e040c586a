"""What every view uses to put a table, a printout, a figure or a listing into the document."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from markupsafe import Markup

from fitsheet.describe.printouts.lines import Line
from fitsheet.describe.tables import ResultTable
from fitsheet.describe.views.methods import Method
from fitsheet.describe.views.printout import set_printout
from fitsheet.describe.views.table import set_table
from fitsheet.document.blanks import Blanks, Tolerance
from fitsheet.document.sandbox import environment
from fitsheet.document.text import reveal
from fitsheet.document.tree import Content, Given, Image, Listing, Printout, Value
from fitsheet.errors import InputError, suggestion
from fitsheet.results.base import CovarianceName
from fitsheet.results.plots import DrawnPanel

T = TypeVar("T")

# As percentages of the page's width: the least for a figure, and the most at which it is drawn at half size.
LEAST_WIDTH = 25
NARROW = 62
# Panels leave a little of their row free, so that rounding cannot push one onto the next.
_ROW_FILL = 0.995
_PANELS_ACROSS = {"wide": 1, "half": 2, "quarter": 4}


@dataclass
class Context:
    """The document that is being composed."""

    blanks: Blanks
    # Gives the panels of a figure, from its subject, its kind, and any covariance but the leading one.
    draw: Callable[[str, str, CovarianceName | None], list[DrawnPanel]]
    # Gives those of a figure that a function paints, which is run once for each name.
    paint: Callable[[str, Callable[[], list[Any]]], list[DrawnPanel]]
    # Of the listings: "r" or "python".
    language: str
    # Whether alternative text may say what a figure shows, which for a student could be the answer.
    interprets: bool
    # That of every result, unless the template names another.
    method: Method

    @cached_property
    def listings(self) -> Any:
        """The macros that write listings in the course's language."""
        sources = self.blanks.builder.sources
        return environment(sources, autoescape=False).get_template(f"listings/{self.language}.j2").module


class View:
    """Something that a template can name. Templates cannot reach a name that starts with an underscore."""

    def __init__(self, subject: str, context: Context) -> None:
        """`subject` is such as "models.birds"."""
        self.name = subject.partition(".")[2]
        self._subject = subject
        self._context = context
        self._builder = context.blanks.builder

    def _caption(self, given: str | None, default: str) -> Content:
        """An author's caption is Markdown; a generated one is plain text."""
        return [Value.of(default)] if given is None else self._builder.inline(given)

    def _table(
        self, results: ResultTable, caption: str | None, id: str | None, blank: Any, tolerance: Tolerance
    ) -> Markup:
        _refuse_idle_tolerance(tolerance, blank)
        table = set_table(results, blank, tolerance, self._context.blanks)
        table.caption = self._caption(caption, results.caption)
        self._builder.numbered(table, id)
        has_results = results.stub < len(results.header)
        return self._builder.slot(table if has_results else Given([table]), block=True)

    def _printout(
        self, lines: list[Line], caption: str | None, id: str | None, blank: Any, tolerance: Tolerance
    ) -> Markup:
        _refuse_idle_tolerance(tolerance, blank)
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
        covariance: CovarianceName | None = None,
    ) -> Markup:
        """`interpret` says what a panel shows, given its topic. `plot` makes the figure interactive."""
        panels = self._context.draw(
            self._subject, f"{kind} narrow" if self._is_narrow(width) else kind, covariance
        )
        return self._builder.figure(self._images(panels, kind, width, interpret), caption, id, plot)

    def _is_narrow(self, width: float | None) -> bool:
        """A narrow figure is drawn again at that size, so that its lettering can still be read."""
        if width is not None and not (isinstance(width, int | float) and LEAST_WIDTH <= width <= 100):
            raise InputError(f"A figure's `width` is a percentage from {LEAST_WIDTH} to 100, not {width!r}.")
        return self._builder.in_columns or (width is not None and width <= NARROW)

    def _images(
        self, panels: list[DrawnPanel], kind: str, width: float | None, interpret: Callable[[str], str]
    ) -> list[Image]:
        is_narrow = self._is_narrow(width)
        images = []
        for panel in panels:
            interpretation = interpret(panel.topic) if self._context.interprets else ""
            image = Image(f"{panel.description} {interpretation}".strip(), panel.size, panel.svg)
            image.figure = kind
            if width:
                across = 1 if len(panels) == 1 or is_narrow else _PANELS_ACROSS[panel.size]
                image.width_percent = round(_ROW_FILL * float(width) / across, 1)
            images.append(image)
        return images

    def _code(self, steps: Sequence[str], allowed: Sequence[str], *arguments: Any) -> Markup:
        """Each step is a macro of the listings' template, which is called with `arguments`."""
        for step in steps:
            if step not in allowed:
                raise InputError(f"There is no listing '{step}' for this. {suggestion(str(step), allowed)}")
        macros = self._context.listings
        builder = self._builder
        pieces = [getattr(macros, step)(*arguments) for step in steps]
        if not builder.script:
            pieces.insert(0, macros.imports())
        code = reveal("\n\n".join(filter(None, map(_without_spare_lines, pieces))))
        if not builder.in_answer:
            builder.script.append(code)
        return builder.slot(Given([Listing(self._context.language, [Value(code)])]), block=True)


def _without_spare_lines(code: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", str(code)).strip()


def _refuse_idle_tolerance(tolerance: Tolerance, blank: Any) -> None:
    if tolerance is not None and not blank:
        raise InputError("`tolerance` is for a table with blanks. Add `blank`, or remove it.")


def revealed(value: Any) -> Any:
    """Return an option with the text in it as it was written, and no longer protected from Markdown."""
    if isinstance(value, str):
        return reveal(value)
    if isinstance(value, Mapping):
        return {revealed(key): revealed(item) for key, item in value.items()}
    return list(map(revealed, value)) if isinstance(value, list | tuple) else value


def choose(name: str, noun: str, options: Mapping[str, T]) -> T:
    """Return the option that a template named. `noun` says what it is, for the message if there is none."""
    if name not in options:
        raise InputError(f"There is no {noun} '{name}'. {suggestion(str(name), options)}")
    return options[name]


def call_kind(kind: str, noun: str, catalogue: object, /, *arguments: Any, **options: Any) -> Any:
    """Call the public method of a catalogue, such as `ModelTables`, that a template named."""
    methods = {name: getattr(catalogue, name) for name in dir(catalogue) if not name.startswith("_")}
    return choose(kind, noun, methods)(*arguments, **options)
