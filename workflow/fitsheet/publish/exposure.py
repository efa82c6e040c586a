"""All that a curious student could read in a finished file, and not only what it displays."""

import base64
import re
from html.parser import HTMLParser
from pathlib import Path

from fitsheet.document.tree import Image

_CSS_WORDS = re.compile(r"(?s)content\s*:([^;}]*)|/\*(.*?)\*/")
_SVG_WORDS = re.compile(
    r"(?s)<metadata.*?</metadata>|<!--(.*?)-->|<(?!style|!--)[^<>]*>([^<>]*\w[^<>]*)(?=<)"
)
_LAYOUT = (
    "style class d width height viewbox transform points x y xmlns lspace rspace minsize maxsize id href"
)


def _found(pattern: re.Pattern[str], text: str) -> list[str]:
    return ["".join(groups) for groups in pattern.findall(text)]


def _words_at(uri: str) -> list[str]:
    is_drawing = uri.startswith("data:image/svg")
    return (
        _found(_SVG_WORDS, base64.b64decode(uri.partition(",")[2]).decode(errors="ignore"))
        if is_drawing
        else []
    )


def words_in_image(image: Image) -> list[str]:
    return [image.alt, *_words_at(image.uri)]


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.texts: list[str] = []
        self.inside = ""

    def handle_starttag(self, tag: str, attributes: list[tuple[str, str | None]]) -> None:
        self.inside = tag
        for name, value in attributes:
            if value and value.startswith("data:"):
                self.texts += _words_at(value)
            elif value and name not in _LAYOUT.split():
                self.texts.append(f"\n{value}\n")

    def handle_data(self, data: str) -> None:
        if self.inside == "style":
            self.texts += _found(_CSS_WORDS, data)
        elif self.inside != "script":
            self.texts.append(data)

    def handle_endtag(self, tag: str) -> None:
        self.inside = ""

    def handle_comment(self, data: str) -> None:
        self.texts.append(data)


def text_of(path: Path) -> str:
    """A page's text, comments, attributes and styles, or a PDF's text and properties."""
    if path.suffix == ".html":
        (page := _Page()).feed(path.read_text("utf-8"))
        return " ".join(page.texts)
    import pypdfium2

    with pypdfium2.PdfDocument(path) as pdf:
        properties = (text for name, text in pdf.get_metadata_dict().items() if name != "Producer")
        return "\n".join([*properties, *(each.get_textpage().get_text_range() for each in pdf)])
