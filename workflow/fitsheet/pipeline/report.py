"""One report with no project: the steps of a build, in a temporary folder."""

from collections.abc import Collection, Mapping
from pathlib import Path

from fitsheet import files
from fitsheet.config.loading import Project
from fitsheet.config.schema import Config
from fitsheet.errors import FitsheetError, InputError
from fitsheet.pipeline import fingerprint
from fitsheet.pipeline.plan import Plan
from fitsheet.pipeline.runner import Runner
from fitsheet.pipeline.workers import Workers
from fitsheet.results.report import Report

FILES = {"html": "report.html", "pdf": "report.pdf", "json": "results.json"}
# Each export, and how its header ends.
_EXPORTS = {
    "predictions.csv": b",estimate,ci_lower,ci_upper,pi_lower,pi_upper,extrapolation\n",
    "residuals.csv": b",fitted,residual,leverage,studentised,cooks_distance\n",
}
_SIGNATURES = {".html": b'<meta name="generator" content="fitsheet">', ".json": b'\n "generator": "fitsheet"'}


def write_report(
    workers: Workers,
    config: Config,
    data: Path | Mapping[str, Path],
    folder: Path,
    formats: Collection[str],
    new_rows: Path | None = None,
) -> tuple[Report, list[Path], list[str]]:
    """The results, the files that were written, and any warnings.

    The config has one data set and one model. `data` is a file, or the outputs of reading one.
    """
    warnings = []
    if "pdf" in formats and not fingerprint.can_print():
        if list(formats) == ["pdf"]:
            raise FitsheetError(fingerprint.NO_PANGO)
        formats, warnings = [format for format in formats if format != "pdf"], [fingerprint.NO_PANGO]
    [model] = config.models.values()
    exports = ["predictions.csv"] * bool(new_rows) + ["residuals.csv"] * model.residuals
    targets = {name: folder / name for name in (*map(FILES.__getitem__, formats), *exports)}
    _refuse_to_overwrite(
        folder, targets.values(), [each for each in (data, new_rows) if isinstance(each, Path)]
    )

    plan, runner = Plan(Project(workers.root, config)), Runner(workers, workers.root)
    [load] = (job for job in plan.graph.jobs.values() if job.rule == "load")
    load.files = []
    if isinstance(data, Path):
        load.settings.file = str(data.absolute())
    else:
        runner.supply(load, data)
    outputs = {Path(path).name: output for path, output in plan.graph.outputs.items()}
    page = outputs["report.html"].job.settings
    page.links = {text: file for text, file in page.links.items() if file in targets}
    if new_rows:
        job = outputs["predictions.csv"].job
        job.files, job.settings.file = [], str(new_rows.absolute())
    runner.run(plan, [outputs[name].job for name in (*targets, "results.json")])
    for name, target in targets.items():
        files.write(target, runner.found[outputs[name].source].read_bytes())
        warnings += runner.found[outputs[name].job.log].read_text("utf-8").splitlines()
    report = Report.load(runner.found[outputs["results.json"].source])
    return report, list(targets.values()), list(dict.fromkeys(warnings))


def _refuse_to_overwrite(folder: Path, targets: Collection[Path], read: Collection[Path]) -> None:
    if blocker := next(
        (path for path in (folder, *folder.parents) if path.exists() and not path.is_dir()), None
    ):
        raise InputError(f"'{blocker}' is a file, not a folder. Choose another folder.")
    for path in targets:
        if path.exists() and any(map(path.samefile, read)):
            raise InputError(f"'{path}' is being read, and would be replaced. Choose another folder.")
        if path.is_symlink() or (path.exists() and not (path.is_file() and _is_ours(path))):
            raise InputError(
                f"'{path}' exists and fitsheet did not write it. Move it, or choose another folder."
            )


def _is_ours(path: Path) -> bool:
    if path.name in _EXPORTS:
        with path.open("rb") as stream:
            return stream.readline(1_000_000).endswith(_EXPORTS[path.name])
    content = path.read_bytes()
    if path.suffix in _SIGNATURES:
        return _SIGNATURES[path.suffix] in content
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(content) as pdf:
            # A viewer that saves someone's notes appends to the file or replaces the producer.
            made_by = pdf.get_metadata_value("Creator"), pdf.get_metadata_value("Producer").partition(" ")[0]
            return made_by == ("fitsheet", "WeasyPrint") and content.count(b"%%EOF") == 1
    except pypdfium2.PdfiumError:
        return False
