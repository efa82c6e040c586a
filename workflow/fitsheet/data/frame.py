"""The rows and columns that one analysis uses."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fitsheet.config.schema import Analysis
from fitsheet.data.evaluate import truth, value_of
from fitsheet.data.table import Column, Table
from fitsheet.delimited import find_name
from fitsheet.errors import InputError
from fitsheet.formatting import count, date, plain
from fitsheet.formula.expression import Expression, Name, names, quoted
from fitsheet.formula.parser import parse
from fitsheet.formula.terms import Formula, category_of, parse_formula
from fitsheet.results.source import ColumnInfo, Usage

Levels = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class ModelFrame:
    """Complete rows only. Dates count days since their origin."""

    formula: Formula
    weights: Expression | None
    order: str | None
    columns: dict[str, Column]
    origins: dict[str, float]
    lines: NDArray[np.int64]
    # Each row's position in the whole table.
    positions: NDArray[np.intp]
    usage: Usage

    def take(self, rows: NDArray[np.bool_] | NDArray[np.intp]) -> "ModelFrame":
        columns = {name: column[rows] for name, column in self.columns.items()}
        return replace(self, columns=columns, lines=self.lines[rows], positions=self.positions[rows])

    def place(self, row: int) -> str:
        return f"{self.usage.source.file}, line {self.lines[row]}"


def columns_needed(analysis: Analysis) -> list[str]:
    sources = (analysis.formula, analysis.where, analysis.weights)
    needed = [name for source in sources if source for name in names(parse(source))]
    return [*needed, analysis.order] if analysis.order else needed


def label_of(value: float, info: ColumnInfo, origin: float = 0) -> str:
    if info.kind == "category":
        return info.levels[int(value)]
    return date(value + origin) if info.kind == "date" else plain(value)


def select(table: Table, analysis: Analysis, levels: Levels) -> ModelFrame:
    require_backticks(analysis.formula, table.names)
    formula = parse_formula(analysis.formula, table.names)
    weights = parse(analysis.weights) if analysis.weights else None
    used = [*names(formula.response), *formula.predictors, *(names(weights) if weights else ())]
    used += [analysis.order] if analysis.order else []
    wrapped = {category[0] for variable in formula.variables if (category := category_of(variable))}
    columns = {name: _column(table, name, levels, as_text=Name(name) in wrapped) for name in used}

    keep = np.ones(len(table.lines), dtype=bool)
    if analysis.where:
        require_backticks(analysis.where, table.names)
        condition = parse(analysis.where)
        tested = {name: columns.get(name) or _column(table, name, levels) for name in names(condition)}
        keep &= truth(condition, tested) == 1
        if not keep.any():
            raise InputError(f"No row meets the condition {analysis.where}. Loosen it.")
    missing = {name: np.isnan(column.values) & keep for name, column in columns.items()}
    counts = {name: int(rows.sum()) for name, rows in missing.items() if rows.any()}
    usage = Usage(source=table.source, filtered_out=int((~keep).sum()), missing_by_column=counts)
    for rows in missing.values():
        keep &= ~rows
    if not keep.any():
        blanks = ", ".join(f"'{name}' lacks {count(n, 'value')}" for name, n in counts.items())
        raise InputError(
            f"No row is complete: {blanks}. Fill them in, or leave the column out.", table.source.file
        )

    frame = ModelFrame(
        formula, weights, analysis.order, columns, {}, table.lines, np.arange(len(keep)), usage
    )
    frame = frame if keep.all() else frame.take(keep)
    for name, column in frame.columns.items():
        if column.info.kind == "date":
            frame.origins[name] = float(column.values.min())
            frame.columns[name] = Column(column.info, column.values - frame.origins[name])
    return frame


def _column(table: Table, name: str, levels: Levels, as_text: bool = False) -> Column:
    column = table.column(name)
    declared = next((levels[list(levels)[index]] for index in find_name(name, list(levels))), None)
    if column.info.problem and not ((as_text or declared) and column.info.kind == "category"):
        raise InputError(column.info.problem[0], table.place(column.info.problem[1]))
    if declared is None:
        return column
    codes = np.full(len(column.values), np.nan)
    for code, level in enumerate(declared):
        if column.info.kind != "category" or level in column.info.levels:
            codes[column.values == value_of(level, column.info, name)] = code
    if (unlisted := np.isnan(codes) & ~np.isnan(column.values)).any():
        row = int(unlisted.argmax())
        problem = (
            f"Column '{name}' holds '{label_of(column.values[row], column.info)}', "
            "which is not among its `levels`."
        )
        raise InputError(f"{problem} Add it there, or correct the cell.", table.place(table.lines[row]))
    return Column(column.info.model_copy(update={"kind": "category", "levels": list(declared)}), codes)


def require_backticks(source: str, headers: list[str]) -> None:
    """A header such as pre-test or a+b also reads as arithmetic, so it must be quoted to be meant."""
    bare = re.sub(r"""`[^`]*`|"[^"]*"|'[^']*'""", " ", source)
    for header in headers:
        words = re.findall(r"[^\W\d]\w*", header)
        is_call_on_a_column = header.endswith(")") and len(words) == 2 and words[1] in headers
        needs_quoting = words and quoted(header) != header and not is_call_on_a_column
        if needs_quoting and re.search(rf"(?<![\w.]){re.escape(header)}(?![\w.])", bare):
            raise InputError(f"In '{source}', write the column name in backticks: {quoted(header)}.")
