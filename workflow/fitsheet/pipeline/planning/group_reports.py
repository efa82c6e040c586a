"""The jobs of a model with `by` that write a report for each group, and the overview."""

from copy import copy
from dataclasses import replace
from pathlib import PurePosixPath

from fitsheet.pipeline import settings
from fitsheet.pipeline.fingerprint import fingerprint
from fitsheet.pipeline.graph import Graph, Output
from fitsheet.pipeline.job import Job
from fitsheet.pipeline.planning.documents import Composition, Documents
from fitsheet.pipeline.planning.groups import listings
from fitsheet.pipeline.report_command import report_command
from fitsheet.publish.publication import ANY_GROUP


def add_group_reports(documents: Documents, name: str, report: Composition, links: dict[str, str]) -> None:
    """Add each group's files to its folder under private/analyses/NAME/.

    `report` is the composition of a report, without the model's results, and `links` are for its web page.
    """
    model = documents.config.models[name]
    analyses = documents.subjects.groups[name].batches
    trees = _add_trees(documents, name, report)
    folder = f"private/analyses/{name}/{ANY_GROUP}"

    # The jobs of an ordinary report are planned apart, as patterns for those that go through the groups.
    pages = copy(documents.pages)
    patterns = pages.graph = Graph()
    compose = patterns.add("compose", report.settings, document=name)
    pages.add_published(compose, [f"{folder}/report"], name, {"Overview": "../report.html"} | links)
    results = patterns.add("results_json", documents.subjects.labels(name), model=name)
    patterns.outputs[f"{folder}/results.json"] = Output(results, "results", owners=(name,))

    for path, pattern in patterns.outputs.items():
        sources = analyses if pattern.job is results else trees
        batches = [
            _add_each(documents.graph, source, pattern, PurePosixPath(path).name) for source in sources
        ]
        _publish(documents.graph, path, batches, pattern.job.step, pattern.format)
    if model.residuals:
        _publish(documents.graph, f"{folder}/residuals.csv", analyses, analyses[0].step, format=None)


def _add_trees(documents: Documents, name: str, report: Composition) -> list[Job]:
    subject = f"models.{name}"
    model = documents.config.models[name]
    jobs = documents.subjects.groups[name]
    # Each group adds its own condition to the command.
    command = report_command(documents.config.datasets[model.data], model.model_copy(update={"where": None}))
    description = replace(report.settings.subjects[subject], command=command)
    compose = replace(report.settings, subjects=report.settings.subjects | {subject: description})
    table = {f"{subject} {role}": path for role, path in documents.subjects.tables[model.data].items()}
    return [
        documents.graph.add(
            "compose_groups",
            compose,
            report.inputs | table | jobs.split.outputs | {"groups": batch.outputs["listing"]},
            report.files,
            batch.place,
            **batch.wildcards,
        )
        for batch in jobs.batches
    ]


def _add_each(graph: Graph, source: Job, pattern: Output, name: str) -> Job:
    step = pattern.job.step
    return graph.add(
        "write_groups",
        settings.EachGroup(step, fingerprint(step), pattern.job.settings, pattern.role, name),
        {"groups": source.outputs["listing"]},
        pattern.job.files,
        source.place,
        model=source.wildcards["model"],
        file=name.replace(".", "-"),
        batch=source.wildcards["batch"],
    )


def _publish(graph: Graph, path: str, batches: list[Job], step: str, format: str | None) -> None:
    model = batches[0].wildcards["model"]
    name = PurePosixPath(path).name
    gather = settings.GatherGroups(step, name)
    job = graph.add("gather_groups", gather, listings(batches), model=model, file=name.replace(".", "-"))
    graph.outputs[path] = Output(job, "gathered", (model,), format)
