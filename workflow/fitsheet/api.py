"""Fitting from Python, for notebooks."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pyarrow as pa

from fitsheet.config.loading import validate
from fitsheet.config.schema import Analysis, Reading
from fitsheet.data.cells import from_arrow
from fitsheet.data.design import Design
from fitsheet.data.frame import select
from fitsheet.data.reading import read_table, type_cells
from fitsheet.describe.verdicts import assemble_report
from fitsheet.errors import InputError
from fitsheet.results.report import Report
from fitsheet.stats.diagnostics import diagnose
from fitsheet.stats.least_squares import Fit
from fitsheet.stats.summary import summarise
from fitsheet.stats.transformations import search


def fit(
    data: Any, formula: str, *, levels: Mapping[str, Sequence[str]] | None = None, **options: Any
) -> Report:
    """Fit one regression and return what results.json would hold.

    `data` is a file, a data frame, or a dict of columns. `options` are a model's keys in the config (`where`,
    `weights`, `order`, `predict`, `level`) and a data set's (`sheet`, `decimal`, `missing` and so on).
    Bad input raises `fitsheet.InputError`.
    """
    reading = validate(
        Reading, {key: options.pop(key) for key in list(options) if key in Reading.model_fields}
    )
    analysis = validate(Analysis, options | {"formula": formula})
    if isinstance(data, str | PathLike):
        table = read_table(Path(data), reading)
    else:
        try:
            cells = from_arrow(pa.table(data), "the data")
        except (pa.ArrowException, TypeError, ValueError) as error:
            raise InputError(
                f"The data is not a table ({error}). Pass a file, a data frame or a dict of columns."
            ) from None
        table = type_cells(cells, reading, sha256="")
    model = Fit(Design(select(table, analysis, levels or {})))
    summary = summarise(model, analysis)
    found = search(model.design.frame, summary)
    return assemble_report(summary, diagnose(model, analysis.level, analysis.band_level), found)
