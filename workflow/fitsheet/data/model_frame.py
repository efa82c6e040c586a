"""The rows and columns that one analysis uses, as in R's model frame."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fitsheet.data.evaluate import Rows
from fitsheet.data.table import label
from fitsheet.families import FamilyName
from fitsheet.formula.effect import Effects
from fitsheet.formula.expression import Expression
from fitsheet.formula.terms import Formula
from fitsheet.results.base import Kind
from fitsheet.results.source import Usage


class Survey(NamedTuple):
    """The design of a survey whose rows have sampling weights."""

    # The clusters, or else the rows, that were sampled, including those that the analysis leaves out.
    sampled_units: int


@dataclass(frozen=True, kw_only=True)
class ModelFrame(Rows):
    """The complete rows of an analysis, under the names that its formula uses and indexed by line."""

    formula: Formula
    # None leaves it to the kind of response.
    family: FamilyName | None
    # What the report is about, and whether that was assigned at random.
    effects: Effects = ()
    is_randomised: bool = False
    # By predictor, the step to give its effect for, where that is not left to these rows.
    steps: Mapping[str, float] = field(default_factory=dict)
    # With `survey`, these are sampling weights.
    weights: Expression | None
    survey: Survey | None = None
    # The quantity to predict, where that is not the innermost one of the response.
    quantity: Expression | None = None
    # The columns that the analysis names in these roles.
    order: str | None
    cluster: str | None
    # A second column of clusters, which crosses the first.
    crossed_cluster: str | None = None
    # Without a declaration, the first absorbed column is the cluster.
    is_cluster_declared: bool = False
    # Whether the user said that the rows are independent, with `cluster: none`.
    is_independent: bool
    # The unused columns that might show which rows are related, for every row of the whole table.
    # It is None if related rows are not to be looked for.
    others: pd.DataFrame | None
    # Whether these are a student's own rows.
    is_drawn: bool = False
    # Each row's position in the whole table.
    positions: NDArray[np.intp]
    usage: Usage
    # How many complete rows were left out because they stand for no case.
    empty_rows: int = 0
    # How many were left out because each was alone in an absorbed level.
    singletons: int = 0

    @cached_property
    def lines(self) -> NDArray[np.int64]:
        """Each row's line in the data file."""
        return self.data.index.to_numpy()

    @cached_property
    def shuffled(self) -> NDArray[np.intp]:
        """The rows' positions in order of a hash of their values, so in whatever order they came."""
        hashes = np.zeros(len(self), dtype=np.uint64)
        for name in sorted(self.data):
            hashes = pd.util.hash_array(hashes ^ (self.coded(name) + 0.0).view(np.uint64))
        return np.argsort(hashes)

    @property
    def clusters(self) -> list[str]:
        """The one or two columns of clusters, if there are any."""
        return [name for name in (self.cluster, self.crossed_cluster) if name]

    def unused(self) -> pd.DataFrame:
        """Return the columns of `others` for these rows only."""
        if self.others is None:
            return pd.DataFrame()
        return self.others if len(self.others) == len(self) else self.others.iloc[self.positions]

    def kind(self, name: str) -> Kind:
        """Return whether a column holds numbers, dates or categories."""
        if name in self.timelines:
            return "date"
        return "category" if isinstance(self.column(name), pd.Categorical) else "number"

    def label(self, name: str, value: float | str) -> str:
        """Write a value of a column as it would be typed into a file, so that a date is a date again."""
        return self.timelines[name].label(float(value)) if name in self.timelines else label(value)

    def take(self, rows: NDArray[np.bool_] | NDArray[np.intp]) -> "ModelFrame":
        """Return the frame of some of these rows, chosen by a mask or by position."""
        return replace(self, data=self.data.iloc[rows], positions=self.positions[rows])

    def first_row(self) -> "ModelFrame":
        """Return a frame of one row, in which it is cheap to see what type or width an expression has."""
        return self.take(np.arange(1))

    def at(self, columns: Mapping[str, Any], n: int) -> Rows:
        """Return `n` new rows whose columns have this frame's types. A single value stands for every row."""
        typed = {}
        for name, values in columns.items():
            original = self.column(name)
            if not isinstance(original, pd.Categorical):
                typed[name] = values
            elif np.ndim(values) == 0:
                typed[name] = pd.Categorical([values], dtype=original.dtype).repeat(n)
            else:
                typed[name] = pd.Categorical(values, dtype=original.dtype)
        data = pd.DataFrame(typed, index=pd.RangeIndex(n), copy=False)
        return Rows(data, self.timelines, self.training_rows)

    def place(self, row: int) -> str:
        """Return the file and line of the row at a position, for a message."""
        return f"{self.usage.source.file}, line {self.lines[row]}"
