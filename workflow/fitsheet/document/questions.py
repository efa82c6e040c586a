"""Questions, their parts and answers, and pools to pick them from."""

import math
import string
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from fitsheet import formatting as fmt
from fitsheet.document.builder import MOST_LINES, Builder
from fitsheet.document.shuffles import Shuffle, Shuffles
from fitsheet.document.tree import Blank, Choice, Content, Part, Question, Solution, Space, find, plain
from fitsheet.errors import InputError


@dataclass
class _Open:
    number: str
    heading: str
    part_points: list[float] = field(default_factory=list)


@dataclass
class _Pool:
    depth: int
    # The one member to run, or None for all.
    wanted: int | None = None
    seen: int = 0


class Questions:
    WORDS = ("question_block", "part_block", "answer_block", "pool_block")

    def __init__(
        self,
        builder: Builder,
        seed: Sequence[str | int] = (),
        takes_all: bool = False,
        issued: Sequence[Shuffle] = (),
    ) -> None:
        """`seed` decides every shuffle. A copy that `takes_all` of each pool serves the check for leaks."""
        self.builder, self.shuffles, self.takes_all = builder, Shuffles(builder, seed, issued), takes_all
        self.open: list[_Open] = []
        self.pool: _Pool | None = None

    @property
    def number(self) -> str:
        return self.open[-1].number if self.open else ""

    def next_index(self) -> int:
        """Of a blank or a choice."""
        if self.builder.in_answer:
            raise InputError(
                "A blank inside an answer block would never reach students. Move it above the block."
            )
        self.builder.counts["blank"] += 1
        return self.builder.counts["blank"]

    def shuffled(self, options: Sequence[str]) -> list[int]:
        text = " ".join([*(each.heading for each in self.open[-1:]), *options])
        return self.shuffles.order(len(options), self.number, text)

    def question_block(
        self, title: str = "", points: float = 0, id: str | None = None, *, caller: Callable[[], str]
    ) -> Markup:
        if self.open or self.builder.in_answer:
            raise InputError(
                "A question cannot stand inside a question or an answer. Close that first, or use a part."
            )
        if self._is_passed_over():
            return Markup("")
        current = _Open(self.builder.number("Question", id).split()[1], f"{title} {id or ''}")
        body, of_parts = self._within(current, caller), round(sum(current.part_points), 9)
        if _points(points) and of_parts and not math.isclose(points, of_parts) and not self.takes_all:
            raise InputError(
                f"The parts add up to {of_parts:g} points, not {points:g}. Remove one or the other."
            )
        _check_writing(body, current.number, 0 if current.part_points else points)
        return self.builder.slot(
            Question(current.number, self.builder.inline(title), of_parts or points, body)
        )

    def part_block(
        self, title: str = "", points: float = 0, id: str | None = None, *, caller: Callable[[], str]
    ) -> Markup:
        """On its own a part is a whole question, so a ready-made one can be used either way."""
        if not self.open:
            return self.question_block(title, points, id, caller=caller)
        question = self.open[0]
        if len(self.open) > 1 or self.builder.in_answer:
            raise InputError("A part cannot stand inside a part or an answer. Close that first.")
        if self._is_passed_over():
            return Markup("")
        if len(question.part_points) == 26 and not self.pool:
            raise InputError("A question has at most 26 parts. Close it and start another.")
        number = question.number + string.ascii_lowercase[len(question.part_points) % 26]
        question.part_points.append(_points(points))
        self.builder.name(id, f"Question {number}")
        body = self._within(_Open(number, f"{title} {id or ''}"), caller)
        _check_writing(body, number, points)
        return self.builder.slot(Part(number, self.builder.inline(title), points, body))

    def answer_block(self, lines: int = 3, points: float = 0, *, caller: Callable[[], str]) -> Markup:
        if _points(points) and not (self.open and lines):
            raise InputError("An answer with points needs lines to write on, inside a question or a part.")
        if not self.builder.is_key:
            return self.builder.slot(Space(min(int(lines), MOST_LINES)))
        with self.builder.answering():
            body = self.builder.markdown.block(caller())
        return self.builder.slot(Solution(self.number, body, _points(points)))

    def pool_block(self, pick: int = 1, shuffle: bool = False, *, caller: Callable[[], str]) -> Markup:
        """Every member is run once, so that a fault in any shows at once. Then the picked ones are run."""
        builder, outer, parts = self.builder, self.pool, self.open[0].part_points if self.open else []
        before, n_parts = list(map(copy, (builder.counts, builder.targets, builder.script))), len(parts)
        pool = self.pool = _Pool(len(self.open))
        n_shuffles = len(self.shuffles.made)
        body = caller()
        members = [each for each in builder.markdown.block(body) if isinstance(each, Question | Part)]
        if not len(builder.markdown.block(body)) == len(members) == pool.seen:
            raise InputError("A pool holds only questions or parts. Move the rest into them, or above it.")
        if pick not in range(1, len(members) + 1):
            raise InputError(
                f"This pool has {fmt.count(len(members), 'question')}, so it cannot pick {pick!r}."
            )
        if pick < len(members) and len(worth := sorted({each.points for each in members})) > 1:
            amounts = fmt.series(map(fmt.exact, worth))
            raise InputError(f"This pool's questions are worth {amounts} points. Give them all the same.")
        if not self.takes_all:
            builder.counts, builder.targets, builder.script = before  # type: ignore[assignment]
            del parts[n_parts:], self.shuffles.made[n_shuffles:]
            ranks = [self.shuffles.rank(self.number, plain([each], (Solution, Blank))) for each in members]
            picked, body = sorted(range(len(members)), key=ranks.__getitem__)[: int(pick)], ""
            for wanted in picked if shuffle else sorted(picked):
                self.pool = _Pool(len(self.open), wanted)
                body += caller()
        self.pool = outer
        return Markup(body)

    def _is_passed_over(self) -> bool:
        if not self.pool or self.pool.depth != len(self.open):
            return False
        self.pool.seen += 1
        return self.pool.wanted not in (None, self.pool.seen - 1)

    def _within(self, current: _Open, caller: Callable[[], str]) -> Content:
        self.open.append(current)
        body = self.builder.markdown.block(caller())
        self.open.pop()
        return body


def _check_writing(body: Content, number: str, points: float) -> None:
    writing = sum(each.points for each in find(body, Solution) if each.number == number)
    has_blanks = any(each.kind != "written" for each in find(body, (Blank, Choice)))
    if writing and not (writing < points if has_blanks else math.isclose(writing, points)):
        rule = (
            "more than that, so that its blanks get some" if has_blanks else "just that, as it has no blanks"
        )
        raise InputError(
            f"The answer is worth {fmt.count(writing, 'point')} of Question {number}'s own {points:g}. "
            f"Make the question or part worth {rule}."
        )


def _points(points: Any) -> float:
    if not isinstance(points, int | float) or not 0 <= points < math.inf:
        raise InputError(f"points must be a number from 0 up, not {points!r}.")
    return float(points) if isinstance(points, float) else points
