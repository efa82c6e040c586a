"""A document as a self-contained web page."""

import base64
from collections.abc import Callable, Mapping
from functools import cache
from itertools import count

from markupsafe import Markup

from fitsheet import files
from fitsheet.document import tree
from fitsheet.document.sandbox import located_errors
from fitsheet.document.sources import Sources
from fitsheet.writers import formulas
from fitsheet.writers.html import HtmlWriter, anchor
from fitsheet.writers.page import Theme, font_rules, image_tag, page

# About what fits across a phone. A wider formula may break.
DISPLAY_EMS, INLINE_EMS = 18, 12
# A page gets its contents from this many entries and characters.
FEWEST_ENTRIES, FEWEST_CHARACTERS = 4, 2500


@cache
def _embedded_fonts(has_maths: bool) -> str:
    rules = font_rules(files.data_uri, "woff2").splitlines()
    return "\n".join(rule for rule in rules if has_maths or "Fitsheet Math" not in rule[:50])


class WebWriter(HtmlWriter):
    def __init__(self, sources: Sources) -> None:
        super().__init__(sources)
        # The id and text of each section and question, and whether it lies within a section.
        self.entries: list[tuple[str, str, bool]] = []
        self.notes: list[tuple[str, Markup]] = []
        self._sections = count(1)

    def formula(self, node: tree.Maths) -> str:
        pieces = formulas.as_mathml(node.mathml, DISPLAY_EMS if node.display else INLINE_EMS)
        wrapped = '<span class="formula inline" tabindex="0">{}</span>'
        return "<wbr>".join(
            wrapped.format(markup) if width > DISPLAY_EMS and not node.display else markup
            for markup, width in pieces
        )

    def footnote(self, node: tree.Footnote) -> str:
        if node.body:
            self.notes.append((node.label, self.write(node.body)))
        own = Markup(' id="to-note-{}"').format(node.label) * bool(node.body)
        return Markup('<sup><a href="#note-{0}"{1} aria-label="Note {0}">{0}</a></sup>').format(
            node.label, own
        )

    def image(self, node: tree.Image) -> str:
        return image_tag(
            node, node.uri or f"data:image/svg+xml;base64,{base64.b64encode(node.svg.encode()).decode()}"
        )

    def panels(self, node: tree.Figure) -> Markup:
        pictures = super().panels(node)
        return self.components.interactive(node.plot, pictures) if node.plot else pictures

    def heading(self, node: tree.Heading) -> str:
        html, id = super().heading(node), f"section-{next(self._sections)}"
        if html.startswith("<h2"):
            self.entries.append((id, self._without_links(node.body), False))
        return f'{html[:3]} id="{id}"{html[3:]}'

    def question(self, node: tree.Question) -> str:
        label, title = f"Question {node.number}", self._without_links(node.title)
        is_inner = any(id.startswith("section") for id, *_ in self.entries)
        self.entries.append((anchor(label), Markup(f"{label}{'. ' * bool(title)}{title}"), is_inner))
        return super().question(node)

    def _without_links(self, nodes: tree.Content) -> Markup:
        linked = (tree.Reference, tree.Footnote, tree.Span)
        is_plain = not any(tree.find(nodes, linked))
        return self.write(nodes if is_plain else [tree.Text(tree.plain(nodes, (tree.Footnote,)))])


def web_page(
    document: tree.Document,
    theme: Theme,
    links: Mapping[str, str] | None = None,
    body: Callable[[WebWriter], Markup] | None = None,
) -> str:
    """`links` are addresses by their text. `body` stands in for the document's own."""
    is_interactive = any(figure.plot for figure in tree.find(document.body, tree.Figure))
    with located_errors(theme.sources):
        writer = WebWriter(theme.sources)
        title = writer.write(document.title)
        content = body(writer) if body else writer.write(document.body)
        is_long = (
            len(writer.entries) >= FEWEST_ENTRIES and len(tree.plain(document.body)) >= FEWEST_CHARACTERS
        )
        navigation = writer.components.navigation(links or {}, writer.entries if is_long else [])
        scripts = ["page.js", *["plot.js"] * is_interactive]
        return page(
            document,
            theme,
            title=title,
            body=navigation + content + writer.components.notes(writer.notes),
            style=Markup(f"{_embedded_fonts('<math' in title + content)}\n{theme.css('screen.css')}"),
            script=Markup("\n".join(theme.sources[name].text for name in scripts)),
        )
