"""What outlives the Snakefile: the project's lock, the workers, and how the user is told of the build."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

from filelock import FileLock, Timeout

from fitsheet.config.loading import require_config
from fitsheet.errors import FitsheetError
from fitsheet.pipeline import receipts
from fitsheet.pipeline.job import Job
from fitsheet.pipeline.planning.plan import Plan
from fitsheet.pipeline.workers import Workers
from fitsheet.publish.summary import Outcome, describe

LOCK = Path(".snakemake/fitsheet.lock")


class Session:
    """A build of the project in the current folder, as bare `snakemake` runs it.

    `fitsheet build` overrides `on_start`, `on_published` and `report`, to give its own account.
    """

    # Set by `fitsheet build`, which runs Snakemake in its own process.
    current: ClassVar["Session | None"] = None

    def __init__(self) -> None:
        self.workers = Workers()
        # The streams are kept, because `fitsheet build` redirects them while Snakemake runs.
        self.stdout = sys.stdout
        self.stderr = sys.stderr
        self.notices: list[str] = []
        # What is said of the documents that were asked for, even if there is nothing to do.
        self.remarks: list[str] = []
        self.failure: FitsheetError | None = None
        self._lock = FileLock(LOCK.resolve(), thread_local=False)

    def lock(self) -> None:
        """Wait until no other build has the project, and take it.

        The operating system releases the lock when its holder dies, so it is never stale.
        """
        require_config(Path())
        LOCK.parent.mkdir(exist_ok=True)
        try:
            self._lock.acquire(timeout=0)
        except Timeout:
            print("Waiting for another build of this project to finish.", file=self.stderr, flush=True)
            self._lock.acquire()

    def close(self) -> None:
        """Stop the workers and release the project."""
        self.workers.close()
        self._lock.release(force=True)

    def warm(self, plan: Plan, targets: Iterable[Job]) -> None:
        """Have the workers import the libraries of the jobs that these targets are likely to rerun."""
        jobs = plan.graph.closure(targets)
        self.workers.warm(job.step for job in receipts.stale(Path(), jobs))

    def on_start(self, reason: str) -> None:
        """Say why there is work to do. Bare Snakemake gives its own reasons, so this says nothing."""

    def on_published(self, outcome: Outcome) -> None:
        """Say what changed in reports/."""
        print(describe(outcome, self.notices, Path()), file=self.stderr)

    def report(self, error: FitsheetError) -> None:
        """Record and print the error that ends the build."""
        self.failure = error
        print(f"error: {error}", file=self.stderr)
