"""The name of each check of a model's assumptions, and the reason for its verdict."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from fitsheet import formatting as fmt
from fitsheet.describe import phrases
from fitsheet.describe.naming import Naming
from fitsheet.describe.precision import HUGE, cooks_distance_text, share_text, studentised_text
from fitsheet.describe.text import dependence
from fitsheet.describe.text.separation import separation
from fitsheet.results.diagnostics import Verdict
from fitsheet.results.thresholds import (
    AUTOCORRELATION,
    CURVE_SHARE,
    DISPERSION,
    FEW_ROWS,
    KURTOSIS,
    MISFIT,
    P_VALUE,
    SKEWNESS,
    SPREAD_RATIO,
)

MOST_NAMED_ROWS = 12
# On the scale of the link. A larger misfit is quoted as this.
_LARGEST_MISFIT = 9

CHECK_NAMES = {
    "influence": "Influence",
    "linearity": "Linearity",
    "variance": "Constant variance",
    "normality": "Normality",
    "separation": "No separation",
    "calibration": "Calibration",
    "dispersion": "Dispersion",
    "independence": "Independence",
}
STATUS_NAMES = {"ok": "OK", "mild": "Mild", "violated": "Violated", "unknown": "Unknown"}
# By the verdict's basis.
_WHY_UNKNOWN = {
    "exact": "The fit is exact, so there are no residuals to examine.",
    "too_few_rows": "There are too few rows to tell.",
    "no_order": "No order of collection was declared, so this depends on how the data were gathered.",
    "no_sign": "The file’s order and other columns show no sign of related rows, but this still depends on "
    "how the data were gathered.",
    "survey": "Design-based errors do not suppose this, beyond the clusters that were declared.",
    "absorbed": "The errors allow for any correlation within a cluster, and suppose none between clusters.",
    "many_levels": "So many levels are absorbed that the pull of single rows was not worked out.",
    "declared": "The rows were declared independent, so this was not checked.",
    "ties": "Rows share their place in the declared order, so it cannot show that they are independent. "
    "If they belong to groups, declare the cluster.",
    "groups": "The model gives each group its own mean, so there is no line to check.",
    "two_values": "Each numeric predictor takes only two values, so a curve could not be seen.",
    "binary": "Each row has one outcome, so overdispersion cannot arise.",
    "no_counts": "The response is no count of cases, so its variance is estimated from the rows.",
    "saturated": "The model has a coefficient for every row, so nothing is left to check it against.",
    "separated": "The outcomes are predicted perfectly, so there are no misses to examine.",
    "matched": "The model matches each group’s average by construction.",
    "flat": "The fitted values vary too little to check this against them.",
}


class Measured(NamedTuple):
    """What a check measured."""

    # A sentence without its full stop.
    text: str
    # Whether the departure would matter, if it were real.
    is_large: bool


def check_names(checks: Iterable[str]) -> list[str]:
    """Return the names of some checks as they stand within a sentence."""
    return [CHECK_NAMES[check].lower() for check in checks]


def named_rows(influence: Verdict) -> str:
    """Name the rows that mask one another by their lines in the file."""
    lines = [str(line) for line in influence.lines[:MOST_NAMED_ROWS]]
    unnamed = influence.measures["rows"] - MOST_NAMED_ROWS
    if unnamed > 0:
        lines.append(fmt.count(unnamed, "other"))
    return f"the rows on lines {fmt.series(lines)}"


def reason(check: str, verdict: Verdict, naming: Naming) -> str:
    """Give the reason for one check's verdict, in a sentence or two."""
    if verdict.status == "unknown":
        return _WHY_UNKNOWN[verdict.basis]
    if verdict.basis == "separation":
        return _separation(verdict, naming)
    if verdict.basis == "leverage_one":
        return _leverage_one(verdict) + _other_row(verdict)
    measured = _MEASURED[check](verdict, naming)
    text = measured.text
    if verdict.lines and check != "influence":
        rows = fmt.count(verdict.measures["rows"], "row")
        text = f"Without the {rows} that mask one another, {text[0].lower()}{text[1:]}"
    remark = _why_it_passes(check, verdict, measured, naming.fit.n) if verdict.status == "ok" else ""
    text = f"{text} ({verdict.test}, {fmt.p_statement(verdict.p)}){remark}."
    return text + _other_row(verdict) + _source_of_dispersion(verdict)


def _why_it_passes(check: str, verdict: Verdict, measured: Measured, n: int) -> str:
    """A clause for a verdict of OK whose numbers might suggest otherwise."""
    if n < FEW_ROWS and check != "influence":
        return f"; that is no evidence of a problem, but {n} rows are too few to tell"
    evidence = phrases.evidence(verdict.p, P_VALUE.mild)
    if evidence == "clear" and check == "influence":
        return ", so there is an outlier, but it does not move the fit much"
    if evidence == "clear":
        return ", which is detectable but too small to matter"
    if evidence == "unclear" and measured.is_large:
        return ", which chance could well produce"
    return ""


def _separation(verdict: Verdict, naming: Naming) -> str:
    if naming.fit.separation:
        return separation(naming)
    return f"{'No part' if verdict.status == 'ok' else 'Part'} of the data is predicted perfectly."


def _leverage_one(verdict: Verdict) -> str:
    rows = f"the row on line {verdict.line}"
    result = "part of the model rests on one row and its influence measures are undefined"
    if verdict.measures["rows"] > 1:
        rows += f" and {fmt.count(verdict.measures['rows'] - 1, 'other')}"
        result = "parts of the model rest on single rows, whose influence measures are undefined"
    return f"The fit must pass exactly through {rows} (leverage 1), so {result}."


def _other_row(verdict: Verdict) -> str:
    """A sentence on a second row that the verdict names, after a space. Empty if there is none."""
    measures = verdict.measures
    if "other_line" not in measures:
        return ""
    return (
        f" Look also at the row on line {measures['other_line']:.0f}: "
        f"its Cook’s distance is {cooks_distance_text(measures['other_cooks_distance'])} "
        f"and its studentised residual is {studentised_text(measures['other_signed_residual'])} "
        f"({fmt.p_statement(measures['other_p'])})."
    )


def _source_of_dispersion(verdict: Verdict) -> str:
    """A sentence on a row that sets the dispersion by itself, after a space. Empty if there is none."""
    measures = verdict.measures
    if "dispersion_line" not in measures:
        return ""
    return (
        f" Line {measures['dispersion_line']:.0f} alone makes {share_text(measures['dispersion_share'], 0)} "
        "of that dispersion, so its measures understate how far out it lies."
    )


def influence_scaling(verdict: Verdict, naming: Naming) -> str:
    """Say how the measures of influence differ from the textbook's, as a phrase. Empty if they do not."""
    if "dispersion" in verdict.measures:
        return f"allowing for a dispersion of {fmt.number(verdict.measures['dispersion'], digits=3)}"
    if naming.fit.binary and naming.fit.weights:
        return f"for a single {naming.case} of a row"
    return ""


def _linearity(verdict: Verdict, naming: Naming) -> Measured:
    if naming.has_only_groups:
        subject = "An interaction"
    elif verdict.predictor:
        subject = f"A curve in {naming.label(verdict.predictor)}"
    else:
        subject = "A curve"
    if "misfit" in verdict.measures:
        return _misfit(subject, verdict, naming)
    share = verdict.measures["share"]
    amount = fmt.percent(share, 1) if share >= 0.0005 else "almost none"
    return Measured(f"{subject} would explain {amount} of the residual variance", share >= CURVE_SHARE.mild)


def _calibration(verdict: Verdict, naming: Naming) -> Measured:
    return _misfit("Matching the observed average in each band of fitted values", verdict, naming)


def _misfit(subject: str, verdict: Verdict, naming: Naming) -> Measured:
    misfit = verdict.measures["misfit"]
    if misfit < 0.005:
        amount = "almost nothing"
    else:
        amount = f"typically {fmt.percent(math.expm1(min(misfit, _LARGEST_MISFIT)), 0)}"
    text = f"{subject} would move the fitted {naming.family.ratio_of} by {amount}"
    return Measured(text, misfit >= MISFIT.mild)


def _dispersion(verdict: Verdict, naming: Naming) -> Measured:
    ratio = verdict.measures["dispersion"]
    distribution = naming.family.distribution_name
    text = f"The variance is {fmt.number(ratio, digits=3)} times that of the {distribution} distribution"
    return Measured(text, ratio >= DISPERSION.mild)


def _variance(verdict: Verdict, naming: Naming) -> Measured:
    if verdict.basis == "errors_differ":
        text = (
            "The spread is wider in the rows that weigh most, "
            f"so a robust error is {fmt.number(verdict.measures['error_ratio'], 2)} times its classical one"
        )
        return Measured(text, is_large=True)
    ratio = verdict.measures["ratio"]
    factor = max(ratio, 1 / ratio)
    times = f"{fmt.number(factor, digits=3)} times" if factor < HUGE else f"over {HUGE:,} times"
    if verdict.basis == "groups_differ":
        across = naming.label(verdict.predictor) if verdict.predictor else "the fitted values"
        text = f"Across {across}, the residual SD is {times} as large in one group of rows as in another"
        return Measured(text, is_large=True)
    widens = ratio >= 1
    wide = phrases.highest_or_lowest(widens)
    narrow = phrases.highest_or_lowest(not widens)
    text = f"The residual SD in the {wide} fifth of fitted values is {times} that in the {narrow}"
    return Measured(text, factor >= SPREAD_RATIO.mild)


def _normality(verdict: Verdict, naming: Naming) -> Measured:
    skewness = verdict.measures["skewness"]
    kurtosis = verdict.measures["excess_kurtosis"]
    traits = []
    if abs(skewness) >= SKEWNESS.mild:
        traits.append(phrases.skewed(skewness))
    if abs(kurtosis) >= KURTOSIS.mild:
        traits.append("heavy-tailed" if kurtosis > 0 else "light-tailed")
    numbers = f"skewness {fmt.number(skewness, 2)} and excess kurtosis {fmt.number(kurtosis, 2)}"
    if verdict.status == "ok":
        return Measured(f"The residuals have {numbers}, where normal ones have 0", bool(traits))
    return Measured(f"The residuals are {fmt.series(traits)}, with {numbers}", is_large=True)


def _influence(verdict: Verdict, naming: Naming) -> Measured:
    distance = cooks_distance_text(verdict.measures["cooks_distance"])
    # Rows that mask one another may lie on both sides, so theirs has no sign.
    size = studentised_text(verdict.measures["studentised_residual" if verdict.lines else "signed_residual"])
    scaling = influence_scaling(verdict, naming)
    if scaling:
        size += f", {scaling}"
    if verdict.status == "ok":
        text = f"The largest Cook’s distance is {distance} and the largest studentised residual is {size}"
        return Measured(text, is_large=False)
    opening = "The fit depends heavily on" if verdict.status == "violated" else "Look at"
    if verdict.lines:
        text = (
            f"{opening} {named_rows(verdict)}, which mask one another: together their Cook’s distance "
            f"is {distance}, and against the other rows their smallest studentised residual is {size}"
        )
    else:
        values = f" ({naming.point(verdict.at)})" if 0 < len(verdict.at) <= 2 else ""
        text = (
            f"{opening} the row on line {verdict.line} of the file{values}: "
            f"its Cook’s distance is {distance} and its studentised residual is {size}"
        )
    return Measured(text, is_large=True)


def _independence(verdict: Verdict, naming: Naming) -> Measured:
    if verdict.basis != "lag":
        return Measured(dependence.correlation(verdict, naming), is_large=False)
    correlation = verdict.measures["autocorrelation"]
    order = naming.label(naming.fit.order or "")
    text = f"In order of {order}, neighbouring residuals have correlation {fmt.number(correlation, 2)}"
    return Measured(text, abs(correlation) >= AUTOCORRELATION.mild)


_MEASURED: dict[str, Callable[[Verdict, Naming], Measured]] = {
    "influence": _influence,
    "linearity": _linearity,
    "variance": _variance,
    "normality": _normality,
    "independence": _independence,
    "calibration": _calibration,
    "dispersion": _dispersion,
}
