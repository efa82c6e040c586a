"""Snakemake's count of finished jobs: a bar on a terminal, and a line at each quarter in a log."""

import logging
from typing import Any, TextIO


class Progress(logging.Handler):
    def __init__(self, stream: TextIO, shown: bool) -> None:
        super().__init__()
        self.stream, self.shown = stream, shown
        self.bar: Any = None

    def emit(self, record: logging.LogRecord) -> None:
        done, total = getattr(record, "done", 0), getattr(record, "total", 0)
        if not (self.shown and 0 < done < total):
            return
        if self.stream.isatty():
            self.bar = self.bar or self._start_bar()
            self.bar.update(0, completed=done, total=total)
        elif 4 * done // total > 4 * (done - 1) // total:
            print(f"  {done} of {total} jobs done", file=self.stream, flush=True)

    def _start_bar(self) -> Any:
        from rich import progress
        from rich.console import Console

        columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
        bar = progress.Progress(
            *columns, console=Console(file=self.stream), transient=True, redirect_stderr=False
        )
        bar.add_task("")
        bar.start()
        return bar

    def close(self) -> None:
        self.shown = False
        if self.bar:
            self.bar.stop()
