"""The data behind a scatter plot that can be hovered over and zoomed."""

from typing import Any

from fitsheet.describe.naming import Naming
from fitsheet.errors import InputError
from fitsheet.results.plots import Relation


def interactive_plot(relation: Relation, naming: Naming) -> dict[str, Any]:
    """Return the labels, points and line of a simple regression, as templates/plot.js reads them."""
    series = relation.series[0]
    cloud = series.cloud
    is_shaded = cloud.density is not None
    if is_shaded or naming.predictors[relation.predictor].timeline:
        raise InputError("An interactive plot takes up to 1,200 rows, and no dates. Remove interactive=true.")

    # The line's ends are shares of the data's range, so that the page holds no fitted value for a
    # student to find.
    bottom, top = cloud.extent[2:]
    height = top - bottom or 1
    fitted = series.mean["classical"].centre
    line = [round(((end or 0) - bottom) / height, 3) for end in (fitted[0], fitted[-1])]

    across = map(round, cloud.x) if relation.levels else cloud.x  # A figure spreads 0 and 1 sideways.
    points = sorted(zip(across, cloud.y, strict=True))
    return {
        "xLabel": naming.axis(relation.variable),
        "yLabel": naming.axis(naming.response),
        "points": [[float(f"{x:.6g}"), float(f"{y:.6g}")] for x, y in points],
        "line": line,
    }
