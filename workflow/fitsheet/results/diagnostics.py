"""Whether to believe a fit."""

from typing import Literal

from fitsheet.results.base import CovarianceName, FTest, Point, Result, Status


class Residuals(Result):
    min: float
    q1: float
    median: float
    q3: float
    max: float
    skewness: float
    excess_kurtosis: float


class Test(Result):
    statistic: float
    p: float | None = None


class Tests(Result):
    breusch_pagan: Test | None
    reset: FTest | None
    shapiro_wilk: Test | None
    durbin_watson: Test


class UnusualRow(Result):
    line: int
    observed: float
    fitted: float | None
    leverage: float
    studentised_residual: float | None
    cooks_distance: float | None


class RankedRow(Result):
    row: int
    line: int
    value: float


class Influence(Result):
    cooks_distance: list[RankedRow]
    leverage: list[RankedRow]
    studentised_residual: list[RankedRow]
    rows_with_leverage_one: list[int]


class Verdict(Result):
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


class Trust(Result):
    status: Literal["yes", "caution", "no"]
    because: list[str]


class Fifth(Result):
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


class Tenth(Result):
    """Rows with like fitted values: their mean response, the model's, and the chance error of the first."""

    n: int
    observed: float
    expected: float
    se: float


class Omitted(Result):
    """An unused column with a few large groups, and the share of the residual variance that they explain."""

    column: str
    groups: int
    share: float
    p: float
    # Whether the predictors differ between them too.
    confounds: bool


class Diagnostics(Result):
    residuals: Residuals | None
    tests: Tests | None
    influence: Influence | None
    unusual_rows: list[UnusualRow]
    # The fit without the most influential row or rows, where they matter.
    without_row: dict[str, float] | None
    negative_fitted: int
    coverage: Coverage | None
    band_coverage: Coverage | None
    adaptive_coverage: Coverage | None
    omitted: list[Omitted]
    calibration: list[Tenth] = []
    verdicts: dict[str, Verdict]
    # Of an analysis of covariance: whether the groups' slopes are alike.
    parallel: Verdict | None = None
    trust: dict[str, Trust]
    # The covariance to report, and the one that would be if the rows were independent.
    leading: CovarianceName
    headline: CovarianceName
