"""Try one model on other scales."""

from fitsheet.jobs import Job
from fitsheet.results.fit import FitResult
from fitsheet.stats.transformations import search
from fitsheet.steps import stored
from fitsheet.steps.fit import model_frame


def run(job: Job) -> None:
    frame = model_frame(job.inputs["table"], job.settings)
    stored.save(job, search(frame, stored.read(job.inputs["fit"], FitResult)))
