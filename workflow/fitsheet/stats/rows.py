"""What a template asks of a fit beyond its saved results: any row, and a prediction at any point."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from fitsheet.config.schema import Analysis
from fitsheet.data.table import Floats
from fitsheet.delimited import find_name
from fitsheet.errors import InputError, suggestion
from fitsheet.hand.quantity import ROUNDING_NOISE
from fitsheet.results.base import Point
from fitsheet.results.fit import Prediction
from fitsheet.results.term_means import TermMeans
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.frames import row_measures
from fitsheet.stats.inference.model import FittedModel
from fitsheet.stats.inference.points import encode_points
from fitsheet.stats.inference.term_means import term_means
from fitsheet.stats.prediction.chosen_points import read_point
from fitsheet.stats.prediction.predict import predict
from fitsheet.stats.suggestions.related_rows import with_dependence


class FitRows:
    """A restored fit, which answers in plain Python values so that its callers need no NumPy."""

    def __init__(self, fit: Fit, analysis: Analysis) -> None:
        self.fit = fit
        self.design = fit.design
        self.analysis = analysis

    @cached_property
    def size(self) -> float:
        """The largest fitted value, against which the rounding of residuals is judged."""
        return float(abs(self.fit.means).max())

    @property
    def numbers(self) -> list[int]:
        """Each row's number among all those of the table, counted from 1, which is R's name for it."""
        return (self.design.frame.positions + 1).tolist()

    def predict(self, given: Mapping[str, str | float]) -> tuple[Prediction, list[float]]:
        """The prediction at a point in the data's own terms, and the point's row of the design matrix."""
        point = read_point(self.design, given)
        levels = [self.analysis.level, self.analysis.band_level or self.analysis.level]
        [prediction] = predict(self._model, [point], levels)
        return prediction, encode_points(self.design, [point])[0].tolist()

    def column(self, name: str) -> list[float] | list[str]:
        """A column's values in the fitted rows: numbers as they are, and levels and dates as text."""
        frame = self.design.frame
        columns = list(frame.data)
        matches = find_name(name, columns)
        if not matches:
            raise InputError(f"This model uses no column '{name}'. {suggestion(name, columns)}")
        name = columns[matches[0]]
        if frame.kind(name) == "number":
            return frame.coded(name).tolist()
        return [frame.label(name, value) for value in frame.column(name)]

    def measure(self, name: str) -> list[float]:
        """One measure, such as "residual" or "leverage", for every row."""
        return self._measures[name].tolist()

    def row(self, index: int) -> tuple[Point, dict[str, float], list[float]]:
        """One row's values, its measures, and its row of the design matrix."""
        design = self.design
        [point] = design.points_in([index], list(design.frame.data))
        measures = {name: float(values[index]) for name, values in self._measures.items()}
        return design.shown(point), measures, design.matrix[index].tolist()

    def term_means(self, term: str) -> TermMeans:
        """The means of the groups of a term that is made of categories."""
        return term_means(self.fit, term)

    @cached_property
    def _model(self) -> FittedModel:
        """Only a prediction needs to know how the rows are related."""
        return with_dependence(self.fit)

    @cached_property
    def _measures(self) -> dict[str, Floats]:
        design = self.design
        on_model_scale = {"x": design.matrix[:, -1], "y": design.y, "weighted": self.fit.residuals}
        measures = row_measures(self.fit) | on_model_scale
        # What is zero but for rounding is zero, and so is the influence of a row that lies on the fit.
        is_on_fit = abs(measures["residual"]) <= ROUNDING_NOISE * self.size
        for name in ("residual", "weighted", "studentised", "cooks_distance"):
            measures[name] = np.where(is_on_fit & np.isfinite(measures[name]), 0.0, measures[name])
        if self.fit.family.is_linear:
            fitted = measures["fitted"]
            measures["fitted"] = np.where(abs(fitted) <= ROUNDING_NOISE * self.size, 0.0, fitted)
        return measures
