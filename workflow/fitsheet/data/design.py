"""The design matrix, coded and named as R does it. The encoding is kept for predictions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fitsheet.data.bases import Learnt
from fitsheet.data.durations import read_durations
from fitsheet.data.evaluate import Rows, level_named
from fitsheet.data.model_frame import ModelFrame
from fitsheet.data.regressors import Alias, Regressor, observed_cells, regressors_of, split_aliases
from fitsheet.data.response import response_in
from fitsheet.data.table import Floats, label
from fitsheet.data.variables import Variable, finite, variable_in
from fitsheet.errors import InputError, listing
from fitsheet.families import FAMILIES
from fitsheet.formatting import count
from fitsheet.formula.expression import Call, Expression, Name, names, show, walk
from fitsheet.formula.functions import LEARNING
from fitsheet.formula.terms import Term, term_name
from fitsheet.results.base import Point

if TYPE_CHECKING:
    from fitsheet.data.absorbed import Absorbed

# No more empty cells than this are named.
MOST_EMPTY_CELLS = 100
ROUNDING = 1e-6


def _columns(regressors: list[Regressor], values: Mapping[Expression, Any], n: int) -> Floats:
    matrix = np.ones((n, len(regressors)), order="F")
    for column, regressor in zip(matrix.T, regressors, strict=True):
        for part in regressor.parts:
            column *= part.column(values[part.variable.expression])
    return matrix


class Design:
    """A model frame as the numbers that a solver needs, with the means to encode new rows alike.

    A point maps predictors to values. It is "stored" when its values are as the frame holds them, with dates
    as counts, and "shown" when they are as a user would type them.

    With absorbed effects, each column of `matrix` is swept: it is its mean plus what the effects leave of it.
    `unswept` and `encode` give the columns as they were observed.
    """

    def __init__(self, frame: ModelFrame) -> None:
        self.frame = frame
        self.formula = frame.formula
        self.n = len(frame)

        response = response_in(frame)
        self.family = response.family.name
        self.quantity = response.quantity
        self.transformation = response.transformation
        self.scale = response.transformation.name
        self.y = response.y
        self.original_y = response.original_y
        self.weights = response.weights
        self.outcomes = response.outcomes
        # With no offset this is a single zero, which broadcasts.
        self.offset = sum((finite(frame, offset) for offset in self.formula.offsets), np.zeros(1))
        self.absorbed = self._absorb() if self.formula.absorbed else None

        # This is checked early too, since in a single row every variable would be refused as constant.
        self.variables: dict[Expression, Variable] = {}
        self._refuse_too_few_rows(2 if self.formula.intercept and self.formula.terms else 1)
        self.variables = {expression: variable_in(frame, expression) for expression in self.formula.variables}
        # The variables that read each predictor.
        self.uses: dict[str, list[Variable]] = {name: [] for name in self.formula.predictors}
        for variable in self.variables.values():
            for name in names(variable.expression):
                self.uses[name].append(variable)

        self.cells = observed_cells(frame, self.variables)
        self.regressors = regressors_of(frame, self.variables, self.cells, self._is_absorbed)
        self._aliases: list[Alias] = []
        if self.cells:
            self.regressors, self._aliases = split_aliases(self.regressors, self.encode(frame), self.cells)
            self._refuse_terms_without_columns()
        self._refuse_too_few_rows(len(self.regressors))
        self.matrix = self.encode(frame)
        if self.absorbed:
            for column in self.matrix.T[1:]:
                column[:] = self.absorbed.within(column) + self.absorbed.mean(column)

    def _absorb(self) -> "Absorbed":
        # Most models absorb nothing, and sparse matrices are slow to load.
        from fitsheet.data.absorbed import Absorbed

        names = self.formula.absorbed_columns
        if not FAMILIES[self.family].is_linear:
            terms = " + ".join(show(Call("factor", (Name(name),))) for name in names)
            raise InputError(
                f"Only a linear model can absorb effects with |, and this one is {self.family}. If the "
                f"levels are few and each has many rows, add {terms} as predictors. Otherwise fit a linear "
                "model of a number, such as an outcome of 0 or 1."
            )
        return Absorbed({name: self.frame.coded(name) for name in names}, self.weights)

    @property
    def absorbed_parameters(self) -> int:
        """How many parameters the absorbed effects add to those of the matrix, whose intercept is one."""
        return self.absorbed.parameters - 1 if self.absorbed else 0

    @cached_property
    def unswept(self) -> Floats:
        """The matrix with no effects taken out."""
        return self.encode(self.frame) if self.absorbed else self.matrix

    def _is_absorbed(self, variables: Iterable[Variable]) -> bool:
        """Whether the absorbed effects explain the interaction of some variables wholly."""
        if not self.absorbed:
            return False
        product = np.ones(self.n)
        for variable in variables:
            values = variable.values(self.frame)
            # Arbitrary numbers for a category's levels are explained only if every level is.
            product *= np.cos(pd.factorize(values, sort=True)[0]) if variable.keys else values
        return self.absorbed.explains(product)

    @cached_property
    def absorbed_predictors(self) -> set[str]:
        """The predictors whose own effects are absorbed, as both are in treated:after | unit + year.

        The model tells how such an effect differs from case to case, but never what it is.
        """
        if not self.absorbed:
            return set()
        return {
            name
            for name in self.formula.predictors
            if (Name(name),) not in self.formula.terms
            and self._is_absorbed([self.categories(name) or Variable(Name(name), self._levels_held(name))])
        }

    def _levels_held(self, name: str) -> tuple[str, ...]:
        values = self.frame.column(name)
        return tuple(values.categories) if isinstance(values, pd.Categorical) else ()

    def encode(self, rows: Rows) -> Floats:
        """Return the design matrix of some rows, with NaN wherever a term cannot be estimated."""
        values = {expression: variable.columns(rows) for expression, variable in self.variables.items()}
        matrix = _columns(self.regressors, values, len(rows))
        if rows is not self.frame:
            for variables, is_unseen in [*self._unseen_levels(values), *self._broken_aliases(values, matrix)]:
                is_affected = np.array([variables <= set(regressor.term) for regressor in self.regressors])
                matrix[np.ix_(is_unseen, is_affected)] = np.nan
        return matrix

    def _unseen_levels(
        self, values: Mapping[Expression, Any]
    ) -> Iterator[tuple[set[Expression], NDArray[np.bool_]]]:
        """Variables, and the rows where they have a level or a combination of levels that was not fitted."""
        for expression, variable in self.variables.items():
            if variable.keys and not isinstance(variable.inner, Name):
                yield {expression}, ~np.asarray(pd.Index(values[expression]).isin(variable.keys))
        for term, cells in self.cells.items():
            combinations = pd.MultiIndex.from_arrays([values[expression] for expression in cells.names])
            yield set(term), ~combinations.isin(cells)

    def _broken_aliases(
        self, values: Mapping[Expression, Any], matrix: Floats
    ) -> Iterator[tuple[set[Expression], NDArray[np.bool_]]]:
        """The variables of each dropped column, and the rows where the kept ones do not add up to it."""
        dropped = _columns([alias.regressor for alias in self._aliases], values, len(matrix))
        for alias, column in zip(self._aliases, dropped.T, strict=True):
            size = np.abs(matrix) @ np.abs(alias.combination) + np.abs(column) + alias.size
            yield set(alias.regressor.term), np.abs(matrix @ alias.combination - column) > ROUNDING * size

    @cached_property
    def nested_terms(self) -> list[Term]:
        """The terms of nested categories in which not every combination of levels occurs."""
        return [term for term in self.cells if any(nesting.gives(term) for nesting in self.formula.nests)]

    @cached_property
    def empty_cells(self) -> list[dict[str, str]]:
        """The combinations of crossed categories that no row has, each by its variables' names and levels."""
        empty: list[dict[str, str]] = []
        for term, observed in self.cells.items():
            if term in self.nested_terms:
                continue
            variables = [self.variables[expression] for expression in observed.names]
            for keys in pd.MultiIndex.from_product([v.keys for v in variables]).difference(
                observed, sort=False
            ):
                cell = {v.name: v.levels[v.keys.index(key)] for v, key in zip(variables, keys, strict=True)}
                if not any(known.items() <= cell.items() for known in empty):
                    empty.append(cell)
                if len(empty) == MOST_EMPTY_CELLS:
                    return empty
        return empty

    def _refuse_terms_without_columns(self) -> None:
        estimable = {regressor.term for regressor in self.regressors}
        for term in self.cells:
            if term in estimable:
                continue
            if term in self.nested_terms:
                raise InputError(f"{term_name(term)} has one group within each of the others. Leave it out.")
            cell = " and ".join(f"{name} = {level}" for name, level in self.empty_cells[0].items())
            raise InputError(
                f"No row has {cell}, and so nothing of the interaction {term_name(term)} can be estimated. "
                "Leave it out, or merge levels."
            )

    def offset_at(self, rows: Rows) -> Floats:
        """Return the sum of the formula's offsets in some rows."""
        return sum(map(rows.numbers, self.formula.offsets), np.zeros(len(rows)))

    @cached_property
    def learnt(self) -> dict[str, Learnt]:
        """What each call such as poly(x, 2) has taken from the data, by the text of the call."""
        expressions = [self.formula.response, *self.formula.variables, *self.formula.offsets]
        if self.frame.weights:
            expressions.append(self.frame.weights)
        return {
            show(node): self.frame.learn(node)
            for expression in expressions
            for node in walk(expression)
            if isinstance(node, Call) and node.function in LEARNING
        }

    def has_effect_for_each(self, column: str) -> bool:
        """Return whether each value of a column has an effect of its own, absorbed or not."""
        is_category = column in self.formula.predictors and bool(self.categories(column))
        return is_category or column in self.formula.absorbed_columns

    def categories(self, predictor: str) -> Variable | None:
        """Return the category that a predictor is, or None if the model ever uses it as a number."""
        uses = self.uses.get(predictor, [])
        if uses and all(variable.keys and variable.inner == Name(predictor) for variable in uses):
            return uses[0]
        return None

    def rows_at(self, points: Sequence[Point]) -> Rows:
        """Return stored points as rows that can be encoded."""
        columns = {name: [point[name] for point in points] for name in self.formula.inputs}
        return self.frame.at(columns, len(points))

    def stored(self, name: str, given: str | float) -> str | float:
        """Convert a value that the user gave for a predictor to the one that the frame would hold."""
        category = self.categories(name)
        if not category:
            return self.frame.read(self._without_unit(name, given), Name(name))
        keys_by_label = {self.frame.label(name, key): key for key in category.keys}
        if given in category.levels and given not in keys_by_label:  # one of factor()'s `labels`
            return category.keys[category.levels.index(str(given))]
        if self.frame.kind(name) != "category":  # so that 4.0 finds the level 4
            given = self.frame.label(name, self.frame.read(given, Name(name)))
        source = self.frame.usage.source
        return keys_by_label[level_named(label(given).strip(), list(keys_by_label), name, source)]

    def _without_unit(self, name: str, given: str | float) -> str | float:
        """A value may be typed as the file has it, such as 80% or 25:30."""
        info = self.frame.usage.source.column(name)
        if not (isinstance(given, str) and info and info.kind == "number"):
            return given
        if ":" in given:
            durations = read_durations(pd.Series([given]))
            if durations:
                return float(durations.lengths[0])
        unit = info.unit or ""
        return given.strip().removesuffix(unit).removeprefix(unit)

    def shown(self, point: Mapping[str, float | str]) -> Point:
        """Return a stored point with its levels and dates spelt out."""
        shown: Point = {}
        for name, value in point.items():
            is_amount = (
                isinstance(value, float) and name not in self.frame.timelines and not self.categories(name)
            )
            shown[name] = float(value) if is_amount else self.frame.label(name, value)
        return shown

    def points_in(self, rows: Sequence[int], names: Sequence[str] = ()) -> list[Point]:
        """Return the rows at some positions as stored points of the predictors, or of the named columns."""
        columns = {name: self.frame.column(name) for name in names or self.formula.inputs}
        return [{name: values[row] for name, values in columns.items()} for row in rows]

    def _refuse_too_few_rows(self, coefficients: int) -> None:
        family = FAMILIES[self.family]
        # A table of counts needs no spare row to estimate a variance, so its model may be saturated.
        has_trials = family.is_probability and self.weights is not None
        may_be_saturated = family.is_rate or has_trials
        fewest_rows = coefficients if may_be_saturated else coefficients + 1
        fewest_rows += self.absorbed_parameters
        if self.n >= fewest_rows:
            return
        if self.absorbed:
            raise InputError(
                f"With {count(self.absorbed.parameters, 'absorbed effect')}, the model needs at least "
                f"{fewest_rows:,} complete rows that share their levels with others, and there are "
                f"{self.n:,}. Add data, absorb fewer columns, or use fewer terms."
            )
        verb = "is" if self.n == 1 else "are"
        problem = (
            f"A model with {count(coefficients, 'coefficient')} needs at least {fewest_rows} "
            f"complete rows, and there {verb} {self.n}."
        )
        fix = "Add data, or use fewer terms or categories."
        raise InputError(" ".join([problem, *self._causes_of_too_few_rows(), fix]))

    def _causes_of_too_few_rows(self) -> Iterator[str]:
        """Sentences on what the user may not expect: a column read as categories, or missing values."""
        largest = max(self.variables.values(), key=lambda variable: len(variable.keys), default=None)
        if largest and len(largest.keys) > 2:
            yield f"{largest.name} is read as {len(largest.keys)} categories, such as '{largest.levels[0]}'."
        usage = self.frame.usage
        if usage.missing_by_column:
            counts = listing(f"{n:,} in {name}" for name, n in usage.missing_by_column.items())
            yield f"Values are missing: {counts}."
        for name in self.formula.predictors:
            info = usage.source.column(name)
            if info and info.kind == "category":
                yield from info.notes
