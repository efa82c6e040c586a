"""Timing and memory of whole processes."""

import statistics
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import psutil


@dataclass
class Side:
    """A command, and what to do untimed before each run of it."""

    command: list
    prepare: Callable[[], object] = lambda: None
    options: dict = field(default_factory=dict)

    def start(self):
        return subprocess.Popen(
            list(map(str, self.command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **self.options
        )

    def seconds(self):
        self.prepare()
        began = time.perf_counter()
        if self.start().wait():
            raise SystemExit(f"failed: {self.command}")
        return time.perf_counter() - began

    def seconds_and_megabytes(self, pause=0.02):
        """The peak is over all its processes, counting shared pages once. Frequent sampling slows the run."""
        self.prepare()
        began, process, peak = time.perf_counter(), self.start(), 0
        while True:
            with suppress(psutil.Error):
                root = psutil.Process(process.pid)
                peak = max(peak, sum(each.memory_full_info().pss for each in (root, *root.children(True))))
            with suppress(subprocess.TimeoutExpired):
                if process.wait(pause):
                    raise SystemExit(f"failed: {self.command}")
                return time.perf_counter() - began, peak / 1e6


def alternate(first, second, rounds):
    """Each side's median time, and the median of the second's time over the first's."""
    times = [(first(), second()) for _ in range(rounds)]
    return *map(statistics.median, zip(*times, strict=True)), statistics.median(b / a for a, b in times)
