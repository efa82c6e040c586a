"""One student's rows of a data set that has no model: a sample in which every group can be analysed."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fitsheet import files
from fitsheet import formatting as fmt
from fitsheet.config.schema import Levels, Variant
from fitsheet.data.named_columns import checked_rows
from fitsheet.data.selection import meets_condition
from fitsheet.data.table import Table, label
from fitsheet.errors import InputError, blaming
from fitsheet.results.source import Source
from fitsheet.results.thresholds import MOST_LEVELS
from fitsheet.stats.simulation.draws import uniforms
from fitsheet.stats.simulation.quotas import FEWEST_IN_A_GROUP, MOST_ROWS

Positions = NDArray[np.intp]

# A column of numbers with no more values than this may stand for groups.
MOST_NUMBERED_GROUPS = 5


def draw_sample(
    whole: Table, used: list[str], variant: Variant, levels: Levels, identity: Sequence[str | int]
) -> tuple[Table, str]:
    """Return one student's rows as if read from a clean file, and a hash that tells which they are.

    `used` are the columns that the template analyses. Only they have a say in the draw.
    """
    with blaming("cells"):
        cells = [whole.info(name).name for name in variant.cells]
    data = checked_rows(whole, list(dict.fromkeys([*used, *cells])), levels).data
    if variant.per_cell:
        positions = _balanced_sample(data, cells or _grouping_columns(data), variant.per_cell, identity)
    else:
        conditions = {f"({condition})": _meets(whole, condition, levels) for condition in variant.groups}
        positions = _sample(data.assign(**conditions), variant.rows, identity)

    first_line = 2  # below the header
    rows = whole.data.iloc[positions].set_axis(
        pd.RangeIndex(first_line, first_line + len(positions), name="line")
    )
    for name in rows.select_dtypes("category"):
        # The levels that were not drawn stay, so that a template may still name them.
        levels_kept = rows[name].cat.categories[:MOST_LEVELS].union(list(rows[name].dropna()), sort=False)
        rows[name] = rows[name].cat.set_categories(levels_kept.unique())
    with blaming("decimals"):
        rows = rows.round({whole.info(name).name: places for name, places in variant.decimals.items()})
    cleaned: dict[str, object] = {"missing": {}, "notes": []}
    columns = [whole.info(str(name)).model_copy(update=cleaned) for name in rows]
    about = Source(file="data.csv", sha256="", rows=len(rows), notes=[], columns=columns)
    return Table(about, rows), files.digest(whole.source.sha256, sorted(positions.tolist()))


def _meets(whole: Table, condition: str, levels: Levels) -> NDArray[np.bool_]:
    try:
        return meets_condition(whole, condition, levels, as_text=())
    except InputError as error:
        raise InputError(error.message, error.place, setting="groups") from None


def _sample(data: pd.DataFrame, n: int, identity: Sequence[str | int]) -> Positions:
    """The positions of a random sample, amended where it would leave a group too small.

    The columns with the fewest groups come first, and one whose groups no longer fit is left to chance.
    """
    if n > len(data):
        raise InputError(f"Cannot sample {n} rows from {len(data)}. Lower `rows`.", setting="rows")
    order = _shuffled(len(data), identity)
    groupings = sorted(_grouping_columns(data), key=lambda name: (data[name].nunique(), name))
    is_complete = data.notna().all(axis=1).to_numpy()[order]

    is_chosen = np.zeros(len(data), dtype=bool)
    for name in groupings:
        if FEWEST_IN_A_GROUP * data[name].nunique() > n:
            break
        with_groups = _with_each_group(is_chosen, pd.factorize(data[name])[0][order], is_complete)
        if with_groups.sum() <= n:
            is_chosen = with_groups
    is_chosen[np.flatnonzero(~is_chosen)[: n - is_chosen.sum()]] = True
    return order[is_chosen]


def _balanced_sample(
    data: pd.DataFrame, cells: list[str], per_cell: int, identity: Sequence[str | int]
) -> Positions:
    """The positions of so many complete rows from each cell that the data have, cell by cell."""
    if not cells:
        problem = "`per_cell` balances categories, and the template names none. List them under `cells`."
        raise InputError(problem, setting="per_cell")
    order = _shuffled(len(data), identity)
    shuffled = data.iloc[order].set_axis(order)
    is_complete = shuffled.notna().all(axis=1)
    sizes = is_complete.groupby([shuffled[name] for name in cells], observed=True).sum()
    if sizes.min() < per_cell:
        values = sizes.idxmin() if len(cells) > 1 else [sizes.idxmin()]
        cell = fmt.series(f"{name} = {label(value)}" for name, value in zip(cells, values, strict=True))
        raise InputError(
            f"The data have {fmt.count(sizes.min(), 'complete row')} with {cell}. "
            "Lower `per_cell`, or list fewer columns under `cells`.",
            setting="per_cell",
        )
    if per_cell * len(sizes) > MOST_ROWS:
        problem = f"{len(sizes):,} cells of {per_cell:,} pass the limit of {MOST_ROWS:,} rows."
        raise InputError(f"{problem} Lower `per_cell`.", setting="per_cell")
    chosen = shuffled[is_complete].groupby(cells, observed=True).head(per_cell)
    return chosen.sort_values(cells, kind="stable").index.to_numpy()


def _grouping_columns(data: pd.DataFrame) -> list[str]:
    """The names of the categories, and of the columns of numbers that have only a few values."""
    return [
        str(name)
        for name, column in data.items()
        if isinstance(column.dtype, pd.CategoricalDtype) or column.nunique() <= MOST_NUMBERED_GROUPS
    ]


def _with_each_group(
    is_chosen: NDArray[np.bool_], groups: Positions, is_complete: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """The chosen rows, with the earliest others that each group needs. A missing group is -1."""
    is_chosen = is_chosen.copy()
    for group in range(groups.max() + 1):
        members = groups == group
        if (members & is_complete).sum() >= FEWEST_IN_A_GROUP:
            members &= is_complete
        n_lacking = max(0, FEWEST_IN_A_GROUP - (members & is_chosen).sum())
        is_chosen[np.flatnonzero(members & ~is_chosen)[:n_lacking]] = True
    return is_chosen


def _shuffled(n: int, identity: Sequence[str | int]) -> Positions:
    """All positions in a random order, by the SplitMix64 generator, which no library's version can alter."""
    seed = np.uint64(next(uniforms(*identity, "order")) * 2**48)
    keys = seed + np.arange(1, n + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.argsort(keys ^ (keys >> np.uint64(31)))
