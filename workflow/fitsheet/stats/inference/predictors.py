"""What a model says of each predictor as a whole: its range, its test and its curve."""

from fitsheet.data.design import Design
from fitsheet.formula.terms import reads
from fitsheet.results.fit import Predictor
from fitsheet.stats.inference.anova import joint_test
from fitsheet.stats.inference.curves import describe_curve
from fitsheet.stats.inference.model import FittedModel
from fitsheet.stats.inference.points import interacting_with, observed_range, typical_point


def describe_predictors(model: FittedModel) -> list[Predictor]:
    """A record for each predictor, in the order of the formula."""
    fit = model.fit
    design = fit.design
    typical = typical_point(design)
    shown = design.shown(typical)

    predictors = []
    for name in design.formula.predictors:
        terms = [term for term in design.formula.terms if name in reads(term)]
        columns = fit.columns_of(*terms)
        predictor = _describe_values(design, name, shown[name])
        predictor.inference = joint_test(model, columns).inference
        predictor.partners = interacting_with(design, name)

        has_levels = any(variable.keys for variable in design.uses[name])
        if (
            len(columns) > 1
            and not predictor.partners
            and not has_levels
            and name not in design.absorbed_predictors
        ):
            describe_curve(fit, predictor, typical)

        interactions = [term for term in terms if len(reads(term)) > 1]
        if interactions:
            predictor.interaction = joint_test(model, fit.columns_of(*interactions))
        predictors.append(predictor)
    return predictors


def describe_source_columns(design: Design, predictors: list[Predictor]) -> list[Predictor]:
    """A record for each column that is part of a derived predictor, and is no predictor itself."""
    known = {predictor.name for predictor in predictors}
    names = [name for name in design.formula.predictors if name not in known]
    typical = design.shown(typical_point(design)) if names else {}
    return [_describe_values(design, name, typical[name]) for name in names]


def _describe_values(design: Design, name: str, typical: float | str) -> Predictor:
    predictor = Predictor(name=name, kind=design.frame.kind(name), typical=typical)
    category = design.categories(name)
    if category:
        predictor.kind = "category"
        predictor.levels = [design.frame.label(name, key) for key in category.keys]
    elif predictor.kind != "category":
        predictor.minimum, predictor.maximum = observed_range(design, name)
        if name in design.frame.timelines:
            timeline = design.frame.timelines[name]
            predictor.period, predictor.origin, predictor.zone = timeline
            predictor.has_times = ":" in timeline.label(0) or bool((design.frame.coded(name) % 1).any())
    return predictor
