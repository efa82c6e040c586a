"""Run a template into a draft, from which every format is made."""

from fitsheet.jobs import Job
from fitsheet.steps import Notes
from fitsheet.steps.documents import Author, answers


def run(job: Job) -> Notes:
    draft = Author(job).compose(job.settings["is_key"])
    draft.save(job.folder / "draft.json")
    return Notes(facts=answers(draft, job.settings["content"]["name"]) if draft.is_key else {})
