"""The summary of a data set by group, which is also a paper's Table 1."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fitsheet import formatting as fmt
from fitsheet.describe.tables import ABSENT, Cell, CompoundCell, NumberCell, ResultTable
from fitsheet.describe.tables.counts import MOST_ROWS, count_cell
from fitsheet.describe.variables import Variable, require_same_rows
from fitsheet.document.calculator import MAX_VALUES_BY_HAND, summary_of_data
from fitsheet.hand.quantity import counted
from fitsheet.stats.descriptive.summaries import summarise

MOST_GROUPS = 12
ALL = "All"
# A variable's numbers are printed to this many significant figures of its standard deviation.
FIGURES_OF_THE_SPREAD = 3
_INDENT = "\N{EM SPACE}"


class Entry(NamedTuple):
    """A variable of the table, and how it is told: by its "mean", its "median" or its "counts"."""

    variable: Variable
    told_by: str


class _Row(NamedTuple):
    name: str
    # Another name, by which `blank` may choose it.
    alias: str
    cells: list[Cell]


def summary_table(
    entries: Sequence[Entry], by: Variable | None, has_overall: bool, decimals: int | None, cases: str
) -> ResultTable:
    """Tabulate each variable in each group and, if the table `has_overall`, in all the rows."""
    variables = [entry.variable for entry in entries]
    require_same_rows(*variables, *([by] if by else []))
    levels = by.levels(MOST_GROUPS, "a summary") if by else []
    groups = [by.groups == level for level in levels] if by else []
    overall = [ALL] if has_overall or not by else []
    if overall:
        groups.append(np.ones(len(variables[0]), dtype=bool))

    sizes = [counted("n", int(rows.sum())) for rows in groups]
    rows = [_Row("n", "", [count_cell(size, None) for size in sizes])]
    for variable, told_by in entries:
        if told_by == "counts":
            rows += _category_rows(variable, groups)
        else:
            rows.append(_number_row(variable, groups, told_by, decimals))
        if not variable.is_present.all():
            missing = [int((~variable.is_present & in_group).sum()) for in_group in groups]
            rows.append(_Row(f"{_INDENT}Missing", "Missing", [count_cell(size, None) for size in missing]))

    return ResultTable(
        ["Variable", *levels, *overall],
        [[row.name, *row.cells] for row in rows],
        f"Summary of the {cases} by {by.label}." if by else f"Summary of the {cases}.",
        _note(entries, by, has_overall),
        stub=1,
        groups=["", *(by.title for _ in levels), *("" for _ in overall)] if by else [],
        aligns_points=False,
        aliases=[row.alias for row in rows],
    )


def _category_rows(variable: Variable, groups: list[Any]) -> list[_Row]:
    levels = variable.levels(MOST_ROWS, "a category in a summary")
    sizes = [variable.groups[in_group].value_counts() for in_group in groups]
    rows = [_Row(f"{variable.title}, n (%)", "", ["" for _ in groups])]
    for level in levels:
        cells = [count_cell(int(in_group[level]), int(in_group.sum())) for in_group in sizes]
        rows.append(_Row(_INDENT + level, variable.name, cells))
    return rows


def _number_row(variable: Variable, groups: list[Any], told_by: str, decimals: int | None) -> _Row:
    numbers = variable.numbers
    if decimals is None:
        overall = summarise(numbers[variable.is_present])
        decimals = fmt.decimals_for(overall.sd if overall.sd > 0 else overall.mean, FIGURES_OF_THE_SPREAD)
    cells = [_number_cell(numbers[in_group & variable.is_present], told_by, decimals) for in_group in groups]
    statistics = "mean (SD)" if told_by == "mean" else "median (quartiles)"
    return _Row(f"{variable.title}, {statistics}", variable.name, cells)


def _number_cell(values: Any, told_by: str, decimals: int) -> Cell:
    if not len(values):
        return ABSENT
    summary = summarise(values)
    first_values = values[: MAX_VALUES_BY_HAND + 1].tolist()

    def part(name: str, value: float) -> str | NumberCell:
        if math.isnan(value):
            return ABSENT
        # Under the calculator's name, so that an error in it is carried on to whatever uses it.
        return NumberCell(fmt.number(value, decimals), summary_of_data(name, value, first_values))

    if told_by == "mean":
        return CompoundCell([part("mean", summary.mean), " (", part("sd", summary.sd), ")"], ["mean", "SD"])
    lower = part("quantile 0.25", summary.lower_quartile)
    upper = part("quantile 0.75", summary.upper_quartile)
    return CompoundCell(
        [part("median", summary.median), " (", lower, " to ", upper, ")"],
        ["median", "lower quartile", "upper quartile"],
    )


def _note(entries: Sequence[Entry], by: Variable | None, has_overall: bool) -> str:
    sentences = []
    if any(entry.told_by == "counts" and not entry.variable.is_present.all() for entry in entries):
        sentences.append("Percentages are of the rows that have a value.")
    if by and not by.is_present.all():
        rows = fmt.count(int((~by.is_present).sum()), "row")
        fate = f"Counted only under {ALL}" if has_overall else "Left out"
        sentences.append(f"{fate}, since {by.label} is missing: {rows}.")
    return " ".join(sentences)
