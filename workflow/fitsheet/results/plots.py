"""What figures show, summarised so that its size does not grow with the data."""

from fitsheet.results.base import CovarianceName, Point, Result
from fitsheet.results.fit import Estimate


class Cloud(Result):
    """Points to plot: all of them, or a grid of counts and the points that lie outside its dense part."""

    x: list[float]
    y: list[float]
    extent: tuple[float, float, float, float]
    density: list[list[int]] | None = None


class Band(Result):
    """A curve with its interval. None marks a gap."""

    x: list[float]
    centre: list[float | None]
    lower: list[float | None]
    upper: list[float | None]


class Series(Result):
    """The points and bands of one group, or of all the rows."""

    # The group, or the value of a number that the line is drawn at.
    level: float | str | None
    cloud: Cloud
    mean: dict[CovarianceName, Band]
    individual: Band | None
    adaptive: Band | None = None


class Relation(Result):
    """The response against one predictor, with the others held at typical values."""

    predictor: str
    variable: str
    series: list[Series]
    grouped_by: str | None = None
    # Whether each point is the average of neighbouring rows.
    is_pooled: bool = False
    levels: list[str] = []
    smoother: Band | None = None


class GroupMean(Estimate):
    """The fitted response in one group, in the data's units, and how many rows the group has."""

    at: Point
    n: int


class EffectPlot(Result):
    """The figure of the leading effect: lines against a number, or else the means of groups."""

    relation: Relation | None = None
    means: list[GroupMean] = []
    # How many groups there are, whether or not all are drawn.
    groups: int = 0


class CellMean(Result):
    """The observed mean of the response in one cell, on the model's scale but without any link."""

    # By the name of each variable.
    levels: dict[str, str]
    mean: float
    # The mean exposure, which turns a count into a rate.
    exposure: float


class CellMeans(Result):
    """An interaction plot: the variable along its axis, the one whose levels are lines, and its points."""

    across: str
    between: str
    cells: list[CellMean]


class Shape(Result):
    """A distribution, summarised for a histogram and a normal Q-Q plot."""

    edges: list[float]
    heights: list[float]
    density: list[float]
    outside: float
    mean: float
    sd: float
    skewness: float
    excess_kurtosis: float
    normal_quantiles: list[float]
    quantiles: list[float]
    line: tuple[float, float]


class PlotData(Result):
    """Everything that a model's figures show."""

    relations: list[Relation]
    original: Relation | None
    effect: EffectPlot
    observed: Cloud
    residuals: Cloud
    # The variable on the x axis of the residual plot, or None for the fitted values.
    residuals_against: str | None
    residual_smoother: Band | None
    shape: Shape | None
    influence: Cloud | None
    in_order: Cloud | None
    cell_means: CellMeans | None = None


class DrawnPanel(Result):
    """One panel of a figure, as SVG with its alternative text."""

    svg: str
    size: str
    description: str
    topic: str


class Drawing(Result):
    """A figure. It is drawn ahead of time, so a problem with it counts only if a template shows it."""

    panels: list[DrawnPanel] = []
    warnings: list[str] = []
    problem: str | None = None


class Drawings(Result):
    """The figures that one job drew."""

    # By subject and kind, as in "models.birds scatter".
    figures: dict[str, Drawing]


def figure_name(subject: str, kind: str, covariance: CovarianceName | None) -> str:
    """The key of a figure in `Drawings`. `covariance` is None for the one that leads."""
    return f"{subject} {kind} {covariance}" if covariance else f"{subject} {kind}"


MODEL_FIGURES = (
    "scatter",
    "points",
    "smoother",
    "bands",
    "textbook",
    "original",
    "residuals",
    "diagnostics",
    "residual_plot",
    "histogram",
    "qq",
    "influence",
    "coefficients",
    "means",
    "pairs",
    "interaction",
    "effect",
    "checks",
    "forest",
)
# These print numbers, which the check for leaks must know, so they are drawn while the template runs.
FIGURES_WITH_NUMBERS = ("forest",)
# Those that change with the kind of standard error.
FIGURES_WITH_INTERVALS = ("bands", "original", "coefficients", "means", "pairs", "effect")
# Ends the kind of such a figure where it is drawn ahead for a document that is worked by the textbook.
BY_TEXTBOOK = "_by_textbook"
