"""Finish a document's answers once all of it is known: their working, and what each number accepts.

This waits for the end because a student may use a value that the sheet prints further down.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from fitsheet import formatting as fmt
from fitsheet.config.schema import Work
from fitsheet.document.decisions import Case
from fitsheet.document.tree import Blank, Choice, Content, Document, Node, Solution, Value, find
from fitsheet.hand.cases import reverses
from fitsheet.hand.mistakes import MISTAKES
from fitsheet.hand.quantity import Quantity
from fitsheet.hand.readings import Readings, pairs_in
from fitsheet.hand.students import Students
from fitsheet.hand.tolerances import Precision, Tolerances
from fitsheet.hand.working import Working


@dataclass
class _Asked:
    """What a numeric blank asks for."""

    blank: Blank
    quantity: Quantity
    precision: Precision
    # That of its step in the working.
    position: int = 0


@dataclass
class Demands:
    """What a sheet's numeric blanks ask of students, which its instruction must say."""

    has_work_by_hand: bool
    has_work_in_software: bool
    # The `method` of each step that has one.
    methods: list[str]


class Answers:
    """Gathers the calculations behind a document's blanks and choices while its template runs."""

    def __init__(self, work: Work | None = None) -> None:
        self._work = work
        # These two go by the id of a node, which they keep alive. A pool drops some of the nodes again.
        self._numbers: dict[int, _Asked] = {}
        self._decisions: dict[int, tuple[Node, list[Case]]] = {}
        # Each of these formats some results as R prints them.
        self.software_output: list[Callable[[], object]] = []
        # A key needs this to know what students see, if it differs in more than its answers.
        self.student_copy: Document | None = None

    def ask_number(self, blank: Blank, quantity: Quantity, precision: Precision) -> None:
        """Note the answer to a numeric blank."""
        self._numbers[id(blank)] = _Asked(blank, quantity, precision)

    def ask_decision(self, item: Blank | Choice, cases: list[Case]) -> None:
        """Note how the answer to a key's item depends on its calculations, if it does."""
        if cases:
            self._decisions[id(item)] = item, cases

    def finish(self, document: Document) -> Demands | None:
        """Give a key its working and accepted intervals. Return what any numeric blanks demand."""
        items = list({id(item): item for item in find(document.body, (Blank, Choice))}.values())
        numbers = [self._numbers[id(item)] for item in items if id(item) in self._numbers]
        decided = [item for item in items if id(item) in self._decisions]
        if not (numbers or decided):
            return None

        working = Working()
        for asked in numbers:
            asked.position = working.add(asked.quantity)
        for item in decided:
            item.decision = [_saved(case, working) for case in self._decisions[id(item)][1]]
        sheet = Readings(_printed_on_sheet((self.student_copy or document).body))
        by_hand = self._by_hand(numbers, working, sheet)
        if document.is_key:
            document.working = working.saved()
            self._set_intervals(numbers, decided, working, sheet, by_hand)
        if not numbers:
            return None
        positions = _inexact(numbers)
        methods = {working.steps[position].method for position in working.behind(positions)}
        return Demands(bool(by_hand), by_hand != positions, sorted(methods - {""}))

    def _by_hand(self, numbers: list[_Asked], working: Working, sheet: Readings) -> set[int]:
        positions = _inexact(numbers)
        if self._work:
            return positions if self._work == "hand" else set()
        return set(filter(Students(working, sheet, by_hand=True).can_reach, positions))

    def _set_intervals(
        self,
        numbers: list[_Asked],
        decided: list[Blank | Choice],
        working: Working,
        sheet: Readings,
        by_hand: set[int],
    ) -> None:
        computed = {asked.position for asked in numbers if asked.precision.margin is None}
        software = self._printed_by_software() if computed else Readings()
        tolerances = Tolerances(working, by_hand & computed, computed, sheet, software)

        def reverses_a_decision(position: int, response: float) -> bool:
            reworked = working.with_answers({position: response}) if decided else {}
            return any(reverses(item.decision, working, reworked) for item in decided)

        for asked in numbers:
            blank = asked.blank
            neighbours = [other.blank.value for other in numbers if other.blank.number == blank.number]
            is_reversed_by = partial(reverses_a_decision, asked.position)
            rule = tolerances.rule(asked.position, asked.precision, neighbours, is_reversed_by)
            blank.step = asked.position
            blank.low = float(rule.accepted.low)
            blank.high = float(rule.accepted.high)
            blank.mistakes = {MISTAKES[key].wording: float(wrong) for key, wrong in rule.mistakes.items()}

    def _printed_by_software(self) -> Readings:
        with fmt.apart() as printed:
            for print_results in self.software_output:
                print_results()
        return Readings(pairs_in(printed))


def _inexact(numbers: list[_Asked]) -> set[int]:
    """The steps of the answers for which the way of working matters. A count is the same either way."""
    return {asked.position for asked in numbers if asked.precision.decimals or asked.precision.margin != 0}


def _saved(case: Case, working: Working) -> dict[str, Any]:
    conditions = [[working.add(comparison), outcome] for comparison, outcome in case.outcomes]
    return {"when": conditions, "answer": case.answer}


def _printed_on_sheet(nodes: Content) -> Iterator[tuple[float, float]]:
    """Yield the full and the printed size of each number that students can see."""
    for node in nodes:
        if isinstance(node, Value):
            pairs = list(pairs_in(node.exact))
            yield from pairs
            if "%" in node.text:
                yield from ((size / 100, printed / 100) for size, printed in pairs)
        elif not isinstance(node, Solution | Blank):
            yield from _printed_on_sheet(node.children)
