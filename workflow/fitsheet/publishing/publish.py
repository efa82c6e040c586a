"""Bring reports/ up to date without ever leaving a document broken or missing."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from fitsheet import files, manifest
from fitsheet.errors import FitsheetError, InputError
from fitsheet.jobs import REPORTS, RESULTS, Job, Outcome
from fitsheet.publishing.guard import refuse_leaks
from fitsheet.publishing.index import index_page

INCOMING = REPORTS / ".incoming"
Entries = dict[str, dict[str, Any]]


def publish(job: Job) -> Outcome:
    settings, before = job.settings, manifest.read_manifest()
    planned, wanted = settings["planned"], settings["publish"]
    # Outputs that this build was not asked for stay as they are, if the config still has them.
    jobs = {key: digest for key, digest in before["jobs"].items() if key in planned and key not in wanted}
    outputs: Entries = {path: entry for path, entry in before["outputs"].items() if entry["job"] in jobs}
    staged: dict[str, Path | bytes] = {}
    for key, (digest, marker) in wanted.items():
        notes, jobs[key] = files.read_json(marker), digest
        for path, sha256 in notes["files"].items():
            outputs[path] = {
                "sha256": sha256,
                "job": key,
                "title": notes["title"],
                "warnings": notes["warnings"],
            }
            staged[path] = marker.parent / path
    warnings = manifest.warnings(outputs, wanted)
    if warnings and settings["strict"]:
        raise InputError("\n".join([*warnings, "Nothing was published, because of --strict."]))
    refuse_leaks(settings["handouts"])

    for folder in ("public", "private"):
        page = staged[f"{folder}/index.html"] = index_page(folder, outputs, settings["look"]).encode()
        outputs[f"{folder}/index.html"] = {"sha256": files.sha256(page), "job": "index"}
    stale = sorted(key for key, digest in jobs.items() if digest != planned[key])
    record = {"format_version": manifest.FORMAT_VERSION, "id": job.digest, **settings["record"]}
    record |= {"jobs": jobs, "outputs": outputs, "out_of_date": stale}
    written, removed = _replace(staged, outputs, before["outputs"], files.to_json(record))
    changes = _update_history(settings)
    _forget_unplanned(settings["markers"])
    return Outcome(written, removed, warnings, changes, len(stale))


def _replace(
    staged: Mapping[str, Path | bytes], outputs: Entries, before: Entries, record: str
) -> tuple[list[str], list[str]]:
    """Copy everything first, so that a full disk stops the build before any rename."""
    journal = manifest.read_record(manifest.JOURNAL)
    ours = {path: [entry["sha256"]] for path, entry in before.items()}
    for path, hashes in (manifest.read_record(manifest.HISTORY).get("published", {}) | journal).items():
        ours[path] = [*ours.get(path, []), *hashes]
    written = sorted(path for path in staged if not manifest.is_intact(path, outputs[path]))
    for path in written:
        if (REPORTS / path).exists() and path not in ours:
            raise InputError(
                f"{REPORTS / path} is in the way, and fitsheet did not write it. Move or delete it."
            )
    shutil.rmtree(INCOMING, ignore_errors=True)
    INCOMING.mkdir(parents=True)
    try:
        for index, path in enumerate(written):
            _copy(staged[path], INCOMING / str(index), outputs[path]["sha256"])
        (INCOMING / "manifest").write_bytes(record.encode())
        files.write(
            manifest.JOURNAL,
            files.to_json(ours | {path: [*ours.get(path, []), outputs[path]["sha256"]] for path in written}),
        )
        for index, path in enumerate(written):
            (REPORTS / path).parent.mkdir(parents=True, exist_ok=True)
            (INCOMING / str(index)).replace(REPORTS / path)
        # A file that someone has edited since is theirs now.
        removed = sorted(
            path
            for path in ours
            if path not in outputs
            and manifest.is_report_path(path)
            and files.file_sha256(REPORTS / path) in ours[path]
        )
        for path in removed:
            _remove(REPORTS / path)
        (INCOMING / "manifest").replace(REPORTS / manifest.MANIFEST)
    finally:
        shutil.rmtree(INCOMING, ignore_errors=True)
    return written, removed


def _copy(source: Path | bytes, target: Path, sha256: str) -> None:
    if isinstance(source, bytes):
        target.write_bytes(source)
        return
    if files.file_sha256(source) != sha256:
        shutil.rmtree(Path(*source.parts[:3]))
        raise FitsheetError(f"The cached {source} was damaged and has been discarded. Build again.")
    shutil.copyfile(source, target)


def _remove(path: Path) -> None:
    path.unlink()
    with suppress(OSError):  # stops at the first folder that still holds something
        for folder in path.parents[:-3]:
            folder.rmdir()


def _update_history(settings: Mapping[str, Any]) -> list[tuple[str, str, str]]:
    """Which answers and verdicts differ from the last build. This record stays out of reports/."""
    old = manifest.read_record(manifest.HISTORY).get("facts", {})
    new = {
        label: value
        for marker in settings["markers"]
        for label, value in manifest.read_record(marker).get("facts", {}).items()
    }
    published = {path: [entry["sha256"]] for path, entry in manifest.read_manifest()["outputs"].items()}
    files.write(
        manifest.HISTORY,
        files.to_json({"facts": old | new, "causes": settings["causes"], "published": published}),
    )
    manifest.JOURNAL.unlink()
    return [(label, old[label], value) for label, value in new.items() if old.get(label, value) != value]


def _forget_unplanned(markers: list[Path]) -> None:
    planned = {marker.parent for marker in markers}
    for folder in RESULTS.glob("*/*." + "[0-9a-f]" * 16):
        if folder not in planned:
            # Markers go first, so that an interrupted removal leaves nothing that looks finished.
            for marker in folder.glob("*.done"):
                marker.unlink()
            shutil.rmtree(folder, ignore_errors=True)
