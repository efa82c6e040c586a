"""Whether adjusting for an unused column would move the leading estimate a long way."""

import numpy as np
import pandas as pd

from fitsheet.data.table import Floats
from fitsheet.results.base import CovarianceName
from fitsheet.results.diagnostics import Sensitivity
from fitsheet.stats.inference.added_terms import new_directions, shift_from_adding
from fitsheet.stats.inference.model import FittedModel

# A long way is this many standard errors, and also this share of the estimate.
LEAST_SHIFT = 2
LEAST_RELATIVE_SHIFT = 0.5


def sensitivity(model: FittedModel, leading: CovarianceName, contrast: Floats) -> Sensitivity | None:
    """Of the omitted groups, those that move the estimate furthest, if that is a long way."""
    fit = model.fit
    if not (model.dependence.omitted and fit.design.formula.terms) or fit.solution.separation:
        return None
    estimate = float(contrast @ fit.coefficients)
    [error] = model.covariances[leading].standard_errors(contrast[None])
    furthest = None
    shift_to_beat = max(LEAST_SHIFT * error, LEAST_RELATIVE_SHIFT * abs(estimate))
    for omitted in model.dependence.omitted:
        groups = pd.factorize(fit.design.frame.unused()[omitted.column])[0]
        indicators = [(groups == group) * fit.root_weights for group in range(1, groups.max() + 1)]
        if len(new_directions(fit, indicators)) < len(indicators):
            continue  # It restates a predictor.
        shift = float(contrast @ shift_from_adding(fit, np.array(indicators).T))
        if abs(shift) > shift_to_beat:
            furthest = Sensitivity(column=omitted.column, estimate=estimate, adjusted=estimate + shift)
            shift_to_beat = abs(shift)
    return furthest
