"""Which of a model's results can be relied on, and why."""

from fitsheet import formatting as fmt
from fitsheet.describe.naming import COVARIANCES, FOR_RELATED_ROWS, FOR_UNEVEN_SPREAD, Naming
from fitsheet.describe.precision import share_text
from fitsheet.describe.text import dependence
from fitsheet.results.diagnostics import Coverage, Diagnostics, Trust

TRUST_NAMES = {
    "estimates": "The estimates",
    "inference": "Their intervals and p-values",
    "mean_interval": "The interval for the mean",
    "prediction_interval": "The textbook prediction interval",
    "adaptive_interval": "The adaptive prediction interval",
}
TRUST_STATUS_NAMES = {"yes": "Yes", "caution": "With care", "no": "No"}
FIFTH_NAMES = ("lowest", "second", "middle", "fourth", "highest")

# Each concern as a reason to use a result with care.
_REASONS_FOR_CARE = {
    "influence": "one row stands out",
    "linearity": "the pattern may be curved",
    "variance": "the spread is somewhat uneven",
    "normality": "the errors do not look normal",
    "independence": "the rows may be related",
    "separation": "some rows are predicted perfectly",
    "calibration": "the fitted values stray from the observed ones",
    "dispersion": "the rows vary more than the distribution allows, so use the version that allows for that",
    "few_events": "there are few events for so many coefficients",
    "parallel": "the groups’ slopes are not parallel",
    "clustered": "the rows come in groups, so use the cluster-robust version",
    "two_way": "the rows come in groups, so use the cluster-robust version",
    "serial": "neighbouring rows are related, so use the autocorrelation-robust version",
    "few_carry": "a few rows carry most of an estimate, too few to show their own spread",
    "few_units": "the sample holds few clusters, or a few rows carry most of its weight",
    "few_misses": "there are too few rows to measure its ends well",
    "robust": "the spread is uneven, so use the robust version",
    "few_rows": "there are too few rows to check the assumptions well",
}
# Each concern as a reason not to rely on a result at all.
_REASONS_FOR_FAILURE = {
    "influence": "one row decides the fit",
    "linearity": "the model misses a curve in the data",
    "variance": "the spread is far from constant",
    "normality": "the errors are far from normal",
    "independence": "the rows are related",
    "separation": "the predictors separate the outcomes",
    "calibration": "the fitted values miss the observed ones",
    "long_memory": "the series drifts so slowly that it holds only a few independent values",
    "two_values": "the response takes only two values",
    "narrow_band": "with so many rows it is narrower than the slight curve that the model misses",
    "exact": "an exact fit gives no measure of error",
}
_NO_CONCERN = {
    "estimates": "No check found a missed curve or a row that dominates.",
    "inference": "No check found anything that would distort them.",
}


def worst_coverage(coverage: Coverage) -> str:
    """Name the fifth of the fitted values that a prediction interval covers least, with its coverage."""
    share, index = min(
        (fifth.coverage, index) for index, fifth in enumerate(coverage.fifths) if fifth.coverage is not None
    )
    return f"{share_text(share, 0)} of rows in the {FIFTH_NAMES[index]} fifth of fitted values"


def concerns(trust: Trust, diagnostics: Diagnostics) -> str:
    """Say why a result needs care or cannot be relied on, as a clause."""
    *others, last = [_concern(name, trust.status == "no", diagnostics) for name in trust.because]
    return f"{', '.join(others)}, and {last}" if others else last


def _concern(name: str, has_failed: bool, diagnostics: Diagnostics) -> str:
    verdicts = diagnostics.verdicts
    coverage = {"coverage": diagnostics.coverage, "adaptive_coverage": diagnostics.adaptive_coverage}.get(
        name
    )
    if coverage:
        return f"it covers only {worst_coverage(coverage)}"
    if name == "omitted":
        return f"the model leaves out {fmt.series(omitted.column for omitted in diagnostics.omitted)}"
    if name == "influence" and verdicts["influence"].lines:
        return "a few rows decide the fit" if has_failed else "a few rows pull hard on the fit"
    if name == "influence" and verdicts["influence"].basis == "leverage_one" and not has_failed:
        if verdicts["influence"].measures["rows"] > 1:
            return "some coefficients rest on a single row each"
        return "one coefficient rests on a single row"
    if name == "influence" and "other_line" in verdicts["influence"].measures and not has_failed:
        return "two rows stand out"
    if name == "linearity" and verdicts["linearity"].basis == "pattern":
        return f"the model {'misses' if has_failed else 'may miss'} a pattern in the data"
    # A concern with only one wording has it at either status.
    if has_failed:
        return _REASONS_FOR_FAILURE.get(name) or _REASONS_FOR_CARE[name]
    return _REASONS_FOR_CARE.get(name) or _REASONS_FOR_FAILURE[name]


def do_not_rely(subject: str, trust: Trust, diagnostics: Diagnostics) -> str:
    """Return a sentence that warns against a result, and says why."""
    return f"Do not rely on {subject}: {concerns(trust, diagnostics)}."


def trust_reason(item: str, diagnostics: Diagnostics) -> str:
    """Give the reason for the mark of one kind of result, which is a key of `TRUST_NAMES`."""
    trust = diagnostics.trust[item]
    if trust.because:
        return f"{fmt.sentence_case(concerns(trust, diagnostics))}."
    coverage = {
        "prediction_interval": diagnostics.coverage,
        "adaptive_interval": diagnostics.adaptive_coverage,
    }.get(item)
    if coverage:
        return f"It covers {share_text(coverage.overall, 1)} of rows, each predicted from the others."
    if item == "estimates" and diagnostics.verdicts["influence"].status == "mild":
        return "No check found a missed curve, and no row that stands out distorts the fit."
    if diagnostics.coverage or diagnostics.calibration or diagnostics.leading == "survey":
        return _NO_CONCERN.get(item, "No check found anything that would distort it.")
    return "They describe these rows exactly."


def reliability(naming: Naming, diagnostics: Diagnostics) -> list[str]:
    """Say how far to trust the model as a whole."""
    if naming.fit.exact:
        return [
            "Measurements rarely fit exactly. "
            "The response is probably constant or calculated from the predictors."
        ]
    sentences = [_on_estimates(diagnostics), _on_standard_errors(naming, diagnostics)]
    if "prediction_interval" in diagnostics.trust:
        sentences.append(_on_predictions(naming, diagnostics))
    is_unchecked = (
        diagnostics.verdicts["independence"].status == "unknown" and not diagnostics.errors.clusters
    )
    if naming.fit.sampling_weights:
        sentences.append(_on_the_design(naming))
    elif is_unchecked and diagnostics.trust["estimates"].status != "no":
        sentences.append("All of this supposes that the rows are independent of one another.")
    return [sentence for sentence in sentences if sentence]


def _on_the_design(naming: Naming) -> str:
    fit = naming.fit
    design = (
        f"the sampling weights and the clusters of {fit.cluster}" if fit.cluster else "the sampling weights"
    )
    others = "strata" if fit.cluster else "clusters or strata"
    return (
        f"The intervals and p-values allow for {design}, and for no {others}. "
        "The checks were made on the unweighted rows."
    )


def _on_estimates(diagnostics: Diagnostics) -> str:
    estimates = diagnostics.trust["estimates"]
    inference = diagnostics.trust["inference"]
    if estimates.status == "no":
        return (
            f"Treat this as a rough summary only: {concerns(estimates, diagnostics)}. "
            "Do not rely on its coefficients or their intervals."
        )
    if inference.status == "no":
        return do_not_rely("the intervals or p-values", inference, diagnostics)
    allowed_for = ("robust", "dispersion", diagnostics.leading)
    doubts = [name for name in inference.because if name not in allowed_for]
    if doubts:
        remaining = Trust(status=inference.status, because=doubts)
        return f"Use the result with care: {concerns(remaining, diagnostics)}."
    if diagnostics.leading in FOR_RELATED_ROWS:
        return ""
    return "The checks found no reason to doubt the estimates."


def _on_standard_errors(naming: Naming, diagnostics: Diagnostics) -> str:
    """Why the leading errors are not the classical ones, if they are not."""
    leading = diagnostics.leading
    if leading in FOR_RELATED_ROWS:
        return dependence.allowance(naming, diagnostics)
    dispersion = diagnostics.verdicts.get("dispersion")
    if dispersion and dispersion.status in ("mild", "violated"):
        return (
            f"The rows vary {fmt.number(naming.fit.fit.dispersion, digits=3)} times as much as the "
            f"{naming.family.distribution_name} distribution allows (overdispersion), so the intervals and "
            f"p-values given first are {COVARIANCES[leading].in_caption}ones, which allow for that."
        )
    if leading in FOR_UNEVEN_SPREAD and diagnostics.trust["estimates"].status != "no":
        return dependence.choice_of_errors(naming, diagnostics)
    return ""


def _on_predictions(naming: Naming, diagnostics: Diagnostics) -> str:
    interval = f"prediction interval for a single {naming.case}"
    textbook = diagnostics.trust["prediction_interval"]
    offered = diagnostics.trust.get("adaptive_interval", textbook)
    if offered.status == "no":
        return do_not_rely(f"the {interval}", offered, diagnostics)
    if naming.fit.two_valued:
        return f"A {interval} says little, since {naming.y} takes only two values."
    if textbook.status == "no":
        care = ", with care" if offered.status == "caution" else ""
        return f"The textbook {interval} cannot be relied on here, so use the adaptive one{care}."
    if offered.status == "yes":
        return "Prediction intervals passed their coverage check."
    return ""
