"""Write a document's slides as one self-contained web page."""

from markupsafe import Markup

from fitsheet.document import tree
from fitsheet.document.template_errors import located_errors
from fitsheet.writers.page import Theme
from fitsheet.writers.slides import FOOTNOTE, SlideWriter, slides_page
from fitsheet.writers.web import WebWriter, embedded_fonts


class _WebSlideWriter(SlideWriter, WebWriter):
    def slide_body(self, body: tree.Content) -> Markup:
        """A footnote follows the block that mentions it, and so stays on its slide."""
        html = self._waiting_notes()
        for block in body:
            html += self.write([block])
            html += self._waiting_notes()
        return html

    def _waiting_notes(self) -> Markup:
        html = Markup().join(FOOTNOTE.format(label=label, text=text) for label, text in self.notes)
        self.notes.clear()
        return html


def web_slides(document: tree.Document, theme: Theme, links: dict[str, str]) -> tuple[str, list[str]]:
    """Return the page and its warnings. `links` are the addresses of related files, by their text."""
    with located_errors(theme.sources):
        writer = _WebSlideWriter(theme.sources)
        slides = writer.slides(document)
        fonts = embedded_fonts(has_maths=any("<math" in slide.heading + slide.body for slide in slides))
        style = Markup(f"{fonts}\n{theme.css('screen.css', 'slides.css', 'slides-screen.css')}")
        script = Markup("\n".join(theme.sources[name].text for name in ("slides-fit.js", "slides.js")))
        return slides_page(theme, slides, links, style, script), writer.warnings
