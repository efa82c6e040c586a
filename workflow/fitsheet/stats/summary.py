"""Everything that a model says about its coefficients and predictions, gathered into one result."""

import numpy as np

from fitsheet.config.schema import Analysis
from fitsheet.data.design import Design
from fitsheet.data.table import label
from fitsheet.errors import blaming
from fitsheet.formula.expression import names
from fitsheet.formula.terms import parse_formula, term_name
from fitsheet.results.base import Point
from fitsheet.results.fit import Coefficient, FitResult
from fitsheet.stats.estimation.generalised import GlmFit
from fitsheet.stats.inference.anova import overall_anova, sequential_anova, type2_anova
from fitsheet.stats.inference.collinearity import variance_inflation
from fitsheet.stats.inference.contrasts import estimate_contrasts
from fitsheet.stats.inference.derived import derived_at, in_raw_columns, with_derived_columns
from fitsheet.stats.inference.effects import EffectEstimator
from fitsheet.stats.inference.goodness import goodness_of_fit
from fitsheet.stats.inference.leading import effect_tests, leading_effects
from fitsheet.stats.inference.means import leading_groupings
from fitsheet.stats.inference.model import FittedModel
from fitsheet.stats.inference.points import unit_exposure
from fitsheet.stats.inference.predictors import describe_predictors, describe_source_columns
from fitsheet.stats.prediction.bounds import has_two_values, plausible_values, possible_values
from fitsheet.stats.prediction.chosen_points import default_points, read_point
from fitsheet.stats.prediction.intervals import weight_columns
from fitsheet.stats.prediction.inverse import inverse_prediction
from fitsheet.stats.prediction.practice import is_simple, practice_points, sums_of
from fitsheet.stats.prediction.predict import predict

MOST_PRINTED_ROWS = 200


def summarise(model: FittedModel, analysis: Analysis, avoid_impossible: bool = True) -> FitResult:
    """The saved result of a fit. `avoid_impossible` is for the choice of its points for practice."""
    fit = model.fit
    design = fit.design
    usage = design.frame.usage
    band_level = analysis.band_level or analysis.level
    levels = [analysis.level, band_level, 1 - analysis.alpha]
    derived = with_derived_columns(model)
    predictors = describe_predictors(derived)
    estimator = EffectEstimator(derived, levels)
    tests = effect_tests(derived)

    with blaming("predict"):
        chosen = [read_point(design, given) for given in analysis.predict or ()]
        points = chosen or [in_raw_columns(design, point) for point in default_points(derived.fit)]
        predictions = predict(model, points, levels)
    for prediction, point in zip(predictions, points, strict=True):
        prediction.derived = derived_at(design, point)
    with blaming("inverse"):
        inverse = [inverse_prediction(model, readings, analysis.level) for readings in analysis.inverse or ()]
    practice = []
    sums = None
    if is_simple(fit) and not fit.exact:
        practice = practice_points(fit, chosen, analysis.level, avoid_impossible)
        sums = sums_of(fit, points + practice, analysis.level, analysis.alpha)

    is_as_typed = parse_formula(analysis.formula) == design.formula  # a dot is spelt out
    left_out_though_complete = design.frame.empty_rows + design.frame.singletons
    summary = FitResult(
        family=fit.family.name,
        binary=fit.is_binary,
        exposure=unit_exposure(derived.fit.design),
        separation=fit.solution.separation,
        formula=analysis.formula if is_as_typed else str(design.formula),
        effect=list(map(term_name, fit.effect_terms)),
        design=analysis.design,
        absorbed=design.absorbed.sizes if design.absorbed else {},
        subset=analysis.where,
        weights=analysis.weights,
        sampling_weights=analysis.sampling_weights,
        order=analysis.order,
        cluster=design.frame.cluster,
        crossed_cluster=design.frame.crossed_cluster,
        level=analysis.level,
        band_level=band_level,
        alpha=analysis.alpha,
        scale=design.scale,
        response=design.transformation,
        intercept=design.formula.intercept and not design.absorbed,
        simple=is_simple(fit),
        exact=fit.exact,
        two_valued=fit.family.is_linear and not fit.exact and has_two_values(design),
        possible=possible_values(fit),
        plausible=plausible_values(fit),
        usage=usage,
        n=fit.n,
        n_dropped_missing=usage.source.rows - usage.filtered_out - left_out_though_complete - fit.n,
        n_dropped_empty=design.frame.empty_rows,
        n_dropped_singleton=design.frame.singletons,
        empty_cells=design.empty_cells,
        df_residual=fit.df,
        factor_levels={
            variable.name: list(variable.levels) for variable in design.variables.values() if variable.keys
        },
        predictors=predictors,
        source_columns=describe_source_columns(design, predictors),
        coefficients=_coefficients(model, levels),
        fit=goodness_of_fit(fit),
        anova=overall_anova(model),
        anova_sequential=sequential_anova(model),
        anova_type2=type2_anova(model),
        vif=variance_inflation(fit),
        effects=estimator.effects(),
        leading_effects=leading_effects(
            estimator, tests, [regressor.name for regressor in design.regressors]
        ),
        effect_tests=tests,
        groups=[] if fit.exact else leading_groupings(derived, predictors, levels),
        inverse=inverse,
        learnt={
            call: {key: np.nan_to_num(values).tolist() for key, values in learnt.items()}
            for call, learnt in design.learnt.items()
        },
        predictions=predictions,
        has_chosen_points=bool(chosen),
        practice=predict(model, practice, levels),
        sums=sums,
        rows=_printed_rows(design),
    )
    if design.outcomes:
        summary.event = design.outcomes.levels[1]
        summary.event_value = label(design.outcomes.keys[1])
    if isinstance(fit, GlmFit) and fit.family.is_probability and fit.has_counts and not design.frame.survey:
        summary.events = fit.events
        summary.trials = fit.trials
    return summary


def _coefficients(model: FittedModel, levels: list[float]) -> list[Coefficient]:
    columns = model.fit.reported_columns
    regressors = [model.fit.design.regressors[column] for column in columns]
    estimates = estimate_contrasts(model, np.eye(model.fit.p)[columns], levels)
    return [
        Coefficient(**dict(estimate), term=regressor.name, parts=regressor.named_parts)
        for regressor, estimate in zip(regressors, estimates, strict=True)
    ]


def _printed_rows(design: Design) -> list[Point]:
    """The columns that the model uses, if there are few enough rows for a sheet to print."""
    if design.n > MOST_PRINTED_ROWS:
        return []
    columns = [*design.formula.absorbed_columns, *design.formula.inputs, *names(design.formula.response)]
    columns += weight_columns(design)
    return [design.shown(point) for point in design.points_in(range(design.n), columns)]
