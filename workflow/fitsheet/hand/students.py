"""Find what honest work can give for each step, by letting a class of imagined students do the working.

Each takes one of the usual formulas for a step, and then keeps the result in full, rounds it, or reads it
from a page or a table. Their choices are fixed by the steps themselves, so a rebuild repeats them.
"""

import hashlib
import math
from collections.abc import Callable, Collection, Sequence
from functools import partial

from fitsheet import formatting as fmt
from fitsheet.hand.operations import OPERATIONS
from fitsheet.hand.quantity import CONSTANT, GIVEN, NAMED, Step
from fitsheet.hand.readings import Readings
from fitsheet.hand.working import Working

CLASS_SIZE = 192
# This many take whichever form of a result is furthest off, and as many again never keep one in full.
N_ROUGHEST = CLASS_SIZE // 4
# The significant figures that are carried between steps: as the sheet asks, and as R prints by default.
FIGURES_BY_HAND = 6
FIGURES_IN_SOFTWARE = 7
FIGURES_OF_A_P_VALUE = 3
# A formula that is further off than this has subtracted nearly equal numbers with too few figures.
MOST_LOST_BY_A_FORMULA = 0.1

# One value for each student, or a single one that they all share.
Values = list[float]


class Students:
    """A class that works by hand, or else with software, and that can read these numbers."""

    def __init__(self, working: Working, readings: Readings, by_hand: bool) -> None:
        self._steps = working.steps
        self._readings = readings
        self._by_hand = by_hand
        # Whether each step can be worked out from what is printed, and whether it can be had at all.
        self._is_workable: list[bool] = []
        self._is_within_reach: list[bool] = []
        for step in self._steps:
            self._is_workable.append(self._can_work_out(step))
            self._is_within_reach.append(self._is_workable[-1] or bool(readings.usable(step.value)))

    def can_reach(self, position: int) -> bool:
        """Whether a step is printed, or follows from what is."""
        return self._is_within_reach[position]

    def spans(self, positions: Collection[int]) -> dict[int, tuple[float, float]]:
        """Return the lowest and highest value that anyone gets for each of these steps."""
        inputs: dict[int, tuple[int, ...]] = dict.fromkeys(positions, ())
        for position in range(len(self._steps) - 1, -1, -1):
            if position in inputs:
                inputs[position] = self._inputs_used(position)
                inputs |= {source: () for source in inputs[position] if source not in inputs}

        values: dict[int, Values] = {}
        for position in sorted(inputs):
            step = self._steps[position]
            worked = self._worked(step, [values[source] for source in inputs[position]])
            values[position] = self._carried(step, worked)

        spans = {}
        for position in positions:
            exact = self._steps[position].value
            answers = [exact, *filter(math.isfinite, values[position])]
            if not self._by_hand:
                # What software prints is a right answer, even where it is too rough to go on with. 0 is not.
                answers += filter(None, self._readings.of(exact))
            spans[position] = min(answers), max(answers)
        return spans

    def _can_work_out(self, step: Step[int]) -> bool:
        if step.operation == GIVEN:
            return self._by_hand and bool(step.data) and all(map(self._readings.of, step.data))
        reachable = [self._is_within_reach[source] for source in step.inputs]
        return any(reachable) if step.operation == NAMED else all(reachable)

    def _inputs_used(self, position: int) -> tuple[int, ...]:
        """A step is read and not worked if it is printed and its inputs are not."""
        step = self._steps[position]
        if not self._is_workable[position] and self._is_within_reach[position]:
            return ()
        if step.operation != NAMED:
            return step.inputs
        if self._is_workable[position]:
            return tuple(formula for formula in step.inputs if self._is_within_reach[formula])
        # The data are in a file. Software does not take the shortcuts that follow the first formula.
        return step.inputs if self._by_hand else step.inputs[:1]

    def _worked(self, step: Step[int], inputs: list[Values]) -> Values:
        """What each student gets for a step, before they round it."""
        if not inputs:
            return [step.value]
        if step.operation == NAMED:
            if len(inputs) == 1:
                return inputs[0]
            most_lost = MOST_LOST_BY_A_FORMULA * abs(step.value)
            results = _picked(inputs, _choices(step, "formula"), range(CLASS_SIZE))
            return [value if abs(value - step.value) <= most_lost else step.value for value in results]
        is_exact = inputs == [[self._steps[source].value] for source in step.inputs]
        if is_exact:
            return [step.value]
        operation = OPERATIONS[step.operation]
        columns = [_for_each_student(values) for values in inputs]
        try:
            return list(map(operation.function, *columns))
        except (ArithmeticError, ValueError):
            return list(map(operation.attempt, *columns))

    def _carried(self, step: Step[int], worked: Values) -> Values:
        """What each student takes from a step to the next."""
        options = [worked]
        # Many students share a value, and rounding is the slow part.
        distinct = set(worked)
        for rounding in self._roundings(step):
            rounded = {value: rounding(value) for value in distinct}
            options.append(list(map(rounded.__getitem__, worked)))
        if step.operation != CONSTANT:
            options += [[printed] for printed in self._readings.usable(step.value)]
        if self._by_hand and step.tabled is not None:
            options.append([round(step.tabled, 3)])
        options = [worked, *(option for option in options if option != worked)]
        if len(options) == 1:
            return worked
        choices = _choices(step, "rounding")
        return [
            *_furthest(options, step.value),
            *_picked(options[1:], choices, range(N_ROUGHEST, 2 * N_ROUGHEST)),
            *_picked(options, choices, range(2 * N_ROUGHEST, CLASS_SIZE)),
        ]

    def _roundings(self, step: Step[int]) -> list[Callable[[float], float]]:
        figures = FIGURES_BY_HAND if self._by_hand else FIGURES_IN_SOFTWARE
        roundings = [_to_figures(figures, step.value)]
        operation = OPERATIONS.get(step.operation)
        if operation and operation.is_probability:
            roundings.append(_to_figures(FIGURES_OF_A_P_VALUE, step.value))
        if operation and operation.in_table and self._by_hand:
            roundings.append(operation.in_table)
        return roundings


def _to_figures(figures: int, size: float) -> Callable[[float], float]:
    """A function that rounds numbers of about this size."""
    if not size or not math.isfinite(size):
        return float
    return partial(round, ndigits=fmt.last_place(size, figures))


def _choices(step: Step[int], decision: str) -> bytes:
    """A random byte for each student, which depends on no other step and on no last digit of this one."""
    seed = f"{decision} {step.operation} {step.name} {step.value:.5g}"
    return hashlib.shake_128(seed.encode()).digest(CLASS_SIZE)


def _picked(options: Sequence[Values], choices: bytes, students: range) -> Values:
    columns = [_for_each_student(option) for option in options]
    count = len(columns)
    return [columns[choices[student] % count][student] for student in students]


def _furthest(options: Sequence[Values], exact: float) -> Values:
    furthest, *others = (_for_each_student(option)[:N_ROUGHEST] for option in options)
    for option in others:
        pairs = zip(furthest, option, strict=True)
        furthest = [new if abs(new - exact) > abs(old - exact) else old for old, new in pairs]
    return furthest


def _for_each_student(values: Values) -> Values:
    return values if len(values) == CLASS_SIZE else values * CLASS_SIZE
