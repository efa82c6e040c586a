"""Run a document's template, as the student copy or as the key."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from fitsheet import formatting as fmt
from fitsheet.render.draft import Draft
from fitsheet.render.questions import Questions
from fitsheet.render.sandbox import Record, as_text, environment, located_errors
from fitsheet.render.sheet import Sheet
from fitsheet.render.studio import Draw, Studio
from fitsheet.render.text import protect

READY = "ready.md.j2"


def _numeric(write: Callable[..., str]) -> Callable[..., str]:
    def apply(value: Any, *arguments: Any, **options: Any) -> str:
        return protect(write(None if value is None else float(value), *arguments, **options))

    return apply


FILTERS: dict[str, Callable[..., str]] = {
    "number": _numeric(fmt.number),
    "exact": _numeric(fmt.exact),
    "percent": _numeric(fmt.percent),
    "p": _numeric(fmt.p_statement),
    "signed": _numeric(lambda value: f"({fmt.number(value)})" if value < 0 else fmt.number(value)),
    "series": lambda items, conjunction="and": fmt.series(map(as_text, items), conjunction),
    "sentence": lambda text: fmt.sentence_case(str(text)),
}


def compose(
    settings: Mapping[str, Any],
    is_key: bool,
    interprets: bool,
    draw: Draw,
    views: Callable[[Studio], dict[str, Any]],
) -> Draft:
    sources, course = settings["sources"], settings["course"]
    with located_errors(sources):
        sheet = Sheet(sources, settings["images"], is_key)
        questions = Questions(sheet)

        @cache
        def listings() -> Any:
            code = environment(sources, {}, markdown=False)
            code.autoescape = False
            return code.get_template(f"listings/{course['code']}.j2").module

        studio = Studio(sheet, questions, draw, course["code"], listings, interprets)
        about = Record(
            title=protect(course["title"]),
            term=protect(course["term"]),
            code={"r": "R", "python": "Python"}[course["code"]],
        )
        names = sheet.vocabulary() | questions.vocabulary() | views(studio) | {"course": about, "key": is_key}
        names["total_points"] = total = sheet.add("given", "", block=False)
        jinja = environment(sources, names, markdown=True)
        jinja.filters.update(FILTERS)
        if READY in sources:
            jinja.globals["ready"] = jinja.get_template(READY).module
        draft = sheet.draft
        body = str(sheet.typeset.block(jinja.get_template(settings["template"]).render()))
        heading = re.match(r"\s*<h1>(.*?)</h1>", body, re.DOTALL)
        draft.body = body[heading.end() :] if heading else body
        if settings["title"]:
            draft.title = protect(settings["title"])
        else:
            draft.title = heading[1] if heading else protect(settings["name"])
        draft.script = "\n\n".join(studio.script)
        for node in draft.find("given", within=total):
            node.html = fmt.exact(draft.points)
        sheet.resolve_references()
    return draft
