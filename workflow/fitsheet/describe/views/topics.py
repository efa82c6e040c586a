"""The topics on which a template can have a model speak, with `say` or `sentences`."""

from collections.abc import Callable

from fitsheet.describe.text import alternatives, groups, page, patterns
from fitsheet.describe.text.allowances import allowances
from fitsheet.describe.text.data_used import data_used, missing_rows
from fitsheet.describe.text.effects import slope_meaning
from fitsheet.describe.text.equation import coding_notes, equation_notes
from fitsheet.describe.text.findings import findings
from fitsheet.describe.text.goodness import variation_explained
from fitsheet.describe.text.next_steps import next_steps, without_row
from fitsheet.describe.text.predictions import adaptive_method
from fitsheet.describe.text.trust import reliability, unused_column
from fitsheet.describe.views.base import choose
from fitsheet.describe.views.results import ModelResults
from fitsheet.errors import InputError


def sentences_on(topic: str, model: ModelResults) -> list[str]:
    """Return a model's sentences on one topic. There are none if it has nothing to say."""
    sentences = choose(topic, "topic", TOPICS)(model)
    # A sentence may end with a label that has a full stop of its own.
    return [text.removesuffix(".") if text.endswith("..") else text for text in sentences if text]


def _slope(model: ModelResults) -> list[str]:
    model.require_simple("slope")
    return [slope_meaning(model.naming, findings(model.naming, model.diagnostics)[0])]


def _scatter_plot(model: ModelResults) -> list[str]:
    _require_linear_scatter("scatter_plot", model)
    model.require_simple("scatter_plot")
    return patterns.scatter_plot(model.naming, model.diagnostics)


def _residual_plot(model: ModelResults) -> list[str]:
    _require_linear_scatter("residual_plot", model)
    return patterns.residual_plot(model.naming, model.diagnostics, model.plots())


def _qq_plot(model: ModelResults) -> list[str]:
    _require_linear_scatter("qq_plot", model)
    return patterns.qq_plot(model.naming, model.diagnostics)


def _require_linear_scatter(topic: str, model: ModelResults) -> None:
    if not model.naming.family.is_linear or model.naming.fit.exact:
        raise InputError(f"'{topic}' describes a linear model with some scatter. Use `verdicts` instead.")


TOPICS: dict[str, Callable[[ModelResults], list[str]]] = {
    "finding": lambda model: findings(model.naming, model.diagnostics),
    "explained": lambda model: [variation_explained(model.naming)],
    "slope": _slope,
    "reliability": lambda model: reliability(model.naming, model.diagnostics),
    "allowances": lambda model: allowances(model.naming, model.diagnostics),
    "missing": lambda model: missing_rows(model.naming),
    "unused_column": lambda model: [unused_column(model.naming, model.diagnostics)],
    "next_steps": lambda model: next_steps(model.naming, model.diagnostics, model.required_search()),
    "adaptive": lambda model: adaptive_method(model.diagnostics),
    "without_row": lambda model: [without_row(model.naming, model.diagnostics)],
    "transformation": lambda model: [alternatives.transformation(model.naming, model.required_search())],
    "box_cox": lambda model: [alternatives.box_cox(model.naming, model.required_search())],
    "groups": lambda model: groups.sentences(model.naming, model.diagnostics),
    "scatter_plot": _scatter_plot,
    "residual_plot": _residual_plot,
    "qq_plot": _qq_plot,
    "data": lambda model: data_used(model.naming.fit),
    "sample": lambda model: [page.sample(model.naming)],
    "method": lambda model: page.method(model.naming, model.diagnostics.leading),
    "coding": lambda model: coding_notes(model.naming),
    "equation": lambda model: equation_notes(model.naming),
}
