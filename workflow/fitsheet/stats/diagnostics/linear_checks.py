"""The checks of a linear model's assumptions, each by itself.

Students' draws are accepted or refused by these verdicts, so what a check returns must never change.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from fitsheet.data.table import Floats
from fitsheet.formula.expression import names
from fitsheet.results.base import FTest, Status
from fitsheet.results.diagnostics import Verdict
from fitsheet.results.thresholds import COOKS_DISTANCE, CURVE_SHARE, KURTOSIS, P_VALUE, SKEWNESS, SPREAD_RATIO
from fitsheet.stats.descriptive.classical import (
    adjusted_share,
    f_test,
    jarque_bera,
    moments,
    shapiro_wilk,
    two_sided_p,
)
from fitsheet.stats.descriptive.sampling import fifths
from fitsheet.stats.diagnostics.grading import FEWEST_DF, clearest_violation, grade, severity, unknown
from fitsheet.stats.diagnostics.independence import independence
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.inference.added_terms import (
    CONSTANT_TOLERANCE,
    Directions,
    added_terms_test,
    curve_directions,
    reset_directions,
)

OUTLIER_TEST = "Bonferroni outlier test"
# A row this far out is a violation even with only a noticeable Cook's distance.
EXTREME_T = 10
# Levene's test compares only groups of at least this many rows, and one in this many of all.
FEWEST_IN_A_GROUP = 20
SMALLEST_GROUP_ONE_IN = 50


def check_linear_model(fit: Fit) -> dict[str, Verdict]:
    """A verdict for each check that the family lists."""
    if fit.exact:
        return {name: unknown("exact") for name in fit.family.checks}
    if fit.df >= FEWEST_DF:
        return {name: CHECKS[name](fit) for name in fit.family.checks}
    verdicts = {name: unknown("too_few_rows") for name in fit.family.checks}
    if np.isnan(fit.standardised).any():  # a row of leverage 1 is plain however few the rows
        verdicts["influence"] = influence(fit)
    return verdicts


def numeric_predictors(fit: Fit) -> dict[str, Floats]:
    """The values of each numeric predictor, as it first enters the model."""
    design = fit.design
    values: dict[str, Floats] = {}
    for variable in design.variables.values():
        if not variable.keys:
            values.setdefault(names(variable.expression)[0], variable.values(design.frame))
    return values


def linearity(fit: Fit, test_of: Callable[[Fit, Directions], FTest | None] = added_terms_test) -> Verdict:
    """Whether the residuals curve, against the fitted values (RESET) or against any one predictor."""
    numeric = numeric_predictors(fit)
    reset = test_of(fit, reset_directions(fit))
    if reset is None:
        if not numeric:
            return unknown("groups")
        has_two_values = all(len(np.unique(values)) == 2 for values in numeric.values())
        return unknown("two_values" if has_two_values else "flat")
    main = _curve_verdict(reset, "RESET")
    if main.status == "violated" or len(fit.design.formula.predictors) == 1:
        return main

    # RESET sees only the fitted values, so a curve in a weak predictor can hide from it.
    second_looks = []
    for name, values in numeric.items():
        test = test_of(fit, curve_directions(fit, values))
        if test:
            second_looks.append(_curve_verdict(test, "F test of added powers", len(numeric), name))
    return clearest_violation(second_looks) or main


def _curve_verdict(test: FTest, name: str, comparisons: int = 1, predictor: str | None = None) -> Verdict:
    share = adjusted_share(test)
    p = min(1, test.p * comparisons)
    status = grade(p, (share, CURVE_SHARE))
    return Verdict(
        status=status, basis="curve", test=name, p=p, measures={"share": share}, predictor=predictor
    )


def variance(fit: Fit) -> Verdict:
    """Whether the spread changes with the fitted values, or differs between groups of rows."""
    is_usable = np.isfinite(fit.standardised)
    rows = slice(None) if is_usable.all() else is_usable  # a slice copies nothing
    fitted = fit.fitted[rows]
    sizes = np.abs(fit.standardised[rows])
    main = _trend_in_spread(fitted, fit.residuals[rows], sizes, fit.sigma)
    if main.status == "violated":
        return main

    # A trend test misses spread that peaks in the middle, or that follows a weak predictor.
    groupings = {None: fifths(fitted), **dict(_groups_by_predictor(fit, rows))}
    second_looks = (_levene(sizes, groups, name, len(groupings)) for name, groups in groupings.items())
    return clearest_violation(second_looks) or main


def _trend_in_spread(fitted: Floats, residuals: Floats, sizes: Floats, sigma: float) -> Verdict:
    low, high = np.quantile(fitted, [0.2, 0.8])
    bottom = residuals[fitted <= low]
    top = residuals[fitted >= high]
    is_flat = np.ptp(fitted) <= CONSTANT_TOLERANCE * np.abs(fitted).max()
    if is_flat or min(len(bottom), len(top)) < 2:
        return unknown("flat" if len(bottom) > 1 else "too_few_rows")
    least_sd = 1e-6 * sigma
    ratio = max(top.std(ddof=1), least_sd) / max(bottom.std(ddof=1), least_sd)

    # The correlation of the absolute residuals with the ranks of the fitted values.
    n = len(sizes)
    ranks = stats.rankdata(fitted) - (n + 1) / 2
    r = sizes @ ranks / np.sqrt(n * (ranks @ ranks)) / sizes.std() if np.ptp(sizes) > 1e-9 else 0
    p = two_sided_p(r * np.sqrt((n - 2) / max(1 - r * r, 1e-16)), n - 2)
    status = grade(p, (max(ratio, 1 / ratio), SPREAD_RATIO))
    return Verdict(status=status, basis="trend", test="rank trend test", p=p, measures={"ratio": ratio})


def _groups_by_predictor(
    fit: Fit, rows: slice | NDArray[np.bool_]
) -> Iterator[tuple[str | None, NDArray[np.integer]]]:
    """Each predictor's levels or fifths, unless the fitted values are only one predictor again."""
    if fit.p <= 2:
        return
    design = fit.design
    for name in design.formula.predictors:
        values = design.frame.coded(name)[rows]
        yield name, np.unique(values, return_inverse=True)[1] if design.categories(name) else fifths(values)


def _levene(sizes: Floats, groups: NDArray[np.integer], predictor: str | None, comparisons: int) -> Verdict:
    """Levene's test on the absolute residuals of the larger groups."""
    counts = np.bincount(groups)
    is_large = counts >= max(FEWEST_IN_A_GROUP, len(sizes) / SMALLEST_GROUP_ONE_IN)
    if is_large.sum() < 2:
        return unknown("too_few_rows")
    n = counts[is_large]
    means = np.bincount(groups, sizes)[is_large] / n
    mean_squares = np.bincount(groups, sizes**2)[is_large] / n
    between = n @ (means - n @ means / n.sum()) ** 2
    within = float(n @ (mean_squares - means**2))
    p = min(1, comparisons * f_test(between, len(n) - 1, within, n.sum() - len(n)).p)
    ratio = np.sqrt(mean_squares.max() / max(mean_squares.min(), 1e-12))
    return Verdict(
        status=grade(p, (ratio, SPREAD_RATIO)),
        basis="groups_differ",
        test="Levene test",
        p=p,
        measures={"ratio": ratio},
        predictor=predictor,
    )


def normality(fit: Fit) -> Verdict:
    """Whether the residuals are skewed or have tails unlike a normal distribution's."""
    skewness, kurtosis = moments(fit.residuals)
    shapiro = shapiro_wilk(fit.residuals)
    test = shapiro or jarque_bera(fit.residuals)
    return Verdict(
        status=grade(test.p, (abs(skewness), SKEWNESS), (abs(kurtosis), KURTOSIS)),
        basis="shape",
        test="Shapiro–Wilk test" if shapiro else "Jarque–Bera test",
        p=test.p,
        measures={"skewness": skewness, "excess_kurtosis": kurtosis},
    )


def influence(fit: Fit) -> Verdict:
    """Whether one row decides the fit: that with the largest Cook's distance, or the largest residual."""
    if not fit.has_leverage:
        return unknown("many_levels")
    has_leverage_one = np.isnan(fit.standardised)
    if has_leverage_one.any():
        return Verdict(
            status="violated",
            basis="leverage_one",
            line=fit.design.frame.lines[has_leverage_one.argmax()],
            measures={"rows": has_leverage_one.sum()},
        )
    distances = fit.cooks_distance
    sizes = np.abs(fit.studentised)
    most_influential, furthest_out = (
        _influence_of(fit, int(row), distances[row], sizes[row])
        for row in (distances.argmax(), sizes.argmax())
    )
    worst = max(most_influential, furthest_out, key=severity)
    if worst.status == "ok":
        worst.p = furthest_out.p
        worst.measures["studentised_residual"] = sizes.max()
    return worst


def _influence_of(fit: Fit, row: int, distance: float, t: float) -> Verdict:
    p = min(1, fit.n * two_sided_p(t, fit.df - 1))
    is_heavy = distance >= COOKS_DISTANCE.violated
    is_noticeable = distance >= COOKS_DISTANCE.mild
    status: Status = "ok"
    if p < P_VALUE.violated and (is_heavy or (is_noticeable and t >= EXTREME_T)):
        status = "violated"
    elif is_heavy or (is_noticeable and p < P_VALUE.mild):
        status = "mild"
    return verdict_on_row(fit, row, status, p, distance, t)


def verdict_on_row(fit: Fit, row: int, status: Status, p: float, distance: float, t: float) -> Verdict:
    """A verdict on influence that names a row, with its Cook's distance and studentised residual."""
    design = fit.design
    [point] = design.points_in([row])
    return Verdict(
        status=status,
        basis="cook",
        test=OUTLIER_TEST,
        p=p,
        measures={"cooks_distance": distance, "studentised_residual": t},
        line=design.frame.lines[row],
        at=design.shown(point),
    )


CHECKS: dict[str, Callable[[Fit], Verdict]] = {
    "influence": influence,
    "linearity": linearity,
    "variance": variance,
    "normality": normality,
    "independence": independence,
}
