"""Draw one figure of a model, comparison or simulation."""

import re
import warnings
from collections.abc import Callable
from pathlib import Path

from fitsheet import files
from fitsheet.describe.figures.canvas import Panel, house_style
from fitsheet.describe.figures.comparison import coverage_by_fifth
from fitsheet.describe.figures.model import ModelFigures
from fitsheet.describe.figures.simulation import sampling_distributions
from fitsheet.describe.naming import Naming
from fitsheet.jobs import Job
from fitsheet.results.comparison import Comparison
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.fit import FitResult
from fitsheet.results.plots import PlotData
from fitsheet.results.simulation import Scenarios
from fitsheet.steps import Notes, stored


def run(job: Job) -> Notes:
    def save(index: int, panel: Panel) -> dict[str, str]:
        files.write(job.folder / (file := f"{job.part}-{index + 1}.svg"), panel.svg())
        return {"file": file}

    panels, missing = draw(job, save)
    files.write(job.folder / f"{job.part}.json", files.to_json(panels))
    return Notes(warnings=missing)


def draw(job: Job, output: Callable[[int, Panel], dict[str, str]]) -> tuple[list[dict[str, str]], list[str]]:
    """Each panel with what `output` makes of it, and a warning for each character that no font has."""
    with (
        house_style([Path(path) for path, _ in job.settings["fonts"]]),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("always")
        panels = [
            {
                "size": panel.size,
                "description": panel.description,
                "topic": panel.topic,
                **output(index, panel),
            }
            for index, panel in enumerate(_panels(job))
        ]
    codes = {int(found[1]) for warning in caught if (found := re.match(r"Glyph (\d+)", str(warning.message)))}
    return panels, [
        f"No font has the character {chr(code)!r} in a figure. Put a font that has it in templates/fonts/."
        for code in sorted(codes)
    ]


def _panels(job: Job) -> list[Panel]:
    settings, inputs = job.settings, job.inputs
    if settings["section"] == "simulations":
        return sampling_distributions(stored.read(inputs[job.part], Scenarios).scenarios)
    if settings["section"] == "comparisons":
        return coverage_by_fifth(stored.read(inputs["compare"], Comparison))
    naming = Naming(stored.read(inputs["fit"], FitResult), settings["columns"], settings["case"])
    figures = ModelFigures(
        naming, stored.read(inputs["diagnose"], Diagnostics), stored.read(inputs["diagnose"], PlotData)
    )
    return getattr(figures, job.part)()
