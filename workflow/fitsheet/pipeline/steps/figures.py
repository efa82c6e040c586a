"""The step that draws figures as SVG."""

import re
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path

from fitsheet.config.schema import Labels
from fitsheet.describe.figures.canvas import Panel
from fitsheet.describe.figures.comparison import coverage_by_fifth
from fitsheet.describe.figures.model import ModelFigures
from fitsheet.describe.figures.simulation import sampling_distributions
from fitsheet.describe.figures.style import house_style
from fitsheet.describe.naming import Naming
from fitsheet.errors import InputError
from fitsheet.pipeline.settings import Figures
from fitsheet.pipeline.steps import Files
from fitsheet.pipeline.steps.saved import SavedResults
from fitsheet.results.base import CovarianceName
from fitsheet.results.comparison import Comparison
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.fit import FitResult
from fitsheet.results.plots import BY_TEXTBOOK, Drawing, Drawings, DrawnPanel, PlotData, figure_name
from fitsheet.results.simulation import Scenarios

# How matplotlib's warning of a missing character begins.
_MISSING_GLYPH = re.compile(r"Glyph (\d+)")


def draw(inputs: Files, outputs: Files, settings: Figures) -> None:
    """Draw the figures that the settings list, and save them together."""
    saved = SavedResults(inputs)
    figures = {}
    for subject, kinds in settings.kinds.items():
        for planned in kinds:
            kind = planned.removesuffix(BY_TEXTBOOK)
            covariance = _textbook_covariance(saved, subject) if planned != kind else None
            figures[figure_name(subject, kind, covariance)] = draw_figure(
                saved, subject, kind, settings.labels.get(subject), settings.fonts, covariance
            )
    Drawings(figures=figures).save(outputs["figures"])


def _textbook_covariance(saved: SavedResults, subject: str) -> CovarianceName | None:
    """The covariance that the textbook's method takes, or None if that one leads anyway."""
    diagnostics = saved.read(subject, "diagnostics", Diagnostics)
    return None if diagnostics.textbook == diagnostics.leading else diagnostics.textbook


def draw_figure(
    saved: SavedResults,
    subject: str,
    kind: str,
    labels: Labels | None,
    fonts: list[str],
    covariance: CovarianceName | None = None,
) -> Drawing:
    """Draw one figure. If it cannot be drawn, the reason is kept, and raised only if a template shows it."""
    return drawing_of(lambda: _panels(saved, subject, kind, labels, covariance), fonts)


def drawing_of(paint: Callable[[], list[Panel]], fonts: list[str]) -> Drawing:
    """Return the panels that a function paints, in our style and with the project's fonts."""
    with house_style([Path(font) for font in fonts]), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            panels = [
                DrawnPanel(svg=panel.svg(), size=panel.size, description=panel.description, topic=panel.topic)
                for panel in paint()
            ]
        except InputError as error:
            return Drawing(problem=error.message)
    return Drawing(panels=panels, warnings=_missing_characters(caught))


def _panels(
    saved: SavedResults, subject: str, kind: str, labels: Labels | None, covariance: CovarianceName | None
) -> list[Panel]:
    is_narrow = kind.endswith(" narrow")
    kind = kind.removesuffix(" narrow")
    if subject.startswith("simulations."):
        return sampling_distributions(saved.read(subject, kind, Scenarios).scenarios)
    if subject.startswith("comparisons."):
        return coverage_by_fifth(saved.read(subject, "comparison", Comparison))
    diagnostics = saved.read(subject, "diagnostics", Diagnostics)
    diagnostics.leading = covariance or diagnostics.leading
    figures = ModelFigures(
        Naming(saved.read(subject, "fit", FitResult), labels),
        diagnostics,
        saved.read(subject, "plots", PlotData),
        is_narrow,
    )
    return getattr(figures, kind)()


def _missing_characters(caught: Iterable[warnings.WarningMessage]) -> list[str]:
    matches = [_MISSING_GLYPH.match(str(warning.message)) for warning in caught]
    characters = {chr(int(match[1])) for match in matches if match}
    fix = "Put a font that has it in templates/fonts/."
    return [f"No font has the character {character!r} in a figure. {fix}" for character in sorted(characters)]
