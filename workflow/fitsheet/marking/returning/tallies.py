"""Gather a class's marks by what was asked, which on different papers may stand in different places."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from fitsheet.document import tree
from fitsheet.document.layout import in_order
from fitsheet.document.tasks import worked_answer
from fitsheet.document.tree import Blank, Choice, Content, Document, Part, Question, find, plain
from fitsheet.marking.results import Mark, Script
from fitsheet.marking.returning.asked import Asked, asked_by
from fitsheet.marking.returning.excerpts import excerpt

# What these say follows from a paper's data, or gives its answers.
_NOT_WORDING = (Question, Part, Blank, tree.Solution, tree.Reference, tree.Image, tree.Figure, tree.Printout)
_WORD = re.compile(r"[^\W\d]+")
_WORD_OR_NUMBER = re.compile(r"\w+")


class Writing(NamedTuple):
    """A written item as one paper has it."""

    prompt: Content
    model_answer: Content


class Entry(NamedTuple):
    """One student's mark for an item."""

    script: Script
    mark: Mark
    asked: Asked
    # Only a written item has it.
    writing: Writing | None


@dataclass
class Tally:
    """Everyone's marks for one item."""

    # That of its question or part.
    title: Content
    entries: list[Entry] = field(default_factory=list)
    is_on_every_paper: bool = True

    @property
    def asked(self) -> Asked:
        """The item as the first paper has it."""
        return self.entries[0].asked

    @property
    def of_those_who_took_part(self) -> list[Entry]:
        """The entries from which the item is judged."""
        return [entry for entry in self.entries if entry.script.took_part]


def tallies(keys: Iterable[tuple[str, Document]], scripts: Iterable[Script]) -> list[Tally]:
    """Return a tally for each distinct item, in the order of the papers. `keys` go by their papers' stems."""
    holders: dict[str, list[Script]] = defaultdict(list)
    for script in scripts:
        holders[script.paper].append(script)
    by_identity: dict[Hashable, Tally] = {}
    for stem, key in keys:
        if stem not in holders:
            continue
        places = _places(key, is_personal=stem.startswith("student"))
        seen: Counter[Hashable] = Counter()
        marks = [{mark.item_id: mark for mark in script.marks} for script in holders[stem]]
        for asked in asked_by(key).values():
            identity, holder = places.get(asked.number, ((), None))
            identity = (identity, *_item_identity(asked))
            seen[identity] += 1
            tally = by_identity.setdefault((identity, seen[identity]), Tally(holder.title if holder else []))
            writing = _writing(key, asked, holder) if asked.is_written else None
            for script, by_id in zip(holders[stem], marks, strict=True):
                if asked.id in by_id:
                    tally.entries.append(Entry(script, by_id[asked.id], asked, writing))
    counted = [tally for tally in by_identity.values() if tally.entries]
    papers = {entry.script.paper for tally in counted for entry in tally.entries}
    for tally in counted:
        tally.is_on_every_paper = {entry.script.paper for entry in tally.entries} == papers
    return sorted(counted, key=lambda tally: min(in_order(entry.asked.number) for entry in tally.entries))


def _places(key: Document, is_personal: bool) -> dict[str, tuple[Hashable, Question | Part]]:
    """By number, each question and part with what tells it from the others, on any paper."""
    places: dict[str, tuple[Hashable, Question | Part]] = {}
    for question in find(key.body, Question):
        identity = _identity(question, question.number, is_personal)
        places[question.number] = (identity, question)
        for part in find(question.body, Part):
            places[part.number] = ((identity, _identity(part, part.number[-1], is_personal)), part)
    return places


def _identity(holder: Question | Part, place: str, is_personal: bool) -> Hashable:
    """Its words in any order, since options are shuffled, and its place unless a pool chose that.

    Computed numbers differ by paper. On personal sheets so may computed words, such as the name of a row.
    """
    own: Content = [tree.Paragraph(holder.title), *holder.body]
    typed = plain(own, without=(*_NOT_WORDING, tree.Value, tree.Maths, tree.Table))
    words = set((_WORD if is_personal else _WORD_OR_NUMBER).findall(typed))
    if holder.is_pooled or not is_personal:
        words.update(_WORD.findall(plain(own, without=(*_NOT_WORDING, tree.Table))))
    return frozenset(words), holder.id or (None if holder.is_pooled else place)


def _item_identity(asked: Asked) -> tuple[str, str]:
    """Items keep their order within a question, but for the prompts of a matching, which may be shuffled."""
    node = asked.node
    if isinstance(node, Choice) and node.kind == "match":
        return node.kind, plain(node.prompt)
    return node.kind if node else "", ""


def _writing(key: Document, asked: Asked, holder: Question | Part | None) -> Writing:
    prompt = list(_prompt(holder.body)) if holder else []
    return Writing(excerpt(prompt, key), excerpt(worked_answer(key, asked.number), key))


def _prompt(blocks: Content) -> Iterator[tree.Node]:
    return (block for block in blocks if not isinstance(block, tree.Solution | Part | tree.Space))
