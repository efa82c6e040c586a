"""fitsheet watch"""

import os
import threading
import webbrowser
from argparse import Namespace
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import watchfiles

from fitsheet.cli.build import enter
from fitsheet.cli.preview import Preview
from fitsheet.config.loading import require_config
from fitsheet.errors import FitsheetError
from fitsheet.jobs import Job
from fitsheet.plan.project import Request
from fitsheet.run.build import Build, project_lock
from fitsheet.run.direct import run_jobs
from fitsheet.run.summary import describe
from fitsheet.run.workers import Workers

# PDFs wait for a pause in the typing, so that they never slow the pages.
PAUSE = 1.5
_OUTPUTS = ("results", "reports")


def run(options: Namespace) -> None:
    enter(options.project)
    require_config(Path())
    with (
        closing(Workers()) as workers,
        closing(Preview(options.port)) as preview,
        suppress(KeyboardInterrupt),
    ):
        workers.warm(["load", "fit", "diagnose", "figure", "compose", "html", "pdf"])
        watcher = _Watcher(workers, preview, options.project)
        threading.Thread(target=watcher.listen, daemon=True).start()
        watcher.rebuild(["html"])
        print(f"Watching {options.project}. The pages are at {preview.address} (Ctrl-C stops).")
        if not options.no_browser:
            threading.Thread(target=webbrowser.open, args=(preview.address,), daemon=True).start()
        watcher.keep_building()


class _Superseded(Exception):
    pass


class _Watcher:
    def __init__(self, workers: Workers, preview: Preview, root: Path) -> None:
        self.workers, self.preview, self.root = workers, preview, root
        self.saved = threading.Event()

    def listen(self) -> None:
        usual = watchfiles.DefaultFilter()

        def is_input(change: watchfiles.Change, path: str) -> bool:
            parts = Path(os.path.relpath(path)).parts
            return (
                bool(parts)
                and parts[0] not in _OUTPUTS
                and not any(part.startswith(".") for part in parts)
                and usual(change, path)
            )

        for _ in watchfiles.watch(".", watch_filter=is_input, debounce=200, step=15):
            self.saved.set()

    def keep_building(self) -> None:
        while True:
            if not self.saved.wait(PAUSE):
                if not self.preview.error:
                    self.rebuild(["html", "pdf"])
                self.saved.wait()
            self.saved.clear()
            self.rebuild(["html"])

    def rebuild(self, formats: list[str]) -> None:
        try:
            with project_lock():
                build = Build(Request(formats=formats), self.workers)
                if not build.is_published:
                    self._build(build, is_urgent="pdf" not in formats)
            self.preview.show(None)
        except _Superseded:
            pass
        except (FitsheetError, OSError) as error:
            print(f"error: {error}")
            self.preview.show(str(error))

    def _build(self, build: Build, is_urgent: bool) -> None:
        def perform(job: Job) -> None:
            """Leave a PDF to finish unwatched if a save makes it obsolete."""
            failures: list[FitsheetError] = []

            def work() -> None:
                try:
                    self.workers.run(job)
                except FitsheetError as error:
                    failures.append(error)

            (thread := threading.Thread(target=work, daemon=True)).start()
            while thread.is_alive():
                thread.join(0.01)
                if self.saved.is_set() and not is_urgent:
                    raise _Superseded
            if failures:
                raise failures[0]

        cores = os.cpu_count() or 1
        run_jobs(
            build.plan.graph,
            build.plan.targets(build.outputs),
            perform,
            cores if is_urgent else max(1, cores - 1),
        )
        outcome = self.workers.run(build.plan.publication(build.outputs, strict=False))
        self.preview.show(None, changed=is_urgent)
        print(describe(replace(outcome, out_of_date=0), build.notices, self.root))
