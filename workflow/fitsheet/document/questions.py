"""Questions, their parts and answers, and pools to pick them from."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from markupsafe import Markup

from fitsheet import formatting as fmt
from fitsheet.document.builder import MAX_RULED_LINES, Builder
from fitsheet.document.item_ids import name_by_place
from fitsheet.document.layout import Layout, question_of, take_number
from fitsheet.document.shuffles import Shuffles
from fitsheet.document.striking import POINTS_DECIMALS, item_names, strike_items
from fitsheet.document.tree import Blank, Choice, Content, Part, Question, Solution, Space, find, plain
from fitsheet.errors import InputError, suggestion


@dataclass
class _OpenQuestion:
    """A question or part whose body is being run."""

    number: str
    # Its title and id.
    heading: str
    # The points of each part so far, by its number.
    part_points: dict[str, float] = field(default_factory=dict)


@dataclass
class _PoolRun:
    """One run of a pool's body."""

    # How many questions and parts are open around the pool.
    depth: int
    # The index of the one member to run, or None for all.
    wanted: int | None = None
    members_seen: int = 0


class _Checkpoint(NamedTuple):
    """All that running a question changes, so that a trial run can be undone."""

    counts: Counter[str]
    targets: dict[str, str]
    script: list[str]
    part_points: dict[str, float]
    layout: Layout


class Questions:
    """Numbers the questions and parts of one document, and keeps track of which one is being run."""

    WORDS = ("question_block", "part_block", "answer_block", "pool_block")

    def __init__(
        self,
        builder: Builder,
        seed: Sequence[str | int] = (),
        takes_all: bool = False,
        issued: Layout | None = None,
        drop: Sequence[str] = (),
    ) -> None:
        """`seed` decides whatever the `issued` layout does not. `drop` has numbers and ids to leave out.

        A copy that `takes_all` of each pool serves the check for leaks.
        """
        self.builder = builder
        self.issued = issued or Layout()
        self.shuffles = Shuffles(builder, seed, self.issued)
        self.takes_all = takes_all
        self.drop = drop
        # This copy's own, so far.
        self.layout = Layout()
        # The names of the items in the template, whether or not this copy shows them.
        self._item_names: list[str] = []
        # How many pools are having every member tried.
        self._trials = 0
        # The question that is being run, and then its part.
        self._open: list[_OpenQuestion] = []
        self._pool: _PoolRun | None = None

    @property
    def number(self) -> str:
        """The number of the question or part that is being run, which is empty outside any."""
        return self._open[-1].number if self._open else ""

    def next_index(self) -> int:
        """Return the index of a new blank or choice."""
        if self.builder.in_answer:
            raise InputError(
                "A blank inside an answer block would never reach students. Move it above the block."
            )
        self.builder.refuse_in_one_copy("A blank or a choice")
        self.builder.counts["blank"] += 1
        return self.builder.counts["blank"]

    def shuffled(self, options: Sequence[str]) -> list[int]:
        """Return the indices of some options in a random order that suits the current question."""
        wording = [self._open[-1].heading, *options] if self._open else options
        return self.shuffles.order(self.layout, len(options), self.number, " ".join(wording))

    def question_block(
        self, title: str = "", points: float = 0, id: str | None = None, *, caller: Callable[[], str]
    ) -> Markup:
        """Add a numbered question. If its parts have points, it is worth their sum."""
        if self._open or self.builder.in_answer:
            raise InputError(
                "A question cannot stand inside a question or an answer. Close that first, or use a part."
            )
        if self._pool_skips_this_member():
            return Markup("")
        number = self._take_number(id)
        question = _OpenQuestion(number, f"{title} {id or ''}")
        body = self._run_body(question, caller)

        parts_total = add_points(list(question.part_points.values()))
        stated = _checked_points(points)
        if stated and parts_total and not math.isclose(stated, parts_total) and not self.takes_all:
            raise InputError(
                f"The parts add up to {parts_total:g} points, not {points:g}. Remove one or the other."
            )
        _check_points_for_writing(body, number, 0 if question.part_points else points)
        points = self._points_left(question, points, body)
        return self._unless_dropped(Question(number, self.builder.inline(title), points, body), id)

    def part_block(
        self, title: str = "", points: float = 0, id: str | None = None, *, caller: Callable[[], str]
    ) -> Markup:
        """Add a lettered part. On its own it is a whole question, so a ready-made one can be either."""
        if not self._open:
            return self.question_block(title, points, id, caller=caller)
        if len(self._open) > 1 or self.builder.in_answer:
            raise InputError("A part cannot stand inside a part or an answer. Close that first.")
        if self._pool_skips_this_member():
            return Markup("")
        number = self._take_number(id)
        self._open[0].part_points[number] = _checked_points(points)
        body = self._run_body(_OpenQuestion(number, f"{title} {id or ''}"), caller)
        _check_points_for_writing(body, number, points)
        return self._unless_dropped(Part(number, self.builder.inline(title), points, body), id)

    def answer_block(self, lines: int = 3, points: float = 0, *, caller: Callable[[], str]) -> Markup:
        """Add a worked answer to the key. A student's copy gets ruled lines, and never runs the body."""
        self.builder.refuse_in_one_copy("An answer")
        points = _checked_points(points)
        if points and not (self._open and lines):
            raise InputError("An answer with points needs lines to write on, inside a question or a part.")
        if not self.builder.is_key:
            return self.builder.slot(Space(min(int(lines), MAX_RULED_LINES), points))
        with self.builder.answering():
            body = self.builder.markdown.block(caller())
        return self.builder.slot(Solution(self.number, body, points))

    def pool_block(self, pick: int = 1, shuffle: bool = False, *, caller: Callable[[], str]) -> Markup:
        """Add `pick` of the questions or parts in the body, chosen at random.

        Every member is run once, so that a fault in any shows at once. Then the picked ones are run again.
        """
        outer_pool = self._pool
        checkpoint = self._checkpoint()
        trial = _PoolRun(len(self._open))
        self._pool = trial
        self._trials += 1
        text = caller()
        self._trials -= 1
        members = _pool_members(self.builder.markdown.block(text), trial.members_seen, pick)
        if self.drop:
            self._item_names += item_names(members)
        if not self.takes_all:
            self._restore(checkpoint)
            text = ""
            for index in self._pick(members, int(pick), shuffle):
                if index is None:
                    self._take_number(None)  # so that those after a struck member keep theirs
                    continue
                self._pool = _PoolRun(len(self._open), wanted=index)
                text += caller()
        self._pool = outer_pool
        return Markup(text)

    def drop_items(self, body: Content) -> None:
        """Strike the single items that `drop` lists, once every item has its id."""
        if self.drop:
            self._item_names += item_names(body)
            strike_items(body, self.drop, self.layout)

    def refuse_unknown_drops(self) -> None:
        """Raise an InputError if `drop` names something that the finished document never had."""
        known = list(self.layout.ids)
        for numbers in (self.layout.numbers, self.issued.numbers):
            known += [*numbers.unnamed, *numbers.named.values(), *numbers.named]
        known += self._item_names
        for name in self.drop:
            # Another member of a pool may have an item in that place.
            number, _, place = name.partition("-")
            is_in_pool = place and not {number, question_of(number)}.isdisjoint(self.layout.pooled)
            if name not in known and not is_in_pool:
                problem = f"`drop` lists '{name}', which is not the number or id of a question, part or item."
                raise InputError(f"{problem} {suggestion(name, known)}", setting="drop")

    def _take_number(self, id: str | None) -> str:
        """Number the question or part that is about to be run, and let references to its id find it."""
        self.builder.refuse_in_one_copy("A question or a part")
        name = "" if id is None else str(id)
        if name and name not in self.layout.ids:
            self.layout.ids.append(name)
        is_pooled = bool(self._pool and self._pool.depth == len(self._open))
        number = take_number(
            self.layout.numbers,
            self.issued.numbers,
            self.number,
            "" if is_pooled else name,
            # A pool may hold more parts than there are letters, since only some will be picked.
            may_repeat=bool(self._pool),
        )
        if is_pooled:
            self.layout.pooled.append(number)
        self.builder.add_target(id, f"Question {number}")
        return number

    def _points_left(self, question: _OpenQuestion, stated: float, body: Content) -> float:
        """What a question is worth without its dropped parts. The others are worth what they were."""
        kept = [points for part, points in question.part_points.items() if part not in self.layout.dropped]
        if any(question.part_points.values()):
            return add_points(kept)
        n_dropped = len(question.part_points) - len(kept)
        if not n_dropped:
            return stated
        # Its points are spread evenly over its parts and anything that it asks outside them.
        items = find(body, (Blank, Choice))
        n_shares = len(question.part_points)
        if any(item.number == question.number and item.kind != "written" for item in items):
            n_shares += 1
        return round(stated * (n_shares - n_dropped) / n_shares, POINTS_DECIMALS)

    def _unless_dropped(self, node: Question | Part, id: str | None) -> Markup:
        """Add a question or part that has been run. One that is dropped leaves only a gap in the numbers."""
        node.id = "" if id is None else str(id)
        node.is_pooled = node.number in self.layout.pooled
        is_listed = node.number in self.drop or (node.id and node.id in self.drop)
        if is_listed and not self._trials:
            self.layout.dropped.append(node.number)
            name_by_place([node])
            self._item_names += item_names([node])
            return Markup("")
        return self.builder.slot(node)

    def _pick(self, members: Sequence[Question | Part], pick: int, shuffle: bool) -> list[int | None]:
        """Return the indices of the members to use, in order. None stands for one that has been struck."""
        places = (f"#{count}" for count in range(1, len(members) + 1))
        names = [member.id or next(places) for member in members]
        texts = [plain([member], without=(Solution, Blank)) for member in members]
        by_name = dict(zip(names, texts, strict=True))
        picks = self.shuffles.pick(self.layout, by_name, pick, shuffle, self.number)
        return [names.index(name) if name else None for name in picks]

    def _checkpoint(self) -> _Checkpoint:
        return _Checkpoint(
            self.builder.counts.copy(),
            self.builder.targets.copy(),
            self.builder.script.copy(),
            part_points=self._open[0].part_points.copy() if self._open else {},
            layout=deepcopy(self.layout),
        )

    def _restore(self, checkpoint: _Checkpoint) -> None:
        self.builder.counts = checkpoint.counts
        self.builder.targets = checkpoint.targets
        self.builder.script = checkpoint.script
        if self._open:
            self._open[0].part_points = checkpoint.part_points
        checkpoint.layout.ids = self.layout.ids
        self.layout = checkpoint.layout

    def _pool_skips_this_member(self) -> bool:
        """Count a question or part that stands directly in a pool, and say whether this run leaves it out."""
        if not self._pool or self._pool.depth != len(self._open):
            return False
        index = self._pool.members_seen
        self._pool.members_seen += 1
        return self._pool.wanted is not None and self._pool.wanted != index

    def _run_body(self, question: _OpenQuestion, caller: Callable[[], str]) -> Content:
        self._open.append(question)
        body = self.builder.markdown.block(caller())
        self._open.pop()
        return body


def add_points(points: Sequence[float]) -> float:
    """Add up points, so that 0.1 and 0.2 make exactly 0.3."""
    return round(sum(points), 9)


def _pool_members(body: Content, n_run: int, pick: int) -> list[Question | Part]:
    """Return the members of a pool, after checking that `pick` of them can be drawn fairly."""
    members = [node for node in body if isinstance(node, Question | Part)]
    if not len(body) == len(members) == n_run:
        raise InputError("A pool holds only questions or parts. Move the rest into them, or above it.")
    if pick not in range(1, len(members) + 1):
        raise InputError(f"This pool has {fmt.count(len(members), 'question')}, so it cannot pick {pick!r}.")
    distinct_points = sorted({member.points for member in members})
    if pick < len(members) and len(distinct_points) > 1:
        amounts = fmt.series(map(fmt.exact, distinct_points))
        raise InputError(f"This pool's questions are worth {amounts} points. Give them all the same.")
    return members


def _check_points_for_writing(body: Content, number: str, points: float) -> None:
    """The points that answer blocks claim must leave some for any blanks, and otherwise be all there are."""
    for_writing = sum(solution.points for solution in find(body, Solution) if solution.number == number)
    if not for_writing:
        return
    has_blanks = any(item.kind != "written" for item in find(body, (Blank, Choice)))
    if has_blanks:
        is_valid = for_writing < points
        rule = "more than that, so that its blanks get some"
    else:
        is_valid = math.isclose(for_writing, points)
        rule = "just that, as it has no blanks"
    if not is_valid:
        raise InputError(
            f"The answer is worth {fmt.count(for_writing, 'point')} of Question {number}'s own {points:g}. "
            f"Make the question or part worth {rule}."
        )


def _checked_points(points: Any) -> float:
    if not isinstance(points, int | float) or not 0 <= points < math.inf:
        raise InputError(f"points must be a number from 0 up, not {points!r}.")
    # A computed Quantity becomes a plain float, and a whole number stays whole.
    return float(points) if isinstance(points, float) else points
