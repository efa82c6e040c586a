"""Why a check that fails need not lower the mark of the leading effect."""

from fitsheet import formatting as fmt
from fitsheet.describe.naming import Naming
from fitsheet.results.diagnostics import CONCERNS_OF_SHAPE, Diagnostics

_ALLOWED_FOR = {
    "variance": "the uneven spread",
    "dispersion": "the extra variation",
    "independence": "the related rows",
}


def allowances(naming: Naming, diagnostics: Diagnostics) -> list[str]:
    """Account for each mild or violated verdict that the leading effect's mark does not name."""
    if naming.fit.exact:
        return []
    effect = diagnostics.trust["effect"]
    harmless = [
        check
        for check, verdict in diagnostics.verdicts.items()
        if verdict.status in ("mild", "violated") and not effect.has(check)
    ]
    if not (diagnostics.errors.clusters or diagnostics.leading == "serial"):
        harmless = [check for check in harmless if check != "independence"]

    sentences = []
    allowed_for = [words for check, words in _ALLOWED_FOR.items() if check in harmless]
    if allowed_for and diagnostics.leading != "classical":
        sentences.append(f"The intervals allow for {fmt.series(allowed_for)}.")
    if "normality" in harmless:
        sentences.append("With this many rows, the shape of the residuals matters little for an estimate.")
    if "influence" in harmless and not effect.has("lone_row"):
        sentences.append(
            "The unusual rows move the leading estimate little beside the width of its interval."
        )
    if {"linearity", "calibration"} & set(harmless) and not effect.has(*CONCERNS_OF_SHAPE):
        sentences.append(_on_lack_of_fit(naming))
    return sentences


def _on_lack_of_fit(naming: Naming) -> str:
    if naming.fit.design == "randomised":
        return "The lack of fit would affect predictions, but randomisation protects the treatment’s effect."
    return "The lack of fit would affect predictions, but the leading estimate holds as an average."
