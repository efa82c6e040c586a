"""Each axis of a linear model's figures holds what its label, the caption and the alternative text say."""

import json
import re
from html import unescape

import numpy as np
import pytest
from describe.claims import (
    BAND_LEVEL,
    IS_B,
    Linear,
    N,
    X,
    Z,
    noise,
    quantiles,
    render,
    straight_line,
    two_lines,
)
from pytest import approx
from scipy import stats

from fitsheet.describe.figures.canvas import Canvas
from fitsheet.describe.figures.style import house_style

SKEWED = {"x": X, "y": 41.3 + 1.7 * X + quantiles(stats.expon, N)}


def draw(build, kind, formula, data, **settings):
    return render(build, f"{{{{ m.figure('{kind}') }}}}", formula, data, **settings)


def plots(panel, x, y):
    """Whether the panel's points are these."""
    return panel.dots[0] == approx(np.array([x, y]))


def test_the_four_diagnostic_plots(build):
    residuals = Linear(SKEWED["y"], X).residuals
    scatter, against_x, histogram, qq = draw(build, "diagnostics", "y ~ x", SKEWED).panels
    assert [scatter.x_label, scatter.y_label] == ["Weight (g)", "Length (cm)"]
    assert scatter.alt.says("length (cm) against weight (g)")
    assert plots(scatter, X, SKEWED["y"])
    assert [against_x.x_label, against_x.y_label] == ["Weight (g)", "Residual (cm)"]
    assert against_x.alt.says("residuals against weight")
    assert plots(against_x, X, residuals)
    assert [histogram.x_label, histogram.y_label] == ["Residual (cm)", "Density"]
    edges = histogram.shapes[0][0]
    assert [edges.min(), edges.max()] == approx([residuals.min(), residuals.max()])
    assert histogram.legend == ["Density", "Normal curve"]
    at, normal = histogram.lines[1]
    assert normal == approx(stats.norm.pdf(at, scale=residuals.std(ddof=1)))
    assert [qq.x_label, qq.y_label] == ["Normal quantile", "Residual (cm)"]
    assert plots(qq, np.sort(quantiles(stats.norm, N)), np.sort(residuals))


def test_with_two_predictors_the_fitted_values_go_across(build):
    y = SKEWED["y"] - 0.9 * Z
    plane = Linear(y, X, Z)
    observed, residuals = draw(build, "residuals", "y ~ x + z", {"x": X, "z": Z, "y": y}).panels
    assert [observed.x_label, observed.y_label] == ["Fitted value", "Length (cm)"]
    assert plots(observed, plane.fitted, y)
    assert [residuals.x_label, residuals.y_label] == ["Fitted value", "Residual (cm)"]
    assert plots(residuals, plane.fitted, plane.residuals)


def test_each_partial_residual_plot_is_labelled_with_its_own_predictor(build):
    y = 41.3 + 1.7 * X - 0.9 * Z + noise(X, Z)
    panels = {
        panel.x_label: panel for panel in draw(build, "scatter", "y ~ x + z", {"x": X, "z": Z, "y": y}).panels
    }
    for label, values, slope in [("Weight (g)", X, 1.7), ("Age (years)", Z, -0.9)]:
        assert panels[label].dots[0][0] == approx(values)
        assert np.polyfit(*panels[label].lines[0], 1)[0] == approx(slope)


def test_axes_say_whether_they_are_logged(build):
    data = {"x": X, "y": np.exp(1 + 0.7 * np.log(X) + noise(X) / 10)}
    logged, residuals = draw(build, "residuals", "log(y) ~ log(x)", data).panels
    assert [logged.x_label, logged.y_label] == ["log(weight in g)", "log(length in cm)"]
    assert plots(logged, np.log(X), np.log(data["y"]))
    assert residuals.y_label == "Residual"
    page = draw(build, "original", "log(y) ~ log(x)", data)
    [original] = page.panels
    assert [original.x_label, original.y_label] == ["Weight (g)", "Length (cm)"]
    assert plots(original, X, data["y"])
    assert page.says("80% bands, in the original units")
    assert "80% band for the median" in original.legend


def test_bands_are_at_the_level_that_the_caption_and_legend_give(build):
    data = straight_line(1.7)
    line = Linear(data["y"], X)
    page = draw(build, "textbook", "y ~ x", data)
    [panel] = page.panels
    assert page.says("length against weight … 80% bands")
    assert panel.legend == ["Fitted", "80% band for the mean", "80% prediction band"]
    _, lower, upper = panel.lines
    assert [lower[1][0], upper[1][0]] == approx(line.prediction_limits([1, X.min()], BAND_LEVEL))
    x, y = panel.shapes[0]
    assert np.unique(y[x == x.min()]) == approx(line.interval([1, X.min()], BAND_LEVEL)[1:])


def test_influence_has_leverage_across_and_the_declared_order_runs_forwards(build):
    line = Linear(SKEWED["y"], X)
    page = draw(build, "influence", "y ~ x", {**SKEWED, "z": Z}, order="z")
    influence, in_order = page.panels
    assert page.says("studentised residuals against leverage")
    assert [influence.x_label, influence.y_label] == ["Leverage", "Studentised residual"]
    assert plots(influence, line.leverage, line.studentised)
    assert in_order.x_label.says("order of age")
    assert plots(in_order, np.arange(1, N + 1), line.residuals[np.argsort(Z)])


def test_an_outlier_is_labelled_with_its_line_in_the_file(build):
    data = straight_line(1.7)
    data["y"][10] -= 9
    line = Linear(data["y"], X)
    [panel] = draw(build, "influence", "y ~ x", data).panels
    # The eleventh row follows the header.
    assert panel.annotations["line 12"] == approx((line.leverage[10], line.studentised[10]))


def test_the_legend_names_each_group_by_its_own_line(build):
    panels = draw(build, "scatter", "y ~ x * g", two_lines(gap=5.2, slope_gap=-4)).panels
    [panel] = [panel for panel in panels if panel.x_label == "Weight (g)"]
    slopes = [np.polyfit(x, y, 1)[0] for x, y in panel.lines]
    assert dict(zip(panel.legend, slopes, strict=True)) == approx({"a": 1.7, "b": -2.3})


def test_differences_are_drawn_in_the_units_of_y_at_the_level_of_the_intervals(build):
    data = two_lines(gap=-5.2, slope_gap=0)
    model = Linear(data["y"], X, IS_B)
    page = draw(build, "coefficients", "y ~ x + g", data)
    [panel] = page.panels
    assert page.says("90% intervals")
    assert panel.x_label.says("difference in length (cm)")
    assert panel.intervals() == {
        "weight + 1 g": approx(model.interval([0, 1, 0])),
        "diet: b vs a": approx(model.interval([0, 0, 1])),
    }


def test_differences_in_a_logged_response_are_drawn_in_percent(build):
    y = np.exp(3 + np.log(0.8) * X + noise(X) / 10)
    [panel] = draw(build, "coefficients", "log(y) ~ x", {"x": X, "y": y}).panels
    assert panel.x_label.says("difference in length (%)")
    assert panel.intervals()["weight + 1 g"][0] == approx(-20)


def test_ticks_stand_at_the_values_that_they_show(build):
    data = {"x": X - 5, "y": 1e6 * straight_line(1.7)["y"]}
    [panel] = draw(build, "points", "y ~ x", data).panels
    assert panel.x_ticks["−2"] == approx(-2)
    assert panel.x_ticks["2"] == approx(2)
    assert panel.y_ticks["50m"] == approx(50e6)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_key_describes_the_direction_of_a_figure(build, sign):
    template = "{% question %}{{ m.figure('scatter') }}{% answer %}A line.{% endanswer %}{% endquestion %}"
    [panel] = render(build, template, "y ~ x", straight_line(1.7 * sign)).panels
    assert panel.alt.quotes("increase of 1 g in weight … # cm") == [1.7 * sign]


def test_an_interactive_plot_has_the_axes_and_the_line_of_the_still_one(build):
    data = straight_line(-1.7)
    page = render(build, "{{ m.figure('scatter', interactive=true) }}", "y ~ x", data)
    plot = json.loads(unescape(re.search("data-plot='(.*?)'", page.html)[1]))
    assert [plot["xLabel"], plot["yLabel"]] == ["Weight (g)", "Length (cm)"]
    assert np.array(plot["points"]) == approx(np.array(sorted(zip(X, data["y"], strict=True))), rel=1e-5)
    # The line's ends are given as shares of the range of y.
    ends = data["y"].min() + np.ptp(data["y"]) * np.array(plot["line"])
    assert ends == approx([41.3 - 1.7 * X.min(), 41.3 - 1.7 * X.max()], abs=0.02)


@pytest.mark.parametrize("n", [300, 1200])
def test_every_point_is_drawn_when_x_is_in_order(n):
    with house_style():
        canvas = Canvas("wide")
        canvas.dots(range(n), [index % 7 for index in range(n)])
        svg = canvas.finish("").svg()
    assert len(re.findall(r"M ([\d. ]+) L \1", svg)) >= n
