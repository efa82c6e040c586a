"""fitsheet watch: pages at once from the runner, and a real build when the typing pauses."""

import os
import signal
import subprocess
import tempfile
import threading
import webbrowser
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from pathlib import Path

import watchfiles

from fitsheet.cli.build import enter, explain_failure, subcommand
from fitsheet.cli.preview import Preview
from fitsheet.config.loading import CONFIG, load_project, require_config
from fitsheet.document.tree import Document, plain
from fitsheet.errors import FitsheetError
from fitsheet.pipeline.plan import Plan
from fitsheet.pipeline.runner import Runner
from fitsheet.pipeline.steps.saved import theme
from fitsheet.pipeline.workers import Workers
from fitsheet.publish import manifest
from fitsheet.publish.index import index_page
from fitsheet.resources import has_own_rules

PAUSE = 1.5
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
        watcher.keep_building()


class _Watcher:
    def __init__(self, runner: Runner, preview: Preview) -> None:
        self.runner, self.preview = runner, preview
        self.saved = threading.Event()
        # Whether the author's rules may have work to do, and whether a save has made running work useless.
        self.rules_are_due, self.is_superseded = True, False

    def listen(self) -> None:
        usual = watchfiles.DefaultFilter()

        def is_input(change: watchfiles.Change, path: str) -> bool:
            parts = Path(os.path.relpath(path)).parts
            is_hidden = any(part.startswith(".") for part in parts)
            return bool(parts) and parts[0] not in _OUTPUTS and not is_hidden and usual(change, path)

        for changes in watchfiles.watch(".", watch_filter=is_input, debounce=200, step=15):
            paths = {Path(os.path.relpath(path)) for _, path in changes}
            self.rules_are_due |= any(path.parts[0] != "templates" for path in paths)
            self.is_superseded |= any(path == CONFIG or path.parts[0] == "templates" for path in paths)
            self.saved.set()

    def keep_building(self) -> None:
        while True:
            if not self.saved.wait(PAUSE):
                if not self.preview.error and self._snakemake():
                    self._preview()
                self.saved.wait()
            self.saved.clear()
            self.refresh()

    def refresh(self) -> None:
        self.is_superseded = False
        if self.rules_are_due and has_own_rules(Path()):
            self.rules_are_due = False
            if not self._snakemake("--", "ingredients"):
                self.rules_are_due = True
                return
        self._preview()

    def _preview(self) -> None:
        with ThreadPoolExecutor(1) as thread:
            pages = thread.submit(self._pages)
            try:
                while wait([pages], timeout=0.2).not_done:
                    # A save ends a template that has run away.
                    if self.is_superseded:
                        self.runner.workers.interrupt()
            except KeyboardInterrupt:
                self.runner.workers.close()
                raise
        try:
            self.preview.show(None, pages.result())
        except (FitsheetError, OSError) as error:
            if not self.is_superseded:
                print(f"error: {error}")
                self.preview.show(str(error))

    def _pages(self) -> dict[str, str]:
        plan, found = Plan(load_project(Path())), self.runner.found
        outputs = {path: output for path, output in plan.graph.outputs.items() if output.format == "html"}
        self.runner.run(plan, [output.job for output in outputs.values()])
        self.preview.index = lambda folder: index_page(folder, listed(), theme(plan.documents.pages["html"]))

        def listed() -> manifest.Entries:
            titles = {
                path: {"title": plain(Document.load(found[each.job.inputs["tree"]]).title)}
                for path, each in outputs.items()
            }
            published = manifest.read_manifest()["outputs"].items()
            return {path: entry for path, entry in published if path in plan.graph.outputs} | titles

        return {path: found[output.source].read_text("utf-8") for path, output in outputs.items()}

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
                print(f"error: {(message := explain_failure(errors.read()))}")
                self.preview.show(message)
        return not build.returncode
