"""The means of one term's groups, and the classical standard errors of their differences."""

from itertools import combinations
from math import prod

import numpy as np

from fitsheet.errors import InputError
from fitsheet.formula.terms import term_name
from fitsheet.results.term_means import MOST_GROUPS, TermMeans
from fitsheet.stats.estimation.cells import cells_of
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.inference.reference_grid import ReferenceGrid

# As a share of the residual standard deviation: a smaller adjustment is only rounding.
NO_ADJUSTMENT = 1e-7


def term_means(fit: Fit, name: str) -> TermMeans:
    """The adjusted means of a term of a linear model, all of whose variables are categories."""
    design = fit.design
    term = next(term for term in design.formula.terms if term_name(term) == name)
    variables = [design.variables[expression] for expression in term]
    columns = [
        column for variable in variables for column in design.uses if design.categories(column) is variable
    ]
    if len(columns) < len(variables):
        raise InputError(f"Tukey's method needs the groups of {name} to be a column, or factor() of one.")
    count = prod(len(variable.keys) for variable in variables)
    if count > MOST_GROUPS:
        raise InputError(f"{name} has {count} groups, and up to {MOST_GROUPS} are compared. Merge some.")

    # As in the grid, and in R, the first category changes fastest.
    cells = cells_of(design, variables[::-1])
    grid = ReferenceGrid(design, columns)
    rows, offsets = grid.averaged_rows()
    if len(cells) < count or not np.isfinite(rows).all():
        raise InputError(f"An empty cell leaves a group of {name} without a mean. Merge some levels.")

    means = rows @ fit.coefficients + offsets
    sizes = np.array([len(cell.rows) for cell in cells])
    first, second = np.transpose(list(combinations(range(count), 2)))
    errors = fit.sigma * np.linalg.norm((rows[second] - rows[first]) @ fit.inverse, axis=1)

    plain_means = [design.y[cell.rows].mean() for cell in cells]
    plain_errors = fit.sigma * np.sqrt(1 / sizes[first] + 1 / sizes[second])
    adjustments = np.append(means - plain_means, errors - plain_errors)
    is_adjusted = bool(abs(adjustments).max() > NO_ADJUSTMENT * fit.sigma)
    return TermMeans(
        term=name,
        levels=[[cell.levels[variable.name] for variable in variables] for cell in cells],
        sizes=sizes.tolist(),
        # Equal groups have exactly equal plain means.
        means=means.tolist() if is_adjusted else plain_means,
        errors=errors.tolist(),
        is_adjusted=is_adjusted,
        held=design.shown(grid.held),
    )
