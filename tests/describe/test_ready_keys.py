"""The keys of the ready-made questions: their decisions, their directions and their working."""

import numpy as np
import pytest
from describe.claims import (
    HIGHER_OR_LOWER,
    IS_B,
    LEVEL,
    Linear,
    N,
    X,
    Z,
    line_with_p,
    noise,
    render,
    render_comparison,
    straight_line,
    two_lines,
    two_lines_with_p,
)
from scipy import stats
from stats.derivations import Hc2, with_intercept

import fitsheet

both_ways = pytest.mark.parametrize(("sign", "word"), HIGHER_OR_LOWER)
# The tests are at 0.02, and the intervals at 90%.
either_side_of_alpha = pytest.mark.parametrize(("p", "rejects"), [(0.018, True), (0.022, False)])
T_MULTIPLIER = stats.t.ppf(0.95, N - 2)
SXX = N * X.var()


def decision(key):
    """Whether the option that is marked correct is to reject."""
    [option] = key.correct
    return option.startswith("Reject")


def plane_with_p(p):
    """Data in which the coefficient of z, given x, has this p-value."""
    flat = Linear(noise(X, Z), X, Z)
    slope = flat.distribution.isf(p / 2) * flat.se([0, 0, 1])
    return {"x": X, "z": Z, "y": 41.3 + 1.7 * X + slope * Z + noise(X, Z)}


@both_ways
def test_the_line_and_the_interval_for_its_slope(build, sign, word):
    slope = 1.7 * sign
    data = straight_line(slope)
    line = Linear(data["y"], X)
    key = render(build, "{{ ready.data(m) }}{{ ready.line(m) }}{{ ready.slope_interval(m) }}", "y ~ x", data)
    assert key.says("x be weight and y be length")
    assert key.quotes("Slope b1: #") == [slope]
    assert key.quotes("Intercept b0: #") == [41.3]
    assert key.quotes("x¯ = # and y¯ = #") == [X.mean(), data["y"].mean()]
    assert key.quotes("Sxy/Sxx = # / # = #") == [slope * SXX, SXX, slope]
    assert key.quotes(f"weight is higher by 1 g, length … # cm {word}") == [1.7]
    assert key.says("90% confidence interval")
    assert key.quotes("Interval for β1: (#, #)") == [*line.interval([0, 1])[1:]]
    assert key.quotes("interval is # ± # × #") == [slope, T_MULTIPLIER, line.se([0, 1])]


@both_ways
@either_side_of_alpha
def test_the_slope_is_tested_at_alpha(build, p, rejects, sign, word):
    key = render(build, "{{ ready.test(m) }}", "y ~ x", line_with_p(p, sign))
    assert key.says("significance level 0.02")
    assert key.says("line of length on weight")
    assert key.says("H0:β1=0 and Ha:β1≠0")
    assert key.quotes("statistic t: #") == [sign * stats.t.isf(p / 2, N - 2)]
    assert key.quotes("on # degrees of freedom, and p = #") == [N - 2, p]
    assert decision(key) == rejects
    assert key.says("is below 0.02, so we reject") == rejects
    assert key.says("not below 0.02, so we do not reject") != rejects
    assert key.says(f"length tends to be {word} where weight is higher") == rejects


@pytest.mark.parametrize("null", [1.6, 1.8])
@pytest.mark.parametrize(
    ("alternative", "words", "symbol", "area"),
    [
        ("greater", "greater than", ">", "above it"),
        ("less", "less than", "<", "below it"),
        ("two.sided", "different from", "≠", "in both tails"),
    ],
)
def test_an_alternative_takes_its_own_tail(build, alternative, words, symbol, area, null):
    data = straight_line(1.7)
    t = (1.7 - null) / Linear(data["y"], X).se([0, 1])
    tails = {"greater": stats.t.sf(t, N - 2), "less": stats.t.cdf(t, N - 2)}
    p = tails.get(alternative, 2 * min(tails.values()))
    key = render(build, f"{{{{ ready.test(m, null={null}, alternative='{alternative}') }}}}", "y ~ x", data)
    assert key.says(f"is the slope {words} {null}?")
    assert key.says(f"Ha:β{symbol}{null}")
    assert key.quotes("statistic t: #") == [t]
    assert key.quotes("t = (# − #)") == [1.7, null]
    assert key.quotes(f"area {area} gives p = #") == [p]
    assert decision(key) == (p < 0.02)
    assert key.says(f"give evidence that the slope is {words} {null}") == (p < 0.02)


@either_side_of_alpha
def test_the_last_coefficient_is_tested_at_alpha(build, p, rejects):
    key = render(build, "{{ ready.test(m) }}", "y ~ x + z", plane_with_p(p))
    assert key.quotes("gives p = #") == [p]
    assert decision(key) == rejects
    assert key.says("is below 0.02, so we reject") == rejects
    assert key.says("do not show that the coefficient of age is different from 0") != rejects


def test_the_key_to_a_test_with_uneven_spread_adds_the_robust_t(build):
    y = 41.3 + 0.4 * X + noise(X) * X**2 / 10
    robust = Linear(y, X, robust=True)
    leading = Hc2(with_intercept(X), y)
    key = render(build, "{{ ready.test(m) }}", "y ~ x", {"x": X, "y": y})
    assert key.quotes("statistic t: #") == [Linear(y, X).t([0, 1])]
    assert key.quotes("robust standard error, t = # and p = #") == [robust.t([0, 1]), robust.p([0, 1])]
    key = render(build, "{{ ready.coefficients(m) }}", "y ~ x", {"x": X, "y": y})
    assert key.quotes("allows for that, #, the interval runs from # to #") == [
        leading.se([0, 1]),
        *leading.interval([0, 1], 0.9),
    ]


def test_the_variation_that_a_falling_line_explains(build):
    data = straight_line(-0.3)
    line = Linear(data["y"], X)
    explained = line.sst - line.sse
    key = render(build, "{{ ready.anova(m) }}{{ ready.r_squared(m) }}", "y ~ x", data)
    assert key.tables[0].column("Sum of squares") == [explained, line.sse, line.sst]
    assert key.quotes("F = # / # = #") == [explained, line.sigma**2, line.t([0, 1]) ** 2]
    assert key.quotes("SSR/SST = # / # = #") == [explained, line.sst, line.r_squared]
    assert key.quotes("square of r = #") == [-np.sqrt(line.r_squared)]
    assert key.quotes("#% of the variation in length") == [100 * line.r_squared]


@pytest.mark.parametrize(
    ("response", "invert", "centre"),
    [("y", np.asarray, "mean"), ("log(y)", np.exp, "median"), ("I(1/y)", np.reciprocal, "median")],
)
def test_the_prediction_interval_is_the_wider_of_two_in_the_units_of_y(build, response, invert, centre):
    scaled = 2.13 + 0.17 * X + noise(X) / 10
    line = Linear(scaled, X)
    for_mean = sorted(invert(line.interval([1, 8])[1:]))
    for_one = sorted(invert(line.prediction_limits([1, 8])))
    data = {"x": X, "y": invert(scaled)}
    key = render(build, "{{ ready.intervals(m, m.predict(8)) }}", f"{response} ~ x", data)
    assert key.says(f"weight = 8 g … 90% confidence interval for the {centre} length … 90% prediction")
    assert key.quotes("Confidence interval: (#, #) cm") == for_mean
    assert key.quotes("Prediction interval: (#, #) cm") == for_one
    leverage = 1 / N + (8 - X.mean()) ** 2 / SXX
    working = [2.13 + 0.17 * 8, T_MULTIPLIER, line.sigma, leverage]
    assert key.quotes("Confidence interval: # ± # × # × √#") == working
    assert key.quotes("Prediction interval: # ± # × # × √(1 + #)") == working
    assert key.says(f"90% confident that the {centre} … first interval … one new bird … second")
    assert key.quotes("second is wider by # cm") == [np.ptp(for_one) - np.ptp(for_mean)]


def test_a_prediction_interval_that_fails_is_followed_by_the_adaptive_one(build):
    data = {"x": X, "y": 141.3 + 9 * X + noise(X) * X**2 / 10}
    adaptive = fitsheet.fit(data, "y ~ x", level=LEVEL).predict({"x": [8]}).iloc[0]
    key = render(build, "{{ ready.intervals(m, m.predict(8)) }}", "y ~ x", data)
    assert key.says("prediction interval should not be relied on")
    assert key.quotes("adaptive interval … from # cm to # cm") == [adaptive.pi_lower, adaptive.pi_upper]


@pytest.mark.parametrize("far", [-3, 15])
def test_the_point_beyond_the_data_is_the_extrapolation(build, far):
    points = [{"x": far}, {"x": 4}]
    key = render(build, "{{ ready.extrapolation(m) }}", "y ~ x", straight_line(1.7), predict=points)
    assert key.quotes("from # g to # g, so # g is an extrapolation") == [1, 10, far]
    assert key.quotes("At 4 g: # cm") == [41.3 + 1.7 * 4]
    assert key.quotes(f"At {far} g: # cm".replace("-", "−")) == [41.3 + 1.7 * far]


@pytest.mark.parametrize(
    ("row", "claim"),
    [
        (noise(X).argmax(), "positive … predicts too little"),
        (noise(X).argmin(), "negative … predicts too much"),
    ],
)
def test_a_residual_is_observed_less_fitted(build, row, claim):
    data = straight_line(1.7)
    key = render(build, f"{{{{ ready.residual(m, {row + 1}) }}}}", "y ~ x", data)
    assert key.quotes("Residual: # cm") == [noise(X)[row]]
    assert key.quotes("# − # = #") == [data["y"][row], 41.3 + 1.7 * X[row], noise(X)[row]]
    assert key.says(f"it is {claim}")


@both_ways
def test_a_coefficient_with_its_interval_and_a_multiple(build, sign, word):
    y = 41.3 + 1.7 * X + 0.93 * sign * Z + noise(X, Z)
    plane = Linear(y, X, Z)
    key = render(build, "{{ ready.coefficients(m, 'z') }}", "y ~ x + z", {"x": X, "z": Z, "y": y})
    assert key.says("90% confidence interval on 57 degrees of freedom")
    assert key.quotes("Interval: (#, #)") == [*plane.interval([0, 0, 1])[1:]]
    assert key.quotes("interval is # ± # × #") == [0.93 * sign, stats.t.ppf(0.95, 57), plane.se([0, 0, 1])]
    assert key.quotes(f"age is higher by 1 year … # cm {word}") == [0.93]
    [step] = key.quotes("when age is higher by # years")
    assert key.quotes("Change: # cm") == [0.93 * sign * float(step)]


def test_a_prediction_is_transformed_back(build):
    y = np.exp(2.13 + 0.17 * X - 0.11 * Z + noise(X, Z) / 10)
    data = {"x": X, "z": Z, "y": y}
    key = render(build, "{{ ready.prediction(m) }}", "log(y) ~ x + z", data, predict=[{"x": 8, "z": 3}])
    fitted = 2.13 + 0.17 * 8 - 0.11 * 3
    assert key.says("weight = 8 g and age = 3 years, in the original units")
    assert key.quotes("Prediction: # cm") == [np.exp(fitted)]
    assert key.quotes("gives #, which transforms back to #") == [fitted, np.exp(fitted)]
    assert not key.says("beyond the data")


@pytest.mark.parametrize(
    ("formula", "slope_gap", "claim"),
    [("y ~ x + g", 0, "to be parallel"), ("y ~ x * g", -2.9, "not parallel")],
)
def test_each_group_has_its_own_line(build, formula, slope_gap, claim):
    key = render(build, "{{ ready.group_lines(m) }}", formula, two_lines(5.2, slope_gap))
    assert key.says("length against weight where diet is b")
    assert key.quotes("Intercept for b: #") == [41.3 + 5.2]
    assert key.quotes("Slope for b: #") == [1.7 + slope_gap]
    assert key.quotes("For a, the intercept is # and the slope is #") == [41.3, 1.7]
    assert key.says(claim)


@either_side_of_alpha
def test_an_interaction_is_tested_at_alpha(build, p, rejects):
    data = two_lines_with_p(p)
    smaller = Linear(data["y"], X, IS_B)
    larger = Linear(data["y"], X, IS_B, X * IS_B)
    key = render(build, "{{ ready.interaction(m) }}", "y ~ x * g", data)
    given = key.quotes("without the interaction … # on # degrees of freedom; with it, # on #")
    assert given == [smaller.sse, N - 3, larger.sse, N - 4]
    assert key.quotes("statistic F: #") == [stats.f.isf(p, 1, N - 4)]
    assert decision(key) == rejects
    assert key.says("give evidence that the predictors interact") == rejects


@either_side_of_alpha
def test_nested_models_are_tested_at_alpha(build, p, rejects):
    data = plane_with_p(p)
    smaller = Linear(data["y"], X)
    larger = Linear(data["y"], X, Z)
    key = render_comparison(build, "{{ ready.nested(c) }}", ["y ~ x", "y ~ x + z"], data)
    given = key.quotes("y ~ x has … # on # degrees of freedom, and y ~ x + z has # on #")
    assert given == [smaller.sse, N - 2, larger.sse, N - 3]
    assert key.quotes("F = ((# − #) / #) / (# / #)") == [smaller.sse, larger.sse, 1, larger.sse, N - 3]
    assert key.quotes("# on 1 and 57 degrees of freedom, and p = #") == [*larger.f_test(smaller)]
    assert decision(key) == rejects
    assert key.says("give evidence that the larger model fits better") == rejects


@either_side_of_alpha
def test_the_overall_test_is_at_alpha(build, p, rejects):
    errors = noise(X, Z)
    explained = stats.f.isf(p, 2, N - 3) * 2 * (errors @ errors) / (N - 3)
    y = 41.3 + np.sqrt(explained / SXX) * X + errors
    key = render(build, "{{ ready.anova(m) }}", "y ~ x + z", {"x": X, "z": Z, "y": y})
    assert key.tables[0].row("Regression", "p") == [p]
    assert key.says("give evidence that at least one") == rejects
    assert key.says("do not show that any") != rejects


def test_adjusted_r_squared(build):
    data = plane_with_p(0.5)
    plane = Linear(data["y"], X, Z)
    key = render(build, "{{ ready.adjusted_r_squared(m) }}", "y ~ x + z", data)
    adjusted = 1 - plane.sigma**2 / data["y"].var(ddof=1)
    assert key.quotes("# coefficients for # birds") == [3, N]
    assert key.quotes("residual sum of squares is # … total of #") == [plane.sse, plane.sst]
    assert key.quotes("1 − (# / #) / (# / #) = #") == [plane.sse, N - 3, plane.sst, N - 1, adjusted]
    assert key.says("rises only if the term lowers the residual mean square")


@pytest.mark.parametrize(
    ("vif", "advice"), [(4.7, "Below 5"), (5.3, "From 5 to 10"), (9.7, "From 5 to 10"), (10.3, "Above 10")]
)
def test_the_largest_vif_is_judged_by_its_size(build, vif, advice):
    # Age is weight plus two unrelated parts, one of them a predictor, so age has the largest VIF.
    wind = noise(X, seed=8)
    rest = noise(X, wind, seed=9)
    age = X + wind + rest * np.sqrt(np.var(X + wind) / (vif - 1)) / rest.std()
    data = {"x": X, "z": age, "wind": wind, "y": straight_line(1.7)["y"]}
    key = render(build, "{{ ready.vif(m) }}", "y ~ x + z + wind", data)
    assert key.quotes("regressing age … R2 = #") == [1 - 1 / vif]
    assert key.quotes("VIF: #") == [vif]
    assert key.quotes("square root, # … times larger") == [np.sqrt(vif)]
    assert key.says(advice)
