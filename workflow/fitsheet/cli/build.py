"""fitsheet build: run Snakemake, and give our own account of what it does."""

import io
import logging
import sys
from argparse import Namespace
from contextlib import closing, redirect_stderr
from pathlib import Path

from fitsheet.cli.child_build import explain_failure, file_system_failure
from fitsheet.cli.launcher import run_snakemake
from fitsheet.cli.progress import Progress
from fitsheet.cli.project import enter, load_plan
from fitsheet.errors import FitsheetError, InputError
from fitsheet.pipeline.planning.publication import publish_job
from fitsheet.pipeline.planning.request import Request
from fitsheet.pipeline.session import Session
from fitsheet.publish import manifest
from fitsheet.publish.grades import reminders
from fitsheet.publish.summary import Outcome, describe
from fitsheet.resources import has_own_rules


class _CommandSession(Session):
    """A build that says why it runs and shows its progress, in place of Snakemake's log."""

    def __init__(self, options: Namespace) -> None:
        super().__init__()
        self.options = options
        self.has_started = False
        # Snakemake speaks for itself only to those who pass it options.
        self.hides_snakemake = not options.snakemake
        self.progress = Progress(self.stderr, is_shown=self.hides_snakemake)

    def on_start(self, reason: str) -> None:
        self.has_started = True
        logging.getLogger("snakemake.logging").addHandler(self.progress)
        if self.hides_snakemake:
            print(f"Building because {reason}.", file=self.stdout)

    def on_published(self, outcome: Outcome) -> None:
        self.progress.close()
        if self.options.hide_answers:
            outcome.changes = []
            outcome.regraded = []
            outcome.reminders = _reminders(self.options)
        print(describe(outcome, self.notices, self.options.project), file=self.stdout)

    def report(self, error: FitsheetError) -> None:
        """Only record the error. `run` raises it once Snakemake has ended."""
        self.failure = error


def run(options: Namespace) -> int:
    """Build the project, and return the exit status."""
    enter(options.project)
    request = Request(options.only, options.format, options.strict)
    session = _CommandSession(options)
    Session.current = session
    log = io.StringIO()
    with closing(session), closing(session.progress):
        session.lock()
        if not options.snakemake:
            # The workers import their libraries while Snakemake imports its own.
            plan = load_plan()
            session.warm(plan, [publish_job(plan, request)])
        with redirect_stderr(log if session.hides_snakemake else sys.stderr):
            status = run_snakemake(request, options.snakemake)

    if session.failure:
        raise session.failure
    if not session.hides_snakemake:
        return status
    if status:
        raise _snakemake_failure(log.getvalue())
    if not session.has_started:
        print(f"Nothing to do: {options.project / manifest.REPORTS}/ is up to date.")
        for line in (*session.remarks, *_reminders(options)):
            print(line)
        for warning in (*manifest.warnings(manifest.read_manifest()["outputs"]), *session.notices):
            print(f"warning: {warning}")
    return 0


def _reminders(options: Namespace) -> list[str]:
    return reminders(manifest.read_manifest()["outputs"], names_students=not options.hide_answers)


def _snakemake_failure(log: str) -> FitsheetError:
    """None of our steps failed, so the likely causes are the file system and any rules of the user's."""
    cannot_write = file_system_failure(log)
    if not has_own_rules(Path()):
        return cannot_write or FitsheetError(explain_failure(log))
    if cannot_write:
        return type(cannot_write)(f"{explain_failure(log)}\n{cannot_write}")
    return InputError(explain_failure(log))
