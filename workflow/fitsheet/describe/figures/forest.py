"""A forest plot: labelled intervals, one to a row, with their numbers beside them. Lengths are in points."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from matplotlib.font_manager import FontProperties
from matplotlib.transforms import IdentityTransform, blended_transform_factory

from fitsheet import formatting as fmt
from fitsheet.describe.figures.canvas import EDGE, Canvas, Panel
from fitsheet.describe.figures.lettering import extent, line_height, wrap
from fitsheet.describe.figures.style import BLUE, GREY, SIZES, TICK_ROOM
from fitsheet.describe.figures.ticks import GAP, RATIO_POWERS, Ticks, number_ticks

MOST_LABEL_WIDTH = 125
MOST_TEXT_WIDTH = 130
MOST_LINES_OF_A_ROW = 3
ROW_GAP = 2
INDENT = 9
# Rows up to the first height share one panel. More are cut into parts of which two fill a page.
MOST_HEIGHT = 430
HEIGHT_OF_A_PART = 270
# An interval runs off the axis if it is this many times as wide as all that the narrower ones cover.
SQUASHING_WIDTH = 4
# The share of the axis that is left free at each end.
MARGIN = 0.06
ARROW_LENGTH = 4
# Up to this span, in powers of ten, the ticks of a log axis are evenly spaced numbers.
NARROW_SPAN = 0.6


class ForestRow(NamedTuple):
    """One row. An end that is None has no limit. A bare point, such as a baseline, is both its ends."""

    label: str
    estimate: float | None
    lower: float | None
    upper: float | None
    # What is printed beside it.
    text: str


class _Span(NamedTuple):
    """An interval as positions along the axis, which may be infinite."""

    centre: float
    low: float
    high: float

    @property
    def width(self) -> float:
        return self.high - self.low if math.isfinite(self.low + self.high) else math.inf


class _Line(NamedTuple):
    """A row whose words have been wrapped."""

    row: ForestRow
    indent: float
    label: str
    text: str
    span: _Span | None
    height: float


def draw_forest(
    rows: Sequence[ForestRow], axis: str, heading: str, description: str, is_ratio: bool
) -> list[Panel]:
    """Draw the rows on as many panels as they need, which share one axis and each fit on a page.

    `heading` stands over the rows' text. Ratios get a log axis with a line at 1, and others a line at 0.
    A label that starts with a space is indented.
    """
    forest = _Forest(rows, axis, heading, is_ratio)
    parts = _parts(forest.lines)
    panels = []
    for number, lines in enumerate(parts, start=1):
        which = f" Part {number} of {len(parts)}." if len(parts) > 1 else ""
        # The rows are spelt out for those who cannot see them, and for the check for leaks.
        spelt_out = " ".join(_in_words(line.row) for line in lines)
        panels.append(forest.draw(lines, f"{description}{which} {spelt_out}"))
    return panels


def _in_words(row: ForestRow) -> str:
    return f"{row.label.strip()}: {row.text}." if row.text else f"{row.label.strip()}:"


class _Forest:
    """The layout and the axis that all the panels share."""

    def __init__(self, rows: Sequence[ForestRow], axis: str, heading: str, is_ratio: bool) -> None:
        self.font = FontProperties(size=SIZES["wide"].font_size)
        self.lines = [self._line(row, is_ratio) for row in rows]
        self.heading = wrap(heading, self.font, MOST_TEXT_WIDTH, 2)
        label_ends = [line.indent + extent(line.label, self.font).width for line in self.lines]
        self.left = 2 * EDGE + TICK_ROOM + max(label_ends, default=0)
        self.right = 2 * GAP + EDGE + self._widest([self.heading, *(line.text for line in self.lines)])
        self.width = SIZES["wide"].width - self.left - self.right
        self.axis = wrap(axis, self.font, self.width + 3 * GAP, 2)
        self.limits = _limits([line.span for line in self.lines if line.span], is_ratio)
        self.ticks = self._log_ticks() if is_ratio else None

    def _line(self, row: ForestRow, is_ratio: bool) -> _Line:
        indent = INDENT if row.label.startswith(" ") else 0
        label = wrap(row.label, self.font, MOST_LABEL_WIDTH - indent, MOST_LINES_OF_A_ROW)
        text = wrap(row.text, self.font, MOST_TEXT_WIDTH, MOST_LINES_OF_A_ROW)
        height = max(line_height(self.font), extent(label, self.font).height, extent(text, self.font).height)
        return _Line(row, indent, label, text, _span(row, is_ratio), height + ROW_GAP)

    def _widest(self, texts: list[str]) -> float:
        return max((extent(text, self.font).width for text in texts), default=0)

    def _log_ticks(self) -> Ticks:
        """The fullest set of round ratios whose labels stay apart. Every set has 1."""
        low, high = self.limits
        points_per_power = self.width / (high - low)
        for ratios in _round_ratios(low, high):
            ticks = {math.log10(ratio): fmt.exact(ratio) for ratio in ratios if ratio > 0}
            ticks = {at: text for at, text in ticks.items() if low <= at <= high}
            gaps = [
                (second - first) * points_per_power - self._widest([ticks[first], ticks[second]])
                for first, second in pairwise(ticks)
            ]
            if 0 in ticks and min(gaps, default=GAP) >= GAP:
                return ticks
        return {0: "1"}

    def draw(self, lines: list[_Line], description: str) -> Panel:
        """Draw one panel. Its y axis counts points down from the top of the first row."""
        line = line_height(self.font)
        depth = max(line, sum(row.height for row in lines))
        headroom = extent(self.heading, self.font).height
        below = EDGE + extent(self.axis, self.font).height + line + TICK_ROOM
        canvas = Canvas("wide", self.axis, height=math.ceil(line / 2 + headroom + depth + below))
        canvas.least_left_margin = self.left
        canvas.right_margin = self.right
        canvas.headroom = headroom
        canvas.x_ticks = self.ticks
        canvas.y_ticks = {}
        canvas.axes.set(xlim=self.limits, ylim=(depth, 0))
        canvas.axes.spines["left"].set_visible(False)
        canvas.axes.axvline(0, color=GREY, lw=0.7)

        right_edge = canvas.width - EDGE
        self._write(canvas, self.heading, right_edge, -headroom / 2, "right")
        low, high = self.limits
        dots = []
        for row, bottom in zip(lines, accumulate(row.height for row in lines), strict=True):
            y = bottom - row.height / 2
            self._write(canvas, row.label, EDGE + row.indent, y, "left")
            self._write(canvas, row.text, right_edge, y, "right")
            if row.span:
                self._draw_interval(canvas, row.span, y)
            if row.span and low <= row.span.centre <= high:
                dots.append((row.span.centre, y))
        canvas.dots([x for x, _ in dots], [y for _, y in dots], size=5)
        return canvas.finish(description)

    def _write(self, canvas: Canvas, text: str, x: float, y: float, side: str) -> None:
        """Set text with this side of it at `x`, which counts from the left of the panel."""
        transform = blended_transform_factory(IdentityTransform(), canvas.axes.transData)
        canvas.axes.text(x, y, text, transform=transform, ha=side, va="center", fontproperties=self.font)

    def _draw_interval(self, canvas: Canvas, span: _Span, y: float) -> None:
        low, high = self.limits
        ends = [min(max(end, low), high) for end in (span.low, span.high)]
        canvas.line(ends, [y, y], color=BLUE, solid_capstyle="butt")
        barb = ARROW_LENGTH * (high - low) / self.width
        heights = [y - ARROW_LENGTH / 2, y, y + ARROW_LENGTH / 2]
        if span.low < low:
            canvas.line([low + barb, low, low + barb], heights, color=BLUE, clip_on=False)
        if span.high > high:
            canvas.line([high - barb, high, high - barb], heights, color=BLUE, clip_on=False)


def _span(row: ForestRow, is_ratio: bool) -> _Span | None:
    def position(value: float | None, without_limit: float) -> float:
        if value is None or math.isnan(value):
            return without_limit
        if not is_ratio:
            return value
        return math.log10(value) if value > 0 else -math.inf

    if row.estimate is None or math.isnan(row.estimate):
        return None
    return _Span(position(row.estimate, 0), position(row.lower, -math.inf), position(row.upper, math.inf))


def _limits(spans: list[_Span], is_ratio: bool) -> tuple[float, float]:
    """The ends of an axis that holds no effect, the estimates, and each interval that squashes no others."""
    positions = [0.0, *(span.centre for span in spans if span.width < math.inf)]
    intervals = sorted((span for span in spans if span.width > 0), key=lambda span: span.width)
    bounded = [span for span in intervals if span.width < math.inf]
    too_wide = intervals[len(bounded) :]
    for rank, span in enumerate(bounded):
        is_in_narrower_half = 2 * rank < len(bounded)
        if is_in_narrower_half or span.width <= SQUASHING_WIDTH * (max(positions) - min(positions)):
            positions += span
        else:
            too_wide.append(span)
    low = min(positions)
    high = max(positions)
    # What is near enough of the others is still shown.
    reach = (high - low) or math.inf
    positions += [at for span in too_wide for at in span if low - reach < at < high + reach]
    low = min(positions)
    high = max(positions)
    if is_ratio:
        low = max(low, -RATIO_POWERS)
        high = min(high, RATIO_POWERS)
    margin = MARGIN * (high - low) or 1
    return low - margin, high + margin


def _round_ratios(low: float, high: float) -> Iterator[list[float]]:
    """Ever sparser sets of ticks for an axis between two powers of ten."""
    if high - low <= NARROW_SPAN:
        for bins in (6, 4, 3, 2):
            yield [float(f"{ratio:.12g}") for ratio in number_ticks(10**low, 10**high, bins)]
    powers = range(-RATIO_POWERS, RATIO_POWERS + 1)
    for multiples in ((1, 2, 5), (1, 3)):
        yield [multiple * 10.0**power for power in powers for multiple in multiples]
    for step in (1, 2, 3, RATIO_POWERS):
        yield [10.0**power for power in powers[::step]]


def _parts(lines: list[_Line]) -> list[list[_Line]]:
    """Share the rows among the fewest panels, about equally."""
    total = sum(line.height for line in lines)
    count = 1 if total <= MOST_HEIGHT else math.ceil(total / HEIGHT_OF_A_PART)
    parts: list[list[_Line]] = [[] for _ in range(count)]
    for line, bottom in zip(lines, accumulate(line.height for line in lines), strict=True):
        middle = bottom - line.height / 2
        parts[int(count * middle / total)].append(line)
    return parts
