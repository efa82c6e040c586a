"""Compose one version for the question banks, with its figures as PNG."""

import base64
from dataclasses import replace
from functools import cache

from fitsheet import files
from fitsheet.describe.figures.canvas import Panel
from fitsheet.jobs import Job
from fitsheet.steps import figure
from fitsheet.steps.documents import Author, refuse_own_leaks


def run(job: Job) -> None:
    author = Author(job)

    def as_png(_: int, panel: Panel) -> dict[str, str]:
        return {"uri": f"data:image/png;base64,{base64.b64encode(panel.png()).decode()}"}

    @cache
    def draw(subject: str, kind: str) -> list[dict[str, str]]:
        return figure.draw(replace(job.figures[subject], part=kind), as_png)[0]

    student, key = author.compose(False, draw), author.compose(True, draw)
    refuse_own_leaks(job, student, key, "The question bank")
    student.save(job.folder / "student.json")
    key.save(job.folder / "key.json")
    if own := job.settings["own"]:
        files.write(
            job.folder / "data" / job.settings["subjects"][own]["file"],
            (job.inputs[f"{own}/fit"] / "data.csv").read_bytes(),
        )
