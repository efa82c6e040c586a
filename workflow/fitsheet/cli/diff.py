"""fitsheet diff: say what differs between two folders of reports, as Markdown."""

from argparse import Namespace
from pathlib import Path

from fitsheet import files
from fitsheet.describe.reruns.comparison import compare_runs
from fitsheet.describe.reruns.folders import RESULTS, Found, find_runs
from fitsheet.describe.reruns.markdown import as_markdown
from fitsheet.errors import InputError
from fitsheet.publish.manifest import MANIFEST, REPORTS


def run(options: Namespace) -> None:
    """Print how each model moved, and which other files were added, removed or changed."""
    old = _read_runs(options.old)
    new = _read_runs(options.new)
    comparison = compare_runs(
        {name: found.run for name, found in old.items()}, {name: found.run for name, found in new.items()}
    )
    moved = {movement.name for movement in comparison.movements}
    told = {
        found.path.relative_to(folder).as_posix()
        for folder, runs in ((options.old, old), (options.new, new))
        for name, found in runs.items()
        if name in moved and found.path.name == RESULTS
    }
    before = _hashes(options.old, without=told)
    after = _hashes(options.new, without=told)
    paths = {
        "added": [path for path in after if path not in before],
        "removed": [path for path in before if path not in after],
        "changed": [path for path in after if before.get(path, after[path]) != after[path]],
    }
    cautions = [
        f"The {age} folder was left by a partial build, so some of its results may be behind its documents."
        for age, folder in (("old", options.old), ("new", options.new))
        if files.read_record(folder / MANIFEST).get("out_of_date")
    ]
    print(as_markdown(comparison, paths, cautions))


def _read_runs(folder: Path) -> dict[str, Found]:
    advice = "Give a project's whole reports/ folder, or one in which `fitsheet report` wrote results.json."
    if not folder.is_dir():
        problem = "This is not a folder." if folder.exists() else "There is no such folder."
        raise InputError(f"{problem} {advice}", str(folder))
    if (folder / REPORTS / MANIFEST).exists():
        raise InputError(f"This is a project. Give its reports, as {folder / REPORTS}.", str(folder))
    runs = find_runs(folder)
    if not runs and not (folder / MANIFEST).exists():
        raise InputError(f"This folder has no results.json, and no {MANIFEST}. {advice}", str(folder))
    return runs


def _hashes(folder: Path, without: set[str]) -> dict[str, str | None]:
    """The hash of each file by its path. Hidden files are not fitsheet's."""
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return {
        path.as_posix(): files.file_sha256(folder / path)
        for path in paths
        if path.as_posix() not in without and not any(part.startswith(".") for part in path.parts)
    }
