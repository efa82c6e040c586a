"""Warm worker processes.

A server imports the libraries that some steps need, and each worker is a fork of it. The steps that compute
and those that write have a server each, so that their imports run side by side.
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
from typing import TYPE_CHECKING

from fitsheet.errors import FitsheetError, InputError
from fitsheet.pipeline.fingerprint import computes

if TYPE_CHECKING:  # Servers start before the rest of the package is imported.
    from fitsheet.pipeline.job import Job

# Freed memory is kept for the next array or page, which is quicker than asking the system again.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**26)}
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class _Server:
    def __init__(self, steps: Iterable[str], root: Path) -> None:
        self.scratch = tempfile.mkdtemp(prefix="fitsheet-")
        self.requests, theirs = socket.socketpair()
        # Sums come out the same on any number of cores, and figures see nothing of the machine's set-up.
        environment = dict.fromkeys(_ONE_THREAD, "1") | dict.fromkeys(
            ("MPLCONFIGDIR", "TMPDIR"), self.scratch
        )
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "fitsheet.pipeline.worker", self.scratch, *steps],
                stdin=theirs.fileno(),
                cwd=root,
                env=_KEEP_MEMORY
                | os.environ
                | environment
                | {"MPL_IGNORE_SYSTEM_FONTS": "1", "MPLBACKEND": "agg"},
                start_new_session=True,
            )
        self.idle: list[tuple[int, Connection]] = []

    def take(self) -> tuple[int, Connection]:
        """The worker that ran last, which is the warmest, or else a new one."""
        with suppress(IndexError):
            while (worker := self.idle.pop())[1].poll():  # only one that has died has anything to say
                worker[1].close()
            return worker
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self.requests, [b"."], [theirs.fileno()])
        connection = Connection(ours.detach())
        return connection.recv(), connection

    def close(self) -> None:
        with suppress(OSError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.requests.close()
        shutil.rmtree(self.scratch, ignore_errors=True)


class Workers:
    def __init__(self, root: Path = Path()) -> None:
        self.root = root
        self._servers: dict[bool, _Server] = {}
        self._busy: set[int] = set()
        self._lock = threading.RLock()
        self._closed = False

    @classmethod
    @contextmanager
    def for_report(cls, formats: Collection[str]) -> Iterator["Workers"]:
        """In a temporary folder."""
        with (
            tempfile.TemporaryDirectory(prefix="fitsheet-") as scratch,
            closing(cls(Path(scratch))) as workers,
        ):
            writing = ["figures.draw", "documents.compose"] if set(formats) - {"json"} else []
            workers.warm(
                [
                    "data.load",
                    "models.fit",
                    "summaries.results_json",
                    *writing,
                    *["printing.pdf"] * ("pdf" in formats),
                ]
            )
            yield workers

    def warm(self, steps: Iterable[str]) -> None:
        """Start importing what these steps need."""
        steps = list(dict.fromkeys(steps))
        with self._lock:
            if self._closed:
                raise FitsheetError("The build was stopped.")
            for kind in sorted({computes(step) for step in steps} - self._servers.keys()):
                self._servers[kind] = _Server([step for step in steps if computes(step) == kind], self.root)

    def run(
        self, job: "Job", inputs: Mapping[str, str], outputs: Mapping[str, str], recipe: str, log: str
    ) -> None:
        self.warm([job.step])
        server, pid = self._servers[computes(job.step)], 0
        try:
            pid, connection = server.take()
            self._busy.add(pid)
            connection.send((job.step, dict(inputs), dict(outputs), recipe, log))
            failure = connection.recv()
        except (EOFError, OSError):
            problem = f"The worker running '{job.name}' died, perhaps for lack of memory."
            raise FitsheetError(f"{problem} Nothing was lost; build again.") from None
        finally:
            self._busy.discard(pid)
        server.idle.append((pid, connection))
        if failure:
            raise job.placed(failure) if isinstance(failure, InputError) else failure

    def interrupt(self) -> None:
        """Give up the jobs that are running, and stay ready for others."""
        for pid in list(self._busy):
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)

    def close(self) -> None:
        with self._lock:
            was_closed, self._closed = self._closed, True
        for server in () if was_closed else self._servers.values():
            server.close()
