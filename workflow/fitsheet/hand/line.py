"""A simple linear regression worked by hand, by each usual formula and with the usual mistakes."""

import math
from collections.abc import Callable, Sequence

from fitsheet import formatting as fmt
from fitsheet.hand.distributions import critical_t
from fitsheet.hand.operations import INVERSES
from fitsheet.hand.quantity import Quantity, as_quantity, derive, given, named, residual_df, without_noise
from fitsheet.hand.readings import Readings
from fitsheet.hand.tolerances import Precision, Tolerances
from fitsheet.hand.working import Working
from fitsheet.results.sums import Critical, Mistake, Sums, Worked
from fitsheet.scales import SCALES, Rescaled, Scale

# The quantities of a calculation, by the names that templates and results.json use.
Steps = dict[str, Quantity]
# Makes a quantity that comes straight from the data, from its name and its value.
FromData = Callable[[str, float], Quantity]


def sqrt(value: float) -> Quantity:
    """Return a square root that keeps its argument's working."""
    return derive("sqrt", value)


def work_line(sums: Sums, data: Sequence[float] = ()) -> Steps:
    """Work out the least-squares line, its ANOVA table, and the test and interval for its slope.

    `data` are the values that a sheet must print for this to be done by hand.
    """
    line = _least_squares(sums, lambda name, value: given(name, value, data))
    slope = line["slope"]
    df = residual_df(sums.n - 2, sums.n)
    mse = named("mse", line["sse"] / df)
    s = named("s", sqrt(mse))
    r_squared = line["ssr"] / line["syy"]
    adjusted = 1 - (1 - float(r_squared)) * (sums.n - 1) / df
    se_slope = named("se_slope", s / sqrt(line["sxx"]))
    t_critical = _critical_t(sums.interval, df)
    margin = t_critical * se_slope
    return line | {
        "mse": mse,
        "s": s,
        "r_squared": named(
            "r_squared",
            r_squared,
            1 - line["sse"] / line["syy"],
            line["r"] ** 2,
            mistakes={"r_for_r_squared": float(line["r"]), "adjusted": adjusted},
        ),
        "f": named("f", line["ssr"] / mse),
        "se_slope": se_slope,
        "se_intercept": named("se_intercept", s * sqrt(1 / sums.n + line["mean_x"] ** 2 / line["sxx"])),
        "t": named("t", slope / se_slope),
        "t_critical": t_critical,
        "t_test_critical": _critical_t(sums.test, df),
        "slope_margin": margin,
        "slope_lower": named("slope_lower", slope - margin),
        "slope_upper": named("slope_upper", slope + margin),
    }


def work_point(sums: Sums, line: Steps, at: float, scale: Scale) -> Steps:
    """Work out the fitted value and its confidence (ci) and prediction (pi) intervals at one x.

    `at` is on the model's scale. A name that starts with "back_" is in the response's own units, and is left
    out where it would be infinite.
    """
    steps = _point_on_model_scale(sums, line, at)
    steps |= _back_transformed(steps, scale, sums.mean_y)
    steps = {name: value for name, value in steps.items() if math.isfinite(value)}
    if {"back_pi_upper", "back_pi_lower", "back_ci_upper", "back_ci_lower"} <= steps.keys():
        pi_width = steps["back_pi_upper"] - steps["back_pi_lower"]
        ci_width = steps["back_ci_upper"] - steps["back_ci_lower"]
        steps["extra_width"] = pi_width - ci_width
    return {name: named(name, value, mistakes=_point_mistakes(name, steps)) for name, value in steps.items()}


def worked(sums: Sums, scale: Scale) -> dict[str, Worked]:
    """Return the whole calculation as results.json holds it. A point's names end in its index, as "fit.0"."""
    line = work_line(sums)
    steps = dict(line)
    for index, x in enumerate(sums.xs):
        steps |= {f"{name}.{index}": value for name, value in work_point(sums, line, x, scale).items()}
    working = Working()
    positions = {name: working.add(quantity) for name, quantity in steps.items()}
    tolerances = Tolerances(working, positions.values(), positions.values(), Readings(), Readings())
    return {name: _as_saved(steps[name], position, tolerances) for name, position in positions.items()}


def in_own_units(value: Quantity, scale: Scale, side: float) -> Quantity:
    """Take a value from the model's scale back to the response's own units.

    On a reciprocal scale, a value whose sign differs from that of `side` becomes infinite.
    """
    if isinstance(scale, Rescaled):
        transformed = in_own_units(scale.after.undo(value), scale.function, scale.after.undo(side))
        return scale.before.undo(transformed)
    if scale is SCALES["identity"]:
        return value
    operation = next(name for name, known in INVERSES.items() if known is scale)
    return derive(operation, value, math.copysign(1, side))


def _least_squares(sums: Sums, from_data: FromData) -> Steps:
    """The means, the sums of squares and the coefficients."""
    n = sums.n
    totals = {"x": from_data("sum_x", n * sums.mean_x), "y": from_data("sum_y", n * sums.mean_y)}
    means = {
        "x": named("mean_x", totals["x"] / n, value=sums.mean_x),
        "y": named("mean_y", totals["y"] / n, value=sums.mean_y),
    }
    raw: Steps = {}
    centred: Steps = {}
    for u, v, value in (("x", "x", sums.sxx), ("x", "y", sums.sxy), ("y", "y", sums.syy)):
        raw[u + v] = from_data(f"sum_{u}{v}", value + n * float(means[u]) * float(means[v]))
        centred[u + v] = named(
            f"s{u}{v}",
            from_data(f"s{u}{v} from deviations", value),
            raw[u + v] - totals[u] * totals[v] / n,
            raw[u + v] - n * (means[u] * means[v]),
            (n * raw[u + v] - totals[u] * totals[v]) / n,
        )
    sxx = centred["xx"]
    sxy = centred["xy"]
    syy = centred["yy"]

    swapped_slope = sums.sxy / sums.syy
    r = named("r", sxy / sqrt(sxx * syy))
    through_r = r * sqrt(syy / (n - 1)) / sqrt(sxx / (n - 1))
    slope = named("slope", sxy / sxx, through_r, mistakes={"swapped": swapped_slope})
    intercept = named(
        "intercept",
        means["y"] - slope * means["x"],
        value=without_noise(sums.mean_y - float(slope) * sums.mean_x, abs(sums.mean_y)),
        mistakes={"swapped": sums.mean_x - swapped_slope * sums.mean_y},
    )
    from_residuals = from_data("sse from residuals", sums.sse)
    ssr = named("ssr", slope * sxy, slope**2 * sxx, sxy**2 / sxx, syy - from_residuals)
    sse = named(
        "sse",
        from_residuals,
        syy - ssr,
        syy * (1 - r**2),
        raw["yy"] - intercept * totals["y"] - slope * raw["xy"],
    )
    return {
        "mean_x": means["x"],
        "mean_y": means["y"],
        "sxx": sxx,
        "sxy": sxy,
        "syy": syy,
        "slope": slope,
        "intercept": intercept,
        "ssr": ssr,
        "sse": sse,
        "r": r,
    }


def _critical_t(critical: Critical, df: int) -> Quantity:
    return critical_t((1 + critical.level) / 2, df, critical.t, critical.tabled)


def _point_on_model_scale(sums: Sums, line: Steps, at: float) -> Steps:
    x = as_quantity(at)
    fit = line["intercept"] + line["slope"] * x
    leverage = 1 / sums.n + (x - line["mean_x"]) ** 2 / line["sxx"]
    steps = {"x": x, "fit": fit, "leverage": leverage}
    for kind, variance_factor in (("ci", leverage), ("pi", 1 + leverage)):
        se = line["s"] * sqrt(variance_factor)
        margin = line["t_critical"] * se
        steps[f"{kind}_se"] = se
        steps[f"{kind}_margin"] = margin
        steps[f"{kind}_lower"] = fit - margin
        steps[f"{kind}_upper"] = fit + margin
    return steps


def _back_transformed(steps: Steps, scale: Scale, mean_y: float) -> Steps:
    back = {"back_fit": in_own_units(steps["fit"], scale, mean_y)}
    for kind in ("ci", "pi"):
        limits = [in_own_units(steps[f"{kind}_{end}"], scale, mean_y) for end in ("lower", "upper")]
        if scale.is_decreasing:
            limits.reverse()
        back[f"back_{kind}_lower"], back[f"back_{kind}_upper"] = limits
    return back


def _point_mistakes(name: str, steps: Steps) -> dict[str, float]:
    """The other quantities of a point that students give in place of this one."""
    given_instead = {
        "ci_for_pi": name.replace("pi_", "ci_"),
        "pi_for_ci": name.replace("ci_", "pi_"),
        "no_back_transform": name.removeprefix("back_"),
    }
    return {
        mistake: float(steps[other])
        for mistake, other in given_instead.items()
        if other != name and other in steps
    }


def _as_saved(value: Quantity, position: int, tolerances: Tolerances) -> Worked:
    decimals = fmt.decimals_for(value)
    rule = tolerances.rule(position, Precision(decimals))
    return Worked(
        value=float(value),
        tolerance=float(rule.margin),
        also_accept=[(float(low), float(high)) for low, high in rule.beyond_margin],
        decimals=decimals,
        mistakes=[Mistake(name=name, value=float(wrong)) for name, wrong in rule.mistakes.items()],
    )
