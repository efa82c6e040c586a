"""The estimates that lead a report, against R's emmeans, lm and glm."""

import json

import numpy as np
import pytest
from helpers import REFERENCE, data_file

import fitsheet

R = json.loads((REFERENCE / "effects.json").read_text())
MODELS = {
    "groups": ("mtcars", "mpg ~ wt + factor(cyl)", {"effect": "cyl"}),
    "range": ("mtcars", "mpg ~ factor(carb) + wt", {}),
    "slopes": ("mtcars", "mpg ~ wt * am", {}),
    "two_by_two": ("mtcars", "log(mpg) ~ am * vs", {}),
    "in_each_group": ("warpbreaks", "breaks ~ wool * tension", {}),
    "interaction": ("warpbreaks", "breaks ~ wool * tension", {"effect": "wool:tension"}),
    "averaged": ("mtcars", "mpg ~ am * (wt + qsec)", {}),
    "ratio": ("mtcars", "log(mpg) ~ log(hp/wt) + log(disp/wt)", {}),
    "odds": ("birthwt", "low ~ smoke + lwt", {"family": "binomial"}),
}


@pytest.mark.parametrize("name", MODELS)
def test_estimates_and_intervals_in_reading_order(name):
    data, formula, options = MODELS[name]
    result = fitsheet.fit(data_file(f"{data}.csv"), formula, cluster="none", **options)
    ours = [[each.estimate, each.ci["0.95"].lower, each.ci["0.95"].upper] for each in result.leading_effects]
    # R's qtukey is good to four figures, and its glm stops early.
    assert np.array(ours) == pytest.approx(np.array(R[name]), rel=2e-4)

    coefficients = {coefficient.term: coefficient.estimate for coefficient in result.coefficients}
    for effect in result.leading_effects:
        combined = sum(weight * coefficients[term] for term, weight in effect.contrast.items())
        assert effect.linear.estimate == pytest.approx(combined)
