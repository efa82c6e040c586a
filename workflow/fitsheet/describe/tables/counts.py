"""Tables of counts: of one category, or of two crossed."""

from collections.abc import Sequence
from typing import NamedTuple

from fitsheet import formatting as fmt
from fitsheet.describe.tables import ABSENT, Cell, CompoundCell, NumberCell, ResultTable
from fitsheet.describe.variables import Variable, require_same_rows
from fitsheet.errors import InputError, suggestion
from fitsheet.hand.quantity import Count, as_quantity, counted, derive, named
from fitsheet.stats.descriptive.summaries import cross_counts

MOST_ROWS = 100
MOST_COLUMNS = 30
TOTAL = "Total"
# What the percentages add up over, for each value of `proportions`.
_BASES = {"row": "each row", "column": "each column", "total": "the total"}


class CountTable(NamedTuple):
    """Counts by row and then by column. A table of one category has one column, with no name."""

    counts: list[list[int]]
    rows: list[str]
    columns: list[str]
    # The categories down the side and across the top, for a heading and for a sentence.
    titles: tuple[str, str] = ("", "")
    labels: tuple[str, str] = ("", "")
    n_missing: int = 0


def count(first: Variable, second: Variable | None = None) -> CountTable:
    """Count the rows in each group of a category, or in each combination of two."""
    first.levels(MOST_ROWS, "a table of counts")
    if second is None:
        sizes = first.groups.value_counts()
        counts: list[list[int]] = [[counted(f"count of {level}", size)] for level, size in sizes.items()]
        n_missing = len(first) - int(sizes.sum())
        return CountTable(counts, list(sizes.index), [""], (first.title, ""), (first.label, ""), n_missing)

    require_same_rows(first, second)
    second.levels(MOST_COLUMNS, "the top of a table of counts")
    is_complete = first.is_present & second.is_present
    if not is_complete.any():
        raise InputError(f"No row has both {first.name} and {second.name}. Choose other columns.")
    down = first.groups[is_complete].remove_unused_categories()
    across = second.groups[is_complete].remove_unused_categories()
    rows = list(down.categories)
    columns = list(across.categories)
    counts = [
        [counted(f"count of {row} and {column}", size) for column, size in zip(columns, sizes, strict=True)]
        for row, sizes in zip(rows, cross_counts(down, across), strict=True)
    ]
    titles = first.title, second.title
    return CountTable(counts, rows, columns, titles, (first.label, second.label), int((~is_complete).sum()))


def counts_table(table: CountTable, cases: str, proportions: str | None, margins: bool) -> ResultTable:
    """Tabulate counts, with their totals if there are `margins`, and any percentages in brackets."""
    if proportions is not None and proportions not in _BASES:
        advice = suggestion(str(proportions), _BASES)
        raise InputError(f'`proportions` is "row", "column" or "total", not {proportions!r}. {advice}')
    is_crossed = table.columns != [""]
    if proportions == "row" and not is_crossed:
        raise InputError('A table of one category has one count in each row. Use proportions="total".')

    with_totals = [[*row, _total(row)] for row in table.counts]
    with_totals.append([_total(column) for column in zip(*with_totals, strict=True)])
    row_names = [*table.rows, TOTAL] if margins else table.rows
    column_names = [*table.columns, TOTAL] if margins and is_crossed else table.columns

    rows: list[list[Cell]] = []
    for name, counts in zip(row_names, with_totals, strict=False):
        rows.append([name])
        for column, size in enumerate(counts[: len(column_names)]):
            bases = {"row": counts[-1], "column": with_totals[-1][column], "total": with_totals[-1][-1]}
            rows[-1].append(count_cell(size, bases[proportions] if proportions else None))

    caption = (
        f"The number of {cases} by {fmt.series(filter(None, table.labels))}"
        if table.labels[0]
        else "The counts"
    )
    caption += f", with percentages of {_BASES[proportions]}." if proportions else "."
    return _laid_out(table, column_names if is_crossed else ["Count"], rows, caption)


def expected_table(table: CountTable, expected: Sequence[float]) -> ResultTable:
    """Tabulate the counts that a null hypothesis expects, which are in the order of the cells."""
    cells = iter(NumberCell(fmt.number(mean, 2), mean) for mean in expected)
    rows: list[list[Cell]] = [[name, *(next(cells) for _ in table.columns)] for name in table.rows]
    column_names = ["Expected count"] if table.columns == [""] else table.columns
    return _laid_out(
        table._replace(n_missing=0),
        column_names,
        rows,
        "The counts that are expected under the null hypothesis.",
    )


def count_cell(size: int, out_of: int | None) -> Cell:
    """Print a count, followed by its percentage of any total."""
    cell = NumberCell(fmt.number(size, 0), size)
    if out_of is None:
        return cell
    if not out_of:
        return ABSENT
    share = named("percentage", 100 * as_quantity(size) / out_of)
    percentage = NumberCell(f"{fmt.number(share, 1)}%", share)
    return CompoundCell([cell, " (", percentage, ")"], ["count", "percentage"])


def _total(counts: Sequence[int]) -> Count:
    return Count._of(sum(counts), derive("sum", *counts))


def _laid_out(
    table: CountTable, column_names: list[str], rows: list[list[Cell]], caption: str
) -> ResultTable:
    down, across = table.titles
    groups = ["", *(across if name in table.columns else "" for name in column_names)] if across else []
    note = f"Left out for a missing value: {fmt.count(table.n_missing, 'row')}." if table.n_missing else ""
    return ResultTable([down or "Group", *column_names], rows, caption, note, stub=1, groups=groups)
