"""What is said of a model on another scale: percent or units, mean or median, and which way it runs."""

import numpy as np
import pytest
from describe.claims import (
    HIGHER_OR_LOWER,
    IS_B,
    TWO_GROUPS,
    Linear,
    X,
    agreeing_limits,
    noise,
    render,
    say,
    tabulate,
)

both_ways = pytest.mark.parametrize(("sign", "word"), HIGHER_OR_LOWER)
LOG_X = np.log(X)


@both_ways
@pytest.mark.parametrize(("function", "base"), [("log", np.e), ("log10", 10), ("log2", 2)])
def test_a_logged_response_differs_by_a_percentage(build, function, base, sign, word):
    logs = 3 + 0.2 * sign * X + noise(X) / 10
    template = say("finding", "slope", "explained") + tabulate("effects")
    page = render(build, template, f"{function}(y) ~ x", {"x": X, "y": base**logs})
    line = Linear(logs, X)
    percentages = 100 * (base ** line.interval([0, 1]) - 1)
    assert page.quotes("1 g in weight, the difference in length is #% … #% to #%") == [*percentages]
    assert page.quotes(f"higher by 1 g, {function}(length) … # {word}") == [0.2]
    assert page.quotes(f"#% of the variation in {function}(length)") == [100 * line.r_squared]
    [effects] = page.tables
    assert effects.row("weight + 1 g", "Difference", "Lower", "Upper") == [*percentages]
    assert effects.caption.says("percentage differences")
    assert not effects.caption.says("cm")


@both_ways
def test_a_logged_predictor_is_higher_by_a_percentage(build, sign, word):
    y = 41.3 + 6 * sign * LOG_X + noise(LOG_X)
    page = render(build, say("finding", "slope") + tabulate("effects"), "y ~ log(x)", {"x": X, "y": y})
    interval = np.log(1.1) * Linear(y, LOG_X).interval([0, 1])
    assert page.quotes("10% increase in weight … # cm … # to #") == [*interval]
    assert page.quotes(f"log(weight) is higher by 1, length … # cm {word}") == [6]
    assert page.tables[0].row("weight + 10%", "Difference", "Lower", "Upper") == [*interval]


@both_ways
def test_a_slope_between_logarithms_is_an_elasticity(build, sign, word):
    logs = 3 + 1.7 * sign * LOG_X + noise(LOG_X) / 10
    page = render(build, say("finding", "slope"), "log(y) ~ log(x)", {"x": X, "y": np.exp(logs)})
    percentages = 100 * (1.1 ** Linear(logs, LOG_X).interval([0, 1]) - 1)
    assert page.quotes("10% increase in weight … length is #% … #% to #%") == [*percentages]
    assert page.quotes(f"weight is 1% higher … length … #% {word}") == [1.7]


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("response", "invert"), [("sqrt(y)", np.square), ("I(1/y)", np.reciprocal)])
def test_other_scales_give_a_difference_between_medians(build, response, invert, sign):
    modelled = 5 + 0.3 * sign * X + noise(X) / 10
    page = render(build, say("finding"), f"{response} ~ x", {"x": X, "y": invert(modelled)})
    *quoted, start, end = page.quotes("median length is # cm (90% interval: # to #) from # g to # g")
    start, end = float(start), float(end)

    def difference(line):
        return invert(line @ [1, end]) - invert(line @ [1, start])

    assert quoted == [*agreeing_limits(Linear(modelled, X), [0, end - start], difference)]


@pytest.mark.parametrize("sign", [1, -1])
def test_a_reciprocal_predictor_compares_two_of_its_values(build, sign):
    y = 41.3 + 20 * sign / X + noise(1 / X)
    page = render(build, say("finding"), "y ~ I(1/x)", {"x": X, "y": y})
    difference, start, end = page.quotes("is # cm … from # g to # g")
    assert difference == 20 * sign * (1 / float(end) - 1 / float(start))


@pytest.mark.parametrize("ratio", [1.5, 0.6])
def test_groups_of_a_logged_response_have_medians_and_a_ratio(build, ratio):
    logs = np.log(20) + np.log(ratio) * IS_B + noise(IS_B) / 5
    page = render(build, tabulate("means", "pairs"), "log(y) ~ g", {"g": TWO_GROUPS, "y": np.exp(logs)})
    model = Linear(logs, IS_B)
    means, pairs = page.tables
    assert means.caption.says("median length (cm)")
    assert means.row("b", "Estimate", "Lower", "Upper") == [*np.exp(model.interval([1, 1]))]
    assert pairs.row("b vs a", "Ratio", "Lower", "Upper") == [*np.exp(model.interval([0, 1]))]


def test_groups_on_a_root_scale_differ_on_that_scale(build):
    y = (5 + 1.2 * IS_B + noise(IS_B) / 5) ** 2
    page = render(build, tabulate("pairs", "effects"), "sqrt(y) ~ g", {"g": TWO_GROUPS, "y": y})
    pairs, effects = page.tables
    assert pairs.caption.says("sqrt(length in cm)")
    assert pairs.row("b vs a", "Difference") == [1.2]
    assert effects.caption.says("mean sqrt(length)")
    assert not effects.caption.says("cm")
    assert effects.row("diet: b vs a", "Difference") == [1.2]
