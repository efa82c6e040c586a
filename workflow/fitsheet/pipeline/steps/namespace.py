"""The variables through which a template sees the project: `models`, `course`, `artifacts` and the rest."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from fitsheet.config.schema import Labels
from fitsheet.describe.labels import ColumnLabels
from fitsheet.describe.naming import Naming
from fitsheet.describe.views.artifacts import read_artifact
from fitsheet.describe.views.base import Context
from fitsheet.describe.views.comparison import ComparisonView
from fitsheet.describe.views.model import ModelView
from fitsheet.describe.views.model_table import model_table
from fitsheet.describe.views.overview import OverviewView
from fitsheet.describe.views.points import Rows
from fitsheet.describe.views.results import ModelResults
from fitsheet.describe.views.simulation import SimulationView
from fitsheet.describe.views.zeros import clear_noise
from fitsheet.document.text import protect
from fitsheet.document.values import Record
from fitsheet.pipeline.settings import LANGUAGE_NAMES, Compose, Simulate
from fitsheet.pipeline.steps.saved import SavedResults
from fitsheet.results.comparison import Comparison, Search
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.fit import FitResult
from fitsheet.results.groups import Overview
from fitsheet.results.plots import PlotData
from fitsheet.results.simulation import Scenarios

if TYPE_CHECKING:
    from fitsheet.pipeline.steps.datasets import SavedDataset

_SECTIONS = ("datasets", "models", "comparisons", "simulations")
# The significance tests that a template can call.
TESTS = ("t_test", "prop_test", "binom_test", "chisq_test", "cor_test")


class Namespace:
    """Wraps a job's saved results in the views that a template calls."""

    def __init__(self, saved: SavedResults, settings: Compose) -> None:
        self._saved = saved
        self._settings = settings
        # By subject, for models and comparisons.
        self.namings = {
            subject: Naming(clear_noise(saved.read(subject, "fit", FitResult)), description.labels)
            for subject, description in settings.subjects.items()
            if subject.startswith(("models.", "comparisons."))
        }
        self.datasets = {subject: self._dataset(subject) for subject in settings.columns}
        self._restored_rows: dict[str, Rows] = {}

    def variables(self, context: Context) -> dict[str, Any]:
        """Return the variables for one run of the template. Their views write into that run's context."""
        settings = self._settings
        variables: dict[str, Any] = {section: Record() for section in _SECTIONS}
        variables |= {name: _test(name, context) for name in TESTS}
        variables["model_table"] = model_table
        for subject in settings.subjects:
            section, _, name = subject.partition(".")
            variables[section][name] = self._view(subject, context)
        artifacts = {
            name: read_artifact(f"artifacts.{name}", file, context)
            for name, file in settings.artifacts.items()
        }
        variables["artifacts"] = Record(artifacts)
        course = settings.course
        variables["course"] = Record(
            title=protect(course.title), term=protect(course.term), code=LANGUAGE_NAMES[course.code]
        )
        variables["version"] = protect(settings.version)
        variables["lesson"] = protect(self._saved.lesson)
        if settings.model:
            variables["model"] = variables["models"][settings.model.removeprefix("models.")]
        return variables

    def data_labels(self) -> list[ColumnLabels]:
        """Return the labels of each data set that the template reads without a model."""
        return [self._labels(subject) for subject in self.datasets]

    def _labels(self, subject: str) -> ColumnLabels:
        return ColumnLabels(self.datasets[subject].source, self._settings.subjects[subject].labels)

    def _dataset(self, subject: str) -> "SavedDataset":
        from fitsheet.pipeline.steps.datasets import SavedDataset  # NumPy and pandas are slow to load

        inputs = self._saved.inputs
        columns = self._settings.columns[subject]
        levels = (self._settings.subjects[subject].labels or Labels()).levels
        if f"{subject} table" in inputs:
            return SavedDataset.of_files(
                inputs[f"{subject} table"], inputs[f"{subject} source"], columns, levels
            )
        return SavedDataset.of_draw(inputs["drawn"], columns, levels)

    def _view(self, subject: str, context: Context) -> object:
        if subject in self.datasets:
            from fitsheet.describe.views.dataset import DatasetView  # It needs NumPy and pandas too.

            file = self._settings.subjects[subject].file
            return DatasetView(subject, self.datasets[subject], self._labels(subject), file, context)
        simulation = self._settings.subjects[subject].simulation
        if simulation:
            return self._simulation_view(subject, simulation, context)
        if subject.startswith("comparisons."):
            comparison = self._saved.read(subject, "comparison", Comparison)
            return ComparisonView(subject, comparison, self.namings[subject], context, context.method)
        if self._saved.has(subject, "overview"):
            overview = self._saved.read(subject, "overview", Overview)
            return OverviewView(subject, overview, self.namings[subject], context)
        return self._model_view(subject, context)

    def _simulation_view(self, subject: str, settings: Simulate, context: Context) -> SimulationView:
        runs = [self._saved.read(subject, errors, Scenarios) for errors in settings.simulation.errors]
        return SimulationView(subject, settings.simulation, settings.seed, runs, context)

    def _model_view(self, subject: str, context: Context) -> ModelView:
        saved = self._saved
        description = self._settings.subjects[subject]
        dataset, _model = self._settings.models[subject]
        results = ModelResults(
            self.namings[subject],
            saved.read(subject, "diagnostics", Diagnostics),
            lambda: saved.read(subject, "plots", PlotData),
            saved.read(subject, "scales", Search) if saved.has(subject, "scales") else None,
            description.file,
            description.command or [],
            dataset,
            lambda: self._rows(subject),
            has_other_models=len(self.namings) > 1,
            has_other_data=any(other != dataset for other, _ in self._settings.models.values()),
        )
        return ModelView(subject, results, context, context.method)

    def _rows(self, subject: str) -> Rows:
        if subject not in self._restored_rows:
            from fitsheet.pipeline.steps.refit import rows_of  # NumPy and pandas are slow to load

            _dataset, model = self._settings.models[subject]
            self._restored_rows[subject] = rows_of(self._saved.inputs, subject, model)
        return self._restored_rows[subject]


def _test(name: str, context: Context) -> Callable[..., Any]:
    """One of the `TESTS`, whose module is loaded only if the template calls it."""

    def run(*arguments: Any, **options: Any) -> Any:
        from fitsheet.describe.views.significance import run_test

        return run_test(name, context, *arguments, **options)

    return run
