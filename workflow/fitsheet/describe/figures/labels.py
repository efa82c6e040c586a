"""Measuring and wrapping text, and choosing ticks."""

import io
import textwrap
from collections.abc import Sequence
from datetime import timedelta
from functools import lru_cache
from itertools import chain, pairwise
from math import ceil, floor, log10
from typing import Any

import numpy as np
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.dates import AutoDateFormatter, AutoDateLocator
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox

from fitsheet import formatting as fmt
from fitsheet.timeline import EPOCH, MONTHS_IN, Timeline

Ticks = dict[float, str]
# The least space between tick labels, in points.
GAP = 5
text_metrics = lru_cache(maxsize=4096)(text_to_path.get_text_width_height_descent)


class Renderer(RendererSVG):
    """Writes SVG, and shares its measurements of text with every other panel."""

    def __init__(self, figure: Figure, stream: io.StringIO) -> None:
        metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        super().__init__(figure.bbox.width, figure.bbox.height, stream, metadata=metadata)

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> Any:
        return text_metrics(s, prop, ismath)


_RULER = Renderer(_PAGE := Figure(dpi=72), io.StringIO())


@lru_cache(maxsize=4096)
def extent(text: str, font: FontProperties) -> Bbox:
    return Text(text=text, fontproperties=font, figure=_PAGE).get_window_extent(_RULER)


def wrap(text: str, font: FontProperties, room: float, most_lines: int) -> str:
    """Text that is too long loses its middle, since similar names tend to differ at the end."""
    lines = text = " ".join(text.split())
    columns = len(text)
    while columns > 2 and (needed := extent(lines, font).width) > room:
        columns = max(2, min(columns - 1, round(1.2 * columns * room / needed)))
        rows = textwrap.wrap(text, columns)
        if len(rows) > most_lines:
            rows[most_lines - 1 :] = [f"{rows[most_lines - 1][: columns // 2]}…{text[-(columns // 2) :]}"]
        lines = "\n".join(rows)
    return lines


def number_ticks(low: float, high: float, bins: int) -> Ticks:
    values = MaxNLocator(bins, steps=[1, 2, 5, 10]).tick_values(low, high)
    step, largest = float(f"{values[1] - values[0]:.0e}"), max(-low, high)
    unit, suffix = (1e9, "bn") if step >= 1e8 else (1e6, "m") if step >= 1e5 else (1, "")

    def label(value: float) -> str:
        if abs(value) < step / 2:
            return "0"
        if not 1e-5 < largest < 1e13:
            # Asking for over ten decimals gives a power of ten.
            return fmt.number(value, 11, 1 + floor(log10(abs(value) + step / 2)) - floor(log10(step)))
        text = fmt.number(value / unit, fmt.decimals_for(step / unit, 1)) + suffix
        return text.replace(",", "") if low >= 1000 and high <= 2500 else text  # They may be years.

    return {value: label(value) for value in values if low <= value <= high}


def _date_ticks(low: float, high: float, timeline: Timeline) -> Ticks:
    """Like us, matplotlib counts days from 1970."""
    if timeline.period != "day":
        steps = (
            step for step in (1, 2, 3, 4, 6, 12, 24, 60, 120, 240, 600, 1200) if (high - low) / step <= 8
        )
        yearly = 12 // MONTHS_IN[timeline.period]
        step = next((step for step in steps if not (step % yearly and yearly % step)), 2400)
        counts = (each for each in range(ceil(low), floor(high) + 1) if not (each + timeline.origin) % step)
        return {count: timeline.label(count)[: 7 if step < yearly else 4] for count in counts}
    locator, origin = AutoDateLocator(minticks=3, maxticks=8), timeline.origin
    days = locator.tick_values(*(EPOCH + timedelta(origin + end) for end in (low, high)))
    return {day - origin: AutoDateFormatter(locator)(day) for day in days if low <= day - origin <= high}


def spaced_ticks(
    limits: tuple[float, float],
    scale: Timeline | Ticks | None,
    font: FontProperties,
    width: float,
    margin: float,
) -> Ticks:
    """The fullest set whose labels stay apart, along an axis with `margin` points free on its left."""
    most = round(width / 32) + 1
    every = (
        _date_ticks(*limits, scale) if isinstance(scale, Timeline) else scale or number_ticks(*limits, most)
    )
    rounder = (number_ticks(*limits, bins) for bins in range(most - 1, 1, -1) if scale is None)
    thinned = (dict([*every.items()][start::step]) for step in range(2, len(every)) for start in range(step))
    for ticks in chain([every], rounder, thinned):
        spans = {}
        for value, text in ticks.items():
            x, half = np.interp(value, limits, (0, width)), extent(text, font).width / 2
            if half - margin <= x <= width + 2 * GAP - half:
                spans[value] = (x - half, x + half)
        if len(spans) > 1 and all(one[1] + GAP < other[0] for one, other in pairwise(spans.values())):
            return {value: ticks[value] for value in spans}
    return dict([*every.items()][len(every) // 2 :][:1])


def level_ticks(
    levels: Sequence[str], font: FontProperties, width: float, depth: float
) -> tuple[Ticks, bool]:
    """Also whether they stand upright, as they do when a narrow slot would break a word."""
    slot, line = width / len(levels), extent("x", font).height
    words = [extent("\n".join(level.split()), font).width for level in levels]
    rooms = [slot - 3 if slot > 3.5 * line else max(slot - 3, word) for word in words]
    if max(rooms) < slot + GAP and all(one + other < 2 * slot - 2 for one, other in pairwise(rooms)):
        return {index: wrap(level, font, rooms[index], 3) for index, level in enumerate(levels)}, False
    shown = range(0, len(levels), ceil(line / slot))
    return {index: wrap(levels[index], font, depth, 1 + (slot > 2.1 * line)) for index in shown}, True
