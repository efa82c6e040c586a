"""List everything in a key that is marked: each blank, each choice and each written answer."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from fitsheet.document.item_ids import written_id
from fitsheet.document.tasks import round_points, tasks, worked_answer
from fitsheet.document.tree import Blank, Choice, Document, Image, find, plain
from fitsheet.writers.rules import letters

WRITTEN = "Written answer"
POINTS_DECIMALS = 4


@dataclass(frozen=True)
class Item:
    """One thing that earns points."""

    id: str
    # The number of its question or part, which is empty outside any.
    question: str
    label: str
    # Rounded so that a sheet's items add up to its total.
    points: Fraction
    # A written answer has none.
    node: Blank | Choice | None
    # The model answer to a written one, as plain text.
    model_answer: str = ""

    @property
    def kind(self) -> str:
        """That of its blank or choice, or "written"."""
        return self.node.kind if self.node else "written"


def items(key: Document) -> list[Item]:
    """Return a key's items in the order of the sheet."""
    placed = list(_placed_items(key))
    rounded = round_points((item.points for _, item in placed), POINTS_DECIMALS)
    placed = [
        (position, replace(item, points=Fraction(str(points))))
        for (position, item), points in zip(placed, rounded, strict=True)
    ]
    return [item for _, item in sorted(placed, key=lambda pair: pair[0])]


def choice_answer(choice: Choice) -> str:
    """Return the right answer to a choice: its letters, or "True" or "False"."""
    if choice.kind == "true_false":
        return plain(choice.options[choice.correct[0]])
    return letters(choice.correct)


def _placed_items(key: Document) -> Iterator[tuple[int, Item]]:
    """Yield each item with the index of its blank or choice, task by task."""
    # A written answer has no index, so it follows the last blank or choice of the questions so far.
    last_index = 0
    with_written_blanks = {blank.number for blank in find(key.body, Blank) if blank.kind == "written"}
    for task in tasks(key).values():
        for node in task.items:
            yield node.index, Item(node.item_id, task.number, _label(node), task.points_per_item, node)
            if task.number:
                last_index = max(last_index, node.index)
        is_all_writing = bool(task.number) and not task.items
        if not (is_all_writing or task.points_for_writing or task.number in with_written_blanks):
            continue
        written = worked_answer(key, task.number)
        if written or task.points_for_writing:
            words = plain(written, without=(Image,)).replace("\n", " ")
            item = Item(written_id(task.number), task.number, WRITTEN, task.points_for_writing, None, words)
            yield last_index, item


def _label(node: Blank | Choice) -> str:
    if isinstance(node, Blank):
        return node.label or f"Blank {node.index}"
    return plain(node.prompt) or ("Select all" if node.kind == "all" else "Choice")
