"""A missing p-value is no evidence either way. Each test takes one away from a fit whose links are plain."""

import numpy as np
import pytest

import fitsheet
from fitsheet.describe import phrases
from fitsheet.describe.naming import Naming
from fitsheet.describe.tables import groups as group_tables
from fitsheet.describe.text import checks, groups, patterns
from fitsheet.describe.text.findings import findings
from fitsheet.results.diagnostics import Verdict

N = 120


def fitted(formula):
    """y has a slope in x that depends on g, and each group of g has its own mean."""
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, N)
    g = np.arange(N) % 3
    y = 4 * x + 20 * g + 2 * x * g + rng.normal(size=N)
    data = {"y": y, "x": x, "g": np.array(list("abc"))[g]}
    return fitsheet.fit(data, formula, cluster="none")


def forget_p(quantity):
    for inference in quantity.inference.values():
        inference.p = None


def finding(result):
    return " ".join(findings(Naming(result), result))


@pytest.mark.parametrize(
    ("p", "evidence"),
    [(0, "clear"), (0.049, "clear"), (0.05, "unclear"), (None, "untestable"), (np.nan, "untestable")],
)
def test_evidence(p, evidence):
    assert phrases.evidence(p, 0.05) == evidence


def test_a_predictor():
    result = fitted("y ~ g")
    assert "test of any difference among the 3 groups" in finding(result)
    forget_p(result.effect_tests[0])
    assert "test" not in finding(result)


def test_an_interaction():
    result = fitted("y ~ x * g")
    assert "test of an interaction with g" in finding(result)
    forget_p(result.predictors[0].interaction)
    assert "test" not in finding(result)


def test_groups_and_their_pairs():
    result = fitted("y ~ g")
    [grouping] = result.groups
    assert "3 of their 3 pairs clearly do" in groups.sentences(Naming(result), result)[0]
    forget_p(grouping.pairs[0])
    assert "2 of their 3 pairs clearly do" in groups.sentences(Naming(result), result)[0]
    forget_p(grouping)
    assert groups.sentences(Naming(result), result) == [
        "The 3 groups of g cannot be tested for a difference."
    ]


def test_a_pair_is_not_among_the_clearest(monkeypatch):
    monkeypatch.setattr(group_tables, "MOST_ROWS", 2)
    result = fitted("y ~ g")
    forget_p(result.groups[0].pairs[1])
    table = group_tables.pairs(Naming(result), result.leading)
    assert [row[0] for row in table.rows] == ["b vs a", "c vs b"]


def test_a_scatter_plot():
    result = fitted("y ~ x")
    assert "The points rise" in patterns.scatter_plot(Naming(result), result)[0]
    forget_p(result.coefficients[1])
    assert "no test of whether" in patterns.scatter_plot(Naming(result), result)[0]


@pytest.mark.parametrize(("p", "is_detected"), [(0.001, True), (None, False)])
def test_a_check_that_passes(p, is_detected):
    naming = Naming(fitted("y ~ x"))
    verdict = Verdict(status="ok", basis="curve", test="RESET", p=p, predictor="g", measures={"share": 0.01})
    assert ("detectable" in checks.reason("linearity", verdict, naming)) == is_detected
    assert ("too little to matter" in groups.parallel_slopes(verdict, naming)) == is_detected
