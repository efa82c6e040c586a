"""The one figure of the leading effect."""

from math import log10

import numpy as np

from fitsheet import formatting as fmt
from fitsheet.describe.estimates import with_ends
from fitsheet.describe.figures import intervals
from fitsheet.describe.figures.canvas import Canvas, Panel
from fitsheet.describe.figures.relations import RelationPlot
from fitsheet.describe.figures.style import BLUE, DASHES, PALETTE
from fitsheet.describe.figures.ticks import RATIO_POWERS, Ticks, number_ticks, ratio_ticks
from fitsheet.describe.labels import titled_with_unit
from fitsheet.describe.naming import Naming
from fitsheet.describe.phrases import difference_unit
from fitsheet.describe.text.leading import leading_label, measure_name
from fitsheet.describe.text.page import MOST_IN_ROWS, fitted_name, has_effect_figure, plotted_effects, ranked
from fitsheet.errors import InputError
from fitsheet.formula.parser import parse
from fitsheet.formula.terms import unscale
from fitsheet.results.base import CovarianceName
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.plots import EffectPlot, GroupMean, Relation
from fitsheet.scales import SCALES, Scale

# In points. The figure shares the first page with a table and two passages.
HEIGHT = 176
# The width over which the lines of an interaction are set apart, where the groups are 1 apart.
DODGE = 0.2
# An axis whose ends differ by a larger factor is marked at powers of ten and their round multiples.
WIDE_RANGE = 8


def leading_effect(naming: Naming, diagnostics: Diagnostics, plot: EffectPlot) -> Panel:
    """Draw the fitted response across the effect's predictor or, where it has none, the estimates."""
    leading = diagnostics.leading
    if not has_effect_figure(naming, plot, leading):
        raise InputError("This model has no effect to plot. Remove this figure.")
    if plot.relation:
        return _lines(naming, diagnostics, plot.relation)
    if not plot.means:
        return _estimates(naming, leading)

    unit = "%" if naming.family.is_probability else naming.y_unit
    axis = titled_with_unit(fmt.sentence_case(fitted_name(naming)), unit)
    if len(plot.means[0].at) > 1:
        canvas = _crossed_groups(naming, leading, plot.means, axis)
    elif len(plot.means) > MOST_IN_ROWS:
        canvas = _ranked_groups(naming, leading, plot.means, axis)
    else:
        rows = [
            intervals.Row(f"{naming.point(mean.at)} (n = {mean.n:,})", _values(mean, naming, leading))
            for mean in plot.means
        ]
        canvas = intervals.draw_rows(rows, axis, marks_zero=False, most_height=HEIGHT)
    groups = fmt.series(map(naming.label, plot.means[0].at))
    return canvas.finish(f"{axis} in each group of {groups}, with its interval.", "finding")


def _values(mean: GroupMean, naming: Naming, leading: CovarianceName) -> np.ndarray:
    factor = 100 if naming.family.is_probability else 1
    return factor * np.array(with_ends(naming, mean, leading), dtype=float)


def _whiskers(canvas: Canvas, x: np.ndarray, values: np.ndarray, colour: str) -> None:
    """Points with upright intervals. `values` has a row of estimate, lower end and upper end for each."""
    gaps = np.full(len(x), np.nan)
    ends = np.column_stack([values[:, 1:], gaps]).ravel()
    canvas.line(np.repeat(x, 3), ends, color=colour, lw=1)
    canvas.dots(x, values[:, 0], colour, size=5.5 if len(x) <= MOST_IN_ROWS else 3.5)


def _ranked_groups(naming: Naming, leading: CovarianceName, means: list[GroupMean], axis: str) -> Canvas:
    [name] = means[0].at
    means = ranked(means)
    canvas = Canvas("wide", naming.label(name), axis, height=HEIGHT)
    values = np.array([_values(mean, naming, leading) for mean in means])
    _whiskers(canvas, np.arange(len(means)), values, BLUE)
    canvas.x_levels = [naming.value(name, mean.at[name]) for mean in means]
    return canvas


def _crossed_groups(naming: Naming, leading: CovarianceName, means: list[GroupMean], axis: str) -> Canvas:
    """An interaction plot: one predictor along the axis, and a line for each group of the other."""
    across, between = means[0].at
    levels = list(dict.fromkeys(mean.at[across] for mean in means))
    lines = list(dict.fromkeys(mean.at[between] for mean in means))
    canvas = Canvas("wide", naming.label(across), axis, height=HEIGHT)
    for index, line in enumerate(lines):
        on_line = [mean for mean in means if mean.at[between] == line]
        shift = DODGE * ((index + 0.5) / len(lines) - 0.5)
        x = np.array([levels.index(mean.at[across]) + shift for mean in on_line])
        values = np.array([_values(mean, naming, leading) for mean in on_line])
        key = naming.point({between: line})
        canvas.line(x, values[:, 0], key, color=PALETTE[index], ls=DASHES[index], lw=1)
        _whiskers(canvas, x, values, PALETTE[index])
    canvas.x_levels = [naming.value(across, level) for level in levels]
    return canvas


def _estimates(naming: Naming, leading: CovarianceName) -> Panel:
    effects = plotted_effects(naming, leading)
    first = effects[0]
    factor = 100 if first.measure == "relative" else 1
    rows = [
        intervals.Row(
            leading_label(effect, naming), factor * np.array(with_ends(naming, effect, leading), dtype=float)
        )
        for effect in effects
    ]
    axis = fmt.sentence_case(measure_name(first, naming))
    if first.measure == "ratio":
        canvas = intervals.draw_ratios(rows, axis, most_height=HEIGHT)
    else:
        unit = {"relative": "%", "difference": difference_unit(naming.y_unit)}.get(first.measure)
        canvas = intervals.draw_rows(rows, titled_with_unit(axis, unit), most_height=HEIGHT)
    return canvas.finish(f"{axis}, with its interval.", "finding")


def _lines(naming: Naming, diagnostics: Diagnostics, relation: Relation) -> Panel:
    """The fit stays on the formula's scales, where it is straight, but the axes are in the data's units."""
    y_label = fmt.sentence_case(naming.outcome) or naming.axis(naming.quantity)
    plot = RelationPlot(relation, "bands", naming, diagnostics)
    canvas = plot.canvas("wide", y_label, HEIGHT)
    if relation.grouped_by:
        canvas.legend_title = ""
        canvas.prefix_keys(f"{naming.label(relation.grouped_by)} = ")

    if naming.family.is_linear and naming.fit.scale != "identity":
        canvas.y_ticks = _ticks_in_own_units(naming.fit.response.scale, canvas.axes.get_ylim(), bins=4)
        if not canvas.y_ticks:
            canvas.y_label = naming.axis(naming.response)
    scale, quantity = unscale(parse(relation.variable))
    if scale != "identity" and not naming.predictors[relation.predictor].timeline:
        canvas.x_ticks = _ticks_in_own_units(SCALES[scale], canvas.axes.get_xlim(), bins=7)
        if canvas.x_ticks:
            canvas.x_label = naming.axis(quantity)
    description = f"Scatter plot of {canvas.y_label} against {canvas.x_label}, with the fit and its band."
    return canvas.finish(description, "finding")


def _ticks_in_own_units(scale: Scale, limits: tuple[float, float], bins: int) -> Ticks | None:
    """Round values of a quantity, placed along an axis of its transformation. None if too few fall on it."""
    low, high = limits
    least, most = sorted(scale.inverse(end, side=high) for end in limits)
    if not np.isfinite([least, most]).all() or least == most:
        return None
    ticks = number_ticks(least, most, bins)
    if scale.log_of_base and least > 10**-RATIO_POWERS and most > WIDE_RANGE * least:
        ticks = {10**at: text for at, text in ratio_ticks(log10(least), log10(most)).items()}
    placed = {}
    for value, text in ticks.items():
        try:
            position = scale.forward(value)
        except ValueError:  # The scale has no place for it.
            continue
        if low <= position <= high:
            placed[position] = text
    return placed if len(placed) > 1 else None
