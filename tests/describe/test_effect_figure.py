"""The figure and the main table of a report's first page, checked against values worked out here."""

import numpy as np
import pandas as pd
import pytest
from describe.test_figures import Drawn, _style, draw  # noqa: F401
from scipy import special, stats

import fitsheet
from fitsheet.describe.naming import Naming
from fitsheet.describe.tables.report import coefficient_table, main_table

N = 120
RNG = np.random.default_rng(11)
DATA = pd.DataFrame(
    {
        "treated": np.tile([0, 1], N // 2),
        "after": np.repeat([0, 1], N // 2),
        "g": RNG.permutation(np.repeat(list("abc"), N // 3)),
        "site": RNG.permutation(np.repeat([f"s{number:02}" for number in range(20)], N // 20)),
        "x": RNG.integers(1, 30, N),
        "z": RNG.integers(1, 10, N),
    }
)
DATA["y"] = (20 + 3 * DATA.treated + DATA.x / 2 - DATA.z + RNG.normal(size=N)).round(2)
DATA["event"] = 1 * (RNG.uniform(size=N) < special.expit(DATA.treated + DATA.x / 5 - 3))


def figure(formula, **options):
    [panel] = draw("effect", DATA, formula, cluster="none", **options)
    return Drawn(panel)


def least_squares(y, *columns):
    return np.linalg.lstsq(np.column_stack([np.ones(N), *columns]), y)[0]


@pytest.mark.parametrize("level", [0.95, 0.8])
def test_a_predictor_of_zeros_and_ones_is_two_points_with_their_intervals(level):
    drawn = figure("y ~ treated", level=level)
    groups = DATA.groupby("treated").y
    margin = stats.t.ppf((1 + level) / 2, N - 2) * np.sqrt(groups.var().mean() / (N // 2))
    assert drawn.dots[0][0] == pytest.approx(groups.mean())
    assert [line[0] for line in drawn.lines] == [
        pytest.approx([mean - margin, mean + margin]) for mean in groups.mean()
    ]
    assert list(drawn.ticks("y")) == ["treated = 0 (n = 60)", "treated = 1 (n = 60)"]
    assert not drawn.axes.collections


def test_adjusted_probabilities_are_those_of_the_finding():
    result = fitsheet.fit(DATA, "event ~ treated + x", family="binomial", cluster="none")
    intercept, treated, slope = result.tidy().estimate
    averages = [special.expit(intercept + treated * arm + slope * DATA.x).mean() for arm in (0, 1)]
    [effect] = result.leading_effects
    assert [effect.before, effect.after] == pytest.approx(averages)
    assert figure("event ~ treated + x", family="binomial").dots[0][0] / 100 == pytest.approx(averages)


def test_two_crossed_groups_are_an_interaction_plot_of_the_cell_means():
    drawn = figure("y ~ treated * after")
    cells = DATA.groupby(["after", "treated"]).y.mean()
    assert drawn.keys == ["after = 0", "after = 1"]
    assert np.concatenate([dots[1] for dots in drawn.dots]) == pytest.approx(cells)


def test_many_groups_are_in_order_of_their_means():
    assert figure("y ~ site").dots[0][1] == pytest.approx(np.sort(DATA.groupby("site").y.mean()))


def test_the_figure_is_of_the_effect_that_is_named():
    *_, z = least_squares(DATA.y, DATA.treated, DATA.x, DATA.z)
    [(at, fitted)] = figure("y ~ treated + x + z", effect="z").lines
    assert (at.min(), at.max()) == (1, 9)
    assert np.diff(fitted) / np.diff(at) == pytest.approx(z)


def test_two_numbers_that_interact_have_a_line_at_each_quartile():
    _, x, _, product = least_squares(DATA.y, DATA.x, DATA.z, DATA.x * DATA.z)
    quartiles = np.quantile(DATA.z, [0.25, 0.75], method="inverted_cdf")
    drawn = figure("y ~ x * z")
    assert drawn.keys == [f"z = {quartile}" for quartile in quartiles]
    assert [np.polyfit(*line, 1)[0] for line in drawn.lines] == pytest.approx(x + product * quartiles)


def test_logarithmic_axes_are_marked_in_the_units_of_the_data():
    drawn = figure("log(y) ~ log10(x)")
    for name, logarithm in (("x", np.log10), ("y", np.log)):
        ticks = drawn.ticks(name)
        assert len(ticks) > 1
        assert list(ticks.values()) == pytest.approx([logarithm(float(text)) for text in ticks])


def rows_of(make_table, formula, *arguments, **options):
    result = fitsheet.fit(DATA, formula, cluster="none", **options)
    table = make_table(Naming(result), result, *arguments)
    return [
        {title: getattr(cell, "text", cell) for title, cell in zip(table.header, row, strict=True)}
        for row in table.rows
    ]


def numbers(text):
    return [float(part.replace("−", "-")) for part in text.split(" to ")]


def test_the_main_table_has_the_effect_first_and_each_interval_beside_its_estimate():
    formula = "y ~ x + site + treated + z"
    rows = rows_of(main_table, formula, effect="z")
    assert [row["Comparison"] for row in rows] == [
        "z (per unit)",
        "x (per unit)",
        "site (20 levels)",
        "treated (1 vs 0)",
    ]
    tidy = fitsheet.fit(DATA, formula, cluster="none").tidy().set_index("term")
    for row, term, sign in ((rows[0], "z", "−"), (rows[3], "treated", "+")):
        assert row["Difference"].startswith(sign)
        shown = numbers(row["Difference"]) + numbers(row["95% interval"])
        assert shown == pytest.approx(tidy.loc[term, ["estimate", "lower", "upper"]].tolist(), abs=0.01)
        assert row["Reliable?"] == {"yes": "Yes", "caution": "With care", "no": "No"}[tidy.trust[term]]


def test_a_logistic_model_has_odds_ratios():
    counts = pd.crosstab(DATA.treated, DATA.event).to_numpy()
    ratio = counts[1, 1] * counts[0, 0] / (counts[1, 0] * counts[0, 1])
    [row] = rows_of(main_table, "event ~ treated", family="binomial")
    assert numbers(row["Odds ratio"]) == pytest.approx([ratio], abs=0.006)


@pytest.mark.parametrize(
    ("lines", "controls"),
    [
        (5, ["g (b vs a)", "g (c vs a)", "x (per unit)", "z (per unit)"]),
        (4, ["g (3 levels)", "x (per unit)", "z (per unit)"]),
        (3, ["g (3 levels)", "2 other predictors (see the coefficients)"]),
    ],
)
def test_a_table_with_less_room_gives_fewer_details_of_the_controls(lines, controls):
    rows = rows_of(main_table, "y ~ treated + g + x + z", lines)
    assert [row["Comparison"] for row in rows] == ["treated (1 vs 0)", *controls]


def test_the_coefficients_of_a_control_with_many_levels_are_one_line():
    rows = rows_of(coefficient_table, "y ~ site + x", effect="x")
    assert [row["Term"] for row in rows] == ["x", "Intercept", "site (19 coefficients)"]
    assert len(rows_of(coefficient_table, "y ~ site + x")) == 21
