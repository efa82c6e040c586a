"""The search for a better scale or family, as a template sees it."""

from typing import Any

from markupsafe import Markup

from fitsheet.describe.naming import Naming
from fitsheet.describe.tables.comparison import ComparisonTables
from fitsheet.describe.tables.model import ModelTables
from fitsheet.describe.text.alternatives import naming_of_recommended, with_formula
from fitsheet.describe.text.summary import next_command
from fitsheet.describe.views.base import Context, View, call_kind
from fitsheet.describe.views.methods import Method, diagnostics_by, predictions_by
from fitsheet.document.blanks import Tolerance
from fitsheet.document.text import protect
from fitsheet.errors import InputError
from fitsheet.results.comparison import Search
from fitsheet.results.diagnostics import Diagnostics


class Alternatives(View):
    """The other models that were tried in place of one."""

    def __init__(
        self,
        search: Search,
        naming: Naming,
        diagnostics: Diagnostics,
        command: list[str],
        context: Context,
        method: Method,
    ) -> None:
        super().__init__("", context)
        self._method = method
        self._transformations = search.transformations
        self._naming = naming
        self._recommended_naming = naming_of_recommended(naming, search)
        recommended = search.transformations.recommended or ""
        self.tried = search.transformations.comparison is not None
        self.recommended = protect(recommended)
        self.command = protect(with_formula(command, recommended, search.transformations.family))
        # The command of the model that the advice names, which need not be the one that predicts best.
        self.advised_formula = protect(search.remedy.formula if search.remedy else "")
        self.advised_command = protect(next_command(naming, diagnostics, search, command))

    def table(
        self,
        kind: str,
        caption: str | None = None,
        id: str | None = None,
        blank: Any = False,
        tolerance: Tolerance = None,
    ) -> Markup:
        """Set a table that compares the models, or the recommended model's "predictions" if it has any."""
        transformations = self._transformations
        comparison = transformations.comparison
        if not comparison:
            raise InputError("No other scale applies to this model. Test `alternatives.tried` first.")
        if kind != "predictions":
            tables = ComparisonTables(comparison, self._naming.y_unit, sampled_from=self._naming.fit.n)
            return self._table(call_kind(kind, "table", tables), caption, id, blank, tolerance)
        if not (transformations.diagnostics and transformations.predictions):
            return Markup("")
        naming = predictions_by(self._method, self._recommended_naming)
        table = ModelTables(naming, diagnostics_by(self._method, transformations.diagnostics)).predictions()
        table.caption = f"From {comparison.better}. {table.caption}"
        return self._table(table, caption, id, blank, tolerance)
