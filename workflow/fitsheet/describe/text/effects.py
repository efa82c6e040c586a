"""A change in a predictor in few words, and the textbook's reading of a slope."""

from fitsheet import formatting as fmt
from fitsheet.describe import phrases
from fitsheet.describe.naming import Naming
from fitsheet.describe.precision import coefficient_decimals
from fitsheet.results.fit import Effect, PredictorChange
from fitsheet.scales import LOGS


def change_label(change: PredictorChange, naming: Naming) -> str:
    """Name a change in few words, such as "weight + 10 g" or "diet: b vs a"."""
    name = change.predictor
    label = naming.label(name)
    if change.change == "step":
        return f"{label} + {step_text(change, naming)}"
    if change.change == "percent":
        return f"{label} + 10%"
    if change.change == "jump":
        return f"{label}: just above vs just below {naming.value(name, change.end)}"
    return f"{label}: {naming.value(name, change.end)} vs {naming.value(name, change.start)}"


def effect_label(effect: Effect, naming: Naming) -> str:
    """Name an effect's comparison in few words, for a row of a table or a figure."""
    text = change_label(effect, naming)
    return f"{text}, at {naming.point(effect.context)}" if effect.context else text


def step_text(change: PredictorChange, naming: Naming) -> str:
    """Return the size of a step with its unit, such as "10 g" or "1 year"."""
    return phrases.as_difference(naming.step(change.predictor, size_of_step(change)))


def size_of_step(change: PredictorChange) -> float:
    """Return how far a step goes, as the round number that it was before subtraction blurred it."""
    return float(f"{float(change.end) - float(change.start):.5g}")


def higher_by(column: str, size: float, naming: Naming) -> str:
    """Word a step in a predictor, such as "higher by 10 g" or "3 months later"."""
    step = naming.step(column, size)
    if naming.predictors[column].kind == "date":
        return f"{step} later"
    return f"higher by {phrases.as_difference(step)}"


def slope_meaning(naming: Naming, finding: str) -> str:
    """Give the textbook reading of a simple regression's slope, and the `finding` if its units differ."""
    fit = naming.fit
    slope = fit.coefficients[-1]
    variable, _ = slope.parts[0]
    column = fit.predictors[0].name
    x = naming.label(column)
    x_is = fmt.with_verb(x)
    y_is = fmt.with_verb(naming.y)
    size = abs(slope.estimate)
    direction = phrases.higher_or_lower(slope.estimate)

    has_same_log = fit.scale in LOGS and variable.startswith(f"{fit.scale}(")
    if has_same_log and any(effect.change == "percent" for effect in fit.effects):
        return (
            f"The slope is an elasticity: where {x_is} 1% higher, "
            f"{y_is} typically about {fmt.number(size, digits=3)}% {direction}."
        )

    term = naming.describe(variable)
    if fit.scale == "identity" and term == x:
        amount = phrases.as_difference(naming.amount(size, coefficient_decimals(slope)))
        return f"Where {x_is} {_one_more(naming)}, {y_is} on average {amount} {direction}."

    step = higher_by(column, 1, naming) if term == x else "higher by 1"
    response = naming.describe(naming.response)
    amount = phrases.as_difference(fmt.with_unit(fmt.number(size), naming.model_unit))
    text = f"Where {term} is {step}, {response} is on average {amount} {direction}."
    if fit.leading_effects:
        text += f" In the original units: {finding[0].lower()}{finding[1:]}"
    return text


def _one_more(naming: Naming) -> str:
    """A difference of one in the only predictor."""
    if any((effect.change, effect.start, effect.end) == ("level", 0, 1) for effect in naming.fit.effects):
        return "1 rather than 0"
    return higher_by(naming.fit.predictors[0].name, 1, naming)
