"""A prediction interval from the residuals of rows with similar fitted values.

It follows a bend, a changing spread and each tail only as far as the rows bear them out, and otherwise
stays near the textbook interval. docs/intervals.md gives the recipe.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from fitsheet.data.table import Floats
from fitsheet.results.thresholds import FEW_DF, FEW_ROWS
from fitsheet.stats.descriptive.arrays import TINY
from fitsheet.stats.descriptive.sampling import sample_rows
from fitsheet.stats.estimation.fit import Fit, once_per_fit

FOLDS = 5
# The number of knots is the cube root of the number of rows, within these limits.
FEWEST_KNOTS = 3
MOST_KNOTS = 20
# The bend is kept only as far as it explains more than this many times what noise would.
BEND_PENALTY = 2
# No local spread is taken to be less than this share of the typical one.
LEAST_SPREAD_RATIO = 0.02
# What the overall tail counts for against a knot's own, in rows expected in that tail.
OVERALL_TAIL_WEIGHT = 2
ROUNDING = 1e-9


@dataclass(frozen=True)
class Residuals:
    """Some rows' residuals, scaled to the variance of a true error and sorted by fitted value."""

    fitted: Floats
    root_weights: Floats
    values: Floats

    @classmethod
    def of(cls, fit: Fit) -> "Residuals":
        """Those of the rows that can be left out, or of a fixed sample if there are very many."""
        rows = sample_rows(fit.design.frame)
        rows = rows[np.isfinite(fit.standardised[rows])]
        # Tied rows keep the sample's order and not the file's, since it decides their folds.
        rows = rows[np.argsort(fit.fitted[rows], kind="stable")]
        return cls(fit.fitted[rows], fit.root_weights[rows], fit.standardised[rows] * fit.sigma)

    def __getitem__(self, rows: NDArray[np.bool_]) -> "Residuals":
        return Residuals(self.fitted[rows], self.root_weights[rows], self.values[rows])


class _HatBasis:
    """Linear B-splines, which share each row between the knots on either side of its fitted value."""

    def __init__(self, fitted: Floats, quantiles: Floats) -> None:
        # The fitted values are sorted. Each knot is one of them, so none is without rows.
        self.knots = np.unique(fitted[np.round(quantiles * (len(fitted) - 1)).astype(int)])
        position = np.interp(fitted, self.knots, np.arange(len(self.knots)))
        below = position.astype(int)
        # For each row, its two knots and its weight on each.
        self.neighbours = np.array([below, np.minimum(below + 1, len(self.knots) - 1)])
        self.weights = np.array([1 - (position - below), position - below])

    def sum_at_knots(self, amounts: Floats) -> Floats:
        """The total at each knot of amounts that are laid out like `weights`."""
        return np.bincount(self.neighbours.ravel(), amounts.ravel(), len(self.knots)).astype(float)

    def at_rows(self, heights: Floats) -> Floats:
        """Each row's value on the broken line that has these heights at the knots."""
        return np.sum(self.weights * heights[self.neighbours], axis=0)

    def sample_at(self, knot: int, values: Floats) -> tuple[Floats, Floats]:
        """The values of the rows that have weight on a knot, in order, with those weights."""
        rows = slice(*np.searchsorted(self.neighbours[0], [knot - 1, knot + 1]))
        weights = np.sum(self.weights[:, rows] * (self.neighbours[:, rows] == knot), axis=0)
        order = np.flatnonzero(weights)[np.argsort(values[rows][weights > 0], kind="stable")]
        return values[rows][order], weights[order]


class _Bend(NamedTuple):
    """The mean residual, as a broken line in the fitted value."""

    knots: Floats
    heights: Floats


def _fit_bend(residuals: Residuals, basis: _HatBasis) -> tuple[_Bend, Floats]:
    """The bend, shrunk towards none, and each row's residual from a bend that leaves the row out."""
    count = len(basis.knots)
    if count < FEWEST_KNOTS:
        return _Bend(basis.knots, np.zeros(count)), residuals.values

    # Least squares on the basis, in which each row has only two columns that are not zero.
    columns = basis.weights * residuals.root_weights
    products = columns[:, None] * columns
    cells = count * basis.neighbours[:, None] + basis.neighbours
    inverse = np.linalg.inv(np.bincount(cells.ravel(), products.ravel(), count**2).reshape(count, count))
    heights = inverse @ basis.sum_at_knots(columns * residuals.values)
    curve = basis.at_rows(heights) * residuals.root_weights

    # The model has fitted a line already, so only the leverage beyond a line's counts.
    weights = residuals.root_weights**2
    centred = residuals.fitted - weights @ residuals.fitted / weights.sum()
    line_leverage = weights * (1 / weights.sum() + centred**2 / (weights @ centred**2))
    leverage = np.maximum(np.sum(products * inverse.ravel()[cells], axis=(0, 1)) - line_leverage, 0)

    noise = leverage @ residuals.values**2
    kept = max(0, 1 - BEND_PENALTY * noise / (curve @ curve or TINY))
    left_out = (residuals.values - kept * curve) / np.maximum(1 - kept * leverage, 0.5)
    return _Bend(basis.knots, kept * heights), left_out


class _Spread:
    """The mean absolute residual near each knot, shrunk towards the typical one."""

    def __init__(self, residuals: Floats, basis: _HatBasis) -> None:
        sizes = np.abs(residuals)
        totals = basis.sum_at_knots(basis.weights)
        sums = basis.sum_at_knots(basis.weights * sizes)
        self.typical = sizes.mean() or TINY
        self.at_knots = sums / totals

        # The local spreads count in so far as they differ by more than chance would make them.
        squares = basis.sum_at_knots(basis.weights * basis.weights)
        noise = sizes.var() * (np.sum(squares / totals) - squares.sum() / len(residuals))
        signal = totals @ (self.at_knots - self.typical) ** 2
        self.power = 1 - (noise / signal) ** 2 if len(totals) > 1 and signal > noise else 0
        self.rms_score = np.sqrt(np.mean((residuals / self.shrunk(basis.at_rows(self.at_knots))) ** 2))

        # A row's score is its residual over a spread that leaves the row out.
        other_totals = totals[basis.neighbours] - basis.weights
        other_means = (sums[basis.neighbours] - basis.weights * sizes) / np.maximum(other_totals, ROUNDING)
        other_means = np.where(other_totals > ROUNDING, other_means, self.typical)
        self.scores = residuals / self.shrunk(np.sum(basis.weights * other_means, axis=0))

    def shrunk(self, local: Floats) -> Floats:
        """The spread to use where the rows' own is `local`."""
        return self.typical * np.maximum(local / self.typical, LEAST_SPREAD_RATIO) ** self.power


def _shrink(estimate: Floats, weight: float, towards: Floats, prior_weight: float) -> Floats:
    return (weight * estimate + prior_weight * towards) / (weight + prior_weight)


class AdaptiveInterval:
    """The bend, the spread and the tails of a model's residuals, along its fitted values."""

    def __init__(self, residuals: Residuals, df: int) -> None:
        fitted = residuals.fitted
        self.df = df
        self.n = len(fitted)
        self.fitted_range = fitted[0], fitted[-1]
        count = int(np.clip(round(self.n ** (1 / 3)), FEWEST_KNOTS, MOST_KNOTS))
        self._bend, straightened = _fit_bend(residuals, _HatBasis(fitted, np.linspace(0, 1, count)))

        basis = _HatBasis(fitted, (np.arange(count) + 0.5) / count)
        self._knots = basis.knots
        self._spread = _Spread(straightened, basis)
        self._sorted_scores = np.sort(self._spread.scores)
        self._samples = [basis.sample_at(knot, self._spread.scores) for knot in range(len(basis.knots))]
        self._tails_by_level: dict[float, Floats] = {}

    def offsets(self, fitted: Floats, scale: Floats, level: float) -> Floats:
        """The two limits less the fitted value. `scale` is the textbook error of prediction over sigma."""
        if level not in self._tails_by_level:
            self._tails_by_level[level] = self._tails(level)
        tails = np.array([np.interp(fitted, self._knots, side) for side in self._tails_by_level[level]])
        local = np.interp(fitted, self._knots, self._spread.at_knots) + self._growth(fitted)
        return np.interp(fitted, *self._bend) + tails * self._spread.shrunk(local) * scale

    def scores(self, fitted: Floats, residuals: Floats) -> Floats:
        """Some residuals less the bend, over the spread at their fitted values."""
        spreads = self._spread.shrunk(np.interp(fitted, self._knots, self._spread.at_knots))
        return (residuals - np.interp(fitted, *self._bend)) / spreads

    def _tails(self, level: float) -> Floats:
        """The lower and the upper quantile of the scores at each knot."""
        tail = (1 - level) / 2
        overall = self._overall_tails(tail)
        tails = []
        for scores, weights in self._samples:
            effective_n = weights.sum() ** 2 / (weights @ weights)
            shares = (np.cumsum(weights) - weights / 2) / weights.sum()
            local = np.interp([tail, 1 - tail], (effective_n * shares + 0.5) / (effective_n + 1), scores)
            evidence = max(effective_n * tail - 1, 0) if self.n * tail > OVERALL_TAIL_WEIGHT else 0
            tails.append(_shrink(local, weight=evidence, towards=overall, prior_weight=OVERALL_TAIL_WEIGHT))
        return np.array(tails).T

    def _overall_tails(self, tail: float) -> Floats:
        """The two quantiles of all the scores, shrunk towards those of a t distribution."""
        n = self.n
        t = -special.stdtrit(self.df, tail)
        rank = (n + 1) * tail
        observed = np.interp([rank, n + 1 - rank], np.arange(1, n + 1), self._sorted_scores)
        if rank < 1:  # beyond the most extreme rows, the tails go on as a t distribution's do
            observed *= t / -special.stdtrit(self.df, 1 / (n + 1))
        textbook = np.array([-t, t]) * self._spread.rms_score
        return _shrink(observed, weight=n * tail, towards=textbook, prior_weight=1)

    def _growth(self, fitted: Floats) -> Floats:
        """Beyond the data, a spread that was growing goes on growing."""
        spreads = self._spread.at_knots
        slope = (spreads[-1] - spreads[0]) / (self._knots[-1] - self._knots[0] or 1)
        return np.maximum(slope * (fitted - np.clip(fitted, *self.fitted_range)), 0)


def has_adaptive_interval(fit: Fit) -> bool:
    """Whether the fit is a linear one with residuals enough to adapt to."""
    return fit.new_cases == "normal" and not fit.exact and fit.n >= FEW_ROWS and fit.df >= FEW_DF


@once_per_fit
def adaptive_interval(fit: Fit) -> AdaptiveInterval:
    """The adaptive interval of a fit that has one."""
    return AdaptiveInterval(Residuals.of(fit), fit.df)


def cross_validated_sides(fit: Fit, level: float) -> tuple[Floats, Floats]:
    """Each row's fitted value, and -1, 0 or 1 as it is below, inside or above an interval made without it."""
    residuals = Residuals.of(fit)
    folds = np.arange(len(residuals.fitted)) % FOLDS
    sides = np.zeros(len(residuals.fitted))
    for fold in range(FOLDS):
        held_out = residuals[folds == fold]
        interval = AdaptiveInterval(residuals[folds != fold], fit.df)
        lower, upper = interval.offsets(held_out.fitted, 1 / held_out.root_weights, level)
        errors = held_out.values / held_out.root_weights
        rounding = ROUNDING * fit.sigma / held_out.root_weights
        sides[folds == fold] = (errors > upper + rounding).astype(float) - (errors < lower - rounding)
    return residuals.fitted, sides
