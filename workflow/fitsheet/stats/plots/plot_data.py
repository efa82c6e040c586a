"""Everything that a model's figures show, gathered into one result."""

import numpy as np

from fitsheet.data.design import Design
from fitsheet.formula.expression import Name, show
from fitsheet.results.fit import Predictor
from fitsheet.results.plots import Cloud, PlotData
from fitsheet.stats.descriptive.binning import cloud, pool, smoother
from fitsheet.stats.descriptive.shape import shape
from fitsheet.stats.diagnostics.independence import residuals_in_order
from fitsheet.stats.diagnostics.named_rows import reported_influence
from fitsheet.stats.diagnostics.survey import without_weights
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.estimation.generalised import GlmFit
from fitsheet.stats.inference.derived import with_derived_columns
from fitsheet.stats.inference.model import FittedModel
from fitsheet.stats.inference.points import as_category, effect_first
from fitsheet.stats.plots.cell_means import cell_means
from fitsheet.stats.plots.effect import effect_plot
from fitsheet.stats.plots.relations import relation

MOST_PANELS = 6
FEWEST_RESIDUAL_BINS = 3
MOST_RESIDUAL_BINS = 60


def plot_data(
    model: FittedModel, predictors: list[Predictor], level: float, interval_level: float
) -> PlotData:
    """The response against the leading predictors, with bands at `level`, and the residual plots.

    The groups in the figure of the effect have their intervals at `interval_level`.
    """
    fit = model.fit
    means = cell_means(fit)
    model = with_derived_columns(model)
    design = model.fit.design
    shown = _leading_predictors(design, predictors)
    relations = [relation(model, name, level) for name in shown]
    has_one_number = len(predictors) == len(shown) == 1 and not as_category(design, shown[0])

    original = None
    if has_one_number and (design.scale != "identity" or relations[0].variable != show(Name(shown[0]))):
        original = relation(model, shown[0], level, in_data_units=True)

    if design.frame.survey:  # The residual plots are of the rows that the checks were made on.
        fit = without_weights(fit).fit

    # A straight line's residuals are drawn against its predictor, and any other's against the fitted means.
    is_line = fit.family.is_linear and has_one_number and fit.p == 2 and design.formula.intercept
    is_line = is_line and not design.absorbed
    across = design.matrix[:, 1] if is_line else fit.means
    observed = relations[0].series[0].cloud if fit.family.is_linear and has_one_number else None
    if isinstance(fit, GlmFit) and fit.is_binary:
        residuals = _binned_residuals(fit)
    else:
        residuals = cloud(across, fit.residuals)
    has_residuals = not fit.exact and not fit.is_binary
    return PlotData(
        relations=relations,
        original=original,
        effect=effect_plot(model, relations, level, interval_level),
        observed=observed or cloud(fit.means, design.y),
        residuals=residuals,
        residuals_against=next(iter(design.variables.values())).name if is_line else None,
        residual_smoother=smoother(across, fit.residuals, level) if has_residuals else None,
        shape=shape(fit.residuals) if has_residuals and fit.family.is_linear else None,
        influence=_residuals_against_leverage(fit),
        in_order=_residuals_against_order(fit),
        cell_means=means,
    )


def _leading_predictors(design: Design, predictors: list[Predictor]) -> list[str]:
    """The first few of those that can be drawn, from the effect's on."""
    drawable = {each.name for each in predictors if each.levels or each.minimum is not None}
    return [name for name in effect_first(design) if name in drawable - design.absorbed_predictors][
        :MOST_PANELS
    ]


def _binned_residuals(fit: GlmFit) -> Cloud:
    """The excess of events in each bin of fitted values, in standard errors."""
    bins = int(np.clip(np.sqrt(fit.n), FEWEST_RESIDUAL_BINS, MOST_RESIDUAL_BINS))
    columns = [fit.means, fit.response_residuals, fit.distribution.variance(fit.means)]
    sizes, (means, excess, variance) = pool(fit.means, fit.prior_weights, columns, bins)
    return cloud(means, excess * np.sqrt(sizes / variance))


def _residuals_against_leverage(fit: Fit) -> Cloud | None:
    if fit.exact or not fit.has_leverage:
        return None
    _, studentised = reported_influence(fit)
    is_defined = np.isfinite(studentised)
    return cloud(fit.leverage[is_defined], studentised[is_defined]) if is_defined.any() else None


def _residuals_against_order(fit: Fit) -> Cloud | None:
    residuals = None if fit.is_binary else residuals_in_order(fit)
    return None if residuals is None else cloud(np.arange(1.0, fit.n + 1), residuals)
