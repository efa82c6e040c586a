"""A document as a tagged PDF. WeasyPrint is given our fonts and drawings, and can read nothing else."""

import base64
import io
import logging
import os
import re
import warnings
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from markupsafe import Markup

from fitsheet import files
from fitsheet.config.schema import Student
from fitsheet.document import tree
from fitsheet.document.sandbox import located_errors
from fitsheet.document.sources import Sources
from fitsheet.errors import InputError
from fitsheet.resources import FONTS, library_file
from fitsheet.writers import formulas, vector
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
DISPLAY_EMS, INLINE_EMS = 38, 24
_SPARE_FONT = library_file("matplotlib", "mpl-data/fonts/ttf/DejaVuSans.ttf")


class Assets(URLFetcher):  # type: ignore[misc]
    """Addresses come from content, because WeasyPrint writes a hash of each into the PDF."""

    def __init__(self) -> None:
        super().__init__(allowed_protocols=["data"])
        self.stored: dict[str, tuple[bytes, str]] = {}

    def add(self, content: bytes, media_type: str) -> str:
        address = f"asset:{files.sha256(content)[:24]}"
        self.stored[address] = (content, media_type)
        return address

    def fetch(self, url: str, headers: Any = None) -> URLFetcherResponse:
        if url not in self.stored:
            return super().fetch(url, headers)
        content, media_type = self.stored[url]
        return URLFetcherResponse(url, content, {"Content-Type": media_type})


class _Complaints(logging.Handler):
    """WeasyPrint logs a missing glyph or image and carries on."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: dict[str, None] = {}

    def emit(self, record: logging.LogRecord) -> None:
        message = re.sub(r"data:[^\s'\"]{40,}", "an embedded image", record.getMessage())
        if ".notdef" in message:
            glyph = message.rpartition(": ")[2]
            message = f"No font has the character {glyph}. Put a font that has it in templates/fonts/."
        if "HarfBuzz-Subset" not in message:
            self.messages[message[:300]] = None


@cache
def _stylesheet(
    css: str, own_fonts: tuple[bytes, ...]
) -> tuple[weasyprint.CSS, FontConfiguration, list[str]]:
    assets, configuration, complaints = Assets(), FontConfiguration(), _Complaints()

    def address(font: Path) -> str:
        return assets.add(font.read_bytes(), "font/ttf")

    spares = [_SPARE_FONT.read_bytes(), *own_fonts]
    rules = [
        f'@font-face{{font-family:"Spare {index}";src:url("{assets.add(font, "font/ttf")}")}}'
        for index, font in enumerate(spares)
    ]
    logging.getLogger("weasyprint").handlers = [complaints]
    sheet = weasyprint.CSS(
        string="\n".join([font_rules(address, "ttf"), *rules, css]),
        font_config=configuration,
        url_fetcher=assets,
    )
    return sheet, configuration, list(complaints.messages)


class _Drawings:
    """Our drawings, which WeasyPrint lays out as stand-ins."""

    def __init__(self) -> None:
        self.assets, self.forms = Assets(), dict[str, vector.Form]()

    def address(self, svg: str) -> str:
        form = vector.to_form(svg)
        self.forms[form.id] = form
        return self.assets.add(form.stand_in, "image/jpeg")

    def print(self, html: str, font_config: FontConfiguration, **options: Any) -> tuple[bytes, list[str]]:
        logger, complaints = logging.getLogger("weasyprint"), _Complaints()
        logger.propagate, logger.handlers = False, [complaints]
        source, printing = weasyprint.HTML(string=html, url_fetcher=self.assets), {"cache": {}, **options}
        document = paginate(source.etree_element, lambda: source.render(font_config, **printing))
        pdf = document.write_pdf(finisher=lambda _, pdf: vector.swap_in(pdf, self.forms), **printing)
        for message in complaints.messages:
            if message.startswith(("Failed to load image", "Failed to render SVG")):
                raise InputError(
                    f"An image is damaged or refers to another file ({message}). Save it again as a PNG."
                )
        return pdf, list(complaints.messages)


class PrintWriter(HtmlWriter):
    def __init__(self, sources: Sources, formula_store: Path | None) -> None:
        super().__init__(sources)
        self.drawings, self.formula_store = _Drawings(), formula_store
        self.missing: set[str] = set()

    def formula(self, node: tree.Maths) -> str:
        tags, used = list[str](), 0.0
        tag = Markup('<img class="maths" style="width:{:.3f}em;vertical-align:{:.3f}em" src="{}" alt="{}">')
        for piece in formulas.pieces(node.mathml, DISPLAY_EMS if node.display else INLINE_EMS):
            spoken, drawing = speak(piece) or "blank", formulas.as_svg(piece, self.formula_store)
            self.missing |= set(drawing.missing)
            is_full = node.display and tags and used + drawing.width > DISPLAY_EMS
            tags.append("<br>" if is_full else " " * bool(tags and not node.display))
            used = drawing.width + used * (not is_full)
            tags.append(tag.format(drawing.width, -drawing.depth, self.drawings.address(drawing.svg), spoken))
        return "".join(tags)

    def footnote(self, node: tree.Footnote) -> str:
        # WeasyPrint would keep a note's newlines.
        body = Markup(re.sub(r"[ \t\n]+", " ", self.write(node.body)))
        note = Markup('<span class="at-foot"><sup>{}</sup> {}</span>').format(node.label, body)
        return Markup("<sup>{}</sup>").format(node.label) + note * bool(node.body)

    def image(self, node: tree.Image) -> str:
        return image_tag(node, node.uri or self.drawings.address(node.svg))


def to_pdf(
    document: tree.Document,
    theme: Theme,
    fonts: Sequence[str],
    formula_store: Path | None = None,
    student: Student | None = None,
) -> tuple[bytes, list[str]]:
    """The document, and anything that it could not show. `fonts` are the project's own."""
    css = f"{theme.css('print.css')}\n@page{{size:{theme.course.paper}}}"
    stylesheet, font_config, css_complaints = _stylesheet(
        css, tuple(Path(font).read_bytes() for font in fonts)
    )
    with located_errors(theme.sources):
        writer = PrintWriter(theme.sources, formula_store)
        html = page(
            document,
            theme,
            title=writer.write(document.title),
            body=writer.write(document.body),
            student=student,
        )
    # PDF/UA wants a list item's paragraphs inside a list body, and WeasyPrint makes one from a <dd>. The
    # author's own components may hold lists too.
    html = html.replace("<li>", "<li><dd>").replace("</li>", "</dd></li>")
    pdf, complaints = writer.drawings.print(
        html, stylesheets=[stylesheet], font_config=font_config, pdf_variant="pdf/ua-1"
    )
    missing = [
        f"No font has the character {each!r} in a formula. Move it outside."
        for each in sorted(writer.missing)
    ]
    return pdf, [*css_complaints, *complaints, *missing]


@lru_cache(maxsize=32)
def as_bitmap(svg: str, uri: str) -> str:
    """An image as a data URI that any system can show. A drawing becomes a PNG of how it prints."""
    if uri and not uri.startswith("data:image/svg"):
        return uri
    import pypdfium2

    drawings, stream = _Drawings(), io.BytesIO()
    stylesheet, font_config, _ = _stylesheet(
        "@page{size:600px 3000px;margin:0}img{display:block;width:100%}", ()
    )
    html = f'<body style="margin:0;font-family:Fitsheet Sans"><img src="{uri or drawings.address(svg)}">'
    with pypdfium2.PdfDocument(
        drawings.print(html, stylesheets=[stylesheet], font_config=font_config)[0]
    ) as pdf:
        bottom = min((each.get_bounds()[1] for each in pdf[0].get_objects(max_depth=1)), default=0)
        pdf[0].render(scale=2.3, crop=(0, max(bottom, 0), 0, 0)).to_pil().save(stream, "PNG")
    return f"data:image/png;base64,{base64.b64encode(stream.getvalue()).decode()}"
