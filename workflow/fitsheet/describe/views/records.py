"""Parts of a model's saved results, as the records that a template reads."""

from typing import Any

from fitsheet.describe.estimates import type2_rows
from fitsheet.describe.naming import FOR_RELATED_ROWS, Naming
from fitsheet.describe.text.checks import reason
from fitsheet.describe.text.trust import trust_reason
from fitsheet.document.text import protect
from fitsheet.document.values import Record
from fitsheet.families import FAMILIES
from fitsheet.formula.expression import Expression
from fitsheet.formula.terms import parse_formula, term_name, unscale
from fitsheet.hand.output import nested_test
from fitsheet.hand.quantity import given, worked_as
from fitsheet.results.base import CovarianceName, FTest
from fitsheet.results.comparison import Search
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.fit import FitResult, Vif


class FamilyView(str):
    """A family's name as in results.json, which also knows what kind it is and what to call things."""

    def __init__(self, name: Any) -> None:
        family = FAMILIES[name]
        self.is_linear = family.is_linear
        self.is_probability = family.is_probability
        self.is_rate = family.is_rate
        self.model_name = family.model_name
        self.ratio_name = family.ratio_name


class ResultsRecord(Record):
    """All of results.json. Its key `worked` is slow and seldom read, so it is filled in on demand."""

    def __init__(self, fit: FitResult, diagnostics: Diagnostics, search: Search | None) -> None:
        fields = fit.model_dump(exclude={"worked"}) | diagnostics.model_dump()
        if search:
            fields |= search.model_dump()
        super().__init__(Record.of(fields))
        self._fit = fit

    def __missing__(self, key: str) -> Any:
        if key != "worked":
            raise KeyError(key)
        return self.setdefault(key, Record.of(self._fit.model_dump(include={key})[key]))


def variable(expression: Expression, naming: Naming) -> Record:
    """Describe a variable: its `label` and `unit`, its `scale`, and the `term` that has both."""
    scale, quantity = unscale(expression)
    if expression == naming.response:  # Its constants are undone too.
        scale = naming.fit.scale
        quantity = naming.quantity
    return Record(
        label=protect(naming.describe(quantity)),
        term=protect(naming.describe(expression)),
        unit=protect(naming.unit_of(quantity) or ""),
        scale=scale,
    )


def term_tests(naming: Naming, covariance: CovarianceName) -> list[Record]:
    """Return the Type II F test of each term, as a comparison of the model with and without it.

    As in the report, its p-value allows for related rows if the covariance does.
    """
    fit = naming.fit
    sse = fit.fit.ss_residual or 0
    interactions = {term_name(term) for term in parse_formula(fit.formula).terms if len(term) > 1}
    tests = []
    for row in type2_rows(fit):
        if row.f is None or row.sum_sq is None:
            continue
        test = FTest(statistic=row.f, df1=row.df, df2=fit.df_residual, p=row.p)
        numbers = nested_test(test, (sse + row.sum_sq, sse))
        if covariance in FOR_RELATED_ROWS:
            numbers["p"] = Record.of(row.by(covariance).p)
        tests.append(
            Record(
                numbers,
                term=protect(row.term),
                label=protect(naming.model_term(row.term)),
                is_interaction=row.term in interactions,
            )
        )
    return tests


def variance_inflation(vif: Vif, naming: Naming) -> Record:
    """Return a term's variance inflation factor, with the R² that a student would work it out from."""
    r_squared = given(f"r_squared of {vif.term}", 1 - 1 / vif.gvif)
    return Record(
        term=protect(vif.term),
        label=protect(naming.model_term(vif.term)),
        df=vif.df,
        value=worked_as(f"vif of {vif.term}", vif.gvif, lambda: [1 / (1 - r_squared)]),
        r_squared=r_squared,
    )


def verdicts(naming: Naming, diagnostics: Diagnostics) -> Record:
    """Return the status, reason and measurements of each check."""
    records = Record()
    for check, verdict in diagnostics.verdicts.items():
        text = protect(reason(check, verdict, naming))
        records[check] = Record(status=verdict.status, reason=text, **verdict.measures)
    return records


def trust(diagnostics: Diagnostics) -> Record:
    """Return whether each kind of result can be relied on, with the reason."""
    records = Record()
    for item, mark in diagnostics.trust.items():
        records[item] = Record(status=mark.status, reason=protect(trust_reason(item, diagnostics)))
    return records
