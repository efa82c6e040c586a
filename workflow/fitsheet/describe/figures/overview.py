"""The forest plot of one contrast in each of a model's groups."""

from fitsheet.describe.figures.canvas import Panel
from fitsheet.describe.figures.forest import ForestRow, draw_forest
from fitsheet.describe.group_contrast import GroupContrast
from fitsheet.describe.tables import ABSENT
from fitsheet.results.groups import GroupResult


def forest_of_groups(contrast: GroupContrast) -> list[Panel]:
    """Draw each group's estimate and interval, with the numbers that the overview's table gives."""
    measure = contrast.effect.measure
    axis = "Difference (%)" if measure == "relative" else contrast.measure_title
    return draw_forest(
        [_row(contrast, group) for group in contrast.overview.groups],
        f"{axis}: {contrast.label}" if contrast.effect.changes else contrast.label,
        f"{contrast.measure_title} ({contrast.naming.level} interval)",
        f"A forest plot with a row for each group by {contrast.by}.",
        is_ratio=measure == "ratio",
    )


def _row(contrast: GroupContrast, group: GroupResult) -> ForestRow:
    centre, interval = contrast.texts(group)
    values = contrast.values.get(group.label)
    if not values:
        return ForestRow(group.label, None, None, None, centre)
    estimate, lower, upper = (None if value is None else contrast.factor * value for value in values)
    if interval == ABSENT:
        return ForestRow(group.label, estimate, estimate, estimate, centre)
    return ForestRow(group.label, estimate, lower, upper, f"{centre} ({interval})")
