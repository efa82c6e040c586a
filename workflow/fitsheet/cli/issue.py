"""fitsheet issue"""

import shutil
import subprocess
from argparse import Namespace
from collections import Counter
from contextlib import closing
from pathlib import Path

from fitsheet import files
from fitsheet import formatting as fmt
from fitsheet.cli.build import enter, explain_failure, subcommand
from fitsheet.config.loading import load_project
from fitsheet.errors import FitsheetError, InputError, listing, suggestion
from fitsheet.pipeline import pins
from fitsheet.pipeline.plan import Plan, Request
from fitsheet.pipeline.session import Session
from fitsheet.publish import archive, manifest
from fitsheet.publish.privacy import make_private


def run(options: Namespace) -> int:
    enter(options.project)
    name, folder = options.name, pins.ISSUED / options.name
    if options.undo:
        if name not in (issued := [path.name for path in pins.ISSUED.glob("*/")]):
            raise InputError(
                f"'{name}' has not been issued. {suggestion(name, issued) if issued else ''}".strip()
            )
        kept = archive.keep(Path(), [path.as_posix() for path in folder.iterdir()])
        shutil.rmtree(folder)
        print(f"The next build of {name} follows the config. Its pins are kept in {options.project / kept}/.")
        return 0

    plan = Plan(load_project(Path()))
    if name not in (varied := [each for each, class_set in plan.classes.items() if class_set.varies]):
        problem = f"'{name}' is not a document with a roster, versions or a variant."
        raise InputError(f"{problem} {suggestion(name, varied)}")
    outputs, draws = plan.select(Request([name])), plan.classes[name].issued
    if draws:
        drawing = subprocess.run(
            subcommand("--", *(job.outputs["pin"] for job in draws)), capture_output=True, text=True
        )
        if drawing.returncode:
            failure = InputError if drawing.returncode == InputError.exit_status else FitsheetError
            raise failure(explain_failure(drawing.stderr))

    (session := Session()).lock()
    with closing(session):
        published = manifest.read_manifest()["outputs"]
        # What students hold is what was last published, so pinning anything else would be a trap.
        if differing := [
            Path(path).stem
            for path, output in outputs.items()
            if output.job in draws
            and path in published
            and published[path]["sha256"] != files.file_sha256(Path(output.source))
        ]:
            raise InputError(
                f"The config now gives {listing(differing, 5)} other data than reports/ holds, so nothing "
                "was pinned. Undo the change to keep what is there, or build first to take the new data."
            )
        if not pins.common_path(name).exists() and (changed := plan.changes_behind(name, published)):
            raise InputError(
                f"{listing(changed, 4)} changed since {name} was built, so nothing was pinned. "
                "Undo the change to keep what is there, or build first."
            )
        make_private(pins.ISSUED)
        contents = {
            pins.pin_path(name, job.wildcards["variant"]): Path(job.outputs["pin"]).read_bytes()
            for job in draws
        }
        if replaced := [
            path.as_posix()
            for job in draws
            if not job.settings.pin and (path := pins.pin_path(name, job.wildcards["variant"])).exists()
        ]:
            archive.keep(Path(), replaced)
        for path, content in contents.items():
            files.write(path, content)
        files.write(pins.common_path(name), files.to_json(plan.common_hashes(name)))
        files.write(pins.seed_path(name), files.to_json({"seed": pins.seed(Path(), name, plan.config.seed)}))
        _pin_shuffles(plan, name)
    nouns = Counter(
        "student" if job.wildcards["variant"].startswith("student") else "version" for job in draws
    )
    pinned = fmt.series(fmt.count(n, noun) for noun, n in nouns.items()) or name
    print(f"Pinned the data of {pinned} in {options.project / folder}/.")
    print(f"Git ignores that folder, so back it up. To undo this: fitsheet issue {name} --undo")
    status = subprocess.run(subcommand("--only", name)).returncode
    _pin_shuffles(plan, name)  # of the sheets that had not been built before
    return status


def _pin_shuffles(plan: Plan, name: str) -> None:
    roles, found = {"sheet": "answers", "version": "key", "compose": "tree"}, {}
    for job in plan.graph.jobs.values():
        variant = job.wildcards.get("variant", "")
        if job.rule in roles and job.wildcards["document"] == name and not variant.startswith("probe"):
            found[variant] = files.read_record(Path(job.outputs[roles[job.rule]])).get("shuffles")
    if found := {variant: each for variant, each in found.items() if each}:
        files.write(pins.shuffles_path(name), files.to_json(pins.shuffles(Path(), name) | found))
