"""What R's summary(), anova() and TukeyHSD() print for one model."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import chain

from fitsheet import formatting as fmt
from fitsheet.describe import r_numbers as r
from fitsheet.describe.printouts.deviances import (
    add_chi_squared_tests,
    add_drops,
    add_residual_deviances,
    has_deviance_tests,
    sequential_deviances,
)
from fitsheet.describe.printouts.lines import (
    R_LINE_WIDTH,
    Grid,
    Line,
    Result,
    add_f_tests,
    anova_column,
    deparsed,
    statistics_column,
)
from fitsheet.describe.terms import is_factorial
from fitsheet.errors import InputError
from fitsheet.families import FAMILIES
from fitsheet.formula.expression import show
from fitsheet.formula.terms import parse_formula
from fitsheet.hand.distributions import pf
from fitsheet.hand.experiments import tukey
from fitsheet.hand.line import sqrt
from fitsheet.hand.output import anova_rows, coefficient_row, degrees_of_freedom
from fitsheet.hand.quantity import Probability, Quantity, counted, given, worked_as
from fitsheet.results.base import FTest
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.fit import FitResult
from fitsheet.results.term_means import TermMeans

# With this many residual degrees of freedom or fewer, R lists the residuals and not their quartiles.
MOST_DF_TO_LIST_RESIDUALS = 5


class ModelPrintouts:
    """Each public method is a kind of printout that templates can ask for."""

    def __init__(
        self,
        fit: FitResult,
        diagnostics: Diagnostics,
        data: str,
        residuals: Callable[[], dict[int, float]],
        compared: Callable[[], list[TermMeans]] = list,
    ) -> None:
        """`data` is the name of the data frame in R's call, and `residuals` reads them by row number.

        `compared` reads the means of each term that Tukey's method is to compare.
        """
        if fit.exact or fit.separation:
            raise InputError(
                "R's output for an exact or separated fit is rounding noise. Use a table instead."
            )
        self._fit = fit
        self._family = FAMILIES[fit.family]
        self._diagnostics = diagnostics
        self._data = data
        self._residuals = residuals
        self._compared = compared
        is_quasi = self._family.has_fixed_dispersion and fit.has_estimated_dispersion
        self._r_family = self._family.r_quasi_code if is_quasi else self._family.r_code

    def summary(self) -> list[Line]:
        """Return all that summary() prints."""
        lines: list[Line] = [["Call:"], [self._call("lm" if self._family.is_linear else "glm")], []]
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
        statistic = "t" if fit.has_estimated_dispersion else "z"

        grid = Grid([coefficient.term for coefficient in fit.coefficients])
        grid.add("Estimate", estimates, lambda _: texts[: len(rows)])
        grid.add("Std. Error", errors, lambda _: texts[len(rows) :])
        grid.add(
            f"{statistic} value", [row["t"] for row in rows], lambda values: statistics_column(values, 4)
        )
        grid.add(f"Pr(>|{statistic}|)", [row["p"] for row in rows], lambda values: r.p_values(values, 3))
        return [["Coefficients:"], grid]

    def anova(self) -> list[Line]:
        """Return what anova() prints."""
        response = show(parse_formula(self._fit.formula).response)
        if not self._family.is_linear:
            return self._analysis_of_deviance(response)
        table = self._fit.anova_sequential
        rows = anova_rows(table)
        grid = Grid([row.term for row in table])
        grid.add("Df", [degrees_of_freedom(row) for row in table], anova_column)
        grid.add("Sum Sq", [row["sum_sq"] for row in rows], anova_column)
        grid.add("Mean Sq", [row["mean_sq"] for row in rows], anova_column)
        add_f_tests(grid, "F value", [row.get("f") for row in rows], [row.get("p") for row in rows])
        return [["Analysis of Variance Table"], [], [f"Response: {response}"], grid]

    def tukey(self) -> list[Line]:
        """Return what TukeyHSD() prints."""
        fit = self._fit
        compared = self._compared()
        if not is_factorial(fit) or any(groups.is_adjusted for groups in compared):
            raise InputError(
                "R's TukeyHSD() suits one category, or several that are crossed and balanced, with no other "
                'terms and no weights. Use table("pairs"), which compares adjusted means.'
            )
        lines: list[Line] = [
            ["  Tukey multiple comparisons of means"],
            [f"    {fmt.percent(fit.level)} family-wise confidence level"],
            [],
            [f"Fit: {self._call('aov')}"],
        ]
        grids = {groups.term: _tukey_grid(groups, fit) for groups in compared}
        _tell_namesakes_apart(grids)
        for term, grid in grids.items():
            is_name = re.fullmatch(r"[^\W\d_][\w.]*|`[^`]*`", term)
            lines += [[], [f"${term}" if is_name else f"$`{term}`"], grid]
        return lines

    def _analysis_of_deviance(self, response: str) -> list[Line]:
        rows = sequential_deviances(self._fit)
        grid = Grid(["NULL", *(row.term for row in self._fit.anova_sequential[:-1])])
        add_drops(grid, rows)
        add_residual_deviances(grid, rows)
        add_chi_squared_tests(grid, rows)
        return [
            ["Analysis of Deviance Table"],
            [],
            [f"Model: {self._r_family}, link: {self._family.link_name}"],
            [],
            [f"Response: {response}"],
            [],
            ["Terms added sequentially (first to last)"],
            [],
            [],
            grid,
        ]

    def _call(self, function: str) -> str:
        arguments = {
            "formula": deparsed(self._fit.formula),
            "family": self._r_family,
            "data": self._data,
            "subset": self._fit.subset,
            "weights": self._fit.weights,
        }
        given = ", ".join(f"{name} = {value}" for name, value in arguments.items() if value)
        return f"{function}({given})"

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
        dispersion = r.column([goodness.dispersion or 0], 7)[0] if fit.has_estimated_dispersion else "1"
        r_name = self._r_family.partition("(")[0]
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
        if has_deviance_tests(fit):
            printouts.anova()


def _tukey_grid(groups: TermMeans, fit: FitResult) -> Grid:
    names = [":".join(levels) for levels in groups.levels]
    pairs = tukey(groups, fit).pairs
    grid = Grid([f"{names[pair.second]}-{names[pair.first]}" for pair in pairs], has_stars=False)
    grid.add("diff", [pair.difference for pair in pairs], lambda values: r.column(values, 7))
    grid.add("lwr", [pair.lower for pair in pairs], lambda values: r.column(values, 7))
    grid.add("upr", [pair.upper for pair in pairs], lambda values: r.column(values, 7))
    grid.add(
        "p adj", [pair.p for pair in pairs], lambda values: r.column([round(p, 7) for p in values], 7, values)
    )
    return grid


def _tell_namesakes_apart(grids: dict[str, Grid]) -> None:
    """Two categories may both have the pair 1-0. For `blank`, each then goes by its term too, as "N 1-0"."""
    uses = Counter(row for grid in grids.values() for row in grid.rows)
    for term, grid in grids.items():
        for result in chain.from_iterable(grid.columns.values()):
            if result and uses[result.row] > 1:
                result.row = f"{term} {result.row}"


def _result(
    title: str, step: str, value: float, formula: Callable[[], Quantity], **mistakes: float
) -> Result:
    """A number below the table, to four figures and padded as R's formatC() pads it."""
    text = r.noted(f"{value:.4g}", value)
    wrong_values = {key: float(wrong) for key, wrong in mistakes.items()}
    return Result(text.rjust(5), worked_as(step, value, lambda: [formula()], mistakes=wrong_values), title)


def _df(name: str, df: int) -> Result:
    return Result(str(df), df, name)
