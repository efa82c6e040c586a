"""The object that the rules call FITSHEET.

Snakemake decides what runs. This answers its questions from the plan, and hands each job to a worker.
"""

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
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

from snakemake.exceptions import WorkflowError
from snakemake.io import ancient

from fitsheet.errors import FitsheetError, InputError, explained
from fitsheet.pipeline import issuing, pango, receipts
from fitsheet.pipeline.job import Job, PathsByRole
from fitsheet.pipeline.planning.causes import reason_to_build
from fitsheet.pipeline.planning.formats import remarks_on_formats
from fitsheet.pipeline.planning.plan import Plan
from fitsheet.pipeline.planning.publication import publish_job
from fitsheet.pipeline.planning.request import read_request
from fitsheet.pipeline.session import Session
from fitsheet.pipeline.targets import Targets, narrowed_to_targets
from fitsheet.pipeline.user_rules import UserRules, touch_changed_sources
from fitsheet.publish import manifest
from fitsheet.publish.privacy import ignore_in_git
from fitsheet.publish.summary import read_outcome

Wildcards = Any
# The rate limit in profiles/default/config.yaml, which stands for no limit.
_UNLIMITED_JOB_RATE = 100_000


class Build:
    """One run of Snakemake on a project. `workflow` and `config` are the Snakefile's globals."""

    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        self.workflow = workflow
        self.session = Session.current or Session()
        self.workers = self.session.workers
        self.user_rules = UserRules(workflow, self.fail)
        # The jobs that Snakemake has asked about, by their logs, which is how `step` recognises them.
        self._jobs_by_log: dict[str, Job] = {}
        weakref.finalize(self, self.workers.close)
        weakref.finalize(self, gc.freeze)  # or Python would spend a tenth of a second on a last collection
        try:
            # On a cluster, each node reads the Snakefile again, and must leave the project alone.
            if workflow.is_main_process:
                self.session.lock()
            overrides = workflow.config_settings
            project, self.request = read_request(overrides.configfiles, overrides.config_args or ())
            config.update(project.config.model_dump())
            self.plan = issuing.plan_with_records(project) if workflow.is_main_process else Plan(project)
            self.graph = self.plan.graph
            self.session.notices = self.plan.notices
            self._drop_pdfs_without_pango()
            if workflow.is_main_process:
                self._prepare_project()
            if self.request.strict:
                manifest.refuse_warnings(self.session.notices)
        except FitsheetError as error:
            self.fail(error)
        except OSError as error:
            self.fail(explained(error))
        self.user_rules.review_when_read(self.plan.config_values)

    def fail(self, error: FitsheetError) -> NoReturn:
        """Report an error and exit. If it were raised, Snakemake would show a traceback."""
        self.session.report(error)
        sys.exit(error.exit_status)

    @cached_property
    def publication(self) -> Job:
        """The job that publishes the targets in reports/, or else all that the request asks for.

        It is planned late, because Snakemake knows its targets only after reading the Snakefile.
        """
        try:
            self.request = narrowed_to_targets(self.request, self.workflow.dag_settings.targets, self.graph)
            job = publish_job(self.plan, self.request)
        except FitsheetError as error:
            self.fail(error)
        self.session.remarks = [remark for name in self._asked_for for remark in self.plan.remarks[name]]
        self.session.remarks += remarks_on_formats(self.plan, self._asked_for, self.request.formats)
        publication, _page, _papers = job.settings
        if publication.refusal:  # There may be no job to run, and none would be of use.
            self.fail(InputError(publication.refusal))
        return job

    # What the rules declare

    def names(self, rule: str, wildcard: str) -> str:
        """Return a constraint to the planned values of a wildcard, so that a rule claims no user's file."""
        return _any_of(job.wildcards[wildcard] for job in self.graph.jobs_of(rule))

    def pages(self, private: bool) -> str:
        """Return a constraint to the keys and private handouts, or else to all other documents."""
        jobs = [job for job in self.graph.jobs_of("compose") if not job.settings.is_slides]
        return _any_of(job.wildcards["document"] for job in jobs if self._is_private(job) == private)

    @staticmethod
    def category(wildcards: Wildcards) -> str:
        """Return the heading that Snakemake's own report lists a document under."""
        return "Model reports (private)" if wildcards.document.endswith(".report") else "Handouts"

    def files(self, rule: str) -> Callable[[Wildcards], list[str]]:
        """Return an input function for the files of the project that a rule's job reads."""

        def paths(wildcards: Wildcards) -> list[str]:
            job = self._job(rule, wildcards)
            sources = self._source_files(job)
            try:
                self.plan.require_files([replace(job, files=sources)])
            except InputError as error:
                self.fail(error)
            # A source is judged by its hash in the params, not its date. Snakemake reads braces as wildcards.
            return [ancient(path) if path in sources else path for path in job.files if "{" not in path]

        return paths

    def results(self, rule: str, role: str | None = None) -> Callable[[Wildcards], Any]:
        """Return an input function for the results that a rule's job reads: all by role, or just one."""

        def paths(wildcards: Wildcards) -> Any:
            inputs = self._job(rule, wildcards).inputs
            if rule == "publish":
                return self._targets.without_gathered(inputs)
            return inputs[role] if role else inputs

        return paths

    def settings(self, rule: str) -> Callable[[Wildcards], str]:
        """Return a params function: sorted JSON of a job's settings, and hashes of its code and files."""

        def as_json(wildcards: Wildcards) -> str:
            job = self._job(rule, wildcards)
            if rule == "publish" and any(self.user_rules.makes(path) for path in self.plan.files):
                # The manifest records the hashes of files that the user's rules may have made by now.
                self.publication = publish_job(self.plan, self.request)
                job = self._job(rule, wildcards)
            hashes = self.plan.hashes(self._source_files(job))
            try:
                programs = job.programs
            except FitsheetError as error:
                self.fail(error)
            return json.dumps(json.loads(job.recipe) | programs | {"files": hashes}, sort_keys=True)

        return as_json

    def targets(self, wildcards: Wildcards) -> list[str]:
        """Return the inputs of `rule all`."""
        self._lift_rate_limit()
        awaited = [path for name in self._asked_for for path in self.plan.private_files.awaited(name)]
        return [*self._targets.paths(), *filter(self.user_rules.makes, awaited)]

    def ingredients(self, wildcards: Wildcards) -> list[str]:
        """Return the data sets and artifacts that the user's rules make."""
        return [path for path in self.plan.named_files if self.user_rules.makes(path)]

    # What the rules and handlers run

    def start(self) -> None:
        """Get ready to run jobs. Snakemake calls this only if there are some."""
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._interrupt)
        read_outcome()  # discards one that an interrupted build left
        self.session.warm(self.plan, self._jobs_by_log.values())
        self.session.on_start(reason_to_build(self.plan))
        _correct_future_dates(self.plan.files)
        self.plan.stamp_files()

    def step(self, input: Any, output: Any, params: Any, log: Any) -> None:
        """Run a job's step in a worker and write its receipt. The arguments are those of a `run:` block."""
        job = self._jobs_by_log[log[0]]
        inputs = job.inputs | {role: path for role, path in input.items() if role}
        try:
            self._run(job, inputs, dict(output.items()), params.settings)
        except (FitsheetError, OSError) as error:
            failure = explained(error) if isinstance(error, OSError) else error
            self.session.failure = self.session.failure or failure
            if not isinstance(failure, InputError):
                self.workers.close()
            raise WorkflowError(str(failure)) from None

    def finish(self) -> None:
        """Stop the workers, and report the first failure or else what was published."""
        self.workers.close()
        if self.session.failure:
            self.fail(self.session.failure)
        try:
            self.user_rules.record_sources()
            outcome = read_outcome()
            if outcome:
                _publication, _page, papers = self.publication.settings
                outcome.remarks += issuing.complete(self.plan, papers) + self.session.remarks
                self.session.on_published(outcome)
                receipts.discard_unplanned([*self.graph.jobs.values(), self.publication])
        except OSError as error:
            self.fail(explained(error))

    def _run(self, job: Job, inputs: PathsByRole, outputs: PathsByRole, recipe: str) -> None:
        sources = self._source_files(job)
        if job.rule == "publish" and self.request.strict:
            publication, _page, _papers = job.settings
            publication.refuse_warnings()
        try:
            self.workers.run(job, inputs, outputs, recipe, job.log)
        finally:
            self.plan.refuse_changed(sources)  # a file caught half written also explains a failure
        made_by_user = [path for path in job.files if path not in sources]
        published = manifest.published_files() if job.rule == "publish" else ()
        receipts.write(job, made_by_user, published)

    def _drop_pdfs_without_pango(self) -> None:
        if "pdf" not in self.request.formats or pango.can_print():
            return
        if self.request.strict or "html" not in self.request.formats:
            raise FitsheetError(pango.NO_PANGO)
        others = [format for format in self.request.formats if format != "pdf"]
        built = "Only HTML was built." if others == ["html"] else "No PDF was built."
        self.session.notices.append(f"{built} {pango.NO_PANGO}")
        self.request = replace(self.request, formats=others)

    def _prepare_project(self) -> None:
        """Keep students' files out of git, and make Snakemake see the work that it would overlook."""
        self.session.notices += ignore_in_git(
            self.plan.rosters.values(), self.plan.private_files.paths.values()
        )
        touch_changed_sources()
        # The real job cannot be planned yet, and only its name and outputs matter here.
        publish = Job("publish", wildcards={}, settings=None, inputs={}, files=[])
        receipts.discard_damaged([*self.graph.jobs.values(), publish])
        if self.request.strict and manifest.warnings(manifest.read_manifest()["outputs"]):
            # Publishing runs again, so that --strict refuses the warnings of an earlier build.
            Path(publish.outputs["manifest"]).unlink(missing_ok=True)

    @cached_property
    def _targets(self) -> Targets:
        publication = self.publication  # first, because planning it can narrow the request
        return Targets(self.graph, publication, self.request)

    @property
    def _asked_for(self) -> list[str]:
        """The documents that the request takes in whole."""
        return [
            name for name in self.plan.config.documents if not self.request.only or name in self.request.only
        ]

    def _job(self, rule: str, wildcards: Wildcards) -> Job:
        try:
            job = self.publication if rule == "publish" else self.graph.job(rule, **dict(wildcards.items()))
        except KeyError:
            name = "/".join([rule, *wildcards])
            self.fail(InputError(f"The config has no job {name}. Ask for a file in reports/."))
        self._jobs_by_log[job.log] = job
        return job

    def _source_files(self, job: Job) -> list[str]:
        """The files of the project that a job reads and that no rule makes."""
        return [path for path in job.files if not self.user_rules.makes(path)]

    def _is_private(self, compose: Job) -> bool:
        document = self.plan.config.documents.get(compose.wildcards["document"])
        return bool(compose.settings.is_key or (document and document.is_private))

    def _lift_rate_limit(self) -> None:
        """Remove the default profile's limit, which only Snakemake's API can do.

        Under any limit each pass of the scheduler starts a timer, and each timer another pass, without end.
        The setting exists only once Snakemake asks for its targets, and is read soon after.
        """
        scheduling = self.workflow.scheduling_settings
        limit = scheduling.max_jobs_per_timespan if scheduling else None
        if limit and limit.max_jobs == _UNLIMITED_JOB_RATE:
            scheduling.max_jobs_per_timespan = None

    def _interrupt(self, *_: object) -> NoReturn:
        """Snakemake would let running jobs finish. Ours are safe to kill, so nobody need wait."""
        self.session.failure = FitsheetError(
            "The build was interrupted. The last good documents are untouched."
        )
        self.workers.close()
        raise KeyboardInterrupt


def _any_of(names: Iterable[str]) -> str:
    """A regular expression for exactly these names, which matches nothing if there are none."""
    return "|".join(map(re.escape, sorted(set(names)))) or "(?!)"


def _correct_future_dates(paths: Iterable[str]) -> None:
    """Snakemake fails a job whose input is dated after its output."""
    for path in paths:
        with suppress(OSError):
            if Path(path).stat().st_mtime > time.time():
                os.utime(path)
