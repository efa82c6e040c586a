"""Whether a design is so unbalanced that the textbook's errors would hang on an even spread.

Where a few rows carry an estimate, a wider spread among them shrinks its classical error, and they are too
few for a test to show it. So the design decides, and the residuals play no part.
"""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from fitsheet.data.table import Floats
from fitsheet.formula.terms import reads, term_name
from fitsheet.results.thresholds import FEW_DF
from fitsheet.stats.descriptive.arrays import two_values_of
from fitsheet.stats.estimation.fit import Fit

# Groups are unequal if the largest has more than this many times the rows of the smallest.
UNEQUAL_GROUPS = 2
# The kurtosis of a uniform predictor is 1.8, and that of a normal one is 3.
HIGH_KURTOSIS = 5


class Imbalance(NamedTuple):
    """A predictor whose groups are unequal, or a term that a few rows carry."""

    reason: Literal["group_sizes", "leverage"]
    column: str


def find_imbalance(fit: Fit) -> Imbalance | None:
    """The first imbalance in the design, if there are enough residuals to estimate robust errors from."""
    if fit.df < FEW_DF:
        return None
    sizes = {name: _group_sizes(fit, name) for name in fit.design.formula.predictors}
    groups = {name: counts for name, counts in sizes.items() if counts}
    for name, counts in groups.items():
        if max(counts) > UNEQUAL_GROUPS * min(counts):
            return Imbalance("group_sizes", name)

    for term in fit.design.formula.terms:
        if len(term) > 1 and reads(term) <= groups.keys():
            cells = fit.design.frame.data.groupby(sorted(reads(term)), observed=True).size()
            if cells.max() > UNEQUAL_GROUPS * cells.min():
                return Imbalance("group_sizes", term_name(term))

    for column in fit.columns_where(lambda term: bool(term) and not reads(term) & groups.keys()):
        if _kurtosis(fit, fit.design.matrix[:, column]) > HIGH_KURTOSIS:
            return Imbalance("leverage", term_name(fit.design.regressors[column].term))
    return None


def _group_sizes(fit: Fit, name: str) -> list[int]:
    """The rows in each group of a category or of a number with two values. Other predictors have none."""
    design = fit.design
    category = design.categories(name)
    if category:
        counts = np.bincount(pd.factorize(category.values(design.frame))[0])
        return counts.tolist()
    values = design.frame.coded(name)
    return [int(np.sum(values == value)) for value in two_values_of(values)]


def _kurtosis(fit: Fit, values: Floats) -> float:
    """It is high if a few rows have most of the leverage on a slope in these values."""
    weights = fit.root_weights**2
    squares = weights * (values - weights @ values / weights.sum()) ** 2
    shares = squares / (squares.sum() or 1)
    return float(fit.n * (shares @ shares))
