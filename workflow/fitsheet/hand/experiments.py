"""How a student works an experiment's analysis of variance and Tukey's comparisons, and where they slip."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from fitsheet.hand.distributions import pf, ptukey, qt, qtukey
from fitsheet.hand.line import sqrt
from fitsheet.hand.quantity import Count, Probability, Quantity, as_quantity, given, named, worked_as
from fitsheet.results.fit import AnovaRow, FitResult
from fitsheet.results.term_means import TermMeans


class Source(NamedTuple):
    """A row of the table, worked out from the sums of squares. That of the residuals has no test."""

    term: str
    df: Count
    sum_sq: Quantity
    mean_sq: Quantity
    f: Quantity | None = None
    p: Quantity | None = None


class Pair(NamedTuple):
    """The second of two means less the first. Both are known by their positions."""

    first: int
    second: int
    difference: Quantity
    se: Quantity
    margin: Quantity
    lower: Quantity
    upper: Quantity
    p: Quantity


class Tukey(NamedTuple):
    """The comparisons of every pair of a term's means."""

    means: list[Quantity]
    q: Quantity
    pairs: list[Pair]


def residuals(fit: FitResult) -> Source:
    """Return the row of the residuals."""
    df = _df("df", fit.df_residual, total_for_df=fit.n - 1)
    sse = given("sse", fit.fit.ss_residual or 0)
    return Source("Residuals", df, sse, named("mse", sse / df))


def sources(table: Sequence[AnovaRow], groups: Sequence[int], fit: FitResult) -> list[Source]:
    """Return the row of each term. `groups` says how many groups or cells each has."""
    error = residuals(fit)
    return [_source(row, count, error) for row, count in zip(table, groups, strict=True)]


def _source(row: AnovaRow, groups: int, error: Source) -> Source:
    term = row.term
    df = _df(f"df of {term}", row.df, groups_for_df=groups, cells_for_df=groups - 1)
    sum_sq = given(f"sum_sq of {term}", row.sum_sq or 0)
    mean_sq = named(f"mean_sq of {term}", sum_sq / df)
    mistakes = {"sums_for_means": float(sum_sq / error.sum_sq)}
    if sum_sq:
        mistakes["inverted_f"] = float(error.mean_sq / mean_sq)
    f = named(f"f of {term}", mean_sq / error.mean_sq, mistakes=mistakes)
    p = pf(f, df, error.df, lower_tail=False)
    p_value = worked_as(f"p of {term}", p, lambda: [p], Probability, mistakes={"wrong_tail": float(1 - p)})
    return Source(term, df, sum_sq, mean_sq, f, p_value)


def _df(name: str, df: int, **mistakes: float) -> Count:
    return Count._of(df, named(name, as_quantity(df), mistakes=mistakes))


def tukey(groups: TermMeans, fit: FitResult) -> Tukey:
    """Return Tukey's intervals, which for groups of unequal size are Tukey and Kramer's."""
    error = residuals(fit)
    count = len(groups.means)
    q = qtukey(fit.level, count, error.df)
    t = float(qt((1 + fit.level) / 2, fit.df_residual))
    means = [given(f"mean {index} of {groups.term}", mean) for index, mean in enumerate(groups.means)]

    def pair(first: int, second: int, standard_error: float) -> Pair:
        name = f"{groups.term} {first} and {second}"
        if groups.is_adjusted:
            se = given(f"se of {name}", standard_error)
        else:
            se = sqrt(error.mean_sq * (1 / groups.sizes[first] + 1 / groups.sizes[second]))
        # The range is studentised by the error of one mean, and not by that of a difference.
        unit = named(f"unit of {groups.term}", se / math.sqrt(2), mistakes={"no_root_two": float(se)})
        # Pairs of the same sizes share a margin, so a slip in one is carried to the others.
        margin = named(f"margin of {groups.term}", q * unit, mistakes={"one_at_a_time": t * float(se)})
        gap = means[second] - means[first]
        difference = named(f"difference of {name}", gap, mistakes={"wrong_order": -float(gap)})
        lower = named(f"lower of {name}", difference - margin)
        upper = named(f"upper of {name}", difference + margin)
        p = ptukey(abs(difference) / unit, count, error.df, lower_tail=False)
        return Pair(first, second, difference, se, margin, lower, upper, p)

    positions = combinations(range(count), 2)
    return Tukey(means, q, [pair(*both, se) for both, se in zip(positions, groups.errors, strict=True)])
