"""R's prop.test(), binom.test() and chisq.test(). Each takes counts as R does, or the columns to count."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from fitsheet import formatting as fmt
from fitsheet.describe.significance.arguments import hypothesis, is_number, require_truth_values
from fitsheet.describe.significance.htest import SignificanceTest
from fitsheet.describe.tables.counts import MOST_COLUMNS, MOST_ROWS, CountTable, count
from fitsheet.describe.variables import Variable, require_same_rows
from fitsheet.document.calculator import CALCULATOR
from fitsheet.document.text import reveal
from fitsheet.document.vector import Vector
from fitsheet.errors import InputError, listing
from fitsheet.hand import classical
from fitsheet.hand.classical import Hypothesis, Outcome

# R's allowance for probabilities that do not quite add up to 1.
SUM_TOLERANCE = 1.5e-8
_NO_HYPOTHESIS = Hypothesis(0, "two.sided", 0.95)


class _Trials(NamedTuple):
    """The successes out of the trials in each group."""

    successes: list[int]
    sizes: list[int]
    # For sentences: what a success is, as in "that smoker is yes", and each group, as in "in group 1".
    event: str
    groups: list[str]
    # Each group by itself, for a table.
    names: list[str]

    @property
    def samples(self) -> list[dict[str, str | float]]:
        shares = classical.proportions(self.successes, self.sizes)
        return [
            {"label": label, "n": n, "successes": x, "proportion": share}
            for label, n, x, share in zip(self.names, self.sizes, self.successes, shares, strict=True)
        ]


def prop_test(
    x: Any,
    n: Any = None,
    p: float | None = None,
    *,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
    correct: bool = True,
) -> SignificanceTest:
    """Test one proportion against p, or whether several are equal.

    `x` and `n` are successes and trials, or else a condition and any column of groups.
    """
    require_truth_values(correct=correct)
    trials = _trials(x, n)
    k = len(trials.sizes)
    data_name = f"{_deparsed(trials.successes)} out of {_deparsed(trials.sizes)}"
    if k == 1:
        claim = hypothesis(_probability(0.5 if p is None else p), alternative, conf_level)
        outcome = classical.one_proportion(trials.successes[0], trials.sizes[0], claim, correct)
        test = _of_proportions("one_proportion", outcome, claim, trials, "1-sample proportions test")
        test.data_name = f"{data_name}, null probability {claim.null:.15g}"
        test.estimates = {"p": classical.proportions(trials.successes, trials.sizes)[0]}
        test.null_name = "p"
        test.is_corrected = correct
        return test

    claim = hypothesis(0, alternative, conf_level)
    if p is not None:
        raise InputError(
            "With several groups, prop_test() asks whether their proportions are equal. Remove `p`."
        )
    if sum(trials.successes) in (0, sum(trials.sizes)):
        raise InputError(
            "Every trial has the same outcome, so there is no test. Use other data, or more rows."
        )
    method = f"{k}-sample test for equality of proportions"
    if k == 2:
        outcome = classical.two_proportions(trials.successes, trials.sizes, claim, correct)
        test = _of_proportions("two_proportions", outcome, claim, trials, method)
        test.is_corrected = correct
        first, second = trials.groups
        test.parameter += f" {first}"
        test.compared_with = f"that {second}"
        test.difference = "the first minus the second"
    else:
        if claim.alternative != "two.sided":
            raise InputError("A test of more than two proportions has no direction. Remove `alternative`.")
        counts = [[x, n - x] for x, n in zip(trials.successes, trials.sizes, strict=True)]
        test = _of_proportions(
            "several_proportions", classical.independence(counts, False), claim, trials, method
        )
        test.counts = CountTable(counts, trials.names, ["Yes", "No"])
    test.data_name = data_name
    shares = classical.proportions(trials.successes, trials.sizes)
    test.estimates = {f"prop {number}": share for number, share in enumerate(shares, 1)}
    return test


def binom_test(
    x: Any, n: Any = None, p: float = 0.5, *, alternative: str = "two.sided", conf_level: float = 0.95
) -> SignificanceTest:
    """Test one proportion exactly. `x` is the successes in `n` trials, or else a condition."""
    trials = _trials(x, n)
    if len(trials.sizes) > 1:
        raise InputError("binom_test() is for one proportion. Use prop_test() to compare groups.")
    [successes], [size] = trials.successes, trials.sizes
    claim = hypothesis(_probability(p), alternative, conf_level)
    outcome = classical.exact_binomial(successes, size, claim)
    assert outcome.estimate is not None
    return SignificanceTest(
        kind="exact",
        outcome=outcome,
        hypothesis=claim,
        parameter=f"the probability {trials.event}",
        samples=trials.samples,
        method="Exact binomial test",
        statistics={"number of successes": successes, "number of trials": size},
        estimates={"probability of success": outcome.estimate},
        null_name="probability of success",
    )


def chisq_test(x: Any, y: Any = None, *, correct: bool = True, p: Any = None) -> SignificanceTest:
    """Test two categories for independence, or one against probabilities that are by default equal.

    `x` may also be counts: a list of them, or a list of rows.
    """
    require_truth_values(correct=correct)
    is_matrix = (
        isinstance(x, list | tuple) and bool(x) and all(isinstance(row, list | tuple | Vector) for row in x)
    )
    if y is None and not is_matrix:
        return _goodness_of_fit(Variable(x, "x"), p)
    if p is not None:
        raise InputError("`p` is for the counts of one category. Remove it, or the second category.")
    if is_matrix:
        if y is not None:
            raise InputError("A table of counts needs no second category. Remove it.")
        table = _typed_table(x)
        data_name = "x"
        parameter = "the rows and the columns"
    else:
        first, second = Variable(x, "x"), Variable(y, "y")
        table = count(first, second)
        data_name = f"{first.name} and {second.name}"
        parameter = f"{first.label} and {second.label}"
    if min(len(table.rows), len(table.columns)) < 2:
        raise InputError(
            "A test of independence needs two groups in each category. Use other data, or more rows."
        )

    outcome = classical.independence(table.counts, correct)
    yates = " with Yates' continuity correction" if outcome.correction else ""
    return SignificanceTest(
        kind="independence",
        outcome=outcome,
        hypothesis=_NO_HYPOTHESIS,
        parameter=parameter,
        method=f"Pearson's Chi-squared test{yates}",
        is_corrected=correct,
        data_name=data_name,
        statistics=_chi_squared_and_df(outcome),
        counts=table,
    )


def _goodness_of_fit(x: Variable, p: Any) -> SignificanceTest:
    if x.is_number:
        counts = _counts(x.at(slice(None)))
        table = CountTable([[size] for size in counts], _numbered(counts), [""])
    else:
        table = count(x)
    if isinstance(p, Mapping):
        shares = {reveal(str(level)): share for level, share in p.items()}
        unlisted = [level for level in table.rows if level not in shares]
        if unlisted:
            raise InputError(f"`p` has no probability for {listing(unlisted)}. Add it.")
        # A level that nobody has still counts.
        observed = dict(zip(table.rows, table.counts, strict=True))
        table = table._replace(rows=list(shares), counts=[observed.get(level, [0]) for level in shares])
        p = list(shares.values())
    k = len(table.rows)
    probabilities = [1 / k] * k if p is None else Variable(p, "p").numbers.tolist()
    counts = [size for [size] in table.counts]
    if not (1 < k <= MOST_ROWS and any(counts)):
        raise InputError(f"This test needs counts in 2 to {MOST_ROWS} groups. Use other data, or more rows.")
    if len(probabilities) != k:
        raise InputError(f"`p` needs a probability for each of {listing(table.rows)}, in that order.")
    if not (min(probabilities) > 0 and math.isclose(sum(probabilities), 1, abs_tol=SUM_TOLERANCE)):
        raise InputError("The probabilities in `p` must be above 0 and add up to 1. Write a third as 1/3.")

    outcome = classical.goodness_of_fit(counts, probabilities)
    return SignificanceTest(
        kind="goodness_of_fit",
        outcome=outcome,
        hypothesis=_NO_HYPOTHESIS,
        parameter="groups" if x.is_number else f"groups of {x.label}",
        samples=[{"label": row, "null": share} for row, share in zip(table.rows, probabilities, strict=True)],
        method="Chi-squared test for given probabilities",
        data_name=x.name if x.is_number else f"table({x.name})",
        statistics=_chi_squared_and_df(outcome),
        counts=table,
    )


def _of_proportions(
    kind: str, outcome: Outcome, claim: Hypothesis, trials: _Trials, method: str
) -> SignificanceTest:
    return SignificanceTest(
        kind=kind,
        outcome=outcome,
        hypothesis=claim,
        parameter=f"the probability {trials.event}",
        samples=trials.samples,
        method=f"{method} {'with' if outcome.correction else 'without'} continuity correction",
        statistics=_chi_squared_and_df(outcome),
    )


def _trials(x: Any, n: Any) -> _Trials:
    if isinstance(x, Vector) and x._column.kind != "number":
        trials = _counted_trials(Variable(x, "x"), None if n is None else Variable(n, "the group"))
    elif n is None:
        raise InputError('This needs the successes and the trials, or a condition such as d.smoker == "yes".')
    else:
        sizes = _counts(n)
        names = _numbered(sizes)
        trials = _Trials(_counts(x), sizes, "of success", [f"in group {name}" for name in names], names)
    if not 0 < len(trials.successes) == len(trials.sizes) <= MOST_ROWS:
        raise InputError(f"Give as many counts of successes as of trials, and at most {MOST_ROWS} of each.")
    if not all(n and x <= n for x, n in zip(trials.successes, trials.sizes, strict=True)):
        raise InputError(
            "Each group needs a trial, and can have no more successes than trials. Check their order."
        )
    return trials


def _counted_trials(condition: Variable, group: Variable | None) -> _Trials:
    if not set(condition.groups.categories) <= {"TRUE", "FALSE"}:
        example = f'{condition.name} == "{condition.groups.categories[-1]}"'
        raise InputError(f"Say which outcome is a success, as in {example}.")
    event = f"that {condition.label}" if condition.origin.sign else f"that {condition.label} is TRUE"
    rows = {"": condition.is_present}
    if group:
        require_same_rows(condition, group)
        in_groups = {level: group.groups == level for level in group.levels(MOST_ROWS, "a test")}
        rows = {level: member & condition.is_present for level, member in in_groups.items()}
        rows = {level: member for level, member in rows.items() if member.any()}
        if len(rows) < 2:
            raise InputError(f"{group.name} has only one group. Remove it, or use more rows.")
    outcomes = [condition.at(member) for member in rows.values()]
    successes = list(map(CALCULATOR["sum"], outcomes))
    sizes = list(map(CALCULATOR["length"], outcomes))
    return _Trials(
        successes, sizes, event, [group.where(level) for level in rows] if group else [""], list(rows)
    )


def _counts(values: Any) -> list[int]:
    items = list(values) if isinstance(values, list | tuple | Vector) else [values]
    if not all(is_number(item) and item >= 0 and item == int(item) for item in items):
        raise InputError(
            "Counts are whole numbers from 0 up. Give counts, and not percentages or measurements."
        )
    return [item if isinstance(item, int) else int(item) for item in items]


def _typed_table(rows: Any) -> CountTable:
    counts = list(map(_counts, rows))
    if len({len(row) for row in counts}) > 1 or len(counts) > MOST_ROWS or len(counts[0]) > MOST_COLUMNS:
        raise InputError(
            f"A table has up to {MOST_ROWS} rows, all with the same number of counts, up to {MOST_COLUMNS}."
        )
    row_names = [f"Row {number}" for number in _numbered(counts)]
    return CountTable(counts, row_names, [f"Column {number}" for number in _numbered(counts[0])])


def _numbered(items: list[Any]) -> list[str]:
    return [str(number) for number in range(1, len(items) + 1)]


def _probability(p: Any) -> float:
    if not (is_number(p) and 0 < p < 1):
        shown = fmt.exact(p) if is_number(p) else "this"
        raise InputError(f"`p` is one probability between 0 and 1, not {shown}. Write 50% as 0.5.")
    return p


def _deparsed(counts: list[int]) -> str:
    listed = ", ".join(str(int(size)) for size in counts)
    return f"c({listed})" if len(counts) > 1 else listed


def _chi_squared_and_df(outcome: Outcome) -> dict[str, float]:
    assert outcome.df is not None
    return {"X-squared": outcome.statistic, "df": outcome.df}
