"""A fitted model, seen with each ratio or condition as one column."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from fitsheet.data.design import Design
from fitsheet.data.evaluate import Rows
from fitsheet.formula.derived import as_columns, derived_predictors, term_as_columns
from fitsheet.formula.effect import terms_of
from fitsheet.formula.expression import Expression, is_logical, names
from fitsheet.formula.parser import parse
from fitsheet.formula.terms import reads
from fitsheet.results.base import Point
from fitsheet.stats.inference.model import FittedModel

_DESIGNS: WeakKeyDictionary[Design, Design] = WeakKeyDictionary()


def with_derived_columns(model: FittedModel) -> FittedModel:
    """The same coefficients and covariances, with a design whose predictors are the derived ones.

    Effects, typical values and figures work on this, and so never move the parts of a ratio separately.
    """
    design = derived_design(model.fit.design)
    if design is model.fit.design:
        return model
    fit = copy(model.fit)
    fit.design = design
    seen = replace(model, fit=fit)
    vars(seen)["covariances"] = model.covariances  # which need not be worked out again
    return seen


def derived_design(design: Design) -> Design:
    """A design with the same matrix, in whose frame each derived predictor is a column."""
    derived = derived_predictors(design.formula)
    if not derived:
        return design
    if design not in _DESIGNS:
        frame = design.frame
        effects = (
            frozenset(reads(term_as_columns(term, derived)))
            for term in terms_of(design.formula, frame.effects)
        )
        training = frame.training_rows
        _DESIGNS[design] = Design(
            replace(
                frame,
                data=_with_columns(frame, derived),
                training_rows=training and replace(training, data=_with_columns(training, derived)),
                formula=as_columns(design.formula, derived),
                effects=tuple(dict.fromkeys(effects)),
            )
        )
    return _DESIGNS[design]


def _with_columns(rows: Rows, derived: Mapping[str, Expression]) -> pd.DataFrame:
    return rows.data.assign(**{name: rows.values(quantity) for name, quantity in derived.items()})


def columns_behind(design: Design, predictor: str) -> list[str]:
    """The columns of the data that a predictor is made from. A derived one is named by its expression."""
    return [predictor] if design.frame.usage.source.column(predictor) else names(parse(predictor))


def derived_at(design: Design, point: Point) -> Point:
    """What a model's ratios come to at a point. A condition is plain from its columns, and is left out."""
    derived = derived_predictors(design.formula)
    ratios = {name: quantity for name, quantity in derived.items() if not is_logical(quantity)}
    return {name: float(design.rows_at([point]).numbers(ratio)[0]) for name, ratio in ratios.items()}


def in_raw_columns(design: Design, point: Point) -> Point:
    """A point of the derived design, with its ratios' columns taken from the row that is most like it."""
    derived = derived_predictors(design.formula)
    if not derived:
        return point
    frame = derived_design(design).frame
    parts = list(dict.fromkeys(name for quantity in derived.values() for name in names(quantity)))
    distances = np.zeros(design.n)
    for name in (*derived, *(part for part in parts if part in point)):
        values = frame.coded(name)
        distances += ((values - frame.at({name: point[name]}, 1).coded(name)) / np.ptp(values)) ** 2
    # The middle one of equally near rows, in an order that is not the file's.
    nearest = np.flatnonzero(distances == distances.min())
    nearest = nearest[np.lexsort([frame.coded(part)[nearest] for part in parts])]
    [row] = design.points_in([nearest[len(nearest) // 2]], parts)
    return {name: (point | row)[name] for name in design.formula.inputs}
