"""Which cells of a table an author's `blank=` names."""

from collections.abc import Collection, Sequence
from itertools import product
from typing import Any

from fitsheet.document.text import reveal
from fitsheet.errors import InputError, suggestion

Cell = tuple[int, int]
Names = Sequence[Sequence[str]]


def chosen_cells(blank: Any, rows: Names, columns: Names, results: Collection[Cell]) -> set[Cell]:
    """Each row and column goes by any of its names, or by its number from 1.

    A name stands for a whole row or column, and a pair for one cell. Only `results` can be left blank.
    """
    if isinstance(blank, bool):
        return set(results) if blank else set()
    chosen: set[Cell] = set()
    for each in blank if isinstance(blank, list) else [blank]:
        if isinstance(each, str):
            _require(each, "row or column", [*rows, *columns])
            cells = {
                *product(_named(each, rows), range(len(columns))),
                *product(range(len(rows)), _named(each, columns)),
            }
        elif isinstance(each, list | tuple) and len(each) == 2:
            cells = set(product(_require(each[0], "row", rows), _require(each[1], "column", columns)))
        else:
            raise InputError(
                '`blank` is true, or a list of rows, columns and cells, as in ["F", ("Total", "df")].'
            )
        if cells.isdisjoint(results):
            raise InputError(f"There is no result at {each!r} to leave blank. Remove it from `blank`.")
        chosen |= cells.intersection(results)
    return chosen


def _named(wanted: Any, names: Names) -> list[int]:
    if isinstance(wanted, int):
        return [wanted - 1] if 0 < wanted <= len(names) else []
    text = reveal(str(wanted))
    exact = [index for index, own in enumerate(names) if text in own]
    return exact or [index for index, own in enumerate(names) if text.casefold() in map(str.casefold, own)]


def _require(wanted: Any, what: str, names: Names) -> list[int]:
    if not (found := _named(wanted, names)):
        known = (name for own in names for name in own[:1] if name)
        raise InputError(f"This table has no {what} '{wanted}'. {suggestion(reveal(str(wanted)), known)}")
    return found
