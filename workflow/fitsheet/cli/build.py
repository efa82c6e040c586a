"""fitsheet build: Snakemake, in this process, with our own account of what it does."""

import io
import json
import logging
import os
import re
import sys
from argparse import Namespace
from contextlib import closing, redirect_stderr
from pathlib import Path

from fitsheet.cli import on_interrupt
from fitsheet.cli.progress import Progress
from fitsheet.config.loading import load_project
from fitsheet.errors import FitsheetError, InputError
from fitsheet.pipeline.plan import Plan, Request
from fitsheet.pipeline.session import Session
from fitsheet.publish import manifest
from fitsheet.publish.summary import Outcome, describe
from fitsheet.resources import PROFILES, SNAKEFILE, has_own_rules


def enter(project: Path) -> None:
    if not project.is_dir():
        raise InputError(f"There is no folder '{project}'. Start a project with: fitsheet init {project}")
    os.chdir(project)


def subcommand(*arguments: str) -> list[str]:
    """`fitsheet build` as another process, since Snakemake runs only once in each."""
    return [sys.executable, "-P", "-m", "fitsheet", "build", *arguments]


class _Narrated(Session):
    def __init__(self, options: Namespace) -> None:
        super().__init__()
        self.options, self.has_started = options, False
        # Snakemake speaks for itself only to those who pass it options.
        self.progress = Progress(self.stream, shown=not options.snakemake)

    def on_start(self, reason: str) -> None:
        self.has_started = True
        logging.getLogger("snakemake.logging").addHandler(self.progress)
        if not self.options.snakemake:
            print(f"Building because {reason}.", file=self.output)

    def on_published(self, outcome: Outcome) -> None:
        self.progress.close()
        outcome.changes = [] if self.options.hide_answers else outcome.changes
        print(describe(outcome, self.notices, self.options.project), file=self.output)

    def report(self, error: FitsheetError) -> None:
        self.failure = error


def run(options: Namespace) -> int:
    enter(options.project)
    session = Session.current = _Narrated(options)
    with closing(session), closing(session.progress):
        session.lock()
        if not options.snakemake:
            # Workers import their libraries while Snakemake imports its own.
            plan = Plan(load_project(Path()))
            session.warm(plan, [plan.publication(Request(options.only, options.format, options.strict))])
        status, log = _run_snakemake(options)
    if session.failure:
        raise session.failure
    if status and not options.snakemake:
        raise (InputError if has_own_rules(Path()) else FitsheetError)(explain_failure(log))
    if not (status or session.has_started or options.snakemake):
        warnings = [*manifest.warnings(manifest.read_manifest()["outputs"]), *session.notices]
        print(f"Nothing to do: {options.project / manifest.REPORTS}/ is up to date.")
        print("".join(f"warning: {each}\n" for each in warnings), end="")
    return status


def _run_snakemake(options: Namespace) -> tuple[int, str]:
    on_interrupt(unwind=False)
    from snakemake.cli import main

    on_interrupt(unwind=True)
    # The profiles that come with fitsheet can be named as they are in a checkout.
    bundled = {
        f"profiles/{path.name}": str(path)
        for path in PROFILES.iterdir()
        if not Path("profiles", path.name).exists()
    }
    extra = [bundled.get(argument.rstrip("/"), argument) for argument in options.snakemake]
    for argument in extra:
        path = Path(argument.rpartition("=")[2])
        if (
            path.suffix in (".yaml", ".yml", ".json")
            and path.is_file()
            and b"__use_yte__" in path.read_bytes()
        ):
            raise InputError("Snakemake would run this file as code. Remove __use_yte__.", str(path))

    # The request goes as config, to reach a cluster's nodes. Snakemake heeds only one --config.
    request = [
        f"only={json.dumps(options.only)}",
        f"format={json.dumps(options.format)}",
        f"strict={options.strict}",
    ]
    at = max((index + 1 for index, each in enumerate(extra) if each in ("--config", "-C")), default=None)
    for index, each in enumerate(extra):
        if each.startswith("--config="):
            extra[index : index + 1], at = ["--config", each.removeprefix("--config=")], index + 1
    extra = [*extra[:at], *request, *extra[at:]] if at else [*extra, "--config", *request]
    snakefile = Path("Snakefile") if Path("Snakefile").is_file() else SNAKEFILE
    # Later profiles win, and naming any sets $SNAKEMAKE_PROFILE aside.
    ours = ["--snakefile", str(snakefile), "--profile", str(PROFILES / "default")]
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    log = io.StringIO()
    with redirect_stderr(sys.stderr if options.snakemake else log):
        try:
            main([*ours, *extra])
        except SystemExit as exit:
            return int(exit.code or 0), log.getvalue()
    return 0, ""


def explain_failure(log: str) -> str:
    """Our own account of a failed build, or else Snakemake's without its progress and its stack."""
    if ours := re.search(r"(?ms)^error: (.*)", log):
        return ours[1].strip()
    start = re.search(r"(?m)^(\w*(Error|Exception)\b|Error in rule)", log)
    account = re.split(
        r"(?m)^(?:Shutting down|Exiting because|Complete log)", log[start.start() if start else -3000 :]
    )[0]
    lines = (
        line for line in account.splitlines() if not re.match(r'\s*(File "|Traceback|\[\w{3} \w{3} )', line)
    )
    return "\n".join(["Snakemake stopped:", *lines]).strip()
