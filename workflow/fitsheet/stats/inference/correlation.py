"""How the rows' errors are correlated, and what that does to a variance or a test."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy import special

from fitsheet.data.table import Floats
from fitsheet.results.base import FTest
from fitsheet.results.diagnostics import OmittedGroups
from fitsheet.stats.descriptive.arrays import Codes, lag_one
from fitsheet.stats.descriptive.classical import one_way_anova
from fitsheet.stats.estimation.absorbed import AbsorbedFit
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.inference.absorbed import fixest_clustered
from fitsheet.stats.inference.added_terms import Directions, added_terms_test, residuals_after_adding
from fitsheet.stats.inference.clustered import block_jackknife, cluster_robust
from fitsheet.stats.inference.covariance import Covariance

# How much a correlation must inflate a variance to count at all, and to count on weak grounds.
NOTICEABLE_DESIGN_EFFECT = 1.2
HARMFUL_DESIGN_EFFECT = 1.5
# A smaller correlation does not count, however clear it is.
LEAST_CORRELATION = 0.1
MOST_SLOPES_AVERAGED = 10
# The design effect of a series grows without limit as its autocorrelation nears 1.
HIGHEST_AUTOCORRELATION = 0.98
# A line and its square and cube use up four degrees of freedom.
CURVE_COEFFICIENTS = 4
FEWEST_CURVE_DF = 3


@dataclass(frozen=True, eq=False)
class ErrorCorrelation:
    """One way for rows to be related: by sharing a unit, or in a series by lying in neighbouring units."""

    kind: Literal["clustered", "serial"]
    # The column that gives the units. None stands for the order of the file.
    column: str | None
    # Each row's cluster, or the rank of its time.
    units: Codes
    # The evidence that the errors are correlated.
    p: float = 1
    # Whether the intervals must allow for it. Otherwise it is only a sign.
    is_allowed_for: bool = True

    @property
    def unit_count(self) -> int:
        """The number of clusters, or of different times."""
        return int(self.units.max()) + 1

    def covariance(self, fit: Fit) -> Covariance:
        """The covariance of the coefficients that allows for it."""
        if isinstance(fit, AbsorbedFit):
            return fixest_clustered(fit, self.units)
        if self.kind == "clustered":
            return cluster_robust(fit, self.units)
        return block_jackknife(fit, self.units, self.design_effect_of_mean(fit))

    def intraclass_correlation(self, values: Floats) -> float:
        """The correlation between rows of one unit, by the analysis of variance."""
        sizes = np.bincount(self.units)
        n = len(values)
        if len(sizes) >= n:
            return 1.0
        f = one_way_anova(values, self.units).statistic
        typical_size = (n - sizes @ sizes / n) / (len(sizes) - 1)
        return (f - 1) / (f - 1 + typical_size)

    def autocorrelation(self, values: Floats) -> float:
        """The correlation between neighbouring units. Clusters have no order, and so have none."""
        if self.kind == "clustered":
            return 0
        totals = np.bincount(self.units, values - values.mean())
        return lag_one(totals / np.sqrt(np.bincount(self.units)))

    def design_effect(self, directions: Directions, residuals: Floats) -> float:
        """The factor by which it multiplies the variance of a weighted sum of the rows, on average."""
        within = np.clip(self.intraclass_correlation(residuals), 0, 1)
        between = np.clip(self.autocorrelation(residuals), 0, HIGHEST_AUTOCORRELATION)
        factors = []
        for direction in directions:
            totals = np.bincount(self.units, direction) / np.linalg.norm(direction)
            carried = between * lag_one(totals)
            factors.append(1 - within + within * (totals @ totals) * (1 + carried) / (1 - carried))
        return float(np.mean(factors))

    def design_effect_of_mean(self, fit: Fit) -> float:
        """The factor by which it multiplies the variance of the mean residual."""
        return self.design_effect([np.ones(fit.n)], fit.residuals)

    def design_effect_of_slopes(self, fit: Fit) -> float:
        """The factor by which it multiplies the variance of the first few slopes, or of a lone intercept."""
        columns = (fit.slope_columns or fit.intercept_columns)[:MOST_SLOPES_AVERAGED]
        row_weights = [
            fit.design.matrix @ (fit.inverse @ fit.inverse[column]) * fit.root_weights for column in columns
        ]
        return self.design_effect(row_weights, fit.residuals)

    def added_terms_test(self, fit: Fit, directions: Directions) -> FTest | None:
        """The F test for adding some directions, with its evidence cut to what related rows can give."""
        test = added_terms_test(fit, directions)
        if test is None:
            return None
        effect = max(1, self.design_effect(directions, residuals_after_adding(fit.residuals, directions)))
        if self.kind == "clustered" and effect > NOTICEABLE_DESIGN_EFFECT:
            effective_n = self.unit_count
        else:
            effective_n = round(fit.n / effect)
        df2 = min(test.df2, max(FEWEST_CURVE_DF, effective_n - CURVE_COEFFICIENTS))
        return test.model_copy(update={"p": special.fdtrc(test.df1, df2, test.statistic / effect)})


@dataclass(frozen=True)
class Dependence:
    """What is known of how the rows are related. By default they are independent."""

    # The strongest sign of clusters or of a series, whether or not the intervals allow for it.
    correlation: ErrorCorrelation | None = None
    omitted: list[OmittedGroups] = field(default_factory=list)
