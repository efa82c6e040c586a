"""The design matrix, coded and named as R does it. The encoding is kept for predictions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from fitsheet.data.bases import Learnt
from fitsheet.data.durations import read_durations
from fitsheet.data.evaluate import Rows, level_named
from fitsheet.data.frame import ModelFrame
from fitsheet.data.response import response_in
from fitsheet.data.table import Floats, label
from fitsheet.data.variables import Variable, finite, variable_in
from fitsheet.errors import InputError, listing
from fitsheet.formatting import count
from fitsheet.formula.expression import Call, Expression, Name, names, show, walk
from fitsheet.formula.functions import LEARNING
from fitsheet.formula.terms import Term, term_name
from fitsheet.results.base import Point

MAX_COEFFICIENTS = 1_000
MAX_CELLS = 300_000_000
MAX_NESTED = 250_000


@dataclass(frozen=True)
class Regressor:
    """One column of the matrix: a product of numeric variables and of indicators of levels."""

    term: Term
    parts: tuple[tuple[Variable, int | None], ...]

    @property
    def named_parts(self) -> list[tuple[str, str | None]]:
        return [
            (variable.name, None if level is None else variable.levels[level])
            for variable, level in self.parts
        ]

    @property
    def name(self) -> str:
        return ":".join(name + (level or "") for name, level in self.named_parts) or "(Intercept)"


class Design:
    def __init__(self, frame: ModelFrame) -> None:
        self.frame, self.formula = frame, frame.formula
        self.n = len(frame)
        self.family, self.scale, self.y, self.original_y, self.weights, self.outcomes = response_in(frame)
        self.offset = sum((finite(frame, each) for each in self.formula.offsets), np.zeros(1))
        self.variables: dict[Expression, Variable] = {}
        self._refuse_too_few_rows(2 if self.formula.intercept and self.formula.terms else 1)
        self.variables = {expression: variable_in(frame, expression) for expression in self.formula.variables}
        self.uses: dict[str, list[Variable]] = {name: [] for name in self.formula.predictors}
        for variable in self.variables.values():
            for name in names(variable.expression):
                self.uses[name].append(variable)
        # For a term of nested categories that lacks some combinations, those that it has.
        self.cells = dict(self._nested_cells())
        self.regressors = self._regressors()
        if self.cells:
            self.regressors = self._without_aliases()
        self._refuse_too_few_rows(len(self.regressors))
        self.matrix = self.encode(frame)

    def encode(self, rows: Rows) -> Floats:
        """NaN where a term is undefined."""
        values = {each: variable.columns(rows) for each, variable in self.variables.items()}
        matrix = np.ones((len(rows), len(self.regressors)), order="F")
        for column, regressor in zip(matrix.T, self.regressors, strict=True):
            for variable, level in regressor.parts:
                own = values[variable.expression]
                column *= (
                    own if level is None else own == variable.keys[level] if variable.keys else own[:, level]
                )
        if rows is not self.frame:
            for variables, is_unknown in self._unknown(values):
                own = [at for at, each in enumerate(self.regressors) if variables <= set(each.term)]
                matrix[np.ix_(is_unknown, own)] = np.nan
        return matrix

    def _unknown(self, values: Mapping[Expression, Any]) -> Iterator[tuple[set[Expression], Any]]:
        """The rows with a level, or a combination of nested levels, that the data lack."""
        for each, variable in self.variables.items():
            if variable.keys and not isinstance(variable.inner, Name):
                yield {each}, ~np.asarray(pd.Index(values[each]).isin(variable.keys))
        for term, cells in self.cells.items():
            yield set(term), ~pd.MultiIndex.from_arrays([values[each] for each in cells.names]).isin(cells)

    def offset_at(self, rows: Rows) -> Floats:
        return sum(map(rows.numbers, self.formula.offsets), np.zeros(len(rows)))

    @cached_property
    def learnt(self) -> dict[str, Learnt]:
        """What each of its terms has taken from the data."""
        used = (self.formula.response, *self.formula.variables, *self.formula.offsets, self.frame.weights)
        calls = (node for each in used if each for node in walk(each) if isinstance(node, Call))
        return {show(call): self.frame.learn(call) for call in calls if call.function in LEARNING}

    def categories(self, predictor: str) -> Variable | None:
        """The category that a predictor is, if the model never uses it as a number."""
        uses = self.uses.get(predictor, [])
        whole = (variable.keys and variable.inner == Name(predictor) for variable in uses)
        return uses[0] if uses and all(whole) else None

    def rows_at(self, points: Sequence[Point]) -> Rows:
        """Stored points, as rows of the predictors."""
        columns = {name: [point[name] for point in points] for name in self.formula.inputs}
        return self.frame.at(columns, len(points))

    def stored(self, name: str, given: str | float) -> str | float:
        """A value in the data's own terms, as the frame holds it."""
        category = self.categories(name)
        if not category:
            return self.frame.read(self._without_unit(name, given), Name(name))
        keys = {self.frame.label(name, key): key for key in category.keys}
        if given in category.levels and given not in keys:  # a label from factor()
            return category.keys[category.levels.index(str(given))]
        if self.frame.kind(name) != "category":
            given = self.frame.label(name, self.frame.read(given, Name(name)))
        return keys[level_named(label(given).strip(), list(keys), name)]

    def _without_unit(self, name: str, given: str | float) -> str | float:
        """A value may be typed as the file has it, such as 80% or 25:30."""
        info = self.frame.usage.source.column(name)
        if not (isinstance(given, str) and info and info.kind == "number"):
            return given
        if ":" in given and (length := read_durations(pd.Series([given]))):
            return float(length[0][0])
        return given.strip().removesuffix(info.unit or "").removeprefix(info.unit or "")

    def shown(self, point: Mapping[str, float | str]) -> Point:
        """A stored point with its levels and dates spelt out."""
        return {
            name: float(value)
            if isinstance(value, float) and name not in self.frame.timelines and not self.categories(name)
            else self.frame.label(name, value)
            for name, value in point.items()
        }

    def points_in(self, rows: Sequence[int], names: Sequence[str] = ()) -> list[Point]:
        """Rows of the data as stored points of the predictors, or of the named columns."""
        columns = {name: self.frame.column(name) for name in names or self.formula.inputs}
        return [{name: values[row] for name, values in columns.items()} for row in rows]

    def _nested_cells(self) -> Iterator[tuple[Term, pd.MultiIndex]]:
        for outer, inner in self.formula.nests:
            if not all(self.variables[each].keys for each in outer if each in self.variables):
                text = f"{term_name(outer)}/{term_name(inner)}"
                raise InputError(
                    f"In a formula, {text} nests one term in a category, and {term_name(outer)} is a number. "
                    f"Write I({text}) to divide, or factor({term_name(outer)}) to nest."
                )
            for term in (term for term in self.formula.terms if set(term) == {*outer, *inner}):
                groups = [self.variables[each] for each in term if self.variables[each].keys]
                columns = [each.values(self.frame) for each in groups]
                cells = pd.MultiIndex.from_arrays(
                    columns, names=[each.expression for each in groups]
                ).unique()
                if len(cells) < prod(len(each.keys) for each in groups):
                    yield term, cells

    def _without_aliases(self) -> list[Regressor]:
        """As R does, drop each nested column that earlier ones add up to."""
        products = (matrix := self.encode(self.frame)).T @ matrix
        sizes, kept = np.diag(products).copy(), []
        for at, regressor in enumerate(self.regressors):
            if is_new := products[at, at] > 1e-10 * sizes[at]:
                products -= np.outer(products[at], products[at] / products[at, at])
            kept += [regressor] * bool(is_new or regressor.term not in self.cells)
        for term in self.cells.keys() - {each.term for each in kept}:
            raise InputError(f"{term_name(term)} has one group within each of the others. Leave it out.")
        return kept

    def _regressors(self) -> list[Regressor]:
        regressors = [Regressor((), ())] if self.formula.intercept else []
        has_constant = self.formula.intercept
        for index, term in enumerate(self.formula.terms):
            choices: list[list[tuple[Variable, int | None]]] = []
            for variable in map(self.variables.__getitem__, term):
                # R drops the baseline level when an earlier term already covers the rest of this one.
                rest = set(term) - {variable.expression}
                covered = has_constant and (
                    not rest or any(rest <= set(t) for t in self.formula.terms[:index])
                )
                has_constant |= bool(variable.keys)
                levels = range(covered and bool(variable.keys), len(variable.levels))
                choices.append([(variable, level) for level in levels] or [(variable, None)])
            own = (parts[::-1] for parts in product(*choices[::-1]))
            size = len(regressors) + prod(map(len, choices))
            if term in self.cells and size < MAX_NESTED:
                cells = set(self.cells[term])
                own = (
                    p for p in own if tuple(v.keys[at] for v, at in p if v.keys and at is not None) in cells
                )
                size = len(regressors) + len(cells)
            if size > MAX_COEFFICIENTS or size * self.n > MAX_CELLS:
                limits = f"{MAX_COEFFICIENTS:,} coefficients and {MAX_CELLS:,} rows × coefficients"
                raise InputError(
                    f"The model has {size:,} or more coefficients; the limits are {limits}. Use fewer terms."
                )
            regressors += [Regressor(term, parts) for parts in own]
        return regressors

    def _refuse_too_few_rows(self, coefficients: int) -> None:
        # A table of counts has a variance of its own, so it may have a coefficient for every row.
        is_table = self.family == "poisson" or (self.family == "binomial" and self.weights is not None)
        if self.n + is_table <= coefficients:
            problem = (
                f"A model with {count(coefficients, 'coefficient')} needs at least {coefficients + 1} "
                "complete rows"
            )
            causes = [
                f"{each.name} is read as {len(each.keys)} categories, such as '{each.levels[0]}'."
                for each in sorted(self.variables.values(), key=lambda each: -len(each.keys))[:1]
                if len(each.keys) > 2
            ]
            if lacking := self.frame.usage.missing_by_column:
                causes.append(
                    f"Values are missing: {listing(f'{n:,} in {name}' for name, n in lacking.items())}."
                )
            fix = "Add data, or use fewer terms or categories."
            infos = (self.frame.usage.source.column(name) for name in self.formula.predictors)
            causes += (note for info in infos if info and info.kind == "category" for note in info.notes)
            have = f"there {'is' if self.n == 1 else 'are'} {self.n}"
            raise InputError(f"{problem}, and {have}. {' '.join([*causes, fix])}")
