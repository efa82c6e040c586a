"""fitsheet watch: show each save at once, then check it as a build would, and publish when typing pauses."""

import math
import os
import signal
import subprocess
import tempfile
import threading
import time
import webbrowser
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import watchfiles

from fitsheet.cli.child_build import build_command, explain_failure
from fitsheet.cli.live_site import build_site
from fitsheet.cli.preview import Preview, Site
from fitsheet.cli.project import enter, load_plan
from fitsheet.cli.rehearsal import OUTPUT_FOLDERS, Rehearsal
from fitsheet.config.loading import CONFIG, require_config
from fitsheet.errors import FitsheetError, explained
from fitsheet.pipeline.hashes import Stamp, stamp
from fitsheet.pipeline.planning.links import links_in_templates
from fitsheet.pipeline.runner import Runner
from fitsheet.pipeline.workers import STEPS_TO_HTML, Workers
from fitsheet.publish import manifest
from fitsheet.resources import has_own_rules

# In seconds.
PAUSE_BEFORE_BUILDING = 1.5
# Checks that take longer, as those of a large bank do, let the PDFs be built first.
TIME_FOR_CHECKS_BEFORE_BUILDING = 4
TIME_BEFORE_LOOKING_BUSY = 0.7
TIME_FOR_LAST_SAVE_TO_ARRIVE = 0.3
TIME_FOR_LAST_BUILD = 30
REFRESH_POLL_INTERVAL = 0.2
CHECK_POLL_INTERVAL = 0.01
BUILD_POLL_INTERVAL = 0.01

# In milliseconds. Changes are gathered into a batch until there is a gap, or the batch is at its longest.
GAP_THAT_ENDS_BATCH = 15
LONGEST_BATCH = 200
FILE_POLL_INTERVAL = 400

_PRIVATE_INDEX = "private/index.html"
# This leaves out editors' swap files and the like.
_is_worth_watching = watchfiles.DefaultFilter()


def run(options: Namespace) -> None:
    """Serve the project's pages and keep them up to date, until Ctrl-C."""
    enter(options.project)
    require_config(Path())
    with (
        suppress(KeyboardInterrupt),
        tempfile.TemporaryDirectory(prefix="fitsheet-") as folder,
        tempfile.TemporaryDirectory(prefix="fitsheet-") as stage,
        closing(Workers()) as workers,
        closing(Rehearsal(Runner(workers, Path(folder)), Path(stage))) as rehearsal,
        closing(Preview(options.port)) as preview,
    ):
        workers.warm(STEPS_TO_HTML)
        watcher = _Watcher(rehearsal, preview)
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
    """`listen` runs in a thread of its own and notes saves, which the main thread acts on."""

    def __init__(self, rehearsal: Rehearsal, preview: Preview) -> None:
        self.rehearsal = rehearsal
        self.runner = rehearsal.runner
        self.preview = preview
        self.saved = threading.Event()
        # Whether the user's own rules may have work to do.
        self.rules_are_due = True
        # Whether a save has made the work that is running useless.
        self.is_superseded = False
        # Files that send no event: links to elsewhere, and the manifest, which another build may write.
        self.polled: dict[Path, Stamp | None] = {}

    def listen(self) -> None:
        """Note every change to the project's inputs, for ever."""
        batches = watchfiles.watch(
            ".",
            watch_filter=_is_input,
            debounce=LONGEST_BATCH,
            step=GAP_THAT_ENDS_BATCH,
            rust_timeout=FILE_POLL_INTERVAL,
            yield_on_timeout=True,
        )
        for batch in batches:
            paths = {Path(os.path.relpath(path)) for _, path in batch} | self._poll()
            if not paths:
                continue
            if any(path.parts[0] not in ("templates", "reports") for path in paths):
                self.rules_are_due = True
            if any(path == CONFIG or path.parts[0] == "templates" for path in paths):
                self.is_superseded = True
            self.saved.set()
            self.preview.show(is_behind=True)

    def keep_building(self) -> None:
        """Refresh and check the preview after each save, and publish to reports/ after each pause."""
        while True:
            if self._has_unpublished_pages():
                shown_at = time.monotonic()
                self._check(deadline=shown_at + TIME_FOR_CHECKS_BEFORE_BUILDING)
                rest_of_pause = max(0, shown_at + PAUSE_BEFORE_BUILDING - time.monotonic())
                has_paused = not self.saved.wait(rest_of_pause)
                if has_paused:
                    self._build(*self._only_watched())
            self._check()
            self.saved.wait()
            self.saved.clear()
            self.refresh()

    def finish(self) -> None:
        """Publish the last save, however soon after it the user stopped watching."""
        self.saved.wait(TIME_FOR_LAST_SAVE_TO_ARRIVE)
        state = self.preview.state
        if state.is_busy:
            return
        if self.saved.is_set() or state.is_behind or self._has_unpublished_pages():
            with suppress(OSError):  # Whatever read the terminal may have gone first.
                print("Bringing reports/ up to date. Press Ctrl-C again to skip that.")
            with suppress(subprocess.TimeoutExpired):
                command = build_command(*self._only_watched())
                subprocess.run(command, stdout=subprocess.DEVNULL, timeout=TIME_FOR_LAST_BUILD)

    def refresh(self) -> None:
        """Rebuild the pages, and show them or else the error that stopped them."""
        self.is_superseded = False
        if not self._run_user_rules():
            return
        with ThreadPoolExecutor(max_workers=1) as thread:
            building = thread.submit(self._build_site)
            self._wait_for(building)
        try:
            site = building.result()
        except (FitsheetError, OSError) as error:
            if not self.is_superseded:
                self._show_error(_message(error))
        else:
            is_behind = self.saved.is_set()
            self.preview.show(site=site, error=None, is_busy=False, is_behind=is_behind, is_checking=True)

    def _check(self, deadline: float = math.inf) -> None:
        """Show the errors that a build would give beyond the pages, unless a save or the deadline comes."""

        def must_give_way() -> bool:
            return self.saved.is_set() or time.monotonic() > deadline

        if not self.preview.state.is_checking or must_give_way():
            return
        with ThreadPoolExecutor(max_workers=1) as thread:
            checking = thread.submit(self._build_errors)
            with self._closing_workers_on_ctrl_c():
                while wait([checking], timeout=CHECK_POLL_INTERVAL).not_done:
                    if must_give_way():
                        self.rehearsal.interrupt()
        if must_give_way():
            return
        errors = checking.result()
        for error in errors:
            self._print_if_new(error)
        self.preview.show(build_errors=errors, is_checking=False)

    def _build_errors(self) -> list[str]:
        try:
            plan = load_plan()  # anew, since the preview's own has the jobs of the sample pages too
        except (FitsheetError, OSError) as error:
            return [_message(error)]
        return self.rehearsal.errors(plan, self.preview.state.site.watched)

    def _poll(self) -> set[Path]:
        """The polled files that have changed since they were last looked at."""
        changed = set()
        for path, last_stamp in list(self.polled.items()):
            current_stamp = stamp(path)
            if current_stamp != last_stamp:
                self.polled[path] = current_stamp
                changed.add(path)
        return changed

    def _has_unpublished_pages(self) -> bool:
        state = self.preview.state
        return not state.error and not state.site.is_published

    def _run_user_rules(self) -> bool:
        """Make the files that the user's rules supply, if that is due. Return whether they are ready."""
        if not (self.rules_are_due and has_own_rules(Path())):
            return True
        self.rules_are_due = False  # first, so that a save during the build sets it again
        self.preview.show(is_busy=True)
        succeeded = self._build("--", "ingredients")
        if not succeeded:
            self.rules_are_due = True
        return succeeded

    def _build_site(self) -> Site:
        # If planning fails, nothing says which of a library's files is at fault, so any may mend it.
        self.polled = self.polled | {link: stamp(link) for link in links_in_templates(Path())}
        plan = load_plan()
        linked = [path for path in map(Path, plan.files) if path.resolve() != path.absolute()]
        self.polled = {path: stamp(path) for path in (*linked, manifest.REPORTS / manifest.MANIFEST)}
        return build_site(plan, self.runner)

    def _wait_for(self, building: Future[Site]) -> None:
        looks_busy_at = time.monotonic() + TIME_BEFORE_LOOKING_BUSY
        with self._closing_workers_on_ctrl_c():
            while wait([building], timeout=REFRESH_POLL_INTERVAL).not_done:
                self.preview.show(is_busy=time.monotonic() > looks_busy_at)
                if self.is_superseded:  # This is how a save ends a template that loops for ever.
                    self.runner.workers.interrupt()

    @contextmanager
    def _closing_workers_on_ctrl_c(self) -> Iterator[None]:
        """Otherwise the thread that waits for them would keep the command from ending."""
        try:
            yield
        except KeyboardInterrupt:
            self.runner.workers.close()
            self.rehearsal.close()
            raise

    def _show_error(self, message: str) -> None:
        self._print_if_new(message)
        self.preview.show(error=message, build_errors=(), is_busy=False, is_behind=False, is_checking=False)

    def _print_if_new(self, error: str) -> None:
        if error not in self.preview.state.build_errors:
            print(f"error: {error}")

    def _only_watched(self) -> list[str]:
        """The options that limit a build to the files that watching publishes."""
        site = self.preview.state.site
        if set(site.watched) == set(site.planned) - set(site.optional):
            return []
        # A partial build removes a page that has left the config only if it is asked for.
        last_outputs = manifest.read_manifest()["outputs"]
        published = last_outputs.keys() - site.planned - set(manifest.LISTS)
        obsolete = sorted(path for path in published if not manifest.is_in_class_folder(path))
        paths = [*site.watched, *obsolete]
        if not paths and _PRIVATE_INDEX in last_outputs:
            paths = [_PRIVATE_INDEX]  # It has to say which of a class's files are out of date.
        return [argument for path in paths for argument in ("--only", path)]

    def _build(self, *arguments: str) -> bool:
        """Run a real build, and return whether it succeeded. A save that supersedes it kills it."""
        with tempfile.TemporaryFile("w+") as errors:
            build = subprocess.Popen(build_command(*arguments), stderr=errors, start_new_session=True)
            try:
                while build.poll() is None and not self.is_superseded:
                    with suppress(subprocess.TimeoutExpired):
                        build.wait(BUILD_POLL_INTERVAL)
            finally:
                if build.poll() is None:
                    os.killpg(build.pid, signal.SIGKILL)
                    build.wait()
            if build.returncode > 0:  # It is negative for a build that was killed.
                errors.seek(0)
                self._show_error(explain_failure(errors.read()))
        return build.returncode == 0


def _message(error: FitsheetError | OSError) -> str:
    return str(explained(error) if isinstance(error, OSError) else error)


def _is_input(change: watchfiles.Change, path: str) -> bool:
    parts = Path(os.path.relpath(path)).parts
    if not parts or parts[0] in OUTPUT_FOLDERS:
        return False
    is_hidden = any(part.startswith(".") for part in parts)
    return not is_hidden and _is_worth_watching(change, path)
