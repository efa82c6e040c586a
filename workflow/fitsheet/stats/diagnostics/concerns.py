"""A concern is a reason to doubt a result. The gravest of them gives the result its mark."""

from collections.abc import Iterable
from typing import Literal

from fitsheet.results.diagnostics import Supposition, Trust

# How grave a concern is. These are also the severities of a verdict that is OK, mild or violated.
NONE = 0
CARE = 1
UNRELIABLE = 2
MARKS: dict[int, Literal["yes", "caution", "no"]] = {NONE: "yes", CARE: "caution", UNRELIABLE: "no"}
Concerns = dict[str, int]


def mark(concerns: Concerns, supposes: Iterable[Supposition] = ()) -> Trust:
    """The mark that some concerns give."""
    gravest = max(concerns.values(), default=NONE)
    present = {name: gravity for name, gravity in concerns.items() if gravity != NONE}
    return Trust(
        status=MARKS[gravest],
        because=[name for name, gravity in present.items() if gravity == gravest],
        also=[name for name, gravity in present.items() if gravity < gravest],
        supposes=list(supposes),
    )


def concerns_of(trust: Trust) -> Concerns:
    """The concerns that gave a mark."""
    gravest = UNRELIABLE if trust.status == "no" else CARE
    return dict.fromkeys(trust.because, gravest) | dict.fromkeys(trust.also, CARE)


def gravest_of(several: Iterable[Concerns]) -> Concerns:
    """Each concern, as grave as it is for any of several results."""
    gravest: Concerns = {}
    for concerns in several:
        for name, gravity in concerns.items():
            gravest[name] = max(gravity, gravest.get(name, NONE))
    return gravest


def care_if(condition: object) -> int:
    """The gravity of a concern that calls for care, if it applies."""
    return CARE if condition else NONE


def unreliable_if(condition: object) -> int:
    """The gravity of a concern that spoils a result, if it applies."""
    return UNRELIABLE if condition else NONE
