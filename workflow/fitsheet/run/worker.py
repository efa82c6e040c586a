"""The inside of a worker process."""

import errno
import gc
import multiprocessing
import os
import shutil
import signal
import threading
import traceback
from multiprocessing.connection import Connection
from typing import Any

from fitsheet import steps
from fitsheet.errors import FitsheetError
from fitsheet.jobs import Job


def perform(job: Job) -> Any:
    try:
        if job.rule != "publish":
            return steps.run(job)
        from fitsheet.publishing.publish import publish

        return publish(job)
    except MemoryError:
        raise FitsheetError(
            f"There is not enough memory for the job '{job.key}'. Use fewer rows or terms."
        ) from None
    except OSError as error:
        if error.errno is None and "cannot load library" in str(error):
            from fitsheet.plan.fingerprint import NO_PANGO

            raise FitsheetError(NO_PANGO) from None
        fix = (
            "Free some space and build again."
            if error.errno in (errno.ENOSPC, errno.EDQUOT)
            else "Correct that and build again."
        )
        raise FitsheetError(f"The job '{job.key}' failed: {error}. {fix}") from None


def serve(connection: Connection, scratch: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, args=(scratch,), daemon=True).start()
    # Page layout makes millions of short-lived objects, and collecting often costs a fifth of its time.
    gc.freeze()
    gc.set_threshold(200_000, 5, 5)
    while True:
        try:
            job = connection.recv()
        except (EOFError, OSError):
            _die_with_parent(scratch)
        try:
            connection.send(perform(job))
        except FitsheetError as error:
            connection.send(error)
        except Exception:
            connection.send(
                FitsheetError(
                    f"The job '{job.key}' hit a bug in fitsheet. "
                    f"Please report this:\n{traceback.format_exc()}"
                )
            )


def _die_with_parent(scratch: str) -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)
