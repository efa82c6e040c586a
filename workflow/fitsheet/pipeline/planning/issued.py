"""Hold a plan against what has been issued, as far as that can be done before any paper is composed."""

import re
from collections.abc import Iterable, Mapping

from pydantic_core import to_jsonable_python

from fitsheet import files
from fitsheet import formatting as fmt
from fitsheet.config.schema import Analysis
from fitsheet.errors import listing
from fitsheet.pipeline import settings
from fitsheet.pipeline.graph import Output
from fitsheet.pipeline.planning.papers import PlannedPaper
from fitsheet.pipeline.planning.plan import Plan
from fitsheet.record.differences import ways_on
from fitsheet.record.holder import ISSUED, Holder
from fitsheet.record.store import IssuedSet, seal_path

_MOST_NAMED = 4
# What a spreadsheet does to an id that it takes for a number.
_LOST_IN_A_SPREADSHEET = re.compile(r"^0+(?=\d)|\.0+$")
# Settings that 0.2.0 did not have, and whose default is not None.
_LATER_DEFAULTS = {name: Analysis.model_fields[name].default for name in ("effect", "design")}


def papers_to_check(plan: Plan, outputs: Mapping[str, Output]) -> settings.Papers:
    """Return the papers behind some outputs."""
    run = set(plan.graph.closure(output.job for output in outputs.values()))
    papers = settings.Papers(
        composed={},
        jobs={},
        issued=[],
        with_keys=[],
        common_fits={},
        common_columns={},
        answered=plan.answered,
    )
    for name, planned in plan.papers.items():
        papers.jobs |= {paper.key.name: paper.key.outputs["paper"] for paper in planned}
        # An issued paper is checked even if only its data are asked for.
        composed = [
            paper.key.outputs["paper"]
            for paper in planned
            if paper.key in run or paper.student_copy in run or (name in plan.issued and paper.draw in run)
        ]
        if composed:
            papers.composed[name] = composed

    for name in sorted(plan.issued.keys() & plan.config.documents.keys()):
        own = [output for output in outputs.values() if name in output.owners]
        if not own:
            continue
        papers.issued.append(name)
        if any(map(_shows_ranges, own)):
            papers.with_keys.append(name)
        if name not in papers.composed:
            results = [plan.subjects.results.get(subject, {}) for subject in plan.common_subjects(name)]
            papers.common_fits[name] = [result["fit"] for result in results if "fit" in result]
            papers.common_columns[name] = _common_columns(plan, name)
    return papers


def _common_columns(plan: Plan, document: str) -> list[tuple[str, str, list[str]]]:
    named = plan.documents.named_columns(document)
    tables = {subject: plan.subjects.results[subject] for subject in named}
    return [
        (tables[subject]["table"], tables[subject]["source"], sorted(named[subject]))
        for subject in plan.common_subjects(document)
        if subject in named
    ]


def refusal_to_alter(plan: Plan, outputs: Mapping[str, Output]) -> str | None:
    """Return an error message if these outputs cannot be published as they were issued."""
    own_files = [output for output in outputs.values() if output.job.rule != "share"]
    documents = {owner for output in own_files for owner in output.owners} & plan.config.documents.keys()
    if not documents:
        return None
    refusals = []
    for name, issued in plan.issued.items():
        if name not in plan.config.documents:
            refusals.append(
                f"{name} has been issued, but the config no longer has a document of that name. Give it "
                f"that name again, or if it is over: fitsheet issue {name} --retire"
            )
        elif name in documents:
            refusals.append(obstacle(plan, issued) or refusal_unless_corrected(plan, issued) or "")
    return "\n\n".join(filter(None, refusals)) or None


def obstacle(plan: Plan, issued: IssuedSet) -> str | None:
    """Return an error message if a set can be neither built nor corrected."""
    name = issued.name
    if issued.damage:
        return issued.damage
    if issued.seal and issued.seal.has_students and not issued.index:
        return not_here(name)
    if not plan.papers.get(name) and name not in plan.rosters:
        return (
            f"{name} has been issued, and its template now asks nothing. Put its questions back, or if it "
            f"is over: fitsheet issue {name} --retire"
        )
    for paper in plan.papers.get(name, []):
        if _has_gained_or_lost_data(issued, paper):
            change = (
                "would now draw data of its own" if paper.draw else "would no longer have data of its own"
            )
            return (
                f"{name} has been issued, and {paper.holder} {change}. Put `variant` back as it was, or "
                f"start afresh with: fitsheet issue {name} --retire"
            )
    if name in plan.rosters and plan.has_roster_file(name):
        return _respelt_ids(plan, issued)
    return None


def not_here(name: str) -> str:
    """Return the message for a set whose seal is in git, but whose record is needed."""
    return (
        f"{name} has been issued, as {seal_path(name)} shows, but its record is not here, since git "
        f"ignores it. Copy {ISSUED / name}/ from where it was issued or from a backup. If the set is over: "
        f"fitsheet issue {name} --retire"
    )


def refusal_unless_corrected(plan: Plan, issued: IssuedSet) -> str | None:
    """Return an error message if the config has changed in a way that only `--correct` can accept."""
    name = issued.name
    if not issued.seal:
        return None
    term = plan.config.course.term
    if term != issued.seal.term:
        return (
            f"{name} was issued for the term '{issued.seal.term}', and `course.term` is now '{term}'.\n"
            f"For a new term, change `seed` too, and archive the old papers: fitsheet issue {name} --retire\n"
            f"If it is the same term, undo the edit, or record it: fitsheet issue {name} --correct"
        )
    withdrawn = withdrawn_holders(plan, issued)
    altered = _altered_subjects(plan, issued)
    if withdrawn:
        problem = f"the config no longer makes a paper for {listing(withdrawn, _MOST_NAMED)}"
    elif altered:
        problem = f"a change to {fmt.series(altered)} could alter every student's numbers"
    else:
        return None
    return "\n".join([f"{name} has been issued, and {problem}.", *ways_on(name)])


def withdrawn_holders(plan: Plan, issued: IssuedSet) -> list[Holder]:
    """Return the issued papers that the config no longer makes. A student may leave a roster freely."""
    planned = {paper.holder.stem for paper in plan.papers.get(issued.name, [])}
    sealed = {stem: Holder.of_stem(stem) for stem in issued.seal.papers} if issued.seal else {}
    return [
        holder
        for stem, holder in (issued.holders or sealed).items()
        if stem not in planned and not (holder.kind == "student" and issued.name in plan.rosters)
    ]


def _common_hashes(plan: Plan, document: str) -> dict[str, str]:
    """Return, as 0.2.0 made it, a hash of what decides each subject that all of a set's papers show alike."""
    return {
        subject: files.digest(_without_unset(to_jsonable_python(_ingredients(plan, subject))))
        for subject in plan.common_subjects(document)
    }


def _shows_ranges(output: Output) -> bool:
    is_handout_key = output.job.wildcards.get("document", "").endswith("-key")
    return is_handout_key or output.role == "key" or output.job.rule in ("gradebook", "bank")


def _has_gained_or_lost_data(issued: IssuedSet, paper: PlannedPaper) -> bool:
    index = issued.index
    if not index or paper.holder.stem not in index.holders:
        return False
    if paper.holder.data_file in index.files:
        return not paper.draw
    return bool(paper.draw) and paper.holder.stem not in index.partial


def _respelt_ids(plan: Plan, issued: IssuedSet) -> str | None:
    """A student who seems to have left while another has joined may be one person, who would get new data."""
    enrolled = {paper.holder.stem: paper.holder for paper in plan.papers[issued.name]}
    were_issued = _students(issued.holders.values())
    left = [holder for holder in were_issued if holder.stem not in enrolled]
    joined = [holder for holder in _students(enrolled.values()) if holder.stem not in issued.holders]
    by_id = {_LOST_IN_A_SPREADSHEET.sub("", holder.id): holder for holder in left}
    by_name = {holder.name.casefold(): holder for holder in left if holder.name}
    respelt = []
    for holder in joined:
        earlier = by_id.get(_LOST_IN_A_SPREADSHEET.sub("", holder.id)) or by_name.get(holder.name.casefold())
        if earlier:
            respelt.append(f"'{earlier.id}' is now '{holder.id}'")

    start = f"{plan.rosters[issued.name]}: {issued.name} has been issued"
    retire = f"If this is a new class: fitsheet issue {issued.name} --retire"
    if respelt:
        return (
            f"{start}, and {listing(respelt, _MOST_NAMED)}. A new id would get new data, so spell each as it "
            "was; a spreadsheet keeps leading zeros only in a column of text. If they are two people, list "
            f"both. {retire}"
        )
    moved = _under_other_ids(were_issued, enrolled)
    if moved:
        return (
            f"{start}, and {listing(moved, _MOST_NAMED)}. Each would get another student's paper, so put the "
            f"names back beside their ids. {retire}"
        )
    if left and len(left) == len(were_issued):
        examples = listing((f"'{holder.id}'" for holder in left), _MOST_NAMED)
        return (
            f"{start} to {examples}, but nobody with those ids is on the roster now. Put them back. {retire}"
        )
    return None


def _under_other_ids(were_issued: list[Holder], enrolled: Mapping[str, Holder]) -> list[str]:
    """Sorting one column of a roster leaves every id and name in it, but no longer in the same pairs."""
    by_name = {holder.name: holder for holder in were_issued if holder.name}
    moved = []
    for holder in were_issued:
        name = enrolled.get(holder.stem, holder).name
        if name == holder.name or name not in by_name:
            continue
        namesake = enrolled.get(by_name[name].stem)
        if not namesake or namesake.name != name:
            moved.append(f"'{holder.id}' now has the name that '{by_name[name].id}' had")
    return moved


def _students(holders: Iterable[Holder]) -> list[Holder]:
    return [holder for holder in holders if holder.kind == "student"]


def _altered_subjects(plan: Plan, issued: IssuedSet) -> list[str]:
    """Where the answers that 0.2.0 issued are lost, its hashes are all that there is to go by."""
    if not (issued.index and issued.index.unchecked):
        return []
    hashes = _common_hashes(plan, issued.name)
    return [subject for subject, then in issued.index.unchecked.items() if hashes.get(subject) != then]


def _ingredients(plan: Plan, subject: str) -> list[object]:
    """The settings and file hashes that decide a subject or artifact."""
    section, _, name = subject.partition(".")
    dataset = plan.subjects.dataset_of(subject)
    if dataset:
        models = [plan.subjects.model_settings(model) for model in plan.subjects.models_in(subject)]
        load = plan.graph.job("load", dataset=dataset)
        return [*models, load.settings.reading, *plan.hashes(load.files).values()]
    if section == "simulations":
        return [plan.config.simulations[name], plan.config.seed]
    return list(plan.hashes([plan.documents.artifacts[name]]).values())


def _without_unset(value: object) -> object:
    """Drop keys that are not set, so that one added by a later release does not count as a change."""
    if isinstance(value, dict):
        return {key: _without_unset(item) for key, item in value.items() if item != _LATER_DEFAULTS.get(key)}
    if isinstance(value, list):
        return [_without_unset(item) for item in value]
    return value
