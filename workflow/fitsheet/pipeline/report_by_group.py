"""A report for each group, and their overview, with no project."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from fitsheet.config.schema import Config
from fitsheet.pipeline.leftovers import GROUPS, Leftovers
from fitsheet.pipeline.overwriting import refuse_to_overwrite
from fitsheet.pipeline.report import TABLES, ReportRun
from fitsheet.pipeline.steps.group_files import files_by_group
from fitsheet.pipeline.workers import Workers
from fitsheet.publish.publication import ANY_GROUP
from fitsheet.results.fit import FitResult
from fitsheet.results.groups import Overview


class WrittenGroups(NamedTuple):
    """The groups side by side, the fit of one of them, the overview's files, and any warnings."""

    overview: Overview
    fit: FitResult
    paths: list[Path]
    warnings: list[str]


def write_group_reports(
    workers: Workers, config: Config, data: Path, folder: Path, formats: Collection[str], strict: bool
) -> WrittenGroups:
    """Write the overview of a config's one model into a folder, and each group's report into one within."""
    run = ReportRun(workers, config, data, formats)
    own = [GROUPS, *(name for name in run.names if name in run.outputs)]
    refuse_to_overwrite(folder, [folder / name for name in own], run.inputs)
    _drop_dead_links(run)
    of_groups = [f"{ANY_GROUP}/{name}" for name in (*run.names, "results.json", *run.tables)]
    run.make([*own, *run.tables, *of_groups], strict)

    overview = Overview.load(run.location(GROUPS))
    leftovers = Leftovers(folder, run.inputs)
    _write_groups(run, folder, overview)
    contents = {folder / name: run.location(name).read_bytes() for name in own}
    paths = run.write(folder, contents, run.listed(TABLES), run.tree(), results=None)
    leftovers.remove_groups(kept=[group.folder for group in overview.fitted])
    fit = FitResult.load(run.runner.locations[run.outputs[GROUPS].job.outputs["fit"]])
    return WrittenGroups(overview, fit, paths, run.warnings + leftovers.warnings)


def _write_groups(run: ReportRun, folder: Path, overview: Overview) -> None:
    """Every group's folder is checked before any is written to."""
    contents = _by_group(run, run.names)
    tables = _by_group(run, run.tables)
    results = _by_group(run, ["results.json"])
    trees = _trees(run)
    groups = [group.folder for group in overview.fitted]
    for group in groups:
        refuse_to_overwrite(folder / group, [folder / group / name for name in contents[group]], run.inputs)
    for group in groups:
        by_path = {folder / group / name: content for name, content in contents[group].items()}
        run.write(folder / group, by_path, tables[group], trees.get(group), results[group]["results.json"])


def _drop_dead_links(run: ReportRun) -> None:
    written = [*run.names, GROUPS, "../report.html"]
    [each_group, *_] = [
        job for job in run.plan.graph.jobs_of("write_groups") if job.settings.name == "report.html"
    ]
    # The batches share one record of the page's settings.
    for page in (run.outputs["report.html"].job.settings, each_group.settings.settings):
        page.links = {text: file for text, file in page.links.items() if file in written}


def _by_group(run: ReportRun, names: Collection[str]) -> dict[str, dict[str, bytes]]:
    """The contents of these files, or of those in these folders, by group and then by file name."""
    contents: dict[str, dict[str, bytes]] = defaultdict(dict)
    for name in names:
        for path, content in run.listed(f"{ANY_GROUP}/{name}").items():
            group, *_, file = path.split("/")
            contents[group][file] = content
    return contents


def _trees(run: ReportRun) -> dict[str, Path]:
    """The document tree of each group's report, if those have been made."""
    jobs = run.plan.graph.jobs_of("compose_groups")
    listings = (run.runner.locations.get(job.outputs["listing"]) for job in jobs)
    return {group: saved["tree"] for group, saved in files_by_group(filter(None, listings)).items()}
