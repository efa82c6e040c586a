"""fitsheet verify: rebuild a project from nothing, and compare every byte with reports/."""

import shutil
import tempfile
from argparse import Namespace
from pathlib import Path
from typing import Any

from fitsheet import files
from fitsheet import formatting as fmt
from fitsheet.cli.child_build import build_quietly
from fitsheet.cli.project import enter, load_plan, locked
from fitsheet.config.loading import CONFIG
from fitsheet.errors import InputError
from fitsheet.pipeline import pandoc
from fitsheet.pipeline.planning.plan import Plan
from fitsheet.pipeline.planning.request import FORMATS
from fitsheet.publish.manifest import MANIFEST, REPORTS, read_manifest
from fitsheet.publish.publication import OPTIONAL_FORMATS
from fitsheet.resources import has_own_rules

_NOT_INPUTS = ("results", "reports", "archive", ".snakemake", ".git")
# A folder that holds one of these is a virtual or conda environment.
_ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")
Manifest = dict[str, Any]


def run(options: Namespace) -> int:
    """Name each published file that a fresh build does not reproduce, and return 1 if there is any."""
    enter(options.project)
    with locked(), tempfile.TemporaryDirectory(prefix="fitsheet-") as folder:
        plan = load_plan()
        published = read_manifest()
        if not published["outputs"]:
            raise InputError("Nothing has been built here yet. Run fitsheet build first.")
        if "docx" in _optional_formats(published):
            pandoc.require()
        copy = Path(folder)
        _rebuild(plan, copy, published)
        fresh = read_manifest(copy)
        never_built = fresh["outputs"].keys() - published["outputs"].keys()
        paths = _comparable_paths(published, is_partial=bool(never_built))
        if MANIFEST in paths and _only_warnings_moved(published, fresh):
            paths.remove(MANIFEST)
        different = [
            path
            for path in paths
            if files.file_sha256(REPORTS / path) != files.file_sha256(copy / REPORTS / path)
        ]

    for path in different:
        problem = "differs" if (REPORTS / path).exists() else "missing"
        print(f"{problem}: {options.project / REPORTS / path}")
    if different:
        _print_likely_causes(published, fresh)
    if never_built:
        count = fmt.count(len(never_built), "file")
        print(f"Not compared, because they were never built here: {count}, and so the indexes and manifest.")
    if different:
        print(f"{len(different)} of {len(paths)} files do not match.")
        return 1
    print(f"Every byte of {len(paths)} files matches.")
    return 0


def _rebuild(plan: Plan, copy: Path, published: Manifest) -> None:
    _copy_inputs(plan, copy)
    print("Rebuilding from nothing in a temporary folder.")
    has_rosters = all(plan.has_roster_file(document) for document in plan.rosters)
    only = [] if has_rosters else ["--only", "public"]
    formats = ",".join([*FORMATS, *_optional_formats(published)])
    # With --forceall, a rule of the user's runs again even if its output was copied.
    build_quietly(str(copy), *only, "--format", formats, "--", "--forceall", heading="The rebuild failed.\n")


def _optional_formats(published: Manifest) -> list[str]:
    present = {entry.get("format") for entry in published["outputs"].values()}
    return [format for format in OPTIONAL_FORMATS if format in present]


def _only_warnings_moved(published: Manifest, fresh: Manifest) -> bool:
    """A warning is listed under the first file that it concerns, which differs if formats are built apart."""

    def without_warnings(manifest: Manifest) -> Manifest:
        outputs = {path: entry | {"warnings": []} for path, entry in manifest["outputs"].items()}
        return manifest | {"outputs": outputs}

    if published == fresh or not _optional_formats(published):
        return False
    return without_warnings(published) == without_warnings(fresh)


def _copy_inputs(plan: Plan, copy: Path) -> None:
    if has_own_rules(Path()):
        # The user's rules may read anything in the project.
        shutil.copytree(".", copy, ignore=_not_inputs, ignore_dangling_symlinks=True, dirs_exist_ok=True)
        return
    named = [Path(path) for path in (*plan.files, *plan.rosters.values())]
    named += [Path(path) for issued in plan.issued.values() for path in issued.paths()]
    for path in (CONFIG, *named):
        if path.is_file():
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy / path)
        elif path.is_dir():
            shutil.copytree(path, copy / path, symlinks=True, dirs_exist_ok=True)


def _not_inputs(folder: str, names: list[str]) -> list[str]:
    """The names in a folder that are not copied."""
    skipped = [
        name for name in names if any(Path(folder, name, marker).exists() for marker in _ENVIRONMENT_MARKERS)
    ]
    if folder == ".":
        skipped += _NOT_INPUTS
    return skipped


def _comparable_paths(published: Manifest, is_partial: bool) -> list[str]:
    """After a partial build, the files that list the others cannot match those of a full one."""
    if is_partial:
        return sorted(path for path, entry in published["outputs"].items() if entry["job"] != "index")
    return sorted({*published["outputs"], MANIFEST})


def _pandoc_versions(manifest: Manifest) -> set[str]:
    return {entry["pandoc"] for entry in manifest["outputs"].values() if "pandoc" in entry}


def _print_likely_causes(published: Manifest, fresh: Manifest) -> None:
    for name, version in fresh["versions"].items():
        earlier = published.get("versions", {}).get(name)
        if earlier != version:
            print(f"These were built with {name} {earlier}; this is {version}.")
    for earlier in sorted(_pandoc_versions(published) - _pandoc_versions(fresh)):
        for version in _pandoc_versions(fresh):
            print(f"The Word files were built with Pandoc {earlier}; this is {version}.")
    if published.get("config") != fresh["config"]:
        print("These were built with other settings than config/config.yaml now has.")
