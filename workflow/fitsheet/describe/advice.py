"""Deciding what to advise. The result is a list of records, which `text/next_steps.py` puts into words."""

from dataclasses import dataclass

from fitsheet.families import FAMILIES
from fitsheet.results.comparison import Addition, CandidateModel, Search
from fitsheet.results.diagnostics import Diagnostics, OmittedGroups, Verdict
from fitsheet.results.fit import Coefficient, FitResult
from fitsheet.results.thresholds import FEW_DF

COLLINEAR_VIF = 10
MOST_COLLINEAR_TERMS = 6
# The share of rows lost to missing values that is worth an inquiry.
MANY_MISSING = 0.05
# How many standard errors an added column must move a coefficient for that to be mentioned.
NOTABLE_SHIFT = 2
# A model that follows a curve is worth considering if its error is at most this multiple of the present one.
TOLERABLE_ERROR_RATIO = 1.1


@dataclass(frozen=True)
class Shift:
    """A coefficient, and what it would be after a change to the model or its rows."""

    coefficient: Coefficient
    after: float


@dataclass(frozen=True)
class Advice:
    """One thing to do next."""


@dataclass(frozen=True)
class CheckFormula(Advice):
    """The fit is exact, so the formula may name the wrong columns."""


@dataclass(frozen=True)
class ResolveSeparation(Advice):
    """Some predictors separate the outcomes, in most of the rows or only in some."""

    predictors: list[str]
    is_full: bool


@dataclass(frozen=True)
class CollectRowsLike(Advice):
    """The row on this line has leverage 1."""

    line: int | None
    has_categories: bool


@dataclass(frozen=True)
class CheckRows(Advice):
    """Several influential rows mask one another."""

    influence: Verdict
    shift: Shift | None


@dataclass(frozen=True)
class CheckRow(Advice):
    """One row is influential."""

    line: int | None
    shift: Shift | None
    # The end of a missed curve also stands out from the fit.
    may_be_curve: bool


@dataclass(frozen=True)
class CheckOtherRow(Advice):
    """A further row stands out."""

    line: int


@dataclass(frozen=True)
class AddOmittedColumn(Advice):
    """The groups of an unused column differ. There is no addition if it overlaps with the predictors."""

    omitted: list[OmittedGroups]
    addition: Addition | None
    shift: Shift | None


@dataclass(frozen=True)
class AddInteraction(Advice):
    """Two predictors interact."""

    addition: Addition
    looks_like_curve: bool


@dataclass(frozen=True)
class ChangeFamily(Advice):
    """A model of another family suits the response."""

    model: CandidateModel


@dataclass(frozen=True)
class ConsiderLogistic(Advice):
    """The response takes two values, though no logistic model was found to recommend."""


@dataclass(frozen=True)
class ChangeFormula(Advice):
    """Another formula is clearly better."""

    model: CandidateModel
    # Whether an added term is advised as well.
    is_second_choice: bool


@dataclass(frozen=True)
class ConsiderCurve(Advice):
    """Another formula follows the missed curve, and predicts about as well as the baseline."""

    model: CandidateModel
    baseline: CandidateModel


@dataclass(frozen=True)
class ExplainCurve(Advice):
    """The model misses a curve, and no other formula is known to follow it."""

    has_tried_others: bool


@dataclass(frozen=True)
class ExplainMiscalibration(Advice):
    """The fitted averages miss the observed ones."""


@dataclass(frozen=True)
class GiveWeights(Advice):
    """The variance is far from constant."""


@dataclass(frozen=True)
class InspectResiduals(Advice):
    """The errors are far from normal."""


@dataclass(frozen=True)
class UseTimeSeries(Advice):
    """The residuals are correlated in a known order."""


@dataclass(frozen=True)
class ExplainFileOrder(Advice):
    """Neighbouring rows of the file are alike, for no known reason."""


@dataclass(frozen=True)
class DeclareCluster(Advice):
    """A column seems to name clusters, but was not declared to."""

    column: str | None


@dataclass(frozen=True)
class MindCollinearity(Advice):
    """These terms overlap heavily with the others."""

    terms: list[str]


@dataclass(frozen=True)
class ExplainMissing(Advice):
    """Many rows were lost to missing values."""

    rows: int


@dataclass(frozen=True)
class UseFewerTerms(Advice):
    """There are few events for each coefficient."""


@dataclass(frozen=True)
class CollectRows(Advice):
    """There are few residual degrees of freedom."""


@dataclass(frozen=True)
class JudgeFromPlots(Advice):
    """Nothing needs changing, but these checks found mild departures."""

    checks: list[str]


@dataclass(frozen=True)
class ChangeNothing(Advice):
    """No check found anything."""


def advise(fit: FitResult, diagnostics: Diagnostics, search: Search) -> list[Advice]:
    """Decide what to do next with a model, most important first. The list is never empty."""
    if fit.exact:
        return [CheckFormula()]
    advice: list[Advice] = []
    if fit.separation:
        advice.append(ResolveSeparation(fit.separation.predictors, fit.is_fully_separated))
        if fit.is_fully_separated:
            return advice

    better = better_model(search)
    added_terms = _on_added_terms(fit, diagnostics, search, better)
    advice += _on_influence(fit, diagnostics)
    advice += added_terms
    if better and better.family != fit.family:
        advice.insert(0, ChangeFamily(better))
    elif fit.two_valued:
        advice.append(ConsiderLogistic())
    elif better:
        advice.append(ChangeFormula(better, is_second_choice=bool(added_terms)))
    else:
        advice += _on_unmended_violation(fit, diagnostics, search)
    advice += _on_independence(fit, diagnostics)
    advice += _on_amount_of_data(fit, diagnostics)
    return advice or [_when_all_is_well(diagnostics)]


def better_model(search: Search) -> CandidateModel | None:
    """Return the alternative that the search found to be clearly better, if there is one."""
    comparison = search.transformations.comparison
    if not comparison:
        return None
    return next((model for model in comparison.models if model.name == comparison.better), None)


def shift_without_influential_rows(fit: FitResult, diagnostics: Diagnostics) -> Shift | None:
    """Return the coefficient that moves furthest without the most influential row or rows, if any matter."""
    if not diagnostics.without_row:
        return None
    return _largest_shift(fit, diagnostics.without_row)


def _largest_shift(fit: FitResult, after: dict[str, float]) -> Shift:
    """The intercept counts only if it is the only coefficient."""
    slopes = [coefficient for coefficient in fit.coefficients if coefficient.parts]
    shifts = [
        Shift(coefficient, after.get(coefficient.term, coefficient.estimate))
        for coefficient in slopes or fit.coefficients
    ]
    return max(shifts, key=_in_standard_errors)


def _in_standard_errors(shift: Shift) -> float:
    se = shift.coefficient.by("classical").se
    return abs(shift.after - shift.coefficient.estimate) / (se or 1)


def _violated_checks(diagnostics: Diagnostics) -> set[str]:
    return {check for check, verdict in diagnostics.verdicts.items() if verdict.status == "violated"}


def _on_influence(fit: FitResult, diagnostics: Diagnostics) -> list[Advice]:
    influence = diagnostics.verdicts["influence"]
    shift = shift_without_influential_rows(fit, diagnostics)
    advice: list[Advice] = []
    if influence.basis == "leverage_one":
        advice.append(CollectRowsLike(influence.line, has_categories=bool(fit.factor_levels)))
    elif influence.lines:
        advice.append(CheckRows(influence, shift))
    elif influence.status in ("mild", "violated"):
        may_be_curve = "linearity" in _violated_checks(diagnostics)
        advice.append(CheckRow(influence.line, shift, may_be_curve))
    if "other_line" in influence.measures:
        advice.append(CheckOtherRow(int(influence.measures["other_line"])))
    return advice


def _on_added_terms(
    fit: FitResult, diagnostics: Diagnostics, search: Search, better: CandidateModel | None
) -> list[Advice]:
    by_number_of_columns = {len(addition.columns): addition for addition in search.additions}
    main_effect = by_number_of_columns.get(1)
    interaction = by_number_of_columns.get(2)
    advice: list[Advice] = []
    if diagnostics.omitted:
        advice.append(AddOmittedColumn(diagnostics.omitted, main_effect, _notable_shift(fit, main_effect)))

    linearity = diagnostics.verdicts["linearity"].status
    # A change of scale that straightens the fit is simpler than an interaction.
    is_straightened = better and better.verdicts["linearity"] == "ok" and linearity != "ok"
    if interaction and not is_straightened:
        looks_like_curve = linearity in ("mild", "violated") and interaction.explains_curve
        advice.append(AddInteraction(interaction, looks_like_curve))
    return advice


def _notable_shift(fit: FitResult, addition: Addition | None) -> Shift | None:
    if not addition:
        return None
    shift = _largest_shift(fit, addition.coefficients)
    is_intercept = not shift.coefficient.parts
    if is_intercept or _in_standard_errors(shift) < NOTABLE_SHIFT:
        return None
    return shift


def _on_unmended_violation(fit: FitResult, diagnostics: Diagnostics, search: Search) -> list[Advice]:
    """Advice on the gravest violation, for when no alternative model is clearly better."""
    violated = _violated_checks(diagnostics)
    if "influence" in violated:
        # One bad row can trip every other check.
        return []
    if "linearity" in violated:
        if any(addition.explains_curve for addition in search.additions):
            return []
        return [_on_missed_curve(fit, search)]
    if "calibration" in violated and not search.additions:
        return [ExplainMiscalibration()]
    if "variance" in violated and not fit.weights:
        return [GiveWeights()]
    if "normality" in violated:
        return [InspectResiduals()]
    return []


def _on_missed_curve(fit: FitResult, search: Search) -> Advice:
    comparison = search.transformations.comparison
    if not comparison:
        return ExplainCurve(has_tried_others=False)
    baseline, *alternatives = comparison.models
    tolerable_error = TOLERABLE_ERROR_RATIO * (baseline.mae or 0)
    straighter = [
        model
        for model in alternatives
        if 0 < (model.mae or 0) <= tolerable_error
        and model.family == fit.family
        and model.verdicts["linearity"] in ("ok", "mild")
    ]
    if not straighter:
        return ExplainCurve(has_tried_others=True)
    return ConsiderCurve(min(straighter, key=lambda model: model.mae or 0), baseline)


def _on_independence(fit: FitResult, diagnostics: Diagnostics) -> list[Advice]:
    verdict = diagnostics.verdicts["independence"]
    if verdict.basis == "serial" and not verdict.predictor:
        return [ExplainFileOrder()]
    if verdict.basis in ("lag", "serial") and verdict.status == "violated":
        return [UseTimeSeries()]
    if verdict.basis == "clustered" and not fit.cluster and diagnostics.leading != "two_way":
        return [DeclareCluster(verdict.predictor)]
    return []


def _on_amount_of_data(fit: FitResult, diagnostics: Diagnostics) -> list[Advice]:
    """Advice for data that say too little: about each predictor, for missing values, or overall."""
    advice: list[Advice] = []
    collinear = _collinear_terms(fit)
    if collinear:
        advice.append(MindCollinearity(collinear))
    if fit.n_dropped_missing >= MANY_MISSING * (fit.n + fit.n_dropped_missing):
        advice.append(ExplainMissing(fit.n_dropped_missing))
    if "few_events" in diagnostics.trust["inference"].because and not fit.separation:
        advice.append(UseFewerTerms())
    elif fit.df_residual < FEW_DF and FAMILIES[fit.family].is_linear:
        advice.append(CollectRows())
    return advice


def _collinear_terms(fit: FitResult) -> list[str]:
    vifs = fit.vif or []
    # Powers and interactions overlap with their own parts by construction, which is harmless.
    if len(vifs) != len(fit.predictors):
        return []
    main_effects = {
        coefficient.parts[0][0] for coefficient in fit.coefficients if len(coefficient.parts) == 1
    }
    terms = [vif.term for vif in vifs if vif.term in main_effects and vif.gvif_adjusted**2 >= COLLINEAR_VIF]
    return terms[:MOST_COLLINEAR_TERMS]


def _when_all_is_well(diagnostics: Diagnostics) -> Advice:
    # The leading standard errors already allow for overdispersion, and for the departure that chose them.
    mild = [
        check
        for check, verdict in diagnostics.verdicts.items()
        if verdict.status == "mild" and check != "dispersion" and verdict.basis != diagnostics.leading
    ]
    return JudgeFromPlots(mild) if mild else ChangeNothing()
