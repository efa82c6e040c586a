"""The checks of a generalised linear model's assumptions. docs/families.md has their limits.

Students' draws are accepted or refused by these verdicts, so what a check returns must never change.
"""

from collections.abc import Callable

import numpy as np
from scipy import special

from fitsheet.data.table import Floats
from fitsheet.results.diagnostics import CalibrationGroup, Verdict
from fitsheet.results.thresholds import COOKS_DISTANCE, DISPERSION, FEW_ROWS, MISFIT
from fitsheet.stats.descriptive.arrays import TINY, Codes
from fitsheet.stats.diagnostics.grading import FEWEST_DF, clearest_violation, grade, unknown
from fitsheet.stats.diagnostics.independence import independence
from fitsheet.stats.diagnostics.linear_checks import numeric_predictors, verdict_on_row
from fitsheet.stats.estimation.generalised import GlmFit
from fitsheet.stats.inference.added_terms import Directions, curve_directions, new_directions
from fitsheet.stats.inference.correlation import ErrorCorrelation

# Calibration compares tenths of the fitted values, or fewer groups where events are scarce.
MOST_GROUPS = 10
FEWEST_GROUPS = 4
EVENTS_IN_A_GROUP = 5


def check_glm(fit: GlmFit, correlation: ErrorCorrelation | None) -> dict[str, Verdict]:
    """A verdict for each check that the family lists. Related rows weaken the evidence of the score tests."""
    return {name: CHECKS[name](fit, correlation) for name in fit.family.checks}


def rarer_outcomes(fit: GlmFit) -> float:
    """The number of events, or of non-events if there are such and they are fewer."""
    return min(fit.events, fit.trials - fit.events) if fit.family.is_probability else fit.events


def separation(fit: GlmFit) -> Verdict:
    """Whether the predictors settle some outcomes perfectly."""
    separated = fit.solution.separation
    if separated is None:
        return Verdict(status="ok", basis="separation")
    return Verdict(status="violated", basis="separation", measures={"rows": separated.rows})


def dispersion(fit: GlmFit) -> Verdict:
    """Whether the rows vary more than the distribution allows."""
    if not fit.dispersion:
        return unknown("binary" if fit.is_binary else "saturated")
    if not fit.has_counts:
        return unknown("no_counts")
    return Verdict(
        status=grade(fit.dispersion_p, (fit.dispersion, DISPERSION)),
        basis="pearson",
        test="Pearson’s χ² test",
        p=fit.dispersion_p,
        measures={"dispersion": fit.dispersion},
    )


def _without_residuals(fit: GlmFit) -> Verdict | None:
    """The verdict of any check on the residuals, if they can tell nothing."""
    if fit.is_fully_separated:
        return unknown("separated")
    if fit.df < FEWEST_DF:
        return unknown("too_few_rows" if fit.df else "saturated")
    return None


def influence_per_case(fit: GlmFit) -> tuple[Floats, Floats]:
    """Cook's distances and studentised residuals, allowing for overdispersion and for tallied rows."""
    cases = fit.prior_weights if fit.is_binary else 1
    distances = fit.cooks_distance / (fit.variance_factor * cases**2)
    return distances, fit.studentised / np.sqrt(fit.variance_factor * cases)


def influence(fit: GlmFit) -> Verdict:
    """Whether the row with the largest Cook's distance decides the fit."""
    if untestable := _without_residuals(fit):
        return untestable
    distances, residuals = influence_per_case(fit)
    distances = np.nan_to_num(distances)
    row = int(distances.argmax())
    t = float(np.nan_to_num(abs(residuals[row])))
    p = min(1, 2 * fit.n * float(special.ndtr(-t)))
    status = grade(p, (distances[row], COOKS_DISTANCE))
    if status == "ok" and distances[row] >= COOKS_DISTANCE.violated:
        status = "mild"
    return verdict_on_row(fit, row, status, p, distances[row], t)


def linearity(fit: GlmFit, correlation: ErrorCorrelation | None) -> Verdict:
    """Whether the link curves, against the linear predictor or against any one predictor."""
    if untestable := _without_residuals(fit):
        return untestable
    numeric = numeric_predictors(fit)
    overall = curve_directions(fit, fit.fitted - fit.design.offset)
    if not overall:
        return unknown("two_values" if numeric else "groups")
    if len(fit.design.formula.predictors) <= 1:
        return score_test(fit, overall, correlation, basis="curve")

    curves = {name: curve_directions(fit, values) for name, values in numeric.items()}
    curves = {name: directions for name, directions in curves.items() if directions}
    by_predictor = (
        score_test(fit, directions, correlation, basis="curve", predictor=name, comparisons=len(curves))
        for name, directions in curves.items()
    )
    return clearest_violation(by_predictor) or score_test(fit, overall, correlation, basis="pattern")


def calibration(fit: GlmFit, correlation: ErrorCorrelation | None) -> Verdict:
    """Hosmer and Lemeshow's comparison, as the score test of a term for each group of fitted values."""
    if untestable := _without_residuals(fit):
        return untestable
    groups = _groups_of_fitted_values(fit)
    indicators = ((groups == group) * fit.root_weights for group in range(groups.max() + 1))
    directions = new_directions(fit, indicators)
    if not directions:
        return unknown("matched")
    return score_test(fit, directions, correlation, basis="tenths")


def calibration_groups(fit: GlmFit) -> list[CalibrationGroup]:
    """The observed and the expected mean in each group of fitted values."""
    groups = _groups_of_fitted_values(fit)
    weights = fit.prior_weights
    rows = np.bincount(groups)
    trials = np.bincount(groups, weights)
    observed = np.bincount(groups, weights * fit.design.y) / trials
    expected = np.bincount(groups, weights * fit.means) / trials
    variances = np.bincount(groups, weights * fit.distribution.variance(fit.means))
    errors = np.sqrt(variances * fit.variance_factor) / trials
    return [
        CalibrationGroup(n=rows[group], observed=observed[group], expected=expected[group], se=errors[group])
        for group in range(len(rows))
    ]


def _groups_of_fitted_values(fit: GlmFit) -> Codes:
    """Ties stay together, and no group is empty."""
    # The sum of a measurement depends on its unit, so its rows are counted instead.
    events = rarer_outcomes(fit) if fit.family.has_fixed_dispersion else fit.n
    count = int(np.clip(events // EVENTS_IN_A_GROUP, FEWEST_GROUPS, MOST_GROUPS))
    linear = fit.fitted - fit.design.offset
    edges = np.unique(np.quantile(linear, np.arange(1, count) / count))
    groups = np.searchsorted(edges, linear)
    renumbered = np.cumsum(np.bincount(groups) > 0) - 1
    return renumbered[groups]


def score_test(
    fit: GlmFit,
    directions: Directions,
    correlation: ErrorCorrelation | None,
    basis: str,
    predictor: str | None = None,
    comparisons: int = 1,
) -> Verdict:
    """The score test for adding some directions. Its size is how far they would move the linear predictor."""
    scores = np.array(directions) @ fit.residuals
    df = len(directions)
    is_scaled = fit.variance_factor != 1 and fit.df > df
    variance = _variance_of_scores(fit, directions, scores) if is_scaled else fit.variance_factor
    if correlation:
        variance *= max(1, *(way.design_effect(directions, fit.residuals) for way in correlation.ways))

    statistic = float(scores @ scores) / variance
    p = special.fdtrc(df, fit.df - df, statistic / df) if is_scaled else special.chdtrc(df, statistic)
    p = min(1, p * comparisons)
    size = float(np.sqrt(max(statistic - df, 0) * variance / np.sum(fit.root_weights**2)))
    return Verdict(
        status=grade(p, (size, MISFIT)),
        basis=basis,
        test="score test",
        p=p,
        measures={"misfit": size},
        predictor=predictor,
    )


def _variance_of_scores(fit: GlmFit, directions: Directions, scores: Floats) -> float:
    """The dispersion that the added terms would leave, or the scores' robust variance if that is larger."""
    df = len(directions)
    least = 1.0 if fit.has_counts else TINY
    variance = max(float(fit.sse - scores @ scores) / (fit.df - df), least)
    if fit.df >= FEW_ROWS:
        variance = max(variance, float(np.sum(np.square(directions) @ fit.residuals**2) / df))
    return variance


CHECKS: dict[str, Callable[[GlmFit, ErrorCorrelation | None], Verdict]] = {
    "separation": lambda fit, _: separation(fit),
    "influence": lambda fit, _: influence(fit),
    "linearity": linearity,
    "calibration": calibration,
    "dispersion": lambda fit, _: dispersion(fit),
    "independence": lambda fit, _: independence(fit),
}
