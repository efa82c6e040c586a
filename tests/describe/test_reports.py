"""The standard report, for every shape of model."""

import json
import re

import numpy as np
import pytest
from helpers import data_file, words

RNG = np.random.default_rng(3)
X = RNG.uniform(1, 9, 80).round(2)
COLUMNS = {
    "x": X,
    "z": RNG.uniform(0.001, 0.009, 80).round(5),
    "g": np.tile(["a", "b"], 40),
    "h": np.repeat(["p", "q", "r", "s"], 20),
    "smoker": RNG.choice(["TRUE", "FALSE"], 80),
    "day": np.datetime64("2024-01-01") + 3 * np.arange(80),
    "R&D %": RNG.uniform(0, 30, 80).round(1),
    "lone": ["one", *np.tile(["u", "v"], 40)[1:]],
    "y": (50 - 2 * X + np.tile([0, 9], 40) + RNG.normal(size=80)).round(2),
    "line": 2 * X + 1,
    "flat": np.full(80, 2),
}
CSV = "\n".join(",".join(map(str, row)) for row in [COLUMNS, *zip(*COLUMNS.values(), strict=True)])


@pytest.fixture
def report(build):
    def report(formula, csv=CSV, **settings):
        config = {
            "datasets": {"d": {"file": "data/d.csv"}},
            "models": {"m": {"data": "d", "formula": formula, **settings}},
        }
        reports = build(files={"config/config.yaml": json.dumps(config), "data/d.csv": csv}, only=["m"])
        return words((reports / "private/analyses/m/report.html").read_text())

    return report


@pytest.mark.parametrize(
    ("formula", "settings", "expected"),
    [
        ("y ~ x + g", {"effect": "g"}, r"g = b compared with a, the difference in mean y is \+[89]\.\d"),
        ("y ~ x", {}, r"1 in x, the difference in mean y is −[12]\.\d.* y = \S+ − \S+ × x"),
        ("y ~ 1", {}, r"The mean y is estimated at 4\d"),
        ("y ~ smoker", {}, r"smoker = TRUE compared with FALSE.* interval: −\S+ to \+"),
        (
            "I(y + 9 * (h == 'q') - 9 * (h == 'r')) ~ h",
            {},
            r"Compared with h = p.* among the 4 groups",
        ),
        ("y ~ g * h", {}, r"For g = b compared with a.* at h = p"),
        ("y ~ x * g", {"order": "day"}, r"1 in x.* at g = b.*In order of day"),
        ("y ~ x * z", {}, r"1 in x.* at z = 0.00\d"),
        ("y ~ x + I(x^2)", {}, r"As x increases, the difference in mean y is −"),
        ("log(y) ~ log(x)", {}, r"10% increase in x, the difference in y is −1\.\d+%"),
        ("log10(y) ~ x", {}, r"1 in x, the difference in y is −[345]\.\d+%"),
        ("y ~ log2(x)", {}, r"10% increase in x, the difference in mean y is −0\.\d"),
        ("sqrt(y) ~ x", {}, r"difference in median y is −\d"),
        ("1/y ~ sqrt(x)", {}, r"difference in median y is −\d"),
        ("log(y + 1) ~ x + I(1/x)", {}, r"difference in median y is −\d"),
        ("y ~ 0 + x", {}, r"uncentred"),
        ("y ~ 0 + g", {}, r"For g = b compared with a"),
        ("y ~ x", {"weights": "1 / z"}, r"weighted least squares. The weights are 1 / z"),
        ("y ~ day", {}, r"per day since 2024-01-01"),
        ("y ~ `R&D %` + x", {}, r"× R&D %"),
        ("y ~ I(x > 5)", {}, r"with x > 5 compared with the rest"),
        ("y ~ x + lone", {}, r"line 2 .*undefined"),
        ("y ~ . - line - flat - lone", {}, r"adjusted for z, g, h, smoker, day and R&D %"),
        ("line ~ x", {}, r"The fit is exact.* line = 1 \+ 2 × x"),
        ("flat ~ x", {}, r"Every row has the same flat"),
        ("y ~ x", {"where": "x < 1.6 & g == 'a'"}, r"too few rows"),
    ],
)
def test_every_shape_reads_as_prose(report, formula, settings, expected):
    text = report(formula, **settings)
    assert re.search(expected, text), text
    assert not re.search(
        r"\bnan\b|\binf\b|None|\{|\}|\+ [-−]|p = 0\b(?!\.)"
        r"|\.\.| ,|causes|[\ue000-\uf8ff\U000f0000-\U000fffff]",
        text,
    )


def test_three_rows_are_enough(report):
    assert "too few rows" in report("y ~ x", "x,y\n1,2\n2,5\n4,6")


def test_failed_intervals_are_not_offered_for_use(report):
    text = report("price ~ carat", data_file("diamonds.csv").read_text(), where="carat <= 3")
    assert "robust 95% interval: +778 to +786" in text
    assert "fitsheet report data/d.csv 'log(price) ~ log(carat)' --where 'carat <= 3'" in text


def test_influence_leads_the_advice(report):
    text = report("y3 ~ x3", data_file("anscombe.csv").read_text())
    assert re.search("How far to trust it Do not rely .* Check line 4 of the file .* The model ", text)
