"""How a student works from the output of a logistic or Poisson model, and where they slip."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from fitsheet.families import Family
from fitsheet.hand.distributions import pchisq
from fitsheet.hand.line import Steps, in_own_units
from fitsheet.hand.operations import OPERATIONS
from fitsheet.hand.quantity import (
    Count,
    Probability,
    Quantity,
    as_quantity,
    counted,
    derive,
    given,
    named,
    worked_as,
)

_exp = OPERATIONS["exp"].attempt


class Fitted(NamedTuple):
    """One of a series of nested models, and the p-value of what it adds to the one before."""

    df: int
    deviance: float
    p: float | None = None


class DevianceRow(NamedTuple):
    """A row of an analysis of deviance. The first has no test."""

    residual_df: Count
    residual_deviance: Quantity
    df: Count | None = None
    deviance: Quantity | None = None
    p: Quantity | None = None


def ratio_steps(
    term: str, estimate: Quantity, ends: tuple[Quantity, Quantity] | None, scale: float, per: float
) -> Steps:
    """Return the `ratio` that goes with a difference of `per` in a term, and its `lower` and `upper` limits.

    `ends` are the coefficient's own limits, and `scale` turns it into a natural logarithm.
    """

    def step(name: str, value: Quantity, opposite: Quantity, *others: Quantity, **more: float) -> Quantity:
        """`opposite` is the number whose ratio has this one's place among the reciprocals."""
        power = value if scale * per == 1 else scale * per * value
        mistakes = {"not_exponentiated": per * float(value), "reciprocal": _exp(-scale * per * opposite)}
        if per != 1:
            mistakes["one_unit"] = _exp(scale * value)
        return named(f"{name} of {term}", derive("exp", power), *others, mistakes=mistakes | more)

    ratio = step("ratio", estimate, estimate)
    steps = {"ratio": ratio}
    if ends:
        for name, end, opposite in zip(("lower", "upper"), ends, reversed(ends), strict=True):
            margin = scale * per * (end - estimate)
            # By this formula, a slip in the ratio carries on to its limits.
            from_ratio = ratio * derive("exp", margin)
            steps[name] = step(
                f"{name} ratio", end, opposite, from_ratio, margin_on_ratio=float(ratio + margin)
            )
    return steps


def prediction_steps(fit: Quantity, offset: float, family: Family) -> Steps:
    """Return the `linear` predictor, which has the `offset` in it, and the mean `response` that it gives."""
    assert family.link
    linear = named("fit", fit, mistakes={"no_offset": float(fit) - offset} if offset else {})
    mean = in_own_units(linear, family.link, side=fit)
    mistakes = {"no_back_transform": float(fit)}
    if family.is_probability:
        mistakes |= {"odds_for_probability": _exp(fit), "other_outcome": 1 - float(mean)}
    response = named("back_fit", mean, mistakes=mistakes)
    return {"offset": as_quantity(offset), "linear": linear, "response": response}


def deviance_rows(models: Sequence[Fitted]) -> list[DevianceRow]:
    """Return the analysis of deviance of nested models. Each number can be worked out from its neighbours."""
    first, *others = models

    def from_next_row() -> list[Quantity]:
        return [given("deviance", larger.deviance) + _drop(first, larger) for larger in others[:1]]

    start = DevianceRow(counted("df", first.df), worked_as("deviance", first.deviance, from_next_row))
    return [start, *(_deviance_row(smaller, larger) for smaller, larger in pairwise(models))]


def _drop(smaller: Fitted, larger: Fitted) -> Quantity:
    """The drop in deviance, as it is read from the table."""
    return given("drop in deviance", max(0, smaller.deviance - larger.deviance))


def _deviance_row(smaller: Fitted, larger: Fitted) -> DevianceRow:
    assert larger.p is not None
    before = given("deviance", smaller.deviance)
    after = given("deviance", larger.deviance)
    size = _drop(smaller, larger)
    residual = worked_as("deviance", after, lambda: [before - size])
    drop = worked_as(
        "drop in deviance", size, lambda: [before - after], mistakes={"residual_for_drop": larger.deviance}
    )

    residual_df = counted("df", larger.df)
    added = as_quantity(counted("df", smaller.df)) - residual_df
    df = Count._of(
        int(added), named(f"df down to {larger.df}", added, mistakes={"residual_for_df": larger.df})
    )
    p = worked_as(
        "p",
        larger.p,
        lambda: [pchisq(drop, df, lower_tail=False)],
        Probability,
        mistakes={"wrong_tail": 1 - larger.p},
    )
    return DevianceRow(residual_df, residual, df, drop, p)
