"""What R's summary() and anova() print, as lines of text in which each result can be left blank."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from fitsheet import formatting as fmt
from fitsheet.describe import r_numbers as r
from fitsheet.errors import InputError
from fitsheet.formula.expression import show
from fitsheet.formula.parser import parse
from fitsheet.formula.terms import parse_formula
from fitsheet.hand.laws import pf
from fitsheet.hand.line import sqrt
from fitsheet.hand.output import anova_rows, coefficient_row
from fitsheet.hand.quantity import Probability, Quantity, worked_as
from fitsheet.results.comparison import Comparison
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.fit import FitResult

LEGEND = ["---", "Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1"]


@dataclass(eq=False)
class Result:
    text: str
    value: float
    # One that stands outside the table has no row.
    row: str
    column: str


@dataclass
class Grid:
    """A table with a name for each row, whose last column may be p-values with their stars."""

    rows: list[str]
    columns: dict[str, list[Result | None]] = field(default_factory=dict)

    def add(
        self, title: str, values: Sequence[float | None], write: Callable[[list[float]], list[str]]
    ) -> None:
        texts = iter(write([float(value) for value in values if value is not None]))
        self.columns[title] = [
            None if value is None else Result(next(texts), value, row, title)
            for row, value in zip(self.rows, values, strict=True)
        ]


Line = list[str | Result] | Grid


class ModelPrintouts:
    """Each public method is a kind of printout that templates can ask for."""

    def __init__(
        self, fit: FitResult, diagnostics: Diagnostics, data: str, residuals: Callable[[], list[float]]
    ) -> None:
        if fit.exact or fit.separation:
            raise InputError(
                "R's output for an exact or separated fit is rounding noise. Use a table instead."
            )
        self._fit, self._diagnostics, self._data, self._residuals = fit, diagnostics, data, residuals

    def summary(self) -> list[Line]:
        fit = self._fit
        options = {"formula": _typed(fit.formula), "family": fit.family * (fit.family != "gaussian")}
        options |= {"data": self._data, "subset": fit.subset or "", "weights": fit.weights or ""}
        call = ", ".join(f"{name} = {value}" for name, value in options.items() if value)
        lost = fmt.count(fit.n_dropped_missing, "observation").replace(",", "")
        missing = f"  ({lost} deleted due to missingness)"
        dropped: list[Line] = [[missing]] if fit.n_dropped_missing else []
        if fit.family != "gaussian":
            return [["Call:"], [f"glm({call})"], [], *self.coefficients(), [], *self._deviances(dropped)]
        head: list[Line] = [["Call:"], [f"lm({call})"], [], [f"{'Weighted ' * bool(fit.weights)}Residuals:"]]
        return [*head, *self._spread(), [], *self.coefficients(), [], *self._goodness(dropped)]

    def coefficients(self) -> list[Line]:
        fit = self._fit
        rows = [coefficient_row(each, fit.level, None, is_gap=True) for each in fit.coefficients]
        b, se, t, p = ([row[name] for row in rows] for name in ("estimate", "se", "t", "p"))
        grid, shared = (
            Grid([each.term for each in fit.coefficients]),
            r.estimates(list(map(float, b + se)), 4),
        )
        law = "t" if fit.family == "gaussian" else "z"
        grid.add("Estimate", b, lambda _: shared[: len(b)])
        grid.add("Std. Error", se, lambda _: shared[len(b) :])
        grid.add(f"{law} value", t, lambda each: r.column([round(value, 3) for value in each], 4, each))
        grid.add(f"Pr(>|{law}|)", p, lambda each: r.p_values(each, 3))
        return [["Coefficients:"], grid]

    def anova(self) -> list[Line]:
        if self._fit.family != "gaussian":
            raise InputError('This printout is of a linear model. Use table("sequential").')
        table = self._fit.anova_sequential
        grid, rows = Grid([row.term for row in table]), anova_rows(table)
        grid.add("Df", [row.df for row in table], _zapped)
        for title, name in (("Sum Sq", "sum_sq"), ("Mean Sq", "mean_sq")):
            grid.add(title, [row[name] for row in rows], _zapped)
        _add_test(grid, "F value", [row.get("f") for row in rows], [row.get("p") for row in rows])
        response = show(parse_formula(self._fit.formula).response)
        return [["Analysis of Variance Table"], [], [f"Response: {response}"], grid]

    def _spread(self) -> list[Line]:
        five = self._diagnostics.residuals
        assert five
        named = {"Min": five.min, "1Q": five.q1, "Median": five.median, "3Q": five.q3, "Max": five.max}
        if self._fit.df_residual > 5:
            texts = r.column(r.zapped(list(named.values()), 5), 4, list(named.values()))
        else:
            named = {str(row): value for row, value in enumerate(self._residuals(), 1)}
            texts = r.column(list(named.values()), 4)
        width = max(map(len, [*named, *texts]))
        return [[" ".join(text.rjust(width) for text in line)] for line in (named, texts)]

    def _goodness(self, dropped: list[Line]) -> list[Line]:
        fit, goodness = self._fit, self._fit.fit
        sse, df, total = Quantity(goodness.ss_residual or 0), fit.df_residual, fit.n - fit.intercept

        def result(name: str, value: float, working: Callable[[], Quantity]) -> Result:
            text = r.noted(f"{value:.4g}", value)
            return Result(text.rjust(5 * (name[0] != "R")), worked_as(value, working), "", name)

        sigma = result("Residual standard error", goodness.sigma, lambda: sqrt(sse / df))
        sigma.text = r.column([float(sigma.text)], 7, [goodness.sigma])[0]
        lines: list[Line] = [
            ["Residual standard error: ", sigma, " on ", _count(df, "Residual df"), " degrees of freedom"]
        ]
        if not (test := goodness.f):
            return lines + dropped
        share, adjusted, f = (
            Quantity(each or 0) for each in (goodness.r_squared, goodness.adj_r_squared, test.statistic)
        )
        p = worked_as(test.p, lambda: pf(f, test.df1, df, lower_tail=False), Probability)
        return [
            *lines,
            *dropped,
            [
                "Multiple R-squared:  ",
                result("Multiple R-squared", share, lambda: 1 - (1 - adjusted) * df / total),
                ",\tAdjusted R-squared:  ",
                result("Adjusted R-squared", adjusted, lambda: 1 - (1 - share) * total / df),
            ],
            [
                "F-statistic: ",
                result("F-statistic", f, lambda: (share / test.df1) / ((1 - share) / df)),
                " on ",
                _count(test.df1, "Numerator df"),
                " and ",
                _count(df, "Residual df"),
                " DF,  p-value: ",
                Result(r.p_values([test.p], 4)[0], p, "", "p-value"),
            ],
        ]

    def _deviances(self, dropped: list[Line]) -> list[Line]:
        fit, goodness = self._fit, self._fit.fit
        values, counts = (
            [goodness.null_deviance or 0, goodness.deviance or 0],
            [fit.n - fit.intercept, fit.df_residual],
        )
        texts = r.column(values, 5)
        lines: list[Line] = [[f"(Dispersion parameter for {fit.family} family taken to be 1)"], []]
        for name, text, value, df in zip(("Null", "Residual"), texts, values, counts, strict=True):
            deviance = Result(text.rjust(max(map(len, texts))), Quantity(value), "", f"{name} deviance")
            count = Result(str(df).rjust(len(str(counts[0]))), df, "", f"{name} df")
            lines.append([f"{name:>8} deviance: ", deviance, "  on ", count, "  degrees of freedom"])
        aic = goodness.aic
        return [
            *lines,
            *dropped,
            ["AIC: ", "NA" if aic is None else Result(r.column([aic], 5)[0], aic, "", "AIC")],
        ]


def comparison_printout(comparison: Comparison) -> list[Line]:
    """With more than two models, R divides every F by the largest model's mean square."""
    tests, names = comparison.nested, [model.name for model in comparison.models]
    if not all(test.f and test.sse for test in tests) or [test.larger for test in tests] != names[1:]:
        raise InputError(
            "R's anova() needs nested linear models. List them from the smallest to the largest."
        )
    steps = [(test.f, test.sse) for test in tests if test.f and test.sse]
    dfs = [steps[0][0].df1 + steps[0][0].df2, *(f.df2 for f, _ in steps)]
    sse = [Quantity(each) for each in (steps[0][1][0], *(pair[1] for _, pair in steps))]
    gains = [smaller - larger for smaller, larger in pairwise(sse)]
    fs = [(gain / f.df1) / (sse[-1] / dfs[-1]) for gain, (f, _) in zip(gains, steps, strict=True)]
    ps = [pf(each, f.df1, dfs[-1], lower_tail=False) for each, (f, _) in zip(fs, steps, strict=True)]
    grid = Grid([str(number) for number in range(1, len(names) + 1)])
    grid.add("Res.Df", dfs, _zapped)
    grid.add("RSS", sse, lambda each: r.column(each, 5))
    grid.add("Df", [None, *(f.df1 for f, _ in steps)], _zapped)
    grid.add("Sum of Sq", [None, *gains], _zapped)
    _add_test(grid, "F", [None, *fs], [None, *ps])
    models: list[Line] = [
        [f"Model {n}: {_typed(each.formula)}"] for n, each in enumerate(comparison.models, 1)
    ]
    return [["Analysis of Variance Table"], [], *models, grid]


def _typed(formula: str) -> str:
    return show(parse(formula))


def _count(df: int, name: str) -> Result:
    return Result(str(df), df, "", name)


def _zapped(values: list[float]) -> list[str]:
    return r.column(r.zapped(values, 5), 5, values)


def _add_test(grid: Grid, title: str, fs: Sequence[float | None], ps: Sequence[float | None]) -> None:
    grid.add(title, fs, lambda each: r.column([round(value, 4) for value in each], 5, each))
    grid.add("Pr(>F)", ps, lambda each: r.p_values(each, 4))
