"""Try other scales, terms and families for a model, and recommend one only when it is clearly better."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from fitsheet.data.model_frame import ModelFrame
from fitsheet.errors import InputError
from fitsheet.formula.terms import Formula
from fitsheet.results.comparison import Comparison, Objection, Search, Transformations
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.fit import FitResult, Prediction
from fitsheet.stats.descriptive.arrays import TINY
from fitsheet.stats.descriptive.sampling import SAMPLE_SIZE, sample_rows
from fitsheet.stats.diagnostics.assessment import assess
from fitsheet.stats.diagnostics.diagnose import diagnose
from fitsheet.stats.diagnostics.grading import is_faulty
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.estimation.generalised import GlmFit
from fitsheet.stats.estimation.solvers import fit_model
from fitsheet.stats.inference.goodness import AIC_PENALTY, information_criterion
from fitsheet.stats.inference.model import FittedModel
from fitsheet.stats.prediction.chosen_points import read_point
from fitsheet.stats.prediction.predict import predict
from fitsheet.stats.suggestions.additions import AddedTerm, terms_to_add
from fitsheet.stats.suggestions.box_cox import box_cox
from fitsheet.stats.suggestions.candidates import candidate_formulas, spline_formulas
from fitsheet.stats.suggestions.compare import compare_models
from fitsheet.stats.suggestions.other_family import fit_other_family, other_family_is_better
from fitsheet.stats.suggestions.related_rows import with_dependence
from fitsheet.stats.suggestions.remedies import find_remedy

# Choosing a scale does not need a million rows, so a sample stands for them: of at most this many rows ×
# coefficients, but with this many rows for each coefficient.
MOST_CELLS = 1_200_000
ROWS_PER_COEFFICIENT = 30
FEWEST_SAMPLED_LEVELS = 100


def search_alternatives(frame: ModelFrame, summary: FitResult, diagnostics: Diagnostics) -> Search:
    """The Box–Cox power, the terms that the model lacks, and its comparison with the other candidates."""
    transformations = Transformations(comparison=None, recommended=None, predictions=[], diagnostics=None)
    if frame.survey:  # The scores that compare models take no account of a survey's design.
        return Search(box_cox=None, transformations=transformations)
    sample = _sample(frame, len(summary.coefficients), diagnostics)
    fits = _fit_each(sample, [frame.formula])
    if not fits:
        return Search(box_cox=None, transformations=transformations)
    [fit] = fits.values()
    if not fit.has_leverage:  # The scores rest on it.
        return Search(box_cox=None, transformations=transformations)
    # Every candidate predicts the same quantity, even if that is in units of the author's own.
    is_sampled = sample is not frame
    frame = replace(frame, quantity=fit.design.quantity)
    sample = replace(sample, quantity=fit.design.quantity)

    lowest_response = -np.inf
    if fit.family.is_linear and not frame.formula.offsets:
        lowest_response = float(frame.numbers(fit.design.quantity).min())
    power = box_cox(fit) if lowest_response > 0 else None
    added = terms_to_add(fit, summary, diagnostics)

    if frame.formula.terms and not summary.exact and not summary.two_valued:
        fits |= _fit_each(sample, candidate_formulas(frame, fit, lowest_response, power), known=fits)
    models = {name: with_dependence(candidate) for name, candidate in fits.items()}
    other_family = None if summary.exact else fit_other_family(fit)
    if other_family:
        models[_name_with_family(other_family)] = with_dependence(other_family)
    comparison = compare_models(models, summary.level) if len(models) > 1 else None

    spline = None if summary.two_valued else _best_spline(models, comparison, diagnostics)
    if spline:
        models[str(spline.design.formula)] = with_dependence(spline)
        comparison = compare_models(models, summary.level)

    if comparison:
        transformations.comparison = comparison
        if other_family and other_family_is_better(comparison, summary.two_valued):
            comparison.better = _name_with_family(other_family)
            transformations.family = other_family.family.name
        elif comparison.better:
            transformations.withheld = _objection(fit, models[comparison.better], diagnostics, added)
            if transformations.withheld:
                comparison.better = None
    if comparison and comparison.better:
        better = models[comparison.better]
        if is_sampled:
            design = better.fit.design
            better = with_dependence(fit_model(replace(frame, formula=design.formula, family=design.family)))
        transformations.recommended = str(better.fit.design.formula)
        transformations.diagnostics = diagnose(better, summary.level)
        transformations.predictions = _predict_again(better, summary)
    additions = [term.result for term in added]
    remedy = find_remedy(fit, diagnostics, transformations, additions)
    return Search(box_cox=power, transformations=transformations, additions=additions, remedy=remedy)


def _sample(frame: ModelFrame, coefficients: int, diagnostics: Diagnostics) -> ModelFrame:
    """The rows to search on, with only those unused columns that told of related rows the first time."""
    size = max(min(SAMPLE_SIZE, MOST_CELLS // coefficients), ROWS_PER_COEFFICIENT * coefficients)
    if len(frame) > size and frame.formula.absorbed:
        frame = _whole_levels(frame, size)
    elif len(frame) > size:
        frame = frame.take(np.sort(sample_rows(frame, size)))
    if frame.others is None:
        return frame
    telling = {diagnostics.errors.column, *(clusters.column for clusters in diagnostics.errors.clusters)}
    return replace(
        frame, others=frame.others.filter(items=[name for name in frame.others if name in telling])
    )


def _whole_levels(frame: ModelFrame, size: int) -> ModelFrame:
    """About so many rows, as every row of some levels of the absorbed column that has the most."""
    columns = (
        np.unique(frame.coded(name), return_inverse=True)[1] for name in frame.formula.absorbed_columns
    )
    codes = max(columns, key=np.max)
    levels = int(codes.max()) + 1
    if levels * size < FEWEST_SAMPLED_LEVELS * len(frame):  # The levels are large, so any rows will do.
        return frame.take(np.sort(sample_rows(frame, size)))
    kept = np.random.default_rng(0).permutation(levels)[: levels * size // len(frame)]
    return frame.take(np.isin(codes, kept))


def _fit_each(frame: ModelFrame, formulas: Iterable[Formula], known: Iterable[str] = ()) -> dict[str, Fit]:
    """The fit of each new formula, by its text. One that cannot be fitted is simply not a candidate."""
    fits: dict[str, Fit] = {}
    for formula in formulas:
        name = str(formula)
        if name not in fits and name not in known:
            with suppress(InputError):
                fits[name] = fit_model(replace(frame, formula=formula))
    return fits


def _name_with_family(fit: Fit) -> str:
    return f"{fit.design.formula} ({fit.family.name})"


def _best_spline(
    models: dict[str, FittedModel], tried: Comparison | None, diagnostics: Diagnostics
) -> Fit | None:
    """Where nothing simpler follows a curve: splines that are as flexible as BIC allows."""
    if not is_faulty(diagnostics.verdicts["linearity"]):
        return None
    if tried and any(model.verdicts["linearity"] == "ok" for model in tried.models):
        return None
    # Start from a better scale if there is one, but not from an added square.
    start = next(iter(models.values())).fit
    if tried and tried.better and models[tried.better].fit.p == start.p:
        start = models[tried.better].fit
    splines = _fit_each(start.design.frame, spline_formulas(start))
    return min(splines.values(), key=lambda fit: _criterion(fit, np.log(fit.n)), default=None)


def _objection(
    fit: Fit, rival: FittedModel, diagnostics: Diagnostics, added: list[AddedTerm]
) -> Objection | None:
    """Why a model that scores better should not be recommended, if there is a reason."""
    influence = diagnostics.verdicts["influence"]
    is_curved = diagnostics.verdicts["linearity"].status == "violated"
    if influence.lines and influence.status == "violated" and not is_curved:
        is_sound = rival.fit.p == fit.p and not any(map(is_faulty, assess(rival).verdicts.values()))
        return None if is_sound else "rows"
    explanations = [term.fit for term in added if term.result.explains_curve]
    if rival.fit.p > fit.p and any(_criterion(wider) < _criterion(rival.fit) for wider in explanations):
        return "term"
    return None


def _criterion(fit: Fit, penalty: float = AIC_PENALTY) -> float:
    """AIC or BIC up to a constant. An overdispersed model's treats its dispersion as estimated."""
    if isinstance(fit, GlmFit):
        misfit = fit.deviance if fit.variance_factor == 1 else fit.n * np.log(fit.deviance + TINY)
        return penalty * fit.p + misfit
    criterion = information_criterion(fit, penalty)
    return -np.inf if criterion is None else criterion  # an exact fit beats any other


def _predict_again(model: FittedModel, summary: FitResult) -> list[Prediction]:
    """The model's predictions at the first model's points."""
    predictions = []
    for prediction in summary.predictions:
        with suppress(InputError):  # a point such as 0 may not exist on the other scale
            predictions += predict(model, [read_point(model.fit.design, prediction.at)], [summary.level])
    return predictions
