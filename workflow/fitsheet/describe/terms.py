"""Which of a model's terms are made of categories, and whether they make up a factorial experiment."""

from math import prod

from fitsheet.formula.expression import show
from fitsheet.formula.terms import parse_formula, term_name
from fitsheet.results.fit import FitResult


def category_terms(fit: FitResult) -> dict[str, list[str]]:
    """Return the variables of each term that has nothing but categories, by the term's name."""
    terms = {term_name(term): list(map(show, term)) for term in parse_formula(fit.formula).terms}
    return {
        name: variables for name, variables in terms.items() if set(variables) <= fit.factor_levels.keys()
    }


def level_counts(variables: list[str], fit: FitResult) -> list[int]:
    """Return how many levels each of these categories has."""
    return [len(fit.factor_levels[variable]) for variable in variables]


def is_factorial(fit: FitResult) -> bool:
    """Whether a linear model crosses categories and no more, with the textbook's degrees of freedom."""
    is_plain = fit.intercept and not (fit.weights or fit.sampling_weights or fit.absorbed or fit.exact)
    if not (is_plain and fit.fit.f) or parse_formula(fit.formula).offsets:
        return False
    usual_dfs = {
        name: prod(count - 1 for count in level_counts(variables, fit))
        for name, variables in category_terms(fit).items()
    }
    return all(row.df == usual_dfs.get(row.term) for row in fit.anova_sequential[:-1])


def partners(name: str, fit: FitResult) -> list[str]:
    """Return the other variables of the interactions that contain a term."""
    terms = {term_name(term): term for term in parse_formula(fit.formula).terms}
    own = set(terms[name])
    others = (
        variable for term in terms.values() if own < set(term) for variable in term if variable not in own
    )
    return list(dict.fromkeys(map(show, others)))


def leading_category_term(fit: FitResult) -> str | None:
    """Return the effect's category or else the first, or the largest such interaction that has it."""
    terms = category_terms(fit)
    if not terms:
        return None
    first = next((name for name in fit.effect if name in terms), next(iter(terms)))
    containing = [name for name, variables in terms.items() if set(terms[first]) <= set(variables)]
    return max(containing, key=lambda name: len(terms[name]))
