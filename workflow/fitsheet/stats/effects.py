"""What each predictor goes with, as differences between predictions. This serves every model shape alike."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from math import comb
from typing import Literal

import numpy as np

from fitsheet.data.design import Design
from fitsheet.data.table import Floats
from fitsheet.formula.expression import Name, names
from fitsheet.formula.terms import LOGS, Term, unscale
from fitsheet.results.base import ByLevel, Interval, Point
from fitsheet.results.fit import Effect, Estimate, Predictor
from fitsheet.stats.anova import columns_of, extra_sum_of_squares, regression_sum_of_squares
from fitsheet.stats.inference import as_picked, defined, estimates, joint_test
from fitsheet.stats.least_squares import Fit
from fitsheet.stats.predict import encode, is_remote, listed_values, observed_quantiles, typical_point
from fitsheet.stats.scales import LOG_OF_BASE, invert, invert_inference, is_attainable

Changed = tuple[Literal["step", "percent", "span", "level", "widest"], float | str, float | str]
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
            predictor.period, predictor.origin = design.frame.timelines.get(name, ("day", None))
        explained = extra_sum_of_squares(fit, own, [index for index in range(fit.p) if index not in own])
        predictor.importance = explained / total if total else 0
        predictor.partners = partners(design, name)
        if len(own) > 1 and not (predictor.partners or predictor.levels or kind == "category"):
            predictor.turning_point, predictor.peaks = _turning_point(fit, name)
        if interactions := {term for term in terms if len(_reads(term)) > 1}:
            predictor.interaction = joint_test(fit, columns_of(fit, interactions.__contains__))
        described.append(predictor)
    return described


def _range(design: Design, name: str) -> tuple[float, float]:
    values = design.frame.coded(name)
    return float(values.min()), float(values.max())


def _turning_point(fit: Fit, name: str) -> tuple[float | None, bool]:
    """The one peak or trough of a curve, if the data lie on both sides of it."""
    design = fit.design
    low, high = observed_quantiles(design, name, [0.02, 0.98])
    grid = np.linspace(low, high, 2001)
    curve = design.encode(design.frame.at(typical_point(design) | {name: grid}, len(grid))) @ fit.coefficients
    rises = np.diff(invert(fit, curve))
    turns = np.flatnonzero(rises[:-1] * rises[1:] < 0)
    if len(turns) != 1:
        return None, False
    before, after = rises[turns[0] : turns[0] + 2]
    return float(grid[turns[0]] + (0.5 + before / (before - after)) * (grid[1] - grid[0])), bool(before > 0)


def partners(design: Design, name: str) -> list[str]:
    """The predictors that share a term with this one, categories first."""
    shared = {other for term in design.formula.terms if name in _reads(term) for other in _reads(term)}
    others = [other for other in design.formula.predictors if other in shared and other != name]
    return sorted(others, key=lambda other: not design.categories(other))


def effects(fit: Fit, levels: Sequence[float]) -> list[Effect]:
    """Each predictor's comparisons, then again those that stand out among many, as picked."""
    design, found = fit.design, []
    typical = typical_point(design)

    def effect(name: str, context: Point, change: Changed, among: int = 0, means: int = 0) -> Effect | None:
        kind, start, end = change
        pair = encode(design, [typical | context | {name: value} for value in (start, end)])
        if not _is_supported(fit, pair, compares_groups=kind == "level" and bool(context)):
            return None
        [difference] = estimates(fit, np.diff(pair, axis=0), levels)
        difference = as_picked(difference, levels, among, means) if among else difference
        before, after = invert(fit, pair @ fit.coefficients)
        return Effect(
            **dict(difference),
            predictor=name,
            change=kind,
            start=start if kind == "step" else design.shown({name: start})[name],
            end=end if kind == "step" else design.shown({name: end})[name],
            context=design.shown(context),
            before=defined(before),
            after=defined(after),
            relative=_relative(fit, difference) if design.scale in LOG_OF_BASE else None,
            picked_from=among,
        )

    for name in design.formula.predictors:
        asked = product(_contexts(design, name, typical), _changes(design, name))
        own = [(each, question) for question in asked if (each := effect(name, *question))]
        found += [each for each, _ in own]
        if (means := len(listed_values(design, name))) > 2 and not partners(design, name):
            found += filter(None, [effect(name, {}, _widest_gap(fit, name, typical), comb(means, 2), means)])
        elif len(own) > (3 if len(design.formula.predictors) <= 2 else 2):
            # The two most different show what an interaction amounts to.
            own.sort(key=lambda each: each[0].estimate)
            found += filter(None, (effect(name, *question, len(own)) for _, question in (own[0], own[-1])))
    return found


def _is_supported(fit: Fit, rows: Floats, compares_groups: bool) -> bool:
    """Groups whose lines differ can be compared only where both have data."""
    if not np.isfinite(rows).all() or not is_attainable(fit, rows @ fit.coefficients).all():
        return False
    return not (compares_groups and is_remote(fit, rows).any())


def _widest_gap(fit: Fit, name: str, typical: Point) -> Changed:
    keys = listed_values(fit.design, name)
    fitted = encode(fit.design, [typical | {name: key} for key in keys]) @ fit.coefficients
    return "widest", keys[fitted.argmin()], keys[fitted.argmax()]


def _contexts(design: Design, name: str, typical: Point) -> list[Point]:
    others = partners(design, name)
    if not others:
        return [{}]
    values = listed_values(design, others[0])[:MOST_CONTEXTS] or _spread(design, others[0], [0.25, 0.75])
    return [{other: typical[other] for other in others} | {others[0]: value} for value in values]


def _spread(design: Design, name: str, shares: Sequence[float]) -> list[float]:
    values = list(dict.fromkeys(observed_quantiles(design, name, shares)))
    return values if len(values) > 1 else list(_range(design, name))


def _changes(design: Design, name: str) -> Iterator[Changed]:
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
    elif (
        is_uniform and uses <= {(scale, Name(name)) for scale in LOGS} and name not in design.frame.timelines
    ):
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
