"""Which errors lead, and why: by the design of the data, in whatever order they come."""

import numpy as np
import pandas as pd
import pytest
from calibration import SCENARIOS, fitted, line
from designs import DESIGNS, labels, shared, with_response
from pytest import approx
from scipy import stats

import fitsheet
from fitsheet.describe.naming import Naming
from fitsheet.describe.text.dependence import choice_of_errors
from fitsheet.errors import InputError
from fitsheet.stats.descriptive.sampling import sample_rows
from fitsheet.stats.diagnostics.assessment import assess


@pytest.fixture
def rng():
    return np.random.default_rng(11)


def study(start, rng):
    """The data and the formula of the first design whose name starts so."""
    design = next(design for name, design in DESIGNS.items() if name.startswith(start))
    return with_response(design, rng), design.formula


def choice(data, formula="y ~ x", **options):
    return assess(fitted(data, formula, **options)).errors


def said(result):
    return choice_of_errors(Naming(result), result)


@pytest.mark.parametrize(
    ("start", "reason", "clusters"),
    [
        ("4 clinics", "fixed_predictor", {"clinic": 4}),
        ("The same, as codes", "fixed_predictor", {"q": 10}),
        ("8 clinics of 40, with 10 ids missing", "fixed_predictor", {"clinic": 18}),
        ("60 units of 2 rows", "fixed_predictor", {"q": 60}),
        ("Difference in differences", "panel", {"state": 30}),
        ("Difference in differences, absorbed", "absorbed", {"state": 30}),
        ("20 subjects × 6 items", "crossed", {"item": 6, "subject": 20}),
        ("20 subjects with their own slopes", "repeated", {"subject": 20}),
        ("The same at fixed doses", "repeated", {"q": 20}),
        ("10 rows against 190", "group_sizes", {}),
        ("Lognormal x", "leverage", {}),
    ],
)
def test_the_design_decides_even_when_the_errors_are_independent_and_even(rng, start, reason, clusters):
    data, formula = study(start, rng)
    errors = choice(data.assign(y=rng.permutation(np.linspace(0, 1, len(data)))), formula)
    assert (errors.reason, errors.concerns) == (reason, [])
    assert {way.column: way.count for way in errors.clusters} == clusters


@pytest.mark.parametrize(("smaller", "reason"), [(40, "default"), (39, "group_sizes")])
def test_groups_are_unequal_past_two_to_one(smaller, reason):
    x = np.repeat([1, 0], [smaller, 80])
    assert choice(line(x, np.resize([-1, 1, -2, 2], len(x)))).reason == reason


def test_unequal_groups_get_welchs_standard_error(rng):
    data, formula = study("10 rows against 190", rng)
    welch = stats.ttest_ind(data["y"][:10], data["y"][10:], equal_var=False)
    result = fitsheet.fit(data, formula)
    assert result.tidy()["statistic"][1] == approx(welch.statistic)
    even = fitsheet.fit(data.assign(y=np.resize([-1, 1, -2, 2, 0], 200)), formula)
    assert said(even).endswith("(HC2) standard errors, because the groups of x are unequal in size.")


def test_clinics_get_no_less_than_the_t_interval_of_their_means(rng):
    for _ in range(10):
        data, formula = study("4 clinics", rng)
        means = data.groupby("clinic")["y"].mean()
        exact = np.ptp(stats.ttest_ind(means[:2], means[2:]).confidence_interval()) / 2
        [margin] = fitted(data, formula).covariances["clustered"].margins(np.array([[0, 1]]), 0.95)
        assert margin >= exact * (1 - 1e-9)


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_a_guess_never_narrows_an_interval_but_a_declaration_may(rng, family):
    unit, time = np.divmod(np.arange(120), 6)
    data = pd.DataFrame({"x": time, "q": unit, "y": rng.poisson(20 + 3 * rng.permutation(20)[unit] + time)})
    contrasts = np.vstack([np.eye(2), rng.normal(size=(20, 2))])

    def margins(level, **options):
        model = fitted(data, family=family, **options)
        return model.covariances[assess(model).leading].margins(contrasts, level)

    for level in (0.5, 0.99):
        guessed = margins(level)
        alone = margins(level, cluster="none")
        declared = margins(level, cluster="q")
        assert np.all(guessed >= np.maximum(alone, declared) * (1 - 1e-12))
        assert declared[1] < alone[1]
        slope = fitsheet.fit(data, "y ~ x", family=family, level=level).tidy().iloc[1]
        assert slope.upper - slope.estimate == approx(guessed[1])


@pytest.mark.parametrize("start", ["1 treated clinic", "Difference in differences, 1 treated"])
def test_one_treated_cluster_is_a_concern_for_its_coefficient_alone(rng, start):
    data, formula = study(start, rng)
    errors = choice(data.assign(z=rng.normal(size=len(data))), f"{formula} + z")
    assert (errors.concerns, errors.one_cluster_terms) == (["one_cluster"], ["x"])


def test_measures_and_recodings_are_no_units(rng):
    age = rng.integers(18, 40, 600) + rng.integers(0, 20, 600)
    region = rng.choice(["north", "south", "east", "west"], 600, p=[0.4, 0.3, 0.2, 0.1])
    a, b = rng.integers(2, size=(2, 600))
    noise = rng.normal(size=600)
    score = rng.normal(size=600)
    grade = labels(pd.qcut(score, 20, labels=False), "G")
    cases = {
        "a band of a measure": (line(1.0 * (age > 35), noise, age=age), "y ~ x"),
        "an omitted measure": (line(score, np.sin(age) + noise, age=age), "y ~ x"),
        "a dummy for a region": (line(1.0 * (region == "south"), noise, region=region), "y ~ x"),
        "the cells of the model": (line(a, noise, b=b, cell=np.array(list("pqrs"))[2 * a + b]), "y ~ x + b"),
        "bands of the response": (line(a / 99, score, grade=grade), "y ~ x"),
        "idle labels": (line(score, noise, site=rng.integers(12, size=600)), "y ~ x"),
    }
    assert [name for name, case in cases.items() if choice(*case).clusters] == []


def test_labels_whose_rows_are_alike_are_clusters(rng):
    team = rng.integers(25, size=400)
    errors = choice(line(rng.normal(size=400), shared(rng, team, 0.3), q=team))
    assert (errors.reason, errors.is_guess) == ("alike", True)


def test_the_files_order_warns_and_chooses_nothing(rng):
    data = SCENARIOS["AR(0.7) in file order"](rng, 200)
    in_order = assess(fitted(data))
    shuffled = assess(fitted(data.sample(frac=1, random_state=1)))
    assert (in_order.errors.concerns, shuffled.errors.concerns) == (["file_order"], [])
    assert in_order.leading == shuffled.leading
    assert choice(data, cluster="none").concerns == []
    declared = choice(data.assign(step=range(200)), order="step")
    assert (declared.reason, declared.is_guess) == ("series", False)


def test_the_order_of_rows_and_columns_changes_nothing(rng):
    unit = np.arange(240) // 6
    data = pd.DataFrame({"x": unit % 4, "p": unit, "q": 100 - unit, "y": rng.poisson(5 + unit % 4, 240)})
    first = fitsheet.fit(data, "y ~ x")
    second = fitsheet.fit(data.sample(frac=1, random_state=2).iloc[:, ::-1], "y ~ x")
    assert first.errors == second.errors
    assert first.adaptive_coverage == second.adaptive_coverage
    pd.testing.assert_frame_equal(first.tidy(), second.tidy())
    pd.testing.assert_frame_equal(first.predict(data), second.predict(data))


def test_a_sample_has_the_same_rows_in_any_order_and_in_due_proportion(rng):
    data = pd.DataFrame({"x": np.arange(1000) % 2, "y": 1.0 * (np.arange(1000) < 200)})
    for rows in (data, data.sample(frac=1, random_state=3)):
        frame = fitted(rows).fit.design.frame
        sample = frame.data.iloc[sample_rows(frame, 100)]
        assert sample.groupby(["y", "x"]).size().tolist() == [40, 40, 10, 10]


def test_a_guess_is_stated_as_one_and_its_option_settles_it(rng):
    data, formula = study("4 clinics", rng)
    guess = said(fitsheet.fit(data, formula))
    assert "by clinic (4 clusters), because x is constant within each clinic. That is a guess" in guess
    assert "set cluster to clinic to confirm it" in guess
    assert (
        said(fitsheet.fit(data, formula, cluster="clinic"))
        == "The intervals are clustered by clinic (4 clusters)."
    )

    data, formula = study("20 subjects × 6 items", rng)
    assert "set cluster to [item, subject]" in said(fitsheet.fit(data, formula))
    settled = choice(data, formula, cluster=["item", "subject"])
    assert (settled.reason, settled.is_guess, len(settled.clusters)) == ("declared", False, 2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cluster": ["item", "subject", "z"]}, "at most two"),
        ({"cluster": ["item", "none"]}, "cannot go with a column"),
        ({"cluster": ["item", "Item"]}, "listed twice"),
        ({"cluster": ["item", "person"]}, "no column 'person'"),
        ({"cluster": ["item", "subject"], "sampling_weights": "z^2"}, "one unit that was sampled"),
    ],
)
def test_clusters_that_cannot_be_honoured_are_refused(rng, options, message):
    data, formula = study("20 subjects × 6 items", rng)
    with pytest.raises(InputError, match=message):
        fitsheet.fit(data, formula, **options)


@pytest.mark.parametrize("sd", [1, 2])
def test_a_small_group_gets_a_prediction_interval_as_wide_as_its_own_spread(rng, sd):
    group = 1.0 * (np.arange(4000) < 400)
    data = line(rng.uniform(1, 10, 4000), np.where(group, sd, 1) * rng.normal(size=4000), g=group)
    [new] = fitsheet.fit(data, "y ~ x + g").predict({"x": [5], "g": [1]}).itertuples()
    assert new.pi_upper - new.pi_lower == approx(2 * 1.96 * sd, rel=0.15)


def test_a_guess_does_not_narrow_the_intervals_for_pairs(rng):
    unit, group = np.divmod(np.arange(160), 4)
    y = rng.normal(size=40)[unit] + (1 + 3 * (group == 3)) * rng.normal(size=160)
    data = {"g": labels(group, "G"), "subject": unit, "y": y}
    guessed = fitsheet.fit(data, "y ~ g")
    alone = fitsheet.fit(data, "y ~ g", cluster="none")
    assert (guessed.leading, alone.leading) == ("clustered", "hc2")
    assert np.all(guessed.pairs("g")["upper"] >= alone.pairs("g")["upper"] - 1e-9)


def test_ids_with_a_slight_trend_are_still_units(rng):
    unit = np.repeat(np.arange(150), 12)
    errors = shared(rng, unit, 0.2) + 0.2 * (unit - 75) / 43
    assert choice(line(rng.normal(size=1800), errors, q=unit)).reason == "alike"


def test_a_distance_that_defines_a_group_is_no_unit(rng):
    distance = 100 * rng.integers(50, 400, 320)
    assert choice(line(1.0 * (distance < 16_000), rng.normal(size=320), q=distance)).clusters == []


@pytest.mark.parametrize(("treated", "concerns"), [(1, ["one_cluster"]), (15, [])])
def test_units_that_a_condition_picks_out_are_a_panel(rng, treated, concerns):
    data, _ = study("The same, sorted by state", rng)
    data = data.assign(state=labels(data["state"].to_numpy(), "S")).drop(columns="x")
    states = ", ".join(f'"S{number}"' for number in range(treated))
    errors = choice(data, f"y ~ I(state %in% c({states})) * I(year > 2005)")
    assert ([way.column for way in errors.clusters], errors.concerns) == (["state"], concerns)


def test_the_groups_that_are_compared_are_not_their_own_clusters(rng):
    variety, strip = np.divmod(np.arange(48), 4)
    data = line(
        rng.normal(size=48), rng.normal(size=48), variety=labels(variety, "V"), strip=labels(strip, "S")
    )
    assert choice(data, "y ~ variety + strip").clusters == []
    assert [way.column for way in choice(data, "y ~ x + variety").clusters] == ["variety"]
