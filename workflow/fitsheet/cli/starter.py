"""What the starting projects for a course and for an analysis have in common."""

import re
import textwrap
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path

import yaml

import fitsheet
from fitsheet.cli.options import given_keys, require_file
from fitsheet.config.schema import Reading
from fitsheet.describe.naming import Naming
from fitsheet.describe.text.data_used import reading_decisions
from fitsheet.errors import InputError
from fitsheet.formula.expression import names
from fitsheet.formula.parser import parse
from fitsheet.resources import TEMPLATES
from fitsheet.results.fit import FitResult

STARTER = TEMPLATES / "starter"

_MAX_DATASET_NAME_LENGTH = 40
_UNWRAPPED_YAML_WIDTH = 1000
# The contents of files, by their paths in the project.
Contents = dict[str, bytes]


def trial_fit(data: Path, formula: str, options: Namespace) -> FitResult:
    """Fit the model, to be sure that the project will build, and say how its file was read."""
    require_file(data)
    regression = fitsheet.fit(data, formula, family=options.family, **given_keys(options, Reading))
    for sentence in reading_decisions(regression):
        print(sentence)
    if regression.exact:
        raise InputError(f"{formula} fits exactly, which leaves nothing to ask about. Choose other columns.")
    return regression


def labelled_columns(regression: FitResult) -> dict[str, dict[str, str]]:
    """Return the config's `columns` for those of a formula, with labels for the user to improve."""
    naming = Naming(regression)
    return {column: {"label": naming.label(column)} for column in names(parse(regression.formula))}


def dataset_keys(
    data: Path, options: Namespace, case: str, columns: Mapping[str, Mapping[str, str]]
) -> dict[str, str]:
    """Return the `name`, `file` and `columns` that go into the text of a starting config."""
    return {
        "name": _dataset_name(data),
        "file": as_yaml(
            {"file": f"data/{data.name}", **given_keys(options, Reading), "case": case}, indent=4
        ),
        "columns": as_yaml(columns, indent=6, one_line_each=True),
    }


def as_yaml(mapping: Mapping[str, object], indent: int, one_line_each: bool = False) -> str:
    """Write a part of the config."""
    text = yaml.safe_dump(
        mapping,
        sort_keys=False,
        allow_unicode=True,
        default_flow_style=None if one_line_each else False,  # None puts the innermost mappings in braces.
        width=_UNWRAPPED_YAML_WIDTH,
    )
    return textwrap.indent(text, " " * indent).removesuffix("\n")


def _dataset_name(file: Path) -> str:
    """The file's name as an identifier, which must start with a letter."""
    name = re.sub(r"[^a-z0-9]+", "_", file.stem.lower()).strip("_")[:_MAX_DATASET_NAME_LENGTH]
    if name[:1].isalpha():
        return name
    return f"data_{name}".rstrip("_")
