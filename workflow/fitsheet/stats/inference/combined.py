"""Covariances that are put together from others, one contrast at a time."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from fitsheet.data.table import Floats
from fitsheet.stats.descriptive.arrays import TINY
from fitsheet.stats.inference.covariance import Covariance


@dataclass(frozen=True)
class Widest(Covariance):
    """For each contrast and level, the widest interval of any of its `parts`, and the largest p-value."""

    parts: tuple[Covariance, ...]

    def standard_errors(self, contrasts: Floats) -> Floats:
        return np.max([part.standard_errors(contrasts) for part in self.parts], axis=0)

    def degrees_of_freedom(self, contrasts: Floats) -> Floats:
        dfs = [part.degrees_of_freedom(contrasts) for part in self.parts]
        return np.min(np.broadcast_arrays(*dfs), axis=0)

    def margins(self, contrasts: Floats, level: float) -> Floats:
        return np.max([part.margins(contrasts, level) for part in self.parts], axis=0)

    def joint_p(self, basis: Floats, estimates: Floats) -> float:
        return max(part.joint_p(basis, estimates) for part in self.parts)


@dataclass(frozen=True)
class TwoWay(Covariance):
    """Cameron, Gelbach and Miller's sum for two crossed sets of clusters, and never less than either alone.

    A predictor that one set fixes thus gets that set's standard error, or a little more.
    """

    parts: tuple[Covariance, Covariance]

    def joint_p(self, basis: Floats, estimates: Floats) -> float:
        """The t test of a single direction, and otherwise the larger p-value of the two sets."""
        if len(estimates) > 1:
            return max(part.joint_p(basis, estimates) for part in self.parts)
        contrast = basis.T @ np.linalg.inv(self.bread)
        t = np.abs(estimates) / np.maximum(self.standard_errors(contrast), TINY)
        return float(2 * special.stdtr(self.degrees_of_freedom(contrast), -t)[0])

    def standard_errors(self, contrasts: Floats) -> Floats:
        one_way = [part.standard_errors(contrasts) for part in self.parts]
        return np.max([super().standard_errors(contrasts), *one_way], axis=0)

    def degrees_of_freedom(self, contrasts: Floats) -> Floats:
        """Those of the two sets, each in proportion to its share of the variance."""
        first, second = self.parts
        first_variance = first.standard_errors(contrasts) ** 2
        share = first_variance / np.maximum(first_variance + second.standard_errors(contrasts) ** 2, TINY)
        share = np.nan_to_num(share)
        return 1 / (
            share / first.degrees_of_freedom(contrasts) + (1 - share) / second.degrees_of_freedom(contrasts)
        )


def no_narrower_than(guess: Covariance, others: list[Covariance]) -> Widest:
    """A guess at how rows are related, widened wherever one of the `others` would be wider."""
    return Widest(guess.bread, guess.meat, guess.df, (guess, *others))


def two_way(first: Covariance, second: Covariance, cells: Covariance) -> Covariance:
    """The covariance for crossed clusters. Both sets count the pairs of rows in one of their `cells`."""
    return TwoWay(first.bread, first.meat + second.meat - cells.meat, first.df, (first, second))
