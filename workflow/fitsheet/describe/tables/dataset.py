"""The kinds of table that a data set has without a model."""

from typing import Any

from fitsheet.describe.dataset import Dataset
from fitsheet.describe.tables import ResultTable
from fitsheet.describe.tables import data as data_tables
from fitsheet.describe.tables.counts import count, counts_table
from fitsheet.describe.tables.summary import Entry, summary_table
from fitsheet.describe.variables import Variable, require_same_rows
from fitsheet.document.values import flatten
from fitsheet.document.vector import Vector
from fitsheet.errors import InputError, suggestion

MOST_DECIMALS = 10
MOST_ROWS_PRINTED = 200


class DatasetTables:
    """Each public method is a kind of table that templates can ask for."""

    def __init__(self, data: Dataset) -> None:
        self._data = data

    def summary(
        self,
        *names: Any,
        columns: Any = (),
        by: Any = None,
        median: Any = False,
        categories: Any = (),
        overall: bool = True,
        decimals: int | None = None,
    ) -> ResultTable:
        """Summarise some columns in each group, by default all the numbers and categories."""
        if decimals is not None and decimals not in range(MOST_DECIMALS + 1):
            raise InputError(f"`decimals` is a whole number from 0 to {MOST_DECIMALS}, not {decimals!r}.")
        if not overall and by is None:
            raise InputError("Without `by`, the summary is all that `overall` would leave out. Remove it.")
        groups = None if by is None else self._data.variable(by)
        variables = self._variables([*names, columns])
        if not variables:
            headers = [
                header for header in self._data.columns.summarised if not groups or header != groups.name
            ]
            variables = self._variables(headers)
        if not variables:
            raise InputError("This data set has no other numbers or categories to summarise. Name a column.")

        counted = self._chosen("categories", categories, variables)
        by_median = self._chosen("median", median, variables)
        entries = []
        for variable in variables:
            is_median = variable.name in by_median
            if variable.is_number and is_median and variable.name not in counted:
                entries.append(Entry(variable, "median"))
            elif not variable.is_number or variable.name in counted or _is_indicator(variable):
                if is_median and median is not True:
                    raise InputError(
                        f"{variable.name} is a category, and has no median. Remove it from `median`."
                    )
                entries.append(Entry(variable, "counts"))
            else:
                entries.append(Entry(variable, "mean"))
        return summary_table(entries, groups, bool(overall), decimals, self._data.labels.rows)

    def counts(
        self, column: Any, by: Any = None, proportions: str | None = None, margins: bool = True
    ) -> ResultTable:
        """Count the rows in each group of a category, which `by` crosses with a second."""
        table = count(self._data.variable(column), None if by is None else self._data.variable(by))
        return counts_table(table, self._data.labels.rows, proportions, bool(margins))

    def data(self, *names: Any, columns: Any = ()) -> ResultTable:
        """Print some columns, by default those that the template names."""
        variables = self._variables([*names, columns]) or self._variables(self._data.named())
        require_same_rows(*variables)
        if len(variables[0]) > MOST_ROWS_PRINTED:
            raise data_tables.too_many_rows(len(variables[0]))
        values = [(variable.title, variable.values()) for variable in variables]
        return data_tables.columns_as_typed(values, self._data.labels.case)

    def variables(self) -> ResultTable:
        """Describe the columns that the template names, and those that the config lists."""
        return data_tables.variables(self._data.labels, self._data.columns.named)

    def _variables(self, columns: list[Any]) -> list[Variable]:
        """Each item is a name, a list of names, or a column."""
        return [self._data.variable(column) for column in flatten(map(_listed, columns))]

    def _chosen(self, keyword: str, choice: Any, variables: list[Variable]) -> set[str]:
        """The names of the variables that a keyword picks, which is all of them if it is true."""
        names = [variable.name for variable in variables]
        if isinstance(choice, bool):
            return set(names) if choice else set()
        chosen = [variable.name for variable in self._variables([choice])]
        for name in chosen:
            if name not in names:
                raise InputError(
                    f"`{keyword}` names '{name}', which the table lacks. {suggestion(name, names)}"
                )
        return set(chosen)


def _listed(columns: Any) -> Any:
    """R's c("a", "b") makes a column of text, which here is a list of names."""
    is_names = isinstance(columns, Vector) and not columns._origin and columns._column.kind == "text"
    return list(columns) if is_names else columns


def _is_indicator(variable: Variable) -> bool:
    values = variable.numbers[variable.is_present]
    return bool(len(values) and ((values == 0) | (values == 1)).all())
