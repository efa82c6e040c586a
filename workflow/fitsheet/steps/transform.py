"""Try one model on other scales."""

from fitsheet.jobs import Job
from fitsheet.results import FitResult
from fitsheet.stats.transformations import search
from fitsheet.steps import stored
from fitsheet.steps.fit import restore


def run(job: Job) -> None:
    summary = stored.read(job.inputs["fit"], FitResult)
    stored.save(
        job, search(restore(job, job.settings), [point.at for point in summary.predictions], summary.level)
    )
