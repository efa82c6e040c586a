"""Which of a model's results can be relied on, and why."""

from collections.abc import Callable

from fitsheet import formatting as fmt
from fitsheet.describe.naming import Naming
from fitsheet.describe.precision import share_text
from fitsheet.describe.text import dependence
from fitsheet.describe.text.leading import Quoter
from fitsheet.formula.scope import INSTRUMENTS
from fitsheet.results.diagnostics import OF_ESTIMATES, Coverage, Diagnostics, Trust

TRUST_NAMES = {
    "effect": "The leading effect",
    "estimates": "The estimates",
    "inference": "Their intervals and p-values",
    "mean_interval": "The interval for the mean",
    "prediction_interval": "The textbook prediction interval",
    "adaptive_interval": "The adaptive prediction interval",
    "at_the_edge": "Any interval at the edge of the data",
}
TRUST_STATUS_NAMES = {"yes": "Yes", "caution": "With care", "no": "No"}
FIFTH_NAMES = ("lowest", "second", "middle", "fourth", "highest")
MOST_TERMS_NAMED = 3
MOST_REASONS = 2

# Each concern as a reason to use a result with care.
_REASONS_FOR_CARE = {
    "variance": "the spread is somewhat uneven",
    "normality": "the errors do not look normal",
    "independence": "residuals that are neighbours in the declared order are correlated",
    "file_order": (
        "neighbouring rows of the file have similar residuals, so the interval may be too narrow (set order "
        "to a column of times, cluster to a column of groups, or cluster to none if the file was only sorted)"
    ),
    "set_aside": "this group’s rows look related in a way that the errors common to all groups leave out",
    "new_cluster": "it holds on average over the clusters, and not within any one",
    "separation": "some rows are predicted perfectly",
    "lone_row": "part of the fit rests on a single row",
    "pattern": "the predictors’ effects do not add up on this scale, so each is only an average",
    "calibration": "the fitted values stray from the observed ones",
    "few_events": "there are few events for so many coefficients",
    "few_carry": "the rows that carry most of the estimate are too few to show their own spread",
    "few_units": "the sample holds few clusters, or a few rows carry most of its weight",
    "few_misses": "there are too few rows to measure its ends well",
    "few_rows": "there are too few rows to check the assumptions well",
    "missing": "the rows left out for missing values may differ from those that remain",
    "sparse": "in a small group or at a remote value, there are too few rows to show the spread there",
    "edge": "a curve or a change in spread that is too slight to detect would matter there",
}
# Each concern as a reason not to rely on a result at all.
_REASONS_FOR_FAILURE = {
    "variance": "the spread is far from constant",
    "normality": "the errors are far from normal",
    "separation": "some outcomes are predicted perfectly, so the data set no limit on one side",
    "calibration": "the fitted values miss the observed ones",
    "long_memory": "the series drifts so slowly that it holds only a few independent values",
    "two_values": "the response takes only two values",
    "narrow_band": "with so many rows it is narrower than the slight curve that the model misses",
    "exact": "an exact fit gives no measure of error",
}
_SUPPOSITIONS = {
    "straight_line": "the relationship stays straight to the edges of the data",
    "fitted_curve": "the fitted curve has the right shape",
    "independent_rows": "the rows are independent",
    "independent_clusters": "the clusters are independent",
    "missing_at_random": "the rows with missing values are like the rest",
}

Label = Callable[[str], str]


def worst_coverage(coverage: Coverage) -> str:
    """Name the fifth of the fitted values that a prediction interval covers least, with its coverage."""
    share, index = min(
        (fifth.coverage, index) for index, fifth in enumerate(coverage.fifths) if fifth.coverage is not None
    )
    return f"{share_text(share, 0)} of rows in the {FIFTH_NAMES[index]} fifth of fitted values"


def concerns(trust: Trust, diagnostics: Diagnostics, label: Label = str) -> str:
    """Say why a result needs care or cannot be relied on, as a clause. `label` names a column."""
    clauses = [_concern(name, trust.status == "no", diagnostics, label) for name in trust.because]
    *others, last = dict.fromkeys(clauses)
    separator = "; " if any(", " in clause for clause in clauses) else ", "
    return separator.join([*others, f"and {last}"]) if others else last


def _concern(name: str, has_failed: bool, diagnostics: Diagnostics, label: Label) -> str:
    match name:
        case "coverage" if diagnostics.coverage:
            return f"it covers only {worst_coverage(diagnostics.coverage)}"
        case "adaptive_coverage" if diagnostics.adaptive_coverage:
            return f"it covers only {worst_coverage(diagnostics.adaptive_coverage)}"
        case "influence":
            return _on_influence(has_failed, diagnostics)
        case "linearity" | "control_curve":
            return _on_curves(name, has_failed, diagnostics, label)
        case "parallel":
            column = diagnostics.parallel.predictor if diagnostics.parallel else None
            return f"the slopes differ between the groups{f' of {label(column)}' if column else ''}"
        case "one_cluster" | "few_clusters":
            return _on_clusters(name, diagnostics, label)
    # A concern with only one wording has it at either status.
    if has_failed:
        return _REASONS_FOR_FAILURE.get(name) or _REASONS_FOR_CARE[name]
    return _REASONS_FOR_CARE.get(name) or _REASONS_FOR_FAILURE[name]


def _on_influence(has_failed: bool, diagnostics: Diagnostics) -> str:
    influence = diagnostics.verdicts["influence"]
    if influence.lines:
        return "a few rows decide the fit" if has_failed else "a few rows pull hard on the fit"
    if has_failed:
        return "one row decides the fit"
    if "other_line" in influence.measures and influence.basis != "leverage_one":
        return "two rows pull hard on the fit"
    return "one row pulls hard on the fit"


def _on_curves(concern: str, has_failed: bool, diagnostics: Diagnostics, label: Label) -> str:
    curves = diagnostics.curves
    if concern == "linearity":
        curves = [curve for curve in curves if curve.status == ("violated" if has_failed else "mild")]
    names = fmt.series(label(curve.predictor) for curve in curves if curve.predictor)
    if concern == "control_curve":
        far = "a long way" if has_failed else "noticeably"
        return f"the model misses a curve in {names}, and following it would move the estimate {far}"
    verb = "misses" if has_failed else "may miss"
    return f"the model {verb} a curve in {names}" if names else f"the model {verb} a pattern in the data"


def _on_clusters(concern: str, diagnostics: Diagnostics, label: Label) -> str:
    errors = diagnostics.errors
    unit = label(errors.clusters[0].column) if errors.clusters else "cluster"
    if concern == "one_cluster":
        return f"the estimate rests on a single {unit}, which may differ from the rest for other reasons"
    return "the estimate rests on too few clusters"


def _supposing(trust: Trust) -> str:
    return fmt.series(f"that {_SUPPOSITIONS[supposition]}" for supposition in trust.supposes)


def do_not_rely(subject: str, trust: Trust, diagnostics: Diagnostics) -> str:
    """Return a sentence that warns against a result, and says why."""
    return f"Do not rely on {subject}: {concerns(trust, diagnostics)}."


def mark_reason(trust: Trust, diagnostics: Diagnostics, label: Label = str) -> str:
    """Give the reason for any mark, such as a coefficient's. A "Yes" says what it supposes."""
    if trust.because:
        return f"{fmt.sentence_case(concerns(trust, diagnostics, label))}."
    supposing = f" It supposes {_supposing(trust)}." if trust.supposes else ""
    return f"No check found anything that would distort it.{supposing}"


def trust_reason(item: str, diagnostics: Diagnostics) -> str:
    """Give the reason for the mark of one kind of result, which is a key of `TRUST_NAMES`."""
    trust = diagnostics.trust[item]
    if item in ("estimates", "inference"):
        return _on_coefficients(item, diagnostics)
    if trust.because or item == "effect":
        return mark_reason(trust, diagnostics)
    coverage = {
        "prediction_interval": diagnostics.coverage,
        "adaptive_interval": diagnostics.adaptive_coverage,
    }.get(item)
    reason = "No check found anything that would distort it."
    if coverage:
        reason = f"It covers {share_text(coverage.overall, 1)} of rows, each predicted from the others."
    if "at_the_edge" not in diagnostics.trust:
        return reason
    shape = "a straight line" if "straight_line" in trust.supposes else "the fitted curve"
    return (
        f"{reason} Use it with care at the edge of the data, where it supposes {shape} that few rows confirm."
    )


def _on_coefficients(item: str, diagnostics: Diagnostics) -> str:
    """The reason for the worst of the coefficients' marks, and the terms that it spares, if there are any."""
    trust = diagnostics.trust[item]
    if not trust.because:
        if diagnostics.trust["inference"].has("exact"):
            return "They describe these rows exactly."
        if item == "estimates":
            return "No check found a missed curve or a row that would distort them."
        return "No check found anything that would distort them."
    slopes = {term: mark for term, mark in diagnostics.marks.items() if term != "(Intercept)"}
    affected = [term for term, mark in slopes.items() if set(mark.because) & set(trust.because)]
    reason = mark_reason(trust, diagnostics)
    if not 0 < len(affected) < len(slopes):
        return reason
    if len(affected) > MOST_TERMS_NAMED:
        return f"{reason} This concerns {len(affected):,} of the coefficients."
    return f"{reason} This concerns {fmt.series(affected)}."


def reliability(naming: Naming, diagnostics: Diagnostics) -> list[str]:
    """Say in one to three sentences how far to trust the leading effect, and which errors lead and why."""
    if naming.fit.exact:
        return [
            "Measurements rarely fit exactly. "
            "The response is probably constant or calculated from the predictors."
        ]
    if naming.fit.sampling_weights:
        errors = _on_the_survey(naming)
    else:
        errors = dependence.choice_of_errors(naming, diagnostics)
    # In R's ivreg, y ~ x | z has an instrument, and one that is a yes or no would pass for two clusters.
    if 2 in naming.fit.absorbed.values() and diagnostics.trust["effect"].has("one_cluster", "few_clusters"):
        errors = f"The columns after the | are absorbed, and {INSTRUMENTS}"
    return [sentence for sentence in (_on_the_effect(naming, diagnostics), errors) if sentence]


def _on_the_effect(naming: Naming, diagnostics: Diagnostics) -> str:
    trust = diagnostics.trust["effect"]
    is_one = len(naming.fit.leading_effects) <= 1
    if trust.status == "yes":
        subject = "this estimate or its interval" if is_one else "these estimates or their intervals"
        supposing = f", supposing {_supposing(trust)}" if trust.supposes else ""
        return f"The checks found no reason to doubt {subject}{supposing}."

    # Only the curves of the effect's own predictors are its fault.
    if trust.has("linearity") and not trust.has("control_curve"):
        own = {name for test in naming.fit.effect_tests for name in test.predictors}
        curves = [curve for curve in diagnostics.curves if curve.predictor in own]
        diagnostics = diagnostics.model_copy(update={"curves": curves or diagnostics.curves})
    gravest = trust.model_copy(update={"because": trust.because[:MOST_REASONS]})
    reasons = concerns(gravest, diagnostics, naming.label)
    subject = "this estimate" if is_one else "these estimates"
    if trust.status == "caution":
        return f"Use {subject} with care: {reasons}."
    if not set(trust.because) & set(OF_ESTIMATES):
        subject = "the interval or the p-value" if is_one else "the intervals or the p-values"
    return f"Do not rely on {subject}: {reasons}."


def _on_the_survey(naming: Naming) -> str:
    fit = naming.fit
    design = (
        f"the sampling weights and the clusters of {fit.cluster}" if fit.cluster else "the sampling weights"
    )
    others = "strata" if fit.cluster else "clusters or strata"
    return (
        f"The intervals and p-values allow for {design}, and for no {others}. "
        "The checks were made on the unweighted rows."
    )


def unused_column(naming: Naming, diagnostics: Diagnostics) -> str:
    """Note a column that would move the leading estimate a long way. Empty if there is none."""
    found = diagnostics.sensitivity
    if not (found and found.estimate and naming.fit.leading_effects):
        return ""
    effect = naming.fit.leading_effects[0]
    factor = found.adjusted / found.estimate
    if effect.measure == "ratio":
        adjusted = effect.estimate**factor
    elif effect.measure == "relative":
        adjusted = (1 + effect.estimate) ** factor - 1
    else:
        adjusted = effect.estimate * factor
    quoter = Quoter(naming, diagnostics.leading, [effect])
    before, after = (
        quoter.effect(effect.model_copy(update={"estimate": estimate, "inference": {}}))
        for estimate in (effect.estimate, adjusted)
    )
    column = naming.label(found.column)
    which = "the estimate" if len(naming.fit.leading_effects) == 1 else "the first estimate"
    return (
        f"Adjusting for {column}, which the model does not use, would move {which} from {before} to about "
        f"{after}. Whether to adjust depends on the question: do not if {column} is itself an outcome."
    )
