"""A factorial experiment's analysis of variance, and Tukey's comparisons, as a template sees them."""

import math
from dataclasses import replace
from itertools import product
from typing import Any

from markupsafe import Markup

from fitsheet import formatting as fmt
from fitsheet.describe import terms
from fitsheet.describe.estimates import type2_rows
from fitsheet.describe.labels import without_factor
from fitsheet.describe.naming import Naming
from fitsheet.describe.tables.anova import worked_from_sums
from fitsheet.describe.text.groups import rounded_point
from fitsheet.describe.views.base import Context, View, choose
from fitsheet.document.blanks import Tolerance
from fitsheet.document.text import protect, reveal
from fitsheet.document.values import Record
from fitsheet.formula.expression import Name
from fitsheet.formula.parser import parse
from fitsheet.hand import experiments
from fitsheet.results.term_means import MOST_GROUPS, TermMeans


class FactorialView(View):
    """What a template gets as `m.factorial`. Each term is tested after all others that do not contain it."""

    def __init__(self, subject: str, naming: Naming, context: Context) -> None:
        super().__init__(subject, context)
        fit = naming.fit
        self._naming = naming
        table = type2_rows(fit)[:-1]
        variables = terms.category_terms(fit)
        counts = {name: terms.level_counts(variables[name], fit) for name in variables}
        self._sources = experiments.sources(table, [math.prod(counts[row.term]) for row in table], fit)

        self.factors = [
            Record(label=protect(naming.describe(variable)), levels=list(map(protect, levels)))
            for variable, levels in fit.factor_levels.items()
        ]
        self.tests = [
            Record(
                source._asdict(),
                term=protect(source.term),
                label=protect(naming.model_term(source.term)),
                factors=[protect(naming.describe(variable)) for variable in variables[source.term]],
                counts=counts[source.term],
            )
            for source in self._sources
        ]
        self.residuals = Record(experiments.residuals(fit)._asdict())
        # Whether R's anova() gives the same sums of squares, as it does in a balanced design.
        self.is_sequential = all(
            math.isclose(row.f or 0, in_order.f or 0, abs_tol=1e-9)
            for row, in_order in zip(table, fit.anova_sequential, strict=False)
        )
        # Whether `tukey` can compare the groups that it takes by default, and they are more than a pair.
        leading = terms.leading_category_term(fit) or ""
        are_columns = all(isinstance(without_factor(parse(name)), Name) for name in variables[leading])
        self.has_comparisons = are_columns and 2 < math.prod(counts[leading]) <= MOST_GROUPS

    def worked_cells(self, p_values: bool = True) -> list[tuple[int, str]]:
        """Return the cells of the table that follow from its sums of squares, for `blank`."""
        terms = range(1, len(self._sources) + 1)
        tests = product(terms, ("F", "p") if p_values else ("F",))
        return [*tests, *product([*terms, len(terms) + 1], ("df", "Mean square"))]

    def table(
        self,
        caption: str | None = None,
        id: str | None = None,
        blank: Any = False,
        tolerance: Tolerance = None,
        p_values: bool = True,
    ) -> Markup:
        """Set the analysis of variance, with enough figures to work the rest from its sums of squares."""
        rows = [*self._sources, experiments.residuals(self._naming.fit)]
        kind = "" if self.is_sequential else ", with Type II sums of squares"
        table = worked_from_sums(self._naming, rows, f"Analysis of variance{kind}.")
        if not p_values:
            table = replace(table, header=table.header[:-1], rows=[row[:-1] for row in table.rows])
        return self._table(table, caption, id, blank, tolerance)


class TukeyView:
    """What a template gets as `m.tukey(term)`: the term's groups, and the comparison of each pair of them."""

    def __init__(self, means: TermMeans, naming: Naming) -> None:
        worked = experiments.tukey(means, naming.fit)
        variables = terms.category_terms(naming.fit)[means.term]
        self.term = protect(means.term)
        self.label = protect(naming.model_term(means.term))
        self.factors = [protect(naming.describe(variable)) for variable in variables]
        self.partners = [protect(naming.describe(other)) for other in terms.partners(means.term, naming.fit)]
        self.groups = [
            Record(label=protect(":".join(levels)), n=size, mean=mean)
            for levels, size, mean in zip(means.levels, means.sizes, worked.means, strict=True)
        ]
        self.q = worked.q
        self.pairs = [
            Record(pair._asdict(), first=self.groups[pair.first], second=self.groups[pair.second])
            for pair in worked.pairs
        ]
        self.residuals = Record(experiments.residuals(naming.fit)._asdict())
        self.is_adjusted = means.is_adjusted
        self.held = protect(naming.point(rounded_point(means.held)))
        # The means need enough for their differences to be as exact as the margins.
        self.decimals = max(fmt.decimals_for(pair.margin) for pair in worked.pairs)

    def pair(self, name: str | None = None) -> Record:
        """Return a pair by R's name for it, such as "b-a". The default is the first."""
        if name is None:
            return self.pairs[0]
        by_name = {reveal(f"{pair['second']['label']}-{pair['first']['label']}"): pair for pair in self.pairs}
        return choose(reveal(str(name)), "pair", by_name)
