"""The reference grid of R's emmeans: the points whose predictions are averaged to give an adjusted mean."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product

import numpy as np
import pandas as pd

from fitsheet.data.design import Design
from fitsheet.data.table import Floats
from fitsheet.formula.expression import names as names_in
from fitsheet.formula.terms import reads
from fitsheet.results.base import Point
from fitsheet.stats.inference.points import groups_of, typical_point

# Points with their shares of an average.
WeightedPoints = list[tuple[Point, float]]


class ReferenceGrid:
    """The cells of some categories, and how each is averaged over the rest of the model.

    Numbers, in offsets too, are held at their means. The levels of other categories count equally, and a
    nested category's levels share the weight of the group that they lie in.
    """

    def __init__(self, design: Design, names: list[str]) -> None:
        self.design = design
        self.names = names
        inputs = design.formula.inputs
        self.levels = {name: levels for name in inputs if (levels := groups_of(design, name))}
        self.held: Point = {
            name: float(design.frame.coded(name).mean()) for name in inputs if name not in self.levels
        }
        self.averaged = [name for name in self.levels if name not in names]
        self.cells = self._combinations(names)
        self._reference = typical_point(design) | self.held

        # The categories that take part in nesting, from the outside in, and their combinations that occur.
        self._nested = [name for name in _outside_in(design) if name in self.levels]
        self._occurring = (
            design.frame.data[self._nested].drop_duplicates() if self._nested else pd.DataFrame()
        )
        if set(self._nested) & set(names):
            shared = [name for name in names if name in self._nested]
            occurring = set(self._occurring[shared].itertuples(index=False, name=None))
            self.cells = [cell for cell in self.cells if tuple(cell[name] for name in shared) in occurring]

    def averaged_rows(self) -> tuple[Floats, Floats]:
        """Each cell's average row of the design matrix, and its average offset.

        A row has NaN if the average takes in a combination of levels that cannot be estimated.
        """
        design = self.design
        # Each column is averaged over only the categories that it reads, which keeps the grids small.
        columns_by_names: dict[frozenset[str], list[int]] = {}
        for index, regressor in enumerate(design.regressors):
            columns_by_names.setdefault(frozenset(reads(regressor.term) & set(self.levels)), []).append(index)

        rows = np.empty((len(self.cells), len(design.regressors)))
        for names, columns in columns_by_names.items():
            rows[:, columns] = self._average(names, lambda at, columns=columns: design.encode(at)[:, columns])
        if self._hides_an_empty_cell():
            rows[:] = np.nan
        in_offsets = reads(design.formula.offsets) & set(self.levels)
        offsets = self._average(in_offsets, lambda at: design.offset_at(at)[:, None])
        return rows, offsets[:, 0]

    def _average(self, read: Iterable[str], values_at: Callable[..., Floats]) -> Floats:
        """For each cell, the average of some columns that depend on only the categories that are `read`."""
        relevant = set(read)
        if relevant & set(self._nested):
            relevant |= set(self._nested)
        fixed = [name for name in self.names if name in relevant]
        keys = [tuple(cell[name] for name in fixed) for cell in self.cells]
        distinct = {key: index for index, key in enumerate(dict.fromkeys(keys))}

        points: list[Point] = []
        shares = []
        starts = []
        for key in distinct:
            starts.append(len(points))
            for point, share in self._points(dict(zip(fixed, key, strict=True)), relevant):
                points.append(self._reference | point)
                shares.append(share)
        weighted = values_at(self.design.rows_at(points)) * np.array(shares)[:, None]
        return np.add.reduceat(weighted, starts)[[distinct[key] for key in keys]]

    def _points(self, cell: Point, relevant: set[str]) -> WeightedPoints:
        """The combinations of the `relevant` categories that lie in a cell."""
        crossed = self._combinations([name for name in self.averaged if name in relevant - set(self._nested)])
        nested: WeightedPoints = self._nested_points(cell) if relevant & set(self._nested) else [({}, 1)]
        return [(cell | inner | other, share / len(crossed)) for inner, share in nested for other in crossed]

    def _nested_points(self, cell: Point) -> WeightedPoints:
        """The nested combinations that occur in a cell. Each level splits its share among those in it."""
        occurring = self._occurring
        for name in self._nested:
            if name in cell:
                occurring = occurring[occurring[name] == cell[name]]
        shares = np.full(len(occurring), 1 / occurring[self._nested[0]].nunique())
        for depth, name in enumerate(self._nested[1:], start=1):
            shares /= occurring.groupby(self._nested[:depth], observed=True)[name].transform("nunique")
        return list(zip(occurring.to_dict("records"), shares, strict=True))

    def _hides_an_empty_cell(self) -> bool:
        """Whether to average over the nested cells that occur would skip a crossed cell that does not."""
        design = self.design
        crossed = (reads(term) & set(self.levels) for term in design.cells if term not in design.nested_terms)
        return any(names <= set(self._nested) and not names <= set(self.names) for names in crossed)

    def _combinations(self, names: Sequence[str]) -> list[Point]:
        """Every combination of levels, with the first name varying fastest."""
        levels = [self.levels[name] for name in reversed(names)]
        return [dict(zip(names, reversed(values), strict=True)) for values in product(*levels)]


def _outside_in(design: Design) -> list[str]:
    """The columns of the nested terms that have empty cells, with each after those that it is nested in."""
    ordered: list[str] = []
    for term in design.nested_terms:
        for nesting in design.formula.nests:
            if nesting.gives(term):
                ordered += [
                    name for variable in (*nesting.outer, *nesting.inner) for name in names_in(variable)
                ]
    return list(dict.fromkeys(ordered))
