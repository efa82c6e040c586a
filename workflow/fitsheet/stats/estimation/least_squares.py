"""Weighted least squares by QR of the scaled columns, refined in extended precision."""

import math

import numpy as np
import pandas as pd

from fitsheet.data.design import Design
from fitsheet.data.table import Floats
from fitsheet.errors import InputError, listing
from fitsheet.formula.terms import term_name
from fitsheet.results.fit import Solution
from fitsheet.stats.descriptive.arrays import row_blocks
from fitsheet.stats.estimation.compensated import compensated_dot

# A column is redundant if less than this share of it is new. NIST's Filip, which is not, has 5e-8.
RANK_TOLERANCE = 1e-11
# A column is named as a cause of another's redundancy if it makes up more than this share of it.
NAMED_SHARE = 1e-7
# Absorbed effects are found by iteration, so with them a column needs this share of its spread to be new.
ABSORBED_TOLERANCE = 1e-8
# Refinement is costly, so a large problem gets it only when it is badly conditioned.
SMALL_PROBLEM_CELLS = 100_000
CONDITION_TO_REFINE_SMALL = 30
CONDITION_TO_REFINE_LARGE = 1e6
REFINEMENTS = 3


def solve_least_squares(design: Design, y: Floats, root_weights: Floats, refine: bool = True) -> Solution:
    """Regress `y` on the design's columns. A column that the others determine is an error."""
    matrix = design.matrix
    n, p = matrix.shape
    largest = np.maximum(matrix.max(axis=0), -matrix.min(axis=0))
    scales = 2.0 ** np.frexp(largest)[1]  # powers of two scale without rounding

    # With y as a last column, the triangle's last column is Q'y.
    augmented = np.empty((0, p + 1))
    for rows in row_blocks(n, p):
        block = np.column_stack([matrix[rows] / scales, y[rows]]) * root_weights[rows, None]
        augmented = np.asarray(np.linalg.qr(np.vstack([augmented, block]), mode="r"))
    triangle = augmented[:p, :p]
    if design.absorbed:
        _refuse_absorbed_columns(design, triangle * scales)
    _refuse_redundant_columns(design, triangle)

    coefficients = np.linalg.solve(triangle, augmented[:p, p]) / scales
    limit = CONDITION_TO_REFINE_SMALL if n * p <= SMALL_PROBLEM_CELLS else CONDITION_TO_REFINE_LARGE
    if refine and np.linalg.cond(triangle) > limit:
        coefficients = _refined(matrix, y, root_weights**2, triangle * scales, coefficients)
    return Solution(scales=scales.tolist(), triangle=triangle.tolist(), coefficients=coefficients.tolist())


def _refined(matrix: Floats, y: Floats, weights: Floats, triangle: Floats, coefficients: Floats) -> Floats:
    """Correct the coefficients until the residuals are orthogonal to the columns in extended precision."""
    inverse = np.linalg.inv(triangle)
    for _ in range(REFINEMENTS):
        parts: list[Floats] = []
        for rows in row_blocks(*matrix.shape):
            block = matrix[rows]
            residuals, lost = compensated_dot(np.column_stack([y[rows], block]), np.append(1, -coefficients))
            parts += compensated_dot(block.T, residuals * weights[rows])
            parts.append(block.T @ (lost * weights[rows]))
        gradient = np.array([math.fsum(column) for column in zip(*parts, strict=True)])
        coefficients = coefficients + inverse @ (inverse.T @ gradient)
    return coefficients


def _refuse_absorbed_columns(design: Design, triangle: Floats) -> None:
    """Refuse a column that the absorbed effects explain, by themselves or with earlier columns."""
    assert design.absorbed
    absorbed = listing(design.absorbed.sizes)
    for index in range(1, len(triangle)):
        regressor = design.regressors[index]
        least = ABSORBED_TOLERANCE * design.absorbed.spread(design.unswept[:, index])
        if not least or abs(triangle[index, index]) > least:
            continue
        if np.linalg.norm(triangle[1:, index]) <= least:
            raise InputError(_why_absorbed(design, index))
        earlier = triangle[1:index, 1:index]
        sizes = np.linalg.solve(earlier, triangle[1:index, index]) * np.linalg.norm(earlier, axis=0)
        causes = np.flatnonzero(np.abs(sizes) > NAMED_SHARE * np.abs(sizes).max()) + 1
        raise InputError(
            f"{regressor.name} can be worked out from {listing(design.regressors[i].name for i in causes)}, "
            f"given the absorbed effects of {absorbed}, so their coefficients cannot be told apart. "
            "Remove one of them from the formula."
        )


def _why_absorbed(design: Design, index: int) -> str:
    assert design.absorbed
    regressor = design.regressors[index]
    column = pd.Series(design.unswept[:, index])
    cause = f"is a sum of effects of {' and '.join(design.absorbed.sizes)}"
    alternative = "absorb fewer columns"
    for name, codes in design.absorbed.codes.items():
        if (column.groupby(codes).nunique() == 1).all():
            cause = f"does not vary within any {name}"
            alternative = f"remove {name} from after the | and give it as `cluster` (--cluster)"
            break
    fix = f"Leave {term_name(regressor.term)} out, since the effects already allow for it."
    wider = [term for term in design.formula.terms if set(regressor.term) < set(term)]
    if wider:
        fix += f" Keep its interaction by writing {term_name(wider[0])}, with : in place of *."
    elif len(design.formula.terms) == 1:
        fix = ""
    problem = f"{regressor.name} {cause}, so the absorbed effects explain it wholly."
    return " ".join(filter(None, [problem, fix, f"To estimate its effect, {alternative}."]))


def _refuse_redundant_columns(design: Design, triangle: Floats) -> None:
    norms = np.linalg.norm(triangle, axis=0)
    is_redundant = np.abs(np.diag(triangle)) <= RANK_TOLERANCE * norms
    if not is_redundant.any():
        return
    index = int(is_redundant.argmax())
    name = design.regressors[index].name
    if not norms[index]:
        raise InputError(
            f"{name} is zero in every row: no row has that combination. Drop the interaction, "
            "or merge levels."
        )
    multiples = np.linalg.solve(triangle[:index, :index], triangle[:index, index])
    shares = multiples * norms[:index] / norms[index]
    others = listing(design.regressors[other].name for other in np.flatnonzero(np.abs(shares) > NAMED_SHARE))
    raise InputError(
        f"{name} can be worked out from {others}, so their coefficients cannot be told apart. "
        "Remove one of them from the formula."
    )
