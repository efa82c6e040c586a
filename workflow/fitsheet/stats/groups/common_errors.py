"""One kind of standard errors for all groups, so that their intervals can be compared."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from fitsheet.data.model_frame import ModelFrame
from fitsheet.errors import InputError
from fitsheet.results.base import CovarianceName
from fitsheet.results.groups import CommonErrors, RelatedRows
from fitsheet.stats.diagnostics.assessment import assess
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.inference.correlation import ErrorCorrelation
from fitsheet.stats.inference.model import FittedModel
from fitsheet.stats.suggestions.column_roles import NAMES_A_UNIT
from fitsheet.stats.suggestions.related_rows import find_dependence
from fitsheet.stats.suggestions.units import MOST_UNITS_PER_ROW, units_of

# Among many groups a few will look related by chance, so a guess needs this share of them.
LEAST_SHARE_FOR_A_GUESS = 0.2
# The covariances for independent rows, each supposing less than the one before.
_BY_CAUTION: list[CovarianceName] = ["classical", "quasi", "hc3", "hc2"]


def own_errors(model: FittedModel) -> CommonErrors:
    """The errors that a group would lead with by itself."""
    if model.fit.design.frame.survey:
        return CommonErrors(leading="survey")
    if model.correlation:
        return CommonErrors(leading=model.correlation.covariance_name, related=_related(model.correlation))
    return CommonErrors(leading=assess(model).leading)


def common_errors(choices: Sequence[CommonErrors]) -> CommonErrors:
    """The related rows that most groups show, if enough do, and otherwise the most cautious choice."""
    related = [choice for choice in choices if choice.related]
    votes = Counter(choice.to_json() for choice in related)
    if related:
        commonest = max(related, key=lambda choice: votes[choice.to_json()])
        if votes[commonest.to_json()] >= LEAST_SHARE_FOR_A_GUESS * len(choices):
            return commonest
    if any(choice.leading == "survey" for choice in choices):
        return CommonErrors(leading="survey")
    independent = [choice.leading for choice in choices if not choice.related]
    return CommonErrors(leading=max(independent, key=_BY_CAUTION.index, default="classical"))


def with_common_errors(fit: Fit, common: CommonErrors) -> FittedModel:
    """A group's fit, ready for inference with the common errors."""
    dependence = find_dependence(fit)
    own = dependence.correlation
    if fit.exact or fit.design.frame.survey or (own and _related(own) == common.related):
        return FittedModel(fit, dependence)
    if common.related:
        correlation = _as_in_other_groups(fit.design.frame, common.related)
        omitted = [groups for groups in dependence.omitted if groups.column not in common.related.columns]
        return FittedModel(fit, replace(dependence, correlation=correlation, omitted=omitted, set_aside=own))

    model = FittedModel(fit, replace(dependence, correlation=None, common=common.leading, set_aside=own))
    if common.leading not in model.covariances:
        raise InputError("It has too few rows for the standard errors that the other groups use.")
    return model


def shared_units(frames: Sequence[ModelFrame], common: CommonErrors) -> str | None:
    """A column of clusters or of subjects, if there is one, that has some label in more than one group."""
    is_clustered = common.related and common.related.kind == "clustered"
    clusters = common.related.columns if common.related and is_clustered else frames[0].clusters
    for name in [*clusters, *_subject_columns(max(frames, key=len))]:
        labels = pd.concat([_column(frame, name).dropna().drop_duplicates() for frame in frames])
        if labels.duplicated().any():
            return name
    return None


def _subject_columns(frame: ModelFrame) -> list[str]:
    """A panel that is split by time has each subject once in a group, where no clusters can show."""
    unused = frame.unused()
    return [
        name
        for name in sorted(unused)
        if NAMES_A_UNIT.search(name) and unused[name].nunique() > MOST_UNITS_PER_ROW * len(frame)
    ]


def _related(correlation: ErrorCorrelation) -> RelatedRows:
    columns = sorted(way.column or "" for way in correlation.ways)
    return RelatedRows(kind=correlation.kind, columns=columns, is_guess=correlation.is_guess)


def _as_in_other_groups(frame: ModelFrame, related: RelatedRows) -> ErrorCorrelation | None:
    correlation = None
    for name in reversed(related.columns):
        column = _column(frame, name)
        units = units_of(name, column, is_in_model=name in frame.data)
        is_series = related.kind == "serial"
        if units.count < 2 or (is_series and column.isna().any()):
            lack = "lacks some values of" if units.count > 1 else "has fewer than two values of"
            raise InputError(
                f"It {lack} {name}, by which the other groups’ rows are related. "
                "Set `cluster` to none if the rows are independent."
            )
        correlation = ErrorCorrelation(
            related.kind,
            name,
            units.clusters,
            reason="other_groups",
            reason_column=name if is_series else None,
            is_guess=related.is_guess,
            crossed=correlation,
        )
    return correlation


def _column(frame: ModelFrame, name: str) -> pd.Series:
    """Dates are counted from 1970 again, since each group has an origin of its own."""
    if name in frame.timelines:
        return frame.data[name] + frame.timelines[name].origin
    return frame.data[name] if name in frame.data else frame.unused()[name]
