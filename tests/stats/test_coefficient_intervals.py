"""The intervals of coefficients and effects at the 80% level, under each covariance."""

import numpy as np
import pytest
from scipy import special
from stats.derivations import KEY, LEVEL, Hc2, Solution, classical, ends, glm, hc3, jackknife, with_intercept

import fitsheet

N = 60
RNG = np.random.default_rng(1)
X = RNG.uniform(1, 9, N)
NOISE = RNG.normal(0, 1, N)
COUNTS = RNG.poisson(np.exp(0.5 + 0.2 * X))
EVENTS = RNG.binomial(1, special.expit(0.4 * X - 2))
DESIGN = with_intercept(X)
SLOPE = [0, 1]


def fit(y, formula="y ~ x", columns=(), **options):
    return fitsheet.fit({"x": X, "y": y} | dict(columns), formula, level=LEVEL, **options)


def assert_intervals(result, covariance, expected):
    for coefficient, contrast in zip(result.coefficients, np.eye(2), strict=True):
        assert ends(coefficient.by(covariance).ci[KEY]) == pytest.approx(expected.interval(contrast))


@pytest.mark.parametrize(("covariance", "derive"), [("classical", classical), ("hc3", hc3)])
def test_a_linear_models_coefficients(covariance, derive):
    y = 2 * X + NOISE
    assert_intervals(fit(y), covariance, derive(DESIGN, y))


@pytest.mark.parametrize(("key", "level"), [("0.90", 0.9), ("0.95", 0.95), ("0.99", 0.99), ("0.70", 0.7)])
def test_the_usual_levels_and_the_bands_level_are_saved_too(key, level):
    y = 2 * X + NOISE
    slope = fit(y, band_level=0.7).coefficients[1]
    assert ends(slope.ci[key]) == pytest.approx(classical(DESIGN, y).interval(SLOPE, level))


def test_weighted_coefficients():
    y = 2 * X + NOISE * X
    assert_intervals(fit(y, weights="1 / x^2"), "classical", classical(DESIGN / X[:, None], y / X))


def test_tidy_gives_the_leading_interval_at_the_fits_level():
    y = 2 * X + NOISE * X**2
    slope = fit(y, band_level=0.7).tidy().iloc[1]
    assert slope.method == "hc2"
    assert [slope.lower, slope.upper] == pytest.approx(Hc2(DESIGN, y).interval(SLOPE))


def test_whole_clusters_in_two_equal_arms_give_the_t_interval_of_their_means():
    cluster = np.repeat(np.arange(10), N // 10)
    arm = cluster % 2
    y = 3 * arm + np.sin(cluster) + NOISE
    result = fit(y, "y ~ arm", {"arm": arm, "site": cluster}, cluster="site")
    of_means = classical(with_intercept(np.arange(10) % 2), y.reshape(10, -1).mean(axis=1))
    assert ends(result.coefficients[1].by("clustered").ci[KEY]) == pytest.approx(of_means.interval(SLOPE))


def test_a_series_is_jackknifed_in_five_stretches():
    y = 2 * X + NOISE.cumsum()
    result = fit(y, columns={"day": np.arange(N)}, order="day")
    assert_intervals(result, "serial", jackknife(DESIGN, y, np.arange(N) // (N // 5), df=4))


@pytest.mark.parametrize(("family", "y"), [("binomial", EVENTS), ("poisson", COUNTS)])
def test_wald_intervals_and_their_ratios(family, y):
    result = fit(y, family=family)
    expected = glm(DESIGN, y, family)
    assert_intervals(result, "classical", expected)
    assert ends(result.effects[0].ratio.ci[KEY]) == pytest.approx(np.exp(expected.interval(SLOPE)))


def test_overdispersed_counts_scale_the_errors_and_use_t():
    y = COUNTS * (1 + 2 * (NOISE > 0))
    poisson = glm(DESIGN, y, "poisson")
    mean = np.exp(DESIGN @ poisson.coefficients)
    dispersion = np.sum((y - mean) ** 2 / mean) / (N - 2)
    expected = Solution(poisson.coefficients, dispersion * poisson.covariance, N - 2)
    assert_intervals(fit(y, family="poisson"), "quasi", expected)


def test_an_average_difference_in_probability_has_the_error_of_the_delta_method():
    logistic = glm(DESIGN, EVENTS, "binomial")
    moved = with_intercept(X + 1)
    before = special.expit(DESIGN @ logistic.coefficients)
    after = special.expit(moved @ logistic.coefficients)
    gradient = (after * (1 - after) @ moved - before * (1 - before) @ DESIGN) / N
    [effect] = fit(EVENTS, family="binomial").effects
    assert effect.absolute.estimate == pytest.approx(np.mean(after - before))
    assert effect.absolute.se == pytest.approx(np.sqrt(gradient @ logistic.covariance @ gradient))


def test_an_effect_is_the_interval_of_a_difference_between_two_predictions():
    y = X**2 + NOISE
    expected = classical(with_intercept(X, X**2), y)
    effects = fit(y, "y ~ x + I(x^2)").effects
    assert effects
    for effect in effects:
        contrast = [0, effect.end - effect.start, effect.end**2 - effect.start**2]
        assert ends(effect.ci[KEY]) == pytest.approx(expected.interval(contrast))


@pytest.mark.parametrize("logarithm", ["log", "log10"])
def test_a_logged_responses_effect_is_a_share_whatever_the_base(logarithm):
    y = np.exp(0.3 * X + NOISE / 5)
    [effect] = fit(y, f"{logarithm}(y) ~ x").effects
    limits = classical(DESIGN, np.log(y)).interval(SLOPE)
    assert ends(effect.relative.ci[KEY]) == pytest.approx(np.expm1(limits))
