"""The elements of Pandoc's JSON syntax tree that a Word file is made of."""

from typing import Any

from fitsheet.writers.xml_tools import xml_text

Element = dict[str, Any]
Elements = list[Element]

LINE_BREAK: Element = {"t": "LineBreak"}
# Pandoc cannot set this property of a paragraph. It goes in as content, and `package` moves it to its place.
KEEP_WITH_NEXT = "<w:keepNext/>"


def element(kind: str, content: Any) -> Element:
    """Make an element of one of Pandoc's kinds, such as "Emph"."""
    return {"t": kind, "c": content}


def attributes(id: str = "", language: str = "", **pairs: str) -> list[Any]:
    """Return an element's identifier, classes and further attributes, as Pandoc takes them."""
    classes = [language] if language else []
    return [id, classes, [[name.replace("_", "-"), value] for name, value in pairs.items()]]


def words(text: str) -> Element:
    """Make text that Pandoc writes as it is, with every space."""
    return element("Str", xml_text(text))


def styled(style: str, inlines: Elements) -> Element:
    """Set some inlines in a named character style."""
    return element("Span", [attributes(custom_style=style), inlines])


def bookmark(name: str, inlines: Elements) -> Element:
    """Make some inlines the target of links to this name."""
    return element("Span", [attributes(name), inlines])


def link(address: str, inlines: Elements, title: str = "") -> Element:
    """Make a link to an address, or to "#" and the name of a bookmark."""
    return element("Link", [attributes(), inlines, [address, xml_text(title)]])


def paragraph(style: str, inlines: Elements, keeps_with_next: bool = False) -> Element:
    """Make a paragraph in a named style."""
    if keeps_with_next:
        inlines = [inline_xml(KEEP_WITH_NEXT), *inlines]
    # Pandoc would drop an empty paragraph, which a table's cell must have.
    content = element("Para", inlines or [inline_xml("<w:r/>")])
    return element("Div", [attributes(custom_style=style), [content]])


def numbered_list(items: list[Elements], start: int = 1, numerals: str = "Decimal") -> Element:
    """Make a list that is counted in "Decimal" or "UpperAlpha"."""
    return element("OrderedList", [[start, {"t": numerals}, {"t": "Period"}], items])


def inline_xml(xml: str) -> Element:
    """Pass Word's own markup into a paragraph. It must hold no text of a user's."""
    return element("RawInline", ["openxml", xml])


def block_xml(xml: str) -> Element:
    """Pass Word's own markup between paragraphs. It must hold no text of a user's."""
    return element("RawBlock", ["openxml", xml])


def field_xml(instruction: str, shown: str, is_bold: bool = False) -> str:
    """Return a field, such as "PAGE", with what it shows until Word works it out again."""
    runs = [
        '<w:fldChar w:fldCharType="begin"/>',
        f'<w:instrText xml:space="preserve"> {instruction} </w:instrText>',
        '<w:fldChar w:fldCharType="separate"/>',
        f"<w:t>{shown}</w:t>",
        '<w:fldChar w:fldCharType="end"/>',
    ]
    look = "<w:rPr><w:b/></w:rPr>" if is_bold else ""
    return "".join(f"<w:r>{look}{run}</w:r>" for run in runs)
