"""The interaction plot of two categories."""

from math import nan, prod

from fitsheet import formatting as fmt
from fitsheet.describe.figures.canvas import Canvas, Panel
from fitsheet.describe.figures.style import DASHES, PALETTE
from fitsheet.describe.labels import titled_with_unit
from fitsheet.describe.naming import Naming
from fitsheet.results.plots import CellMean, CellMeans


def interaction_plot(naming: Naming, means: CellMeans, size: str) -> Panel:
    """Draw each cell's observed mean, with one category along the axis and lines for the other."""
    levels = naming.fit.factor_levels
    axis = _axis(naming)
    canvas = Canvas(size, naming.axis(means.across), axis)
    heights = {
        (cell.levels[means.between], cell.levels[means.across]): _height(cell, naming) for cell in means.cells
    }
    x = range(len(levels[means.across]))
    between = naming.describe(means.between)
    for line, colour, dashes in zip(levels[means.between], PALETTE, DASHES, strict=False):
        # A line breaks at an empty cell.
        y = [heights.get((line, level), nan) for level in levels[means.across]]
        canvas.line(x, y, f"{between} = {line}", color=colour, ls=dashes)
        canvas.dots(x, y, colour, size=5.5)
    canvas.x_levels = levels[means.across]
    across = naming.describe(means.across)
    return canvas.finish(f"{axis} against {across}, with a line for each level of {between}.")


def _axis(naming: Naming) -> str:
    if naming.family.is_linear:
        return f"Mean {naming.axis(naming.response, starts_sentence=False)}"
    if naming.family.is_probability:
        return titled_with_unit(f"Share of {naming.y}", "%")
    return fmt.sentence_case(naming.outcome)


def _height(cell: CellMean, naming: Naming) -> float:
    if naming.family.is_probability:
        return 100 * cell.mean
    if naming.fit.exposure:
        return prod(naming.fit.exposure.values()) * cell.mean / cell.exposure
    return cell.mean
