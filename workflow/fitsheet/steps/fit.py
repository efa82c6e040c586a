"""Fit one model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fitsheet.config.schema import Analysis
from fitsheet.data.design import Design
from fitsheet.data.frame import ModelFrame, columns_needed, select
from fitsheet.data.table import Table
from fitsheet.jobs import Job
from fitsheet.results.fit import Solution
from fitsheet.stats.least_squares import Fit
from fitsheet.stats.summary import summarise
from fitsheet.steps import stored

# The last fit that this worker held, which the next step usually wants.
_latest: dict[Path, Fit] = {}


def run(job: Job) -> None:
    fit = _latest[job.folder.resolve()] = Fit(Design(model_frame(job.inputs["table"], job.settings)))
    stored.save(job, fit.solution, summarise(fit, Analysis(**job.settings["analysis"])))


def model_frame(table: Path, settings: Mapping[str, Any]) -> ModelFrame:
    _latest.clear()
    analysis = Analysis(**settings["analysis"])
    return select(Table.load(table, columns_needed(analysis)), analysis, settings["levels"])


def restore(job: Job, settings: Mapping[str, Any], keep: bool = True) -> Fit:
    """The fit among a job's inputs, from its saved solution."""
    folder = job.inputs["fit"].resolve()
    if folder not in _latest:
        _latest[folder] = Fit(
            Design(model_frame(job.inputs["table"], settings)), stored.read(folder, Solution)
        )
    return _latest[folder] if keep else _latest.pop(folder)
