"""A composed document: HTML whose formulas, images and questions are nodes that each medium sets its way."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from html import unescape
from pathlib import Path
from typing import Any

from fitsheet import files
from fitsheet.render.text import reveal

SLOT = re.compile("\ue000(\\d+)\ue001")
_BLOCK_TAG = re.compile(r"</?(?:p|div|li|t[dhr]|h\d|br|section|figcaption|caption|pre)\b[^>]*>")


@dataclass
class Node:
    kind: str
    html: str = ""
    block: bool = False
    data: dict[str, Any] = field(default_factory=dict)


@dataclass
class Draft:
    title: str = ""
    body: str = ""
    is_key: bool = False
    points: float = 0
    nodes: list[Node] = field(default_factory=list)
    # The listings, joined into one script that students can run.
    script: str = ""
    # Numbers that the check for leaks lets through.
    givens: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def add(self, kind: str, html: str = "", block: bool = False, **data: Any) -> str:
        """Store a node, and return the slot that stands for it in Markdown or HTML."""
        self.nodes.append(Node(kind, str(html), block, data))
        slot = f"\ue000{len(self.nodes) - 1}\ue001"
        return f"\n\n{slot}\n\n" if block else slot

    def expand(self, html: str, medium: Callable[[Node], str | None]) -> str:
        """Fill every slot, with the medium's version of a node where it has one."""

        def fill(slot: re.Match[str]) -> str:
            node = self.nodes[int(slot[1])]
            version = medium(node)
            return self.expand(node.html if version is None else version, medium)

        return SLOT.sub(fill, html)

    def find(self, *kinds: str, within: str | None = None) -> Iterator[Node]:
        """The nodes of some kinds that are actually on the page, in reading order."""
        for slot in SLOT.finditer(self.body if within is None else within):
            node = self.nodes[int(slot[1])]
            if node.kind in kinds:
                yield node
            yield from self.find(*kinds, within=node.html)

    def plain(self, html: str, without: tuple[str, ...] = ()) -> str:
        """The words, with a line for each block and formulas as their LaTeX."""

        def as_text(node: Node) -> str | None:
            if node.kind in without:
                return " "
            if node.kind == "maths":
                return node.data["tex"].replace("{,}", ",").replace("<", "&lt;")
            return f"<p>{node.data['alt'].replace('<', '&lt;')}</p>" if node.kind == "image" else None

        text = re.sub(r"<[^>]*>", "", _BLOCK_TAG.sub("\0", self.expand(html, as_text)))
        lines = (" ".join(line.split()) for line in reveal(unescape(text)).split("\0"))
        return "\n".join(filter(None, lines))

    def save(self, path: Path) -> None:
        files.write(path, json.dumps(self, default=vars))

    @classmethod
    def load(cls, path: Path) -> "Draft":
        fields = files.read_json(path)
        return cls(**fields | {"nodes": [Node(**node) for node in fields["nodes"]]})
