"""The tables that show the data, and hold no results."""

from fitsheet import formatting as fmt
from fitsheet.describe.labels import ColumnLabels
from fitsheet.describe.naming import Naming
from fitsheet.describe.tables import ResultTable
from fitsheet.errors import InputError
from fitsheet.formula.expression import Name
from fitsheet.results.source import ColumnInfo

# Data within these limits read best across the page, with a line for each variable.
MOST_VARIABLES_ACROSS = 3
MOST_ROWS_ACROSS = 60
_KINDS = {"number": "Quantitative", "date": "Date", "category": "Categorical"}


def rows(naming: Naming) -> ResultTable:
    """Tabulate the rows that a model was fitted to."""
    data = naming.fit.rows
    if not data:
        raise too_many_rows(naming.fit.n)
    titled = [(naming.axis(Name(name)), [row[name] for row in data]) for name in data[0]]
    return columns_as_typed(titled, naming.case)


def too_many_rows(n: int) -> InputError:
    """Return the error for data that no table should hold."""
    return InputError(
        f"{n:,} rows are too many to print. Set `share: true` on the data set to hand out a file."
    )


def columns_as_typed(titled: list[tuple[str, list[float | str]]], case: str) -> ResultTable:
    """Tabulate some columns, each given with its title. `case` is what one row is."""
    columns = [[title, *_as_typed(values)] for title, values in titled]
    n = len(columns[0]) - 1
    if len(columns) <= MOST_VARIABLES_ACROSS and n <= MOST_ROWS_ACROSS:
        numbers = [fmt.sentence_case(case), *map(str, range(1, n + 1))]
        return ResultTable(numbers, columns, "The data.", stub=len(numbers), aligns_points=False)
    header, *body = zip(*columns, strict=True)
    return ResultTable(header, body, "The data.", stub=len(header))


def _as_typed(values: list[float | str]) -> list[str]:
    """A column's numbers share as many decimals as any needs, and have no commas."""
    numbers = [value for value in values if not isinstance(value, str)]
    decimals = max((len(fmt.plain(number).partition(".")[2]) for number in numbers), default=0)
    return [
        value if isinstance(value, str) else fmt.number(value, decimals).replace(",", "") for value in values
    ]


def variables(labels: ColumnLabels, used: list[str]) -> ResultTable:
    """Tabulate the meaning and type of the columns that are `used` or that the author describes."""
    wanted = [labels.source.column(name) for name in (*labels.columns, *used)]
    body = [
        [info.name, _meaning(info, labels), _KINDS[info.kind]]
        for info in labels.source.columns
        if info in wanted
    ]
    return ResultTable(["Variable", "Meaning", "Type"], body, "The variables.", stub=3)


def _meaning(info: ColumnInfo, labels: ColumnLabels) -> str:
    description = labels.setting(info.name, "description")
    if description:
        return description
    if info.wording and not labels.setting(info.name, "label"):
        return info.wording
    return labels.axis(Name(info.name))
