"""Draw one student's data, and analyse it as printed."""

from fitsheet import files
from fitsheet.config.schema import Analysis, Variant
from fitsheet.data.export import table_csv
from fitsheet.jobs import Job
from fitsheet.stats.diagnostics import diagnose
from fitsheet.stats.plot_data import plot_data
from fitsheet.stats.summary import summarise
from fitsheet.stats.transformations import search
from fitsheet.stats.variants import draw_variant
from fitsheet.steps import stored
from fitsheet.steps.fit import restore


def run(job: Job) -> None:
    settings = job.settings
    analysis = Analysis(**settings["model"]["analysis"] | {"where": None})
    source = restore(job, settings["source"])
    table, fit = draw_variant(
        source, analysis, settings["model"]["levels"], Variant(**settings["variant"]), settings["identity"]
    )
    table.source.file = settings["file"]
    summary = summarise(fit, analysis)
    stored.save(
        job,
        summary,
        diagnose(fit, summary.level, summary.band_level),
        plot_data(fit, summary.predictors, summary.band_level),
    )
    if settings["tries_scales"]:
        stored.save(job, search(fit.design.frame, summary))
    files.write(job.folder / "data.csv", table_csv(table))
