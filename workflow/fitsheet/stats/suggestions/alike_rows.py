"""Labels whose rows are alike, where the design alone does not show that they are clusters."""

import numpy as np
from numpy.polynomial import Polynomial
from scipy import stats

from fitsheet.data.table import Floats
from fitsheet.results.thresholds import P_VALUE
from fitsheet.stats.descriptive.arrays import centred_within
from fitsheet.stats.descriptive.classical import f_test, one_way_anova
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.inference.correlation import (
    LEAST_CORRELATION,
    NOTICEABLE_DESIGN_EFFECT,
    ErrorCorrelation,
    residuals_to_compare,
)
from fitsheet.stats.suggestions.units import FEWEST_UNITS, MANY_UNITS, Units

# A number might be a measure, and a file can hold many, so it needs stronger evidence than a label does.
P_VALUE_FOR_NUMBERS = 0.001
# Rows of a unit share a predictor in large part from this intraclass correlation.
SHARED_PREDICTOR = 0.25
# Groups that explain more of the response than this only restate it.
RESTATING_SHARE = 0.98
# Ids numbered by region have a slight trend too. A measure's explains this share of its groups' means.
TREND_SHARE = 0.2
# A larger unit's mean is hardly surer than that of a unit of this size.
MOST_UNIT_WEIGHT = 5


def most_alike(fit: Fit, candidates: list[Units]) -> Units | None:
    """Of the unused labels whose rows are alike, those within which the residuals are most correlated."""
    correlations = {}
    for units in candidates:
        is_many = units.count >= MANY_UNITS and units.effective_count > FEWEST_UNITS
        if not is_many or units.is_in_model or units.is_measure or units.is_scattered or units.is_time:
            continue
        clusters = ErrorCorrelation("clustered", units.name, units.clusters)
        is_alike = _share_residuals(fit, units, clusters) or _share_a_predictor(fit, units, clusters)
        if is_alike and not _follow_the_model(fit, units) and not _restate_the_response(fit, units):
            correlations[units] = round(clusters.intraclass_correlation(fit.residuals), 9)
    return max(correlations, key=correlations.__getitem__, default=None)


def _share_residuals(fit: Fit, units: Units, clusters: ErrorCorrelation) -> bool:
    limit = P_VALUE_FOR_NUMBERS if units.may_be_measure else P_VALUE.violated
    if one_way_anova(residuals_to_compare(fit), units.clusters).p >= limit:
        return False
    is_correlated = clusters.intraclass_correlation(fit.residuals) >= LEAST_CORRELATION
    return is_correlated or clusters.design_effect_of_slopes(fit) >= NOTICEABLE_DESIGN_EFFECT


def _share_a_predictor(fit: Fit, units: Units, clusters: ErrorCorrelation) -> bool:
    """Then even a correlation too slight to test for would shrink the textbook's errors."""
    if not (units.is_named or units.is_balanced):
        return False
    design = fit.design
    numbers = [design.frame.coded(name) for name in design.formula.predictors if not design.categories(name)]
    return any(
        clusters.intraclass_correlation(values) >= SHARED_PREDICTOR
        and one_way_anova(values, units.clusters).p < P_VALUE_FOR_NUMBERS
        for values in numbers
    )


def _follow_the_model(fit: Fit, units: Units) -> bool:
    """Whether the labels are numbers along which the response has a trend, as it has along a measure."""
    return units.may_be_measure and any(_has_trend(units, values) for values in (fit.fitted, fit.residuals))


def _has_trend(units: Units, values: Floats) -> bool:
    means = np.bincount(units.clusters, values)[: units.count] / units.sizes
    weights = np.minimum(units.sizes, MOST_UNIT_WEIGHT)
    means -= weights @ means / weights.sum()
    ranks = np.cumsum(units.sizes) - units.sizes / 2
    parabola = Polynomial.fit(ranks, means, 2, w=np.sqrt(weights))(ranks)
    explained = float(weights @ parabola**2)
    unexplained = float(weights @ (means - parabola) ** 2)
    is_large = explained > TREND_SHARE * (explained + unexplained)
    return is_large and f_test(explained, 2, unexplained, units.count - 3).p < P_VALUE.violated


def _restate_the_response(fit: Fit, units: Units) -> bool:
    """Whether the groups all but give the response, or cut it into bands, as a grade does a score."""
    if units.is_named:
        return False
    # By ranks, ten bands explain 99% whatever the shape of the response.
    is_labelled = units.codes >= 0
    ranks = stats.rankdata(fit.design.y[is_labelled])
    return bool(
        np.var(centred_within(ranks, units.codes[is_labelled])) < (1 - RESTATING_SHARE) * np.var(ranks)
    )
