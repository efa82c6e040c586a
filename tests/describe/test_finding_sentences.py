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
    line_with_p,
    noise,
    render,
    say,
    straight_line,
    tabulate,
    two_lines,
)
from stats.derivations import Hc2, with_intercept

import fitsheet

both_ways = pytest.mark.parametrize(("sign", "word"), HIGHER_OR_LOWER)
both_signs = pytest.mark.parametrize("sign", [1, -1])


@both_ways
def test_a_slope_is_in_the_units_of_y_for_one_unit_of_x(build, sign, word):
    data = straight_line(1.7 * sign)
    line = Linear(data["y"], X)
    page = render(build, say("finding", "explained"), "y ~ x", data)
    claim = "each increase of 1 g in weight, the difference in mean length is # cm (90% interval: # to #"
    assert page.quotes(claim) == [*line.interval([0, 1])]
    assert page.quotes("#% of the variation in length") == [100 * line.r_squared]
    assert page.quotes("standard deviation is # cm") == [line.sigma]
    slope = render(build, say("slope"), "y ~ x", data)
    assert slope.quotes(f"weight is higher by 1 g, length … # cm {word}") == [1.7]


@pytest.mark.parametrize(("options", "level"), [({}, 0.95), ({"level": 0.99}, 0.99)])
def test_a_printed_fit_has_the_level_that_was_asked_for(options, level):
    data = straight_line(-1.7)
    text = Text(" ".join(str(fitsheet.fit(data, "y ~ x", **options)).split()))
    interval = Linear(data["y"], X).interval([0, 1], level)
    assert text.quotes(f"is # ({level:.0%} interval: # to #") == [*interval]
    assert text.says(f"Difference {level:.0%} interval")


@both_signs
@pytest.mark.parametrize(("p", "is_open"), [(0.09, False), (0.11, True)])
def test_the_estimate_leads_whether_or_not_its_interval_holds_zero(build, p, is_open, sign):
    data = line_with_p(p, sign)
    page = render(build, say("finding"), "y ~ x", data)
    assert page.quotes("# cm (90% interval: # to #; p = #)") == [*Linear(data["y"], X).interval([0, 1]), p]
    assert page.says("interval includes zero") == is_open


@pytest.mark.parametrize(("scale", "step"), [(100, "100"), (0.01, "0.01")])
def test_the_difference_is_for_the_step_that_is_named(build, scale, step):
    data = {**straight_line(1.7), "x": scale * X}
    page = render(build, say("finding") + tabulate("effects"), "y ~ x", data)
    assert page.quotes(f"increase of {step} g … # cm") == [1.7]
    assert page.tables[0].row(f"weight + {step} g", "Difference") == [1.7]


@both_ways
def test_differences_between_percentages_are_in_points(build, sign, word):
    columns = {"x": {"unit": "%"}, "y": {"unit": "%"}}
    page = render(build, say("finding", "slope"), "y ~ x", straight_line(1.7 * sign), columns)
    assert page.quotes("increase of 1 percentage point … # percentage points") == [1.7 * sign]
    assert page.quotes(f"higher by 1 percentage point … # percentage points {word}") == [1.7]


@both_ways
def test_a_slope_in_time_is_for_a_later_day(build, sign, word):
    days = np.arange(N)
    data = {"day": np.datetime64("2024-03-01") + days, "y": 41.3 + 0.3 * sign * days + noise(days)}
    page = render(build, say("finding", "slope", "equation"), "y ~ day", data)
    assert page.quotes(f"1 day later … # cm {word}") == [0.3]
    assert page.quotes("step forward of 1 day … # cm") == [0.3 * sign]
    assert page.says("per day since 2024-03-01")


@both_signs
def test_a_group_is_compared_with_the_baseline(build, sign):
    data = two_lines(gap=5.2 * sign, slope_gap=0)
    page = render(build, say("finding", "equation") + tabulate("effects"), "y ~ g + x", data)
    interval = Linear(data["y"], X, IS_B).interval([0, 0, 1])
    assert page.quotes("diet = b compared with a … # cm (90% interval: # to #") == [*interval]
    assert page.says("baseline is diet = a")
    [effects] = page.tables
    assert effects.row("diet: b vs a", "Difference", "Lower", "Upper") == [*interval]
    assert effects.caption.says("mean length (cm) … 90% intervals")


def test_another_baseline_turns_the_comparison_round(build):
    data = {"g": TWO_GROUPS, "y": 41.3 + 5.2 * IS_B + noise(IS_B)}
    page = render(build, say("finding", "equation"), "y ~ relevel(g, ref = 'b')", data)
    assert page.quotes("a compared with b … # cm") == [-5.2]
    assert page.says("baseline is … b")


def test_a_predictor_of_zeros_and_ones_goes_from_zero_to_one(build):
    page = render(build, say("slope"), "y ~ fed", {"fed": IS_B, "y": 41.3 - 5.2 * IS_B + noise(IS_B)})
    assert page.quotes("fed is 1 rather than 0 … # cm lower") == [5.2]


def test_each_slope_of_an_interaction_goes_with_its_own_group(build):
    page = render(build, say("finding") + tabulate("effects"), "y ~ x * g", two_lines(0, slope_gap=-4))
    assert page.quotes("1 g in weight … # cm … at diet = a and # cm … at diet = b") == [1.7, -2.3]
    assert page.tables[0].row("weight + 1 g, at diet = b", "Difference") == [-2.3]
    assert page.quotes("the second less the first, is # cm") == [-4]


def test_uneven_spread_gives_an_interval_that_is_robust_and_is_called_so(build):
    y = 41.3 + 1.7 * X + noise(X) * X**2 / 10
    page = render(build, say("finding", "reliability") + tabulate("anova"), "y ~ x", {"x": X, "y": y})
    robust = Hc2(with_intercept(X), y)
    interval = [robust.coefficients[1], *robust.interval([0, 1], 0.9)]
    assert page.quotes("# cm (robust 90% interval: # to #") == [*interval]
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
