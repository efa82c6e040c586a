"""What publishing did, and how to tell the user after a build."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from fitsheet import formatting as fmt
from fitsheet.errors import listing
from fitsheet.publish.manifest import REPORTS
from fitsheet.publish.papers import Paper
from fitsheet.publish.publication import ANY_GROUP, folder_of
from fitsheet.resources import RECORDS
from fitsheet.results.base import Result

OUTCOME = RECORDS / "outcome.json"
# The most of each that a summary lists.
MAX_FILES_IN_A_FOLDER = 12
MAX_GROUPS = 4
MAX_EDITED_FILES = 4
MAX_DOCUMENTS = 6
MAX_CHANGES = 60
MAX_NUMBERS_IN_A_CHANGE = 3
MAX_GRADES = 6
MAX_WARNINGS = 20


class Change(NamedTuple):
    """An answer or a verdict that differs from the last build's."""

    label: str
    old: str
    new: str


class Outcome(Result):
    """What publishing did to reports/."""

    written: list[str] = []
    removed: list[str] = []
    # The columns of each data file that was made public.
    shared: dict[str, str] = {}
    # The folder in the archive, and what went into it: files that had been edited, and old papers.
    archive: str | None = None
    edited: list[str] = []
    superseded: list[Paper] = []
    # The documents whose marks went into it too, and the final grades that have changed.
    earlier_marks: list[str] = []
    regraded: list[str] = []
    # How many of the removed files were not asked for, and went because they had the old answers.
    withdrawn: int = 0
    warnings: list[str] = []
    # A count of the models that changed, which gives nothing away.
    models: str = ""
    # The lines on how models, answers and verdicts changed. They may hold answers.
    changes: list[str] = []
    # How many jobs were not asked for, and have outputs that are now stale.
    out_of_date: int = 0
    remarks: list[str] = []
    # What marking still waits for.
    reminders: list[str] = []


def read_outcome() -> Outcome | None:
    """Return the outcome that publishing saved, if any, and delete it so that it is reported only once."""
    outcome = Outcome.load(OUTCOME) if OUTCOME.exists() else None
    OUTCOME.unlink(missing_ok=True)
    return outcome


def describe(outcome: Outcome, notices: Sequence[str], root: Path) -> str:
    """Return the summary of a build of the project at `root`. `notices` are further warnings."""
    lines = _file_lines("Built", outcome.written, root) + _file_lines("Removed", outcome.removed, root)
    if not lines:
        lines.append("No file in reports/ changed.")
    for path, columns in outcome.shared.items():
        lines.append(f"Students get these columns in {root / REPORTS / path}: {columns}")
    lines += outcome.remarks
    if outcome.archive:
        lines.append(f"Kept in {root / outcome.archive}/: {_archived(outcome)}.")
    if outcome.withdrawn:
        lines.append(
            f"Not asked for, and removed for having the old answers: {fmt.count(outcome.withdrawn, 'file')}. "
            "A full build makes them anew."
        )
    if outcome.models:
        lines.append(outcome.models)
    lines += outcome.changes
    if outcome.regraded:
        lines.append(f"Final grades that changed: {listing(outcome.regraded, MAX_GRADES)}.")
    lines += outcome.reminders
    if outcome.out_of_date:
        lines.append(
            f"Not asked for, and now out of date: {fmt.count(outcome.out_of_date, 'output')}. "
            "A full build updates them."
        )
    warnings = outcome.warnings[:MAX_WARNINGS]
    if len(outcome.warnings) > MAX_WARNINGS:
        warnings.append(f"{len(outcome.warnings) - MAX_WARNINGS} more")
    lines += [f"warning: {warning}" for warning in [*warnings, *notices]]
    return "\n".join(lines)


def _file_lines(heading: str, paths: Sequence[str], root: Path) -> list[str]:
    if not paths:
        return []
    by_folder: dict[PurePosixPath, list[str]] = defaultdict(list)
    # By the folder of a model with `by`: the group of each file. There may be hundreds, so they are counted.
    groups: dict[PurePosixPath, list[str]] = defaultdict(list)
    for path in map(PurePosixPath, paths):
        if ANY_GROUP in folder_of(str(path)).split("/"):
            private, analyses, model, group, *_ = path.parts
            groups[PurePosixPath(private, analyses, model)].append(group)
        else:
            by_folder[path.parent].append(path.name)
    lines = [f"{heading}:"]
    for folder, names in by_folder.items():
        contents = fmt.count(len(names), "file") if len(names) > MAX_FILES_IN_A_FOLDER else ", ".join(names)
        lines.append(f"  {root / REPORTS / folder}/  {contents}")
    for folder, names in groups.items():
        contents = f"{fmt.count(len(names), 'file')} for {listing(dict.fromkeys(names), MAX_GROUPS)}"
        lines.append(f"  {root / REPORTS / folder / ANY_GROUP}/  {contents}")
    return lines


def _archived(outcome: Outcome) -> str:
    sheets = [paper for paper in outcome.superseded if paper.kind == "sheet"]
    handouts = [paper.document for paper in outcome.superseded if paper.kind == "handout"]
    banks = [paper.document for paper in outcome.superseded if paper.kind == "bank"]
    kept = []
    if outcome.edited:
        kept.append(f"your edited {listing(outcome.edited, MAX_EDITED_FILES)}")
    if handouts:
        kept.append(f"the earlier {listing(handouts, MAX_DOCUMENTS)}")
    if banks:
        kept.append(f"the earlier banks of {listing(banks, MAX_DOCUMENTS)}")
    if sheets:
        kept.append(f"the files of {fmt.count(len(sheets), 'earlier sheet')}")
    if outcome.earlier_marks:
        kept.append(f"the earlier marks of {listing(outcome.earlier_marks, MAX_DOCUMENTS)}")
    return fmt.series(kept)


def change_lines(changes: Sequence[Change]) -> list[str]:
    """Return a heading and a line for each answer or verdict that changed, or nothing if none did."""
    if not changes:
        return []
    # Verdicts are few and matter most, and their labels name no question.
    verdicts_first = sorted(changes, key=lambda change: "question" in change.label)
    lines = ["Answers and verdicts that changed:"]
    lines += [f"  {change.label}: {_difference(change)}" for change in verdicts_first[:MAX_CHANGES]]
    if len(changes) > MAX_CHANGES:
        lines.append(f"  and {len(changes) - MAX_CHANGES:,} more")
    return lines


def _difference(change: Change) -> str:
    """A written answer is a list of its numbers, of which only the first few that changed are shown."""
    pairs = zip_longest(change.old.split("; "), change.new.split("; "), fillvalue="none")
    differences = [f"{old} -> {new}" for old, new in pairs if old != new]
    if len(differences) > MAX_NUMBERS_IN_A_CHANGE:
        differences[MAX_NUMBERS_IN_A_CHANGE:] = ["..."]
    return "; ".join(differences)
