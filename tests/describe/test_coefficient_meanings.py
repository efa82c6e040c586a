"""The meaning of one coefficient, as an answer key gives it."""

import numpy as np
import pytest
from describe.claims import HIGHER_OR_LOWER, IS_B, TWO_GROUPS, N, X, Z, noise, render, two_lines

both_ways = pytest.mark.parametrize(("sign", "word"), HIGHER_OR_LOWER)
MEANINGS = "{% for b in m.coefficients %}{{ b.meaning }}\n\n{% endfor %}"


@both_ways
def test_an_intercept_a_slope_and_a_level(build, sign, word):
    y = sign * (41.3 + 1.7 * X + 5.2 * IS_B) + noise(X, IS_B)
    page = render(build, MEANINGS, "y ~ x + g", {"x": X, "g": TWO_GROUPS, "y": y})
    assert page.quotes("intercept, # cm … mean length … weight is 0 and diet is a") == [41.3 * sign]
    assert page.quotes(f"weight is higher by 1 g … mean length is # cm {word} … diet held fixed") == [1.7]
    assert page.quotes(f"mean length is # cm {word} for diet b than for a … weight held fixed") == [5.2]


@both_ways
def test_a_slope_that_differs_between_groups(build, sign, word):
    page = render(build, MEANINGS, "y ~ x * g", two_lines(gap=-5.2 * sign, slope_gap=0.6 * sign))
    assert page.quotes(f"slope in weight is # cm {word} for diet b than for a") == [0.6]
    assert page.quotes("weight is higher by 1 g … # cm higher, where diet is a") == [1.7]
    assert page.quotes("mean length is # cm … for diet b than for a, where weight is 0") == [5.2]


@both_ways
def test_a_slope_that_depends_on_another_number(build, sign, word):
    y = 41.3 + 1.7 * X + 0.9 * Z + 0.6 * sign * X * Z + noise(X, Z, X * Z)
    page = render(build, MEANINGS, "y ~ x * z", {"x": X, "z": Z, "y": y})
    assert page.quotes(f"age is higher by 1 year, the slope in weight is # cm {word}") == [0.6]
    assert page.quotes("age is higher by 1 year … # cm higher, where weight is 0") == [0.9]


@both_ways
def test_a_gap_that_differs_between_groups(build, sign, word):
    is_south = 1.0 * (np.arange(N) >= N / 2)
    y = 41.3 + 5.2 * IS_B + 2.6 * sign * IS_B * is_south + noise(IS_B, is_south, IS_B * is_south)
    data = {"g": TWO_GROUPS, "h": np.where(is_south, "south", "north"), "y": y}
    page = render(build, MEANINGS, "y ~ g * h", data)
    assert page.quotes(f"from diet a to b is # cm {word} for site south than for north") == [2.6]


def test_without_a_baseline_each_group_has_its_own_signed_constant_and_slope(build):
    page = render(build, MEANINGS, "y ~ 0 + g + g:x", two_lines(gap=-50, slope_gap=-4))
    assert page.quotes("constant for diet a is # cm") == [41.3]
    assert page.quotes("constant for diet b is # cm") == [-8.7]
    assert page.quotes("slope in weight for diet b is # cm") == [-2.3]


@both_ways
@pytest.mark.parametrize(("function", "base"), [("log", np.e), ("log10", 10)])
def test_a_coefficient_of_a_logged_response_has_no_unit_and_multiplies(build, function, base, sign, word):
    y = base ** (3 + 0.2 * sign * X + noise(X) / 10)
    page = render(build, "{{ m.slope.meaning }}", f"{function}(y) ~ x", {"x": X, "y": y})
    assert page.quotes(f"mean {function}(length) is # {word}") == [0.2]
    assert page.quotes("multiplies length by #") == [base ** (0.2 * sign)]
