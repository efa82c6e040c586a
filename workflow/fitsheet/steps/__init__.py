"""One module for each rule. A step reads its job's inputs and writes into its job's folder."""

from dataclasses import dataclass, field
from importlib import import_module

from fitsheet import files
from fitsheet.errors import InputError
from fitsheet.jobs import Job


@dataclass
class Notes:
    """What a step has to say about its result. They are cached with it."""

    title: str = ""
    warnings: list[str] = field(default_factory=list)
    # Answers and verdicts, by a label that stays the same from build to build.
    facts: dict[str, str] = field(default_factory=dict)
    summary: str = ""


def run(job: Job) -> None:
    if job.first and not job.first.marker.exists():
        run(job.first)
    job.folder.mkdir(parents=True, exist_ok=True)
    try:
        notes = import_module(f"fitsheet.steps.{job.rule}").run(job) or Notes()
    except InputError as error:
        raise error.at(job.place) from None
    paths = job.settings.get("paths") or filter(None, [job.settings.get("path_in_reports")])
    hashes = {path: files.file_sha256(job.folder / path) for path in paths}
    files.write(job.marker, files.to_json(vars(notes) | {"files": hashes}))
