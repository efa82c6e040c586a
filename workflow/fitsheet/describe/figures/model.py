"""The kinds of figure that a model has, and the panels that make up each."""

from fitsheet import formatting as fmt
from fitsheet.describe.figures import diagnostics as plots
from fitsheet.describe.figures import intervals
from fitsheet.describe.figures.canvas import Panel
from fitsheet.describe.figures.effect import leading_effect
from fitsheet.describe.figures.interaction import interaction_plot
from fitsheet.describe.figures.model_forest import ModelForest
from fitsheet.describe.figures.relations import Overlay, RelationPlot
from fitsheet.describe.naming import Naming
from fitsheet.errors import InputError
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.plots import PlotData, Relation


class ModelFigures:
    """Each public method is a kind of figure that templates can ask for."""

    def __init__(
        self, naming: Naming, diagnostics: Diagnostics, data: PlotData, is_narrow: bool = False
    ) -> None:
        self._naming = naming
        self._diagnostics = diagnostics
        self._data = data
        # The size of a panel that stands alone.
        self._size = "half" if is_narrow else "wide"

    def effect(self) -> list[Panel]:
        """The leading effect: groups with their intervals, or lines with their bands."""
        return [leading_effect(self._naming, self._diagnostics, self._data.effect)]

    def scatter(self) -> list[Panel]:
        """The response against each leading predictor, with the fit."""
        return self._relations("line", self._data.relations)

    def points(self) -> list[Panel]:
        """The points without the fit. A number and a category share one panel, of the data as they are."""
        relations = self._data.relations
        grouped = [relation for relation in relations if relation.grouped_by and not relation.levels]
        return self._relations(
            "none", grouped if grouped and len(self._naming.predictors) == 2 else relations
        )

    def smoother(self) -> list[Panel]:
        """The fit, with a smoother to compare it with."""
        return self._relations("smoother", self._data.relations)

    def bands(self) -> list[Panel]:
        """The fit, with the bands that the report leads with."""
        return self._relations("bands", self._data.relations)

    def textbook(self) -> list[Panel]:
        """The fit, with the classical bands."""
        return self._relations("textbook", self._data.relations)

    def original(self) -> list[Panel]:
        """The fit and its bands in the data's own units."""
        naming = self._naming
        if not self._data.original or not naming.family.is_linear:
            return self.bands()
        is_alone = self._size == "wide" or len(self._data.relations) == 1
        plot = RelationPlot(self._data.original, "bands", naming, self._diagnostics, is_alone, naming.centre)
        return [plot.draw(self._size, naming.axis(naming.quantity))]

    def residuals(self) -> list[Panel]:
        """The fit beside its residuals."""
        return [self._overview(), plots.residuals(self._naming, self._data, "half")]

    def diagnostics(self) -> list[Panel]:
        """The fit and its residuals, with their histogram and Q-Q plot if they should be normal."""
        if "normality" not in self._naming.family.checks:
            return self.residuals()
        return self.residuals() + self.histogram() + self.qq()

    def checks(self) -> list[Panel]:
        """The two panels that bear most on the checks, for a report's appendix."""
        if "normality" not in self._naming.family.checks:
            return self.residuals()
        return [plots.residuals(self._naming, self._data, "half"), *self.qq()]

    def residual_plot(self) -> list[Panel]:
        """The residuals alone."""
        return [plots.residuals(self._naming, self._data, self._size)]

    def histogram(self) -> list[Panel]:
        """The histogram of the residuals."""
        return [plots.histogram(self._naming, self._data)]

    def qq(self) -> list[Panel]:
        """The normal Q-Q plot of the residuals."""
        return [plots.qq(self._naming, self._data)]

    def influence(self) -> list[Panel]:
        """Studentised residuals against leverage, and the residuals in any declared order."""
        if not self._data.influence:
            raise InputError("Influence is undefined for this model. Remove this figure.")
        panels = [plots.influence(self._data.influence, self._diagnostics.unusual_rows)]
        if self._data.in_order:
            panels.append(plots.residuals_in_order(self._naming, self._data.in_order))
        return panels

    def coefficients(self) -> list[Panel]:
        """The effect of each predictor, with its interval."""
        return intervals.effects(self._naming, self._diagnostics.leading)

    def forest(self) -> list[Panel]:
        """The ratios or coefficients, with their numbers beside them."""
        return ModelForest(self._naming, self._diagnostics, self._diagnostics.leading).paint()

    def means(self) -> list[Panel]:
        """The adjusted mean of each group, with its interval."""
        return intervals.means(self._naming, self._diagnostics.leading)

    def pairs(self) -> list[Panel]:
        """The difference between each pair of groups, with Tukey's interval."""
        return intervals.pairs(self._naming, self._diagnostics.leading)

    def interaction(self) -> list[Panel]:
        """The observed mean in each cell of two categories."""
        if not self._data.cell_means:
            raise InputError(
                "An interaction plot needs two categories, one of up to 24 levels and the other of up to 6. "
                'Write factor() around a number, or use figure("scatter") for a line in each group.'
            )
        return [interaction_plot(self._naming, self._data.cell_means, self._size)]

    def _relations(self, overlay: Overlay, relations: list[Relation]) -> list[Panel]:
        if not relations:
            raise InputError("This model has no predictor to plot against. Remove this figure.")
        naming = self._naming
        size = self._size if len(relations) == 1 else "half"
        is_alone = size == "wide" or len(self._data.relations) == 1
        y_label = fmt.sentence_case(naming.outcome) or naming.axis(naming.response)
        return [
            RelationPlot(relation, overlay, naming, self._diagnostics, is_alone).draw(size, y_label)
            for relation in relations
        ]

    def _overview(self) -> Panel:
        """The one panel that best shows the whole fit."""
        naming = self._naming
        if "calibration" in naming.family.checks:
            return plots.calibration(naming, self._diagnostics.calibration)
        if len(naming.predictors) == len(self._data.relations) == 1:
            plot = RelationPlot(self._data.relations[0], "line", naming, self._diagnostics)
            return plot.draw("half", naming.axis(naming.response))
        return plots.observed_against_fitted(naming, self._data.observed)
