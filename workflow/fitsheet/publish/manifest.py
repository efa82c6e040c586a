"""reports/private/manifest.json, and the other records of what was published."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import ValidationError

from fitsheet import files
from fitsheet.errors import InputError
from fitsheet.results.base import Result

FORMAT_VERSION = 1
REPORTS = Path("reports")
# Like every path in the manifest, this is relative to REPORTS.
MANIFEST = "private/manifest.json"
# The files that list the others.
LISTS = ("public/index.html", "private/index.html", MANIFEST)
HISTORY = Path("results/history.json")
# Up to 0.2.0, a build that was killed left here the hashes of the files that it was writing.
JOURNAL = Path("results/journal.json")
# What the manifest says of each file, by its path.
Entries = dict[str, dict[str, Any]]


class History(Result):
    """What the next build compares itself with. It stays out of reports/, whose bytes have no past."""

    # Answers and verdicts, by label.
    facts: dict[str, str] = {}
    # A hash of each thing whose change would explain a rebuild. It is empty while a change has reached only
    # some of the files in reports/.
    causes: dict[str, str] = {}
    # The hashes of what was written at each path.
    published: dict[str, list[str]] = {}


def read_history(root: Path = Path()) -> History:
    """Return the project's history, or an empty one if it is absent or damaged."""
    try:
        return History.load(root / HISTORY)
    except (OSError, ValidationError):
        return History()


def is_report_path(path: str) -> bool:
    """Whether a path lies within reports/public/ or reports/private/, so that it is safe to change."""
    parts = PurePosixPath(path).parts
    return len(parts) > 1 and parts[0] in ("public", "private") and ".." not in parts and "\\" not in path


def is_in_class_folder(path: str) -> bool:
    """Whether a path lies in the folder of a class set, an exam or a bank."""
    _public_or_private, *subfolders, _file_name = PurePosixPath(path).parts
    return bool(subfolders) and subfolders[0] != "analyses"


def read_manifest(root: Path = Path()) -> dict[str, Any]:
    """Return the last build's manifest. It has "jobs" and "outputs" even if it is absent or damaged."""
    manifest = files.read_record(root / REPORTS / MANIFEST)
    outputs = {path: entry for path, entry in manifest.get("outputs", {}).items() if is_report_path(path)}
    return {"jobs": {}} | manifest | {"outputs": outputs}


def published_files() -> Iterator[str]:
    """Yield each file that the last build published or recorded, by its path in the project."""
    for path in [*read_manifest()["outputs"], MANIFEST]:
        yield str(REPORTS / path)
    yield str(HISTORY)


def refuse_warnings(warnings: Sequence[str]) -> None:
    """Raise InputError if there is any warning, as --strict asks."""
    if warnings:
        raise InputError("\n".join([*warnings, "Nothing was published, because of --strict."]))


def warnings(outputs: Mapping[str, dict[str, Any]]) -> list[str]:
    """Return each warning once, with the first file that it concerns."""
    first_paths: dict[str, str] = {}
    for path, entry in sorted(outputs.items()):
        for warning in entry.get("warnings", []):
            first_paths.setdefault(warning, path)
    return [f"{REPORTS / path}: {warning}" for warning, path in first_paths.items()]
