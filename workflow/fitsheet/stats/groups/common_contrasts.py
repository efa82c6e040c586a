"""The same comparisons in every group. Left alone, each would choose its own steps, values and levels."""

from collections.abc import Sequence

from fitsheet.data.design import Design
from fitsheet.results.base import Point
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.fit import FitResult, LeadingEffect
from fitsheet.results.groups import CommonChange, CommonContrast, GroupEstimate
from fitsheet.stats.inference.changes import jump_in, plain_changes
from fitsheet.stats.inference.derived import with_derived_columns
from fitsheet.stats.inference.effects import EffectEstimator
from fitsheet.stats.inference.leading import Question, effect_tests
from fitsheet.stats.inference.marginal import Change
from fitsheet.stats.inference.model import FittedModel
from fitsheet.stats.inference.points import groups_of, observed_range

# With more, the overview has only the test of the effect in each group.
MOST_CONTRASTS = 12


def contrasts_of(model: FittedModel) -> list[CommonContrast]:
    """The comparisons that one group's report leads with, for the other groups to follow."""
    derived = with_derived_columns(model)
    estimator = EffectEstimator(derived, [])
    design = estimator.design
    if not design.formula.terms:
        return [CommonContrast(changes=[])]
    contrasts = [
        CommonContrast(changes=[_from_1970(design, change) for change in changes], is_averaged=is_averaged)
        for test in effect_tests(derived)
        for changes, is_averaged in Question(estimator, test.predictors, _terms(model)).comparisons()
    ]
    return contrasts if len(contrasts) <= MOST_CONTRASTS else []


def steps_of(model: FittedModel) -> dict[str, float]:
    """The size of the step that a group's report gives each numeric predictor's effect for."""
    design = with_derived_columns(model).fit.design
    return {
        name: float(f"{float(change.end) - float(change.start):.6g}")
        for name in design.formula.predictors
        for change in plain_changes(design, name)
        if change.kind == "step"
    }


def estimate_in_group(
    model: FittedModel, contrasts: Sequence[CommonContrast], summary: FitResult, diagnostics: Diagnostics
) -> list[GroupEstimate | None]:
    """Estimate each contrast, or give None for one that would reach beyond this group's rows."""
    estimator = EffectEstimator(with_derived_columns(model), [summary.level])
    estimates = []
    for contrast in contrasts:
        changes = [_in_group(estimator.design, change) for change in contrast.changes]
        known = [change for change in changes if change]
        question = Question(estimator, [change.predictor for change in known], _terms(model))
        effect = question.estimate(known, contrast.is_averaged) if all(changes) else None
        estimates.append(_marked(effect, summary, diagnostics) if effect else None)
    return estimates


def _marked(effect: LeadingEffect, summary: FitResult, diagnostics: Diagnostics) -> GroupEstimate:
    """The report's first estimate has a mark of its own, and any other has that of its coefficients."""
    is_first = (
        bool(summary.leading_effects) and summary.leading_effects[0].contrast.keys() == effect.contrast.keys()
    )
    trust = (None if is_first else diagnostics.lowest_mark(effect.contrast)) or diagnostics.trust["effect"]
    is_separated = summary.separation is not None and not effect.contrast.keys().isdisjoint(
        summary.separation.terms
    )
    return GroupEstimate(effect=effect, trust=trust, is_unlimited=is_separated)


def _terms(model: FittedModel) -> list[str]:
    return [regressor.name for regressor in model.fit.design.regressors]


def _from_1970(design: Design, change: Change) -> CommonChange:
    name = change.predictor
    start, end = (_shifted(design, {name: value}, 1)[name] for value in (change.start, change.end))
    context = _shifted(design, change.context, 1)
    return CommonChange(predictor=name, context=context, kind=change.kind, start=start, end=end)


def _in_group(design: Design, change: CommonChange) -> Change | None:
    name = change.predictor
    context = _shifted(design, change.context, -1)
    if not _is_observed(design, context):
        return None
    # A step, a percentage or a jump is the same wherever it starts, so it starts at the group's own values.
    own = jump_in(design, name) if change.kind == "jump" else plain_changes(design, name)
    if change.kind in ("step", "percent", "jump") and own and own[0].kind == change.kind:
        return own[0]._replace(context=context)
    start, end = (_shifted(design, {name: value}, -1) for value in (change.start, change.end))
    if not (_is_observed(design, start) and _is_observed(design, end)):
        return None
    return Change(name, context, change.kind, start[name], end[name])


def _shifted(design: Design, point: Point, direction: int) -> Point:
    """A point with the origin of each of its dates added, or with a direction of -1 taken away."""
    timelines = design.frame.timelines
    return {
        name: float(value) + direction * timelines[name].origin if name in timelines else value
        for name, value in point.items()
    }


def _is_observed(design: Design, point: Point) -> bool:
    """Whether the rows have each of a point's levels, and numbers on both sides of each of its numbers."""
    for name, value in point.items():
        if isinstance(value, str) or design.categories(name):
            if value not in groups_of(design, name):
                return False
        else:
            lowest, highest = observed_range(design, name)
            if not lowest <= value <= highest:
                return False
    return True
