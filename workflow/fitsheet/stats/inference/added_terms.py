"""Tests of terms that a model lacks, without refitting it.

The added columns are first made orthonormal, and orthogonal to the model. These are their directions.
"""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from fitsheet.data.table import Floats
from fitsheet.results.base import FTest
from fitsheet.stats.descriptive.classical import f_test
from fitsheet.stats.estimation.fit import Fit

Directions = list[Floats]
# Each batch of columns costs a pass over the design.
BATCH_CELLS = 2_500_000
# A column adds nothing if less than this share of it is new.
LEAST_NEW_SHARE = 1e-7
# Values are constant if their spread is less than this share of their size.
CONSTANT_TOLERANCE = 1e-12


def new_directions(fit: Fit, columns: Iterable[Floats]) -> Directions:
    """What some weighted columns would add to the model, by Gram–Schmidt."""
    directions: Directions = []
    finished_batches: list[Floats] = []
    remaining = iter(columns)
    while batch := list(islice(remaining, max(1, BATCH_CELLS // fit.n))):
        remainders = fit.unexplained(np.array(batch).T).T
        for finished in finished_batches:
            remainders -= (remainders @ finished.T) @ finished
        first_of_batch = len(directions)
        for column, remainder in zip(batch, remainders, strict=True):
            for direction in directions[first_of_batch:]:
                remainder -= direction * (direction @ remainder)
            length = np.linalg.norm(remainder)
            if length > LEAST_NEW_SHARE * np.linalg.norm(column):
                directions.append(np.divide(remainder, length, out=remainder))
            else:
                remainder.fill(0)
        finished_batches.append(remainders)
    return directions


def curve_directions(fit: Fit, values: Floats, centre: bool = True) -> Directions:
    """What the square and the cube of `values` would add to the model."""
    spread = values.std()
    if spread <= CONSTANT_TOLERANCE * np.abs(values).max():
        return []
    z = (values - values.mean() if centre else values) / spread
    square = z * fit.root_weights * z
    return new_directions(fit, (square, square * z))


def reset_directions(fit: Fit) -> Directions:
    """Those of Ramsey's RESET. With an intercept, centring changes nothing but the rounding."""
    return curve_directions(fit, fit.fitted_by_predictors, centre=fit.design.formula.intercept)


def added_terms_test(fit: Fit, directions: Directions) -> FTest | None:
    """The F test for adding some directions, or None if there are none or they would leave no residual."""
    if not 0 < len(directions) < fit.df:
        return None
    explained = sum(float(direction @ fit.residuals) ** 2 for direction in directions)
    return f_test(explained, len(directions), fit.sse - explained, fit.df - len(directions))


def residuals_after_adding(residuals: Floats, directions: Directions) -> Floats:
    """What would be left of some residuals if the model had these directions."""
    return residuals - sum(direction * (direction @ residuals) for direction in directions)


def shift_from_adding(fit: Fit, columns: Floats) -> Floats:
    """How far each coefficient would move if the model had these weighted columns too.

    It is exact for a linear model, and one Newton step for any other.
    """
    remainders = fit.unexplained(columns)
    is_new = np.linalg.norm(remainders, axis=0) > LEAST_NEW_SHARE * np.linalg.norm(columns, axis=0)
    added = np.linalg.lstsq(remainders[:, is_new], fit.residuals, rcond=LEAST_NEW_SHARE)[0]
    return -fit.inverse @ fit.project(columns[:, is_new] @ added)
