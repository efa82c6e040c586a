"""The search for a better scale, as a template sees it."""

import shlex

from markupsafe import Markup

from fitsheet.describe.naming import Naming
from fitsheet.describe.tables.comparison import ComparisonTables
from fitsheet.describe.tables.model import ModelTables
from fitsheet.describe.views.base import Context, View, choose
from fitsheet.document.text import protect
from fitsheet.errors import InputError
from fitsheet.results.comparison import Search


class Alternatives(View):
    """The other scales that were tried for a model."""

    def __init__(self, search: Search, naming: Naming, command: list[str], context: Context) -> None:
        super().__init__("", context)
        self._found, self._naming = search.transformations, naming
        self.tried = self._found.comparison is not None
        self.recommended = protect(self._found.recommended or "")
        self.command = protect(shlex.join([*command[:3], self._found.recommended or "", *command[3:]]))

    def table(
        self, kind: str, caption: str | None = None, id: str | None = None, blank: bool = False
    ) -> Markup:
        naming, found = self._naming, self._found
        if not found.comparison:
            raise InputError("No other scale applies to this model. Test `alternatives.tried` first.")
        if kind != "predictions":
            table = choose(kind, "table", ComparisonTables(found.comparison, naming.y_unit, naming.fit.n))()
            return self._table(table, caption, id, blank)
        if not (found.diagnostics and found.predictions):
            return Markup("")
        scale = next(model.scale for model in found.comparison.models if model.name == found.recommended)
        fit = naming.fit.model_copy(
            update={"formula": found.recommended, "scale": scale, "predictions": found.predictions}
        )
        table = ModelTables(Naming(fit, naming.labels), found.diagnostics).predictions()
        table.caption = f"From {found.recommended}. {table.caption}"
        return self._table(table, caption, id, blank)
