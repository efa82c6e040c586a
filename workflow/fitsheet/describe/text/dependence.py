"""What to say of rows that are related, in clusters or in a series."""

from fitsheet import formatting as fmt
from fitsheet.describe.naming import COVARIANCES, Naming
from fitsheet.results.diagnostics import Diagnostics, Verdict

# The least ratio of an interval's width to the classical one's that is worth mentioning.
NOTABLY_WIDER = 1.15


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
    return allowance(naming, diagnostics) if diagnostics.leading in ("clustered", "serial") else ""


def allowance(naming: Naming, diagnostics: Diagnostics) -> str:
    """Say that the leading intervals allow for related rows, and how much wider that makes them."""
    verdict = diagnostics.verdicts["independence"]
    related = "are related" if verdict.status == "violated" else "may be related"
    groups = f" ({verdict.measures['groups']:,.0f} groups)" if verdict.basis == "clustered" else ""
    text = (
        f"The rows {related} {how_related(verdict, naming)}{groups}, so the intervals and p-values given "
        f"first are {COVARIANCES[diagnostics.leading].in_sentence}ones, which allow for that."
    )
    ratios = _width_ratios(naming, diagnostics)
    if ratios and max(ratios) >= NOTABLY_WIDER:
        up_to = "up to " if len(ratios) > 1 else ""
        text += f" They are {up_to}{fmt.number(max(ratios), 1)} times as wide as the textbook’s."
    return text


def _width_ratios(naming: Naming, diagnostics: Diagnostics) -> list[float]:
    """The width of each leading interval over its classical one. The intercept counts only if it is alone."""
    coefficients = naming.fit.coefficients
    slopes = [coefficient for coefficient in coefficients if coefficient.parts]
    ratios = []
    for coefficient in slopes or coefficients:
        leading = naming.interval_by(diagnostics.leading, coefficient)
        classical = naming.interval_by("classical", coefficient)
        if leading and classical:
            margin = (leading.upper or 0) - coefficient.estimate
            classical_margin = (classical.upper or 0) - coefficient.estimate
            ratios.append(margin / (classical_margin or 1))
    return ratios
