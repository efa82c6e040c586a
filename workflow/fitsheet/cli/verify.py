"""fitsheet verify"""

import shutil
import subprocess
import tempfile
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from fitsheet import files
from fitsheet import formatting as fmt
from fitsheet.cli.build import enter, explain_failure, subcommand
from fitsheet.config.loading import CONFIG, load_project
from fitsheet.errors import FitsheetError, InputError
from fitsheet.pipeline.pins import ISSUED
from fitsheet.pipeline.plan import Plan
from fitsheet.pipeline.session import Session
from fitsheet.publish import manifest
from fitsheet.publish.manifest import REPORTS
from fitsheet.resources import has_own_rules

_NOT_INPUTS = {"results", "reports", "archive", ".snakemake", ".git"}


def _copy_inputs(plan: Plan, copy: Path) -> None:
    def left_out(folder: str, names: list[str]) -> list[str]:
        environments = [
            name
            for name in names
            if any(Path(folder, name, sign).exists() for sign in ("pyvenv.cfg", "conda-meta"))
        ]
        return [*environments, *(_NOT_INPUTS if folder == "." else ())]

    # The author's rules may read anything in the project.
    if has_own_rules(Path()):
        shutil.copytree(".", copy, ignore=left_out, ignore_dangling_symlinks=True, dirs_exist_ok=True)
        return
    inputs = [CONFIG, *map(Path, [*plan.files, *plan.rosters.values()]), *ISSUED.glob("*/*")]
    for path in (path for path in inputs if path.is_file()):
        (copy / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy / path)


def run(options: Namespace) -> int:
    enter(options.project)
    (session := Session()).lock()
    with closing(session), tempfile.TemporaryDirectory(prefix="fitsheet-") as folder:
        plan = Plan(load_project(Path()))
        published = manifest.read_manifest()
        copy = Path(folder)
        if not published["outputs"]:
            raise InputError("Nothing has been built here yet. Run fitsheet build first.")
        _copy_inputs(plan, copy)
        print("Rebuilding from nothing in a temporary folder.")
        only = [] if all(map(Path.is_file, map(Path, plan.rosters.values()))) else ["--only", "public"]
        # A rule of the author's runs again even if its output was copied.
        command = subcommand(folder, *only, "--", "--forceall")
        rebuild = subprocess.run(command, capture_output=True, text=True)
        if rebuild.returncode:
            failure = InputError if rebuild.returncode == InputError.exit_status else FitsheetError
            raise failure(f"The rebuild failed.\n{explain_failure(rebuild.stderr)}")
        fresh = manifest.read_manifest(copy)
        # After a partial build, the files that list the others cannot match a full one.
        unbuilt = fresh["outputs"].keys() - published["outputs"].keys()
        paths = {
            path for path, entry in published["outputs"].items() if not (unbuilt and entry["job"] == "index")
        }
        paths |= set() if unbuilt else {manifest.MANIFEST}
        different = [
            path
            for path in sorted(paths)
            if files.file_sha256(REPORTS / path) != files.file_sha256(copy / REPORTS / path)
        ]
    for path in different:
        print(f"{'differs' if (REPORTS / path).exists() else 'missing'}: {options.project / REPORTS / path}")
    for name, version in fresh["versions"].items():
        if different and (then := published.get("versions", {}).get(name)) != version:
            print(f"These were built with {name} {then}; this is {version}.")
    if different and published.get("config") != fresh["config"]:
        print("These were built with other settings than config/config.yaml now has.")
    if unbuilt:
        print(
            f"Not compared, because they were never built here: {fmt.count(len(unbuilt), 'file')}, "
            "and so the indexes and manifest."
        )
    print(
        f"{len(different)} of {len(paths)} files do not match."
        if different
        else f"Every byte of {len(paths)} files matches."
    )
    return int(bool(different))
