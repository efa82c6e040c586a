"""What the one figure of the leading effect shows: groups with their intervals, or lines with their bands."""

from collections.abc import Sequence

import numpy as np

from fitsheet.data.design import Design
from fitsheet.data.table import Floats
from fitsheet.formula.terms import reads
from fitsheet.results.base import Point
from fitsheet.results.fit import Estimate
from fitsheet.results.plots import EffectPlot, GroupMean, Relation
from fitsheet.stats.estimation.generalised import GlmFit
from fitsheet.stats.inference.back_transform import in_data_units
from fitsheet.stats.inference.contrasts import estimate_contrasts
from fitsheet.stats.inference.marginal import RowSample
from fitsheet.stats.inference.model import FittedModel
from fitsheet.stats.inference.points import groups_of, interacting_with, linear_predictor, typical_point
from fitsheet.stats.plots.relations import MOST_GROUPS, Split, has_many_counts, relation, split_by

# Of more groups than this, the largest are drawn.
MOST_MEANS = 60


def effect_plot(model: FittedModel, relations: list[Relation], band_level: float, level: float) -> EffectPlot:
    """The first effect's figure. It is empty if the effect has no fitted values of its own.

    One of `relations` serves where it is the same picture.
    """
    design = model.fit.design
    names = _predictors_shown(design)
    if not names or design.absorbed_predictors.intersection(names):
        return EffectPlot()
    numbers = [name for name in names if not groups_of(design, name)]
    if not numbers:
        return _group_means(model, names, level)

    across = numbers[0]
    partner = next((name for name in names if name != across), None)
    for drawn in relations:
        if (drawn.predictor, drawn.grouped_by) == (across, partner) and not has_many_counts(model.fit):
            return EffectPlot(relation=drawn)
    split = split_by(design, partner) if partner else Split()
    return EffectPlot(relation=relation(model, across, band_level, split=split, is_mean_only=True))


def _predictors_shown(design: Design) -> list[str]:
    """The effect's predictor, and one that it interacts with if both can be read in one panel."""
    if not design.frame.effects:
        return []
    names = [name for name in design.formula.predictors if name in design.frame.effects[0]]
    if len(names) == 1 and not any(names[0] in reads(term) for term in design.nested_terms):
        names += interacting_with(design, names[0])
    first, *others = names
    if not others:
        return [first]
    sizes = [len(groups_of(design, name)) for name in (first, others[0])]
    if max(sizes) <= MOST_GROUPS:
        return [first, others[0]]
    if min(sizes) and min(sizes) <= MOST_GROUPS and sizes[0] * sizes[1] <= MOST_MEANS:
        return [first, others[0]] if sizes[0] > sizes[1] else [others[0], first]
    # Too many lines would be needed. Only an effect that is no interaction has a picture without them.
    return [first] if len(design.frame.effects[0]) == 1 and sizes[0] else []


def _group_means(model: FittedModel, names: list[str], level: float) -> EffectPlot:
    design = model.fit.design
    counts = design.frame.data[names].value_counts(sort=False)
    sizes = {cell: int(size) for cell, size in counts.items() if size}
    ranks = [{group: rank for rank, group in enumerate(groups_of(design, name))} for name in names]
    cells = sorted(sizes, key=lambda cell: [rank[group] for rank, group in zip(ranks, cell, strict=True)])
    largest = set(sorted(cells, key=lambda cell: -sizes[cell])[:MOST_MEANS])
    cells = [cell for cell in cells if cell in largest]

    points = [dict(zip(names, cell, strict=True)) for cell in cells]
    means = [
        GroupMean(**dict(mean), at=design.shown(point), n=sizes[cell])
        for cell, point, mean in zip(cells, points, _standardised(model, points, level), strict=True)
        if mean
    ]
    return EffectPlot(means=means if len(means) > 1 else [], groups=len(sizes))


def _standardised(model: FittedModel, points: Sequence[Point], level: float) -> list[Estimate | None]:
    """The fitted response with every row put in each group in turn, averaged as the finding's values are."""
    fit = model.fit
    design = fit.design
    if set(design.formula.inputs) <= set(points[0]):
        columns = typical_point(design)
        shares = np.ones(1)
    else:
        sample = RowSample(fit, len(points))
        columns = sample.columns | sample.exposure
        shares = sample.shares

    centres = []
    gradients = []
    for point in points:
        encoded, linear = linear_predictor(fit, design.frame.at(columns | point, len(shares)))
        centre, gradient = _average(model, encoded, linear, shares)
        centres.append(centre)
        gradients.append(gradient)
    contrasts = np.array(gradients)
    offsets = np.array(centres) - contrasts @ fit.coefficients
    estimable = np.flatnonzero(np.isfinite(offsets))
    means: list[Estimate | None] = [None] * len(points)
    if len(estimable):
        estimates = estimate_contrasts(model, contrasts[estimable], [level], offsets[estimable])
        for index, estimate in zip(estimable, estimates, strict=True):
            means[index] = in_data_units(fit, estimate)
    return means


def _average(model: FittedModel, encoded: Floats, linear: Floats, shares: Floats) -> tuple[float, Floats]:
    """An average over rows on the model's scale, and its gradient in the coefficients."""
    fit = model.fit
    if not isinstance(fit, GlmFit):
        return float(shares @ linear), shares @ encoded
    # Probabilities and rates are averaged as they are. On the link's scale, the interval then stays in range.
    distribution = fit.distribution
    with np.errstate(all="ignore"):
        means = distribution.mean(linear)
        average = np.array([shares @ means])
        gradient = (shares * distribution.slope(means)) @ encoded / distribution.slope(average)
        return distribution.link(average)[0], gradient
