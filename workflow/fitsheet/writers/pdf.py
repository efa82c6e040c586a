"""Write a document as a tagged PDF. WeasyPrint is given our fonts and drawings, and can read nothing else."""

import base64
import io
import logging
import os
import re
import warnings
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from markupsafe import Markup

from fitsheet import files
from fitsheet.config.student import Student
from fitsheet.document import tree
from fitsheet.document.sources import Sources
from fitsheet.document.template_errors import located_errors
from fitsheet.errors import InputError
from fitsheet.resources import FONTS, library_file
from fitsheet.writers import formulas, typesetting, vector
from fitsheet.writers.html import HtmlWriter
from fitsheet.writers.page import Theme, font_rules, image_tag, page
from fitsheet.writers.pagination import paginate
from fitsheet.writers.speech import speak

# Before WeasyPrint loads Fontconfig: a configuration with no font folders keeps the machine's fonts out.
os.environ["FONTCONFIG_FILE"] = str(FONTS / "fonts.conf")
os.environ["SOURCE_DATE_EPOCH"] = "0"
warnings.filterwarnings("ignore", "No fonts configured")

import weasyprint
from weasyprint.text.fonts import FontConfiguration
from weasyprint.urls import URLFetcher, URLFetcherResponse

# A wider formula may break.
DISPLAY_EMS = 38
INLINE_EMS = 24
MAX_WARNING_LENGTH = 300
# In pixels to the point.
BITMAP_SCALE = 2.3
_BITMAP_CSS = "@page{size:600px 3000px;margin:0}img{display:block;width:100%}"
FALLBACK_FONT = library_file("matplotlib", "mpl-data/fonts/ttf/DejaVuSans.ttf")
_SPACE_AT_BLOCK_END = re.compile(r" +(?=</(?:p|li|td|th)>)")
_SPACE_AFTER_LONG_TEXT = re.compile(r" (?=<[a-z])(?<=[^<>]{50})")
_FORMULA_TAG = Markup('<img class="maths" style="width:{:.3f}em;vertical-align:{:.3f}em" src="{}" alt="{}">')


class Assets(URLFetcher):  # type: ignore[misc]
    """Serves WeasyPrint the files that were added to it and data URIs, and nothing else."""

    def __init__(self) -> None:
        super().__init__(allowed_protocols=["data"])
        self.stored: dict[str, tuple[bytes, str]] = {}

    def add(self, content: bytes, media_type: str) -> str:
        """Store a file and return its address.

        That depends on the content alone, because WeasyPrint writes a hash of it into the PDF.
        """
        address = f"asset:{files.sha256(content)[:24]}"
        self.stored[address] = (content, media_type)
        return address

    def fetch(self, url: str, headers: Any = None) -> URLFetcherResponse:
        """Answer WeasyPrint's request for an address."""
        if url not in self.stored:
            return super().fetch(url, headers)
        content, media_type = self.stored[url]
        return URLFetcherResponse(url, content, {"Content-Type": media_type})


class _WarningLog(logging.Handler):
    """Collects what WeasyPrint logs from now on. It carries on after a missing glyph or image."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []
        logging.getLogger("weasyprint").handlers = [self]

    def emit(self, record: logging.LogRecord) -> None:
        message = re.sub(r"data:[^\s'\"]{40,}", "an embedded image", record.getMessage())
        if ".notdef" in message:
            glyph = message.rpartition(": ")[2]
            message = f"No font has the character {glyph}. Put a font that has it in templates/fonts/."
        if "HarfBuzz-Subset" in message:
            return
        message = message[:MAX_WARNING_LENGTH]
        if message not in self.messages:
            self.messages.append(message)


class _Stylesheet(NamedTuple):
    css: weasyprint.CSS
    fonts: FontConfiguration
    warnings: list[str]


@cache
def _stylesheet(css: str, project_fonts: tuple[bytes, ...]) -> _Stylesheet:
    assets = Assets()
    rules = [font_rules(lambda font: assets.add(font.read_bytes(), "font/ttf"), "ttf")]
    for index, font in enumerate([FALLBACK_FONT.read_bytes(), *project_fonts]):
        rules.append(f'@font-face{{font-family:"Spare {index}";src:url("{assets.add(font, "font/ttf")}")}}')
    fonts = FontConfiguration()
    log = _WarningLog()
    parsed = weasyprint.CSS(string="\n".join([*rules, css]), font_config=fonts, url_fetcher=assets)
    return _Stylesheet(parsed, fonts, list(log.messages))


def load_stylesheet(css: str, fonts: Sequence[str]) -> _Stylesheet:
    """Return some CSS as WeasyPrint takes it, with our fonts and those of the project at these paths."""
    return _stylesheet(css, tuple(Path(font).read_bytes() for font in fonts))


class Overlay(Protocol):
    """What is added to pages once they are laid out, such as the fields of a form."""

    def lay_over(self, document: Any) -> None:
        """Add to WeasyPrint's pages, before they are written."""

    def finish(self, pdf: Any) -> None:
        """Add to the objects of the PDF, before they are saved."""


class _Printer:
    """Runs WeasyPrint, which lays out a stand-in for each of our drawings. `vector` explains why."""

    def __init__(self) -> None:
        self.assets = Assets()
        self.forms: dict[str, vector.Form] = {}

    def add_drawing(self, svg: str) -> str:
        """Return the address at which the HTML can show this drawing."""
        form = vector.to_form(svg)
        self.forms[form.id] = form
        return self.assets.add(form.stand_in, "image/jpeg")

    def print(
        self,
        html: str,
        stylesheet: _Stylesheet,
        overlay: Overlay | None = None,
        closes_gaps: bool = True,
        **options: Any,
    ) -> tuple[bytes, list[str]]:
        """Return the PDF and WeasyPrint's warnings."""
        logging.getLogger("weasyprint").propagate = False
        log = _WarningLog()
        source = weasyprint.HTML(string=html, url_fetcher=self.assets)
        options |= {"cache": {}, "stylesheets": [stylesheet.css]}
        render = partial(source.render, stylesheet.fonts, **options)
        document = paginate(source.etree_element, render) if closes_gaps else render()
        if overlay:
            overlay.lay_over(document)

        def finish(_: Any, pdf: Any) -> None:
            vector.swap_in(pdf, self.forms)
            if overlay:
                overlay.finish(pdf)

        pdf = document.write_pdf(finisher=finish, **options)
        for message in log.messages:
            if message.startswith(("Failed to load image", "Failed to render SVG")):
                raise InputError(
                    f"An image is damaged or refers to another file ({message}). Save it again as a PNG."
                )
        return pdf, list(log.messages)


class PrintWriter(HtmlWriter):
    """Writes the HTML that WeasyPrint lays out, and hands its drawings to `printer`."""

    def __init__(self, sources: Sources, formula_store: Path | None) -> None:
        super().__init__(sources)
        self.printer = _Printer()
        self.formula_store = formula_store
        self.missing_characters: set[str] = set()

    @property
    def overlay(self) -> Overlay | None:
        """What is to be added to the pages, of which a plain PDF has nothing."""
        return None

    def body(self, document: tree.Document) -> Markup:
        """Write all that follows a document's title."""
        return self.write(document.body)

    def finished(self, html: str) -> str:
        """Return a whole page as WeasyPrint needs it."""
        # WeasyPrint 70 leaves one word on a line if only the last space of a run of text overflows it.
        html = _SPACE_AT_BLOCK_END.sub("", html)
        html = _SPACE_AFTER_LONG_TEXT.sub("<span> </span>", html)
        # PDF/UA wants a list item's paragraphs inside a list body, and WeasyPrint makes one from a <dd>. The
        # author's own components may hold lists too.
        return html.replace("<li>", "<li><dd>").replace("</li>", "</dd></li>")

    def formula(self, node: tree.Maths) -> str:
        """Write each piece of a formula as a drawing, with its spoken words as the alternative text."""
        mathml = formulas.to_mathml(node.tex, node.display)
        html: list[str] = []
        line_width = 0.0
        for piece in formulas.break_into_pieces(mathml, DISPLAY_EMS if node.display else INLINE_EMS):
            drawing = typesetting.draw(piece, self.formula_store)
            self.missing_characters.update(drawing.missing)
            if html and not node.display:
                html.append(" ")
            elif html and line_width + drawing.width > DISPLAY_EMS:
                html.append("<br>")
                line_width = 0.0
            line_width += drawing.width
            address = self.printer.add_drawing(drawing.svg)
            html.append(_FORMULA_TAG.format(drawing.width, -drawing.depth, address, speak(piece) or "blank"))
        return "".join(html)

    def formula_warnings(self) -> list[str]:
        """Return a warning for each character that the formulas so far could not show."""
        return [
            f"No font has the character {character!r} in a formula. Move it outside."
            for character in sorted(self.missing_characters)
        ]

    def footnote(self, node: tree.Footnote) -> str:
        """Write the note's mark and, at its first mention, the text that goes to the foot of the page."""
        mark = Markup("<sup>{}</sup>").format(node.label)
        if not node.body:
            return mark
        # WeasyPrint would keep a note's newlines.
        body = Markup(re.sub(r"[ \t\n]+", " ", self.write(node.body)))
        return mark + Markup('<span class="at-foot">{} {}</span>').format(mark, body)

    def image(self, node: tree.Image) -> str:
        """Write the author's image as it is, and a drawing of ours as its stand-in."""
        return image_tag(node, node.uri or self.printer.add_drawing(node.svg))


def to_pdf(
    document: tree.Document,
    theme: Theme,
    fonts: Sequence[str],
    formula_store: Path | None = None,
    student: Student | None = None,
    make_writer: Callable[[Sources, Path | None], PrintWriter] = PrintWriter,
) -> tuple[bytes, list[str]]:
    """Return a document as a PDF, with a warning for anything that it could not show.

    `fonts` are the paths of the project's own. The folder `formula_store` keeps typeset formulas.
    """
    css = f"{theme.css('print.css')}\n@page{{size:{theme.course.paper}}}"
    stylesheet = load_stylesheet(css, fonts)
    with located_errors(theme.sources):
        writer = make_writer(theme.sources, formula_store)
        title = writer.write(document.title)
        html = page(document, theme, title=title, body=writer.body(document), student=student)
    html = writer.finished(html)
    # Closing a gap takes further layouts, which are not worth it for feedback that is read on a screen.
    pdf, layout_warnings = writer.printer.print(
        html, stylesheet, writer.overlay, closes_gaps=not document.is_feedback, pdf_variant="pdf/ua-1"
    )
    return pdf, [*stylesheet.warnings, *layout_warnings, *writer.formula_warnings()]


@lru_cache(maxsize=32)
def as_bitmap(svg: str, uri: str, width: int = 0) -> str:
    """Return an image as a data URI that any system can show. An SVG becomes a PNG of how it prints.

    That is `width` pixels wide, or else of a size that suits a screen.
    """
    if uri and not uri.startswith("data:image/svg"):
        return uri
    # Only the question banks and Word files need it, and it takes time to load.
    import pypdfium2

    printer = _Printer()
    html = f'<body style="margin:0;font-family:Fitsheet Sans"><img src="{uri or printer.add_drawing(svg)}">'
    printed, _ = printer.print(html, _stylesheet(_BITMAP_CSS, ()))
    png = io.BytesIO()
    with pypdfium2.PdfDocument(printed) as pdf:
        # The page is far taller than any image, so what lies below the image is cropped.
        bottom = min((item.get_bounds()[1] for item in pdf[0].get_objects(max_depth=1)), default=0)
        scale = width / pdf[0].get_width() if width else BITMAP_SCALE
        pdf[0].render(scale=scale, crop=(0, max(bottom, 0), 0, 0)).to_pil().save(png, "PNG")
    return f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
