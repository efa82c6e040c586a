"""A model as pandas tables: of its coefficients, of the whole fit, of its groups and of its rows."""

import numpy as np
import pandas as pd

from fitsheet.data.table import Floats, label
from fitsheet.delimited import find_name
from fitsheet.errors import InputError, suggestion
from fitsheet.formatting import level_key
from fitsheet.formula.expression import names
from fitsheet.formula.parser import parse
from fitsheet.results.base import CovarianceName, Inference
from fitsheet.results.fit import Grouping
from fitsheet.results.report import Report
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.inference.anova import joint_test
from fitsheet.stats.inference.means import adjusted_means
from fitsheet.stats.inference.model import FittedModel
from fitsheet.stats.inference.points import levels_of


def tidy(report: Report) -> pd.DataFrame:
    """A row for each coefficient, with the inference that the report leads with and its mark."""
    rows = []
    for coefficient in report.coefficients:
        inference = coefficient.by(report.leading)
        limits = _limits(inference, report.level)
        rows.append([coefficient.estimate, inference.se, inference.t, inference.p, *limits])
    table = pd.DataFrame(rows, columns=["estimate", "se", "statistic", "p", "lower", "upper"], dtype=float)
    table.loc[[report.is_unbounded(coefficient) for coefficient in report.coefficients]] = np.nan
    table.insert(0, "term", [coefficient.term for coefficient in report.coefficients])
    marks = [report.marks[coefficient.term].status for coefficient in report.coefficients]
    return table.assign(method=report.leading, trust=marks)


def exponentiated(table: pd.DataFrame, log_of_base: float) -> pd.DataFrame:
    """A `tidy` table with its estimates and intervals as ratios. As in broom, `se` is left as it is."""
    with np.errstate(over="ignore"):
        return table.assign(**np.exp(log_of_base * table[["estimate", "lower", "upper"]]))


def glance(report: Report, model: FittedModel) -> pd.DataFrame:
    """One row on the whole fit."""
    measures = report.fit.model_dump(include={"sigma", "r_squared", "adj_r_squared", "log_lik", "aic", "bic"})
    if not model.fit.family.is_linear:
        measures["sigma"] = None
        measures |= report.fit.model_dump(include={"deviance", "null_deviance", "dispersion", "auc"})
    if report.absorbed:
        measures["within_r_squared"] = report.fit.within_r_squared
    slopes = model.fit.slope_columns
    measures["p"] = joint_test(model, slopes).by(report.leading).p if slopes else None
    counts = {"n": report.n, "n_dropped_missing": report.n_dropped_missing, "df_residual": report.df_residual}
    return pd.DataFrame([counts]).join(pd.DataFrame([measures], dtype=float)).assign(method=report.leading)


def means(model: FittedModel, name: str, covariance: CovarianceName, level: float) -> pd.DataFrame:
    """A category's adjusted means with their intervals, in the response's own units."""
    grouping = _estimable_means(model, name, level, most_compared=0)
    rows: list[list[float | None]] = []
    for mean in grouping.means:
        if mean.original is None:
            rows.append([None, None, None])
        else:
            rows.append([mean.original.estimate, *_limits(mean.original.by(covariance), level)])
    cells = pd.DataFrame([mean.at | {"n": mean.n} for mean in grouping.means])
    return pd.concat([cells, pd.DataFrame(rows, columns=["estimate", "lower", "upper"], dtype=float)], axis=1)


def pairs(model: FittedModel, name: str, covariance: CovarianceName, level: float) -> pd.DataFrame:
    """Each difference between a category's adjusted means, second less first, by Tukey's method."""
    grouping = _estimable_means(model, name, level)
    labels = [":".join(map(label, mean.at.values())) for mean in grouping.means]
    rows = []
    for pair in grouping.pairs:
        inference = pair.by(covariance)
        limits = _limits(inference, level)
        rows.append([labels[pair.first], labels[pair.second], pair.estimate, *limits, inference.p])
    table = pd.DataFrame(rows, columns=["first", "second", "estimate", "lower", "upper", "p"])
    return table.astype(dict.fromkeys(["lower", "upper", "p"], float))


def row_measures(fit: Fit) -> dict[str, Floats]:
    """What the fit says of each of its rows, by the name of the measure."""
    undefined = np.full(fit.n, np.nan)
    distances, studentised = (
        (undefined, undefined) if fit.exact or not fit.has_leverage else fit.row_influence
    )
    return {
        "fitted": fit.means,
        "residual": fit.response_residuals,
        "leverage": fit.leverage if fit.has_leverage else undefined,
        "studentised": studentised,
        "cooks_distance": distances,
    }


def _limits(inference: Inference, level: float) -> list[float | None]:
    interval = inference.ci.get(level_key(level))
    return [interval.lower, interval.upper] if interval else [None, None]


def _estimable_means(model: FittedModel, name: str, level: float, most_compared: float = np.inf) -> Grouping:
    """The adjusted means, unless some group that has rows has none. Leaving that out would hide it."""
    design = model.fit.design
    categories = _categories(model.fit, name)
    if design.absorbed_predictors.intersection(categories):
        raise InputError(f"The effect of {name} is absorbed, so it has no means to compare. See tidy().")
    grouping = adjusted_means(model, categories, [level], most_compared)
    if design.empty_cells and sum(mean.n for mean in grouping.means) < design.n:
        empty = design.empty_cells[0]
        cell = " and ".join(f"{variable} = {value}" for variable, value in empty.items())
        raise InputError(
            f"No row has {cell}, so some means of {name} cannot be estimated. "
            f'Ask for the cells, as in "{":".join(empty)}", or leave out the interaction.'
        )
    return grouping


def _categories(fit: Fit, name: str) -> list[str]:
    """`name` is a category, or several joined by : or * for their cells."""
    known = [predictor for predictor in fit.design.formula.predictors if levels_of(fit.design, predictor)]
    chosen = []
    for wanted in [name] if find_name(name, known) else names(parse(name)):
        matches = find_name(wanted, known)
        if not matches:
            raise InputError(f"'{wanted}' is not a category of this model. {suggestion(wanted, known)}")
        chosen.append(known[matches[0]])
    return chosen
