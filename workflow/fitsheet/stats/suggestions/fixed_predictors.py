"""Labels that fix a predictor, as clinics do when each is wholly treated or untreated."""

import numpy as np

from fitsheet.data.table import Floats
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.suggestions.column_roles import are_evenly_spaced, turns
from fitsheet.stats.suggestions.units import MANY_UNITS, Units

# A rare value can stand alone in its unit by chance, so this many rows must repeat one.
LEAST_REPEATS = 5


def fixed_predictor(fit: Fit, units: Units) -> str | None:
    """A predictor that is the same throughout each unit, unless it was merely worked out from the labels."""
    if units.is_in_model:
        return None
    frame = fit.design.frame
    fixed = {}
    for name in frame.formula.predictors:
        by_unit = units.value_in_each(frame.coded(name))
        if by_unit is not None and name != units.name:
            fixed[name] = by_unit
    if not fixed or _restate_the_groups(fit, units, fixed):
        return None
    for name, by_unit in fixed.items():
        if _is_beyond_chance(units, by_unit) and not _is_recoded(units, by_unit):
            return name
    return None


def _is_beyond_chance(units: Units, by_unit: Floats) -> bool:
    levels = np.unique(by_unit, return_inverse=True)[1]
    repeats = np.bincount(levels, units.sizes - 1)
    return bool(repeats.sum() - repeats.max() >= LEAST_REPEATS or (units.is_named and repeats.min() > 0))


def _restate_the_groups(fit: Fit, units: Units, fixed: dict[str, Floats]) -> bool:
    """Whether the labels only name the model's own groups, or the combinations of them."""
    groups = [
        by_unit for name, by_unit in fixed.items() if fit.design.categories(name) or len(set(by_unit)) == 2
    ]
    if units.is_named:
        return any(len(set(by_unit)) == units.count for by_unit in groups)
    return len(set(zip(*groups, strict=True))) == units.count


def _is_recoded(units: Units, by_unit: Floats) -> bool:
    """Whether the predictor looks made from the column, as a dummy is from a region or a band from an age."""
    if units.is_named:
        return False
    # No formula of a measure turns often, whereas a unit's traits have nothing to do with its number.
    if units.may_be_measure and turns(by_unit) > 1:
        return False
    if units.is_time or (units.may_be_measure and _is_formula_of_a_measure(units, by_unit)):
        return True
    units_per_value = np.unique(by_unit, return_counts=True)[1]
    if (
        len(units_per_value) == units.count
    ):  # They may be the labels of a score, such as a level of schooling.
        return are_evenly_spaced(by_unit)
    is_dummy_of_one = units_per_value.min() == 1
    return is_dummy_of_one and units.count < MANY_UNITS and not units.is_balanced


def _is_formula_of_a_measure(units: Units, by_unit: Floats) -> bool:
    """Ids may be numbered by arm too, but then a few values do not hold most of the rows."""
    is_lopsided = units.effective_count < units.count / 2
    is_transformed = len(np.unique(by_unit)) > units.count / 2 and turns(by_unit) == 0
    return units.is_measure or units.is_scattered or is_lopsided or is_transformed
