"""Fitting from Python, for notebooks and scripts. docs/python.md describes it."""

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

from fitsheet import notebook
from fitsheet.config.schema import Analysis, Config, Dataset, Labels, Model, Reading
from fitsheet.config.validation import validate
from fitsheet.data.new_rows import read_new_file, type_new_rows
from fitsheet.data.reading import read_table, type_cells
from fitsheet.data.selection import select
from fitsheet.data.sources.cells import Cells, from_arrow, from_frame, in_plain_types
from fitsheet.data.sources.formats import refuse_inapplicable_settings
from fitsheet.data.table import Table, label
from fitsheet.describe.figures.kinds import check_figure
from fitsheet.describe.naming import Naming
from fitsheet.describe.report import explain_diagnostics, explain_search
from fitsheet.describe.shown_coefficients import RATIOS_NEED
from fitsheet.describe.side_by_side.options import TabledModel, listed_models, read_options
from fitsheet.describe.side_by_side.table import side_by_side
from fitsheet.describe.tables.model import ModelTables
from fitsheet.describe.text.captions import figure_caption
from fitsheet.describe.text.next_steps import next_steps
from fitsheet.describe.text.summary import summary
from fitsheet.errors import InputError, suggestion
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

_FORMATS = ("html", "pdf", "json", "docx", "csv")
# The keys of a model that only a build can honour, with the rest of the sentence that says so.
_NOT_FOR_ONE_FIT = {
    "by": "since it fits one model. Set it on a model in the config, or run `fitsheet report --by`.",
    "require": "which stops a build. Set it on a model in the config, or test the result yourself.",
}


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

    def tidy(self, *, exponentiate: bool = False) -> pd.DataFrame:
        """A row for each coefficient. With `exponentiate`, its estimate and interval are ratios."""
        if not isinstance(exponentiate, bool):
            raise InputError(f"`exponentiate` is True or False, not {exponentiate!r}.")
        table = frames.tidy(self)
        if not exponentiate:
            return table
        log_of_base = Naming(self).log_of_base
        if not log_of_base:
            raise InputError(
                f"{self.formula} has no ratios, which need {RATIOS_NEED}. Remove `exponentiate`."
            )
        return frames.exponentiated(table, log_of_base)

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

    def figure(
        self,
        kind: str = "scatter",
        *,
        terms: Sequence[str] | None = None,
        per: Mapping[str, float] | None = None,
    ) -> notebook.Figure:
        """One of the figures that a template can show. `terms` and `per` are for the forest plot."""
        # Most fits draw nothing, and matplotlib is slow to load.
        from fitsheet.describe.figures.model import ModelFigures
        from fitsheet.describe.figures.model_forest import ModelForest
        from fitsheet.pipeline.steps.figures import drawing_of
        from fitsheet.stats.plots.plot_data import plot_data

        check_figure(kind, terms, per)
        naming = Naming(self)
        if kind == "forest":
            forest = ModelForest(naming, self, self.leading, terms, per)
            paint = forest.paint
            caption = f"{forest.caption} {forest.note}".strip()
        else:
            plots = plot_data(self._origin.model, self.predictors, self.band_level, self.level)
            paint = getattr(ModelFigures(naming, self, plots), kind)
            caption = figure_caption(kind, naming, self.leading, lambda: plots)
        drawing = drawing_of(paint, fonts=[])
        if drawing.problem:
            raise InputError(drawing.problem)
        for complaint in drawing.warnings:
            warnings.warn(complaint, stacklevel=2)
        return notebook.Figure.of(drawing.panels, caption)

    def report(
        self,
        folder: str | PathLike[str] = "report",
        *,
        formats: str | Collection[str] = ("html", "pdf", "json"),
    ) -> list[Path]:
        """Write the report in these formats, and return the paths of its files."""
        # Most fits write no report, and these are slow to load.
        from fitsheet.pipeline.report import write_report
        from fitsheet.pipeline.workers import Workers

        chosen = _formats(formats)
        origin = self._origin
        config = Config(
            datasets={"data": origin.dataset}, models={"report": Model(data="data", **dict(origin.analysis))}
        )
        with Workers.for_report(chosen) as workers:
            saved = {"table": workers.root / "table.parquet", "source": workers.root / "source.json"}
            origin.table.save(**saved)
            _, written, complaints = write_report(workers, config, saved, Path(folder), chosen)
        for complaint in complaints:
            warnings.warn(complaint, stacklevel=2)
        return written

    def __str__(self) -> str:
        naming = Naming(self)
        finding, rows, trust = map(notebook.wrapped, summary(naming, self))
        table = notebook.Table(ModelTables(naming, self).main()).to_frame().to_string(index=False)
        return "\n\n".join([self.formula, finding, rows, table, trust])

    __repr__ = __str__

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        naming = Naming(self)
        finding, rows, trust = summary(naming, self)
        table = ModelTables(naming, self).main()
        html = f"<p><b>{escape(self.formula)}</b></p>{notebook.paragraphs(finding, rows, table.caption)}"
        html += notebook.Table(table).to_frame().to_html(index=False)
        html += notebook.paragraphs(trust, *next_steps(naming, self, self))
        return notebook.without_maths(html)


def fit(
    data: Any, formula: str, *, levels: Mapping[str, Sequence[Any]] | None = None, **options: Any
) -> Regression:
    """Fit one regression.

    `data` is a file, a data frame, or a dict of columns. `options` are a model's keys in the config (`where`,
    `weights`, `cluster` and so on) and a data set's (`sheet`, `decimal`, `missing` and so on).
    Bad input raises `fitsheet.InputError`.
    """
    for key, advice in _NOT_FOR_ONE_FIT.items():
        if key in options:
            raise InputError(f"fit() cannot take `{key}`, {advice}")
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


def model_table(
    *fits: Regression | Sequence[Regression], caption: str | None = None, **options: Any
) -> notebook.Table:
    """Set some results of `fit` side by side. docs/tables.md lists the `options`."""
    results = listed_models(fits, Regression, 'model_table(first, second, terms=["x"])')
    models = [TabledModel(Naming(result), result, result.leading) for result in results]
    table = side_by_side(*read_options(models, options, others=("caption",)))
    if caption is not None:
        table.caption = caption
    return notebook.Table(table)


def _formats(formats: str | Collection[str]) -> list[str]:
    chosen = [formats] if isinstance(formats, str) else list(dict.fromkeys(formats))
    if not chosen:
        raise InputError(f"`formats` is empty. Choose from: {', '.join(_FORMATS)}.")
    for name in chosen:
        if name not in _FORMATS:
            raise InputError(f"There is no format '{name}'. {suggestion(str(name), _FORMATS)}")
    return chosen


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
