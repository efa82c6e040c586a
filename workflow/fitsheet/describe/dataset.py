"""A data set's columns under their labels, for a template that reads them without a model."""

from functools import partial
from typing import Any, Protocol

import numpy as np

from fitsheet.describe.labels import ColumnLabels
from fitsheet.describe.origins import origin_of_column
from fitsheet.describe.variables import Variable
from fitsheet.document import rowwise
from fitsheet.document.text import reveal
from fitsheet.document.vector import Vector
from fitsheet.errors import InputError
from fitsheet.results.descriptive import DataColumn
from fitsheet.results.source import Source


class Columns(Protocol):
    """A data set's saved columns."""

    source: Source
    # The headers of those that the template names, and of those in a summary that names none.
    named: list[str]
    summarised: list[str]

    def column(self, name: str) -> DataColumn:
        """Return a column, with all its rows."""


class Dataset:
    """Gives each column as the calculator takes it, and as tables and figures do."""

    def __init__(self, columns: Columns, labels: ColumnLabels) -> None:
        self.columns = columns
        self.labels = labels
        self.n = columns.source.rows
        self._vectors: dict[str, Vector] = {}

    def named(self) -> list[str]:
        """Return the headers of the columns that the template names, or else that the config lists."""
        source = self.columns.source
        listed = [info.name for info in map(source.column, self.labels.columns) if info]
        if not (self.columns.named or listed):
            raise InputError("The template names no column of this data set. List some under `columns`.")
        return self.columns.named or listed

    def vector(self, name: str) -> Vector:
        """Return a column. Its values are read when they are first used."""
        name = reveal(name)
        if name not in self._vectors:
            if not self.columns.source.column(name):
                self._refuse(name)
            origin = origin_of_column(name, self.labels)
            self._vectors[name] = Vector(partial(self._values, name), is_data=True, origin=origin)
        return self._vectors[name]

    def variable(self, column: Any) -> Variable:
        """Return the column that a table or figure is given, by its name or as a calculation."""
        return Variable(self.vector(column) if isinstance(column, str) else column, stand_in="value")

    def _refuse(self, name: str) -> None:
        dotted = [info.name for info in self.columns.source.columns if info.name.startswith(f"{name}.")]
        if dotted:
            raise InputError(f'Write a name that has a dot in brackets, as in d["{dotted[0]}"].')
        self.columns.column(name)  # Reading a column that is not there says why.

    def _values(self, name: str) -> rowwise.Column:
        values = self.columns.column(name).values
        if values.dtype == float:
            return rowwise.of_array(values.to_numpy())
        # The code of a missing value is -1, which takes the last item.
        texts = np.array([*values.cat.categories, None], dtype=object)
        return rowwise.of_array(texts[values.cat.codes])
