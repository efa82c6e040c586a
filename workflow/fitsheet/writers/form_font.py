"""The font in which a viewer sets what is typed into a form.

PDF/UA wants it embedded. It has the Western characters in their usual encoding, which every viewer can type
in. For any other, a viewer finds a font of its own.
"""

import io
import zlib
from functools import cache
from typing import NamedTuple

import pydyf
from fontTools import subset
from fontTools.ttLib import TTFont

from fitsheet.resources import FONTS

_CODES = range(32, 256)
# PDF measures glyphs in thousandths of an em.
_UNITS = 1000
_NONSYMBOLIC = 1 << 5
_STEM_WIDTH = 80
# Six capitals mark a font as a subset.
_NAME = "/ANSWER+FitsheetSans"


class _Font(NamedTuple):
    packed: bytes
    size: int
    widths: list[int]
    measures: dict[str, object]


def add_font(pdf: pydyf.PDF) -> pydyf.Dictionary:
    """Embed the font, and return its dictionary."""
    font = _western_font()
    file = pydyf.Stream([font.packed], {"Filter": "/FlateDecode", "Length1": font.size})
    pdf.add_object(file)
    descriptor = pydyf.Dictionary(
        {"Type": "/FontDescriptor", "FontName": _NAME, "FontFile2": file.reference, **font.measures}
    )
    pdf.add_object(descriptor)
    dictionary = pydyf.Dictionary(
        {
            "Type": "/Font",
            "Subtype": "/TrueType",
            "BaseFont": _NAME,
            "Encoding": "/WinAnsiEncoding",
            "FirstChar": _CODES[0],
            "LastChar": _CODES[-1],
            "Widths": pydyf.Array(font.widths),
            "FontDescriptor": descriptor.reference,
        }
    )
    pdf.add_object(dictionary)
    return dictionary


@cache
def _western_font() -> _Font:
    characters = bytes(_CODES).decode("cp1252", errors="replace")
    font = TTFont(FONTS / "Sans-Regular.ttf", recalcTimestamp=False)
    options = subset.Options(layout_features=[], hinting=False, notdef_outline=True)
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "BASE"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(text=characters)
    subsetter.subset(font)
    saved = io.BytesIO()
    font.save(saved)

    head = font["head"]

    def scaled(length: float) -> int:
        return round(length * _UNITS / head.unitsPerEm)

    glyphs = font.getBestCmap()
    widths = [scaled(font["hmtx"][glyphs.get(ord(character), ".notdef")][0]) for character in characters]
    measures = {
        "Flags": _NONSYMBOLIC,
        "FontBBox": pydyf.Array(map(scaled, (head.xMin, head.yMin, head.xMax, head.yMax))),
        "ItalicAngle": 0,
        "Ascent": scaled(font["OS/2"].sTypoAscender),
        "Descent": scaled(font["OS/2"].sTypoDescender),
        "CapHeight": scaled(font["OS/2"].sCapHeight),
        "StemV": _STEM_WIDTH,
    }
    return _Font(zlib.compress(saved.getvalue()), saved.tell(), widths, measures)
