"""Drawing and laying out one panel, and writing it as SVG. All lengths are in points."""

import io
import pickle
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import ceil
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.ticker import FixedFormatter, FixedLocator
from matplotlib.transforms import Bbox, IdentityTransform

from fitsheet.describe.figures.lettering import POINTS_PER_INCH, Renderer, extent, line_height, wrap
from fitsheet.describe.figures.style import BLUE, SIZES, TICK_ROOM
from fitsheet.describe.figures.ticks import GAP, Ticks, level_ticks, number_ticks, spaced_ticks
from fitsheet.timeline import Timeline

# The space around a panel.
EDGE = 3
Y_TICK_SPACING = 28
# Half panels share a left margin that suits most labels, so that their axes line up in a grid.
HALF_PANEL_MARGIN = 46
# The share of a panel's height that tick labels may take. For longer ones, the panel grows.
TICK_LABEL_SHARE = 0.3
# How much taller long names can make a panel. A wide one that grew more would not fit on a slide.
MOST_GROWTH = {"wide": 40, "half": 75, "quarter": 30}
# With more entries than this, each of a legend's labels gets half the panel's width.
MOST_WIDE_KEYS = 4
# Of a title, and of an entry in a legend.
MOST_LINES = 2
_PATH_DIGITS_PAST_HUNDREDTHS = re.compile(r"(?<=\d\.\d\d)\d+(?= [-\d. ]*\n)")


@dataclass(frozen=True)
class Panel:
    """A finished pair of axes."""

    figure: Figure
    # A key of `SIZES`.
    size: str
    # Says what is drawn and nothing of what it shows, since students read it too.
    description: str
    # What an answer key may add to the description: "finding", or the names of checks.
    topic: str = ""

    def svg(self) -> str:
        """Return the panel as one line of SVG, with no XML header."""
        stream = io.StringIO()
        renderer = Renderer(self.figure, stream)
        self.figure.draw(renderer)
        renderer.finalize()
        svg = stream.getvalue()
        svg = re.sub(r"(?s)<!--.*?-->", "", svg[svg.index("<svg") :])
        # A hundredth of a point is finer than any printer, and halves the size.
        svg = _PATH_DIGITS_PAST_HUNDREDTHS.sub("", svg)
        return " ".join(svg.split())


@cache
def _empty_figure(font: FontProperties) -> tuple[bytes, Figure]:
    """Empty axes with a few ticks, pickled, since loading them takes under half as long as making them.

    The original is kept because a loaded transform knows its parents by their old `id`, which must not recur.
    """
    with matplotlib.rc_context({"font.size": font.get_size()}):
        figure = Figure(dpi=POINTS_PER_INCH, frameon=False)
        axes = figure.add_axes((0, 0, 1, 1))
        axes.patch.set_visible(False)
        for axis in (axes.xaxis, axes.yaxis):
            axis.get_major_ticks(5)
    return pickle.dumps(figure), figure


def _dot_size(n: int) -> float:
    if n <= 40:
        return 4.2
    return 3.2 if n <= 200 else 2.0


class Canvas:
    """One pair of axes, laid out in a single pass. Constrained layout would measure everything repeatedly.

    Draw on it inside `house_style`, and then call `finish`. A `key` gives a mark an entry in the legend.
    """

    def __init__(
        self, size: str, x_label: str = "", y_label: str = "", title: str = "", height: float = 0
    ) -> None:
        self.size = size
        self.x_label = x_label
        self.y_label = y_label
        self.width = SIZES[size].width
        self.height = height or SIZES[size].height
        self.font = FontProperties(size=SIZES[size].font_size)
        pickled, _ = _empty_figure(self.font)
        self.figure: Figure = pickle.loads(pickled)
        self._most_height = self.height + MOST_GROWTH[size]
        self._grow(0)
        self.axes = self.figure.axes[0]
        self.axes.title.set_text(title)
        # Names for the positions 0, 1, 2 and so on, in place of numbers.
        self.x_levels: Sequence[str] = ()
        # Set these to choose the ticks, or to have dates along the x axis.
        self.x_ticks: Ticks | None = None
        self.y_ticks: Ticks | None = None
        self.timeline: Timeline | None = None
        self.legend_title = ""
        # Set these to line the axes up with another panel's, or to keep room for text beside or above them.
        self.least_left_margin: float = HALF_PANEL_MARGIN if size == "half" else 0
        self.right_margin: float = 2 * GAP
        self.headroom = 0.0
        self._keys: dict[Artist, str] = {}

    def dots(self, x: Any, y: Any, colour: str = BLUE, size: float | None = None) -> None:
        """Draw points, as one path of round-ended strokes, which prints far faster than a marker each."""
        gaps = np.full(len(x), np.nan)
        [line] = self.axes.plot(
            np.column_stack([x, x, gaps]).ravel(),
            np.column_stack([y, y, gaps]).ravel(),
            color=colour,
            lw=size or _dot_size(len(x)),
            solid_capstyle="round",
            alpha=0.8,
            snap=False,
            # Or else matplotlib makes a new path of many points in order of x, and simplifies them away.
            markevery=1,
            zorder=2,
        )
        line.get_path().should_simplify = False

    def line(self, x: Any, y: Any, key: str = "", **style: Any) -> None:
        """Draw a line, which breaks wherever a value is missing."""
        [line] = self.axes.plot(x, np.array(y, dtype=float), zorder=3, **style)
        if key:
            self._keys[line] = key

    def ribbon(self, x: Any, lower: Any, upper: Any, colour: str, alpha: float, key: str = "") -> None:
        """Shade the band between two curves."""
        ends = np.array([lower, upper], dtype=float)
        ribbon = self.axes.fill_between(x, ends[0], ends[1], color=colour, alpha=alpha, lw=0, zorder=2.5)
        if key:
            self._keys[ribbon] = key

    def prefix_keys(self, prefix: str) -> None:
        """Start every entry of the legend with the same words, which saves the line of a title."""
        self._keys = {mark: prefix + key for mark, key in self._keys.items()}

    def finish(self, description: str, topic: str = "") -> Panel:
        """Add the legend, ticks and labels, and give the axes the room that is left."""
        axes = self.axes
        font = self.font
        line = line_height(font)
        top_margin = EDGE + line if axes.get_title() else line / 2
        legend_height = self._add_legend()
        top = self.height - top_margin - self.headroom - legend_height

        # The bottom margin depends on the left one, so the y axis goes by the usual bottom margin.
        usual_height = top - (EDGE + 2 * line + TICK_ROOM)
        y_label = wrap(self.y_label, font, usual_height + line, 3)
        y_ticks = self._choose_y_ticks(bins=max(3, round(top / Y_TICK_SPACING)))
        y_label_end = 2 * EDGE + extent(y_label, font).height
        y_tick_width = max((extent(text, font).width for text in y_ticks.values()), default=0)
        left = max(y_label_end + y_tick_width + TICK_ROOM, self.least_left_margin)
        width = self.width - left - self.right_margin

        x_ticks, x_tick_depth = self._choose_x_ticks(width, margin=left - y_label_end)
        x_label = wrap(self.x_label, font, width + 3 * GAP, 2)
        bottom = EDGE + extent(x_label, font).height + x_tick_depth + TICK_ROOM
        top += self._grow(x_tick_depth - TICK_LABEL_SHARE * self.height)
        title_overflow = self._wrap_title(width)
        top += self._grow(title_overflow) - title_overflow
        if len(y_ticks) * line > top - bottom:
            y_ticks = self._choose_y_ticks(bins=2)

        box = Bbox.from_extents(left, bottom, left + width, top)
        axes.set_position(box.transformed(self.figure.transFigure.inverted()))
        axes.set_xlabel(x_label, va="bottom")
        axes.set_ylabel(y_label, va="top")
        _fix_axis(axes.xaxis, x_ticks, label_x=left + width / 2, label_y=EDGE)
        # Long tick labels raise the middle of the axes, and a y label follows as far as its length allows.
        highest_middle = min((top + bottom) / 2, top - extent(y_label, font).width / 2)
        _fix_axis(axes.yaxis, y_ticks, label_x=EDGE, label_y=max(top - usual_height / 2, highest_middle))
        return Panel(self.figure, self.size, description, topic)

    def _grow(self, extra: float) -> float:
        """Make the panel taller by as much of `extra` as it may, and return how much it grew."""
        growth = max(0, min(extra, self._most_height - self.height))
        self.height += growth
        self.figure.set_size_inches(self.width / POINTS_PER_INCH, self.height / POINTS_PER_INCH)
        return growth

    def _wrap_title(self, width: float) -> float:
        """Wrap the title, which is centred over axes of this width, and return the height that this adds."""
        title = wrap(self.axes.get_title(), self.font, width + 2 * self.right_margin, MOST_LINES)
        self.axes.title.set_text(title)
        return extent(title, self.font).height - line_height(self.font) if "\n" in title else 0

    def _choose_y_ticks(self, bins: int) -> Ticks:
        if self.y_ticks is not None:
            return self.y_ticks
        low, high = self.axes.get_ylim()
        return number_ticks(low, high, bins)

    def _choose_x_ticks(self, width: float, margin: float) -> tuple[Ticks, float]:
        """The ticks, and how far their labels reach below the axis."""
        are_upright = False
        if self.x_levels:
            self.axes.set_xlim(-0.5, len(self.x_levels) - 0.5)
            ticks, are_upright = level_ticks(self.x_levels, self.font, width)
        else:
            ticks = spaced_ticks(
                self.axes.get_xlim(), self.x_ticks or self.timeline, self.font, width, margin
            )
        if are_upright:
            self.axes.tick_params("x", labelrotation=90)
        boxes = [extent(text, self.font) for text in ticks.values()]
        return ticks, max((box.width if are_upright else box.height for box in boxes), default=0)

    def _add_legend(self) -> float:
        """Put the legend above the axes, in as few rows as fit, and return its height."""
        if not self._keys:
            return 0
        font = self.font
        room = self.width - 2 * EDGE
        handle_width = 3.5 * font.get_size()
        entry_room = room / 2 if len(self._keys) > MOST_WIDE_KEYS else room
        title = wrap(self.legend_title, font, room, 1)
        labels = [wrap(key, font, entry_room - handle_width, MOST_LINES) for key in self._keys.values()]
        columns = _legend_columns([handle_width + extent(label, font).width for label in labels], room)
        # Left to find its own labels, a legend skips any that starts with an underscore.
        legend = self.figure.legend(list(self._keys), labels, loc="upper center", ncols=columns, prop=font)
        legend.set_title(title, font)
        rows = ceil(len(labels) / columns)
        unwrapped = " ".join(labels).replace("\n", " ")
        usual_height = extent(title, font).height + rows * extent(unwrapped, font).height
        if not any("\n" in label for label in labels):
            return usual_height
        # Measuring a whole legend is slow, so only one with entries of several lines is measured.
        height = legend.get_window_extent(Renderer(self.figure, io.StringIO())).height
        self._grow(height - usual_height)
        return height


def _legend_columns(widths: list[float], room: float) -> int:
    """The most columns into which entries of these widths fit."""
    for rows in range(1, len(widths)):
        columns = ceil(len(widths) / rows)
        if sum(map(max, np.array_split(widths, columns))) <= room:
            return columns
    return 1


def _fix_axis(axis: Axis, ticks: Ticks, label_x: float, label_y: float) -> None:
    axis.set(major_locator=FixedLocator(list(ticks)), major_formatter=FixedFormatter(list(ticks.values())))
    # Given the label's position, matplotlib does not measure the ticks again.
    axis.set_label_coords(label_x, label_y, IdentityTransform())
