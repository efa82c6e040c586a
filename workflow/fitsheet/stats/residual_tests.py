"""Named tests on residuals, with the same definitions as R's."""

import numpy as np
from numpy.polynomial.polynomial import polyval
from scipy import special

from fitsheet.data.table import Floats
from fitsheet.results.base import FTest
from fitsheet.results.diagnostics import Test
from fitsheet.stats.inference import f_test
from fitsheet.stats.least_squares import Fit

SHAPIRO_MOST_ROWS = 5000


def moments(values: Floats) -> tuple[float, float]:
    """Skewness and excess kurtosis, without bias correction."""
    z = values - values.mean()
    z /= z.std() or 1
    squares = z * z
    return float(squares @ z / len(z)), float(squares @ squares / len(z) - 3)


def added_powers(fit: Fit, values: Floats, centre: bool = True) -> FTest | None:
    """The F test for adding the square and cube of `values`, or as many of them as are new to the model."""
    spread = values.std()
    if spread <= 1e-12 * np.abs(values).max():
        return None
    z = (values - values.mean() * centre) / spread
    directions: list[Floats] = []
    power = z * fit.root_weights
    for _ in ("square", "cube"):
        power *= z
        new = fit.unexplained(power)
        for direction in directions:
            new -= direction * (direction @ new)
        if (length := np.linalg.norm(new)) > 1e-7 * np.linalg.norm(power):
            directions.append(new / length)
    if not 0 < len(directions) < fit.df:
        return None
    explained = sum(float(direction @ fit.residuals) ** 2 for direction in directions)
    return f_test(explained, len(directions), fit.sse - explained, fit.df - len(directions))


def reset(fit: Fit) -> FTest | None:
    """Ramsey's RESET. Centring changes nothing but the rounding when there is an intercept."""
    return added_powers(fit, fit.fitted, centre=fit.design.formula.intercept)


def breusch_pagan(fit: Fit) -> Test | None:
    """Koenker's studentised form, on the unweighted columns of the model."""
    matrix, squares = fit.design.matrix, fit.residuals**2
    squares -= squares.mean()
    if not (df := fit.p - fit.design.formula.intercept) or not squares.any():
        return None
    if fit.design.weights is None and fit.design.formula.intercept:
        explained = np.sum(fit.project(squares) ** 2)
    else:
        centred = (matrix - matrix.mean(axis=0)) / fit.solution.scales
        explained = squares @ centred @ np.linalg.lstsq(centred, squares)[0]
    statistic = fit.n * explained / (squares @ squares)
    return Test(statistic=statistic, p=special.chdtrc(df, max(statistic, 0)))


def durbin_watson(residuals: Floats) -> Test:
    steps = np.diff(residuals)
    return Test(statistic=steps @ steps / (residuals @ residuals))


def jarque_bera(values: Floats) -> Test:
    skewness, kurtosis = moments(values)
    statistic = len(values) / 6 * (skewness**2 + kurtosis**2 / 4)
    return Test(statistic=statistic, p=special.chdtrc(2, statistic))


def shapiro_wilk(values: Floats) -> Test | None:
    """Royston's (1995) approximation.

    SciPy has it too, but importing scipy.stats takes longer than a small report's fit.
    """
    n = len(values)
    if not 4 <= n <= SHAPIRO_MOST_ROWS or np.ptp(values) == 0:
        return None
    scores = special.ndtri((np.arange(1, n + 1) - 0.375) / (n + 0.25))
    corrections = (
        (0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056),
        (0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
    )[: 1 + (n > 5)]
    ends = np.array(
        [scores[-1 - i] / np.linalg.norm(scores) + polyval(n**-0.5, c) for i, c in enumerate(corrections)]
    )
    middle = scores[len(ends) : -len(ends)]
    weights = np.concatenate([-ends, middle * np.sqrt((1 - 2 * ends @ ends) / (middle @ middle)), ends[::-1]])
    centred = np.sort(values - values.mean())
    statistic = (weights @ centred) ** 2 / (centred @ centred)
    gap = np.log(max(1 - statistic, 1e-300))
    if n <= 11:
        gap = -np.log(max(0.459 * n - 2.273 - gap, 1e-300))
        mean = polyval(n, (0.544, -0.39978, 0.025054, -6.714e-4))
        log_sd = polyval(n, (1.3822, -0.77857, 0.062767, -0.0020322))
    else:
        mean = polyval(np.log(n), (-1.5861, -0.31082, -0.083751, 0.0038915))
        log_sd = polyval(np.log(n), (-0.4803, -0.082676, 0.0030302))
    return Test(statistic=statistic, p=special.ndtr((mean - gap) / np.exp(log_sd)))
