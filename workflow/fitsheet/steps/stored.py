"""Saving and reading the results that steps pass to one another."""

from pathlib import Path
from typing import TypeVar

from fitsheet import files
from fitsheet.jobs import Job
from fitsheet.results.base import Result

R = TypeVar("R", bound=Result)


def _path(folder: Path, kind: type[Result]) -> Path:
    return folder / f"{kind.__name__}.json"


def save(job: Job, *results: Result) -> None:
    for result in results:
        files.write(_path(job.folder, type(result)), result.model_dump_json())


def read(folder: Path, kind: type[R]) -> R:
    return kind.model_validate_json(_path(folder, kind).read_bytes())


def stage(job: Job, content: str | bytes) -> None:
    """Write the one file that this job offers to reports/."""
    files.write(job.folder / job.settings["path_in_reports"], content)
