"""What one coefficient means, as a course reads it."""

import math
from typing import Literal, NamedTuple

from fitsheet import formatting as fmt
from fitsheet.describe import phrases
from fitsheet.describe.naming import Naming
from fitsheet.describe.precision import coefficient_decimals, decimals_apart
from fitsheet.describe.text.effects import higher_by
from fitsheet.formula.expression import names
from fitsheet.formula.parser import parse
from fitsheet.results.fit import Coefficient, Predictor

Role = Literal["intercept", "slope", "level", "interaction", "curve"]

# With more variables held fixed than this, they are "the other predictors".
MOST_HELD = 3
# The step for a variable whose range is not known.
DEFAULT_STEP = 0.5
# A coefficient is also read as a multiplier if the natural logarithm of that is smaller than this.
LARGEST_LOG_MULTIPLIER = 10


class _Level(NamedTuple):
    """A level that a coefficient belongs to."""

    category: str
    name: str
    baseline: str | None


def role(coefficient: Coefficient, naming: Naming) -> Role:
    """Classify a coefficient. It belongs to a curve if its predictor cannot move without another term."""
    if naming.is_part_of_a_curve(coefficient):
        return "curve"
    if any(_shares_a_column(variable, naming) for variable in _variables_of(coefficient)):
        return "curve"
    match coefficient.parts:
        case []:
            return "intercept"
        case [(_, None)]:
            return "slope"
        case [_]:
            return "level"
    return "interaction"


def _variables_of(coefficient: Coefficient) -> list[str]:
    return [variable for variable, _ in coefficient.parts]


def variables(naming: Naming) -> list[str]:
    """Return the variables of all the model's coefficients, each once, in order."""
    every = (variable for coefficient in naming.fit.coefficients for variable, _ in coefficient.parts)
    return list(dict.fromkeys(every))


def _shares_a_column(variable: str, naming: Naming) -> bool:
    """Whether another variable is made from one of the same columns, as I(x^2) is from x."""
    columns = set(names(parse(variable)))
    others = (other for other in variables(naming) if other != variable)
    return any(columns.intersection(names(parse(other))) for other in others)


def _baseline(variable: str, coefficient: Coefficient, naming: Naming) -> str | None:
    """The level of a category that has no coefficient in this coefficient's term, if there is one."""
    term = _variables_of(coefficient)
    coded = {dict(other.parts)[variable] for other in naming.fit.coefficients if _variables_of(other) == term}
    return next((level for level in naming.fit.factor_levels[variable] if level not in coded), None)


def conditions(coefficient: Coefficient, naming: Naming) -> str:
    """Say what must hold for a coefficient to be the whole difference, in clauses that follow a comma."""
    in_term = set(_variables_of(coefficient))
    # A variable that interacts with the term must be at 0 or at its baseline.
    at_origin: dict[str, str | None] = {}
    for other in naming.fit.coefficients:
        if not in_term < set(_variables_of(other)):
            continue
        for variable in _variables_of(other):
            if variable not in in_term:
                is_category = variable in naming.fit.factor_levels
                at_origin[variable] = _baseline(variable, other, naming) if is_category else "0"

    text = ""
    where = [f"{naming.describe(variable)} is {value}" for variable, value in at_origin.items() if value]
    if where:
        text += f", where {fmt.series(where)}"
    held = [variable for variable in variables(naming) if variable not in in_term | at_origin.keys()]
    if len(held) > MOST_HELD:
        text += ", with the other predictors held fixed"
    elif held:
        text += f", with {fmt.series(map(naming.describe, held))} held fixed"
    return text


def _predictor(variable: str, naming: Naming) -> Predictor | None:
    """The predictor, if the variable is a plain column."""
    return naming.predictors.get(variable.strip("`"))


def step_size(variable: str, naming: Naming) -> float:
    """Choose a round difference in a variable, for a question that asks what goes with it.

    It is about a quarter of the range, and never a power of ten, which would only move the decimal point.
    """
    predictor = _predictor(variable, naming)
    if not predictor or predictor.minimum is None or predictor.maximum is None:
        return DEFAULT_STEP
    quarter = f"{(predictor.maximum - predictor.minimum) / 4:.0e}"
    return 2 * float(quarter) if quarter.startswith("1") else float(quarter)


def step_text(variable: str, naming: Naming, size: float = 1) -> str:
    """Return a difference in a variable, with its unit if it is a plain column."""
    predictor = _predictor(variable, naming)
    return phrases.as_difference(naming.step(predictor.name, size)) if predictor else fmt.exact(size)


def is_contrast(coefficient: Coefficient, naming: Naming) -> bool:
    """Whether a coefficient is a slope, or a level that has a baseline."""
    kind = role(coefficient, naming)
    if kind == "level":
        return _baseline(_variables_of(coefficient)[0], coefficient, naming) is not None
    return kind == "slope"


def contrast(coefficient: Coefficient, naming: Naming, size: float) -> str:
    """Name what such a coefficient compares. A slope's variable differs by `size`."""
    [(variable, level)] = coefficient.parts
    label = naming.describe(variable)
    if level is None:
        return f"a rise of {step_text(variable, naming, size)} in {label}"
    return f"{label} = {level} against {label} = {_baseline(variable, coefficient, naming)}"


def meaning(coefficient: Coefficient, naming: Naming) -> str:
    """Say what a coefficient means, on the scale of the model."""
    kind = role(coefficient, naming)
    if kind == "curve" or len(coefficient.parts) > 2:
        return "This coefficient means nothing by itself. Read it with its related terms, from a plot."

    y = naming.family.linear_predictor_in_words.format(naming.modelled)
    unit = naming.model_unit if naming.family.is_linear else None
    decimals = coefficient_decimals(coefficient)
    value = fmt.with_unit(fmt.number(coefficient.estimate, decimals), unit)
    size = fmt.with_unit(fmt.number(abs(coefficient.estimate), decimals), unit)
    change = f"{phrases.as_difference(size)} {phrases.higher_or_lower(coefficient.estimate)}"
    provided = conditions(coefficient, naming)
    if kind == "intercept":
        return f"The intercept, {value}, is the fitted {y}{provided}. That may lie far outside the data."

    slopes = [variable for variable, level in coefficient.parts if level is None]
    levels = [
        _Level(naming.describe(variable), level, _baseline(variable, coefficient, naming))
        for variable, level in coefficient.parts
        if level is not None
    ]
    if not all(level.baseline for level in levels):
        # Every level of some category has a coefficient, so this is no difference from a baseline of that.
        subject = f"slope in {naming.describe(slopes[0])}" if slopes else "constant"
        is_a_difference = any(level.baseline for level in levels)
        if slopes:
            value = phrases.as_difference(value)
        return f"The {subject} for {_levels_compared(levels)} is {change if is_a_difference else value}."
    if kind == "interaction":
        return f"{_interaction(slopes, levels, change, naming)}{provided}."
    if kind == "slope":
        claim = f"{_where_higher(slopes[0], naming)}, the {y} is {change}"
    else:
        claim = f"The {y} is {change} for {_levels_compared(levels)}"
    return f"{claim}{provided}.{_multiplier(coefficient, naming)}"


def _where_higher(variable: str, naming: Naming) -> str:
    predictor = _predictor(variable, naming)
    step = higher_by(predictor.name, 1, naming) if predictor else "higher by 1"
    return f"Where {naming.describe(variable)} is {step}"


def _levels_compared(levels: list[_Level]) -> str:
    """A phrase such as "diet b than for a"."""
    texts = []
    for level in levels:
        than = f" than for {level.baseline}" if level.baseline else ""
        texts.append(f"{level.category} {level.name}{than}")
    return fmt.series(texts)


def _interaction(slopes: list[str], levels: list[_Level], change: str, naming: Naming) -> str:
    if not levels:
        return f"{_where_higher(slopes[1], naming)}, the slope in {naming.describe(slopes[0])} is {change}"
    if slopes:
        return f"The slope in {naming.describe(slopes[0])} is {change} for {_levels_compared(levels)}"
    first, second = levels
    gap = f"The gap from {first.category} {first.baseline} to {first.name}"
    return f"{gap} is {change} for {_levels_compared([second])}"


def _multiplier(coefficient: Coefficient, naming: Naming) -> str:
    """For a logged response, a further sentence that reads the coefficient as a ratio."""
    log_of_base = naming.fit.response.scale.log_of_base
    if log_of_base is None:
        return ""
    log_multiplier = coefficient.estimate * log_of_base
    if abs(log_multiplier) >= LARGEST_LOG_MULTIPLIER:
        return ""
    multiplier = math.exp(log_multiplier)
    decimals = decimals_apart(multiplier, 1, fmt.decimals_for(multiplier))
    subject = naming.y if naming.family.is_linear else f"the {naming.family.ratio_of} of {naming.y}"
    return f" That multiplies {subject} by {fmt.number(multiplier, decimals)}."
