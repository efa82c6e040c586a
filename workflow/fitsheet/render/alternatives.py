"""The search for a better scale, as a template sees it."""

import shlex

from markupsafe import Markup

from fitsheet.describe.naming import Naming
from fitsheet.errors import InputError
from fitsheet.render.comparison_tables import ComparisonTables
from fitsheet.render.model_tables import ModelTables
from fitsheet.render.studio import Studio, choose
from fitsheet.render.text import protect
from fitsheet.results.comparison import Search


class Alternatives:
    """The other scales that were tried for a model."""

    def __init__(self, search: Search, naming: Naming, command: list[str], studio: Studio) -> None:
        self._found, self._naming, self._studio = search.transformations, naming, studio
        self.tried = self._found.comparison is not None
        self.recommended = protect(self._found.recommended or "")
        self.command = protect(shlex.join([*command[:3], self._found.recommended or "", *command[3:]]))

    def table(self, kind: str, caption: str | None = None, id: str | None = None) -> Markup:
        naming, found = self._naming, self._found
        if not found.comparison:
            raise InputError("No other scale applies to this model. Test `alternatives.tried` first.")
        if kind != "predictions":
            table = choose(kind, "table", ComparisonTables(found.comparison, naming.y_unit, naming.fit.n))()
            return self._studio.table(table, caption, id, blank=False)
        if not (found.diagnostics and found.predictions):
            return Markup("")
        scale = next(model.scale for model in found.comparison.models if model.name == found.recommended)
        fit = naming.fit.model_copy(
            update={"formula": found.recommended, "scale": scale, "predictions": found.predictions}
        )
        table = ModelTables(Naming(fit, naming.columns, naming.case), found.diagnostics).predictions()
        table.caption = f"From {found.recommended}. {table.caption}"
        return self._studio.table(table, caption, id, blank=False)
