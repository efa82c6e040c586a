"""What to tell the user after a build."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path, PurePosixPath

from fitsheet import formatting as fmt
from fitsheet.errors import listing
from fitsheet.publish.manifest import REPORTS
from fitsheet.resources import RECORDS
from fitsheet.results.base import Result

MOST_CHANGES = 60
MOST_WARNINGS = 20


OUTCOME = RECORDS / "outcome.json"


class Outcome(Result):
    """What publishing did to reports/."""

    written: list[str] = []
    removed: list[str] = []
    # The columns of each data file that was made public.
    shared: dict[str, str] = {}
    # What went into the archive: files that had been edited, and students' sets.
    archive: str | None = None
    edited: list[str] = []
    superseded: list[str] = []
    warnings: list[str] = []
    # Answers and verdicts that differ from the last build: label, old value, new value.
    changes: list[tuple[str, str, str]] = []
    out_of_date: int = 0
    remarks: list[str] = []


def read_outcome() -> Outcome | None:
    """It can be read once."""
    outcome = Outcome.load(OUTCOME) if OUTCOME.exists() else None
    OUTCOME.unlink(missing_ok=True)
    return outcome


def describe(outcome: Outcome, notices: Sequence[str], root: Path) -> str:
    lines = []
    for heading, paths in (("Built", outcome.written), ("Removed", outcome.removed)):
        by_folder: dict[PurePosixPath, list[str]] = defaultdict(list)
        for path in map(PurePosixPath, paths):
            by_folder[path.parent].append(path.name)
        if paths:
            lines.append(f"{heading}:")
        for folder, names in by_folder.items():
            contents = fmt.count(len(names), "file") if len(names) > 12 else ", ".join(names)
            lines.append(f"  {root / REPORTS / folder}/  {contents}")
    lines = lines or ["No file in reports/ changed."]
    lines += [
        f"Students get these columns in {root / REPORTS / path}: {each}"
        for path, each in outcome.shared.items()
    ]
    lines += outcome.remarks
    if outcome.archive:
        sheets = {PurePosixPath(path).stem for path in outcome.superseded if path.count("/") > 2}
        kept = [f"your edited {listing(outcome.edited, 4)}"] * bool(outcome.edited)
        kept += [f"the files of {fmt.count(len(sheets), 'earlier sheet')}"] * bool(sheets)
        lines.append(f"Kept in {root / outcome.archive}/: {' and '.join(kept)}.")
    if outcome.changes:
        lines.append("Answers and verdicts that changed:")
        # Verdicts are few and matter most, and their labels name no question.
        changes = sorted(outcome.changes, key=lambda change: "question" in change[0])
        lines += [f"  {label}: {_difference(old, new)}" for label, old, new in changes[:MOST_CHANGES]]
        if len(changes) > MOST_CHANGES:
            lines.append(f"  and {len(changes) - MOST_CHANGES:,} more")
    if outcome.out_of_date:
        lines.append(
            f"Not asked for, and now out of date: {fmt.count(outcome.out_of_date, 'output')}. "
            "A full build updates them."
        )
    warnings = list(outcome.warnings[:MOST_WARNINGS])
    if len(outcome.warnings) > MOST_WARNINGS:
        warnings.append(f"{len(outcome.warnings) - MOST_WARNINGS} more")
    warnings += notices
    return "\n".join(lines + [f"warning: {warning}" for warning in warnings])


def _difference(old: str, new: str) -> str:
    """A written answer is a list of its numbers, of which only the first few that changed are shown."""
    pairs = [
        pair for pair in zip_longest(old.split("; "), new.split("; "), fillvalue="none") if len(set(pair)) > 1
    ]
    return "; ".join([f"{before} -> {after}" for before, after in pairs[:3]] + (["..."] if pairs[3:] else []))
