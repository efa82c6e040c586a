"""Run a document's template, as the student copy or as the key."""

from collections.abc import Mapping
from typing import Any

from fitsheet import formatting as fmt
from fitsheet.document.outline import READY
from fitsheet.document.questions import Questions
from fitsheet.document.sandbox import located_errors, markdown_environment
from fitsheet.document.tree import Document, Given, Heading, Value


def compose(
    template: str, title: str | None, name: str, questions: Questions, names: Mapping[str, Any]
) -> Document:
    """`names` is what the template may use besides the calls that build the document."""
    builder, total = questions.builder, Value("")
    own = {"key": builder.is_key, "total_points": builder.slot(Given([total]))}
    with located_errors(builder.sources):
        jinja = markdown_environment(
            builder.sources, {**builder.vocabulary(), **questions.vocabulary(), **names, **own}, builder.show
        )
        if READY in builder.sources:
            jinja.globals["ready"] = jinja.get_template(READY).module
        body = builder.markdown.block(jinja.get_template(template).render())
        heading = body.pop(0) if body and isinstance(body[0], Heading) and body[0].level == 1 else None
        document = Document(
            heading.body if isinstance(heading, Heading) and not title else [Value(title or name)],
            body,
            builder.is_key,
            round(questions.points, 9),
            script="\n\n".join(builder.script),
        )
        total.text = fmt.exact(document.points)
        builder.resolve_references([document])
    return document
