"""fitsheet report: the steps of a build, for one model, in a temporary project."""

import os
import re
import shlex
import sys
import tempfile
from argparse import Namespace
from contextlib import chdir, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fitsheet import files
from fitsheet.config.loading import Project, validate
from fitsheet.config.schema import Analysis, Config, Dataset, Model, Reading
from fitsheet.errors import FitsheetError, InputError, suggestion
from fitsheet.plan import fingerprint
from fitsheet.plan.project import Plan
from fitsheet.run.direct import run_jobs
from fitsheet.run.workers import Workers

FILES = {"html": "report.html", "pdf": "report.pdf", "json": "results.json"}
_COMMA_BEFORE_NAME = re.compile(r",(?=\s*(?:`[^`]+`|[^=,`]+)\s*=)")
_NAME_AND_VALUE = re.compile(r"\s*(?:`([^`]+)`|([^=]+?))\s*=\s*(.+?)\s*")


@dataclass(frozen=True)
class _OneFile(Project):
    data: Path

    def file(self, path: str, *key: str | int) -> Path:
        return self.data


def given(options: Namespace, section: type[Analysis] | type[Reading]) -> dict[str, Any]:
    return {
        key: value
        for key, value in vars(options).items()
        if key in section.model_fields and value is not None
    }


def require_file(path: Path) -> None:
    if not path.is_file():
        nearby = [str(found) for found in path.parent.glob("*.*")]
        raise InputError(
            f"There is no file '{path}'. {suggestion(str(path), nearby) if nearby else 'Check the folder.'}"
        )


def run(options: Namespace) -> None:
    require_file(options.data)
    analysis = validate(
        Analysis, given(options, Analysis) | {"predict": [_point(text) for text in options.at]}
    )
    reading = validate(Reading, given(options, Reading))
    formats = list(options.format)
    if "pdf" in formats and not fingerprint.can_print():
        if formats == ["pdf"]:
            raise FitsheetError(fingerprint.NO_PANGO)
        formats.remove("pdf")
        print(f"warning: {fingerprint.NO_PANGO}", file=sys.stderr)
    targets = {format: options.output / FILES[format] for format in formats}
    _refuse_to_overwrite(options.output, targets)

    data = options.data.absolute()
    label = os.path.relpath(data) if data.is_relative_to(Path.cwd()) else data.name
    config = Config(
        datasets={"data": Dataset(file=label, **dict(reading))},
        models={"report": Model(data="data", **dict(analysis))},
    )
    with (
        closing(Workers()) as workers,
        tempfile.TemporaryDirectory(prefix="fitsheet-") as folder,
        chdir(folder),
    ):
        rules = ["load", "fit", "diagnose", "transform"]
        if formats != ["json"]:
            rules += ["figure", "compose"]
        if "pdf" in formats:
            rules.append("pdf")
        workers.warm(rules)
        plan = Plan(_OneFile(Path(), config, None, data))
        outputs = {output.format: output for output in plan.outputs}
        run_jobs(plan.graph, [outputs[format].job for format in (*formats, "json")], workers.run, at_once=2)
        contents = {
            format: (outputs[format].job.folder / outputs[format].paths[0]).read_bytes() for format in formats
        }
        warnings = {
            warning: None
            for format in formats
            for warning in files.read_json(outputs[format].job.marker)["warnings"]
        }
        summary = files.read_json(outputs["json"].job.marker)["summary"]
        recommended = files.read_json(outputs["json"].job.folder / outputs["json"].paths[0])[
            "transformations"
        ]["recommended"]
        command = plan.subjects.all["models.report"].about["command"]
    for format, content in contents.items():
        files.write(targets[format], content)
    print(summary)
    if recommended:
        print(f"  {shlex.join([*command[:2], str(options.data), recommended, *command[3:]])}")
    print(f"\nWrote {', '.join(map(str, targets.values()))}")
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)


def _point(text: str) -> dict[str, str]:
    """A comma separates two settings only when a name and = follow it, so a level may hold one."""
    point = {}
    for setting in _COMMA_BEFORE_NAME.split(text):
        found = _NAME_AND_VALUE.fullmatch(setting)
        if not found or (name := found[1] or found[2]) in point:
            raise InputError(f"--at {text}: give each predictor once, as name=value, such as --at x=1,g=a.")
        point[name] = re.sub(r"""^(["'])(.*)\1$""", r"\2", found[3])
    return point


def _refuse_to_overwrite(folder: Path, targets: dict[str, Path]) -> None:
    if blocker := next(
        (path for path in (folder, *folder.parents) if path.exists() and not path.is_dir()), None
    ):
        raise InputError(f"'{blocker}' is a file, not a folder. Choose another folder with -o.")
    for format, path in targets.items():
        if path.is_symlink() or (
            path.exists() and not (path.is_file() and _is_ours(format, path.read_bytes()))
        ):
            raise InputError(
                f"'{path}' exists and fitsheet did not write it. Move it, or choose another folder with -o."
            )


def _is_ours(format: str, content: bytes) -> bool:
    if format != "pdf":
        return {"html": b'<meta name="generator" content="fitsheet">', "json": b'\n "generator": "fitsheet"'}[
            format
        ] in content
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(content) as pdf:
            # A viewer that saves someone's notes appends to the file or replaces the producer.
            made_by = pdf.get_metadata_value("Creator"), pdf.get_metadata_value("Producer").partition(" ")[0]
            return made_by == ("fitsheet", "WeasyPrint") and content.count(b"%%EOF") == 1
    except pypdfium2.PdfiumError:
        return False
