"""Everything that a fit says about its coefficients and predictions."""

import numpy as np

from fitsheet.config.schema import Analysis
from fitsheet.formula.expression import names
from fitsheet.formula.terms import parse_formula
from fitsheet.results.base import Point
from fitsheet.results.fit import Coefficient, FitResult, Goodness, Predictor
from fitsheet.stats import anova
from fitsheet.stats.effects import describe_predictors, effects
from fitsheet.stats.inference import defined, estimates, f_test
from fitsheet.stats.least_squares import Fit
from fitsheet.stats.possible import has_two_values
from fitsheet.stats.predict import (
    default_points,
    encode,
    every_cell,
    is_remote,
    observed_points,
    practice_points,
    predict,
    read_point,
)
from fitsheet.stats.scales import smearing_factor
from fitsheet.stats.worked import is_simple, work_by_hand

PRINTABLE_ROWS = 200


def summarise(fit: Fit, analysis: Analysis) -> FitResult:
    design, frame = fit.design, fit.design.frame
    levels = [analysis.level, analysis.band_level or analysis.level, 1 - analysis.alpha]
    predictors = describe_predictors(fit)
    points = prediction_points(fit, analysis, predictors)
    coefficients = zip(design.regressors, estimates(fit, np.eye(fit.p), levels), strict=True)
    predictions = predict(fit, points, levels)
    practice, worked = [], {}
    if is_simple(fit) and not fit.exact:
        practice = practice_points(design, points if analysis.predict else [])
        xs = encode(design, points + practice)[:, 1].tolist()
        worked = work_by_hand(fit, xs, analysis.level, analysis.alpha)
    printed = [*design.formula.predictors, *names(design.formula.response)]
    return FitResult(
        family=fit.family,
        formula=analysis.formula
        if parse_formula(analysis.formula) == design.formula
        else str(design.formula),
        subset=analysis.where,
        weights=analysis.weights,
        order=analysis.order,
        cluster=analysis.cluster_column,
        level=levels[0],
        band_level=levels[1],
        alpha=analysis.alpha,
        scale=design.scale,
        intercept=design.formula.intercept,
        simple=is_simple(fit),
        exact=fit.exact,
        two_valued=not fit.exact and has_two_values(design),
        possible=fit.possible,
        usage=frame.usage,
        n=fit.n,
        n_dropped_missing=frame.usage.source.rows - frame.usage.filtered_out - fit.n,
        df_residual=fit.df,
        factor_levels={
            variable.name: list(variable.levels) for variable in design.variables.values() if variable.keys
        },
        predictors=predictors,
        coefficients=[
            Coefficient(**dict(value), term=each.name, parts=each.named_parts) for each, value in coefficients
        ],
        fit=goodness(fit),
        anova=anova.overall(fit),
        anova_sequential=anova.sequential(fit),
        anova_type2=anova.type2(fit),
        vif=anova.variance_inflation(fit),
        effects=effects(fit, levels),
        predictions=predictions,
        practice=predict(fit, practice, levels),
        worked=worked,
        rows=[
            design.shown(point)
            for point in design.points_in(range(fit.n if fit.n <= PRINTABLE_ROWS else 0), printed)
        ],
    )


def prediction_points(fit: Fit, analysis: Analysis, predictors: list[Predictor]) -> list[Point]:
    if analysis.predict:
        return [read_point(fit.design, given) for given in analysis.predict]
    leading = max(predictors, key=lambda predictor: predictor.importance, default=None)
    if cells := every_cell(fit.design):
        return cells
    points = default_points(fit.design, leading.name if leading else None)
    # Typical values of predictors that move together may describe no real case.
    if len(predictors) > 1 and is_remote(fit, encode(fit.design, points)).any():
        return observed_points(fit)
    return points


def r_squared(fit: Fit) -> float | None:
    explained = anova.regression_sum_of_squares(fit)
    return explained / (explained + fit.sse) if explained or not fit.exact else None


def goodness(fit: Fit) -> Goodness:
    intercept = fit.design.formula.intercept
    explained, share = anova.regression_sum_of_squares(fit), r_squared(fit)
    log_lik = None if fit.exact else fit.log_likelihood

    has_r = intercept and fit.p == 2 and share is not None
    return Goodness(
        sigma=fit.sigma,
        r_squared=share,
        adj_r_squared=None if share is None else 1 - (1 - share) * (fit.n - intercept) / fit.df,
        r=np.copysign(np.sqrt(share or 0), fit.coefficients[1]) if has_r else None,
        f=f_test(explained, fit.p - intercept, fit.sse, fit.df)
        if fit.p > intercept and not fit.exact
        else None,
        ss_regression=explained,
        ss_residual=fit.sse,
        ss_total=explained + fit.sse,
        log_lik=log_lik,
        aic=None if log_lik is None else 2 * fit.parameters - 2 * log_lik,
        bic=None if log_lik is None else np.log(fit.n) * fit.parameters - 2 * log_lik,
        press=defined(np.sum((fit.residuals / fit.slack) ** 2)),
        smearing_factor=smearing_factor(fit),
    )
