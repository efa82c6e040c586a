"""The checks that involve more than one setting, and that the schema therefore cannot make."""

from collections.abc import Collection, Iterable

from fitsheet.config.project import Project
from fitsheet.config.schema import ARTIFACT_SUFFIXES, Document, Simulation, Variant
from fitsheet.errors import suggestion

# The most random numbers that a simulation may take from one error distribution.
MOST_DRAWS = 50_000_000_000
# fitsheet's own outputs have these names, so no document may.
RESERVED_NAMES = ("index", "public", "analyses", "manifest")
NO_PREDICTIONS_BY_GROUP = (
    "A file of new rows cannot be predicted with `by`. Choose one group with `where`, or put the column in "
    "the formula."
)


def check_consistency(project: Project) -> None:
    """Refuse a config that refers to what it does not define, or whose settings conflict."""
    config = project.config
    for name, model in config.models.items():
        _require_defined(project, model.data, "data set", config.datasets, "models", name, "data")
        if model.by and model.predict_file:
            raise project.error(NO_PREDICTIONS_BY_GROUP, "models", name, "predict_file")
    for name, members in config.comparisons.items():
        _check_comparison(project, name, members)
    for name, simulation in config.simulations.items():
        _check_simulation(project, name, simulation)
    for name, file in config.artifacts.items():
        if not file.lower().endswith(ARTIFACT_SUFFIXES):
            problem = f"An artifact's name must end in {', '.join(ARTIFACT_SUFFIXES)}."
            raise project.error(problem, "artifacts", name)
    for name, document in config.documents.items():
        if document.variant:
            _check_variant(project, name, document.variant)
        _check_document(project, name, document)

    _check_file_names(project, "datasets", config.datasets)
    _check_file_names(project, "models", config.models)
    answer_keys = [f"{name}-key" for name in config.documents]
    slides = [f"{name}-slides" for name, document in config.documents.items() if document.slides]
    reserved = [*RESERVED_NAMES, *answer_keys, *slides]
    _check_file_names(project, "documents", config.documents, reserved)


def _require_defined(
    project: Project, name: str | None, kind: str, known: Collection[str], *key: str | int
) -> None:
    if name is not None and name not in known:
        raise project.error(f"There is no {kind} named '{name}'. {suggestion(name, known)}", *key)


def _require_model(project: Project, name: str | None, *key: str | int) -> None:
    _require_defined(project, name, "model", project.config.models, *key)
    if name and project.config.models[name].by:
        raise project.error(f"This needs one fit, but '{name}' has `by`. Name a model without it.", *key)


def _check_comparison(project: Project, name: str, members: list[str]) -> None:
    for index, member in enumerate(members):
        _require_model(project, member, "comparisons", name, index)
    datasets = {project.config.models[member].data for member in members}
    if len(datasets) > 1:
        problem = f"The models in '{name}' use different data sets. Compare models of one data set."
        raise project.error(problem, "comparisons", name)


def _check_simulation(project: Project, name: str, simulation: Simulation) -> None:
    low, high = simulation.x_range
    if low >= high:
        raise project.error("x_range must go from low to high.", "simulations", name, "x_range")
    if simulation.draws > MOST_DRAWS:
        problem = f"replicates times the sum of n is {simulation.draws:,}, and the limit is {MOST_DRAWS:,}."
        raise project.error(f"{problem} Lower one of them.", "simulations", name, "replicates")


def _check_variant(project: Project, document_name: str, variant: Variant) -> None:
    key = ("documents", document_name, "variant")
    _require_model(project, variant.model, *key, "model")
    if variant.per_cell and "rows" in variant.model_fields_set:
        raise project.error("`per_cell` decides the number of rows. Remove `rows`.", *key, "rows")
    if variant.per_cell and variant.groups:
        raise project.error("`per_cell` decides the groups. Remove `groups`.", *key, "groups")
    if variant.cells and not variant.per_cell:
        raise project.error("`cells` are what `per_cell` balances. Add `per_cell`.", *key, "cells")
    _require_model(project, variant.source, *key, "source")
    for name, lesson in variant.lessons.items():
        _require_model(project, lesson.source, *key, "lessons", name, "source")
        if variant.draw == "sample" and lesson.changes:
            setting = lesson.changes[0]
            problem = f"`{setting}` alters simulated rows. Remove it, or `draw: sample`."
            raise project.error(problem, *key, "lessons", name, setting)


def _check_document(project: Project, name: str, document: Document) -> None:
    key = ("documents", name)
    if document.slides:
        _check_slides(project, name, document)
    if document.practice:
        _check_practice(project, name, document)
    elif document.variant and not (document.has_sheets or document.lms):
        problem = "A variant needs a `roster`, `versions`, `lms` or `practice`. Add one."
        raise project.error(problem, *key, "variant")
    if document.roster:
        if document.versions:
            problem = "A roster gives each student a version of their own. Remove `versions` or `roster`."
            raise project.error(problem, *key, "versions")
        if not document.is_private:
            problem = "Sheets that name students cannot be public. Remove `private`."
            raise project.error(problem, *key, "private")
        if document.key == "public":
            problem = "Keys that name students cannot be public. Remove `key`, and hand out each from keys/."
            raise project.error(problem, *key, "key")
    elif document.email_column or document.participant_column:
        setting = "email_column" if document.email_column else "participant_column"
        raise project.error(f"`{setting}` needs a `roster`. Add one.", *key, setting)
    _check_marking(project, name, document)


def _check_slides(project: Project, name: str, document: Document) -> None:
    for setting in ("roster", "versions", "practice"):
        if getattr(document, setting):
            problem = (
                f"Slides are the same for everyone, so their document cannot have `{setting}`. "
                "Remove `slides`, or give it to a second document, which may use the same template."
            )
            raise project.error(problem, "documents", name, "slides")


def _check_marking(project: Project, name: str, document: Document) -> None:
    key = ("documents", name)
    if document.marks and not (document.roster or document.responses):
        problem = (
            "Without a roster, the class is whoever has responded, so `marks` needs `responses`. Add it."
        )
        raise project.error(problem, *key, "marks")
    for setting in ("grade_column", "decimal_mark"):
        if getattr(document, setting) and not (document.roster and (document.responses or document.marks)):
            problem = (
                f"`{setting}` is for uploading grades, which needs a `roster` and `responses`. Add them."
            )
            raise project.error(problem, *key, setting)


def _check_practice(project: Project, name: str, document: Document) -> None:
    """A practice page is public, shows its answers, and is for nobody in particular."""
    key = ("documents", name)
    for setting in ("roster", "versions", "lms", "form", "responses", "marks", "redraw"):
        if getattr(document, setting):
            problem = (
                f"A practice page shows its answers to everyone, so it cannot have `{setting}`. "
                "Remove that, or make the practice page a second document, which may use the same template."
            )
            raise project.error(problem, *key, setting)
    if document.private:
        raise project.error("A practice page is public. Remove `private` or `practice`.", *key, "private")
    if document.key == "private" and "key" in document.model_fields_set:
        problem = "A practice page shows its answers, so they cannot be private. Remove `key` or `practice`."
        raise project.error(problem, *key, "key")


def _check_file_names(
    project: Project, section: str, names: Iterable[str], reserved: Iterable[str] = ()
) -> None:
    """Names become file names, which must stay distinct on a disk that ignores letter case."""
    taken = {name.casefold() for name in reserved}
    for name in names:
        if name.casefold() in taken:
            problem = f"The name '{name}' would clash with another output. Rename it."
            raise project.error(problem, section, name)
        taken.add(name.casefold())
