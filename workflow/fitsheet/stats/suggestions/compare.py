"""Models of one response, compared on the same rows and in the response's own units."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial, reduce
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fitsheet.data.model_frame import ModelFrame
from fitsheet.data.table import Floats
from fitsheet.errors import InputError
from fitsheet.formula.expression import Expression, show
from fitsheet.formula.response import split_response, without_constants
from fitsheet.results.comparison import CandidateModel, Comparison
from fitsheet.stats.descriptive.arrays import finite_or_none
from fitsheet.stats.diagnostics.assessment import assess
from fitsheet.stats.diagnostics.coverage import leave_one_out_coverage
from fitsheet.stats.diagnostics.grading import SEVERITY
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.estimation.generalised import GlmFit
from fitsheet.stats.estimation.solvers import fit_model
from fitsheet.stats.inference.back_transform import log_jacobian, smeared_mean
from fitsheet.stats.inference.goodness import AIC_PENALTY
from fitsheet.stats.inference.model import FittedModel
from fitsheet.stats.inference.nested import nested_test
from fitsheet.stats.suggestions.related_rows import with_dependence

# A generalised linear model is clearly better if its AIC is lower by this much.
CLEAR_AIC_GAIN = 6
# A linear one needs this many times the error, with a gain of two standard errors, and no more faults.
CLEARLY_LESS_ERROR = 0.9
# It is also clearly better with two fewer faults and no more than this many times the error.
CLEARLY_FEWER_FAULTS = 2
ERROR_ALLOWED_IF_SOUND = 1.05
ERROR_ALLOWED_IF_AT_FAULT = 0.98


def compare(frames: Mapping[str, ModelFrame], level: float) -> Comparison:
    """Refit some models to the rows that they share, score them, and test each against the next."""
    responses = {show(_measured(frame)) for frame in frames.values()}
    if len(responses) > 1:
        raise InputError(
            f"These models explain different things: {' and '.join(sorted(responses))}. "
            "Compare models of one response."
        )
    if any(frame.survey for frame in frames.values()):
        raise InputError(
            "A comparison's scores take no account of `sampling_weights`. Remove the comparison, and read "
            "the design-based test of each term in the larger model's report."
        )
    shared = reduce(partial(np.intersect1d, assume_unique=True), (frame.lines for frame in frames.values()))
    if not len(shared):
        raise InputError("These models have no row in common. Give them conditions that overlap.")
    models = {
        name: with_dependence(fit_model(frame.take(np.isin(frame.lines, shared))))
        for name, frame in frames.items()
    }
    for name, model in models.items():
        if not model.fit.has_leverage:
            raise InputError(
                f"A comparison predicts each row without it, and '{name}' absorbs too many levels for that. "
                "Remove the comparison, and read the test of each term in the larger model's report."
            )
    comparison = compare_models(models, level)
    comparison.rows_by_model = {name: len(frame.lines) for name, frame in frames.items()}
    for pair in pairwise(models):
        smaller, larger = sorted(pair, key=lambda name: models[name].fit.p)
        comparison.nested.append(nested_test(smaller, models[smaller].fit, larger, models[larger]))
    return comparison


def _measured(frame: ModelFrame) -> Expression:
    """What a model's response measures, in whatever units and on whatever scale."""
    return without_constants(split_response(frame.formula.response).quantity)[0]


def compare_models(models: Mapping[str, FittedModel], level: float) -> Comparison:
    """Score models of the same rows. The first is the one to beat, and among equals the earlier wins."""
    first = next(iter(models.values()))
    # A row that one model cannot leave out is left out of every model's score.
    is_scored = np.all([np.isfinite(model.fit.one_minus_leverage) for model in models.values()], axis=0)
    candidates = [_score(name, model, first.fit, is_scored, level) for name, model in models.items()]
    design_effect = first.correlation.design_effect_of_mean(first.fit) if first.correlation else 1
    best = _choose(candidates, design_effect, has_lone_rows=not is_scored.all())
    return Comparison(
        n=first.fit.n,
        rows_by_model=dict.fromkeys(models, first.fit.n),
        level=level,
        models=[candidate.result for candidate in candidates],
        nested=[],
        better=None if best is candidates[0] else best.result.name,
    )


@dataclass(frozen=True, eq=False)
class _Candidate:
    fit: Fit
    result: CandidateModel
    # The absolute leave-one-out error in each scored row.
    errors: Floats


def _score(
    name: str, model: FittedModel, first: Fit, is_scored: NDArray[np.bool_], level: float
) -> _Candidate:
    fit = model.fit
    design = fit.design
    y = design.original_y
    # A percentage may be fitted as a share, so errors are put in the units of the first model's response.
    unit = (np.ptp(first.design.original_y) or 1) / (np.ptp(y) or 1)
    left_out = fit.left_out_fitted
    errors = np.abs(y - fit.to_data_units(left_out))[is_scored] * unit

    rmse = None
    with np.errstate(all="ignore"):
        r_squared_original = 1 - np.mean((y - smeared_mean(fit, fit.fitted)) ** 2) / y.var()
        if is_scored.any():
            rmse = np.sqrt(np.mean((y - smeared_mean(fit, left_out))[is_scored] ** 2)) * unit
    aic = None
    if fit.log_likelihood is not None:
        jacobian = log_jacobian(fit) - fit.n * np.log(unit) if fit.family.is_linear else 0
        aic = AIC_PENALTY * fit.parameters - 2 * (fit.log_likelihood + jacobian)

    result = CandidateModel(
        name=name,
        formula=str(design.formula),
        family=fit.family.name,
        scale=design.scale,
        intercept=design.formula.intercept,
        r_squared=fit.r_squared,
        r_squared_original=finite_or_none(r_squared_original),
        rmse=finite_or_none(rmse),
        mae=finite_or_none(errors.mean()) if is_scored.any() else None,
        aic_original=finite_or_none(aic),
        coverage=leave_one_out_coverage(fit, level),
        verdicts={check: verdict.status for check, verdict in assess(model).verdicts.items()},
    )
    return _Candidate(fit, result, errors)


def _choose(candidates: list[_Candidate], design_effect: float, has_lone_rows: bool) -> _Candidate:
    """The best of the first candidate's family. A rival must clearly beat the first, and the best so far."""
    first = best = candidates[0]
    for rival in candidates[1:]:
        if rival.fit.family is not first.fit.family:
            continue
        if isinstance(first.fit, GlmFit) and isinstance(rival.fit, GlmFit) and isinstance(best.fit, GlmFit):
            dispersion = design_effect * min(first.fit.variance_factor, rival.fit.variance_factor)
            if _has_clearly_lower_aic(rival.fit, best.fit, dispersion):
                best = rival
        elif all(_clearly_beats(rival, other, design_effect, has_lone_rows) for other in (first, best)):
            simpler = (other for other in candidates if other.fit.p < rival.fit.p)
            best = next((other for other in simpler if _does_as_well(other.result, rival.result)), rival)
    return best


def _has_clearly_lower_aic(rival: GlmFit, holder: GlmFit, dispersion: float) -> bool:
    """With the deviance in units of the dispersion. A gain from separating rows is not earned."""
    if rival.solution.separation and not holder.solution.separation:
        return False
    gain = (holder.deviance - rival.deviance) / dispersion - AIC_PENALTY * (rival.p - holder.p)
    return gain > CLEAR_AIC_GAIN


def _clearly_beats(rival: _Candidate, holder: _Candidate, design_effect: float, has_lone_rows: bool) -> bool:
    """Fewer faults at much the same error, or no more faults and a smaller error that is no accident."""
    verdicts = rival.result.verdicts
    error = rival.result.mae
    error_to_beat = holder.result.mae
    if error is None or not error_to_beat or verdicts["normality"] == "unknown":
        return False
    # Where one row decides the fit, the remedy is to look at that row.
    if verdicts["influence"] == "violated" and not has_lone_rows:
        return False

    faults_cured = _faults(holder.result) - _faults(rival.result)
    allowed = ERROR_ALLOWED_IF_AT_FAULT if "violated" in verdicts.values() else ERROR_ALLOWED_IF_SOUND
    if faults_cured >= CLEARLY_FEWER_FAULTS and error <= allowed * error_to_beat:
        return True
    gains = holder.errors - rival.errors
    is_no_accident = gains.mean() * np.sqrt(len(gains) / design_effect) > 2 * gains.std()
    return bool(faults_cured >= 0 and error <= CLEARLY_LESS_ERROR * error_to_beat and is_no_accident)


def _faults(model: CandidateModel) -> int:
    """2 for each violation or failed coverage, and 1 for each mild verdict."""
    # No change of scale or of terms makes related rows independent.
    faults = sum(SEVERITY[status] for check, status in model.verdicts.items() if check != "independence")
    if model.coverage and not model.coverage.passed:
        faults += SEVERITY["violated"]
    return faults


def _does_as_well(simpler: CandidateModel, rival: CandidateModel) -> bool:
    """Terms that lower neither the error nor AIC have earned nothing, however the verdicts fall."""
    measures = ((simpler.mae, rival.mae), (simpler.aic_original, rival.aic_original))
    return all(ours is not None and theirs is not None and ours <= theirs for ours, theirs in measures)
