"""An interaction that the model lacks, which shows as a curve or as slopes that are not parallel."""

from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from fitsheet.errors import InputError
from fitsheet.formula.expression import Expression, names
from fitsheet.formula.terms import Term
from fitsheet.results.comparison import Addition
from fitsheet.results.diagnostics import Diagnostics, Verdict
from fitsheet.results.fit import FitResult
from fitsheet.results.thresholds import P_VALUE
from fitsheet.stats.diagnostics.assessment import assess
from fitsheet.stats.diagnostics.grading import is_faulty
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.estimation.solvers import fit_model
from fitsheet.stats.inference.anova import joint_test
from fitsheet.stats.inference.points import effect_first
from fitsheet.stats.suggestions.related_rows import with_dependence

# Interactions are tried among this many of the most important predictors.
MOST_INTERACTING = 4


class AddedTerm(NamedTuple):
    """What adding a term does, and the fit that has it."""

    result: Addition
    fit: Fit


def terms_to_add(fit: Fit, summary: FitResult, diagnostics: Diagnostics) -> list[AddedTerm]:
    """The clearest interaction that accounts for a fault, if any does."""
    curve = diagnostics.verdicts["linearity"]
    is_unparallel = diagnostics.parallel is not None and diagnostics.parallel.status == "violated"
    if not (is_faulty(curve) or is_unparallel):
        return []
    interaction = _best_interaction(fit, summary, curve, is_unparallel)
    return [interaction] if interaction else []


def _best_interaction(fit: Fit, summary: FitResult, curve: Verdict, is_unparallel: bool) -> AddedTerm | None:
    interactions = _interactions_to_try(fit)
    useful = []
    for term in interactions:
        added = _add(fit, term, curve, comparisons=len(interactions))
        if added and added.result.p < P_VALUE.mild and (added.result.explains_curve or is_unparallel):
            useful.append(added)
    return min(useful, key=lambda added: added.result.p, default=None)


def _interactions_to_try(fit: Fit) -> list[Term]:
    formula = fit.design.formula
    main_effects: dict[str, Expression] = {}
    for term in formula.terms:
        if len(term) == 1:
            main_effects.setdefault(names(term[0])[0], term[0])
    wanted = [main_effects.get(name) for name in effect_first(fit.design)[:MOST_INTERACTING]]
    variables = [variable for variable in formula.variables if variable in wanted]
    return [pair for pair in combinations(variables, 2) if pair not in formula.terms]


def _add(fit: Fit, term: Term, curve: Verdict, comparisons: int) -> AddedTerm | None:
    """Refit with one more term, or return None if that cannot be wholly estimated and tested."""
    frame = fit.design.frame
    formula = replace(frame.formula, terms=tuple(sorted((*frame.formula.terms, term), key=len)))
    try:
        wider = fit_model(replace(frame, formula=formula))
    except InputError:
        return None
    if len(wider.design.empty_cells) > len(fit.design.empty_cells):
        return None
    model = with_dependence(wider)
    assessment = assess(model)
    # A term that makes the fit exact leaves nothing to test it against, and no doubt that it belongs.
    p = 0.0 if wider.exact else joint_test(model, wider.columns_of(term)).by(assessment.leading).p
    if p is None:
        return None

    remaining = assessment.verdicts["linearity"]
    half_the_curve = _size_of(curve) / 2
    halves_it = _size_of(remaining) < half_the_curve
    explains_as_much = 1 - (wider.sigma / fit.sigma) ** 2 > half_the_curve
    after = wider.named(wider.coefficients)
    result = Addition(
        formula=str(formula),
        columns=[names(variable)[0] for variable in term],
        p=min(1, p * comparisons),
        explains_curve=not is_faulty(remaining) or halves_it or explains_as_much,
        coefficients={name: after[name] for name in fit.named(fit.coefficients) if name in after},
    )
    return AddedTerm(result, wider)


def _size_of(curve: Verdict) -> float:
    """The size of a curve, in units of variance for either kind of model."""
    return curve.measures.get("share", curve.measures.get("misfit", 0) ** 2)
