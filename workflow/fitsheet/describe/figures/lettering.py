"""Measuring and wrapping the text of a figure. All lengths are in points."""

import io
import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox

POINTS_PER_INCH = 72
ELLIPSIS = "…"
# A line may end after a space, or after a sign that joins two words, as in "follow-up" and "dose_group".
_WORD_END = re.compile(r"(?<= )|(?<=\w[-–/_])(?=[^\W\d])")
text_metrics = lru_cache(maxsize=4096)(text_to_path.get_text_width_height_descent)


class Renderer(RendererSVG):
    """Writes SVG with no metadata, and shares its measurements of text with every other panel."""

    def __init__(self, figure: Figure, stream: io.StringIO) -> None:
        metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        super().__init__(figure.bbox.width, figure.bbox.height, stream, metadata=metadata)

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> Any:
        """Measure a line of text, or recall its measurements."""
        return text_metrics(s, prop, ismath)


# Text is measured on this figure, which is never drawn.
_PAGE = Figure(dpi=POINTS_PER_INCH)
_RULER = Renderer(_PAGE, io.StringIO())


@lru_cache(maxsize=4096)
def extent(text: str, font: FontProperties) -> Bbox:
    """Return the box that some text takes up."""
    return Text(text=text, fontproperties=font, figure=_PAGE).get_window_extent(_RULER)


def line_height(font: FontProperties) -> float:
    """Return the height of one line of text."""
    return extent("x", font).height


def longest_word(text: str, font: FontProperties) -> float:
    """Return the least width to which text can be wrapped without breaking a word."""
    return max(_width(word, font) for word in _words(text))


def fits(text: str, font: FontProperties, room: float, most_lines: int) -> bool:
    """Say whether `wrap` would keep all of the text, and break no word."""
    return longest_word(text, font) <= room and len(_lines(_words(text), font, room)) <= most_lines


def wrap(text: str, font: FontProperties, room: float, most_lines: int) -> str:
    """Break text into lines no wider than `room`. A word is broken only if it is wider than a line.

    Text that is too long loses its middle, since similar names tend to differ at the end.
    """
    words = _words(text)
    if _width("".join(words), font) <= room:
        return "".join(words)
    pieces = []
    for word in words:
        pieces += [word] if _width(word, font) <= room else list(word)
    lines = _lines(pieces, font, room)
    if len(lines) > most_lines:
        rest = [piece for line in lines[most_lines - 1 :] for piece in line]
        lines[most_lines - 1 :] = [_without_middle(rest, font, room, is_only_line=most_lines == 1)]
    return "\n".join("".join(line).strip() for line in lines)


def _words(text: str) -> list[str]:
    """Each word keeps the space or the sign that follows it."""
    return _WORD_END.split(" ".join(text.split()))


def _width(line: str, font: FontProperties) -> float:
    line = line.strip()
    return text_metrics(line, font, False)[0] if line else 0


def _count_that_fit(pieces: Sequence[str], font: FontProperties, room: float) -> int:
    """How many of the first pieces fit on one line."""
    counts = range(1, len(pieces) + 1)
    return bisect_right(counts, room, key=lambda count: _width("".join(pieces[:count]), font))


def _lines(pieces: list[str], font: FontProperties, room: float) -> list[list[str]]:
    """Fill each line in turn with as many pieces as fit, and at least one."""
    lines = []
    while pieces:
        count = max(1, _count_that_fit(pieces, font, room))
        lines.append(pieces[:count])
        pieces = pieces[count:]
    return lines


def _without_middle(pieces: list[str], font: FontProperties, room: float, is_only_line: bool) -> list[str]:
    """One line with an ellipsis between the first pieces and the last. If need be, it cuts into words."""
    # The ellipsis has a space on each side where it stands between words.
    room_for_text = room - _width(f"x {ELLIPSIS} x", font) + _width("xx", font)
    n_last = max(1, _count_that_fit(pieces[::-1], font, room_for_text / 2))
    room_for_first = room_for_text - _width("".join(pieces[-n_last:]), font)
    n_first = _count_that_fit(pieces, font, room_for_first)
    has_room = room_for_first >= 0 and (n_first > 0 or not is_only_line)
    characters = list("".join(pieces))
    if not has_room and characters != pieces:
        return _without_middle(characters, font, room, is_only_line)
    first = "".join(pieces[:n_first])
    gap = " " if pieces[-n_last - 1].endswith(" ") else ""
    return [first, ELLIPSIS, gap, *pieces[-n_last:]]
