"""Sandwiches under which each contrast has degrees of freedom of its own, as in R's clubSandwich."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy import special

from fitsheet.data.table import Floats
from fitsheet.stats.descriptive.arrays import TINY
from fitsheet.stats.inference.covariance import Covariance

# Limits on the work spent on degrees of freedom, past which simpler and safer ones stand in.
MOST_OPERATIONS = 200_000_000
FEWEST_CONTRASTS = 20
MOST_CONTRASTS = 2000


@dataclass(frozen=True)
class SatterthwaiteCovariance(Covariance, ABC):
    """A sandwich whose meat is taken for a Wishart matrix. `df` is the most that a contrast can have."""

    @property
    @abstractmethod
    def operations_per_contrast(self) -> int:
        """About how much work the degrees of freedom of one contrast take."""

    @abstractmethod
    def satterthwaite_df(self, directions: Floats) -> Floats:
        """The degrees of freedom of each row of `directions`, which are unit vectors in Q."""

    @abstractmethod
    def hotelling_df(self, basis: Floats) -> float | None:
        """Those of a Wishart matrix as variable as the meat along `basis`, or None if they cannot be had."""

    def degrees_of_freedom(self, contrasts: Floats) -> Floats:
        """Satterthwaite's. Where there are too many contrasts to work through, all get a sample's least."""
        directions = contrasts @ self.bread
        affordable = MOST_OPERATIONS // self.operations_per_contrast
        most = max(len(self.meat), FEWEST_CONTRASTS, min(MOST_CONTRASTS, affordable))
        if len(directions) <= most:
            return self._df_along(directions)
        by_leverage = np.argsort(np.nan_to_num(np.linalg.norm(directions, axis=1)))
        sample = by_leverage[np.linspace(0, len(directions) - 1, most).astype(int)]
        return self._df_along(directions[sample]).min(keepdims=True)

    def joint_p(self, basis: Floats, estimates: Floats) -> float:
        """The approximate Hotelling test that clubSandwich calls HTZ, where the data can support it."""
        q = len(estimates)
        wishart_df = self.hotelling_df(basis) if q > 1 else None
        if wishart_df is None or wishart_df <= q - 1:
            return bonferroni_p(self, basis, estimates, self._df_along(basis.T))
        df2 = min(wishart_df - q + 1, self.df)
        statistic = self.wald_statistic(basis, estimates) * df2 / ((df2 + q - 1) * q)
        return float(special.fdtrc(q, df2, statistic))

    def _df_along(self, directions: Floats) -> Floats:
        lengths = np.linalg.norm(directions, axis=1)
        has_direction = np.isfinite(lengths) & (lengths > 0)
        dfs = np.full(len(directions), float(self.df))
        dfs[has_direction] = self.satterthwaite_df(directions[has_direction] / lengths[has_direction, None])
        return np.clip(dfs, 1, self.df)


def bonferroni_p(covariance: Covariance, basis: Floats, estimates: Floats, df: Floats | float) -> float:
    """A t test of each direction with Bonferroni's correction, since few groups cannot support an F test."""
    errors = np.sqrt(np.maximum(np.diag(basis.T @ covariance.meat @ basis), TINY))
    t = np.abs(estimates) / errors
    return float(min(1, 2 * len(t) * special.stdtr(df, -t).min()))
