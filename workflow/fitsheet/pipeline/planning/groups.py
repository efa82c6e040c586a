"""The jobs that fit a model with `by`.

Its groups are known only once the data have been read, so each job takes one of a fixed number of batches.
"""

from typing import NamedTuple

from fitsheet.config.project import Project
from fitsheet.pipeline import settings
from fitsheet.pipeline.graph import Graph
from fitsheet.pipeline.job import Job, PathsByRole

BATCHES = 8


class GroupJobs(NamedTuple):
    """The job that finds a model's groups, that of each batch, and the one that compares the groups."""

    split: Job
    batches: list[Job]
    overview: Job

    @property
    def all(self) -> list[Job]:
        """Every one of these jobs."""
        return [self.split, *self.batches, self.overview]


def add_group_fits(
    graph: Graph, project: Project, name: str, by_group: settings.ByGroup, table: PathsByRole
) -> GroupJobs:
    """Add the jobs that fit one model's groups to its data set's table."""
    model = project.config.models[name]
    place = project.place("models", name)
    split = graph.add("split_groups", by_group, table, place=place, model=name)
    batches = [
        graph.add(
            "analyse_groups",
            settings.AnalyseGroups(
                by_group.model, by_group.by, batch, BATCHES, model.require, model.residuals
            ),
            table | split.outputs,
            place=place,
            model=name,
            batch=str(batch),
        )
        for batch in range(BATCHES)
    ]
    overview = graph.add("overview", by_group, split.outputs | listings(batches), place=place, model=name)
    return GroupJobs(split, batches, overview)


def listings(batches: list[Job]) -> PathsByRole:
    """Return the listing of each batch, as another job's inputs."""
    return {f"batch {number}": job.outputs["listing"] for number, job in enumerate(batches)}
