"""Extract all that a curious student could read in a finished file, and not only what it displays."""

import base64
import re
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

from fitsheet.document.tree import Image
from fitsheet.writers.word import package

# Generated content, and comments.
_CSS_WORDS = re.compile(r"(?s)content\s*:([^;}]*)|/\*(.*?)\*/")
# Comments, and the text of any element but a style. Metadata is matched in order to pass over it.
_SVG_WORDS = re.compile(
    r"(?s)<metadata.*?</metadata>|<!--(.*?)-->|<(?!style|!--)[^<>]*>([^<>]*\w[^<>]*)(?=<)"
)
# The numbers in these are geometry or names. The tree's own links are checked there.
_LAYOUT_ATTRIBUTES = {
    "style",
    "class",
    "id",
    "href",
    "xmlns",
    "width",
    "height",
    "viewbox",
    "transform",
    "points",
    "d",
    "x",
    "y",
    "lspace",
    "rspace",
    "minsize",
    "maxsize",
}
# In a Word file: the attributes that hold words, and the elements across which a word or number runs on.
_WORDY_ATTRIBUTES = ("descr", "title", "tooltip")
_WITHIN_A_WORD = {"r", "t", "hyperlink", "bookmarkStart", "bookmarkEnd"}


def _captured(pattern: re.Pattern[str], text: str) -> list[str]:
    return ["".join(groups) for groups in pattern.findall(text)]


def _words_in_data_uri(uri: str) -> list[str]:
    if not uri.startswith("data:image/svg"):
        return []
    svg = base64.b64decode(uri.partition(",")[2]).decode(errors="ignore")
    return _captured(_SVG_WORDS, svg)


def words_in_image(image: Image) -> list[str]:
    """Return an image's alternative text and, if it is the author's SVG, the text and comments in it."""
    return [image.alt, *_words_in_data_uri(image.uri)]


class _PageReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.texts: list[str] = []
        self.open_tag = ""

    def handle_starttag(self, tag: str, attributes: list[tuple[str, str | None]]) -> None:
        self.open_tag = tag
        for name, value in attributes:
            if value and value.startswith("data:"):
                self.texts += _words_in_data_uri(value)
            elif value and name not in _LAYOUT_ATTRIBUTES:
                self.texts.append(f"\n{value}\n")

    def handle_data(self, data: str) -> None:
        if self.open_tag == "style":
            self.texts += _captured(_CSS_WORDS, data)
        elif self.open_tag != "script":
            self.texts.append(data)

    def handle_endtag(self, tag: str) -> None:
        self.open_tag = ""

    def handle_comment(self, data: str) -> None:
        self.texts.append(data)


def text_of(path: Path) -> str:
    """Return a web page's text, comments, attributes and styles, or another file's text and properties."""
    if path.suffix == ".docx":
        return _word_text(path)
    return _page_text(path) if path.suffix == ".html" else _pdf_text(path)


def _page_text(path: Path) -> str:
    reader = _PageReader()
    reader.feed(path.read_text("utf-8"))
    return " ".join(reader.texts)


def _word_text(path: Path) -> str:
    """Every part is read: the body with its equations, the notes, the running heads and the properties."""
    pieces: list[str] = []
    for name, content in package.unzipped(path.read_bytes()).items():
        if name.endswith(".xml") and name != package.SEAL:  # which holds only hashes
            pieces += _word_pieces(ElementTree.fromstring(content))
    return re.sub(r"\n+", "\n", "".join(pieces))


def _word_pieces(element: ElementTree.Element) -> Iterator[str]:
    tag = element.tag.rpartition("}")[2]
    if tag in ("rPr", "instrText"):  # the look of a run, and the instruction of a field
        return
    boundary = "" if tag in _WITHIN_A_WORD else "\n"
    yield boundary
    for name, value in element.attrib.items():
        if name.rpartition("}")[2] in _WORDY_ATTRIBUTES:
            yield f"\n{value}\n"
    yield element.text or ""
    for child in element:
        yield from _word_pieces(child)
    yield boundary


def _pdf_text(path: Path) -> str:
    # It takes time to load, and a build without PDFs does not need it.
    import pypdfium2

    with pypdfium2.PdfDocument(path) as pdf:
        properties = [text for name, text in pdf.get_metadata_dict().items() if name != "Producer"]
        pages = [page.get_textpage().get_text_range() for page in pdf]
        is_form = bool(pdf.get_formtype())
    return "\n".join(properties + pages + (_spoken_names(path) if is_form else []))


def _spoken_names(path: Path) -> list[str]:
    """A viewer shows a field's spoken name as its tooltip. It may hold a label that the page does not."""
    import pikepdf

    with pikepdf.open(path) as pdf:
        return [str(field.TU) for field in pdf.Root.AcroForm.Fields]
