"""Covariances for related rows: CR2 for clusters, and a block jackknife (CR3) for a series.

CR2 and its tests are those of R's clubSandwich. Each group is reduced to at most p directions in Q, so
the cost is linear in the rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fitsheet.data.table import Floats
from fitsheet.stats.descriptive.arrays import TINY, Codes
from fitsheet.stats.estimation.fit import LEVERAGE_ONE, Fit
from fitsheet.stats.inference.covariance import Covariance
from fitsheet.stats.inference.satterthwaite import MOST_OPERATIONS, SatterthwaiteCovariance, bonferroni_p

# The jackknife leaves out each of this many consecutive blocks of a series.
JACKKNIFE_BLOCKS = 5
# The power of (I − H) by which each estimator divides a group's residuals.
CR2_POWER = 0.5
CR3_POWER = 1

# A joint test of a larger basis is Bonferroni's.
MOST_BASIS_CELLS = 3000
CELLS_IN_A_BATCH = 2_000_000


def cluster_robust(fit: Fit, clusters: Codes) -> "ClusterRobust":
    """The CR2 covariance, with Satterthwaite's degrees of freedom."""
    groups = _AdjustedGroups(fit, clusters, CR2_POWER)
    return ClusterRobust(fit.inverse, groups.meat(fit.sigma**2), fit.df, groups)


def block_jackknife(fit: Fit, times: Codes, design_effect: float) -> Covariance:
    """The jackknife over consecutive blocks of a series. Rows of one time stay in one block.

    `design_effect` is the factor by which the series inflates the variance of a mean.
    """
    blocks = times * JACKKNIFE_BLOCKS // (times.max() + 1)
    groups = _AdjustedGroups(fit, blocks, CR3_POWER)
    return BlockJackknife(fit.inverse, groups.meat(fit.sigma**2 * design_effect), JACKKNIFE_BLOCKS - 1)


class _AdjustedGroups:
    """The eigenvectors of each group's block of the hat matrix, stacked group by group."""

    def __init__(self, fit: Fit, groups: Codes, power: float) -> None:
        batches = [_eigendecompose(batch, fit.p) for batch in _batches(fit, groups)]
        eigenvalues, rotated, sizes = map(np.concatenate, zip(*batches, strict=True))
        self.loadings = rotated[:, :-1]
        self.starts = np.cumsum(sizes) - sizes
        # The fit passes exactly through some directions, so no residual can tell of their variance.
        is_exact = eigenvalues > LEVERAGE_ONE
        self.exact_directions = self.loadings[is_exact]
        self.adjustments = np.where(is_exact, np.inf, 1 - eigenvalues) ** -power
        self.scores = self._sum_by_group(rotated[:, -1] * self.adjustments, self.loadings)

    def meat(self, fallback_variance: float) -> Floats:
        """The middle of the sandwich. `fallback_variance` stands in where the residuals tell nothing."""
        exact = self.exact_directions
        return self.scores.T @ self.scores + fallback_variance * exact.T @ exact

    def hotelling_df(self, basis: Floats) -> float:
        """The degrees of freedom of a Wishart matrix that is as variable as the meat along `basis`.

        For a single direction they are Satterthwaite's.
        """
        adjusted = self.loadings @ basis * self.adjustments[:, None]
        # For each group: the adjusted directions' own products, and their projections on the model.
        products = np.stack([self._sum_by_group(column, adjusted) for column in adjusted.T], axis=1)
        projections = np.stack([self._sum_by_group(column, self.loadings) for column in adjusted.T], axis=1)
        groups, q, p = projections.shape
        within = projections @ projections.mT
        flat = projections.reshape(groups, -1)
        across = (flat.T @ flat).reshape(q, p, q, p)

        traces = np.trace(products, axis1=1, axis2=2)
        variance = traces @ (traces - 2 * np.trace(within, axis1=1, axis2=2)) + np.sum(across**2)
        variance += np.sum(products * (products - 2 * within)) + np.einsum("sitj,sjti", across, across)
        return float(q * (q + 1) / max(variance, TINY))

    def _sum_by_group(self, weights: Floats, rows: Floats) -> Floats:
        return np.add.reduceat(weights[:, None] * rows, self.starts)


def _batches(fit: Fit, groups: Codes) -> Iterator[Floats]:
    """The rows of Q with the residuals as a last column, in stacks of groups of one size."""
    sizes = np.bincount(groups)[groups]
    order = np.lexsort((groups, sizes))
    for rows in np.split(order, np.flatnonzero(np.diff(sizes[order])) + 1):
        by_group = rows.reshape(-1, sizes[rows[0]])
        batches = min(len(by_group), 1 + rows.size * fit.p // CELLS_IN_A_BATCH)
        for batch in np.array_split(by_group, batches):
            yield np.concatenate([fit.q_rows(batch), fit.residuals[batch, None]], axis=2)


def _eigendecompose(batch: Floats, p: int) -> tuple[Floats, Floats, Codes]:
    """A batch's eigenvalues, its rows rotated to the eigenvectors, and how many rows each group has left."""
    if batch.shape[1] > p:
        batch = np.asarray(np.linalg.qr(batch, mode="r"))[:, :p]
    q = batch[..., :-1]
    eigenvalues, eigenvectors = np.linalg.eigh(q @ q.mT)
    rotated = (eigenvectors.mT @ batch).reshape(-1, p + 1)
    return eigenvalues.ravel(), rotated, np.full(len(batch), batch.shape[1])


@dataclass(frozen=True)
class BlockJackknife(Covariance):
    """The covariance for a series."""

    def joint_p(self, basis: Floats, estimates: Floats) -> float:
        return bonferroni_p(self, basis, estimates, self.df)


@dataclass(frozen=True)
class ClusterRobust(SatterthwaiteCovariance):
    """The covariance for clusters."""

    groups: _AdjustedGroups

    @property
    def operations_per_contrast(self) -> int:
        return 20 * self.groups.loadings.size

    def satterthwaite_df(self, directions: Floats) -> Floats:
        return np.array([self.groups.hotelling_df(direction[:, None]) for direction in directions])

    def hotelling_df(self, basis: Floats) -> float | None:
        clusters = len(self.groups.starts)
        is_affordable = clusters * basis.size**2 <= 10 * MOST_OPERATIONS and basis.size <= MOST_BASIS_CELLS
        return self.groups.hotelling_df(basis) if basis.shape[1] < clusters and is_affordable else None

    def hidden_shares(self, columns: list[int]) -> Floats:
        """The share of each coefficient's variance that lies where one cluster is fitted exactly."""
        directions = self.bread[columns]
        hidden = directions @ self.groups.exact_directions.T
        return np.sum(hidden**2, axis=1) / np.sum(directions**2, axis=1)
