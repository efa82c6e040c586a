"""The left side of a formula, as its family reads it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from fitsheet.data.model_frame import ModelFrame
from fitsheet.data.table import Floats
from fitsheet.data.variables import Variable, finite, variable_in
from fitsheet.errors import InputError, blaming, listing
from fitsheet.families import BINOMIAL, FAMILIES, GAUSSIAN, Family
from fitsheet.formatting import sentence_case
from fitsheet.formula.expression import Call, Expression, names, show
from fitsheet.formula.response import Step, split_response
from fitsheet.formula.terms import category_of, unscale, without_factor
from fitsheet.results.fit import ResponseTransformation
from fitsheet.scales import Affine


class Response(NamedTuple):
    """The values that a model explains, with their family and weights."""

    family: Family
    # What predictions are of, and how the formula transforms it.
    quantity: Expression
    transformation: ResponseTransformation
    # On the transformed scale. Where the mean is a probability, this is the share of events.
    y: Floats
    # In the data's own units.
    original_y: Floats
    # For counts of successes and failures, these include the number of trials.
    weights: Floats | None
    # For a category, its two levels, of which the second is the event.
    outcomes: Variable | None = None


def response_in(frame: ModelFrame) -> Response:
    """Evaluate and check a frame's response.

    Unless the frame names a family, two labels or a cbind() are binomial, and numbers are Gaussian.
    """
    with blaming("sampling_weights" if frame.survey else "weights"):
        weights = _weights(frame)
    response = _response(frame, weights)
    if weights is not None and not frame.survey:
        _refuse_fractional_cases(frame, response, weights)
    return response


def _response(frame: ModelFrame, weights: Floats | None) -> Response:
    expression = frame.formula.response
    _, quantity = unscale(expression)
    if any(name in frame.timelines for name in names(quantity)) and not _is_category(frame, expression):
        raise InputError(f"The response {show(quantity)} is a date. Use a number, such as a count of days.")

    family_of_events = _family(frame, default=BINOMIAL)
    if isinstance(expression, Call) and expression.function == "cbind":
        return _successes_and_failures(frame, expression, family_of_events, weights)
    if _is_category(frame, expression) and family_of_events.is_probability:
        return _two_outcomes(frame, family_of_events, weights)
    return _amounts(frame, _family(frame, default=GAUSSIAN), weights)


def _family(frame: ModelFrame, default: Family) -> Family:
    return FAMILIES[frame.family] if frame.family else default


def _is_category(frame: ModelFrame, expression: Expression) -> bool:
    if category_of(expression):
        return True
    return isinstance(frame.first_row().values(expression), pd.Categorical)


def _amounts(frame: ModelFrame, family: Family, weights: Floats | None) -> Response:
    expression = frame.formula.response
    if _is_category(frame, expression) and not family.is_linear:
        name = show(without_factor(expression))
        raise InputError(
            f"{family.model_name.capitalize()} regression needs numbers, and {name} is a category. "
            "Use another family."
        )
    y = finite(frame, expression)
    parts = split_response(expression, frame.quantity)
    quantity = parts.quantity
    original_y = frame.numbers(quantity)
    transformation = ResponseTransformation(
        quantity=show(quantity),
        before=_combined(frame, parts.before),
        function=parts.function,
        after=_combined(frame, parts.after),
    )
    if parts.function == "reciprocal":
        denominators = transformation.before.apply(original_y)
        if denominators.min() < 0 < denominators.max():
            problem = f"{show(unscale(expression)[1])} has both signs, so its reciprocal jumps at zero."
            raise InputError(f"{problem} Use another scale.")
    if not family.is_linear:
        if parts.function != "identity":
            fix = f"Write {show(quantity)} in place of {show(expression)}."
            raise InputError(f"The {family.name} family has a scale of its own. {fix}")
        _check_range(frame, y, family)
        _check_variation(frame, y, family)
    return Response(family, quantity, transformation, y, original_y, weights)


def _combined(frame: ModelFrame, steps: tuple[Step, ...]) -> Affine:
    """The one factor and shift that some steps come to."""
    factor = 1.0
    shift = 0.0
    for operator, constant, is_reversed in steps:
        value = float(frame.first_row().numbers(constant)[0])
        if operator in ("*", "/") and not value:
            raise InputError(f"The response {show(frame.formula.response)} is multiplied by 0. Correct it.")
        if operator == "+":
            shift += value
        elif operator == "-" and is_reversed:
            factor = -factor
            shift = value - shift
        elif operator == "-":
            shift -= value
        else:
            multiplier = value if operator == "*" else 1 / value
            factor *= multiplier
            shift *= multiplier
    return Affine(factor, shift)


def _untransformed(frame: ModelFrame) -> tuple[Expression, ResponseTransformation]:
    _, quantity = unscale(frame.formula.response)
    return quantity, ResponseTransformation(quantity=show(quantity))


def _two_outcomes(frame: ModelFrame, family: Family, weights: Floats | None) -> Response:
    outcomes = variable_in(frame, frame.formula.response)
    if len(outcomes.keys) > 2:
        name = show(outcomes.inner)
        raise InputError(
            f"The response {name} holds text with {len(outcomes.keys)} levels "
            f"({listing(outcomes.levels, 6)}), and {family.model_name} regression needs two. "
            f'Pick one, as in I({name} == "{outcomes.levels[-1]}"), or if these are '
            "codes for amounts, list it under `numeric` (--numeric)."
        )
    y = np.asarray(outcomes.values(frame) == outcomes.keys[1], dtype=float)
    return Response(family, *_untransformed(frame), y, y, weights, outcomes)


def _successes_and_failures(
    frame: ModelFrame, pair: Call, family: Family, weights: Floats | None
) -> Response:
    if not family.is_probability:
        problem = f"{show(pair)} gives successes and failures, so `family` must be {BINOMIAL.name}."
        raise InputError(f"{problem} Remove it.")
    if frame.survey:
        problem = f"{show(pair)} pools several cases in a row, and `sampling_weights` need a row for each."
        raise InputError(f"{problem} Give each case its own row, or remove the setting.")
    counts = np.array([finite(frame, argument) for argument in pair.arguments])
    trials = counts.sum(axis=0)
    is_invalid = (counts < 0).any(axis=0) | (counts % 1 != 0).any(axis=0)
    if is_invalid.any():
        problem = f"{show(pair)} must be counts of successes and of failures."
        place = frame.place(int(is_invalid.argmax()))
        raise InputError(f"{problem} Correct this row, or leave it out.", place)
    y = counts[0] / trials
    _check_variation(frame, y, family)
    return Response(family, *_untransformed(frame), y, y, trials if weights is None else trials * weights)


def _check_range(frame: ModelFrame, y: Floats, family: Family) -> None:
    """Refuse a value that the family's distribution cannot take."""
    is_outside = (y < family.lowest) | (y > family.highest)
    if not is_outside.any():
        return
    name = show(frame.formula.response)
    if not family.is_probability:
        fix = f"{sentence_case(family.response_name)} cannot be negative. Correct it, or use another family."
    elif len(np.unique(y)) == 2:
        fix = (
            f"{sentence_case(family.model_name)} regression needs 0 and 1. "
            f"Write factor({name}), whose higher value is the event."
        )
    else:
        fix = (
            f"A proportion lies from 0 to 1. For a percentage write I({name}/100), and for counts "
            f"cbind({name}, total - {name})."
        )
    row = int(is_outside.argmax())
    raise InputError(f"{name} is {y[row]:g} here. {fix}", frame.place(row))


def _check_variation(frame: ModelFrame, y: Floats, family: Family) -> None:
    """Refuse a response that stays at one end of its range, where the link is infinite."""
    if y.min() == y.max() and y[0] in (family.lowest, family.highest):
        name = show(frame.formula.response)
        raise InputError(f"{name} is {y[0]:g} in every row used, so there is nothing to explain. Add data.")


def _weights(frame: ModelFrame) -> Floats | None:
    if frame.weights is None:
        return None
    weights = finite(frame, frame.weights)
    if weights.min() <= 0:
        name = show(frame.weights)
        row = int(np.argmax(weights <= 0))
        problem = f"The weight {name} is {weights[row]:g}, but cannot be negative."
        fix = f"Correct it, or leave it out with the condition {name} > 0."
        raise InputError(f"{problem} {fix}", frame.place(row))
    # Only the ratios of sampling weights matter. As in R's svyglm, they are given a mean of 1.
    return weights / weights.mean() if frame.survey else weights


def _refuse_fractional_cases(frame: ModelFrame, response: Response, weights: Floats) -> None:
    """Where the response is an outcome or a count, the errors take each weight for so many cases."""
    is_pair = isinstance(response.quantity, Call) and response.quantity.function == "cbind"
    counts_cases = is_pair or not (response.y % 1).any()
    if response.family.is_linear or not counts_cases:
        return
    is_fractional = ~np.isclose(weights, weights.round(), rtol=1e-9, atol=0)
    if frame.weights and is_fractional.any():
        row = int(is_fractional.argmax())
        raise InputError(
            f"The weight {show(frame.weights)} is {weights[row]:g} here, but in {response.family.model_name} "
            "regression `weights` count cases, and so must be whole. For a survey's weights, use "
            "`sampling_weights` (--sampling-weights) instead.",
            frame.place(row),
        )
