"""The clustered covariance of a model with absorbed effects, as R's fixest gives it."""

import numpy as np

from fitsheet.stats.descriptive.arrays import Codes
from fitsheet.stats.estimation.absorbed import AbsorbedFit
from fitsheet.stats.inference.covariance import Covariance


def fixest_clustered(fit: AbsorbedFit, clusters: Codes) -> Covariance:
    """The CR1 sandwich, with one degree of freedom fewer than there are clusters."""
    count = int(clusters.max()) + 1
    scores = np.zeros((count, fit.p))
    for rows, block in fit.q_blocks():
        for total, column in zip(scores.T, block.T, strict=True):
            total += np.bincount(clusters[rows], column * fit.residuals[rows], count)
    correction = count / (count - 1) * (fit.n - 1) / (fit.df + _nested_levels(fit, clusters))
    meat = correction * scores.T @ scores
    # The effects may absorb each cluster's mean error, so the pooled variance stands in for the intercept's.
    meat[0, 0] = max(meat[0, 0], fit.sigma**2)
    return Covariance(fit.inverse, meat, count - 1)


def _nested_levels(fit: AbsorbedFit, clusters: Codes) -> int:
    """The effects that cost no degree of freedom, because each lies within one cluster."""
    absorbed = fit.absorbed
    cluster = fit.design.frame.cluster
    if cluster in absorbed.sizes:  # fixest then looks no further
        return absorbed.sizes[cluster] - 1
    nested = 0
    for name, codes in absorbed.codes.items():
        cluster_of_level = np.empty(absorbed.sizes[name], dtype=clusters.dtype)
        cluster_of_level[codes] = clusters
        if np.array_equal(cluster_of_level[codes], clusters):
            nested += absorbed.sizes[name] - 1
    return nested
