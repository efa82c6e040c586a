"""Pair the estimates of two runs that measure the same thing, and put each pair on one footing.

A report chooses its step and its pairs of levels from the data, so two runs may choose differently.
"""

import math
from typing import NamedTuple

from fitsheet.describe.reruns.snapshot import Contrast, Quoted, Snapshot


class Pair(NamedTuple):
    """An estimate in both runs. One that only one of them gives has None for the other."""

    old: Quoted | None
    new: Quoted | None
    # The old estimate as its report gave it, if that was for another step or the other way round.
    restated_from: Quoted | None = None


def pair_estimates(old: Snapshot, new: Snapshot) -> list[Pair]:
    """Return each leading estimate of the new run with its counterpart, and then the old ones left over."""
    is_same_response = (old.response, old.family) == (new.response, new.family)
    candidates = [*old.leading, *old.others] if is_same_response else []
    pairs = [_pair(estimate, candidates, old.is_transformed) for estimate in new.leading]
    paired = [pair.restated_from or pair.old for pair in pairs]
    if old.others and all(paired):
        # No effect led in the old run, so its first is not missed.
        return pairs
    return pairs + [Pair(estimate, None) for estimate in old.leading if estimate not in paired]


def _pair(new: Quoted, candidates: list[Quoted], is_transformed: bool) -> Pair:
    for old in candidates:
        factor = _factor(old, new)
        if factor == 1:
            return Pair(old, new)
        # A difference that was transformed back is not proportional to its step.
        if factor is None or (is_transformed and old.measure == "difference"):
            continue
        try:
            return Pair(_restated(old, factor, like=new), new, restated_from=old)
        except ArithmeticError:  # A ratio for so large a step is beyond a float.
            continue
    return Pair(None, new)


def _factor(old: Quoted, new: Quoted) -> float | None:
    """How many times the old comparison the new one is, on the model's scale. None if they are unlike."""
    if (old.measure, old.context, old.is_averaged) != (new.measure, new.context, new.is_averaged):
        return None
    earlier = {contrast.predictor: contrast for contrast in old.contrasts}
    if earlier.keys() != {contrast.predictor for contrast in new.contrasts}:
        return None
    product = 1.0
    for contrast in new.contrasts:
        factor = _contrast_factor(earlier[contrast.predictor], contrast)
        if factor is None:
            return None
        product *= factor
    return product


def _contrast_factor(old: Contrast, new: Contrast) -> float | None:
    if old.period != new.period:
        return None
    if old.change == new.change == "percent":
        return 1
    old_size = _size(old)
    new_size = _size(new)
    if (old.step or new.step) and old_size and new_size:
        return new_size / old_size
    if (old.start, old.end) == (new.start, new.end):
        return 1
    if (old.start, old.end) == (new.end, new.start):
        return -1
    return None


def _size(contrast: Contrast) -> float | None:
    """A step, or the gap in a number that has only two values, between which any model is a straight line."""
    if contrast.change == "level" and isinstance(contrast.start, float) and isinstance(contrast.end, float):
        return contrast.end - contrast.start
    return contrast.step


def _restated(old: Quoted, factor: float, like: Quoted) -> Quoted:
    """The old estimate and its interval for the comparison that the new one makes."""

    def restate(value: float | None) -> float | None:
        if value is None:
            return None
        if old.measure == "ratio":
            return math.pow(value, factor) if value else None
        if old.measure == "relative":
            return math.expm1(factor * math.log1p(value)) if value > -1 else None
        return factor * value

    estimate = restate(old.estimate)
    if estimate is None:
        raise ArithmeticError
    ends = [restate(old.lower), restate(old.upper)]
    lower, upper = ends if factor > 0 else reversed(ends)
    return like.model_copy(update={"estimate": estimate, "lower": lower, "upper": upper})
