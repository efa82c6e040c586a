"""Which effect a finding tells, for each shape of effect, and how it words the design and the controls."""

import numpy as np
import pandas as pd
import pytest
from describe.claims import IS_B, THREE_GROUPS, TWO_GROUPS, Generalised, Linear, N, Text, X, Z, noise, render
from scipy import special, stats

import fitsheet
from fitsheet.describe.naming import Naming
from fitsheet.describe.tables.coefficients import with_ratios
from fitsheet.describe.text.findings import findings
from fitsheet.stats.inference import marginal, points

both_signs = pytest.mark.parametrize("sign", [1, -1])
AFTER = 1.0 * (np.arange(N) >= N / 2)
SIX_GROUPS = np.resize(list("abcdef"), N)


def finding(data, formula, **options):
    result = fitsheet.fit(data, formula, **{"cluster": "none", "level": 0.9} | options)
    sentences = findings(Naming(result), result)
    assert 2 <= len(sentences) <= 3
    return Text(" ".join(" ".join(sentences).split()))


def weak_and_strong(sign=1):
    return {"x": X, "z": Z, "y": 40 + 0.02 * sign * X - 9 * sign * Z + noise(X, Z)}


@both_signs
def test_the_first_term_leads_however_strong_a_control_is(sign):
    data = weak_and_strong(sign)
    text = finding(data, "y ~ x + z")
    assert text.quotes("1 in x … is # (90% interval: # to #") == [
        *Linear(data["y"], X, Z).interval([0, 1, 0])
    ]
    assert text.says("an association, adjusted for z,")
    assert not text.says("in z")


@both_signs
def test_the_named_effects_lead_in_the_order_in_which_they_are_named(sign):
    assert finding(weak_and_strong(sign), "y ~ x + z", effect="z").quotes("in z … is #") == [-9 * sign]
    both = finding(weak_and_strong(sign), "y ~ x + z", effect=["z", "x"])
    assert both.startswith("For each increase of 1 in z")
    assert both.quotes("in x … is #") == [0.02 * sign]
    assert both.says("adjusted for each other")


@pytest.mark.parametrize(("design", "is_causal"), [("randomised", True), ("observational", False)])
def test_only_a_randomised_design_speaks_of_an_effect(design, is_causal):
    text = finding({"g": TWO_GROUPS, "y": 20 - 3 * IS_B + noise(IS_B)}, "y ~ g", design=design)
    assert ("effect" in text) == is_causal
    assert text.count("association") == (not is_causal)
    assert text.quotes("g = b compared with a … is #") == [-3]
    assert text.quotes("mean is # against #") == [17, 20]


@both_signs
def test_a_few_groups_are_each_compared_with_the_baseline(sign):
    indicators = [1.0 * (level == THREE_GROUPS) for level in "bc"]
    y = 20 + sign * (0.5 * indicators[0] - 0.2 * indicators[1]) + np.repeat(noise(X[:20]), 3)
    text = finding({"g": THREE_GROUPS, "y": y}, "y ~ g")
    assert text.quotes("compared with g = a … is # … for b and # … for c") == [0.5 * sign, -0.2 * sign]
    assert text.quotes("among the 3 groups gives p = #") == [Linear(y, *indicators).f_test(Linear(y))[1]]


@pytest.mark.parametrize(("sign", "lowest", "highest"), [(1, "e", "c"), (-1, "c", "e")])
def test_many_groups_have_a_range_with_tukeys_interval(sign, lowest, highest):
    indicators = [1.0 * (level == SIX_GROUPS) for level in "bcdef"]
    y = 20 + sign * np.dot([1, 4, 0, -3, 2], indicators) + noise(*indicators)
    model = Linear(y, *indicators)
    margin = stats.studentized_range.ppf(0.9, 6, model.df) * model.sigma / np.sqrt(10)
    claim = f"lowest group of g, {lowest}, to the highest, {highest} … is # … 15 comparisons: # to #"
    assert finding({"g": SIX_GROUPS, "y": y}, "y ~ g").quotes(claim) == [7, 7 - margin, 7 + margin]


def two_by_two(interaction):
    logs = 2 + 0.3 * IS_B + 0.1 * AFTER + interaction * IS_B * AFTER + noise(IS_B, AFTER, IS_B * AFTER) / 9
    return {"treated": IS_B, "after": AFTER, "y": np.exp(logs)}


@both_signs
def test_a_two_by_two_leads_with_its_difference_in_differences(sign):
    text = finding(two_by_two(0.19 * sign), "log(y) ~ after * treated")
    claim = "difference in differences in y is #% … or # on the log scale"
    assert text.quotes(claim) == [100 * np.expm1(0.19 * sign), 0.19 * sign]
    assert text.index("differences") < text.index("at treated")
    in_each = 100 * np.expm1([0.1, 0.1 + 0.19 * sign])
    assert text.quotes("is #% … at treated = 0 and #% … at treated = 1") == [*in_each]


def test_a_trial_gives_its_effect_in_each_group_first():
    text = finding(two_by_two(-0.19), "log(y) ~ treated * after", design="randomised")
    assert text.startswith("For treated = 1 compared with 0, the effect on y")
    assert text.quotes("second relative to the first, is #%") == [100 * np.expm1(-0.19)]


@both_signs
def test_absorbed_effects_leave_the_interaction_and_are_named(sign):
    data = two_by_two(0.19 * sign) | {"unit": np.arange(N) % 10, "year": np.arange(N) // 10}
    text = finding(data, "log(y) ~ treated:after | unit + year")
    assert text.quotes("or # on the log scale") == [0.19 * sign]
    assert text.says("adjusted for the fixed effects of unit and year")


@both_signs
def test_a_named_interaction_of_a_slope_and_a_group(sign):
    y = 40 + 1.7 * X + sign * 0.6 * X * IS_B + noise(X, IS_B, X * IS_B)
    text = finding({"x": X, "g": TWO_GROUPS, "y": y}, "y ~ g * x", effect="g:x")
    assert text.quotes("x (per unit) by g (b vs a), the difference in slopes … is #") == [0.6 * sign]
    assert text.quotes("is # … at g = a and # … at g = b") == [1.7, 1.7 + 0.6 * sign]


@both_signs
def test_a_gap_that_depends_on_a_number_is_given_at_two_of_its_values(sign):
    y = 40 + sign * (X - 4) * IS_B + noise(X, IS_B, X * IS_B)
    text = finding({"x": X, "g": TWO_GROUPS, "y": y}, "y ~ g * x")
    first, low, second, high = text.quotes("is # … at x = # and # … at x = #")
    low, high = float(low), float(high)
    assert [first, second] == [sign * (low - 4), sign * (high - 4)]
    assert text.quotes("second less the first, is #") == [sign * (high - low)]


def test_a_long_series_has_its_slope_per_year():
    days = 40 * np.arange(N)
    data = {"day": np.datetime64("2010-03-01") + days, "y": 40 - 2 * days / 365.25 + noise(days)}
    assert finding(data, "y ~ day").quotes("1 year in day … is #") == [-2]


def schools():
    teachers = np.geomspace(5, 900, N)
    ratio = 14 + X
    y = 600 - 2 * ratio + 3 * Z + noise(ratio, Z, ratio * Z)
    return {"students": ratio * teachers, "teachers": teachers, "z": Z, "y": y}


def test_a_ratio_is_one_predictor_and_every_default_point_could_occur():
    assert finding(schools(), "y ~ I(students/teachers) + z").quotes("1 in students/teachers … is #") == [-2]
    result = fitsheet.fit(schools(), "y ~ I(students/teachers) * z", cluster="none")
    assert {effect.predictor for effect in result.effects} == {"students/teachers", "z"}
    ratios = [point.at["students"] / point.at["teachers"] for point in result.predictions]
    assert ratios == pytest.approx(14 + np.quantile(X, [0.1, 0.5, 0.9], method="inverted_cdf"))
    assert [point.derived["students/teachers"] for point in result.predictions] == pytest.approx(ratios)


def test_a_ratio_is_drawn_as_one_axis_and_predicted_from_its_columns(build):
    template = "{{ m.table('predictions') }}\n\n{{ m.code('fit', 'predict') }}\n\n{{ m.figure('scatter') }}"
    at = {"students": 400, "teachers": 20}
    data = schools()
    page = render(build, template, "y ~ I(students/teachers)", data, predict=[at], cluster="none")
    [panel] = page.panels
    assert panel.x_label == "students/teachers"
    assert panel.lines[0][0][[0, -1]] == pytest.approx([15, 24])
    expected = Linear(data["y"], 14 + X).interval([1, 20])[0]
    assert page.tables[0].row("students = 400 and teachers = 20, so students/teachers = 20", "Mean") == [
        expected
    ]


@both_signs
def test_a_condition_is_two_groups(sign):
    data = {"x": X, "y": 20 + 3 * sign * (X > 4) + noise(X > 4)}
    assert finding(data, "y ~ I(x > 4)").quotes("with x > 4 compared with the rest … is #") == [3 * sign]


def test_no_curve_is_drawn_between_0_and_1(build):
    data = {"smoke": IS_B, "low": 1 * (np.arange(N) // 2 < np.where(IS_B, 18, 6))}
    [panel] = render(build, "{{ m.figure('scatter') }}", "low ~ smoke", data, family="binomial").panels
    assert list(panel.x_ticks) == ["0", "1"]
    assert panel.lines[0][1] == pytest.approx([0.2, 0.2, 0.6, 0.6])


def test_a_step_is_a_small_part_of_the_data():
    size = X / 7
    is_dear = special.expit(9 * (size - 0.8)) > np.random.default_rng(0).random(N)
    assert finding({"size": size, "dear": is_dear}, "dear ~ size").says("increase of 0.1 in size")


@both_signs
def test_a_ratio_too_extreme_for_one_unit_is_tabulated_for_a_smaller_step(sign):
    size = X / 100
    eggs = stats.poisson.ppf(np.resize([0.2, 0.5, 0.8], N), np.exp(3 + 20 * sign * size))
    result = fitsheet.fit({"size": size, "eggs": eggs}, "eggs ~ size", family="poisson")
    table = with_ratios(Naming(result), result, "classical")
    ratios = np.exp(Generalised("poisson", eggs, size).interval([0, 0.01], 0.95))
    assert Text(table.note).quotes("For 0.01, the rate ratio is # (# to #)") == [*ratios]
    assert table.rows[1][-3:] == ["–"] * 3


@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_a_difference_and_its_ratio_agree_just_inside_and_outside_the_limit(family):
    data = {"x": X, "z": Z, "y": 1 * (special.expit(0.3 * X + Z - 9) > np.random.default_rng(3).random(N))}
    p = fitsheet.fit(data, "y ~ x + z", family=family).coefficients[1].p
    for level, holds_none in ((1 - 0.99 * p, True), (1 - 1.01 * p, False)):
        [effect] = fitsheet.fit(data, "y ~ x + z", family=family, level=round(level, 6)).leading_effects
        key = str(round(level, 6))
        assert (effect.ci[key].lower < 1 < effect.ci[key].upper) == holds_none
        assert (effect.absolute.ci[key].lower < 0 < effect.absolute.ci[key].upper) == holds_none


def test_pairs_are_compared_for_the_effect_and_not_for_a_control():
    data = {"g": THREE_GROUPS, "h": np.repeat(list("wxyz"), N // 4), "y": X}
    groups = fitsheet.fit(data, "y ~ g + h", effect="h", cluster="none").groups
    assert [(grouping.predictors, len(grouping.pairs)) for grouping in groups] == [(["h"], 6), (["g"], 0)]


def test_samples_of_many_rows_do_not_depend_on_their_order(monkeypatch):
    monkeypatch.setattr(marginal, "FEWEST_ROWS", 10)
    monkeypatch.setattr(marginal, "MOST_ROWS", 10)
    monkeypatch.setattr(points, "QUANTILE_ROWS", 10)
    data = pd.DataFrame({"x": X, "z": Z, "y": stats.poisson.ppf(np.resize([0.2, 0.5, 0.8], N), X + Z)})
    for formula in ("y ~ x + z", "y ~ poly(x, 2) + z"):
        in_order, shuffled = (
            finding(rows, formula, family="poisson") for rows in (data, data.sample(frac=1, random_state=0))
        )
        assert in_order == shuffled


@pytest.mark.parametrize(("slope", "amount"), [(-1.7, "−$1.70"), (1.7, "+$1.70")])
def test_a_sign_goes_before_the_currency(build, slope, amount):
    data = {"x": X, "y": 41.3 + slope * X + noise(X)}
    blank = "{{ numeric('Slope', m.slope.estimate, unit='$', decimals=2) }}"
    template = "{{ m.say('finding') }}\n\n{% question %}\n" + blank + "\n{% endquestion %}"
    page = render(build, template, "y ~ x", data, {"y": {"unit": "$"}})
    assert f"is {amount} (" in page
    assert f"Slope: {amount.removeprefix('+')}" in page


@both_signs
def test_a_threshold_has_its_jump_however_it_is_written(sign):
    x = X - 5
    is_above = 1.0 * (x > 0)
    y = 20 + x + is_above * (3 * sign + x) + noise(x, is_above, x * is_above)
    data = {"x": x, "above": is_above, "y": y}
    assert finding(data, "y ~ I(x <= 0) * x").quotes("x just above 0 … is #") == [3 * sign]
    assert finding(data, "y ~ above * x").quotes("above = 1 compared with 0 … is # … at x = 0") == [3 * sign]


def test_effects_that_are_compared_on_a_root_scale_stay_on_it():
    roots = 5 + IS_B + 0.5 * IS_B * AFTER + noise(IS_B, AFTER, IS_B * AFTER) / 9
    text = finding({"g": IS_B, "after": AFTER, "y": roots**2}, "sqrt(y) ~ g * after", design="randomised")
    assert text.quotes("mean sqrt(y) is # … at after = 0 and # … at after = 1") == [1, 1.5]
    assert text.quotes("second less the first, is #") == [0.5]


@pytest.mark.parametrize(("gap", "is_small"), [(4, True), (0, False)])
def test_outer_groups_are_compared_and_nested_ones_are_tested(gap, is_small):
    y = 40 + 9 * AFTER + gap * IS_B + noise(AFTER, IS_B, AFTER * IS_B)
    text = finding({"h": np.where(AFTER, "south", "north"), "g": TWO_GROUPS, "y": y}, "y ~ h / g")
    assert text.quotes("south compared with north … is #") == [9]
    assert text.says("groups of g within each h gives p < 0.0001") == is_small
