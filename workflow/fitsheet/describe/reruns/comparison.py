"""Decide what moved between two runs of each model, and how much it matters."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum, auto

from fitsheet.describe.reruns.folders import Run
from fitsheet.describe.reruns.pairing import Pair, pair_estimates
from fitsheet.describe.reruns.snapshot import Quoted, Snapshot

# Another processor may change the last digits of a result. A smaller share than this is no change.
NOISE = 1e-9
_BEST_FIRST = ("yes", "caution", "no")


class Event(IntEnum):
    """What can happen to a model, the most serious first."""

    UNFITTED = auto()
    SIGN = auto()
    TAKES_IN = auto()
    LEAVES_OUT = auto()
    WORSE_MARK = auto()
    GONE = auto()
    UNLIKE = auto()
    SETTING = auto()
    LEVEL = auto()
    ERRORS = auto()
    BETTER_MARK = auto()
    COEFFICIENT_SIGN = auto()
    FITTED = auto()
    NEW = auto()
    NUMBERS = auto()
    COEFFICIENTS = auto()


@dataclass
class Movement:
    """How one model differs between two runs. It is absent from one of them if that is None."""

    name: str
    old: Run | None
    new: Run | None
    pairs: list[Pair] = field(default_factory=list)
    events: set[Event] = field(default_factory=set)
    # The settings that changed, and the terms whose coefficients changed sign.
    settings: list[str] = field(default_factory=list)
    reversed_terms: list[str] = field(default_factory=list)


@dataclass
class Comparison:
    """The models that moved, the most serious first, and a count of the rest."""

    movements: list[Movement]
    unchanged: int


def compare_runs(old: Mapping[str, Run], new: Mapping[str, Run]) -> Comparison:
    """Compare two sets of runs, by their names."""
    everything = [_compare(name, old.get(name), new.get(name)) for name in {**new, **old}]
    moved = [movement for movement in everything if movement.events]
    moved.sort(key=lambda movement: (min(movement.events), -_largest_shift(movement)))
    return Comparison(moved, unchanged=len(everything) - len(moved))


def events_of(pair: Pair) -> set[Event]:
    """Return what happened to one estimate."""
    old, new, _ = pair
    if not old or not new:
        return {Event.UNLIKE}
    events = set()
    if _side(old) * _side(new) < 0:
        events.add(Event.SIGN)
    if old.has_interval and new.has_interval and new.measure != "mean":
        if _takes_in_no_effect(new) and not _takes_in_no_effect(old):
            events.add(Event.TAKES_IN)
        if _takes_in_no_effect(old) and not _takes_in_no_effect(new):
            events.add(Event.LEAVES_OUT)
    if moved_values(old, new):
        events.add(Event.NUMBERS)
    return events


def moved_values(old: Quoted, new: Quoted) -> list[tuple[float | None, float | None]]:
    """Return the old and new value of the estimate and of each end, if they differ by more than noise."""
    values = [(old.estimate, new.estimate), (old.lower, new.lower), (old.upper, new.upper)]
    return [(before, after) for before, after in values if _differ(before, after, scale=width(new))]


def width(estimate: Quoted) -> float:
    """Return the width of an interval, or 0 if it lacks an end."""
    if estimate.lower is None or estimate.upper is None:
        return 0
    return estimate.upper - estimate.lower


def _compare(name: str, old: Run | None, new: Run | None) -> Movement:
    movement = Movement(name, old, new)
    if isinstance(old, Snapshot) and isinstance(new, Snapshot):
        _compare_fits(movement, old, new)
    elif new is None:
        movement.events = {Event.GONE}
        if isinstance(old, Snapshot):
            movement.pairs = [Pair(estimate, None) for estimate in old.leading]
    elif isinstance(new, Snapshot):
        movement.events = {Event.FITTED if old else Event.NEW}
        movement.pairs = [Pair(None, estimate) for estimate in new.leading]
    elif old is None or isinstance(old, Snapshot):
        movement.events = {Event.UNFITTED}
        if old:
            movement.pairs = [Pair(estimate, None) for estimate in old.leading]
    return movement


def _compare_fits(movement: Movement, old: Snapshot, new: Snapshot) -> None:
    events = movement.events
    movement.pairs = pair_estimates(old, new)
    for pair in movement.pairs:
        events |= events_of(pair)
    if old.n != new.n:
        events.add(Event.NUMBERS)
    movement.settings = [
        name for name, value in new.settings.items() if old.settings.get(name, value) != value
    ]
    if movement.settings:
        events.add(Event.SETTING)
    if old.level != new.level:
        events.add(Event.LEVEL)
    if old.covariance != new.covariance:
        events.add(Event.ERRORS)
    if old.mark != new.mark:
        is_worse = _BEST_FIRST.index(new.mark) > _BEST_FIRST.index(old.mark)
        events.add(Event.WORSE_MARK if is_worse else Event.BETTER_MARK)
    _compare_coefficients(movement, old, new)


def _compare_coefficients(movement: Movement, old: Snapshot, new: Snapshot) -> None:
    """A term keeps its meaning only while the response and the baselines do."""
    has_new_baseline = any(old.baselines.get(name, level) != level for name, level in new.baselines.items())
    if has_new_baseline or (old.response, old.family) != (new.response, new.family):
        return
    scale = max(map(abs, new.coefficients.values()), default=0)
    for term, after in new.coefficients.items():
        before = old.coefficients.get(term, after)
        if not _differ(before, after, scale):
            continue
        movement.events.add(Event.COEFFICIENTS)
        is_reversed = before * after < 0 and _differ(before, 0, scale) and _differ(after, 0, scale)
        if is_reversed and term not in new.leading_terms:
            movement.events.add(Event.COEFFICIENT_SIGN)
            movement.reversed_terms.append(term)


def _differ(before: float | None, after: float | None, scale: float) -> bool:
    if before is None or after is None:
        return before != after
    return not math.isclose(before, after, rel_tol=NOISE, abs_tol=NOISE * scale)


def _side(estimate: Quoted) -> int:
    """1 above no effect, -1 below it, and 0 at it."""
    # An interval that spans many powers of ten says nothing of the noise in a ratio.
    scale = 0 if estimate.measure == "ratio" else width(estimate)
    if not _differ(estimate.estimate, estimate.no_effect, scale):
        return 0
    return 1 if estimate.estimate > estimate.no_effect else -1


def _takes_in_no_effect(estimate: Quoted) -> bool:
    is_above = estimate.lower is not None and estimate.lower > estimate.no_effect
    is_below = estimate.upper is not None and estimate.upper < estimate.no_effect
    return not (is_above or is_below)


def _largest_shift(movement: Movement) -> float:
    """The farthest that an estimate moved, in widths of its old interval."""
    shifts = [
        abs(new.estimate - old.estimate) / width(old)
        for old, new, _ in movement.pairs
        if old and new and width(old)
    ]
    return max(shifts, default=0)
