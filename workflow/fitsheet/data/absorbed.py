"""Absorbed effects: one for each level of some columns, fitted without a column of the matrix for any.

The column with the most levels is removed by its groups' means. That leaves normal equations for the levels
of the others, which are solved by the cheapest method that their size and their links allow.
"""

from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import lapack
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import LinearOperator, cg, splu

from fitsheet.data.evaluate import Rows
from fitsheet.data.table import Floats
from fitsheet.errors import InputError, listing

# The equations are inverted if they have no more unknowns than this. Only then is leverage known.
MOST_INVERTED = 2_000
# Larger ones are factorised if they and their factors have no more entries than this.
MOST_ENTRIES = 20_000_000
# The rest are solved by conjugate gradients, in at most this many steps × links between levels.
MOST_OPERATIONS = 5_000_000_000
CELLS_IN_A_BATCH = 2_000_000
# A level is a hub if it has this many times the usual number of links.
HUB_RATIO = 10

# A level is redundant if the others leave less than this share of its sum of squares.
REDUNDANT_SHARE = 1e-10
# This makes the equations regular. Each further pass takes away most of the error that it causes.
RIDGE = 1e-11
MOST_PASSES = 30
# Passes end when one changes the values by less than this share of their spread.
TOLERANCE = 1e-11
# The effects explain a column wholly if they leave less than this share of its spread.
EXPLAINED_TOLERANCE = 1e-8


class Absorbed:
    """The absorbed effects of some weighted rows."""

    def __init__(self, columns: Mapping[str, Floats], weights: Floats | None) -> None:
        # For each column: every row's level, and the value that the frame holds for each level.
        self.codes: dict[str, NDArray[np.intp]] = {}
        self.keys: dict[str, Floats] = {}
        for name, values in columns.items():
            self.codes[name], self.keys[name] = pd.factorize(values, sort=True)
        self.sizes = {name: len(keys) for name, keys in self.keys.items()}
        self._largest, *self._others = sorted(columns, key=lambda name: -self.sizes[name])
        self._groups = self.codes[self._largest]
        self.weights = np.ones(len(self._groups)) if weights is None else weights
        self._group_weights = np.bincount(self._groups, self.weights)

        # The levels of the other columns are numbered in one run.
        starts = np.cumsum([0, *(self.sizes[name] for name in self._others)])
        self._unknowns = int(starts[-1])
        self._levels = [self.codes[name] + start for name, start in zip(self._others, starts, strict=False)]

    @property
    def parameters(self) -> int:
        """How many effects there are, as fixest counts them: each column after the first loses one."""
        return sum(self.sizes.values()) - (len(self.sizes) - 1)

    @property
    def has_leverage(self) -> bool:
        """Whether `leverage` is exact. If not, it allows only for the column with the most levels."""
        return self._unknowns <= MOST_INVERTED

    def mean(self, values: Floats) -> float:
        """The weighted mean of a column."""
        return float(self.weights @ values / self._group_weights.sum())

    def spread(self, values: Floats) -> float:
        """The root of a column's weighted sum of squares about its mean."""
        return float(np.sqrt(self.weights @ (values - self.mean(values)) ** 2))

    def within(self, values: Floats) -> Floats:
        """What the effects leave of a column."""
        return self._solve(values)[0]

    def explains(self, values: Floats) -> bool:
        """Whether the effects leave nothing of a column."""
        return self.spread(self.within(values)) <= EXPLAINED_TOLERANCE * self.spread(values)

    def effects_at(self, values: Floats, rows: Rows) -> Floats:
        """Fit the effects to a column, and add up those of each new row.

        The sum is NaN for a level that was not fitted, and for levels that no chain of rows links.
        """
        codes = {name: pd.Index(keys).get_indexer(rows.coded(name)) for name, keys in self.keys.items()}
        is_known = np.all([levels >= 0 for levels in codes.values()], axis=0)
        # Arbitrary effects can be recovered from the fitted rows in just those sums that the rows determine.
        generator = np.random.default_rng(0)
        arbitrary = {name: generator.normal(size=size) for name, size in self.sizes.items()}
        recovered = self._effects(_add_up(arbitrary, self.codes))
        is_linked = np.abs(_add_up(recovered, codes) - _add_up(arbitrary, codes)) < 1e-5
        return np.where(is_known & is_linked, _add_up(self._effects(values), codes), np.nan)

    @cached_property
    def leverage(self) -> Floats:
        """The diagonal of the effects' hat matrix."""
        leverage = 1 / self._group_weights[self._groups]
        if self._others and self.has_leverage:
            leverage += self._leverage_of_others()
        return leverage * self.weights

    def _leverage_of_others(self) -> Floats:
        """The quadratic form, in the inverse, of each row's indicators less their means in its group."""
        inverse = self._inverse * np.outer(self._scales, self._scales)
        shares = sparse.diags_array(1 / self._group_weights) @ self._links
        leverage = np.zeros(len(self._groups))
        for one, other in product(self._levels, repeat=2):
            leverage += inverse[one, other]
        batch = max(1, CELLS_IN_A_BATCH // self._unknowns)
        for first in range(0, shares.shape[0], batch):
            block = shares[first : first + batch]
            products = block @ inverse
            rows = np.flatnonzero((self._groups >= first) & (self._groups < first + batch))
            groups = self._groups[rows] - first
            leverage[rows] += block.multiply(products).sum(axis=1)[groups]
            for levels in self._levels:
                leverage[rows] -= 2 * products[groups, levels[rows]]
        return leverage

    def _effects(self, values: Floats) -> dict[str, Floats]:
        """One of the sets of effects that fit a column best."""
        residuals, others = self._solve(values)
        ends = np.cumsum([self.sizes[name] for name in self._others], dtype=int)
        effects = dict(zip(self._others, np.split(others, ends), strict=False))
        rest = values - residuals - sum(others[levels] for levels in self._levels)
        return effects | {self._largest: self._group_means(rest)}

    def _solve(self, values: Floats) -> tuple[Floats, Floats]:
        """A column's residuals, and the effects of the levels of all columns but the largest."""
        residuals = values - self.mean(values)
        tolerance = TOLERANCE * self.spread(residuals)
        residuals = self._less_group_means(residuals)
        effects = np.zeros(self._unknowns)
        if not self._others or not tolerance:
            return residuals, effects
        for _ in range(MOST_PASSES):
            totals = self._totals(residuals * self.weights)
            step = self._scales * self._solver(self._scales * totals, tolerance)
            if step @ totals <= tolerance**2:  # the sum of squares that the step would explain
                return residuals, effects
            effects += step
            residuals = self._less_group_means(residuals - sum(step[levels] for levels in self._levels))
        raise self._too_loosely_linked()

    def _group_means(self, values: Floats) -> Floats:
        return np.bincount(self._groups, values * self.weights) / self._group_weights

    def _less_group_means(self, values: Floats) -> Floats:
        return values - self._group_means(values)[self._groups]

    def _totals(self, values: Floats) -> Floats:
        return np.sum([np.bincount(levels, values, self._unknowns) for levels in self._levels], axis=0)

    @cached_property
    def _scales(self) -> Floats:
        """What gives each level's indicator a weighted length of 1. The equations are in those units."""
        return 1 / np.sqrt(self._totals(self.weights))

    def _cross_table(self, codes: NDArray[np.intp], size: int) -> sparse.csr_array:
        """The weight of the rows that each of some levels shares with each level of the other columns."""
        shape = (size, self._unknowns)
        first, *rest = (sparse.csr_array((self.weights, (codes, levels)), shape) for levels in self._levels)
        return sum(rest, first)

    @cached_property
    def _links(self) -> sparse.csr_array:
        return self._cross_table(self._groups, len(self._group_weights))

    @cached_property
    def _parts(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        """The equations' matrix is the first of these, less the cross-products of the second."""
        scales = sparse.diags_array(self._scales)
        products = sum(self._cross_table(levels, self._unknowns) for levels in self._levels)
        return scales @ products @ scales, sparse.diags_array(
            self._group_weights**-0.5
        ) @ self._links @ scales

    def _equations(self) -> sparse.csr_array:
        products, links = self._parts
        return sparse.csr_array(products - links.T @ links)

    @cached_property
    def _inverse(self) -> Floats:
        """A generalised inverse of the equations, in which each redundant level has no effect."""
        equations = self._equations().toarray()
        inverse = np.zeros_like(equations)
        if equations.diagonal().max() > REDUNDANT_SHARE:
            factor, pivots, rank, _ = lapack.dpstrf(equations, tol=REDUNDANT_SHARE)
            upper = np.triu(lapack.dpotri(factor[:rank, :rank])[0])
            kept = pivots[:rank] - 1
            inverse[np.ix_(kept, kept)] = upper + np.triu(upper, 1).T
        return inverse

    @cached_property
    def _solver(self) -> Callable[[Floats, float], Floats]:
        """A function that nearly solves the equations, given their right side and a tolerance."""
        if self.has_leverage:
            inverse = self._inverse
            return lambda totals, _: inverse @ totals
        return self._factorised() or self._conjugate_gradients

    def _factorised(self) -> Callable[[Floats, float], Floats] | None:
        """Long chains of levels defeat conjugate gradients, but they give equations with a narrow band."""
        if np.sum(np.diff(self._links.indptr).astype(float) ** 2) > MOST_ENTRIES:
            return None
        equations = self._equations() + RIDGE * sparse.eye_array(self._unknowns, format="csr")
        order = _narrowest_order(equations)
        banded = sparse.csc_array(equations[order][:, order])
        firsts = np.minimum.reduceat(banded.indices, banded.indptr[:-1])
        if 2 * np.sum(np.arange(self._unknowns) - firsts) > MOST_ENTRIES:
            return None
        factors = splu(banded, permc_spec="NATURAL", diag_pivot_thresh=0, options={"SymmetricMode": True})
        places = np.argsort(order)
        return lambda totals, _: factors.solve(totals[order])[places]

    def _conjugate_gradients(self, totals: Floats, tolerance: float) -> Floats:
        products, links = self._parts
        transposed = links.T
        equations = LinearOperator(
            products.shape, lambda step: products @ step - transposed @ (links @ step), dtype=float
        )
        diagonal = products.diagonal() - links.power(2).sum(axis=0)
        preconditioner = sparse.diags_array(1 / np.where(diagonal > REDUNDANT_SHARE, diagonal, 1))
        most_steps = min(MOST_OPERATIONS // links.nnz, 10 * self._unknowns)
        step, failure = cg(
            equations, totals, rtol=0, atol=tolerance / 10, maxiter=most_steps, M=preconditioner
        )
        if failure:
            raise self._too_loosely_linked()
        return step

    def _too_loosely_linked(self) -> InputError:
        return InputError(
            f"Too few rows link the levels of {listing(self.sizes)} for their effects to be told apart "
            "accurately. Absorb fewer columns, or merge levels."
        )


def _narrowest_order(equations: sparse.csr_array) -> NDArray[np.intp]:
    """An order that keeps linked levels close. Those that are linked to very many, as years are, go last."""
    degrees = np.diff(equations.indptr)
    is_hub = degrees > HUB_RATIO * np.median(degrees)
    rest = np.flatnonzero(~is_hub)
    order = reverse_cuthill_mckee(equations[rest][:, rest], symmetric_mode=True)
    return np.append(rest[order], np.flatnonzero(is_hub))


def _add_up(effects: Mapping[str, Floats], codes: Mapping[str, NDArray[np.intp]]) -> Floats:
    return np.sum([effects[name][levels] for name, levels in codes.items()], axis=0)
