"""The pieces of R's output: lines of text and tables, in which each result can be left blank."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from fitsheet.describe import r_numbers as r
from fitsheet.formula.expression import show
from fitsheet.formula.parser import parse

LEGEND = ["---", "Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1"]
R_LINE_WIDTH = 80
# R's deparse() starts a new line at its first chance after this many characters.
DEPARSE_WIDTH = 60
_CHANCES_TO_BREAK = re.compile(r"(?<= [-+*~] )|(?<=, )")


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
    has_stars: bool = True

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


def broken_call(code: str) -> str:
    """Break long code into lines as R's deparse() does."""
    lines = [""]
    for piece in _CHANCES_TO_BREAK.split(code):
        if len(lines[-1].lstrip()) > DEPARSE_WIDTH:
            lines.append("    ")
        lines[-1] += piece
    return "\n".join(lines)


def deparsed(formula: str) -> str:
    """A formula with R's own spacing."""
    return show(parse(formula))


def anova_column(values: list[float]) -> list[str]:
    """Format a column of a table that anova() prints."""
    return r.column(r.zapsmall(values, 5), 5, values)


def statistics_column(values: list[float], digits: int) -> list[str]:
    """R rounds test statistics to one decimal fewer than the table's digits."""
    return r.column([round(value, digits - 1) for value in values], digits, values)


def add_f_tests(grid: Grid, title: str, fs: Sequence[float | None], ps: Sequence[float | None]) -> None:
    """Add the columns of F statistics and of their p-values."""
    grid.add(title, fs, lambda values: statistics_column(values, 5))
    grid.add("Pr(>F)", ps, lambda values: r.p_values(values, 4))
