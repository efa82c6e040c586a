"""What the statistics save and everything later reads. Numbers keep full precision; None is undefined."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from fitsheet.syntax.formula import Scale

FORMAT_VERSION = 1
Status = Literal["ok", "mild", "violated", "unknown"]
Kind = Literal["number", "date", "category"]
# A value for each predictor: a number, days since the origin of a date, or the name of a level.
Point = dict[str, float | str]


class Result(BaseModel):
    model_config = ConfigDict(defer_build=True, serialize_by_alias=True, validate_by_name=True)


class Interval(Result):
    lower: float | None
    upper: float | None


ByLevel = dict[str, Interval]


class Estimate(Result):
    """A linear combination of the coefficients, with classical and HC3 inference."""

    estimate: float
    se: float | None = None
    t: float | None = None
    p: float | None = None
    ci: ByLevel = {}
    se_hc3: float | None = None
    t_hc3: float | None = None
    p_hc3: float | None = None
    ci_hc3: ByLevel = {}


class Coefficient(Estimate):
    term: str
    # Each variable in the term, with its level if it is a category.
    parts: list[tuple[str, str | None]]


class FTest(Result):
    statistic: float
    df1: int
    df2: int
    p: float


class Goodness(Result):
    sigma: float
    r_squared: float | None
    adj_r_squared: float | None
    r: float | None
    f: FTest | None
    ss_regression: float
    ss_residual: float
    ss_total: float
    log_lik: float | None
    aic: float | None
    bic: float | None
    press: float | None
    smearing_factor: float | None


class AnovaRow(Result):
    term: str
    df: int
    sum_sq: float
    mean_sq: float | None = None
    f: float | None = None
    p: float | None = None


class Vif(Result):
    term: str
    gvif: float
    df: int
    gvif_adjusted: float


class BackTransformed(Result):
    median: float | None
    mean_smearing: float | None
    ci: ByLevel
    ci_hc3: ByLevel
    pi: ByLevel


class Prediction(Result):
    at: Point
    weight: float
    weight_assumed: bool
    fit: float
    se_mean: float | None
    se_prediction: float | None
    ci: ByLevel
    ci_hc3: ByLevel
    pi: ByLevel
    back_transformed: BackTransformed | None
    extrapolation: Literal["none", "combination", "outside", "far"]


class Predictor(Result):
    name: str
    kind: Kind
    typical: float | str
    minimum: float | None = None
    maximum: float | None = None
    origin: float | None = None
    levels: list[str] = []
    # The test of every term that holds this predictor, and the share of variation lost without them.
    p: float | None = None
    p_hc3: float | None = None
    importance: float = 0
    # The predictors that it interacts with, and the test of those interactions.
    partners: list[str] = []
    p_interaction: float | None = None
    p_interaction_hc3: float | None = None


class Effect(Estimate):
    """How the fitted response differs between two values of one predictor."""

    predictor: str
    change: Literal["step", "percent", "span", "level"]
    start: float | str
    end: float | str
    context: Point
    before: float | None
    after: float | None
    # For a logged response: the difference as a share, and its intervals.
    relative: Estimate | None


class ColumnInfo(Result):
    name: str
    kind: Kind
    unit: str | None = None
    levels: list[str] = []
    missing: dict[str, int] = {}
    # Why the column cannot be used as it stands, and the line that shows it.
    problem: tuple[str, int] | None = None


class Source(Result):
    file: str
    sha256: str
    rows: int
    notes: list[str]
    columns: list[ColumnInfo]


class Usage(Result):
    source: Source
    filtered_out: int
    missing_by_column: dict[str, int]


class Solution(Result):
    """Enough to restore a fit without solving again: the QR triangle of the scaled columns."""

    scales: list[float]
    triangle: list[list[float]]
    coefficients: list[float]


class Mistake(Result):
    name: Literal["z_for_t", "ci_for_pi", "pi_for_ci", "swapped", "no_back_transform", "r_for_r_squared"]
    value: float


class Worked(Result):
    """One quantity of a hand calculation, and how far honest rounding can move it."""

    value: float
    tolerance: float
    decimals: int
    mistakes: list[Mistake]


class FitResult(Result):
    formula: str
    subset: str | None
    weights: str | None
    order: str | None
    level: float
    band_level: float
    alpha: float
    scale: Scale
    intercept: bool
    simple: bool
    exact: bool
    usage: Usage
    n: int
    n_dropped_missing: int
    df_residual: int
    factor_levels: dict[str, list[str]]
    predictors: list[Predictor]
    coefficients: list[Coefficient]
    fit: Goodness
    anova: list[AnovaRow]
    anova_sequential: list[AnovaRow]
    anova_type2: list[AnovaRow] | None
    vif: list[Vif] | None
    effects: list[Effect]
    predictions: list[Prediction]
    # For questions on a simple regression: a point inside the data and one beyond it.
    practice: list[Prediction]
    worked: dict[str, Worked]
    # The rows themselves, when there are few enough to print.
    rows: list[Point]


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


class Diagnostics(Result):
    residuals: Residuals | None
    tests: Tests | None
    influence: Influence | None
    unusual_rows: list[UnusualRow]
    # The fit without the most influential row, where that row matters.
    without_row: dict[str, float] | None
    negative_fitted: int
    coverage: Coverage | None
    band_coverage: Coverage | None
    verdicts: dict[str, Verdict]
    trust: dict[str, Trust]
    headline: Literal["classical", "hc3"]


class Contender(Result):
    name: str
    formula: str
    scale: Scale
    intercept: bool
    r_squared: float | None
    r_squared_original: float | None
    rmse: float | None
    mae: float | None
    aic_original: float | None
    coverage: Coverage | None
    verdicts: dict[str, Status]


class NestedTest(Result):
    smaller: str
    larger: str
    f: FTest | None
    obstacle: Literal["scale", "weights", "not_nested", "same", "exact"] | None


class Comparison(Result):
    n: int
    rows_by_model: dict[str, int]
    level: float
    models: list[Contender]
    nested: list[NestedTest]
    # The model that is clearly better than the first, if one is.
    better: str | None


class BoxCox(Result):
    power: float = Field(alias="lambda")
    ci_95: Interval


class Transformations(Result):
    comparison: Comparison | None
    recommended: str | None
    # Of the recommended model, fitted to every row.
    predictions: list[Prediction]
    diagnostics: Diagnostics | None


class Search(Result):
    box_cox: BoxCox | None
    transformations: Transformations


class Report(Search, Diagnostics, FitResult):
    """The contents of results.json."""

    format_version: int = FORMAT_VERSION
    generator: str = "fitsheet"


class Cloud(Result):
    """Points to plot: all of them, or a grid of counts and the points that lie outside its dense part."""

    x: list[float]
    y: list[float]
    extent: tuple[float, float, float, float]
    density: list[list[int]] | None = None


class Band(Result):
    x: list[float]
    centre: list[float | None]
    lower: list[float | None]
    upper: list[float | None]


class Series(Result):
    level: str | None
    cloud: Cloud
    mean: Band
    mean_hc3: Band
    individual: Band


class Relation(Result):
    """The response against one predictor, with the others held at typical values."""

    predictor: str
    variable: str
    series: list[Series]
    grouped_by: str | None = None
    levels: list[str] = []
    smoother: Band | None = None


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
    relations: list[Relation]
    original: Relation | None
    observed: Cloud
    residuals: Cloud
    # The variable on the x axis of the residual plot, or None for the fitted values.
    residuals_against: str | None
    residual_smoother: Band | None
    shape: Shape | None
    influence: Cloud | None
    in_order: Cloud | None


class Share(Result):
    value: float
    mc_se: float


class IntervalRecord(Result):
    coverage: Share
    miss_above: Share
    miss_below: Share
    mean_width: float
    # The estimate minus the true mean, or the new observation minus its prediction.
    errors: Shape


class Scenario(Result):
    law: str
    n: int
    ci: IntervalRecord
    pi: IntervalRecord


class Scenarios(Result):
    x0: float
    scenarios: list[Scenario]
