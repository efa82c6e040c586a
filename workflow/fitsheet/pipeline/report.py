"""One report with no project: the steps of a build, run in a temporary folder."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from fitsheet import files
from fitsheet.config.project import Project
from fitsheet.config.schema import Config
from fitsheet.errors import FitsheetError
from fitsheet.pipeline import pandoc, pango
from fitsheet.pipeline.overwriting import refuse_to_overwrite
from fitsheet.pipeline.planning.plan import Plan
from fitsheet.pipeline.report_folder import ReportFolder
from fitsheet.pipeline.runner import Runner
from fitsheet.pipeline.workers import Workers
from fitsheet.publish.manifest import refuse_warnings
from fitsheet.results.report import Report

# The file that each default format writes.
FILES = {"html": "report.html", "pdf": "report.pdf", "json": "results.json"}
_FILES_OF_ANY_FORMAT = FILES | {"docx": "report.docx"}


class WrittenReport(NamedTuple):
    """A model's results, the files that were written, and any warnings."""

    results: Report
    paths: list[Path]
    warnings: list[str]


def write_report(
    workers: Workers,
    config: Config,
    data: Path | Mapping[str, Path],
    folder: Path,
    formats: Collection[str],
    new_rows: Path | None = None,
    strict: bool = False,
) -> WrittenReport:
    """Write the report of a config's one model into a folder.

    `data` is the data file or, if that has been read already, the outputs of the rule `load` by role.
    `new_rows` is a file of rows to predict. With `strict`, a warning is an error, and nothing is written.
    """
    warnings = []
    if "docx" in formats:
        pandoc.require()
    if "pdf" in formats and not pango.can_print():
        if list(formats) == ["pdf"]:
            raise FitsheetError(pango.NO_PANGO)
        formats = [format for format in formats if format != "pdf"]
        warnings.append(pango.NO_PANGO)

    [model] = config.models.values()
    names = [_FILES_OF_ANY_FORMAT[format] for format in formats if format != "csv"]
    if new_rows:
        names.append("predictions.csv")
    if model.residuals:
        names.append("residuals.csv")
    targets = {name: folder / name for name in names}
    inputs = [path for path in (data, new_rows) if isinstance(path, Path)]
    refuse_to_overwrite(folder, targets.values(), inputs)

    plan = Plan(Project(workers.root, config))
    runner = Runner(workers, workers.root)
    _use_outside_files(plan, runner, data, new_rows)
    outputs = {Path(path).name: output for path, output in plan.graph.outputs.items()}
    page = outputs["report.html"].job.settings
    page.links = {text: file for text, file in page.links.items() if file in targets}

    wanted = [*targets, "results.json"]
    if "csv" in formats:
        wanted.append("tables")
    jobs = plan.graph.closure(outputs[name].job for name in wanted)
    runner.run(plan, jobs)
    warnings = list(
        dict.fromkeys([*warnings, *(warning for job in jobs for warning in runner.warnings(job))])
    )
    if strict:
        refuse_warnings(warnings)
    contents = {path: runner.locations[outputs[name].source].read_bytes() for name, path in targets.items()}
    tables = None
    if "csv" in formats:
        listing = files.read_json(runner.locations[outputs["tables"].source])
        tables = {name: (workers.root / path).read_bytes() for name, path in listing.items()}
    tree = runner.locations.get(outputs["report.html"].job.inputs["tree"])
    report_folder = ReportFolder(folder, files.file_sha256(tree) if tree else None, inputs)
    paths = report_folder.write(contents, tables)
    warnings += report_folder.warnings
    results = Report.load(runner.locations[outputs["results.json"].source])
    return WrittenReport(results, paths, warnings)


def _use_outside_files(
    plan: Plan, runner: Runner, data: Path | Mapping[str, Path], new_rows: Path | None
) -> None:
    """A plan expects its files inside the project, but these stay wherever the user has them."""
    [load] = plan.graph.jobs_of("load")
    load.files = []
    if isinstance(data, Path):
        load.settings.file = str(data.absolute())
    else:
        runner.supply(load, data)
    if new_rows:
        [predict] = plan.graph.jobs_of("predict")
        predict.files = []
        predict.settings.file = str(new_rows.absolute())
