"""The significance tests that a template can call, with R's arguments, and what it sees of their results."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from jinja2 import StrictUndefined
from markupsafe import Markup

from fitsheet.describe.significance import counts, means
from fitsheet.describe.significance.arguments import is_number
from fitsheet.describe.significance.htest import SignificanceTest, printout
from fitsheet.describe.tables.counts import counts_table, expected_table
from fitsheet.describe.views.base import Context, View, choose
from fitsheet.document.blanks import Tolerance
from fitsheet.document.text import protect
from fitsheet.document.values import Record
from fitsheet.errors import InputError

_FUNCTIONS: dict[str, Callable[..., SignificanceTest]] = {
    "t_test": means.t_test,
    "cor_test": means.cor_test,
    "prop_test": counts.prop_test,
    "binom_test": counts.binom_test,
    "chisq_test": counts.chisq_test,
}
# Below this expected count, R warns that a chi-squared p-value may be wrong.
LEAST_EXPECTED = 5


def run_test(name: str, context: Context, /, *arguments: Any, **options: Any) -> "SignificanceView":
    """Run the test that a template calls by this name."""
    return SignificanceView(name, _FUNCTIONS[name](*arguments, **options), context)


class SignificanceView(View):
    """A test's result. A number that the test lacks stops the build, but only if it is used."""

    def __init__(self, name: str, test: SignificanceTest, context: Context) -> None:
        super().__init__(f"tests.{name}", context)
        self._test = test
        context.blanks.answers.software_output.append(lambda: printout(test))
        outcome = test.outcome
        self.kind = test.kind
        self.method = protect(test.method)
        self.parameter = protect(test.parameter)
        self.compared_with = protect(test.compared_with)
        self.difference = protect(test.difference)
        self.unit = protect(test.unit)
        self.null = test.hypothesis.null
        self.alternative = test.hypothesis.alternative
        self.level = test.hypothesis.level
        self.alpha = round(1 - self.level, 10)
        self.samples = [Record(sample, label=protect(str(sample["label"]))) for sample in test.samples]

        self.statistic = outcome.statistic
        self.p = outcome.p
        self.df = self._optional("df")
        self.estimate = self._optional("estimate")
        self.se = self._optional("se")
        self.z = self._optional("z")
        self.lower = self._optional("lower")
        self.upper = self._optional("upper")
        self.is_corrected = test.is_corrected
        self.correction = outcome.correction
        self.has_small_counts = any(mean < LEAST_EXPECTED for mean in outcome.expected)

    def at_level(self, alpha: float) -> "SignificanceView":
        """Return a chi-squared test, which has no `conf.level`, with this significance level."""
        if self._test.outcome.lower is not None:
            raise InputError("This test’s significance level is 1 − `conf.level`. Set that instead.")
        if not (is_number(alpha) and 0 < alpha < 1):
            raise InputError(f"`alpha` is a number between 0 and 1, not {alpha!r}. Write 5% as 0.05.")
        hypothesis = self._test.hypothesis._replace(level=1 - alpha)
        return SignificanceView(self.name, replace(self._test, hypothesis=hypothesis), self._context)

    def _optional(self, name: str) -> Any:
        value = getattr(self._test.outcome, name)
        if value is None:
            return StrictUndefined(f"This test gives no `{name}`, and neither does R's. Remove it.")
        return value

    @property
    def cells(self) -> list[Record]:
        """The `row`, `column`, `observed` count and `expected` count of each cell, row by row."""
        table = self._test.counts
        if not table:
            raise InputError("Only a chi-squared test has a table of counts. Use printout().")
        expected = iter(self._test.outcome.expected)
        return [
            Record(row=protect(row), column=protect(column), observed=observed, expected=next(expected))
            for row, counts_in_row in zip(table.rows, table.counts, strict=True)
            for column, observed in zip(table.columns, counts_in_row, strict=True)
        ]

    def table(
        self,
        kind: str = "observed",
        caption: str | None = None,
        id: str | None = None,
        blank: Any = False,
        tolerance: Tolerance = None,
    ) -> Markup:
        """Set the "observed" or the "expected" counts of a chi-squared test."""
        expected = [cell["expected"] for cell in self.cells]
        table = self._test.counts
        assert table
        tables = {
            "observed": lambda: counts_table(table, "cases", proportions=None, margins=True),
            "expected": lambda: expected_table(table, expected),
        }
        return self._table(choose(kind, "table", tables)(), caption, id, blank, tolerance)

    def printout(
        self,
        caption: str | None = None,
        id: str | None = None,
        blank: Any = False,
        tolerance: Tolerance = None,
    ) -> Markup:
        """Set what R prints for the test."""
        return self._printout(printout(self._test), caption, id, blank, tolerance)
