"""Terms that the model lacks: the groups of an unused column, or an interaction that passes for a curve."""

from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from fitsheet.data.model_frame import ModelFrame
from fitsheet.data.table import labels
from fitsheet.errors import InputError
from fitsheet.formula.expression import Call, Expression, Name, names
from fitsheet.formula.terms import Term
from fitsheet.results.comparison import Addition
from fitsheet.results.diagnostics import Diagnostics, OmittedGroups, Verdict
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
    """The omitted groups that explain most, and the clearest interaction that accounts for a fault."""
    curve = diagnostics.verdicts["linearity"]
    additions = []
    if diagnostics.omitted:
        additions.append(_add_groups(fit, diagnostics.omitted[0], curve))
    is_unparallel = diagnostics.parallel is not None and diagnostics.parallel.status == "violated"
    if is_faulty(curve) or is_unparallel:
        additions.append(_best_interaction(fit, summary, curve, is_unparallel))
    return [addition for addition in additions if addition]


def _add_groups(fit: Fit, omitted: OmittedGroups, curve: Verdict) -> AddedTerm | None:
    frame = fit.design.frame
    name = omitted.column
    column = frame.unused()[name]
    variable: Expression = Name(name)
    if column.dtype.kind in "fM" and omitted.groups > 2:  # numbers or dates
        variable = Call("factor", (variable,))
    with_column = replace(frame, data=frame.data.assign(**{name: labels(column).array}), others=None)
    return _add(fit, with_column.take(column.notna().to_numpy()), (variable,), curve, comparisons=1)


def _best_interaction(fit: Fit, summary: FitResult, curve: Verdict, is_unparallel: bool) -> AddedTerm | None:
    interactions = _interactions_to_try(fit)
    useful = []
    for term in interactions:
        added = _add(fit, fit.design.frame, term, curve, comparisons=len(interactions))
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


def _add(fit: Fit, frame: ModelFrame, term: Term, curve: Verdict, comparisons: int) -> AddedTerm | None:
    """Refit with one more term, or return None if that cannot be wholly estimated and tested."""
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
    is_interaction = len(term) > 1
    half_the_curve = _size_of(curve) / 2
    halves_it = _size_of(remaining) < half_the_curve and (is_interaction or remaining.status != "violated")
    explains_as_much = is_interaction and 1 - (wider.sigma / fit.sigma) ** 2 > half_the_curve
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
