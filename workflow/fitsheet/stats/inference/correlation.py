"""How the rows' errors are correlated, and what that does to a variance or a test."""

from dataclasses import dataclass, field
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from scipy import special, stats

from fitsheet.data.model_frame import ModelFrame
from fitsheet.data.table import Floats
from fitsheet.results.base import CovarianceName, FTest
from fitsheet.results.diagnostics import ErrorReason, OmittedGroups
from fitsheet.stats.descriptive.arrays import Codes, lag_one
from fitsheet.stats.descriptive.classical import one_way_anova
from fitsheet.stats.estimation.absorbed import AbsorbedFit
from fitsheet.stats.estimation.fit import Fit, once_per_fit
from fitsheet.stats.inference.absorbed import clustered_score_p, fixest_clustered, fixest_two_way
from fitsheet.stats.inference.added_terms import Directions, added_terms_test, residuals_after_adding
from fitsheet.stats.inference.clustered import block_jackknife, cluster_robust
from fitsheet.stats.inference.combined import two_way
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
    # Why the rows are taken to be related, and the column that the reason rests on.
    reason: ErrorReason = "declared"
    reason_column: str | None = None
    is_guess: bool = False
    # A second set of clusters, which crosses these.
    crossed: "ErrorCorrelation | None" = None
    # Building a sandwich takes a pass over the rows, so each fit's is kept.
    _sandwiches: WeakKeyDictionary[Fit, Covariance] = field(default_factory=WeakKeyDictionary, init=False)

    @property
    def unit_count(self) -> int:
        """The number of clusters, or of different times."""
        return int(self.units.max()) + 1

    @property
    def ways(self) -> list["ErrorCorrelation"]:
        """These clusters, and any that cross them."""
        return [self, self.crossed] if self.crossed else [self]

    @property
    def covariance_name(self) -> CovarianceName:
        """The name of the covariance that allows for it."""
        return "two_way" if self.crossed else self.kind

    def covariance(self, fit: Fit) -> Covariance:
        """The covariance of the coefficients that allows for it."""
        if self.kind == "serial":
            return block_jackknife(fit, self.units, self.design_effect_of_mean(fit))
        if not self.crossed:
            return self.cluster_robust(fit)
        if isinstance(fit, AbsorbedFit):
            return fixest_two_way(fit, self.units, self.crossed.units, self.cells_with(self.crossed))
        cells = _one_way(fit, self.cells_with(self.crossed))
        return two_way(self.cluster_robust(fit), self.crossed.cluster_robust(fit), cells)

    def cluster_robust(self, fit: Fit) -> Covariance:
        """The covariance for these clusters alone."""
        if fit not in self._sandwiches:
            self._sandwiches[fit] = _one_way(fit, self.units)
        return self._sandwiches[fit]

    def cells_with(self, other: "ErrorCorrelation") -> Codes:
        """Each row's combination of its two units."""
        return pd.factorize(self.units * other.unit_count + other.units)[0]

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
        return max((way._discounted(test, fit, directions) for way in self.ways), key=lambda cut: cut.p)

    def _discounted(self, test: FTest, fit: Fit, directions: Directions) -> FTest:
        if fit.design.absorbed:  # The effects hide the correlation that a design effect is worked out from.
            return test.model_copy(update={"p": max(test.p, clustered_score_p(fit, directions, self.units))})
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

    # The clusters or the series that the intervals allow for.
    correlation: ErrorCorrelation | None = None
    omitted: list[OmittedGroups] = field(default_factory=list)
    # For one group of several: the covariance for independent rows that all lead with, and a guess of its own
    # that gave way to theirs.
    common: CovarianceName | None = None
    set_aside: ErrorCorrelation | None = None


def _one_way(fit: Fit, clusters: Codes) -> Covariance:
    return fixest_clustered(fit, clusters) if isinstance(fit, AbsorbedFit) else cluster_robust(fit, clusters)


def declared_clusters(frame: ModelFrame) -> ErrorCorrelation | None:
    """The clusters that `cluster` names or that the formula absorbs, if there are any."""
    reason: ErrorReason = "declared" if frame.is_cluster_declared else "absorbed"
    clusters = None
    for column in reversed(frame.clusters):
        units = pd.factorize(frame.coded(column))[0]
        clusters = ErrorCorrelation("clustered", column, units, reason, crossed=clusters)
    return clusters


@once_per_fit
def residuals_to_compare(fit: Fit) -> Floats:
    """Residuals whose means can be compared between groups, without one row outweighing its group."""
    if fit.family.is_linear:
        # Rounding keeps residuals tied that differ only by the order in which the rows were summed.
        return stats.rankdata(np.round(fit.residuals / fit.sigma, 8))
    return fit.response_residuals if fit.is_binary else fit.residuals
