"""Choose the files that one build publishes, and plan the job that puts them in reports/."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

from fitsheet import files
from fitsheet.errors import InputError, suggestion
from fitsheet.pipeline import fingerprint, pandoc
from fitsheet.pipeline.graph import Graph, Output
from fitsheet.pipeline.job import Job
from fitsheet.pipeline.planning.causes import rebuild_causes
from fitsheet.pipeline.planning.issued import papers_to_check, refusal_to_alter
from fitsheet.pipeline.planning.pages import page_files
from fitsheet.pipeline.planning.plan import Plan
from fitsheet.pipeline.planning.request import FORMATS, Request
from fitsheet.publish import manifest
from fitsheet.publish.publication import OPTIONAL_FORMATS, Offer, Publication, Selection, folder_of, is_folder

# The rules that give each student's data and the table of answers.
_NEEDED_WITH_ANY_SHEET = ("variant", "gradebook")


def select_outputs(plan: Plan, request: Request) -> dict[str, Output]:
    """Return the outputs that a request asks for, by their paths in reports/."""
    selection = _selection(plan, request)
    if "pdf" in request.formats or "docx" in request.formats:
        for document, roster in plan.rosters.items():
            if not selection.names or document in selection.names:
                plan.project.require(roster, "documents", document, "roster")
    outputs = {
        path: output
        for path, output in plan.graph.outputs.items()
        if _is_asked_for(path, output, request, selection)
    }
    if any(output.format == "docx" for output in outputs.values()):
        pandoc.require()
    return outputs


def _is_asked_for(path: str, output: Output, request: Request, selection: Selection) -> bool:
    """A file in an optional format is built only if that format, or the file itself, is named."""
    format = output.format
    if "docx" in request.formats and output.job.rule in _NEEDED_WITH_ANY_SHEET:
        format = None
    if format in OPTIONAL_FORMATS and format not in request.formats:
        return selection.has_path(path)
    return selection.includes(path, output.owners, format)


def publish_job(plan: Plan, request: Request) -> Job:
    """Return the job that checks the requested outputs and copies them into reports/."""
    outputs = select_outputs(plan, request)
    selection = _selection(plan, request)
    pages = [output for output in outputs.values() if output.format in FORMATS]
    selection.with_new_pages = sorted({owner for page in pages for owner in page.owners})
    publication = _publication(plan, outputs, selection)
    offers = publication.offers | publication.by_products
    also_read = [offer.about for offer in offers.values() if offer.about]
    also_read += [path for offer in offers.values() for path in offer.contents.values()]
    also_read += [path for copies in publication.trees.values() for path in copies.paths]
    also_read += [*publication.verdicts.values(), *publication.fits, *publication.columns]
    inputs = {path: plan.graph.outputs[path].source for path in offers}
    inputs |= {path: path for path in also_read}
    papers = papers_to_check(plan, outputs)
    for paths in (*papers.composed.values(), *papers.common_fits.values()):
        inputs |= {path: path for path in paths}
    for table, source, _columns in chain(*papers.common_columns.values()):
        inputs |= {table: table, source: source}
    page = plan.documents.pages.html
    settings = (publication, page, papers)
    return Job("publish", wildcards={}, settings=settings, inputs=inputs, files=page_files(page))


def planned_outputs(plan: Plan, published: Mapping[str, Any]) -> dict[str, Output]:
    """Return the plan's outputs, with the files that this manifest lists in each of its folders."""
    outputs = plan.graph.outputs
    in_folders = (path for path in published["outputs"] if folder_of(path) in outputs)
    return outputs | {path: outputs[folder_of(path)] for path in in_folders}


def current_outputs(plan: Plan, published: Mapping[str, Any]) -> set[str]:
    """Return the paths that reports/ holds just as a build would make them. `published` is its manifest."""
    digests = plan.job_digests()
    reports = plan.root / manifest.REPORTS
    return {
        path
        for path, output in planned_outputs(plan, published).items()
        if published["jobs"].get(output.job.name) == digests[output.job]
        and (is_folder(path) or (path in published["outputs"] and (reports / path).exists()))
    }


def _selection(plan: Plan, request: Request) -> Selection:
    """Check the names given to `--only`. The name of a key or of slides stands for its whole document."""
    outputs = plan.graph.outputs
    documents = plan.config.documents
    aliases = {f"{name}-key": name for name in documents if f"private/{name}-key.html" in outputs}
    aliases |= {f"{name}-slides": name for name, document in documents.items() if document.slides}
    choices = [*documents, *plan.config.models, *aliases, "public"]
    for name in request.only:
        if name in choices or name in outputs or folder_of(name) in outputs:
            continue
        # Asking for a file that has left the config removes it.
        if name not in manifest.read_manifest(plan.root)["outputs"]:
            _refuse_unmarked(plan, name)
            raise InputError(
                f"--only {name}: there is no such document or model. {suggestion(name, choices)}"
            )
    names = {aliases.get(name, name) for name in request.only}
    return Selection(sorted(names), skipped_formats=[name for name in FORMATS if name not in request.formats])


def _refuse_unmarked(plan: Plan, path: str) -> None:
    for document, remarks in plan.remarks.items():
        is_awaited = plan.private_files.awaited(document) and document not in plan.answered
        if path.startswith(f"private/{document}/marks/") and is_awaited:
            raise InputError(f"--only {path}: {remarks[0]}")


def _publication(plan: Plan, outputs: Mapping[str, Output], selection: Selection) -> Publication:
    digests = plan.job_digests()
    jobs = plan.graph.closure(output.job for output in outputs.values())
    owners = {owner for output in outputs.values() for owner in output.owners}
    documents = owners & plan.trees.keys()
    run = set(jobs)
    made = {path: output for path, output in plan.graph.outputs.items() if output.job in run}
    return Publication(
        offers={path: _offer(output) for path, output in outputs.items()},
        by_products={path: _offer(output) for path, output in made.items() if path not in outputs},
        selection=selection,
        upstream_logs=_upstream_logs(plan.graph, outputs),
        planned={path: digests[output.job] for path, output in plan.graph.outputs.items()},
        unknown=[f"private/{name}/" for name in plan.rosters if not plan.has_roster_file(name)],
        unshared=[
            f"public/{name}.csv" for name, dataset in plan.config.datasets.items() if not dataset.share
        ],
        # If any document is published, every copy for students is checked against every key.
        trees=plan.trees if documents else {},
        verdicts={
            job.wildcards["model"]: job.outputs["diagnostics"] for job in jobs if job.rule == "diagnose"
        },
        fits=[job.outputs["fit"] for job in jobs if job.rule == "fit"],
        columns={
            job.outputs["source"]: _column_places(plan, job.wildcards["dataset"])
            for job in jobs
            if job.rule == "load"
        },
        record={
            "config": files.digest(plan.config_values),
            "inputs": plan.input_hashes(),
            "seed": plan.config.seed,
            "versions": fingerprint.versions(),
        },
        causes=rebuild_causes(plan),
        refusal=refusal_to_alter(plan, outputs),
    )


def _offer(output: Output) -> Offer:
    """A page is described by its document's tree, and a sheet by its student's answers."""
    job = output.job
    about = job.inputs.get("tree") or job.outputs.get("answers") or job.inputs.get("answers")
    if output.role == "grades":
        about = job.outputs["progress"]
    if output.format == "csv":
        about = None
    contents = job.inputs if job.rule == "bank" else {}
    owners = tuple(sorted(set(output.owners)))
    return Offer(job.name, job.log, about, owners, output.format, contents, job.programs)


def _upstream_logs(graph: Graph, outputs: Mapping[str, Output]) -> dict[str, str]:
    """The log of each job that only leads to these outputs, with one output that needs it."""
    seen = {output.job for output in outputs.values()}
    logs = {}
    for job, path in {output.job: path for path, output in outputs.items()}.items():
        waiting = graph.dependencies(job)
        while waiting:
            dependency = waiting.pop()
            if dependency not in seen:
                seen.add(dependency)
                logs[dependency.log] = path
                waiting += graph.dependencies(dependency)
    return logs


def _column_places(plan: Plan, dataset: str) -> dict[str, str | None]:
    """The config's line for each column that it describes."""
    columns = plan.config.datasets[dataset].columns
    return {column: plan.project.place("datasets", dataset, "columns", column) for column in columns}
