"""The rows and columns of R's analysis of deviance."""

from collections.abc import Sequence

from fitsheet.describe import r_numbers as r
from fitsheet.describe.printouts.lines import Grid, anova_column
from fitsheet.errors import InputError
from fitsheet.hand.generalised import DevianceRow, Fitted, deviance_rows
from fitsheet.results.comparison import NestedTest
from fitsheet.results.fit import FitResult


def sequential_deviances(fit: FitResult) -> list[DevianceRow]:
    """Return the rows of a model's analysis of deviance: that of no term, and then one for each in turn."""
    require_counts(fit)
    if not has_deviance_tests(fit):
        raise InputError('This model is too large to fit again for each term. Use table("sequential").')
    models = [Fitted(fit.n - fit.intercept, fit.fit.null_deviance or 0)]
    for row in fit.anova_sequential[:-1]:
        before = models[-1]
        models.append(Fitted(before.df - row.df, before.deviance - (row.deviance or 0), row.p))
    return deviance_rows(models)


def nested_deviances(tests: Sequence[NestedTest]) -> list[DevianceRow]:
    """Return the same for models that each have a likelihood-ratio test against the one before."""
    models: list[Fitted] = []
    for test in tests:
        assert test.deviances and test.df and test.df_residual is not None
        smaller, larger = test.deviances
        if not models:
            models.append(Fitted(test.df_residual + test.df, smaller))
        models.append(Fitted(test.df_residual, larger, test.p))
    return deviance_rows(models)


def require_counts(fit: FitResult) -> None:
    """Refuse a logistic or Poisson model whose drops in deviance are not chi-squared."""
    if fit.has_estimated_dispersion:
        raise InputError(
            "This response counts no events, so its deviance has no chi-squared test. Give whole counts, or "
            'the trials as `weights`. Otherwise use table("sequential"), which allows for the dispersion.'
        )


def has_deviance_tests(fit: FitResult) -> bool:
    """Whether each of a model's terms has a chi-squared test of its drop in deviance."""
    return not fit.has_estimated_dispersion and all(row.deviance is not None for row in fit.anova_sequential)


def add_residual_deviances(grid: Grid, rows: Sequence[DevianceRow]) -> None:
    """Add the columns of what each model leaves over."""
    grid.add("Resid. Df", [row.residual_df for row in rows], lambda values: r.column(values, 5))
    grid.add("Resid. Dev", [row.residual_deviance for row in rows], anova_column)


def add_drops(grid: Grid, rows: Sequence[DevianceRow]) -> None:
    """Add the columns of what each model gains on the one before."""
    grid.add("Df", [row.df for row in rows], anova_column)
    grid.add("Deviance", [row.deviance for row in rows], anova_column)


def add_chi_squared_tests(grid: Grid, rows: Sequence[DevianceRow]) -> None:
    """Add the column of p-values."""
    grid.add("Pr(>Chi)", [row.p for row in rows], lambda values: r.p_values(values, 4))
