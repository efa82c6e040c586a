"""Models with absorbed effects, against R's fixest and against lm with an indicator for each level."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fitsheet
from fitsheet.data import absorbed

HERE = Path(__file__).parent
PANEL = HERE / "data" / "panel.csv"
R = json.loads((HERE / "absorbed.json").read_text())


def fit_as_in_r(name):
    expected = R["models"][name]
    options = {key: expected[key] for key in ("cluster", "weights") if expected[key]}
    return fitsheet.fit(PANEL, expected["formula"], **options), expected


@pytest.mark.parametrize("name", R["models"])
def test_a_model_matches_fixest(name):
    result, expected = fit_as_in_r(name)
    assert result.n == expected["n"]
    assert list(result.absorbed.values()) == expected["levels"]
    assert result.n + result.n_dropped_missing + result.n_dropped_singleton == result.usage.source.rows

    table = result.tidy()
    if name not in ("labelled_differences", "logs"):  # fixest names these in its own way
        assert list(table.term) == expected["terms"]
    for column in ("estimate", "se", "p", "lower", "upper"):
        assert list(table[column]) == pytest.approx(expected[column], rel=1e-6), column
    assert {each.by(result.leading).df for each in result.coefficients} == {expected["df"]}
    for measure in ("sigma", "r_squared", "adj_r_squared", "within_r_squared"):
        assert getattr(result.fit, measure) == pytest.approx(expected[measure], rel=1e-7), measure

    rows = result.augment()
    assert list(rows.index - 1) == expected["rows"]
    assert list(rows.fitted) == pytest.approx(expected["fitted"], abs=1e-6)
    assert list(rows.residual) == pytest.approx(expected["residuals"], abs=1e-6)


@pytest.mark.parametrize("name", ["disconnected", "four_way", "nested"])
@pytest.mark.parametrize("most_entries", [absorbed.MOST_ENTRIES, 0], ids=["factorised", "iterated"])
def test_the_solvers_for_many_levels_match_fixest(name, most_entries, monkeypatch):
    monkeypatch.setattr(absorbed, "MOST_INVERTED", 0)
    monkeypatch.setattr(absorbed, "MOST_ENTRIES", most_entries)
    result, expected = fit_as_in_r(name)
    assert list(result.tidy().se) == pytest.approx(expected["se"], rel=1e-6)
    rows = result.augment()
    assert list(rows.residual) == pytest.approx(expected["residuals"], abs=1e-6)
    assert rows[["leverage", "studentised", "cooks_distance"]].isna().all(axis=None)
    assert result.verdicts["influence"].status == "unknown"
    assert result.influence is None


@pytest.fixture(scope="module")
def weighted():
    return fitsheet.fit(PANEL, "y ~ x + z | unit + year", weights="w")


def test_measures_of_rows_allow_for_the_absorbed_levels(weighted):
    rows = weighted.augment()
    for measure in ("leverage", "studentised", "cooks_distance"):
        assert list(rows[measure]) == pytest.approx(R[measure], rel=1e-6), measure
    assert weighted.fit.aic == pytest.approx(R["aic"])


def test_predictions_match_fixest_and_a_new_level_has_none(weighted):
    predictions = weighted.predict(pd.DataFrame(R["new"]))
    np.testing.assert_allclose(predictions.estimate, np.array(R["predicted"], dtype=float), rtol=1e-8)
    assert list(predictions.extrapolation == "new level") == [False, False, False, True]
    assert predictions[["ci_lower", "ci_upper", "pi_lower", "pi_upper"]].isna().all(axis=None)


def test_a_chosen_point_matches_fixest():
    result = fitsheet.fit(PANEL, "y ~ x + z | unit + year", weights="w", predict=R["new"][:3])
    assert [prediction.fit for prediction in result.predictions] == pytest.approx(R["predicted"][:3])
    assert not any(prediction.inference or prediction.pi for prediction in result.predictions)
