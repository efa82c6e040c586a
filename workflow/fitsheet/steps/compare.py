"""Compare the models that the config lists together."""

from fitsheet.jobs import Job
from fitsheet.stats.compare import compare
from fitsheet.steps import stored
from fitsheet.steps.fit import model_frame


def run(job: Job) -> None:
    frames = {name: model_frame(job.inputs["table"], settings) for name, settings in job.settings["models"]}
    stored.save(job, compare(frames, job.settings["level"]))
