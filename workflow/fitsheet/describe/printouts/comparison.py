"""What R's anova() prints for several nested models."""

from collections.abc import Sequence
from itertools import pairwise

from fitsheet.describe import r_numbers as r
from fitsheet.describe.printouts.deviances import (
    add_chi_squared_tests,
    add_drops,
    add_residual_deviances,
    nested_deviances,
    require_counts,
)
from fitsheet.describe.printouts.lines import (
    Grid,
    Line,
    add_f_tests,
    anova_column,
    broken_call,
    deparsed,
    statistics_column,
)
from fitsheet.errors import InputError
from fitsheet.families import FAMILIES
from fitsheet.hand.distributions import pf
from fitsheet.hand.quantity import given
from fitsheet.results.comparison import Comparison, NestedTest
from fitsheet.results.fit import FitResult


def comparison_printout(comparison: Comparison, first: FitResult) -> list[Line]:
    """Return what anova() prints for two or more nested models, of which this is the `first`."""
    names = [model.name for model in comparison.models]
    are_all_tested = all(test.sse or test.deviances for test in comparison.nested)
    if not are_all_tested or [test.larger for test in comparison.nested] != names[1:]:
        raise InputError(
            "R's anova() needs nested models of one family. List them from the smallest to the largest."
        )
    models: list[Line] = []
    for number, model in enumerate(comparison.models, 1):
        models += [[line] for line in f"Model {number}: {broken_call(deparsed(model.formula))}".splitlines()]
    grid = Grid([str(number) for number in range(1, len(names) + 1)])
    if FAMILIES[first.family].is_linear:
        _add_nested_f_tests(grid, comparison.nested)
        return [["Analysis of Variance Table"], [], *models, grid]

    require_counts(first)
    rows = nested_deviances(comparison.nested)
    add_residual_deviances(grid, rows)
    add_drops(grid, rows)
    add_chi_squared_tests(grid, rows)
    return [["Analysis of Deviance Table"], [], *models, grid]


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
            statistics_column([test.f.statistic], 5)


def _add_nested_f_tests(grid: Grid, nested: Sequence[NestedTest]) -> None:
    tests = [test.f for test in nested if test.f]
    sse_pairs = [test.sse for test in nested if test.sse]
    residual_dfs = [tests[0].df1 + tests[0].df2, *(test.df2 for test in tests)]
    added_dfs = [test.df1 for test in tests]
    sse = [given("sse", sse_pairs[0][0]), *(given("sse", larger) for _, larger in sse_pairs)]
    gains = [smaller - larger for smaller, larger in pairwise(sse)]
    # R divides every F by the largest model's mean square.
    mean_square = sse[-1] / residual_dfs[-1]
    fs = [(gain / df) / mean_square for gain, df in zip(gains, added_dfs, strict=True)]
    ps = [pf(f, df, residual_dfs[-1], lower_tail=False) for f, df in zip(fs, added_dfs, strict=True)]

    grid.add("Res.Df", residual_dfs, anova_column)
    grid.add("RSS", sse, lambda values: r.column(values, 5))
    grid.add("Df", [None, *added_dfs], anova_column)
    grid.add("Sum of Sq", [None, *gains], anova_column)
    add_f_tests(grid, "F", [None, *fs], [None, *ps])
