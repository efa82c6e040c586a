"""Open untrusted PDFs in a process of their own, whose memory and time are limited.

A few kilobytes of PDF can unpack into gigabytes, or keep a parser busy for minutes. Such a file then ends
that process and nothing else. One process serves file after file, since it takes far longer to start than a
form does to read.
"""

import atexit
import os
import pickle
import resource
import signal
import subprocess
import sys
from contextlib import suppress
from functools import cache
from typing import IO, cast

from fitsheet.marking.collecting.pdf_fields import (
    MEGABYTE,
    TOO_MUCH,
    Contents,
    UnreadablePdf,
    check_size,
    read_contents,
)

MAX_MEMORY = 800 * MEGABYTE
# A form takes a few thousandths of a second.
MAX_CPU_SECONDS = 2


def read_apart(content: bytes) -> Contents:
    """Return a PDF's fields, or raise UnreadablePdf."""
    check_size(content)
    reader = _reader(os.getpid())
    try:
        answer = reader.ask(content)
    except (EOFError, OSError, pickle.UnpicklingError):
        _reader.cache_clear()
        reader.close()
        raise UnreadablePdf(TOO_MUCH) from None
    if isinstance(answer, UnreadablePdf):
        raise answer
    return answer


class _Reader:
    def __init__(self) -> None:
        # It imports what this process would, and nothing from the working folder.
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment,
        )
        self.files = cast(IO[bytes], self.process.stdin)
        self.answers = cast(IO[bytes], self.process.stdout)
        atexit.register(self.close)
        # A failure to start is no fault of any file.
        if not self.answers.read(1):
            raise RuntimeError(f"The process that reads forms did not start. Try: python -m {__name__}")

    def ask(self, content: bytes) -> Contents | UnreadablePdf:
        pickle.dump(content, self.files)
        self.files.flush()
        return pickle.load(self.answers)

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()
        atexit.unregister(self.close)


@cache
def _reader(process_id: int) -> _Reader:
    """A fork starts a reader of its own."""
    return _Reader()


def _serve() -> None:
    with suppress(ValueError):  # The limit is lower already, or the system has none.
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    files, answers = sys.stdin.buffer, sys.stdout.buffer
    answers.write(b"\n")
    answers.flush()
    while files.peek(1):  # type: ignore[union-attr]
        content = pickle.load(files)
        # Nothing handles this timer's signal, so it ends the process even within the library.
        signal.setitimer(signal.ITIMER_PROF, MAX_CPU_SECONDS)
        try:
            pickle.dump(read_contents(content), answers)
        except UnreadablePdf as error:
            pickle.dump(error, answers)
        answers.flush()


if __name__ == "__main__":
    _serve()
