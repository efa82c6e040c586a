"""A comparison of models as a template sees it."""

from functools import cached_property
from typing import Any

from jinja2 import StrictUndefined
from markupsafe import Markup

from fitsheet import formatting as fmt
from fitsheet.describe.naming import Naming
from fitsheet.describe.printouts.comparison import comparison_printout, print_tests
from fitsheet.describe.printouts.deviances import nested_deviances, require_counts
from fitsheet.describe.tables.comparison import OBSTACLES, ComparisonTables
from fitsheet.describe.text.alternatives import coverage_of_each, which_is_better
from fitsheet.describe.views.base import Context, View, call_kind, choose
from fitsheet.describe.views.methods import Method, comparison_by, named_method
from fitsheet.document.blanks import Tolerance
from fitsheet.document.text import protect
from fitsheet.document.values import Record
from fitsheet.errors import InputError
from fitsheet.hand.output import likelihood_ratio_test, nested_test
from fitsheet.results.comparison import Comparison, NestedTest


class ComparisonView(View):
    """What a template gets as `comparisons.NAME`."""

    def __init__(
        self, subject: str, comparison: Comparison, naming: Naming, context: Context, method: Method
    ) -> None:
        super().__init__(subject, context)
        self._comparison = comparison
        self._naming = naming
        context.blanks.answers.software_output.append(lambda: print_tests(comparison))
        self.method = method
        self.n = comparison.n
        self.level = comparison.level
        self.alpha = naming.fit.alpha
        self.better = comparison.better or ""
        self.models = [
            Record.of(model.model_dump() | {"formula": protect(model.formula)}) for model in comparison.models
        ]

    def using(self, method: str) -> "ComparisonView":
        """Return the same comparison, with its p-values by this method."""
        chosen = named_method(method, ("textbook", "leading"))
        return ComparisonView(self._subject, self._comparison, self._naming, self._context, chosen)

    @cached_property
    def tests(self) -> list[Record]:
        """The test of each model against the next."""
        formulas = {model.name: protect(model.formula) for model in self._comparison.models}
        return [
            Record(_numbers(test, self.method), smaller=formulas[test.smaller], larger=formulas[test.larger])
            for test in self._comparison.nested
        ]

    @property
    def deviances(self) -> list[Record]:
        """The two rows of R's anova() for the first test, or none unless it is of a drop in deviance."""
        first = self._comparison.nested[0]
        if not first.deviances:
            return []
        require_counts(self._naming.fit)
        return [Record(row._asdict()) for row in nested_deviances([first])]

    @property
    def f(self) -> Any:
        """The F statistic of a comparison of two models."""
        return self._of_only_test("f")

    @property
    def p(self) -> Any:
        """The p-value of a comparison of two models."""
        return self._of_only_test("p")

    @property
    def df1(self) -> Any:
        """The number of coefficients that the larger of two models adds."""
        return self._of_only_test("df1")

    @property
    def df2(self) -> Any:
        """The residual degrees of freedom of the larger of two models."""
        return self._of_only_test("df2")

    def _of_only_test(self, name: str) -> Any:
        if len(self.tests) > 1:
            raise InputError(
                f"This comparison has {len(self.tests)} tests. Write tests[0].{name} for the first."
            )
        return self.tests[0][name]

    def printout(
        self,
        caption: str | None = None,
        id: str | None = None,
        blank: Any = False,
        tolerance: Tolerance = None,
    ) -> Markup:
        """Set what R's anova() prints for these models."""
        lines = comparison_printout(self._comparison, self._naming.fit)
        return self._printout(lines, caption, id, blank, tolerance)

    def table(
        self,
        kind: str = "fit",
        caption: str | None = None,
        id: str | None = None,
        blank: Any = False,
        tolerance: Tolerance = None,
    ) -> Markup:
        """Set one of the tables of `ComparisonTables`."""
        comparison = comparison_by(self.method, self._comparison)
        table = call_kind(kind, "table", ComparisonTables(comparison, self._naming.y_unit))
        return self._table(table, caption, id, blank, tolerance)

    def figure(
        self,
        kind: str = "coverage",
        caption: str | None = None,
        id: str | None = None,
        width: float | None = None,
    ) -> Markup:
        """Set the chart of each model's coverage."""
        captions = {"coverage": f"Coverage of each model’s {fmt.percent(self.level)} prediction interval."}
        default = choose(kind, "figure", captions)
        if not any(model.coverage for model in self._comparison.models):
            raise InputError("These models have no prediction intervals to draw. Remove this figure.")
        return self._figure(
            kind, self._caption(caption, default), id, width, lambda _: coverage_of_each(self._comparison)
        )

    def say(self, topic: str = "better") -> str:
        """Say which model is "better", or give each one's "coverage"."""
        topics = {
            "better": lambda: which_is_better(self._comparison, self._naming),
            "coverage": lambda: coverage_of_each(self._comparison),
        }
        return protect(choose(topic, "topic", topics)())


def _numbers(test: NestedTest, method: Method) -> dict[str, Any]:
    """The numbers of one test. Any that it lacks stops the build with the reason, but only if it is used."""
    reason = OBSTACLES[test.obstacle] if test.obstacle else "These models have a likelihood-ratio test."
    lacking = StrictUndefined(f"{reason} Compare nested linear models.")
    numbers: dict[str, Any] = dict.fromkeys(("f", "p", "df1", "df2", "sse_smaller", "sse_larger"), lacking)
    if test.deviance is not None:
        numbers |= Record.of({"deviance": test.deviance, "df1": test.df, "p": test.p})
    if test.deviances and test.deviance is not None and test.df and test.p is not None:
        numbers |= likelihood_ratio_test(test.deviances, test.deviance, test.df, test.p)
    if test.f:
        numbers |= nested_test(test.f, test.sse)
    if method == "leading" and test.p_related is not None:
        numbers["p"] = Record.of(test.p_related)
    return numbers | {"p_related": test.p_related, "is_overdispersed": bool(test.deviances and test.f)}
