"""Write a document as a self-contained web page."""

import base64
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from itertools import count
from typing import NamedTuple

from markupsafe import Markup

from fitsheet import files
from fitsheet.document import tree
from fitsheet.document.sources import Sources
from fitsheet.document.template_errors import located_errors
from fitsheet.writers import formulas, unbroken
from fitsheet.writers.html import HtmlWriter, anchor
from fitsheet.writers.page import Theme, font_rules, image_tag, page

# About what fits across a phone. A wider formula may break.
DISPLAY_EMS = 18
INLINE_EMS = 12
# A page needs both of these to get a table of contents.
MIN_CONTENTS_ENTRIES = 4
MIN_CONTENTS_CHARACTERS = 2500
_SCROLLING = Markup('<div class="scroll" tabindex="0">{}</div>')
# A title that holds any of these is listed as plain text, since an entry is a link and cannot hold another.
_NOT_IN_CONTENTS = (
    tree.Reference,
    tree.Footnote,
    tree.Link,
    tree.Emphasis,
    tree.Strong,
    tree.Code,
    tree.LineBreak,
)


class ContentsEntry(NamedTuple):
    """A section or a question in the table of contents. An inner one lies within a section."""

    id: str
    html: str
    is_inner: bool


class WebWriter(HtmlWriter):
    """Writes for a browser, and collects the table of contents and the footnotes as it goes."""

    def __init__(self, sources: Sources) -> None:
        super().__init__(sources)
        self.entries: list[ContentsEntry] = []
        # The label and the text of each footnote.
        self.notes: list[tuple[str, Markup]] = []
        self._section_numbers = count(1)

    def write(self, nodes: Iterable[tree.Node]) -> Markup:
        """Return the HTML of some nodes, in which no line can break between a box and its punctuation."""
        return unbroken.join_to_punctuation(super().write(nodes))

    def formula(self, node: tree.Maths) -> str:
        """Write MathML, in pieces between which the line may break."""
        room = DISPLAY_EMS if node.display else INLINE_EMS
        pieces = []
        for mathml, width in formulas.for_browser(node.tex, node.display, room, DISPLAY_EMS):
            if width > DISPLAY_EMS and not node.display:
                # It scrolls, as a displayed formula does already.
                pieces.append(f'<span class="formula inline" tabindex="0">{mathml}</span>')
            else:
                pieces.append(mathml)
        return "<wbr>".join(pieces if node.display else map(unbroken.box, pieces))

    def placed_gap(self, node: tree.Blank, margin: str = "") -> str:
        """Write a gap as a box. In a key it holds text, which wraps like any other."""
        html = super().placed_gap(node, margin)
        return html if node.answer else unbroken.box(html)

    def footnote(self, node: tree.Footnote) -> str:
        """Write a link to the note, which links back to its first mention."""
        target = Markup("")
        if node.body:
            self.notes.append((node.label, self.write(node.body)))
            target = Markup(' id="to-note-{}"').format(node.label)
        link = Markup('<sup><a href="#note-{label}"{target} aria-label="Note {label}">{label}</a></sup>')
        return link.format(label=node.label, target=target)

    def image(self, node: tree.Image) -> str:
        """Write an image with its contents in its address."""
        address = node.uri or f"data:image/svg+xml;base64,{base64.b64encode(node.svg.encode()).decode()}"
        return image_tag(node, address)

    def panels(self, node: tree.Figure) -> Markup:
        """Write the images of a figure, with the points of an interactive plot if it has one."""
        images = Markup().join(map(self._readable_panel, node.panels))
        return self.components.interactive(node.plot, images) if node.plot else images

    def _readable_panel(self, image: tree.Image) -> Markup:
        """Shrunk to the width of a phone, a wide panel could not be read, so it scrolls as a table does."""
        html = self.write([image])
        return _SCROLLING.format(html) if image.size == "wide" else html

    def heading(self, node: tree.Heading) -> str:
        """Write a heading that can be linked to, and list it if it is of the highest level."""
        tag = self.heading_tag(node.level)
        html = self.heading_words(node)
        id = f"section-{next(self._section_numbers)}"
        if tag == "h2":
            self.entries.append(ContentsEntry(id, self._entry_html(node.body), is_inner=False))
        return f'<{tag} id="{id}">{html}</{tag}>\n'

    def question(self, node: tree.Question) -> str:
        """Write a question, and list it."""
        label = f"Question {node.number}"
        title = self._entry_html(node.title)
        html = Markup(f"{label}. {title}" if title else label)
        is_inner = any(entry.id.startswith("section") for entry in self.entries)
        self.entries.append(ContentsEntry(anchor(label), html, is_inner))
        return super().question(node)

    def navigation(self, document: tree.Document, links: Mapping[str, str]) -> Markup:
        """Write the links to related files and, for a long document that has been written, its contents."""
        has_contents = (
            len(self.entries) >= MIN_CONTENTS_ENTRIES
            and len(tree.plain(document.body)) >= MIN_CONTENTS_CHARACTERS
        )
        return self.components.navigation(links, self.entries if has_contents else [])

    def _entry_html(self, title: tree.Content) -> Markup:
        if any(tree.find(title, _NOT_IN_CONTENTS)):
            title = [tree.Text(tree.plain(title, without=(tree.Footnote,)))]
        return self.write(title)


@cache
def embedded_fonts(has_maths: bool) -> str:
    """Return the CSS that holds our fonts. That for maths is large, so only a page that needs it has it."""
    rules = font_rules(files.data_uri, "woff2").splitlines()
    if not has_maths:
        rules = [rule for rule in rules if not rule.startswith('@font-face{font-family:"Fitsheet Math"')]
    return "\n".join(rules)


def web_page(
    document: tree.Document,
    theme: Theme,
    links: Mapping[str, str] | None = None,
    body: Callable[[WebWriter], Markup] | None = None,
) -> str:
    """Return a document as one HTML file, with its fonts, styles, scripts and images inside it.

    `links` are the addresses of related files, by their text. `body` stands in for the document's own.
    """
    scripts = ["page.js"]
    if any(figure.plot for figure in tree.find(document.body, tree.Figure)):
        scripts.append("plot.js")
    with located_errors(theme.sources):
        writer = WebWriter(theme.sources)
        title = writer.write(document.title)
        content = body(writer) if body else writer.write(document.body)
        navigation = writer.navigation(document, links or {})
        fonts = embedded_fonts(has_maths="<math" in title + content)
        return page(
            document,
            theme,
            title=title,
            body=navigation + content + writer.components.notes(writer.notes),
            style=Markup(f"{fonts}\n{theme.css('screen.css')}"),
            script=Markup("\n".join(theme.sources[name].text for name in scripts)),
        )
