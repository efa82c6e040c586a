"""Run a document's template, as the student copy or as the key."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import jinja2

from fitsheet import formatting as fmt
from fitsheet.document.blanks import Blanks
from fitsheet.document.calculator import CALCULATOR
from fitsheet.document.choices import Choices
from fitsheet.document.instruction import Instruction
from fitsheet.document.item_ids import name_by_place, refuse_repeated_ids
from fitsheet.document.numbering import finish_formulas_and_notes
from fitsheet.document.sandbox import markdown_environment
from fitsheet.document.sources import READY_MADE, Sources
from fitsheet.document.tables import Tables
from fitsheet.document.template_errors import located_errors
from fitsheet.document.tree import (
    Content,
    Document,
    Footnote,
    Given,
    Heading,
    Question,
    Space,
    Table,
    Value,
    find,
)
from fitsheet.errors import InputError


class _ReadyMade:
    """A template's `ready`: the ready-made questions. A file of them is compiled only if it is needed."""

    def __init__(self, jinja: jinja2.Environment, sources: Sources) -> None:
        self._jinja = jinja
        self._files = {file: sources[file].text for file in READY_MADE if file in sources}

    def __getattr__(self, name: str) -> Any:
        for file, text in self._files.items():
            macro = self._exports(file).get(name) if re.search(rf"(macro|set)\s+{name}\b", text) else None
            if macro:
                return macro
        raise AttributeError(name)

    def __dir__(self) -> list[str]:
        return [name for file in self._files for name in self._exports(file)]

    def _exports(self, file: str) -> dict[str, Any]:
        return vars(self._jinja.get_template(file).module)


def _refuse(problem: str) -> None:
    raise InputError(problem)


def compose(
    template: str,
    title: str | None,
    name: str,
    blanks: Blanks,
    names: Mapping[str, Any],
    has_cover: bool,
    uses_r: bool = True,
) -> Document:
    """Run a template, and return its tree.

    The document's title is `title`, or else the template's opening heading, or else `name`. `names` is what
    the template may use besides the calls that build the document. A document that `has_cover` gets a table
    of points, unless it has placed one itself. Its students may copy R's output if the course `uses_r`.
    """
    builder = blanks.builder
    tables = Tables(blanks)
    instruction = Instruction(builder, uses_r)
    # A template may print the total before the questions that make it up.
    total_points = Value("")
    template_globals = {
        **CALCULATOR,
        **_building_calls(blanks, tables, instruction),
        **names,
        "key": builder.is_key,
        "refuse": _refuse,
        "total_points": builder.slot(Given([total_points])),
    }
    with located_errors(builder.sources):
        jinja = markdown_environment(builder.sources, template_globals, builder.show)
        jinja.globals["ready"] = _ReadyMade(jinja, builder.sources)
        body = builder.markdown.block(jinja.get_template(template).render())

        heading = _pop_opening_heading(body)
        shown_title: Content = heading.body if heading and not title else [Value(title or name)]
        places: Counter[str] = Counter()
        name_by_place(body, places)
        if not blanks.questions.takes_all:
            refuse_repeated_ids(body)
        blanks.questions.drop_items(body)

        points = tables.fill_in_points(body)
        total_points.text = fmt.exact(points)
        if has_cover and points:
            _place_points_table(body, tables.points)

        document = Document(shown_title, body, builder.is_key, points, script="\n\n".join(builder.script))
        # In a student's copy, a space stands where an answer block was skipped.
        ran_every_block = builder.is_key or not any(find(body, Space))
        finish_formulas_and_notes(document, builder, ran_every_block)
        # Only now do the footnotes hold their text, and any blanks in it.
        notes = [node for note in find(body, Footnote) for node in note.body]
        name_by_place(notes, places)
        if notes and not blanks.questions.takes_all:
            refuse_repeated_ids(body)
        builder.resolve_references([document])
        instruction.state(blanks.answers.finish(document), body)
    return document


def _building_calls(blanks: Blanks, tables: Tables, instruction: Instruction) -> dict[str, Any]:
    """The methods that add to the document. Each class lists in WORDS those that a template may call."""
    owners = (
        blanks.builder,
        blanks.questions,
        blanks,
        Choices(blanks.questions, blanks.answers),
        tables,
        instruction,
    )
    return {word: getattr(owner, word) for owner in owners for word in owner.WORDS}


def _pop_opening_heading(body: Content) -> Heading | None:
    first = body[0] if body else None
    if isinstance(first, Heading) and first.level == 1:
        del body[0]
        return first
    return None


def _place_points_table(body: Content, points_table: Table) -> None:
    """Put it above the first question or heading, unless the author has placed it."""
    if any(table is points_table for table in find(body, Table)):
        return
    position = next(index for index, node in enumerate(body) if any(find([node], (Question, Heading))))
    body.insert(position, Given([points_table]))
