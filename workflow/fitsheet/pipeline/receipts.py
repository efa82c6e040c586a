"""What each job read and wrote when Snakemake last ran it.

Snakemake trusts any output that exists, and ignores params once its own records are gone. So a result counts
only while it matches a receipt, and the receipts are kept beside those records.
"""

import re
import shutil
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from fitsheet import files
from fitsheet.pipeline.hashes import hash_of
from fitsheet.pipeline.job import Job
from fitsheet.resources import RECORDS

FOLDER = RECORDS / "receipts"
SOURCES = RECORDS / "sources.json"
Hashes = dict[str, str | None]


@dataclass(frozen=True)
class Receipt:
    recipe: str = ""
    inputs: Hashes = field(default_factory=dict)
    outputs: Hashes = field(default_factory=dict)
    # The inputs that the author's own rules make.
    made: list[str] = field(default_factory=list)

    def is_intact(self, root: Path) -> bool:
        expected = self.outputs | {path: self.inputs[path] for path in self.made}
        return bool(self.outputs) and all(hash_of(root / path) == sha for path, sha in expected.items())


def read(root: Path, job: Job) -> Receipt:
    with suppress(TypeError):
        return Receipt(**files.read_record(root / FOLDER / f"{job.name}.json"))
    return Receipt()


def write(job: Job, made: Collection[str], also_wrote: Iterable[str] = ()) -> None:
    def hashes(*paths: str) -> Hashes:
        return {path: hash_of(Path(path)) for path in paths}

    inputs, outputs = (
        hashes(*job.inputs.values(), *job.files),
        hashes(*job.outputs.values(), job.log, *also_wrote),
    )
    files.write(
        FOLDER / f"{job.name}.json", files.to_json(vars(Receipt(job.digest, inputs, outputs, list(made))))
    )


def note_sources(paths: Iterable[str]) -> None:
    """The files that the author's rules read, and that no rule makes."""
    before = files.read_record(SOURCES)
    if (now := before | {path: hash_of(Path(path)) for path in paths}) != before:
        files.write(SOURCES, files.to_json(now))


def touch_changed_sources() -> None:
    """Snakemake overlooks a change to a file that keeps an old date, as one from a zip does."""
    for path, sha in files.read_record(SOURCES).items():
        if hash_of(Path(path)) not in (sha, None):
            with suppress(OSError):
                Path(path).touch()
                note_sources([path])


def is_current(root: Path, job: Job, inputs: Mapping[str, str | None]) -> bool:
    receipt = read(root, job)
    return (receipt.recipe, receipt.inputs) == (job.digest, inputs) and receipt.is_intact(root)


def stale(root: Path, jobs: Iterable[Job]) -> list[Job]:
    """A guess at what Snakemake will run, of jobs that each come after their needs."""
    found: list[Job] = []
    remade: set[str] = set()
    for job in jobs:
        reads = [*job.inputs.values(), *job.files]
        if remade.intersection(reads) or not is_current(
            root, job, {path: hash_of(root / path) for path in reads}
        ):
            found.append(job)
            remade.update(job.outputs.values())
    return found


def discard_damaged(jobs: Iterable[Job]) -> None:
    """Snakemake then finds these outputs missing."""
    for job in jobs:
        present = [path for path in map(Path, job.outputs.values()) if path.exists()]
        if present and not read(Path(), job).is_intact(Path()):
            for path in present:
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def discard_unplanned(jobs: Collection[Job]) -> None:
    """Remove what only the jobs of an earlier config wrote. The author's own rules leave no receipts."""
    planned = {FOLDER / f"{job.name}.json" for job in jobs}
    for receipt in set(FOLDER.rglob("*.json")) - planned:
        for path, sha in files.read_record(receipt).get("outputs", {}).items():
            if path.startswith("results/") and ".." not in path and hash_of(Path(path)) == sha:
                files.remove(Path(path), up_to=Path("results"))
        files.remove(receipt, up_to=FOLDER)
    # Release 0.1.0 cached each job in a folder that ends with a hash.
    for folder in Path("results").glob("*/*." + "?" * 16):
        if re.search(r"\.[0-9a-f]{16}$", folder.name) and folder.is_dir():
            shutil.rmtree(folder)
            files.remove(folder, up_to=Path("results"))
