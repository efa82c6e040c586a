"""Join a class's sheets for printing."""

from fitsheet.jobs import Job
from fitsheet.render.binder import bind


def run(job: Job) -> None:
    target = job.folder / job.settings["path_in_reports"]
    target.parent.mkdir(parents=True, exist_ok=True)
    bind((folder / f"private/{job.name}/sheets/{id}.pdf" for id, folder in job.inputs.items()), target)
