"""Inverse prediction: the value of a lone predictor that gives some response, as for a calibration line.

An interval holds every value of the predictor whose own interval holds the response. That is
Fieller's method.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy import optimize

from fitsheet.data.table import Floats
from fitsheet.errors import InputError
from fitsheet.formatting import plain
from fitsheet.results.base import CovarianceName, Interval
from fitsheet.results.fit import Inversion
from fitsheet.stats.descriptive.classical import critical_t
from fitsheet.stats.inference.model import FittedModel
from fitsheet.stats.inference.points import levels_of, linear_predictor, observed_range
from fitsheet.stats.prediction.adaptive import has_adaptive_interval
from fitsheet.stats.prediction.intervals import adaptive_limits, has_textbook_interval, weights_at

Curve = Callable[[Floats], Floats]


def inverse_prediction(model: FittedModel, readings: Sequence[float], level: float) -> Inversion:
    """The value of the predictor for one case that gave these readings, with an interval by each method."""
    fit = model.fit
    inputs = fit.design.formula.inputs
    if len(inputs) != 1 or levels_of(fit.design, inputs[0]):
        raise InputError("Inverse prediction needs a model with one numeric predictor. Remove `inverse`.")
    if fit.design.absorbed:
        raise InputError("A model with absorbed effects gives no inverse predictions. Remove `inverse`.")
    [name] = inputs
    calibration = _Calibration(model, name, readings, level)
    spelt = ", ".join(map(plain, readings))
    if not np.isfinite(calibration.observed).all() or (len(readings) > 1 and not fit.family.is_linear):
        wanted = "one probability between 0 and 1" if fit.family.is_probability else "a value that it can"
        raise InputError(f"The model cannot give the response {spelt}. Give {wanted}.")

    low, high = observed_range(fit.design, name)
    grid = _search_grid(low, high)
    with np.errstate(all="ignore"):
        roots = _roots(calibration.discrepancy, grid)
        inside = [root for root in roots if low <= root <= high]
        if len(inside) > 1 or not roots:
            problem = f"reaches {spelt} at several values of {name}" if roots else f"never reaches {spelt}"
            raise InputError(f"The fit {problem}. Fit a range over which it only rises or only falls.")
        estimate = min(inside or roots, key=lambda root: abs(root - (low + high) / 2))
        intervals = {
            method: _interval_around(estimate, excess, grid)
            for method, excess in calibration.methods(estimate).items()
        }
    return Inversion(readings=readings, estimate=estimate, intervals=intervals, is_outside=not inside)


class _Calibration:
    """Functions of the predictor that say how well each of its values agrees with the readings."""

    def __init__(self, model: FittedModel, name: str, readings: Sequence[float], level: float) -> None:
        self.model = model
        self.fit = model.fit
        self.name = name
        self.readings = readings
        self.level = level
        self.observed = model.fit.to_model_scale(np.array(readings, dtype=float))

    def discrepancy(self, x: Floats) -> Floats:
        """The fitted value less the mean reading, on the model's scale."""
        _, linear, _ = self._at(x)
        return linear - self.observed.mean()

    def methods(self, estimate: float) -> dict[str, Curve]:
        """For each method, a function that is positive where its interval excludes the readings."""
        if not has_textbook_interval(self.fit):
            return {name: partial(self._beyond_mean, name) for name in self.model.covariances}
        _, _, weights = self._at(np.array([estimate]))
        methods: dict[str, Curve] = {"textbook": partial(self._beyond_textbook, weights[0])}
        if has_adaptive_interval(self.fit) and len(self.readings) == 1:
            methods["adaptive"] = self._beyond_adaptive
        return methods

    def _at(self, x: Floats) -> tuple[Floats, Floats, Floats]:
        """The rows of the design matrix, the fitted values and the weights."""
        design = self.fit.design
        rows = design.frame.at({self.name: x}, len(x))
        return *linear_predictor(self.fit, rows), weights_at(design, rows)

    def _beyond_mean(self, covariance: CovarianceName, x: Floats) -> Floats:
        encoded, linear, _ = self._at(x)
        margins = self.model.covariances[covariance].margins(encoded, self.level)
        return np.abs(linear - self.observed.mean()) - margins

    def _beyond_textbook(self, weight_of_case: float, x: Floats) -> Floats:
        fit = self.fit
        encoded, linear, weights = self._at(x)
        # Several readings of one case also tell of the variance.
        replicates = len(self.readings)
        df = fit.df + replicates - 1
        variance = (fit.sse + weight_of_case * np.sum((self.observed - self.observed.mean()) ** 2)) / df
        multiple = 1 / (replicates * weights) + np.sum((encoded @ fit.inverse) ** 2, axis=1)
        margins = critical_t(self.level, df) * np.sqrt(variance * multiple)
        return np.abs(linear - self.observed.mean()) - margins

    def _beyond_adaptive(self, x: Floats) -> Floats:
        [reading] = self.readings
        lower, upper = adaptive_limits(self.model, *self._at(x), self.level)
        return np.maximum(lower - reading, reading - upper)


def _search_grid(low: float, high: float) -> Floats:
    """Evenly spaced within the data, ever wider beyond them, and ever closer towards zero for a logarithm."""
    beyond = (high - low) * np.geomspace(1e-3, 1e4, 200)
    near_zero = low * np.geomspace(1e-9, 1, 60) if low > 0 else np.empty(0)
    return np.unique(np.concatenate([low - beyond, near_zero, np.linspace(low, high, 201), high + beyond]))


def _roots(curve: Curve, grid: Floats) -> list[float]:
    def at(x: float) -> float:
        return float(curve(np.array([x]))[0])

    signs = np.sign(curve(grid))
    roots = grid[signs == 0].tolist()
    for index in np.flatnonzero(signs[:-1] * signs[1:] < 0):
        left, right = grid[index : index + 2]
        roots.append(optimize.brentq(at, left, right, xtol=1e-12 * (right - left)))
    return sorted(roots)


def _interval_around(estimate: float, excess: Curve, grid: Floats) -> Interval:
    """An end is missing where the fit is too flat to rule anything out."""
    ends = _roots(excess, np.union1d(grid, [estimate]))
    return Interval(
        lower=max((end for end in ends if end < estimate), default=None),
        upper=min((end for end in ends if end > estimate), default=None),
    )
