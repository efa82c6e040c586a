"""The effect of each predictor, as differences between predictions. This serves every shape of model."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fitsheet.data.table import Floats
from fitsheet.results.base import Point
from fitsheet.results.fit import Effect, Estimate, PredictorChange
from fitsheet.stats.descriptive.arrays import finite_or_none
from fitsheet.stats.estimation.generalised import GlmFit
from fitsheet.stats.inference.back_transform import as_ratio, as_relative_change, is_attainable
from fitsheet.stats.inference.changes import changes_in, cut_of
from fitsheet.stats.inference.contrasts import estimate_contrasts
from fitsheet.stats.inference.derived import columns_behind
from fitsheet.stats.inference.marginal import Average, Change, RowSample, agreeing_with, difference_of
from fitsheet.stats.inference.model import FittedModel
from fitsheet.stats.inference.points import encode_points, groups_of, is_remote, typical_point

# The step of a numerical derivative, as a share of the value.
RELATIVE_STEP = 1e-6


class EffectEstimator:
    """Estimates changes with the other predictors at typical values."""

    def __init__(self, model: FittedModel, levels: Sequence[float]) -> None:
        self.model = model
        self.fit = model.fit
        self.levels = levels
        design = self.design = model.fit.design
        self.typical = typical_point(design)
        self.offset = design.offset_at(design.rows_at([self.typical])) if design.formula.offsets else 0
        self.changes = [
            change
            for name in design.formula.predictors
            for change in changes_in(self.design, name, self.typical)
        ]

    @cached_property
    def sample(self) -> RowSample:
        """The rows that averages are over."""
        return RowSample(self.fit, len(self.changes))

    def effects(self) -> list[Effect]:
        """Each predictor's effects, in the order of the formula."""
        return [self.effect(change, rows) for change, rows in self.supported(self.changes)]

    def encode(self, points: Sequence[Point]) -> Floats:
        """The rows of the design matrix for some points, which are typical in whatever they leave out."""
        return encode_points(self.design, [self.typical | point for point in points])

    def supported(self, changes: list[Change]) -> list[tuple[Change, Floats]]:
        """Those changes that the data bear out, each with its rows of the design matrix before and after."""
        points = [
            change.context | {change.predictor: value}
            for change in changes
            for value in (change.start, change.end)
        ]
        encoded = self.encode(points).reshape(len(changes), 2, self.fit.p)
        return [pair for pair in zip(changes, encoded, strict=True) if self._is_supported(*pair)]

    def _is_supported(self, change: Change, rows: Floats) -> bool:
        if not np.isfinite(rows).all() or not is_attainable(self.fit, rows @ self.fit.coefficients).all():
            return False
        # Groups whose lines differ can be compared only where both have data.
        has_lines = any(not groups_of(self.design, name) for name in change.context)
        return not (change.kind == "level" and has_lines and is_remote(self.fit, rows).any())

    def effect(self, change: Change, rows: Floats, linear: Estimate | None = None) -> Effect:
        """One effect. `linear` is its estimate on the model's scale, if that has been adjusted."""
        fit = self.fit
        [contrast] = np.diff(rows, axis=0)
        linear = linear or estimate_contrasts(self.model, contrast[None], self.levels)[0]
        before, after = self._predictions(change, rows)
        absolute = None
        if not fit.family.is_linear or not (fit.design.scale == "identity" or fit.scale.log_of_base):
            absolute = difference_of(self.model, before, after, self.levels)
        if absolute and not self.is_separated(change.predictor):
            absolute = agreeing_with(linear, contrast, absolute, after.gradient - before.gradient, self.model)
        return Effect(
            **dict(linear),
            **dict(self.shown(change)),
            context=self.design.shown(change.context),
            before=finite_or_none(before.value),
            after=finite_or_none(after.value),
            relative=as_relative_change(fit, linear) if fit.family.is_linear else None,
            ratio=None if fit.family.is_linear else as_ratio(fit, linear),
            absolute=absolute,
        )

    def _predictions(self, change: Change, rows: Floats) -> list[Average]:
        """The response before and after: at typical values, or outside a linear model averaged over rows."""
        fit = self.fit
        if isinstance(fit, GlmFit):
            shares = self.sample.shares
            averages = []
            for encoded, linear in self.sample.before_and_after(change):
                means = fit.distribution.mean(linear)
                averages.append(Average(shares @ means, (shares * fit.distribution.slope(means)) @ encoded))
            return averages
        linear = rows @ fit.coefficients + self.offset
        step = RELATIVE_STEP * (np.abs(linear) + fit.sigma) + np.finfo(float).tiny
        with np.errstate(all="ignore"):
            slopes = (fit.to_data_units(linear + step) - fit.to_data_units(linear - step)) / (2 * step)
            return list(map(Average, fit.to_data_units(linear), slopes[:, None] * rows))

    def is_separated(self, name: str) -> bool:
        """Whether its ratio has no limit, and so no interval for the difference to agree with."""
        separation = self.fit.solution.separation
        return separation is not None and set(columns_behind(self.design, name)) <= set(separation.predictors)

    def shown(self, change: Change) -> PredictorChange:
        """A change with its values as the data spell them."""
        start, end = (self._shown_value(change, value) for value in (change.start, change.end))
        return PredictorChange(predictor=change.predictor, change=change.kind, start=start, end=end)

    def _shown_value(self, change: Change, value: float | str) -> float | str:
        name = change.predictor
        if change.kind == "step":  # Only its size is told, even for a date.
            return value
        if change.kind == "jump":
            value = float(f"{(float(change.start) + float(change.end)) / 2:.12g}")
        cut = cut_of(self.design, name)
        if cut:
            [band] = cut.values(self.design.frame.at({name: value}, 1))
            return f"in {band}"
        return self.design.shown({name: value})[name]
