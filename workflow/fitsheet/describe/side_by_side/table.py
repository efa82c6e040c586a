"""The table itself: a column for each model, and for each term its estimates and what stands under them."""

import math
from collections.abc import Sequence

from fitsheet import formatting as fmt
from fitsheet.describe.phrases import NO_LIMIT
from fitsheet.describe.shown_coefficients import SIGNS, Shown, mark_of, measure_title, shown
from fitsheet.describe.side_by_side.foot import foot_rows
from fitsheet.describe.side_by_side.notes import legend, note
from fitsheet.describe.side_by_side.options import Column, Options
from fitsheet.describe.side_by_side.rows import matched_rows
from fitsheet.describe.tables import ABSENT, Cell, CompoundCell, NumberCell, ResultTable, p_cell
from fitsheet.results.fit import Coefficient

# Of the standard error of a ratio.
USUAL_DIGITS = 3


def side_by_side(columns: Sequence[Column], options: Options) -> ResultTable:
    """Tabulate the models. Each term takes one line for its estimates, and one for each statistic."""
    rows = matched_rows(columns, options.terms)
    lines: list[Sequence[Cell]] = []
    aliases = []
    for row in rows:
        labels: list[Cell] = [row.label, *("" for _ in options.statistics)]
        stacks = [
            _cells(row.coefficients[column], column, options)
            if column in row.coefficients
            else ["" for _ in labels]
            for column in columns
        ]
        lines += zip(labels, *stacks, strict=True)
        term = next(iter(row.coefficients.values())).term
        aliases += [term, *(f"{term} {statistic}" for statistic in options.statistics)]
    foot = foot_rows(columns, rows, options)
    return ResultTable(
        ["Term", *(column.name for column in columns)],
        [*lines, *foot],
        _caption(columns),
        note(columns, rows, options),
        stub=1,
        groups=["", *(measure_title(column.naming, column.is_ratio) for column in columns)],
        aligns_points=False,
        aliases=aliases + ["" for _ in foot],
        foot=len(foot),
        legend=legend(columns, options),
    )


def _caption(columns: Sequence[Column]) -> str:
    kinds = dict.fromkeys(column.naming.family.model_name for column in columns)
    responses = dict.fromkeys(column.naming.modelled for column in columns)
    noun = "regression" if len(columns) == 1 else "regressions"
    return fmt.sentence_case(f"{fmt.series(kinds)} {noun} of {fmt.series(responses)}.")


def _cells(coefficient: Coefficient, column: Column, options: Options) -> list[Cell]:
    """A coefficient's estimate, and then each statistic."""
    mark = mark_of(coefficient, column.naming, column.diagnostics)
    sign = SIGNS[mark.status] if mark else ""
    per = column.step(coefficient)
    numbers = shown(coefficient, column.naming, column.covariance, column.is_ratio, per)
    if not numbers:
        return [NO_LIMIT + sign, *(ABSENT for _ in options.statistics)]

    p = coefficient.by(column.covariance).p if numbers.se else None
    stars = "".join("*" for threshold in options.stars if p is not None and p < threshold)
    number = _number(numbers.values.estimate, numbers.texts(with_interval=False)[0], options)
    estimate: Cell = CompoundCell([number, stars + sign], ["Estimate"]) if stars or sign else number
    return [estimate, *(_statistic(name, numbers, p, options) for name in options.statistics)]


def _statistic(name: str, numbers: Shown, p: float | None, options: Options) -> Cell:
    if name == "se" and numbers.se:
        se = _number(numbers.se, fmt.number(numbers.se, numbers.decimals, USUAL_DIGITS), options)
        return CompoundCell(["(", se, ")"], ["SE"])
    if name == "interval" and numbers.has_interval:
        lower, upper = (
            text if end is None else _number(end, text, options)
            for end, text in zip(numbers.values[1:], numbers.texts(with_interval=True)[1:], strict=True)
        )
        names = [name for name, end in (("Lower", lower), ("Upper", upper)) if isinstance(end, NumberCell)]
        return CompoundCell(["(", lower, " to ", upper, ")"], names)
    if name == "p" and p is not None and not math.isnan(p):
        cell = p_cell(p)
        assert isinstance(cell, NumberCell)
        return CompoundCell([fmt.p_statement(p).removesuffix(cell.text), cell], ["p"])
    return ABSENT


def _number(value: float, usual_text: str, options: Options) -> NumberCell:
    if options.decimals is not None:
        return NumberCell(fmt.number(value, options.decimals), value)
    if options.digits is not None:
        return NumberCell(fmt.number(value, digits=options.digits), value)
    return NumberCell(usual_text, value)
