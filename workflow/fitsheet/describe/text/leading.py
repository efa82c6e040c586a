"""A leading effect in words: what it compares, what it measures, and its estimate beside its interval."""

from collections.abc import Sequence
from statistics import median_high

from fitsheet import formatting as fmt
from fitsheet.describe import phrases
from fitsheet.describe.estimates import WithEnds, with_ends
from fitsheet.describe.naming import Naming
from fitsheet.describe.precision import (
    MOST_DECIMALS_OF_A_RATIO,
    decimals_apart,
    difference_decimals,
    per_cent_change_text,
    ratio_texts,
)
from fitsheet.describe.text.effects import step_text
from fitsheet.describe.text.inference import interval_name
from fitsheet.results.base import CovarianceName
from fitsheet.results.fit import Estimate, LeadingEffect, PredictorChange


def leading_label(effect: LeadingEffect, naming: Naming) -> str:
    """Name a leading effect in few words, for a row of a table or a figure."""
    if not effect.changes:
        return fmt.sentence_case(measure_name(effect, naming))
    text = " × ".join(comparison_label(change, naming) for change in effect.changes)
    return f"{text}, at {naming.point(effect.context)}" if effect.context else text


def comparison_label(change: PredictorChange, naming: Naming) -> str:
    """Name a change for a reader of the report, as "diet (b vs a)" or "weight (per 10 g)"."""
    if change.change == "percent":
        detail = "per 10%"
    elif change.change == "step":
        step = step_text(change, naming)
        detail = "per unit" if step == "1" else f"per {step}"
    else:
        end, start = (bare_value(change.predictor, value, naming) for value in (change.end, change.start))
        detail = f"{end} vs {start}"
    return f"{naming.label(change.predictor)} ({detail})"


def measure_name(effect: LeadingEffect, naming: Naming, is_causal: bool = False) -> str:
    """Say what an effect measures, such as "difference in mean weight" or "odds ratio for relapse"."""
    if effect.measure == "ratio":
        return f"{naming.family.ratio_name} for {naming.y}"
    if effect.measure == "mean":
        return measured(effect, naming)
    return f"{'effect on' if is_causal else 'difference in'} {measured(effect, naming)}"


def measured(effect: LeadingEffect, naming: Naming) -> str:
    """Name the thing that differs, such as "mean weight"."""
    if effect.measure in ("relative", "ratio"):
        return naming.y
    if effect.measure == "transformed":
        return f"mean {naming.modelled}"
    return naming.outcome or f"{naming.centre} {naming.y}"


def comparison(change: PredictorChange, naming: Naming) -> str:
    """Word a change so that it can follow "for", as in "diet = b compared with a"."""
    name = change.predictor
    label = naming.label(name)
    if change.change == "percent":
        return f"each 10% increase in {label}"
    if change.change == "jump":
        above, below = ("after", "before") if naming.predictors[name].kind == "date" else ("above", "below")
        return f"{label} just {above} {naming.value(name, change.end)} compared with just {below}"
    if change.change == "step":
        noun = "step forward" if naming.predictors[name].kind == "date" else "increase"
        return f"each {noun} of {step_text(change, naming)} in {label}"
    if name in naming.derived and change.end == "TRUE":
        return f"{naming.rows} with {label} compared with the rest"
    return f"{at_value(name, change.end, naming)} compared with {bare_value(name, change.start, naming)}"


def at_value(name: str, value: float | str, naming: Naming) -> str:
    """Word a value of a predictor, as "diet = b" or, for a band, "age in (18,65]"."""
    is_band = naming.predictors[name].kind != "category" and str(value).startswith("in ")
    return f"{naming.label(name)} {value}" if is_band else naming.point({name: value})


def bare_value(name: str, value: float | str, naming: Naming) -> str:
    """Word a value of a predictor that has just been named."""
    text = naming.value(name, value)
    return text if naming.predictors[name].kind == "category" else text.removeprefix("in ")


class Quoter:
    """Quotes the estimates of one sentence. The first names its interval, and the rest follow its form."""

    def __init__(
        self,
        naming: Naming,
        covariance: CovarianceName,
        effects: Sequence[LeadingEffect],
        is_first: bool = True,
    ) -> None:
        """The `effects` share their decimals. Only a sentence that `is_first` names the kind of error."""
        self._naming = naming
        self._covariance = covariance
        self._all_values = [with_ends(naming, effect, covariance) for effect in effects]
        self._interval_name = interval_name(naming, covariance if is_first else "classical")
        self._has_named_interval = False

    def effect(self, effect: LeadingEffect, with_p: bool = False) -> str:
        """Return text such as "+1.70 cm (95% interval: +1.52 to +1.88; p < 0.0001)"."""
        values = with_ends(self._naming, effect, self._covariance)
        if effect.measure == "ratio":
            texts = _ratios(values)
        elif effect.measure == "relative":
            texts = _percentages(values, self._decimals(values, 100))
        else:
            unit = self._naming.y_unit if effect.measure == "difference" else None
            texts = _differences(values, self._decimals(values), unit)
        return self._with_interval(texts, effect, effect.picked_from, with_p)

    def absolute(self, effect: LeadingEffect, with_p: bool = False) -> str:
        """Quote the difference in probability or rate that goes with a ratio."""
        assert effect.absolute
        values = with_ends(self._naming, effect.absolute, self._covariance)
        if self._naming.family.is_probability:
            points = [None if value is None else 100 * max(-1, min(1, value)) for value in values]
            values = WithEnds(points[0] or 0, *points[1:])
        unit = "%" if self._naming.family.is_probability else self._naming.y_unit
        texts = _differences(values, shared_decimals(values), unit)
        return self._with_interval(texts, effect.absolute, effect.picked_from, with_p)

    def _decimals(self, values: WithEnds, factor: float = 1) -> int:
        """One decimal is given up where that matches the others."""
        own = shared_decimals(values, factor)
        fewest = min(shared_decimals(other, factor) for other in self._all_values)
        return _showing_sides(values, factor, max(fewest, own - 1))

    def _with_interval(self, texts: list[str], estimate: Estimate, picked_from: int, with_p: bool) -> str:
        centre, lower, upper = (phrases.NO_LIMIT if text == fmt.UNDEFINED else text for text in texts)
        if not self._naming.interval_by(self._covariance, estimate):
            return centre
        details = f"{lower} to {upper}"
        if not self._has_named_interval:
            allowance = f", allowing for {picked_from:,} comparisons" if picked_from else ""
            details = f"{self._interval_name}{allowance}: {details}"
            self._has_named_interval = True
        p = estimate.by(self._covariance).p
        if with_p and p is not None:
            details += f"; {fmt.p_statement(p)}"
        return f"{centre} ({details})"


def shared_decimals(values: WithEnds, factor: float = 1) -> int:
    """Return decimals for an estimate and its ends."""
    estimate, lower, upper = (factor * (value or 0) for value in values)
    return _showing_sides(values, factor, difference_decimals(estimate, upper - lower, figures=3))


def column_decimals(column: Sequence[WithEnds], factor: float = 1) -> list[int]:
    """Return decimals for each row of a column of estimates: the commonest, unless a row needs more."""
    own = [shared_decimals(values, factor) for values in column]
    usual = median_high(own) if own else 0
    return [
        _showing_sides(values, factor, max(usual, needed - 1))
        for values, needed in zip(column, own, strict=True)
    ]


def _showing_sides(values: WithEnds, factor: float, decimals: int) -> int:
    """More decimals if an end would be rounded to zero, which would hide its side."""
    ends = (factor * (end or 0) for end in (values.lower, values.upper))
    return max(min(decimals_apart(end, 0, decimals), decimals + 2) for end in ends)


def _ratios(values: WithEnds) -> list[str]:
    """No end is rounded to 1, which would hide its side."""
    estimate, *ends = ratio_texts(values)
    for index, end in enumerate((values.lower, values.upper)):
        if end and end != 1 and ends[index].rstrip("0") == "1.":
            ends[index] = fmt.number(end, min(fmt.decimals_for(end - 1, 1), MOST_DECIMALS_OF_A_RATIO))
    return [estimate, *ends]


def _percentages(values: WithEnds, decimals: int) -> list[str]:
    return [
        fmt.UNDEFINED if value is None else f"{fmt.signed(per_cent_change_text(value, decimals))}%"
        for value in values
    ]


def _differences(values: WithEnds, decimals: int, unit: str | None) -> list[str]:
    """The estimate with its unit, and the ends with only a currency's sign."""
    is_money = unit in fmt.CURRENCIES
    if is_money and decimals == 1:
        decimals = 2
    estimate, *ends = (fmt.signed(fmt.number(value, decimals)) for value in values)
    if is_money:
        ends = [fmt.with_unit(end, unit) for end in ends]
    return [phrases.as_difference(fmt.with_unit(estimate, unit)), *ends]
