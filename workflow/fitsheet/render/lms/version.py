"""One version of a document, as the plain HTML that a learning management system accepts."""

import base64
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape

from fitsheet.errors import InputError
from fitsheet.render import maths
from fitsheet.render.draft import Draft, Node
from fitsheet.render.gradebook import Item, items
from fitsheet.render.text import reveal_html

INSTRUCTIONS = (
    "<p>Give numbers to at least four significant figures, "
    "with a decimal point and no thousands separator.</p>"
)
_PAGE_ONLY_MARKUP = re.compile(r' (class|id|tabindex|role|aria-label)="[^"]*"|<a href="#[^"]*">([^<]*)</a>')
_LINE_BREAK_OUTSIDE_CODE = re.compile(r"\s*\n\s*(?![^<]*</code>)")


@dataclass
class Version:
    name: str
    student: Draft
    key: Draft
    data: dict[str, bytes]
    files: dict[str, bytes] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.items: dict[int, Item] = {
            item.field["index"]: item for item in items(self.key) if item.field["number"]
        }
        if not self.items:
            raise InputError(
                "An LMS can mark only numbers and choices, and no question has one. Add one, or remove `lms`."
            )
        if [node.data["number"] for node in self.student.find("field")] != [
            node.data["number"] for node in self.key.find("field")
        ]:
            raise InputError(
                "The student copy and the key have different blanks. Move blanks out of {% if key %}."
            )

    def is_marked(self, node: Node) -> bool:
        return any(each.data["index"] in self.items for each in self.student.find("field", within=node.html))

    def html(
        self, draft: Draft, content: str, folder: str, special: Callable[[Node], str | None] = lambda _: None
    ) -> str:
        """Set part of a draft. Its images join `files` and are addressed under `folder`."""

        def medium(node: Node) -> str | None:
            if (own := special(node)) is not None:
                return own
            if node.kind == "maths":
                opening, closing = (r"\[", r"\]") if node.data["display"] else (r"\(", r"\)")
                return opening + escape(maths.as_tex(node.data["tex"])) + closing
            if node.kind == "image":
                return (
                    f'<img src="{folder}/{self._store(node)}" alt="{escape(node.data["alt"])}" '
                    f'style="max-width:100%" width="{_WIDTHS[node.data["size"]]}">'
                )
            return "" if node.kind == "space" else None

        html = re.sub(r"(</?h)\d", r"\g<1>4", draft.expand(content, medium))
        html = _PAGE_ONLY_MARKUP.sub(lambda match: match[2] or "", html)
        html = html.replace("<table>", '<table border="1" cellpadding="4">')
        # A brace in the author's or the data's words must not look like the start of a Moodle gap.
        return re.sub(r"\{(?=\d*:)", "{ ", _LINE_BREAK_OUTSIDE_CODE.sub("\n", reveal_html(html)))

    def downloads(self, folder: str) -> str:
        links = []
        for name, content in self.data.items():
            self.files[name] = content
            links.append(f'<a href="{folder}/{name}">{name}</a>')
        return f"<p>Data: {', '.join(links)}</p>" if links else ""

    def solutions(self, folder: str, number: str | None = None) -> str:
        blocks = [
            (f"<h4>Question {node.data['number']}</h4>" if number is None else "") + node.data["body"]
            for node in self.key.find("solution")
            if node.data["number"] and number in (None, node.data["number"])
        ]
        return self.html(self.key, "".join(blocks), folder)

    def _store(self, node: Node) -> str:
        kind, _, encoded = node.data["uri"].partition(";base64,")
        content, suffix = base64.b64decode(encoded), kind.partition("/")[2].partition("+")[0]
        known = next((name for name, stored in self.files.items() if stored == content), None)
        self.files[name := known or f"{self.name}_figure{len(self.files) + 1}.{suffix}"] = content
        return name


_WIDTHS = {"wide": 520, "half": 320, "quarter": 160, "own": 480}
