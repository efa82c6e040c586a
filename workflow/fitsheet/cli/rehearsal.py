"""Find the errors that a build would give, by running its own jobs and publishing to a scratch folder."""

import shutil
from collections.abc import Collection, Iterable
from pathlib import Path

from fitsheet.errors import FitsheetError, InputError, explained
from fitsheet.pipeline import pango
from fitsheet.pipeline.job import Job
from fitsheet.pipeline.planning.plan import Plan
from fitsheet.pipeline.planning.publication import publish_job, select_outputs
from fitsheet.pipeline.planning.request import FORMATS, Request
from fitsheet.pipeline.runner import Runner
from fitsheet.pipeline.workers import Workers
from fitsheet.publish import manifest
from fitsheet.publish.publication import OPTIONAL_FORMATS, is_folder
from fitsheet.resources import RECORDS

OUTPUT_FOLDERS = ("results", "reports", "archive")


class Rehearsal:
    """Runs a build in all but its effects. It shares the pages' runner, so that no job runs twice.

    The step that publishes makes the last checks, and writes to the folder that it runs in. So it has
    workers of its own in `stage`, an empty folder that is made to look like the project.
    """

    def __init__(self, runner: Runner, stage: Path) -> None:
        self.runner = runner
        self.stage = stage
        self.publishers = Workers(stage)

    def errors(self, plan: Plan, watched: Collection[str]) -> list[str]:
        """Return what would stop a build. `watched` are the paths that a real build is about to publish."""
        formats = FORMATS if pango.can_print() else ("html",)
        errors = []
        try:
            select_outputs(plan, Request(formats=formats))
        except InputError as error:
            # A clone has no roster, and that must not hide what else is wrong.
            errors.append(str(error))

        paths = paths_to_rehearse(plan, watched)
        try:
            if paths:
                self._build(plan, Request(paths, formats))
        except FitsheetError as error:
            errors.append(str(error))
        except OSError as error:
            errors.append(str(explained(error)))
        return errors

    def interrupt(self) -> None:
        """Give up the jobs that are running."""
        self.runner.workers.interrupt()
        self.publishers.interrupt()

    def close(self) -> None:
        """End the workers that publish."""
        self.publishers.close()

    def _build(self, plan: Plan, request: Request) -> None:
        job = publish_job(plan, request)
        publication, _page, _papers = job.settings
        if publication.refusal:  # A build says this before it runs any job.
            raise InputError(publication.refusal)
        self.publishers.warm([job.step])
        needed = plan.graph.closure(plan.graph.dependencies(job))
        self.runner.run(plan, needed)
        self._set_stage(plan.root.resolve(), needed)
        inputs = {role: str(self.runner.locations[path].resolve()) for role, path in job.inputs.items()}
        self.publishers.run(job, inputs, job.outputs, job.recipe, job.log)

    def _set_stage(self, project: Path, jobs: Iterable[Job]) -> None:
        """Link to all that publishing reads, and to nothing that it writes."""
        self._clear_stage()
        written_to = (*OUTPUT_FOLDERS, RECORDS.parts[0])
        for path in project.iterdir():
            if path.name not in written_to:
                self._link(path.name, path)
        # A listing that the last build made names its files by their paths in these folders.
        for path in project.glob("results/*"):
            if path.is_dir() and path.name != "logs":
                self._link(f"results/{path.name}", path)
        for job in jobs:
            self._link(job.log, self.runner.locations[job.log].resolve())

        # Answers may not change once there are responses, and the manifest says what they were.
        last_manifest = manifest.REPORTS / manifest.MANIFEST
        if (project / last_manifest).is_file():
            (self.stage / last_manifest).parent.mkdir(parents=True)
            shutil.copyfile(project / last_manifest, self.stage / last_manifest)

    def _clear_stage(self) -> None:
        """The folder itself stays, since the workers are running in it."""
        for path in self.stage.iterdir():
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()

    def _link(self, path: str, target: Path) -> None:
        link = self.stage / path
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(target)


def paths_to_rehearse(plan: Plan, watched: Collection[str]) -> list[str]:
    """Return the paths of a whole build, less those that need a whole class or that would be made twice."""
    too_long = _jobs_for_whole_classes(plan)
    paths = []
    for path, output in plan.graph.outputs.items():
        if output.format in OPTIONAL_FORMATS or output.job in too_long:
            continue
        is_left_to_build = path in watched and (output.format == "pdf" or is_folder(path))
        if not is_left_to_build:
            paths.append(path)
    return paths


def _jobs_for_whole_classes(plan: Plan) -> set[Job]:
    """The sheets of all but each roster's first student, everyone's feedback, and all that needs either."""
    jobs = set(plan.graph.jobs_of("feedback"))
    for papers in plan.papers.values():
        students = [paper for paper in papers if paper.holder.kind == "student"]
        for paper in students[1:]:
            jobs.update(paper.jobs)
    for job in plan.graph.closure(plan.graph.jobs.values()):
        if not jobs.isdisjoint(plan.graph.dependencies(job)):
            jobs.add(job)
    return jobs
