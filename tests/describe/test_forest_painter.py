"""The forest plot's painter, read from its artists."""

import math

import numpy as np
import pytest

from fitsheet.describe.figures.forest import ForestRow, draw_forest
from fitsheet.describe.figures.style import BLUE, house_style

USUAL = [ForestRow("a", 2, 1, 4, "two"), ForestRow("b", 0.5, 0.25, 1.5, "half")]


def axes_of(rows, is_ratio=True):
    with house_style():
        return [panel.figure.axes[0] for panel in draw_forest(rows, "Axis", "Heading", "Alt.", is_ratio)]


def marks(axes):
    """The positions of the dots, the ends of the intervals, and the tips of the arrows."""
    lines = [line for line in axes.lines if line.get_color() == BLUE]
    *strokes, dots = (list(line.get_xdata()) for line in lines)
    return dots[::3], [x for x in strokes if len(x) == 2], [x[1] for x in strokes if len(x) == 3]


@pytest.mark.parametrize(("is_ratio", "position", "null"), [(True, math.log10, 1), (False, float, 0)])
def test_rows_stand_where_the_ticks_say(is_ratio, position, null):
    [axes] = axes_of(USUAL, is_ratio)
    dots, intervals, arrows = marks(axes)
    assert dots == pytest.approx([position(2), position(0.5)])
    assert np.allclose(intervals, [[position(1), position(4)], [position(0.25), position(1.5)]])
    assert not arrows
    ticks = {float(label.get_text()): label.get_position()[0] for label in axes.get_xticklabels()}
    assert ticks[null] == axes.lines[0].get_xdata()[0] == 0
    assert ticks[2] == pytest.approx(position(2))


@pytest.mark.parametrize(("lower", "upper", "sides"), [(0.8, None, [1]), (0, 3, [0]), (1e-9, 1e9, [0, 1])])
def test_an_endless_or_vast_interval_runs_to_the_edge_and_squashes_nothing(lower, upper, sides):
    [axes] = axes_of([*USUAL, ForestRow("c", 1.2, lower, upper, "")])
    assert axes.get_xlim() == axes_of(USUAL)[0].get_xlim()
    assert marks(axes)[2] == [axes.get_xlim()[side] for side in sides]


def test_a_row_without_an_estimate_has_only_its_words():
    [axes] = axes_of([ForestRow("$5 to $10", None, None, None, "not fitted"), *USUAL])
    dots, intervals, _ = marks(axes)
    assert len(dots) == len(intervals) == 2
    heights = {text.get_text(): text.get_position()[1] for text in axes.texts}
    assert heights["$5 to $10"] == heights["not fitted"] < heights["a"] == heights["two"]


def test_many_rows_share_one_axis_over_panels_that_fit_a_page():
    rows = [ForestRow(f"group {'x' * (i // 10)}{i}", i, i - 5, i + 5, "") for i in range(70)]
    panels = axes_of(rows, is_ratio=False)
    assert len(panels) > 1
    assert len({(axes.get_xlim(), tuple(axes.bbox.intervalx.round(6))) for axes in panels}) == 1
    assert max(axes.figure.bbox.height for axes in panels) < 500
    assert [dot for axes in panels for dot in marks(axes)[0]] == list(range(70))


def test_narrow_intervals_do_not_push_an_estimate_off_the_axis():
    narrow = [ForestRow(name, 1.01, 1.0, 1.02, "") for name in "abc"]
    [axes] = axes_of([*narrow, ForestRow("drug", 0.3, 0.1, 0.9, "")])
    assert marks(axes)[0][-1] == pytest.approx(math.log10(0.3))
