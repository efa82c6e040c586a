"""A key's calculations as one graph of steps, which can be saved and worked again from other values."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import islice, product
from typing import Any, Self

from fitsheet.hand.operations import OPERATIONS
from fitsheet.hand.quantity import CONSTANT, GIVEN, NAMED, Quantity, Step

# Two routes to one number differ by less than this share of it.
SAME_VALUE = 1e-9
# A step is worked again by at most this many combinations of formulas.
MAX_ROUTES = 64


class Working:
    """Steps in an order in which each follows its inputs. A step is known by its position."""

    def __init__(self, steps: Iterable[Step[int]] = ()) -> None:
        self.steps = list(steps)
        self._by_content: dict[Hashable, int] = {}
        # Each step that has been added is kept here, so that its id cannot be used again.
        self._by_id: dict[int, tuple[int, Step[Quantity]]] = {}
        self._quantities: list[set[int]] = []

    def add(self, quantity: Quantity) -> int:
        """Add a quantity with all that led to it, and return its position. Equal steps are kept once."""
        # A template's loop can chain more steps than Python can recurse through.
        pending = [quantity._step]
        while pending:
            step = pending[-1]
            missing = [source._step for source in step.inputs if id(source._step) not in self._by_id]
            if missing:
                pending += reversed(missing)
            else:
                self._by_id[id(step)] = self._position_for(pending.pop()), step
        return self._by_id[id(quantity._step)][0]

    def _position_for(self, step: Step[Quantity]) -> int:
        inputs = tuple(self._by_id[id(source._step)][0] for source in step.inputs)
        # Results with no name are different quantities, even if their values are equal.
        identity = id(step) if step.operation == GIVEN and not step.name else step.name
        content = (step.operation, step.value, inputs, identity, *step.mistakes.items())
        if content not in self._by_content:
            self._by_content[content] = len(self.steps)
            self.steps.append(Step(step.operation, step.value, inputs, *step[3:]))
        return self._by_content[content]

    def saved(self) -> list[dict[str, Any]]:
        """Return what `load` needs to work the steps again, ready for JSON."""
        records = []
        for step in self.steps:
            record: dict[str, Any] = {"operation": step.operation, "value": _finite(step.value)}
            if step.inputs:
                record["inputs"] = list(step.inputs)
            if step.name:
                record["name"] = step.name
            records.append(record)
        return records

    @classmethod
    def load(cls, records: Iterable[Mapping[str, Any]]) -> Self:
        """Read the steps that `saved` gave."""
        steps = []
        for record in records:
            value = math.nan if record["value"] is None else record["value"]
            inputs = tuple(record.get("inputs", ()))
            steps.append(Step(record["operation"], value, inputs, record.get("name", "")))
        return cls(steps)

    def behind(self, positions: Iterable[int]) -> list[int]:
        """Return these steps and all that lead to them, in order."""
        needed = set(positions)
        for position in range(max(needed, default=-1), -1, -1):
            if position in needed:
                needed.update(self.steps[position].inputs)
        return sorted(needed)

    def same_quantity(self, position: int) -> set[int]:
        """Return all the steps that stand for what this one does: its formulas, and its namesakes."""
        if len(self._quantities) != len(self.steps):
            self._quantities = _quantities(self.steps)
        return self._quantities[position]

    def is_probability(self, position: int) -> bool:
        """Whether a step is a p-value or another tail area, as `2 * (1 - pt(t, df))` is too."""
        source: int | None = position
        while source is not None and not self._is_tail_area(source):
            source = self._converted_from(source)
        return source is not None

    def _converted_from(self, position: int) -> int | None:
        """The input that a step doubles, halves or subtracts from 1."""
        step = self.steps[position]
        constants = [
            self.steps[source].value if self.steps[source].operation == CONSTANT else None
            for source in step.inputs
        ]
        match step.operation, constants:
            case ("multiply", [2, None]) | ("subtract", [1, None]):
                return step.inputs[1]
            case ("multiply" | "divide", [None, 2]):
                return step.inputs[0]
        return None

    def _is_tail_area(self, position: int) -> bool:
        for same in self.same_quantity(position):
            step = self.steps[same]
            operation = OPERATIONS.get(step.operation)
            if (operation and operation.is_probability) or step.name.partition(" of ")[0] == "p":
                return True
        return False

    def rework(self, changes: Mapping[int, float], may_look_up: bool = False) -> dict[int, list[float]]:
        """Work the steps again with other values at some, and return the values of each step that follows.

        A step has a value for each route from the changed ones, and NaN for a route that breaks down. If
        one `may_look_up` results, as in a printout, any step with a name may also keep its value.
        """
        values = {position: [value] for position, value in changes.items()}
        for position in range(min(changes, default=len(self.steps)), len(self.steps)):
            step = self.steps[position]
            if position in changes or values.keys().isdisjoint(step.inputs):
                continue
            results: Iterable[float]
            if step.operation == NAMED:
                results = [value for formula in step.inputs for value in values.get(formula, ())]
                has_unchanged_formula = not values.keys() >= set(step.inputs)
                if has_unchanged_formula or may_look_up:
                    results = [*results, step.value]
            else:
                arguments = [values.get(source, [self.steps[source].value]) for source in step.inputs]
                attempt = OPERATIONS[step.operation].attempt
                results = (attempt(*combination) for combination in product(*arguments))
            values[position] = _distinct(islice(results, MAX_ROUTES))
        return values

    def with_answers(self, answers: Mapping[int, float], may_look_up: bool = False) -> dict[int, list[float]]:
        """Rework the steps from these values, each of which replaces its quantity wherever that stands."""
        changes: dict[int, float] = {}
        for position, value in answers.items():
            changes |= dict.fromkeys(self.same_quantity(position), value)
        return self.rework(changes, may_look_up)


def _quantities(steps: Sequence[Step[int]]) -> list[set[int]]:
    """For each step, the set of those that are the same quantity."""
    groups = [{position} for position in range(len(steps))]

    def join(first: int, second: int) -> None:
        is_unnamed_constant = steps[second].operation == CONSTANT and not steps[second].name
        if not is_unnamed_constant and groups[first] is not groups[second]:
            groups[first] |= groups[second]
            for member in groups[second]:
                groups[member] = groups[first]

    by_name: dict[str, list[int]] = defaultdict(list)
    for position, step in enumerate(steps):
        if step.operation == NAMED:
            for formula in step.inputs:
                join(position, formula)
        if step.name:
            for namesake in by_name[step.name]:
                if math.isclose(step.value, steps[namesake].value, rel_tol=SAME_VALUE):
                    join(position, namesake)
            by_name[step.name].append(position)
    return groups


def _distinct(values: Iterable[float]) -> list[float]:
    return list({f"{value:.9g}": value for value in values}.values())


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None
