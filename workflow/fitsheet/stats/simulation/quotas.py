"""Drawing rows cell by cell, for a balanced design or so that no group is too small to analyse."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, product
from math import prod
from typing import NamedTuple

import numpy as np

from fitsheet import formatting as fmt
from fitsheet.data.design import Design
from fitsheet.data.variables import Variable
from fitsheet.errors import InputError
from fitsheet.formula.expression import names
from fitsheet.stats.descriptive.arrays import Codes
from fitsheet.stats.estimation.cells import Cell, categories, categories_by_term, cells_of

# A group of one has no spread, and its row is fitted exactly.
FEWEST_IN_A_GROUP = 2
MOST_ROWS = 5000


class Quota(NamedTuple):
    """Some real rows, of which a draw needs at least so many."""

    rows: Codes
    least: int


def category_columns(design: Design) -> set[str]:
    """The columns that those are made from, in lower case."""
    return {name.casefold() for variable in categories(design) for name in names(variable.expression)}


def lone_row(design: Design) -> Cell | None:
    """A group that is too small to analyse, if there is one."""
    groups = chain.from_iterable(_groups_by_term(design))
    return next((group for group in groups if len(group.rows) < FEWEST_IN_A_GROUP), None)


def balanced_quotas(design: Design, per_cell: int, is_sample: bool) -> list[Quota]:
    """So many rows of every combination of the categories, or an InputError if that cannot be drawn."""

    def refusal(problem: str) -> InputError:
        return InputError(problem, setting="per_cell")

    variables = categories(design)
    if design.absorbed:
        raise refusal("`per_cell` cannot balance absorbed effects. Make them terms, or use `rows`.")
    if not variables:
        raise refusal(
            "`per_cell` needs a category in the model, such as factor(dose). Add one, or use `rows`."
        )
    cells = cells_of(design, variables)
    # A nested category has only some of its levels in each group, by design.
    if len(cells) < prod(len(variable.keys) for variable in variables) and not design.nested_terms:
        empty = described(_first_empty(variables, cells))
        raise refusal(
            f"No real row has {empty}, so `per_cell` cannot fill that cell. Merge levels, or use `rows`."
        )
    if len(cells) * per_cell > MOST_ROWS:
        raise refusal(
            f"{per_cell:,} rows in each of {len(cells):,} cells are over {MOST_ROWS:,} in all. "
            "Lower `per_cell`, or merge levels."
        )
    smallest = min(cells, key=lambda cell: len(cell.rows))
    if is_sample and len(smallest.rows) < per_cell:
        raise refusal(
            f"Cannot sample {per_cell:,} rows with {described(smallest.levels)}, where the data have "
            f"{len(smallest.rows):,}. Lower `per_cell`, or use `draw: simulate`."
        )
    return [Quota(cell.rows, per_cell) for cell in cells]


def least_quotas(design: Design, n: int, is_sample: bool) -> list[Quota]:
    """The fewest rows that each group needs, or an InputError if `n` rows cannot hold them."""
    lone = lone_row(design)
    if is_sample and lone:
        raise InputError(
            f"Only one real row has {described(lone.levels)}, and a draw needs two. "
            "Merge levels, leave that row out with `where`, or use `draw: simulate`.",
            setting="draw",
        )
    by_term = _groups_by_term(design)
    most = max(map(len, by_term), default=0)
    if n < FEWEST_IN_A_GROUP * most:
        raise InputError(
            f"{fmt.count(n, 'row')} cannot give two to each of {most} groups. "
            f"Raise `rows` to {FEWEST_IN_A_GROUP * most} or more, or use `per_cell`.",
            setting="rows",
        )
    return [Quota(cell.rows, FEWEST_IN_A_GROUP) for cells in by_term for cell in cells]


def pick_rows(quotas: Iterable[Quota], stream: Iterator[float], may_repeat: bool) -> list[int]:
    """The positions of rows that meet each quota in turn. Those picked for one count towards the next."""
    picked: list[int] = []
    for rows, least in quotas:
        wanted = len(picked) + least - np.isin(picked, rows).sum()
        while len(picked) < wanted:
            row = int(rows[int(next(stream) * len(rows))])
            if may_repeat or row not in picked:
                picked.append(row)
    return picked


def described(levels: Mapping[str, str]) -> str:
    """A cell in a message, such as "wool = A and tension = L"."""
    return " and ".join(f"{name} = {level}" for name, level in levels.items())


def _groups_by_term(design: Design) -> list[list[Cell]]:
    """The groups of each category and the cells of each interaction, starting with the term that has most."""
    by_term = [cells_of(design, variables) for variables in categories_by_term(design)]
    return sorted(by_term, key=len, reverse=True)


def _first_empty(variables: Sequence[Variable], cells: list[Cell]) -> dict[str, str]:
    filled = {tuple(cell.levels.values()) for cell in cells}
    empty = next(
        levels for levels in product(*(variable.levels for variable in variables)) if levels not in filled
    )
    return dict(zip(cells[0].levels, empty, strict=True))
