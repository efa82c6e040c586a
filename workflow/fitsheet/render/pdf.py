"""A draft as a tagged PDF. WeasyPrint is given our fonts and drawings, and can read nothing else."""

import logging
import os
import re
import warnings
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from fitsheet import files
from fitsheet.errors import InputError
from fitsheet.render import vector
from fitsheet.render.draft import Draft
from fitsheet.render.page import font_rules, print_page
from fitsheet.resources import FONTS, library_file

# Before WeasyPrint loads Fontconfig: a configuration with no font folders keeps the machine's fonts out.
os.environ["FONTCONFIG_FILE"] = str(FONTS / "fonts.conf")
os.environ["SOURCE_DATE_EPOCH"] = "0"
warnings.filterwarnings("ignore", "No fonts configured")

import weasyprint
from weasyprint.text.fonts import FontConfiguration
from weasyprint.urls import URLFetcher, URLFetcherResponse

_SPARE_FONTS = (library_file("matplotlib", "mpl-data/fonts/ttf/DejaVuSans.ttf"),)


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
    css: str, own_fonts: tuple[tuple[str, str], ...]
) -> tuple[weasyprint.CSS, FontConfiguration, list[str]]:
    assets, configuration, complaints = Assets(), FontConfiguration(), _Complaints()

    def address(font: Path) -> str:
        return assets.add(font.read_bytes(), "font/ttf")

    spares = [*_SPARE_FONTS, *(Path(path) for path, _ in own_fonts)]
    rules = [
        f'@font-face{{font-family:"Spare {index}";src:url("{address(font)}")}}'
        for index, font in enumerate(spares)
    ]
    logging.getLogger("weasyprint").handlers = [complaints]
    sheet = weasyprint.CSS(
        string="\n".join([font_rules(address, "ttf"), *rules, css]),
        font_config=configuration,
        url_fetcher=assets,
    )
    return sheet, configuration, list(complaints.messages)


def to_pdf(draft: Draft, settings: Mapping[str, Any]) -> tuple[bytes, list[str]]:
    """The document, and anything that it could not show."""
    logger, assets, complaints = logging.getLogger("weasyprint"), Assets(), _Complaints()
    logger.propagate = False
    look = settings["look"]
    css = "\n".join(look["sources"][name][0] for name in ("style.css", "print.css", "custom.css"))
    css += f"\n@page{{size:{look['paper']}}}"
    stylesheet, fonts, css_complaints = _stylesheet(css, tuple(map(tuple, look["fonts"])))
    logger.handlers = [complaints]
    forms: dict[str, vector.Form] = {}

    def embed(svg: str) -> str:
        form = vector.to_form(svg)
        forms[form.id] = form
        return assets.add(form.stand_in, "image/jpeg")

    page = print_page(draft, settings, embed)
    pdf = weasyprint.HTML(string=page, url_fetcher=assets).write_pdf(
        stylesheets=[stylesheet],
        font_config=fonts,
        pdf_variant="pdf/ua-1",
        finisher=lambda _, pdf: vector.swap_in(pdf, forms),
    )
    if any(
        message.startswith(("Failed to load image", "Failed to render SVG"))
        for message in complaints.messages
    ):
        raise InputError(
            f"An image is damaged or refers to another file ({next(iter(complaints.messages))}). "
            "Save it again as a PNG."
        )
    return pdf, [*css_complaints, *complaints.messages]
