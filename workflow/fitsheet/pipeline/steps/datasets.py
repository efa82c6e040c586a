"""Open a data set for a template that reads its columns. Few do, so this is imported late."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Self

from fitsheet import files
from fitsheet.config.schema import Levels
from fitsheet.data.named_columns import checked_rows, column_hash, headers_of
from fitsheet.data.table import Table, labels
from fitsheet.errors import InputError, suggestion
from fitsheet.results.descriptive import SUMMARISED, DataColumn
from fitsheet.results.source import Source


class SavedDataset:
    """A data set's saved table, or one student's rows of it. A column is read when it is first needed."""

    def __init__(
        self, source: Source, load: Callable[[str], Table], named: list[str], levels: Levels
    ) -> None:
        """`load` gives a table that has a column, and `named` are the columns that the template names."""
        self.source = source
        self.named = headers_of(named, source)
        self.summarised = headers_of([SUMMARISED], source)
        self._load = cache(load)
        self._levels = levels
        self._columns: dict[str, DataColumn] = {}

    @classmethod
    def of_files(cls, table: Path, source: Path, named: list[str], levels: Levels) -> Self:
        """Open a whole data set."""
        return cls(Source.load(source), lambda name: Table.load(table, source, [name]), named, levels)

    @classmethod
    def of_draw(cls, pin: Path, named: list[str], levels: Levels) -> Self:
        """Open the rows of a variant."""
        record = files.read_json(pin)["table"]
        table = Table.from_record(record)
        table.source.sha256 = files.digest(record)

        def load(name: str) -> Table:
            if not table.source.find(name):
                raise InputError(
                    f"The students' data have no column '{name}'. {suggestion(name, table.names)} If the "
                    "data set has it, list it under `columns`. Data that are issued cannot gain a column."
                )
            return table

        return cls(table.source, load, named, levels)

    def hashes(self) -> list[str]:
        """Return a hash of each column that the template names."""
        return [column_hash(self._load(header), header) for header in self.named]

    def column(self, name: str) -> DataColumn:
        """Return a column, with all its rows."""
        if name not in self._columns:
            self._columns[name] = self._read(name)
        return self._columns[name]

    def _read(self, name: str) -> DataColumn:
        table = self._load(name)
        header = table.info(name).name
        rows = checked_rows(table, [header], self._levels)
        values = rows.data[header]
        if header in rows.timelines:
            return DataColumn(header, table.spelt(header), rows.timelines[header], values.to_numpy())
        return DataColumn(header, values if values.dtype == float else labels(values))
