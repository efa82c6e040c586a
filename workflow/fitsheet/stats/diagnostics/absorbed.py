"""Diagnostics for a model with absorbed effects: what it cannot claim, and where fixest's interval fails."""

import numpy as np
from scipy import special

from fitsheet.data.table import Floats
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.stats.descriptive.arrays import TINY, Codes
from fitsheet.stats.descriptive.classical import critical_t
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.inference.model import FittedModel

FOR_NEW_CASES = ("prediction_interval", "adaptive_interval")
# An estimate rests on one cluster if that gives this share of its variance. One treated of three gives 2/3.
ONE_CLUSTER_SHARE = 0.66
# It rests on too few if its 95% interval is expected to cover less often than this, or if there are fewer.
LEAST_COVERAGE = 0.92
FEWEST_CLUSTERS = 6


def for_absorbed(diagnostics: Diagnostics, model: FittedModel) -> Diagnostics:
    """The diagnostics without intervals for new cases, or measures of rows if their leverage is unknown."""
    trust = {result: mark for result, mark in diagnostics.trust.items() if result not in FOR_NEW_CASES}
    diagnostics = diagnostics.model_copy(update={"trust": trust})
    if not model.fit.has_leverage:
        diagnostics.influence = None
        diagnostics.unusual_rows = []
    return diagnostics


def resting_on_few_clusters(fit: Fit, clusters: Codes) -> tuple[list[str], list[str]]:
    """The coefficients that rest on one cluster, and the others that rest on too few."""
    on_one = []
    on_few = []
    for column, shares in enumerate(_shares_of_variance(fit, clusters)[1:], 1):
        term = fit.design.regressors[column].name
        if shares.max() >= ONE_CLUSTER_SHARE:
            on_one.append(term)
        elif len(shares) < FEWEST_CLUSTERS or _expected_coverage(shares) < LEAST_COVERAGE:
            on_few.append(term)
    return on_one, on_few


def _shares_of_variance(fit: Fit, clusters: Codes) -> Floats:
    """For each coefficient, the share of its variance that each cluster gives if the errors are alike."""
    shares = np.zeros((fit.p, clusters.max() + 1))
    for rows, block in fit.q_blocks():
        for total, weights in zip(shares, fit.inverse @ block.T, strict=True):
            total += np.bincount(clusters[rows], weights**2, len(total))
    return shares / shares.sum(axis=1, keepdims=True)


def _expected_coverage(shares: Floats) -> float:
    """That of the clustered 95% interval, from its error's bias and Satterthwaite's degrees of freedom."""
    count = len(shares)
    squares = float(shares @ shares)
    variance_ratio = (1 - squares) * count / (count - 1)
    df = (1 - squares) ** 2 / max(squares - 2 * float(np.sum(shares**3)) + squares**2, TINY)
    return float(2 * special.stdtr(df, critical_t(0.95, count - 1) * np.sqrt(variance_ratio)) - 1)
