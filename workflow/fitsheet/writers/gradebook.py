"""What a key asks for and what each thing is worth, and the spreadsheet of a class's answers."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from string import ascii_uppercase

from fitsheet import formatting as fmt
from fitsheet.document.tree import (
    Blank,
    Block,
    Choice,
    Content,
    Document,
    Image,
    Node,
    Part,
    Question,
    Solution,
    Space,
    Text,
    find,
    plain,
)

COLUMNS = (
    "id",
    "name",
    "question",
    "item",
    "answer",
    "tolerance",
    "unit",
    "points",
    "common_mistakes",
    "also_accept",
)
WRITTEN = "Written answer"


@dataclass(frozen=True)
class Task:
    """A question or part, without any parts of its own."""

    number: str
    points: Fraction
    marked: list[Blank | Choice]
    set_aside: Fraction = Fraction(0)

    @property
    def writing(self) -> Fraction:
        """The points that a person gives."""
        return self.set_aside if self.marked else self.points

    @property
    def share(self) -> Fraction:
        """The points of each blank or choice."""
        return (self.points - self.writing) / (len(self.marked) or 1)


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
            set_aside = sum(
                (Fraction(str(each.points)) for each in own_nodes(holder) if isinstance(each, Solution)),
                Fraction(0),
            )
            found[number] = Task(number, points.get(number, Fraction(0)), _marked(holder), set_aside)
    return found


def _marked(holder: Node) -> list[Blank | Choice]:
    return [
        node
        for node in own_nodes(holder)
        if isinstance(node, Choice) or (isinstance(node, Blank) and node.kind != "written")
    ]


def is_for_writing(node: Node) -> bool:
    return (isinstance(node, Space) and node.lines > 0) or (
        isinstance(node, Blank) and node.kind == "written"
    )


def solution(key: Document, number: str) -> Content:
    """A task's worked answer, with what belongs in its written blanks."""
    filled = [
        Block("p", [Text(f"{blank.label}: " if blank.label else ""), *blank.answer])
        for blank in find(key.body, Blank)
        if blank.kind == "written" and blank.number == number
    ]
    blocks = (each for each in find(key.body, Solution) if each.number == number)
    return [*filled, *(node for block in blocks for node in block.body)]


def _row(item: Blank | Choice) -> dict[str, str]:
    if isinstance(item, Choice):
        words = [
            plain(item.options[each]) if item.kind == "true_false" else ascii_uppercase[each]
            for each in item.correct
        ]
        return {
            "item": plain(item.prompt) or ("Select all" if item.kind == "all" else "Choice"),
            "answer": ", ".join(words),
        }
    row = {"item": item.label or f"Blank {item.index}", "unit": item.unit}
    if item.kind != "numeric":
        return row | {"answer": plain(item.answer), "also_accept": "; ".join(item.synonyms)}
    return row | {
        "answer": fmt.plain(item.value),
        "tolerance": fmt.plain(item.tolerance),
        "common_mistakes": "; ".join(f"{name}: {fmt.plain(value)}" for name, value in item.mistakes.items()),
        "also_accept": "; ".join(f"from {fmt.plain(low)} to {fmt.plain(high)}" for low, high in item.also),
    }


def answer_rows(key: Document, with_written: bool = False) -> list[dict[str, str]]:
    """With the written answers, their points add up to the sheet's."""
    rows, total, place = [], Fraction(0), 0
    for task in tasks(key).values():
        shares = [(item.index, _row(item), task.share) for item in task.marked]
        place = max([place, *(index for index, *_ in shares if task.number)])
        if (
            with_written
            and task.number
            and (task.writing or (not task.marked and solution(key, task.number)))
        ):
            words = " ".join(plain(solution(key, task.number), (Image,)).split("\n"))
            shares.append((place, {"item": WRITTEN, "answer": words}, task.writing))
        for index, row, share in shares:
            points, total = round(total + share, 4) - round(total, 4), total + share
            rows.append((index, row | {"question": task.number, "points": fmt.plain(float(points))}))
    return [row for _, row in sorted(rows, key=lambda pair: pair[0])]


def answers_csv(rows: Iterable[Mapping[str, str]]) -> str:
    writer = csv.DictWriter(stream := io.StringIO(), COLUMNS, lineterminator="\n")
    writer.writeheader()
    writer.writerows({column: fmt.inert(text) for column, text in row.items()} for row in rows)
    return stream.getvalue()
