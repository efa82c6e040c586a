"""A comparison as a template sees it."""

import math

from markupsafe import Markup

from fitsheet import formatting as fmt
from fitsheet.describe import advice
from fitsheet.describe.naming import Naming
from fitsheet.describe.tables.comparison import ComparisonTables
from fitsheet.describe.verdicts import worst_coverage
from fitsheet.describe.views.base import Context, View, choose
from fitsheet.document.text import protect
from fitsheet.document.values import Record
from fitsheet.errors import InputError
from fitsheet.results.comparison import Comparison


class ComparisonView(View):
    def __init__(self, subject: str, comparison: Comparison, naming: Naming, context: Context) -> None:
        super().__init__(subject, context)
        self._comparison, self._naming = comparison, naming
        self.n = comparison.n
        self.level = comparison.level
        self.better = comparison.better or ""
        self.models = [
            Record.of(model.model_dump() | {"formula": protect(model.formula)}) for model in comparison.models
        ]

    def table(
        self, kind: str = "fit", caption: str | None = None, id: str | None = None, blank: bool = False
    ) -> Markup:
        table = choose(kind, "table", ComparisonTables(self._comparison, self._naming.y_unit))()
        return self._table(table, caption, id, blank)

    def figure(self, kind: str = "coverage", caption: str | None = None, id: str | None = None) -> Markup:
        default = choose(
            kind,
            "figure",
            {"coverage": f"Coverage of each model’s {fmt.percent(self.level)} prediction interval."},
        )
        if not any(model.coverage for model in self._comparison.models):
            raise InputError("These models have no prediction intervals to draw. Remove this figure.")
        return self._figure(kind, self._caption(caption, default), id, lambda _: self._coverage())

    def say(self, topic: str = "better") -> str:
        return protect(choose(topic, "topic", {"better": self._better, "coverage": self._coverage})())

    def _better(self) -> str:
        first, *others = self._comparison.models
        most_accurate = min(self._comparison.models, key=lambda model: model.mae or math.inf)
        also = ""
        if most_accurate.name not in (first.name, self.better) and first.family == "gaussian":
            error = self._naming.amount(most_accurate.mae)
            also = f" The smallest average error, {error}, is that of {most_accurate.formula}."
        if better := next((model for model in others if model.name == self.better), None):
            return (
                f"The model {better.formula} is clearly better than {first.formula}. "
                f"{advice.contrast(better, first, self._naming)}{also}"
            )
        return f"No other model is clearly better than {first.formula}.{also}"

    def _coverage(self) -> str:
        return " ".join(
            f"The {fmt.percent(self.level)} prediction interval of {model.formula} covers "
            f"{fmt.percent(model.coverage.overall, 1)} "
            f"of rows overall, and at worst {worst_coverage(model.coverage)}."
            for model in self._comparison.models
            if model.coverage
        )
