"""What one build is asked for, and how that is read from Snakemake's command line."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fitsheet.config.loading import load_project
from fitsheet.config.project import Project
from fitsheet.config.yaml_text import YamlText
from fitsheet.errors import InputError, suggestion
from fitsheet.publish.publication import OPTIONAL_FORMATS

# Those that a build makes unless it is told otherwise.
FORMATS = ("html", "pdf")
_REQUEST_KEYS = ("only", "format", "strict")
_TRUE_WORDS = ("1", "true", "yes", "on")
_FALSE_WORDS = ("", "0", "false", "no", "off")


@dataclass(frozen=True)
class Request:
    """The options `--only`, `--format` and `--strict`."""

    # Documents, models, "public", or paths in reports/. With none, everything is built.
    only: Sequence[str] = ()
    formats: Sequence[str] = FORMATS
    strict: bool = False


def read_request(config_files: Sequence[Path], config_pairs: Sequence[str]) -> tuple[Project, Request]:
    """Load the project with Snakemake's `--configfile` and `--config` laid over its config.

    They are parsed again here, because Snakemake would turn a value such as 007 into 7.
    """
    layers = [YamlText(path.read_bytes(), path.name) for path in config_files]
    layers += [YamlText.of_pair(pair) for pair in config_pairs]
    options = {}
    for layer in layers:
        for key in _REQUEST_KEYS:
            if key in layer.value:
                options[key] = layer.value.pop(key)

    formats = [name.lower() for name in _as_list(options.get("format"))]
    for name in formats:
        if name not in (*FORMATS, *OPTIONAL_FORMATS, "json"):
            raise InputError(f"'{name}' is not a format. {suggestion(name, (*FORMATS, *OPTIONAL_FORMATS))}")
    strict = str(options.get("strict") or "").lower()
    if strict not in (*_TRUE_WORDS, *_FALSE_WORDS):
        raise InputError(f"`strict` must be true or false, not '{strict}'.")
    project = load_project(Path(), layers)
    return project, Request(_as_list(options.get("only")), formats or FORMATS, strict in _TRUE_WORDS)


def _as_list(value: Any) -> list[str]:
    """Accept either a list or text with commas."""
    if not value:
        return []
    items = value.split(",") if isinstance(value, str) else value
    return [str(item).strip() for item in items]
