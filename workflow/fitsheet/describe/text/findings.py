"""What a model found, in two or three sentences: the effect, what adds to it, and what it is adjusted for."""

from itertools import groupby

from fitsheet import formatting as fmt
from fitsheet.describe import phrases
from fitsheet.describe.estimates import is_separated, with_ends
from fitsheet.describe.naming import Naming
from fitsheet.describe.precision import fitted_text
from fitsheet.describe.text import curves, predictions
from fitsheet.describe.text.effects import step_text
from fitsheet.describe.text.leading import (
    Quoter,
    at_value,
    bare_value,
    comparison,
    measure_name,
    measured,
    shared_decimals,
)
from fitsheet.describe.text.separation import separation
from fitsheet.formula.terms import parse_formula, reads
from fitsheet.results.base import CovarianceName, Inferred
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.fit import EffectTest, LeadingEffect, PredictorChange

MOST_INVERSIONS = 3
# A longer list of controls ends with a count of the others.
LONGEST_LIST = 6


def findings(naming: Naming, diagnostics: Diagnostics) -> list[str]:
    """Say what the model found about the effect that the report is about, in the data's units."""
    fit = naming.fit
    if fit.is_fully_separated:
        return [separation(naming)]
    if naming.family.is_linear and fit.fit.r_squared is None:
        return [f"Every row has the same {naming.y}, so there is no variation to explain."]
    if not fit.predictors:
        return [predictions.overall_mean(naming, diagnostics)]

    answers = [_Answer(test, naming, diagnostics.leading) for test in fit.effect_tests]
    sentences = [answer.estimates() for answer in answers]
    if any(answer.is_separated for answer in answers):
        sentences.append(separation(naming))
    elif len(answers) == 1:
        sentences.append(answers[0].supplement())
    sentences.append(_design_and_controls(naming))
    for inversion in fit.inverse[:MOST_INVERSIONS]:
        sentences.append(predictions.inverse_sentence(inversion, naming, diagnostics))
    return [sentence for sentence in sentences if sentence]


class _Answer:
    """The sentences on one effect."""

    def __init__(self, test: EffectTest, naming: Naming, covariance: CovarianceName) -> None:
        self.test = test
        self.naming = naming
        self.covariance = covariance
        self.effects = [
            effect for effect in naming.fit.leading_effects if effect.predictors == test.predictors
        ]
        self.plain = [effect for effect in self.effects if len(effect.changes) == 1]
        self.crossed = [effect for effect in self.effects if len(effect.changes) > 1]
        self.predictor = naming.predictors[test.predictors[0]]
        self.is_separated = any(is_separated(name, naming) for name in test.predictors)

    def estimates(self) -> str:
        """The sentence that holds the leading estimate."""
        if not self.effects:
            subject = " × ".join(map(self.naming.label, self.test.predictors))
            test = self._test_of(f"any association with {self.naming.y}", self.test)
            return (
                f"The rows do not allow the effect of {subject} to be given as one comparison. {test}".strip()
            )
        return self._interaction() if self.effects[0] in self.crossed else self._plain_effects()

    def supplement(self) -> str:
        """The one further sentence that adds most, if any does."""
        if not self.effects:
            return ""
        first = self.effects[0]
        if self.plain and self.crossed:
            return self._plain_effects() if first in self.crossed else self._second_against_first()
        if len(self.crossed) > 1:
            is_named = len(self.test.predictors) > 1
            return self._test_of(
                "the interaction as a whole", self.test if is_named else self.predictor.interaction
            )
        if self.crossed:
            return self._if_uncertain(first)

        predictor = self.predictor
        if first.context or first.is_averaged:
            partners = _few([self.naming.label(name) for name in predictor.partners])
            hypothesis = f"an interaction with {partners}"
            if self._holds_nested_groups():
                label = self.naming.label(predictor.name)
                hypothesis = f"any difference among the groups of {partners} within each {label}"
            return self._test_of(hypothesis, predictor.interaction)
        if len(self.plain) == 1 and not first.picked_from:
            return self._two_predictions(first) or self._if_uncertain(first)
        if predictor.levels:
            return self._test_of(f"any difference among the {len(predictor.levels)} groups", self.test)
        is_clear = phrases.evidence(self.test.by(self.covariance).p, 1 - self.naming.fit.level) == "clear"
        if predictor.rises is not None and (is_clear or self.naming.fit.exact):
            return curves.shape(predictor, self.naming)
        return self._test_of(f"any association with {self.naming.label(predictor.name)}", self.test)

    def _holds_nested_groups(self) -> bool:
        nests = parse_formula(self.naming.fit.formula).nests
        inner = {
            name for nest in nests if self.predictor.name in reads(nest.outer) for name in reads(nest.inner)
        }
        return all(name in inner and self.naming.predictors[name].levels for name in self.predictor.partners)

    def _quoter(self, effects: list[LeadingEffect]) -> Quoter:
        return Quoter(self.naming, self.covariance, effects, is_first=effects[0] is self.effects[0])

    def _plain_effects(self) -> str:
        """One predictor's effects: each of its changes, in each group that it interacts with."""
        naming = self.naming
        first = self.plain[0]
        [change] = first.changes
        has_several = any(effect.changes != first.changes for effect in self.plain)
        quoter = self._quoter(self.plain)
        # A ratio that has no limit says nothing, but the difference does.
        as_difference = self.is_separated and all(effect.absolute for effect in self.plain)
        quote = quoter.absolute if as_difference else quoter.effect

        clauses = []
        for context, effects in groupby(self.plain, key=lambda effect: effect.context):
            quotes = [
                quote(effect, with_p=len(self.plain) == 1 and not (effect.picked_from or as_difference))
                + (f" {self._which(effect.changes[0])}" if has_several else "")
                for effect in effects
            ]
            if context and has_several:
                clauses.append(f"at {naming.point(context)}, {fmt.series(quotes)}")
            else:
                clauses.append(fmt.series(quotes) + (f" at {naming.point(context)}" if context else ""))
        told = "; and ".join(clauses) if has_several else fmt.series(clauses)
        verb = "is," if has_several and first.context else "is"

        is_causal = naming.fit.design == "randomised" and not first.picked_from
        name = measure_name(first, naming, is_causal)
        if as_difference:
            name = f"difference in the {naming.outcome}"
        claim = f"the {'average ' if first.is_averaged else ''}{name} {verb} {told}."
        if first.picked_from:
            lowest, highest = (
                bare_value(change.predictor, end, naming) for end in (change.start, change.end)
            )
            label = naming.label(change.predictor)
            return f"From the lowest group of {label}, {lowest}, to the highest, {highest}, {claim}"
        if not has_several:
            return f"For {comparison(change, naming)}, {claim}"
        if all(effect.changes[0].start == change.start for effect in self.plain):
            return f"Compared with {at_value(change.predictor, change.start, naming)}, {claim}"
        return f"As {naming.label(change.predictor)} increases, {claim}"

    def _which(self, change: PredictorChange) -> str:
        """The words that tell one of a predictor's changes from its others."""
        start, end = (bare_value(change.predictor, end, self.naming) for end in (change.start, change.end))
        has_baseline = len({effect.changes[0].start for effect in self.plain}) == 1
        return f"for {end}" if has_baseline else f"from {start} to {end}"

    def _interaction(self) -> str:
        """An interaction's own estimates."""
        naming = self.naming
        first = self.crossed[0]
        varying = [
            index
            for index, change in enumerate(first.changes)
            if any(effect.changes[index] != change for effect in self.crossed)
        ]
        factors = [
            self._factor(change, is_varying=index in varying) for index, change in enumerate(first.changes)
        ]
        subject = f"For {' by '.join(factors)}"
        if first.context:
            subject += f", at {naming.point(first.context)}"

        quoter = self._quoter(self.crossed)
        name = self._interaction_name(first)
        if not varying:
            return f"{subject}, the {name} is {quoter.effect(first, with_p=True)}{self._in_logs(first)}."
        quotes = [
            f"{quoter.effect(effect)} for {' by '.join(self._briefly(effect.changes[i]) for i in varying)}"
            for effect in self.crossed
        ]
        if first.picked_from:
            return f"{subject}, the {name} ranges from {' to '.join(quotes)}."
        return f"{subject}, the {name} is {fmt.series(quotes)}."

    def _factor(self, change: PredictorChange, is_varying: bool) -> str:
        label = self.naming.label(change.predictor)
        is_condition = change.predictor in self.naming.derived and change.end == "TRUE"
        return label if is_varying or is_condition else f"{label} ({self._briefly(change)})"

    def _interaction_name(self, effect: LeadingEffect) -> str:
        if effect.measure == "ratio":
            ratios = "ratio of " + "ratios of " * (len(effect.changes) - 2)
            return f"{ratios}{self.naming.family.ratio_name}s for {self.naming.y}"
        slopes = [change for change in effect.changes if change.change in ("step", "percent")]
        if len(effect.changes) > 2:
            return f"{len(effect.changes)}-way interaction in {measured(effect, self.naming)}"
        kind = "slopes of" if slopes else "differences in"
        return f"difference in {kind} {measured(effect, self.naming)}"

    def _briefly(self, change: PredictorChange) -> str:
        if change.change == "percent":
            return "per 10%"
        if change.change == "step":
            step = step_text(change, self.naming)
            return "per unit" if step == "1" else f"per {step}"
        end, start = (bare_value(change.predictor, end, self.naming) for end in (change.end, change.start))
        return f"{end} vs {start}"

    def _in_logs(self, effect: LeadingEffect) -> str:
        """The number that the table of coefficients has for an interaction that is told as a percentage."""
        if effect.measure != "relative" or list(effect.contrast.values()) != [1]:
            return ""
        return f", or {fmt.signed(fmt.number(effect.linear.estimate, digits=3))} on the log scale"

    def _second_against_first(self) -> str:
        if len(self.plain) != 2 or len(self.crossed) != 1:
            return self._interaction()
        [effect] = self.crossed
        quoted = Quoter(self.naming, self.covariance, self.effects, is_first=False).effect(
            effect, with_p=True
        )
        relation = {"ratio": "divided by", "relative": "relative to"}.get(effect.measure, "less")
        return f"The interaction, which is the second {relation} the first, is {quoted}."

    def _two_predictions(self, effect: LeadingEffect) -> str:
        """What a ratio comes to in probabilities or rates, or the means of two unadjusted groups."""
        naming = self.naming
        is_slope = effect.changes[0].change in ("step", "percent")
        has_controls = len(naming.predictors) > 1 or bool(naming.fit.absorbed)
        if not effect.absolute:
            if is_slope or has_controls or not naming.family.is_linear:
                return ""
            centre = "geometric mean" if effect.measure == "relative" else naming.centre
            if effect.measure == "relative":
                decimals = fmt.decimals_for(min(effect.before or 0, effect.after or 0), 3)
            else:
                decimals = shared_decimals(with_ends(naming, effect, self.covariance))
            return f"The fitted {centre} is {self._after_and_before(effect, decimals)}."

        quoted = Quoter(naming, self.covariance, [effect], is_first=False).absolute(effect)
        averaged = f"Averaged over the {naming.rows}, the" if is_slope or has_controls else "The"
        if is_slope:
            return f"{averaged} difference in the {naming.outcome} is {quoted}."
        values = with_ends(naming, effect.absolute, self.covariance)
        both = self._after_and_before(
            effect, shared_decimals(values, 100 if naming.family.is_probability else 1)
        )
        return f"{averaged} {naming.outcome} is {both}, a difference of {quoted}."

    def _after_and_before(self, effect: LeadingEffect, decimals: int) -> str:
        after, before = (fitted_text(value, self.naming, decimals) for value in (effect.after, effect.before))
        return f"{after} against {before}"

    def _if_uncertain(self, effect: LeadingEffect) -> str:
        if phrases.evidence(effect.by(self.covariance).p, 1 - self.naming.fit.level) != "unclear":
            return ""
        nothing = "1" if effect.measure == "ratio" else "zero"
        return f"The interval includes {nothing}, so the data leave the direction open."

    def _test_of(self, hypothesis: str, test: Inferred) -> str:
        p = test.by(self.covariance).p
        if p is None:
            return ""
        return f"The test of {hypothesis} gives {fmt.p_statement(p)}."


def _design_and_controls(naming: Naming) -> str:
    """Whether the estimates can be read as causal, and what they are adjusted for."""
    fit = naming.fit
    is_one = len(fit.leading_effects) == 1
    controls = _controls(naming)
    if fit.exact:
        return f"This holds {controls} fixed." if controls else ""
    if fit.design == "randomised":
        these = "this estimates" if is_one else "these estimate"
        adjusted = f", adjusted for {controls}" if controls else ""
        return f"The treatment was assigned at random, so {these} its causal effect{adjusted}."
    these = "This is an association" if is_one else "These are associations"
    adjusted = f", adjusted for {controls}," if controls else ""
    return f"{these}{adjusted} and need not be causal."


def _controls(naming: Naming) -> str:
    fit = naming.fit
    told = {name for test in fit.effect_tests for name in test.predictors}
    for effect in fit.leading_effects:
        told.update(effect.context, (change.predictor for change in effect.changes))
    labels = [naming.label(name) for name in naming.predictors if name not in told]
    if len(fit.effect_tests) > 1:
        labels.insert(0, "each other")
    clauses = [_few(labels)] if labels else []
    # On such a scale the size of a difference depends on where the others are.
    if (
        labels
        and any(effect.measure == "difference" for effect in fit.leading_effects)
        and fit.scale != "identity"
    ):
        clauses[0] += " at typical values"
    if fit.absorbed:
        clauses.append(f"the fixed effects of {fmt.series(map(naming.label, fit.absorbed))}")
    return " and for ".join(clauses)


def _few(labels: list[str]) -> str:
    if len(labels) > LONGEST_LIST:
        named = labels[: LONGEST_LIST - 1]
        labels = [*named, f"{len(labels) - len(named)} other predictors"]
    return fmt.series(labels)
