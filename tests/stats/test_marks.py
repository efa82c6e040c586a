"""Each coefficient's mark, the advice that follows from the effect's, and what is said of both."""

import re

import numpy as np
import pandas as pd
import pytest
from designs import DESIGNS, with_response
from pytest import approx
from scipy import special

import fitsheet
from fitsheet import InputError
from fitsheet import formatting as fmt
from fitsheet.describe.naming import Naming
from fitsheet.describe.text.allowances import allowances
from fitsheet.describe.text.data_used import missing_rows
from fitsheet.describe.text.next_steps import next_steps
from fitsheet.describe.text.trust import reliability, trust_reason, unused_column

N = 300


@pytest.fixture
def rng():
    return np.random.default_rng(11)


@pytest.fixture
def data(rng):
    """Independent predictors, a treatment, and errors that are not yet part of any response."""
    columns = {name: rng.normal(size=N) for name in ("x", "z", "e")}
    return pd.DataFrame(columns).assign(arm=np.tile(["a", "b"], N // 2))


def fit(data, formula, **options):
    return fitsheet.fit(data.drop(columns="e", errors="ignore"), formula, **options)


def marks(result):
    return result.tidy().set_index("term")["trust"].to_dict()


def steps(result):
    return next_steps(Naming(result), result, result)


def on_trust(result):
    return " ".join(reliability(Naming(result), result))


def test_clean_data_get_yes_with_what_that_supposes_and_no_advice(data):
    result = fit(data.eval("y = x + z + e"), "y ~ x + z")
    assert set(marks(result).values()) == {"yes"}
    assert steps(result) == []
    assert re.fullmatch(
        r"The checks found no reason to doubt [^.]*straight[^.]*independent\.", on_trust(result)
    )
    assert result.trust["at_the_edge"].status == "caution"
    assert "edge of the data" in trust_reason("mean_interval", result)


def test_two_groups_suppose_no_line(data):
    result = fit(data.eval("y = e"), "y ~ arm")
    assert result.trust["effect"].supposes == ["independent_rows"]
    assert "at_the_edge" not in result.trust


def test_a_controls_curve_condemns_only_what_it_moves(data):
    harmless = fit(data.eval("y = x + 0.5 * z**2 + e"), "y ~ x + z")
    assert (marks(harmless)["x"], marks(harmless)["z"]) == ("yes", "no")
    assert (harmless.trust["effect"].status, steps(harmless)) == ("yes", [])
    assert "This concerns z." in trust_reason("estimates", harmless)

    confounded = data.eval("x = x + 0.5 * z**2").eval("y = x + z**2 + e")
    moved = fit(confounded, "y ~ x + z")
    assert moved.trust["effect"].status == "no"
    assert "misses a curve in z" in on_trust(moved)
    assert fit(confounded, moved.remedy.formula).coefficients[1].estimate == approx(1, abs=0.15)


def test_the_mark_of_the_effect_follows_the_setting(data):
    assert fit(data.eval("y = x + z**2 + e"), "y ~ x + z", effect="z").trust["effect"].status == "no"


def test_a_lone_row_lowers_only_its_own_coefficient(data):
    data = data.eval("y = x + e").assign(g=["lone", *np.tile(["a", "b"], N)[1:N]])
    assert marks(fit(data, "y ~ x + g")) == {
        "(Intercept)": "yes",
        "x": "yes",
        "gb": "yes",
        "glone": "caution",
    }


def test_a_separated_level_condemns_only_its_own_coefficient(data, rng):
    g = np.where(np.arange(N) < 12, "rare", data["arm"])
    y = (rng.random(N) < special.expit(data["x"])) & (g != "rare")
    result = fit(data.assign(g=g, y=y), "y ~ x + g")
    assert [marks(result)[term] for term in ("x", "gb", "grare")] == ["yes", "yes", "no"]
    assert steps(result) == []


def test_a_wild_row_is_named_with_the_estimate_without_it(data):
    data = data.eval("y = x + e")
    data.loc[7, ["x", "y"]] = [6, -60]
    result = fit(data, "y ~ x")
    assert result.trust["effect"].status == "no"
    [step] = steps(result)
    assert "line 8" in step
    assert f"would be {np.polyfit(*data.drop(7)[['x', 'y']].T.to_numpy(), 1)[0]:.2f}" in step


@pytest.mark.parametrize(
    ("design", "status", "reason"),
    [
        ("8 clinics of 40, half treated, ICC 0.03", "yes", "clustered by clinic"),
        ("10 rows against 190, SDs 2 and 1", "yes", "robust"),
        ("1 treated clinic of 10, ICC 0.10", "no", "rests on a single clinic"),
    ],
)
def test_only_what_the_interval_does_not_allow_for_lowers_a_mark(rng, design, status, reason):
    result = fit(with_response(DESIGNS[design], rng), "y ~ x")
    assert result.trust["effect"].status == status
    assert reason in on_trust(result)
    assert len(re.findall(r"\.(?: |$)", on_trust(result))) <= 3


def test_a_pattern_in_the_files_order_calls_for_care_and_names_the_options(rng):
    x, errors = np.cumsum(rng.normal(size=(2, N)), axis=1)
    result = fit(pd.DataFrame({"x": x, "y": x + errors}), "y ~ x")
    assert result.trust["effect"].has("file_order")
    assert result.trust["effect"].status != "yes"


@pytest.fixture
def confounded(data, rng):
    is_old = rng.random(N) < np.where(data["arm"] == "b", 0.8, 0.2)
    return data[["arm"]].assign(age=np.where(is_old, "old", "young"), y=2 * is_old + data["e"])


def test_an_unused_column_is_only_noted(confounded):
    result = fit(confounded, "y ~ arm")
    assert result.trust == fit(confounded.drop(columns="age"), "y ~ arm").trust
    assert steps(result) == []
    design = np.column_stack([np.ones(N), confounded["arm"] == "b", confounded["age"] == "old"])
    adjusted = np.linalg.lstsq(design, confounded["y"])[0][1]
    assert result.sensitivity.adjusted == approx(adjusted)
    note = unused_column(Naming(result), result).replace("−", "-")
    quoted = re.search(r"Adjusting for age.* from (\S+) to about (\S+)\. ", note).groups()
    assert list(map(float, quoted)) == approx([result.coefficients[1].estimate, adjusted], abs=0.01)


def test_no_note_is_made_of_an_incomplete_column_or_in_a_trial(confounded):
    incomplete = confounded.assign(age=confounded["age"].mask(confounded.index < 3))
    for result in (fit(incomplete, "y ~ arm"), fit(confounded, "y ~ arm", design="randomised")):
        assert (result.sensitivity, result.omitted) == (None, [])


@pytest.mark.parametrize(
    ("response", "formula"),
    [
        ("exp(x + 0.3 * e)", "y ~ x + z"),
        ("sin(2 * x) + 0.3 * e", "y ~ x + arm"),
        ("x + 2 * x * (arm == 'b') + e", "y ~ arm + x"),
        ("x**2 + x * z + z**2 + e", "y ~ x:z + x + z"),
        ("1.0 * (3 * x + e > 2)", "y ~ x + z"),
    ],
)
def test_following_the_advice_ends_within_two_refits(data, response, formula):
    data = data.assign(y=data.eval(response, engine="python"))
    options = {}
    results = [fit(data, formula)]
    while advised := re.search(
        r"fit (.+?) with (--family (\w+)|effect set to (\S+))?", " ".join(steps(results[-1]))
    ):
        assert len(results) <= 2
        assert len(steps(results[-1])) <= 2
        formula = formula if advised[1] == "the same formula" else advised[1]
        options |= {key: value for key, value in (("family", advised[3]), ("effect", advised[4])) if value}
        results.append(fit(data, formula, **options))
    first, *_, last = results
    assert (last.n, last.effect_tests[0].predictors) == (first.n, first.effect_tests[0].predictors)
    assert not last.trust["effect"].has("linearity", "parallel", "pattern")


@pytest.mark.parametrize(
    ("lost_in_a", "lost_in_b", "status"),
    [(3, 3, "yes"), (28, 29, "yes"), (30, 30, "caution"), (3, 27, "caution")],
)
def test_many_or_unevenly_missing_rows_call_for_care(data, lost_in_a, lost_in_b, status):
    is_lost = data.index // 2 < np.where(data["arm"] == "a", lost_in_a, lost_in_b)
    result = fit(data.assign(y=data["e"].mask(is_lost)), "y ~ arm + x")
    assert result.trust["effect"].status == status
    assert ("no reason to doubt" in on_trust(result)) == (status == "yes")
    text = " ".join(missing_rows(Naming(result))).replace(fmt.NO_BREAK, " ")
    lost = lost_in_a + lost_in_b
    assert f"Of 300 rows, {lost} ({lost / N:.0%}) were left out because y is missing" in text
    assert re.search(rf"{lost_in_a} of 150 \S+ for arm = a and {lost_in_b} of 150 \S+ for arm = b", text)


def test_missing_rows_are_counted_by_column_among_those_that_meet_the_condition(data):
    data = data.assign(y=data["e"].mask(data.index < 10), z=data["z"].mask(data.index >= N - 4))
    result = fit(data, "y ~ x + z", where='arm == "a"')
    assert missing_rows(Naming(result)) == [
        "Of 150 rows, 7 (5%) were left out because values are missing: y in 5 and z in 2."
    ]
    assert missing_rows(Naming(fit(data, "x ~ arm"))) == []


@pytest.mark.parametrize(
    ("formula", "options", "where_to_turn"),
    [
        ("Surv(y, k) ~ x", {}, "coxph"),
        ("y ~ x", {"family": "cox"}, "coxph"),
        ("k ~ x + strata(arm)", {}, "clogit"),
        ("y ~ k | x ~ z", {}, "ivreg"),
        ("y ~ x | z", {}, "ivreg"),
        ("y ~ x + k | arm + k", {}, "ivreg"),
        ("y ~ x + k | . - x + z", {}, "ivreg"),
        ("y ~ x", {"instruments": "z"}, "ivreg"),
    ],
)
def test_a_model_that_is_out_of_scope_says_where_to_turn(data, formula, options, where_to_turn):
    with pytest.raises(InputError, match=where_to_turn):
        fit(data.assign(y=data["e"], k=data.index % 3), formula, **options)


def test_an_instrument_with_two_values_is_not_quietly_absorbed(data):
    result = fit(data.assign(y=data["e"]), "y ~ x | arm")
    assert result.trust["effect"].status == "no"
    assert "no models with instruments" in on_trust(result)


def test_a_failed_check_that_spares_the_effect_is_accounted_for(data):
    fan = fit(data.assign(y=data["x"] + np.exp(data["x"] / 2) * data["e"]), "y ~ x")
    assert (fan.verdicts["variance"].status, fan.trust["effect"].status) == ("violated", "yes")
    assert "The intervals allow for the uneven spread." in allowances(Naming(fan), fan)
    curved = fit(data.assign(y=data["x"] ** 2 + data["e"]), "y ~ x")
    assert "lack of fit" not in " ".join(allowances(Naming(curved), curved))
    clean = fit(data.assign(y=data["x"] + data["e"]), "y ~ x")
    assert allowances(Naming(clean), clean) == []


def test_few_absorbed_clusters_are_told_how_to_get_an_interval_that_holds(rng):
    unit, year = np.divmod(np.arange(100), 20)
    data = pd.DataFrame({"unit": unit, "year": year, "x": rng.normal(size=100), "y": rng.normal(size=100)})
    absorbed = fit(data, "y ~ x | unit + year")
    assert absorbed.trust["effect"].because == ["few_clusters"]
    [factors] = re.findall(r"add (.*) to the predictors .* set cluster to unit\.", " ".join(steps(absorbed)))
    assert fit(data, f"y ~ x + {factors}", cluster="unit").trust["effect"].status == "yes"


def test_no_spline_is_advised_that_would_trace_groups_that_the_model_omits(data):
    group = np.arange(N) % 3
    x = data["x"] + 3 * group
    mixed = data.assign(x=x, y=x + np.array([0, 8, -8])[group] + data["e"])
    assert "ns(" in " ".join(steps(fit(mixed, "y ~ x")))
    assert "ns(" not in " ".join(steps(fit(mixed.assign(kind=np.array(list("pqr"))[group]), "y ~ x")))
