from pathlib import Path

import pyarrow

from fitsheet.data.reading import read_table
from fitsheet.data.table import Table
from fitsheet.formula.terms import parse_formula
from fitsheet.pipeline.settings import Load, Share
from fitsheet.pipeline.steps import Files
from fitsheet.results.source import Source


def load(inputs: Files, outputs: Files, settings: Load) -> None:
    read_table(Path(settings.file), settings.reading, settings.label).save(
        outputs["table"], outputs["source"]
    )
    pyarrow.default_memory_pool().release_unused()


def share(inputs: Files, outputs: Files, settings: Share) -> None:
    headers = [info.name for info in Source.load(inputs["source"]).columns if info.name]
    wanted = list(settings.columns)
    for each in settings.analyses:
        # Written out, y ~ . - name does not mention the name.
        wanted += each.model_copy(update={"formula": str(parse_formula(each.formula, headers))}).columns
    outputs["csv"].write_bytes(Table.load(inputs["table"], inputs["source"], wanted).to_csv().encode())
