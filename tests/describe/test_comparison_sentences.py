"""Models side by side: which is called better or larger, and whose number is whose."""

import numpy as np
import pytest
from describe.claims import (
    BAND_LEVEL,
    IS_B,
    TWO_GROUPS,
    Generalised,
    Linear,
    N,
    X,
    Z,
    noise,
    quantiles,
    render,
    render_comparison,
    say,
    straight_line,
)
from pytest import approx
from scipy import stats

LOGS = 2 + 0.4 * X + noise(X) / 5
GROWTH = {"x": X, "y": np.exp(LOGS)}
STRAIGHT = Linear(GROWTH["y"], X)
LOGGED = Linear(LOGS, X)
# The average errors, in cm, of predicting each row from the others.
STRAIGHT_ERROR = np.mean(abs(STRAIGHT.left_out_errors))
LOGGED_ERROR = np.mean(abs(np.exp(LOGS) - np.exp(LOGS - LOGGED.left_out_errors)))


def test_the_model_that_made_the_data_is_called_better(build):
    template = "{{ c.say('better') }}\n\n{{ c.table('fit') }}\n\n{{ c.table('verdicts') }}"
    page = render_comparison(build, template, ["y ~ x", "log(y) ~ x"], GROWTH)
    assert page.says("log(y) ~ x is clearly better than y ~ x")
    assert page.quotes("error is # cm against # cm") == [LOGGED_ERROR, STRAIGHT_ERROR]
    assert page.says("violates no assumption … the other violates … linearity")
    fit, verdicts = page.tables
    assert fit.column("Average error (cm)") == [STRAIGHT_ERROR, LOGGED_ERROR]
    assert fit.row("y ~ x", "RMS error (cm)") == [np.sqrt(np.mean(STRAIGHT.left_out_errors**2))]
    smeared_means = np.exp(LOGGED.fitted) * np.exp(LOGGED.residuals).mean()
    original = 1 - np.sum((GROWTH["y"] - smeared_means) ** 2) / STRAIGHT.sst
    assert fit.row("log(y) ~ x", "R², own scale", "R², original scale") == [LOGGED.r_squared, original]
    assert verdicts.labels == ["y ~ x", "log(y) ~ x"]
    assert verdicts.column("Linearity") == ["Violated", "OK"]
    overall, *fifths = STRAIGHT.coverage(BAND_LEVEL)
    assert verdicts.caption.says("80% prediction interval")
    assert verdicts.row("y ~ x", "Coverage", "Worst fifth") == [overall, min(fifths)]


def test_the_most_accurate_model_is_named_even_if_it_is_not_clearly_better(build):
    y = 41.3 + 1.7 * X + 0.15 * Z + noise(X, Z)
    page = render_comparison(build, "{{ c.say('better') }}", ["y ~ x", "y ~ x + z"], {"x": X, "z": Z, "y": y})
    error = np.mean(abs(Linear(y, X, Z).left_out_errors))
    assert page.quotes("smallest average error, # cm … y ~ x + z") == [error]


def test_a_worse_model_is_not_called_better(build):
    page = render_comparison(build, "{{ c.say('better') }}", ["log(y) ~ x", "y ~ x"], GROWTH)
    assert page.says("no other model is clearly better than log(y) ~ x")


@pytest.mark.parametrize(("slope", "worst"), [(9, "highest"), (-9, "lowest")])
def test_the_worst_coverage_is_in_the_fifth_with_the_widest_spread(build, slope, worst):
    y = 200 + slope * X + noise(X) * np.where(X > 8.2, 9, 1)
    overall, *fifths = Linear(y, X).coverage(BAND_LEVEL)
    template = "{{ c.say('coverage') }}\n\n{{ c.table('coverage') }}\n\n{{ c.figure() }}"
    page = render_comparison(build, template, ["y ~ x", "y ~ z"], {"x": X, "z": Z, "y": y})
    claim = f"80% prediction interval of y ~ x covers #% … worst #% … {worst} fifth"
    assert page.quotes(claim) == [overall, min(fifths)]
    assert page.tables[0].row("y ~ x", "Overall", "Lowest", "Highest") == [overall, fifths[0], fifths[-1]]
    [panel] = page.panels
    assert panel.x_label.says("fifth of the fitted values")
    assert panel.y_label.says("covered (%)")
    assert panel.legend[:2] == ["Nominal 80%", "y ~ x"]
    assert dict(panel.lines[1].T)[panel.x_ticks[worst]] == approx(min(fifths))


@pytest.mark.parametrize("formulas", [["y ~ x", "y ~ x + z"], ["y ~ x + z", "y ~ x"]])
def test_the_smaller_model_is_the_one_with_fewer_terms_in_either_order(build, formulas):
    y = 41.3 + 1.7 * X + 0.1 * Z + noise(X, Z)
    f, p = Linear(y, X, Z).f_test(Linear(y, X))
    page = render_comparison(build, "{{ c.table('nested') }}", formulas, {"x": X, "z": Z, "y": y})
    assert page.tables[0].row(0, "Smaller model", "Larger model") == ["y ~ x", "y ~ x + z"]
    assert page.quotes("F = # on # and # df, p = #") == [f, 1, N - 3, p]


def test_the_better_poisson_model_accounts_for_more_of_the_deviance(build):
    eggs = stats.poisson.ppf(quantiles(stats.uniform, N, seed=5), np.exp(1.5 + 0.1 * X + 0.5 * IS_B))
    null, smaller, larger = (
        Generalised("poisson", eggs, *columns).deviance for columns in ([], [X], [X, IS_B])
    )
    data = {"x": X, "g": TWO_GROUPS, "eggs": eggs}
    template = "{{ c.say('better') }}\n\n{{ c.table('nested') }}"
    page = render_comparison(build, template, ["eggs ~ x", "eggs ~ x + g"], data, family="poisson")
    assert page.says("eggs ~ x + g is clearly better than eggs ~ x")
    assert page.quotes("#% of the deviance against #%") == [
        100 - 100 * larger / null,
        100 - 100 * smaller / null,
    ]
    assert page.quotes("χ² = # on # df") == [smaller - larger, 1]


def test_the_scale_that_made_the_data_is_recommended(build):
    template = say("transformation", "box_cox", "next_steps") + "{{ m.alternatives.table('predictions') }}"
    page = render(build, template, "y ~ x", GROWTH, predict=[{"x": 8}])
    assert page.says("log(y) ~ x is clearly better")
    assert page.says("fit log(y) ~ x with the same settings")
    assert page.quotes("error is # cm against # cm") == [LOGGED_ERROR, STRAIGHT_ERROR]
    assert page.tables[0].row("weight = 8 g", "Median") == [np.exp(2 + 0.4 * 8)]
    # The Box–Cox interval is at 95% whatever the model's level, and must say so.
    powers = np.linspace(-0.2, 0.2, 400)
    scaled = GROWTH["y"] / stats.gmean(GROWTH["y"])
    deviances = np.array([N * np.log(Linear((scaled**power - 1) / power, X).sse) for power in powers])
    inside = powers[deviances < deviances.min() + stats.chi2.ppf(0.95, 1)]
    quoted = page.quotes("power for length is # (95% interval: # to #)")
    assert list(map(float, quoted)) == approx([powers[deviances.argmin()], inside[0], inside[-1]], abs=0.006)
    assert page.says("1 means no change, 0.5 a square root, 0 a logarithm and −1 a reciprocal")


def test_a_straight_line_needs_no_other_scale(build):
    page = render(build, say("transformation", "next_steps"), "y ~ x", straight_line(1.7))
    assert page.says("none is clearly better")
    assert not page.says("with the same settings")


def test_a_better_family_has_its_error_before_that_of_the_line(build):
    eggs = stats.poisson.ppf(quantiles(stats.uniform, N, seed=5), np.exp(0.5 * X - 2))
    page = render(build, say("transformation"), "eggs ~ x", {"x": X, "eggs": eggs})
    assert page.says("use Poisson regression")
    poisson, line = page.quotes("RMS error is # against #")
    assert line == np.sqrt(np.mean(Linear(eggs, X).left_out_errors ** 2))
    assert float(poisson) < float(line)
