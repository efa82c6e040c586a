"""What outlives the Snakefile: the project's lock, the workers, and how the user is told of the build."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import ClassVar

from filelock import FileLock, Timeout

from fitsheet.config.loading import Project, load_project, require_config
from fitsheet.config.yaml_text import YamlText
from fitsheet.errors import FitsheetError, InputError, suggestion
from fitsheet.pipeline import receipts
from fitsheet.pipeline.job import Job
from fitsheet.pipeline.plan import FORMATS, Plan, Request
from fitsheet.pipeline.workers import Workers
from fitsheet.publish.summary import Outcome, describe

LOCK = Path(".snakemake/fitsheet.lock")


class Session:
    # Set by `fitsheet build`, which runs Snakemake in its own process.
    current: ClassVar["Session | None"] = None

    def __init__(self) -> None:
        self.workers, self.output, self.stream = Workers(), sys.stdout, sys.stderr
        self.notices: list[str] = []
        self.failure: FitsheetError | None = None
        self._lock = FileLock(LOCK.resolve(), thread_local=False)

    def lock(self) -> None:
        """The operating system releases the lock when its holder dies, so it is never stale."""
        require_config(Path())
        LOCK.parent.mkdir(exist_ok=True)
        try:
            self._lock.acquire(timeout=0)
        except Timeout:
            print("Waiting for another build of this project to finish.", file=self.stream, flush=True)
            self._lock.acquire()

    def close(self) -> None:
        self.workers.close()
        self._lock.release(force=True)

    def warm(self, plan: Plan, targets: Iterable[Job]) -> None:
        jobs = plan.graph.closure(targets)
        self.workers.warm(job.step for job in receipts.stale(Path(), jobs))

    def on_start(self, reason: str) -> None:
        """Snakemake gives its own reasons."""

    def on_published(self, outcome: Outcome) -> None:
        print(describe(outcome, self.notices, Path()), file=self.stream)

    def report(self, error: FitsheetError) -> None:
        self.failure = error
        print(f"error: {error}", file=self.stream)


def read_request(configfiles: Sequence[Path], pairs: Sequence[str]) -> tuple[Project, Request]:
    """Snakemake's --configfile and --config, read again so that their values stay as typed."""
    layers = [YamlText(path.read_bytes(), path.name) for path in configfiles]
    layers += (YamlText.of_pair(pair) for pair in pairs)
    asked = {
        key: layer.value.pop(key)
        for layer in layers
        for key in ("only", "format", "strict")
        if key in layer.value
    }

    def listed(key: str) -> list[str]:
        value = asked.get(key) or []
        return [str(each).strip() for each in (value.split(",") if isinstance(value, str) else value)]

    formats = [name.lower() for name in listed("format")]
    for name in set(formats) - {*FORMATS, "json"}:
        raise InputError(f"'{name}' is not a format. {suggestion(name, FORMATS)}")
    strict = str(asked.get("strict", "")).lower() not in ("", "0", "false", "no")
    return load_project(Path(), layers), Request(listed("only"), formats or FORMATS, strict)
