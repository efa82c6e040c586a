"""The kinds of figure that a data set has without a model. Each is checked here, and painted later."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from fitsheet import files
from fitsheet import formatting as fmt
from fitsheet.describe.dataset import Dataset
from fitsheet.describe.tables.counts import count
from fitsheet.describe.variables import Variable, require_same_rows
from fitsheet.document.vector import Vector, rowwise
from fitsheet.errors import InputError
from fitsheet.results.thresholds import MOST_POINTS
from fitsheet.stats.descriptive.summaries import histogram_breaks

MOST_BINS = 200


class Request(NamedTuple):
    """A figure that is yet to be painted."""

    caption: str
    # It is the same only for the same picture.
    name: str
    paint: Callable[[], list[Any]]


class DatasetFigures:
    """Each public method is a kind of figure that templates can ask for."""

    def __init__(self, data: Dataset, size: str) -> None:
        """`size` is that of a panel that stands alone."""
        self._data = data
        self._size = size

    def boxplot(self, column: Any, by: Any = None) -> Request:
        """A box for each group."""
        y, groups = self._variables(column, by)
        caption = f"Box plot of {y.label}{_by(groups)}."
        return self._request(caption, "boxplot", y, groups, self._size)

    def histogram(self, column: Any, by: Any = None, breaks: Any = None) -> Request:
        """A histogram of each group. As in R, `breaks` is about how many bins, or else their ends."""
        x, groups = self._variables(column, by)
        values = x.numbers[x.is_present]
        if not len(values):
            raise InputError(f"{x.name} has no values to draw. Check any condition that picks its rows.")
        caption = f"Histogram of {x.label}{_by(groups)}."
        ends = _breaks(values, breaks).tolist()
        return self._request(caption, "histograms", x, groups, ends, self._size, self._data.labels.rows)

    def bar(self, column: Any, by: Any = None, proportions: bool = False) -> Request:
        """A bar for each level of a category, in each group. With `proportions`, a group's add up to 100%."""
        if not isinstance(proportions, bool):
            raise InputError(
                "A bar chart's `proportions` is true or false. They are those within each group."
            )
        category, groups = self._variables(column, by)
        rows = self._data.labels.rows
        if proportions and groups:
            caption = f"The percentage of {rows} by {category.label}, within each group of {groups.label}."
        else:
            labels = fmt.series(variable.label for variable in (category, groups) if variable)
            caption = f"The {'percentage' if proportions else 'number'} of {rows} by {labels}."
        return self._request(caption, "bar_chart", count(category, groups), proportions, self._size, rows)

    def scatter(self, x: Any, y: Any = None, by: Any = None) -> Request:
        """The second column against the first, by group. A lone column is drawn against `by`."""
        if y is None:
            if by is None:
                raise InputError('A scatter plot needs two columns, as in figure("scatter", "x", "y").')
            x, y, by = by, x, None
        across, up, groups = self._variables(x, y, by)
        timeline = None
        if across.name == across.origin.header:
            saved = self._data.columns.column(across.name)
            timeline = saved.timeline
            if timeline:
                across = Variable(Vector.holding(rowwise().of_array(saved.counts), origin=across.origin), "x")
        shading = " Darker shading means more points." if len(up) > MOST_POINTS else ""
        caption = f"Plot of {up.label} against {across.label}{_by(groups)}.{shading}"
        return self._request(caption, "scatter", across, up, groups, timeline, self._size)

    def _variables(self, *columns: Any) -> list[Any]:
        variables = [None if column is None else self._data.variable(column) for column in columns]
        require_same_rows(*filter(None, variables))
        return variables

    def _request(self, caption: str, painter: str, *arguments: Any) -> Request:
        """`painter` is a function in `dataset.py`, which is not loaded yet because matplotlib is slow."""

        def paint() -> list[Any]:
            return getattr(import_module("fitsheet.describe.figures.dataset"), painter)(*arguments)

        described = [item.digest if isinstance(item, Variable) else repr(item) for item in arguments]
        return Request(caption, files.digest(painter, described), paint)


def _by(groups: Variable | None) -> str:
    return f" by {groups.label}" if groups else ""


def _breaks(values: Any, breaks: Any) -> Any:
    if breaks is None or isinstance(breaks, int):
        if breaks is not None and breaks not in range(1, MOST_BINS + 1):
            raise InputError(f"A histogram can have from 1 to {MOST_BINS} bins. Change `breaks`.")
        return histogram_breaks(values, breaks)
    ends = Variable(list(breaks) if isinstance(breaks, range) else breaks, "breaks").numbers
    if not (1 < len(ends) <= MOST_BINS + 1 and (np.diff(ends) > 0).all()):
        raise InputError(f"`breaks` is a number of bins, or a list of 2 to {MOST_BINS + 1} rising numbers.")
    if values.min() < ends[0] or values.max() > ends[-1]:
        span = f"{fmt.exact(values.min())} to {fmt.exact(values.max())}"
        raise InputError(f"The values run from {span}, which is beyond `breaks`. Widen them.")
    return ends
