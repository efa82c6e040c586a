"""What depends on the kind of response. Everything else is written against `Fit`."""

from functools import cached_property

import numpy as np

from fitsheet.data.design import Design
from fitsheet.data.frame import ModelFrame
from fitsheet.data.table import Floats
from fitsheet.results.base import CovarianceName
from fitsheet.results.fit import Solution
from fitsheet.results.thresholds import FEW_DF, FEW_ROWS
from fitsheet.stats.adaptive import Adaptive, Misses
from fitsheet.stats.clustered import clustered, serial
from fitsheet.stats.covariance import Covariance, classical, hc3
from fitsheet.stats.dependence import Dependence, find_dependence
from fitsheet.stats.least_squares import Fit, solve


class Gaussian(Fit):
    """The linear model."""

    family = "gaussian"

    def __init__(self, design: Design, solution: Solution | None = None) -> None:
        root = np.broadcast_to(1.0, design.n) if design.weights is None else np.sqrt(design.weights)
        super().__init__(design, solution or solve(design, design.y, root), root)

    @property
    def raw_residuals(self) -> Floats:
        return self.design.y - self.fitted

    @property
    def log_likelihood(self) -> float:
        log_weights = 0 if self.design.weights is None else np.log(self.design.weights).sum()
        return float((log_weights - self.n * (np.log(2 * np.pi * self.sse / self.n) + 1)) / 2)

    @property
    def parameters(self) -> int:
        return self.p + 1  # R counts sigma

    @cached_property
    def dependence(self) -> Dependence:
        return find_dependence(self)

    @cached_property
    def covariances(self) -> dict[CovarianceName, Covariance]:
        if self.exact:
            return {}
        found: dict[CovarianceName, Covariance] = {"classical": classical(self), "hc3": hc3(self)}
        if (kinship := self.dependence.kinship) and kinship.leads:
            found[kinship.kind] = (
                clustered(self, kinship.units)
                if kinship.kind == "clustered"
                else serial(self, kinship.units, kinship.inflation([np.ones(self.n)], self.residuals))
            )
        return found

    @cached_property
    def adaptive(self) -> Adaptive | None:
        if self.exact or self.n < FEW_ROWS or self.df < FEW_DF:
            return None
        return Adaptive(Misses.of(self), self.df)

    def individual_errors(self, rows: Floats, weights: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return np.hypot(classical(self).standard_errors(rows), self.sigma / np.sqrt(weights))


def fit_model(frame: ModelFrame, solution: Solution | None = None) -> Fit:
    """Fit a frame with its family, or restore the fit from a saved solution."""
    return Gaussian(Design(frame), solution)
