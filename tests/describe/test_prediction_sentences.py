"""Predictions in sentences and tables: which interval is which, in what units, and how far out."""

import numpy as np
import pytest
from describe.claims import BAND_LEVEL, LEVEL, Linear, X, Z, noise, render, say, straight_line, tabulate
from pytest import approx

import fitsheet

SENTENCE = "{{ m.using('textbook').points[0].sentence }}\n\n"
FOR_THE_MEAN = "at weight = 8 g, the {} length … # cm … 90% interval: # cm to # cm"
FOR_ONE_CASE = "single bird … 90% prediction interval is # cm to # cm"


def limits(table, label, heading):
    return table.row(label, f"{heading}: Lower", f"{heading}: Upper")


def test_the_interval_for_the_mean_is_told_from_that_for_one_case(build):
    data = straight_line(1.7)
    line = Linear(data["y"], X)
    page = render(build, SENTENCE + tabulate("predictions"), "y ~ x", data, predict=[{"x": 8}, {"x": 3}])
    assert page.quotes(FOR_THE_MEAN.format("mean")) == [*line.interval([1, 8])]
    assert page.quotes(FOR_ONE_CASE) == [*line.prediction_limits([1, 8])]
    [table] = page.tables
    assert table.caption.says("length (cm) … mean … 90% interval … adaptive 90% prediction interval")
    for x in (8, 3):
        row = f"weight = {x} g"
        adaptive = fitsheet.fit(data, "y ~ x", level=LEVEL).predict({"x": [x]}).iloc[0]
        assert table.row(row, "Mean") + limits(table, row, "For the mean") == [*line.interval([1, x])]
        assert limits(table, row, "Textbook") == [*line.prediction_limits([1, x])]
        assert limits(table, row, "For one bird") == [adaptive.pi_lower, adaptive.pi_upper]


def test_a_template_gets_each_limit_under_its_own_name(build):
    data = straight_line(-1.7)
    line = Linear(data["y"], X)
    template = """
{% set m = m.using("textbook") %}{% set at = m.predict(8) %}
Mean: {{ at.estimate }}, {{ at.ci.lower }}, {{ at.ci.upper }}. One: {{ at.pi.lower }}, {{ at.pi.upper }}.
Slope: {{ m.slope }}, {{ m.slope.lower }}, {{ m.slope.upper }}. Units: {{ m.y.unit }} per {{ m.x.unit }}.
"""
    page = render(build, template, "y ~ x", data)
    assert page.quotes("Mean: #, #, #") == [*line.interval([1, 8])]
    assert page.quotes("One: #, #") == [*line.prediction_limits([1, 8])]
    assert page.quotes("Slope: #, #, #") == [*line.interval([0, 1])]
    assert page.says("cm per g")


@pytest.mark.parametrize(("spread", "fails"), [(1, False), (X**2 / 10, True)], ids=["even", "fan"])
def test_only_a_prediction_interval_that_fails_is_called_nominal(build, spread, fails):
    data = {"x": X, "y": 141.3 + 9 * X + noise(X) * spread}
    template = SENTENCE + tabulate("predictions") + "{{ m.figure('textbook') }}"
    page = render(build, template, "y ~ x", data)
    assert page.says("nominal 90% prediction interval") == fails
    assert page.tables[0].note.says("do not rely on the textbook’s") == fails
    assert ("Nominal 80% prediction band" in page.panels[0].legend) == fails


def test_a_logged_response_is_predicted_as_a_median_in_its_own_units(build):
    logs = 3 + 0.2 * X + noise(X) / 2
    line = Linear(logs, X)
    data = {"x": X, "y": np.exp(logs)}
    page = render(build, SENTENCE + tabulate("predictions"), "log(y) ~ x", data, predict=[{"x": 8}])
    median, *ends = np.exp(line.interval([1, 8]))
    assert page.quotes(FOR_THE_MEAN.format("median")) == [median, *ends]
    assert page.quotes(FOR_ONE_CASE) == [*np.exp(line.prediction_limits([1, 8]))]
    [table] = page.tables
    assert table.row(0, "Median", "Mean") == [median, median * np.exp(line.residuals).mean()]
    assert limits(table, 0, "For the median") == ends


def test_a_reciprocal_turns_the_limits_round(build):
    reciprocals = 0.02 + 0.003 * X + noise(X) / 1000
    line = Linear(reciprocals, X)
    page = render(build, SENTENCE, "I(1/y) ~ x", {"x": X, "y": 1 / reciprocals}, predict=[{"x": 8}])
    median, upper, lower = 1 / line.interval([1, 8])
    assert page.quotes(FOR_THE_MEAN.format("median")) == [median, lower, upper]
    assert page.quotes(FOR_ONE_CASE) == sorted(1 / line.prediction_limits([1, 8]))


def test_only_points_beyond_the_data_are_marked(build):
    points = [{"x": x} for x in (9.9, 10.1, 1.1, 0.9, 40)]
    [table] = render(build, tabulate("predictions"), "y ~ x", straight_line(1.7), predict=points).tables
    assert ["outside" in label for label in table.labels] == [False, True, False, True, True]
    assert ["far outside" in label for label in table.labels] == [False, False, False, False, True]


@pytest.mark.parametrize(("x", "is_beyond"), [(9.9, False), (10.1, True)])
def test_sentences_warn_only_beyond_the_data(build, x, is_beyond):
    data = straight_line(1.7)
    page = render(build, SENTENCE, "y ~ x", data, predict=[{"x": x}])
    assert page.says("outside the range of the data") == is_beyond
    page = render(build, say("finding"), "y ~ x", data, inverse=[41.3 + 1.7 * x])
    assert page.says("outside the range of the data") == is_beyond
    key = render(build, "{{ ready.prediction(m) }}", "y ~ x", data, predict=[{"x": x}])
    assert key.says("beyond the data") == is_beyond


def test_a_value_that_all_points_share_is_in_the_caption(build):
    data = {"x": X, "z": Z, "y": 41.3 + 1.7 * X - 0.9 * Z + noise(X, Z)}
    points = [{"x": 3, "z": 5}, {"x": 8, "z": 5}]
    [table] = render(build, tabulate("predictions"), "y ~ x + z", data, predict=points).tables
    assert table.caption.says("age = 5 years")
    assert table.row("weight = 8 g", "Mean") == [41.3 + 1.7 * 8 - 0.9 * 5]


@pytest.mark.parametrize(("x", "side", "bound"), [(-5, "below 0", "< 0"), (16, "above 100", "> 100")])
def test_an_impossible_prediction_says_which_limit_it_passes(build, x, side, bound):
    data = {"x": X, "percent": 9.5 * X + 3 + noise(X)}
    template = "{{ ready.prediction(m) }}"
    key = render(build, template, "percent ~ x", data, predict=[{"x": x}])
    assert key.says(f"prediction goes {side}")
    page = render(build, tabulate("predictions"), "percent ~ x", data, predict=[{"x": x}])
    assert limits(page.tables[0], 0, "Textbook") == [bound, bound]


@pytest.mark.parametrize("slope", [1.7, -1.7])
def test_an_inverse_prediction_is_of_x_and_its_limits_are_in_order(build, slope):
    data = straight_line(slope)
    reading = round(41.3 + 7 * slope, 1)
    page = render(build, say("finding") + tabulate("inverse"), "y ~ x", data, inverse=[reading])
    quoted = page.quotes(f"length reads {reading}, weight … # g … 90% interval: # to #")
    estimate, lower, upper = map(float, quoted)
    assert lower < estimate == 7 < upper
    # At each limit, the reading is just on the edge of the prediction interval.
    for limit in (lower, upper):
        edges = Linear(data["y"], X).prediction_limits([1, limit])
        assert min(abs(edges - reading)) == approx(0, abs=0.002)
    [table] = page.tables
    assert table.caption.says("weight (g) … 90% intervals")
    assert table.row(0, "Length (cm)", "Estimate", "Lower", "Upper") == [reading, *quoted]


@pytest.mark.parametrize(("slope", "worst"), [(9, "highest"), (-9, "lowest")])
def test_coverage_runs_from_the_lowest_fitted_values_to_the_highest(build, slope, worst):
    y = 200 + slope * X + noise(X) * np.where(X > 8.2, 9, 1)
    line = Linear(y, X)
    page = render(build, tabulate("coverage", "adaptive"), "y ~ x", {"x": X, "y": y})
    columns = ("Overall", "Lowest", "Second", "Middle", "Fourth", "Highest")
    coverage, adaptive = page.tables
    assert coverage.caption.says("80% prediction interval")
    assert coverage.row(0, *columns) == [*line.coverage(BAND_LEVEL)]
    assert adaptive.caption.says("90% prediction interval")
    assert adaptive.row("Textbook", *columns) == [*line.coverage(LEVEL)]
    assert float(*adaptive.row("Adaptive", worst.title())) > float(*adaptive.row("Textbook", worst.title()))
