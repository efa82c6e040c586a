"""What is said of the residuals: which way they bend, fan and skew, and which rows stand out."""

import numpy as np
import pytest
from describe.claims import (
    IS_B,
    LEVEL,
    TWO_GROUPS,
    Linear,
    N,
    X,
    Z,
    line_with_p,
    noise,
    quantiles,
    render,
    say,
    straight_line,
    tabulate,
)
from scipy import stats


def reason(check):
    return f"{{{{ m.verdicts.{check}.reason }}}}\n\n"


def with_errors(errors, slope=1.7):
    return {"x": X, "y": 141.3 + slope * X + errors}


def line_in_file(row):
    """Rows count from 0, and the file's first line is its header."""
    return row + 2


def test_sound_data_raise_no_doubt(build):
    data = straight_line(1.7)
    template = say("residual_plot", "qq_plot", "reliability") + tabulate("assumptions", "trust")
    page = render(build, template, "y ~ x", data)
    assert page.says("no clear bend")
    assert page.says("as widely on the left as on the right")
    assert page.says("keep near the line")
    assert page.says("no reason to doubt")
    assert not page.says("detectable")
    assumptions, trust = page.tables
    assert assumptions.column("Verdict") == ["OK", "OK", "OK", "OK", "Unknown"]
    assert set(trust.column("Rely on it?")) == {"Yes"}
    assert page.quotes("covers #% of rows") == [Linear(data["y"], X).coverage(LEVEL)[0]]


@pytest.mark.parametrize(
    ("r", "verb", "strength"),
    [
        (0.82, "rise", "closely"),
        (-0.78, "fall", "fairly closely"),
        (0.52, "rise", "fairly closely"),
        (-0.48, "fall", "loosely"),
    ],
)
def test_a_scatter_plot_rises_or_falls_as_closely_as_its_correlation(build, r, verb, strength):
    slope = r / np.sqrt(1 - r**2) * noise(X).std() / X.std()
    page = render(build, say("scatter_plot"), "y ~ x", straight_line(slope))
    assert page.says(f"points {verb} from left to right … straight line, and follow it {strength}")


@pytest.mark.parametrize(
    ("p", "claim"), [(0.015, "rise from left to right … loosely"), (0.025, "no clear rise")]
)
def test_a_weak_trend_is_seen_only_when_p_is_below_alpha(build, p, claim):
    assert render(build, say("scatter_plot"), "y ~ x", line_with_p(p)).says(claim)


@pytest.mark.parametrize(
    ("sign", "shape"),
    [(1, "sag in the middle … higher at both ends"), (-1, "arch in the middle … lower at both ends")],
)
def test_a_missed_curve_sags_or_arches(build, sign, shape):
    data = with_errors(0.3 * sign * (X - 5.5) ** 2 + noise(X))
    template = say("residual_plot", "scatter_plot", "reliability") + tabulate("assumptions", "trust")
    page = render(build, template, "y ~ x", data)
    assert page.says(f"{shape} … rules out a straight line")
    assert page.says("rise from left to right along a curve")
    assert page.says("do not rely … misses a curve in weight")
    line = Linear(data["y"], X)
    cubic = Linear(data["y"], X, X**2, X**3)
    assert page.quotes("explain #% of the residual variance") == [100 * (1 - (cubic.sigma / line.sigma) ** 2)]
    assumptions, trust = page.tables
    assert assumptions.row("Linearity", "Verdict") == ["Violated"]
    assert trust.row("The estimates", "Rely on it?") == ["No"]


@pytest.mark.parametrize(
    ("slope", "side", "wide", "narrow"),
    [
        (9, "right", "highest", "lowest"),
        (9, "left", "lowest", "highest"),
        (-9, "right", "lowest", "highest"),
        (-9, "left", "highest", "lowest"),
    ],
)
def test_a_fan_opens_to_the_side_of_the_plot_where_the_spread_is_wide(build, slope, side, wide, narrow):
    data = with_errors(noise(X) * (X if side == "right" else 11 - X), slope)
    page = render(build, say("residual_plot") + reason("variance"), "y ~ x", data)
    assert page.says(f"fan out towards the {side}")
    residuals = Linear(data["y"], X).residuals
    spreads = residuals[np.argsort(X)].reshape(5, -1)[[0, -1]].std(axis=1, ddof=1)
    [ratio] = page.quotes(f"SD in the {wide} fifth of fitted values is # times that in the {narrow}")
    assert ratio == max(spreads) / min(spreads)


@pytest.mark.parametrize(("slope", "side"), [(9, "right"), (-9, "left")])
def test_with_two_predictors_a_fan_goes_by_the_fitted_values(build, slope, side):
    data = {**with_errors(noise(X) * X - 0.5 * Z, slope), "z": Z}
    assert render(build, say("residual_plot"), "y ~ x + z", data).says(f"fan out towards the {side}")


@pytest.mark.parametrize(
    ("errors", "trait", "plot"),
    [
        (quantiles(stats.expon, 200), "skewed to the right", "upper end … skewed to the right"),
        (-quantiles(stats.expon, 200), "skewed to the left", "lower end … skewed to the left"),
        (quantiles(stats.laplace, 200), "heavy-tailed", "steepen at both ends, as heavy tails"),
        (quantiles(stats.uniform, 200), "light-tailed", "flatten at both ends, as light tails"),
    ],
    ids=["right", "left", "heavy", "light"],
)
def test_the_shape_of_the_residuals(build, errors, trait, plot):
    x = np.linspace(1, 10, 200)
    y = 41.3 + 1.7 * x + errors
    page = render(build, say("qq_plot") + reason("normality"), "y ~ x", {"x": x, "y": y})
    residuals = Linear(y, x).residuals
    assert page.says(plot)
    quoted = page.quotes(f"residuals are {trait} … skewness # and excess kurtosis #")
    assert quoted == [stats.skew(residuals), stats.kurtosis(residuals)]


@pytest.mark.parametrize("shift", [12, -12])
def test_an_outlier_is_named_with_the_slope_that_the_other_rows_give(build, shift):
    row = X.argmax()
    data = straight_line(1.7)
    data["y"][row] += shift
    line = Linear(data["y"], X)
    without = Linear(np.delete(data["y"], row), np.delete(X, row))
    template = reason("influence") + say("without_row", "scatter_plot", "next_steps") + tabulate("unusual")
    page = render(build, template, "y ~ x", data)
    quoted = page.quotes("row on line # … Cook’s distance is # … studentised residual is #")
    assert quoted == [line_in_file(row), line.cooks_distance[row], line.studentised[row]]
    assert page.quotes("without that row … # instead of #") == [without.coefficients[1], line.coefficients[1]]
    assert page.says("weight = 10 g stands apart")
    assert page.quotes("check line #") == [line_in_file(row)]
    expected = {
        "Line": line_in_file(row),
        "Observed": data["y"][row],
        "Fitted": line.fitted[row],
        "Leverage": line.leverage[row],
        "Studentised residual": line.studentised[row],
        "Cook’s distance": line.cooks_distance[row],
    }
    assert page.tables[0].row(0, *expected) == list(expected.values())


@pytest.mark.parametrize(("shift", "claim"), [(12, "depends heavily on the row"), (4, "look at the row")])
def test_a_row_decides_the_fit_only_when_it_is_far_enough_out(build, shift, claim):
    data = straight_line(1.7)
    data["y"][X.argmax()] = 41.3 + 1.7 * X.max() + shift
    assert render(build, reason("influence"), "y ~ x", data).says(claim)


def test_the_effects_coefficient_is_given_without_an_outlier(build):
    # This row is typical in x and extreme in z.
    row = np.argmax(abs(Z - Z.mean()) - abs(X - X.mean()))
    y = 41.3 + 1.7 * X + 0.9 * Z + noise(X, Z)
    y[row] += 15
    page = render(build, say("without_row"), "y ~ x + z", {"x": X, "z": Z, "y": y}, effect="z")
    without = Linear(*np.delete([y, X, Z], row, axis=1))
    slopes = [without.coefficients[2], Linear(y, X, Z).coefficients[2]]
    assert page.quotes("coefficient of age would be # instead of #") == slopes


@pytest.mark.parametrize("sign", [1, -1])
def test_neighbours_in_time_have_a_signed_correlation(build, sign):
    shocks = quantiles(stats.norm, N + 1)
    data = {**with_errors(shocks[1:] + sign * shocks[:-1]), "week": np.arange(N)}
    residuals = Linear(data["y"], X).residuals
    page = render(build, reason("independence"), "y ~ x", data, order="week")
    correlation = residuals[1:] @ residuals[:-1] / (residuals @ residuals)
    assert page.quotes("order of week … correlation #") == [correlation]


def test_clustered_intervals_are_those_of_the_clusters_means(build):
    # With whole nests of equal size on one diet, the cluster-robust test is the t test of the nests' means.
    nests = np.arange(N) % 12
    y = 41.3 + 5.2 * IS_B + 2 * quantiles(stats.norm, 12)[nests] + noise(IS_B)
    by_nest = Linear(y.reshape(-1, 12).mean(axis=0), IS_B[:12])
    by_row = Linear(y, IS_B)
    template = (
        say("finding", "reliability") + reason("independence") + tabulate("coefficients", "tests", "anova")
    )
    page = render(build, template, "y ~ g", {"g": TWO_GROUPS, "nest": nests, "y": y}, cluster="nest")
    assert page.quotes("is # cm (cluster-robust 90% interval: # to #") == [*by_nest.interval([0, 1])]
    assert page.says("clustered by nest (12 clusters)")
    coefficients, tests, anova = page.tables
    assert anova.note.says("assume independent rows")
    for heading, model in {"Cluster-robust": by_nest, "Classical": by_row}.items():
        cells = coefficients.row("diet = b", "Estimate", f"{heading}: Lower", f"{heading}: Upper")
        assert cells == [*model.interval([0, 1])]
        assert tests.row("diet", f"{heading} p") == [model.p([0, 1])]
