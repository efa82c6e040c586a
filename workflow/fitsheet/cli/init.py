"""fitsheet init: start a project."""

import json
import re
import shlex
import textwrap
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path

import yaml

import fitsheet
from fitsheet import files
from fitsheet.cli.options import given_keys, require_file
from fitsheet.config.schema import Config, Reading
from fitsheet.describe.naming import Naming
from fitsheet.describe.text.data_used import reading_decisions
from fitsheet.errors import InputError, listing
from fitsheet.formula.expression import names
from fitsheet.formula.parser import parse
from fitsheet.resources import PROFILES, ROOT, SNAKEFILE, TEMPLATES

STARTER = TEMPLATES / "starter"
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

_MAX_DATASET_NAME_LENGTH = 40
_UNWRAPPED_YAML_WIDTH = 1000
# The contents of files, by their paths in the project.
Contents = dict[str, bytes]


def run(options: Namespace) -> None:
    """Write a new project's files. If any is already there with other contents, write nothing."""
    if bool(options.data) != bool(options.formula) or (options.example and options.data):
        raise InputError("Give --data and --formula together, or --example, or neither.")
    root: Path = options.project
    contents = _example() if options.example else _starter(options)
    contents |= _scaffolding()
    _refuse_to_overwrite(root, contents)
    contents |= _gitignore(root)
    files.write_all({root / path: content for path, content in contents.items()})

    print(f"Created {root}/:")
    for path in sorted(contents):
        print(f"  {path}")
    print(f"Next: fitsheet build {shlex.quote(str(root))}")


def json_schema() -> str:
    """Return config/schema.json, from which an editor completes and checks the config."""
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | Config.model_json_schema()
    return json.dumps(schema, indent=1) + "\n"


def _scaffolding() -> Contents:
    """The files that are the same in every project."""
    return {
        "config/schema.json": json_schema().encode(),
        "Snakefile": SNAKEFILE.read_bytes(),
        "profiles/default/config.yaml": (PROFILES / "default/config.yaml").read_bytes(),
        ".github/workflows/handouts.yml": (STARTER / "workflow.yml").read_bytes(),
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


def _gitignore(root: Path) -> Contents:
    """The folder's .gitignore with our rules added, or nothing if it has them already."""
    path = root / ".gitignore"
    existing = path.read_bytes() if path.exists() else b""
    ours = (STARTER / "gitignore").read_bytes()
    if ours in existing:
        return {}
    return {".gitignore": existing + b"\n" + ours if existing else ours}


def _example() -> Contents:
    paths = [
        ROOT / "config/config.yaml",
        *sorted((ROOT / "data").iterdir()),
        *(TEMPLATES / name for name in EXAMPLE_TEMPLATES),
    ]
    return {path.relative_to(ROOT).as_posix(): path.read_bytes() for path in paths}


def _starter(options: Namespace) -> Contents:
    """A config and a worksheet for one model, which is fitted first to be sure that they will build."""
    data: Path = options.data or _TREES
    formula: str = options.formula or _TREES_FORMULA
    require_file(data)
    reading = given_keys(options, Reading)
    regression = fitsheet.fit(data, formula, **reading)
    for sentence in reading_decisions(regression):
        print(sentence)
    if regression.exact:
        raise InputError(f"{formula} fits exactly, which leaves nothing to ask about. Choose other columns.")

    if options.data:
        naming = Naming(regression)
        case = "case"
        columns = {column: {"label": naming.label(column)} for column in names(parse(regression.formula))}
    else:
        case = "tree"
        columns = _TREES_COLUMNS
    config_template = (STARTER / "config.yaml").read_text("utf-8")
    config = config_template.format(
        name=_dataset_name(data),
        file=_as_yaml({"file": f"data/{data.name}", **reading, "case": case}, indent=4),
        columns=_as_yaml(columns, indent=6, one_line_each=True),
        formula=_as_yaml({"formula": formula}, indent=4),
    )
    worksheet = "worksheet.md.j2" if regression.simple else "worksheet-multiple.md.j2"
    return {
        "config/config.yaml": config.encode(),
        f"data/{data.name}": data.read_bytes(),
        "templates/worksheet.md.j2": (STARTER / worksheet).read_bytes(),
    }


def _dataset_name(file: Path) -> str:
    """The file's name as an identifier, which must start with a letter."""
    name = re.sub(r"[^a-z0-9]+", "_", file.stem.lower()).strip("_")[:_MAX_DATASET_NAME_LENGTH]
    if name[:1].isalpha():
        return name
    return f"data_{name}".rstrip("_")


def _as_yaml(mapping: Mapping[str, object], indent: int, one_line_each: bool = False) -> str:
    text = yaml.safe_dump(
        mapping,
        sort_keys=False,
        allow_unicode=True,
        default_flow_style=None if one_line_each else False,  # None puts the innermost mappings in braces.
        width=_UNWRAPPED_YAML_WIDTH,
    )
    return textwrap.indent(text, " " * indent).removesuffix("\n")
