"""The figures of one model."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from fitsheet import formatting as fmt
from fitsheet.describe.figures import intervals
from fitsheet.describe.figures.canvas import (
    BLUE,
    DASHES,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PALETTE,
    Canvas,
    Panel,
)
from fitsheet.describe.figures.labels import number_ticks
from fitsheet.describe.figures.marks import draw_cloud, draw_histogram, draw_qq, draw_zero
from fitsheet.describe.naming import COVARIANCES, Naming
from fitsheet.errors import InputError
from fitsheet.formula.expression import quoted
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.plots import Band, PlotData, Relation, Series, Shape
from fitsheet.timeline import Timeline

Overlay = Literal["none", "line", "smoother", "bands", "textbook"]


class ModelFigures:
    """Each public method is a kind of figure that templates can ask for."""

    def __init__(
        self, naming: Naming, diagnostics: Diagnostics, data: PlotData, is_narrow: bool = False
    ) -> None:
        self._size = "half" if is_narrow else "wide"
        self._naming, self._diagnostics, self._data = naming, diagnostics, data
        self._leading = diagnostics.leading

    def scatter(self) -> list[Panel]:
        return self._relations("line")

    def points(self) -> list[Panel]:
        """A number and a category fit into one panel, which then shows the data as they are."""
        grouped = [each for each in self._data.relations if each.grouped_by and not each.levels]
        return self._relations("none", grouped if len(self._naming.predictors) == 2 else [])

    def smoother(self) -> list[Panel]:
        return self._relations("smoother")

    def bands(self) -> list[Panel]:
        return self._relations("bands")

    def textbook(self) -> list[Panel]:
        return self._relations("textbook")

    def original(self) -> list[Panel]:
        if not self._data.original or self._naming.outcome:
            return self.bands()
        return [
            self._relation(self._data.original, self._size, "bands", self._naming.axis(self._naming.quantity))
        ]

    def residuals(self) -> list[Panel]:
        return [self._overview(), self._residuals()]

    def diagnostics(self) -> list[Panel]:
        return self.residuals() + ([] if self._naming.outcome else self.histogram() + self.qq())

    def residual_plot(self) -> list[Panel]:
        return [self._residuals(self._size)]

    def histogram(self) -> list[Panel]:
        canvas = Canvas("half", self._residual_axis(), "Density")
        draw_histogram(canvas, self._shape(), keyed=True)
        return [
            canvas.finish("Histogram of the residuals, with a density curve and a normal curve.", "normality")
        ]

    def qq(self) -> list[Panel]:
        canvas = Canvas("half", "Normal quantile", self._residual_axis())
        draw_qq(canvas, self._shape())
        return [
            canvas.finish("Normal Q-Q plot of the residuals, with a line through the quartiles.", "normality")
        ]

    def _shape(self) -> Shape:
        if self._naming.outcome:
            raise InputError('Only a linear model has normal residuals to check. Use figure("residuals").')
        if not self._data.shape:
            raise InputError("The fit is exact, so there are no residuals to plot. Remove this figure.")
        return self._data.shape

    def influence(self) -> list[Panel]:
        if not (cloud := self._data.influence):
            raise InputError("Influence is undefined for this model. Remove this figure.")
        canvas = Canvas("half", "Leverage", "Studentised residual")
        draw_cloud(canvas, cloud)
        draw_zero(canvas)
        named = sorted(
            (row.studentised_residual, row.leverage, row.line)
            for row in self._diagnostics.unusual_rows[:2]
            if row.studentised_residual is not None
        )
        # The lower point's label hangs and the higher one's stands, so that they cannot meet.
        for (residual, leverage, line), side in zip(named, ("top", "bottom"), strict=False):
            is_right = leverage > sum(cloud.extent[:2]) / 2
            canvas.axes.annotate(
                f"line {line}",
                (leverage, residual),
                (-3 if is_right else 3, 0),
                textcoords="offset points",
                size=7.5,
                ha="right" if is_right else "left",
                va=side if len(named) > 1 else "center",
            )
            canvas.axes.set_ymargin(0.12)
        panels = [canvas.finish("Studentised residuals against leverage.", "influence")]
        if self._data.in_order:
            order = f"Position in order of {self._naming.label(self._naming.fit.order or '')}"
            canvas = Canvas("half", order, self._residual_axis())
            draw_cloud(canvas, self._data.in_order)
            draw_zero(canvas)
            panels.append(canvas.finish("Residuals in the declared order.", "independence"))
        return panels

    def coefficients(self) -> list[Panel]:
        return intervals.effects(self._naming, self._leading)

    def means(self) -> list[Panel]:
        return intervals.means(self._naming, self._leading)

    def pairs(self) -> list[Panel]:
        return intervals.pairs(self._naming, self._leading)

    def _relations(self, overlay: Overlay, chosen: Sequence[Relation] = ()) -> list[Panel]:
        relations, naming = chosen or self._data.relations, self._naming
        if not relations:
            raise InputError("This model has no predictor to plot against. Remove this figure.")
        size, y_label = self._size if len(relations) == 1 else "half", naming.axis(naming.response)
        y_label = fmt.sentence_case(naming.outcome.removeprefix("the ")) or y_label
        return [self._relation(relation, size, overlay, y_label) for relation in relations]

    def _overview(self) -> Panel:
        naming = self._naming
        if naming.outcome:
            return self._calibration()
        if len(naming.fit.predictors) == len(self._data.relations) == 1:
            return self._relation(self._data.relations[0], "half", "line", naming.axis(naming.response))
        canvas = Canvas("half", "Fitted value", naming.axis(naming.response))
        draw_cloud(canvas, self._data.observed)
        canvas.line(self._data.observed.extent[:2], self._data.observed.extent[:2], color=ORANGE)
        return canvas.finish(
            f"Observed {naming.describe(naming.response)} against its fitted values.", "linearity"
        )

    def _calibration(self) -> Panel:
        canvas = Canvas("half", "Fitted average", "Observed average")
        fitted, observed, se = np.transpose(
            [(t.expected, t.observed, t.se) for t in self._diagnostics.calibration]
        )
        ends = [min(fitted.min(), observed.min()), max(fitted.max(), observed.max())]
        canvas.line(ends, ends, color=ORANGE)
        reach = np.clip(
            [observed - 2 * se, observed + 2 * se, np.nan * se], 0, self._naming.fit.possible.upper
        )
        canvas.line(np.repeat(fitted, 3), reach.T.ravel(), color=BLUE, lw=0.8)
        canvas.dots(fitted, observed)
        description = "Observed against fitted averages in groups of rows, each with two standard errors."
        return canvas.finish(description, "calibration")

    def _residual_axis(self) -> str:
        naming = self._naming
        if naming.outcome:
            return "Binned residual (z)" if naming.fit.binary else "Pearson residual"
        if naming.fit.weights:
            return "Weighted residual"
        return (
            f"Residual ({naming.y_unit})" if naming.y_unit and naming.fit.scale == "identity" else "Residual"
        )

    def _residuals(self, size: str = "half") -> Panel:
        against = self._data.residuals_against
        canvas = Canvas(
            size, self._naming.axis(against) if against else "Fitted value", self._residual_axis()
        )
        draw_cloud(canvas, self._data.residuals)
        draw_zero(canvas)
        if smoother := self._data.residual_smoother:
            canvas.line(smoother.x, smoother.centre, color=ORANGE)
        if against:
            canvas.timeline = self._timeline(self._naming.fit.predictors[0].name, against)
        topic = "linearity dispersion" if self._naming.outcome else "linearity variance"
        subject = self._naming.describe(against) if against else "the fitted values"
        return canvas.finish(f"Residuals against {subject}, with a line at zero.", topic)

    def _relation(self, relation: Relation, size: str, overlay: Overlay, y_label: str) -> Panel:
        naming = self._naming
        canvas = Canvas(size, naming.axis(relation.variable), y_label)
        level, keyed = (
            fmt.percent(naming.fit.band_level),
            size == "wide" or (size == self._size and len(self._data.relations) == 1),
        )
        for index, series in enumerate(relation.series):
            grouped = relation.grouped_by is not None
            colour = PALETTE[index] if grouped else ORANGE
            covariance = "classical" if overlay == "textbook" else self._leading
            mean, has_bands = (
                series.mean[covariance],
                overlay in ("bands", "textbook") and not naming.fit.exact,
            )
            draw_cloud(canvas, series.cloud, colour if grouped else BLUE, see_through=grouped)
            key = series.level or ""
            if overlay == "none":
                canvas.line([], [], key, color=colour, ls="none", marker="o", ms=4)
                continue
            if relation.levels:
                bars = np.add.outer(mean.x, [-0.3, 0.3, np.nan]).ravel()
                canvas.line(
                    bars,
                    np.repeat(np.array(mean.centre, dtype=float), 3),
                    key,
                    color=colour,
                    ls=DASHES[index],
                )
                if has_bands:
                    shift = 0.4 * ((index + 0.5) / len(relation.series) - 0.5)
                    whiskers = np.array([mean.lower, mean.upper, mean.upper], dtype=float).T.ravel()
                    canvas.line(np.add.outer(mean.x, [shift, shift, np.nan]).ravel(), whiskers, color=colour)
                continue
            if not key:
                key = "Fitted" if keyed and overlay != "line" else ""
            canvas.line(mean.x, mean.centre, key, color=colour, ls=DASHES[index])
            if has_bands:
                is_median = relation is self._data.original and naming.fit.scale != "identity"
                robust = COVARIANCES[covariance].brief.capitalize()
                name = f"{robust}{level} band for the {'median' if is_median else 'mean'}"
                canvas.ribbon(
                    mean.x,
                    mean.lower,
                    mean.upper,
                    colour,
                    0.15 if grouped else 0.35,
                    name if keyed and not grouped else "",
                )
                if keyed and not grouped and series.individual:
                    self._prediction_bands(canvas, series, series.adaptive if overlay == "bands" else None)
        if overlay == "smoother" and (smoother := relation.smoother):
            canvas.line(smoother.x, smoother.centre, "Smoother" if keyed else "", color=INK, ls=DASHES[1])
            canvas.ribbon(
                smoother.x, smoother.lower, smoother.upper, GREEN, 0.4, f"Its {level} band" if keyed else ""
            )
        if naming.fit.family != "binomial":
            self._keep_to_the_data(canvas, relation)
        if naming.fit.family == "binomial":
            bottom, top = canvas.axes.get_ylim()
            canvas.y_ticks = {
                at: f"{fmt.exact(100 * at, 4)}%" for at in number_ticks(max(bottom, 0), min(top, 1), 5)
            }
        canvas.x_levels = relation.levels
        canvas.timeline = self._timeline(relation.predictor, relation.variable)
        canvas.legend_title = naming.label(relation.grouped_by) if relation.grouped_by else ""
        extras = {"line": "the fit", "smoother": "the fit and a smoother"}.get(
            overlay, "the fit and its bands"
        )
        extras = "" if overlay == "none" else f", with {extras}"
        description = f"Scatter plot of {y_label} against {naming.axis(relation.variable)}{extras}."
        return canvas.finish(description, "linearity" if overlay == "smoother" else "finding")

    def _prediction_bands(self, canvas: Canvas, series: Series, adaptive: Band | None) -> None:
        level, textbook = fmt.percent(self._naming.fit.band_level), series.individual
        assert textbook
        item = "adaptive_interval" if adaptive else "prediction_interval"
        name = (
            "nominal " * (self._diagnostics.trust[item].status == "no") + "adaptive " * bool(adaptive) + level
        )
        bands = [(adaptive or textbook, fmt.sentence_case(f"{name} prediction band"), INK, 1)]
        if adaptive and not self._naming.fit.two_valued:
            bands.append((textbook, "Textbook band", GREY, 2))
        for band, key, colour, dashes in bands:
            canvas.line(band.x, band.lower, key, color=colour, lw=0.9, ls=DASHES[dashes])
            canvas.line(band.x, band.upper, color=colour, lw=0.9, ls=DASHES[dashes])

    @staticmethod
    def _keep_to_the_data(canvas: Canvas, relation: Relation) -> None:
        """A band that explodes at one end must not flatten the data."""
        low = min(s.cloud.extent[2] for s in relation.series)
        high = max(s.cloud.extent[3] for s in relation.series)
        bottom, top = canvas.axes.get_ylim()
        if high > low:
            canvas.axes.set_ylim(max(bottom, low - (high - low) / 2), min(top, high + (high - low) / 2))

    def _timeline(self, name: str, variable: str) -> Timeline | None:
        """A transformed date is just a number."""
        return self._naming.predictors[name].timeline if variable == quoted(name) else None
