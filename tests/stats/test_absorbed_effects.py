"""Absorbed effects: what is refused, hard designs, and estimates that rest on too few clusters."""

import numpy as np
import pandas as pd
import pytest
from helpers import data_file

import fitsheet
from fitsheet import InputError
from fitsheet.data import absorbed, selection
from fitsheet.data.absorbed import Absorbed

PANEL = pd.read_csv(data_file("panel.csv")).assign(
    age=lambda rows: rows.year - rows.id,
    shifted=lambda rows: 2 * rows.x + rows.id,
    event=lambda rows: (rows.y > 20).astype(int),
    row=lambda rows: rows.index,
    spelt=lambda rows: rows.unit.where(rows.index > 0, "U01"),
)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ treated | unit", {}, "does not vary within any unit.*`cluster`"),
        ("y ~ treated * after | unit + year", {}, "writing treated:after"),
        ("y ~ x + age | unit + year", {}, "age is a sum of effects of unit and year"),
        ("y ~ x + shifted | unit", {}, "shifted can be worked out from x, given"),
        ("id ~ x | unit", {}, "explain id wholly"),
        ("y ~ 1 | unit", {}, "nothing to estimate"),
        ("y ~ x | row", {}, "Every row is alone"),
        ("y ~ x | spelt", {}, "only in letter case"),
        ("y ~ x | unit^year", {}, "joins their labels"),
        ("y ~ x | unit[z]", {}, "absorbs a slope"),
        ("y ~ x | unit | z ~ w", {}, "instruments"),
        ("y ~ x | unit | region", {}, "more than one"),
        ("y ~ x | log(id)", {}, "not a column"),
        ("event ~ x | unit", {"family": "binomial"}, "Only a linear model"),
        ("event ~ x | unit", {"family": "poisson"}, "Only a linear model"),
        ("y ~ x | unit", {"sampling_weights": "w"}, "cannot go with `sampling_weights`"),
        ("y ~ x | unit", {"inverse": [20]}, "no inverse"),
        ("y ~ x | unit", {"predict": {"x": 1}}, "Add unit"),
        ("y ~ x | unit", {"predict": {"x": 1, "unit": "u34"}}, "do not give the absorbed effects"),
    ],
)
def test_what_cannot_be_fitted_is_refused(formula, options, message):
    with pytest.raises(InputError, match=message):
        fitsheet.fit(PANEL, formula, **options)


def test_a_column_may_have_as_many_levels_as_the_limit(monkeypatch):
    monkeypatch.setattr(selection, "MOST_ABSORBED_LEVELS", 9)
    assert fitsheet.fit(PANEL, "y ~ x | region").absorbed == {"region": 9}
    with pytest.raises(InputError, match="firm has 12 levels"):
        fitsheet.fit(PANEL, "y ~ x | firm")


def test_levels_that_no_rows_link_give_no_prediction():
    # Unit 1 works only at the firms f1x, and unit 2 only at f2x.
    new = {"x": [0, 0], "unit": ["u01", "u01"], "firm": ["f11", "f21"]}
    predictions = fitsheet.fit(PANEL, "y ~ x | unit + firm").predict(new)
    assert list(predictions.estimate.isna()) == [False, True]


def chain(firms):
    """Each worker has two rows at one firm and two at the next. Residuals that cancel in pairs are known."""
    rng = np.random.default_rng(0)
    workers = np.repeat(np.arange(firms - 1), 4)
    firm = workers + np.tile([0, 0, 1, 1], firms - 1)
    residuals = np.repeat(rng.normal(size=len(firm) // 2), 2) * np.tile([1, -1], len(firm) // 2)
    values = residuals + rng.normal(size=firms)[workers] + rng.normal(size=firms).cumsum()[firm]
    return Absorbed({"worker": workers, "firm": firm}, None), values, residuals


@pytest.mark.parametrize("firms", [300, 20_000])
def test_a_long_chain_of_firms_is_solved(firms):
    effects, values, residuals = chain(firms)
    np.testing.assert_allclose(effects.within(values), residuals, atol=1e-7)


def test_a_solution_that_does_not_settle_is_refused(monkeypatch):
    monkeypatch.setattr(absorbed, "MOST_ENTRIES", 0)
    monkeypatch.setattr(absorbed, "MOST_OPERATIONS", 10**6)
    effects, values, _ = chain(3000)
    with pytest.raises(InputError, match="Too few rows link"):
        effects.within(values)


@pytest.mark.parametrize(
    ("units", "treated", "concerns"),
    [(10, 1, ["one_cluster"]), (50, 2, ["few_clusters"]), (4, 2, ["few_clusters"]), (50, 10, [])],
)
def test_an_estimate_that_rests_on_few_clusters_is_a_concern(units, treated, concerns):
    """Simulated, these intervals cover 53%, 67%, 91% and 93% of the time."""
    unit, year = np.divmod(np.arange(units * 10), 10)
    rows = {"unit": unit, "year": year, "policy": 1.0 * (unit < treated) * (year >= 5)}
    rows["y"] = np.random.default_rng(0).normal(size=len(unit))
    result = fitsheet.fit(rows, "y ~ policy | unit + year")
    assert (result.errors.reason, result.errors.concerns) == ("absorbed", concerns)
    assert (result.trust["effect"].status == "no") == bool(concerns)


@pytest.mark.parametrize(("square", "most", "fewest"), [(0, 1, 0), (0.6, 4, 4)])
def test_errors_that_drift_within_units_are_not_taken_for_a_curve(square, most, fewest):
    rng = np.random.default_rng(1)
    unit, year = np.divmod(np.arange(60 * 30), 30)
    curves = 0
    for _ in range(4):
        x, errors = rng.normal(size=(2, 60, 30)).cumsum(axis=2).reshape(2, -1) / 3
        rows = {"unit": unit, "year": year, "x": x, "y": x + square * x**2 + errors}
        curves += fitsheet.fit(rows, "y ~ x | unit + year").verdicts["linearity"].status != "ok"
    assert fewest <= curves <= most
