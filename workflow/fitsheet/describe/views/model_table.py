"""`model_table`, as a template calls it."""

from typing import Any

from markupsafe import Markup

from fitsheet.describe.side_by_side.options import TabledModel, listed_models, read_options
from fitsheet.describe.side_by_side.table import side_by_side
from fitsheet.describe.views.base import revealed
from fitsheet.describe.views.model import ModelView
from fitsheet.describe.views.overview import OverviewView
from fitsheet.document.blanks import Tolerance
from fitsheet.document.values import flatten
from fitsheet.errors import InputError


def model_table(
    *models: Any,
    caption: str | None = None,
    id: str | None = None,
    blank: Any = False,
    tolerance: Tolerance = None,
    **options: Any,
) -> Markup:
    """Set some models side by side, each by its own method."""
    if any(isinstance(model, OverviewView) for model in flatten(models)):
        raise InputError(
            "A model with `by` is not one column of a table. Call its own table(), "
            "or define a model for each group with `where`."
        )
    views: list[ModelView] = listed_models(models, ModelView, 'model_table(models.a, models.b, terms=["x"])')
    tabled = [
        TabledModel(view._naming, view._results.diagnostics, view._diagnostics.leading) for view in views
    ]
    columns, checked = read_options(tabled, revealed(options), others=("caption", "id", "blank", "tolerance"))
    if blank and checked.stars:
        raise InputError("Stars would hint at the blanks, and lose their key. Remove `stars` or `blank`.")
    return views[0]._table(side_by_side(columns, checked), caption, id, blank, tolerance)
