"""What the rules call. Snakemake decides what runs; this answers from the plan and hands jobs to workers."""

import gc
import json
import os
import re
import signal
import sys
import time
import weakref
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NoReturn

from snakemake.exceptions import WorkflowError
from snakemake.io import ancient, is_flagged
from snakemake.settings.types import SchedulingSettings

from fitsheet.errors import FitsheetError, InputError, suggestion
from fitsheet.pipeline import fingerprint, receipts
from fitsheet.pipeline.job import RULES, Job
from fitsheet.pipeline.plan import Plan
from fitsheet.pipeline.session import Session, read_request
from fitsheet.publish import manifest
from fitsheet.publish.privacy import ignore_in_git
from fitsheet.publish.summary import read_outcome

Wildcards = Any


class Build:
    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        self.workflow, self.session = workflow, Session.current or Session()
        self.workers = self.session.workers
        self._asked_for: dict[str, Job] = {}
        weakref.finalize(self, self.workers.close)
        weakref.finalize(self, gc.freeze)  # or Python would spend a tenth of a second on a last collection
        try:
            if workflow.is_main_process:
                self.session.lock()
            given = workflow.config_settings
            project, self.request = read_request(given.configfiles, given.config_args or ())
            config.update(project.config.model_dump())
            self.plan = Plan(project)
            self.graph, self.session.notices = self.plan.graph, self.plan.notices
            self._drop_pdfs_without_pango()
            if workflow.is_main_process:
                self.session.notices += ignore_in_git(self.plan.rosters.values())
                receipts.touch_changed_sources()
                receipts.discard_damaged(
                    [*self.graph.jobs.values(), publish := Job("publish", {}, None, {}, [])]
                )
                if self.request.strict and manifest.warnings(manifest.read_manifest()["outputs"]):
                    Path(publish.outputs["manifest"]).unlink(missing_ok=True)
        except FitsheetError as error:
            self.fail(error)

    def _drop_pdfs_without_pango(self) -> None:
        if "pdf" in self.request.formats and not fingerprint.can_print():
            if self.request.strict or "html" not in self.request.formats:
                raise FitsheetError(fingerprint.NO_PANGO)
            self.session.notices.append(f"Only HTML was built. {fingerprint.NO_PANGO}")
            self.request = replace(self.request, formats=["html"])

    @cached_property
    def publication(self) -> Job:
        """Of the files in reports/ that are targets, or else of all that the request asks for."""
        targets = [Path(os.path.relpath(target)) for target in self.workflow.dag_settings.targets]
        asked = [path.relative_to("reports").as_posix() for path in targets if path.parts[:1] == ("reports",)]
        try:
            for path in set(asked) - {*self.graph.outputs, *manifest.LISTS}:
                raise InputError(
                    f"The config does not produce reports/{path}. {suggestion(path, self.graph.outputs)}"
                )
            if asked and set(asked) <= self.graph.outputs.keys() and Path("all") not in targets:
                self.request = replace(self.request, only=asked)
            return self.plan.publication(self.request)
        except InputError as error:
            self.fail(error)

    def fail(self, error: FitsheetError) -> NoReturn:
        """Snakemake would show an exception as a traceback."""
        self.session.report(error)
        sys.exit(error.exit_status)

    def names(self, rule: str, wildcard: str) -> str:
        """A constraint that keeps a rule of ours from claiming a file that one of the author's makes."""
        return _any_of(job.wildcards[wildcard] for job in self.graph.jobs.values() if job.rule == rule)

    def pages(self, private: bool) -> str:
        documents = self.plan.config.documents
        hidden = {
            name: job.settings.is_key or (name in documents and documents[name].is_private)
            for job in self.graph.jobs.values()
            if job.rule == "compose" and (name := job.wildcards["document"])
        }
        return _any_of(name for name in hidden if hidden[name] == private)

    @staticmethod
    def category(wildcards: Wildcards) -> str:
        return "Model reports (private)" if wildcards.document.endswith(".report") else "Handouts"

    def _job(self, rule: str, wildcards: Wildcards) -> Job:
        try:
            job = self.publication if rule == "publish" else self.graph.job(rule, **dict(wildcards.items()))
        except KeyError:
            name = "/".join([rule, *wildcards])
            self.fail(InputError(f"The config has no job {name}. Ask for a file in reports/."))
        self._asked_for[job.log] = job
        return job

    @cache  # noqa: B019 - a build lasts as long as its process
    def _is_made(self, path: str) -> bool:
        makers = [rule for rule in self.workflow.rules if rule.is_producer(path)]
        for rule in makers:
            if any(is_flagged(output, "temp") and output.match(path) for output in rule.output):
                problem = f"The config names '{path}', so the rule {rule.name} must keep it."
                self.fail(InputError(f"{problem} Remove temp() from that output.", "Snakefile"))
        if ours := RULES.keys() & (rule.name for rule in makers):
            self.fail(InputError(f"'{path}' is where the rule {ours.pop()} writes. Choose another path."))
        return bool(makers)

    def _own_files(self, job: Job) -> list[str]:
        return [path for path in job.files if not self._is_made(path)]

    def _files(self, job: Job) -> list[str]:
        try:
            self.plan.require_files([replace(job, files=self._own_files(job))])
        except InputError as error:
            self.fail(error)
        # A file that no rule makes is judged by its hash, in the params. Snakemake reads braces as wildcards.
        return [path if self._is_made(path) else ancient(path) for path in job.files if "{" not in path]

    def files(self, rule: str) -> Callable[[Wildcards], list[str]]:
        """The files of the project that a job reads."""
        return lambda wildcards: self._files(self._job(rule, wildcards))

    def results(self, rule: str, role: str | None = None) -> Callable[[Wildcards], Any]:
        """The results that the config or a template has a job read: all of them by role, or just one."""

        def paths(wildcards: Wildcards) -> Any:
            inputs = self._job(rule, wildcards).inputs
            if rule == "publish":
                return {name: path for name, path in inputs.items() if path not in self._gathered}
            return inputs[role] if role else inputs

        return paths

    def settings(self, rule: str) -> Callable[[Wildcards], str]:
        """Sorted JSON of a job's settings, and the hashes of the code and the files that it reads."""

        def as_json(wildcards: Wildcards) -> str:
            job = self._job(rule, wildcards)
            if rule == "publish" and any(map(self._is_made, self.plan.files)):
                # It records the hashes of files that may have been made since.
                job = self.publication = self._asked_for[job.log] = self.plan.publication(self.request)
            hashes = self.plan.hashes(self._own_files(job))
            return json.dumps(json.loads(job.recipe) | {"files": hashes}, sort_keys=True)

        return as_json

    @cached_property
    def _needed(self) -> list[Job]:
        return self.graph.closure(self.graph.needs(self.publication))

    @cached_property
    def _gathered(self) -> dict[str, Job]:
        """Students' files, each with the gradebook that already waits for it.

        Snakemake's time to start a job grows with the square of its inputs, so these are not named again.
        """
        if any("/" in name for name in self.request.only):
            return {}
        return {
            path: gradebook
            for gradebook in self._needed
            if gradebook.rule == "gradebook"
            for job in self.graph.closure(self.graph.needs(gradebook))
            if "variant" in job.wildcards
            for path in job.outputs.values()
        }

    def targets(self, wildcards: Wildcards) -> list[str]:
        """Naming the steps between too makes Snakemake restore one that is missing."""
        if settings := self.workflow.scheduling_settings:  # unset until now, and read soon after
            _lift_the_rate_limit(settings)
        return [
            path
            for job in (*self._needed, self.publication)
            for path in job.outputs.values()
            if path not in self._gathered
            or (Path(self._gathered[path].outputs["csv"]).exists() and not Path(path).exists())
        ]

    def ingredients(self, wildcards: Wildcards) -> list[str]:
        return [path for path in self.plan.named_files if self._is_made(path)]

    def step(self, input: Any, output: Any, params: Any, log: Any) -> None:
        job = self._asked_for[log[0]]
        own = self._own_files(job)
        try:
            if job.rule == "publish" and self.request.strict:
                job.settings[0].refuse_warnings()
            inputs = job.inputs | {role: path for role, path in input.items() if role}
            try:
                self.workers.run(job, inputs, dict(output.items()), params.settings, log[0])
            finally:
                self.plan.refuse_changed(own)  # a file caught half written also explains a failure
        except FitsheetError as error:
            self.session.failure = self.session.failure or error
            if not isinstance(error, InputError):
                self.workers.close()
            raise WorkflowError(str(error)) from None
        published = manifest.published_files() if job.rule == "publish" else ()
        receipts.write(job, [path for path in job.files if path not in own], published)

    def start(self) -> None:
        def stop(*_: object) -> None:
            """Snakemake would let running jobs finish. Ours are safe to kill, so nobody need wait."""
            self.session.failure = FitsheetError(
                "The build was interrupted. The last good documents are untouched."
            )
            self.workers.close()
            raise KeyboardInterrupt

        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, stop)
        read_outcome()  # one that an interrupted build left
        self.session.warm(self.plan, self._asked_for.values())
        self.session.on_start(self.plan.why())
        _bring_dates_to_the_present(self.plan.files)
        self.plan.note_files()

    def finish(self) -> None:
        self.workers.close()
        if self.session.failure:
            self.fail(self.session.failure)
        own = (job for job in self.workflow.dag.jobs if job.rule.name not in RULES)
        receipts.note_sources(
            str(path)
            for job in own
            for path in job.input
            if not (path.startswith("results/") or self._is_made(path))
        )
        if outcome := read_outcome():
            receipts.discard_unplanned([*self.graph.jobs.values(), self.publication])
            outcome.remarks += self.plan.remarks
            self.session.on_published(outcome)


def _lift_the_rate_limit(settings: SchedulingSettings) -> None:
    """The default profile's limit stands for none, which only Snakemake's API can say.

    Under any limit each pass of the scheduler starts a timer, and each timer another pass, without end.
    """
    if (limit := settings.max_jobs_per_timespan) and limit.max_jobs == 100_000:
        settings.max_jobs_per_timespan = None


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(set(names)))) or "(?!)"


def _bring_dates_to_the_present(paths: Iterable[str]) -> None:
    """Snakemake fails a job whose input is dated after its output."""
    for path in paths:
        with suppress(OSError):
            if Path(path).stat().st_mtime > time.time():
                os.utime(path)
