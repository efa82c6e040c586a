"""A data set's columns, and the summaries of them that need no model."""

from typing import Any, NamedTuple

from fitsheet.timeline import Timeline

# Among the columns that a template names, this stands for those of a summary that names none.
SUMMARISED = ""


class DataColumn(NamedTuple):
    """One column of a data set."""

    header: str
    # A pandas series of floats or of categories. A date is the category of how it is written.
    values: Any
    # For dates: how they are counted, and the array of those counts.
    timeline: Timeline | None = None
    counts: Any = None


class NumberSummary(NamedTuple):
    """The centre and spread of some numbers. What they are too few for is NaN."""

    mean: float
    sd: float
    lower_quartile: float
    median: float
    upper_quartile: float


class Box(NamedTuple):
    """What a box plot draws of one group."""

    # The lower whisker's end, the lower hinge, the median, the upper hinge and the upper whisker's end.
    marks: list[float]
    outliers: list[float]
