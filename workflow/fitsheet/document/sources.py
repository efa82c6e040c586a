"""The text of templates. A project's own file wins over the built-in one of the same name."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from fitsheet import delimited
from fitsheet.document.text import SLOT, VALUE
from fitsheet.resources import TEMPLATES

PROJECT_TEMPLATES = "templates/"
# The second name reaches the built-in file, for any macro that a project's own copy lacks.
COMPONENTS = ("components.html.j2", "./components.html.j2")
# The files of ready-made questions.
READY_MADE = (
    "ready.md.j2",
    "ready-multiple.md.j2",
    "ready-groups.md.j2",
    "ready-counts.md.j2",
    "ready-tests.md.j2",
)
# Patterns for quoted text, and for either of Jinja's tags.
STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
# The inside of a tag, which a }} within quotes does not end.
_INSIDE_TAG = rf"(?>{STRING}|.)*?"
TAG = rf"\{{%{_INSIDE_TAG}%\}}|\{{\{{{_INSIDE_TAG}\}}\}}"
# This many are enough to find a passage, and a pattern for thousands is slow.
_MAX_CHARACTERS_SOUGHT = 300


class Source(NamedTuple):
    """A template's text, and what messages call it."""

    text: str
    label: str


# By the name under which a template is included.
Sources = Mapping[str, Source]


def read_source(name: str, is_own: bool, root: Path = Path()) -> Source:
    """Read the built-in template of this name or, if it `is_own`, that of the project at `root`."""
    if is_own:
        label = f"{PROJECT_TEMPLATES}{name}"
        text = delimited.decode((root / PROJECT_TEMPLATES / name).read_bytes(), label)
    else:
        label = f"built-in {name}"
        text = (TEMPLATES / name).read_bytes().decode()
    return Source(text.replace("\r\n", "\n"), label)


def is_in_project(place: str) -> bool:
    """Whether a source's label, or a place that starts with one, names one of the author's templates."""
    return place.startswith(PROJECT_TEMPLATES)


def line_of(match: re.Match[str]) -> int:
    """Return the line, counted from 1, on which a match starts."""
    return match.string.count("\n", 0, match.start()) + 1


def locate(sources: Sources, text: str) -> str | None:
    """Return the template and line that hold the longest typed stretch of some text, if any does."""
    stretches = SLOT.sub("\0", VALUE.sub("\0", text)).split("\0")
    characters = "".join(max(stretches, key=len).split())[:_MAX_CHARACTERS_SOUGHT]
    if not characters:
        return None
    pattern = r"\s*".join(map(re.escape, characters))
    project_first = sorted(sources.values(), key=lambda source: not is_in_project(source.label))
    for source in project_first:
        match = re.search(pattern, source.text)
        if match:
            return f"{source.label}, line {line_of(match)}"
    return None
