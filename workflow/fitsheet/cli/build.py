"""fitsheet build"""

import io
import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path

from fitsheet import manifest
from fitsheet.errors import FitsheetError, InputError
from fitsheet.jobs import REPORTS, Job
from fitsheet.plan.project import Request
from fitsheet.resources import PROFILES, SNAKEFILE
from fitsheet.run.build import Build, project_lock
from fitsheet.run.summary import describe


def enter(project: Path) -> None:
    if not project.is_dir():
        raise InputError(f"There is no folder '{project}'. Start a project with: fitsheet init {project}")
    os.chdir(project)


def run(options: Namespace) -> int:
    enter(options.project)
    with project_lock():
        build = Build.current = Build(Request(options.only, options.format, options.strict))
        if build.is_published and not options.snakemake:
            jobs = {output.job.key for output in build.outputs}
            warnings = [*manifest.warnings(manifest.read_manifest()["outputs"], jobs), *build.notices]
            print(
                f"Nothing to do: {options.project / REPORTS}/ is up to date.",
                *(f"warning: {each}" for each in warnings),
                sep="\n",
            )
            return 0
        if not build.is_published:
            print(f"Building because {build.plan.why(build.outputs)}.")
        if not options.snakemake:
            build.warm()
        status = _run_snakemake(build, options.snakemake)
    if build.outcome:
        print(describe(build.outcome, build.notices, options.project))
    return status


def _run_snakemake(build: Build, extra: list[str]) -> int:
    from snakemake.cli import main

    arguments = [
        "--snakefile",
        str(SNAKEFILE),
        "--workflow-profile",
        str(PROFILES / "default"),
        *build.as_config(),
    ]
    # The profiles that come with fitsheet can be named as they are in a checkout.
    bundled = {
        f"profiles/{path.name}": str(path)
        for path in PROFILES.iterdir()
        if not Path("profiles", path.name).exists()
    }
    extra = [bundled.get(argument.rstrip("/"), argument) for argument in extra]
    # Snakemake speaks for itself only to those who pass it options.
    log = sys.stderr if extra else io.StringIO()
    status = 0
    with _progress(build, shown=not extra), redirect_stderr(log):
        try:
            main([*extra, *arguments])
        except SystemExit as exit:
            status = int(exit.code or 0)
    if build.failure:
        raise build.failure
    if status and isinstance(log, io.StringIO):
        raise FitsheetError(f"Snakemake stopped:\n{log.getvalue()[-3000:]}")
    return status


@contextmanager
def _progress(build: Build, shown: bool) -> Iterator[None]:
    """A bar on a terminal, and a line at each quarter in a log."""
    stream, total, done = sys.stderr, len(build.pending()), 0
    if not (shown and stream.isatty()):

        def count(job: Job) -> None:
            nonlocal done
            done += 1
            if shown and 4 * done // total > 4 * (done - 1) // total:
                print(f"  {done} of {total} jobs done", file=stream, flush=True)

        build.on_done = count
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = (
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.description}", markup=False),
    )
    with Progress(
        *columns, console=Console(file=stream), transient=True, redirect_stderr=False, refresh_per_second=5
    ) as bar:
        task = bar.add_task("starting", total=total)
        build.on_done = lambda job: bar.update(task, advance=1, description=job.key)
        yield
