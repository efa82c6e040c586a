"""The inside of a server and of the workers that it forks. They stop when fitsheet does, however it ends."""

import gc
import os
import shutil
import signal
import socket
import sys
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection

from fitsheet.errors import FitsheetError
from fitsheet.pipeline import steps


def serve(scratch: str, *wanted: str) -> None:
    gc.disable()
    for step in wanted:
        with suppress(Exception):  # the job that needs it reports the failure
            steps.prepare(step)
    # Page layout makes millions of short-lived objects, and collecting often costs a fifth of its time.
    gc.freeze()
    gc.set_threshold(200_000, 5, 5)
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    requests = socket.socket(fileno=sys.stdin.fileno())
    with suppress(OSError):
        while handles := socket.recv_fds(requests, 1, 1)[1]:
            if not os.fork():
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                _work(Connection(handles[0]))
            os.close(handles[0])
    shutil.rmtree(scratch, ignore_errors=True)
    os.killpg(0, signal.SIGKILL)


def _work(connection: Connection) -> None:
    try:
        connection.send(os.getpid())
        while True:
            request = connection.recv()
            try:
                steps.run(*request)
                connection.send(None)
            except FitsheetError as error:
                connection.send(error)
            except Exception:
                problem = f"The step {request[0]} hit a bug in fitsheet. Please report this:"
                connection.send(FitsheetError(f"{problem}\n{traceback.format_exc()}"))
    finally:
        os._exit(0)


if __name__ == "__main__":
    serve(*sys.argv[1:])
