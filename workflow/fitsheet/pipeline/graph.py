"""The jobs of a project, and the files that they offer to reports/."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from fitsheet.pipeline.job import Job


@dataclass(frozen=True)
class Output:
    job: Job
    role: str
    # The documents or model that --only selects it by, and the --format that it belongs to.
    owners: tuple[str, ...]
    format: str | None

    @property
    def source(self) -> str:
        return self.job.outputs[self.role]


class Graph:
    def __init__(self) -> None:
        self.jobs: dict[tuple[str, frozenset[tuple[str, str]]], Job] = {}
        self.makers: dict[str, Job] = {}
        # By their path in reports/.
        self.outputs: dict[str, Output] = {}

    def add(
        self,
        rule: str,
        settings: Any,
        inputs: Mapping[str, str] | None = None,
        files: Iterable[str] = (),
        place: str | None = None,
        **wildcards: str,
    ) -> Job:
        """Add a job, unless it is there already."""
        new = Job(rule, wildcards, settings, dict(inputs or {}), list(dict.fromkeys(files)), place)
        job = self.jobs.setdefault((rule, frozenset(wildcards.items())), new)
        self.makers |= dict.fromkeys(job.outputs.values(), job)
        return job

    def job(self, rule: str, **wildcards: str) -> Job:
        return self.jobs[rule, frozenset(wildcards.items())]

    def needs(self, job: Job) -> list[Job]:
        return list(dict.fromkeys(self.makers[path] for path in job.inputs.values()))

    def closure(self, jobs: Iterable[Job]) -> list[Job]:
        """These jobs and all that they need, each after its needs."""
        ordered: dict[Job, None] = {}

        def visit(job: Job) -> None:
            if job not in ordered:
                for need in self.needs(job):
                    visit(need)
                ordered[job] = None

        for job in jobs:
            visit(job)
        return list(ordered)
