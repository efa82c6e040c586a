"""R's t.test() and cor.test(). Rows with a missing value are left out, as R leaves them out."""

from typing import Any

import numpy as np

from fitsheet import formatting as fmt
from fitsheet.describe.significance.arguments import hypothesis, require_truth_values
from fitsheet.describe.significance.htest import SignificanceTest
from fitsheet.describe.variables import Variable, require_same_rows
from fitsheet.document.calculator import CALCULATOR
from fitsheet.document.vector import Vector
from fitsheet.errors import InputError, listing
from fitsheet.hand import classical
from fitsheet.hand.classical import Hypothesis, Outcome, Sample

# Numbers that take no more values than this, each of them twice on average, may well be codes for groups.
MOST_CODES = 6
USUAL_CODES = ([0, 1], [1, 2])


def t_test(
    x: Any,
    group: Any = None,
    *,
    y: Any = None,
    alternative: str = "two.sided",
    mu: float = 0,
    paired: bool = False,
    var_equal: bool = False,
    conf_level: float = 0.95,
) -> SignificanceTest:
    """Test one mean, the mean of paired differences, or the difference of two means.

    The second argument is a group, as in R's x ~ group, unless it can only be a second sample.
    """
    require_truth_values(paired=paired, var_equal=var_equal)
    claim = hypothesis(mu, alternative, conf_level)
    if group is not None and y is not None:
        raise InputError("t_test() takes a group or a second sample `y`, and not both. Remove one.")
    first = Variable(x, "x")
    if group is None and y is None:
        if paired or var_equal:
            raise InputError("`paired` and `var.equal` are for two samples. Add the second, or remove them.")
        return _one_sample(first, claim)

    second = Variable(y if group is None else group, "y")
    if paired:
        if var_equal:
            raise InputError("A paired test has only the variance of the differences. Remove `var.equal`.")
        if second.column.kind == "text" or (group is not None and len(_codes(first, second)) == 2):
            raise InputError(
                f"A paired test takes two measurements, and {second.name} names groups. Pick each group's "
                'rows, in the order of the pairs, as in t_test(y[g == "a"], y[g == "b"], paired=TRUE). '
                "If it is a measurement, write y= before it."
            )
        return _paired(first, second, claim)
    if group is not None and _is_group(first, second):
        return _by_group(first, second, claim, var_equal)
    samples = [_sample(variable.complete(), variable.name) for variable in (first, second)]
    test = _two_samples(samples, [first.label, second.label], claim, var_equal)
    test.data_name = f"{first.name} and {second.name}"
    test.difference = "the first minus the second"
    test.unit = first.unit if first.unit == second.unit else ""
    return test


def cor_test(
    x: Any, y: Any, *, alternative: str = "two.sided", method: str = "pearson", conf_level: float = 0.95
) -> SignificanceTest:
    """Test whether Pearson's correlation is 0."""
    if method != "pearson":
        raise InputError('cor_test() has only the method "pearson". Remove `method`.')
    claim = hypothesis(0, alternative, conf_level)
    first = Variable(x, "x")
    second = Variable(y, "y")
    xs, ys = _complete_pairs(first, second)
    n = CALCULATOR["length"](xs)
    if n < 3:
        raise InputError(f"A correlation's test needs 3 complete pairs, and has {n}. Use more rows.")
    r = CALCULATOR["cor"](xs, ys)
    outcome = classical.correlation(r, n, claim)
    return SignificanceTest(
        kind="correlation",
        outcome=outcome,
        hypothesis=claim,
        parameter=f"the correlation of {first.label} and {second.label}",
        samples=[{"label": f"{first.label} and {second.label}", "n": n}],
        method="Pearson's product-moment correlation",
        data_name=f"{first.name} and {second.name}",
        statistics=_t_and_df(outcome),
        estimates={"cor": r},
        null_name="correlation",
    )


def _is_group(first: Variable, second: Variable) -> bool:
    """Text is a group, and so are two codes. More codes than that are refused."""
    if not second.is_number:
        return True
    codes = _codes(first, second)
    if codes and len(codes) != 2:
        raise InputError(
            f"{second.name} has {fmt.count(len(codes), 'different value')}, and a t test compares two "
            "groups. Pick the rows of two. If it is a second sample, write y= before it."
        )
    return bool(codes)


def _codes(first: Variable, second: Variable) -> list[float]:
    """The few values of the second argument, if they may well be codes for groups of the first."""
    header = second.origin.header
    if not second.is_number or len(first) != len(second) or (header and header == first.origin.header):
        return []
    values = np.unique(second.numbers[second.is_present]).tolist()
    is_repetitive = len(values) <= min(MOST_CODES, len(second) / 2)
    # Numbers that are no column of the data are a sample, however few their values.
    return values if is_repetitive and (header or values in USUAL_CODES) else []


def _one_sample(x: Variable, claim: Hypothesis) -> SignificanceTest:
    sample = _sample(x.complete(), x.name)
    _require_spread(sample)
    outcome = classical.one_sample_t(sample, claim)
    return SignificanceTest(
        kind="one_sample_t",
        outcome=outcome,
        hypothesis=claim,
        parameter=f"the mean {x.label}",
        unit=x.unit,
        samples=[{"label": x.label, **sample._asdict()}],
        method="One Sample t-test",
        data_name=x.name,
        statistics=_t_and_df(outcome),
        estimates={"mean of x": sample.mean},
        null_name="mean",
    )


def _paired(x: Variable, y: Variable, claim: Hypothesis) -> SignificanceTest:
    xs, ys = _complete_pairs(x, y)
    sample = _sample(xs - ys, "the pairs")
    _require_spread(sample)
    outcome = classical.one_sample_t(sample, claim, unpaired=[_sample(xs, x.name), _sample(ys, y.name)])
    return SignificanceTest(
        kind="paired_t",
        outcome=outcome,
        hypothesis=claim,
        parameter=f"the mean {x.label}",
        compared_with=f"the mean {y.label}",
        difference=f"{x.label} minus {y.label}",
        unit=x.unit if x.unit == y.unit else "",
        samples=[{"label": "differences", **sample._asdict()}],
        method="Paired t-test",
        data_name=f"{x.name} and {y.name}",
        statistics=_t_and_df(outcome),
        estimates={"mean difference": sample.mean},
        null_name="mean difference",
    )


def _by_group(x: Variable, group: Variable, claim: Hypothesis, is_pooled: bool) -> SignificanceTest:
    require_same_rows(x, group)
    levels = list(group.groups[x.is_present].remove_unused_categories().categories)
    if len(levels) != 2:
        raise InputError(
            f"A t test compares two groups, and {group.name} has {len(levels):,}: {listing(levels)}. Pick "
            'the rows of two, as in t_test(y[g == "a"], y[g == "b"]).'
        )
    labels = [group.where(level) for level in levels]
    samples = [
        _sample(x.complete(group.groups == level), f"{x.name} {label}")
        for level, label in zip(levels, labels, strict=True)
    ]
    test = _two_samples(samples, levels, claim, is_pooled)
    test.parameter = f"the mean {x.label} {labels[0]}"
    test.compared_with = f"that {labels[1]}"
    test.unit = x.unit
    test.data_name = f"{x.name} by {group.name}"
    test.estimates = {
        f"mean in group {level}": sample.mean for level, sample in zip(levels, samples, strict=True)
    }
    test.null_name = f"difference in means between group {levels[0]} and group {levels[1]}"
    return test


def _two_samples(
    samples: list[Sample], labels: list[str], claim: Hypothesis, is_pooled: bool
) -> SignificanceTest:
    first, second = samples
    _require_spread(first, second)
    outcome = classical.two_sample_t(first, second, claim, is_pooled)
    return SignificanceTest(
        kind="pooled_t" if is_pooled else "welch_t",
        outcome=outcome,
        hypothesis=claim,
        parameter=f"the mean {labels[0]}",
        compared_with=f"the mean {labels[1]}",
        difference=f"{labels[0]} minus {labels[1]}",
        samples=[{"label": label, **sample._asdict()} for label, sample in zip(labels, samples, strict=True)],
        method="Two Sample t-test" if is_pooled else "Welch Two Sample t-test",
        statistics=_t_and_df(outcome),
        estimates={"mean of x": first.mean, "mean of y": second.mean},
        null_name="difference in means",
    )


def _complete_pairs(x: Variable, y: Variable) -> tuple[Vector, Vector]:
    require_same_rows(x, y)
    return x.complete(y.is_present), y.complete(x.is_present)


def _sample(values: Vector, name: str) -> Sample:
    """The summaries are the calculator's, so an error in a student's own mean is carried on to the test."""
    if len(values) < 2:
        raise InputError(f"A t test needs 2 values of {name}, and has {len(values)}. Use more rows.")
    return Sample(CALCULATOR["length"](values), CALCULATOR["mean"](values), CALCULATOR["sd"](values))


def _require_spread(*samples: Sample) -> None:
    if not any(sample.sd for sample in samples):
        raise InputError("The values do not vary, so there is no t test. Use other data, or more rows.")


def _t_and_df(outcome: Outcome) -> dict[str, float]:
    assert outcome.df is not None
    return {"t": outcome.statistic, "df": outcome.df}
