"""A model in a few paragraphs, for the terminal and for notebooks."""

from fitsheet.describe.naming import Naming
from fitsheet.describe.text.findings import findings
from fitsheet.describe.text.goodness import variation_explained
from fitsheet.describe.text.next_steps import next_steps
from fitsheet.describe.text.trust import reliability
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.report import Report


def finding_and_reliability(naming: Naming, diagnostics: Diagnostics) -> list[str]:
    """Return a paragraph on what the model found, and one on how far to trust it."""
    finding = [*findings(naming, diagnostics), variation_explained(naming)]
    return [" ".join(finding), " ".join(reliability(naming, diagnostics))]


def summary(naming: Naming, report: Report) -> list[str]:
    """Return three paragraphs: the finding, how far to trust it, and any next steps."""
    steps = next_steps(naming, diagnostics=report, search=report)
    return list(filter(None, [*finding_and_reliability(naming, report), " ".join(steps)]))
