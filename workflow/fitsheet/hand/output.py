"""The numbers in a regression's printed tables, each with the formulas that lead to it from the others.

A value is always the fit's own. Its formulas are worked only if an answer needs them.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from fitsheet.families import FAMILIES
from fitsheet.formatting import level_key
from fitsheet.hand.distributions import pchisq, pf, pnorm, pt, qnorm, qt
from fitsheet.hand.line import Steps
from fitsheet.hand.quantity import (
    Count,
    Probability,
    Quantity,
    counted,
    derive,
    given,
    residual_df,
    worked_as,
)
from fitsheet.results.base import FTest
from fitsheet.results.fit import AnovaRow, Coefficient, FitResult

# By a table's column: the ways in which a student works that cell out.
Formulas = dict[str, Callable[[], list[Quantity]]]

# By a table's column: the step of a simple regression's hand calculation that is that cell.
_INTERCEPT_STEPS = {"estimate": "intercept", "se": "se_intercept"}
_SLOPE_STEPS = {
    "estimate": "slope",
    "se": "se_slope",
    "t": "t",
    "lower": "slope_lower",
    "upper": "slope_upper",
}
_ANOVA_STEPS = {
    "Regression": {"sum_sq": "ssr", "mean_sq": "ssr", "f": "f"},
    "Residuals": {"sum_sq": "sse", "mean_sq": "mse"},
    "Total": {"sum_sq": "syy"},
}


def coefficient_row(
    coefficient: Coefficient, fit: FitResult, line: Callable[[], Steps] | None, is_gap: bool = False
) -> Steps:
    """Return a coefficient's estimate, se, t, p, lower and upper, as far as it has them.

    `line` gives the hand calculation, if there is one. With `is_gap`, the cells are blanks in a printed
    table, so the estimate and its standard error can be worked out from their neighbours.
    """
    inference = coefficient.by("classical")
    values = {"estimate": coefficient.estimate, "se": inference.se, "t": inference.t, "p": inference.p}
    interval = inference.ci.get(level_key(fit.level))
    if interval:
        values |= {"lower": interval.lower, "upper": interval.upper}
    steps_of_line = _SLOPE_STEPS if coefficient.parts else _INTERCEPT_STEPS
    names = _names(values, coefficient.term, steps_of_line if fit.sums else {})
    df = residual_df(fit.df_residual, fit.n) if inference.df == fit.df_residual else inference.df

    def cell(column: str) -> Quantity:
        """Another cell, as it is printed beside a gap, and otherwise with its own working."""
        return given(names[column], values[column] or 0) if is_gap else row[column]

    def margin() -> Quantity:
        below = (1 + fit.level) / 2
        return (qt(below, df) if df else qnorm(below)) * cell("se")

    def p_value() -> Quantity:
        size = abs(row["t"])
        return 2 * (pt(size, df, lower_tail=False) if df else pnorm(size, lower_tail=False))

    formulas: Formulas = {
        "t": lambda: [cell("estimate") / cell("se")],
        "p": lambda: [p_value()],
        "lower": lambda: [cell("estimate") - margin()],
        "upper": lambda: [cell("estimate") + margin()],
    }
    if is_gap and inference.t:
        formulas["estimate"] = lambda: [cell("t") * cell("se")]
        formulas["se"] = lambda: [cell("estimate") / cell("t")]
    if line:
        formulas |= _from_line(line, steps_of_line)
    method = "" if FAMILIES[fit.family].is_linear else ("wald_t" if df else "wald_z")
    row = _with_formulas(values, names, formulas, method)
    return row


def anova_rows(table: Sequence[AnovaRow], line: Callable[[], Steps] | None = None) -> list[Steps]:
    """Return each row's sum_sq, mean_sq, f and p, as far as it has them. `line` is the hand calculation."""
    return [_anova_row(table, index, line) for index in range(len(table))]


def degrees_of_freedom(row: AnovaRow) -> Count:
    """Return those of a row, under the name that the formulas of the table know them by."""
    return counted("df" if row.term == "Residuals" else f"df of {row.term}", row.df)


def nested_test(test: FTest, sse: tuple[float, float] | None) -> dict[str, float]:
    """Return the numbers of an F test of nested models. `sse` is the smaller model's, then the larger's."""
    numbers: dict[str, float] = {"df1": test.df1, "df2": test.df2, "f": given("f", test.statistic)}
    if sse:
        smaller, larger = map(partial(given, "sse"), sse)
        numbers["sse_smaller"] = smaller
        numbers["sse_larger"] = larger
        numbers["f"] = worked_as(
            "f", test.statistic, lambda: [((smaller - larger) / test.df1) / (larger / test.df2)]
        )
    f = numbers["f"]
    numbers["p"] = worked_as("p", test.p, lambda: [pf(f, test.df1, test.df2, lower_tail=False)], Probability)
    return numbers


def likelihood_ratio_test(deviances: tuple[float, float], drop: float, df: int, p: float) -> dict[str, float]:
    """Return the numbers of that test. `deviances` are the smaller model's and then the larger's."""
    smaller, larger = map(partial(given, "deviance"), deviances)
    statistic = worked_as("drop in deviance", drop, lambda: [smaller - larger])
    p_value = worked_as("p", p, lambda: [pchisq(statistic, df, lower_tail=False)], Probability)
    return {"deviance": statistic, "df1": df, "p": p_value}


def _anova_row(table: Sequence[AnovaRow], index: int, line: Callable[[], Steps] | None) -> Steps:
    row = table[index]
    residuals = next(other for other in table if other.term == "Residuals")

    df = degrees_of_freedom(row)
    residual_df = degrees_of_freedom(residuals)

    def cell(of_row: AnovaRow, column: str) -> Quantity:
        """A number that a student reads from the table. An empty cell counts as 0."""
        return given(_anova_names(of_row)[column], getattr(of_row, column) or 0)

    def sum_of_squares() -> list[Quantity]:
        formulas = [] if row.mean_sq is None else [cell(row, "mean_sq") * df]
        *parts, total = table
        if total.term == "Total":
            others = [cell(other, "sum_sq") for other in parts if other is not row]
            rest = derive("sum", *others)
            formulas.append(rest if row is total else cell(total, "sum_sq") - rest)
        return formulas

    def mean_square() -> list[Quantity]:
        formulas = [cells["sum_sq"] / df]
        first = table[0]
        if row.f:
            formulas.append(cell(row, "f") * cell(residuals, "mean_sq"))
        elif first.f:
            formulas.append(cell(first, "mean_sq") / cell(first, "f"))
        return formulas

    def f_statistic() -> list[Quantity]:
        errors = [cell(residuals, "mean_sq"), cell(residuals, "sum_sq") / residual_df]
        tops = [cell(row, "mean_sq"), cells["sum_sq"] / df]
        return [top / error for top in tops for error in errors]

    formulas: Formulas = {
        "sum_sq": sum_of_squares,
        "mean_sq": mean_square,
        "f": f_statistic,
        "p": lambda: [pf(cells["f"], df, residual_df, lower_tail=False)],
    }
    if line:
        formulas |= _from_line(line, _ANOVA_STEPS.get(row.term, _ANOVA_STEPS["Regression"]))
    values = row.model_dump(include={"sum_sq", "mean_sq", "f", "p"})
    cells = _with_formulas(values, _anova_names(row), formulas)
    return cells


def _anova_names(row: AnovaRow) -> dict[str, str]:
    return _names(("sum_sq", "mean_sq", "f", "p"), row.term, _ANOVA_STEPS.get(row.term, {}))


def _names(columns: Iterable[str], term: str, steps_of_line: Mapping[str, str]) -> dict[str, str]:
    """The name of each cell of a row. One that the hand calculation has too keeps its name there."""
    return {column: steps_of_line.get(column, f"{column} of {term}") for column in columns}


def _from_line(line: Callable[[], Steps], step_names: Mapping[str, str]) -> Formulas:
    def formula(step: str) -> Callable[[], list[Quantity]]:
        return lambda: [line()[step]]

    return {column: formula(step) for column, step in step_names.items()}


def _with_formulas(
    values: Mapping[str, float | None],
    names: Mapping[str, str],
    formulas: Formulas,
    interval_method: str = "",
) -> Steps:
    """Give each value its formulas. One that has none is read as it is printed."""
    cells = {}
    for column, value in values.items():
        if value is not None:
            kind = Probability if column == "p" else Quantity
            method = interval_method if column in ("lower", "upper") else ""
            cells[column] = worked_as(names[column], value, formulas.get(column, list), kind, method=method)
    return cells
