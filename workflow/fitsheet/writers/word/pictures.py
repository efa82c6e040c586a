"""Turn images into files that Word and LibreOffice both show, at the size that they have in print."""

import base64
import io
import re

from PIL import Image, ImageOps

from fitsheet import files
from fitsheet.document import tree
from fitsheet.errors import InputError
from fitsheet.writers.word.elements import Element, attributes, element, words

# In points, as in print.css.
_PANEL_WIDTHS = {"wide": 374, "half": 226, "quarter": 113}
_MAX_HEIGHT = 595
_POINTS_PER_INCH = 72
_POINTS_PER_PIXEL = 0.75
_DOTS_PER_INCH = 300
_POINTS_PER_UNIT = {"": 0.75, "px": 0.75, "pt": 1, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4}
_SVG_WIDTH = re.compile(rb"""<svg\b[^>]*?\swidth=["'](\d*\.?\d+)(px|pt|in|cm|mm|)["']""")
_EXIF_ORIENTATION = 0x0112


class Pictures:
    """The pictures of one document."""

    def __init__(self) -> None:
        # By the names under which Pandoc is to find them.
        self.files: dict[str, bytes] = {}

    def add(self, image: tree.Image, room: float, max_height: float = _MAX_HEIGHT) -> Element:
        """Keep an image's file, and return the element that shows it within this many points of width."""
        width = _stated_width(image, room)
        content = _bitmap(image, min(width or room, room))
        try:
            content, suffix, (across, down) = _as_png_or_jpeg(content)
        except (OSError, Image.DecompressionBombError):
            problem = f"The image described as “{image.alt}” is damaged or too large."
            raise InputError(f"{problem} Save it again as a PNG.", image.place or None) from None
        width = min(width or across * _POINTS_PER_PIXEL, room, max_height * across / down)
        name = f"{files.sha256(content)[:16]}.{suffix}"
        self.files[name] = content
        size = attributes(width=_inches(width), height=_inches(width * down / across))
        return element("Image", [size, [words(" ".join(image.alt.split()))], [name, ""]])


def _is_drawing(image: tree.Image) -> bool:
    return not image.uri or image.uri.startswith("data:image/svg")


def _stated_width(image: tree.Image, room: float) -> float | None:
    if image.width_percent:
        return room * image.width_percent / 100
    if image.size:
        return _PANEL_WIDTHS[image.size]
    if not _is_drawing(image):
        return None
    stated = _SVG_WIDTH.search(_decoded(image.uri))
    return float(stated[1]) * _POINTS_PER_UNIT[stated[2].decode()] if stated else room


def _bitmap(image: tree.Image, width: float) -> bytes:
    if not _is_drawing(image):
        return _decoded(image.uri)
    from fitsheet.writers.pdf import as_bitmap  # WeasyPrint is slow to load, and only a drawing needs it.

    pixels = round(width / _POINTS_PER_INCH * _DOTS_PER_INCH)
    return _decoded(as_bitmap(image.svg, image.uri, pixels))


def _as_png_or_jpeg(content: bytes) -> tuple[bytes, str, tuple[int, int]]:
    """The file, its suffix and its size in pixels. Word does not turn a photograph upright, so we do."""
    with Image.open(io.BytesIO(content)) as picture:
        picture.load()
        is_upright = picture.getexif().get(_EXIF_ORIENTATION, 1) == 1
        if picture.format in ("PNG", "JPEG") and is_upright:
            return content, picture.format.lower(), picture.size
        upright = ImageOps.exif_transpose(picture).convert("RGBA")
    stream = io.BytesIO()
    upright.save(stream, "PNG")
    return stream.getvalue(), "png", upright.size


def _decoded(uri: str) -> bytes:
    return base64.b64decode(uri.partition(",")[2])


def _inches(points: float) -> str:
    return f"{points / _POINTS_PER_INCH:.4f}in"
