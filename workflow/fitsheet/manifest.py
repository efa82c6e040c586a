"""reports/private/manifest.json: what was published, from what, and with which hashes."""

from collections.abc import Container, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from fitsheet import files
from fitsheet.jobs import REPORTS, RESULTS

FORMAT_VERSION = 1
MANIFEST = "private/manifest.json"
# Written before the files are, so that an interrupted build still knows which ones are its own.
JOURNAL = RESULTS / "journal.json"
HISTORY = RESULTS / "history.json"


def read_record(path: Path) -> dict[str, Any]:
    """A JSON object of ours. One that is absent or damaged says nothing."""
    try:
        record = files.read_json(path)
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}


def is_report_path(path: str) -> bool:
    parts = PurePosixPath(path).parts
    return len(parts) > 1 and parts[0] in ("public", "private") and ".." not in parts and "\\" not in path


def read_manifest() -> dict[str, Any]:
    manifest = read_record(REPORTS / MANIFEST)
    outputs = {path: entry for path, entry in manifest.get("outputs", {}).items() if is_report_path(path)}
    return {"jobs": {}} | manifest | {"outputs": outputs}


def is_intact(path: str, entry: dict[str, Any]) -> bool:
    return bool(files.file_sha256(REPORTS / path) == entry["sha256"])


def warnings(outputs: Mapping[str, dict[str, Any]], jobs: Container[str]) -> list[str]:
    """Each warning about these jobs' files, once, with the first file that it concerns."""
    first: dict[str, str] = {}
    for path, entry in sorted(outputs.items(), key=lambda item: (item[0].endswith(".csv"), item[0])):
        for warning in entry.get("warnings", []) if entry["job"] in jobs else []:
            first.setdefault(warning, path)
    return [f"{REPORTS / path}: {warning}" for warning, path in first.items()]
