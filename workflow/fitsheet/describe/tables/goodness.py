"""The tables that summarise a whole fit and its residuals."""

from fitsheet import formatting as fmt
from fitsheet.describe.naming import Naming
from fitsheet.describe.tables import ABSENT, ResultTable, number_or_absent
from fitsheet.errors import InputError
from fitsheet.results.diagnostics import Diagnostics


def of_least_squares(naming: Naming) -> ResultTable:
    """Tabulate the residual standard deviation, R² and the information criteria of a linear model."""
    fit = naming.fit
    goodness = fit.fit
    sigma = "Residual SD at weight 1" if fit.weights else "Residual SD"
    r_squared = "R²" if fit.intercept or fit.absorbed else "uncentred R²"
    measures = {
        "Rows": f"{fit.n:,}",
        "Residual df": f"{fit.df_residual:,}",
        sigma: fmt.number(0 if fit.exact else goodness.sigma),
        fmt.sentence_case(r_squared): fmt.number(goodness.r_squared, 4),
        f"Adjusted {r_squared}": fmt.number(goodness.adj_r_squared, 4),
        "Within R²": number_or_absent(goodness.within_r_squared, 4),
        "r": number_or_absent(goodness.r, 4),
        "AIC": number_or_absent(goodness.aic, 1),
        "BIC": number_or_absent(goodness.bic, 1),
        "PRESS": ABSENT if fit.exact or goodness.press is None else fmt.compact(goodness.press),
    }
    caveat = "AIC and BIC compare only models of the same rows with the response on the same scale."
    return _one_row(measures, note="" if goodness.aic is None else caveat)


def of_likelihood(naming: Naming) -> ResultTable:
    """Tabulate the deviances and the information criteria of a generalised linear model."""
    fit = naming.fit
    goodness = fit.fit

    def in_units_of_dispersion(value: float | None, decimals: int) -> str:
        """An estimated dispersion may be of any size, so fixed decimals would not do."""
        return number_or_absent(
            value, decimals if naming.family.has_fixed_dispersion else fmt.decimals_for(value)
        )

    measures = {
        "Rows": fmt.number(fit.n, 0),
        "Residual df": fmt.number(fit.df_residual, 0),
        "Null deviance": in_units_of_dispersion(goodness.null_deviance, 1),
        "Deviance": in_units_of_dispersion(goodness.deviance, 1),
        "Dispersion": in_units_of_dispersion(goodness.dispersion, 2),
        "AUC": number_or_absent(goodness.auc, 3),
        "AIC": number_or_absent(goodness.aic, 1),
        "BIC": number_or_absent(goodness.bic, 1),
    }
    return _one_row(measures, note="")


def _one_row(measures: dict[str, str], note: str) -> ResultTable:
    shown = {title: text for title, text in measures.items() if text != ABSENT}
    return ResultTable(list(shown), [list(shown.values())], "Summary of the fit.", note)


def residuals(naming: Naming, diagnostics: Diagnostics) -> ResultTable:
    """Tabulate the five-number summary of the residuals."""
    summary = diagnostics.residuals
    if not summary:
        raise InputError("The fit is exact, so there are no residuals. Remove this table.")
    decimals = fmt.decimals_for(naming.fit.fit.sigma, 4)
    values = (summary.min, summary.q1, summary.median, summary.q3, summary.max)
    return ResultTable(
        ["Minimum", "Lower quartile", "Median", "Upper quartile", "Maximum"],
        [[fmt.number(value, decimals) for value in values]],
        f"The {naming.family.residuals_name}.",
    )
