"""Fitting from Python, for notebooks and scripts. docs/python.md describes it."""

import textwrap
import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any, Self

import pandas as pd
import pyarrow as pa
from pydantic import PrivateAttr, SerializerFunctionWrapHandler, model_serializer

from fitsheet.config.schema import Analysis, Config, Dataset, Labels, Model, Reading
from fitsheet.config.validation import validate
from fitsheet.data.new_rows import read_new_file, type_new_rows
from fitsheet.data.reading import read_table, type_cells
from fitsheet.data.selection import select
from fitsheet.data.sources.cells import Cells, from_arrow, from_frame, in_plain_types
from fitsheet.data.sources.formats import refuse_inapplicable_settings
from fitsheet.data.table import Table, label
from fitsheet.describe.naming import Naming
from fitsheet.describe.report import explain_diagnostics, explain_search
from fitsheet.describe.tables import ResultTable
from fitsheet.describe.tables.model import ModelTables
from fitsheet.describe.text.next_steps import next_steps
from fitsheet.describe.text.summary import summary
from fitsheet.errors import InputError
from fitsheet.results.comparison import Search
from fitsheet.results.report import Report
from fitsheet.stats import frames
from fitsheet.stats.diagnostics.diagnose import diagnose
from fitsheet.stats.estimation.solvers import fit_model
from fitsheet.stats.inference.model import FittedModel
from fitsheet.stats.prediction.new_rows import predict_table
from fitsheet.stats.suggestions.related_rows import find_dependence
from fitsheet.stats.suggestions.transformations import search_alternatives
from fitsheet.stats.summary import summarise


@dataclass(frozen=True, eq=False)
class _Origin:
    """What a result was made from, which its methods need again."""

    table: Table
    # The caller's own frame, or for a file the typed table.
    rows: pd.DataFrame
    model: FittedModel
    dataset: Dataset
    analysis: Analysis


class Regression(Report):
    """The fields of results.json. Its tables have the intervals and p-values that the report leads with."""

    _origin: _Origin = PrivateAttr()

    def __getattr__(self, name: str) -> Any:
        if name in Search.model_fields:
            return self._searched().__dict__[name]
        return super().__getattr__(name)  # type: ignore[misc]

    def _searched(self) -> Self:
        """Trying other models takes longer than all the rest, so it waits until something asks."""
        if "transformations" not in self.__dict__:
            search = search_alternatives(self._origin.model.fit.design.frame, summary=self, diagnostics=self)
            self.__dict__.update(explain_search(search, Naming(self)))
        return self

    @model_serializer(mode="wrap")
    def _dump_whole(self, dump: SerializerFunctionWrapHandler) -> Any:
        return dump(self._searched())

    def __iter__(self) -> Any:
        return Report.__iter__(self._searched())

    def tidy(self) -> pd.DataFrame:
        """A row for each coefficient."""
        return frames.tidy(self)

    def glance(self) -> pd.DataFrame:
        """One row on the whole fit."""
        return frames.glance(self, self._origin.model)

    def augment(self) -> pd.DataFrame:
        """The rows that were used, with what the fit says of each on the model's scale."""
        fit = self._origin.model.fit
        return self._origin.rows.iloc[fit.design.frame.positions].assign(**frames.row_measures(fit))

    def predict(self, frame: Any) -> pd.DataFrame:
        """Predictions for new rows in the response's own units, with both intervals."""
        origin = self._origin
        if isinstance(frame, str | PathLike):
            cells = read_new_file(Path(frame), origin.dataset, Path(frame).name)
            index = pd.Index(cells.lines, name="line")
        else:
            cells, rows = _cells_of(_as_rows(frame, self.columns), origin.analysis)
            index = rows.index
        table = type_new_rows(cells, origin.dataset, origin.table.source)
        return predict_table(origin.model, table, self.leading, self.level).set_axis(index)

    def pairs(self, name: str) -> pd.DataFrame:
        """Each difference between a category's adjusted means, on the model's scale, by Tukey's method."""
        return frames.pairs(self._origin.model, name, self.leading, self.level)

    def means(self, name: str) -> pd.DataFrame:
        """A category's adjusted means, in the response's own units."""
        return frames.means(self._origin.model, name, self.leading, self.level)

    def report(self, folder: str | PathLike[str] = "report") -> list[Path]:
        """Write report.html, report.pdf and results.json, and return their paths."""
        # Most fits write no report, and these are slow to load.
        from fitsheet.pipeline.report import FILES, write_report
        from fitsheet.pipeline.workers import Workers

        origin = self._origin
        config = Config(
            datasets={"data": origin.dataset}, models={"report": Model(data="data", **dict(origin.analysis))}
        )
        with Workers.for_report(FILES) as workers:
            saved = {"table": workers.root / "table.parquet", "source": workers.root / "source.json"}
            origin.table.save(**saved)
            _, written, complaints = write_report(workers, config, saved, Path(folder), list(FILES))
        for complaint in complaints:
            warnings.warn(complaint, stacklevel=2)
        return written

    def __str__(self) -> str:
        naming = Naming(self)
        finding, rows, trust = (
            textwrap.fill(text, 100, break_on_hyphens=False) for text in summary(naming, self)
        )
        table = _shown(ModelTables(naming, self).main()).to_string(index=False)
        return "\n\n".join([self.formula, finding, rows, table, trust])

    __repr__ = __str__

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        naming = Naming(self)
        finding, rows, trust = summary(naming, self)
        table = ModelTables(naming, self).main()
        html = f"<p><b>{escape(self.formula)}</b></p>{_paragraphs(finding, rows, table.caption)}"
        html += _shown(table).to_html(index=False)
        html += _paragraphs(trust, *next_steps(naming, self, self))
        # A notebook would read two dollar signs as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


def fit(
    data: Any, formula: str, *, levels: Mapping[str, Sequence[Any]] | None = None, **options: Any
) -> Regression:
    """Fit one regression.

    `data` is a file, a data frame, or a dict of columns. `options` are a model's keys in the config (`where`,
    `weights`, `cluster` and so on) and a data set's (`sheet`, `decimal`, `missing` and so on).
    Bad input raises `fitsheet.InputError`.
    """
    of_reading = {key: value for key, value in options.items() if key in Reading.model_fields}
    of_analysis = {key: value for key, value in options.items() if key not in of_reading}
    reading = validate(Reading, of_reading)
    analysis = validate(Analysis, of_analysis | {"formula": formula})
    orders = {name: [label(level) for level in order] for name, order in (levels or {}).items()}
    labels = validate(Labels, {"columns": {name: {"levels": order} for name, order in orders.items()}})
    table, rows = _read(data, reading, analysis)
    for name in orders:
        table.info(name)  # refuses a column that the data lack

    solved = fit_model(select(table, analysis, orders))
    model = FittedModel(solved, find_dependence(solved))
    estimates = summarise(model, analysis)
    diagnostics = diagnose(model, analysis.level, analysis.band_level, estimates.leading_effects)
    diagnostics = explain_diagnostics(diagnostics, Naming(estimates))
    result = Regression.model_construct(**dict(estimates), **dict(diagnostics))
    # Their defaults would hide that the search has not run.
    del result.__dict__["additions"], result.__dict__["remedy"]
    dataset = Dataset(
        file=Path(data).name if isinstance(data, str | PathLike) else "data.csv",
        **dict(reading),
        **dict(labels),
    )
    result._origin = _Origin(table, rows, model, dataset, analysis)
    return result


def _read(data: Any, reading: Reading, analysis: Analysis) -> tuple[Table, pd.DataFrame]:
    """The typed table, and its rows as the caller gave them. A file's rows are the table's own."""
    if isinstance(data, str | PathLike):
        table = read_table(Path(data), reading)
        return table, table.with_zones()
    refuse_inapplicable_settings(reading, "a table already", "the data")
    cells, rows = _cells_of(data, analysis)
    table = type_cells(cells, reading, sha256="")
    if len(rows) > len(table.data):  # without its totals
        rows = rows.iloc[table.data.index - 1]
    return table, rows


def _as_rows(data: Any, columns: Collection[str]) -> Any:
    """A dict of single values is one row. So is a Series, unless it is one of the model's columns."""
    if isinstance(data, pd.Series):
        if data.name in columns and not data.index.isin(list(columns)).any():
            return data.to_frame()
        return pd.DataFrame([data.to_dict()], index=None if data.name is None else [data.name])
    if isinstance(data, Mapping) and not any(map(pd.api.types.is_list_like, data.values())):
        return [data]
    return data


def _cells_of(data: Any, analysis: Analysis) -> tuple[Cells, pd.DataFrame]:
    try:
        if isinstance(data, list | tuple) and all(isinstance(row, Mapping) for row in data):
            data = pd.DataFrame([dict(row) for row in data])
        if not isinstance(data, pd.DataFrame | Mapping):
            arrow = pa.table(data)
            return from_arrow(arrow, "the data"), _as_frame(arrow)
        rows = pd.DataFrame(data).copy(deep=False)
        # An index is a column only where the analysis names it.
        named = [name for name in rows.index.names if name in analysis.columns and name not in rows]
        return from_frame(rows.reset_index(named) if named else rows, "the data"), rows
    except (pa.ArrowException, TypeError, ValueError) as error:
        fix = "Pass a file, a data frame, a dict of columns or a list of dicts."
        raise InputError(f"The data is not a table ({error}). {fix}") from None


def _as_frame(table: pa.Table) -> pd.DataFrame:
    """Lists and records stay in Arrow's types, since pandas cannot convert all that they may hold."""
    columns = [in_plain_types(column) for column in table.columns]
    plain = pa.table(columns, table.column_names, metadata=table.schema.metadata)
    nested = {
        field.type: pd.ArrowDtype(field.type) for field in plain.schema if pa.types.is_nested(field.type)
    }
    return plain.to_pandas(types_mapper=nested.get)


def _paragraphs(*texts: str) -> str:
    return "".join(f"<p>{escape(text)}</p>" for text in texts)


def _shown(table: ResultTable) -> pd.DataFrame:
    cells = [[cell if isinstance(cell, str) else cell.text for cell in row] for row in table.rows]
    header = pd.MultiIndex.from_arrays([table.groups, table.header]) if table.groups else list(table.header)
    return pd.DataFrame(cells, columns=header)
