"""The design matrix, coded and named as R does it. The encoding is kept for predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from fitsheet.data.durations import read_durations
from fitsheet.data.evaluate import Rows, level_named
from fitsheet.data.frame import ModelFrame
from fitsheet.data.table import Floats, label
from fitsheet.errors import InputError, listing
from fitsheet.formatting import count
from fitsheet.formula.expression import Expression, Name, names, show
from fitsheet.formula.terms import LOGS, Scale, Term, category_of, unscale
from fitsheet.results.base import Point
from fitsheet.results.thresholds import MOST_LEVELS

MAX_COEFFICIENTS = 1_000
MAX_CELLS = 300_000_000
# Fourth powers of residuals must stay inside the range of a float.
SIZES = (1e-60, 1e60)


@dataclass(frozen=True)
class Variable:
    expression: Expression
    # For a category: the stored value and the name of each level, baseline first.
    keys: tuple[float | str, ...] = ()
    levels: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return show(self.expression)

    def values(self, rows: Rows) -> Any:
        """Floats, or for a category its keys."""
        return rows.values((category_of(self.expression) or (self.expression,))[0])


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
        self.scale: Scale
        self.scale, quantity = unscale(self.formula.response)
        if any(name in frame.timelines for name in names(quantity)):
            raise InputError(
                f"The response {show(quantity)} is a date. Use a number, such as a count of days."
            )
        self.y = self._finite(self.formula.response)
        self.original_y = frame.numbers(quantity)
        if self.scale == "reciprocal" and self.original_y.min() < 0 < self.original_y.max():
            raise InputError(
                f"{show(quantity)} has both signs, so its reciprocal jumps at zero. Use another scale."
            )
        self.weights = self._weights()
        self.variables: dict[Expression, Variable] = {}
        self._refuse_too_few_rows(2 if self.formula.intercept and self.formula.terms else 1)
        self.variables = {expression: self._variable(expression) for expression in self.formula.variables}
        self.uses: dict[str, list[Variable]] = {name: [] for name in self.formula.predictors}
        for variable in self.variables.values():
            for name in names(variable.expression):
                self.uses[name].append(variable)
        self.regressors = self._regressors()
        self._refuse_too_few_rows(len(self.regressors))
        self.matrix = self.encode(frame)

    def encode(self, rows: Rows) -> Floats:
        values = {variable: variable.values(rows) for variable in self.variables.values()}
        matrix = np.ones((len(rows), len(self.regressors)), order="F")
        for column, regressor in zip(matrix.T, self.regressors, strict=True):
            for variable, level in regressor.parts:
                column *= values[variable] if level is None else values[variable] == variable.keys[level]
        return matrix

    def categories(self, predictor: str) -> Variable | None:
        """The category that a predictor is, if the model never uses it as a number."""
        uses = self.uses.get(predictor, [])
        whole = (
            v.keys and (category_of(v.expression) or (v.expression,))[0] == Name(predictor) for v in uses
        )
        return uses[0] if uses and all(whole) else None

    def rows_at(self, points: Sequence[Point]) -> Rows:
        """Stored points, as rows of the predictors."""
        columns = {name: [point[name] for point in points] for name in self.formula.predictors}
        return self.frame.at(columns, len(points))

    def stored(self, name: str, given: str | float) -> str | float:
        """A value in the data's own terms, as the frame holds it."""
        category = self.categories(name)
        if not category:
            return self.frame.read(self._without_unit(name, given), Name(name))
        if self.frame.kind(name) != "category":
            given = self.frame.label(name, self.frame.read(given, Name(name)))
        return category.keys[category.levels.index(level_named(label(given).strip(), category.levels, name))]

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
        columns = {name: self.frame.column(name) for name in names or self.formula.predictors}
        return [{name: values[row] for name, values in columns.items()} for row in rows]

    def _finite(self, expression: Expression) -> Floats:
        values = self.frame.numbers(expression)
        if len(bad := np.flatnonzero(~np.isfinite(values))):
            scale, quantity = unscale(expression)
            needs = {"sqrt": ">= 0", "reciprocal": "!= 0", **dict.fromkeys(LOGS, "> 0")}.get(scale)
            given = self.frame.numbers(quantity)
            rows = listing(f"line {self.frame.lines[row]} ({given[row]:g})" for row in bad[:10])
            fix = f"leave them out with the condition {show(quantity)} {needs}" if needs else "correct them"
            more = ", ..." if len(bad) > 10 else ""
            problem = f"{show(expression)} is undefined in {count(len(bad), 'row')}: {rows}{more}."
            raise InputError(f"{problem} Use another scale, or {fix}.", self.frame.usage.source.file)
        if (size := max(values.max(), -values.min())) and not SIZES[0] < size < SIZES[1]:
            limits = f"{SIZES[0]:g} to {SIZES[1]:g}"
            raise InputError(
                f"{show(expression)} has values of size {size:.1g}, outside {limits}. Change its unit."
            )
        return values

    def _weights(self) -> Floats | None:
        if self.frame.weights is None:
            return None
        weights = self._finite(self.frame.weights)
        if weights.min() <= 0:
            name, row = show(self.frame.weights), int(np.argmax(weights <= 0))
            fix = f"Correct it, or leave it out with the condition {name} > 0."
            raise InputError(
                f"The weight {name} is {weights[row]:g}, but must be positive. {fix}", self.frame.place(row)
            )
        return weights

    def _variable(self, expression: Expression) -> Variable:
        inner, baseline = category_of(expression) or (expression, None)
        values, name = self.frame.values(inner), show(inner, str)
        keys: list[Any]
        if isinstance(values, pd.Categorical):
            keys = values.categories[np.bincount(values.codes, minlength=len(values.categories)) > 0].tolist()
        elif inner is expression:
            keys = list({self._finite(inner).min(), values.max()})
        else:
            keys = np.unique(self._finite(inner)).tolist()
        if len(keys) == 1:
            only = self.frame.label(name, keys[0])
            cause = self.frame.usage.about_lost(name)
            fix = (
                f"{cause} Fill those cells in, or leave one of the columns out." if cause else "Leave it out."
            )
            raise InputError(f"{show(expression)} is {only} in every row used, so it explains nothing. {fix}")
        if inner is expression and not isinstance(values, pd.Categorical):
            return Variable(expression)
        if len(keys) > MOST_LEVELS:
            problem = f"{show(expression)} has {len(keys):,} categories; the limit is {MOST_LEVELS}."
            raise InputError(f"{problem} If it is an identifier, leave it out; otherwise merge some.")
        levels = [self.frame.label(name, key) for key in keys]
        if baseline:
            first = levels.index(level_named(label(baseline.value).strip(), levels, show(inner)))
            keys.insert(0, keys.pop(first))
            levels.insert(0, levels.pop(first))
        return Variable(expression, tuple(keys), tuple(levels))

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
                choices.append(
                    [(variable, level) for level in range(covered, len(variable.keys))] or [(variable, None)]
                )
            size = len(regressors) + reduce(lambda total, options: total * len(options), choices, 1)
            if size > MAX_COEFFICIENTS or size * self.n > MAX_CELLS:
                limits = f"{MAX_COEFFICIENTS:,} coefficients and {MAX_CELLS:,} rows × coefficients"
                raise InputError(
                    f"The model has {size:,} or more coefficients; the limits are {limits}. Use fewer terms."
                )
            regressors += [Regressor(term, parts[::-1]) for parts in product(*choices[::-1])]
        return regressors

    def _refuse_too_few_rows(self, coefficients: int) -> None:
        if self.n <= coefficients:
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
