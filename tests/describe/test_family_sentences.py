"""What is said of logistic and Poisson models: which outcome is the event, and on what scale."""

import numpy as np
import pytest
from describe.claims import (
    HIGHER_OR_LOWER,
    IS_B,
    TWO_GROUPS,
    Generalised,
    N,
    X,
    agreeing_limits,
    quantiles,
    render,
    say,
    tabulate,
)
from pytest import approx
from scipy import special, stats

both_ways = pytest.mark.parametrize(("sign", "word"), HIGHER_OR_LOWER)
UNIFORM = quantiles(stats.uniform, N, seed=5)
LIMITS = ("Estimate", "Lower", "Upper")


def yes_or_no(is_yes):
    return np.where(is_yes, "yes", "no")


def survival(sign):
    """Outcomes whose log odds rise or fall by 0.5 for each unit of x."""
    return 1 * (special.expit(0.5 * sign * (X - 6)) > UNIFORM)


def survival_by_group(a, b):
    """Outcomes with so many events among the 30 rows of each group."""
    return 1 * (np.arange(N) // 2 < np.where(IS_B, b, a))


def counts(means):
    return stats.poisson.ppf(UNIFORM, means).astype(int)


def average_difference(model, step, invert):
    """The mean change in the fitted value when each row moves by `step`, with its limits."""

    def difference(coefficients):
        return np.mean(invert((model.design + step) @ coefficients) - invert(model.design @ coefficients))

    return agreeing_limits(model, step, difference)


def difference_in_shares(a, b):
    """The difference between two groups of 30 with so many events, and its limits, in percentage points."""

    def difference(coefficients):
        return 100 * (special.expit(coefficients.sum()) - special.expit(coefficients[0]))

    return agreeing_limits(Generalised("binomial", survival_by_group(a, b), IS_B), [0, 1], difference)


@both_ways
def test_a_logistic_slope_is_in_percentage_points_beside_its_odds_ratio(build, sign, word):
    alive = survival(sign)
    model = Generalised("binomial", alive, X)
    points = 100 * average_difference(model, [0, 1], special.expit)
    ratios = np.exp(model.interval([0, 1]))
    template = say("finding") + "{{ m.coefficient('x').meaning }}\n\n" + tabulate("effects", "coefficients")
    page = render(build, template, "alive ~ x", {"x": X, "alive": yes_or_no(alive)})
    assert page.quotes("1 g in weight, the odds ratio for alive is # (90% interval: # to #") == [*ratios]
    assert page.quotes("probability of alive is # percentage points (90% interval: # to #)") == [*points]
    assert page.quotes(f"log odds of alive is # {word}") == [abs(model.coefficients[1])]
    effects, coefficients = page.tables
    assert effects.caption.says("alive, in percentage points … 90% intervals")
    assert effects.row("weight + 1 g", *(f"Difference: {name}" for name in LIMITS)) == [*points]
    assert effects.row("weight + 1 g", *(f"Odds ratio: {name}" for name in LIMITS)) == [*ratios]
    assert coefficients.caption.says("log odds … odds ratios with 90% intervals")
    assert coefficients.row("weight", "Odds ratio", "Lower", "Upper") == [*ratios]
    test = [model.coefficients[1], model.se([0, 1]), model.t([0, 1]), model.p([0, 1])]
    assert coefficients.row("weight", "Estimate", "SE", "z", "p") == test


@pytest.mark.parametrize(
    ("response", "event", "gap", "shares", "events"),
    [
        ("alive", "alive", 50, [80, 30], 33),
        ("relevel(alive, ref = 'yes')", "alive = no", -50, [20, 70], 27),
        ("I(alive == 'no')", "alive = no", -50, [20, 70], 27),
    ],
)
def test_the_event_that_is_named_is_the_one_that_is_counted(build, response, event, gap, shares, events):
    data = {"g": TWO_GROUPS, "alive": yes_or_no(survival_by_group(a=9, b=24))}
    page = render(build, say("finding", "explained") + "{{ m.equation() }}", f"{response} ~ g", data)
    claim = f"probability of {event} is #% against #%, a difference of # percentage points"
    assert page.quotes(claim) == [*shares, gap]
    assert page.quotes(f"event {event} … # of # birds") == [events, N]
    assert page.quotes(f"log odds({event}) = #") == [special.logit(shares[1] / 100)]


def test_the_first_column_of_a_pair_holds_the_events(build):
    data = {"g": ["a", "a", "b", "b"], "dead": [4, 6, 14, 16], "alive": [16, 14, 6, 4]}
    page = render(build, say("finding", "explained"), "cbind(dead, alive) ~ g", data)
    assert page.quotes("probability of dead is #% against #% … # percentage points") == [75, 25, 50]
    assert page.quotes("odds ratio for dead is #") == [9]


def test_an_unclear_difference_in_probability_has_its_numbers(build):
    data = {"g": TWO_GROUPS, "alive": yes_or_no(survival_by_group(a=15, b=12))}
    page = render(build, say("finding"), "alive ~ g", data)
    assert page.quotes("# percentage points (90% interval: # to #)") == [*difference_in_shares(15, 12)]


def test_a_logistic_fit_is_measured_by_its_deviance_and_its_ranking(build):
    alive = survival(1)
    model = Generalised("binomial", alive, X)
    null = Generalised("binomial", alive)
    auc = np.mean(X[alive == 1][:, None] > X[alive == 0])
    template = say("explained") + tabulate("fit", "type2")
    page = render(build, template, "alive ~ x", {"x": X, "alive": yes_or_no(alive)})
    assert page.quotes("#% of the deviance") == [100 * (1 - model.deviance / null.deviance)]
    assert page.quotes("an event above a non-event #%") == [100 * auc]
    fit, tests = page.tables
    criteria = model.deviance + 2 * np.array([2, np.log(N)])
    measures = fit.row(0, "Null deviance", "Deviance", "AUC", "AIC", "BIC")
    assert measures == [null.deviance, model.deviance, auc, *criteria]
    drop = null.deviance - model.deviance
    assert tests.row("weight", "df", "Deviance", "p") == [1, drop, stats.chi2.sf(drop, 1)]


def test_groups_have_probabilities_in_percent_and_an_odds_ratio(build):
    alive = survival_by_group(a=24, b=9)
    model = Generalised("binomial", alive, IS_B)
    shares = 100 * special.expit(model.interval([1, 1]))
    template = tabulate("means", "pairs") + "{{ m.figure('means') }}"
    page = render(build, template, "alive ~ g", {"g": TWO_GROUPS, "alive": yes_or_no(alive)})
    means, pairs = page.tables
    assert means.caption.says("probability of alive")
    assert means.row("b", *LIMITS) == [*shares]
    assert pairs.row("b vs a", "Odds ratio", "Lower", "Upper") == [*np.exp(model.interval([0, 1]))]
    [panel] = page.panels
    assert panel.x_label.says("probability of alive (%)")
    assert panel.intervals()["b"] == approx(shares)


def test_a_predicted_probability_is_of_the_event(build):
    alive = survival(1)
    shares = 100 * special.expit(Generalised("binomial", alive, X).interval([1, 8]))
    template = "{{ m.points[0].sentence }}\n\n" + tabulate("predictions")
    page = render(build, template, "alive ~ x", {"x": X, "alive": yes_or_no(alive)}, predict=[{"x": 8}])
    assert page.quotes("8 g, the probability of alive … #% … 90% interval: #% to #%") == [*shares]
    assert page.tables[0].row("weight = 8 g", *LIMITS) == [*shares]


def test_the_value_at_which_a_probability_is_reached(build):
    alive = survival(-1)
    intercept, slope = Generalised("binomial", alive, X).coefficients
    page = render(build, say("finding"), "alive ~ x", {"x": X, "alive": yes_or_no(alive)}, inverse=[0.7])
    assert page.quotes("alive is 70%, weight … # g") == [(special.logit(0.7) - intercept) / slope]


@pytest.mark.parametrize(("events", "word"), [(30, "always"), (0, "never")])
def test_separation_says_which_outcome_a_group_always_has(build, events, word):
    data = {"g": TWO_GROUPS, "alive": yes_or_no(survival_by_group(a=15, b=events))}
    page = render(build, say("finding"), "alive ~ g", data)
    assert page.says(f"30 rows with diet = b … alive {word} occurs")


@both_ways
def test_a_poisson_slope_is_in_counts_beside_its_rate_ratio(build, sign, word):
    eggs = counts(12 * np.exp(0.15 * sign * (X - 5)))
    model = Generalised("poisson", eggs, X)
    difference = average_difference(model, [0, 1], np.exp)
    ratios = np.exp(model.interval([0, 1]))
    template = say("finding") + "{{ m.coefficient('x').meaning }}\n\n{{ m.equation() }}\n\n"
    template += tabulate("coefficients", "predictions")
    page = render(build, template, "eggs ~ x", {"x": X, "eggs": eggs}, family="poisson", predict=[{"x": 8}])
    assert page.quotes("difference in the mean of eggs is # (90% interval: # to #)") == [*difference]
    assert page.quotes("1 g in weight, the rate ratio for eggs is # (90% interval: # to #") == [*ratios]
    assert page.quotes(f"log of the mean eggs is # {word}") == [abs(model.coefficients[1])]
    assert page.quotes("log(mean eggs) = #") == [model.coefficients[0]]
    coefficients, predictions = page.tables
    assert coefficients.row("weight", "Rate ratio", "Lower", "Upper") == [*ratios]
    mean = predictions.row("weight = 8 g", "Estimate", "For the mean: Lower", "For the mean: Upper")
    assert mean == [*np.exp(model.interval([1, 8]))]
    lower, upper = map(float, predictions.row(0, "For one bird: Lower", "For one bird: Upper"))
    assert [lower, upper] == approx(stats.poisson.interval(0.9, float(mean[0])), abs=2)


def test_a_rate_is_per_the_amount_that_is_named(build):
    hours = 20 * X
    eggs = counts(hours * np.where(IS_B, 0.3, 0.1))
    data = {"g": TWO_GROUPS, "hours": hours, "eggs": eggs}
    page = render(build, say("finding"), "eggs ~ g + offset(log(hours))", data, family="poisson")
    a, b = (100 * eggs[group == TWO_GROUPS].sum() / hours[group == TWO_GROUPS].sum() for group in "ab")
    assert page.quotes("rate of eggs per 100 hours is # against #, a difference of #") == [b, a, b - a]
    assert page.quotes("rate ratio for eggs is #") == [b / a]


@pytest.mark.parametrize(("ratio", "bound"), [(1e5, "over 10,000"), (1e-5, "under 0.0001")])
def test_an_extreme_ratio_is_given_as_a_bound_on_its_own_side(build, ratio, bound):
    data = {"g": TWO_GROUPS, "hours": np.where(IS_B, 1 / ratio, 1), "eggs": counts(9)}
    page = render(build, tabulate("coefficients"), "eggs ~ g + offset(log(hours))", data, family="poisson")
    assert page.tables[0].row("diet = b", "Rate ratio") == [bound]


@pytest.mark.parametrize(
    ("family", "response", "scale"),
    [("poisson", counts(10 + 2 * (X - 4) ** 2), "mean"), ("binomial", survival(1), "odds")],
    ids=["poisson", "binomial"],
)
def test_a_curve_is_measured_on_the_scale_of_the_family(build, family, response, scale):
    page = render(build, "{{ m.verdicts.linearity.reason }}", "r ~ x", {"x": X, "r": response}, family=family)
    assert page.says(f"would move the fitted {scale}")


def test_a_printout_tells_the_null_deviance_from_the_residual_one(build):
    alive = survival(1)
    page = render(build, "{{ m.printout() }}", "alive ~ x", {"x": X, "alive": yes_or_no(alive)})
    assert page.quotes("Null deviance: # on #") == [Generalised("binomial", alive).deviance, N - 1]
    assert page.quotes("Residual deviance: # on #") == [Generalised("binomial", alive, X).deviance, N - 2]


def test_overdispersion_is_the_variance_over_that_of_the_law(build):
    eggs = 4 * counts(np.where(IS_B, 9, 5))
    model = Generalised("poisson", eggs, IS_B)
    template = say("reliability") + "{{ m.verdicts.dispersion.reason }}\n\n" + tabulate("coefficients")
    page = render(build, template, "eggs ~ g", {"g": TWO_GROUPS, "eggs": eggs}, family="poisson")
    assert page.says("scaled … vary more than the Poisson")
    assert page.quotes("variance is # times … Poisson") == [model.dispersion]
    errors = page.tables[0].row("diet = b", "SE", "Classical SE")
    assert errors == [np.sqrt(model.dispersion) * model.se([0, 1]), model.se([0, 1])]


def test_calibration_has_the_fitted_average_across_and_the_observed_one_up(build):
    # A straight line misses this curve, so the two averages differ plainly.
    eggs = counts(10 + 2 * (X - 4) ** 2)
    template = tabulate("calibration") + "{{ m.figure('residuals') }}"
    page = render(build, template, "eggs ~ x", {"x": X, "eggs": eggs}, family="poisson")
    model = Generalised("poisson", eggs, X)
    tenths = np.argsort(model.fitted).reshape(10, -1)
    fitted = model.fitted[tenths].mean(axis=1)
    observed = eggs[tenths].mean(axis=1)
    [table] = page.tables
    assert table.column("Fitted") == [*fitted]
    assert table.column("Observed") == [*observed]
    calibration, residuals = page.panels
    assert calibration.x_label.says("fitted")
    assert calibration.y_label.says("observed")
    assert calibration.alt.says("observed against fitted")
    assert calibration.dots[0] == approx(np.array([fitted, observed]))
    diagonal, bars = calibration.lines
    assert diagonal[0] == approx(diagonal[1])
    assert bars[0] == approx(np.repeat(fitted, 2))
    assert bars[1].reshape(-1, 2).mean(axis=1) == approx(observed)
    assert residuals.y_label.says("Pearson residual")
    assert residuals.dots[0][1] == approx(model.pearson_residuals)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_fitted_probability_is_drawn_against_an_axis_in_percent(build, sign):
    alive = survival(sign)
    page = render(build, "{{ m.figure('bands') }}", "alive ~ x", {"x": X, "alive": yes_or_no(alive)})
    [panel] = page.panels
    assert page.says("probability of alive against weight … 80%")
    assert panel.x_label.says("weight (g)")
    assert panel.y_label.says("probability of alive")
    assert [f"{height:.0%}" for height in panel.y_ticks.values()] == list(panel.y_ticks)
    x, y = panel.lines[0]
    assert y == approx(special.expit(np.polyval(Generalised("binomial", alive, X).coefficients[::-1], x)))


def test_differences_in_probability_are_drawn_in_points(build):
    data = {"g": TWO_GROUPS, "alive": yes_or_no(survival_by_group(a=24, b=9))}
    [panel] = render(build, "{{ m.figure('coefficients') }}", "alive ~ g", data).panels
    assert panel.x_label.says("probability (points)")
    assert panel.intervals() == {"diet: b vs a": approx(difference_in_shares(24, 9), rel=1e-4)}
