"""One report with no project: the steps of a build, run in a temporary folder."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from fitsheet import files
from fitsheet.config.project import Project
from fitsheet.config.schema import Config
from fitsheet.errors import FitsheetError
from fitsheet.pipeline import pandoc, pango
from fitsheet.pipeline.leftovers import Leftovers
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
TABLES = "tables/"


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
    run = ReportRun(workers, config, data, formats, new_rows)
    targets = {name: folder / name for name in run.names}
    refuse_to_overwrite(folder, targets.values(), run.inputs)
    page = run.outputs["report.html"].job.settings
    page.links = {text: file for text, file in page.links.items() if file in targets}
    run.make([*targets, "results.json", *run.tables], strict)

    contents = {path: run.location(name).read_bytes() for name, path in targets.items()}
    results = run.location("results.json")
    leftovers = Leftovers(folder, run.inputs)
    paths = run.write(folder, contents, run.listed(TABLES), run.tree(), results.read_bytes())
    leftovers.remove_groups(kept=())
    return WrittenReport(Report.load(results), paths, run.warnings + leftovers.warnings)


class ReportRun:
    """The jobs of a config's one model. Its files go by their paths within the model's folder."""

    def __init__(
        self,
        workers: Workers,
        config: Config,
        data: Path | Mapping[str, Path],
        formats: Collection[str],
        new_rows: Path | None = None,
    ) -> None:
        self.warnings: list[str] = []
        [(name, model)] = config.models.items()
        # The files that were asked for, and the folder of tables if that was.
        self.names = [_FILES_OF_ANY_FORMAT[format] for format in self._usable(formats) if format != "csv"]
        if new_rows:
            self.names.append("predictions.csv")
        if model.residuals:
            self.names.append("residuals.csv")
        self.tables = [TABLES] if "csv" in formats else []
        # The user's files that it reads.
        self.inputs = [path for path in (data, new_rows) if isinstance(path, Path)]

        self.plan = Plan(Project(workers.root, config))
        self.runner = Runner(workers, workers.root)
        self._use_outside_files(data, new_rows)
        outputs = self.plan.graph.outputs.items()
        self.outputs = {path.removeprefix(f"private/analyses/{name}/"): output for path, output in outputs}

    def make(self, names: Collection[str], strict: bool) -> None:
        """Run the jobs that make these files, and note their warnings. With `strict`, one is an error."""
        jobs = self.plan.graph.closure(self.outputs[name].job for name in names)
        self.runner.run(self.plan, jobs)
        of_jobs = (warning for job in jobs for warning in self.runner.warnings(job))
        self.warnings = list(dict.fromkeys([*self.warnings, *of_jobs]))
        if strict:
            refuse_warnings(self.warnings)

    def location(self, name: str) -> Path:
        """Return where a file that has been made lies."""
        return self.runner.locations[self.outputs[name].source]

    def listed(self, name: str) -> dict[str, bytes]:
        """Return the contents of each file in a listing by its name there, or nothing if it was not made."""
        if self.outputs[name].source not in self.runner.locations:
            return {}
        listing = files.read_json(self.location(name))
        return {file: (self.runner.folder / path).read_bytes() for file, path in listing.items()}

    def tree(self) -> Path | None:
        """Return the report's document tree, if that has been made."""
        return self.runner.locations.get(self.outputs["report.html"].job.inputs["tree"])

    def write(
        self,
        folder: Path,
        contents: Mapping[Path, bytes],
        tables: Mapping[str, bytes],
        tree: Path | None,
        results: bytes | None,
    ) -> list[Path]:
        """Write one report's files and any tables, remove those of any other, and return the paths."""
        report_folder = ReportFolder(folder, files.file_sha256(tree) if tree else None, self.inputs)
        paths = report_folder.write(contents, tables if self.tables else None)
        leftovers = Leftovers(folder, self.inputs)
        leftovers.remove_other_reports(paths, tree, results)
        self.warnings += report_folder.warnings + leftovers.warnings
        return paths

    def _usable(self, formats: Collection[str]) -> list[str]:
        """Without Pango, a PDF is left out with a warning, unless it is all that was asked for."""
        if "docx" in formats:
            pandoc.require()
        if "pdf" not in formats or pango.can_print():
            return list(formats)
        if list(formats) == ["pdf"]:
            raise FitsheetError(pango.NO_PANGO)
        self.warnings.append(pango.NO_PANGO)
        return [format for format in formats if format != "pdf"]

    def _use_outside_files(self, data: Path | Mapping[str, Path], new_rows: Path | None) -> None:
        """A plan expects its files inside the project, but these stay wherever the user has them."""
        [load] = self.plan.graph.jobs_of("load")
        load.files = []
        if isinstance(data, Path):
            load.settings.file = str(data.absolute())
        else:
            self.runner.supply(load, data)
        if new_rows:
            [predict] = self.plan.graph.jobs_of("predict")
            predict.files = []
            predict.settings.file = str(new_rows.absolute())
