"""The step that fills reports/."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from fitsheet import files
from fitsheet.describe.text.data_used import reading_decisions
from fitsheet.describe.views.zeros import clear_noise
from fitsheet.errors import InputError, suggestion
from fitsheet.pipeline.settings import Page, Papers
from fitsheet.pipeline.steps import Files
from fitsheet.pipeline.steps.provenance import fit_hash
from fitsheet.pipeline.steps.rerun import add_movements, published_runs
from fitsheet.pipeline.steps.saved import SavedResults
from fitsheet.pipeline.steps.templates import read_theme
from fitsheet.publish import manifest, transaction
from fitsheet.publish.lapsed import removing_lapsed
from fitsheet.publish.publication import PracticeSets, Publication
from fitsheet.publish.publisher import publish as publish_reports
from fitsheet.publish.summary import OUTCOME
from fitsheet.record.check import check, check_answered, check_shared_data
from fitsheet.record.papers import Paper
from fitsheet.record.store import open_set
from fitsheet.results.fit import FitResult
from fitsheet.results.source import Source


def publish(inputs: Files, outputs: Files, settings: tuple[Publication, Page, Papers]) -> None:
    """Check the finished files and copy them into reports/. The page gives the indexes their look."""
    publication, page, papers = settings
    if publication.refusal:
        raise InputError(publication.refusal)
    transaction.finish_interrupted()
    composed = {
        name: {path: Paper.load(inputs[path]) for path in paths} for name, paths in papers.composed.items()
    }
    remarks = _check_issued(papers, composed, inputs)
    publication.record["answers"] = _answer_hashes(papers, composed)
    publication.record["papers"] = _paper_hashes(papers, composed)
    for path, places in publication.columns.items():
        _refuse_unknown_columns(Source.load(inputs[path]), places)
    for name, copies in publication.trees.items():
        if copies.practice:
            _refuse_private_samples(name, copies.practice, inputs)
    decisions = []
    for path in publication.fits:
        fit = FitResult.load(inputs[path])
        decisions += [f"{fit.usage.source.file}: {sentence}" for sentence in reading_decisions(fit)]
    before = published_runs()
    with removing_lapsed(publication) as removals:
        remarks = [*dict.fromkeys(decisions), *remarks, *removals]
        outcome = publish_reports(publication, inputs, read_theme(page), remarks)
    add_movements(outcome, before, publication, inputs)
    files.write(OUTCOME, outcome.to_json())
    shutil.copyfile(manifest.REPORTS / manifest.MANIFEST, outputs["manifest"])


def _check_issued(papers: Papers, composed: Mapping[str, Mapping[str, Paper]], inputs: Files) -> list[str]:
    """Raise an InputError if anything issued would change, and otherwise return remarks on it."""
    remarks = []
    refusals = []
    for name in papers.issued:
        issued = open_set(Path(), name)
        try:
            if name in composed:
                remarks += check(issued, list(composed[name].values()), name in papers.with_keys)
            else:
                fits = [clear_noise(FitResult.load(inputs[path])) for path in papers.common_fits[name]]
                columns = _column_hashes(papers.common_columns[name], inputs)
                check_shared_data(issued, [*map(fit_hash, fits), *columns])
        except InputError as error:
            refusals.append(str(error))
    if refusals:
        raise InputError("\n\n".join(refusals))
    return remarks


def _column_hashes(named: list[tuple[str, str, list[str]]], inputs: Files) -> list[str]:
    if not named:
        return []
    from fitsheet.pipeline.steps.datasets import SavedDataset  # NumPy and pandas are slow to load

    hashes = []
    for table, source, columns in named:
        hashes += SavedDataset.of_files(inputs[table], inputs[source], columns, levels={}).hashes()
    return hashes


def _paper_hashes(papers: Papers, composed: Mapping[str, Mapping[str, Paper]]) -> dict[str, str]:
    """By job, a hash of the paper that reports/ holds, by which `fitsheet issue` knows what went out."""
    by_path = {path: paper for by_path in composed.values() for path, paper in by_path.items()}
    earlier = manifest.read_manifest().get("papers", {})
    hashes = {}
    for job, path in papers.jobs.items():
        if path in by_path:
            _substance, hashes[job] = by_path[path].digests
        elif job in earlier:
            hashes[job] = earlier[job]
    return hashes


def _refuse_private_samples(name: str, practice: PracticeSets, inputs: Files) -> None:
    """Two samples of a small data set may well be the same rows, and then have the same answers."""

    def fit_hashes(path: str) -> list[str]:
        saved = SavedResults({"fits": inputs[path]})
        hashes = [fit_hash(clear_noise(fit)) for fit in saved.drawn_fits()]
        return [*hashes, saved.sampled_rows] if saved.sampled_rows else hashes

    holders = {fit: holder for path, holder in practice.private_samples.items() for fit in fit_hashes(path)}
    for number, path in enumerate(practice.samples, 1):
        for fit in fit_hashes(path):
            if fit in holders:
                raise InputError(
                    f"Set {number} of the practice page {name} has the same data as {holders[fit]}, "
                    f"whose key is private. Nothing was published. Give {name} another number of `rows` "
                    "or, if it has a model, `draw: simulate`.",
                    practice.place,
                )


def _answer_hashes(papers: Papers, composed: Mapping[str, Mapping[str, Paper]]) -> dict[str, list[object]]:
    """By job, the `redraw` and a hash of the answers of the paper that reports/ holds.

    Once there are responses, those of a paper that is not on record may not change, or it is an InputError.
    """
    earlier = manifest.read_manifest().get("answers", {})
    hashes = {job: earlier[job] for job in papers.jobs if job in earlier}
    jobs = {path: job for job, path in papers.jobs.items()}
    for name, by_path in composed.items():
        changed = []
        for path, paper in by_path.items():
            now = hashes[jobs[path]] = [paper.holder.redraw, paper.answers_digest]
            redraw, digest = earlier.get(jobs[path], now)
            if redraw == paper.holder.redraw and digest != paper.answers_digest:
                changed.append(paper.holder)
        if changed and name in papers.answered:
            check_answered(open_set(Path(), name), changed, papers.answered[name])
    return hashes


def _refuse_unknown_columns(source: Source, places: Mapping[str, str | None]) -> None:
    """The config's `columns` are checked only here, so that editing a label does not reread the file."""
    for name, place in places.items():
        if not source.column(name):
            advice = suggestion(name, (column.name for column in source.columns))
            raise InputError(f"{source.file} has no column '{name}'. {advice}", place)
