"""A report for each group, and their overview, with no project."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from fitsheet import files
from fitsheet.config.schema import Config
from fitsheet.pipeline.overwriting import is_ours, refuse_to_overwrite
from fitsheet.pipeline.report import FILES_OF_ANY_FORMAT, TABLES, ReportRun
from fitsheet.pipeline.report_folder import ReportFolder
from fitsheet.pipeline.steps.group_files import files_by_group
from fitsheet.pipeline.workers import Workers
from fitsheet.publish.publication import ANY_GROUP
from fitsheet.results.fit import FitResult
from fitsheet.results.groups import Overview

# It is written in every format, since it records which folders hold groups' reports.
GROUPS = "groups.json"
_FILES_OF_A_GROUP = (*FILES_OF_ANY_FORMAT.values(), "residuals.csv")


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
    run.make([*own, *run.tables, *(f"{ANY_GROUP}/{name}" for name in (*run.names, *run.tables))], strict)

    overview = Overview.load(run.location(GROUPS))
    earlier_groups = _earlier_groups(folder)
    contents = _by_group(run, run.names)
    tables = _by_group(run, run.tables)
    for group, of_group in contents.items():
        refuse_to_overwrite(folder / group, [folder / group / name for name in of_group], run.inputs)
    trees = _tree_hashes(run)
    for group in (group.folder for group in overview.fitted):
        ReportFolder(folder / group, trees.get(group), run.inputs).write(
            {folder / group / name: content for name, content in contents[group].items()},
            tables[group] if run.tables else None,
        )

    report_folder = ReportFolder(folder, run.tree_hash(), run.inputs)
    paths = report_folder.write(
        {folder / name: run.location(name).read_bytes() for name in own},
        run.listed(TABLES) if run.tables else None,
    )
    # Results on a group that has gone, or on all rows together, would pass for current ones.
    stale = [folder / "results.json", folder / "residuals.csv"]
    for group in earlier_groups - {group.folder for group in overview.fitted}:
        ReportFolder(folder / group, source=None, inputs=run.inputs).remove_tables()
        stale += [folder / group / name for name in _FILES_OF_A_GROUP]
    for path in stale:
        if is_ours(path) and not any(map(path.samefile, run.inputs)):
            files.remove(path, up_to=folder)
    fit = FitResult.load(run.runner.locations[run.outputs[GROUPS].job.outputs["fit"]])
    return WrittenGroups(overview, fit, paths, run.warnings + report_folder.warnings)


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


def _tree_hashes(run: ReportRun) -> dict[str, str | None]:
    listings = (
        run.runner.locations.get(job.outputs["listing"]) for job in run.plan.graph.jobs_of("compose_groups")
    )
    groups = files_by_group(filter(None, listings))
    return {group: files.file_sha256(saved["tree"]) for group, saved in groups.items()}


def _earlier_groups(folder: Path) -> set[str]:
    """The folders of the groups that an earlier overview here had reports on."""
    try:
        recorded = {group.folder for group in Overview.load(folder / GROUPS).fitted}
    except (OSError, ValidationError):
        return set()
    return {path.name for path in folder.iterdir() if path.name in recorded and not path.is_symlink()}
