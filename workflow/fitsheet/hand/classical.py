"""The tests that a course opens with, worked step by step as a student would. The defaults are R's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import NamedTuple

from fitsheet.errors import InputError
from fitsheet.hand.distributions import pchisq, pnorm, pt, qnorm, qt
from fitsheet.hand.line import sqrt
from fitsheet.hand.quantity import (
    Count,
    Probability,
    Quantity,
    as_quantity,
    derive,
    named,
    worked_as,
)

YATES_CORRECTION = 0.5
# Fisher's interval for a correlation needs more pairs than this.
FISHER_LOST_DF = 3


class Hypothesis(NamedTuple):
    """What a test is of, and the level of its interval."""

    null: float
    # "two.sided", "less" or "greater".
    alternative: str
    level: float


class Sample(NamedTuple):
    """All that a t test needs of one sample."""

    n: int
    mean: Quantity
    sd: Quantity


@dataclass
class Outcome:
    """The numbers of a test. One that it lacks is None, and an interval's open end is its limit."""

    statistic: float
    p: Quantity
    df: float | None = None
    estimate: Quantity | None = None
    se: Quantity | None = None
    lower: float | None = None
    upper: float | None = None
    # For proportions: the signed root of the statistic, and any continuity correction that it took.
    z: Quantity | None = None
    correction: float = 0
    # For counts, in the order of the cells.
    expected: list[Quantity] = field(default_factory=list)


def one_sample_t(sample: Sample, hypothesis: Hypothesis, unpaired: Sequence[Sample] = ()) -> Outcome:
    """Test a mean. If it is that of differences, `unpaired` has the two samples that they are between."""
    n = as_quantity(sample.n)
    se_mistakes = {"sd_for_se": float(sample.sd)}
    df_mistakes: dict[str, float] = {"n_for_df": sample.n}
    if unpaired:
        se_mistakes["not_paired"], df_mistakes["not_paired"] = map(float, _welch_error(*unpaired))
    se = named("se", sample.sd / sqrt(n), mistakes=se_mistakes)
    return _t_test(sample.mean, se, _count("df", n - 1, **df_mistakes), hypothesis)


def two_sample_t(first: Sample, second: Sample, hypothesis: Hypothesis, is_pooled: bool) -> Outcome:
    """Test the first mean less the second, by Welch's method unless the variance `is_pooled`."""
    welch_se, welch_df = _welch_error(first, second)
    pooled_se, pooled_df = _pooled_error(first, second)
    df: float
    if is_pooled:
        se = named("se", pooled_se, mistakes={"not_pooled": float(welch_se)})
        df = _count("df", pooled_df, not_pooled=welch_df, n_for_df=first.n + second.n)
    else:
        se = named("se", welch_se, mistakes={"pooled": float(pooled_se)})
        df = named("df", welch_df, mistakes={"pooled": float(pooled_df)})
    return _t_test(_difference(first.mean, second.mean), se, df, hypothesis)


def correlation(r: Quantity, n: int, hypothesis: Hypothesis) -> Outcome:
    """Test Pearson's correlation against 0, with an interval by Fisher's transformation."""
    if math.isclose(abs(r), 1):
        raise InputError("The points lie exactly on a line, so there is nothing to test. Use other data.")
    df = _count("df", as_quantity(n) - 2, n_for_df=n)
    t = named("t", r * sqrt(as_quantity(df)) / sqrt(1 - r**2))
    outcome = Outcome(t, _p_value(t, df, hypothesis.alternative), df, estimate=r)
    if n > FISHER_LOST_DF:
        z = derive("log", (1 + r) / (1 - r)) / 2
        margin = qnorm(_area_below_critical(hypothesis)) / sqrt(as_quantity(n) - FISHER_LOST_DF)
        _set_interval(outcome, hypothesis, _tanh(z - margin), _tanh(z + margin), limits=(-1, 1))
    return outcome


def one_proportion(successes: int, n: int, hypothesis: Hypothesis, corrects: bool) -> Outcome:
    """Test a proportion by the normal approximation, with Wilson's score interval."""
    trials = as_quantity(n)
    null = hypothesis.null
    estimate = named("proportion", successes / trials)
    unpooled = math.sqrt(estimate * (1 - estimate) / n)
    se = named("se", sqrt(null * (1 - null) / trials), mistakes={"estimate_for_null": unpooled or math.nan})
    outcome = _z_test(estimate, se, YATES_CORRECTION / trials, hypothesis, corrects)

    z = qnorm(_area_below_critical(hypothesis))
    shift = z**2 / (2 * trials)

    def wilson_end(sign: int) -> float:
        share = estimate + sign * outcome.correction
        if not 0 < share < 1 and (share > 0) == (sign > 0):
            return max(sign, 0)
        margin = z * sqrt(share * (1 - share) / trials + shift / (2 * trials))
        return (share + shift + sign * margin) / (1 + 2 * shift)

    _set_interval(outcome, hypothesis, wilson_end(-1), wilson_end(1), limits=(0, 1))
    outcome.expected = [trials * null, trials * (1 - null)]
    return outcome


def two_proportions(
    successes: Sequence[int], sizes: Sequence[int], hypothesis: Hypothesis, corrects: bool
) -> Outcome:
    """Test the first proportion less the second. The test pools them, and its interval does not."""
    first_n, second_n = map(as_quantity, sizes)
    first, second = proportions(successes, sizes)
    pooled = named("pooled proportion", (as_quantity(successes[0]) + successes[1]) / (first_n + second_n))
    reciprocals = 1 / first_n + 1 / second_n
    unpooled = sqrt(first * (1 - first) / first_n + second * (1 - second) / second_n)
    se = named(
        "se", sqrt(pooled * (1 - pooled) * reciprocals), mistakes={"not_pooled": float(unpooled) or math.nan}
    )
    difference = _difference(first, second)
    outcome = _z_test(difference, se, YATES_CORRECTION * reciprocals, hypothesis, corrects)

    margin = qnorm(_area_below_critical(hypothesis)) * unpooled + outcome.correction
    _set_interval(outcome, hypothesis, max(difference - margin, -1), min(difference + margin, 1), (-1, 1))
    outcome.expected = [n * share for n in (first_n, second_n) for share in (pooled, 1 - pooled)]
    return outcome


def proportions(successes: Sequence[int], sizes: Sequence[int]) -> list[Quantity]:
    """Return the share of successes in each group."""
    return [named("proportion", x / as_quantity(n)) for x, n in zip(successes, sizes, strict=True)]


def exact_binomial(successes: int, n: int, hypothesis: Hypothesis) -> Outcome:
    """Test a proportion by the binomial distribution, with Clopper and Pearson's interval."""
    alternative = hypothesis.alternative.replace(".", "-")
    binomtest = import_module("scipy.stats").binomtest  # It is slow to load.
    result = binomtest(int(successes), int(n), hypothesis.null, alternative)
    lower, upper = map(Quantity, result.proportion_ci(hypothesis.level))
    [estimate] = proportions([successes], [n])
    mistakes = {}
    if alternative != "two-sided":
        tail = import_module("scipy.stats").binom(int(n), hypothesis.null)
        beyond = tail.cdf(successes - 1) if alternative == "less" else tail.sf(successes)
        mistakes["without_observed"] = float(beyond)
    p = worked_as("p", result.pvalue, list, Probability, mistakes=mistakes)
    return Outcome(successes, p, estimate=estimate, lower=lower, upper=upper)


def independence(counts: Sequence[Sequence[int]], corrects: bool) -> Outcome:
    """Make Pearson's test of a table of counts. Only one of two rows and two columns can be corrected."""
    row_totals = [derive("sum", *row) for row in counts]
    column_totals = [derive("sum", *column) for column in zip(*counts, strict=True)]
    if not all((*row_totals, *column_totals)):
        raise InputError("A row or column of the table has no counts, so there is no test. Leave it out.")
    total = derive("sum", *row_totals)
    expected = [
        named(f"expected {row} {column}", row_total * column_total / total)
        for row, row_total in enumerate(row_totals)
        for column, column_total in enumerate(column_totals)
    ]
    observed = [count for row in counts for count in row]
    df = (as_quantity(len(row_totals)) - 1) * (len(column_totals) - 1)
    return _pearson(observed, expected, _count("df", df, cells_for_df=len(observed) - 1), corrects, df == 1)


def goodness_of_fit(counts: Sequence[int], probabilities: Sequence[float]) -> Outcome:
    """Make Pearson's test of some counts against given probabilities."""
    total = derive("sum", *counts)
    expected = [named(f"expected {index}", total * p) for index, p in enumerate(probabilities)]
    df = _count("df", as_quantity(len(counts)) - 1, n_for_df=total - 1)
    return _pearson(counts, expected, df, corrects=False, can_correct=False)


def _pearson(
    observed: Sequence[int], expected: list[Quantity], df: Count, corrects: bool, can_correct: bool
) -> Outcome:
    gaps = [abs(count - mean) for count, mean in zip(observed, expected, strict=True)]
    # In a table of four cells, every gap is the same.
    yates = min(YATES_CORRECTION, gaps[0]) if can_correct else 0

    def total(correction: float, divisors: Sequence[float]) -> Quantity:
        terms = [(gap - correction) ** 2 / divisor for gap, divisor in zip(gaps, divisors, strict=True)]
        return derive("sum", *terms)

    correction = yates if corrects else 0
    mistakes = {"over_observed": float(total(correction, observed))} if all(observed) else {}
    if can_correct:
        mistakes["not_corrected" if corrects else "corrected"] = float(
            total(0 if corrects else yates, expected)
        )
    statistic = named("chi-squared", total(correction, expected), mistakes=mistakes)
    area = pchisq(statistic, df, lower_tail=False)
    p = worked_as("p", area, lambda: [area], Probability, mistakes={"wrong_tail": float(1 - area)})
    return Outcome(statistic, p, df, correction=correction, expected=expected)


def _t_test(estimate: Quantity, se: Quantity, df: float, hypothesis: Hypothesis) -> Outcome:
    t = named("t", (estimate - hypothesis.null) / se)
    outcome = Outcome(t, _p_value(t, df, hypothesis.alternative), df, estimate, se)
    margin = qt(_area_below_critical(hypothesis), df) * se
    _set_interval(outcome, hypothesis, estimate - margin, estimate + margin, (-math.inf, math.inf))
    return outcome


def _z_test(
    estimate: Quantity, se: Quantity, half_a_count: Quantity, hypothesis: Hypothesis, corrects: bool
) -> Outcome:
    """The continuity correction moves the estimate towards the null value, and never past it."""
    gap = estimate - hypothesis.null
    yates = min(half_a_count, abs(gap))
    corrected = gap - yates if gap > 0 else gap + yates
    if corrects:
        z = named("z", corrected / se, mistakes={"not_corrected": float(gap / se)})
    else:
        z = named("z", gap / se, mistakes={"corrected": float(corrected / se)})
    p = _p_value(z, None, hypothesis.alternative)
    return Outcome(named("chi-squared", z**2), p, 1, estimate, se, z=z, correction=yates if corrects else 0)


def _welch_error(first: Sample, second: Sample) -> tuple[Quantity, Quantity]:
    """The standard error of a difference in means, and Satterthwaite's degrees of freedom."""
    first_variance = first.sd**2 / first.n
    second_variance = second.sd**2 / second.n
    variance = first_variance + second_variance
    spread = first_variance**2 / (as_quantity(first.n) - 1) + second_variance**2 / (as_quantity(second.n) - 1)
    return sqrt(variance), variance**2 / spread


def _pooled_error(first: Sample, second: Sample) -> tuple[Quantity, Quantity]:
    first_n = as_quantity(first.n)
    second_n = as_quantity(second.n)
    df = first_n + second_n - 2
    variance = ((first_n - 1) * first.sd**2 + (second_n - 1) * second.sd**2) / df
    return named("pooled sd", sqrt(variance)) * sqrt(1 / first_n + 1 / second_n), df


def _difference(first: Quantity, second: Quantity) -> Quantity:
    return named("difference", first - second, mistakes={"wrong_order": float(second - first)})


def _count(name: str, formula: Quantity, **mistakes: float) -> Count:
    wrong_values = {key: float(wrong) for key, wrong in mistakes.items()}
    return Count._of(round(formula), named(name, formula, mistakes=wrong_values))


def _p_value(statistic: Quantity, df: float | None, alternative: str) -> Quantity:
    """By the t distribution, or by the normal if there are no degrees of freedom."""

    def area(q: Quantity, lower_tail: bool) -> Probability:
        return pnorm(q, lower_tail=lower_tail) if df is None else pt(q, df, lower_tail)

    both_tails = 2 * area(abs(statistic), lower_tail=False)
    if alternative == "two.sided":
        return worked_as("p", both_tails, lambda: [both_tails], Probability)
    tail = area(statistic, lower_tail=alternative == "less")
    mistakes = {"both_tails": float(both_tails), "wrong_tail": float(1 - tail)}
    return worked_as("p", tail, lambda: [tail], Probability, mistakes=mistakes)


def _area_below_critical(hypothesis: Hypothesis) -> float:
    return (1 + hypothesis.level) / 2 if hypothesis.alternative == "two.sided" else hypothesis.level


def _set_interval(
    outcome: Outcome, hypothesis: Hypothesis, lower: float, upper: float, limits: tuple[float, float]
) -> None:
    """A one-sided test has a one-sided interval, which runs on to a limit of the parameter."""
    outcome.lower = limits[0] if hypothesis.alternative == "less" else lower
    outcome.upper = limits[1] if hypothesis.alternative == "greater" else upper


def _tanh(z: Quantity) -> Quantity:
    growth = derive("exp", 2 * z)
    return (growth - 1) / (growth + 1)
