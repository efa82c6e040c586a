"""The panel of the response against one predictor, with the fit drawn over the points."""

from typing import Literal

import numpy as np

from fitsheet import formatting as fmt
from fitsheet.describe.figures.canvas import Canvas, Panel
from fitsheet.describe.figures.marks import draw_cloud
from fitsheet.describe.figures.style import BLUE, DASHED, DASHES, DOTTED, GREEN, GREY, INK, ORANGE, PALETTE
from fitsheet.describe.figures.ticks import number_ticks
from fitsheet.describe.naming import COVARIANCES, Naming
from fitsheet.describe.text.inference import prediction_name
from fitsheet.formula.expression import quoted
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.plots import Band, Relation, Series
from fitsheet.timeline import Timeline

# What is drawn over the points. "bands" are those that the report leads with.
Overlay = Literal["none", "line", "smoother", "bands", "textbook"]

_OVERLAY_DESCRIPTIONS: dict[Overlay, str] = {
    "none": "",
    "line": ", with the fit",
    "smoother": ", with the fit and a smoother",
    "bands": ", with the fit and its bands",
    "textbook": ", with the fit and its bands",
}
# On an axis of categories, whose levels are 1 apart: half the length of the bar at a level's mean, and the
# width over which the whiskers of several groups are spread.
HALF_BAR = 0.3
WHISKER_SPREAD = 0.4


def timeline_of(variable: str, predictor: str, naming: Naming) -> Timeline | None:
    """Return the dates for a variable's axis. A transformed date is just a number, and has none."""
    return naming.predictors[predictor].timeline if variable == quoted(predictor) else None


class RelationPlot:
    """Draws one relation."""

    def __init__(
        self,
        relation: Relation,
        overlay: Overlay,
        naming: Naming,
        diagnostics: Diagnostics,
        is_alone: bool = False,
        centre: str = "mean",
    ) -> None:
        """Only a panel that `is_alone` has room for a full legend. `centre` is what its line estimates."""
        self._relation = relation
        self._overlay = overlay
        self._naming = naming
        self._diagnostics = diagnostics
        self._is_alone = is_alone
        self._centre = centre
        self._is_grouped = relation.grouped_by is not None
        self._has_bands = overlay in ("bands", "textbook") and not naming.fit.exact
        self._covariance = "classical" if overlay == "textbook" else diagnostics.leading
        self._level = fmt.percent(naming.fit.band_level)

    def draw(self, size: str, y_label: str) -> Panel:
        """Return the finished panel."""
        canvas = self.canvas(size, y_label)
        overlay = _OVERLAY_DESCRIPTIONS[self._overlay]
        description = f"Scatter plot of {y_label} against {canvas.x_label}{overlay}."
        return canvas.finish(description, "linearity" if self._overlay == "smoother" else "finding")

    def canvas(self, size: str, y_label: str, height: float = 0) -> Canvas:
        """Return the panel before it is laid out."""
        relation = self._relation
        naming = self._naming
        x_label = naming.axis(relation.variable)
        canvas = Canvas(size, x_label, y_label, height=height)
        for index, series in enumerate(relation.series):
            self._draw_series(canvas, series, index)
        if self._overlay == "smoother" and relation.smoother:
            self._draw_smoother(canvas, relation.smoother)

        if naming.family.is_probability:
            _tick_percentages(canvas)
        else:
            _keep_near_the_data(canvas, relation)
        canvas.x_levels = relation.levels
        canvas.timeline = timeline_of(relation.variable, relation.predictor, naming)
        if relation.grouped_by:
            canvas.legend_title = naming.label(relation.grouped_by)
        return canvas

    def _group(self, series: Series) -> str:
        if series.level is None:
            return ""
        return self._naming.value(self._relation.grouped_by or "", series.level)

    def _key(self, text: str) -> str:
        return text if self._is_alone else ""

    def _draw_series(self, canvas: Canvas, series: Series, index: int) -> None:
        """The points and the fit of one group, or of all the rows if there are no groups."""
        colour = PALETTE[index] if self._is_grouped else ORANGE
        draw_cloud(canvas, series.cloud, colour if self._is_grouped else BLUE, see_through=self._is_grouped)
        if self._overlay == "none":
            # An empty line gives the group's points an entry in the legend.
            canvas.line([], [], self._group(series), color=colour, ls="none", marker="o", ms=4)
        elif self._relation.levels:
            self._draw_level_means(canvas, series, index, colour)
        else:
            self._draw_curve(canvas, series, index, colour)

    def _draw_level_means(self, canvas: Canvas, series: Series, index: int, colour: str) -> None:
        """A bar at each level's mean, and any interval as a whisker. NaN breaks the line between levels."""
        mean = series.mean[self._covariance]
        x = np.add.outer(mean.x, [-HALF_BAR, HALF_BAR, np.nan]).ravel()
        y = np.repeat(np.array(mean.centre, dtype=float), 3)
        canvas.line(x, y, self._group(series), color=colour, ls=DASHES[index])
        if self._has_bands:
            shift = WHISKER_SPREAD * ((index + 0.5) / len(self._relation.series) - 0.5)
            x = np.add.outer(mean.x, [shift, shift, np.nan]).ravel()
            y = np.array([mean.lower, mean.upper, mean.upper], dtype=float).T.ravel()
            canvas.line(x, y, color=colour)

    def _draw_curve(self, canvas: Canvas, series: Series, index: int, colour: str) -> None:
        mean = series.mean[self._covariance]
        # A lone line needs no legend.
        key = "" if self._overlay == "line" else self._key("Fitted")
        canvas.line(mean.x, mean.centre, self._group(series) or key, color=colour, ls=DASHES[index])
        if not self._has_bands:
            return
        if self._is_grouped:
            canvas.ribbon(mean.x, mean.lower, mean.upper, colour, alpha=0.15)
            return
        kind = COVARIANCES[self._covariance].in_sentence.capitalize()
        key = self._key(f"{kind}{self._level} band for the {self._centre}")
        canvas.ribbon(mean.x, mean.lower, mean.upper, colour, alpha=0.35, key=key)
        if self._is_alone and series.individual:
            adaptive = series.adaptive if self._overlay == "bands" else None
            self._draw_prediction_bands(canvas, series.individual, adaptive)

    def _draw_prediction_bands(self, canvas: Canvas, textbook: Band, adaptive: Band | None) -> None:
        name = prediction_name(self._level, self._diagnostics, is_adaptive=bool(adaptive))
        _outline(canvas, adaptive or textbook, f"{fmt.sentence_case(name)} band", INK, DASHED)
        if adaptive and not self._naming.fit.two_valued:
            _outline(canvas, textbook, "Textbook band", GREY, DOTTED)

    def _draw_smoother(self, canvas: Canvas, smoother: Band) -> None:
        canvas.line(smoother.x, smoother.centre, self._key("Smoother"), color=INK, ls=DASHED)
        key = self._key(f"Its {self._level} band")
        canvas.ribbon(smoother.x, smoother.lower, smoother.upper, GREEN, alpha=0.4, key=key)


def _outline(canvas: Canvas, band: Band, key: str, colour: str, dashes: object) -> None:
    canvas.line(band.x, band.lower, key, color=colour, lw=0.9, ls=dashes)
    canvas.line(band.x, band.upper, color=colour, lw=0.9, ls=dashes)


def _tick_percentages(canvas: Canvas) -> None:
    bottom, top = canvas.axes.get_ylim()
    probabilities = number_ticks(max(bottom, 0), min(top, 1), 5)
    canvas.y_ticks = {at: f"{fmt.exact(100 * at, 4)}%" for at in probabilities}


def _keep_near_the_data(canvas: Canvas, relation: Relation) -> None:
    """A band that explodes at one end must not flatten the data, so the axis stops half their range away."""
    lowest = min(series.cloud.extent[2] for series in relation.series)
    highest = max(series.cloud.extent[3] for series in relation.series)
    bottom, top = canvas.axes.get_ylim()
    margin = (highest - lowest) / 2
    if margin > 0:
        canvas.axes.set_ylim(max(bottom, lowest - margin), min(top, highest + margin))
