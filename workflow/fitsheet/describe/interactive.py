"""The data behind a scatter plot that can be hovered over and zoomed."""

from typing import Any

from fitsheet.describe.naming import Naming
from fitsheet.errors import InputError
from fitsheet.results.plots import Relation


def interactive_plot(relation: Relation, naming: Naming) -> dict[str, Any]:
    cloud, line = relation.series[0].cloud, relation.series[0].mean["classical"]
    if cloud.density is not None or naming.predictors[relation.predictor].origin is not None:
        raise InputError("An interactive plot takes up to 1,200 rows, and no dates. Remove interactive=true.")
    bottom, top = cloud.extent[2:]
    return {
        "xLabel": naming.axis(relation.variable),
        "yLabel": naming.axis(naming.response),
        "points": [
            [float(f"{x:.6g}"), float(f"{y:.6g}")] for x, y in sorted(zip(cloud.x, cloud.y, strict=True))
        ],
        # The line's ends are shares of the data's range, so that the page holds no fitted value for a
        # student to find.
        "line": [
            round(((end or 0) - bottom) / (top - bottom or 1), 3) for end in (line.centre[0], line.centre[-1])
        ],
    }
