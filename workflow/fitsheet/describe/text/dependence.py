"""What to say of rows that are related, in clusters or in a series."""

from fitsheet import formatting as fmt
from fitsheet.describe.naming import COVARIANCES, Naming
from fitsheet.results.diagnostics import Diagnostics, ErrorChoice, Verdict

_AS_IN_OTHER_GROUPS = "other groups call for that, and all use one kind of errors"


def how_related(verdict: Verdict, naming: Naming) -> str:
    """Return a phrase such as "within each school" or "in order of date", from the independence verdict."""
    if verdict.basis == "clustered":
        return f"within each {naming.label(verdict.predictor or '')}"
    if verdict.predictor:
        return f"in order of {naming.label(verdict.predictor)}"
    return "in the file’s order"


def correlation(verdict: Verdict, naming: Naming) -> str:
    """Say how strongly the residuals are correlated, as a sentence without its full stop."""
    measures = verdict.measures
    lag_one = fmt.number(measures.get("autocorrelation"), 2)
    if verdict.basis == "serial":
        order = fmt.sentence_case(how_related(verdict, naming))
        return f"{order}, neighbouring residuals have correlation {lag_one}"
    text = (
        f"The rows fall into {measures['groups']:,.0f} groups by {naming.label(verdict.predictor or '')}, "
        f"within which residuals have correlation {fmt.number(measures['correlation'], 2)}"
    )
    if "autocorrelation" in measures:
        text += f", and {lag_one} between neighbours in order of {naming.label(naming.fit.order or '')}"
    return text


def choice_of_errors(naming: Naming, diagnostics: Diagnostics) -> str:
    """Say which standard errors lead and why, and how to settle a guess. Empty for the textbook's."""
    errors = diagnostics.errors
    if errors.reason in ("default", "survey"):
        return ""
    if errors.clusters:
        sentences = [_on_clusters(naming, errors)]
    elif diagnostics.leading == "serial":
        time = naming.label(errors.column or "")
        cause = _AS_IN_OTHER_GROUPS if errors.reason == "other_groups" else "neighbouring residuals are alike"
        sentences = [f"The intervals allow for a series in {time}, because {cause}."]
    else:
        kind = COVARIANCES[diagnostics.leading].in_caption
        sentences = [f"The intervals use {kind}standard errors, because {_why_robust(naming, errors)}."]
        if (
            errors.reason == "other_groups"
            and diagnostics.headline == "classical"
            and not naming.family.is_linear
        ):
            sentences.append(
                f"None is narrower than the {naming.family.distribution_name} distribution gives."
            )
    if errors.is_guess:
        sentences.append(_how_to_settle(errors))
    return " ".join(sentences)


def _on_clusters(naming: Naming, errors: ErrorChoice) -> str:
    counts = [
        f"{naming.label(clusters.column)} ({clusters.count:,} clusters)" for clusters in errors.clusters
    ]
    text = f"The intervals are clustered by {' and by '.join(counts)}"
    unit = naming.label(errors.clusters[0].column)
    column = naming.label(errors.column) if errors.column else None
    repeated = f"each {unit} is measured repeatedly"
    if column:
        repeated = f"each {unit} has one row for each value of {column}"
    reasons = {
        "absorbed": f"the model absorbs {unit}",
        "fixed_predictor": f"{column} is constant within each {unit}",
        "panel": repeated,
        "repeated": repeated,
        "crossed": "the two cross, and each is measured repeatedly",
        "alike": f"rows with the same {unit} are alike",
        "other_groups": _AS_IN_OTHER_GROUPS,
    }
    return f"{text}, because {reasons[errors.reason]}." if errors.reason in reasons else f"{text}."


def _why_robust(naming: Naming, errors: ErrorChoice) -> str:
    if errors.reason == "other_groups":
        return _AS_IN_OTHER_GROUPS
    if errors.reason == "spread":
        return "the spread is uneven"
    if errors.reason == "dispersion":
        return f"the rows vary more than the {naming.family.distribution_name} distribution allows"
    column = errors.column or ""
    name = naming.label(column) if column in naming.predictors else column
    if errors.reason == "group_sizes":
        return f"the groups of {name} are unequal in size"
    return f"a few rows carry much of the estimate for {name}"


def _how_to_settle(errors: ErrorChoice) -> str:
    columns = ", ".join(clusters.column for clusters in errors.clusters)
    if len(errors.clusters) > 1:
        setting = f"cluster to [{columns}]"
    elif errors.clusters:
        setting = f"cluster to {columns}"
    else:
        setting = f"order to {errors.column}"
    return f"That is a guess: set {setting} to confirm it, or cluster to none if the rows are independent."
