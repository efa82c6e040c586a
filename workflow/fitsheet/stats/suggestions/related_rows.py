"""Deciding how the rows are related: as declared, or as the design of the data suggests."""

from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.inference.correlation import Dependence, declared_clusters
from fitsheet.stats.inference.model import FittedModel
from fitsheet.stats.prediction.bounds import has_two_values
from fitsheet.stats.suggestions.clusters import guess_clusters
from fitsheet.stats.suggestions.omitted_groups import omitted_groups
from fitsheet.stats.suggestions.series import find_series


def with_dependence(fit: Fit) -> FittedModel:
    """A fit that is ready for inference, once it is decided how its rows are related."""
    return FittedModel(fit, find_dependence(fit))


def find_dependence(fit: Fit) -> Dependence:
    """The declared clusters, or else those that the other columns suggest, or else a series in time."""
    frame = fit.design.frame
    if fit.exact or not fit.df or frame.survey:  # A survey's covariance allows for its clusters itself.
        return Dependence()
    if frame.cluster:
        return Dependence(declared_clusters(frame))
    # A row that tallies many cases of one outcome has a residual that tells nothing.
    is_tally = fit.family.is_probability and frame.weights is not None and has_two_values(fit.design)
    if is_tally or fit.is_fully_separated:
        return Dependence()
    unused = frame.unused()
    clusters = guess_clusters(fit, unused) if frame.others is not None else None
    correlation = clusters or find_series(fit, unused)
    taken = [way.column for way in correlation.ways] if correlation else []
    return Dependence(correlation, omitted_groups(fit, unused.drop(columns=taken, errors="ignore")))
