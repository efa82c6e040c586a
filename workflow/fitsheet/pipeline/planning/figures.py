"""The jobs that draw figures ahead of the templates that show them."""

from fitsheet.document.outline import Outline
from fitsheet.pipeline import settings
from fitsheet.pipeline.job import Job
from fitsheet.pipeline.planning.subjects import Subjects
from fitsheet.results.plots import BY_TEXTBOOK, FIGURES_WITH_INTERVALS, FIGURES_WITH_NUMBERS, MODEL_FIGURES

COMPARISON_FIGURES = ("coverage",)
# In a template's outline, these stand for a subject's default figure and for a kind that is computed.
_DEFAULT_KIND = None
_UNKNOWN_KIND = ...


def foreseen_figures(subjects: Subjects, subject: str, outline: Outline) -> list[str]:
    """Return the kinds of a subject's figures to draw ahead for a template."""
    requested = outline.subjects[subject]
    section, _, name = subject.partition(".")
    if section == "datasets" or (section == "models" and name in subjects.groups):
        return []  # Their figures depend on the template's arguments, so it draws them as it runs.
    if section == "simulations":
        distributions = subjects.config.simulations[name].errors
        return [kind for kind in distributions if kind in requested or _UNKNOWN_KIND in requested]
    kinds = MODEL_FIGURES if section == "models" else COMPARISON_FIGURES
    wanted = set(requested)
    if _DEFAULT_KIND in wanted:
        wanted.add(kinds[0])
    is_by_textbook = outline.has_key or outline.has_listings
    return [
        kind + BY_TEXTBOOK if is_by_textbook and kind in FIGURES_WITH_INTERVALS else kind
        for kind in kinds
        if kind in wanted and kind not in FIGURES_WITH_NUMBERS
    ]


def figure_settings(subjects: Subjects, kinds: dict[str, list[str]], fonts: list[str]) -> settings.Figures:
    """Return the settings for drawing some kinds of figure, which are listed by subject."""
    labels = {
        subject: subjects.labels(subject.removeprefix("models."))
        for subject in kinds
        if subject.startswith("models.")
    }
    return settings.Figures(kinds, labels, fonts)


def add_figure(subjects: Subjects, subject: str, kind: str, fonts: list[str]) -> Job:
    """Add the job that draws one figure of a subject."""
    section, _, name = subject.partition(".")
    if section == "models":
        roles = ["fit", "diagnostics", "plots"]
    elif section == "comparisons":
        roles = ["comparison"]
    else:
        roles = [kind]  # a simulation has one result and one figure for each distribution
    inputs = {f"{subject} {role}": subjects.results[subject][role] for role in roles}
    figures = figure_settings(subjects, {subject: [kind]}, fonts)
    return subjects.graph.add("draw_figure", figures, inputs, fonts, section=section, subject=name, kind=kind)
