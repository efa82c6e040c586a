"""Another formula that mends what spoils the leading effect. It is checked before it is advised."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from fitsheet.errors import InputError
from fitsheet.formula.effect import find_effects
from fitsheet.formula.terms import Formula, parse_formula
from fitsheet.results.comparison import Addition, Remedy, RemedyKind, Transformations
from fitsheet.results.diagnostics import CONCERNS_OF_SHAPE, Diagnostics, Trust
from fitsheet.stats.diagnostics.diagnose import mark_of_effect
from fitsheet.stats.diagnostics.grading import SEVERITY
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.estimation.solvers import fit_model
from fitsheet.stats.suggestions.candidates import formulas_with_curves
from fitsheet.stats.suggestions.related_rows import with_dependence

MOST_TRIED = 8
STIFFEST_CURVES = 3
# A change of scale that follows a curve will do if its error is at most this multiple of the present one.
TOLERABLE_ERROR_RATIO = 1.1


def find_remedy(
    fit: Fit, diagnostics: Diagnostics, transformations: Transformations, additions: Sequence[Addition]
) -> Remedy | None:
    """The first formula whose effect has no concern of shape, so that it leads to no further formula.

    Only the first change of the response's scale may leave a curve, so two refits end it.
    """
    effect = diagnostics.trust["effect"]
    # A formula would bend to a row that decides the fit, which should be checked first.
    rests_on_rows = (
        effect.status == "no" and "influence" in effect.because and "linearity" not in effect.because
    )
    if rests_on_rows or not effect.has(*CONCERNS_OF_SHAPE):
        return None
    frame = fit.design.frame
    candidates = {
        text: kind
        for text, kind in _candidates(fit, diagnostics, transformations, additions)
        if _is_worth_fitting(text, kind, fit, diagnostics)
    }
    for text, kind in islice(candidates.items(), MOST_TRIED):
        formula = parse_formula(text)
        if text == transformations.recommended and transformations.diagnostics:
            after = transformations.diagnostics.trust["effect"]
        else:
            try:
                after = mark_of_effect(with_dependence(fit_model(replace(frame, formula=formula))))
            except InputError:
                continue
        is_first_scale = kind == "scale" and fit.design.scale == "identity"
        is_recommended = text == transformations.recommended
        if _mends(effect, after) or (is_first_scale and _leaves_only_a_curve(effect, after, is_recommended)):
            is_default = find_effects(formula, named=()) == frame.effects
            return Remedy(formula=text, kind=kind, must_name_effect=not is_default, mark=after)
    return None


def _leaves_only_a_curve(before: Trust, after: Trust, is_recommended: bool) -> bool:
    """A large file shows a curve on any scale, so the scale that predicts clearly best is still a step on."""
    is_better = is_recommended or after.status == "caution"
    return before.status == "no" and is_better and after.because == ["linearity"]


def _is_worth_fitting(formula: str, kind: RemedyKind, fit: Fit, diagnostics: Diagnostics) -> bool:
    """A new spline is too hard to read on a new scale, and would only trace groups that the model omits."""
    if not _has_spline(formula) or _has_spline(str(fit.design.formula)):
        return True
    return kind == "curve" and not diagnostics.sensitivity


def _has_spline(formula: str) -> bool:
    return "ns(" in formula


def _mends(before: Trust, after: Trust) -> bool:
    has_new_failure = after.status == "no" and not (
        before.status == "no" and set(after.because) <= set(before.because)
    )
    return not (after.has(*CONCERNS_OF_SHAPE) or has_new_failure)


def _candidates(
    fit: Fit, diagnostics: Diagnostics, transformations: Transformations, additions: Sequence[Addition]
) -> Iterator[tuple[str, RemedyKind]]:
    """In order of preference. A control's curve is followed without a change to what the effect measures."""
    effect = diagnostics.trust["effect"]
    curved = [curve.predictor for curve in diagnostics.curves if curve.predictor]
    curves: list[Formula] = formulas_with_curves(fit, curved) if curved else []
    if effect.has("parallel"):
        yield from ((addition.formula, "interaction") for addition in additions)
    if not effect.has("linearity", "control_curve", "pattern", "calibration"):
        return
    # The search chooses a spline to predict well, and a stiffer one may do for the effect.
    recommended = None if transformations.family else transformations.recommended
    if _has_spline(recommended or "") or not effect.has("linearity", "pattern"):
        yield from ((str(formula), "curve") for formula in curves[:STIFFEST_CURVES])
    if recommended:
        yield recommended, _kind(fit, recommended)
    yield from ((addition.formula, "interaction") for addition in additions)

    comparison = transformations.comparison
    if comparison and not transformations.withheld:
        present, *others = comparison.models
        straighter = [
            model
            for model in others
            if model.family == present.family
            and not SEVERITY[model.verdicts["linearity"]]
            and 0 < (model.mae or 0) <= TOLERABLE_ERROR_RATIO * (present.mae or 0)
        ]
        for model in sorted(straighter, key=lambda model: model.mae or 0)[:1]:
            yield model.formula, _kind(fit, model.formula)
    yield from ((str(formula), "curve") for formula in curves)


def _kind(fit: Fit, formula: str) -> RemedyKind:
    return "curve" if parse_formula(formula).response == fit.design.formula.response else "scale"
