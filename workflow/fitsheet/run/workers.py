"""A pool of warm worker processes.

One server process imports the libraries while Snakemake starts, and each worker is a fork of it. Unlike the
standard pools, this one reuses the warmest worker first and outlives the death of any of them.
"""

import atexit
import multiprocessing
import os
import shutil
import tempfile
import threading
from collections.abc import Iterable
from contextlib import suppress
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from fitsheet.errors import FitsheetError
from fitsheet.jobs import Job

_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def _stop_fork_server() -> None:
    """It stops with its parent, but only once it has finished importing."""
    import psutil

    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if "multiprocessing.forkserver" in " ".join(child.cmdline()):
                child.kill()


class Workers:
    def __init__(self) -> None:
        self._context = multiprocessing.get_context("forkserver")
        self._idle: list[tuple[BaseProcess, Connection]] = []
        self._all: list[BaseProcess] = []
        self._lock = threading.RLock()
        self._scratch: str | None = None
        self._closed = False

    def warm(self, rules: Iterable[str]) -> None:
        """Start importing what these rules need."""
        with self._lock:
            if self._scratch:
                return
            self._scratch = tempfile.mkdtemp(prefix="fitsheet-")
            atexit.register(self.close)
            # Sums come out the same whatever the core count, and figures see no settings or fonts of the
            # machine's.
            os.environ.update(
                dict.fromkeys(_ONE_THREAD, "1"), MPLCONFIGDIR=self._scratch, MPL_IGNORE_SYSTEM_FONTS="1"
            )
            os.environ["FITSHEET_PRELOAD"] = " ".join(dict.fromkeys(rules))
            self._context.set_forkserver_preload(["fitsheet.run.preload"])
            forkserver.ensure_running()

    def run(self, job: Job) -> Any:
        process, connection = self._take(job)
        try:
            connection.send(job)
            result = connection.recv()
        except (EOFError, OSError):
            process.join()
            problem = (
                f"The worker running '{job.key}' died (exit status {process.exitcode}), "
                "perhaps for lack of memory."
            )
            raise FitsheetError(f"{problem} Nothing was lost; build again.") from None
        self._idle.append((process, connection))
        if isinstance(result, FitsheetError):
            raise result
        return result

    def _take(self, job: Job) -> tuple[BaseProcess, Connection]:
        from fitsheet.run.worker import serve

        with self._lock:
            if self._closed:
                raise FitsheetError("The build was stopped.")
            while self._idle:
                if (worker := self._idle.pop())[0].is_alive():
                    return worker
            self.warm([job.rule])
            ours, theirs = self._context.Pipe()
            process = self._context.Process(target=serve, args=(theirs, self._scratch), daemon=True)
            try:
                process.start()
            except (EOFError, OSError) as error:
                raise FitsheetError(f"A worker could not be started ({error}). Build again.") from None
            theirs.close()
            self._all.append(process)
            return process, ours

    def close(self) -> None:
        self._closed = True
        for process in self._all:
            process.kill()
        for process in self._all:
            process.join()
        if self._scratch and not self._all:
            _stop_fork_server()
        if self._scratch:
            shutil.rmtree(self._scratch, ignore_errors=True)
