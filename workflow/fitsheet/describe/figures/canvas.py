"""One panel in the house style, and its SVG."""

import io
import os
import pickle
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from math import ceil
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib import rc
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.ticker import FixedFormatter, FixedLocator
from matplotlib.transforms import Bbox, IdentityTransform

from fitsheet.describe.figures.labels import (
    GAP,
    Renderer,
    Ticks,
    extent,
    level_ticks,
    number_ticks,
    spaced_ticks,
    text_metrics,
    wrap,
)
from fitsheet.resources import FONTS
from fitsheet.timeline import Timeline

# Workers set this so that the import above scans no system fonts. Left set, it would hide ours too.
os.environ.pop("MPL_IGNORE_SYSTEM_FONTS", None)

# Okabe and Ito's palette, which stays distinct under every common colour blindness.
BLUE, ORANGE, GREEN, PURPLE, YELLOW, SKY = PALETTE = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
)
INK, GREY = "#22262b", "#7a828c"
DASHES = ("solid", (0, (5, 2)), (0, (1.5, 1.5)), (0, (5, 1.5, 1.5, 1.5)), (0, (8, 2)), (0, (3, 3)))
# Width and height in points, and the size of the text.
SIZES = {"wide": (374, 196, 9), "half": (226, 146, 8.5), "quarter": (113, 92, 7.5)}
# Around the panel, and from an axis to its tick labels, in points.
EDGE, TICK_ROOM = 3, 4.5
_PATH_DIGITS_PAST_HUNDREDTHS = re.compile(r"(?<=\d\.\d\d)\d+(?= [-\d. ]*\n)")


@dataclass(frozen=True)
class Panel:
    figure: Figure
    size: str
    # Says what is drawn and nothing of what it shows, since students read it too.
    description: str
    # What an answer key may add: the name of a verdict, or "finding".
    topic: str = ""

    def svg(self) -> str:
        renderer = Renderer(self.figure, stream := io.StringIO())
        self.figure.draw(renderer)
        renderer.finalize()
        svg = stream.getvalue()
        svg = re.sub(r"(?s)<!--.*?-->", "", svg[svg.index("<svg") :])
        # A hundredth of a point is finer than any printer, and halves the size.
        return " ".join(_PATH_DIGITS_PAST_HUNDREDTHS.sub("", svg).split())


@cache
def _family(font: Path) -> str:
    fontManager.addfont(font)
    return FontProperties(fname=font).get_name()


@contextmanager
def house_style(extra_fonts: Sequence[Path] = ()) -> Iterator[None]:
    families = [_family(FONTS / "Sans-Regular.ttf"), "DejaVu Sans", *map(_family, extra_fonts)]
    # matplotlib warns of a missing character as it measures, and every figure needs that warning.
    text_metrics.cache_clear()
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        rc("font", family=families)
        rc("text", color=INK, parse_math=False)
        rc("lines", linewidth=1.3)
        rc("axes", edgecolor=GREY, linewidth=0.6, labelcolor=INK, xmargin=0.04)
        rc("axes", titlesize="medium", titley=1, titlepad=4)
        rc("axes.spines", top=False, right=False)
        rc("xtick", color=GREY, labelcolor=INK)
        rc("ytick", color=GREY, labelcolor=INK, alignment="center")
        rc("xtick.major", size=2.5, pad=TICK_ROOM - 2.5, width=0.6)
        rc("ytick.major", size=2.5, pad=TICK_ROOM - 2.5, width=0.6)
        rc("legend", frameon=False, borderpad=0, borderaxespad=0, labelspacing=0)
        rc("legend", handlelength=1.8, handletextpad=0.5, columnspacing=1.2)
        rc("date.autoformatter", hour="%H:%M\n%Y-%m-%d", minute="%H:%M\n%Y-%m-%d")
        rc("svg", hashsalt="fitsheet")
        yield


@cache
def _blank(font: FontProperties) -> tuple[bytes, Figure]:
    """Empty axes with a few ticks, pickled, since loading them takes under half as long as making them.

    The original is kept because a loaded transform knows its parents by their old `id`, which must not recur.
    """
    with matplotlib.rc_context({"font.size": font.get_size()}):
        figure = Figure(dpi=72, frameon=False)
        axes = figure.add_axes((0, 0, 1, 1))
        axes.patch.set_visible(False)
        for axis in (axes.xaxis, axes.yaxis):
            axis.get_major_ticks(5)
    return pickle.dumps(figure), figure


class Canvas:
    """One pair of axes, laid out in a single pass. Constrained layout would measure everything repeatedly."""

    def __init__(
        self, size: str, x_label: str = "", y_label: str = "", title: str = "", height: float = 0
    ) -> None:
        self.size, self.x_label, self.y_label = size, x_label, y_label
        self.width, usual_height, font_size = SIZES[size]
        self.height, self.font = height or usual_height, FontProperties(size=font_size)
        self.figure: Figure = pickle.loads(_blank(self.font)[0])
        self.figure.set_size_inches(self.width / 72, self.height / 72)
        [self.axes] = self.figure.axes
        self.axes.title.set_text(title)
        # Names for the positions 0, 1, 2 and so on, in place of numbers.
        self.x_levels: Sequence[str] = ()
        self.x_ticks: Ticks | None = None
        self.y_ticks: Ticks | None = None
        self.timeline: Timeline | None = None
        self.legend_title = ""
        self._keys: dict[Artist, str] = {}

    def dots(self, x: Any, y: Any, colour: str = BLUE, size: float | None = None) -> None:
        """Points as one path of round-ended strokes, which prints far faster than a marker each."""
        n = len(x)
        size = size or (4.2 if n <= 40 else 3.2 if n <= 200 else 2.0)
        gaps = np.full(n, np.nan)
        xs, ys = np.column_stack([x, x, gaps]).ravel(), np.column_stack([y, y, gaps]).ravel()
        [line] = self.axes.plot(
            xs, ys, color=colour, lw=size, solid_capstyle="round", alpha=0.8, snap=False, zorder=2
        )
        line.get_path().should_simplify = False

    def line(self, x: Any, y: Any, key: str = "", **style: Any) -> None:
        [line] = self.axes.plot(x, np.array(y, dtype=float), zorder=3, **style)
        if key:
            self._keys[line] = key

    def ribbon(self, x: Any, lower: Any, upper: Any, colour: str, alpha: float, key: str = "") -> None:
        ends = np.array([lower, upper], dtype=float)
        ribbon = self.axes.fill_between(x, ends[0], ends[1], color=colour, alpha=alpha, lw=0, zorder=2.5)
        if key:
            self._keys[ribbon] = key

    def finish(self, description: str, topic: str = "") -> Panel:
        axes, font = self.axes, self.font
        line = extent("x", font).height
        top = self.height - (EDGE + line if axes.get_title() else line / 2) - self._add_legend()
        # The bottom margin depends on the left one, so the y label goes by the usual bottom margin.
        usual_height = top - (EDGE + 2 * line + TICK_ROOM)
        y_label = wrap(self.y_label, font, usual_height + line, 3)
        low, high = axes.get_ylim()
        y_ticks = number_ticks(low, high, max(3, round(top / 28))) if self.y_ticks is None else self.y_ticks
        y_label_end = 2 * EDGE + extent(y_label, font).height
        left = (
            y_label_end + max((extent(text, font).width for text in y_ticks.values()), default=0) + TICK_ROOM
        )
        # Half panels share a margin that suits most labels, so that their axes line up in a grid.
        left = max(left, 46) if self.size == "half" else left
        width = self.width - left - 2 * GAP

        upright = False
        if self.x_levels:
            axes.set_xlim(-0.5, len(self.x_levels) - 0.5)
            x_ticks, upright = level_ticks(self.x_levels, font, width, 0.3 * self.height)
        else:
            x_ticks = spaced_ticks(
                axes.get_xlim(), self.x_ticks or self.timeline, font, width, left - y_label_end
            )
        if upright:
            axes.tick_params("x", labelrotation=90)
        x_label = wrap(self.x_label, font, width + 3 * GAP, 2)
        boxes = [extent(text, font) for text in x_ticks.values()]
        depth = max((box.width if upright else box.height for box in boxes), default=0)
        bottom = EDGE + extent(x_label, font).height + depth + TICK_ROOM
        if self.y_ticks is None and len(y_ticks) * line > top - bottom:
            y_ticks = number_ticks(low, high, 2)

        to_shares = self.figure.transFigure.inverted()
        axes.set_position(Bbox.from_extents(left, bottom, left + width, top).transformed(to_shares))
        axes.set_xlabel(x_label, va="bottom")
        axes.set_ylabel(y_label, va="top")
        for axis, ticks, label_at in (
            (axes.xaxis, x_ticks, (left + width / 2, EDGE)),
            (axes.yaxis, y_ticks, (EDGE, top - usual_height / 2)),
        ):
            axis.set(
                major_locator=FixedLocator(list(ticks)), major_formatter=FixedFormatter([*ticks.values()])
            )
            # Given the label's position, matplotlib does not measure the ticks again.
            axis.set_label_coords(*label_at, IdentityTransform())
        return Panel(self.figure, self.size, description, topic)

    def _add_legend(self) -> float:
        """Above the axes, in as few rows as fit. Returns its height."""
        if not (keys := self._keys):
            return 0
        font, room, handle = self.font, self.width - 2 * EDGE, 3.5 * self.font.get_size()
        title = wrap(self.legend_title, font, room, 1)
        labels = [wrap(key, font, room / (1 + (len(keys) > 4)) - handle, 1) for key in keys.values()]
        widths = np.array([handle + extent(label, font).width for label in labels])
        options = (ceil(len(keys) / rows) for rows in range(1, len(keys)))
        n = next((n for n in options if sum(map(max, np.array_split(widths, n))) <= room), 1)
        # Left to find its own labels, a legend skips any that starts with an underscore.
        legend = self.figure.legend(list(keys), labels, loc="upper center", ncols=n, prop=font)
        legend.set_title(title, font)
        return extent(title, font).height + ceil(len(keys) / n) * extent(" ".join(labels), font).height
