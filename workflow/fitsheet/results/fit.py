"""The results of fitting a model: its coefficients, tests, effects and predictions."""

from math import inf
from typing import ClassVar, Literal

from pydantic import Field, computed_field

from fitsheet.families import FamilyName
from fitsheet.formula.parser import columns_used
from fitsheet.hand.line import worked
from fitsheet.results.base import ByLevel, FTest, Inferred, Interval, Kind, Point, Result, flat_key
from fitsheet.results.source import Usage
from fitsheet.results.sums import Sums, Worked
from fitsheet.scales import LOGS, SCALES, Affine, Rescaled, Scale, ScaleName
from fitsheet.timeline import Period, Timeline, Zone

# How a predictor changes: by a round amount, by 10%, between two of its values, between two groups, or
# from just below a threshold to just above it.
ChangeKind = Literal["step", "percent", "span", "level", "jump"]
# What a leading effect is: a difference in the response's units, a relative one (0.1 is 10% more), an odds or
# rate ratio, a difference on a scale such as the square root, or the mean of a model with no predictor.
Measure = Literal["difference", "relative", "ratio", "transformed", "mean"]
# How a curve without a turn changes from left to right.
Bend = Literal["steeper", "flatter", "s", "none"]


class Estimate(Inferred):
    """A linear combination of the coefficients."""

    estimate: float

    se: ClassVar = flat_key("classical", "se")
    t: ClassVar = flat_key("classical", "t")
    p: ClassVar = flat_key("classical", "p")
    ci: ClassVar = flat_key("classical", "ci")
    se_hc3: ClassVar = flat_key("hc3", "se")
    t_hc3: ClassVar = flat_key("hc3", "t")
    p_hc3: ClassVar = flat_key("hc3", "p")
    ci_hc3: ClassVar = flat_key("hc3", "ci")


class Coefficient(Estimate):
    """The estimate for one column of the design matrix, named as R names it."""

    term: str
    # Each variable in the term, with its level if it is a category.
    parts: list[tuple[str, str | None]]


class GoodnessOfFit(Result):
    """Measures of the whole fit. Those that the family lacks are None."""

    sigma: float
    r_squared: float | None
    adj_r_squared: float | None = None
    # The share that the predictors explain of what absorbed effects leave.
    within_r_squared: float | None = None
    r: float | None = None
    f: FTest | None = None
    ss_regression: float | None = None
    ss_residual: float | None = None
    ss_total: float | None = None
    log_lik: float | None
    aic: float | None
    bic: float | None
    press: float | None = None
    smearing_factor: float | None = None
    # Of a logistic or Poisson model, whose r_squared is the share of the deviance that it explains.
    deviance: float | None = None
    null_deviance: float | None = None
    dispersion: float | None = None
    auc: float | None = None


class AnovaRow(Inferred):
    """A row of an analysis of variance or deviance. A linear model's has inference only for related rows."""

    term: str
    df: int
    sum_sq: float | None = None
    deviance: float | None = None
    mean_sq: float | None = None
    f: float | None = None
    p: float | None = None


class Vif(Result):
    """The generalised variance inflation factor of one term."""

    term: str
    gvif: float
    df: int
    gvif_adjusted: float
    # Against only the terms that do not contain it, so that the coding of an interaction plays no part.
    overlap: float


class BackTransformed(Inferred):
    """A prediction in the response's own units, where the model is on another scale."""

    median: float | None = None
    mean_smearing: float | None = None
    # The probability or expected count of a logistic or Poisson model.
    mean: float | None = None
    pi: ByLevel

    ci: ClassVar = flat_key("classical", "ci")
    ci_hc3: ClassVar = flat_key("hc3", "ci")


class Prediction(Inferred):
    """A prediction at one point, on the model's scale. Its inference is on the mean."""

    at: Point
    # What any ratios of those columns come to.
    derived: Point = {}
    weight: float
    weight_assumed: bool
    fit: float
    se_prediction: float | None
    pi: ByLevel
    back_transformed: BackTransformed | None
    # In the data's units.
    adaptive: ByLevel = {}
    extrapolation: Literal["none", "combination", "outside", "far"]

    se_mean: ClassVar = flat_key("classical", "se")
    ci: ClassVar = flat_key("classical", "ci")
    ci_hc3: ClassVar = flat_key("hc3", "ci")


class Predictor(Inferred):
    """A column, ratio or condition in the model. Its inference is the test of every term that holds it."""

    name: str
    kind: Kind
    typical: float | str
    minimum: float | None = None
    maximum: float | None = None
    origin: float | None = None
    period: Period = "day"
    zone: Zone | None = None
    # Whether some of its dates have a time of day.
    has_times: bool = False
    levels: list[str] = []
    # The predictors that it interacts with, and the test of those interactions.
    partners: list[str] = []
    interaction: Inferred = Field(default_factory=Inferred)
    # Where a curve turns within the data, and whether it is highest there.
    turning_point: float | None = None
    peaks: bool = False
    # A curve's every turn, whether it starts by rising, its extremes, and how it bends if it has no turn.
    turns: list[float] = []
    rises: bool | None = None
    swing: tuple[float, float] = (0, 0)
    bend: Bend = "none"

    @property
    def timeline(self) -> Timeline | None:
        """How its numbers stand for dates, if it is a date."""
        return None if self.origin is None else Timeline(self.period, self.origin, self.zone)

    p: ClassVar = flat_key("classical", "p")
    p_hc3: ClassVar = flat_key("hc3", "p")
    p_interaction: ClassVar = flat_key("classical", "p", within="interaction")
    p_interaction_hc3: ClassVar = flat_key("hc3", "p", within="interaction")


class PredictorChange(Result):
    """Two values of one predictor that are compared."""

    predictor: str
    change: ChangeKind
    start: float | str
    end: float | str


class Effect(Estimate, PredictorChange):
    """How the fitted response differs between two values of one predictor."""

    context: Point
    before: float | None
    after: float | None
    # For a logged response: the difference as a share, and its intervals.
    relative: Estimate | None
    # For a logistic or Poisson model: the odds or rate ratio.
    ratio: Estimate | None = None
    # For those, and on a scale such as the square root: the difference of `after` and `before`.
    absolute: Estimate | None = None
    # None of these is picked for its size. Only a leading effect can be.
    picked_from: Literal[0] = 0


class EffectTest(Inferred):
    """The test of every term that holds an effect. An interaction has several predictors."""

    predictors: list[str]


class LeadingEffect(Estimate):
    """An estimate that answers the report's question. It and its intervals are in its `measure`."""

    measure: Measure
    # The effect that it belongs to, as in `effect_tests`.
    predictors: list[str]
    # One change for a plain effect. With more, it is how far the first one's effect differs with the others.
    changes: list[PredictorChange]
    # Where the predictors that it interacts with are held, unless it is averaged over them.
    context: Point = {}
    is_averaged: bool = False
    # If it was picked for its size: among how many comparisons. Its inference then allows for that.
    picked_from: int = 0
    # The same on the model's scale, and the weight of each coefficient in that, by term.
    linear: Estimate
    contrast: dict[str, float]
    # As in `Effect`, for a plain effect that is not averaged.
    before: float | None = None
    after: float | None = None
    absolute: Estimate | None = None


class AdjustedMean(Estimate):
    """A group's adjusted mean on the model's scale, and in the data's units."""

    at: Point
    n: int
    original: Estimate | None


class PairwiseDifference(Estimate):
    """The second of two means less the first, adjusted for all such pairs. On a log scale it has a ratio."""

    first: int
    second: int
    ratio: Estimate | None


class Grouping(Inferred):
    """The adjusted means of a category or of several. Its inference is the test that they are all equal."""

    predictors: list[str]
    # The numbers that are held at their means, and the categories whose levels count equally.
    held: Point
    averaged: list[str]
    means: list[AdjustedMean]
    pairs: list[PairwiseDifference]


class Inversion(Result):
    """The value of the predictor that gives some response, with an interval by each method."""

    readings: list[float]
    estimate: float
    intervals: dict[str, Interval]
    is_outside: bool


class Separation(Result):
    """Some rows are predicted perfectly, so maximum likelihood has no estimate of these terms."""

    rows: int
    terms: list[str]
    predictors: list[str]
    # Those rows' responses, and any value of those predictors that they all share.
    outcomes: list[float]
    shared: dict[str, str]

    def is_full(self, n: int) -> bool:
        """Whether it takes in most of the `n` rows, and is not just a matter of some levels."""
        return 2 * self.rows >= n and not self.shared


class Bounds(Result):
    """The values that the response can take."""

    lower: float | None = None
    upper: float | None = None
    whole: bool = False

    def nearest(self, value: float) -> float:
        """The value itself, or the limit that it passes."""
        lower = -inf if self.lower is None else self.lower
        upper = inf if self.upper is None else self.upper
        return min(max(value, lower), upper)


class ResponseTransformation(Result):
    """How the left side of the formula is made from the quantity that predictions are of."""

    # As it would be written in a formula, such as "y" for log(y + 1).
    quantity: str
    # A factor and a shift, which come before the function and after it.
    before: Affine = Affine()
    function: ScaleName = "identity"
    after: Affine = Affine()

    @property
    def scale(self) -> Scale:
        """The whole transformation, with its inverse."""
        if self.before == self.after == Affine():
            return SCALES[self.function]
        return Rescaled(self.before, SCALES[self.function], self.after)

    @property
    def name(self) -> ScaleName:
        """The name of the scale. Only a logarithm whose differences are ratios goes by its own."""
        if self.function not in LOGS or self.scale.log_of_base:
            return self.function
        is_log1p = self.function == "log" and self.before == Affine(shift=1) and self.after == Affine()
        return "log1p" if is_log1p else "other"


class Solution(Result):
    """Enough to restore a fit without solving again: the QR triangle of the scaled columns."""

    scales: list[float]
    triangle: list[list[float]]
    coefficients: list[float]
    deviance: float | None = None
    separation: Separation | None = None


class FitResult(Result):
    """Everything that a model says about its coefficients and predictions. docs/results.md lists the keys."""

    family: FamilyName
    # The response's level that counts as the event, and whether each row is one outcome.
    event: str | None = None
    # The event as the file has it, where factor() gives it a label.
    event_value: str | None = None
    binary: bool = False
    events: float | None = None
    trials: float | None = None
    # The amount of each exposure that rates are per.
    exposure: dict[str, float] = {}
    separation: Separation | None = None
    formula: str
    # The terms that the report is about, by R's names.
    effect: list[str] = []
    design: Literal["observational", "randomised"] = "observational"
    # The number of levels of each column whose effects are absorbed.
    absorbed: dict[str, int] = {}
    subset: str | None
    weights: str | None
    sampling_weights: str | None = None
    order: str | None
    cluster: str | None
    # A second column of clusters, which crosses the first.
    crossed_cluster: str | None = None
    level: float
    band_level: float
    alpha: float
    scale: ScaleName
    response: ResponseTransformation
    intercept: bool
    simple: bool
    exact: bool
    two_valued: bool
    possible: Bounds
    plausible: Bounds = Field(default_factory=Bounds)
    usage: Usage
    n: int
    n_dropped_missing: int
    # Rows with a weight of 0 or no trials, which stand for no case.
    n_dropped_empty: int = 0
    # Rows that are alone in an absorbed level.
    n_dropped_singleton: int = 0
    # The combinations of crossed categories that no row has.
    empty_cells: list[dict[str, str]] = []
    df_residual: int
    factor_levels: dict[str, list[str]]
    predictors: list[Predictor]
    # The columns that the model reads only through a ratio or a condition. They have no tests.
    source_columns: list[Predictor] = []
    coefficients: list[Coefficient]
    fit: GoodnessOfFit
    anova: list[AnovaRow]
    anova_sequential: list[AnovaRow]
    anova_type2: list[AnovaRow] | None
    vif: list[Vif] | None
    effects: list[Effect]
    # The estimates that answer the question, in reading order, and the test of each effect as a whole.
    leading_effects: list[LeadingEffect] = []
    effect_tests: list[EffectTest] = []
    groups: list[Grouping] = []
    inverse: list[Inversion] = []
    # What terms such as poly() took from the data.
    learnt: dict[str, dict[str, list[float]]] = {}
    predictions: list[Prediction]
    # Whether `predict` chose their points.
    has_chosen_points: bool = False
    # For questions on a simple regression: a point inside the data and one beyond it.
    practice: list[Prediction]
    sums: Sums | None = None
    # The rows themselves, when there are few enough to print.
    rows: list[Point]

    @computed_field(repr=False)  # type: ignore[prop-decorator]
    @property
    def worked(self) -> dict[str, Worked]:
        """Each step of a simple regression's hand calculation, by name."""
        return worked(self.sums, self.response.scale) if self.sums else {}

    @property
    def is_fully_separated(self) -> bool:
        """Whether the predictors settle most outcomes, so that no maximum-likelihood estimate exists."""
        return bool(self.separation and self.separation.is_full(self.n))

    @property
    def has_estimated_dispersion(self) -> bool:
        """Whether its classical tests are by t. So they are for a logistic or Poisson model of no counts."""
        return self.coefficients[0].by("classical").df is not None

    def is_unbounded(self, coefficient: Coefficient) -> bool:
        """Whether even a penalised estimate of it only reflects the penalty."""
        return bool(self.separation and self.is_fully_separated and coefficient.term in self.separation.terms)

    @property
    def columns(self) -> list[str]:
        """Every column that the model and its settings name."""
        return columns_used(
            [self.formula, self.subset, self.weights, self.sampling_weights],
            [self.order, self.cluster, self.crossed_cluster],
        )
