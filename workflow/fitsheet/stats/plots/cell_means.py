"""The points of an interaction plot: the observed mean in each cell of two categories."""

import numpy as np

from fitsheet.results.plots import CellMean, CellMeans
from fitsheet.stats.estimation.cells import categories, categories_by_term, cells_of
from fitsheet.stats.estimation.fit import Fit

# More could not be told apart, and would make the saved results grow with the data.
MOST_LEVELS_ACROSS = 24
MOST_LINES = 6


def cell_means(fit: Fit) -> CellMeans | None:
    """Those of the first two categories that interact, or else of the first two, unless they are too many."""
    design = fit.design
    interacting = (variables for variables in categories_by_term(design) if len(variables) > 1)
    pair = next(interacting, categories(design))[:2]
    if len(pair) < 2:
        return None
    across, between = sorted(pair, key=lambda variable: len(variable.keys), reverse=True)
    if len(across.keys) > MOST_LEVELS_ACROSS or len(between.keys) > MOST_LINES:
        return None

    cells = []
    for cell in cells_of(design, [between, across]):
        weights = None if design.weights is None else design.weights[cell.rows]
        exposure = 1.0
        if fit.family.is_rate and design.formula.offsets:
            exposure = float(np.average(np.exp(design.offset[cell.rows]), weights=weights))
        mean = float(np.average(design.y[cell.rows], weights=weights))
        cells.append(CellMean(levels=cell.levels, mean=mean, exposure=exposure))
    return CellMeans(across=across.name, between=between.name, cells=cells)
