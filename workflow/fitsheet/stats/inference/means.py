"""Adjusted means of groups and all their differences, as R's emmeans gives them."""

from collections.abc import Sequence
from itertools import combinations
from math import comb, prod

import numpy as np

from fitsheet.data.table import Floats
from fitsheet.results.base import Inferred
from fitsheet.results.fit import AdjustedMean, Grouping, PairwiseDifference, Predictor
from fitsheet.stats.inference.back_transform import as_ratio, in_data_units
from fitsheet.stats.inference.contrasts import estimate_contrasts, wald_test
from fitsheet.stats.inference.model import FittedModel
from fitsheet.stats.inference.multiplicity import adjust_for_multiplicity
from fitsheet.stats.inference.points import effect_first
from fitsheet.stats.inference.reference_grid import ReferenceGrid

# Limits on what is saved unasked: categories, means that are compared in pairs, and cells taken together.
MOST_GROUPINGS = 3
MOST_COMPARED = 24
MOST_CELLS = 60


def leading_groupings(
    model: FittedModel, predictors: list[Predictor], levels: Sequence[float]
) -> list[Grouping]:
    """The adjusted means of the first few categories, from the effect's on. Those that interact go together.

    Pairs are compared only for the effect, or for the first category if the effect has none.
    """
    design = model.fit.design
    sizes = {predictor.name: len(predictor.levels) for predictor in predictors if predictor.levels}
    chosen: list[list[str]] = []
    order = effect_first(design)
    for predictor in sorted(predictors, key=lambda predictor: order.index(predictor.name)):
        if not predictor.levels:
            continue
        names = [name for name in sizes if name == predictor.name or name in predictor.partners]
        if prod(sizes[name] for name in names) > MOST_CELLS and not design.nested_terms:
            names = [predictor.name]
        if names not in chosen and not design.absorbed_predictors.intersection(names):
            chosen.append(names)
    in_effects = set().union(*design.frame.effects)
    groupings: list[Grouping] = []
    for names in chosen[:MOST_GROUPINGS]:
        is_compared = not groupings or in_effects.intersection(names)
        groupings.append(adjusted_means(model, names, levels, MOST_COMPARED if is_compared else 0))
    return [grouping for grouping in groupings if len(grouping.means) > 1]


def adjusted_means(
    model: FittedModel, names: list[str], levels: Sequence[float], most_compared: float = np.inf
) -> Grouping:
    """The mean of each cell of some categories, and all their differences unless there are too many.

    Numbers are held at their means, and the levels of other categories count equally. A cell is left out
    if its mean cannot be estimated.
    """
    fit = model.fit
    design = fit.design
    grid = ReferenceGrid(design, names)
    rows, offsets = grid.averaged_rows()
    estimable = np.flatnonzero(np.isfinite(rows).all(axis=1) & np.isfinite(offsets))
    cells = [grid.cells[index] for index in estimable]
    rows = rows[estimable]
    offsets = offsets[estimable]

    sizes = design.frame.data.groupby(names, observed=True).size()
    means = []
    for cell, mean in zip(cells, estimate_contrasts(model, rows, levels, offsets), strict=True):
        key = tuple(cell.values()) if len(names) > 1 else cell[names[0]]
        means.append(
            AdjustedMean(
                estimate=mean.estimate,
                inference=mean.inference,
                at=design.shown(cell),
                n=sizes.get(key, 0),
                original=in_data_units(fit, mean),
            )
        )
    return Grouping(
        inference=_test_of_equal_means(model, rows).inference,
        predictors=names,
        held=design.shown(grid.held),
        averaged=grid.averaged,
        means=means,
        pairs=_pairwise_differences(model, rows, offsets, levels) if len(rows) <= most_compared else [],
    )


def _pairwise_differences(
    model: FittedModel, rows: Floats, offsets: Floats, levels: Sequence[float]
) -> list[PairwiseDifference]:
    pairs = list(combinations(range(len(rows)), 2))
    firsts = [first for first, _ in pairs]
    seconds = [second for _, second in pairs]
    estimates = estimate_contrasts(
        model, rows[seconds] - rows[firsts], levels, offsets[seconds] - offsets[firsts]
    )
    differences = []
    for (first, second), estimate in zip(pairs, estimates, strict=True):
        adjusted = adjust_for_multiplicity(model, estimate, levels, comb(len(rows), 2), means=len(rows))
        differences.append(
            PairwiseDifference(
                estimate=adjusted.estimate,
                inference=adjusted.inference,
                first=first,
                second=second,
                ratio=as_ratio(model.fit, adjusted),
            )
        )
    return differences


def _test_of_equal_means(model: FittedModel, rows: Floats) -> Inferred:
    if len(rows) < 2:
        return Inferred()
    contrasts = (rows[1:] - rows[:1]) @ model.fit.inverse
    rank = np.linalg.matrix_rank(contrasts)
    if not rank:
        return Inferred()
    if rank == len(contrasts):  # In a balanced design, rounding would choose among the singular vectors.
        return wald_test(model, np.linalg.qr(contrasts.T)[0])
    basis = np.linalg.svd(contrasts, full_matrices=False).Vh[:rank].T
    return wald_test(model, basis)
