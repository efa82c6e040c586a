"""A fitted curve in words: whether it rises or falls, how it bends, and where it peaks."""

import numpy as np
import pytest
from describe.claims import X, noise, render, say


def finding(build, terms, curve):
    return render(build, say("finding"), f"y ~ {terms}", {"x": X, "y": 200 + curve + noise(X) / 1000})


@pytest.mark.parametrize(("sign", "word"), [(1, "lowest"), (-1, "highest")])
def test_a_parabola_turns_at_its_vertex(build, sign, word):
    page = finding(build, "x + I(x^2)", sign * (X - 4.3) ** 2)
    assert page.quotes(f"curve turns, and is {word} where weight is about # g") == [4.3]


@pytest.mark.parametrize(("sign", "verb"), [(1, "rises"), (-1, "falls")])
@pytest.mark.parametrize(
    ("curve", "bend"),
    [
        (X**2, "more steeply"),
        (-((X - 11) ** 2), "levels off"),
        (30 * (X - 5.5) - 0.45 * (X - 5.5) ** 3, "in the middle"),
        (5 * X + X**2 / 50, "steadily"),
    ],
    ids=["steeper", "flatter", "s-shaped", "straight"],
)
def test_a_curve_with_no_turn_rises_or_falls(build, curve, bend, sign, verb):
    page = finding(build, "poly(x, 3)", sign * curve)
    assert page.says(f"range of weight, the fitted curve {verb} … {bend}")


@pytest.mark.parametrize(
    ("sign", "claim"),
    [
        (1, "rises to a peak at about # g, falls to a trough at about # g, and then rises"),
        (-1, "falls to a trough at about # g, rises to a peak at about # g, and then falls"),
    ],
)
def test_a_cubic_has_its_turns_in_order(build, sign, claim):
    # Its slope is 3 (x − 3) (x − 8), and it lies between its turning values, ±31.25, all along the data.
    cubic = (X - 5.5) ** 3 - 18.75 * (X - 5.5)
    page = finding(build, "poly(x, 3)", sign * cubic)
    assert page.quotes(claim) == [3, 8]
    assert page.quotes("from # cm to # cm") == [200 - 31.25, 200 + 31.25]


@pytest.mark.parametrize(("sign", "first_peak"), [(1, 2), (-1, 3.5)])
def test_a_wave_has_its_period_and_a_peak(build, sign, first_peak):
    wave = 10 * np.cos(2 * np.pi * (X - 2) / 3)
    page = finding(build, "sin(2 * pi * x / 3) + cos(2 * pi * x / 3)", sign * wave)
    assert page.quotes("repeats every # … peak at about # g") == [3, first_peak]
