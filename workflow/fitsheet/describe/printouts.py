"""What R's summary() and anova() print, as lines of text in which each result can be left blank."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from fitsheet import formatting as fmt
from fitsheet.describe import r_numbers as r
from fitsheet.errors import InputError
from fitsheet.families import FAMILIES
from fitsheet.formula.expression import show
from fitsheet.formula.parser import parse
from fitsheet.formula.terms import parse_formula
from fitsheet.hand.distributions import pf
from fitsheet.hand.line import sqrt
from fitsheet.hand.output import anova_rows, coefficient_row, degrees_of_freedom
from fitsheet.hand.quantity import Probability, Quantity, counted, given, worked_as
from fitsheet.results.base import FTest
from fitsheet.results.comparison import Comparison
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.fit import FitResult

LEGEND = ["---", "Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1"]
# With this many residual degrees of freedom or fewer, R lists the residuals and not their quartiles.
MOST_DF_TO_LIST_RESIDUALS = 5
R_LINE_WIDTH = 80


@dataclass(eq=False)
class Result:
    """One printed number, with the names by which a template can leave it blank."""

    text: str
    value: float
    column: str
    # Empty for a number that stands outside the table.
    row: str = ""
    # Outside a table: the width in which it, or the letter of its blank, stands to the right.
    width: int = 0


@dataclass
class Grid:
    """A table with a name for each row, whose last column holds p-values."""

    rows: list[str]
    columns: dict[str, list[Result | None]] = field(default_factory=dict)

    def add(
        self, title: str, values: Sequence[float | None], write: Callable[[list[float]], list[str]]
    ) -> None:
        """Add a column. `write` formats all its numbers together, and None leaves a cell empty."""
        texts = iter(write([float(value) for value in values if value is not None]))
        self.columns[title] = [
            None if value is None else Result(next(texts), value, title, row)
            for row, value in zip(self.rows, values, strict=True)
        ]


Line = list[str | Result] | Grid


class ModelPrintouts:
    """Each public method is a kind of printout that templates can ask for."""

    def __init__(
        self, fit: FitResult, diagnostics: Diagnostics, data: str, residuals: Callable[[], dict[int, float]]
    ) -> None:
        """`data` is the name of the data frame in R's call, and `residuals` reads them by row number."""
        if fit.exact or fit.separation:
            raise InputError(
                "R's output for an exact or separated fit is rounding noise. Use a table instead."
            )
        self._fit = fit
        self._family = FAMILIES[fit.family]
        self._diagnostics = diagnostics
        self._data = data
        self._residuals = residuals

    def summary(self) -> list[Line]:
        """Return all that summary() prints."""
        lines: list[Line] = [["Call:"], [self._call()], []]
        if self._family.is_linear:
            return [*lines, *self._residual_lines(), [], *self.coefficients(), [], *self._goodness_lines()]
        return [*lines, *self.coefficients(), [], *self._deviance_lines()]

    def coefficients(self) -> list[Line]:
        """Return the table of coefficients from summary()."""
        fit = self._fit
        rows = [coefficient_row(coefficient, fit, None, is_gap=True) for coefficient in fit.coefficients]
        estimates = [row["estimate"] for row in rows]
        errors = [row["se"] for row in rows]
        # R formats these two columns together.
        texts = r.estimates([float(value) for value in estimates + errors], 4)
        statistic = "z" if self._family.has_fixed_dispersion else "t"

        grid = Grid([coefficient.term for coefficient in fit.coefficients])
        grid.add("Estimate", estimates, lambda _: texts[: len(rows)])
        grid.add("Std. Error", errors, lambda _: texts[len(rows) :])
        grid.add(f"{statistic} value", [row["t"] for row in rows], lambda values: _statistics(values, 4))
        grid.add(f"Pr(>|{statistic}|)", [row["p"] for row in rows], lambda values: r.p_values(values, 3))
        return [["Coefficients:"], grid]

    def anova(self) -> list[Line]:
        """Return what anova() prints for a linear model."""
        if not self._family.is_linear:
            raise InputError('This printout is of a linear model. Use table("sequential").')
        table = self._fit.anova_sequential
        rows = anova_rows(table)
        grid = Grid([row.term for row in table])
        grid.add("Df", [degrees_of_freedom(row) for row in table], _anova_column)
        grid.add("Sum Sq", [row["sum_sq"] for row in rows], _anova_column)
        grid.add("Mean Sq", [row["mean_sq"] for row in rows], _anova_column)
        _add_f_tests(grid, "F value", [row.get("f") for row in rows], [row.get("p") for row in rows])
        response = show(parse_formula(self._fit.formula).response)
        return [["Analysis of Variance Table"], [], [f"Response: {response}"], grid]

    def _call(self) -> str:
        arguments = {
            "formula": _deparsed(self._fit.formula),
            "family": self._family.r_code,
            "data": self._data,
            "subset": self._fit.subset,
            "weights": self._fit.weights,
        }
        given = ", ".join(f"{name} = {value}" for name, value in arguments.items() if value)
        return f"lm({given})" if self._family.is_linear else f"glm({given})"

    def _missing_lines(self) -> list[Line]:
        if not self._fit.n_dropped_missing:
            return []
        lost = fmt.count(self._fit.n_dropped_missing, "observation").replace(",", "")
        return [[f"  ({lost} deleted due to missingness)"]]

    def _residual_lines(self) -> list[Line]:
        if self._fit.df_residual > MOST_DF_TO_LIST_RESIDUALS:
            summary = self._diagnostics.residuals
            assert summary
            titles = ["Min", "1Q", "Median", "3Q", "Max"]
            values = [summary.min, summary.q1, summary.median, summary.q3, summary.max]
            texts = r.column(r.zapsmall(values, 5), 4, values)
        else:
            residuals = self._residuals()
            texts = r.column(list(residuals.values()), 4)
            titles = list(map(str, residuals))
        width = max(map(len, titles + texts))
        per_line = R_LINE_WIDTH // (width + 1)
        lines: list[Line] = [["Weighted Residuals:" if self._fit.weights else "Residuals:"]]
        for start in range(0, len(texts), per_line):
            for cells in (titles, texts):
                lines.append([" ".join(cell.rjust(width) for cell in cells[start : start + per_line])])
        return lines

    def _goodness_lines(self) -> list[Line]:
        goodness = self._fit.fit
        df = counted("df", self._fit.df_residual)
        sse = given("sse", goodness.ss_residual or 0)
        sigma = _result("Residual standard error", "s", goodness.sigma, lambda: sqrt(sse / df))
        # R rounds this one to four figures and then prints it as it would any number.
        sigma.text = r.column([float(sigma.text)], 7, [goodness.sigma])[0]
        lines: list[Line] = [
            ["Residual standard error: ", sigma, " on ", _df("Residual df", df), " degrees of freedom"],
            *self._missing_lines(),
        ]
        if goodness.f:
            lines += self._overall_test_lines(goodness.f)
        return lines

    def _overall_test_lines(self, test: FTest) -> list[Line]:
        """R² and the F test. Each carries the way that a student would work it out from the others."""
        fit = self._fit
        df = counted("df", fit.df_residual)
        total_df = fit.n - fit.intercept
        r_squared = given("r_squared", fit.fit.r_squared or 0)
        adjusted = given("adj_r_squared", fit.fit.adj_r_squared or 0)
        f = given("f", test.statistic)
        p = worked_as("p of Regression", test.p, lambda: [pf(f, test.df1, df, lower_tail=False)], Probability)
        return [
            [
                "Multiple R-squared:  ",
                _result(
                    "Multiple R-squared",
                    "r_squared",
                    r_squared,
                    lambda: 1 - (1 - adjusted) * df / total_df,
                    adjusted=adjusted,
                ),
                ",\tAdjusted R-squared:  ",
                _result(
                    "Adjusted R-squared",
                    "adj_r_squared",
                    adjusted,
                    lambda: 1 - (1 - r_squared) * total_df / df,
                    unadjusted=r_squared,
                ),
            ],
            [
                "F-statistic: ",
                _result("F-statistic", "f", f, lambda: (r_squared / test.df1) / ((1 - r_squared) / df)),
                " on ",
                _df("Numerator df", test.df1),
                " and ",
                _df("Residual df", df),
                " DF,  p-value: ",
                Result(r.p_values([test.p], 4)[0], p, "p-value"),
            ],
        ]

    def _deviance_lines(self) -> list[Line]:
        fit = self._fit
        goodness = fit.fit
        dispersion = "1" if self._family.has_fixed_dispersion else r.column([goodness.dispersion or 0], 7)[0]
        r_name = self._family.r_code.partition("(")[0]
        lines: list[Line] = [[f"(Dispersion parameter for {r_name} family taken to be {dispersion})"], []]

        deviances = [goodness.null_deviance or 0, goodness.deviance or 0]
        dfs = [fit.n - fit.intercept, fit.df_residual]
        texts = r.column(deviances, 5)
        deviance_width = max(map(len, texts))
        df_width = len(str(dfs[0]))
        for name, text, deviance, df in zip(("Null", "Residual"), texts, deviances, dfs, strict=True):
            lines.append(
                [
                    f"{name:>8} deviance: ",
                    Result(text.rjust(deviance_width), given("deviance", deviance), f"{name} deviance"),
                    "  on ",
                    Result(str(df).rjust(df_width), df, f"{name} df"),
                    "  degrees of freedom",
                ]
            )
        lines += self._missing_lines()
        aic = goodness.aic
        lines.append(["AIC: ", "NA" if aic is None else Result(r.column([aic], 5)[0], aic, "AIC")])
        return lines


def print_results(fit: FitResult, diagnostics: Diagnostics) -> None:
    """Format all of a model's results as R does, so that a record of printed numbers holds them."""
    if fit.exact or fit.separation or fit.sampling_weights or fit.absorbed:
        return
    printouts = ModelPrintouts(fit, diagnostics, data="", residuals=dict)
    printouts.coefficients()
    if FAMILIES[fit.family].is_linear:
        printouts._goodness_lines()
        printouts.anova()
    else:
        printouts._deviance_lines()


def print_tests(comparison: Comparison) -> None:
    """Do the same for what anova() prints of each pair of nested models."""
    for test in comparison.nested:
        if test.sse or test.deviances:
            r.column(test.sse or test.deviances or (), 5)
        if test.deviances:
            # Each model's own summary may give fewer decimals.
            for deviance in test.deviances:
                r.column([deviance], 5)
        if test.f:
            _statistics([test.f.statistic], 5)


def comparison_printout(comparison: Comparison) -> list[Line]:
    """Return what anova() prints for two or more nested linear models."""
    names = [model.name for model in comparison.models]
    tests = [test.f for test in comparison.nested if test.f]
    sse_pairs = [test.sse for test in comparison.nested if test.sse]
    are_all_tested = len(tests) == len(sse_pairs) == len(comparison.nested)
    if not are_all_tested or [test.larger for test in comparison.nested] != names[1:]:
        raise InputError(
            "R's anova() needs nested linear models. List them from the smallest to the largest."
        )

    residual_dfs = [tests[0].df1 + tests[0].df2, *(test.df2 for test in tests)]
    added_dfs = [test.df1 for test in tests]
    sse = [given("sse", sse_pairs[0][0]), *(given("sse", larger) for _, larger in sse_pairs)]
    gains = [smaller - larger for smaller, larger in pairwise(sse)]
    # R divides every F by the largest model's mean square.
    mean_square = sse[-1] / residual_dfs[-1]
    fs = [(gain / df) / mean_square for gain, df in zip(gains, added_dfs, strict=True)]
    ps = [pf(f, df, residual_dfs[-1], lower_tail=False) for f, df in zip(fs, added_dfs, strict=True)]

    grid = Grid([str(number) for number in range(1, len(names) + 1)])
    grid.add("Res.Df", residual_dfs, _anova_column)
    grid.add("RSS", sse, lambda values: r.column(values, 5))
    grid.add("Df", [None, *added_dfs], _anova_column)
    grid.add("Sum of Sq", [None, *gains], _anova_column)
    _add_f_tests(grid, "F", [None, *fs], [None, *ps])
    models: list[Line] = [
        [f"Model {number}: {_deparsed(model.formula)}"] for number, model in enumerate(comparison.models, 1)
    ]
    return [["Analysis of Variance Table"], [], *models, grid]


def _deparsed(formula: str) -> str:
    """A formula with R's own spacing."""
    return show(parse(formula))


def _result(
    title: str, step: str, value: float, formula: Callable[[], Quantity], **mistakes: float
) -> Result:
    """A number below the table, to four figures and padded as R's formatC() pads it."""
    text = r.noted(f"{value:.4g}", value)
    wrong_values = {key: float(wrong) for key, wrong in mistakes.items()}
    return Result(text.rjust(5), worked_as(step, value, lambda: [formula()], mistakes=wrong_values), title)


def _df(name: str, df: int) -> Result:
    return Result(str(df), df, name)


def _anova_column(values: list[float]) -> list[str]:
    return r.column(r.zapsmall(values, 5), 5, values)


def _statistics(values: list[float], digits: int) -> list[str]:
    """R rounds test statistics to one decimal fewer than the table's digits."""
    return r.column([round(value, digits - 1) for value in values], digits, values)


def _add_f_tests(grid: Grid, title: str, fs: Sequence[float | None], ps: Sequence[float | None]) -> None:
    grid.add(title, fs, lambda values: _statistics(values, 5))
    grid.add("Pr(>F)", ps, lambda values: r.p_values(values, 4))
