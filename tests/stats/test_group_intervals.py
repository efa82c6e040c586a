"""The intervals of adjusted means and of their differences, at the 80% level."""

from itertools import combinations

import numpy as np
import pytest
from stats.derivations import KEY, LEVEL, classical, ends, glm, hc3, with_intercept

import fitsheet

N = 45
RNG = np.random.default_rng(2)
X = RNG.uniform(1, 9, N)
GROUP = np.resize(["a", "b", "c", "c"], N)
DESIGN = with_intercept(X, GROUP == "b", GROUP == "c")
Y = DESIGN @ [20, 1, -2, 4] + RNG.normal(0, 1, N)
COUNTS = RNG.poisson(Y / 5)
# Each group's row of the design, with x at its mean.
MEANS = with_intercept(np.full(3, X.mean()), [0, 1, 0], [0, 0, 1])
GAPS = [second - first for first, second in combinations(MEANS, 2)]


def fit(formula, y=Y, **options):
    return fitsheet.fit({"x": X, "g": GROUP, "y": y}, formula, level=LEVEL, band_level=0.7, **options)


@pytest.fixture(scope="module")
def linear():
    return fit("y ~ x + g")


def limits(table):
    return table[["lower", "upper"]].to_numpy()


def test_adjusted_means(linear):
    expected = np.array([classical(DESIGN, Y).interval(mean) for mean in MEANS])
    assert limits(linear.means("g")) == pytest.approx(expected)


@pytest.mark.parametrize(("covariance", "derive"), [("classical", classical), ("hc3", hc3)])
def test_saved_means_under_each_covariance(linear, covariance, derive):
    for mean, row in zip(linear.groups[0].means, MEANS, strict=True):
        assert ends(mean.by(covariance).ci[KEY]) == pytest.approx(derive(DESIGN, Y).interval(row))


def test_pairs_have_tukeys_intervals(linear):
    expected = np.array([classical(DESIGN, Y).tukey_interval(gap, means=3) for gap in GAPS])
    assert limits(linear.pairs("g")) == pytest.approx(expected, rel=1e-5)


def test_a_logged_responses_means_go_back_to_its_units_and_its_pairs_are_ratios():
    result = fit("log(y) ~ x + g")
    logged = classical(DESIGN, np.log(Y))
    assert limits(result.means("g")) == pytest.approx(np.exp([logged.interval(mean) for mean in MEANS]))
    ratio = result.groups[0].pairs[0].ratio
    assert ends(ratio.ci[KEY]) == pytest.approx(np.exp(logged.tukey_interval(GAPS[0], means=3)), rel=1e-5)


def test_mean_counts():
    means = fit("y ~ x + g", COUNTS, family="poisson").groups[0].means
    for mean, row in zip(means, MEANS, strict=True):
        expected = np.exp(glm(DESIGN, COUNTS, "poisson").interval(row))
        assert ends(mean.original.ci[KEY]) == pytest.approx(expected)
