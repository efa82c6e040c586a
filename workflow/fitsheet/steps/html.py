"""Set a draft as one self-contained web page."""

from fitsheet.jobs import Job
from fitsheet.render.draft import Draft
from fitsheet.render.page import web_page
from fitsheet.steps import Notes, stored


def run(job: Job) -> Notes:
    draft = Draft.load(job.inputs["draft"] / "draft.json")
    stored.stage(job, web_page(draft, job.settings))
    return Notes(draft.plain(draft.title), draft.warnings)
