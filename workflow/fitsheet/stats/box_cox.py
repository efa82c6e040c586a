"""The Box–Cox power of the untransformed response, by profile likelihood."""

from collections.abc import Callable

import numpy as np
from scipy import special

from fitsheet.results.base import Interval
from fitsheet.results.comparison import BoxCox
from fitsheet.stats.least_squares import Fit

_STEP = 1e-4


def box_cox(fit: Fit) -> BoxCox | None:
    y = fit.design.original_y
    if fit.exact or not fit.design.formula.intercept or y.min() <= 0 or fit.df < 3:
        return None
    # Dividing by the geometric mean removes the Jacobian term.
    logs = np.log(y) - np.log(y).mean()

    def profile(power: float) -> float:
        z = (np.expm1(power * logs) / power if power else logs) * fit.root_weights
        residuals = z - fit.design.matrix @ (fit.inverse @ fit.project(z)) * fit.root_weights
        return float(-fit.n / 2 * np.log(max(residuals @ residuals, 1e-300)))

    limit = min(100 / np.ptp(logs), 1000)
    power = _crossing(lambda each: profile(each + _STEP) - profile(each - _STEP), -limit, limit)
    if power is None:
        return None
    floor = profile(power) - special.chdtri(1, 0.05) / 2
    lower, upper = (_crossing(lambda each: profile(each) - floor, power, end) for end in (-limit, limit))
    return BoxCox.model_validate({"lambda": power, "ci_95": Interval(lower=lower, upper=upper)})


def _crossing(function: Callable[[float], float], positive: float, negative: float) -> float | None:
    """Bisect between a point where the function is positive and one where it is negative."""
    if not function(positive) > 0 > function(negative):
        return None
    while abs(positive - negative) > 1e-6:
        middle = (positive + negative) / 2
        positive, negative = (middle, negative) if function(middle) > 0 else (positive, middle)
    return (positive + negative) / 2
