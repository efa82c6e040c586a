"""The few estimates that answer a report's question. docs/effects.md lists them for each shape of effect."""

from collections.abc import Sequence
from itertools import product
from math import comb, prod

import numpy as np

from fitsheet.data.table import Floats
from fitsheet.formula.terms import reads
from fitsheet.results.base import Inference, Point
from fitsheet.results.fit import EffectTest, Estimate, LeadingEffect, Measure
from fitsheet.stats.inference.anova import joint_test
from fitsheet.stats.inference.back_transform import as_ratio, as_relative_change, in_data_units
from fitsheet.stats.inference.changes import changes_in, jump_in, plain_changes
from fitsheet.stats.inference.contrasts import estimate_contrasts
from fitsheet.stats.inference.effects import EffectEstimator
from fitsheet.stats.inference.marginal import Change
from fitsheet.stats.inference.model import FittedModel
from fitsheet.stats.inference.multiplicity import adjust_for_multiplicity
from fitsheet.stats.inference.points import groups_of, interacting_with, observed_range
from fitsheet.stats.inference.reference_grid import ReferenceGrid

# An effect that has more comparisons than this is told by a test, and by their range or their average.
MOST_TOLD = 4
# Past this, an interaction has only its test.
MOST_CONTRASTS = 1000
# Estimates that agree to this share of the largest are tied, and the first of them is taken.
TIED = 1e-9


def effect_tests(model: FittedModel) -> list[EffectTest]:
    """For each effect that the report is about, the test of every term that holds it."""
    formula = model.fit.design.formula
    tests = []
    for columns in model.fit.design.frame.effects:
        terms = [term for term in formula.terms if reads(term) >= columns]
        if terms:
            test = joint_test(model, model.fit.columns_of(*terms))
            predictors = [name for name in formula.predictors if name in columns]
            tests.append(EffectTest(predictors=predictors, inference=test.inference))
    return tests


def leading_effects(
    estimator: EffectEstimator, tests: Sequence[EffectTest], terms: Sequence[str]
) -> list[LeadingEffect]:
    """The estimates of the tested effects in reading order. `terms` are the names of the coefficients."""
    if not estimator.design.formula.terms:
        return Question(estimator, [], terms).overall_mean()
    return [effect for test in tests for effect in Question(estimator, test.predictors, terms).answer()]


class Question:
    """One effect that the report is about: of one predictor, or of the interaction of several."""

    def __init__(self, estimator: EffectEstimator, predictors: list[str], terms: Sequence[str]) -> None:
        self.estimator = estimator
        self.fit = estimator.fit
        self.design = estimator.design
        self.predictors = predictors
        self.terms = terms
        # By the id of each estimate that was made: its changes, with values as the frame holds them.
        self._changes: dict[int, tuple[Change, ...]] = {}

    def answer(self) -> list[LeadingEffect]:
        """Choose the estimates by the shape of the effect."""
        if len(self.predictors) > 1:
            return self._named_interaction()
        [name] = self.predictors
        partners = interacting_with(self.design, name)
        if not partners:
            return self._alone(name)
        if self._has_nested_groups(name):
            return self._over_nested_groups(name)

        changes = changes_in(self.design, name, self.estimator.typical)
        if (
            len(partners) > 1
            or len(changes) > MOST_TOLD
            or len(groups_of(self.design, partners[0])) > MOST_TOLD
        ):
            return self._averaged(name) or self._interaction([name, partners[0]])
        in_each = self._in_contexts(changes)
        if not in_each and not groups_of(self.design, partners[0]):
            in_each = self._where_groups_meet(name, partners[0])
        if len(in_each) < 2:
            return in_each + self._interaction([name, partners[0]])
        if len(changes) > 2:
            return in_each

        [(partner, start)], [(_, end)] = (change.context.items() for change in changes)
        is_grouped = bool(groups_of(self.design, partner))
        between = Change(partner, {}, "level" if is_grouped else "span", start, end)
        difference = self._differences([(changes[0], between)])
        # In a two-by-two comparison that was not randomised, the difference in differences is the answer.
        if changes[0].kind == "level" and is_grouped and not self.design.frame.is_randomised:
            return difference + in_each
        return in_each + difference

    def comparisons(self) -> list[tuple[tuple[Change, ...], bool]]:
        """The changes behind each estimate of the answer, and whether it is averaged.

        One that was picked for its size gives way to all those against the baseline.
        """
        comparisons = []
        for effect in self.answer():
            crossed = [self._changes[id(effect)]]
            if effect.picked_from:
                crossed = list(product(*(plain_changes(self.design, name) for name, *_ in crossed[0])))
            for changes in crossed:
                if (changes, effect.is_averaged) not in comparisons:
                    comparisons.append((changes, effect.is_averaged))
        return comparisons

    def estimate(self, changes: Sequence[Change], is_averaged: bool) -> LeadingEffect | None:
        """One of the `comparisons`, perhaps of other rows than these. It is None if they cannot give it."""
        match changes:
            case []:
                effects = self.overall_mean()
                for mean in effects:  # A report gives it no test, but groups are compared by its error.
                    [mean.linear] = self._estimates(self.estimator.encode([{}]), self.estimator.offset)
            case [change] if is_averaged:
                effects = self._between_averages([change], [self._averages(change)])
            case [change] if list(change.context.values()) == [0.0]:
                [number] = change.context
                effects = self._in_contexts([change]) or self._where_groups_meet(change.predictor, number)
            case [change]:
                effects = self._in_contexts([change])
            case _:
                effects = self._differences([tuple(changes)])
        return effects[0] if effects else None

    def overall_mean(self) -> list[LeadingEffect]:
        """The one estimate of a model that has no predictor."""
        rows = self.estimator.encode([{}])
        [linear] = self._estimates(rows, self.estimator.offset)
        told = in_data_units(self.fit, linear)
        return [self._record("mean", told, Estimate(estimate=linear.estimate), rows[0], [])] if told else []

    def _alone(self, name: str) -> list[LeadingEffect]:
        supported = self.estimator.supported(jump_in(self.design, name) or plain_changes(self.design, name))
        if len(supported) <= MOST_TOLD:
            return [self._simple(change, rows) for change, rows in supported]
        values = [supported[0][0].start, *(change.end for change, _ in supported)]
        rows = np.array([supported[0][1][0], *(rows[1] for _, rows in supported)])
        return [self._simple(*self._range(supported[0][0], values, rows))]

    def _range(self, like: Change, values: list[float | str], rows: Floats) -> tuple[Change, Floats, int]:
        """From the group with the lowest response to that with the highest, and the number of groups."""
        direction = -1 if self.fit.scale.is_decreasing else 1
        lowest, highest = _extremes(direction * rows @ self.fit.coefficients)
        return like._replace(start=values[lowest], end=values[highest]), rows[[lowest, highest]], len(values)

    def _simple(self, change: Change, rows: Floats, groups: int = 0) -> LeadingEffect:
        """One change in one predictor, which may be the widest gap among so many `groups`."""
        linear = self._gap(rows, groups)
        effect = self.estimator.effect(change, rows, linear)
        if effect.absolute and groups and self.estimator.is_separated(change.predictor):
            effect.absolute = self._among(groups, effect.absolute)
        # Effects in different contexts are compared, which they can be only on the model's scale.
        if effect.absolute and self.fit.family.is_linear and not change.context:
            leading = self._record("difference", effect.absolute, linear, rows[1] - rows[0], [change])
        else:
            leading = self._on_one_scale(linear, rows[1] - rows[0], [change])
            leading.absolute = effect.absolute
        leading.context = effect.context
        leading.before = effect.before
        leading.after = effect.after
        leading.picked_from = comb(groups, 2)
        return leading

    def _gap(self, rows: Floats, groups: int) -> Estimate:
        [linear] = self._estimates(np.diff(rows, axis=0))
        return self._among(groups, linear) if groups else linear

    def _among(self, groups: int, widest_gap: Estimate) -> Estimate:
        return adjust_for_multiplicity(
            self.estimator.model, widest_gap, self.estimator.levels, comb(groups, 2), means=groups
        )

    def _in_contexts(self, changes: list[Change]) -> list[LeadingEffect]:
        return [self._simple(change, rows) for change, rows in self.estimator.supported(changes)]

    def _where_groups_meet(self, name: str, number: str) -> list[LeadingEffect]:
        """For groups that lie on either side of zero, as they do when a number is centred on a threshold."""
        low, high = observed_range(self.design, number)
        changes = [change._replace(context={number: 0.0}) for change in plain_changes(self.design, name)]
        if not low < 0 < high or len(changes) != 1:
            return []
        [change] = changes
        rows = self.estimator.encode([{number: 0.0, name: value} for value in (change.start, change.end)])
        return [self._simple(change, rows)] if np.isfinite(rows).all() else []

    def _averaged(self, name: str) -> list[LeadingEffect]:
        """The effect with the predictors that it interacts with left as they are in each row."""
        changes = plain_changes(self.design, name)
        return self._between_averages(changes, list(map(self._averages_over_rows, changes)))

    def _averages(self, change: Change) -> Floats:
        """The average row of the design matrix before a change and after it."""
        name = change.predictor
        if not (self._has_nested_groups(name) and groups_of(self.design, name)):
            return self._averages_over_rows(change)
        rows = self._averages_over_inner_groups(name)
        return np.array([rows[change.start], rows[change.end]])

    def _averages_over_rows(self, change: Change) -> Floats:
        sample = self.estimator.sample
        return np.array([sample.shares @ encoded for encoded, _ in sample.before_and_after(change)])

    def _averages_over_inner_groups(self, name: str) -> dict[float | str, Floats]:
        grid = ReferenceGrid(self.design, [name])
        rows, _ = grid.averaged_rows()
        return {cell[name]: row for cell, row in zip(grid.cells, rows, strict=True)}

    def _has_nested_groups(self, name: str) -> bool:
        design = self.design
        nests = [nest for nest in design.formula.nests if name in reads(nest.outer)]
        return any(groups_of(design, inner) for nest in nests for inner in reads(nest.inner))

    def _over_nested_groups(self, name: str) -> list[LeadingEffect]:
        """The differences between outer groups, in each of which the inner groups count equally."""
        if not groups_of(self.design, name):
            return self._averaged(name)
        rows = self._averages_over_inner_groups(name)
        start, *ends = rows
        changes = [Change(name, {}, "level", start, end) for end in ends]
        return self._between_averages(changes, [np.array([rows[start], rows[end]]) for end in ends])

    def _between_averages(self, changes: list[Change], averages: list[Floats]) -> list[LeadingEffect]:
        if not np.isfinite(averages).all():
            return []
        comparisons = [(change, rows, 0) for change, rows in zip(changes, averages, strict=True)]
        if len(changes) > MOST_TOLD:
            values = [changes[0].start, *(change.end for change in changes)]
            rows = np.array([averages[0][0], *(rows[1] for rows in averages)])
            comparisons = [self._range(changes[0], values, rows)]
        effects = []
        for change, rows, groups in comparisons:
            effect = self._on_one_scale(self._gap(rows, groups), rows[1] - rows[0], [change])
            effect.is_averaged = True
            effect.picked_from = comb(groups, 2)
            effects.append(effect)
        return effects

    def _named_interaction(self) -> list[LeadingEffect]:
        """The interaction's own estimates. If there is one, the two effects that it compares follow it."""
        # Slopes are compared between groups, and not the other way round.
        names = sorted(self.predictors, key=lambda name: bool(groups_of(self.design, name)))
        differences = self._interaction(names)
        if len(differences) != 1 or len(names) != 2 or not groups_of(self.design, names[1]):
            return differences
        if names[0] in self.design.absorbed_predictors:
            return differences
        held = self._held(names)
        [change, *_] = plain_changes(self.design, names[0])
        contexts = [held | {names[1]: group} for group in groups_of(self.design, names[1])[:2]]
        return differences + self._in_contexts([change._replace(context=context) for context in contexts])

    def _interaction(self, names: list[str]) -> list[LeadingEffect]:
        changes = [plain_changes(self.design, name) for name in names]
        if prod(map(len, changes)) > MOST_CONTRASTS:
            return []
        return self._differences(list(product(*changes)))

    def _held(self, names: Sequence[str]) -> Point:
        """The predictors that an interaction of these depends on in turn, at their typical values."""
        larger = [reads(term) for term in self.design.formula.terms if reads(term) > set(names)]
        others = set().union(*larger) - set(names)
        return {name: value for name, value in self.estimator.typical.items() if name in others}

    def _differences(self, crossed: Sequence[tuple[Change, ...]]) -> list[LeadingEffect]:
        """Differences in differences, one for each set of changes. Of many, the lowest and the highest."""
        corners = list(product((False, True), repeat=len(crossed[0])))
        signs = np.array([(-1) ** corner.count(False) for corner in corners])
        points = [
            {
                change.predictor: change.end if is_at_end else change.start
                for change, is_at_end in zip(changes, corner, strict=True)
            }
            for changes in crossed
            for corner in corners
        ]
        contrasts = signs @ self.estimator.encode(points).reshape(len(crossed), len(corners), self.fit.p)
        estimable = np.flatnonzero(np.isfinite(contrasts).all(axis=1) & contrasts.any(axis=1))
        picked_from = len(estimable) if len(estimable) > MOST_TOLD else 0
        if picked_from:
            estimable = estimable[list(_extremes(contrasts[estimable] @ self.fit.coefficients))]

        held = self.design.shown(self._held([change.predictor for change in crossed[0]]))
        effects = []
        for index, linear in zip(estimable.tolist(), self._estimates(contrasts[estimable]), strict=True):
            if picked_from:
                linear = adjust_for_multiplicity(
                    self.estimator.model, linear, self.estimator.levels, picked_from
                )
            effect = self._on_one_scale(linear, contrasts[index], crossed[index])
            effect.context = held
            effect.picked_from = picked_from
            effects.append(effect)
        return effects

    def _estimates(self, contrasts: Floats, offset: Floats | float = 0) -> list[Estimate]:
        return estimate_contrasts(self.estimator.model, contrasts, self.estimator.levels, offset)

    def _on_one_scale(self, linear: Estimate, contrast: Floats, changes: Sequence[Change]) -> LeadingEffect:
        """An estimate in the measure that is the same whatever the other predictors are."""
        fit = self.fit
        told = (as_relative_change if fit.family.is_linear else as_ratio)(fit, linear)
        measure: Measure = "relative" if fit.family.is_linear else "ratio"
        if not told:
            measure = "difference" if fit.design.scale == "identity" else "transformed"
        return self._record(measure, told or linear, linear, contrast, changes)

    def _record(
        self, measure: Measure, told: Estimate, linear: Estimate, contrast: Floats, changes: Sequence[Change]
    ) -> LeadingEffect:
        inference = {}
        for name, record in told.inference.items():
            test = linear.by(name)
            inference[name] = Inference(se=record.se, t=test.t, p=test.p, df=test.df, ci=record.ci)
        effect = LeadingEffect(
            estimate=told.estimate,
            inference=inference,
            measure=measure,
            predictors=self.predictors,
            changes=list(map(self.estimator.shown, changes)),
            linear=linear,
            contrast=_weights(self.terms, contrast),
        )
        self._changes[id(effect)] = tuple(changes)
        return effect


def _weights(terms: Sequence[str], contrast: Floats) -> dict[str, float]:
    return {term: float(weight) for term, weight in zip(terms, contrast, strict=True) if weight}


def _extremes(values: Floats) -> tuple[int, int]:
    """The positions of the lowest and the highest value. Rounding error breaks no tie."""
    slack = TIED * np.abs(values).max()
    lowest = int(np.argmax(values <= values.min() + slack))
    is_highest = values >= values.max() - slack
    is_highest[lowest] = False
    return lowest, int(is_highest.argmax())
