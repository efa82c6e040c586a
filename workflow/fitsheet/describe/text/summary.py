"""The first page of a report in a few paragraphs, for the terminal and for notebooks."""

from typing import NamedTuple

from fitsheet.describe.advice import ChangeFamily, ChangeFormula, advise
from fitsheet.describe.naming import Naming
from fitsheet.describe.text import page
from fitsheet.describe.text.alternatives import with_formula
from fitsheet.describe.text.data_used import missing_rows, other_decisions
from fitsheet.describe.text.findings import findings
from fitsheet.describe.text.trust import reliability, unused_column
from fitsheet.results.comparison import Search
from fitsheet.results.diagnostics import Diagnostics


class Summary(NamedTuple):
    """The paragraphs, in the order of the page. Advice is apart, since it needs a search for other models."""

    finding: str
    rows: str
    trust: str


def next_command(naming: Naming, diagnostics: Diagnostics, search: Search, command: list[str]) -> str:
    """Return the command that fits the model that is advised, or nothing if none is.

    `command` is that of this model's report, without its formula.
    """
    for step in advise(naming.fit, diagnostics, search):
        if isinstance(step, ChangeFamily):
            return with_formula(command, step.model.formula, step.model.family)
        if isinstance(step, ChangeFormula):
            if step.remedy.must_name_effect and "--effect" not in command:
                command = [
                    *command,
                    *(f"--effect={':'.join(test.predictors)}" for test in naming.fit.effect_tests),
                ]
            return with_formula(command, step.remedy.formula, None)
    return ""


def summary(naming: Naming, diagnostics: Diagnostics) -> Summary:
    """Say what the model found, from which rows, and how far to trust it."""
    paragraphs = (
        findings(naming, diagnostics),
        [page.sample(naming), *missing_rows(naming), *other_decisions(naming.fit)],
        [*reliability(naming, diagnostics), unused_column(naming, diagnostics)],
    )
    return Summary(*(" ".join(filter(None, sentences)) for sentences in paragraphs))
