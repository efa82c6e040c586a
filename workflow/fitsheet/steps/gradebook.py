"""Gather every student's answers into one spreadsheet."""

from fitsheet import files
from fitsheet.data.export import inert, to_csv
from fitsheet.jobs import Job
from fitsheet.steps import stored

COLUMNS = ("id", "name", "question", "item", "answer", "tolerance", "unit", "points", "common_mistakes")


def run(job: Job) -> None:
    answers = (row for folder in job.inputs.values() for row in files.read_json(folder / "answers.json"))
    rows = ([inert(row[column]) for column in COLUMNS] for row in answers)
    stored.stage(job, to_csv([COLUMNS]) + to_csv(rows))
