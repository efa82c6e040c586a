import re
import warnings
from pathlib import Path

from fitsheet.config.schema import Labels
from fitsheet.describe.figures.canvas import Panel, house_style
from fitsheet.describe.figures.comparison import coverage_by_fifth
from fitsheet.describe.figures.model import ModelFigures
from fitsheet.describe.figures.simulation import sampling_distributions
from fitsheet.describe.naming import Naming
from fitsheet.errors import InputError
from fitsheet.pipeline.settings import Figures
from fitsheet.pipeline.steps import Files
from fitsheet.pipeline.steps.saved import Saved
from fitsheet.results.comparison import Comparison
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.fit import FitResult
from fitsheet.results.plots import Drawing, Drawings, DrawnPanel, PlotData
from fitsheet.results.simulation import Scenarios


def draw(inputs: Files, outputs: Files, settings: Figures) -> None:
    saved = Saved(inputs)
    figures = {
        f"{subject} {kind}": drawing(saved, subject, kind, settings.labels.get(subject), settings.fonts)
        for subject, kinds in settings.kinds.items()
        for kind in kinds
    }
    Drawings(figures=figures).save(outputs["figures"])


def drawing(saved: Saved, subject: str, kind: str, labels: Labels | None, fonts: list[str]) -> Drawing:
    with house_style([Path(font) for font in fonts]), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            panels = [
                DrawnPanel(svg=panel.svg(), size=panel.size, description=panel.description, topic=panel.topic)
                for panel in _panels(saved, subject, kind, labels)
            ]
        except InputError as error:
            return Drawing(problem=error.message)
    codes = {int(found[1]) for warning in caught if (found := re.match(r"Glyph (\d+)", str(warning.message)))}
    fix = "Put a font that has it in templates/fonts/."
    missing = [f"No font has the character {chr(code)!r} in a figure. {fix}" for code in sorted(codes)]
    return Drawing(panels=panels, warnings=missing)


def _panels(saved: Saved, subject: str, kind: str, labels: Labels | None) -> list[Panel]:
    kind, is_narrow = kind.removesuffix(" narrow"), kind.endswith(" narrow")
    if subject.startswith("simulations."):
        return sampling_distributions(saved.read(subject, kind, Scenarios).scenarios)
    if subject.startswith("comparisons."):
        return coverage_by_fifth(saved.read(subject, "comparison", Comparison))
    naming = Naming(saved.read(subject, "fit", FitResult), labels)
    figures = ModelFigures(
        naming,
        saved.read(subject, "diagnostics", Diagnostics),
        saved.read(subject, "plots", PlotData),
        is_narrow,
    )
    return getattr(figures, kind)()
