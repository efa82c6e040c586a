"""What a key asks for, and what each thing is worth. The banks and answers.csv share these rules."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

from fitsheet.document.tree import (
    Blank,
    Choice,
    Content,
    Document,
    Node,
    Paragraph,
    Part,
    Question,
    Solution,
    Space,
    Text,
    find,
)


@dataclass(frozen=True)
class Task:
    """A part, or what a question asks outside its parts."""

    number: str
    points: Fraction
    # The blanks and choices that a machine can mark.
    items: list[Blank | Choice]
    # The points that its answer blocks claim.
    set_aside: Fraction = Fraction(0)

    @property
    def points_for_writing(self) -> Fraction:
        """The points that a person gives."""
        return self.set_aside if self.items else self.points

    @property
    def points_per_item(self) -> Fraction:
        """The points of each blank or choice."""
        if not self.items:
            return Fraction(0)
        return (self.points - self.points_for_writing) / len(self.items)


def tasks(document: Document) -> dict[str, Task]:
    """Return a document's tasks by number. The empty number is for whatever lies outside every question."""
    by_number = {"": Task("", Fraction(0), _machine_marked(document))}
    for question in find(document.body, Question):
        parts = list(find(question.body, Part))
        points = _divide_points(question, parts)
        holders: list[Question | Part] = [question, *parts]
        for holder in holders:
            answers = [node for node in own_nodes(holder) if isinstance(node, Solution | Space)]
            by_number[holder.number] = Task(
                holder.number,
                points.get(holder.number, Fraction(0)),
                _machine_marked(holder),
                set_aside=sum((_exact(answer.points) for answer in answers), Fraction(0)),
            )
    return by_number


def _divide_points(question: Question, parts: list[Part]) -> dict[str, Fraction]:
    """Points that only the question states are spread evenly over the tasks in it."""
    if question.shares:
        return {number: Fraction(share) for number, share in question.shares.items()}
    if any(part.points for part in parts):
        return {part.number: _exact(part.points) for part in parts}
    numbers = list(dict.fromkeys(part.number for part in parts))
    if not parts or _machine_marked(question):
        numbers.append(question.number)
    return dict.fromkeys(numbers, _exact(question.points) / len(numbers))


def _exact(points: float) -> Fraction:
    """The number as it was typed, so that 0.1 is a tenth."""
    return Fraction(str(points))


def round_points(points: Iterable[Fraction], decimals: int) -> Iterator[float]:
    """Round each of several amounts so that they still add up, by rounding their running total."""
    total = Fraction(0)
    for amount in points:
        yield float(round(total + amount, decimals) - round(total, decimals))
        total += amount


def own_nodes(holder: Node) -> Iterator[Node]:
    """Yield what lies within a node but in no question or part inside it."""
    for child in holder.children:
        if not isinstance(child, Question | Part):
            yield child
            yield from own_nodes(child)


def _machine_marked(holder: Node) -> list[Blank | Choice]:
    return [node for node in own_nodes(holder) if isinstance(node, Blank | Choice) and node.kind != "written"]


def is_for_writing(node: Node) -> bool:
    """Whether a node of a student's copy asks for something that a person must mark."""
    if isinstance(node, Space):
        return node.lines > 0
    return isinstance(node, Blank) and node.kind == "written"


def worked_answer(key: Document, number: str) -> Content:
    """Return what belongs in a task's written blanks, followed by its answer blocks."""
    answer: Content = []
    for blank in find(key.body, Blank):
        if blank.kind == "written" and blank.number == number:
            label = f"{blank.label}: " if blank.label else ""
            answer.append(Paragraph([Text(label), *blank.answer]))
    for solution in find(key.body, Solution):
        if solution.number == number:
            answer += solution.body
    return answer
