"""Keep the grades that a build changes, and repeat what marking still waits for."""

import re
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath
from typing import Any

from fitsheet.publish.manifest import Entries
from fitsheet.publish.superseded import Superseded
from fitsheet.results.progress import Progress

_MARKS = re.compile(r"private/(?!analyses/)(?P<document>[^/]+)/marks/(?P<file>.+)")


def grades_path(document: str) -> str:
    """Return the path in reports/ of the file whose entry in the manifest has a document's progress."""
    return f"private/{document}/marks/grades.csv"


def supersede_grades(
    superseded: Superseded, old: Entries, new: Entries, asked: Collection[str], removed: Collection[str]
) -> None:
    """Add the marks of each class in which a final grade changes or goes, with those students' feedback.

    `old` has the entries of the files in reports/, and `new` those of the files that the build has made.
    """
    by_document: dict[str, list[str]] = {}
    for match in filter(None, map(_MARKS.fullmatch, old)):
        by_document.setdefault(match["document"], []).append(match[0])
    for document, paths in by_document.items():
        path = grades_path(document)
        if path in removed:
            superseded.paths.update(paths)
            superseded.marks.append(document)
        elif path in new and any(other in asked for other in paths):
            before = old.get(path, {}).get("marking")
            changes = _changes(before or {}, new[path]["marking"])
            # With no manifest, nothing says which grades were final.
            is_unknown = path in old and not before
            if not (changes or is_unknown):
                continue
            kept = [other for other in paths if is_unknown or _concerns(other, changes)]
            superseded.paths.update(kept)
            superseded.contradicted.update(kept)
            superseded.marks.append(document)
            superseded.grades += [f"{document} {id} ({change})" for id, change in changes.items()]


def reminders(outputs: Mapping[str, Mapping[str, Any]], names_students: bool = True) -> list[str]:
    """Return the lines that say what waits for the instructor, from the entries of the manifest."""
    lines = []
    for _path, entry in sorted(outputs.items()):
        if "marking" in entry:
            progress = Progress(**entry["marking"])
            if progress.headline:
                lines.append(progress.headline)
            if names_students:
                lines += [f"  {line}" for line in progress.details]
    return lines


def _changes(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, str]:
    now = after["grades"]
    return {
        id: f"{grade} -> {now.get(id, 'none')}"
        for id, grade in before.get("grades", {}).items()
        if now.get(id) != grade
    }


def _concerns(path: str, ids: Collection[str]) -> bool:
    """Whether a file is the whole class's, or the feedback of one of these students."""
    file = PurePosixPath(path)
    return file.parent.name != "feedback" or file.stem in ids
