"""A fit together with how its rows are related, which is all that inference needs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fitsheet.results.base import CovarianceName
from fitsheet.results.thresholds import FEW_ROWS
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.estimation.generalised import GlmFit
from fitsheet.stats.inference.combined import no_narrower_than
from fitsheet.stats.inference.correlation import Dependence, ErrorCorrelation
from fitsheet.stats.inference.covariance import (
    Covariances,
    independent_covariances,
    largest_error_ratio,
)
from fitsheet.stats.inference.imbalance import Imbalance, find_imbalance
from fitsheet.stats.inference.robust import hc2
from fitsheet.stats.inference.survey import design_based

# The one-sided 5% point of the normal distribution.
NORMAL_5_PERCENT = 1.645
# Robust errors lead over scaled ones if any is this many times as large.
ROBUST_OVER_SCALED = 1.2


@dataclass(frozen=True, eq=False)
class FittedModel:
    """A fit, the dependence that was declared or found for it, and the covariances that follow from both."""

    fit: Fit
    dependence: Dependence

    @property
    def correlation(self) -> ErrorCorrelation | None:
        """The correlation between rows that the intervals allow for, if there is one."""
        return self.dependence.correlation

    @cached_property
    def imbalance(self) -> Imbalance | None:
        """What in the design calls for robust errors, if anything does."""
        return find_imbalance(self.fit)

    @cached_property
    def covariances(self) -> Covariances:
        """Every covariance that is defined for the model. An exact fit has none."""
        if self.fit.exact:
            return {}
        survey = self.fit.design.frame.survey
        if survey:
            # No other covariance holds under sampling weights, so this one also stands in for the classical.
            return dict.fromkeys(("classical", "survey"), design_based(self.fit, survey))
        covariances = dict(self.if_independent)
        if self.correlation:
            related = self.correlation.covariance(self.fit)
            if self.floors:
                related = no_narrower_than(related, [covariances[name] for name in self.floors])
            covariances[self.correlation.covariance_name] = related
        common = self.dependence.common
        if common and common != "classical" and common in covariances and self._has_known_variance:
            # Errors that are estimated only for the sake of other groups must not narrow an interval.
            covariances[common] = no_narrower_than(covariances[common], [covariances["classical"]])
        return covariances

    @property
    def _has_known_variance(self) -> bool:
        return isinstance(self.fit, GlmFit) and choose_glm_covariance(self, self.fit) == "classical"

    @cached_property
    def if_independent(self) -> Covariances:
        """The covariances for independent rows. A student's data keep to those that courses teach."""
        covariances = independent_covariances(self.fit)
        if "hc3" in covariances and not self.fit.design.frame.is_drawn:
            covariances["hc2"] = hc2(self.fit)
        return covariances

    def leading_covariance(self, headline: CovarianceName) -> CovarianceName:
        """The covariance to report, given the one that a test of the spread alone calls for."""
        if self.correlation:
            return self.correlation.covariance_name
        return self.dependence.common or self.leading_if_independent(headline)

    def leading_if_independent(self, headline: CovarianceName) -> CovarianceName:
        """The covariance that the fit's own rows call for, if they are independent."""
        # The variance of a yes or no, or of a Poisson count, follows from its mean, whatever the design.
        variance_is_known = headline == "classical" and not self.fit.family.is_linear
        if variance_is_known or "hc2" not in self.if_independent:
            return headline
        return "hc2" if headline == "hc3" or self.imbalance else headline

    @cached_property
    def floors(self) -> list[CovarianceName]:
        """Where related rows are a guess, the covariances that could have led without it."""
        if not (self.correlation and self.correlation.is_guess):
            return []
        # A linear model's spread is tested later, so both outcomes are provided for.
        headlines: list[CovarianceName] = ["classical", "hc3"]
        if isinstance(self.fit, GlmFit):
            headlines = [choose_glm_covariance(self, self.fit)]
        return sorted({self.leading_if_independent(headline) for headline in headlines})


def choose_glm_covariance(model: FittedModel, fit: GlmFit) -> CovarianceName:
    """The covariance that the residuals of a generalised linear model call for, if its rows are independent.

    Scaled errors suit a variance that is a multiple of the distribution's. Robust ones lead where it is not.
    """
    if fit.variance_factor == 1:
        return "classical"
    if fit.df < FEW_ROWS:
        return "quasi"
    sizes = np.abs(fit.residuals)
    weights = fit.root_weights - fit.root_weights.mean()
    spread_grows = sizes @ weights > NORMAL_5_PERCENT * sizes.std() * np.linalg.norm(weights)
    if spread_grows or largest_error_ratio(model.if_independent, over="quasi") > ROBUST_OVER_SCALED:
        return "hc3"
    return "quasi"
