"""The ways in which students work out answers, rightly and wrongly. It shares no code with fitsheet.

A route is a dictionary of answers, by the names that `simulated_students.QUESTIONS` gives to the blanks.
"""

import math
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from itertools import product

import numpy as np
from scipy import optimize, special, stats

CARRIED_FIGURES = 6
CALCULATOR_FIGURES = 10
# Two numbers are nearly equal if they differ by less than this share.
NEARLY_EQUAL = 0.01
# The rows of a printed t table, which has three decimals.
TABLE_ROWS = (*range(1, 31), 40, 60, 120)
UPPER = 0.975
Z = 1.96
# R prints any smaller p-value as less than this.
R_SMALLEST_P = 2e-16


def to_decimals(value, decimals):
    """Round a half upwards, as people do."""
    return float(Decimal(repr(float(value))).quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP))


def magnitude(value):
    return math.floor(math.log10(abs(value))) if value else 0


def to_figures(value, figures):
    return to_decimals(value, figures - 1 - magnitude(value))


def six(value):
    return to_figures(value, CARRIED_FIGURES)


def ten(value):
    return to_figures(value, CALCULATOR_FIGURES)


def total(terms, keep):
    """Add up a column of a table in which each term was written down."""
    return keep(math.fsum(map(keep, terms)))


def exact_t(df):
    return float(stats.t.ppf(UPPER, df))


def t_multipliers(df):
    row = max(row for row in TABLE_ROWS if row <= df)
    return {"t from a table": to_decimals(exact_t(row), 3), "exact t": six(exact_t(df))}


def t_p_value(t, df):
    return float(2 * special.stdtr(df, -abs(t)))


def f_p_value(f, df1, df2):
    return float(special.fdtrc(df1, df2, f))


def ends(name, centre, margin, back=float, keep=float):
    return {f"{name} lower": back(keep(centre - margin)), f"{name} upper": back(keep(centre + margin))}


@dataclass
class Task:
    """What a sheet asks of a linear model. Points and rows are on the model's scale, with a 1 first."""

    X: np.ndarray
    y: np.ndarray
    # Takes a value on the model's scale to the data's units.
    back: object
    # The points of `intervals` and `prediction`, and of `extrapolation`, by the names of their blanks.
    points: dict
    # The index of the row whose residual is asked for.
    row: int
    # The increase in the first predictor whose effect is asked for.
    step: float


class LeastSquares:
    """A fit at full precision. Wrong methods may give it other degrees of freedom."""

    def __init__(self, X, y, df=None):
        self.n, self.p = X.shape
        self.df = df or self.n - self.p
        q, r = np.linalg.qr(X)
        self.root = np.linalg.inv(r)
        self.b = self.root @ q.T @ y
        self.sse = float(np.sum((y - X @ self.b) ** 2))
        self.sst = float(np.sum((y - y.mean()) ** 2))
        self.ssr = self.sst - self.sse
        self.mse = self.sse / self.df
        self.s = math.sqrt(self.mse)
        self.se = self.s * np.linalg.norm(self.root, axis=1)
        self.r_squared = self.ssr / self.sst
        self.adjusted = 1 - self.mse / (self.sst / (self.n - 1))

    def leverage(self, point):
        return float(np.sum((point @ self.root) ** 2))


def degrees_of_freedom(n, p):
    return {"regression df": p - 1, "residual df": n - p, "total df": n - 1}


def mean_squares(ssr, sse, df1, df2, keep=float):
    msr = keep(ssr / df1)
    mse = keep(sse / df2)
    f = keep(msr / mse)
    return {"MSR": msr, "MSE": mse, "F": f, "p of F": f_p_value(f, df1, df2)}


def from_coefficients(task, b, se, df, multiplier, keep=float):
    """What follows from the coefficients and their standard errors. The test is of the last."""

    def fitted(point):
        return keep(math.fsum(keep(each * keep(value)) for each, value in zip(b, point, strict=True)))

    t = keep(b[-1] / se[-1])
    return {
        "intercept": b[0],
        "slope": b[1],
        "t": t,
        "p of t": t_p_value(t, df),
        **ends("slope", b[1], keep(multiplier * se[1])),
        "change": task.step * b[1],
        "residual": keep(task.y[task.row]) - fitted(task.X[task.row]),
        **{name: task.back(fitted(point)) for name, point in task.points.items()},
    }


def two_intervals(task, b, s, leverage, multiplier, keep=float):
    fitted = keep(b[0] + keep(b[1] * keep(task.points["prediction"][1])))
    answers = {}
    for name, variance in (("CI", leverage), ("PI", keep(1 + leverage))):
        margin = keep(multiplier * keep(s * keep(math.sqrt(variance))))
        answers |= ends(name, fitted, margin, task.back, keep)
    return answers


def vif(X):
    """That of the first predictor."""
    return 1 / (1 - LeastSquares(np.delete(X, 1, axis=1), X[:, 1]).r_squared)


def nested_f(sse_smaller, sse_larger, df1, df2, keep=float):
    return keep(keep(sse_smaller - sse_larger) / df1) / keep(sse_larger / df2)


def full_precision(task, df=None, multiplier=None):
    """Every answer, unrounded. The smaller of two nested models has only the first predictor."""
    fit = LeastSquares(task.X, task.y, df)
    multiplier = multiplier or exact_t(fit.df)
    answers = from_coefficients(task, fit.b, fit.se, fit.df, multiplier)
    answers |= degrees_of_freedom(fit.n, fit.p) | mean_squares(fit.ssr, fit.sse, fit.p - 1, fit.df)
    answers |= {"SSR": fit.ssr, "SSE": fit.sse, "SST": fit.sst}
    answers |= {"R²": fit.r_squared, "adjusted R²": fit.adjusted}
    if fit.p == 2:
        return answers | two_intervals(
            task, fit.b, fit.s, fit.leverage(task.points["prediction"]), multiplier
        )
    smaller = LeastSquares(task.X[:, :2], task.y)
    return answers | {"VIF": vif(task.X), "nested F": nested_f(smaller.sse, fit.sse, fit.p - 2, fit.df)}


# By hand, from the data


def _by_deviations(u, v, keep):
    mean_u = keep(total(u, keep) / len(u))
    mean_v = keep(total(v, keep) / len(v))
    return total([keep(a - mean_u) * keep(b - mean_v) for a, b in zip(u, v, strict=True)], keep)


def _by_totals(u, v, keep):
    return keep(total(u * v, keep) - keep(keep(total(u, keep) * total(v, keep)) / len(u)))


def _by_means(u, v, keep):
    n = len(u)
    return keep(total(u * v, keep) - keep(n * keep(keep(total(u, keep) / n) * keep(total(v, keep) / n))))


SUMS_OF_PRODUCTS = {"deviations": _by_deviations, "shortcut totals": _by_totals, "shortcut means": _by_means}
SLOPES = ("Sxy/Sxx", "slope from r")
RESIDUAL_SUMS = ("SSE by subtraction", "SSE from residuals", "SSE from R²")


def by_hand(task, minds_subtractions=False):
    """Every usual route through a simple regression, by name.

    One that meets a sum of squares of 0 or less is None, since a student would see that and start again.
    With `minds_subtractions`, a route that subtracts nearly equal sums is worked to ten figures.
    """
    multipliers = t_multipliers(len(task.y) - 2)
    routes = {}
    for sums, slope, sse, t in product(SUMS_OF_PRODUCTS, SLOPES, RESIDUAL_SUMS, multipliers):
        keep = ten if minds_subtractions and _subtracts_nearly_equal(task, sums, sse) else six
        routes[f"{sums}, {slope}, {sse}, {t}"] = _line_by_hand(task, sums, slope, sse, multipliers[t], keep)
    return routes


def _subtracts_nearly_equal(task, sums_route, sse_route):
    x = task.X[:, 1]
    r_squared = np.corrcoef(x, task.y)[0, 1] ** 2
    # What each subtraction leaves, as a share of what it starts from.
    left = [r_squared if sse_route == "SSE from residuals" else 1 - r_squared]
    if sums_route != "deviations":
        left += [np.var(column) / np.mean(column**2) for column in (x, task.y)]
    return min(left) < NEARLY_EQUAL


def _line_by_hand(task, sums_route, slope_route, sse_route, multiplier, keep):
    x = np.array([*map(keep, task.X[:, 1])])
    y = np.array([*map(keep, task.y)])
    sxx, sxy, syy = (SUMS_OF_PRODUCTS[sums_route](u, v, keep) for u, v in ((x, x), (x, y), (y, y)))
    if sxx <= 0 or syy <= 0:
        return None
    n = len(x)
    mean_x = keep(total(x, keep) / n)
    r = keep(sxy / keep(math.sqrt(keep(sxx * syy))))
    slope = keep(sxy / sxx)
    if slope_route == "slope from r":
        sd_x, sd_y = (keep(math.sqrt(keep(each / (n - 1)))) for each in (sxx, syy))
        slope = keep(r * keep(sd_y / sd_x))
    b = keep(keep(total(y, keep) / n) - keep(slope * mean_x)), slope

    if sse_route == "SSE by subtraction":
        ssr = keep(slope * sxy)
        sse = keep(syy - ssr)
        r_squared = ssr / syy
    elif sse_route == "SSE from residuals":
        sse = total([keep(v - keep(b[0] + keep(slope * u))) ** 2 for u, v in zip(x, y, strict=True)], keep)
        ssr = keep(syy - sse)
        r_squared = 1 - keep(sse / syy)
    else:
        r_squared = keep(r * r)
        ssr = keep(r_squared * syy)
        sse = keep(keep(1 - r_squared) * syy)
    if sse <= 0 or ssr <= 0:
        return None

    s = keep(math.sqrt(keep(sse / (n - 2))))
    se = keep(s / keep(math.sqrt(sxx)))
    distance = keep(keep(task.points["prediction"][1]) - mean_x)
    leverage = keep(keep(1 / n) + keep(keep(distance**2) / sxx))
    return {
        **from_coefficients(task, b, (None, se), n - 2, multiplier, keep),
        **two_intervals(task, b, s, leverage, multiplier, keep),
        **degrees_of_freedom(n, 2),
        **mean_squares(ssr, sse, 1, n - 2, keep),
        "SSR": ssr,
        "SSE": sse,
        "SST": syy,
        "R²": r_squared,
    }


# From what the sheet prints


def from_the_sheet(task, printed, multiplier, keep):
    """`printed` has the numbers that were read off the sheet, by the question that gives them."""
    n, p = task.X.shape
    answers = degrees_of_freedom(n, p)
    if "coefficients" in printed:
        answers |= from_coefficients(task, *printed["coefficients"], n - p, multiplier, keep)
    if "anova" in printed:
        answers |= mean_squares(*printed["anova"], p - 1, n - p, keep)
    if "r_squared" in printed:
        ssr, sst = printed["r_squared"]
        answers["R²"] = ssr / sst
    if "adjusted_r_squared" in printed:
        sse, sst = printed["adjusted_r_squared"]
        answers["adjusted R²"] = 1 - keep(keep(sse / (n - p)) / keep(sst / (n - 1)))
    if "vif" in printed:
        answers["VIF"] = 1 / keep(1 - printed["vif"][0])
    if "nested" in printed:
        answers["nested F"] = nested_f(*printed["nested"], p - 2, n - p, keep)
    return answers


# With R


def r_column(values, digits):
    """Numbers as R's `format` shows them together: to at least `digits` figures, with common decimals."""
    rounded = [Decimal(repr(to_figures(value, digits))).normalize() for value in values]
    decimals = max(0, *(-each.as_tuple().exponent for each in rounded))
    figures = max(len(each.as_tuple().digits) for each in rounded)
    fixed_width = max(len(f"{value:.{decimals}f}") for value in values)
    scientific_width = max(len(f"{value:.{figures - 1}e}") for value in values)
    if fixed_width <= scientific_width:
        return [to_decimals(value, decimals) for value in values]
    return [to_figures(value, figures) for value in values]


def r_coefficients(b, se):
    """The estimates and standard errors of `summary`, by the rule of R's `printCoefmat`."""
    values = [*b, *se]
    decimals = max(1, 3 - min(map(magnitude, values)))
    shown = r_column([to_decimals(value, decimals) for value in values], 4)
    return shown[: len(b)], shown[len(b) :]


def r_sums(values):
    """A column of sums or mean squares in `anova`, which rounds them all to suit the largest."""
    decimals = max(0, round(5 - math.log10(max(values))))
    return r_column([to_decimals(value, decimals) for value in values], 5)


def r_p_value(p, figures):
    return max(to_figures(p, figures), R_SMALLEST_P)


def r_anova(task):
    """The sums of squares and the mean squares of each predictor in turn, and then of the residuals."""
    n, p = task.X.shape
    remaining = [LeastSquares(task.X[:, :columns], task.y).sse for columns in range(2, p + 1)]
    explained = [float(each) for each in -np.diff([np.sum((task.y - task.y.mean()) ** 2), *remaining])]
    return r_sums([*explained, remaining[-1]]), r_sums([*explained, remaining[-1] / (n - p)])


def with_r(task):
    """The routes of students who copy what R prints, calculate from that, or keep full precision."""
    fit = LeastSquares(task.X, task.y)
    exact = full_precision(task)
    multiplier = exact_t(fit.df)
    b, se = r_coefficients(fit.b, fit.se)
    r_squared = to_figures(fit.r_squared, 4)
    sums, means = r_anova(task)
    ssr = sum(sums[:-1])

    summary = {
        "intercept": b[0],
        "slope": b[1],
        "t": r_column([to_decimals(t, 3) for t in fit.b / fit.se], 4)[-1],
        "p of t": r_p_value(exact["p of t"], 3),
        "R²": r_squared,
        "adjusted R²": to_figures(fit.adjusted, 4),
        "F": to_figures(exact["F"], 4),
        "p of F": r_p_value(exact["p of F"], 4),
    }
    from_summary = from_coefficients(task, b, se, fit.df, multiplier)
    from_summary["adjusted R²"] = 1 - (1 - r_squared) * (fit.n - 1) / fit.df
    anova = {"SSE": sums[-1], "MSE": means[-1]}
    from_anova = {"SST": sum(sums), "R²": ssr / sum(sums)}
    if sums[-1]:
        from_anova |= mean_squares(ssr, sums[-1], fit.p - 1, fit.df)
        from_anova["adjusted R²"] = 1 - (sums[-1] / fit.df) / (sum(sums) / (fit.n - 1))
    if fit.p == 2:
        leverage = fit.leverage(task.points["prediction"])
        from_summary |= two_intervals(task, b, to_figures(fit.s, 4), leverage, multiplier)
        anova |= {"SSR": sums[0], "MSR": means[0], "F": r_column([to_decimals(exact["F"], 4)], 5)[0]}
    else:
        from_anova["nested F"] = nested_f(sum(sums[1:]), sums[-1], fit.p - 2, fit.df)

    # These two print seven figures, on the model's scale.
    on_scale = full_precision(Task(**vars(task) | {"back": float}))
    predicted = [name for name in on_scale if name in task.points or name[:2] in ("CI", "PI")]
    limits = {name: task.back(to_figures(on_scale[name], 7)) for name in predicted}
    limits |= {name: to_figures(exact[name], 7) for name in ("slope lower", "slope upper")}
    return {
        "full precision": exact,
        "copied from summary": summary,
        "copied from anova": anova,
        "copied from confint and predict": limits,
        "calculated from summary": from_summary,
        "calculated from anova": from_anova,
    }


# Wrong methods, each worked at full precision

_INTERVALS = ("slope lower", "slope upper", "CI lower", "CI upper", "PI lower", "PI upper")
_USING_DF = (*_INTERVALS, "t", "MSE", "F")


def _only(answers, names):
    return {name: answers[name] for name in names if name in answers}


def wrong_methods(task):
    """The answers that each wrong method changes."""
    right = full_precision(task)
    n, p = task.X.shape
    wrong = {
        "z for t": _only(full_precision(task, multiplier=Z), _INTERVALS),
        "Adjusted R² for R²": {"R²": right["adjusted R²"]},
        "R² for adjusted R²": {"adjusted R²": right["R²"]},
        "A one-sided p": {"p of t": right["p of t"] / 2},
        "A normal p for t's": {"p of t": 2 * stats.norm.sf(abs(right["t"]))},
    }
    if task.back is not float:
        on_scale = full_precision(Task(**vars(task) | {"back": float}))
        wrong["No back-transform"] = _only(on_scale, [*task.points, *_INTERVALS[2:]])
    if p > 2:
        return wrong
    swapped = LeastSquares(np.column_stack([task.X[:, 0], task.y]), task.X[:, 1])
    return wrong | {
        "The CI's formula for a PI": {f"PI {end}": right[f"CI {end}"] for end in ("lower", "upper")},
        "The PI's formula for a CI": {f"CI {end}": right[f"PI {end}"] for end in ("lower", "upper")},
        "x and y swapped": {"intercept": swapped.b[0], "slope": swapped.b[1]},
        "n for n − 2": _only(full_precision(task, df=n), _USING_DF),
        "n − 1 for n − 2": _only(full_precision(task, df=n - 1), _USING_DF),
        "r for R²": {"R²": math.copysign(math.sqrt(right["R²"]), right["slope"])},
    }


# Logistic regression. The questions are about the last predictor.


class Logistic:
    """A fit by Newton's method."""

    def __init__(self, X, y, offset=0.0):
        self.b = np.zeros(X.shape[1])
        for _ in range(25):
            chance = special.expit(X @ self.b + offset)
            information = X.T @ (X * (chance * (1 - chance))[:, None])
            self.b = self.b + np.linalg.solve(information, X.T @ (y - chance))
        self.se = np.sqrt(np.diag(np.linalg.inv(information)))
        self.deviance = float(-2 * np.sum(np.log(np.where(y == 1, chance, 1 - chance))))


def odds_answers(b, se, deviances, z=Z, keep=float):
    """`deviances` are those of the model without the last predictor, and with it."""
    smaller, larger = deviances
    return {
        "odds ratio": math.exp(b),
        **ends("odds ratio", b, keep(z * se), math.exp, keep),
        "p of the likelihood ratio": float(stats.chi2.sf(keep(smaller - larger), 1)),
    }


def logistic_exactly(X, y):
    fit = Logistic(X, y)
    deviances = Logistic(X[:, :-1], y).deviance, fit.deviance
    return odds_answers(fit.b[-1], fit.se[-1], deviances, stats.norm.ppf(UPPER))


def logistic_with_r(X, y, says_wald):
    """R's `confint` profiles the likelihood, which is honest work unless the sheet asks for Wald's limits."""
    fit = Logistic(X, y)
    exact = logistic_exactly(X, y)
    b, se = r_coefficients(fit.b, fit.se)
    deviances = [to_figures(each.deviance, 5) for each in (Logistic(X[:, :-1], y), fit)]
    p = "p of the likelihood ratio"
    routes = {
        "full precision": exact,
        "calculated from summary": odds_answers(b[-1], se[-1], deviances),
        "copied from anova": {p: r_p_value(exact[p], 4)},
    }
    if says_wald:
        return routes

    def excess(value):
        held = Logistic(X[:, :-1], y, offset=value * X[:, -1])
        return held.deviance - fit.deviance - stats.chi2.ppf(2 * UPPER - 1, 1)

    profile = {
        f"odds ratio {end}": math.exp(optimize.brentq(excess, fit.b[-1], fit.b[-1] + reach * fit.se[-1]))
        for end, reach in (("lower", -4), ("upper", 4))
    }
    return routes | {"copied from confint, by profiling": profile}


def logistic_wrong_methods(X, y):
    right = logistic_exactly(X, y)
    return {"No back-transform": {name: math.log(right[name]) for name in right if "odds" in name}}
