"""The HC2 covariance with Bell and McCaffrey's degrees of freedom, for independent rows of uneven spread.

It is CR2 with a cluster for each row. Between two groups it gives Welch's standard error.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fitsheet.data.table import Floats
from fitsheet.stats.descriptive.arrays import TINY, row_blocks
from fitsheet.stats.estimation.fit import LEVERAGE_ONE, Fit
from fitsheet.stats.inference.satterthwaite import SatterthwaiteCovariance

# The degrees of freedom are exact while the rows times the square of the coefficients are within this.
MOST_EXACT_CELLS = 1_000_000
# Past that they are a lower bound. Rows with less leverage than this leave about 1,000, so they are pooled.
# No group's size gives this very value, so rounding cannot decide on which side a row falls.
NEGLIGIBLE_LEVERAGE = 0.00099


def hc2(fit: Fit) -> "HC2":
    """The HC2 sandwich. A row of leverage 1 has no residual, so the pooled variance stands in for its own."""
    adjusted_residuals = np.nan_to_num(fit.residuals / np.sqrt(fit.one_minus_leverage), nan=fit.sigma)
    meat = np.zeros((fit.p, fit.p))
    for rows, block in fit.q_blocks():
        block *= adjusted_residuals[rows, None]
        meat += block.T @ block

    is_exact = fit.n * fit.p**2 <= MOST_EXACT_CELLS
    is_kept = is_exact | (fit.leverage > NEGLIGIBLE_LEVERAGE)
    pooled_leverage = fit.leverage.max(initial=0, where=~is_kept)
    return HC2(
        fit.inverse, meat, fit.df, fit.q_rows(is_kept), fit.leverage[is_kept], pooled_leverage, is_exact
    )


@dataclass(frozen=True)
class HC2(SatterthwaiteCovariance):
    """The robust covariance that reports lead with."""

    # The rows of Q that are not pooled, with their leverage, and the largest leverage among the others.
    rows: Floats
    leverage: Floats
    pooled_leverage: float
    is_exact: bool

    @property
    def operations_per_contrast(self) -> int:
        return 1 + self.rows.size

    def satterthwaite_df(self, directions: Floats) -> Floats:
        variances = np.empty(len(directions))
        for block in row_blocks(len(directions), 1 + len(self.rows) // 100):
            shares = (directions[block] @ self.rows.T) ** 2
            variances[block] = self._variance(shares) + self._pooled_variance(1 - shares.sum(axis=1))
        return 1 / np.maximum(variances, TINY)

    def hotelling_df(self, basis: Floats) -> float:
        q = basis.shape[1]
        weights = basis.T @ self.rows.T
        if self.is_exact:
            variance = sum(self._variance(weights * direction).sum() for direction in weights)
        else:
            shares = np.sum(weights**2, axis=0, keepdims=True)
            variance = self._variance(shares).sum() + self._pooled_variance(q - shares.sum())
        return float(q * (q + 1) / max(2 * variance, TINY))

    def _variance(self, shares: Floats) -> Floats:
        """Half the variance of each weighted sum of the squared, adjusted residuals, if errors are normal."""
        adjusted = shares / np.where(self.leverage > LEVERAGE_ONE, np.inf, 1 - self.leverage)
        if not self.is_exact:  # the squares in a row of the hat matrix add up to its leverage
            return adjusted**2 @ (1 - self.leverage)
        return adjusted**2 @ (1 - 2 * self.leverage) + np.sum((adjusted @ self._outer_products) ** 2, axis=1)

    def _pooled_variance(self, share: Floats) -> Floats:
        """The most that the pooled rows can add, if this share of the weight is theirs."""
        return share * self.pooled_leverage / (1 - self.pooled_leverage)

    @cached_property
    def _outer_products(self) -> Floats:
        return (self.rows[:, :, None] * self.rows[:, None, :]).reshape(len(self.rows), -1)
