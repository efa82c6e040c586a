"""Average marginal effects: differences in probability or rate, averaged over the rows.

Unlike a ratio, such a difference depends on the values of the other predictors.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fitsheet.data.table import Floats
from fitsheet.results.base import Interval, Point
from fitsheet.results.fit import ChangeKind, Estimate
from fitsheet.scales import LARGEST_EXPONENT
from fitsheet.stats.descriptive.arrays import finite_or_none
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.inference.contrasts import estimate_contrasts
from fitsheet.stats.inference.model import FittedModel
from fitsheet.stats.inference.points import linear_predictor, unit_exposure

# A sample stands for the rows, of a size that keeps rows × coefficients × changes within a limit.
MOST_CELLS = 50_000_000
FEWEST_ROWS = 500
MOST_ROWS = 20_000
# Around the upper half of a confidence ellipse, from one end of the contrast's interval to the other.
ANGLES = np.linspace(0, np.pi, 721)
# Nearer to zero than this many standard errors, the slope is lost in rounding. The delta method then agrees.
SMALLEST_T = 0.001


class Change(NamedTuple):
    """A change in one predictor, with those that it interacts with held at `context`."""

    predictor: str
    context: Point
    kind: ChangeKind
    start: float | str
    end: float | str


class Average(NamedTuple):
    """The mean of the rows' predictions, and its gradient in the coefficients."""

    value: float
    gradient: Floats


class RowSample:
    """The rows that predictions are averaged over, for a given number of changes."""

    def __init__(self, fit: Fit, changes: int) -> None:
        self.fit = fit
        design = fit.design
        # A rate is averaged over the exposure, as a probability is over the trials.
        self.exposure = unit_exposure(design)
        counts_cases = design.frame.survey or not fit.family.is_linear
        weights = design.weights if counts_cases and design.weights is not None else np.ones(fit.n)
        for name in self.exposure:
            weights = weights * design.frame.coded(name)

        size = int(np.clip(MOST_CELLS / (fit.p * changes + 1), FEWEST_ROWS, MOST_ROWS))
        rows: Any = slice(None)
        self.shares = weights / weights.sum()
        if fit.n > size:
            rows = _systematic_sample(fit.fitted, self.shares, size)
            self.shares = np.full(size, 1 / size)
        self.columns = {name: design.frame.column(name)[rows] for name in design.formula.inputs}

    def before_and_after(self, change: Change) -> list[tuple[Floats, Floats]]:
        """The rows of the design matrix and the linear predictor, on each side of a change."""
        observed: Any = self.columns[change.predictor]
        values: tuple[Any, Any] = (change.start, change.end)
        # A step or a percentage starts from each row's own value.
        if change.kind == "step":
            values = (observed, observed + (float(change.end) - float(change.start)))
        elif change.kind == "percent":
            values = (observed, observed * (float(change.end) / float(change.start)))
        columns = self.columns | self.exposure | change.context
        frame = self.fit.design.frame
        return [
            linear_predictor(self.fit, frame.at(columns | {change.predictor: value}, len(self.shares)))
            for value in values
        ]


def _systematic_sample(fitted: Floats, shares: Floats, size: int) -> NDArray[np.intp]:
    """Rows at even steps of weight from the lowest fitted value up. The order of the file plays no part."""
    order = np.argsort(fitted)
    return order[np.searchsorted(np.cumsum(shares[order]), (np.arange(size) + 0.5) / size)]


def difference_of(
    model: FittedModel, before: Average, after: Average, levels: Sequence[float]
) -> Estimate | None:
    """The difference between two predictions, with its interval by the delta method."""
    gradient = after.gradient - before.gradient
    if not np.isfinite(gradient).all():
        return None
    offset = after.value - before.value - gradient @ model.fit.coefficients
    [difference] = estimate_contrasts(model, gradient[None], levels, offset)
    return difference


def agreeing_with(
    linear: Estimate, contrast: Floats, difference: Estimate, gradient: Floats, model: FittedModel
) -> Estimate:
    """A difference in the data's units, with the test of the contrast behind it and an interval that agrees.

    The difference is that contrast times an average slope, which is never zero. Its interval is the range of
    the product over the confidence ellipse of the contrast and the slope's logarithm. So it holds zero just
    when the contrast's does, and with many rows it is the delta method's.
    """
    if not (linear.estimate and difference.estimate):
        return difference
    slope = difference.estimate / linear.estimate
    of_log_slope = gradient / difference.estimate - contrast / linear.estimate
    agreeing = Estimate(estimate=difference.estimate)
    for name, covariance in model.covariances.items():
        test = linear.by(name)
        if not (test.se and test.t) or abs(test.t) < SMALLEST_T:
            agreeing.inference[name] = difference.by(name)
            continue
        standardised = contrast / test.se
        se, se_of_sum = covariance.standard_errors(np.array([of_log_slope, of_log_slope + standardised]))
        # The log slope's error, split into the part that moves with the contrast and the rest.
        along = (se_of_sum**2 - se**2 - 1) / 2
        across = np.sqrt(max(se**2 - along**2, 0))
        cosines = np.tile(np.cos(ANGLES), 2)
        sines = np.concatenate([np.sin(ANGLES), -np.sin(ANGLES)])
        intervals = {}
        for level, interval in test.ci.items():
            assert interval.upper is not None
            margin = interval.upper - linear.estimate
            log_factors = np.minimum(margin / test.se * (along * cosines + across * sines), LARGEST_EXPONENT)
            values = (linear.estimate + margin * cosines) * slope * np.exp(log_factors)
            intervals[level] = Interval(
                lower=finite_or_none(values.min()), upper=finite_or_none(values.max())
            )
        t = float(test.t * np.sign(slope))
        agreeing.inference[name] = test.model_copy(
            update={"se": difference.by(name).se, "t": t, "ci": intervals}
        )
    return agreeing
