"""The tables that need no model: the author's own, a t table, and the points of an exam."""

from collections.abc import Sequence
from itertools import product
from typing import Any

from markupsafe import Markup

from fitsheet import formatting as fmt
from fitsheet.document.blanks import Blanks, Tolerance
from fitsheet.document.cells import chosen_cells
from fitsheet.document.tree import Content, Given, Question, Span, Table, Text, Value, find, plain
from fitsheet.errors import InputError
from fitsheet.hand.laws import qnorm, qt

T_ROWS = (*range(1, 31), 40, 50, 60, 80, 100, 120, 1000)
T_TAILS = (0.1, 0.05, 0.025, 0.01, 0.005)


class Tables:
    WORDS = ("table", "t_table", "points_table")

    def __init__(self, blanks: Blanks) -> None:
        self.blanks, self.builder = blanks, blanks.builder
        # It is filled in once every question is known.
        self.points = Table([], [], [], aligns_points=False)

    def table(
        self,
        header: Any,
        rows: Sequence[Sequence[Any]] | None = None,
        caption: str = "",
        id: str | None = None,
        blank: Any = False,
        tolerance: Tolerance = None,
    ) -> Markup:
        if rows is None:
            if not hasattr(header, "rows"):
                raise InputError("table() takes a header and a list of rows, or a CSV artifact.")
            header, rows = header.header, header.rows
        if not header or any(len(row) != len(header) for row in rows):
            raise InputError(f"Every row of this table needs {len(header)} cells, like its header.")
        titles, *cells = ([self.builder.inline(cell) for cell in row] for row in (header, *rows))
        results = [
            (row, column)
            for row, column in product(range(len(rows)), range(len(header)))
            if plain(cells[row][column]) and (column or len(header) == 1)
        ]
        names = [[plain(row[0])] for row in cells], [[plain(title)] for title in titles]
        if tolerance is not None and not blank:
            raise InputError("`tolerance` is for a table with blanks. Add `blank`, or remove it.")
        for row, column in sorted(chosen_cells(blank, *names, results)):
            value = rows[row][column]
            gap = self.blanks.blank(value, tolerance=tolerance if isinstance(value, float) else None)
            cells[row][column] = self.builder.inline(gap)
        return self.builder.slot(
            self.builder.numbered(Table(self.builder.inline(caption), titles, cells), id)
        )

    def t_table(
        self,
        df: Any = T_ROWS,
        tails: Any = T_TAILS,
        caption: str = "Values of t with each area in the upper tail.",
        id: str | None = None,
    ) -> Markup:
        df, tails = ([each] if isinstance(each, int | float) else list(each) for each in (df, tails))
        if not (tails and 0 < len(df) <= 200 and min(df) >= 1 and all(0 < tail < 0.5 for tail in tails)):
            raise InputError(
                "t_table() takes up to 200 values of `df` from 1, and `tails` such as [0.05, 0.025]."
            )
        rows = [[fmt.exact(each), *(qt(tail, each, lower_tail=False) for tail in tails)] for each in df]
        rows.append(["∞", *(qnorm(tail, lower_tail=False) for tail in tails)])
        texts = [[str(name), *(f"{value:.3f}" for value in values)] for name, *values in rows]
        header = ["df", *map(fmt.exact, tails)]
        # A long table is set in two halves, side by side.
        if len(texts) > 16 and len(tails) <= 5:
            half = (len(texts) + 1) // 2
            texts = [a + b for a, b in zip(texts[:half], [*texts[half:], [""] * len(header)], strict=False)]
            header *= 2
        titles, *cells = ([_cell(text) for text in row] for row in (header, *texts))
        for row, at in product(cells, range(0, len(header), len(tails) + 1)):
            row[at] = [Span("strong", row[at])]
        table = self.builder.numbered(Table(self.builder.inline(caption), titles, cells), id)
        return self.builder.slot(Given([table]), block=True)

    def points_table(self) -> Markup:
        return self.builder.slot(Given([self.points]), block=True)

    def fill_in_points(self, body: Content) -> float:
        questions = list(find(body, Question))
        total = round(sum(each.points for each in questions), 9)
        self.points.header = [
            _cell(text) for text in ("Question", *(each.number for each in questions), "Total")
        ]
        worth = [*(each.points for each in questions), total]
        self.points.rows = [
            [_cell("Points"), *(_cell(fmt.exact(each)) for each in worth)],
            [[Text("Score"), Span("br"), Text(fmt.NO_BREAK)], *([] for _ in worth)],
        ]
        return total


def _cell(text: str) -> Content:
    return [Value(text)] if text else []
