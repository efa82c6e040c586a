"""reports/private/manifest.json, and the other records of what was published."""

from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import ValidationError

from fitsheet import files
from fitsheet.results.base import Result

FORMAT_VERSION = 1
REPORTS, MANIFEST = Path("reports"), "private/manifest.json"
# The files that list the others.
LISTS = ("public/index.html", "private/index.html", MANIFEST)
HISTORY = Path("results/history.json")
# Written before the files are, so that an interrupted build still knows which ones are its own.
JOURNAL = Path("results/journal.json")
Entries = dict[str, dict[str, Any]]


class History(Result):
    """What the next build compares itself with. It stays out of reports/, whose bytes have no past."""

    facts: dict[str, str] = {}
    causes: dict[str, str] = {}
    published: dict[str, list[str]] = {}


def read_history(root: Path = Path()) -> History:
    try:
        return History.load(root / HISTORY)
    except (OSError, ValidationError):
        return History()


def is_report_path(path: str) -> bool:
    parts = PurePosixPath(path).parts
    return len(parts) > 1 and parts[0] in ("public", "private") and ".." not in parts and "\\" not in path


def read_manifest(root: Path = Path()) -> dict[str, Any]:
    manifest = files.read_record(root / REPORTS / MANIFEST)
    outputs = {path: entry for path, entry in manifest.get("outputs", {}).items() if is_report_path(path)}
    return {"jobs": {}} | manifest | {"outputs": outputs}


def published_files() -> Iterator[str]:
    yield from (str(REPORTS / path) for path in (*read_manifest()["outputs"], MANIFEST))
    yield str(HISTORY)


def warnings(outputs: Mapping[str, dict[str, Any]]) -> list[str]:
    """Each warning once, with the first file that it concerns."""
    first: dict[str, str] = {}
    for path, entry in sorted(outputs.items()):
        for warning in entry.get("warnings", []):
            first.setdefault(warning, path)
    return [f"{REPORTS / path}: {warning}" for warning, path in first.items()]
