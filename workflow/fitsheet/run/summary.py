"""What to tell the user after a build."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path, PurePosixPath

from fitsheet import formatting as fmt
from fitsheet.jobs import REPORTS, Outcome

MOST_CHANGES = 60
MOST_WARNINGS = 20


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
