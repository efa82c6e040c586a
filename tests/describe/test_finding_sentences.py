"""What a linear model is said to have found: its direction, size, unit and level."""

import numpy as np
import pytest
from describe.claims import (
    HIGHER_OR_LOWER,
    IS_B,
    TWO_GROUPS,
    Linear,
    N,
    Text,
    X,
    Z,
    line_with_p,
    noise,
    render,
    say,
    shuffled,
    sizes,
    straight_line,
    tabulate,
    two_lines,
    two_lines_with_p,
)
from stats.derivations import Hc2, with_intercept

import fitsheet

both_ways = pytest.mark.parametrize(("sign", "word"), HIGHER_OR_LOWER)


@both_ways
def test_a_slope_is_in_the_units_of_y_for_one_unit_of_x(build, sign, word):
    data = straight_line(1.7 * sign)
    line = Linear(data["y"], X)
    page = render(build, say("finding", "explained"), "y ~ x", data)
    claim = f"weight is higher by 1 g, length … # cm {word} … 90% interval: # cm to # cm"
    assert page.quotes(claim) == sizes(line.interval([0, 1]))
    assert page.quotes("#% of the variation in length") == [100 * line.r_squared]
    assert page.quotes("standard deviation is # cm") == [line.sigma]
    slope = render(build, say("slope"), "y ~ x", data)
    assert slope.quotes(f"weight is higher by 1 g, length … # cm {word}") == [1.7]


@pytest.mark.parametrize(("options", "level"), [({}, 0.95), ({"level": 0.99}, 0.99)])
def test_a_printed_fit_has_the_level_that_was_asked_for(options, level):
    data = straight_line(-1.7)
    text = Text(" ".join(str(fitsheet.fit(data, "y ~ x", **options)).split()))
    interval = Linear(data["y"], X).interval([0, 1], level)
    assert text.quotes(f"# lower … {level:.0%} interval: # to #") == sizes(interval)
    assert text.says(f"Lower {level:.0%} Upper {level:.0%}")


@both_ways
def test_an_interval_that_holds_zero_gives_each_limit_its_direction(build, sign, word):
    data = line_with_p(0.5, sign)
    estimate, lower, upper = Linear(data["y"], X).interval([0, 1])
    page = render(build, say("finding"), "y ~ x", data)
    assert page.quotes(f"# cm {word} … # cm lower to # cm higher") == [abs(estimate), -lower, upper]


@pytest.mark.parametrize(("p", "is_clear"), [(0.09, True), (0.11, False)])
def test_a_link_is_clear_when_its_90_percent_interval_leaves_out_zero(build, p, is_clear):
    page = render(build, say("finding"), "y ~ x", line_with_p(p))
    assert page.says("no clear link between length and weight") != is_clear


@pytest.mark.parametrize(("strong", "idle"), [("weight", "age"), ("age", "weight")])
def test_only_the_idle_predictor_is_called_unclear(build, strong, idle):
    y = 41.3 + 1.7 * {"weight": X, "age": Z}[strong] + noise(X, Z)
    page = render(build, say("finding"), "y ~ x + z", {"x": X, "z": Z, "y": y})
    assert page.quotes(f"{strong} is higher by 1 … # cm higher") == [1.7]
    assert page.says(f"no clear link … {idle}")
    assert not page.says(f"no clear link … {strong}")


@pytest.mark.parametrize(("p", "is_doubted"), [(0.02, False), (0.03, True)])
def test_a_link_among_four_could_be_chance_unless_p_is_under_a_quarter_of_the_limit(build, p, is_doubted):
    others = {name: shuffled(Z, seed) for seed, name in enumerate("uvw", start=10)}
    errors = noise(X, *others.values())
    flat = Linear(errors, X, *others.values())
    slope = flat.distribution.isf(p / 2) * flat.se([0, 1, 0, 0, 0])
    page = render(build, say("finding"), "y ~ x + u + v + w", {"x": X, **others, "y": slope * X + errors})
    assert page.says("weight could be chance … 4 predictors") == is_doubted


@pytest.mark.parametrize(("scale", "step"), [(100, "100"), (0.01, "0.01")])
def test_the_difference_is_for_the_step_that_is_named(build, scale, step):
    data = {**straight_line(1.7), "x": scale * X}
    page = render(build, say("finding") + tabulate("effects"), "y ~ x", data)
    assert page.quotes(f"higher by {step} g … # cm higher") == [1.7]
    assert page.tables[0].row(f"weight + {step} g", "Difference") == [1.7]


@both_ways
def test_differences_between_percentages_are_in_points(build, sign, word):
    columns = {"x": {"unit": "%"}, "y": {"unit": "%"}}
    for topic in ("finding", "slope"):
        page = render(build, say(topic), "y ~ x", straight_line(1.7 * sign), columns)
        assert page.quotes(f"higher by 1 percentage point … # percentage points {word}") == [1.7]


@both_ways
def test_a_slope_in_time_is_for_a_later_day(build, sign, word):
    days = np.arange(N)
    data = {"day": np.datetime64("2024-03-01") + days, "y": 41.3 + 0.3 * sign * days + noise(days)}
    page = render(build, say("finding", "slope", "equation"), "y ~ day", data)
    assert page.quotes(f"1 day later … # cm {word}") == [0.3]
    assert page.count("1 day later") == 2
    assert page.says("per day since 2024-03-01")


@both_ways
def test_a_group_is_compared_with_the_baseline(build, sign, word):
    data = two_lines(gap=5.2 * sign, slope_gap=0)
    page = render(build, say("finding", "equation") + tabulate("effects"), "y ~ x + g", data)
    interval = Linear(data["y"], X, IS_B).interval([0, 0, 1])
    assert page.quotes(f"diet is b rather than a … # cm {word} … # cm to # cm") == sizes(interval)
    assert page.says("baseline is diet = a")
    [effects] = page.tables
    assert effects.row("diet: b vs a", "Difference", "Lower", "Upper") == [*interval]
    assert effects.caption.says("mean length (cm) … 90% intervals")


def test_another_baseline_turns_the_comparison_round(build):
    data = {"g": TWO_GROUPS, "y": 41.3 + 5.2 * IS_B + noise(IS_B)}
    page = render(build, say("finding", "equation"), "y ~ relevel(g, ref = 'b')", data)
    assert page.quotes("a rather than b … # cm lower") == [5.2]
    assert page.says("baseline is … b")


def test_a_predictor_of_zeros_and_ones_goes_from_zero_to_one(build):
    page = render(build, say("slope"), "y ~ fed", {"fed": IS_B, "y": 41.3 - 5.2 * IS_B + noise(IS_B)})
    assert page.quotes("fed is 1 rather than 0 … # cm lower") == [5.2]


def test_each_slope_of_an_interaction_goes_with_its_own_group(build):
    page = render(build, say("finding") + tabulate("effects"), "y ~ x * g", two_lines(0, slope_gap=-4))
    assert page.quotes("diet = a … weight is higher by 1 g … # cm higher") == [1.7]
    assert page.quotes("diet = b … weight is higher by 1 g … # cm lower") == [2.3]
    assert page.tables[0].row("weight + 1 g, at diet = b", "Difference") == [-2.3]
    assert page.says("is evidence that the link … depends on")


@pytest.mark.parametrize(("p", "strength"), [(0.09, "evidence"), (0.11, "no clear evidence")])
def test_the_evidence_for_an_interaction_goes_by_the_level(build, p, strength):
    page = render(build, say("finding"), "y ~ x * g", two_lines_with_p(p))
    assert page.quotes(f"is {strength} that the link … depends on … p = #") == [p]


@pytest.mark.parametrize(("x_slope", "z_slope", "first"), [(3, 0.7, "weight"), (0.7, 3, "age")])
def test_the_stronger_link_comes_first(build, x_slope, z_slope, first):
    y = 41.3 + x_slope * X + z_slope * Z + noise(X, Z)
    page = render(build, "{{ m.sentences('finding')[0] }}", "y ~ x + z", {"x": X, "z": Z, "y": y})
    assert page.quotes(f"{first} is higher by 1 … # cm higher") == [3]


@pytest.mark.parametrize(("gap", "verdict"), [(4, "differ"), (0, "show no clear difference")])
def test_nested_groups_are_compared_within_the_outer_ones(build, gap, verdict):
    is_south = 1.0 * (np.arange(N) >= N / 2)
    y = 41.3 + 9 * is_south + gap * IS_B + noise(is_south, IS_B, is_south * IS_B)
    data = {"h": np.where(is_south, "south", "north"), "g": TWO_GROUPS, "y": y}
    assert render(build, say("finding"), "y ~ h / g", data).says(f"within each site … diet {verdict}")


def test_uneven_spread_gives_an_interval_that_is_robust_and_is_called_so(build):
    y = 41.3 + 1.7 * X + noise(X) * X**2 / 10
    page = render(build, say("finding", "reliability") + tabulate("anova"), "y ~ x", {"x": X, "y": y})
    robust = Hc2(with_intercept(X), y)
    interval = [robust.coefficients[1], *robust.interval([0, 1], 0.9)]
    assert page.quotes("# cm higher … robust 90% interval: # cm to # cm") == [*interval]
    assert page.says("robust … spread is uneven")
    assert page.tables[0].note.says("assume constant variance")


def test_a_model_with_no_predictor_estimates_the_mean(build):
    y = 41.3 + noise(X)
    page = render(build, say("finding", "explained"), "y ~ 1", {"y": y})
    assert page.quotes("mean length … # cm … 90% interval: # cm to # cm") == [*Linear(y).interval([1])]
    assert page.quotes("standard deviation of # cm") == [y.std(ddof=1)]


@pytest.mark.parametrize(("sign", "operator"), [(1, "+"), (-1, "−")])
def test_the_equation_has_the_sign_of_each_coefficient(build, sign, operator):
    data = two_lines(gap=5.2 * sign, slope_gap=0)
    data["y"] -= 100
    page = render(build, "{{ m.equation() }}", "y ~ x + g", data)
    assert page.quotes(f"length = # + # × weight {operator} # × [diet = b]") == [-58.7, 1.7, 5.2]


def test_the_rows_that_were_left_out_are_counted_by_cause(build):
    data = straight_line(1.7)
    data["y"][np.argsort(X)[:3]] = np.nan
    page = render(build, say("data"), "y ~ x", data, where="x < 9")
    heavy = np.sum(X >= 9)
    assert page.quotes("has # rows") == [N]
    assert page.quotes("leaves out # rows") == [heavy]
    assert page.quotes("missing values (# in y) remove # rows") == [3, 3]
    assert page.quotes("uses # rows") == [N - heavy - 3]
