"""The jobs that make each paper, and what tells them to run again when the record of an issue changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fitsheet import files
from fitsheet.pipeline.job import Job
from fitsheet.pipeline.settings import Compose, Draw
from fitsheet.record.holder import Holder
from fitsheet.record.store import IssuedSet


@dataclass(frozen=True)
class PlannedPaper:
    """A paper that `fitsheet issue` would record."""

    holder: Holder
    # The job that composes its key, and so has an output "paper".
    key: Job
    # The job that draws its own data.
    draw: Job | None = None
    # A handout's copy for students has a job of its own.
    student_copy: Job | None = None

    @property
    def jobs(self) -> list[Job]:
        """Those that read the record."""
        return [job for job in (self.draw, self.student_copy, self.key) if job]


def note_record_states(issued: IssuedSet, papers: Sequence[PlannedPaper], digests: Mapping[Job, str]) -> None:
    """Give each job of an issued document a `record_state`, which changes with what the record has for it.

    `digests` hash all else that each job depends on. While that is as it was when the job's result was
    recorded, the record can only repeat that result. So the state stays too, and issuing reprints nothing.
    """
    hashes = issued.index.files if issued.index else {}
    made = issued.index.made if issued.index else {}
    sealed = issued.seal.model_dump(include={"numbers", "own_numbers", "papers"}) if issued.seal else {}
    for paper in papers:
        for job in paper.jobs:
            digest, state = made.get(job.name, (None, ""))
            if digest != digests[job] and job is paper.draw:
                state = hashes.get(paper.holder.data_file, "")
            elif digest != digests[job]:
                state = hashes.get(paper.holder.paper_file) or files.digest(sealed)
            _reading(job).record_state = state
            job.forget_recipe()


def record_state(job: Job) -> str:
    """Return the state that a paper's job has been given."""
    return _reading(job).record_state


def _reading(job: Job) -> Compose | Draw:
    """The part of a job's settings that says what it reads from the record."""
    return job.settings if isinstance(job.settings, Compose | Draw) else job.settings.compose
