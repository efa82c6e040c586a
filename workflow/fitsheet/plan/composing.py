"""What every kind of document needs: a job that runs its template, and a place in reports/."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fitsheet.jobs import Job
from fitsheet.plan.subjects import Subject, Subjects
from fitsheet.plan.templates import Reads


@dataclass(frozen=True)
class Output:
    """A job whose files go to reports/."""

    job: Job
    # The document or model that --only selects it by, and the --format that it belongs to.
    owners: tuple[str, ...]
    format: str | None
    paths: tuple[str, ...]
    # What must exist before it is published: the key that it is checked against.
    guards: tuple[Job, ...] = ()


def composing_job(
    subjects: Subjects,
    rule: str,
    name: str,
    settings: dict[str, Any],
    reads: Reads,
    own: Mapping[str, Subject],
    place: str | None,
) -> Job:
    """A job that runs a template. `own` replaces some subjects, as a student's model does the class's."""
    inputs: dict[str, Job] = {}
    figures, about, drawn = {}, {}, []
    for key, kinds in sorted(reads.subjects.items()):
        subject = own.get(key) or subjects.all[key]
        results = dict(subject.results)
        if subject.search and reads.tries_scales:
            results["transform"] = subject.search
        inputs |= {f"{key}/{role}": job for role, job in results.items()}
        figures[key], about[key] = subject.figure, subject.about
        guessed = subject.kinds if key.startswith("simulations") else subject.kinds[:1]
        wanted = [kind for kind in subject.kinds if kind in kinds or ("*" in kinds and kind in guessed)]
        if key not in own:
            drawn += [subjects.graph.part_of(subject.figure, kind) for kind in wanted]
    variant = next((job for job in inputs.values() if job.rule == "variant"), None)
    return subjects.graph.add(
        rule, name, settings | {"subjects": about}, inputs, place, figures, drawn, variant
    )
