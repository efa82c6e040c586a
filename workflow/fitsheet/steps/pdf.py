"""Set a draft as a PDF."""

from fitsheet.jobs import Job
from fitsheet.render.draft import Draft
from fitsheet.render.pdf import to_pdf
from fitsheet.steps import Notes, stored


def run(job: Job) -> Notes:
    draft = Draft.load(job.inputs["draft"] / "draft.json")
    pdf, warnings = to_pdf(draft, job.settings)
    stored.stage(job, pdf)
    return Notes(draft.plain(draft.title), draft.warnings + warnings)
