"""The verdict on independence, for every family."""

import numpy as np
from scipy import special

from fitsheet.data.model_frame import ModelFrame
from fitsheet.data.table import Floats
from fitsheet.results.base import Status
from fitsheet.results.diagnostics import Verdict
from fitsheet.results.thresholds import AUTOCORRELATION, FEW_ROWS, P_VALUE
from fitsheet.stats.descriptive.arrays import Codes, lag_one
from fitsheet.stats.descriptive.classical import one_way_anova
from fitsheet.stats.diagnostics.file_order import pattern_in_file_order
from fitsheet.stats.diagnostics.grading import grade, unknown
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.inference.correlation import ErrorCorrelation, residuals_to_compare
from fitsheet.stats.inference.model import FittedModel
from fitsheet.stats.inference.serial import autocorrelation_p

LAG_TEST = "lag-1 autocorrelation test"


def residuals_in_order(fit: Fit) -> Floats | None:
    """The residuals in the declared order, cluster by cluster, or None if no order is declared."""
    frame = fit.design.frame
    if not frame.order:
        return None
    keys = [frame.coded(name) for name in (frame.order, frame.cluster) if name]
    return fit.residuals[np.lexsort(keys)]


def independence(fit: Fit) -> Verdict:
    """The check by itself: the autocorrelation of the residuals in the declared order."""
    residuals = residuals_in_order(fit)
    if residuals is None:
        return unknown("no_order")
    return _of_lag(residuals)


def _of_lag(residuals: Floats) -> Verdict:
    r = lag_one(residuals - residuals.mean())
    p = 2 * special.ndtr(-abs(r) * np.sqrt(len(residuals)))
    status = grade(p, (abs(r), AUTOCORRELATION))
    return Verdict(status=status, basis="lag", test=LAG_TEST, p=p, measures={"autocorrelation": r})


def independence_given_dependence(model: FittedModel, in_order: Verdict) -> Verdict:
    """The verdict once any clusters or series are known. `in_order` is that of the check by itself."""
    fit = model.fit
    frame = fit.design.frame
    has_ties = bool(frame.order and frame.data[frame.order].duplicated().any())
    correlation = model.correlation or model.dependence.set_aside
    if correlation and correlation.kind == "clustered":
        return _of_clusters(fit, correlation)
    if correlation:
        verdict = _of_series(fit, correlation, "violated")
        if frame.order and not has_ties:
            verdict.p = in_order.p
            verdict.status = "violated" if in_order.status == "violated" else "mild"
        return verdict

    if frame.order and has_ties and in_order.basis == "lag":
        rows = _sorted_rows(frame, [frame.coded(frame.order)])
        verdict = _of_lag(fit.residuals[rows])
        return unknown("ties") if verdict.status == "ok" else verdict
    if frame.order:
        return in_order
    if frame.is_independent:
        return unknown("declared")
    if frame.others is None or fit.exact:
        return in_order
    pattern = pattern_in_file_order(fit)
    if pattern:
        return _of_series(fit, pattern, "mild")
    return unknown("no_sign") if fit.n >= FEW_ROWS else in_order


def _of_series(fit: Fit, series: ErrorCorrelation, status: Status) -> Verdict:
    return Verdict(
        status=status,
        basis="serial",
        test=LAG_TEST,
        p=autocorrelation_p(series, fit.residuals),
        measures={"groups": series.unit_count, "autocorrelation": series.autocorrelation(fit.residuals)},
        predictor=series.column,
    )


def _of_clusters(fit: Fit, clusters: ErrorCorrelation) -> Verdict:
    frame = fit.design.frame
    # The effects leave each level's residuals a mean of zero.
    if fit.design.absorbed or fit.design.has_effect_for_each(clusters.column or ""):
        measures: dict[str, float] = {"groups": clusters.unit_count}
        return Verdict(status="unknown", basis="absorbed", measures=measures, predictor=clusters.column)
    has_repeats = clusters.unit_count < fit.n
    p = one_way_anova(residuals_to_compare(fit), clusters.units).p if has_repeats else 1
    measures = {"groups": clusters.unit_count, "correlation": clusters.intraclass_correlation(fit.residuals)}
    if frame.order:
        rows = _sorted_rows(frame, [frame.coded(frame.order), clusters.units])
        measures["autocorrelation"] = _lag_within(fit.residuals[rows], clusters.units[rows])
    return Verdict(
        status="violated" if p < P_VALUE.violated else "mild",
        basis="clustered",
        test="rank ANOVA",
        p=p,
        measures=measures,
        predictor=clusters.column,
    )


def _sorted_rows(frame: ModelFrame, keys: list[Floats | Codes]) -> Codes:
    """The rows in order of the keys, the last key first. The file's order does not break a tie."""
    rows = np.arange(len(frame)) if frame.is_drawn else frame.shuffled
    return rows[np.lexsort([key[rows] for key in keys])]


def _lag_within(residuals: Floats, clusters: Codes) -> float:
    """The correlation between consecutive rows of the same cluster."""
    is_pair = np.diff(clusters) == 0
    earlier = residuals[:-1][is_pair]
    later = residuals[1:][is_pair]
    return float(earlier @ later / (np.linalg.norm(earlier) * np.linalg.norm(later) or 1))
