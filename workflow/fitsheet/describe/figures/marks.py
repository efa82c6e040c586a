"""Marks that several figures share: clouds, histograms and Q-Q plots."""

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb

from fitsheet.describe.figures.canvas import BLUE, INK, ORANGE, Canvas
from fitsheet.results.plots import Cloud, Shape

SHADES = 6


def draw_cloud(canvas: Canvas, cloud: Cloud, colour: str = BLUE, see_through: bool = False) -> None:
    """Every point, or shading where they are dense with the remaining points on top."""
    if cloud.density is None:
        canvas.dots(cloud.x, cloud.y, colour)
        return
    counts = np.array(cloud.density, dtype=float)
    left, right, bottom, top = cloud.extent
    # A border of zeros closes the contours at the edges of the data.
    x, y = (
        low + (np.arange(n + 2) - 0.5) * (high - low or 1) / n
        for low, high, n in ((left, right, counts.shape[1]), (bottom, top, counts.shape[0]))
    )
    if counts.any():
        heights = np.pad(
            np.where(counts > 0, 1 + np.log(np.maximum(counts, 1) / counts[counts > 0].min()), 0), 1
        )
        levels = np.linspace(0.45, heights.max() + 1e-9, SHADES + 1)
        strengths = np.linspace(0.25, 1, SHADES)
        shades = [
            (*to_rgb(colour), 0.6 * share) if see_through else 1 - share * (1 - np.array(to_rgb(colour)))
            for share in strengths
        ]
        canvas.axes.contourf(x, y, heights, levels, colors=shades, zorder=1).sticky_edges.x.clear()
    canvas.axes.use_sticky_edges = False
    canvas.dots(cloud.x, cloud.y, colour, size=1.4)


def draw_zero(canvas: Canvas) -> None:
    canvas.axes.axhline(0, color=INK, lw=0.7, zorder=2.8)


def draw_histogram(canvas: Canvas, shape: Shape, keyed: bool) -> None:
    corners = np.column_stack([np.zeros(len(shape.heights)), shape.heights, shape.heights]).ravel()
    bars = np.column_stack([np.repeat(shape.edges, 3)[1:-1], [*corners, 0]])
    # One outline in a collection, because a patch finds its limits segment by segment in Python.
    canvas.axes.add_collection(PolyCollection([bars], facecolor="#bcd7ea", edgecolor="white", lw=0.4))
    x = np.linspace(shape.edges[0], shape.edges[-1], len(shape.density))
    normal = np.exp(-(((x - shape.mean) / shape.sd) ** 2) / 2) / (shape.sd * np.sqrt(2 * np.pi))
    canvas.line(x, shape.density, "Density" if keyed else "", color=BLUE, lw=1.1)
    canvas.line(x, normal, "Normal curve" if keyed else "", color=ORANGE, lw=1.1, ls=(0, (3.5, 1.5)))
    canvas.axes.set_ylim(bottom=0)
    canvas.y_ticks = {}


def draw_qq(canvas: Canvas, shape: Shape) -> None:
    ends = np.array([shape.normal_quantiles[0], shape.normal_quantiles[-1]])
    canvas.dots(shape.normal_quantiles, shape.quantiles, size=None if len(shape.quantiles) < 100 else 2.0)
    canvas.line(ends, shape.line[0] + shape.line[1] * ends, color=ORANGE, lw=1.1, ls=(0, (3.5, 1.5)))
