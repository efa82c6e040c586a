"""What every solved model has: coefficients, residuals, leverage, and the way back to the data's units."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property, wraps
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from fitsheet.data.design import Design
from fitsheet.data.table import Floats
from fitsheet.families import FAMILIES, NewCases
from fitsheet.formula.effect import terms_of
from fitsheet.formula.terms import Term
from fitsheet.results.fit import Solution
from fitsheet.scales import Functions
from fitsheet.stats.descriptive.arrays import row_blocks

# A fit is exact if its residuals are less than this share of its terms.
EXACT_TOLERANCE = 1e-14
# The fit must pass through a row with more leverage than this.
LEVERAGE_ONE = 1 - 1e-10

ARRAYS = Functions(
    exp=np.exp,
    expm1=np.expm1,
    expit=special.expit,
    log=np.log,
    log1p=np.log1p,
    logit=special.logit,
    sqrt=np.sqrt,
    reciprocal=np.reciprocal,
    where=np.where,
)


class Fit(ABC):
    """A solved design. Every family ends in a weighted least-squares problem, whose geometry this holds.

    The weighted design is Q times `triangle`, and `inverse` is the inverse of `triangle`. `fitted` is the
    linear predictor. `residuals` are multiplied by the roots of their weights, which in a generalised linear
    model makes them Pearson's. `p` counts the coefficients, and `df` the residual degrees of freedom.
    """

    def __init__(self, design: Design, solution: Solution) -> None:
        self.design = design
        self.solution = solution
        self.family = FAMILIES[design.family]
        self.scale = self.family.scale(design.transformation.scale)
        self.n, self.p = design.matrix.shape
        self.df = self.n - self.p - design.absorbed_parameters
        self.coefficients = np.array(solution.coefficients)
        self.triangle = np.array(solution.triangle) * solution.scales
        self.inverse = np.linalg.inv(self.triangle)

        self.fitted = self._linear_predictor()
        self.residuals = self.working_residuals * self.root_weights
        self.sse = float(self.residuals @ self.residuals)
        self.sigma = float(np.sqrt(self.sse / max(self.df, 1)))
        size_of_terms = np.linalg.norm(self.triangle, axis=0) @ np.abs(self.coefficients)
        self.exact = bool(np.sqrt(self.sse) <= EXACT_TOLERANCE * size_of_terms)

    def _linear_predictor(self) -> Floats:
        # Column by column, so that equal rows get exactly equal fitted values.
        fitted = np.zeros(self.n) + self.design.offset
        for column, coefficient in zip(self.design.matrix.T, self.coefficients, strict=True):
            fitted += column * coefficient
        return fitted

    @property
    @abstractmethod
    def root_weights(self) -> Floats:
        """The square root of each row's weight in the least-squares problem."""

    @property
    @abstractmethod
    def means(self) -> Floats:
        """The fitted mean of the formula's left side in each row."""

    @property
    @abstractmethod
    def working_residuals(self) -> Floats:
        """The residuals on the scale of the linear predictor, without weights."""

    @property
    @abstractmethod
    def deviance_residuals(self) -> Floats:
        """The signed root of each row's share of the deviance."""

    @property
    @abstractmethod
    def studentised(self) -> Floats:
        """Each residual against the fit without its row, as R's rstudent."""

    @property
    @abstractmethod
    def left_out_fitted(self) -> Floats:
        """Each row's linear predictor from the fit without that row."""

    @property
    @abstractmethod
    def r_squared(self) -> float | None:
        """The share of the variation that the model explains, or None if there is none to explain."""

    @property
    @abstractmethod
    def log_likelihood(self) -> float | None:
        """The maximised log-likelihood, or None where there is none."""

    @property
    @abstractmethod
    def parameters(self) -> int:
        """How many quantities were estimated, as AIC counts them."""

    @property
    def new_cases(self) -> NewCases | None:
        """The distribution of a new case, if there is a prediction interval.

        A survey's model claims none, and nor does one with absorbed effects.
        """
        return None if self.design.frame.survey or self.design.absorbed else self.family.new_cases

    @property
    def fitted_by_predictors(self) -> Floats:
        """The linear predictor without any absorbed effects, each of which holds its own rows' mean error."""
        return self.fitted

    @property
    def has_leverage(self) -> bool:
        """Whether `leverage`, and every measure of influence that rests on it, is exact."""
        return True

    @property
    def is_binary(self) -> bool:
        """Whether each row is one yes or no, or a tally of either."""
        return False

    @property
    def is_fully_separated(self) -> bool:
        """Whether the predictors settle most outcomes, so that no maximum-likelihood estimate exists."""
        separation = self.solution.separation
        return separation is not None and separation.is_full(self.n)

    @property
    def response_residuals(self) -> Floats:
        """The formula's left side less its fitted mean."""
        return self.design.y - self.means

    def named(self, coefficients: Floats) -> dict[str, float]:
        """From a value for each column of the design, those of the reported columns by name."""
        return {self.design.regressors[index].name: coefficients[index] for index in self.reported_columns}

    @property
    def reported_columns(self) -> list[int]:
        """The positions of the columns whose coefficients are results."""
        return list(range(self.p))

    def columns_where(self, is_wanted: Callable[[Term], bool]) -> list[int]:
        """The positions of the columns whose terms meet a condition."""
        return [index for index, regressor in enumerate(self.design.regressors) if is_wanted(regressor.term)]

    def columns_of(self, *terms: Term) -> list[int]:
        """The positions of the columns of these terms."""
        return self.columns_where(set(terms).__contains__)

    @property
    def intercept_columns(self) -> list[int]:
        """The position of the intercept, if there is one."""
        return self.columns_of(())

    @property
    def slope_columns(self) -> list[int]:
        """The positions of all columns but the intercept."""
        return self.columns_of(*self.design.formula.terms)

    @property
    def effect_terms(self) -> list[Term]:
        """The terms that the report is about. The others are controls."""
        return terms_of(self.design.formula, self.design.frame.effects)

    @property
    def effect_columns(self) -> list[int]:
        """The positions of the columns of those terms."""
        return self.columns_of(*self.effect_terms)

    def to_data_units(self, linear: ArrayLike) -> Floats:
        """Values of the linear predictor, in the response's own units."""
        with np.errstate(all="ignore"):
            return self.scale.inverse(np.asarray(linear, dtype=float), ARRAYS, side=self.design.y[0])

    def to_model_scale(self, values: Floats) -> Floats:
        """Values of the response, on the scale of the linear predictor."""
        with np.errstate(all="ignore"):
            return self.scale.forward(values, ARRAYS)

    def q_rows(self, rows: Any) -> Floats:
        """Some rows of Q."""
        return self.design.matrix[rows] @ self.inverse * self.root_weights[rows, None]

    def q_blocks(self) -> Iterator[tuple[slice, Floats]]:
        """All of Q, a block of rows at a time."""
        for rows in row_blocks(self.n, self.p):
            yield rows, self.q_rows(rows)

    def project(self, columns: Floats) -> Floats:
        """The coordinates in Q of a vector, or of each column of a matrix."""
        return self.inverse.T @ (self.design.matrix.T @ (columns.T * self.root_weights).T)

    def unexplained(self, columns: Floats) -> Floats:
        """What the model's columns leave of a weighted vector or matrix."""
        for _ in range(2):  # the second pass removes the rounding error of the first
            explained = (self.inverse @ self.project(columns)).T @ self.design.matrix.T
            explained *= self.root_weights
            columns = np.subtract(columns, explained.T, out=explained.T)
        return columns

    def extra_sum_of_squares(self, added: list[int], given: list[int]) -> float:
        """What the `added` columns explain beyond the `given` ones."""
        effects = self.triangle @ self.coefficients
        columns = given + added
        is_in_order = columns == list(range(len(columns)))
        if not is_in_order:
            if len(columns) == self.p:
                return float(np.sum((self.basis_given_the_rest(added).T @ effects) ** 2))
            effects = np.linalg.qr(self.triangle[:, columns])[0].T @ effects
        return float(np.sum(effects[len(given) : len(columns)] ** 2))

    def basis_given(self, added: list[int], given: list[int]) -> Floats:
        """An orthonormal basis, in Q, for what the `added` columns span beyond the `given` ones."""
        return np.linalg.qr(self.triangle[:, given + added])[0][:, len(given) :]

    def basis_given_the_rest(self, added: list[int]) -> Floats:
        """An orthonormal basis, in Q, for what the `added` columns span beyond all the others."""
        return np.linalg.qr(self.inverse[added].T)[0]

    @cached_property
    def regression_sum_of_squares(self) -> float:
        """What the slopes explain. As in R, it is uncentred in a model without an intercept."""
        design = self.design
        if design.formula.intercept and np.ptp(design.y - design.offset) == 0:
            return 0.0
        return self.extra_sum_of_squares(self.slope_columns, self.intercept_columns)

    @cached_property
    def leverage(self) -> Floats:
        """The diagonal of the hat matrix."""
        leverage = np.empty(self.n)
        for rows, block in self.q_blocks():
            leverage[rows] = np.einsum("ij,ij->i", block, block)
        return np.minimum(leverage, 1, out=leverage)

    @cached_property
    def largest_unweighted_leverage(self) -> float:
        """How far from the centre of the predictors the furthest row lies."""
        return float((self.leverage / self.root_weights**2).max())

    @property
    def one_minus_leverage(self) -> Floats:
        """One minus leverage, or NaN for a row that the fit must pass through and so cannot leave out."""
        return np.where(self.leverage > LEVERAGE_ONE, np.nan, 1 - self.leverage)

    @cached_property
    def standardised(self) -> Floats:
        """Each residual over its own standard error, as R's rstandard."""
        return self.residuals / (self.sigma * np.sqrt(self.one_minus_leverage))

    @property
    def cooks_distance(self) -> Floats:
        """How far the fit moves when each row is left out."""
        return self.standardised**2 * self.leverage / (self.p * self.one_minus_leverage)

    @property
    def row_influence(self) -> tuple[Floats, Floats]:
        """Cook's distances and studentised residuals, as results and plots give them."""
        return self.cooks_distance, self.studentised


F = TypeVar("F", bound=Fit)
T = TypeVar("T")


def once_per_fit(compute: Callable[[F], T]) -> Callable[[F], T]:
    """Remember a function's result for as long as its fit is in use."""
    results: WeakKeyDictionary[F, T] = WeakKeyDictionary()

    @wraps(compute)
    def remembered(fit: F) -> T:
        if fit not in results:
            results[fit] = compute(fit)
        return results[fit]

    return remembered
