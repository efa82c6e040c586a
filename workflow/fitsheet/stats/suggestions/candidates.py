"""The other formulas that are worth trying for a model: other scales, a square, and splines."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from fitsheet.data.model_frame import ModelFrame
from fitsheet.errors import InputError
from fitsheet.formula.expression import Call, Expression, Literal, Name, names, walk
from fitsheet.formula.terms import Formula, rescale, unscale
from fitsheet.results.base import FTest
from fitsheet.results.comparison import BoxCox
from fitsheet.results.thresholds import P_VALUE
from fitsheet.scales import LOGS, ScaleName
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.inference.added_terms import added_terms_test, curve_directions, new_directions
from fitsheet.stats.inference.points import interacting_with

# A reciprocal is tried when the Box–Cox power is below this.
RECIPROCAL_POWER = -0.5
# Over a narrower ratio of values, such as calendar years, a logarithm is almost a straight line.
LEAST_RATIO_TO_LOG = 1.3
FEWEST_VALUES_TO_LOG = 5

MOST_SPLINES = 3
SPLINE_DFS = (3, 4, 6, 8, 12, 16)
# The degrees of freedom of the spline that tests a predictor for a curve.
TESTING_DF = 4
ROWS_PER_SPLINE_COEFFICIENT = 6


def candidate_formulas(
    frame: ModelFrame, fit: Fit, lowest_response: float, power: BoxCox | None
) -> Iterator[Formula]:
    """Each sensible scale for the response and the predictors, then a square, in order of simplicity.

    `fit` may be to a sample of `frame`. A response that must keep its scale has a `lowest_response` of −∞.
    """
    formula = frame.formula
    own_scale = fit.design.scale
    quantity = fit.design.quantity
    as_they_are: dict[Expression, Expression] = {}
    substitutions = [as_they_are]
    if formula.intercept:
        substitutions = [_logged(frame), as_they_are, _untransformed(formula)]

    for scale in _response_scales(formula, own_scale, lowest_response, power):
        response = formula.response if scale == own_scale else rescale(scale, quantity)
        for replaced in substitutions if scale in ("identity", *LOGS) else [as_they_are]:
            terms = tuple(
                tuple(replaced.get(variable, variable) for variable in term) for term in formula.terms
            )
            yield replace(formula, response=response, terms=terms)

    curved = _most_curved(fit)
    if curved:
        square = Call("I", (Call("^", (curved, Literal(2.0))),))
        yield replace(formula, terms=(*formula.terms, (square,)))


def _response_scales(
    formula: Formula, own_scale: ScaleName, lowest: float, power: BoxCox | None
) -> list[ScaleName]:
    scales: list[ScaleName] = [own_scale] if formula.offsets else [own_scale, "identity"]
    # Without an intercept, a change of scale changes what passing through zero means.
    if formula.intercept and lowest > 0 and own_scale not in LOGS:
        scales.insert(0, "log")
    if formula.intercept and lowest >= 0:
        scales.append("sqrt")
    if power and power.power < RECIPROCAL_POWER:
        scales.append("reciprocal")
    return list(dict.fromkeys(scales))


def _logged(frame: ModelFrame) -> dict[Expression, Expression]:
    variables = frame.formula.variables
    return {variable: rescale("log", variable) for variable in variables if _can_be_logged(frame, variable)}


def _untransformed(formula: Formula) -> dict[Expression, Expression]:
    plain: dict[Expression, Expression] = {}
    for variable in formula.variables:
        scale, quantity = unscale(variable)
        if scale != "identity" and isinstance(quantity, Name):
            plain[variable] = quantity
    return plain


def _can_be_logged(frame: ModelFrame, variable: Expression) -> bool:
    if not isinstance(variable, Name) or frame.kind(variable.text) != "number":
        return False
    values = frame.coded(variable.text)
    return (
        _is_only_use(frame.formula, variable)
        and 0 < LEAST_RATIO_TO_LOG * values.min() < values.max()
        and len(np.unique(values[:10_000])) >= FEWEST_VALUES_TO_LOG
    )


def _is_only_use(formula: Formula, variable: Expression) -> bool:
    """Whether it is a column or a logarithm, and no other variable of the model reads its column."""
    is_plain = isinstance(variable, Name) or unscale(variable)[0] in LOGS
    column = names(variable)[0]
    return is_plain and sum(column in names(other) for other in formula.variables) == 1


def _most_curved(fit: Fit) -> Expression | None:
    design = fit.design
    statistics = {}
    for expression, variable in design.variables.items():
        if not variable.keys and _is_only_use(design.formula, expression):
            test = added_terms_test(fit, curve_directions(fit, variable.values(design.frame)))
            if test:
                statistics[expression] = test.statistic
    return max(statistics, key=statistics.__getitem__, default=None)


def spline_formulas(fit: Fit) -> list[Formula]:
    """The model with a natural spline in each curved predictor, at each flexibility that its rows allow."""
    curved = _curved_predictors(fit)
    return _at_each_flexibility(fit, curved) if curved else []


def formulas_with_curves(fit: Fit, curved: list[str]) -> list[Formula]:
    """The model with a spline in each of these predictors, or else with their squares."""
    formula = fit.design.formula
    uses = {name: fit.design.uses[name] for name in curved if name in fit.design.uses}
    squares = [
        (Call("I", (Call("^", (use.expression, Literal(2.0))),)),)
        for use, *_ in uses.values()
        if _is_only_use(formula, use.expression)
    ]
    formulas = [replace(formula, terms=tuple(sorted((*formula.terms, *squares), key=len)))] if squares else []
    if all(_can_be_a_spline(fit, name) for name in curved):
        formulas += _at_each_flexibility(fit, curved)
    return formulas


def _can_be_a_spline(fit: Fit, name: str) -> bool:
    """Whether every term that reads a column reads only it, and as a number."""
    uses = fit.design.uses.get(name)
    if not uses or interacting_with(fit.design, name):
        return False
    return not any(use.keys or _is_periodic(use.expression) for use in uses)


def _at_each_flexibility(fit: Fit, curved: list[str]) -> list[Formula]:
    dfs = [df for df in SPLINE_DFS if ROWS_PER_SPLINE_COEFFICIENT * df * len(curved) <= fit.n]
    return [_with_splines(fit, curved, df) for df in dfs]


def _curved_predictors(fit: Fit) -> list[str]:
    """The most curved predictor, and the next ones if their curves are clear."""
    design = fit.design
    tests: dict[str, FTest] = {}
    for name in design.uses:
        if not _can_be_a_spline(fit, name):
            continue
        test = _spline_test(fit, name)
        if test:
            tests[name] = test
    ranked = sorted(tests, key=lambda name: -tests[name].statistic)[:MOST_SPLINES]
    return ranked[:1] + [name for name in ranked[1:] if tests[name].p < P_VALUE.violated]


def _is_periodic(variable: Expression) -> bool:
    return any(isinstance(node, Call) and node.function in ("sin", "cos") for node in walk(variable))


def _spline_test(fit: Fit, name: str) -> FTest | None:
    """The test for adding a spline's columns, which also sees a curve that a cube has left."""
    try:
        columns: Any = fit.design.frame.values(_spline(fit, name, TESTING_DF))
    except InputError:  # too few different values
        return None
    return added_terms_test(fit, new_directions(fit, columns.T * fit.root_weights))


def _spline(fit: Fit, name: str, df: int) -> Expression:
    """A natural spline in a predictor, or in its logarithm if that is how it enters the model."""
    first_use = fit.design.uses[name][0].inner
    scale, quantity = unscale(first_use)
    argument = first_use if scale in LOGS and quantity == Name(name) else Name(name)
    return Call("ns", (argument, Literal(float(df))))


def _with_splines(fit: Fit, curved: list[str], df: int) -> Formula:
    formula = fit.design.formula
    splines = {name: (_spline(fit, name, df),) for name in curved}
    terms = (splines.get(names(term[0])[0], term) for term in formula.terms)
    return replace(formula, terms=tuple(dict.fromkeys(terms)))
