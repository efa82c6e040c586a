"""Worker processes that have already imported the libraries, so that a job starts in milliseconds.

A fork server imports what some steps need, and each worker is a fork of it. The numerical steps and those
that write have a server each, so that their imports run side by side.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fitsheet.errors import FitsheetError, InputError
from fitsheet.pipeline.fingerprint import is_numerical

if TYPE_CHECKING:  # For speed: `fitsheet report` starts its servers before it loads pydantic.
    from fitsheet.pipeline.job import Job

# The steps that lead from a data file to a web page.
STEPS_TO_HTML = ("data.load", "models.fit", "figures.draw", "documents.compose", "pages.html")

# Freed memory is kept for the next array or page, which is quicker than asking the system again.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**26)}
# With one thread, sums come out the same on any number of cores.
_ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}


class _Worker(NamedTuple):
    pid: int
    connection: Connection


class _ForkServer:
    """Our end of a process that runs fork_server.py."""

    def __init__(self, steps: Iterable[str], root: Path) -> None:
        self.scratch = tempfile.mkdtemp(prefix="fitsheet-")
        self.idle: list[_Worker] = []
        self.requests, servers_end = socket.socketpair()
        with servers_end:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "fitsheet.pipeline.fork_server", self.scratch, *steps],
                stdin=servers_end.fileno(),
                cwd=root,
                env=self._environment(),
                start_new_session=True,
            )

    def take_worker(self) -> _Worker:
        """Return the idle worker that ran last, whose caches are the warmest, or else a new one."""
        while True:
            try:
                worker = self.idle.pop()  # Other threads take from this list too.
            except IndexError:
                return self._fork()
            has_died = worker.connection.poll()  # A living worker is silent while it is idle.
            if not has_died:
                return worker
            worker.connection.close()

    def close(self) -> None:
        """Kill the server and its workers."""
        with suppress(OSError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.requests.close()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def _fork(self) -> _Worker:
        our_end, workers_end = socket.socketpair()
        with workers_end:
            socket.send_fds(self.requests, [b"."], [workers_end.fileno()])
        connection = Connection(our_end.detach())
        return _Worker(pid=connection.recv(), connection=connection)

    def _environment(self) -> dict[str, str]:
        # Figures must see nothing of the machine's own set-up.
        matplotlib = {"MPLCONFIGDIR": self.scratch, "MPL_IGNORE_SYSTEM_FONTS": "1", "MPLBACKEND": "agg"}
        return _KEEP_MEMORY | os.environ | _ONE_THREAD | matplotlib | {"TMPDIR": self.scratch}


class Workers:
    """A pool of processes that run steps in the folder `root`. Several threads may use it at once."""

    def __init__(self, root: Path = Path()) -> None:
        self.root = root
        # By whether their steps are numerical.
        self._servers: dict[bool, _ForkServer] = {}
        self._busy_pids: set[int] = set()
        self._lock = threading.RLock()
        self._is_closed = False

    @classmethod
    @contextmanager
    def for_report(cls, formats: Collection[str]) -> Iterator["Workers"]:
        """Provide workers in a temporary folder, which have begun to import what a single report needs."""
        steps = ["data.load", "models.fit", "summaries.results_json"]
        if any(format != "json" for format in formats):
            steps += STEPS_TO_HTML
        if "pdf" in formats:
            steps.append("printing.pdf")
        if "docx" in formats:
            steps.append("word.docx")
        with tempfile.TemporaryDirectory(prefix="fitsheet-") as folder, closing(cls(Path(folder))) as workers:
            workers.warm(steps)
            yield workers

    def warm(self, steps: Iterable[str]) -> None:
        """Start the servers that these steps need, unless they are running already."""
        steps = list(dict.fromkeys(steps))
        with self._lock:
            if self._is_closed:
                raise FitsheetError("The build was stopped.")
            for numerical in (False, True):
                its_steps = [step for step in steps if is_numerical(step) == numerical]
                if its_steps and numerical not in self._servers:
                    self._servers[numerical] = _ForkServer(its_steps, self.root)

    def run(
        self, job: "Job", inputs: Mapping[str, str], outputs: Mapping[str, str], recipe: str, log: str
    ) -> None:
        """Run a job's step on these files, wait for it, and raise its error if it fails."""
        self.warm([job.step])
        server = self._servers[is_numerical(job.step)]
        try:
            worker = server.take_worker()
            failure = self._ask(worker, (job.step, dict(inputs), dict(outputs), recipe, log))
        except (EOFError, OSError):
            problem = f"The worker running '{job.name}' died, perhaps for lack of memory."
            raise FitsheetError(f"{problem} Nothing was lost; build again.") from None
        server.idle.append(worker)
        if isinstance(failure, InputError):
            raise job.placed(failure)
        if failure:
            raise failure

    def interrupt(self) -> None:
        """Give up the jobs that are running, and stay ready for others."""
        for pid in list(self._busy_pids):
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)

    def close(self) -> None:
        """Kill every server and worker, and refuse any further job."""
        with self._lock:
            if self._is_closed:
                return
            self._is_closed = True
        for server in self._servers.values():
            server.close()

    def _ask(self, worker: _Worker, request: tuple[object, ...]) -> FitsheetError | None:
        self._busy_pids.add(worker.pid)
        try:
            worker.connection.send(request)
            return worker.connection.recv()
        finally:
            self._busy_pids.discard(worker.pid)
