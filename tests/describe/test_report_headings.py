"""A model's own report: its title, its finding and its account of the method."""

import json

import numpy as np
import pandas as pd
import pytest
from describe.claims import COLUMNS, N, Page, X, model_settings, quantiles, straight_line
from scipy import special, stats

UNIFORM = quantiles(stats.uniform, N, seed=5)
RESPONSES = {
    "gaussian": straight_line(1.7)["y"],
    "binomial": 1 * (special.expit(X / 2 - 3) > UNIFORM),
    "poisson": stats.poisson.ppf(UNIFORM, np.exp(1 + X / 5)),
}


@pytest.mark.parametrize(
    ("family", "claims"),
    [
        ("gaussian", ["Association of length with weight", "least squares", "on 58 degrees of freedom"]),
        ("binomial", ["The logistic regression uses 60", "logit link", "Odds ratios for length = 1"]),
        ("poisson", ["The Poisson regression uses 60", "log link", "Rate ratios for length"]),
    ],
)
def test_a_report_is_of_the_response_on_the_predictor_by_the_method_of_its_family(build, family, claims):
    config = {
        "datasets": {"d": {"file": "data/d.csv", "columns": {name: COLUMNS[name] for name in "xy"}}},
        "models": {"m": model_settings("y ~ x", family=family)},
    }
    csv = pd.DataFrame({"x": X, "y": RESPONSES[family]}).to_csv(index=False)
    reports = build(files={"config/config.yaml": json.dumps(config), "data/d.csv": csv}, only=["m"])
    page = Page((reports / "private/analyses/m/report.html").read_text(), figures=[])
    assert [claim for claim in claims if not page.says(claim)] == []
    assert page.says("increase of 1 g in weight … 90% interval")
    assert not page.says("95% prediction")
