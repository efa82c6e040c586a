"""Decide the one interval that a numeric answer accepts. docs/methods.md states the rules."""

import math
import sys
from collections.abc import Callable, Collection, Iterable
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import NamedTuple

from fitsheet import formatting as fmt
from fitsheet.hand.acceptance import EXACT, NumberRule, Range, around, as_decimal
from fitsheet.hand.mistakes import WrongAnswers
from fitsheet.hand.readings import Readings
from fitsheet.hand.students import Students
from fitsheet.hand.working import Working

FIGURES_OF_AN_ANSWER = 4
# R prints any smaller p-value as a bound, so a student may well give 0.
SMALLEST_PRINTED_P = sys.float_info.epsilon
_PROBABILITIES = Range(Decimal(0), Decimal(1))
# To keep out a wrong value, an interval may be stated to this many more decimals than its answer.
_MOST_EXTRA_DECIMALS = 3
# To be simpler, it may pass the honest answers by these last places, or by this share of its answer.
_MOST_PLACES_GAINED = 2
_MOST_SHARE_GAINED = Decimal("0.05")
# Beyond these figures, two floats that should be equal may differ.
_FIGURES_WITHOUT_NOISE = 12


class Precision(NamedTuple):
    """How exact an answer is to be."""

    # As the key prints it.
    decimals: int
    # The author's own tolerance, which alone is accepted if there is one.
    margin: float | None = None
    # Whether the sheet asks for those decimals, so that four figures will not do.
    needs_decimals: bool = False
    # Whether the answer is known only to those decimals, so that anything that rounds to it may be right.
    is_rounded: bool = False


class Tolerances:
    """Finds what the answers of one key accept."""

    def __init__(
        self,
        working: Working,
        by_hand: Collection[int],
        answers: Collection[int],
        sheet: Readings,
        software: Readings,
    ) -> None:
        """`answers` are the positions of the steps that are asked for, some of which are worked `by_hand`.

        `sheet` is what the students' copy prints, and `software` what R would.
        """
        self._working = working
        self._wrong_answers = WrongAnswers(working)
        # Nothing stops a student who is to work by hand from using software.
        self._spans = Students(working, sheet | software, by_hand=False).spans(answers)
        for position, span in Students(working, sheet, by_hand=True).spans(by_hand).items():
            ends = (*span, *self._spans[position])
            self._spans[position] = min(ends), max(ends)

    def rule(
        self,
        position: int,
        precision: Precision,
        neighbours: Iterable[float] = (),
        reverses: Callable[[float], bool] = lambda _: False,
    ) -> NumberRule:
        """Return what the answer at a step accepts, with the mistakes that this rejects, by their keys.

        The interval keeps out the `neighbours`, and any value that `reverses` a decision, unless honest
        work can reach them.
        """
        exact = self._working.steps[position].value
        value = as_decimal(fmt.rounded(exact, precision.decimals))
        wrong_answers = self._wrong_answers.at(position)
        mistakes = {key: _as_listed(wrong, precision.decimals) for key, wrong in wrong_answers.items()}
        is_probability = self._working.is_probability(position)
        if precision.margin is not None:
            accepted = around(value, as_decimal(precision.margin))
        elif is_probability and exact < 10.0**-precision.decimals:
            # It prints as a bound, which no margin should pass.
            accepted = self._honest(position, precision)
        else:
            rivals = [*wrong_answers.values(), *map(float, mistakes.values()), *neighbours, 0]
            if is_probability:
                rivals += fmt.CUSTOMARY_ALPHAS
            accepted = _interval(
                value, precision.decimals, self._honest(position, precision), rivals, reverses
            )
        if is_probability and _PROBABILITIES.holds(value):
            accepted = Range(max(accepted.low, _PROBABILITIES.low), min(accepted.high, _PROBABILITIES.high))
        rejected = {key: wrong for key, wrong in mistakes.items() if not accepted.holds(wrong)}
        return NumberRule(value, accepted, rejected)

    def _honest(self, position: int, precision: Precision) -> Range:
        """The lowest and highest answer that honest work gives, in full or rounded as the sheet asks."""
        exact = self._working.steps[position].value
        span = self._spans[position]
        ends = [*span, fmt.rounded(exact, precision.decimals)]
        if precision.needs_decimals:
            ends += [fmt.rounded(end, precision.decimals) for end in span]
        else:
            ends += [_to_figures(end, FIGURES_OF_AN_ANSWER + extra) for end in span for extra in (0, 1)]
        if precision.is_rounded:
            half_a_place = 10.0**-precision.decimals / 2
            ends += [exact - half_a_place, exact + half_a_place]
        if self._working.is_probability(position):
            # A p-value that prints as a bound may be given as 0, or as that bound.
            last_place = 10.0**-precision.decimals
            if exact < last_place:
                ends += [0, last_place]
            if exact < SMALLEST_PRINTED_P:
                ends += [0, _to_figures(SMALLEST_PRINTED_P, FIGURES_OF_AN_ANSWER)]
        cleaned = [as_decimal(_to_figures(end, _FIGURES_WITHOUT_NOISE)) for end in ends]
        return Range(min(cleaned), max(cleaned))


def _interval(
    value: Decimal, decimals: int, honest: Range, rivals: list[float], reverses: Callable[[float], bool]
) -> Range:
    """The simplest interval to state that holds all honest answers and gains no wrong one."""
    wrong_values = [wrong for wrong in map(as_decimal, rivals) if not honest.holds(wrong)]
    last_place = Decimal(1).scaleb(-decimals)
    most_gained = max(_MOST_PLACES_GAINED * last_place, _MOST_SHARE_GAINED * abs(value))

    def can_stand_for(end: Decimal, honest_end: Decimal) -> bool:
        gained = Range(min(end, honest_end), max(end, honest_end))
        if gained.high - gained.low > most_gained or any(map(gained.holds, wrong_values)):
            return False
        return not reverses(float(end)) or reverses(float(honest_end))

    # A margin on both sides is simplest, and one of whole last places most of all.
    places = [decimals + extra for extra in range(_MOST_EXTRA_DECIMALS + 1)]
    reach = max(EXACT.subtract(value, honest.low), EXACT.subtract(honest.high, value))
    for place in places:
        margin = max(_rounded(reach, place, ROUND_CEILING), Decimal(1).scaleb(-place))
        symmetric = around(value, margin)
        if all(map(can_stand_for, symmetric, honest)):
            return symmetric

    def stated(honest_end: Decimal, direction: str) -> Decimal:
        ends = (_rounded(honest_end, place, direction) for place in places)
        return next((end for end in ends if can_stand_for(end, honest_end)), honest_end)

    return Range(stated(honest.low, ROUND_FLOOR), stated(honest.high, ROUND_CEILING))


def _as_listed(wrong: float, decimals: int) -> Decimal:
    return as_decimal(fmt.rounded(wrong, max(decimals, fmt.decimals_for(wrong))))


def _rounded(number: Decimal, decimals: int, direction: str) -> Decimal:
    return number.quantize(Decimal(1).scaleb(-decimals), direction, EXACT)


def _to_figures(number: float, figures: int) -> float:
    return fmt.rounded(number, fmt.last_place(number, figures)) if math.isfinite(number) else number
