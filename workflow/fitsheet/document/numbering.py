"""What can be settled only in reading order: macros, and the numbers of equations and footnotes.

Those within an answer are counted apart, so that both copies number alike.
"""

import re
from collections.abc import Iterable, Iterator

from fitsheet.document import latex, maths
from fitsheet.document.builder import Builder
from fitsheet.document.sources import locate
from fitsheet.document.tree import Document, Footnote, Maths, Node, Solution, Text, Value
from fitsheet.errors import InputError, suggestion

_REFERENCE = re.compile(r"\\(eq)?ref\{([^{}]*)\}")


def _in_order(nodes: Iterable[Node], prefix: str = "") -> Iterator[tuple[Maths | Footnote, str]]:
    for node in nodes:
        if isinstance(node, Maths | Footnote):
            yield node, prefix
        if not isinstance(node, Text | Value):
            yield from _in_order(node.children, "A" if isinstance(node, Solution) else prefix)


def settle(document: Document, builder: Builder, is_whole: bool) -> None:
    """A copy that `is_whole` has run every block of the template."""
    macros, seen, notes, used = latex.Macros(), set(), builder.markdown.notes, dict[str, str]()
    formulas: list[tuple[Maths, list[latex.Row], str]] = []
    for node, prefix in _in_order([document]):
        if id(node) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, Footnote):
            if node.id not in notes:
                problem = f"The footnote '{node.id}' has no text. Add a line that starts with [^{node.id}]:"
                raise InputError(problem, locate(builder.sources, f"[^{node.id}]"))
            if node.id not in used:
                used[node.id], node.body = _next(builder, "footnote", prefix), notes[node.id]
            node.label = used[node.id]
            continue
        try:
            rows, layout = latex.rows_of(latex.simplified(macros.expand(node.tex)), node.display)
        except InputError as error:
            raise _unreadable(node, error, builder) from None
        for row in (row for row in rows if row.is_numbered):
            row.tag = row.tag or f"({_next(builder, 'equation', prefix)})"
            try:
                builder.name(row.label, row.tag)
            except InputError as error:
                raise error.at(locate(builder.sources, node.source)) from None
        formulas.append((node, rows, layout))
    for id_ in sorted(notes.keys() - used.keys()) if is_whole else ():
        problem = f"Nothing refers to the footnote '{id_}'. Write [^{id_}] in the text, or remove it."
        raise InputError(problem, locate(builder.sources, f"[^{id_}]:"))
    for node, rows, layout in formulas:
        try:
            _parse(node, rows, layout, builder.targets)
        except InputError as error:
            raise _unreadable(node, error, builder) from None


def _next(builder: Builder, kind: str, prefix: str) -> str:
    builder.counts[prefix + kind] += 1
    return f"{prefix}{builder.counts[prefix + kind]}"


def _parse(node: Maths, rows: list[latex.Row], layout: str, targets: dict[str, str]) -> None:
    def cited(match: re.Match[str]) -> str:
        if match[2] not in targets:
            raise InputError(
                f"nothing has the label '{match[2]}'. {suggestion(match[2], targets).rstrip('.')}"
            )
        return rf"\text{{{targets[match[2]] if match[1] else targets[match[2]].strip('()')}}}"

    node.numbers = [re.sub(r"\\text\{(.*?)\}|[{}\\]", r"\1", row.tag) for row in rows if row.tag]
    lines = [row.tex.strip() for row in rows]
    if len(rows) > 1 and node.numbers:
        # Each number stands in a last column, whatever its row's own columns.
        lines = lines if layout == "aligned" else [f"& {line}" for line in lines]
        columns = [len(re.findall(r"(?<!\\)&", re.sub(r"(?s)\\begin.*\\end", "", line))) for line in lines]
        numbers, last, layout = iter(node.numbers), max(columns) // 2 * 2 + 2, "aligned"
        lines = [
            rf"{line} {'&' * (last - count)} \qquad\text{{{next(numbers)}}}" if row.tag else line
            for line, count, row in zip(lines, columns, rows, strict=True)
        ]
    tex = _REFERENCE.sub(cited, r" \\ ".join(lines))
    node.tex, node.has_rows = rf"\begin{{{layout}}} {tex} \end{{{layout}}}" if layout else tex, len(rows) > 1
    node.mathml = maths.mathml(node.tex, node.display) if node.tex else ""


def _unreadable(node: Maths, error: InputError, builder: Builder) -> InputError:
    return maths.unreadable(
        maths.with_values(node.source), error.message, locate(builder.sources, node.source)
    )
