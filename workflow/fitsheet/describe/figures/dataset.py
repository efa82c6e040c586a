"""Figures of columns that need no model: box plots, histograms, bar charts and scatter plots."""

from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.font_manager import FontProperties

from fitsheet import formatting as fmt
from fitsheet.describe.figures.canvas import Canvas, Panel
from fitsheet.describe.figures.intervals import AXIS_HEIGHT, LINES_ON_A_PAGE
from fitsheet.describe.figures.lettering import extent, wrap
from fitsheet.describe.figures.marks import draw_cloud
from fitsheet.describe.figures.style import BLUE, INK, PALE_BLUE, PALETTE, SIZES
from fitsheet.describe.figures.ticks import Ticks, number_ticks
from fitsheet.describe.tables.counts import CountTable
from fitsheet.describe.variables import Variable
from fitsheet.errors import InputError
from fitsheet.results.thresholds import MOST_POINTS
from fitsheet.stats.descriptive.summaries import box, histogram_counts
from fitsheet.timeline import Timeline

# By the size of the panel. More could not all be labelled.
MOST_BOXES = {"wide": 24, "half": 12}
MOST_HISTOGRAMS = 12
MOST_BARS = 40
# More bars than this lie on their side, each in a row of at least this many points.
MOST_UPRIGHT_BARS = 12
ROW_HEIGHT = 12
LABEL_SHARE = 0.4
# On an axis of categories, whose levels are 1 apart: the width of a box, and of a level's bars together.
BOX_WIDTH = 0.5
BARS_WIDTH = 0.76
COUNT_TICKS = 5
# Room above the tallest bar, as a factor.
HEADROOM = 1.05
# One for each colour of the palette, so that groups can be told apart in black and white.
MARKERS = ("o", "^", "s", "D", "v", "P")
# Beyond this many points, a marker each would be slow to print and too small to tell from a dot.
MOST_MARKERS = 400


def boxplot(y: Variable, by: Variable | None, size: str) -> list[Panel]:
    """Draw a box for each group, as R's boxplot() does."""
    canvas = Canvas(size, by.title if by else "", y.title)
    groups = _numbers_by_group(y, by, MOST_BOXES[size], "a box plot")
    half = BOX_WIDTH / 2 if by else BOX_WIDTH / 4
    boxes = []
    for x, values in enumerate(groups.values()):
        (lowest, lower, median, upper, highest), outliers = box(values)
        boxes.append(_rectangle(x - half, x + half, lower, upper))
        canvas.line([x, x, x, x, x], [lowest, lower, None, upper, highest], color=BLUE, lw=0.9)
        for end in (lowest, highest):
            canvas.line([x - half / 2, x + half / 2], [end, end], color=BLUE, lw=0.9)
        canvas.line([x - half, x + half], [median, median], color=INK, lw=1.8, solid_capstyle="butt")
        # Where there are very many, these are enough to fill the same line.
        shown = np.unique(np.linspace(0, len(outliers) - 1, min(len(outliers), MOST_POINTS)).astype(int))
        canvas.dots(np.full(len(shown), x), np.take(outliers, shown), size=3.2)
    canvas.axes.add_collection(PolyCollection(boxes, facecolor=PALE_BLUE, edgecolor=BLUE, lw=0.9))
    canvas.x_levels = list(groups)
    return [canvas.finish(f"Box plot of {y.label} by {by.label}." if by else f"Box plot of {y.label}.")]


def histograms(x: Variable, by: Variable | None, breaks: Any, size: str, cases: str) -> list[Panel]:
    """Draw a histogram of each group, all with the same axes."""
    groups = _numbers_by_group(x, by, MOST_HISTOGRAMS, "a histogram")
    widths = np.diff(breaks)
    # As in R, unequal bins show densities, so that a bar's area is its share.
    shows_counts = np.allclose(widths, widths[0])
    heights = {}
    for level, values in groups.items():
        counts = np.array(histogram_counts(values, breaks))
        heights[level] = counts if shows_counts else counts / len(values) / widths
    tallest = max(map(max, heights.values()))

    panels = []
    for level, bar_heights in heights.items():
        y_label = f"Number of {cases}" if shows_counts else "Density"
        title = f"{by.label} = {level}" if by else ""
        canvas = Canvas("half" if len(groups) > 1 else size, x.title, y_label, title)
        bars = list(map(_rectangle, breaks[:-1], breaks[1:], np.zeros(len(widths)), bar_heights))
        canvas.axes.add_collection(PolyCollection(bars, facecolor=PALE_BLUE, edgecolor=BLUE, lw=0.6))
        canvas.axes.autoscale_view()
        _count_axis(canvas, tallest, shows_counts)
        where = f" where {by.label} is {level}" if by else ""
        panels.append(canvas.finish(f"Histogram of {x.label}{where}."))
    return panels


def bar_chart(table: CountTable, shows_shares: bool, size: str, cases: str) -> list[Panel]:
    """Draw a bar for each row of a table of counts, with one beside another for its columns.

    If it `shows_shares`, the bars of each column add up to 100%.
    """
    label, by = table.labels
    if len(table.rows) > MOST_BARS or len(table.columns) > len(PALETTE):
        raise InputError(
            f"A bar chart can have {MOST_BARS} categories in {len(PALETTE)} groups. Use a table of counts."
        )
    heights = np.array(table.counts, dtype=float)
    if shows_shares:
        heights *= 100 / heights.sum(axis=0)
    y_label = f"Percentage of {'each group' if by else cases}" if shows_shares else f"Number of {cases}"
    are_upright = len(table.rows) <= MOST_UPRIGHT_BARS
    if are_upright:
        canvas = Canvas(size, table.titles[0], y_label)
        _count_axis(canvas, heights.max(), is_whole=True)
        canvas.x_levels = table.rows
    else:
        canvas = _with_a_row_for_each(table.rows, size, y_label, heights.max())
    width = BARS_WIDTH / len(table.columns)
    for index, group in enumerate(table.columns):
        left = np.arange(len(table.rows)) - BARS_WIDTH / 2 + index * width
        bars = list(map(_rectangle, left, left + width, np.zeros(len(left)), heights[:, index]))
        if not are_upright:
            bars = [[(y, x) for x, y in bar] for bar in bars]
        canvas.axes.add_collection(PolyCollection(bars, facecolor=PALETTE[index], edgecolor="white", lw=0.6))
        canvas.line([], [], group, color=PALETTE[index], ls="none", marker="s", ms=6)
    canvas.legend_title = by
    return [canvas.finish(f"Bar chart of {label} by {by}." if by else f"Bar chart of {label}.")]


def scatter(
    x: Variable, y: Variable, by: Variable | None, timeline: Timeline | None, size: str
) -> list[Panel]:
    """Draw one column against another, with a colour for each group. `timeline` makes x a date."""
    from fitsheet.stats.descriptive.binning import cloud  # It loads scipy.stats, which is slow.

    canvas = Canvas(size, x.title, y.title)
    is_complete = x.is_present & y.is_present
    if not is_complete.any():
        raise InputError(f"No row has both {x.name} and {y.name}. Choose other columns.")
    has_markers = bool(by) and is_complete.sum() <= MOST_MARKERS
    for index, (level, in_group) in enumerate(_rows_by_group(by, len(PALETTE), "a scatter plot").items()):
        rows = is_complete & in_group
        marker = MARKERS[index] if has_markers else "o"
        style: dict[str, Any] = {"color": PALETTE[index], "ls": "none", "marker": marker, "ms": 3.6, "mew": 0}
        if has_markers:
            canvas.line(x.numbers[rows], y.numbers[rows], level, alpha=0.85, **style)
        elif rows.any():
            draw_cloud(canvas, cloud(x.numbers[rows], y.numbers[rows]), PALETTE[index], see_through=bool(by))
            canvas.line([], [], level, **style)
    canvas.timeline = timeline
    canvas.legend_title = by.label if by else ""
    grouping = f", by {by.label}" if by else ""
    return [canvas.finish(f"Scatter plot of {y.label} against {x.label}{grouping}.")]


def _with_a_row_for_each(levels: list[str], size: str, x_label: str, longest: float) -> Canvas:
    font = FontProperties(size=SIZES[size].font_size)
    most_lines = 2 if 2 * len(levels) <= LINES_ON_A_PAGE else 1
    labels = [wrap(level, font, LABEL_SHARE * SIZES[size].width, most_lines) for level in levels]
    row_height = max(ROW_HEIGHT, *(1 + extent(label, font).height for label in labels))
    canvas = Canvas(size, x_label, height=AXIS_HEIGHT + row_height * len(levels) + 2 * ROW_HEIGHT)
    canvas.axes.set(xlim=(0, HEADROOM * longest), ylim=(len(levels) - 0.5, -0.5))
    canvas.y_ticks = dict(enumerate(labels))
    return canvas


def _rows_by_group(by: Variable | None, most: int, purpose: str) -> dict[str, Any]:
    """Which rows are in each group. Without `by`, they are all in one that has no name."""
    return {level: by.groups == level for level in by.levels(most, purpose)} if by else {"": True}


def _numbers_by_group(variable: Variable, by: Variable | None, most: int, purpose: str) -> dict[str, Any]:
    """The values that are not missing, in each group that has any."""
    rows = _rows_by_group(by, most, purpose)
    groups = {level: variable.numbers[in_group & variable.is_present] for level, in_group in rows.items()}
    groups = {level: values for level, values in groups.items() if len(values)}
    if not groups:
        raise InputError(f"{variable.name} has no values to draw. Check any condition that picks its rows.")
    return groups


def _rectangle(left: float, right: float, bottom: float, top: float) -> list[tuple[float, float]]:
    return [(left, bottom), (left, top), (right, top), (right, bottom)]


def _count_axis(canvas: Canvas, tallest: float, is_whole: bool) -> None:
    top = HEADROOM * tallest
    canvas.axes.set_ylim(0, top)
    ticks: Ticks = number_ticks(0, top, COUNT_TICKS)
    if is_whole:
        ticks = {value: fmt.number(value, 0) for value in ticks if value == round(value)}
    canvas.y_ticks = ticks
