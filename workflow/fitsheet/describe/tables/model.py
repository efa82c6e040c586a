"""The kinds of table that a model has, and which version of each its family takes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from fitsheet.describe.estimates import type2_rows
from fitsheet.describe.naming import Naming
from fitsheet.describe.tables import (
    ResultTable,
    anova,
    checks,
    coefficients,
    data,
    effects,
    goodness,
    groups,
    predictions,
    report,
)
from fitsheet.errors import InputError
from fitsheet.families import TableSetName
from fitsheet.results.base import CovarianceName
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.fit import AnovaRow


class TableSet(NamedTuple):
    """The tables that differ between families. A family's record names its set."""

    coefficients: Callable[[Naming, Diagnostics, CovarianceName], ResultTable]
    effects: Callable[[Naming, CovarianceName], ResultTable]
    fit: Callable[[Naming], ResultTable]
    # Its last argument is a caption, with braces for "variance" or "deviance".
    anova: Callable[[Naming, CovarianceName, Sequence[AnovaRow], str], ResultTable]
    predictions: Callable[[Naming, Diagnostics], ResultTable]


TABLE_SETS: dict[TableSetName, TableSet] = {
    "linear": TableSet(
        coefficients=coefficients.with_intervals,
        effects=effects.differences,
        fit=goodness.of_least_squares,
        anova=anova.analysis_of_variance,
        predictions=predictions.of_linear_model,
    ),
    "generalised": TableSet(
        coefficients=coefficients.with_ratios,
        effects=effects.differences_and_ratios,
        fit=goodness.of_likelihood,
        anova=anova.analysis_of_deviance,
        predictions=predictions.of_generalised_model,
    ),
}


class ModelTables:
    """Each public method is a kind of table that templates can ask for."""

    def __init__(self, naming: Naming, diagnostics: Diagnostics) -> None:
        self._naming = naming
        self._fit = naming.fit
        self._diagnostics = diagnostics
        self._leading = diagnostics.leading
        self._set = TABLE_SETS[naming.family.table_set]

    def main(self) -> ResultTable:
        """The leading effects and then the controls, in the measure of the finding."""
        return report.main_table(self._naming, self._diagnostics)

    def estimates(self) -> ResultTable:
        """The coefficients as a report gives them: with one kind of interval, and a mark each."""
        return report.coefficient_table(self._naming, self._diagnostics)

    def coefficients(self) -> ResultTable:
        """The coefficients, with the standard errors that the report leads with."""
        return self._set.coefficients(self._naming, self._diagnostics, self._leading)

    def classical(self) -> ResultTable:
        """The coefficients, with classical standard errors."""
        return self._set.coefficients(self._naming, self._diagnostics, "classical")

    def robust(self) -> ResultTable:
        """The coefficients, with HC3 standard errors."""
        if "hc3" not in self._fit.coefficients[0].inference:
            raise InputError('Robust errors are undefined for this model. Use table("coefficients").')
        return self._set.coefficients(self._naming, self._diagnostics, "hc3")

    def effects(self) -> ResultTable:
        """The differences in the response that go with each predictor."""
        return self._set.effects(self._naming, self._leading)

    def fit(self) -> ResultTable:
        """The measures of the whole fit."""
        return self._set.fit(self._naming)

    def residuals(self) -> ResultTable:
        """The five-number summary of the residuals."""
        return goodness.residuals(self._naming, self._diagnostics)

    def anova(self) -> ResultTable:
        """The test of all the terms together."""
        caption = (
            "Analysis of {}." if self._fit.intercept or self._fit.absorbed else "Analysis of {}, uncentred."
        )
        return self._anova(self._fit.anova, caption)

    def sequential(self) -> ResultTable:
        """The Type I test of each term."""
        caption = "Sequential analysis of {}: each term after those above it."
        return self._anova(self._fit.anova_sequential, caption)

    def type2(self) -> ResultTable:
        """The Type II test of each term."""
        caption = "Type II analysis of {}: each term after all others that do not contain it."
        return self._anova(type2_rows(self._fit), caption)

    def _anova(self, rows: Sequence[AnovaRow], caption: str) -> ResultTable:
        if self._fit.sampling_weights:
            raise InputError('Under `sampling_weights`, sums of squares give no tests. Use table("tests").')
        if self._fit.absorbed:
            caption += " It is of what the absorbed effects leave."
        return self._set.anova(self._naming, self._leading, rows, caption)

    def tests(self) -> ResultTable:
        """The p-value of each term, allowing for related rows if there are any."""
        return anova.term_tests(self._naming, self._leading)

    def vif(self) -> ResultTable:
        """The variance inflation factors."""
        return checks.variance_inflation(self._naming)

    def assumptions(self) -> ResultTable:
        """The verdict of every check."""
        return checks.assumptions(self._naming, self._diagnostics.verdicts)

    def conditions(self) -> ResultTable:
        """The verdicts on the conditions that a course names, which do not include influence."""
        verdicts = dict(self._diagnostics.verdicts)
        del verdicts["influence"]
        return checks.assumptions(self._naming, verdicts)

    def trust(self) -> ResultTable:
        """Which results can be relied on."""
        return checks.what_to_trust(self._naming, self._diagnostics)

    def unusual(self) -> ResultTable:
        """The outlying and influential rows."""
        return checks.unusual_rows(self._naming, self._diagnostics)

    def predictions(self) -> ResultTable:
        """The predictions at the model's points."""
        if self._fit.absorbed:
            return predictions.at_absorbed_levels(self._naming)
        return self._set.predictions(self._naming, self._diagnostics)

    def inverse(self) -> ResultTable:
        """The values of the predictor that go with given responses."""
        return predictions.inverse(self._naming, self._diagnostics)

    def means(self) -> ResultTable:
        """The adjusted mean of each group."""
        return groups.means(self._naming, self._leading)

    def pairs(self) -> ResultTable:
        """Tukey's comparisons of the groups."""
        return groups.pairs(self._naming, self._leading)

    def effect_pairs(self) -> ResultTable:
        """Tukey's comparisons of the effect's own groups."""
        chosen = groups.groupings_of_the_effect(self._naming)
        if not chosen:
            raise InputError('The effect is no category of three to six groups. Use table("pairs").')
        return groups.pairs(self._naming, self._leading, chosen)

    def calibration(self) -> ResultTable:
        """The fitted and observed averages, by tenth of the fitted values."""
        return checks.calibration(self._naming, self._diagnostics)

    def adaptive(self) -> ResultTable:
        """The coverage of the adaptive and the textbook prediction intervals."""
        return checks.coverage_of_both(self._naming, self._diagnostics)

    def coverage(self) -> ResultTable:
        """The coverage of the textbook prediction band."""
        return checks.coverage_of_band(self._diagnostics)

    def data(self) -> ResultTable:
        """The rows that were fitted."""
        return data.rows(self._naming)

    def variables(self) -> ResultTable:
        """The meaning and type of each column."""
        return data.variables(self._naming, self._fit.columns)
