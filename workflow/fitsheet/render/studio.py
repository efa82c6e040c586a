"""What the views of models, comparisons and simulations share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import jinja2
from markupsafe import Markup

from fitsheet.errors import InputError, suggestion
from fitsheet.render.listings import tidy_code
from fitsheet.render.markup import highlight
from fitsheet.render.questions import Questions
from fitsheet.render.sheet import Sheet
from fitsheet.render.tables import Answer, Table
from fitsheet.render.text import protect, reveal

# Draws a subject's figure, or fetches it from the cache: (subject, kind) to its panels.
Draw = Callable[[str, str], list[dict[str, str]]]


@dataclass
class Studio:
    """What every view needs to put something on the sheet."""

    sheet: Sheet
    questions: Questions
    draw: Draw
    language: str
    listings: Callable[[], jinja2.environment.TemplateModule]
    # Whether alternative text may say what a figure shows, which for a student could be the answer.
    interprets: bool
    script: list[str] = field(default_factory=list)

    def table(
        self, table: Table, caption: str | None, id: str | None, blank: bool, kind: str = "table"
    ) -> Markup:
        def cell(content: Any) -> Markup:
            if not (isinstance(content, Answer) and blank):
                return Markup(protect(content.text if isinstance(content, Answer) else content))
            if content.value is None:
                return self.questions.blank(protect(content.text))
            return self.questions.blank(
                content.value,
                len(content.text.rstrip("%").partition(".")[2].split("\u00a0")[0]),
                shown=content.text,
            )

        rows = [[cell(content) for content in row] for row in table.rows]
        # A note may give away a verdict.
        note = "" if blank and not self.sheet.draft.is_key else protect(table.note)
        table = replace(table, header=[protect(title) for title in table.header], rows=rows, note=note)
        return self.sheet.set_table(
            replace(table, caption=self.sheet.caption(caption, table.caption)), id, kind
        )

    def panels(self, subject: str, kind: str, interpret: Callable[[str], str]) -> str:
        slots = []
        for panel in self.draw(subject, kind):
            alt = f"{panel['description']} {interpret(panel['topic']) if self.interprets else ''}".strip()
            picture = {key: panel[key] for key in ("svg", "uri", "size") if key in panel}
            slots.append(self.sheet.draft.add("image", "", False, alt=protect(alt), **picture))
        return "".join(slots)

    def code(self, steps: Sequence[str], allowed: Sequence[str], *arguments: Any) -> Markup:
        for step in steps:
            if step not in allowed:
                raise InputError(f"There is no listing '{step}' for this. {suggestion(str(step), allowed)}")
        module: Any = self.listings()
        pieces = [tidy_code(str(getattr(module, step)(*arguments))) for step in steps]
        if not self.script:
            pieces.insert(0, tidy_code(str(module.imports())))
        code = reveal("\n\n".join(filter(None, pieces)))
        self.script += [] if self.sheet.in_answer else [code]
        return self.sheet.add("given", highlight(code, self.language))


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
