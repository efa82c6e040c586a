"""Name an estimate, and print it with enough figures to show how it moved."""

from fitsheet import formatting as fmt
from fitsheet.describe.phrases import NO_LIMIT
from fitsheet.describe.precision import LARGEST_RATIO, SMALLEST_RATIO, decimals_apart, difference_decimals
from fitsheet.describe.reruns.comparison import moved_values, width
from fitsheet.describe.reruns.snapshot import Contrast, Quoted, Snapshot
from fitsheet.families import FAMILIES
from fitsheet.timeline import PERIODS_IN_A_YEAR

FIGURES = 3


def estimate_name(estimate: Quoted, run: Snapshot) -> str:
    """Say what an estimate measures, such as "odds ratio of relapse for dose (per 10)"."""
    if estimate.measure == "mean":
        return f"mean of {run.quantity}"
    if estimate.measure == "ratio":
        measure = f"{FAMILIES[run.family].ratio_name} of {run.response}"
    else:
        measure = f"difference in {run.response if estimate.measure == 'transformed' else run.quantity}"
    average = "average " if estimate.is_averaged else ""
    return f"{average}{measure} for {comparison_name(estimate)}"


def comparison_name(estimate: Quoted) -> str:
    """Say what an estimate compares, such as "arm (b vs a) at sex = f"."""
    name = " × ".join(f"{contrast.predictor} ({_detail(contrast)})" for contrast in estimate.contrasts)
    held = [f"{predictor} = {_value(value)}" for predictor, value in estimate.context.items()]
    return f"{name} at {fmt.series(held)}" if held else name


def quote(estimate: Quoted, beside: Quoted | None) -> str:
    """Print an estimate and its interval, with the figures that tell them from those `beside` them."""
    decimals = _decimals(estimate, beside)
    centre, lower, upper = (
        _number(value, estimate, decimals) for value in (estimate.estimate, estimate.lower, estimate.upper)
    )
    return f"{centre} ({lower} to {upper})" if estimate.has_interval else centre


def _detail(contrast: Contrast) -> str:
    if contrast.change == "percent":
        return "per 10%"
    if contrast.change == "jump":
        return f"across {_value(contrast.end)}"
    if not contrast.step:
        return f"{_value(contrast.end)} vs {_value(contrast.start)}"
    if not contrast.period:
        return "per unit" if contrast.step == 1 else f"per {fmt.exact(contrast.step)}"
    if contrast.step == PERIODS_IN_A_YEAR[contrast.period]:
        return "per year"
    return f"per {fmt.count(contrast.step, contrast.period)}"


def _value(value: float | str) -> str:
    return value if isinstance(value, str) else fmt.exact(value)


def _decimals(estimate: Quoted, beside: Quoted | None) -> int:
    """The decimals of the value as it is stored, which for a percentage is a share."""
    decimals = _own_decimals(estimate)
    if not beside:
        return decimals
    if abs(_own_decimals(beside) - decimals) <= 1:
        decimals = max(decimals, _own_decimals(beside))
    # The first value that moved is enough to show it.
    for own, other in moved_values(estimate, beside)[:1]:
        if own is not None and other is not None:
            decimals = decimals_apart(own, other, decimals)
    return decimals


def _own_decimals(estimate: Quoted) -> int:
    """No end is rounded onto no effect, which would hide its side."""
    if estimate.measure == "ratio":
        decimals = max(fmt.decimals_for(estimate.estimate, FIGURES), fmt.decimals_for(width(estimate), 2))
    else:
        decimals = difference_decimals(estimate.estimate, width(estimate), FIGURES)
    for end in (estimate.lower, estimate.upper):
        if end is not None:
            decimals = decimals_apart(end, estimate.no_effect, decimals)
    return decimals


def _number(value: float | None, estimate: Quoted, decimals: int) -> str:
    if value is None:
        return NO_LIMIT
    if estimate.measure == "relative":
        return f"{fmt.signed(fmt.number(100 * value, max(decimals - 2, 0)))}%"
    if estimate.measure == "ratio":
        is_extreme = not SMALLEST_RATIO <= value <= LARGEST_RATIO
        return fmt.number(value, None if is_extreme else decimals_apart(value, 0, decimals))
    text = fmt.number(value, decimals)
    return text if estimate.measure == "mean" else fmt.signed(text)
