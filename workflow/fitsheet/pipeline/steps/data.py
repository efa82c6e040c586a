"""The steps that read a data file, and that write the copy which students get."""

from pathlib import Path

import pyarrow

from fitsheet.data.earlier import AsIssuedEarlier
from fitsheet.data.named_columns import headers_of
from fitsheet.data.reading import read_table
from fitsheet.data.table import Table
from fitsheet.formula.terms import parse_formula
from fitsheet.pipeline.settings import Load, Share
from fitsheet.pipeline.steps import Files
from fitsheet.results.source import Source


def load(inputs: Files, outputs: Files, settings: Load) -> None:
    """Read a data file, and save the typed table with an account of how it was read."""
    reading = AsIssuedEarlier.of(settings.reading) if settings.issued_by else settings.reading
    table = read_table(Path(settings.file), reading, settings.label)
    if settings.is_as_first_issued:
        table = table.as_first_issued(settings.issued_by)
    table.save(outputs["table"], outputs["source"])
    # The worker lives on, so its memory is handed back before the fit needs it.
    del table
    pyarrow.default_memory_pool().release_unused()


def share(inputs: Files, outputs: Files, settings: Share) -> None:
    """Write a CSV of just the columns that the author listed or that a document uses."""
    source = Source.load(inputs["source"])
    headers = [column.name for column in source.columns if column.name]
    wanted = [*settings.columns, *headers_of(settings.named, source)]
    for analysis in settings.analyses:
        # The dot is expanded first, so that y ~ . - name does not share the name.
        expanded = str(parse_formula(analysis.formula, headers))
        wanted += analysis.model_copy(update={"formula": expanded}).columns
    table = Table.load(inputs["table"], inputs["source"], wanted)
    outputs["csv"].write_bytes(table.to_csv().encode())
