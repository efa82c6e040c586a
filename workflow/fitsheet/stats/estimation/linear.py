"""The linear model."""

from functools import cached_property

import numpy as np

from fitsheet.data.design import Design
from fitsheet.data.table import Floats
from fitsheet.results.fit import Solution
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.estimation.least_squares import solve_least_squares


class LinearFit(Fit):
    """A model fitted by weighted least squares, or restored from a saved solution."""

    def __init__(self, design: Design, solution: Solution | None = None) -> None:
        self.design = design
        if solution is None:
            y = design.y - design.offset if design.formula.offsets else design.y
            solution = solve_least_squares(design, y, self.root_weights)
        super().__init__(design, solution)

    @cached_property
    def root_weights(self) -> Floats:
        if self.design.weights is None:
            return np.broadcast_to(1.0, self.design.n)
        return np.sqrt(self.design.weights)

    @property
    def means(self) -> Floats:
        return self.fitted

    @property
    def working_residuals(self) -> Floats:
        return self.response_residuals

    @property
    def deviance_residuals(self) -> Floats:
        return self.residuals

    @cached_property
    def studentised(self) -> Floats:
        if self.df < 2:
            return np.full(self.n, np.nan)
        remaining = np.maximum(self.df - self.standardised**2, 1e-16)
        sigma_without_row = self.sigma * np.sqrt(remaining / (self.df - 1))
        return self.standardised * self.sigma / sigma_without_row

    @property
    def left_out_fitted(self) -> Floats:
        return self.design.y - self.working_residuals / self.one_minus_leverage

    @property
    def r_squared(self) -> float | None:
        explained = self.regression_sum_of_squares
        if self.exact and not explained:
            return None
        return explained / (explained + self.sse)

    @property
    def log_likelihood(self) -> float | None:
        if self.exact or self.design.frame.survey:
            return None
        log_weights = 0 if self.design.weights is None else np.log(self.design.weights).sum()
        return float((log_weights - self.n * (np.log(2 * np.pi * self.sse / self.n) + 1)) / 2)

    @property
    def parameters(self) -> int:
        return self.p + self.design.absorbed_parameters + 1  # R counts sigma
