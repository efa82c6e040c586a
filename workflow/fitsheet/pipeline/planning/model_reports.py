"""The jobs of the report that every model gets."""

from dataclasses import replace

from fitsheet.config.schema import Model
from fitsheet.document.outline import REPORTED, Outline
from fitsheet.formula.terms import parse_formula
from fitsheet.pipeline.graph import Output
from fitsheet.pipeline.planning.documents import Composition, Documents
from fitsheet.pipeline.planning.group_reports import add_group_reports

TEMPLATE = "report.md.j2"
OVERVIEW = "overview.md.j2"


def add_model_reports(documents: Documents) -> None:
    """Add each model's report and results.json, under private/analyses/."""
    names = list(documents.config.models)
    if not names:
        return
    # Every report has the same outline, apart from its model.
    outline = documents.library.outline(TEMPLATE, documents.project.place("models", names[0]), is_report=True)
    for name in names:
        if documents.config.models[name].by:
            _add_overview(documents, name)
            report = _composition(documents, name, TEMPLATE, outline, has_results=False)
            add_group_reports(documents, name, report, _links(documents.config.models[name]))
        else:
            _add_report(documents, name, outline)


def _add_report(documents: Documents, name: str, outline: Outline) -> None:
    results = documents.graph.job("results_json", model=name)
    documents.graph.outputs[f"{_folder(name)}/results.json"] = Output(results, "results", owners=(name,))
    _publish(
        documents,
        name,
        _composition(documents, name, TEMPLATE, outline),
        _links(documents.config.models[name]),
    )


def _add_overview(documents: Documents, name: str) -> None:
    overview = documents.subjects.groups[name].overview
    documents.graph.outputs[f"{_folder(name)}/groups.json"] = Output(overview, "overview", owners=(name,))
    outline = documents.library.outline(OVERVIEW, overview.place, is_report=True)
    _publish(
        documents, name, _composition(documents, name, OVERVIEW, outline), {"groups.json": "groups.json"}
    )


def _folder(name: str) -> str:
    return f"private/analyses/{name}"


def _composition(
    documents: Documents, name: str, template: str, outline: Outline, has_results: bool = True
) -> Composition:
    model = documents.config.models[name]
    subject = f"models.{name}"
    outline = _outline_for(subject, model, outline)
    composition = documents.composition(
        name, template, model.title, outline, [] if has_results else [subject]
    )
    description = documents.subjects.description(subject, every_column=False)
    return composition.with_settings(
        model=subject, has_key=True, subjects=composition.settings.subjects | {subject: description}
    )


def _publish(documents: Documents, name: str, composition: Composition, links: dict[str, str]) -> None:
    compose = documents.add_compose(f"{name}.report", composition, documents.project.place("models", name))
    documents.pages.add_published(compose, [f"{_folder(name)}/report"], name, links)


def _links(model: Model) -> dict[str, str]:
    """From a report's web page to the files beside it."""
    linked = ["results.json"]
    if model.predict_file:
        linked.append("predictions.csv")
    if model.residuals:
        linked.append("residuals.csv")
    return {file: file for file in linked}


def _outline_for(subject: str, model: Model, outline: Outline) -> Outline:
    """The report's outline with one model in place of the placeholder."""
    figures = {subject if name == REPORTED else name: kinds for name, kinds in outline.subjects.items()}
    figures[subject] = figures[subject] - _unlikely_figures(model)
    return replace(outline, subjects=figures, tries_scales=True)


def _unlikely_figures(model: Model) -> set[str]:
    """A project's own report may show these only sometimes, so they are left to be drawn if it asks."""
    unlikely = {"influence", "means", "pairs"}
    if len(parse_formula(model.formula).predictors) > 1:
        return unlikely | {"original"}
    return unlikely | {"bands", "coefficients"}
