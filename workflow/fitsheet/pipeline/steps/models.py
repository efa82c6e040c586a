"""The steps that fit, diagnose and compare models, and that simulate coverage."""

from fitsheet import files
from fitsheet.data.model_frame import ModelFrame
from fitsheet.data.selection import select
from fitsheet.data.table import Table
from fitsheet.errors import blaming
from fitsheet.pipeline.settings import Compare, Model, Require, Simulate
from fitsheet.pipeline.steps import Files
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.fit import FitResult, Solution
from fitsheet.stats.diagnostics.diagnose import diagnose as diagnose_model
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.estimation.solvers import fit_model
from fitsheet.stats.plots.plot_data import plot_data
from fitsheet.stats.requirements import check_requirements
from fitsheet.stats.simulation.coverage import simulate as simulate_coverage
from fitsheet.stats.suggestions.compare import compare as compare_frames
from fitsheet.stats.suggestions.related_rows import with_dependence
from fitsheet.stats.suggestions.transformations import search_alternatives
from fitsheet.stats.summary import summarise


def model_frame(inputs: Files, model: Model) -> ModelFrame:
    """The rows and columns that a model uses, from the saved table."""
    analysis = model.analysis
    table = Table.load(inputs["table"], inputs["source"], analysis.columns, screened=not analysis.cluster)
    return select(table, analysis, model.levels)


def restored(inputs: Files, model: Model) -> Fit:
    """The fit that the `fit` step saved, without solving it again."""
    return fit_model(model_frame(inputs, model), Solution.load(inputs["solution"]))


def fit(inputs: Files, outputs: Files, settings: Model) -> None:
    """Solve the model, decide how its rows are related, and save its estimates with their intervals."""
    with blaming("formula"):
        solved = fit_model(model_frame(inputs, settings))
    model = with_dependence(solved)
    summarise(model, settings.analysis).save(outputs["fit"])
    solved.solution.save(outputs["solution"])


def diagnose(inputs: Files, outputs: Files, settings: Model) -> None:
    """Check the model's assumptions, and work out what its figures show."""
    model = with_dependence(restored(inputs, settings))
    summary = FitResult.load(inputs["fit"])
    diagnostics = diagnose_model(model, summary.level, summary.band_level, summary.leading_effects)
    diagnostics.save(outputs["diagnostics"])
    plot_data(model, summary.predictors, summary.band_level, summary.level).save(outputs["plots"])


def require(inputs: Files, outputs: Files, settings: Require) -> None:
    """Stop the build unless the model meets its conditions, and otherwise list them."""
    summary = FitResult.load(inputs["fit"])
    diagnostics = Diagnostics.load(inputs["diagnostics"])
    check_requirements(restored(inputs, settings.model), summary, diagnostics, settings.conditions)
    outputs["met"].write_text(files.to_json(settings.conditions), "utf-8")


def transform(inputs: Files, outputs: Files, settings: Model) -> None:
    """Try other scales, terms and families for the model."""
    summary = FitResult.load(inputs["fit"])
    diagnostics = Diagnostics.load(inputs["diagnostics"])
    search_alternatives(model_frame(inputs, settings), summary, diagnostics).save(outputs["scales"])


def compare(inputs: Files, outputs: Files, settings: Compare) -> None:
    """Compare some models on the rows that they share."""
    frames = {name: model_frame(inputs, model) for name, model in settings.models}
    compare_frames(frames, settings.level).save(outputs["comparison"])


def simulate(inputs: Files, outputs: Files, settings: Simulate) -> None:
    """Simulate how often intervals cover their targets."""
    simulate_coverage(settings.simulation, settings.seed, settings.name).save(outputs["scenarios"])
