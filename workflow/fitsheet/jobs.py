"""A unit of cached work.

A job's folder is named after a hash of everything that decides its contents: its settings, the code and
libraries that it runs, and the hashes of the jobs that it reads. So a result that exists is current,
whatever any timestamp says, and no rebuild touches the result that it replaces. The marker file is written
last; without it the folder counts as empty.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

RESULTS = Path("results")
REPORTS = Path("reports")
MODEL_FIGURES = (
    "scatter",
    "smoother",
    "bands",
    "original",
    "residuals",
    "diagnostics",
    "influence",
    "coefficients",
)


@dataclass(frozen=True)
class Job:
    rule: str
    name: str
    digest: str
    settings: Mapping[str, Any] = field(repr=False)
    # The folders of the jobs that it reads, by role.
    inputs: Mapping[str, Path] = field(repr=False)
    # What it was given beyond its hash: where in the config it comes from, and jobs that it may run itself.
    place: str | None = None
    figures: Mapping[str, "Job"] = field(default_factory=dict, repr=False)
    first: "Job | None" = field(default=None, repr=False)
    # A subject's figures share a folder and differ in this.
    part: str = "job"

    @property
    def folder(self) -> Path:
        return RESULTS / self.rule / f"{self.name}.{self.digest}"

    @property
    def marker(self) -> Path:
        return self.folder / f"{self.part}.done"

    @property
    def key(self) -> str:
        """Names the job across builds."""
        key = f"{self.rule} {self.name}"
        return key if self.part == "job" else f"{key} {self.part}"


@dataclass(frozen=True)
class Outcome:
    """What publishing did to reports/."""

    written: list[str]
    removed: list[str]
    warnings: list[str]
    # Answers and verdicts that differ from the last build: label, old value, new value.
    changes: list[tuple[str, str, str]]
    out_of_date: int
