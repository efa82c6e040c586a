"""Which columns a formula's terms give the design matrix, under R's treatment contrasts."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fitsheet.data.model_frame import ModelFrame
from fitsheet.data.table import Floats
from fitsheet.data.variables import Variable
from fitsheet.errors import InputError
from fitsheet.formula.expression import Expression
from fitsheet.formula.terms import Term, term_name

MAX_COEFFICIENTS = 1_000
# Rows times coefficients.
MAX_MATRIX_SIZE = 300_000_000
# The most combinations of levels that are searched for those that occur.
MAX_COMBINATIONS = 250_000
# A column is aliased if earlier ones leave less than this share of its sum of squares.
ALIAS_TOLERANCE = 1e-10

Variables = Mapping[Expression, Variable]
# For each term of several categories that lacks some combinations of levels, those that it has.
Cells = dict[Term, pd.MultiIndex]
# Whether absorbed effects explain the interaction of some variables.
IsAbsorbed = Callable[[Iterable[Variable]], bool]


class Part(NamedTuple):
    """One variable's share in a column of the matrix."""

    variable: Variable
    # The position of a category's level or of a basis's column. A plain number has none.
    level: int | None

    def column(self, values: Any) -> Any:
        """Pick this part from its variable's `columns`: numbers, or whether each row has the level."""
        if self.level is None:
            return values
        if self.variable.keys:
            return values == self.variable.keys[self.level]
        return values[:, self.level]


@dataclass(frozen=True)
class Regressor:
    """One column of the matrix, which is the product of its parts. The intercept has none."""

    term: Term
    parts: tuple[Part, ...]

    @property
    def named_parts(self) -> list[tuple[str, str | None]]:
        """The name of each part's variable, and of its level if it has one."""
        return [
            (variable.name, None if level is None else variable.levels[level])
            for variable, level in self.parts
        ]

    @property
    def name(self) -> str:
        """The coefficient's name in R, such as wt:factor(am)1."""
        return ":".join(name + (level or "") for name, level in self.named_parts) or "(Intercept)"


class Alias(NamedTuple):
    """A column that is left out because, in the fitted rows, the kept ones add up to it."""

    regressor: Regressor
    # The multiple of each kept column.
    combination: Floats
    # The column's root mean square, against which rounding is judged.
    size: float


def observed_cells(frame: ModelFrame, variables: Variables) -> Cells:
    """Find the combinations of levels that occur in each term of several categories, where some do not."""
    _refuse_nesting_in_a_number(frame, variables)
    cells = {}
    for term in frame.formula.terms:
        categories = [variables[expression] for expression in term if variables[expression].keys]
        if len(categories) < 2:
            continue
        observed = pd.MultiIndex.from_arrays(
            [category.values(frame) for category in categories],
            names=[category.expression for category in categories],
        ).unique()
        if len(observed) < prod(len(category.keys) for category in categories):
            cells[term] = observed
    return cells


def _refuse_nesting_in_a_number(frame: ModelFrame, variables: Variables) -> None:
    for nesting in frame.formula.nests:
        if not all(variables[outer].keys for outer in nesting.outer if outer in variables):
            outer_name = term_name(nesting.outer)
            text = f"{outer_name}/{term_name(nesting.inner)}"
            raise InputError(
                f"In a formula, {text} nests one term in a category, and {outer_name} is a number. "
                f"Write I({text}) to divide, or factor({outer_name}) to nest."
            )


def regressors_of(
    frame: ModelFrame, variables: Variables, cells: Cells, is_absorbed: IsAbsorbed
) -> list[Regressor]:
    """List the columns of the design matrix in R's order, without those of empty cells."""
    regressors = [Regressor((), ())] if frame.formula.intercept else []
    for term, parts_by_variable in _coded_terms(frame, variables, is_absorbed):
        # As in R, the levels of the first variable change fastest.
        combinations = (parts[::-1] for parts in product(*reversed(parts_by_variable)))
        size = len(regressors) + prod(map(len, parts_by_variable))
        if term in cells and size < MAX_COMBINATIONS:
            observed = set(cells[term])
            combinations = (parts for parts in combinations if _cell_of(parts) in observed)
            size = len(regressors) + len(observed)
        if size > MAX_COEFFICIENTS or size * len(frame) > MAX_MATRIX_SIZE:
            limits = f"{MAX_COEFFICIENTS:,} coefficients and {MAX_MATRIX_SIZE:,} rows × coefficients"
            problem = f"The model has {size:,} or more coefficients; the limits are {limits}."
            raise InputError(f"{problem} Use fewer terms.")
        regressors += [Regressor(term, parts) for parts in combinations]
    return regressors


def _coded_terms(
    frame: ModelFrame, variables: Variables, is_absorbed: IsAbsorbed
) -> Iterator[tuple[Term, list[list[Part]]]]:
    """Each term, with the parts that each of its variables has there.

    As in R, a category loses its baseline where the model already has the rest of the term, or absorbs it.
    """
    terms = frame.formula.terms
    has_constant = frame.formula.intercept
    for index, term in enumerate(terms):
        parts_by_variable = []
        for expression in term:
            variable = variables[expression]
            first_level = 0
            if variable.keys:
                rest = set(term) - {expression}
                has_rest = not rest or any(rest <= set(earlier) for earlier in terms[:index])
                has_rest = has_rest or is_absorbed(variables[other] for other in term if other in rest)
                if has_constant and has_rest:
                    first_level = 1
                # Without an intercept, the first category keeps all its levels, which add up to one.
                has_constant = True
            parts = [Part(variable, level) for level in range(first_level, len(variable.levels))]
            parts_by_variable.append(parts or [Part(variable, None)])
        yield term, parts_by_variable


def _cell_of(parts: tuple[Part, ...]) -> tuple[float | str, ...]:
    return tuple(variable.keys[level] for variable, level in parts if variable.keys and level is not None)


def split_aliases(
    regressors: list[Regressor], matrix: Floats, cells: Cells
) -> tuple[list[Regressor], list[Alias]]:
    """Return the columns to keep, and those to drop.

    As R does, it drops each column that earlier ones add up to, but only in a term that has empty cells.
    """
    cross_products = matrix.T @ matrix
    remaining = cross_products.copy()
    is_independent = np.zeros(len(regressors), dtype=bool)
    for index in range(len(regressors)):
        unexplained = remaining[index, index]
        is_independent[index] = unexplained > ALIAS_TOLERANCE * cross_products[index, index]
        if is_independent[index]:  # Sweep it out of the other columns.
            remaining -= np.outer(remaining[index], remaining[index] / unexplained)

    is_kept = is_independent | [regressor.term not in cells for regressor in regressors]
    dropped = np.flatnonzero(~is_kept)
    combinations = np.zeros((len(regressors), len(dropped)))
    combinations[is_independent] = np.linalg.solve(
        cross_products[np.ix_(is_independent, is_independent)],
        cross_products[np.ix_(is_independent, dropped)],
    )
    sizes = np.sqrt(np.diag(cross_products) / len(matrix))
    aliases = [
        Alias(regressors[index], combination[is_kept], sizes[index])
        for index, combination in zip(dropped, combinations.T, strict=True)
    ]
    return [regressors[index] for index in np.flatnonzero(is_kept)], aliases
