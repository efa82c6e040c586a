"""The jobs of the report that every model gets."""

from dataclasses import replace

from fitsheet.config.schema import Model
from fitsheet.document.outline import REPORTED, Outline
from fitsheet.formula.terms import parse_formula
from fitsheet.pipeline.graph import Output
from fitsheet.pipeline.planning.documents import Documents

TEMPLATE = "report.md.j2"


def add_model_reports(documents: Documents) -> None:
    """Add each model's report and results.json, under private/analyses/."""
    names = list(documents.config.models)
    if not names:
        return
    # Every report has the same outline, apart from its model.
    outline = documents.library.outline(TEMPLATE, documents.project.place("models", names[0]), is_report=True)
    for name in names:
        _add_report(documents, name, outline)


def _add_report(documents: Documents, name: str, outline: Outline) -> None:
    model = documents.config.models[name]
    subject = f"models.{name}"
    folder = f"private/analyses/{name}"

    composition = documents.composition(name, TEMPLATE, model.title, _outline_for(subject, model, outline))
    description = documents.subjects.description(subject, every_column=False)
    composition = composition.with_settings(
        model=subject, has_key=True, subjects=composition.settings.subjects | {subject: description}
    )

    results = documents.graph.job("results_json", model=name)
    documents.graph.outputs[f"{folder}/results.json"] = Output(results, "results", owners=(name,))
    linked = ["results.json"]
    if model.predict_file:
        linked.append("predictions.csv")
    if model.residuals:
        linked.append("residuals.csv")
    compose = documents.add_compose(f"{name}.report", composition, documents.project.place("models", name))
    documents.pages.add_published(compose, [f"{folder}/report"], name, {file: file for file in linked})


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
