"""The job that gives students a data set."""

from collections.abc import Iterable

from fitsheet.pipeline import settings
from fitsheet.pipeline.graph import Output
from fitsheet.pipeline.planning.documents import Documents


def add_shared_data(documents: Documents, name: str, rosters: Iterable[str]) -> str | None:
    """Add public/NAME.csv, with the columns that the author listed or that a document uses.

    Return the file's path in results/, or None if there are no such columns. The documents must have been
    planned already.
    """
    project = documents.project
    subjects = documents.subjects
    dataset = documents.config.datasets[name]
    file = (project.root / subjects.data_file(name)).resolve()
    if any(file == (project.root / roster).resolve() for roster in rosters):
        problem = f"{dataset.file} is a roster and must not be handed out. Remove `share`."
        raise project.error(problem, "datasets", name, "share")

    shown_in = documents.shown_in[name]
    named_in = documents.named_in[name]
    named = sorted({column for columns in named_in.values() for column in columns})
    if not (dataset.columns or shown_in or named):
        return None
    analyses = [subjects.model_settings(model).analysis for model in sorted(shown_in)]
    grouping = [jobs.split.settings.by for model, jobs in subjects.groups.items() if model in shown_in]
    share = settings.Share(sorted([*dataset.columns, *grouping]), analyses, named)
    place = project.place("datasets", name)
    job = documents.graph.add("share", share, subjects.tables[name], place=place, dataset=name)
    owners = (*(document for showing in shown_in.values() for document in showing), *named_in)
    documents.graph.outputs[f"public/{name}.csv"] = Output(job, "csv", owners)
    return job.outputs["csv"]
