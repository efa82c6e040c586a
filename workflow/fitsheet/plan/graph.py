"""The jobs of a project, and what each needs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fitsheet import files
from fitsheet.jobs import Job
from fitsheet.plan.fingerprint import fingerprint


class Graph:
    def __init__(self) -> None:
        self.jobs: dict[Path, Job] = {}
        self.needs: dict[Path, list[Job]] = {}
        # Every student of a class shares one large settings object, which is hashed once.
        self._digests: dict[int, tuple[object, str]] = {}

    def add(
        self,
        rule: str,
        name: str,
        settings: Mapping[str, Any],
        inputs: Mapping[str, Job] | None = None,
        place: str | None = None,
        figures: Mapping[str, Job] | None = None,
        after: Sequence[Job] = (),
        first: Job | None = None,
    ) -> Job:
        """`figures` are the figure jobs that it may run itself, and `after` any others that run before it.

        `first` is an input so small that it runs inside this job. Snakemake's cost grows with the square of
        the number of jobs, so a large class is better off with one for each student.
        """
        inputs, figures = inputs or {}, figures or {}
        # Where a data file is makes no difference to what is in it.
        hashed = {key: self._digest(value) for key, value in settings.items() if key != "path"}
        upstream = [{role: job.digest for role, job in jobs.items()} for jobs in (inputs, figures)]
        digest = files.digest(rule, name, hashed, upstream, fingerprint(rule))
        job = Job(
            rule,
            name,
            digest,
            settings,
            {role: job.folder for role, job in inputs.items()},
            place,
            figures,
            first,
        )
        scheduled = [need for need in inputs.values() if need is not first]
        self._register(job, [*scheduled, *after, *(self.needs[first.marker] if first else ())])
        return job

    def part_of(self, job: Job, part: str) -> Job:
        return self._register(replace(job, part=part), self.needs[job.marker])

    def closure(self, jobs: Iterable[Job]) -> list[Job]:
        """Those of these jobs that have not run, and whatever they lack, each after what it needs."""
        ordered: dict[Path, Job] = {}

        def visit(job: Job) -> None:
            if job.marker not in ordered and not job.marker.exists():
                for need in self.needs[job.marker]:
                    visit(need)
                ordered[job.marker] = job

        for job in jobs:
            visit(job)
        return list(ordered.values())

    def _register(self, job: Job, needs: list[Job]) -> Job:
        self.jobs[job.marker] = job
        self.needs[job.marker] = list({need.marker: need for need in needs}.values())
        return job

    def _digest(self, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        if id(value) not in self._digests:
            self._digests[id(value)] = (value, files.digest(value))
        return self._digests[id(value)][1]
