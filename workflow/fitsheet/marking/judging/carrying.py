"""Carry a student's errors forward, by working the key again from their own earlier answers."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from fitsheet import formatting as fmt
from fitsheet.hand.cases import answers_after
from fitsheet.hand.tolerances import FIGURES_OF_AN_ANSWER
from fitsheet.hand.working import SAME_VALUE, Working
from fitsheet.record.papers import Item, Paper

# A slip moves an answer by less than these factors, as a misplaced decimal point or a wrong unit does.
SMALLEST_RATIO = 1 / 200
LARGEST_RATIO = 2000
# A student who writes fewer figures than this is taken to have left off zeros, as in 0.15 for 0.1500.
FEWEST_FIGURES_ROUNDED = 3
# A carried value's margin grows with it up to this share, unless the author stated a share.
MOST_GROWN_SHARE = 0.01
MOST_FROM_ROUNDING = 0.05


class Given(NamedTuple):
    """A number that the student gave for an item."""

    item_id: str
    step: int
    value: float
    is_right: bool
    # How far the value that they went on with may be from the one that they wrote.
    rounding: float


class OwnWorking:
    """One student's way through a paper, which learns each of their numbers as it is marked."""

    def __init__(self, paper: Paper) -> None:
        self._paper = paper
        self._given: list[Given] = []
        # The step of each answer from which nothing is carried, by its item's id.
        self._degenerate: dict[str, int] = {}

    @cached_property
    def working(self) -> Working:
        """The key's steps."""
        return Working.load(self._paper.working)

    def learn(self, item: Item, value: float, figures: int, is_right: bool, is_explained: bool) -> None:
        """Note a number that was written with these figures. It `is_explained` by a carry or a mistake."""
        if item.step is None:
            return
        if not (is_right or is_explained) and self._is_degenerate(item, value):
            self._degenerate[item.item_id] = item.step
            return
        place = fmt.last_place(value, figures if figures >= FEWEST_FIGURES_ROUNDED else FIGURES_OF_AN_ANSWER)
        rounding = 0 if _is_count(item) or not value else 0.5 * 10.0**-place
        self._given.append(Given(item.item_id, item.step, value, is_right, rounding))

    def sources_of_number(self, item: Item, low: float, high: float) -> list[Given]:
        """Return the earlier answers from which a number between these ends follows, if any do."""
        if item.step is None:
            return []
        for given in self._combinations(self._bearing_on([item.step])):
            for value in self._values(item.step, given):
                # A formula that magnifies rounding beyond this would excuse any answer.
                most = MOST_FROM_ROUNDING * max(abs(value), abs(item.value or 0))
                margin = _margin(item, value) + min(self._effect_of_rounding(item.step, given, value), most)
                if low - margin <= value <= high + margin:
                    return self._decisive([item.step], given)
        return []

    def sources_of_decision(self, item: Item) -> Iterator[tuple[Any, list[Given]]]:
        """Yield each answer to a decision that the student's own numbers lead to, and those numbers."""
        comparisons = _comparisons(item)
        given = self._bearing_on(comparisons)
        if given:
            reworked = self.working.with_answers({earlier.step: earlier.value for earlier in given})
            for answer in answers_after(item.decision, self.working, reworked):
                yield answer, self._decisive(comparisons, given)

    def obstacles(self, item: Item) -> list[str]:
        """Return the ids of the earlier answers that an item depends on, but that cannot be carried to it."""
        steps = _comparisons(item) if item.step is None else [item.step]
        if not steps:
            return []
        behind = self._behind(steps)
        obstacles = [item_id for item_id, step in self._degenerate.items() if step in behind]
        for earlier in self._bearing_on(steps):
            if not earlier.is_right and self._breaks_down(steps, earlier):
                obstacles.append(earlier.item_id)
        return obstacles

    def _is_degenerate(self, item: Item, value: float) -> bool:
        """Whether a wrong value is impossible, or would make later parts trivial, as a slope of 0 does."""
        assert item.step is not None
        if value == 0 or (abs(value) == 1 and not _is_count(item)):
            return True
        if self.working.is_probability(item.step):
            return not 0 < value < 1
        answer = self.working.steps[item.step].value
        return bool(answer) and not SMALLEST_RATIO <= abs(value / answer) <= LARGEST_RATIO

    def _behind(self, steps: Sequence[int]) -> set[int]:
        """Every step that stands for something that leads to these."""
        return {same for step in self.working.behind(steps) for same in self.working.same_quantity(step)}

    def _bearing_on(self, steps: Sequence[int]) -> list[Given]:
        if not (self._given and steps):
            return []
        behind = self._behind(steps)
        return [earlier for earlier in self._given if earlier.step in behind]

    def _combinations(self, given: list[Given]) -> list[list[Given]]:
        """The fewest answers come first, so that a mark names the slip and not all that followed from it."""
        wrong = [earlier for earlier in given if not earlier.is_right]
        combinations = [*([earlier] for earlier in wrong), wrong, given]
        return [each for index, each in enumerate(combinations) if each and each not in combinations[:index]]

    def _values(self, step: int, given: Sequence[Given]) -> list[float]:
        """What a step comes to by each route that uses these answers, and that does not break down."""
        answers = {earlier.step: earlier.value for earlier in given}
        values = self.working.with_answers(answers, may_look_up=True).get(step, [])
        return [value for value in values if math.isfinite(value) and value != self.working.steps[step].value]

    def _breaks_down(self, steps: Sequence[int], earlier: Given) -> bool:
        """Whether an answer leaves one of these steps with no value, as the root of a negative one does."""
        reworked = self.working.with_answers({earlier.step: earlier.value})
        return any(not any(map(math.isfinite, reworked[step])) for step in steps if step in reworked)

    def _effect_of_rounding(self, step: int, given: list[Given], value: float) -> float:
        """How far a value moves if the student went on with more figures of a wrong answer than they wrote.

        For a right answer, those figures are the key's own.
        """
        effect = 0.0
        for index, earlier in enumerate(given):
            if earlier.is_right:
                continue
            nudged = [*given]
            nudged[index] = earlier._replace(value=earlier.value + earlier.rounding)
            effect += min((abs(moved - value) for moved in self._values(step, nudged)), default=0)
        return effect

    def _decisive(self, steps: Sequence[int], given: list[Given]) -> list[Given]:
        """Those answers that reach some steps by way of no later answer. Wrong ones are named alone."""
        reached = set()
        pending = list(steps)
        seen = set(pending)
        while pending:
            step = pending.pop()
            here = [earlier for earlier in given if earlier.step in self.working.same_quantity(step)]
            reached.update(here[-1:])
            unseen = set() if here else set(self.working.steps[step].inputs) - seen
            pending += unseen
            seen |= unseen
        decisive = [earlier for earlier in given if earlier in reached]
        return [earlier for earlier in decisive if not earlier.is_right] or decisive


def _is_count(item: Item) -> bool:
    return item.decimals == 0 and item.ranges == [(item.value, item.value)]


def _comparisons(item: Item) -> list[int]:
    return sorted({comparison for case in item.decision for comparison, _ in case["when"]})


def _margin(item: Item, value: float) -> float:
    """The item's own margin, grown with the value, and at least that of giving it to four figures."""
    if _is_count(item):
        return SAME_VALUE
    low, high = item.ranges[0]
    growth = max(1, abs(value / item.value)) if item.value else 1
    of_rounding = 0.5 * 10.0 ** -min(fmt.last_place(value, FIGURES_OF_AN_ANSWER), item.decimals)
    margin = (high - low) / 2
    # An answer near zero has a margin that is large beside it, and that must not grow in proportion.
    grown = growth * margin
    if not item.stated_tolerance.endswith("%"):
        grown = min(grown, MOST_GROWN_SHARE * abs(value))
    return max(margin, grown, of_rounding)
