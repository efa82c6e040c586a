"""Decisions that follow from a working, such as whether to reject a hypothesis."""

from collections.abc import Mapping, Sequence
from typing import Any

from fitsheet.hand.working import Working

# A saved case has `when`, a list of the position of a comparison and its outcome, and the `answer` then:
# the indices of the right options, or the right wordings.
SavedCase = Mapping[str, Any]


def answers_after(
    cases: Sequence[SavedCase], working: Working, reworked: Mapping[int, list[float]]
) -> list[Any]:
    """Return each answer that a decision can have, given the result of `Working.rework`."""

    def can_give(comparison: int, outcome: bool) -> bool:
        return float(outcome) in reworked.get(comparison, [working.steps[comparison].value])

    return [case["answer"] for case in cases if all(can_give(*condition) for condition in case["when"])]


def reverses(cases: Sequence[SavedCase], working: Working, reworked: Mapping[int, list[float]]) -> bool:
    """Whether the reworked steps can lead to another answer than the key's."""
    right = answers_after(cases, working, {})
    return any(answer not in right for answer in answers_after(cases, working, reworked))
