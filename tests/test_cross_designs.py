"""Every ready-made question on groups and on counts, in every output, against the textbook's formulas."""

import json
import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from describe.claims import Generalised, Linear
from helpers import ROOT, data_file
from scipy import stats
from test_cross import agrees, canvas, handout, moodle, personal

PIECES = {
    *("require_factors", "doubt_about_groups", "crossed_factors", "worked_table", "experiment"),
    *("generalised_model", "ratio_question", "predicted_mean", "deviance_working", "nested_deviance"),
    "generalised",
}


def sample():
    rng = np.random.default_rng(3)
    g = np.repeat(list("abc"), 40)
    h = np.resize(list("uv"), 120)
    x = rng.uniform(0, 10, 120).round(1)
    t = rng.integers(20, 60, 120)
    effect = 0.5 * (g == "b") + 0.4 * (h == "v")
    return pd.DataFrame(
        {
            "y": (50 + 9 * effect + rng.normal(0, 4, 120)).round(1),
            "won": np.where(rng.random(120) < 1 / (1 + np.exp(1.5 - 0.25 * x - effect)), "yes", "no"),
            "k": rng.poisson(t * np.exp(-2 + 0.05 * x + effect)),
            **{"g": g, "h": h, "x": x, "t": t},
        }
    )


def dummies(column):
    return [1.0 * (column == level).to_numpy() for level in sorted(set(column))[1:]]


def anova(data, *terms):
    """Each term is a list of columns, and is tested after those before it."""
    y = data.y.to_numpy()
    fits = [
        Linear(y, *(column for term in terms[:count] for column in term)) for count in range(len(terms) + 1)
    ]
    error = fits[-1]
    numbers = []
    for smaller, larger in pairwise(fits):
        df = smaller.df - larger.df
        mean_square = (smaller.sse - larger.sse) / df
        f = mean_square / error.sigma**2
        numbers += [df, mean_square, f, stats.f.sf(f, df, error.df)]
    return [*numbers, error.df, error.sigma**2]


def one_way(data):
    return anova(data, dummies(data.g))


def two_way(data):
    [h] = dummies(data.h)
    return anova(data, dummies(data.g), [h], [g * h for g in dummies(data.g)])


def tukey(data, columns, first, second):
    groups = data.groupby(columns).y
    df = len(data) - groups.ngroups
    mse = ((data.y - groups.transform("mean")) ** 2).sum() / df
    q = stats.studentized_range.ppf(0.95, groups.ngroups, df)
    difference = groups.mean()[second] - groups.mean()[first]
    margin = q * np.sqrt(mse / 2 * (1 / groups.size()[first] + 1 / groups.size()[second]))
    return [q, difference, margin, difference - margin, difference + margin]


def logistic(data, *columns):
    return Generalised("binomial", 1.0 * (data.won == "yes").to_numpy(), *columns)


def poisson(data, *columns):
    return Generalised("poisson", data.k.to_numpy(), *columns, offset=np.log(data.t.to_numpy()))


def generalised(fit, ratio, offset, inverse):
    """The questions on a model of x and g, whose smaller model has only x."""

    def full(data):
        return fit(data, data.x, *dummies(data.g))

    def drop(data):
        return fit(data, data.x).deviance - full(data).deviance

    def prediction(data):
        linear = full(data).coefficients @ [1, 4, 1, 0] + offset
        return [linear, inverse(linear)]

    return {
        f"{ratio}(m)": lambda data: np.exp(full(data).interval([0, 1, 0, 0], 0.95)),
        f"{ratio}(m, per=3)": lambda data: np.exp(full(data).interval([0, 3, 0, 0], 0.95)),
        f'{ratio}(m, "gc")': lambda data: np.exp(full(data).interval([0, 0, 0, 1], 0.95)),
        "prediction(m)": prediction,
        "deviance(m)": lambda data: [2, drop(data), stats.chi2.sf(drop(data), 2)],
        "nested(comparisons.both)": lambda data: [drop(data), 2],
    }


class Design(NamedTuple):
    model: dict
    variant: dict
    # By the call of a ready-made question, what gives its numbers from the data.
    questions: dict
    smaller: str = ""


DESIGNS = {
    "one way": Design(
        {"formula": "y ~ g"},
        {"rows": 14},
        {"one_way(m)": one_way, 'tukey(m, pair="c-a")': lambda data: tukey(data, "g", "a", "c")},
    ),
    "two way": Design(
        {"formula": "y ~ g * h"},
        {"per_cell": 3},
        {"tukey(m)": lambda data: tukey(data, ["g", "h"], ("a", "u"), ("b", "u")), "two_way(m)": two_way},
    ),
    "logistic": Design(
        {"formula": "won ~ x + g", "predict": [{"x": 4, "g": "b"}]},
        {"per_cell": 20, "draw": "sample"},
        generalised(logistic, "odds_ratio", 0, lambda linear: 1 / (1 + np.exp(-linear))),
        "won ~ x",
    ),
    "poisson": Design(
        {
            "formula": "k ~ x + g + offset(log(t))",
            "family": "poisson",
            "predict": [{"x": 4, "g": "b", "t": 30}],
        },
        {"rows": 20},
        generalised(poisson, "rate_ratio", np.log(30), np.exp),
        "k ~ x + offset(log(t))",
    ),
}


def test_every_question_is_in_the_cross():
    macros = "".join((ROOT / f"templates/ready-{kind}.md.j2").read_text() for kind in ("groups", "counts"))
    asked = {call.partition("(")[0] for design in DESIGNS.values() for call in design.questions}
    assert asked - {"prediction", "nested"} | PIECES == set(re.findall(r"\{% macro (\w+)", macros))


@pytest.mark.parametrize("name", DESIGNS)
@pytest.mark.slow
def test_each_key_is_the_fit_of_its_own_data_in_every_output(build, name):
    design = DESIGNS[name]
    variant = {"model": "own", **design.variant}
    config = {
        "datasets": {"d": {"file": "data/d.csv", "share": True}},
        "models": {"own": {"data": "d", **design.model}},
        "documents": {
            "sheet": {"template": "all.md.j2"},
            "work": {
                "template": "all.md.j2",
                "roster": "data/roster.csv",
                "variant": variant,
                "lms": {"versions": 1},
            },
        },
    }
    if design.smaller:
        config["models"]["smaller"] = config["models"]["own"] | {"formula": design.smaller, "predict": []}
        config["comparisons"] = {"both": ["smaller", "own"]}
    template = "{% set m = models.own %}\n# All\n\n{{ ready.data(m) }}\n"
    template += "".join(f"{{{{ ready.{call} }}}}\n" for call in design.questions)
    template += '{{ m.figure("interaction") }}' if name == "two way" else ""
    files = {
        "config/config.yaml": json.dumps(config),
        "data/d.csv": sample().to_csv(index=False),
        "data/roster.csv": "id\n007\n",
        "templates/all.md.j2": template,
    }
    build(files=files, only=["work"], formats=["pdf"])
    reports = build(only=["sheet"])
    outputs = [
        handout(reports, sample()),
        *(read(reports / "private/work") for read in (personal, moodle, canvas)),
    ]
    for output in outputs:
        for number, (call, right) in enumerate(design.questions.items(), 1):
            assert agrees(output.answers[number], right(output.data), is_ordered=True), call
        assert "Common mistakes" not in output.student
        assert ("Give Wald intervals" in output.student) == bool(design.smaller)
        assert any("a line for each level of h" in text for text in output.descriptions) == (
            name == "two way"
        )


@pytest.mark.parametrize(
    ("file", "model", "variant"),
    [
        ("plant_growth.csv", {"formula": "weight ~ group"}, {"rows": 9}),
        ("warpbreaks.csv", {"formula": "breaks ~ wool * tension"}, {"per_cell": 2, "draw": "sample"}),
        ("mtcars.csv", {"formula": "am ~ wt", "family": "binomial"}, {"rows": 24}),
        ("warpbreaks.csv", {"formula": "breaks ~ wool + tension", "family": "poisson"}, {"per_cell": 2}),
    ],
)
@pytest.mark.slow
def test_a_whole_worksheet_builds_for_thirty_draws(build, file, model, variant):
    """Numbers agree by chance, as two p-values do in the last case, and must not be taken for leaks."""
    document = {"template": "all.md.j2", "variant": variant, "lms": {"versions": 30}, "private": True}
    config = {
        "datasets": {"d": {"file": "data/d.csv", "share": True}},
        "models": {"own": {"data": "d", **model}},
        "documents": {"sheet": document},
    }
    files = {
        "config/config.yaml": json.dumps(config),
        "data/d.csv": data_file(file).read_bytes(),
        "templates/all.md.j2": "{{ ready.all(models.own) }}",
    }
    bank = (build(files=files) / "private/sheet/moodle.xml").read_text()
    assert bank.count('type="cloze"') == 30
