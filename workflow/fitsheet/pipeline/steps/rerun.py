"""Tell how a build moved the models, by comparing their results before and after it publishes."""

from pathlib import Path

from pydantic import ValidationError

from fitsheet import files
from fitsheet.describe.reruns.comparison import compare_runs
from fitsheet.describe.reruns.folders import Found, Run, find_runs
from fitsheet.describe.reruns.snapshot import Snapshot, take_snapshot
from fitsheet.describe.reruns.terminal import terminal_lines
from fitsheet.describe.reruns.wording import counts
from fitsheet.pipeline.steps import Files
from fitsheet.publish.manifest import REPORTS
from fitsheet.publish.publication import Publication
from fitsheet.publish.summary import Outcome
from fitsheet.resources import RECORDS
from fitsheet.results.base import Result

AHEAD = RECORDS / "ahead.json"


class Ahead(Result):
    """The fits that a partial build put into documents, and that no published results.json has yet."""

    models: dict[str, Snapshot] = {}


def published_runs() -> dict[str, Found]:
    """Return the runs that reports/ holds. A damaged file is about to be replaced, so it stops nothing."""
    return find_runs(REPORTS, skip_damaged=True)


def add_movements(
    outcome: Outcome, before: dict[str, Found], publication: Publication, inputs: Files
) -> None:
    """Add to a build's outcome how its models differ from the runs that were published `before` it."""
    after = published_runs()
    republished = {
        found.model
        for found in after.values()
        if found.path.relative_to(REPORTS).as_posix() in publication.offers
    }
    new = {name: found.run for name, found in after.items() if found.model in republished}
    old = {
        name: found.run for name, found in before.items() if found.model in republished or name not in after
    }
    ahead = _read_ahead()
    for name in republished & ahead.keys():
        # If its results are back to what they were, it is the documents that moved.
        if old.get(name) in (None, new.get(name)):
            old[name] = ahead[name]
        del ahead[name]

    for name, snapshot in _unpublished_fits(publication, inputs, republished).items():
        new[name] = snapshot
        if name in ahead or name in before:
            old[name] = ahead.get(name) or before[name].run
        ahead[name] = snapshot
    _tell(outcome, old, new, is_first_build=not before and not old)
    files.write(AHEAD, Ahead(models=ahead).to_json())


def _tell(outcome: Outcome, old: dict[str, Run], new: dict[str, Run], is_first_build: bool) -> None:
    if is_first_build or not (old or new):
        return
    comparison = compare_runs(old, new)
    outcome.models = counts(comparison)
    outcome.changes = terminal_lines(comparison) + outcome.changes


def _unpublished_fits(publication: Publication, inputs: Files, republished: set[str]) -> dict[str, Snapshot]:
    """The models that were fitted only for a document. Their results.json would hold these same keys."""
    fits = {Path(path).parent: path for path in publication.fits}
    snapshots = {}
    for name, diagnostics in publication.verdicts.items():
        if name not in republished:
            fit = fits[Path(diagnostics).parent]
            snapshots[name] = take_snapshot(
                files.read_json(inputs[fit]) | files.read_json(inputs[diagnostics])
            )
    return snapshots


def _read_ahead() -> dict[str, Snapshot]:
    try:
        return Ahead.load(AHEAD).models
    except (OSError, ValidationError):
        return {}
