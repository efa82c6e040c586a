"""Wider intervals and larger p-values for a comparison that was picked as the largest of many."""

from collections.abc import Iterable
from functools import cache

import numpy as np
from scipy import optimize

from fitsheet.hand.studentised_range import tukey_p
from fitsheet.results.base import Inference
from fitsheet.results.fit import Estimate
from fitsheet.stats.descriptive.classical import critical_t
from fitsheet.stats.inference.contrasts import symmetric_intervals, widest_inference, with_usual_levels
from fitsheet.stats.inference.model import FittedModel

# Below this the studentised range cannot be computed, and Bonferroni's bound is as good.
SMALLEST_TUKEY_P = 1e-200


def adjust_for_multiplicity(
    model: FittedModel, estimate: Estimate, levels: Iterable[float], comparisons: int, means: int = 0
) -> Estimate:
    """Adjust by Tukey's method for a gap between two of several `means`, and otherwise by Bonferroni's."""
    adjusted = Estimate(estimate=estimate.estimate)
    for name, inference in estimate.inference.items():
        assert inference.se is not None
        df = inference.df or np.inf
        # Tukey's method supposes one variance for all the groups, which is just what HC2 does not.
        tukey_means = 0 if name == "hc2" else means
        margins = {
            level: inference.se * _critical_value(level, df, comparisons, tukey_means)
            for level in with_usual_levels(levels)
        }
        changes = {
            "p": _adjusted_p(inference, df, comparisons, tukey_means),
            "ci": symmetric_intervals(estimate.estimate, margins),
        }
        adjusted.inference[name] = inference.model_copy(update=changes)
    if model.correlation and model.floors and adjusted.inference:
        guess = model.correlation.covariance_name
        adjusted.inference[guess] = widest_inference([adjusted.by(name) for name in (guess, *model.floors)])
    return adjusted


def _adjusted_p(inference: Inference, df: float, comparisons: int, means: int) -> float | None:
    if inference.p is None or inference.t is None:
        return None
    bonferroni = min(1, inference.p * comparisons)
    if means <= 2 or bonferroni <= SMALLEST_TUKEY_P:
        return bonferroni
    return min(bonferroni, tukey_p(inference.t, means, df))


@cache
def _critical_value(level: float, df: float, comparisons: int, means: int) -> float:
    bonferroni = critical_t(1 - (1 - level) / comparisons, df)
    if means <= 2:
        return bonferroni

    def log_excess(t: float) -> float:
        return np.log(tukey_p(t, means, df) / (1 - level))

    # Tukey's multiplier lies between the unadjusted one and Bonferroni's.
    return float(optimize.brentq(log_excess, critical_t(level, df), 1.01 * bonferroni, xtol=1e-10))
