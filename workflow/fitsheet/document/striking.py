"""Strike single items from a finished document. The others keep their ids and their points."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from fitsheet.document.item_ids import ENDS_OF_AN_INTERVAL, written_id
from fitsheet.document.layout import Layout
from fitsheet.document.tasks import Task, is_for_writing, own_nodes, tasks
from fitsheet.document.tree import (
    AnswerLine,
    Blank,
    Choice,
    Content,
    Document,
    Emphasis,
    Matching,
    Node,
    Paragraph,
    Part,
    Question,
    Solution,
    Space,
    Text,
    find,
)

POINTS_DECIMALS = 4
NOT_MARKED = "(not marked)"


def item_names(nodes: Iterable[Node]) -> list[str]:
    """Return every name by which `drop` can strike an item among these nodes."""
    nodes = list(nodes)
    names = [name for item in find(nodes, (Blank, Choice)) for name in _names(item)]
    names += [written_id(holder.number) for holder in find(nodes, (Question, Part)) if _has_writing(holder)]
    return [name for name in names if name]


def strike_items(body: Content, drop: Collection[str], layout: Layout) -> None:
    """Take out the items that `drop` names, and note them in the layout.

    A question or part that is left with nothing to answer goes too.
    """
    struck = [item for item in find(body, (Blank, Choice)) if any(name in drop for name in _names(item))]
    holders = {holder.number: holder for holder in find(body, (Question, Part))}
    unwritten = {number for number in holders if written_id(number) in drop}
    if not (struck or unwritten):
        return
    ids = {item.item_id for item in struck}
    layout.dropped_items = sorted(ids.union(map(written_id, unwritten)))

    before = tasks(Document([], body))
    left = {number: _points_left(task, ids, number in unwritten) for number, task in before.items()}
    emptied = set()
    for number in {item.number for item in struck}.union(unwritten) & holders.keys():
        holder = holders[number]
        has_items = any(item.item_id not in ids for item in before[number].items)
        if not (has_items or left[number] or any(find(holder.body, Part))):
            emptied.add(number)
    layout.dropped += sorted(emptied)

    for question in find(body, Question):
        _share_points(question, left, emptied)
    body[:] = _Striker(ids, unwritten, emptied).kept(body, number="")


def _names(item: Blank | Choice) -> list[str]:
    """The two ends of an interval can be struck together."""
    if item.kind == "written":
        return []
    name, _, end = item.item_id.rpartition("-")
    return [item.item_id, name] if end in ENDS_OF_AN_INTERVAL else [item.item_id]


def _has_writing(holder: Question | Part) -> bool:
    return any(isinstance(node, Solution) or is_for_writing(node) for node in own_nodes(holder))


def _points_left(task: Task, struck_ids: Collection[str], is_unwritten: bool) -> Fraction:
    n_kept = sum(item.item_id not in struck_ids for item in task.items)
    for_writing = Fraction(0) if is_unwritten else task.points_for_writing
    return n_kept * task.points_per_item + for_writing


def _share_points(question: Question, left: dict[str, Fraction], emptied: Collection[str]) -> None:
    parts = [part for part in find(question.body, Part) if part.number not in emptied]
    numbers = [question.number, *(part.number for part in parts)]
    question.shares = {number: str(left[number]) for number in numbers}
    question.points = _rounded(sum((left[number] for number in numbers), Fraction(0)))
    for part in parts:
        if part.points:
            part.points = _rounded(left[part.number])


def _rounded(points: Fraction) -> float:
    return float(round(points, POINTS_DECIMALS))


class _Striker:
    """Rewrites a tree without some items, the writing of some questions, and the whole of others."""

    def __init__(self, ids: Collection[str], unwritten: Collection[str], emptied: Collection[str]) -> None:
        self.ids = ids
        self.unwritten = unwritten
        self.emptied = emptied

    def kept(self, nodes: list[Any], number: str) -> list[Any]:
        """Return what is left of a node's list, which may be nested, in the question with this number."""
        kept: list[Any] = []
        for entry in nodes:
            if isinstance(entry, list):
                kept.append(self.kept(entry, number))
            elif isinstance(entry, Node):
                kept += self._in_place_of(entry, number)
            else:
                kept.append(entry)
        return kept

    def _in_place_of(self, node: Node, number: str) -> Content:
        """Where the words around an item may still ask for it, a note stands in its place."""
        note = Emphasis([Text(NOT_MARKED)])
        match node:
            case Question() | Part() if node.number in self.emptied:
                return []
            case Question() | Part():
                number = node.number
            case Space() if number in self.unwritten:
                return [Paragraph([note])]
            case Solution() if number in self.unwritten:
                return [Paragraph([note]), replace(node, points=0)]
            case Blank(kind="written") if number in self.unwritten:
                return [note]
            case Blank() if node.item_id in self.ids:
                return [note]
            case Choice() if node.item_id in self.ids:
                return [Paragraph([*node.prompt, Text(" "), note])]
            case AnswerLine():
                blanks = [blank for blank in node.blanks if blank.item_id not in self.ids]
                if not blanks:
                    return [Paragraph([*node.label, Text(" "), note])]
                is_whole = len(blanks) == len(node.blanks)
                return [node] if is_whole else [AnswerLine([Text(blanks[0].label)], blanks, place=node.place)]
            case Matching():
                items = [item for item in node.items if item.item_id not in self.ids]
                return [replace(node, items=items)] if items else [Paragraph([note])]
        for name, value in vars(node).items():
            if isinstance(value, list):
                setattr(node, name, self.kept(value, number))
        return [node]
