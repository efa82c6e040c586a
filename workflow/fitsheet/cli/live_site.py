"""Build the pages that `fitsheet watch` serves, without Snakemake and without touching reports/."""

from functools import cache

from fitsheet.cli.preview import Site
from fitsheet.document.tree import Document
from fitsheet.pipeline import pango
from fitsheet.pipeline.graph import Output
from fitsheet.pipeline.planning.plan import Plan
from fitsheet.pipeline.planning.publication import current_outputs, planned_outputs
from fitsheet.pipeline.planning.sheets import add_sample_pages
from fitsheet.pipeline.runner import Runner
from fitsheet.pipeline.steps.templates import read_theme
from fitsheet.publish import manifest
from fitsheet.publish.index import about, index_page
from fitsheet.publish.publication import OPTIONAL_FORMATS, is_folder


def build_site(plan: Plan, runner: Runner) -> Site:
    """Bring every web page up to date, with a sample sheet and key for each class and exam."""
    last_build = manifest.read_manifest()
    planned = planned_outputs(plan, last_build)
    current = current_outputs(plan, last_build)
    published = {path: entry for path, entry in last_build["outputs"].items() if path in planned}
    out_of_date = published.keys() - current

    pages = _web_pages(plan)
    runner.run(plan, [page.job for page in pages.values()])
    # The trees are read now, because the next save will overwrite them, but parsed only for an index.
    trees = {path: runner.locations[page.job.inputs["tree"]].read_bytes() for path, page in pages.items()}

    @cache
    def index(folder: str) -> str:
        entries = dict(published)
        for path, tree in trees.items():
            entries[path] = about(Document.read(tree)) | {"job": pages[path].job.name}
        theme = read_theme(plan.documents.pages.html)
        return index_page(folder, entries, theme, out_of_date - pages.keys())

    entries_with_warnings = {path: published[path] for path in current & published.keys()}
    entries_with_warnings |= {path: {"warnings": runner.warnings(page.job)} for path, page in pages.items()}
    listed_as_out_of_date = set(last_build.get("out_of_date", []))
    return Site(
        pages={path: runner.locations[page.source].read_text("utf-8") for path, page in pages.items()},
        index=index,
        planned=planned.keys(),
        watched=[path for path, output in planned.items() if _is_watched(plan, path, output)],
        optional=[path for path, output in planned.items() if output.format in OPTIONAL_FORMATS],
        current=current,
        warnings=[*manifest.warnings(entries_with_warnings), *plan.notices],
        is_index_current=all(
            (entry["job"] in listed_as_out_of_date) == (path in out_of_date)
            for path, entry in published.items()
        ),
    )


def _web_pages(plan: Plan) -> dict[str, Output]:
    """The reports of a model's groups are too many to make on each save, and are served once published."""
    outputs = plan.graph.outputs.items()
    pages = {path: output for path, output in outputs if output.format == "html" and not is_folder(path)}
    for class_set in plan.class_sets.values():
        if class_set.document.has_sheets:
            pages |= add_sample_pages(class_set)
    return pages


def _is_watched(plan: Plan, path: str, output: Output) -> bool:
    """Watching publishes everything that it can, except class sets, banks and marks, which take too long."""
    if output.format in OPTIONAL_FORMATS:
        return False
    if output.format == "pdf" and not pango.can_print():
        return False
    if output.job.rule == "response_table":
        return not plan.config.documents[output.owners[0]].has_sheets
    return not manifest.is_in_class_folder(path)
