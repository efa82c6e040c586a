"""Every table, figure and test of a data set that has no model, in every output and in marking.

Expected values are those of SciPy and pandas, on the data file that each output comes with.
"""

import json
import re

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT
from projects import new_project
from scipy import stats
from test_cross import canvas, handout, moodle, personal

from fitsheet.describe.figures.requests import DatasetFigures
from fitsheet.describe.tables.dataset import DatasetTables
from fitsheet.pipeline.steps.namespace import TESTS

ROWS = 24


def by(data, column, group):
    return [values.dropna() for _, values in data.groupby(group)[column]]


def t_answers(result, has_interval=True):
    return [
        result.statistic,
        result.df,
        result.pvalue,
        *(result.confidence_interval() if has_interval else ()),
    ]


def z_answers(estimate, null, se):
    z = (estimate - null) / se
    return [estimate, z, 2 * stats.norm.sf(abs(z))]


def one_proportion(data):
    return z_answers((data.ill == "yes").mean(), 0.3, np.sqrt(0.3 * 0.7 / len(data)))


def two_proportions(data):
    is_ill = data.ill == "yes"
    first, second = (is_ill[data.arm == arm] for arm in ("drug", "placebo"))
    se = np.sqrt(is_ill.mean() * (1 - is_ill.mean()) * (1 / len(first) + 1 / len(second)))
    return z_answers(first.mean() - second.mean(), 0, se)


def independence(rows, columns, asks_expected=True):
    result = stats.chi2_contingency(pd.crosstab(rows, columns))
    expected = [result.expected_freq[0, 0]] if asks_expected else []
    return [*expected, result.statistic, result.dof, result.pvalue]


def goodness_of_fit(data):
    expected = len(data) * np.array([0.2, 0.3, 0.5])
    result = stats.chisquare(data.site.value_counts().sort_index(), expected)
    return [expected[0], result.statistic, 2, result.pvalue]


def correlation(data):
    r, p = stats.pearsonr(data.before, data.age, alternative="less")
    return [r * np.sqrt((len(data) - 2) / (1 - r**2)), len(data) - 2, p]


def summary(data):
    return [value for group in by(data, "after", "site") for value in (group.mean(), group.std())]


# By name, what a question holds and the numbers that are right for it.
TASKS = {
    "table summary": ('{{ d.table("summary", "after", by="site", overall=false, blank="after") }}', summary),
    "table counts": (
        '{{ d.table("counts", "site", "arm", blank=["drug", "placebo"], margins=false) }}',
        lambda data: pd.crosstab(data.site, data.arm).to_numpy().ravel(),
    ),
    "table data": ('{{ d.table("data", d.age[:5]) }}', lambda _: []),
    "table variables": ('{{ d.table("variables") }}', lambda _: []),
    "figure boxplot": ('{{ d.figure("boxplot", "after", by="arm") }}', lambda _: []),
    "figure histogram": ('{{ d.figure("histogram", "age") }}', lambda _: []),
    "figure bar": ('{{ d.figure("bar", "site", by="ill") }}', lambda _: []),
    "figure scatter": ('{{ d.figure("scatter", "before", "after", by="arm") }}', lambda _: []),
    "columns": (
        '{{ blank(sd(d.age[d.arm == "drug"])) }} {{ blank(sum(is.na(d["after"]))) }}',
        lambda data: [data.age[data.arm == "drug"].std(), data.after.isna().sum()],
    ),
    "t_test one": (
        '{{ ready.t_test(t_test(d.before, mu=48, alternative="greater")) }}',
        lambda data: t_answers(stats.ttest_1samp(data.before, 48, alternative="greater"), has_interval=False),
    ),
    "t_test paired": (
        "{{ ready.t_test(t_test(d.after, d.before, paired=TRUE)) }}",
        lambda data: t_answers(stats.ttest_rel(data.after, data.before, nan_policy="omit")),
    ),
    "t_test welch": (
        "{{ ready.test(t_test(d.after, d.arm)) }}",
        lambda data: t_answers(stats.ttest_ind(*by(data, "after", "arm"), equal_var=False)),
    ),
    "t_test pooled": (
        "{{ ready.t_test(t_test(d.before, d.ill, var.equal=TRUE)) }}",
        lambda data: t_answers(stats.ttest_ind(*by(data, "before", "ill"))),
    ),
    "prop_test one": (
        '{{ ready.prop_test(prop_test(d.ill == "yes", p=0.3, correct=FALSE)) }}',
        one_proportion,
    ),
    "prop_test two": (
        '{{ ready.prop_test(prop_test(d.ill == "yes", d.arm, correct=FALSE)) }}',
        two_proportions,
    ),
    "prop_test several": (
        '{{ ready.prop_test(prop_test(d.ill == "yes", d.site)) }}',
        lambda data: independence(data.site, data.ill, asks_expected=False),
    ),
    "binom_test": (
        '{{ ready.binom_test(binom_test(d.arm == "drug", p=0.6)) }}',
        lambda data: [stats.binomtest((data.arm == "drug").sum(), len(data), 0.6).pvalue],
    ),
    "chisq_test crossed": (
        "{{ ready.chisq_test(chisq_test(d.arm, d.ill)) }}",
        lambda data: independence(data.arm, data.ill),
    ),
    "chisq_test fit": ("{{ ready.chisq_test(chisq_test(d.site, p=[0.2, 0.3, 0.5])) }}", goodness_of_fit),
    "cor_test": ('{{ ready.cor_test(cor_test(d.before, d.age, alternative="less")) }}', correlation),
    "printout": (
        '{{ t_test(d.age, mu=40).printout(blank=["t", "upper limit"]) }}',
        lambda data: np.take(t_answers(stats.ttest_1samp(data.age, 40)), [0, 4]),
    ),
}
PIECES = (
    *("significance", "require_test", "claim", "instructions", "hypotheses", "decision", "tail_area"),
    *("conclusion", "counted", "chi_squared_blanks", "chi_squared_working"),
)


def test_every_kind_is_in_the_cross():
    def named(prefix):
        return {name.split()[1] for name in TASKS if name.startswith(f"{prefix} ")}

    assert named("table") == {name for name in vars(DatasetTables) if not name.startswith("_")}
    assert named("figure") == {name for name in vars(DatasetFigures) if not name.startswith("_")}
    assert set(TESTS) <= {name.split()[0] for name in TASKS}
    macros = re.findall(r"\{% macro (\w+)", (ROOT / "templates/ready-tests.md.j2").read_text())
    assert set(macros) == {*TESTS, *PIECES}


def trial(seed, n=90):
    rng = np.random.default_rng(seed)
    before = rng.normal(50, 8, n).round(1)
    after = (before + rng.normal(-2, 5, n)).round(1)
    return pd.DataFrame(
        {
            "before": before,
            "after": np.where(rng.random(n) < 0.1, np.nan, after),
            "age": rng.integers(18, 70, n),
            "arm": rng.choice(["drug", "placebo"], n),
            "ill": rng.choice(["no", "yes"], n, p=[0.65, 0.35]),
            "site": rng.choice(["east", "north", "west"], n, p=[0.2, 0.3, 0.5]),
        }
    )


def course(data, versions=1):
    work = {
        "roster": "data/roster.csv",
        "variant": {"data": "d", "rows": ROWS},
        "lms": {"versions": versions},
    }
    config = {
        "datasets": {"d": {"file": "data/d.csv", "share": True}},
        "documents": {"sheet": {"template": "all.md.j2"}, "work": {"template": "all.md.j2", **work}},
    }
    template = "{% set d = datasets.d %}\n# Everything\n\n{{ ready.data(d) }}\n"
    for number, (body, _) in enumerate(TASKS.values(), 1):
        points = "" if "ready." in body else "points=2"
        template += (
            f"\n{{% question {points} %}}Prompt{number}.\n\n{body}\n"
            f"{{% answer lines=1 %}}Solved{number}. {{% endanswer %}}{{% endquestion %}}\n"
        )
    return {
        "config/config.yaml": json.dumps(config),
        "data/d.csv": data.to_csv(index=False),
        "data/roster.csv": "id\n007\n",
        "templates/all.md.j2": template,
    }


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    data = trial(0)
    with new_project(tmp_path_factory) as build:
        build(files=course(data), only=["work"], formats=["pdf"])
        reports = build(only=["sheet"])
    in_class = {read.__name__: read(reports / "private/work") for read in (personal, moodle, canvas)}
    return in_class | {"handout": handout(reports, data)}


OUTPUTS = pytest.mark.parametrize("medium", ["handout", "personal", "moodle", "canvas"])


@OUTPUTS
@pytest.mark.slow
def test_each_key_is_that_of_its_own_data(outputs, medium):
    output = outputs[medium]
    assert medium == "handout" or len(output.data) == ROWS
    for number, (name, (_, right)) in enumerate(TASKS.items(), 1):
        shown = output.answers.get(number, [])
        expected = list(right(output.data))
        assert len(shown) == len(expected), name
        for (value, reach), exact in zip(shown, expected, strict=True):
            assert abs(value - exact) <= reach + 1e-9, (name, shown, expected)


@OUTPUTS
@pytest.mark.slow
def test_students_see_every_figure_and_no_solution(outputs, medium):
    output = outputs[medium]
    assert {text.split(" of ")[0] for text in output.descriptions} >= {"Box plot", "Histogram", "Bar chart"}
    assert "Solved" not in output.student
    assert "The hypotheses are" not in output.student
    assert f"Solved{len(TASKS)}." in output.key


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1, 4))
def test_no_draw_is_refused(build, seed):
    reports = build(files=course(trial(seed), versions=15), only=["private/work/moodle.xml"])
    assert (reports / "private/work/moodle.xml").read_text().count('type="cloze"') == 15
