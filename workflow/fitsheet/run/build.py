"""One build of a project.

The Snakefile's rules call this, whether `fitsheet build` or `snakemake` started it.
"""

import json
import signal
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from types import FrameType
from typing import Any, ClassVar

from filelock import FileLock, Timeout

from fitsheet import manifest
from fitsheet.config.loading import load_project, require_config
from fitsheet.errors import FitsheetError, InputError
from fitsheet.jobs import REPORTS, Job, Outcome
from fitsheet.plan import fingerprint
from fitsheet.plan.composing import Output
from fitsheet.plan.project import FORMATS, Plan, Request
from fitsheet.run.summary import describe
from fitsheet.run.workers import Workers

LOCK = Path(".snakemake/fitsheet.lock")


def project_lock() -> AbstractContextManager[Any]:
    """Take the project's lock.

    The operating system releases it when its holder dies, so it is never stale.
    """
    require_config(Path())
    LOCK.parent.mkdir(exist_ok=True)
    lock = FileLock(LOCK.resolve(), thread_local=False)
    try:
        return lock.acquire(timeout=0)
    except Timeout:
        print("Waiting for another build of this project to finish.", file=sys.stderr, flush=True)
        return lock.acquire()


class Build:
    # Set by `fitsheet build`, which runs Snakemake in its own process.
    current: ClassVar["Build | None"] = None

    def __init__(self, request: Request, workers: Workers | None = None) -> None:
        self.plan, self.workers = Plan(load_project(Path())), workers or Workers()
        self.notices: list[str] = []
        if "pdf" in request.formats and not fingerprint.can_print():
            if request.strict or "html" not in request.formats:
                raise FitsheetError(fingerprint.NO_PANGO)
            self.notices.append(f"Only HTML was built. {fingerprint.NO_PANGO}")
            request = replace(request, formats=["html"])
        self.request, self.outputs = request, self.plan.select(request)
        self.is_published = self.plan.is_published(self.outputs, request.strict)
        self.failure: FitsheetError | None = None
        self.outcome: Outcome | None = None
        self.on_done: Callable[[Job], None] = lambda job: None
        self.lock: AbstractContextManager[Any] | None = None

    @classmethod
    def for_snakemake(cls, config: Mapping[str, Any], is_main_process: bool) -> "Build":
        if cls.current:
            return cls.current

        def listed(key: str, default: Sequence[str]) -> Sequence[str]:
            value = config.get(key, default)
            return value.split(",") if isinstance(value, str) else value

        try:
            lock = project_lock() if is_main_process else None
            build = cls(Request(listed("only", ()), listed("format", FORMATS), bool(config.get("strict"))))
        except FitsheetError as error:
            print(f"error: {error}", file=sys.stderr)
            sys.exit(error.exit_status)
        build.lock = lock
        return build

    def as_config(self) -> list[str]:
        """This request as Snakemake's --config, which is how it reaches a cluster's nodes."""
        return [
            "--config",
            f"only={json.dumps(list(self.request.only))}",
            f"format={json.dumps(list(self.request.formats))}",
        ]

    def pending(self) -> list[Job]:
        return self.plan.graph.closure(self.plan.targets(self.outputs))

    def warm(self) -> None:
        self.workers.warm([*(job.rule for job in self.pending()), "publish"])

    def start(self) -> None:
        """Snakemake would let running jobs finish after Ctrl-C.

        Ours are safe to kill, so nobody need wait.
        """

        def stop(number: int, frame: FrameType | None) -> None:
            self.failure = FitsheetError("The build was interrupted. The last good documents are untouched.")
            self.workers.close()
            raise KeyboardInterrupt

        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, stop)
        self.warm()

    def targets(self) -> list[str]:
        return [str(job.marker) for job in self.plan.targets(self.outputs)]

    def needs(self, marker: str) -> list[str]:
        if Path(marker) not in self.plan.graph.needs:
            raise InputError(f"{marker} is not a result of the present config. Ask for a file in reports/.")
        return [str(job.marker) for job in self.plan.graph.needs[Path(marker)]]

    def outputs_for(self, path: str) -> list[Output]:
        """What one file of reports/ is made from. The indexes and the manifest cover everything."""
        if path in ("public/index.html", "private/index.html", manifest.MANIFEST):
            return self.outputs
        if found := [output for output in self.plan.outputs if path in output.paths]:
            return found
        raise InputError(f"The config does not produce {REPORTS / path}.")

    def targets_for(self, path: str) -> list[str]:
        """Snakemake remakes a file only for a newer input, so one that is behind depends on the lock."""
        outputs = self.outputs_for(path)
        if self.plan.is_published(outputs, self.request.strict):
            return []
        LOCK.touch()
        return [str(LOCK), *(str(job.marker) for job in self.plan.targets(outputs))]

    def run(self, marker: str) -> None:
        job = self.plan.graph.jobs[Path(marker)]
        self._perform(job)
        self.on_done(job)

    def publish(self, path: str | None = None) -> None:
        outputs = self.outputs_for(path) if path else self.outputs
        self.outcome = self._perform(self.plan.publication(outputs, self.request.strict))
        if path:
            # Snakemake judges this file by its date, and publishing leaves identical bytes untouched.
            (REPORTS / path).touch()
        if self is not Build.current and self.outcome:
            print(describe(self.outcome, self.notices, Path()), file=sys.stderr)

    def _perform(self, job: Job) -> Any:
        from snakemake.exceptions import WorkflowError

        try:
            return self.workers.run(job)
        except FitsheetError as error:
            self.failure = self.failure or error
            if not isinstance(error, InputError):
                self.workers.close()
            raise WorkflowError(str(error)) from None

    def exit_on_failure(self) -> None:
        if self.failure and self is not Build.current:
            print(f"error: {self.failure}", file=sys.stderr)
            sys.exit(self.failure.exit_status)
