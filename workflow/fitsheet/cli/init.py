"""fitsheet init: start a project."""

import json
import shlex
from argparse import Namespace
from pathlib import Path

from fitsheet import files
from fitsheet.cli.analysis_starter import ANALYSIS, analysis_starter
from fitsheet.cli.options import given_keys
from fitsheet.cli.starter import STARTER, Contents, as_yaml, dataset_keys, labelled_columns, trial_fit
from fitsheet.config.schema import Config, Reading
from fitsheet.errors import InputError, listing
from fitsheet.resources import PROFILES, ROOT, SNAKEFILE, TEMPLATES

EXAMPLE_TEMPLATES = (
    "lecture.md.j2",
    "worksheet.md.j2",
    "homework.md.j2",
    "week1.md.j2",
    "lab.md.j2",
    "midterm.md.j2",
    "practice.md.j2",
)

# What a project starts with when no data are given.
_TREES = ROOT / "data/trees.csv"
_TREES_FORMULA = "Volume ~ Girth"
_TREES_COLUMNS = {"Volume": {"label": "volume", "unit": "ft³"}, "Girth": {"label": "diameter", "unit": "in"}}


def run(options: Namespace) -> None:
    """Write a new project's files. If any is already there with other contents, write nothing."""
    _check_options(options)
    root: Path = options.project
    if options.analysis:
        contents = analysis_starter(options)
    else:
        contents = _example() if options.example else _course_starter(options)
        contents[".github/workflows/handouts.yml"] = (STARTER / "workflow.yml").read_bytes()
    contents |= _scaffolding()
    _refuse_to_overwrite(root, contents)
    contents |= _gitignore(root, rules=(ANALYSIS if options.analysis else STARTER) / "gitignore")
    files.write_all({root / path: content for path, content in contents.items()})

    print(f"Created {root}/:")
    for path in sorted(contents):
        print(f"  {path}")
    if options.analysis:
        print(
            "Nothing is shared. Git tracks data/, which the workflow reads, so keep the repository private."
        )
    print(f"Next: fitsheet build {shlex.quote(str(root))}")


def json_schema() -> str:
    """Return config/schema.json, from which an editor completes and checks the config."""
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | Config.model_json_schema()
    return json.dumps(schema, indent=1) + "\n"


def _check_options(options: Namespace) -> None:
    if bool(options.data) != bool(options.formula) or (options.example and options.data):
        raise InputError("Give --data and --formula together, or --example, or neither.")
    if options.example and options.analysis:
        raise InputError("--example copies a course, and --analysis starts a memo. Give only one of them.")
    if options.example and given_keys(options, Reading):
        raise InputError("--example reads no file of yours. Remove the options for reading one.")
    if options.family and not (options.analysis and options.data):
        raise InputError(
            "--family is for a memo on your data. Give it with --analysis, --data and --formula."
        )


def _scaffolding() -> Contents:
    """The files that are the same in every project."""
    return {
        "config/schema.json": json_schema().encode(),
        "Snakefile": SNAKEFILE.read_bytes(),
        "profiles/default/config.yaml": (PROFILES / "default/config.yaml").read_bytes(),
    }


def _refuse_to_overwrite(root: Path, contents: Contents) -> None:
    taken = [
        path
        for path, content in contents.items()
        if (root / path).exists() and files.file_sha256(root / path) != files.sha256(content)
    ]
    if taken:
        raise InputError(
            f"'{root}' already has {listing(taken)}. Choose another folder; nothing was written."
        )


def _gitignore(root: Path, rules: Path) -> Contents:
    """The folder's .gitignore with our rules added, or nothing if it has them already."""
    path = root / ".gitignore"
    existing = path.read_bytes() if path.exists() else b""
    ours = rules.read_bytes()
    if ours in existing:
        return {}
    return {".gitignore": existing + b"\n" + ours if existing else ours}


def _example() -> Contents:
    paths = [
        ROOT / "config/config.yaml",
        # The ozone data are for an analysis.
        *sorted(path for path in (ROOT / "data").iterdir() if not path.match("ozone*")),
        *(TEMPLATES / name for name in EXAMPLE_TEMPLATES),
    ]
    return {path.relative_to(ROOT).as_posix(): path.read_bytes() for path in paths}


def _course_starter(options: Namespace) -> Contents:
    """A config and a worksheet for one model."""
    data: Path = options.data or _TREES
    formula: str = options.formula or _TREES_FORMULA
    regression = trial_fit(data, formula, options)
    if options.data:
        dataset = dataset_keys(data, options, "case", labelled_columns(regression))
    else:
        dataset = dataset_keys(data, options, "tree", _TREES_COLUMNS)
    config_template = (STARTER / "config.yaml").read_text("utf-8")
    config = config_template.format(**dataset, formula=as_yaml({"formula": formula}, indent=4))
    worksheet = "worksheet.md.j2" if regression.simple else "worksheet-multiple.md.j2"
    return {
        "config/config.yaml": config.encode(),
        f"data/{data.name}": data.read_bytes(),
        "templates/worksheet.md.j2": (STARTER / worksheet).read_bytes(),
    }
