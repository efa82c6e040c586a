"""Read a data file into a typed table."""

from pathlib import Path

import pyarrow

from fitsheet.config.schema import Reading
from fitsheet.data.reading import read_table
from fitsheet.errors import InputError
from fitsheet.jobs import Job


def run(job: Job) -> None:
    settings = job.settings
    table = read_table(Path(settings["path"]), Reading(**settings["reading"]), settings["file"])
    if table.source.sha256 != settings["sha256"]:
        raise InputError("The file changed during the build. Build again.", settings["file"])
    table.save(job.folder)
    del table
    pyarrow.default_memory_pool().release_unused()
