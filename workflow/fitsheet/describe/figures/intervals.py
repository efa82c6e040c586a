"""Figures of estimates with their intervals, one to a row."""

from collections.abc import Sequence
from math import ceil
from typing import Any, NamedTuple, TypeVar

import numpy as np
from matplotlib.font_manager import FontProperties

from fitsheet import formatting as fmt
from fitsheet.describe.estimates import average_difference, with_ends
from fitsheet.describe.figures.canvas import Canvas, Panel
from fitsheet.describe.figures.lettering import extent, line_height, wrap
from fitsheet.describe.figures.style import BLUE, GREY, SIZES
from fitsheet.describe.figures.ticks import RATIO_POWERS, ratio_ticks
from fitsheet.describe.labels import titled_with_unit
from fitsheet.describe.naming import Naming
from fitsheet.describe.phrases import difference_unit
from fitsheet.describe.text import groups
from fitsheet.describe.text.effects import effect_label
from fitsheet.errors import InputError
from fitsheet.results.base import CovarianceName
from fitsheet.results.fit import Effect, Estimate

E = TypeVar("E", bound=Estimate)

LINES_ON_A_PAGE = 40
MOST_EFFECTS = 24
MOST_PAIRS = 28
# In points: the room for a row's label, and the height of all but the rows.
LABEL_WIDTH = 195
AXIS_HEIGHT = 52
ROOMY_ROW = 28


class Row(NamedTuple):
    """One labelled interval."""

    label: str
    # The estimate, the lower end and the upper end.
    values: Any


def effects(naming: Naming, leading: CovarianceName) -> list[Panel]:
    """Draw the differences in the response, which share one unit where the raw coefficients do not."""
    usable = [
        effect
        for effect in naming.fit.effects
        if effect.by(leading).se and (naming.family.is_linear or effect.absolute)
    ]
    if not usable:
        raise InputError("This model has no coefficient with an interval to plot. Remove this figure.")
    shown = _clearest(usable, leading, MOST_EFFECTS)
    rows = [Row(effect_label(effect, naming), _effect_values(effect, naming, leading)) for effect in shown]
    canvas = draw_rows(rows, f"Difference in {_effect_scale(shown[0], naming)}")
    return [canvas.finish(f"Estimated differences in {naming.y}, each with its interval.", "finding")]


def _effect_values(effect: Effect, naming: Naming, leading: CovarianceName) -> Any:
    if not naming.family.is_linear:
        return average_difference(naming, effect, leading)
    if effect.relative:
        return 100 * _values(effect.relative, naming, leading)
    return _values(effect, naming, leading)


def _effect_scale(effect: Effect, naming: Naming) -> str:
    if naming.family.is_probability:
        return f"{naming.family.mean_name} (points)"
    if not naming.family.is_linear:
        return naming.outcome
    if effect.relative:
        return f"{naming.y} (%)"
    return titled_with_unit(naming.describe(naming.response), difference_unit(naming.model_unit))


def means(naming: Naming, leading: CovarianceName) -> list[Panel]:
    """Draw the adjusted means of the first category's groups."""
    grouping = groups.groupings(naming)[0]
    factor = 100 if naming.family.is_probability else 1
    unit = "%" if naming.family.is_probability else naming.y_unit
    rows = [
        Row(groups.mean_label(mean, naming), factor * _values(mean.original, naming, leading))
        for mean in grouping.means[:LINES_ON_A_PAGE]
        if mean.original
    ]
    axis = titled_with_unit(fmt.sentence_case(groups.centre_name(naming)), unit)
    canvas = draw_rows(rows or [Row("", [0, 0, 0])], axis, marks_zero=False)
    return [canvas.finish(f"{axis} in each group of {groups.title(grouping, naming)}, with its interval.")]


def pairs(naming: Naming, leading: CovarianceName) -> list[Panel]:
    """Draw the differences between the first category's groups, or their ratios on a log axis."""
    grouping = groups.groupings(naming)[0]
    if not grouping.pairs:
        raise InputError("There are too many groups to draw their pairs. Merge some, or remove this figure.")
    gaps = _clearest(grouping.pairs, leading, MOST_PAIRS)
    rows = [
        Row(groups.gap_label(gap, grouping, naming), _values(gap.ratio or gap, naming, leading))
        for gap in gaps
    ]
    if gaps[0].ratio:
        canvas = draw_ratios(rows, naming.family.ratio_name.capitalize())
    elif difference_unit(naming.model_unit) != naming.model_unit:
        canvas = draw_rows(rows, f"Difference in {naming.y} ({difference_unit(naming.model_unit)})")
    else:
        canvas = draw_rows(rows, f"Difference in {naming.axis(naming.response, starts_sentence=False)}")
    category = groups.title(grouping, naming)
    return [canvas.finish(f"The differences between the groups of {category}, each with its interval.")]


def _values(estimate: Estimate, naming: Naming, leading: CovarianceName) -> Any:
    return np.array(with_ends(naming, estimate, leading), dtype=float)


def _clearest(estimates: list[E], leading: CovarianceName, most: int) -> list[E]:
    """Those with the largest test statistics, in their original order."""

    def strength(estimate: E) -> float:
        t = estimate.by(leading).t
        return 0 if t is None else abs(t)

    strongest = {id(estimate) for estimate in sorted(estimates, key=strength, reverse=True)[:most]}
    return [estimate for estimate in estimates if id(estimate) in strongest]


def draw_rows(rows: Sequence[Row], axis: str, marks_zero: bool = True, most_height: float = 0) -> Canvas:
    """Draw each row's interval across the panel. With `most_height`, the rows spread out within that."""
    font = FontProperties(size=SIZES["wide"].font_size)
    most_lines = min(3, LINES_ON_A_PAGE // len(rows))
    if most_height:
        most_lines = max(1, min(2, int((most_height - AXIS_HEIGHT) / len(rows) / line_height(font))))
    labels = [wrap(row.label, font, LABEL_WIDTH, most_lines) for row in rows]
    row_height = 1 + max(extent(label, font).height for label in labels)
    if most_height:
        row_height = max(row_height, min(ROOMY_ROW, (most_height - AXIS_HEIGHT) / (len(rows) + 0.2)))
    canvas = Canvas("wide", axis, height=ceil(AXIS_HEIGHT + row_height * (len(rows) + 0.2)))
    # The rows run downwards from 0.
    for index, row in enumerate(rows):
        canvas.line(row.values[1:], [-index, -index], color=BLUE)
    canvas.dots([row.values[0] for row in rows], -np.arange(len(rows)), size=6.5 if most_height else 4.5)
    if marks_zero:
        canvas.axes.axvline(0, color=GREY, lw=0.7)
    canvas.axes.set_ylim(0.4 - len(rows), 0.6)
    canvas.y_ticks = {-index: label for index, label in enumerate(labels)}
    return canvas


def draw_ratios(rows: Sequence[Row], axis: str, most_height: float = 0) -> Canvas:
    """Draw ratios as `draw_rows` does, on a logarithmic axis."""
    limits = (10.0**-RATIO_POWERS, 10.0**RATIO_POWERS)
    canvas = draw_rows(
        [Row(row.label, np.log10(row.values.clip(*limits))) for row in rows], axis, most_height=most_height
    )
    canvas.x_ticks = ratio_ticks(*canvas.axes.get_xlim())
    return canvas
