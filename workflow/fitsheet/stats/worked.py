"""A simple regression worked by hand: each quantity, its tolerance, and the usual wrong values.

The tolerance is the furthest that the answer can move when every earlier quantity is rounded to four
significant figures, plus half a unit in the answer's own last place.
"""

import math
from collections.abc import Callable, Sequence
from statistics import NormalDist

from fitsheet.formatting import decimals_for
from fitsheet.formula.functions import is_basis
from fitsheet.results.fit import Mistake, Worked
from fitsheet.stats.inference import critical_t
from fitsheet.stats.least_squares import Fit
from fitsheet.stats.scales import invert

FIGURES = 4
Values = dict[str, float]


def is_simple(fit: Fit) -> bool:
    """One numeric predictor, an intercept and no weights."""
    design = fit.design
    is_line = (
        fit.p == 2
        and design.formula.intercept
        and len(design.variables) == len(design.formula.predictors) == 1
    )
    return (
        is_line
        and fit.family == "gaussian"
        and design.weights is None
        and not (design.formula.offsets or is_basis(design.formula.variables[0]))
        and not any(variable.keys for variable in design.variables.values())
    )


def work_by_hand(fit: Fit, xs: Sequence[float], level: float, alpha: float) -> dict[str, Worked]:
    """`xs` are the prediction points on the scale of the model. Their quantities end in their index."""
    x, y = fit.design.matrix[:, 1], fit.design.y
    dx, dy = x - x.mean(), y - y.mean()
    start = {"mean_x": x.mean(), "mean_y": y.mean(), "sxx": dx @ dx, "sxy": dx @ dy, "syy": dy @ dy}
    start |= {"t_critical": critical_t(level, fit.df), "t_test_critical": critical_t(1 - alpha, fit.df)}

    def calculate(given: Values, nudge: str = "") -> Values:
        return _calculate(given, fit.n, fit.sse, xs, lambda value: float(invert(fit, value)), nudge)

    right = calculate(start)
    # Points do not feed one another, so one nudge serves the same quantity at every point.
    nudged = [calculate(start, name) for name in dict.fromkeys(name.partition(".")[0] for name in right)]
    with_z = calculate(start | {"t_critical": NormalDist().inv_cdf((1 + level) / 2)})
    swapped = calculate(start | {"mean_x": y.mean(), "mean_y": x.mean(), "sxx": dy @ dy, "syy": dx @ dx})
    worked = {}
    for key, value in right.items():
        name = key.partition(".")[0]
        decimals = decimals_for(value, FIGURES)
        drift = sum(abs(other[key] - value) for other in nudged) + _half_unit(value)
        if not math.isfinite(drift):
            continue
        wrong = {
            "z_for_t": with_z[key],
            "swapped": swapped[key] if name in ("slope", "intercept") else None,
            "ci_for_pi": right.get(key.replace("pi_", "ci_")),
            "pi_for_ci": right.get(key.replace("ci_", "pi_")),
            "no_back_transform": right.get(key.removeprefix("back_")),
            "r_for_r_squared": right["r"] if name == "r_squared" else None,
        }
        # The printed value must itself be accepted, and Canvas needs an interval symmetric about it.
        tolerance = (
            math.ceil((drift + abs(round(value, decimals) - value)) * 10**decimals - 1e-9) / 10**decimals
        )
        mistakes = [
            Mistake.model_validate({"name": slip, "value": other})
            for slip, other in wrong.items()
            if other is not None and math.isfinite(other) and abs(other - value) > tolerance + 10**-decimals
        ]
        worked[key] = Worked(value=value, tolerance=tolerance, decimals=decimals, mistakes=mistakes)
    return worked


def _half_unit(value: float) -> float:
    return (
        0.5 * 10.0 ** (math.floor(math.log10(abs(value))) - FIGURES + 1)
        if value and math.isfinite(value)
        else 0
    )


def _calculate(
    start: Values, n: int, sse: float, xs: Sequence[float], back: Callable[[float], float], nudge: str
) -> Values:
    values: Values = {}

    def step(key: str, value: float) -> float:
        shift = _half_unit(value) if key.partition(".")[0] == nudge else 0.0
        values[key] = float(value + shift)
        return values[key]

    mean_x, mean_y, sxx, sxy, syy, t_critical, _ = (step(name, value) for name, value in start.items())
    slope = step("slope", sxy / sxx)
    intercept = step("intercept", mean_y - slope * mean_x)
    ssr = step("ssr", slope * sxy)
    # This is syy − ssr, arranged so that the subtraction does not cancel the digits of a close fit.
    sse = step("sse", abs(sse + (syy - start["syy"]) - (ssr - start["sxy"] / start["sxx"] * start["sxy"])))
    mse = step("mse", sse / (n - 2))
    s = step("s", math.sqrt(mse))
    step("r", sxy / math.sqrt(sxx * syy))
    step("r_squared", ssr / syy)
    step("f", ssr / mse)
    se_slope = step("se_slope", s / math.sqrt(sxx))
    step("t", slope / se_slope)
    margin = step("slope_margin", t_critical * se_slope)
    step("slope_lower", slope - margin)
    step("slope_upper", slope + margin)
    for index, given in enumerate(xs):
        x = (
            step(f"x.{index}", given)
            if float(f"{given:.{FIGURES + 2}g}") != given
            else values.setdefault(f"x.{index}", given)
        )
        centre = step(f"fit.{index}", intercept + slope * x)
        step(f"back_fit.{index}", back(centre))
        leverage = step(f"leverage.{index}", 1 / n + (x - mean_x) ** 2 / sxx)
        widths = []
        for kind, spread in (("ci", leverage), ("pi", 1 + leverage)):
            reach = step(
                f"{kind}_margin.{index}", t_critical * step(f"{kind}_se.{index}", s * math.sqrt(spread))
            )
            ends = (
                step(f"{kind}_lower.{index}", centre - reach),
                step(f"{kind}_upper.{index}", centre + reach),
            )
            lower, upper = sorted(map(back, ends))
            widths.append(
                -step(f"back_{kind}_lower.{index}", lower) + step(f"back_{kind}_upper.{index}", upper)
            )
        step(f"extra_width.{index}", widths[1] - widths[0])
    return values
