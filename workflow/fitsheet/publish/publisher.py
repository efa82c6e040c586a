"""Publish a build: check its files for leaks, list them in the manifest, and put them into reports/."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from fitsheet import files
from fitsheet.document.tree import Document
from fitsheet.errors import InputError
from fitsheet.publish import leaks, manifest, papers
from fitsheet.publish.finished import Facts, describe_finished
from fitsheet.publish.grades import reminders
from fitsheet.publish.index import index_page
from fitsheet.publish.manifest import Entries, History
from fitsheet.publish.publication import Publication
from fitsheet.publish.replacement import Reports
from fitsheet.publish.summary import Change, Outcome, change_lines
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.writers.page import Theme


def publish(
    publication: Publication, inputs: Mapping[str, Path], theme: Theme, remarks: list[str]
) -> Outcome:
    """Bring reports/ up to date, and return the outcome, with these remarks, for the command to print.

    `inputs` has each file that the publication names. Nothing is published if one would leak an answer.
    The caller has finished any interrupted transaction.
    """
    if publication.refusal:
        raise InputError(publication.refusal)
    inputs = dict(inputs)
    publication.open_folders(inputs)
    load_file = cache(Document.load)

    def load_tree(name: str) -> Document:
        return load_file(inputs[name])

    previous = manifest.read_manifest()
    history = manifest.read_history()
    before = previous["outputs"]
    reports = Reports(before, history)
    finished = describe_finished(publication, inputs, load_tree)
    obsolete = {path for path in reports.ours if _is_obsolete(path, before.get(path, {}), publication)}

    superseded = reports.superseded(finished, publication.offers, obsolete)
    # A file that would contradict the new ones is renewed if the build made it anyway, and otherwise goes.
    offered = {
        path: entry
        for path, entry in finished.entries.items()
        if path in publication.offers or path in superseded.contradicted
    }
    sources = {path: inputs[path] for path in offered}
    leaks.refuse_leaks(publication.trees, load_tree, sources)

    dropped = obsolete.union(superseded.contradicted, manifest.LISTS)
    outputs = {path: entry for path, entry in before.items() if path not in dropped}
    outputs |= offered
    jobs = {entry["job"]: previous["jobs"].get(entry["job"]) for entry in outputs.values()}
    jobs |= {entry["job"]: publication.planned[path] for path, entry in offered.items()}
    stale_jobs = {
        entry["job"] for path, entry in outputs.items() if jobs[entry["job"]] != publication.digest_of(path)
    }
    _note_shared_data(
        offered, {path: entry for path, entry in outputs.items() if entry["job"] not in stale_jobs}
    )
    out_of_date = {path for path, entry in outputs.items() if entry["job"] in stale_jobs}
    indexes = {
        # Students need not know that a handout is being revised.
        "public/index.html": index_page("public", outputs, theme).encode(),
        "private/index.html": index_page("private", outputs, theme, out_of_date).encode(),
    }
    outputs |= {path: {"sha256": files.sha256(page), "job": "index"} for path, page in indexes.items()}
    new_manifest = {
        "format_version": manifest.FORMAT_VERSION,
        **publication.record,
        "jobs": jobs,
        "outputs": outputs,
        "out_of_date": sorted(stale_jobs),
    }

    staged: dict[str, Path | bytes] = {**sources, **indexes}
    outcome = reports.replace(staged, outputs, obsolete, superseded, files.to_json(new_manifest))
    facts = _verdicts(publication, inputs)
    for path in offered:
        facts |= finished.facts.get(path, {})
    outcome.warnings = manifest.warnings(offered)
    outcome.out_of_date = len(stale_jobs)
    outcome.remarks = remarks
    outcome.reminders = reminders(outputs)
    outcome.changes = change_lines(_changes(history.facts, facts))
    outcome.shared = {path: _columns(inputs[path]) for path in outcome.written if _is_public_data(path)}

    gone = obsolete.union(outcome.removed)
    published = {path: hashes for path, hashes in reports.ours.items() if path not in gone}
    published |= {path: [outputs[path]["sha256"]] for path in staged}
    new_history = History(
        facts=history.facts | facts,
        causes=_unsettled(history.causes, publication.causes) if stale_jobs else publication.causes,
        published=dict(sorted(published.items())),
    )
    files.write(manifest.HISTORY, new_history.to_json())
    manifest.JOURNAL.unlink(missing_ok=True)
    return outcome


def _note_shared_data(offered: Entries, current: Entries) -> None:
    """Add to the entries of each paper the hashes of its shared data, so that they are archived together."""
    by_document: dict[str, dict[str, str]] = defaultdict(dict)
    for path in filter(papers.is_shared_data, current):
        for owner in current[path].get("owners", []):
            by_document[owner][path] = current[path]["sha256"]
    for entry in offered.values():
        if "paper" in entry and entry["owners"][0] in by_document:
            entry["data"] = by_document[entry["owners"][0]]


def _unsettled(before: Mapping[str, str], now: dict[str, str]) -> dict[str, str]:
    """The causes after a build that left files behind. One that changed now has no single hash."""
    if not before:
        return now
    return {cause: now[cause] if before.get(cause) == now[cause] else "" for cause in now}


def _verdicts(publication: Publication, inputs: Mapping[str, Path]) -> Facts:
    facts: Facts = {}
    for model, name in publication.verdicts.items():
        for check, verdict in Diagnostics.load(inputs[name]).verdicts.items():
            facts[f"{model}, {check}"] = verdict.status
    return facts


def _is_obsolete(path: str, entry: Mapping[str, Any], publication: Publication) -> bool:
    """Whether this build is to remove a file of an earlier one. `entry` is what the manifest says of it.

    What a build was not asked for stays as it is, unless students are no longer to have it.
    """
    if not publication.has_dropped(path):
        return False
    selection = publication.selection
    if selection.is_whole or publication.withholds(path):
        return True
    if "format" not in entry and selection.skipped_formats:
        return False
    return selection.includes(path, _owners(entry), entry.get("format"))


def _owners(entry: Mapping[str, Any]) -> list[str]:
    """Release 0.2.0 recorded no owners and no format, but a job such as sheet/homework/ID names its owner."""
    return entry.get("owners") or entry.get("job", "").split("/")[1:2]


def _changes(before: Facts, now: Facts) -> list[Change]:
    return [
        Change(label, before[label], value)
        for label, value in now.items()
        if label in before and before[label] != value
    ]


def _is_public_data(path: str) -> bool:
    return path.startswith("public/") and path.endswith(".csv")


def _columns(csv: Path) -> str:
    with csv.open(encoding="utf-8") as stream:
        return stream.readline().strip().replace(",", ", ")
