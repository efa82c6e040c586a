"""Run a document's template, as the student copy or as the key."""

from collections.abc import Mapping
from typing import Any

import jinja2

from fitsheet import formatting as fmt
from fitsheet.document.blanks import Blanks
from fitsheet.document.calculator import CALCULATOR
from fitsheet.document.choices import Choices
from fitsheet.document.numbering import settle
from fitsheet.document.outline import READY
from fitsheet.document.sandbox import located_errors, markdown_environment
from fitsheet.document.tables import Tables
from fitsheet.document.tree import Document, Given, Heading, Question, Space, Table, Value, find
from fitsheet.errors import InputError


class _Ready:
    """The ready-made questions. A file of them is compiled only if it is needed."""

    def __init__(self, jinja: jinja2.Environment, files: list[str]) -> None:
        self._jinja, self._files = jinja, files

    def __getattr__(self, name: str) -> Any:
        for file in self._files:
            if macro := vars(self._jinja.get_template(file).module).get(name):
                return macro
        raise AttributeError(name)

    def __dir__(self) -> list[str]:
        return [name for file in self._files for name in vars(self._jinja.get_template(file).module)]


def _refuse(problem: str) -> None:
    raise InputError(problem)


def compose(
    template: str, title: str | None, name: str, blanks: Blanks, names: Mapping[str, Any], has_cover: bool
) -> Document:
    """`names` is what the template may use besides the calls that build the document."""
    builder, total, tables = blanks.builder, Value(""), Tables(blanks)
    owners = (builder, blanks.questions, blanks, Choices(blanks.questions), tables)
    words = {word: getattr(owner, word) for owner in owners for word in owner.WORDS}
    own = {"key": builder.is_key, "refuse": _refuse, "total_points": builder.slot(Given([total]))}
    with located_errors(builder.sources):
        jinja = markdown_environment(builder.sources, {**CALCULATOR, **words, **names, **own}, builder.show)
        jinja.globals["ready"] = _Ready(jinja, [file for file in READY if file in builder.sources])
        body = builder.markdown.block(jinja.get_template(template).render())
        heading = body.pop(0) if body and isinstance(body[0], Heading) and body[0].level == 1 else None
        points = tables.fill_in_points(body)
        if has_cover and points and not any(each is tables.points for each in find(body, Table)):
            first = next(index for index, node in enumerate(body) if any(find([node], (Question, Heading))))
            body.insert(first, Given([tables.points]))
        document = Document(
            heading.body if isinstance(heading, Heading) and not title else [Value(title or name)],
            body,
            builder.is_key,
            points,
            script="\n\n".join(builder.script),
        )
        total.text = fmt.exact(points)
        settle(document, builder, builder.is_key or not any(find(body, Space)))
        builder.resolve_references([document])
    return document
