"""Logistic and Poisson models, R's own terms, adjusted means and inverse prediction, against families.R."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
from helpers import REFERENCE, data_file
from scipy import special, stats

import fitsheet
from fitsheet.config.schema import Analysis, Reading
from fitsheet.data.reading import read_table
from fitsheet.data.selection import select
from fitsheet.hand.studentised_range import tukey_p
from fitsheet.stats.inference.means import adjusted_means
from fitsheet.stats.suggestions.compare import compare

R = json.loads((REFERENCE / "families.json").read_text())
MODELS = {each["formula"]: each for each in R["models"]}
INVERSES = {"binomial": special.expit, "poisson": np.exp}


def close(expected, rel=1e-7):
    return pytest.approx(expected, rel=rel, abs=1e-11)


@cache
def fitted(formula):
    model = MODELS[formula]
    options = {key: model[key] for key in ("family", "weights")}
    return fitsheet.fit(data_file(f"{model['data']}.csv"), formula, cluster="none", **options)


@pytest.mark.parametrize("formula", MODELS)
def test_coefficients_rows_and_predictions(formula):
    ours, theirs = fitted(formula), MODELS[formula]
    assert [each.term for each in ours.coefficients] == theirs["terms"]
    for key in ("estimate", "se", "p"):
        assert [getattr(each, key) for each in ours.coefficients] == close(theirs[key])
    assert ours.fit.aic == close(theirs["aic"])
    rows = ours.augment().iloc[[0, 4, 8]]
    for column, key in (
        ("leverage", "leverage"),
        ("cooks_distance", "cooks"),
        ("studentised", "studentised"),
    ):
        assert rows[column].tolist() == close(theirs[key])
    # Three rows could not give the same basis, were it learnt again.
    new = pd.read_csv(data_file(f"{theirs['data']}.csv")).iloc[np.array(theirs["rows"]) - 1]
    inverse = INVERSES.get(ours.family) or {"log1p": np.expm1, "log": np.exp}.get(ours.scale, np.array)
    predicted, link = ours.predict(new), np.array(theirs["link"])
    assert predicted["estimate"].tolist() == close(inverse(link).clip(ours.possible.lower))
    if ours.family != "gaussian" and ours.leading == "classical":
        assert predicted["ci_upper"].tolist() == close(
            inverse(link + stats.norm.ppf(0.975) * np.array(theirs["link_se"]))
        )


@pytest.mark.parametrize("formula", [each for each in MODELS if MODELS[each]["family"] != "gaussian"])
def test_deviances_and_overdispersion(formula):
    ours, theirs = fitted(formula), MODELS[formula]
    assert (ours.fit.deviance, ours.fit.null_deviance) == close((theirs["deviance"], theirs["null_deviance"]))
    assert [each.se_hc3 for each in ours.coefficients] == close(theirs["hc3"])
    assert [row.deviance for row in ours.anova_sequential[:-1]] == close(theirs["sequential"], 1e-6)
    assert [row.deviance for row in (ours.anova_type2 or ours.anova_sequential)[:-1]] == close(
        theirs["type2"], 1e-6
    )
    if not ours.binary:
        scaled = np.sqrt(theirs["dispersion"]) * np.array(theirs["se"])
        assert [each.by("quasi").se for each in ours.coefficients] == close(scaled)
        assert (ours.leading != "classical") == (theirs["dispersion"] > 1.4)


@pytest.mark.parametrize("formula", [each for each in MODELS if "groups" in MODELS[each]])
def test_adjusted_means_and_pairs(formula):
    result, theirs = fitted(formula), MODELS[formula]["groups"]
    ours = adjusted_means(result._origin.model, theirs["name"].split(":"), [0.95])
    assert [each.estimate for each in ours.means] == close(theirs["means"])
    assert [each.se for each in ours.means] == close(theirs["mean_se"])
    assert [each.p for each in ours.pairs] == pytest.approx(theirs["p"], abs=1e-7)
    reach = theirs["q"] * np.array(theirs["se"])
    assert [each.ci["0.95"].upper - each.estimate for each in ours.pairs] == close(reach, 1e-6)
    pairs = result.pairs(theirs["name"])
    assert pairs["estimate"].tolist() == close(theirs["estimate"])
    assert pairs["p"].tolist() == [each.by(result.leading).p for each in ours.pairs]


@pytest.mark.parametrize("means", [3, 7, 40, 500])
@pytest.mark.parametrize("df", [1, 2.5, 12, 3000, np.inf])
def test_the_studentised_range(means, df):
    for t in (0.4, 2.2, 3.5, 5):
        expected = stats.studentized_range.sf(t * np.sqrt(2), means, df)
        assert tukey_p(t, means, df) == pytest.approx(expected, rel=1e-6, abs=1e-10)


def test_differences_in_probability_are_averaged_over_the_rows():
    effects = fitsheet.fit(data_file("birthwt.csv"), "low ~ smoke + lwt", family="binomial").effects
    assert [each.absolute.estimate for each in effects] == close(R["risk"])


def test_a_likelihood_ratio_test():
    table = read_table(data_file("warpbreaks.csv"), Reading())
    formulas = ("breaks ~ wool", "breaks ~ wool * tension")
    frames = {each: select(table, Analysis(formula=each, family="poisson"), {}) for each in formulas}
    [test] = compare(frames, 0.95).nested
    assert [test.deviance, test.p, test.f.statistic] == close(list(R["nested"].values()))


@pytest.mark.parametrize("cells", [1, 1000])
def test_parallel_slopes(cells, monkeypatch):
    monkeypatch.setattr("fitsheet.stats.inference.added_terms.BATCH_CELLS", cells)
    result = fitsheet.fit(data_file("mtcars.csv"), "mpg ~ wt + factor(cyl)", cluster="none")
    wider = fitsheet.fit(data_file("mtcars.csv"), "mpg ~ wt * factor(cyl)", cluster="none")
    interaction = wider.predictors[0].interaction
    assert (result.parallel.p, interaction.by("classical").p) == close(
        (interaction.by(result.leading).p, R["parallel"])
    )


def test_inverse_prediction():
    [found] = fitsheet.fit(data_file("cars.csv"), "dist ~ speed", inverse=50).inverse
    ends = found.intervals["textbook"]
    assert [found.estimate, ends.lower, ends.upper] == close(R["inverse"])
