"""fitsheet verify"""

import shutil
import subprocess
import sys
import tempfile
from argparse import Namespace
from pathlib import Path

from fitsheet import files, manifest
from fitsheet import formatting as fmt
from fitsheet.cli.build import enter
from fitsheet.config.loading import CONFIG, load_project
from fitsheet.errors import FitsheetError, InputError
from fitsheet.jobs import REPORTS
from fitsheet.plan.project import Plan
from fitsheet.run.build import project_lock


def run(options: Namespace) -> int:
    enter(options.project)
    with project_lock(), tempfile.TemporaryDirectory(prefix="fitsheet-") as folder:
        plan = Plan(load_project(Path()))
        published = manifest.read_manifest()
        copy = Path(folder)
        if not published["outputs"]:
            raise InputError("Nothing has been built here yet. Run fitsheet build first.")
        for path in (CONFIG, *(Path(name.replace("\\", "/")) for name in plan.inputs)):
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy / path)
        print("Rebuilding from nothing in a temporary folder.")
        rebuild = subprocess.run(
            [sys.executable, "-m", "fitsheet", "build", folder], capture_output=True, text=True
        )
        if rebuild.returncode:
            failure = InputError if rebuild.returncode == InputError.exit_status else FitsheetError
            raise failure(f"The rebuild failed.\n{rebuild.stderr.rpartition('error: ')[2].strip()}")
        fresh = manifest.read_record(copy / REPORTS / manifest.MANIFEST)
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
