"""What a key asks for and what each thing is worth, and the spreadsheet of a class's answers."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from string import ascii_uppercase

from fitsheet import formatting as fmt
from fitsheet.document.tree import Blank, Choice, Document, Node, Part, Question, find, plain

COLUMNS = ("id", "name", "question", "item", "answer", "tolerance", "unit", "points", "common_mistakes")


@dataclass(frozen=True)
class Task:
    """A question or part, without any parts of its own. The blanks that a machine marks share its points."""

    number: str
    points: Fraction
    marked: list[Blank | Choice]

    @property
    def share(self) -> Fraction:
        return self.points / (len(self.marked) or 1)


def own_nodes(holder: Node) -> Iterator[Node]:
    """What lies within a node but in no question or part inside it."""
    for child in holder.children:
        if not isinstance(child, Question | Part):
            yield child
            yield from own_nodes(child)


def tasks(document: Document) -> dict[str, Task]:
    """By number. Whatever lies outside every question has none."""
    found = {"": Task("", Fraction(0), _marked(document))}
    for question in find(document.body, Question):
        parts = list(find(question.body, Part))
        points = {part.number: Fraction(str(part.points)) for part in parts}
        if not any(points.values()):
            # Points that only the question states are spread evenly.
            sharing = [*points, question.number] if _marked(question) or not parts else points
            points = dict.fromkeys(sharing, Fraction(str(question.points)) / len(sharing))
        holders: list[Question | Part] = [question, *parts]
        for holder in holders:
            number = holder.number
            found[number] = Task(number, points.get(number, Fraction(0)), _marked(holder))
    return found


def _marked(holder: Node) -> list[Blank | Choice]:
    return [
        node
        for node in own_nodes(holder)
        if isinstance(node, Choice) or (isinstance(node, Blank) and node.kind != "written")
    ]


def answer_rows(key: Document) -> list[dict[str, str]]:
    rows = {}
    for task in tasks(key).values():
        for item in task.marked:
            row = {"question": task.number, "points": fmt.plain(round(float(task.share), 4))}
            if isinstance(item, Choice):
                row |= {"item": "Choice", "answer": ascii_uppercase[item.correct or 0]}
            else:
                row |= {
                    "item": item.label or f"Blank {item.index}",
                    "answer": plain(item.answer),
                    "unit": item.unit,
                }
            if isinstance(item, Blank) and item.kind == "numeric":
                mistakes = "; ".join(f"{name}: {fmt.plain(value)}" for name, value in item.mistakes.items())
                row |= {
                    "answer": fmt.plain(item.value),
                    "tolerance": fmt.plain(item.tolerance),
                    "common_mistakes": mistakes,
                }
            rows[item.index] = row
    return [rows[index] for index in sorted(rows)]


def answers_csv(rows: Iterable[Mapping[str, str]]) -> str:
    writer = csv.DictWriter(stream := io.StringIO(), COLUMNS, lineterminator="\n")
    writer.writeheader()
    writer.writerows({column: fmt.inert(text) for column, text in row.items()} for row in rows)
    return stream.getvalue()
