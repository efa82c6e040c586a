"""A model's results for each row, as CSV."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from fitsheet import formatting as fmt
from fitsheet.data.reading import read_file, type_cells
from fitsheet.data.sources.cells import Cells
from fitsheet.data.stored import as_text
from fitsheet.data.table import Table
from fitsheet.errors import InputError
from fitsheet.pipeline.settings import Model, Predict
from fitsheet.pipeline.steps import Files
from fitsheet.pipeline.steps.models import restored
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.stats import frames


def predict(inputs: Files, outputs: Files, settings: Predict) -> None:
    fit, leading = restored(inputs, settings.model), Diagnostics.load(inputs["diagnostics"]).leading
    cells, _ = read_file(Path(settings.file), settings.reading.for_new_rows(), settings.label)
    given = dict(zip(cells.names, _as_given(cells), strict=True))
    if len(given) < len(cells.columns):
        raise InputError("Two columns have the same name. Rename one.", settings.label)
    table = type_cells(cells, settings.reading.for_new_rows(cells.names), sha256="", has_totals=False)
    if "Numbers have a decimal comma." in table.source.notes:
        given |= {name: pa.array(table.data[name]) for name in table.data.select_dtypes(float)}
    try:
        found = frames.predictions(fit, table, leading, settings.model.analysis.level)
    except InputError as error:
        raise error.at(settings.label) from None
    given = {f"given_{name}" if name in found else name: column for name, column in given.items()}
    _write(given | {name: pa.array(found[name]) for name in found}, outputs["csv"])


def residuals(inputs: Files, outputs: Files, settings: Model) -> None:
    fit = restored(inputs, settings)
    frame, measures = fit.design.frame, frames.row_measures(fit)
    table = Table.load(inputs["table"], inputs["source"], frame.data.columns)
    columns = {"line": pa.array(frame.lines)}
    for name, column in table.data.items():
        shown = column if column.dtype == float else table.spelt(str(name))
        columns[f"given_{name}" if name in (*measures, "line") else name] = pa.array(
            shown.iloc[frame.positions]
        )
    _write(
        columns | {name: pa.array(values, from_pandas=True) for name, values in measures.items()},
        outputs["csv"],
    )


def _as_given(cells: Cells) -> list[pa.ChunkedArray]:
    """Without the marks that reading put into the text."""
    marks = r'^"(NA)"$' if cells.separator else r"^(-?\d+\.\d{3})e0$"
    return [
        as_text(each.cells) if each.is_typed else pc.replace_substring_regex(each.cells, marks, r"\1")
        for each in cells.columns
    ]


def _write(columns: dict[str, pa.Array], path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe."""
    needs_quotes = False
    for name, column in columns.items():
        if not (pa.types.is_floating(column.type) or pa.types.is_integer(column.type)):
            text = column.cast(pa.string())
            risky = pc.unique(text.filter(pc.match_substring_regex(text, r"^(?:[=@\t\r]|[-+].*[^\d.])")))
            inert = pa.array([fmt.inert(each) for each in risky.to_pylist()], pa.string())
            columns[name] = pc.coalesce(inert.take(pc.index_in(text, risky)), text)
            needs_quotes |= bool(pc.any(pc.match_substring_regex(text, '[",\r\n]')).as_py())
    header = (
        f'"{name.replace(chr(34), 2 * chr(34))}"' if set(name) & set('",') else name
        for name in map(fmt.inert, columns)
    )
    with path.open("wb") as stream:
        stream.write(f"{','.join(header)}\n".encode())
        options = csv.WriteOptions(include_header=False, quoting_style="needed" if needs_quotes else "none")
        csv.write_csv(pa.table(columns), stream, options)
