"""The sizes of a Word file's page, in points."""

PAPER_SIZES = {"letter": (612.0, 792.0), "a4": (595.3, 841.9)}
# As in print.css, on every side.
MARGIN = 64.0
TABLE_FONT_SIZE = 9.5
DENSE_TABLE_FONT_SIZE = 8.0
CELL_MARGIN = 4.0
_TWIPS_PER_POINT = 20


def text_width(paper: str) -> float:
    """Return the width between the margins."""
    width, _height = PAPER_SIZES[paper]
    return width - 2 * MARGIN


def twips(points: float) -> int:
    """Return a length in Word's own unit."""
    return round(points * _TWIPS_PER_POINT)
