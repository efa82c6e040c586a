"""The results that say whether to believe a fit."""

from collections.abc import Iterable
from typing import Literal

from fitsheet.results.base import CovarianceName, FTest, Point, Result, Status


class ResidualSummary(Result):
    """The quartiles and the shape of the residuals."""

    min: float
    q1: float
    median: float
    q3: float
    max: float
    skewness: float
    excess_kurtosis: float


class Test(Result):
    """A test statistic, with its p-value if it has one."""

    statistic: float
    p: float | None = None


class SignificanceTest(Test):
    """A test that always has a p-value."""

    p: float


class Tests(Result):
    """The named tests on a linear model's residuals. One that is undefined for the fit is None."""

    breusch_pagan: Test | None
    reset: FTest | None
    shapiro_wilk: Test | None
    durbin_watson: Test


class UnusualRow(Result):
    """A row that is worth a look, known by its line in the file."""

    line: int
    observed: float
    fitted: float | None
    leverage: float
    studentised_residual: float | None
    cooks_distance: float | None


class RankedRow(Result):
    """A row that is among the largest by some measure: its position in the data, and its line in the file."""

    row: int
    line: int
    value: float


class Influence(Result):
    """The rows that are largest by each measure of influence."""

    cooks_distance: list[RankedRow]
    leverage: list[RankedRow]
    studentised_residual: list[RankedRow]
    rows_with_leverage_one: list[int]


class Verdict(Result):
    """The outcome of checking one assumption."""

    status: Status
    # Which measurement decided, or why none could.
    basis: str
    test: str | None = None
    p: float | None = None
    measures: dict[str, float] = {}
    predictor: str | None = None
    line: int | None = None
    # Rows that mask one another. A verdict other than influence is then of the fit without them.
    lines: list[int] = []
    at: Point = {}
    reason: str = ""


# What a mark takes for granted, since the data cannot confirm it.
Supposition = Literal[
    "straight_line", "fitted_curve", "independent_rows", "independent_clusters", "missing_at_random"
]
# The concerns that another formula might mend.
CONCERNS_OF_SHAPE = ("linearity", "control_curve", "pattern", "parallel", "calibration")
# The concerns that bear on an estimate itself, and not only on its interval.
OF_ESTIMATES = (*CONCERNS_OF_SHAPE, "separation", "influence", "lone_row", "missing")
# The marks.
WORST_FIRST = ("no", "caution", "yes")


class Trust(Result):
    """How far a coefficient or a kind of result can be relied on, and the concerns that decided it."""

    status: Literal["yes", "caution", "no"]
    because: list[str]
    # Concerns that are less grave than those.
    also: list[str] = []
    supposes: list[Supposition] = []

    def has(self, *concerns: str) -> bool:
        """Whether any of these concerns bears on the result, however gravely."""
        return any(concern in (*self.because, *self.also) for concern in concerns)


class Fifth(Result):
    """The coverage among the rows in one fifth of the fitted values."""

    n: int
    coverage: float | None


class Coverage(Result):
    """How often prediction intervals hold the row that they were fitted without."""

    level: float
    overall: float
    above: float
    below: float
    fifths: list[Fifth]
    passed: bool
    negative_lower: float


class CalibrationGroup(Result):
    """Rows with similar fitted values: their observed and expected mean, and the former's standard error."""

    n: int
    observed: float
    expected: float
    se: float


class OmittedGroups(Result):
    """An unused column with a few large groups, and the share of the residual variance that they explain."""

    column: str
    groups: int
    share: float
    p: float
    # Whether the predictors differ between them too.
    confounds: bool


class Sensitivity(Result):
    """An unused column, with the leading estimate on the model's scale before and after adjusting for it."""

    column: str
    estimate: float
    adjusted: float


# Why the leading covariance leads. docs/intervals.md gives the rules.
ErrorReason = Literal[
    # The textbook's errors.
    "default",
    # Clusters: set by `cluster`, absorbed, or guessed from the design.
    "declared",
    "absorbed",
    "fixed_predictor",
    "panel",
    "repeated",
    "crossed",
    "alike",
    # A series in time.
    "series",
    # Robust or scaled errors for independent rows.
    "group_sizes",
    "leverage",
    "spread",
    "dispersion",
    "survey",
    # Any of these that the other groups of a model with `by` called for.
    "other_groups",
]


class ClusterCount(Result):
    """A column whose values are clusters, and how many there are."""

    column: str
    count: int


class ErrorChoice(Result):
    """Why the leading standard errors lead, and what they cannot allow for."""

    reason: ErrorReason = "default"
    # Whether the clusters or the series were inferred from the data, and not declared.
    is_guess: bool = False
    clusters: list[ClusterCount] = []
    # The column that the reason rests on: a predictor that the clusters fix or whose groups are unequal, the
    # term with high leverage, the occasions of a panel, or the time of a series.
    column: str | None = None
    # What no interval can mend: an estimate that rests on one cluster, as when only one is treated; a series
    # that holds only a few independent values; or residuals that are alike in the order of the file.
    # With absorbed effects, "few_clusters" is an estimate with too few for fixest's interval to hold.
    concerns: list[Literal["one_cluster", "few_clusters", "long_memory", "file_order"]] = []
    # The coefficients that "one_cluster" and "few_clusters" concern. The other concerns bear on all.
    one_cluster_terms: list[str] = []
    few_clusters_terms: list[str] = []


class Diagnostics(Result):
    """Everything that a fit says about whether to believe it."""

    residuals: ResidualSummary | None
    tests: Tests | None
    influence: Influence | None
    unusual_rows: list[UnusualRow]
    # The fit without the most influential row or rows, where they matter.
    without_row: dict[str, float] | None
    negative_fitted: int
    coverage: Coverage | None
    band_coverage: Coverage | None
    adaptive_coverage: Coverage | None
    omitted: list[OmittedGroups]
    calibration: list[CalibrationGroup] = []
    verdicts: dict[str, Verdict]
    # Of an analysis of covariance: whether the groups' slopes are alike.
    parallel: Verdict | None = None
    # Each predictor that has a curve of its own which the model misses.
    curves: list[Verdict] = []
    sensitivity: Sensitivity | None = None
    # The mark of each kind of result, and that of each coefficient by its term.
    trust: dict[str, Trust]
    marks: dict[str, Trust] = {}
    # The covariance to report, and the one that would be if the rows were independent.
    leading: CovarianceName
    headline: CovarianceName
    errors: ErrorChoice = ErrorChoice()

    @property
    def textbook(self) -> CovarianceName:
        """The covariance that a course teaches. A survey has only its own."""
        return "survey" if self.leading == "survey" else "classical"

    def lowest_mark(self, terms: Iterable[str]) -> Trust | None:
        """The lowest mark among the coefficients of these terms, if any has one."""
        marks = [self.marks[term] for term in terms if term in self.marks]
        return min(marks, key=lambda mark: WORST_FIRST.index(mark.status), default=None)
