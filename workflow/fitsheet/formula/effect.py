"""Which terms of a formula a report is about."""

from collections.abc import Sequence

from fitsheet.errors import InputError, suggestion
from fitsheet.formula.expression import names
from fitsheet.formula.parser import parse
from fitsheet.formula.terms import Formula, Term, reads, term_name

# The columns of each effect. Every term that reads just those belongs to it, as x and I(x^2) do to x.
# It therefore holds for another formula too, such as one with log(x).
Effects = tuple[frozenset[str], ...]


def find_effects(formula: Formula, named: Sequence[str]) -> Effects:
    """Return the effects that these terms or columns name, or else that of the first term to be written."""
    if not named:
        return (frozenset(reads(formula.first_term)),) if formula.terms else ()
    return tuple(dict.fromkeys(_columns_of(text, formula) for text in named))


def terms_of(formula: Formula, effects: Effects) -> list[Term]:
    """Return the terms of these effects, one effect after another."""
    return [term for columns in effects for term in formula.terms if reads(term) == columns]


def _columns_of(text: str, formula: Formula) -> frozenset[str]:
    # A column's name need not be in backticks.
    wanted = [text] if text in formula.predictors else names(parse(text))
    for spelling in (str, str.casefold):
        for term in formula.terms:
            if set(map(spelling, reads(term))) == set(map(spelling, wanted)):
                return frozenset(reads(term))
    known = map(term_name, formula.terms)
    raise InputError(f"The effect '{text}' is no term of the formula. {suggestion(text, known)}")
