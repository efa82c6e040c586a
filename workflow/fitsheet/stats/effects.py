"""What each predictor goes with, as differences between predictions. This serves every model shape alike."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal

import numpy as np

from fitsheet.data.design import Design
from fitsheet.data.table import Floats
from fitsheet.formula.expression import Name, names
from fitsheet.formula.terms import LOGS, Term, unscale
from fitsheet.results.base import ByLevel, Interval, Point
from fitsheet.results.fit import Effect, Estimate, Predictor
from fitsheet.stats.anova import columns_of, extra_sum_of_squares, regression_sum_of_squares
from fitsheet.stats.inference import defined, estimates, joint_test
from fitsheet.stats.least_squares import Fit
from fitsheet.stats.predict import encode, is_remote, listed_values, observed_quantiles, typical_point
from fitsheet.stats.scales import LOG_OF_BASE, invert, invert_inference, is_attainable

Change = Literal["step", "percent", "span", "level", "widest"]
MOST_CONTEXTS = 6


def _reads(term: Term) -> set[str]:
    return {name for variable in term for name in names(variable)}


def describe_predictors(fit: Fit) -> list[Predictor]:
    design, described = fit.design, []
    typical = design.shown(typical_point(design))
    total = regression_sum_of_squares(fit) + fit.sse
    for name in design.formula.predictors:
        terms = {term for term in design.formula.terms if name in _reads(term)}
        own, kind = columns_of(fit, terms.__contains__), design.frame.kind(name)
        predictor = Predictor(name=name, kind=kind, typical=typical[name], **dict(joint_test(fit, own)))
        if category := design.categories(name):
            predictor.kind, predictor.levels = "category", list(category.levels)
        elif kind != "category":
            predictor.minimum, predictor.maximum = _range(design, name)
            predictor.origin = design.frame.origins.get(name)
        explained = extra_sum_of_squares(fit, own, [index for index in range(fit.p) if index not in own])
        predictor.importance = explained / total if total else 0
        predictor.partners = partners(design, name)
        if interactions := {term for term in terms if len(_reads(term)) > 1}:
            predictor.interaction = joint_test(fit, columns_of(fit, interactions.__contains__))
        described.append(predictor)
    return described


def _range(design: Design, name: str) -> tuple[float, float]:
    values = design.frame.coded(name)
    return float(values.min()), float(values.max())


def partners(design: Design, name: str) -> list[str]:
    """The predictors that share a term with this one, categories first."""
    shared = {other for term in design.formula.terms if name in _reads(term) for other in _reads(term)}
    others = [other for other in design.formula.predictors if other in shared and other != name]
    return sorted(others, key=lambda other: not design.categories(other))


def effects(fit: Fit, levels: Sequence[float]) -> list[Effect]:
    design, found = fit.design, []
    typical = typical_point(design)
    for name in design.formula.predictors:
        for context in _contexts(design, name, typical):
            changes = [*_changes(design, name), *([] if context else _widest_gap(fit, name, typical))]
            points = [typical | context | {name: value} for _, *values in changes for value in values]
            rows = encode(design, points).reshape(-1, 2, fit.p)
            for (change, start, end), pair in zip(changes, rows, strict=True):
                if not _is_supported(fit, pair, compares_groups=change == "level" and bool(context)):
                    continue
                [difference] = estimates(fit, np.diff(pair, axis=0), levels)
                before, after = invert(fit, pair @ fit.coefficients)
                found.append(
                    Effect(
                        **dict(difference),
                        predictor=name,
                        change=change,
                        start=start if change == "step" else design.shown({name: start})[name],
                        end=end if change == "step" else design.shown({name: end})[name],
                        context=design.shown(context),
                        before=defined(before),
                        after=defined(after),
                        relative=_relative(fit, difference) if design.scale in LOG_OF_BASE else None,
                    )
                )
    return found


def _is_supported(fit: Fit, rows: Floats, compares_groups: bool) -> bool:
    """Groups whose lines differ can be compared only where both have data."""
    if not np.isfinite(rows).all() or not is_attainable(fit, rows @ fit.coefficients).all():
        return False
    return not (compares_groups and is_remote(fit, rows).any())


def _widest_gap(fit: Fit, name: str, typical: Point) -> list[tuple[Change, float | str, float | str]]:
    """The lowest and highest levels of a category, unless one is the baseline and so is compared anyway."""
    if not (category := fit.design.categories(name)):
        return []
    fitted = encode(fit.design, [typical | {name: key} for key in category.keys]) @ fit.coefficients
    low, high = fitted.argmin(), fitted.argmax()
    return [("widest", category.keys[low], category.keys[high])] if low and high else []


def _contexts(design: Design, name: str, typical: Point) -> list[Point]:
    others = partners(design, name)
    if not others:
        return [{}]
    values = listed_values(design, others[0])[:MOST_CONTEXTS] or _spread(design, others[0], [0.25, 0.75])
    return [{other: typical[other] for other in others} | {others[0]: value} for value in values]


def _spread(design: Design, name: str, shares: Sequence[float]) -> list[float]:
    values = list(dict.fromkeys(observed_quantiles(design, name, shares)))
    return values if len(values) > 1 else list(_range(design, name))


def _changes(design: Design, name: str) -> Iterator[tuple[Change, float | str, float | str]]:
    if keys := listed_values(design, name):
        yield from (("level", keys[0], key) for key in keys[1:])
        return
    uses = {unscale(variable) for variable in design.formula.variables if name in names(variable)}
    low, *_, high = _spread(design, name, [0.1, 0.9])
    middle = observed_quantiles(design, name, [0.5])[0]
    # On a root or reciprocal scale no single step describes the response everywhere.
    is_uniform = design.scale in ("identity", *LOGS) and len(uses) == 1
    if is_uniform and uses == {("identity", Name(name))}:
        step = 1.0 if 1 <= high - low < 100 else 10.0 ** np.floor(np.log10((high - low) / 2))
        yield "step", middle, middle + step
    elif is_uniform and uses <= {(scale, Name(name)) for scale in LOGS} and name not in design.frame.origins:
        yield "percent", middle, middle * 1.1
    else:
        yield from (("span", start, end) for start, end in pairwise(_spread(design, name, [0.1, 0.5, 0.9])))


def _relative(fit: Fit, difference: Estimate) -> Estimate:
    def share(value: float | None) -> float:
        return float(np.expm1(min((value or 0) * LOG_OF_BASE[fit.design.scale], 700)))

    def shares(by_level: ByLevel) -> ByLevel:
        return {
            key: Interval(lower=share(each.lower), upper=share(each.upper)) for key, each in by_level.items()
        }

    return Estimate(estimate=share(difference.estimate), inference=invert_inference(difference, shares))
