"""Every table, figure and sentence of a logistic or Poisson model, in a handout and on a personal sheet."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import REFERENCE, ROOT, words
from scipy import optimize, special

from fitsheet.describe.tables.model import ModelTables
from fitsheet.document.tree import Blank, Document, find
from fitsheet.families import FAMILIES
from fitsheet.results.plots import MODEL_FIGURES

MODELS = {
    "binomial": ("birthwt", "low ~ lwt + factor(race)", "low ~ lwt"),
    "poisson": (
        "insurance",
        "Claims ~ District + Age + offset(log(Holders))",
        "Claims ~ Age + offset(log(Holders))",
    ),
}
NOT_FOR = {
    "binomial": ("adaptive", "histogram", "qq", "coverage", "interaction"),
    "poisson": ("adaptive", "histogram", "qq", "interaction"),
}


def project(family, **document):
    data, formula, smaller = MODELS[family]
    config = {
        "datasets": {"d": {"file": "data/d.csv", "share": True}},
        "models": {
            "birds": {"data": "d", "formula": formula, "family": family, "cluster": "none"},
            "smaller": {"data": "d", "formula": smaller, "family": family, "cluster": "none"},
        },
        "comparisons": {"both": ["smaller", "birds"]},
        "documents": {"sheet": {"template": "sheet.md.j2", **document}},
    }
    return {
        "config/config.yaml": json.dumps(config),
        "data/d.csv": (REFERENCE / f"data/{data}.csv").read_bytes(),
    }


@pytest.mark.parametrize("family", MODELS)
def test_a_handout_and_a_report(build, family):
    tables = {name for name in vars(ModelTables) if name[0] != "_"} - {
        "inverse",
        "effect_pairs",
        *NOT_FOR[family],
    }
    calls = [f'm.table("{kind}")' for kind in sorted(tables)] + [
        f'm.figure("{kind}")' for kind in MODEL_FIGURES if kind not in NOT_FOR[family]
    ]
    calls += [f'comparisons.both.table("{kind}")' for kind in ("fit", "verdicts", "nested")]
    calls += ['m.say("finding")', 'm.say("groups")', "m.points[0].sentence", "m.equation()", "m.code()"]
    calls += [
        "m.printout()",
        "m.row(1).residual",
        "m.predict(m.points[0].values).estimate",
        "comparisons.both.p",
    ]
    reports = build(
        "\n\n".join(f"{{{{ {call} }}}}" for call in calls), project(family), only=("sheet", "birds")
    )
    for page in ("public/sheet.html", "private/analyses/birds/report.html"):
        text = words((reports / page).read_text())
        assert ("Odds ratio" if family == "binomial" else "Rate ratio") in text
        assert not re.search(r"undefined|least squares|Sum of squares|\bnan\b", text)
    assert re.search(r"Likelihood-ratio tests.*χ² = \d", words((reports / "public/sheet.html").read_text()))


def test_a_students_key_is_the_fit_to_their_own_outcomes(build):
    files = project("binomial", lms={"versions": 1}, variant={"model": "smaller", "rows": 60})
    template = '{% question %}{{ numeric("Slope", models.smaller.coefficient("lwt")) }}{% endquestion %}'
    results = build(template, files).parent / "results/variants/sheet"
    [folder] = (path for path in results.iterdir() if "probe" not in path.name)
    data = pd.read_csv(folder / "data.csv")
    x = np.column_stack([np.ones(60), data["lwt"] / 100])
    slope = optimize.root(lambda b: x.T @ (data["low"] - special.expit(x @ b)), [0, 0]).x[1] / 100
    [blank] = find([Document.load(folder / "key.json")], Blank)
    assert (set(data["low"]), blank.value) == ({0, 1}, pytest.approx(slope, rel=1e-3))


def test_a_familys_words_come_from_its_record(build, monkeypatch):
    renamed = replace(
        FAMILIES["poisson"],
        model_name="MODEL",
        distribution_name="DISTRIBUTION",
        ratio_name="quotient",
        mean_name="MEAN",
        link_name="LINK",
        link_scale_name="SCALE",
        linear_predictor="PREDICTOR({})",
    )
    monkeypatch.setitem(FAMILIES, "poisson", renamed)
    reports = build("{{ m.equation() }}", project("poisson"), only=["birds", "sheet"])
    pages = ("private/analyses/birds/report.html", "public/sheet.html")
    text = " ".join(words((reports / page).read_text()) for page in pages)
    for phrase in (
        "MODEL regression",
        "quotient for Claims",
        "MEAN of Claims",
        "PREDICTOR(Claims)",
        "LINK link",
    ):
        assert phrase in text
    assert not re.search(r"[Rr]ate ratio|log rate|Poisson (regression|law)", text)


def test_no_description_or_template_tests_a_familys_name():
    paths = [*ROOT.glob("workflow/fitsheet/describe/**/*.py"), *ROOT.glob("templates/re*.md.j2")]
    paths += ROOT.glob("templates/listings/*")
    quoted_name = re.compile("|".join(f'"{name}"' for name in FAMILIES))
    assert [path.name for path in paths if quoted_name.search(path.read_text())] == []
