"""Save a handout's listings as one script, since code copied from a PDF rarely runs."""

from fitsheet.jobs import Job
from fitsheet.render.draft import Draft
from fitsheet.steps import stored


def run(job: Job) -> None:
    stored.stage(job, Draft.load(job.inputs["draft"] / "draft.json").script + "\n")
