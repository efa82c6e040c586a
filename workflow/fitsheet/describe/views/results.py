"""Everything that is saved about one model, as the views receive it."""

from collections.abc import Callable
from dataclasses import dataclass

from fitsheet.describe.naming import Naming
from fitsheet.describe.views.points import Rows
from fitsheet.errors import InputError, suggestion
from fitsheet.results.comparison import Search
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.plots import PlotData


@dataclass(frozen=True)
class ModelResults:
    """One model's results. The parts that are slow to read are functions, called only if they are needed."""

    naming: Naming
    diagnostics: Diagnostics
    plots: Callable[[], PlotData]
    # None unless the template was seen to use it.
    search: Search | None
    # The file that students are given.
    file: str | None
    # The command that reports on the same data, without its formula.
    command: list[str]
    # The name of the data set.
    data: str
    rows: Callable[[], Rows]
    # Whether the document has other models, and whether any of them is of another data set.
    has_other_models: bool = False
    has_other_data: bool = False

    def required_search(self) -> Search:
        """Return the search for a better model, or tell the author how to have it run."""
        if not self.search:
            raise InputError(
                'Write "next_steps", "transformation", "box_cox" or `alternatives` literally, '
                "so that the build knows to try other scales."
            )
        return self.search

    def require_simple(self, name: str) -> None:
        """Refuse what a template asked for by `name`, unless the model is a simple regression."""
        fit = self.naming.fit
        if not fit.simple:
            hint = suggestion(name, [coefficient.term for coefficient in fit.coefficients])
            raise InputError(
                f"'{name}' needs a simple regression, which {fit.formula} is not. "
                f"Use coefficient(term). {hint}"
            )
