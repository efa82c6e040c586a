"""One draw of a student's rows: a sample of the real ones, or a simulation from the source model.

Issued data must never change. So the random numbers come from SHA-256 and not from a library's generator,
and the source model is rounded to six figures, which hides any difference in linear algebra.
"""

import hashlib
import json
from collections.abc import Iterator
from itertools import count
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fitsheet.config.schema import Lesson, Variant
from fitsheet.data.evaluate import Rows
from fitsheet.data.table import Floats
from fitsheet.errors import InputError
from fitsheet.formula.expression import Name, names
from fitsheet.stats.descriptive.arrays import Codes
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.estimation.generalised import GlmFit
from fitsheet.stats.prediction.bounds import plausible_values
from fitsheet.stats.prediction.intervals import weights_at
from fitsheet.stats.simulation.quotas import Quota, balanced_quotas, least_quotas, pick_rows

MOST_REDRAWS = 200
# A fitted value is still within the response's limits if it passes them by no more than this share of sigma.
LIMIT_MARGIN = 0.01

Stream = Iterator[float]


class Recipe(NamedTuple):
    """How to draw one student's rows."""

    variant: Variant
    lesson: Lesson
    # Whether a response beyond its limits is drawn again by itself. Otherwise the whole attempt is given up.
    is_bounded: bool
    # Whether a group may have a single row, as it could up to 0.3.0.
    allows_lone_rows: bool = False
    # What each draw takes from the groups, before any other row. Without them it takes no heed of groups.
    quotas: tuple[Quota, ...] = ()

    @property
    def rows(self) -> int:
        """How many rows a draw has."""
        return sum(quota.least for quota in self.quotas) if self.variant.per_cell else self.variant.rows

    @property
    def size_setting(self) -> str:
        """The key of the config that sets how many."""
        return "per_cell" if self.variant.per_cell else "rows"

    def by_group(self, source: Fit) -> "Recipe":
        """The same recipe, but filling every cell alike or else giving each group its fewest rows first."""
        is_sample = self.variant.draw == "sample"
        if self.variant.per_cell:
            quotas = balanced_quotas(source.design, self.variant.per_cell, is_sample)
        else:
            quotas = least_quotas(source.design, self.variant.rows, is_sample)
        return self._replace(quotas=tuple(quotas))


def uniforms(*identity: str | int) -> Stream:
    """An endless stream in (0, 1): the first 48 bits of the hash of the identity and a counter."""
    start = json.dumps(identity).removesuffix("]").encode()
    for index in count():
        digest = hashlib.sha256(b"%s, %d]" % (start, index)).digest()
        yield (int.from_bytes(digest[:6]) + 0.5) / 2**48


def draw_rows(source: Fit, recipe: Recipe, decimals: dict[str, int], stream: Stream) -> pd.DataFrame:
    """The columns of the source model, indexed by the real row that each drawn row is based on.

    A simulated response that the data could not hold is missing.
    """
    if recipe.variant.draw != "sample":
        return _simulate(source, recipe, decimals, stream)
    if recipe.quotas:
        return _take_by_group(source, recipe, np.arange(source.n), stream).round(decimals)
    return _sample(source, recipe.rows, stream).round(decimals)


def _take_by_group(source: Fit, recipe: Recipe, pool: Codes, stream: Stream) -> pd.DataFrame:
    """Real rows that meet the quotas. They come from the pool, unless it has none of some group."""
    quotas = []
    for rows, least in recipe.quotas:
        in_pool = np.intersect1d(rows, pool)
        quotas.append(Quota(in_pool if len(in_pool) else rows, least))
    quotas.append(Quota(pool, recipe.rows))
    picked = pick_rows(quotas, stream, may_repeat=recipe.variant.draw != "sample")
    # The quotas of several categories can need too many rows. Then a group falls short, and the draw fails.
    return source.design.frame.data.take(picked[: recipe.rows])


def _sample(source: Fit, n: int, stream: Stream) -> pd.DataFrame:
    if n > source.n:
        raise InputError(
            f"Cannot sample {n} rows from {source.n}. Lower `rows`, or use `draw: simulate`.", setting="rows"
        )
    chosen: dict[int, None] = {}  # a set that keeps its order
    while len(chosen) < n:
        chosen[int(next(stream) * source.n)] = None
    return source.design.frame.data.take(list(chosen))


def _simulate(source: Fit, recipe: Recipe, decimals: dict[str, int], stream: Stream) -> pd.DataFrame:
    design = source.design
    lesson = recipe.lesson
    response = design.quantity
    if design.frame.survey:
        raise InputError("A model with `sampling_weights` cannot be simulated. Use `draw: sample`.")
    if design.absorbed:
        raise InputError("A model with absorbed effects cannot be simulated. Use `draw: sample`.")
    if not isinstance(response, Name):
        raise InputError(
            "Simulating needs a response that is one column, or its log or root. Use `draw: sample`."
        )
    predictors = _draw_predictors(source, recipe, stream).round(decimals)
    rows = Rows(predictors, design.frame.timelines, design.frame.training_rows)

    line = np.sum(design.encode(rows) * _six_figures(source.coefficients), axis=1)
    centre = line if lesson.effect == 1 else line.mean() + lesson.effect * (line - line.mean())
    centre = centre + design.offset_at(rows)
    if isinstance(source, GlmFit):
        unsuited = sorted(set(lesson.changes) - {"effect"})
        if unsuited:
            raise InputError(f"`{unsuited[0]}` alters the errors of a linear model. Remove it.")
        return rows.data.assign(**{response.text: _draw_outcomes(source, centre, stream)})

    errors = _normals(stream, len(centre))
    spread = _six_figures(np.array([source.sigma])) / np.sqrt(weights_at(design, rows))
    if lesson.changes:
        centre, spread = _apply_lesson(lesson, line, centre, spread, stream)
    low, high = _limits(source, recipe.is_bounded)
    for _ in range(MOST_REDRAWS if recipe.is_bounded else 1):
        drawn = source.to_data_units(centre + spread * errors).round(decimals.get(response.text, 0))
        is_impossible = ~(np.isfinite(drawn) & (low <= drawn) & (drawn <= high))
        if not is_impossible.any():
            break
        errors[is_impossible] = _normals(stream, is_impossible.sum())
    return rows.data.assign(**{response.text: np.where(is_impossible, np.nan, drawn)})


def _draw_predictors(source: Fit, recipe: Recipe, stream: Stream) -> pd.DataFrame:
    """Several predictors are resampled together, to keep their relation. A lone number is spread evenly."""
    design = source.design
    frame = design.frame
    pool = _rows_within_limits(source) if recipe.is_bounded else np.arange(design.n)
    if recipe.quotas:
        return _take_by_group(source, recipe, pool, stream)
    shares = np.fromiter(stream, float, recipe.rows)
    data = frame.data.take(pool[(shares * len(pool)).astype(int)])
    match design.formula.predictors:
        case [name] if not design.categories(name) and frame.kind(name) != "category":
            real = frame.coded(name)[pool]
            drawn = real.min() + shares * np.ptp(real)
            data[name] = drawn
            # Other models' columns come from the real row whose predictor is next above.
            order = np.argsort(real, kind="stable")
            next_above = order[np.searchsorted(real[order], drawn).clip(max=len(pool) - 1)]
            data.index = frame.data.index[pool[next_above]]
    return data


def _rows_within_limits(source: Fit) -> Codes:
    """Where the fitted line itself has not passed a limit of the response. A link never lets it."""
    everywhere = np.arange(source.n)
    if not source.family.is_linear:
        return everywhere
    bounds = plausible_values(source)
    fitted = source.to_data_units(source.fitted + np.array([[-LIMIT_MARGIN], [LIMIT_MARGIN]]) * source.sigma)
    is_within = (np.clip(fitted, bounds.lower, bounds.upper) == fitted).any(axis=0)
    return np.flatnonzero(is_within) if is_within.sum() >= 2 else everywhere


def _limits(source: Fit, is_bounded: bool) -> tuple[float, float]:
    """Even in an unbounded draw, a quantity that is never negative in the real data must not be."""
    if is_bounded:
        bounds = plausible_values(source)
        return bounds.nearest(-np.inf), bounds.nearest(np.inf)
    return (0 if source.design.original_y.min() >= 0 else -np.inf), np.inf


def _apply_lesson(
    lesson: Lesson, line: Floats, centre: Floats, spread: Floats, stream: Stream
) -> tuple[Floats, Floats]:
    """The centre and the spread of each row, with the lesson's noise, curve, fan and outlier."""
    # Patterns follow the fitted values, from −1 at the lowest to 1 at the highest.
    position = 2 * (line - line.min()) / (np.ptp(line) or 1) - 1
    if lesson.effect < 0:
        position = -position
    spread = spread * lesson.noise
    is_outlier = np.arange(len(line)) == int(next(stream) * len(line))
    shifts = lesson.curve * (position**2 - 1 / 3) + np.where(is_outlier, lesson.outlier, 0)
    return centre + spread * shifts, _six_figures(spread * lesson.fan ** (position / 2))


def _draw_outcomes(source: GlmFit, linear: Floats, stream: Stream) -> Any:
    design = source.design
    if design.weights is not None or not source.has_counts:
        raise InputError("Simulating needs one outcome or one count in each row. Use `draw: sample`.")
    shares = np.fromiter(stream, float, len(linear))
    mean = _six_figures(source.distribution.mean(linear))
    [variance_factor] = _six_figures(np.array([source.variance_factor]))
    outcomes = source.distribution.quantiles(shares, mean, variance_factor)
    if not source.is_binary:
        return outcomes
    # Copying a real row's response keeps its type and its labels.
    examples = np.where(outcomes, design.y.argmax(), design.y.argmin())
    return design.frame.data[names(design.formula.response)[0]].array[examples]


def _normals(stream: Stream, n: int) -> Floats:
    return np.fromiter(map(NormalDist().inv_cdf, stream), float, n)


def _six_figures(values: Floats) -> Floats:
    return np.array([float(f"{value:.5e}") for value in values])
