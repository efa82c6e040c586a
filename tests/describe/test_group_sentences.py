"""Means and pairs of groups: which group is taken from which, and which are said to differ."""

import numpy as np
import pytest
from describe.claims import (
    IS_B,
    LEVEL,
    THREE_GROUPS,
    TWO_GROUPS,
    Linear,
    N,
    X,
    noise,
    quantiles,
    render,
    say,
    tabulate,
    two_lines,
)
from pytest import approx
from scipy import stats

import fitsheet

INDICATORS = [THREE_GROUPS == "b", THREE_GROUPS == "c"]
PAIRS = {"b vs a": [0, 1, 0], "c vs a": [0, 0, 1], "c vs b": [0, -1, 1]}
# Tukey's multiplier of a standard error, for three groups.
TUKEY = stats.studentized_range.ppf(LEVEL, 3, N - 3) / np.sqrt(2)


def three_groups(a, b, c):
    """Data whose groups have exactly these means, and the same spread."""
    errors = np.repeat(quantiles(stats.norm, N // 3), 3)
    return {"g": THREE_GROUPS, "y": np.select(INDICATORS, [b, c], a) + errors}


def tukey_interval(model, pair):
    return np.dot(PAIRS[pair], model.coefficients) + TUKEY * model.se(PAIRS[pair]) * np.array([0, -1, 1])


def test_the_tables_take_the_second_named_group_from_the_first(build):
    data = three_groups(a=20, b=25.2, c=19.6)
    model = Linear(data["y"], *INDICATORS)
    means, pairs = render(build, tabulate("means", "pairs"), "y ~ g", data).tables
    assert means.labels == ["a", "b", "c"]
    assert means.column("Estimate") == [20, 25.2, 19.6]
    assert means.row("b", "Rows", "Estimate", "Lower", "Upper") == [N / 3, *model.interval([1, 1, 0])]
    assert means.caption.says("mean length (cm) … 90% intervals")
    assert pairs.caption.says("differences in length (cm)")
    assert pairs.caption.says("90% intervals")
    for pair, contrast in PAIRS.items():
        p = stats.studentized_range.sf(abs(model.t(contrast)) * np.sqrt(2), 3, model.df)
        assert pairs.row(pair, "Difference", "Lower", "Upper", "p") == [*tukey_interval(model, pair), p]


def test_the_figures_put_each_interval_beside_its_own_label(build):
    data = three_groups(a=20, b=25.2, c=17.1)
    model = Linear(data["y"], *INDICATORS)
    [pairs] = render(build, "{{ m.figure('pairs') }}", "y ~ g", data).panels
    assert pairs.x_label.says("difference in length (cm)")
    assert pairs.intervals() == {pair: approx(tukey_interval(model, pair), rel=1e-5) for pair in PAIRS}
    [means] = render(build, "{{ m.figure('means') }}", "y ~ g", data).panels
    rows = {"a": [1, 0, 0], "b": [1, 1, 0], "c": [1, 0, 1]}
    assert means.x_label.says("mean length (cm)")
    assert means.intervals() == {group: approx(model.interval(row)) for group, row in rows.items()}


def test_pairs_in_python_are_second_minus_first():
    pairs = fitsheet.fit(three_groups(a=20, b=25.2, c=17.1), "y ~ g").pairs("g")
    differences = pairs.set_index(["second", "first"])["estimate"].to_dict()
    assert differences == approx({("b", "a"): 5.2, ("c", "a"): -2.9, ("c", "b"): -8.1})


@pytest.mark.parametrize(("means", "clear_pairs"), [((20, 25, 30), 3), ((20, 20, 25), 2)])
def test_the_pairs_that_clearly_differ_are_counted(build, means, clear_pairs):
    page = render(build, say("groups"), "y ~ g", three_groups(*means))
    assert page.quotes("# groups of diet differ … # of their # pairs") == [3, clear_pairs, 3]


@pytest.mark.parametrize(("p", "verdict"), [(0.09, "differ"), (0.11, "show no clear difference")])
def test_groups_differ_when_their_90_percent_interval_leaves_out_zero(build, p, verdict):
    alike = Linear(noise(IS_B), IS_B)
    gap = alike.distribution.isf(p / 2) * alike.se([0, 1])
    page = render(build, say("groups"), "y ~ g", {"g": TWO_GROUPS, "y": 20 + gap * IS_B + noise(IS_B)})
    assert page.quotes(f"groups of diet {verdict} (p = #)") == [p]


def test_adjusted_means_are_at_the_value_that_the_caption_names(build):
    [means] = render(build, tabulate("means"), "y ~ x + g", two_lines(gap=5.2, slope_gap=0)).tables
    assert means.caption.quotes("at weight = # g") == [X.mean()]
    assert means.column("Estimate") == [41.3 + 1.7 * X.mean(), 46.5 + 1.7 * X.mean()]


@pytest.mark.parametrize(("slope_gap", "verdict"), [(0, "do not clearly differ"), (1, "are not parallel")])
def test_slopes_are_called_parallel_only_when_they_are(build, slope_gap, verdict):
    page = render(build, say("groups"), "y ~ x + g", two_lines(5.2, slope_gap))
    assert page.says(f"slopes for the groups of diet {verdict}")


@pytest.mark.parametrize("ratio", [2, 0.5])
def test_a_ratio_is_drawn_at_its_own_tick(build, ratio):
    y = np.exp(3 + np.log(ratio) * IS_B + noise(IS_B) / 5)
    [panel] = render(build, "{{ m.figure('pairs') }}", "log(y) ~ g", {"g": TWO_GROUPS, "y": y}).panels
    estimate, lower, upper = panel.intervals()["b vs a"]
    assert panel.x_label.says("ratio")
    assert lower < estimate < upper
    assert estimate == approx(panel.x_ticks[str(ratio)])
    # The line of no difference stands at a ratio of 1.
    assert panel.lines[-1][0] == approx(panel.x_ticks["1"])


def test_of_too_many_pairs_the_clearest_are_shown(build):
    # Thirteen groups make 78 pairs. The last is far from all the others, which are close together.
    names = np.repeat(list("abcdefghijklm"), 4)
    y = np.repeat([*np.arange(12) / 10, 50], 4) + np.tile([-1.5, -0.5, 0.5, 1.5], 13)
    page = render(build, tabulate("pairs") + "{{ m.figure('pairs') }}", "y ~ g", {"g": names, "y": y})
    clearest = {f"m vs {name}" for name in "abcdefghijkl"}
    assert clearest < set(page.tables[0].labels)
    assert clearest < set(page.panels[0].y_ticks)
    assert page.tables[0].note.quotes("# clearest of #") == [len(page.tables[0].rows), 78]
