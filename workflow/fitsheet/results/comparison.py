"""Models side by side, and the search for a better scale."""

from typing import Literal

from pydantic import Field

from fitsheet.families import FamilyName
from fitsheet.results.base import FTest, Interval, Result, Status
from fitsheet.results.diagnostics import Coverage, Diagnostics, Trust
from fitsheet.results.fit import Prediction
from fitsheet.scales import ScaleName

# Why two models cannot be tested against each other.
Obstacle = Literal["family", "scale", "weights", "absorbed", "not_nested", "same", "exact"]
# Why a model that scores better is not recommended: it bends to a few rows, or imitates a missing term.
Objection = Literal["rows", "term"]
RemedyKind = Literal["curve", "scale", "interaction"]


class CandidateModel(Result):
    """One model's scores in a comparison. Errors are leave-one-out, and in the response's own units."""

    name: str
    formula: str
    family: FamilyName = "gaussian"
    scale: ScaleName
    intercept: bool
    r_squared: float | None
    r_squared_original: float | None
    rmse: float | None
    mae: float | None
    aic_original: float | None
    coverage: Coverage | None
    verdicts: dict[str, Status]


class NestedTest(Result):
    """The test of a smaller model against a larger one, or the obstacle to it."""

    smaller: str
    larger: str
    f: FTest | None
    # The residual sums of squares of the smaller and the larger.
    sse: tuple[float, float] | None = None
    # The likelihood-ratio test. With overdispersion there is also its F test, which leads.
    deviance: float | None = None
    # The deviances of the smaller and the larger, of which that is the difference.
    deviances: tuple[float, float] | None = None
    df: int | None = None
    # That of the larger.
    df_residual: int | None = None
    p: float | None = None
    # The same test, where the larger model's rows are related.
    p_related: float | None = None
    obstacle: Obstacle | None


class Comparison(Result):
    """Some models, scored on the `n` rows that they share."""

    n: int
    rows_by_model: dict[str, int]
    level: float
    models: list[CandidateModel]
    nested: list[NestedTest]
    # The model that is clearly better than the first, if one is.
    better: str | None


class BoxCox(Result):
    """The Box–Cox power of the response."""

    power: float = Field(alias="lambda")
    ci_95: Interval


class Transformations(Result):
    """The other scales and families that were tried, and the one that is recommended if any is."""

    comparison: Comparison | None
    recommended: str | None
    # The family to fit it with, if that is another.
    family: FamilyName | None = None
    withheld: Objection | None = None
    # Of the recommended model, fitted to every row.
    predictions: list[Prediction]
    diagnostics: Diagnostics | None


class Addition(Result):
    """The model with the interaction of two of its columns."""

    formula: str
    columns: list[str]
    p: float
    explains_curve: bool
    # What becomes of the model's own coefficients.
    coefficients: dict[str, float]


class Remedy(Result):
    """A formula under which the leading effect misses no curve or interaction."""

    formula: str
    kind: RemedyKind
    # Whether its first term is not the effect, which must then be named.
    must_name_effect: bool
    # The mark that the leading effect would then have.
    mark: Trust


class Search(Result):
    """All that the search for a better model found."""

    box_cox: BoxCox | None
    transformations: Transformations
    additions: list[Addition] = []
    remedy: Remedy | None = None
