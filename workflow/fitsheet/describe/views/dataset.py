"""A data set as a template sees it: its columns, and the tables and figures that need no model."""

from typing import Any, NoReturn

from markupsafe import Markup

from fitsheet import formatting as fmt
from fitsheet.describe.dataset import Columns, Dataset
from fitsheet.describe.figures.requests import DatasetFigures
from fitsheet.describe.labels import ColumnLabels
from fitsheet.describe.tables.dataset import DatasetTables
from fitsheet.describe.views.base import Context, View, call_kind
from fitsheet.document.blanks import Tolerance
from fitsheet.document.text import protect
from fitsheet.document.vector import Vector
from fitsheet.errors import InputError
from fitsheet.hand.quantity import counted

# An introduction prints up to this many rows even if students have them in a file.
MOST_ROWS_UNASKED = 40


class _ColumnAndMethod(Vector):
    """A column that is named as a method is, such as the diamonds' `table`. Brackets call the method."""

    def __init__(self, column: Vector, method: Any) -> None:
        super().__init__(column._fetch, is_data=True, origin=column._origin)
        self._method = method

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self._method(*arguments, **options)


class DatasetView(View):
    """What a template gets as `datasets.NAME`. A column wins over anything else of the same name."""

    def __init__(
        self, subject: str, columns: Columns, labels: ColumnLabels, file: str | None, context: Context
    ) -> None:
        super().__init__(subject, context)
        del self.name
        self._data = Dataset(columns, labels)
        self._file = file or ""
        self._headers = {info.name for info in columns.source.columns}
        for name in self._headers & {"table", "figure", "introduce"}:
            setattr(self, name, _ColumnAndMethod(self[name], getattr(self, name)))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        labels = self._data.labels
        facts = {
            "n": counted("n", len(self)),
            "file": protect(self._file),
            "case": protect(labels.case),
            "cases": protect(labels.cases),
        }
        return facts[name] if name in facts.keys() - self._headers else self[name]

    def __getitem__(self, name: Any) -> Vector:
        if not isinstance(name, str):
            raise InputError('Name a column, and pick rows from that, as in d.mass[d.sex == "male"].')
        return self._data.vector(name)

    def __len__(self) -> int:
        return self._data.n

    def __iter__(self) -> NoReturn:
        raise InputError("This is a whole data set. Name one of its columns, as in d.mass.")

    _as_printed = __iter__

    def introduce(self) -> Markup:
        """Say what the data are, and print them if they are few or if students have no file."""
        labels = self._data.labels
        show = self._builder.show
        listed = fmt.series(map(labels.label, self._data.named()))
        contents = show(f"{listed} for {fmt.count(len(self), labels.case)}")
        if self._file and len(self) > MOST_ROWS_UNASKED:
            return Markup(f"The file `{show(self._file)}` gives {contents}.")
        also = f" The same data are in the file `{show(self._file)}`." if self._file else ""
        return Markup(f"The table gives {contents}.{also}\n\n{self.table('data')}")

    def table(
        self,
        kind: str,
        *columns: Any,
        caption: str | None = None,
        id: str | None = None,
        blank: Any = False,
        tolerance: Tolerance = None,
        **options: Any,
    ) -> Markup:
        """Set one of the tables of `DatasetTables`."""
        table = call_kind(kind, "table", DatasetTables(self._data), *columns, **options)
        return self._table(table, caption, id, blank, tolerance)

    def figure(
        self,
        kind: str,
        *columns: Any,
        caption: str | None = None,
        id: str | None = None,
        width: float | None = None,
        **options: Any,
    ) -> Markup:
        """Set one of the figures of `DatasetFigures`."""
        figures = DatasetFigures(self._data, "half" if self._is_narrow(width) else "wide")
        request = call_kind(kind, "figure", figures, *columns, **options)
        panels = self._context.paint(request.name, request.paint)
        images = self._images(panels, kind, width, interpret=lambda _topic: "")
        return self._builder.figure(images, self._caption(caption, request.caption), id)
