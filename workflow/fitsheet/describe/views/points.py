"""Predictions and rows of the data as a template sees them."""

import math
from collections.abc import Mapping
from typing import Any, Protocol

from jinja2 import StrictUndefined

from fitsheet import formatting as fmt
from fitsheet.describe.estimates import clip_interval, ends, in_data_units
from fitsheet.describe.naming import Naming
from fitsheet.describe.text import predictions
from fitsheet.describe.views.methods import Method
from fitsheet.describe.views.zeros import is_negligible
from fitsheet.document.text import protect, reveal
from fitsheet.document.values import Record
from fitsheet.errors import InputError
from fitsheet.hand.line import Steps
from fitsheet.hand.quantity import Quantity, as_quantity, printed_as, worked_as
from fitsheet.results.base import Interval, Point
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.fit import FitResult, Prediction
from fitsheet.results.term_means import TermMeans

# The steps of a hand calculation that are in the data's units. One that has no limit there is missing.
_BACK_TRANSFORMED = (
    "back_fit",
    "back_ci_lower",
    "back_ci_upper",
    "back_pi_lower",
    "back_pi_upper",
    "extra_width",
)


class Rows(Protocol):
    """What only the data can answer. They are read when a template first asks."""

    @property
    def size(self) -> float:
        """The largest fitted value, against which the rounding of residuals is judged."""

    @property
    def numbers(self) -> list[int]:
        """Each row's number among all those of the table, counted from 1."""

    def predict(self, given: Mapping[str, str | float]) -> tuple[Prediction, list[float]]:
        """Return the prediction at a point, and the point's row of the design matrix."""

    def column(self, name: str) -> list[float] | list[str]:
        """Return a column's values in the rows that were fitted."""

    def measure(self, name: str) -> list[float]:
        """Return a number for each row, such as its "residual" or its "fitted" value."""

    def row(self, index: int) -> tuple[Point, dict[str, float], list[float]]:
        """Return a row's values, its measures, and its row of the design matrix."""

    def term_means(self, term: str) -> TermMeans:
        """Return the means of the groups of a term that is made of categories."""


def read_point(point: Any, values: Mapping[str, Any], fit: FitResult) -> Point:
    """Turn the arguments of `predict` into a point. A lone value is that of the only predictor."""
    if point is None:
        point = {}
    elif not isinstance(point, Mapping):
        if len(fit.predictors) != 1:
            raise InputError('Name each predictor\'s value, as in predict(x=5, group="a").')
        point = {fit.predictors[0].name: point}
    return {reveal(name): _plain_value(value) for name, value in {**point, **values}.items()}


def _plain_value(value: Any) -> float | str:
    if isinstance(value, str):
        return reveal(value)
    return value if isinstance(value, bool) else float(value)


def values_record(point: Point) -> Record:
    """Return a point's values by column, with numbers that print as they were given."""
    return Record(
        {
            name: protect(value) if isinstance(value, str) else printed_as(fmt.exact(value), value)
            for name, value in point.items()
        }
    )


def point_record(
    point: Prediction, naming: Naming, diagnostics: Diagnostics, hand: Steps, method: Method
) -> Record:
    """Return a prediction with its intervals. `hand` has whatever a student can work out of it."""
    if is_negligible(point.fit, point):
        point = point.model_copy(update={"fit": 0.0})
    predicted = in_data_units(point, naming, diagnostics.leading)
    is_adaptive = method == "leading" and bool(point.adaptive)

    def worked(value: float | None, step: str, method: str = "") -> Quantity | None:
        if value is None:
            return None
        # A result that was cut at a limit of the response no longer follows from its formula.
        follows = step in hand and math.isclose(hand[step], value, rel_tol=1e-6, abs_tol=1e-12)
        return worked_as(step, value, lambda: [hand[step]] if follows else [], method=method)

    def interval_record(interval: Interval | None, step: str) -> Record:
        lower, upper = ends(interval)
        way = "link" if step == "back_ci" and not naming.family.is_linear else ""
        return Record(lower=worked(lower, f"{step}_lower", way), upper=worked(upper, f"{step}_upper", way))

    ci = (
        interval_record(predicted.ci, "back_ci")
        if diagnostics.leading == "classical"
        else _ends(predicted.ci)
    )
    pi = interval_record(predicted.pi, "back_pi")
    if is_adaptive:
        predicted = predicted._replace(pi=clip_interval(naming.interval(point.adaptive), naming.fit.possible))
        pi = _ends(predicted.pi)

    back = point.back_transformed
    # The estimate of a transformed response is a median, so its mean is another number.
    mean = (
        Record.of(back.mean_smearing) if back and back.mean is None else worked(predicted.centre, "back_fit")
    )
    return Record(
        at=protect(fmt.series(naming.value(name, value) for name, value in point.at.items())),
        where=protect(naming.point(point.at)),
        values=values_record(point.at),
        fit=worked(point.fit, "fit"),
        estimate=worked(predicted.centre, "back_fit"),
        mean=mean,
        ci=ci,
        pi=pi,
        adaptive=_ends(naming.interval(point.adaptive)),
        extrapolated=point.extrapolation != "none",
        sentence=protect(predictions.prediction(point, naming, diagnostics, is_adaptive)),
        impossible=Record(
            estimate=protect(predictions.implausible("prediction", [predicted.centre], naming)),
            interval=protect(predictions.implausible("prediction interval", ends(predicted.pi), naming)),
        ),
        hand=_hand_record(hand, point, naming),
    )


def _ends(interval: Interval | None) -> Record:
    """An interval that no hand calculation gives."""
    lower, upper = ends(interval)
    return Record.of({"lower": lower, "upper": upper})


def _hand_record(hand: Steps, point: Prediction, naming: Naming) -> Record:
    """A step that has no limit stops the build with the reason, but only if it is used."""
    is_simple_regression = "x" in hand
    if not is_simple_regression:
        return Record(hand)
    unbounded = StrictUndefined(
        f"At {naming.point(point.at)}, a result has no limit in the original units. Choose another point."
    )
    return Record({**dict.fromkeys(_BACK_TRANSFORMED, unbounded), **hand})


def row_record(
    number: int, values: Point, measures: dict[str, float], fitted: Quantity, naming: Naming
) -> Record:
    """Return one row of the data, with its residual and its measures of influence."""
    y = _as_observed(measures["y"])
    # A column can be read by its name, unless a later key has that name too.
    row = values_record(values)
    row.update(
        leverage=Record.of(measures["leverage"]),
        studentised=Record.of(measures["studentised"]),
        cooks_distance=Record.of(measures["cooks_distance"]),
        number=number,
        y=y,
        fitted=fitted,
        residual=worked_as(f"residual {number}", measures["residual"], lambda: [y - fitted]),
        values=values_record(values),
    )
    if naming.fit.simple:
        row["x"] = _as_observed(measures["x"])
    row["where"] = protect(naming.point(values))
    return row


def _as_observed(value: float) -> Quantity:
    return printed_as(fmt.exact(value, 6), as_quantity(value))
