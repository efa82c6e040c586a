"""The text of templates. A project's own file wins over the built-in one of the same name."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from fitsheet import delimited
from fitsheet.document.text import SLOT, VALUE
from fitsheet.resources import TEMPLATES

OWN = "templates/"
# The second name reaches the built-in file, for any macro that a project's own copy lacks.
COMPONENTS = ("components.html.j2", "./components.html.j2")


class Source(NamedTuple):
    text: str
    # What messages call it.
    label: str


Sources = Mapping[str, Source]


def read_source(name: str, is_own: bool, root: Path = Path()) -> Source:
    content = ((root / OWN if is_own else TEMPLATES) / name).read_bytes()
    label = f"{OWN}{name}" if is_own else f"built-in {name}"
    text = delimited.decode(content, label) if is_own else content.decode()
    return Source(text.replace("\r\n", "\n"), label)


def locate(sources: Sources, text: str) -> str | None:
    """The template line that holds the longest typed stretch of some text."""
    typed = max(SLOT.sub("\0", VALUE.sub("\0", text)).split("\0"), key=len)
    pattern = r"\s*".join(map(re.escape, "".join(typed.split())))
    for source in sorted(sources.values(), key=lambda source: not source.label.startswith(OWN)):
        if pattern and (found := re.search(pattern, source.text)):
            return f"{source.label}, line {source.text.count(chr(10), 0, found.start()) + 1}"
    return None
