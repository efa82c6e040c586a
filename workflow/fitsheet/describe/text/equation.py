"""The fitted equation, and the notes that say how to read it."""

from typing import NamedTuple

from fitsheet import formatting as fmt
from fitsheet.describe.naming import Naming
from fitsheet.describe.precision import coefficient_decimals, without_noise
from fitsheet.formula.expression import Call
from fitsheet.formula.parser import parse
from fitsheet.formula.terms import parse_formula, unscale
from fitsheet.results.fit import Coefficient

MOST_TERMS = 24
# In characters. A line breaks between terms, or within one of this length or more.
LONG_TERM = 40


class _Term(NamedTuple):
    text: str
    sign: str = "+"


def equation(naming: Naming) -> str:
    """Return the fitted equation, in terms that a reader can put numbers into."""
    first, *others = _terms(naming)
    pieces = [first.text if first.sign == "+" else first.sign + first.text]
    # A sign goes to the next line with its term.
    pieces += [f"{term.sign}{fmt.NO_BREAK}{term.text}" for term in others]
    return f"{naming.family.linear_predictor.format(naming.modelled)} = {' '.join(pieces)}"


def _terms(naming: Naming) -> list[_Term]:
    fit = naming.fit
    terms = []
    for coefficient in fit.coefficients[:MOST_TERMS]:
        if not naming.is_part_of_a_curve(coefficient):
            terms.append(_product(coefficient, naming))
            continue
        variables = " × ".join(naming.describe(variable) for variable, _ in coefficient.parts)
        curve = _Term(f"({variables})")
        if curve not in terms:
            terms.append(curve)
    left_out = len(fit.coefficients) - MOST_TERMS
    if left_out > 0:
        terms.append(_Term(f"… ({fmt.count(left_out, 'more term')})"))
    terms += [_Term(naming.describe(offset)) for offset in parse_formula(fit.formula).offsets]
    return terms + [_Term(f"(effect of {naming.label(name)})") for name in fit.absorbed]


def _product(coefficient: Coefficient, naming: Naming) -> _Term:
    """A coefficient times its variables."""
    if naming.fit.exact:
        size = fmt.exact(abs(without_noise(coefficient, naming.fit)))
    else:
        size = fmt.number(abs(coefficient.estimate), coefficient_decimals(coefficient))
    factors = [_factor(variable, level, naming) for variable, level in coefficient.parts]
    text = " × ".join([size, *factors])
    if len(text) < LONG_TERM:
        text = text.replace(" ", fmt.NO_BREAK)
    is_negative = coefficient.estimate < 0 and size != "0"
    return _Term(text, fmt.MINUS if is_negative else "+")


def _factor(variable: str, level: str | None, naming: Naming) -> str:
    label = naming.describe(variable)
    if level is not None:
        return f"[{label} = {level}]"
    scale, quantity = unscale(parse(variable))
    is_sum = scale == "identity" and isinstance(quantity, Call) and quantity.function in ("+", "-")
    return f"({label})" if is_sum else label


def equation_notes(naming: Naming) -> list[str]:
    """Explain the equation's brackets, baselines, dates, logarithms and weights, where it has any."""
    if not naming.fit.factor_levels:
        return coding_notes(naming)
    return ["A term in square brackets is 1 when it is true and 0 otherwise.", *coding_notes(naming)]


def coding_notes(naming: Naming) -> list[str]:
    """Give what is needed to read the coefficients: any baselines, dates, logarithms and weights."""
    fit = naming.fit
    notes = []
    coded = {part for coefficient in fit.coefficients for part in coefficient.parts}
    baselines = [
        f"{naming.describe(variable)} = {levels[0]}"
        for variable, levels in fit.factor_levels.items()
        if (variable, levels[0]) not in coded
    ]
    if baselines:
        notes.append(f"The baseline is {fmt.series(baselines)}.")
    for predictor in naming.inputs.values():
        if predictor.timeline:
            since = f"{predictor.period} since {predictor.timeline.label(0)}"
            notes.append(f"The slope for {naming.label(predictor.name)} is per {since}.")
    if "log(" in fit.formula or "log" in naming.family.linear_predictor:
        notes.append("Here log is the natural logarithm.")
    if fit.weights and naming.family.weights_count:
        notes.append(f"Each row counts as {fit.weights} {naming.family.weights_count}.")
    elif fit.sampling_weights:
        notes.append(f"Rows are weighted by {fit.sampling_weights}, to stand for the population.")
    elif fit.weights:
        notes.append(f"Rows are weighted by {fit.weights}, taken as the inverse of their variance.")
    return notes
