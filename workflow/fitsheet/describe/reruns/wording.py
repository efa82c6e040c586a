"""Put what moved into plain sentences and rows of old and new values, for a terminal or for Markdown."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from fitsheet import formatting as fmt
from fitsheet.describe.naming import COVARIANCES
from fitsheet.describe.reruns.comparison import Comparison, Event, Movement, events_of
from fitsheet.describe.reruns.folders import Run
from fitsheet.describe.reruns.pairing import Pair
from fitsheet.describe.reruns.quoting import FIGURES, comparison_name, estimate_name, quote
from fitsheet.describe.reruns.snapshot import Snapshot, Unfitted
from fitsheet.describe.text.trust import TRUST_STATUS_NAMES
from fitsheet.errors import listing

MOST_TERMS_NAMED = 4
_OF_THE_MODEL = {
    Event.WORSE_MARK: "The mark is worse.",
    Event.BETTER_MARK: "The mark is better.",
    Event.GONE: "It is gone.",
    Event.NEW: "It is new.",
    Event.FITTED: "It could not be fitted before.",
    Event.LEVEL: "The level of the intervals changed.",
    Event.ERRORS: "The kind of standard errors changed.",
    Event.UNLIKE: "The two runs do not estimate all the same things, so those that differ stand apart.",
}
_OF_AN_ESTIMATE = {
    Event.SIGN: "The estimate{which} changed sign.",
    Event.TAKES_IN: "The interval{which} now includes {no_effect} (no effect).",
    Event.LEAVES_OUT: "The interval{which} now excludes {no_effect} (no effect).",
}
_RATIO_CROSSED = "The ratio{which} crossed 1, so the effect changed sign."


class Row(NamedTuple):
    """One thing in both runs. A run that lacks it has None."""

    label: str
    old: str | None
    new: str | None
    # Whether a short account needs it.
    is_essential: bool = True


def counts(comparison: Comparison) -> str:
    """Count the models by what became of them, as in "Models: 2 changed, 1 new and 3 unchanged"."""
    fates = Counter(map(_fate, comparison.movements))
    fates["unchanged"] = comparison.unchanged
    parts = [f"{fates[fate]:,} {fate}" for fate in ("changed", "new", "gone", "unchanged") if fates[fate]]
    return f"Models: {fmt.series(parts)}."


def sentences(movement: Movement) -> list[str]:
    """Say what happened to a model, beyond a change in its numbers. The most serious comes first."""
    said = [sentence for event in sorted(movement.events) for sentence in _sentences_on(event, movement)]
    new = _fitted(movement.new)
    if new and new.suspect_lines and Event.WORSE_MARK in movement.events:
        noun = "line" if len(new.suspect_lines) == 1 else "lines"
        said.append(f"Check {noun} {listing(new.suspect_lines, MOST_TERMS_NAMED)} of the data file.")
    for pair in movement.pairs:
        if pair.restated_from and pair.new:
            said.append(
                f"The old estimate was for {comparison_name(pair.restated_from)}, "
                f"and is restated for {comparison_name(pair.new)}."
            )
    return said


def rows(movement: Movement) -> list[Row]:
    """Return n, the estimates, the kind of interval, the mark, and whatever else changed."""
    old = _fitted(movement.old)
    new = _fitted(movement.new)
    if not old and not new:
        return []

    def row(label: str, text: Callable[[Snapshot], str]) -> Row:
        return Row(label, text(old) if old else None, text(new) if new else None)

    table = [row("n", lambda run: f"{run.n:,}")]
    table += [_estimate_row(pair, old, new, is_first=index == 0) for index, pair in enumerate(movement.pairs)]
    table.append(row("interval", _interval_name))
    table.append(row("mark", lambda run: TRUST_STATUS_NAMES[run.mark]))
    if old and new:
        table += [Row(name, old.settings[name], new.settings[name]) for name in movement.settings]
        for index, term in enumerate(movement.reversed_terms):
            before, after = (
                fmt.signed(fmt.number(run.coefficients[term], digits=FIGURES)) for run in (old, new)
            )
            table.append(Row(f"coefficient of {term}", before, after, is_essential=index < MOST_TERMS_NAMED))
    return table


def _fate(movement: Movement) -> str:
    if movement.old is None:
        return "new"
    return "gone" if movement.new is None else "changed"


def _fitted(run: Run | None) -> Snapshot | None:
    return run if isinstance(run, Snapshot) else None


def _sentences_on(event: Event, movement: Movement) -> list[str]:
    if event in _OF_THE_MODEL:
        return [_OF_THE_MODEL[event]]
    if event in _OF_AN_ESTIMATE:
        return _on_estimates(event, movement.pairs)
    if event == Event.UNFITTED and isinstance(movement.new, Unfitted):
        return [f"It could not be fitted: {movement.new.problem}"]
    if event == Event.SETTING:
        names = ["rows (where)" if name == "where" else name for name in movement.settings]
        return [f"The {fmt.series(names)} changed."]
    if event == Event.COEFFICIENT_SIGN:
        noun = "coefficient" if len(movement.reversed_terms) == 1 else "coefficients"
        return [f"The {noun} of {listing(movement.reversed_terms, MOST_TERMS_NAMED)} changed sign."]
    if movement.events == {Event.COEFFICIENTS}:
        return ["Only other coefficients moved."]
    return []


def _on_estimates(event: Event, pairs: list[Pair]) -> list[str]:
    said = []
    for pair in pairs:
        if pair.new and event in events_of(pair):
            has_crossed = event == Event.SIGN and pair.new.measure == "ratio"
            sentence = _RATIO_CROSSED if has_crossed else _OF_AN_ESTIMATE[event]
            which = f" for {comparison_name(pair.new)}" if len(pairs) > 1 else ""
            said.append(sentence.format(which=which, no_effect=pair.new.no_effect))
    return said


def _estimate_row(pair: Pair, old: Snapshot | None, new: Snapshot | None, is_first: bool) -> Row:
    estimate, run = (pair.new, new) if pair.new else (pair.old, old)
    assert estimate and run
    is_notable = bool(old and new and events_of(pair) - {Event.NUMBERS})
    return Row(
        estimate_name(estimate, run),
        quote(pair.old, beside=pair.new) if pair.old else None,
        quote(pair.new, beside=pair.old) if pair.new else None,
        is_essential=is_first or is_notable,
    )


def _interval_name(run: Snapshot) -> str:
    if not any(estimate.has_interval for estimate in run.leading):
        return "none"
    errors = COVARIANCES[run.covariance].in_caption.strip() or "classical"
    return f"{fmt.percent(run.level)}, {errors}"
