"""What the checks find without being asked, and the advice that follows."""

import numpy as np
import pandas as pd
import pytest
from calibration import SCENARIOS, autoregressive, line
from helpers import ROOT
from pytest import approx

import fitsheet
from fitsheet import InputError
from fitsheet import formatting as fmt
from fitsheet.describe.naming import Naming
from fitsheet.describe.text.next_steps import next_steps
from fitsheet.describe.text.summary import summary

DATA = ROOT / "tests/reference/data"


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def said(result):
    naming = Naming(result)
    paragraphs = [*summary(naming, result), *next_steps(naming, result, result)]
    return " ".join(paragraphs).replace(fmt.NO_BREAK, " ")


def test_declaring_clusters_or_none(rng):
    data = SCENARIOS["10 clusters"](rng, 200)
    assert fitsheet.fit(data, "y ~ x").leading == "clustered"
    alone = fitsheet.fit(data, "y ~ x", cluster="none")
    assert (alone.errors.clusters, alone.verdicts["independence"].basis) == ([], "declared")
    with pytest.raises(InputError, match="no column 'sight'"):
        fitsheet.fit(data, "y ~ x", cluster="sight")
    with pytest.raises(InputError, match="same site"):
        fitsheet.fit(data.assign(site=1), "y ~ x", cluster="site")


@pytest.mark.parametrize("terms", ["x + (1 | site)", "(1|site) + x", "x + (x || site)", "x + (1 + x | site)"])
def test_a_random_effect_points_to_clusters(terms):
    with pytest.raises(InputError, match="--cluster site"):
        fitsheet.fit({"x": [1], "y": [1]}, f"y ~ {terms}")


def test_order_is_within_clusters_and_ties_are_never_ok(rng):
    panel = pd.DataFrame(
        {"firm": np.arange(600) // 30, "wave": np.arange(600) % 30, "x": rng.normal(size=600)}
    )
    related = panel.assign(y=panel["x"] + autoregressive(rng, 600)).sample(frac=1, random_state=1)
    verdict = fitsheet.fit(related, "y ~ x", cluster="firm", order="wave").verdicts["independence"]
    assert verdict.measures["autocorrelation"] == approx(0.7, abs=0.08)
    clean = fitsheet.fit(panel.assign(y=rng.normal(size=600)), "y ~ x", order="wave", cluster="none")
    assert clean.verdicts["independence"].status == "unknown"


def test_sorting_curves_and_measures_are_not_dependence(rng):
    x = rng.uniform(1, 10, 400)
    age = rng.integers(18, 40, 400) + rng.integers(0, 20, 400)
    noise = rng.normal(size=400)
    for data in (
        line(x, 5 * noise).sort_values("y"),
        line(x, (x - 5) ** 2 + noise).sort_values("x"),
        line(x, age / 10 + noise, age=age),
    ):
        assert fitsheet.fit(data, "y ~ x").verdicts["independence"].status == "unknown"


def test_rows_that_mask_one_another_are_named(rng):
    animals = fitsheet.fit(DATA / "animals.csv", "log(brain) ~ log(body)")
    assert animals.verdicts["influence"].lines == [7, 17, 27]  # the dinosaurs
    assert (animals.verdicts["linearity"].status, animals.transformations.recommended) == ("ok", None)
    data = SCENARIOS["5% outliers together"](rng, 200)
    planted = fitsheet.fit(data, "y ~ x")
    assert planted.verdicts["influence"].lines == (np.flatnonzero(data["x"] > 11) + 1).tolist()
    assert planted.transformations.recommended is None


def test_the_end_of_a_true_curve_is_not_blamed(rng):
    x = rng.lognormal(0, 0.7, 200)
    result = fitsheet.fit(line(x, x**2 + rng.normal(size=200)), "y ~ x")
    assert (result.verdicts["linearity"].status, result.verdicts["influence"].lines) == ("violated", [])


def test_a_row_of_leverage_one_leaves_other_robust_errors_alone(rng):
    data = SCENARIOS["Fan"](rng, 200).assign(g=["b", *"a" * 199])
    with_it = fitsheet.fit(data, "y ~ x + g")
    without = fitsheet.fit(data[1:], "y ~ x")
    assert with_it.leading == "hc2"
    assert with_it.tidy()["se"][1] == approx(without.tidy()["se"][1], rel=1e-9)
    assert with_it.coefficients[1].se_hc3 == approx(without.coefficients[1].se_hc3, rel=1e-9)


def test_an_interaction_is_told_from_a_curve(rng):
    a, b = rng.integers(2, size=(2, 200))
    data = {
        "a": np.array(["p", "q"])[a],
        "b": np.array(["u", "v"])[b],
        "y": a + b + 3 * a * b + rng.normal(size=200),
    }
    result = fitsheet.fit(data, "y ~ a + b")
    assert "fit y ~ a + b + a:b with" in said(result)
    assert "curved term" not in said(result)


def test_a_balanced_design_has_no_overlap_and_every_cell():
    result = fitsheet.fit(DATA / "tooth_growth.csv", "len ~ supp * factor(dose)")
    assert [vif.overlap for vif in result.vif] == approx([1, 1, 1])
    means = pd.read_csv(DATA / "tooth_growth.csv").groupby(["supp", "dose"])["len"].mean()
    assert [point.fit for point in result.predictions] == approx(means.tolist())


def test_a_turning_point_and_two_groups(rng):
    x = rng.uniform(0, 50, 300)
    female = rng.integers(2, size=300)
    data = {"x": x, "female": female, "y": 20 - (x - 30) ** 2 / 50 - 3 * female + rng.normal(size=300)}
    result = fitsheet.fit(data, "y ~ x + I(x^2) + female")
    _, b, c, _ = result.tidy()["estimate"]
    assert result.predictors[0].turning_point == approx(-b / (2 * c))
    assert "is highest where x is about" in said(result)
    assert "adjusted for female" in said(result)
    assert result.predict({"x": [1.0], "female": [0.5]})["estimate"].notna().all()


def test_a_chance_link_among_the_controls_is_not_picked_out(rng):
    result = fitsheet.fit(pd.DataFrame(rng.normal(size=(200, 41))).add_prefix("v"), "v0 ~ .")
    assert min(predictor.p for predictor in result.predictors) < 0.05
    assert [effect.predictors for effect in result.leading_effects] == [["v1"]]
    assert said(result).count("p =") == 1


@pytest.mark.parametrize(
    ("response", "ends"),
    [
        (lambda x, noise: np.minimum(100, 60 + 6 * x + 8 * noise), (0, 100)),
        (lambda x, noise: 1.0 * (x + 2 * noise > 5), (0, 1)),
        (lambda x, noise: np.exp(x / 2 + noise), (0, np.inf)),
    ],
)
def test_no_impossible_value_is_predicted(rng, response, ends):
    x = rng.uniform(1, 10, 300)
    result = fitsheet.fit({"x": x, "y": response(x, rng.normal(size=300))}, "y ~ x")
    values = result.predict({"x": np.linspace(-5, 20, 50)}).drop(columns="extrapolation")
    assert ends[0] <= values.min().min() <= values.max().max() <= ends[1]
    assert (values["pi_lower"] <= values["pi_upper"]).all()


def test_beyond_the_data_a_fan_goes_on_widening(rng):
    result = fitsheet.fit(SCENARIOS["Fan"](rng, 2000), "y ~ x", predict=[{"x": 15}])
    at = result.predict({"x": [15.0]}).iloc[0]
    assert at["pi_upper"] - at["pi_lower"] == approx(2 * 1.96 * 15 / 3, rel=0.15)
    assert result.predictions[0].adaptive["0.95"].upper == approx(at["pi_upper"])


def test_an_effect_that_interacts_is_told_in_each_group():
    text = said(fitsheet.fit(DATA / "warpbreaks.csv", "breaks ~ wool * tension"))
    assert "The test of an interaction with tension gives" in text
    assert text.count("at tension =") == 3


def test_declared_clusters_are_not_left_to_the_plots(rng):
    data = {"x": rng.normal(size=120), "y": rng.normal(size=120), "id": np.arange(120) // 8}
    result = fitsheet.fit(data, "y ~ x", cluster="id")
    assert result.verdicts["independence"].status == "mild"
    assert "judge independence" not in said(result)


@pytest.mark.parametrize(
    ("unit", "one"),
    [("years", "year"), ("inches", "inch"), ("doses", "dose"), ("feet per s", "foot per s"), ("ms", "ms")],
)
def test_one_of_a_unit(unit, one):
    assert [fmt.with_unit(text, unit) for text in "12"] == [f"1\u00a0{one}", f"2\u00a0{unit}"]


def test_grammar():
    nouns = ["perch", "finch", "berry", "child", "leaf", "species", "cup of tea"]
    plurals = ["perch", "finches", "berries", "children", "leaves", "species", "cups of tea"]
    assert [fmt.plural(noun) for noun in nouns] == plurals
    subjects = ("breaks", "mass", "number of breaks", "years of school", "species")
    assert [fmt.with_verb(subject).split()[-1] for subject in subjects] == ["are", "is", "is", "are", "is"]
    assert fmt.with_unit("7.09", "$1000s").split() == ["$7.09", "thousand"]


def test_an_island_of_rows_is_not_a_curve(rng):
    """As in the star cluster CYG OB1, whose four giants lie far to the left of the main sequence."""
    x = np.append(rng.uniform(4, 4.6, 43), [3.48, 3.49, 3.49, 3.5])
    y = np.append(2 * x[:43] - 4 + 3 * (x[:43] - 4.3) ** 2 + rng.normal(0, 0.3, 43), [5.7, 5.9, 6, 6.3])
    result = fitsheet.fit({"x": x, "y": y}, "y ~ x")
    assert result.verdicts["influence"].lines == [44, 45, 46, 47]
    assert "I(x^2)" not in said(result)


def test_a_remote_row_that_lies_on_the_line_is_no_cause_for_doubt(rng):
    x = np.append(rng.uniform(0, 3, 149), 20)
    errors = rng.normal(size=149)
    data = line(x, np.append(errors, 0))
    data.loc[149, "y"] += np.polyval(np.polyfit(x[:-1], errors, 1), 20) + 2
    result = fitsheet.fit(data, "y ~ x")
    assert (result.verdicts["influence"].status, result.trust["estimates"].status) == ("mild", "yes")
