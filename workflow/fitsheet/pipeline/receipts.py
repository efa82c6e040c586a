"""What each job read and wrote when Snakemake last ran it.

Snakemake trusts any output that exists, and ignores params once its own records are gone. So a result counts
only while it matches a receipt, and the receipts are kept beside those records.
"""

import re
import shutil
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from fitsheet import files
from fitsheet.pipeline.hashes import hash_of
from fitsheet.pipeline.job import Job
from fitsheet.resources import RECORDS

FOLDER = RECORDS / "receipts"
_RESULTS = Path("results")
# By path. A file that is missing has None.
Hashes = dict[str, str | None]


@dataclass(frozen=True)
class Receipt:
    """The hashes of a job's recipe, inputs and outputs. The empty receipt matches nothing."""

    recipe: str = ""
    inputs: Hashes = field(default_factory=dict)
    outputs: Hashes = field(default_factory=dict)
    # The inputs that the user's rules make.
    made: list[str] = field(default_factory=list)

    def is_intact(self, root: Path) -> bool:
        """Say whether the outputs, and the inputs that the user's rules made, are as the job left them."""
        expected = self.outputs | {path: self.inputs[path] for path in self.made}
        return bool(self.outputs) and all(hash_of(root / path) == sha for path, sha in expected.items())


def read(root: Path, job: Job) -> Receipt:
    """Return a job's receipt, or the empty one if it is missing or damaged."""
    try:
        return Receipt(**files.read_record(root / _path(job)))
    except TypeError:
        return Receipt()


def write(job: Job, made_by_user: Collection[str], also_wrote: Iterable[str] = ()) -> None:
    """Write the receipt of a job that has just run in the current folder."""
    # A job whose files have no fixed names lists them.
    listed = files.read_json(Path(job.outputs["listing"])).values() if "listing" in job.outputs else ()
    receipt = Receipt(
        recipe=job.digest,
        inputs=_hashes(Path(), [*job.inputs.values(), *job.files]),
        outputs=_hashes(Path(), [*job.outputs.values(), job.log, *listed, *also_wrote]),
        made=list(made_by_user),
    )
    files.write(_path(job), files.to_json(vars(receipt)))


def is_current(root: Path, job: Job, input_hashes: Mapping[str, str | None]) -> bool:
    """Say whether results/ holds what this job would write, given inputs with these hashes."""
    receipt = read(root, job)
    return receipt.recipe == job.digest and receipt.inputs == input_hashes and receipt.is_intact(root)


def stale(root: Path, jobs: Iterable[Job]) -> list[Job]:
    """Predict which of these jobs Snakemake will run. Each must come after its dependencies."""
    stale_jobs = []
    rewritten: set[str] = set()
    for job in jobs:
        inputs = [*job.inputs.values(), *job.files]
        if rewritten.intersection(inputs) or not is_current(root, job, _hashes(root, inputs)):
            stale_jobs.append(job)
            rewritten.update(job.outputs.values())
    return stale_jobs


def discard_damaged(jobs: Iterable[Job]) -> None:
    """Delete the outputs of each job that no longer matches its receipt, so that Snakemake runs it again."""
    for job in jobs:
        present = [path for path in map(Path, job.outputs.values()) if path.exists()]
        if not present or read(Path(), job).is_intact(Path()):
            continue
        for path in present:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


def discard_unplanned(jobs: Collection[Job]) -> None:
    """Delete what only the jobs of an earlier config wrote. The user's rules leave no receipts."""
    planned = {_path(job) for job in jobs}
    for receipt in set(FOLDER.rglob("*.json")) - planned:
        for path, sha in files.read_record(receipt).get("outputs", {}).items():
            is_in_results = path.startswith("results/") and ".." not in path
            if is_in_results and hash_of(Path(path)) == sha:
                files.remove(Path(path), up_to=_RESULTS)
        files.remove(receipt, up_to=FOLDER)
    _discard_first_release_cache()


def _discard_first_release_cache() -> None:
    """Release 0.1.0 cached each job in a folder whose name ends with a hash of 16 digits."""
    for folder in _RESULTS.glob("*/*." + "?" * 16):
        if re.search(r"\.[0-9a-f]{16}$", folder.name) and folder.is_dir():
            shutil.rmtree(folder)
            files.remove(folder, up_to=_RESULTS)  # for the parents that are now empty


def _path(job: Job) -> Path:
    return FOLDER / f"{job.name}.json"


def _hashes(root: Path, paths: Iterable[str]) -> Hashes:
    return {path: hash_of(root / path) for path in paths}
