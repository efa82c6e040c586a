"""fitsheet watch: pages at once from the runner, and a real build when the typing pauses."""

import os
import signal
import subprocess
import tempfile
import threading
import time
import webbrowser
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import Any

import watchfiles

from fitsheet.cli.build import enter, explain_failure, subcommand
from fitsheet.cli.preview import Preview
from fitsheet.config.loading import CONFIG, load_project, require_config
from fitsheet.document.tree import Document
from fitsheet.errors import FitsheetError
from fitsheet.pipeline.hashes import stamp
from fitsheet.pipeline.plan import Plan
from fitsheet.pipeline.runner import Runner
from fitsheet.pipeline.steps.saved import theme
from fitsheet.pipeline.workers import Workers
from fitsheet.publish import manifest
from fitsheet.publish.index import about, index_page
from fitsheet.resources import has_own_rules

PAUSE, MOST_SECONDS_TO_FINISH = 1.5, 30
_OUTPUTS = ("results", "reports", "archive")


def run(options: Namespace) -> None:
    enter(options.project)
    require_config(Path())
    with (
        suppress(KeyboardInterrupt),
        tempfile.TemporaryDirectory(prefix="fitsheet-") as folder,
        closing(Workers()) as workers,
        closing(Preview(options.port)) as preview,
    ):
        workers.warm(["data.load", "models.fit", "figures.draw", "documents.compose"])
        watcher = _Watcher(Runner(workers, Path(folder)), preview)
        threading.Thread(target=watcher.listen, daemon=True).start()
        watcher.refresh()
        print(f"Watching {options.project}. The pages are at {preview.address} (Ctrl-C stops).")
        if not options.no_browser:
            threading.Thread(target=webbrowser.open, args=(preview.address,), daemon=True).start()
        try:
            watcher.keep_building()
        except KeyboardInterrupt:
            watcher.finish()


class _Watcher:
    def __init__(self, runner: Runner, preview: Preview) -> None:
        self.runner, self.preview = runner, preview
        self.saved = threading.Event()
        # Whether the author's rules may have work to do, and whether a save has made running work useless.
        self.rules_are_due, self.is_superseded = True, False
        # What the listener cannot see: files that are links to elsewhere, and what another build publishes.
        self.stamps: dict[Path, object] = {}

    def listen(self) -> None:
        usual = watchfiles.DefaultFilter()

        def is_input(change: watchfiles.Change, path: str) -> bool:
            parts = Path(os.path.relpath(path)).parts
            is_hidden = any(part.startswith(".") for part in parts)
            return bool(parts) and parts[0] not in _OUTPUTS and not is_hidden and usual(change, path)

        changing = watchfiles.watch(
            ".", watch_filter=is_input, debounce=200, step=15, rust_timeout=400, yield_on_timeout=True
        )
        for changes in changing:
            paths = {Path(os.path.relpath(path)) for _, path in changes}
            for path, known in list(self.stamps.items()):
                if (now := stamp(path)) != known:
                    self.stamps[path] = now
                    paths.add(path)
            if paths:
                self.rules_are_due |= any(path.parts[0] not in ("templates", "reports") for path in paths)
                self.is_superseded |= any(path == CONFIG or path.parts[0] == "templates" for path in paths)
                self.saved.set()
                self.preview.show(is_behind=True)

    def keep_building(self) -> None:
        while True:
            if not self.saved.wait(PAUSE):
                if not (self.preview.state.error or self.preview.state.is_published):
                    self._snakemake(*self._only())
                self.saved.wait()
            self.saved.clear()
            self.refresh()

    def finish(self) -> None:
        """The last save should reach reports/, however soon after it the author stops."""
        self.saved.wait(0.3)
        state = self.preview.state
        if not state.is_busy and (
            self.saved.is_set() or state.is_behind or not (state.error or state.is_published)
        ):
            with suppress(OSError):  # Whatever read the terminal may have gone first.
                print("Bringing reports/ up to date. Press Ctrl-C again to skip that.")
            with suppress(subprocess.TimeoutExpired):
                command = subcommand(*self._only())
                subprocess.run(command, stdout=subprocess.DEVNULL, timeout=MOST_SECONDS_TO_FINISH)

    def refresh(self) -> None:
        self.is_superseded = False
        if self.rules_are_due and has_own_rules(Path()):
            self.rules_are_due = False
            self.preview.show(is_busy=True)
            if not self._snakemake("--", "ingredients"):
                self.rules_are_due = True
                return
        with ThreadPoolExecutor(1) as thread:
            news, started = thread.submit(self._news), time.monotonic()
            try:
                while wait([news], timeout=0.2).not_done:
                    self.preview.show(is_busy=time.monotonic() > started + 0.7)
                    # A save ends a template that has run away.
                    if self.is_superseded:
                        self.runner.workers.interrupt()
            except KeyboardInterrupt:
                self.runner.workers.close()
                raise
        try:
            self.preview.show(**news.result(), error=None, is_busy=False, is_behind=self.saved.is_set())
        except (FitsheetError, OSError) as error:
            if not self.is_superseded:
                self._fail(str(error))

    def _fail(self, message: str) -> None:
        print(f"error: {message}")
        self.preview.show(error=message, is_busy=False, is_behind=False)

    def _news(self) -> dict[str, Any]:
        plan, found = Plan(load_project(Path())), self.runner.found
        linked = [path for path in map(Path, plan.files) if path.resolve() != path.absolute()]
        self.stamps = {path: stamp(path) for path in (*linked, manifest.REPORTS / manifest.MANIFEST)}
        record, planned = manifest.read_manifest(), plan.graph.outputs
        current = plan.current(record)
        pages = {path: each for path, each in planned.items() if each.format == "html"} | plan.samples()
        self.runner.run(plan, [output.job for output in pages.values()])
        trees = {path: found[each.job.inputs["tree"]].read_bytes() for path, each in pages.items()}
        published = {path: entry for path, entry in record["outputs"].items() if path in planned}
        logs = {
            path: {"warnings": found[each.job.log].read_text("utf-8").splitlines()}
            for path, each in pages.items()
        }

        @cache
        def index(folder: str) -> str:
            listed = published | {path: about(Document.read(tree)) for path, tree in trees.items()}
            return index_page(folder, listed, theme(plan.documents.pages["html"]))

        return {
            "pages": {path: found[output.source].read_text("utf-8") for path, output in pages.items()},
            "index": index,
            "planned": planned.keys(),
            "watched": [path for path in planned if plan.is_quick(path)],
            "current": current,
            "warnings": [
                *manifest.warnings({path: published[path] for path in current} | logs),
                *plan.notices,
            ],
        }

    def _only(self) -> list[str]:
        state = self.preview.state
        paths = state.watched if len(state.watched) < len(state.planned) else ()
        return [argument for path in paths for argument in ("--only", path)]

    def _snakemake(self, *arguments: str) -> bool:
        """Run a build, unless a save makes it useless. Any build may be killed."""
        with tempfile.TemporaryFile("w+") as errors:
            build = subprocess.Popen(subcommand(*arguments), stderr=errors, start_new_session=True)
            try:
                while build.poll() is None and not self.is_superseded:
                    with suppress(subprocess.TimeoutExpired):
                        build.wait(0.01)
            finally:
                if build.poll() is None:
                    os.killpg(build.pid, signal.SIGKILL)
                    build.wait()
            errors.seek(0)
            if build.returncode > 0:
                self._fail(explain_failure(errors.read()))
        return not build.returncode
