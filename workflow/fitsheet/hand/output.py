"""The numbers of a regression's output, each as a student would work it out from the others."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from fitsheet.formatting import level_key
from fitsheet.hand.laws import pf, qt, two_sided
from fitsheet.hand.line import Steps
from fitsheet.hand.quantity import Probability, Quantity, amended, worked_as
from fitsheet.results.base import FTest
from fitsheet.results.fit import AnovaRow, Coefficient

_OF_THE_SLOPE = {
    "estimate": "slope",
    "se": "se_slope",
    "t": "t",
    "lower": "slope_lower",
    "upper": "slope_upper",
}
_OF_THE_TABLE = {
    "Residuals": {"sum_sq": "sse", "mean_sq": "mse"},
    "Total": {"sum_sq": "syy"},
    "": {"sum_sq": "ssr", "mean_sq": "ssr", "f": "f"},
}
Ways = Mapping[str, Callable[[], Quantity]]


def _worked(values: Mapping[str, float | None], ways: Ways) -> Steps:
    return {
        name: worked_as(value, ways.get(name, Quantity), Probability if name == "p" else Quantity)
        for name, value in values.items()
        if value is not None
    }


def _by_any(*routes: Quantity) -> Quantity:
    return amended(
        routes[0], slopes={key: slope for each in routes for key, slope in each._working.slopes.items()}
    )


def coefficient_row(
    each: Coefficient, level: float, line: Callable[[], Steps] | None, is_gap: bool = False
) -> Steps:
    """`line` is the hand calculation, if there is one. A gap in a table may be filled from its neighbours."""
    found = each.by("classical")
    ends = found.ci.get(level_key(level))
    values = {"estimate": each.estimate, "se": found.se, "t": found.t, "p": found.p}
    values |= {"lower": ends.lower, "upper": ends.upper} if ends else {}
    df, (b, se, t) = found.df or 1e9, (Quantity(values[name] or 0) for name in ("estimate", "se", "t"))
    ways: dict[str, Callable[[], Quantity]] = {
        "t": lambda: b / se,
        "p": lambda: two_sided(row["t"], df),
        "lower": lambda: b - qt((1 + level) / 2, df) * se,
        "upper": lambda: b + qt((1 + level) / 2, df) * se,
    }
    if is_gap and t:
        ways |= {"estimate": lambda: t * se, "se": lambda: b / t}
    if line:
        names = _OF_THE_SLOPE if each.parts else {"estimate": "intercept"}
        ways |= {name: partial(lambda step: line()[step], step) for name, step in names.items()}
    return (row := _worked(values, ways))


def anova_rows(table: Sequence[AnovaRow], line: Callable[[], Steps] | None = None) -> list[Steps]:
    residuals = next(row for row in table if row.term == "Residuals")
    mse, has_total = Quantity(residuals.mean_sq or 0), table[-1].term == "Total"
    squares = [Quantity(row.sum_sq or 0) for row in table]

    def work(row: AnovaRow, own: Quantity) -> Steps:
        mean, f = Quantity(row.mean_sq or 0), Quantity(row.f or 0)
        by_total = [sum((each for each in squares if each is not own), Quantity())] * has_total
        from_f = [f * mse] if row.f else [Quantity(first.mean_sq or 0) / Quantity(first.f)] if first.f else []
        ways: dict[str, Callable[[], Quantity]] = {
            "sum_sq": lambda: _by_any(mean * row.df, *by_total),
            "mean_sq": lambda: _by_any(own / row.df, *from_f),
            "f": lambda: _by_any(
                mean / mse, (own / row.df) / (Quantity(residuals.sum_sq or 0) / residuals.df)
            ),
            "p": lambda: pf(found["f"], row.df, residuals.df, lower_tail=False),
        }
        if line:
            names = _OF_THE_TABLE.get(row.term, _OF_THE_TABLE[""])
            ways |= {name: partial(lambda step: line()[step], step) for name, step in names.items()}
        return (found := _worked(row.model_dump(include={"sum_sq", "mean_sq", "f", "p"}), ways))

    first = table[0]
    return list(map(work, table, squares))


def nested_test(test: FTest, sse: tuple[float, float] | None) -> dict[str, float]:
    """`sse` is of the smaller model and of the larger."""
    found: dict[str, float] = {"df1": test.df1, "df2": test.df2, "f": Quantity(test.statistic)}
    if sse:
        smaller, larger = found["sse_smaller"], found["sse_larger"] = Quantity(sse[0]), Quantity(sse[1])
        found["f"] = worked_as(test.statistic, lambda: ((smaller - larger) / test.df1) / (larger / test.df2))
    p = worked_as(test.p, lambda: pf(found["f"], test.df1, test.df2, lower_tail=False), Probability)
    return found | {"p": p}
