"""Deciding what to advise. The result is a list of records, which `text/next_steps.py` puts into words.

Advice is only for what lowers the mark of the leading effect, or looks like a mistake in the file.
"""

from dataclasses import dataclass

from fitsheet.results.comparison import CandidateModel, Remedy, Search
from fitsheet.results.diagnostics import CONCERNS_OF_SHAPE, Diagnostics, Verdict
from fitsheet.results.fit import Coefficient, FitResult

MOST_STEPS = 2
MOST_LEVELS_TO_ESTIMATE = 200


@dataclass(frozen=True)
class Shift:
    """A coefficient, and what it would be without some rows."""

    coefficient: Coefficient
    after: float


@dataclass(frozen=True)
class CheckFormula:
    """The fit is exact, so the formula may name the wrong columns."""


@dataclass(frozen=True)
class ResolveSeparation:
    """Some predictors separate the outcomes, in most of the rows or only in some."""

    predictors: list[str]
    is_full: bool


@dataclass(frozen=True)
class CheckRows:
    """The rows that a verdict on influence names may be mistakes."""

    influence: Verdict
    shift: Shift | None


@dataclass(frozen=True)
class ChangeFamily:
    """A model of another family suits the response."""

    model: CandidateModel


@dataclass(frozen=True)
class ChangeFormula:
    """Another formula mends the leading effect."""

    remedy: Remedy


@dataclass(frozen=True)
class ExplainMissing:
    """So many rows lack a value that they may bias the effect."""


@dataclass(frozen=True)
class EstimateAbsorbed:
    """Too few clusters carry the effect. With factors in place of absorbed effects, CR2 allows for that."""

    cluster: str


Advice = (
    CheckFormula
    | ResolveSeparation
    | CheckRows
    | ChangeFamily
    | ChangeFormula
    | EstimateAbsorbed
    | ExplainMissing
)


def advise(fit: FitResult, diagnostics: Diagnostics, search: Search) -> list[Advice]:
    """Decide what to do next with a model, most important first. There is nothing if all is well."""
    if fit.exact:
        return [CheckFormula()]
    effect = diagnostics.trust["effect"]
    advice: list[Advice] = []
    if fit.separation and effect.has("separation"):
        advice.append(ResolveSeparation(fit.separation.predictors, fit.is_fully_separated))
    if effect.has("few_clusters") and not effect.has("one_cluster") and _has_few_levels(fit):
        advice.append(EstimateAbsorbed(diagnostics.errors.clusters[0].column))
    refit = _refit(fit, diagnostics, search)
    if _rows_need_a_check(diagnostics, search.remedy):
        shift = shift_without_influential_rows(fit, diagnostics)
        advice.append(CheckRows(diagnostics.verdicts["influence"], shift))
    if refit:
        advice.append(refit)
    if effect.has("missing"):
        advice.append(ExplainMissing())
    return advice[:MOST_STEPS]


def _has_few_levels(fit: FitResult) -> bool:
    return sum(fit.absorbed.values()) <= MOST_LEVELS_TO_ESTIMATE


def _refit(fit: FitResult, diagnostics: Diagnostics, search: Search) -> Advice | None:
    """Only a linear model changes its family, and a remedy leads to no other, so two refits end it."""
    better = better_model(search)
    effect = diagnostics.trust["effect"]
    if better and better.family != fit.family and effect.has(*CONCERNS_OF_SHAPE):
        return ChangeFamily(better)
    return ChangeFormula(search.remedy) if search.remedy else None


def _rows_need_a_check(diagnostics: Diagnostics, remedy: Remedy | None) -> bool:
    """The end of a missed curve also stands out, and is no mistake."""
    effect = diagnostics.trust["effect"]
    if remedy:
        return effect.has("influence") and remedy.mark.has("influence")
    if effect.has(*CONCERNS_OF_SHAPE):
        return "influence" in effect.because
    influence = diagnostics.verdicts["influence"]
    return effect.has("influence") or (influence.status == "violated" and influence.basis != "leverage_one")


def better_model(search: Search) -> CandidateModel | None:
    """Return the alternative that the search found to be clearly better, if there is one."""
    comparison = search.transformations.comparison
    if not comparison:
        return None
    return next((model for model in comparison.models if model.name == comparison.better), None)


def shift_without_influential_rows(fit: FitResult, diagnostics: Diagnostics) -> Shift | None:
    """Return the effect's coefficient that moves furthest without the influential rows, if any matter."""
    after = diagnostics.without_row
    if not after:
        return None
    of_effect = {term for effect in fit.leading_effects[:1] for term in effect.contrast}
    coefficients = [coefficient for coefficient in fit.coefficients if coefficient.term in of_effect]
    shifts = [
        Shift(coefficient, after.get(coefficient.term, coefficient.estimate))
        for coefficient in coefficients or fit.coefficients
    ]
    return max(shifts, key=_in_standard_errors)


def _in_standard_errors(shift: Shift) -> float:
    se = shift.coefficient.by("classical").se
    return abs(shift.after - shift.coefficient.estimate) / (se or 1)
