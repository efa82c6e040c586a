"""Outliers that mask one another: they pull the fit together, so leaving out any one shows nothing."""

from typing import NamedTuple

import numpy as np

from fitsheet.data.table import Floats
from fitsheet.errors import InputError
from fitsheet.results.diagnostics import Verdict
from fitsheet.results.thresholds import COOKS_DISTANCE, P_VALUE
from fitsheet.stats.descriptive.arrays import Codes
from fitsheet.stats.descriptive.classical import critical_t, two_sided_p
from fitsheet.stats.diagnostics.grading import is_faulty, severity
from fitsheet.stats.diagnostics.linear_checks import OUTLIER_TEST, check_linear_model
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.estimation.solvers import fit_model
from fitsheet.stats.inference.added_terms import reset_directions

FEWEST_DF = 12
# The search is skipped above this many rows × coefficients².
MOST_OPERATIONS = 2e9
# No more than this share of the rows can be outliers.
LARGEST_SHARE = 0.15
# The sets that are tried hold this many of the rows that pull hardest.
SET_SIZES = (3, 5, 10)
MOST_LINES_NAMED = 100

# Rows stand apart if the nearest of them lies this many times as far out as any other.
GAP = 1.5
# How many standard errors they must move a coefficient, unless their joint Cook's distance is large.
LEAST_SHIFT = 3
# Together they must have this many times the Cook's distance of any one.
JOINT_OVER_SINGLE = 1.5

# The trimmed fit: how often it is refitted, and how many robust SDs from it a row must be to stay out.
CONCENTRATION_STEPS = 3
ROBUST_CUTOFF = 3.5
NORMAL_MAD = 0.6745


class MaskedOutliers(NamedTuple):
    """The verdicts that a set of such rows leads to, and the fit without them."""

    influence: Verdict
    linearity: Verdict
    fit_without: Fit


def masked_outliers(fit: Fit, curve: Verdict) -> MaskedOutliers | None:
    """Rows far from the fit to the others, which together move it much more than any one does.

    `curve` is the verdict on linearity with every row.
    """
    if fit.df < FEWEST_DF or fit.n * fit.p**2 > MOST_OPERATIONS:
        return None
    if fit.design.absorbed:  # The trimmed fit could not move the absorbed effects.
        return None
    t = _distances_from_trimmed_fit(fit)
    outliers = np.flatnonzero(t > critical_t(1 - P_VALUE.violated / fit.n, fit.df))
    outliers = outliers[np.argsort(-t[outliers], kind="stable")][: int(LARGEST_SHARE * fit.n)]
    if len(outliers) < 2:
        return None

    candidates = []
    descending = np.append(t[outliers], np.delete(t, outliers).max())
    gaps = descending[1:-1] / descending[2:]
    if gaps.max() >= GAP:
        candidates.append(_judge_set(fit, curve, outliers[: gaps.argmax() + 2], t, stands_apart=True))
    by_pull = outliers[np.argsort(-(t**2 * fit.leverage)[outliers], kind="stable")]
    for size in dict.fromkeys(np.minimum(SET_SIZES, len(outliers))):
        candidates.append(_judge_set(fit, curve, by_pull[:size], t, stands_apart=False))
    return max(filter(None, candidates), key=lambda outliers: severity(outliers.influence), default=None)


def _judge_set(fit: Fit, curve: Verdict, rows: Codes, t: Floats, stands_apart: bool) -> MaskedOutliers | None:
    """They are a violation if they stand apart from all the others, or are all that there is of a curve."""
    distance = _joint_cooks_distance(fit, rows)
    if distance is None:
        return None
    without = _fit_without(fit, rows)
    if without is None:
        return None
    rest = check_linear_model(without)
    if is_faulty(curve) and _is_end_of_a_curve(fit, without, rest["linearity"], rows, stands_apart):
        return None

    makes_the_curve = (
        curve.status == "violated"
        and rest["linearity"].status != "violated"
        and rest["linearity"].measures.get("share", 0) < curve.measures.get("share", 0) / 2
    )
    # In a fan, the widest rows stand out without being wrong.
    spread = rest["variance"]
    is_fan = spread.basis == "trend" and spread.status == "violated" and (fit.residuals[rows] > 0).all()
    is_violation = (stands_apart or makes_the_curve) and not is_fan

    lines = fit.design.frame.lines[rows]
    least_t = t[rows].min()
    influence = Verdict(
        status="violated" if is_violation else "mild",
        basis="masked",
        test=OUTLIER_TEST,
        p=min(1, fit.n * two_sided_p(least_t, without.df)),
        measures={"cooks_distance": distance, "studentised_residual": least_t, "rows": len(rows)},
        line=lines[0],
        lines=sorted(lines[:MOST_LINES_NAMED].tolist()),
    )
    if is_violation:
        measures = rest["linearity"].measures | {"rows": float(len(rows))}
        curve = rest["linearity"].model_copy(update={"lines": influence.lines, "measures": measures})
    return MaskedOutliers(influence, curve, without)


def _joint_cooks_distance(fit: Fit, rows: Codes) -> float | None:
    """Cook's distance of the rows together, or None unless it is large and well beyond that of any one."""
    _, shift = _leave_out(fit.q_rows(rows), fit.residuals[rows])
    shift = shift / fit.sigma
    distance = float(shift @ shift / fit.p)
    errors_moved = np.abs(fit.inverse @ shift) / np.linalg.norm(fit.inverse, axis=1)
    is_heavy = distance >= COOKS_DISTANCE.violated or errors_moved.max() >= LEAST_SHIFT
    if not is_heavy or distance < JOINT_OVER_SINGLE * np.nan_to_num(fit.cooks_distance[rows]).max():
        return None
    return distance


def _fit_without(fit: Fit, rows: Codes) -> Fit | None:
    """The same model on the other rows, or None if they cannot support all of it."""
    try:
        without = fit_model(fit.design.frame.take(np.isin(np.arange(fit.n), rows, invert=True)))
    except InputError:
        return None
    return without if without.p == fit.p else None


def _is_end_of_a_curve(fit: Fit, without: Fit, rest_curve: Verdict, rows: Codes, stands_apart: bool) -> bool:
    """Whether a square fits about as well as leaving out the rows, as it does at a true curve's far end."""
    # Any square can bend to reach a remote island of rows, so then only a clear curve in the others counts.
    is_island = fit.leverage[rows].min() > GAP * np.delete(fit.leverage, rows).max()
    others_curve = rest_curve.status == "violated" if is_island else is_faulty(rest_curve)
    if without.exact or (stands_apart and not others_curve):
        return False
    sse_with_square = fit.sse - sum((square @ fit.residuals) ** 2 for square in reset_directions(fit)[:1])
    return bool(sse_with_square - without.sse < (2 * len(rows) + 4) * without.sigma**2)


def _leave_out(q: Floats, residuals: Floats) -> tuple[Floats, Floats]:
    """Without these rows of Q: the inverse of the cross-products, and how far the fit moves back."""
    cross_products = np.eye(q.shape[1]) - q.T @ q
    inverse = np.asarray(np.linalg.pinv(cross_products, rtol=1e-10, hermitian=True), dtype=float)
    return inverse, inverse @ (residuals @ q)


def _distances_from_trimmed_fit(fit: Fit) -> Floats:
    """Each row's t statistic against a least-trimmed-squares fit, the best from three starts."""
    q = np.vstack([block for _, block in fit.q_blocks()])
    kept = fit.n - int(1.5 * LARGEST_SHARE * fit.df)

    def residuals_without(rows: Codes) -> tuple[Floats, Floats]:
        inverse, shift = _leave_out(q[rows], fit.residuals[rows])
        return fit.residuals + q @ shift, inverse

    def concentrated(sizes: Floats) -> Floats:
        for _ in range(CONCENTRATION_STEPS):
            residuals, _ = residuals_without(np.argpartition(sizes, kept)[kept:])
            sizes = np.abs(residuals)
        return sizes

    def trimmed_sum_of_squares(sizes: Floats) -> float:
        return np.sum(np.partition(sizes, kept)[:kept] ** 2)

    starts = (np.abs(fit.residuals), fit.leverage, np.abs(fit.design.y - np.median(fit.design.y)))
    sizes = min(map(concentrated, starts), key=trimmed_sum_of_squares)

    # Trimming understates the spread, so every row that is not far off goes back in.
    is_far = sizes > ROBUST_CUTOFF * np.median(sizes) / NORMAL_MAD * np.sqrt(fit.n / fit.df)
    residuals, inverse = residuals_without(np.flatnonzero(is_far))
    leverage = np.zeros(fit.n)
    leverage[is_far] = np.einsum("ij,ij->i", q[is_far] @ inverse, q[is_far])
    sigma = np.sqrt(np.sum(residuals[~is_far] ** 2) / max(fit.df - is_far.sum(), 1))
    return np.abs(residuals) / (max(sigma, 1e-9 * fit.sigma) * np.sqrt(1 + np.maximum(leverage, 0)))
