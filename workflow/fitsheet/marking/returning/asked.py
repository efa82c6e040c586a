"""What a key asks, in the words that feedback and the instructor's pages use for it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from fitsheet import formatting as fmt
from fitsheet.document import tree
from fitsheet.document.item_ids import ENDS_OF_AN_INTERVAL
from fitsheet.document.layout import question_of
from fitsheet.document.tree import AnswerLine, Blank, Choice, Content, Text, find
from fitsheet.record.papers import WRITTEN
from fitsheet.writers import items
from fitsheet.writers.marking_notes import accepted_text
from fitsheet.writers.rules import text_rule


@dataclass(frozen=True)
class Asked:
    """One item of a key."""

    id: str
    # The number of its question or part, which is empty outside any.
    number: str
    # With its formulas, which a mark's own label has only as text.
    label: Content
    # The writing that a question asks for has none.
    node: Blank | Choice | None

    @property
    def is_written(self) -> bool:
        """Whether only a person can mark it."""
        return self.node is None or self.node.kind == WRITTEN

    @property
    def has_own_label(self) -> bool:
        """Writing and a bare list of options have none, and go by their question."""
        return isinstance(self.node, Blank) or bool(self.node and self.node.prompt)

    @property
    def answer(self) -> Content:
        """The right answer, with its unit. A written one has a model answer instead."""
        if isinstance(self.node, Choice):
            return [Text(items.choice_answer(self.node))]
        if self.node is None:
            return []
        unit = self.node.unit
        if unit in fmt.CURRENCIES:
            return [Text(fmt.CURRENCIES[unit]), *self.node.answer]
        return [*self.node.answer, Text(f" {unit}" if unit else "")]

    @property
    def accepted(self) -> str:
        """What else is right: a range of numbers, or other wordings. It is empty if nothing is."""
        if not isinstance(self.node, Blank) or self.is_written:
            return ""
        if self.node.kind == "numeric":
            return accepted_text(self.node)
        return fmt.series((f"“{wording}”" for wording in text_rule(self.node).wordings[1:]), "or")


def asked_by(key: tree.Document) -> dict[str, Asked]:
    """Return a key's items by id, in the order of the paper."""
    labels: dict[str, Content] = {}
    unlabelled: Counter[str] = Counter()
    for node in find(key.body, (AnswerLine, Blank, Choice)):
        if isinstance(node, Choice):
            labels[node.item_id] = node.prompt
        elif isinstance(node, Blank):
            # A sheet prints no name for it, so a student can only count along its question.
            if not node.label and node.kind != WRITTEN:
                unlabelled[node.number] += 1
                labels[node.item_id] = [Text(f"Blank {unlabelled[node.number]}")]
        elif len(node.blanks) == 1:
            labels[node.blanks[0].item_id] = node.label
        else:
            for blank, end in zip(node.blanks, ENDS_OF_AN_INTERVAL, strict=True):
                labels[blank.item_id] = [*node.label, Text(f", {end} limit")]
    return {
        item.id: Asked(item.id, item.question, labels.get(item.id) or [Text(item.label)], item.node)
        for item in items.items(key)
    }


def as_printed(number: str) -> str:
    """Return the number of a question or part as a paper prints it, such as "3" or "3(b)"."""
    return f"{number[:-1]}({number[-1]})" if question_of(number) else number


def questions_text(numbers: Iterable[str]) -> str:
    """Name some questions or parts, each once, as in "questions 2 and 3(b)"."""
    distinct = list(dict.fromkeys(map(as_printed, numbers)))
    return f"{'question' if len(distinct) == 1 else 'questions'} {fmt.series(distinct)}"


def score_text(points: float, out_of: float) -> str:
    """Return "2 of 3 points" or the like, with the digits that grades.csv has."""
    return f"{fmt.plain(points)} of {fmt.count(out_of, 'point')}"
