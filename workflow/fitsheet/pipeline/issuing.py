"""Write the record of an issue from the papers in results/, and bring that of an earlier release up to date.

These work on the project in the current folder, whose lock the caller holds.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from fitsheet import files
from fitsheet.config.project import Project
from fitsheet.document.layout import Layout, numbers_for_all
from fitsheet.pipeline.planning.papers import PlannedPaper, record_state
from fitsheet.pipeline.planning.plan import Plan
from fitsheet.pipeline.settings import Papers
from fitsheet.publish import manifest
from fitsheet.publish.privacy import make_private
from fitsheet.record import store
from fitsheet.record.check import is_recorded
from fitsheet.record.differences import struck_numbers
from fitsheet.record.holder import ISSUED, Holder
from fitsheet.record.papers import Paper
from fitsheet.record.store import FIRST_RELEASE, UNKNOWN_DIGESTS, Index, IssuedSet, Seal


def plan_with_records(project: Project) -> Plan:
    """Return a project's plan, after mending what a killed command left and adopting what 0.2.0 issued."""
    store.recover(project.root)
    plan = Plan(project)
    pinned = [
        name
        for name, issued in plan.issued.items()
        if not (issued.seal or issued.damage) and name in plan.config.documents
    ]
    for name in pinned:
        adopt(plan, name)
    for issued in plan.issued.values():
        store.reseal(issued)
    return Plan(project) if pinned else plan


def adopt(plan: Plan, name: str, also: Sequence[Holder] = ()) -> None:
    """Record, as partial papers, what an earlier release pinned, and `also` what it built for these holders.

    Their answers are in files that the next build would overwrite.
    """
    from fitsheet.record.earlier import COMMON, EarlierSet  # Few builds need it.

    issued = plan.issued.get(name) or IssuedSet(Path(), name)
    table = f"private/{name}/answers.csv"
    written = manifest.read_manifest()["outputs"].get(table, {}).get("sha256")
    earlier = EarlierSet(name, is_edited=files.file_sha256(manifest.REPORTS / table) != written)
    index = issued.index
    contents = {}
    holders = list(also)
    if not index:
        seed = plan.config.seed if earlier.seed is None else earlier.seed
        term = earlier.term(plan.config.course)
        seal = Seal(term=term, seed=seed, readings=_readings(plan, name, earlier.release))
        index = Index(seal=seal)
        contents = dict(earlier.pins)
        if earlier.pins:
            holders += _pinned_holders(plan, name, earlier.pinned_stems)

    for holder in holders:
        paper = earlier.paper(replace(holder, redraw=earlier.redraw(holder)))
        contents[holder.paper_file] = paper.to_json().encode()
        _enter(index, paper)
        index.partial.append(holder.stem)
        if not earlier.has_key(holder):
            index.lacks_keys = True
            index.unchecked = files.read_record(issued.folder / COMMON)
    make_private(ISSUED)
    store.write_set(issued, index, contents)


def complete(plan: Plan, published: Papers) -> list[str]:
    """Fill in each partial paper among those that a build has just checked and published."""
    remarks = []
    for name, issued in plan.issued.items():
        if not (issued.index and issued.index.partial):
            continue
        partial = set(issued.index.partial)
        composed = set(published.composed.get(name, []))
        done = [
            paper
            for paper in plan.papers.get(name, [])
            if paper.holder.stem in partial
            and is_recorded(issued, paper.holder)
            and paper.key.outputs["paper"] in composed
        ]
        if done:
            remarks.append(
                f"{name} was issued by an earlier release, and its record now has its answers. "
                f"Commit {store.seal_path(name)}."
            )
            remarks += lost_keys_remark(issued)
            record(plan, name, done)
    return remarks


def lost_keys_remark(issued: IssuedSet) -> list[str]:
    """Return a remark for a set that is about to be completed, if some of its earlier keys were not found."""
    if not (issued.index and issued.index.lacks_keys):
        return []
    return [
        f"Not all the keys that {issued.name} went out with were found. Those papers keep their data, but "
        "their answers and ranges have been worked out again. Compare them with any printed key."
    ]


def record(
    plan: Plan,
    name: str,
    planned: Sequence[PlannedPaper],
    corrected: Collection[Holder] = (),
    withdrawn: Collection[Holder] = (),
) -> None:
    """Add these papers to a document's record. One that is there already stays, unless it is `corrected`."""
    issued = plan.issued.get(name) or IssuedSet(Path(), name)
    index = (
        issued.index.model_copy(deep=True)
        if issued.index
        else Index(seal=Seal(term="", seed=plan.config.seed))
    )
    index.seal.term = plan.config.course.term
    digests = plan.digests_without_records or plan.job_digests()
    contents = {}
    layouts = {}
    for each in planned:
        holder = each.holder
        composed = Paper.load(Path(each.key.outputs["paper"]))
        composed.whole = None
        _enter(index, composed)
        index.made |= {job.name: (digests[job], record_state(job)) for job in each.jobs}
        before = issued.paper(holder) if is_recorded(issued, holder) else None
        paper = _with_struck_questions(composed, before) if before else composed
        layouts[holder] = paper.layout
        if not before or holder in corrected or _adds_to(before, paper):
            contents[holder.paper_file] = paper.to_json().encode()
            if each.draw:
                contents[holder.data_file] = Path(each.draw.outputs["pin"]).read_bytes()
    for holder in withdrawn:
        _withdraw(index, holder)
    _seal_numbers(index.seal, layouts)
    _note_completed(index, [*layouts, *withdrawn], [paper.holder for paper in plan.papers[name]])
    if contents or index != issued.index:
        make_private(ISSUED)
        store.write_set(issued, index, contents)


def _adds_to(recorded: Paper, paper: Paper) -> bool:
    """Whether the same paper, composed again, tells more than its record does.

    A question may have been given an id to be known by, or be back with its working after it was struck.
    """
    if recorded.is_partial or paper.layout.numbers != recorded.layout.numbers:
        return True
    return not _with_working(paper) <= _with_working(recorded)


def _with_working(paper: Paper) -> set[str]:
    return {item.item_id for item in paper.items if item.step is not None or item.decision}


def _enter(index: Index, paper: Paper) -> None:
    """List a paper in the index, and seal what a clone may know of it."""
    holder = paper.holder
    index.holders[holder.stem] = holder
    seal = index.seal
    if holder.kind != "bank":
        seal.common_fits = paper.common_fits
    if holder.kind == "student":
        seal.has_students = True
    else:
        seal.papers[holder.stem] = UNKNOWN_DIGESTS if paper.is_partial else paper.digests


def _withdraw(index: Index, holder: Holder) -> None:
    del index.holders[holder.stem]
    index.files.pop(holder.paper_file)
    index.files.pop(holder.data_file, None)
    index.seal.papers.pop(holder.stem, None)
    index.seal.own_numbers.pop(holder.stem, None)
    index.seal.has_students = any(other.kind == "student" for other in index.holders.values())


def _seal_numbers(seal: Seal, layouts: Mapping[Holder, Layout]) -> None:
    seal.numbers = numbers_for_all(layouts.values())
    for holder, layout in layouts.items():
        seal.own_numbers.pop(holder.stem, None)
        if holder.kind != "student" and layout.numbers != seal.numbers:
            seal.own_numbers[holder.stem] = layout.numbers


def _note_completed(index: Index, completed: Iterable[Holder], planned: Iterable[Holder]) -> None:
    """The paper of a student who has left stays partial."""
    partial = set(index.partial) - {holder.stem for holder in completed}
    index.partial = sorted(partial)
    if partial.isdisjoint(holder.stem for holder in planned):
        index.lacks_keys = False
        index.unchecked = {}


def _with_struck_questions(paper: Paper, issued: Paper) -> Paper:
    """A question that has been struck since is still on the paper that students hold."""
    struck = struck_numbers(issued, paper)
    paper.layout.numbers = issued.layout.numbers.updated(paper.layout.numbers)
    paper.layout.orders = issued.layout.orders | paper.layout.orders
    paper.questions += [question for question in issued.questions if question.number in struck]
    if not issued.is_partial:
        for position, item in enumerate(issued.items):
            if item.question in struck or item.item_id in paper.layout.dropped_items:
                # Its steps were those of the earlier working.
                paper.items.insert(position, item.model_copy(update={"step": None, "decision": []}))
    return paper


def _pinned_holders(plan: Plan, name: str, stems: Collection[str]) -> list[Holder]:
    """Papers that have neither data nor shuffles of their own left no pin, and were all issued."""
    planned = [paper.holder for paper in plan.papers.get(name, [])]
    holders = [
        holder
        for holder in planned
        if holder.kind != "student" and (holder.stem in stems or holder.kind == "handout" or not stems)
    ]
    names = {holder.id.casefold(): holder.name for holder in planned}
    redraws = plan.config.documents[name].redraw
    for stem in sorted(stems):
        if stem.startswith("student-"):
            id = unquote(stem.removeprefix("student-"))
            holders.append(Holder("student", id, names.get(id.casefold(), ""), redraws.get(id, 0)))
    return holders


def _readings(plan: Plan, name: str, release: str) -> dict[str, tuple[str, bool]]:
    """Pinned data bring their own order of levels, so 0.2.0's is needed only for what all papers share."""
    common = plan.common_subjects(name)
    drawn = plan.class_sets[name].refitted if name in plan.class_sets else []
    readings = {}
    for subject in (*drawn, *common):
        dataset = plan.subjects.dataset_of(subject)
        if dataset:
            readings[dataset] = (release, subject in common or release == FIRST_RELEASE)
    return readings
