"""The histogram of a class's totals."""

from collections.abc import Sequence

from fitsheet.describe.figures.canvas import Canvas, Panel
from fitsheet.describe.figures.style import BLUE
from fitsheet.describe.figures.ticks import number_ticks

_COUNT_TICKS = 5


def totals_histogram(edges: Sequence[float], counts: Sequence[int], label: str, description: str) -> Panel:
    """Draw a bar for each count of students, between its two edges."""
    canvas = Canvas("wide", label, "Students")
    width = edges[1] - edges[0]
    canvas.axes.bar(edges[:-1], counts, width, align="edge", color=BLUE, edgecolor="white", lw=0.6)
    ticks = number_ticks(0, max(counts), _COUNT_TICKS)
    canvas.y_ticks = {value: f"{value:,.0f}" for value in ticks if value == round(value)}
    return canvas.finish(description)
