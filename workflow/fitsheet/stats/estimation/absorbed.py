"""The linear model with absorbed effects, as R's fixest fits it."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fitsheet.data.design import Design
from fitsheet.data.evaluate import Rows
from fitsheet.data.table import Floats
from fitsheet.errors import InputError, listing
from fitsheet.formula.expression import show
from fitsheet.results.fit import Solution
from fitsheet.stats.estimation.fit import LEVERAGE_ONE
from fitsheet.stats.estimation.least_squares import solve_least_squares
from fitsheet.stats.estimation.linear import LinearFit

# The effects are found by iteration, so a fit is exact if it leaves less than this share of the spread.
EXACT_TOLERANCE = 1e-10


class AbsorbedFit(LinearFit):
    """The regression of what the effects leave of the response on what they leave of each column.

    Each of those keeps its mean. The intercept is then the average of the effects, and a point that names no
    levels is a case with that average. It is not reported. The fitted values, the residuals, the leverage
    and the degrees of freedom are those of the whole model.
    """

    def __init__(self, design: Design, solution: Solution | None = None) -> None:
        assert design.absorbed
        self.design = design
        self.absorbed = absorbed = design.absorbed
        y = design.y - design.offset
        within = absorbed.within(y)
        self.total_sum_of_squares = absorbed.spread(y) ** 2
        if absorbed.spread(within) <= EXACT_TOLERANCE * absorbed.spread(y):
            raise InputError(
                f"The absorbed effects of {listing(absorbed.sizes)} explain {show(design.formula.response)} "
                "wholly, and leave nothing for the predictors. Absorb only columns within which it varies."
            )
        swept = within + absorbed.mean(y)
        # Each row's effects, less their average.
        self._effects = y - swept
        super().__init__(design, solution or solve_least_squares(design, swept, self.root_weights))
        self.exact = self.exact or self.sse <= EXACT_TOLERANCE**2 * self.total_sum_of_squares

    def _linear_predictor(self) -> Floats:
        return super()._linear_predictor() + self._effects

    def effects_at(self, rows: Rows) -> Floats:
        """The absorbed effects of new rows less their average, or NaN where the data do not give them."""
        return self.absorbed.effects_at(self.fitted - self.fitted_by_predictors, rows)

    @cached_property
    def fitted_by_predictors(self) -> Floats:
        return self.design.unswept @ self.coefficients + self.design.offset

    @property
    def reported_columns(self) -> list[int]:
        return self.slope_columns

    @property
    def r_squared(self) -> float:
        return 1 - self.sse / self.total_sum_of_squares

    @property
    def within_r_squared(self) -> float | None:
        """The share that the predictors explain of what the effects leave."""
        return super().r_squared

    def unexplained(self, columns: Floats) -> Floats:
        swept = np.empty(columns.shape, order="F")
        for column, result in zip(columns.reshape(self.n, -1).T, swept.reshape(self.n, -1).T, strict=True):
            result[:] = self.absorbed.within(column / self.root_weights) * self.root_weights
        return super().unexplained(swept)

    @property
    def has_leverage(self) -> bool:
        return self.absorbed.has_leverage

    @cached_property
    def leverage_on_slopes(self) -> Floats:
        """The part of each row's leverage that the effects do not account for."""
        return np.concatenate([np.sum(block[:, 1:] ** 2, axis=1) for _, block in self.q_blocks()])

    @cached_property
    def leverage(self) -> Floats:
        return np.minimum(self.absorbed.leverage + self.leverage_on_slopes, 1)

    @cached_property
    def largest_unweighted_leverage(self) -> float:
        # Points are compared with the rows as they were observed.
        return float(np.sum((self.design.unswept @ self.inverse) ** 2, axis=1).max())

    @cached_property
    def _is_only_link(self) -> NDArray[np.bool_]:
        """Whether the effects alone fit each row exactly, so that it has no bearing on a slope."""
        return self.absorbed.leverage > LEVERAGE_ONE

    @cached_property
    def standardised(self) -> Floats:
        return np.where(
            self._is_only_link, 0, self.residuals / (self.sigma * np.sqrt(self.one_minus_leverage))
        )

    @property
    def cooks_distance(self) -> Floats:
        """How far the slopes move when each row is left out. A move in its own effects is of no interest."""
        distances = self.standardised**2 * self.leverage_on_slopes / ((self.p - 1) * self.one_minus_leverage)
        return np.where(self._is_only_link, 0, distances)
