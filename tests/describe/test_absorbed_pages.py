"""Everything that a template can ask of a model with absorbed effects is given, or refused with a reason."""

import json

import pandas as pd
import pytest
from helpers import REFERENCE, data_file, words

from fitsheet import InputError
from fitsheet.describe.figures.model import ModelFigures
from fitsheet.describe.tables.model import ModelTables
from fitsheet.describe.views.topics import TOPICS

R = json.loads((REFERENCE / "absorbed.json").read_text())
REFUSED = {
    'm.table("robust")': "undefined",
    'm.table("inverse")': "inverse",
    'm.table("calibration")': "logistic",
    'm.table("effect_pairs")': "no category",
    'm.table("adaptive")': "",
    'm.table("coverage")': "",
    'm.figure("interaction")': "two categories",
    'm.say("slope")': "simple|one",
    'm.say("scatter_plot")': "simple|one",
    "m.printout()": "absorbed",
    "m.code()": "absorbed",
    "ready.adjusted_r_squared(m)": "absorbed",
}


def project(formula, document=(), **model):
    config = {
        "datasets": {"birds": {"file": "data/rows.csv", "share": True}},
        "models": {
            "birds": {"data": "birds", "formula": formula, **model},
            "smaller": {"data": "birds", "formula": "y ~ x | unit + year"},
            "pooled": {"data": "birds", "formula": "y ~ x"},
        },
        "comparisons": {"nested": ["smaller", "birds"], "other": ["pooled", "birds"]},
        "documents": {"sheet": {"template": "sheet.md.j2", **dict(document)}},
    }
    return {"config/config.yaml": json.dumps(config), "data/rows.csv": data_file("panel.csv").read_bytes()}


def kinds(owner):
    return [name for name in dir(owner) if not name.startswith("_")]


@pytest.mark.slow
def test_every_table_figure_and_topic_is_given(build):
    calls = [f'm.table("{kind}")' for kind in kinds(ModelTables)]
    calls += [f'm.figure("{kind}")' for kind in kinds(ModelFigures)]
    calls += [f'm.say("{topic}")' for topic in TOPICS]
    calls += ["m.equation()", 'comparisons.nested.table("nested")', 'comparisons.other.table("nested")']
    template = "\n\n".join(f"{{{{ {call} }}}}" for call in calls if call not in REFUSED)
    files = project(
        "y ~ x + z + g | unit + year", predict={"x": 1, "z": 2, "g": "a", "unit": "u01", "year": 2012}
    )
    text = words((build(template, files, strict=False) / "public/sheet.html").read_text())
    assert "the models absorb different columns" in text
    assert "(effect of unit)" in text
    for wrong in ("Intercept", "uncentred", "CR2", "Satterthwaite", "prediction interval"):
        assert wrong not in text


@pytest.mark.slow
@pytest.mark.parametrize("call", REFUSED)
def test_what_cannot_allow_for_the_effects_is_refused(build, call):
    with pytest.raises(InputError, match=REFUSED[call] or "Remove"):
        build(f"{{{{ {call} }}}}", project("y ~ x | unit + year"))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["weighted", "differences"])
def test_a_report_has_fixests_numbers_and_one_line_on_the_effects(build, name):
    expected = R["models"][name]
    weights = {"weights": expected["weights"]} if expected["weights"] else {}
    files = project(expected["formula"], residuals=True, **weights)
    folder = build("Text.", files, only=["birds"], strict=False) / "private/analyses/birds"
    text = words((folder / "report.html").read_text())
    assert "unit (33 levels) and year (7 levels)" in text
    for wrong in ("Intercept", "CR2", "Satterthwaite", "u01", "rows are independent"):
        assert wrong not in text
    results = json.loads((folder / "results.json").read_text())
    assert results["absorbed"] == {"unit": 33, "year": 7}
    assert [each["inference"]["clustered"]["se"] for each in results["coefficients"]] == pytest.approx(
        expected["se"]
    )
    assert list(pd.read_csv(folder / "residuals.csv").residual) == pytest.approx(
        expected["residuals"], abs=1e-6
    )


@pytest.mark.slow
def test_students_can_have_samples_but_no_simulated_rows(build):
    def draw(how):
        document = {"variant": {"model": "birds", "rows": 120, "draw": how}, "versions": ["A"]}
        template = '{% question %}{{ blank(m.coefficient("x")) }}{% endquestion %}'
        return build(template, project("y ~ x | unit", document), formats=["pdf"], strict=False)

    with pytest.raises(InputError, match="absorbed effects cannot be simulated"):
        draw("simulate")
    assert list(draw("sample").rglob("*.pdf"))


@pytest.mark.slow
def test_a_report_needs_neither_leverage_nor_a_predictor_to_plot(build, monkeypatch):
    monkeypatch.setattr("fitsheet.data.absorbed.MOST_INVERTED", 0)
    reports = build("Text.", project("y ~ treated:factor(year) | unit + year"), only=["birds"], strict=False)
    text = words((reports / "private/analyses/birds/report.html").read_text())
    assert "the pull of single rows was not worked out" in text
    assert "No row lies unusually far" not in text
