"""Write the data that students need."""

from fitsheet.data.export import table_csv
from fitsheet.data.table import Table
from fitsheet.jobs import Job
from fitsheet.steps import stored


def run(job: Job) -> None:
    stored.stage(job, table_csv(Table.load(job.inputs["table"], job.settings["columns"])))
