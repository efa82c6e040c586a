"""What to say of groups: their labels, whether they differ, and whether their slopes are parallel."""

from fitsheet import formatting as fmt
from fitsheet.describe import phrases
from fitsheet.describe.naming import Naming
from fitsheet.describe.text.inference import p_in_brackets
from fitsheet.errors import InputError
from fitsheet.results.base import CovarianceName, Point
from fitsheet.results.diagnostics import Diagnostics, Verdict
from fitsheet.results.fit import AdjustedMean, Grouping, PairwiseDifference
from fitsheet.results.thresholds import P_VALUE

# With more numeric predictors than this, the values that they are held at are not listed.
MOST_HELD = 4
# What the slopes do when the check that they are parallel passes.
_NEARLY_PARALLEL: dict[phrases.Evidence, str] = {
    "clear": "differ too little to matter",
    "unclear": "do not clearly differ",
    "untestable": phrases.GROUPS_DIFFER["untestable"],
}


def groupings(naming: Naming) -> list[Grouping]:
    """Return the model's adjusted means by category, and refuse a model that has none."""
    if not naming.fit.groups:
        raise InputError("This needs a model with a category and some scatter. Remove it.")
    return naming.fit.groups


def title(grouping: Grouping, naming: Naming) -> str:
    """Name the category, or the crossed categories, that make the groups."""
    return " × ".join(map(naming.label, grouping.predictors))


def mean_label(mean: AdjustedMean, naming: Naming) -> str:
    """Name one group by its levels."""
    return ", ".join(naming.value(name, value) for name, value in mean.at.items())


def gap_label(gap: PairwiseDifference, grouping: Grouping, naming: Naming) -> str:
    """Name a difference between two groups. "b vs a" is b's mean less a's."""
    first = mean_label(grouping.means[gap.first], naming)
    second = mean_label(grouping.means[gap.second], naming)
    return f"{second} vs {first}"


def centre_name(naming: Naming) -> str:
    """Name what is estimated in each group, such as "mean weight" or "probability of survival"."""
    if naming.fit.exposure:  # It is held at its mean, and not at the amount that rates are per.
        return f"mean of {naming.y}"
    return naming.outcome or f"{naming.centre} {naming.y}"


def rounded_point(point: Point) -> Point:
    """Round the means at which numbers are held to four figures."""
    return {
        name: float(f"{value:.4g}") if isinstance(value, float) else value for name, value in point.items()
    }


def adjustment(naming: Naming) -> str:
    """Say what the means are adjusted for. Empty if they are the groups' plain means."""
    grouping = groupings(naming)[0]
    held = rounded_point(grouping.held)
    sentences = []
    if len(held) > MOST_HELD:
        sentences.append("Numeric predictors are at their means.")
    elif held:
        sentences.append(f"They are at {naming.point(held)}.")
    if grouping.averaged:
        averaged = fmt.series(map(naming.label, grouping.averaged))
        if len(grouping.averaged) > MOST_HELD:
            averaged = "other categories"
        sentences.append(
            f"The levels of {averaged} count equally, however rare, "
            f"so these can be far from the averages over the {naming.rows}."
        )
    return " ".join(sentences)


def sentences(naming: Naming, diagnostics: Diagnostics) -> list[str]:
    """Say whether each category's groups differ, and whether their slopes are parallel."""
    texts = [_whether_they_differ(grouping, naming, diagnostics.leading) for grouping in naming.fit.groups]
    if diagnostics.parallel:
        texts.append(parallel_slopes(diagnostics.parallel, naming))
    return texts


def _whether_they_differ(grouping: Grouping, naming: Naming, covariance: CovarianceName) -> str:
    alpha = 1 - naming.fit.level
    p = grouping.by(covariance).p
    evidence = phrases.evidence(p, alpha)
    text = (
        f"The {len(grouping.means)} groups of {title(grouping, naming)} "
        f"{phrases.GROUPS_DIFFER[evidence]}{p_in_brackets(p, covariance)}"
    )
    if evidence == "clear" and len(grouping.pairs) > 1:
        clear = [phrases.evidence(gap.by(covariance).p, alpha) for gap in grouping.pairs].count("clear")
        verb = "does" if clear == 1 else "do"
        text += f", and {clear or 'none'} of their {len(grouping.pairs)} pairs clearly {verb}"
    return f"{text}."


def parallel_slopes(verdict: Verdict, naming: Naming) -> str:
    """Give the reason for the verdict on whether the groups' slopes are parallel."""
    slopes = f"slopes for the groups of {naming.label(verdict.predictor or '')}"
    test = f"({verdict.test}, {fmt.p_statement(verdict.p)})"
    if verdict.status == "ok":
        claim = _NEARLY_PARALLEL[phrases.evidence(verdict.p, P_VALUE.mild)]
        return f"The comparison supposes parallel slopes, and the {slopes} {claim} {test}."
    claim = "are not parallel" if verdict.status == "violated" else "may not be parallel"
    return f"The {slopes} {claim} {test}, so one gap does not describe the whole range."
