"""Which changes in a predictor best show its effect: a step, a percentage, a span or another level."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from fitsheet.data.design import Design
from fitsheet.data.variables import Variable
from fitsheet.formatting import decimals_for
from fitsheet.formula.expression import Call, Literal, Name, names
from fitsheet.formula.functions import is_affine
from fitsheet.formula.terms import reads, unscale
from fitsheet.results.base import Point
from fitsheet.results.fit import ChangeKind
from fitsheet.scales import LOGS
from fitsheet.stats.inference.marginal import Change
from fitsheet.stats.inference.points import (
    groups_of,
    interacting_with,
    observed_median,
    observed_quantiles,
    observed_range,
)
from fitsheet.timeline import PERIODS_IN_A_YEAR

# An effect is given at no more levels of a predictor that it interacts with.
MOST_CONTEXTS = 6
TEN_PERCENT_MORE = 1.1
# How many steps there should be between the 10th and the 90th percentile.
FEWEST_STEPS = 2
MOST_STEPS = 100
# Just below and just above a threshold are this share of the range away from it.
HAIR = 1e-9
# Long values that are compared are rounded to this many figures of the gap between them.
FIGURES = 3


def changes_in(design: Design, name: str, typical: Point) -> list[Change]:
    """The changes to report for one predictor, at each of a few values of any that it interacts with."""
    if any(name in reads(term) for term in design.nested_terms):
        return []  # nested levels share no baseline
    if name in design.absorbed_predictors:
        return []
    changes = plain_changes(design, name)
    return [
        change._replace(context=context) for context in _contexts(design, name, typical) for change in changes
    ]


def plain_changes(design: Design, name: str) -> list[Change]:
    """The changes in one predictor that show its effect, whatever it interacts with."""
    kind, pairs = _starts_and_ends(design, name)
    return [Change(name, {}, kind, start, end) for start, end in pairs]


def jump_in(design: Design, name: str) -> list[Change]:
    """The change across the threshold of a model such as y ~ x + I(x > 0), if it has just one."""
    thresholds = set()
    for variable in design.uses[name]:
        match variable.inner:
            case Call("I", (Call("<" | "<=" | ">" | ">=", (Name(), Literal(value))),)):
                thresholds.add(float(design.frame.read(value, Name(name))))
    if len(thresholds) != 1:
        return []
    [threshold] = thresholds
    low, high = observed_range(design, name)
    hair = HAIR * (high - low)
    return [Change(name, {}, "jump", threshold - hair, threshold + hair)]


def cut_of(design: Design, name: str) -> Variable | None:
    """The cut() that is a predictor's only use in the model, if it has one."""
    first, *others = design.uses[name]
    is_cut = isinstance(first.inner, Call) and first.inner.function == "cut" and len(names(first.inner)) == 1
    return first if is_cut and not others else None


def _contexts(design: Design, name: str, typical: Point) -> list[Point]:
    partners = interacting_with(design, name)
    if not partners:
        return [{}]
    varied = partners[0]
    values = groups_of(design, varied)[:MOST_CONTEXTS] or distinct_quantiles(design, varied, [0.25, 0.75])
    held = {partner: typical[partner] for partner in partners}
    return [held | {varied: value} for value in values]


def _starts_and_ends(
    design: Design, name: str
) -> tuple[ChangeKind, Sequence[tuple[float | str, float | str]]]:
    levels = groups_of(design, name)
    if levels:
        return "level", [(levels[0], level) for level in levels[1:]]

    cut = cut_of(design, name)
    if cut:
        first, *others = design.frame.data[name].groupby(cut.values(design.frame), observed=True).median()
        return "span", [(first, other) for other in others]

    # One change describes the effect everywhere only if both sides are plain or logged.
    uses = {
        ("identity", Name(name)) if is_affine(variable.expression) else unscale(variable.expression)
        for variable in design.uses[name]
    }
    if design.scale in ("identity", *LOGS) and len(uses) == 1:
        [(scale, quantity)] = uses
        median = observed_median(design, name)
        if quantity == Name(name) and scale == "identity":
            return "step", [(median, median + _round_step(design, name))]
        if quantity == Name(name) and scale in LOGS and name not in design.frame.timelines:
            return "percent", [(median, median * TEN_PERCENT_MORE)]
    return "span", list(pairwise(distinct_quantiles(design, name, [0.1, 0.5, 0.9])))


def _round_step(design: Design, name: str) -> float:
    """One unit or one year, or a power of ten where one unit is too large or too small for the data."""
    if name in design.frame.steps:
        return design.frame.steps[name]
    low, high = distinct_quantiles(design, name, [0.1, 0.9])
    timeline = design.frame.timelines.get(name)
    if timeline and high - low >= FEWEST_STEPS * PERIODS_IN_A_YEAR[timeline.period]:
        return PERIODS_IN_A_YEAR[timeline.period]
    is_whole = high - low >= 1 and not (low % 1 or high % 1)
    if (is_whole or high - low >= FEWEST_STEPS) and high - low < MOST_STEPS:
        return 1.0
    return 10.0 ** np.floor(np.log10((high - low) / FEWEST_STEPS))


def distinct_quantiles(design: Design, name: str, shares: Sequence[float]) -> list[float]:
    """Those quantiles that differ, without needless decimals, or the range if they are all the same."""
    values = list(dict.fromkeys(observed_quantiles(design, name, shares)))
    if len(values) == 1:
        return list(observed_range(design, name))
    if name in design.frame.timelines:
        return values
    low, high = observed_range(design, name)
    decimals = decimals_for(min(np.diff(values)), FIGURES)
    shortened = [value if float(f"{value:.4g}") == value else round(value, decimals) for value in values]
    return [short if low <= short <= high else value for short, value in zip(shortened, values, strict=True)]
