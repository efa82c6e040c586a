"""Check one model's assumptions, and summarise its rows for plotting."""

from fitsheet.jobs import Job
from fitsheet.results.fit import FitResult
from fitsheet.stats.diagnostics import diagnose
from fitsheet.stats.plot_data import plot_data
from fitsheet.steps import Notes, stored
from fitsheet.steps.fit import restore


def run(job: Job) -> Notes:
    fit = restore(job, job.settings, keep=False)
    summary = stored.read(job.inputs["fit"], FitResult)
    diagnostics = diagnose(fit, summary.level, summary.band_level)
    stored.save(job, diagnostics, plot_data(fit, summary.predictors, summary.band_level))
    return Notes(
        facts={f"{job.name}, {check}": verdict.status for check, verdict in diagnostics.verdicts.items()}
    )
