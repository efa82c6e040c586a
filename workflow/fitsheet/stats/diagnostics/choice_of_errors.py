"""Which standard errors lead, why, and what they cannot allow for."""

from itertools import compress

from fitsheet.formula.terms import reads
from fitsheet.results.base import CovarianceName
from fitsheet.results.diagnostics import ClusterCount, ErrorChoice, Verdict
from fitsheet.stats.diagnostics.absorbed import resting_on_few_clusters
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.inference.clustered import JACKKNIFE_BLOCKS, ClusterRobust
from fitsheet.stats.inference.correlation import ErrorCorrelation
from fitsheet.stats.inference.model import FittedModel

# An estimate rests on one cluster if this share of its variance is hidden from the residuals.
HIDDEN_SHARE = 0.05


def explain_errors(model: FittedModel, headline: CovarianceName, independence: Verdict) -> ErrorChoice:
    """The record of the choice. `headline` is the covariance that the test of the spread alone calls for."""
    if model.correlation:
        return _for_related_rows(model, model.correlation)
    choice = ErrorChoice()
    if model.leading_covariance(headline) != model.leading_if_independent(headline):
        choice.reason = "other_groups"
    elif headline != "classical":
        choice.reason = "spread" if model.fit.family.is_linear else "dispersion"
    elif model.imbalance and model.leading_covariance(headline) == "hc2":
        choice.reason, choice.column = model.imbalance
    if independence.basis == "serial" and not model.dependence.set_aside:
        choice.concerns.append("file_order")
    return choice


def clusters_in_model(fit: Fit, choice: ErrorChoice) -> set[str]:
    """The columns of clusters whose labels have effects of their own."""
    return {
        clusters.column for clusters in choice.clusters if fit.design.has_effect_for_each(clusters.column)
    }


def _for_related_rows(model: FittedModel, correlation: ErrorCorrelation) -> ErrorChoice:
    choice = ErrorChoice(
        reason=correlation.reason, is_guess=correlation.is_guess, column=correlation.reason_column
    )
    if correlation.kind == "serial":
        if _has_long_memory(model.fit, correlation):
            choice.concerns.append("long_memory")
        return choice
    choice.clusters = [
        ClusterCount(column=clusters.column, count=clusters.unit_count) for clusters in correlation.ways
    ]
    for clusters in correlation.ways:
        covariance = clusters.cluster_robust(model.fit)
        if isinstance(covariance, ClusterRobust):
            on_one = _resting_on_one_cluster(model.fit, covariance, choice)
        else:
            on_one, on_few = resting_on_few_clusters(model.fit, clusters.units)
            choice.few_clusters_terms += [term for term in on_few if term not in choice.few_clusters_terms]
        choice.one_cluster_terms += [term for term in on_one if term not in choice.one_cluster_terms]
    if choice.one_cluster_terms:
        choice.concerns.append("one_cluster")
    if choice.few_clusters_terms:
        choice.concerns.append("few_clusters")
    return choice


def _has_long_memory(fit: Fit, series: ErrorCorrelation) -> bool:
    """Whether the series holds fewer independent values than the jackknife has blocks."""
    lag = series.autocorrelation(fit.residuals)
    return series.unit_count * (1 - lag) < JACKKNIFE_BLOCKS * (1 + lag)


def _resting_on_one_cluster(fit: Fit, covariance: ClusterRobust, choice: ErrorChoice) -> list[str]:
    """The slopes that set one cluster against the rest, apart from the clusters' own intercepts."""
    columns = clusters_in_model(fit, choice)
    slopes = fit.columns_where(lambda term: bool(term) and not reads(term) & columns)
    is_hidden = covariance.hidden_shares(slopes) > HIDDEN_SHARE
    return [fit.design.regressors[slope].name for slope in compress(slopes, is_hidden)]
