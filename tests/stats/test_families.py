"""What a logistic or Poisson model, a curve and a comparison of groups say, and what they refuse."""

import numpy as np
import pandas as pd
import pytest
from describe.test_advice import said
from helpers import fitsheet as run
from pytest import approx

import fitsheet
from fitsheet import InputError
from fitsheet.describe.naming import Naming
from fitsheet.describe.text.alternatives import transformation


@pytest.fixture
def rng():
    return np.random.default_rng(8)


def test_the_second_label_is_the_event():
    table = {"y": ["no"] * 6 + ["yes"] * 2 + ["no"] * 2 + ["yes"] * 6, "g": ["a"] * 8 + ["b"] * 8}
    result = fitsheet.fit(table, "y ~ g")
    [effect] = result.effects
    assert (effect.before, effect.after, effect.ratio.estimate) == approx((0.25, 0.75, 9))
    assert "probability of y is 75.0% against 25.0%, a difference of +50.0 percentage points" in said(result)
    assert fitsheet.fit(table, 'relevel(y, ref = "yes") ~ g').effects[0].ratio.estimate == approx(1 / 9)
    assert fitsheet.fit({**table, "y": [each == "yes" for each in table["y"]]}, "y ~ g").event == "TRUE"


def test_a_table_may_have_a_coefficient_for_every_row():
    result = fitsheet.fit({"dead": [10, 30], "alive": [40, 20], "g": ["a", "b"]}, "cbind(dead, alive) ~ g")
    slope = result.coefficients[1]
    assert (slope.estimate, slope.se) == approx((np.log(6), np.sqrt(1 / 10 + 1 / 40 + 1 / 30 + 1 / 20)))
    assert "odds ratio for dead is 6.00" in said(result)


def test_a_level_without_events_gets_firths_estimate():
    """For a table, that adds a half to each cell."""
    result = fitsheet.fit(
        {"y": [0] * 6 + [0, 1] * 12, "g": ["a"] * 6 + ["b"] * 24}, "y ~ g", family="binomial"
    )
    assert result.coefficients[0].estimate == approx(np.log(0.5 / 6.5))
    assert "In the 6 rows with g = a, the event y = 1 never occurs, so the data set no limit" in said(result)
    zeros = fitsheet.fit({"y": [0, 0, 0, 2, 5, 3], "g": list("aaabbb")}, "y ~ g", family="poisson")
    assert (zeros.separation.rows, zeros.coefficients[0].estimate) == (3, approx(np.log(0.5 / 3)))


def test_complete_separation_has_no_coefficient(rng):
    x = rng.normal(size=500)
    result = fitsheet.fit({"x": x, "y": x > 0.3}, "y ~ x")
    assert result.tidy()["estimate"].isna().all()
    assert (result.trust["estimates"].status, "x predicts y perfectly" in said(result)) == ("no", True)
    # One row on the wrong side gives the likelihood a maximum, however steep.
    assert not fitsheet.fit({"x": x, "y": (x > 0.3) ^ (x == np.sort(x)[280])}, "y ~ x").separation


@pytest.mark.parametrize(
    ("response", "family", "formula"),
    [
        (lambda rng, x: (rng.random(300) < x) * 1, "binomial", "y ~ x"),
        (lambda rng, x: (rng.random(300) < x) + 1, "binomial", "factor(y) ~ x"),
        (lambda rng, x: rng.poisson(np.exp(3 * x - 1)), "poisson", "y ~ x"),
        (lambda rng, x: rng.binomial(10, 1 / (1 + np.exp(3 - 7 * x))) / 10, "binomial", "y ~ x"),
        (lambda rng, x: np.round(170 + 9 * x + rng.normal(0, 6, 300)), None, None),
    ],
)
def test_a_linear_fit_recommends_the_family_that_suits(rng, response, family, formula):
    result = fitsheet.fit({"x": (x := rng.random(300)), "y": response(rng, x)}, "y ~ x")
    assert (result.family, result.transformations.family, result.transformations.recommended) == (
        "gaussian",
        family,
        formula,
    )
    assert (f"--family {family}" in transformation(Naming(result), result)) == bool(family)


def test_rates_and_their_overdispersion(rng):
    years, x = rng.uniform(500, 2000, 400), rng.integers(2, size=400)
    data = {"years": years, "x": x, "y": rng.poisson(years * 0.01 * (1 + x) * rng.gamma(4, 1 / 4, 400))}
    result = fitsheet.fit(data, "y ~ x + offset(log(years))", family="poisson")
    rates = [1000 * data["y"][x == each].sum() / years[x == each].sum() for each in (0, 1)]
    assert [result.effects[0].before, result.effects[0].after] == approx(rates)
    assert "rate of y per 1000 years" in said(result)
    assert (result.tidy()["se"] > 1.8 * np.array([each.se for each in result.coefficients])).all()
    assert result.predict({"x": [1], "years": [50]})["estimate"][0] == approx(rates[1] / 20)


def test_a_spline_is_offered_where_nothing_simpler_follows_the_curve(rng):
    data = {"x": (x := rng.uniform(0, 10, 400)), "y": np.sin(x) + rng.normal(0, 0.2, 400)}
    recommended = fitsheet.fit(data, "y ~ x").transformations.recommended
    better = fitsheet.fit(data, recommended)
    assert ("ns(x" in recommended, better.verdicts["linearity"].status) == (True, "ok")
    assert better.predictors[0].turns == approx(np.pi * np.array([0.5, 1.5, 2.5]), abs=0.2)
    assert "rises to a peak at about 1.5" in said(better) or "rises to a peak at about 1.6" in said(better)
    assert "levels off" in said(
        fitsheet.fit(data | {"y": 1 - np.exp(-x / 3) + data["y"] / 500}, "y ~ ns(x, 3)")
    )


@pytest.mark.parametrize("name", ["income", "percent"])
def test_an_amount_cut_off_at_100_is_no_proportion(rng, name):
    x = rng.normal(size=400)
    result = fitsheet.fit(
        {"x": x, name: np.minimum(np.exp(3 + x / 2 + rng.normal(size=400) / 2), 100)}, f"{name} ~ x"
    )
    tried = {each.family for each in result.transformations.comparison.models}
    assert ("binomial" in tried) == (name == "percent")


def test_slopes_that_are_not_parallel_are_named(rng):
    g, x = np.arange(120) % 2, rng.normal(size=120)
    result = fitsheet.fit(
        {"g": np.array(["a", "b"])[g], "x": x, "y": x * (2 * g - 1) + rng.normal(size=120)}, "y ~ x + g"
    )
    assert (result.parallel.status, result.trust["estimates"].status != "yes") == ("violated", True)
    assert "x + g + x:g" in said(result)


def test_the_dose_with_an_even_chance():
    table = {"dose": [1, 2, 3, 4, 5], "dead": [2, 6, 10, 14, 18]}
    [found] = fitsheet.fit(table, "cbind(dead, 20 - dead) ~ dose", inverse=0.5).inverse
    ends = found.intervals["classical"]
    assert (found.estimate, ends.lower + ends.upper) == approx((3, 6))  # by symmetry


DATA = {"y": [1, 0, 3, 2, 5, 4], "x": [1, 2, 3, 4, 5, 7], "g": list("abcabc")}


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("g ~ x", {}, "3 levels.*needs two"),
        ("y ~ x", {"family": "binomial"}, r"line 3.*cbind\(y"),
        ("log(x) ~ y", {"family": "poisson"}, "scale of its own"),
        ("I(y - 1) ~ x", {"family": "poisson"}, "cannot be negative"),
        ("y ~ x", {"family": "quasipoisson"}, "by themselves"),
        ("Surv(x, y) ~ g", {}, "no survival models"),
        ("y ~ poly(x, 6)", {}, "needs 7 different values"),
        ("y ~ poly(x, 2, simple = TRUE)", {}, "cannot take simple"),
        ("y ~ ns(x)", {}, "needs df or knots"),
        ("y ~ ns(x, knots = 9)", {}, "strictly between 1 and 7"),
        ("y ~ I(2 * poly(x, 2))", {}, "cannot be part of a calculation"),
        ("y ~ cut(x, c(1, 4, 9))", {}, "line 1.*include.lowest"),
        ("y ~ cut(x, c(0, 4, 9))", {"predict": [{"x": 10}]}, "undefined at x = 10"),
        ('y ~ factor(g, levels = c("b", "a"))', {}, "holds 'c'"),
        ("y ~ x / g", {}, r"I\(x/g\) to divide"),
        ("y ~ g:offset(x)", {}, "cannot interact"),
        ("y ~ x + g", {"inverse": 2}, "one numeric predictor"),
        ("y ~ I((x - 4)^2)", {"inverse": 2.5}, "several values"),
    ],
)
def test_what_cannot_be_fitted_is_refused(formula, options, message):
    with pytest.raises(InputError, match=message):
        fitsheet.fit(DATA, formula, **options)


def test_new_rows_in_and_results_out(tmp_path):
    (tmp_path / "d.csv").write_text("Title\nx,y\n1,3\n2,\n3,7.5\n4,8.5\n5,11\n")
    (tmp_path / "new.csv").write_text("id;x;estimate\n007;2,5;=1+1\n008;;b\n")
    command = ["report", "d.csv", "y ~ x", "--format", "json", "--residuals", "--predict"]
    run(*command, "new.csv", cwd=tmp_path)
    line = np.polyfit([1, 3, 4, 5], [3, 7.5, 8.5, 11], 1)
    predicted = pd.read_csv(tmp_path / "report/predictions.csv", dtype={"id": str})
    assert predicted.iloc[0, :4].tolist() == ["007", 2.5, "'=1+1", approx(np.polyval(line, 2.5))]
    assert predicted.iloc[1, 3:].isna().all()
    residuals = pd.read_csv(tmp_path / "report/residuals.csv", index_col="line")
    assert residuals["residual"][5] == approx(7.5 - np.polyval(line, 3))
    assert "is being read" in run(*command, "report/predictions.csv", cwd=tmp_path, status=2)
