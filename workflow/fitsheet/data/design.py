"""The design matrix, coded and named as R does it. The encoding is kept for predictions."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import product

import numpy as np

from fitsheet.data.evaluate import Frame, evaluate, numbers, value_of
from fitsheet.data.frame import ModelFrame, label_of
from fitsheet.data.table import Column, Floats
from fitsheet.errors import InputError, listing
from fitsheet.formatting import count
from fitsheet.formula.expression import Expression, Name, names, show
from fitsheet.formula.terms import LOGS, Scale, Term, category_of, unscale
from fitsheet.results.base import Point
from fitsheet.results.source import ColumnInfo

MAX_LEVELS = 500
MAX_COEFFICIENTS = 1_000
MAX_CELLS = 300_000_000
# Fourth powers of residuals must stay inside the range of a float.
SIZES = (1e-60, 1e60)


@dataclass(frozen=True)
class Variable:
    expression: Expression
    # For a category: the stored value and the name of each level, baseline first.
    keys: tuple[float, ...] = ()
    levels: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return show(self.expression)

    def values(self, frame: Frame) -> Floats:
        return evaluate((category_of(self.expression) or (self.expression,))[0], frame).values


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
        self.n = len(frame.lines)
        self.scale: Scale
        self.scale, quantity = unscale(self.formula.response)
        if any(frame.columns[name].info.kind == "date" for name in names(quantity)):
            raise InputError(
                f"The response {show(quantity)} is a date. Use a number, such as a count of days."
            )
        self.y = self._finite(self.formula.response)
        self.original_y = numbers(quantity, frame.columns)
        if self.scale == "reciprocal" and self.original_y.min() < 0 < self.original_y.max():
            raise InputError(
                f"{show(quantity)} has both signs, so its reciprocal jumps at zero. Use another scale."
            )
        self.weights = self._weights()
        self._refuse_too_few_rows(2 if self.formula.intercept and self.formula.terms else 1)
        self.variables = {expression: self._variable(expression) for expression in self.formula.variables}
        self.regressors = self._regressors()
        self._refuse_too_few_rows(len(self.regressors))
        self.matrix = self.encode(frame.columns, self.n)

    def encode(self, frame: Frame, n: int) -> Floats:
        values = {variable: variable.values(frame) for variable in self.variables.values()}
        matrix = np.ones((n, len(self.regressors)), order="F")
        for column, regressor in zip(matrix.T, self.regressors, strict=True):
            for variable, level in regressor.parts:
                column *= values[variable] if level is None else values[variable] == variable.keys[level]
        return matrix

    def categories(self, predictor: str) -> Variable | None:
        """The category that a predictor is, if the model never uses it as a number."""
        uses = [variable for variable in self.variables.values() if predictor in names(variable.expression)]
        whole = (
            v.keys and (category_of(v.expression) or (v.expression,))[0] == Name(predictor) for v in uses
        )
        return uses[0] if uses and all(whole) else None

    def frame_at(self, points: Mapping[str, Floats]) -> Frame:
        return {name: Column(self.frame.columns[name].info, values) for name, values in points.items()}

    def stored(self, name: str, given: str | float) -> float:
        """A value in the data's own terms, as the frame stores it."""
        if variable := self.categories(name):
            info = self.frame.columns[name].info
            label = given if info.kind == "category" else label_of(value_of(given, info, name), info)
            known = ColumnInfo(name=name, kind="category", levels=list(variable.levels))
            return variable.keys[int(value_of(label, known, name))]
        return value_of(given, self.frame.columns[name].info, name) - self.frame.origins.get(name, 0)

    def shown(self, point: Mapping[str, float]) -> Point:
        """A stored point with its levels and dates spelt out."""
        columns, origins = self.frame.columns, self.frame.origins
        return {
            name: float(value)
            if columns[name].info.kind == "number" and not self.categories(name)
            else label_of(value, columns[name].info, origins.get(name, 0))
            for name, value in point.items()
        }

    def _finite(self, expression: Expression) -> Floats:
        values = numbers(expression, self.frame.columns)
        if len(bad := np.flatnonzero(~np.isfinite(values))):
            scale, quantity = unscale(expression)
            needs = {"sqrt": ">= 0", "reciprocal": "!= 0", **dict.fromkeys(LOGS, "> 0")}.get(scale)
            given = numbers(quantity, self.frame.columns)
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
        weights = np.broadcast_to(self._finite(self.frame.weights), self.n)
        if weights.min() <= 0:
            name, row = show(self.frame.weights), int(np.argmax(weights <= 0))
            fix = f"Correct it, or leave it out with the condition {name} > 0."
            raise InputError(
                f"The weight {name} is {weights[row]:g}, but must be positive. {fix}", self.frame.place(row)
            )
        return weights

    def _variable(self, expression: Expression) -> Variable:
        inner, baseline = category_of(expression) or (expression, None)
        column = evaluate(inner, self.frame.columns)
        values = column.values if column.info.kind == "category" else self._finite(inner)
        origin = self.frame.origins.get(show(inner, str), 0)
        if values.min() == values.max():
            only = label_of(values[0], column.info, origin)
            raise InputError(
                f"{show(expression)} is {only} in every row used, so it explains nothing. Leave it out."
            )
        if inner is expression and column.info.kind != "category":
            return Variable(expression)
        keys = np.unique(values).tolist()
        if len(keys) > MAX_LEVELS:
            problem = f"{show(expression)} has {len(keys):,} categories; the limit is {MAX_LEVELS}."
            raise InputError(f"{problem} If it is an identifier, leave it out; otherwise merge some.")
        levels = [label_of(key, column.info, origin) for key in keys]
        if baseline:
            known = ColumnInfo(name="", kind="category", levels=levels)
            first = int(value_of(baseline.value, known, show(inner)))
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
            have = f"there {'is' if self.n == 1 else 'are'} {self.n}"
            raise InputError(f"{problem}, and {have}. Add data, or use fewer terms or categories.")
