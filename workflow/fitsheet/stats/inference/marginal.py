"""Average marginal effects: differences in probability or rate, averaged over the rows.

Unlike a ratio, such a difference depends on the values of the other predictors.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fitsheet.data.table import Floats
from fitsheet.results.base import Point
from fitsheet.results.fit import ChangeKind, Estimate
from fitsheet.stats.descriptive.sampling import sample_rows
from fitsheet.stats.estimation.generalised import GlmFit
from fitsheet.stats.inference.contrasts import estimate_contrasts
from fitsheet.stats.inference.model import FittedModel
from fitsheet.stats.inference.points import linear_predictor, unit_exposure

# A fixed sample stands for the rows, of a size that keeps rows × coefficients × changes within a limit.
MOST_CELLS = 50_000_000
FEWEST_ROWS = 500
MOST_ROWS = 20_000


class Change(NamedTuple):
    """A change in one predictor, with those that it interacts with held at `context`."""

    predictor: str
    context: Point
    kind: ChangeKind
    start: float | str
    end: float | str


class MarginalEffect(NamedTuple):
    """The average response before and after a change, and the difference if it is defined."""

    before: float
    after: float
    difference: Estimate | None


class MarginalEffects:
    """Averages a model's predictions over its rows, for a given number of changes."""

    def __init__(self, model: FittedModel, fit: GlmFit, changes: int) -> None:
        self.model = model
        self.fit = fit
        design = fit.design
        rows = sample_rows(
            design.frame, int(np.clip(MOST_CELLS / (fit.p * changes + 1), FEWEST_ROWS, MOST_ROWS))
        )
        self.columns = {name: design.frame.column(name)[rows] for name in design.formula.inputs}
        # A rate is averaged over the exposure, as a probability is over the trials.
        self.exposure = unit_exposure(design)
        weights = fit.prior_weights[rows] * np.prod([self.columns[name] for name in self.exposure], axis=0)
        self.shares = weights / weights.sum()

    def of(self, change: Change, levels: Sequence[float]) -> MarginalEffect:
        """The effect of one change, with its interval by the delta method."""
        start, end = self._values(change)
        before, gradient_before = self._average(change, start)
        after, gradient_after = self._average(change, end)
        gradient = gradient_after - gradient_before
        if not np.isfinite(gradient).all():
            return MarginalEffect(before, after, None)
        offset = after - before - gradient @ self.fit.coefficients
        [difference] = estimate_contrasts(self.model, gradient[None], levels, offset)
        return MarginalEffect(before, after, difference)

    def _values(self, change: Change) -> tuple[Any, Any]:
        """The predictor before and after. A step or a percentage starts from each row's own value."""
        observed = self.columns[change.predictor]
        if change.kind == "step":
            return observed, observed + (float(change.end) - float(change.start))
        if change.kind == "percent":
            return observed, observed * (float(change.end) / float(change.start))
        return change.start, change.end

    def _average(self, change: Change, value: Any) -> tuple[float, Floats]:
        """The average prediction with the predictor at `value`, and its gradient in the coefficients."""
        columns = self.columns | self.exposure | change.context | {change.predictor: value}
        encoded, linear = linear_predictor(self.fit, self.fit.design.frame.at(columns, len(self.shares)))
        distribution = self.fit.distribution
        mean = distribution.mean(linear)
        return float(self.shares @ mean), (self.shares * distribution.slope(mean)) @ encoded
