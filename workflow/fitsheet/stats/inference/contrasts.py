"""Estimates, intervals and tests for linear combinations of the coefficients, under every covariance."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from fitsheet.data.table import Floats
from fitsheet.formatting import level_key
from fitsheet.results.base import ByLevel, Inference, Inferred, Interval
from fitsheet.results.fit import Estimate
from fitsheet.stats.descriptive.arrays import finite_or_none
from fitsheet.stats.descriptive.classical import critical_t, two_sided_p
from fitsheet.stats.inference.combined import Widest
from fitsheet.stats.inference.covariance import Covariance
from fitsheet.stats.inference.model import FittedModel

USUAL_LEVELS = (0.90, 0.95, 0.99)


def with_usual_levels(levels: Iterable[float]) -> list[float]:
    """The levels at which results are saved: those that were asked for, and the usual three."""
    return sorted({*USUAL_LEVELS, *levels})


def symmetric_intervals(centre: float, margins: Mapping[float, float]) -> ByLevel:
    """An interval for each level, from that level's half-width."""
    return {
        level_key(level): Interval(lower=centre - margin, upper=centre + margin)
        for level, margin in margins.items()
    }


def t_intervals(centre: float, se: float, df: float, levels: Iterable[float]) -> ByLevel:
    """The t intervals at these levels and the usual ones."""
    margins = {level: critical_t(level, df) * se for level in with_usual_levels(levels)}
    return symmetric_intervals(centre, margins)


def estimate_contrasts(
    model: FittedModel, contrasts: Floats, levels: Iterable[float], offset: Floats | float = 0
) -> list[Estimate]:
    """Each row of `contrasts` times the coefficients, plus `offset`. An exact fit leaves nothing to infer."""
    values = contrasts @ model.fit.coefficients + offset
    estimates = [Estimate(estimate=value) for value in values]
    for name, covariance in model.covariances.items():
        for estimate, inference in zip(estimates, _infer(covariance, contrasts, values, levels), strict=True):
            estimate.inference[name] = inference
    return estimates


def _infer(
    covariance: Covariance, contrasts: Floats, values: Floats, levels: Iterable[float]
) -> list[Inference]:
    if isinstance(covariance, Widest):
        by_part = [_infer(part, contrasts, values, levels) for part in covariance.parts]
        return [widest_inference(inferences) for inferences in zip(*by_part, strict=True)]
    errors = covariance.standard_errors(contrasts)
    dfs = np.broadcast_to(covariance.degrees_of_freedom(contrasts), errors.shape)
    return [_t_inference(value, se, df, levels) for value, se, df in zip(values, errors, dfs, strict=True)]


def widest_inference(inferences: Sequence[Inference]) -> Inference:
    """The one that is widest at 95%, but with the widest interval at each level and the largest p-value."""

    def widest_at(level: str) -> Inference:
        return max(inferences, key=lambda inference: inference.ci[level].upper or 0)

    widest = widest_at(level_key(0.95))
    p_values = [inference.p for inference in inferences if inference.p is not None]
    intervals = {level: widest_at(level).ci[level] for level in widest.ci}
    return widest.model_copy(update={"ci": intervals, "p": max(p_values, default=None)})


def _t_inference(value: float, se: float, df: float, levels: Iterable[float]) -> Inference:
    inference = Inference(se=se, df=finite_or_none(df), ci=t_intervals(value, se, df, levels))
    if se:
        inference.t = float(value / se)
        inference.p = two_sided_p(inference.t, df)
    return inference


def wald_test(model: FittedModel, basis: Floats) -> Inferred:
    """The test that the true mean has no part along an orthonormal basis in Q."""
    estimates = basis.T @ model.fit.triangle @ model.fit.coefficients
    inference = {
        name: Inference(p=covariance.joint_p(basis, estimates))
        for name, covariance in model.covariances.items()
    }
    return Inferred(inference=inference)
