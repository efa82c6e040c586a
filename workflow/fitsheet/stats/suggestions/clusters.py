"""Which columns are taken for clusters when none is declared. docs/intervals.md gives the rules."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from fitsheet.results.diagnostics import ErrorReason
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.inference.correlation import ErrorCorrelation
from fitsheet.stats.suggestions.alike_rows import most_alike
from fitsheet.stats.suggestions.column_roles import is_time
from fitsheet.stats.suggestions.fixed_predictors import fixed_predictor
from fitsheet.stats.suggestions.panels import occasions_of
from fitsheet.stats.suggestions.units import MANY_UNITS, Units, candidate_units

# Two sets of clusters are crossed if they make this many times as many cells as the finer has clusters.
CROSSED_CELLS = 1.5
# Where the occasions are not times, a sparser table is more likely one of rows numbered within their groups.
LEAST_FILLED = 1 / 3


def guess_clusters(fit: Fit, unused: pd.DataFrame) -> ErrorCorrelation | None:
    """The coarsest units of the design, with any that cross them, or else labels whose rows are alike."""
    candidates = candidate_units(fit, unused)
    by_design = list(_units_of_the_design(fit, candidates, unused))
    if not by_design:
        alike = most_alike(fit, candidates)
        return _guess(alike, "alike") if alike else None
    coarsest, *finer = by_design
    for clusters in finer:
        if coarsest.cells_with(clusters).max() + 1 >= CROSSED_CELLS * clusters.unit_count:
            return replace(coarsest, reason="crossed", reason_column=None, crossed=clusters)
    return coarsest


def _guess(units: Units, reason: ErrorReason, column: str | None = None) -> ErrorCorrelation:
    return ErrorCorrelation("clustered", units.name, units.clusters, reason, column, is_guess=True)


def _units_of_the_design(
    fit: Fit, candidates: list[Units], unused: pd.DataFrame
) -> Iterator[ErrorCorrelation]:
    """The candidates that the layout of the data makes clusters, whatever the response is."""
    if not candidates:
        return
    times, other_occasions = _occasions(fit, unused)
    # A few labels that cross another category may be just one more factor, so for them only numbers count.
    doses = {
        name: column
        for name, column in other_occasions.items()
        if name in fit.design.formula.predictors and not fit.design.categories(name)
    }
    for units in candidates:
        predictor = fixed_predictor(fit, units)
        if predictor:
            yield _guess(units, "fixed_predictor", predictor)
            continue
        if units.is_time or units.is_measure or _are_compared(fit, units):
            continue
        is_many = units.count >= MANY_UNITS
        occasions = occasions_of(units, times)
        if not occasions and (is_many or not units.is_in_model):
            occasions = occasions_of(units, other_occasions if is_many else doses, LEAST_FILLED)
        if occasions:
            yield _guess(units, "panel" if occasions in times else "repeated", occasions)
        elif is_many and units.is_in_model and _are_fixed_effects(units):
            yield _guess(units, "repeated")


def _occasions(fit: Fit, unused: pd.DataFrame) -> tuple[dict[str, pd.Series], dict[str, pd.Series]]:
    """The columns that are times, and the others at each value of which a unit might be measured."""
    frame = fit.design.frame
    used = [*frame.formula.predictors, *filter(None, [frame.order])]
    columns = {name: frame.data[name] for name in used} | {name: unused[name] for name in sorted(unused)}
    times = {
        name: column
        for name, column in columns.items()
        if name == frame.order or name in frame.timelines or is_time(name, column)
    }
    return times, {name: column for name, column in columns.items() if name not in times}


def _are_compared(fit: Fit, units: Units) -> bool:
    """Whether the report is about these groups, which as clusters would have nothing to be compared by.

    A column with a unit's name may lead only because it was written first.
    """
    if not units.is_in_model:
        return False
    is_the_effect = {units.name} in fit.design.frame.effects
    return list(fit.design.formula.predictors) == [units.name] or (is_the_effect and not units.is_named)


def _are_fixed_effects(units: Units) -> bool:
    """Whether a category of the model gives each subject an intercept, and leaves their slopes to differ."""
    return units.is_named or units.sizes.min() == units.sizes.max()
