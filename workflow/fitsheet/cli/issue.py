"""fitsheet issue: record what a document's students were given, correct that record, or retire it."""

import subprocess
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from fitsheet import files
from fitsheet import formatting as fmt
from fitsheet.cli.child_build import build_command, build_quietly
from fitsheet.cli.project import enter, locked
from fitsheet.config.loading import load_project
from fitsheet.errors import FitsheetError, InputError, listing, suggestion
from fitsheet.pipeline import issuing, receipts
from fitsheet.pipeline.planning.issued import not_here, obstacle, refusal_unless_corrected, withdrawn_holders
from fitsheet.pipeline.planning.papers import PlannedPaper
from fitsheet.pipeline.planning.plan import Plan
from fitsheet.publish import archive, manifest, transaction
from fitsheet.record import store
from fitsheet.record.check import changed_papers, is_recorded, refusal
from fitsheet.record.differences import summary, would_renumber
from fitsheet.record.holder import ISSUED, Holder
from fitsheet.record.papers import Paper
from fitsheet.record.store import IssuedSet

_NOUNS = {"student": "student", "version": "version", "bank": "bank version"}
_MOST_NAMED = 5


def run(options: Namespace) -> int:
    """Record a document as reports/ holds it and bring its files up to date, or else retire it."""
    enter(options.project)
    name = options.name
    if options.retire:
        with locked():
            _retire(name, options.project)
        return 0

    with locked():
        plan = _checked_plan(name, options.correct)
        was_issued = name in plan.issued
        built_earlier = _built_by_earlier_release(plan, name)
        if built_earlier:
            issuing.adopt(plan, name, built_earlier)
    try:
        if built_earlier:
            with locked():
                plan = _checked_plan(name, options.correct)
        targets = _results_to_build(plan, name)
        if targets:
            build_quietly("--", *targets)
        with locked():
            _record(_checked_plan(name, options.correct), name, options)
    except FitsheetError:
        if built_earlier and not was_issued:
            store.remove_set(IssuedSet(Path(), name))
        raise
    return subprocess.run(build_command("--only", name)).returncode


def _retire(name: str, project: Path) -> None:
    store.recover(Path())
    names = store.issued_names(Path())
    if name not in names:
        raise InputError(f"'{name}' has not been issued. {suggestion(name, names) if names else ''}".strip())
    issued = store.open_set(Path(), name)
    kept = archive.keep(Path(), issued.paths())
    store.remove_set(issued)
    print(f"The next build of {name} follows the config. Its record is kept in {project / kept}/.")
    for reminder in _left_from_the_issue(issued):
        print(reminder)


def _left_from_the_issue(issued: IssuedSet) -> Iterator[str]:
    """The settings that would carry a retired set's papers, or decisions about them, over to a new class."""
    try:
        config = load_project(Path()).config
    except InputError:
        return  # The next build says what is wrong with it.
    document = config.documents.get(issued.name)
    if not document:
        return
    if not issued.seal or issued.seal.seed == config.seed:
        yield "The same `seed` gives the same papers again, so change it for a new class."
    settings = [f"`{key}`" for key in ("drop", "redraw", "responses", "marks") if getattr(document, key)]
    if settings:
        yield f"A new class would also inherit {fmt.series(settings)}, under documents.{issued.name}."


def _checked_plan(name: str, is_correcting: bool) -> Plan:
    """The project's plan, once it is clear that nothing in the config rules the command out."""
    project = load_project(Path())
    # The manifest must say what reports/ holds, though the last build was killed while it published.
    transaction.finish_interrupted()
    plan = issuing.plan_with_records(project)
    if name in plan.rosters:
        plan.project.require(plan.rosters[name], "documents", name, "roster")
    if name not in plan.papers:
        if name in plan.config.documents and plan.config.documents[name].practice:
            raise InputError(f"{name} is a practice page, whose answers are public and need no record.")
        if name in plan.config.documents:
            raise InputError(f"{name} asks nothing, so it has no key to record.")
        raise InputError(f"The config has no document '{name}'. {suggestion(name, plan.papers)}")
    issued = plan.issued.get(name)
    if not issued:
        if is_correcting:
            raise InputError(f"{name} has not been issued, so there is nothing to correct. Just build it.")
        return plan
    problem = obstacle(plan, issued)
    if not problem and not issued.index:
        problem = not_here(name)
    if not problem and not is_correcting:
        problem = refusal_unless_corrected(plan, issued)
    if problem:
        raise InputError(problem)
    return plan


def _unrecorded(plan: Plan, name: str) -> list[PlannedPaper]:
    issued = plan.issued.get(name) or IssuedSet(Path(), name)
    return [paper for paper in plan.papers[name] if not is_recorded(issued, paper.holder)]


def _built_by_earlier_release(plan: Plan, name: str) -> list[Holder]:
    """The holders of papers that are not yet recorded, and are in reports/ with no hash in its manifest."""
    published = manifest.read_manifest()
    offered = [output.job for path, output in plan.graph.outputs.items() if path in published["outputs"]]
    jobs = set(plan.graph.closure(offered))
    recorded = plan.issued[name].holders if name in plan.issued else {}
    if any(paper.key.name in published.get("papers", {}) for paper in plan.papers[name]):
        return []
    return [
        paper.holder for paper in plan.papers[name] if paper.key in jobs and paper.holder.stem not in recorded
    ]


def _results_to_build(plan: Plan, name: str) -> list[str]:
    """The papers that are out of date. Snakemake restores a result that led to one only if it is named."""
    keys = [paper.key for paper in plan.papers[name]]
    stale = set(receipts.stale(Path(), plan.graph.closure(keys)))
    papers = {key: key.outputs["paper"] for key in keys if key in stale}
    upstream = plan.graph.closure(key for key, paper in papers.items() if Path(paper).exists())
    lost = [path for job in upstream for path in job.outputs.values() if not Path(path).exists()]
    return [*papers.values(), *lost]


def _record(plan: Plan, name: str, options: Namespace) -> None:
    if _results_to_build(plan, name):
        raise InputError(
            f"The project changed while {name} was being issued, so nothing was recorded. Try again."
        )
    issued = plan.issued.get(name) or IssuedSet(Path(), name)
    papers = {each.holder: Paper.load(Path(each.key.outputs["paper"])) for each in plan.papers[name]}
    changed = changed_papers(issued, list(papers.values()))
    if changed and (not options.correct or would_renumber(list(changed.values()))):
        raise InputError(refusal(issued, changed))
    _refuse_unpublished(plan, issued, papers, options.correct)

    withdrawn = withdrawn_holders(plan, issued)
    unrecorded = [paper.holder for paper in _unrecorded(plan, name)]
    is_replacing = any(holder.stem in issued.holders for holder in unrecorded)
    if changed or withdrawn or is_replacing or refusal_unless_corrected(plan, issued):
        kept = archive.keep(Path(), [*issued.paths(), *_published_keys(name)])
        print(f"The earlier record and keys are kept in {options.project / kept}/.")
    elif options.correct:
        print(f"Every paper of {name} is as it was issued, so there is nothing to correct.")
    was_for_term = issued.seal.term if issued.seal else plan.config.course.term
    issuing.record(plan, name, plan.papers[name], corrected=changed, withdrawn=withdrawn)

    if changed:
        print("\n".join([f"Corrected {fmt.count(len(changed), 'paper')} of {name}:", *summary(changed)]))
    if withdrawn:
        print(f"Withdrew {listing(withdrawn, _MOST_NAMED)}.")
    if was_for_term != plan.config.course.term:
        print(
            f"The papers that were issued for '{was_for_term}' are now headed '{plan.config.course.term}'. "
            f"For new ones: fitsheet issue {name} --retire"
        )
    if unrecorded:
        print(f"Recorded {_counted(unrecorded) or name} in {options.project / ISSUED / name}/.")
    for remark in issuing.lost_keys_remark(issued):
        print(remark)
    print(f"Commit {options.project / store.seal_path(name)}. Git ignores the record, so back that up.")


def _refuse_unpublished(
    plan: Plan, issued: IssuedSet, papers: dict[Holder, Paper], is_correcting: bool
) -> None:
    """What students hold is what was last published, so to record anything else would be a trap.

    A correction changes keys on purpose, but even a late student keeps their data.
    """
    published = manifest.read_manifest()
    data_hashes = {
        output.job: published["outputs"][path]["sha256"]
        for path, output in plan.graph.outputs.items()
        if output.job.rule == "variant" and path in published["outputs"]
    }
    hashes = issued.index.files if issued.index else {}
    differing = []
    for each in plan.papers[issued.name]:
        holder = each.holder
        if is_recorded(issued, holder) and (not each.draw or holder.data_file in hashes):
            continue
        _substance, digest = papers[holder].digests
        has_other_paper = published.get("papers", {}).get(each.key.name, digest) != digest
        data = files.file_sha256(Path(each.draw.outputs["csv"])) if each.draw else None
        has_other_data = each.draw and data_hashes.get(each.draw, data) != data
        if has_other_data or (has_other_paper and not is_correcting):
            differing.append(holder)
    if differing and is_correcting:
        raise InputError(
            f"The record lacks {listing(differing, _MOST_NAMED)}, who would get other data than reports/ "
            f"holds, so nothing was corrected. Undo the change, run `fitsheet issue {issued.name}`, and "
            "then make it again."
        )
    if differing:
        raise InputError(
            f"The project now gives {listing(differing, _MOST_NAMED)} other numbers than reports/ holds, so "
            "nothing was recorded. Undo the change to keep what is there, or build first to take these."
        )


def _published_keys(name: str) -> list[str]:
    """The files in reports/ that hold a document's answers."""
    folder = manifest.REPORTS / "private"
    patterns = (
        f"{name}-key.*",
        f"{name}/keys/*",
        f"{name}/answers.csv",
        f"{name}/moodle.xml",
        f"{name}/canvas.zip",
    )
    return [
        path.as_posix() for pattern in patterns for path in sorted(folder.glob(pattern)) if path.is_file()
    ]


def _counted(holders: Iterable[Holder]) -> str:
    counts = Counter(_NOUNS[holder.kind] for holder in holders if holder.kind in _NOUNS)
    return fmt.series(fmt.count(count, noun) for noun, count in counts.items()) if counts else ""
