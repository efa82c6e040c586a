"""Finish what depends on reading order: LaTeX macros, and the numbers of equations and footnotes.

Those within an answer are counted apart, as A1, A2 and so on, so that both copies number the rest alike.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fitsheet.document import latex, maths
from fitsheet.document.builder import Builder
from fitsheet.document.sources import Sources, locate
from fitsheet.document.text import reveal
from fitsheet.document.tree import Document, Footnote, Maths, Node, Reference, Solution, Text, Value
from fitsheet.errors import InputError

ANSWER_PREFIX = "A"
# How many characters of a formula a message quotes.
MAX_QUOTED = 200
_MENTION = re.compile(r"\[\^([\w-]+)\](?!:)")
_LABEL_OF_A_PART = re.compile(r"(Question \d+)([a-z])")


class _Formula(NamedTuple):
    node: Maths
    rows: list[latex.Row]
    # The environment that lays out its rows, if they need one.
    layout: str


def finish_formulas_and_notes(document: Document, builder: Builder, ran_every_block: bool) -> None:
    """Number the footnotes and equations, and give each formula its final LaTeX.

    A footnote that nothing mentions is an error only if the template `ran_every_block`, since a student's
    copy skips the answers.
    """
    macros = latex.Macros()
    note_labels: dict[str, str] = {}
    formulas: list[_Formula] = []
    # One node can stand in several places, as the options of a matching question do.
    seen = set()
    for node, prefix in _in_reading_order([document]):
        if id(node) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, Footnote):
            _number_footnote(node, prefix, note_labels, builder)
        else:
            formulas.append(_number_formula(node, prefix, macros, builder))

    # An inline note, whose id starts with a space, is its own mention. A pool may have left it out.
    written_apart = {note_id for note_id in builder.markdown.notes if not note_id.startswith(" ")}
    unmentioned = written_apart - note_labels.keys()
    if builder.left_out:
        unmentioned -= _typed_mentions(builder.sources)
    if unmentioned and ran_every_block:
        note_id = min(unmentioned)
        problem = f"Nothing refers to the footnote '{note_id}'. Write [^{note_id}] in the text, or remove it."
        raise InputError(problem, locate(builder.sources, f"[^{note_id}]:"))

    # A formula may refer to a later one, so this waits until all have their numbers.
    for formula in formulas:
        try:
            _finish_formula(formula, builder)
        except InputError as error:
            raise _cannot_typeset(formula.node, error.message, builder.sources) from None


def reference_wording(reference: Reference) -> str:
    """Return a reference's words, with a part named as its own heading is: "Question 3(e)".

    Its label stays "Question 3e", since links and the record of an issued paper go by that.
    """
    part = _LABEL_OF_A_PART.fullmatch(reference.label)
    if part and not reference.is_to_heading:
        return f"{part[1]}({part[2]})"
    return reference.wording


def _typed_mentions(sources: Sources) -> set[str]:
    """The ids of the footnotes that any passage mentions, even one for the notes or the slides alone."""
    return {id for source in sources.values() for id in _MENTION.findall(source.text)}


def _in_reading_order(nodes: Iterable[Node], prefix: str = "") -> Iterator[tuple[Maths | Footnote, str]]:
    """Yield each formula and footnote with the prefix of its number.

    A node's children are read after it is yielded, so they include the text that a footnote is then given.
    """
    for node in nodes:
        if isinstance(node, Maths | Footnote):
            yield node, prefix
        if not isinstance(node, Text | Value):
            yield from _in_reading_order(
                node.children, ANSWER_PREFIX if isinstance(node, Solution) else prefix
            )


def _next_number(builder: Builder, kind: str, prefix: str) -> str:
    builder.counts[prefix + kind] += 1
    return f"{prefix}{builder.counts[prefix + kind]}"


def _number_footnote(node: Footnote, prefix: str, labels: dict[str, str], builder: Builder) -> None:
    notes = builder.markdown.notes
    if node.id not in notes:
        problem = f"The footnote '{node.id}' has no text. Add a line that starts with [^{node.id}]:"
        raise InputError(problem, locate(builder.sources, f"[^{node.id}]"))
    if node.id not in labels:
        labels[node.id] = _next_number(builder, "footnote", prefix)
        node.body = notes[node.id]
    node.label = labels[node.id]


def _number_formula(node: Maths, prefix: str, macros: latex.Macros, builder: Builder) -> _Formula:
    try:
        rows, layout = latex.split_rows(latex.simplify(macros.expand(node.tex)), node.display)
    except InputError as error:
        raise _cannot_typeset(node, error.message, builder.sources) from None
    for row in rows:
        if not row.is_numbered:
            continue
        if not row.tag:
            row.tag = f"({_next_number(builder, 'equation', prefix)})"
        try:
            builder.add_target(row.label, row.tag)
        except InputError as error:
            raise error.at(locate(builder.sources, node.source)) from None
    return _Formula(node, rows, layout)


def _finish_formula(formula: _Formula, builder: Builder) -> None:
    node, rows, layout = formula
    node.numbers = [_without_commands(row.tag) for row in rows if row.tag]
    node.has_rows = len(rows) > 1
    if node.has_rows and node.numbers:
        lines = _numbered_lines(formula)
        layout = "aligned"
    else:
        lines = [row.tex.strip() for row in rows]
    node.tex = _resolve_references(r" \\ ".join(lines), builder)
    if layout:
        node.tex = rf"\begin{{{layout}}} {node.tex} \end{{{layout}}}"
    if node.tex:
        maths.check(node.tex, node.display)


def _without_commands(tag: str) -> str:
    return re.sub(r"\\text\{(.*?)\}|[{}\\]", r"\1", tag)


def _numbered_lines(formula: _Formula) -> list[str]:
    """Return the rows for an aligned environment, with each number in a last column."""
    lines = [row.tex.strip() for row in formula.rows]
    if formula.layout != "aligned":
        lines = [f"& {line}" for line in lines]
    tab_counts = [_count_tabs(line) for line in lines]
    # The columns of aligned come in pairs, and the numbers start a new pair.
    tabs_before_number = max(tab_counts) // 2 * 2 + 2
    numbers = iter(formula.node.numbers)
    for index, row in enumerate(formula.rows):
        if row.tag:
            padding = "&" * (tabs_before_number - tab_counts[index])
            lines[index] += rf" {padding} \qquad\text{{{next(numbers)}}}"
    return lines


def _count_tabs(line: str) -> int:
    """Count the alignment signs, &, that lie outside any inner environment."""
    outer = re.sub(r"(?s)\\begin.*\\end", "", line)
    return len(re.findall(r"(?<!\\)&", outer))


def _resolve_references(tex: str, builder: Builder) -> str:
    targets = builder.targets

    def resolve(reference: re.Match[str]) -> str:
        label = reference["label"]
        if label not in targets:
            raise InputError(
                f"nothing has the label '{label}'. {builder.advice_on_target(label).rstrip('.')}"
            )
        number = targets[label] if reference["with_brackets"] else targets[label].strip("()")
        return rf"\text{{{number}}}"

    return maths.REFERENCE.sub(resolve, tex)


def _cannot_typeset(node: Maths, reason: str, sources: Sources) -> InputError:
    formula = reveal(maths.with_values(node.source))
    if len(formula) > MAX_QUOTED:
        formula = f"{formula[:MAX_QUOTED]}…"
    message = f"Cannot typeset the formula '{formula}': {reason}."
    offers_a_fix = ". " in reason
    if not offers_a_fix:
        message += " Correct it, or write \\$ for a dollar sign."
    return InputError(message, locate(sources, node.source))
