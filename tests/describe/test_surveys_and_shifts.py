"""What pages say of a model with sampling weights, and of a response that is shifted before its logarithm."""

import json

import pytest
from helpers import data_file, words

from fitsheet import InputError


def project(data, **model):
    config = {
        "datasets": {"birds": {"file": "data/rows.csv", "share": True}},
        "models": {"birds": {"data": "birds", **model}},
        "documents": {"sheet": {"template": "sheet.md.j2"}},
    }
    return {"config/config.yaml": json.dumps(config), "data/rows.csv": data_file(data).read_bytes()}


def report_on(build, files):
    reports = build("Text.", files, only=["birds"], strict=False)
    return words((reports / "private/analyses/birds/report.html").read_text())


@pytest.mark.parametrize(
    "model", [{"formula": "log(y) ~ x + g"}, {"formula": "count ~ x", "family": "poisson"}]
)
def test_a_surveys_report_has_only_design_based_inference(build, model):
    text = report_on(build, project("survey.csv", sampling_weights="w", cluster="area", **model))
    assert "design-based 95% interval" in text
    assert "the sampling weights and the clusters of area" in text
    for withheld in (
        "Classical",
        "classical",
        "prediction interval",
        "AIC",
        "Sum of squares",
        "are independent",
    ):
        assert withheld not in text


@pytest.mark.parametrize("call", ['m.table("anova")', "m.printout()", "m.code()"])
def test_what_would_misread_sampling_weights_is_refused(build, call):
    with pytest.raises(InputError, match="sampling_weights"):
        build(f"{{{{ {call} }}}}", project("survey.csv", formula="y ~ x", sampling_weights="w"))


def test_a_shifted_logarithm_is_reported_in_the_responses_own_units(build):
    files = project("log_plus_one.csv", formula="log(y + 1) ~ x + g", predict={"x": 50, "g": "a"})
    text = report_on(build, files)
    assert "Association of y with x" in text
    assert "7.622 7.089 8.191" in text
    assert "% higher" not in text
