"""The clustered covariances of a model with absorbed effects, as R's fixest gives them."""

import numpy as np
from scipy import special

from fitsheet.data.table import Floats
from fitsheet.stats.descriptive.arrays import Codes
from fitsheet.stats.estimation.absorbed import AbsorbedFit
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.inference.covariance import Covariance


def fixest_clustered(fit: AbsorbedFit, clusters: Codes) -> Covariance:
    """The CR1 sandwich, with one degree of freedom fewer than there are clusters."""
    return _corrected(fit, _meat(fit, clusters), [clusters])


def fixest_two_way(fit: AbsorbedFit, first: Codes, second: Codes, cells: Codes) -> Covariance:
    """The sandwiches of two sets of clusters, less that of the cells in which they cross."""
    both = _meat(fit, first) + _meat(fit, second)
    meat = both - _meat(fit, cells)
    if np.linalg.eigvalsh(meat[1:, 1:]).min() <= 0:
        # fixest would make the negative variances zero, and so claim a certainty that the data do not give.
        meat = both
    return _corrected(fit, meat, [first, second])


def clustered_score_p(fit: Fit, directions: list[Floats], clusters: Codes) -> float:
    """The p-value of the cluster-robust score test for adding some directions to a model."""
    scores = np.array([np.bincount(clusters, direction * fit.residuals) for direction in directions])
    totals = scores.sum(axis=1)
    statistic = totals @ np.linalg.pinv(scores @ scores.T, hermitian=True) @ totals
    return float(special.chdtrc(len(directions), statistic))


def _meat(fit: AbsorbedFit, clusters: Codes) -> Floats:
    count = int(clusters.max()) + 1
    scores = np.zeros((count, fit.p))
    for rows, block in fit.q_blocks():
        for total, column in zip(scores.T, block.T, strict=True):
            total += np.bincount(clusters[rows], column * fit.residuals[rows], count)
    return scores.T @ scores


def _corrected(fit: AbsorbedFit, meat: Floats, ways: list[Codes]) -> Covariance:
    """The sandwich with fixest's correction for small samples."""
    count = min(int(clusters.max()) + 1 for clusters in ways)
    meat = meat * count / (count - 1) * (fit.n - 1) / (fit.df + _nested_levels(fit, ways))
    # The effects may absorb each cluster's mean error, so the pooled variance stands in for the intercept's.
    pooled = max(meat[0, 0], fit.sigma**2)
    meat[0] = meat[:, 0] = 0
    meat[0, 0] = pooled
    return Covariance(fit.inverse, meat, count - 1)


def _nested_levels(fit: AbsorbedFit, ways: list[Codes]) -> int:
    """The effects that cost no degree of freedom, because each lies within one cluster."""
    absorbed = fit.absorbed
    nested = fit.design.frame.clusters
    if not set(nested) <= set(absorbed.sizes):  # Otherwise fixest looks no further.
        nested = [
            name
            for name, codes in absorbed.codes.items()
            if any(_is_nested(codes, clusters) for clusters in ways)
        ]
    return sum(absorbed.sizes[name] - 1 for name in nested)


def _is_nested(levels: Codes, clusters: Codes) -> bool:
    cluster_of_level = np.empty(levels.max() + 1, dtype=clusters.dtype)
    cluster_of_level[levels] = clusters
    return np.array_equal(cluster_of_level[levels], clusters)
