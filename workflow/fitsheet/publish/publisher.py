"""Bring reports/ up to date without ever leaving a document broken or missing."""

import shutil
from collections.abc import Callable, Mapping
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from fitsheet import files
from fitsheet.document.tree import Document
from fitsheet.errors import InputError
from fitsheet.publish import archive, changes, exposure, leaks, manifest
from fitsheet.publish.index import about, index_page
from fitsheet.publish.manifest import REPORTS, Entries
from fitsheet.publish.publication import Copies, Publication
from fitsheet.publish.summary import OUTCOME, Outcome
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.writers.page import Theme

INCOMING = REPORTS / ".incoming"


def publish(publication: Publication, inputs: Mapping[str, Path], theme: Theme, remarks: list[str]) -> None:
    if publication.refusal:
        raise InputError(publication.refusal)
    before, history, tree = manifest.read_manifest(), manifest.read_history(), cache(Document.load)
    staged: dict[str, Path | bytes] = {path: inputs[path] for path in publication.offers}
    offered: Entries = publication.warnings()
    facts: dict[str, str] = {}
    for path, offer in publication.offers.items():
        (entry := offered[path]).update(sha256=files.file_sha256(inputs[path]), job=offer.job)
        if offer.about and offer.job.startswith("sheet/"):
            student = files.read_json(inputs[offer.about])
            entry |= {"title": student["title"], "answers": student["answers"]}
            entry |= {"student": student["student"]} if student["student"] else {}
            facts |= student["facts"]
        elif offer.about:
            entry |= about(document := tree(inputs[offer.about]))
            facts |= (
                changes.answers(document, Path(path).stem.removesuffix("-key")) if document.is_key else {}
            )
    for model, path in publication.verdicts.items():
        facts |= {
            f"{model}, {check}": each.status
            for check, each in Diagnostics.load(inputs[path]).verdicts.items()
        }

    _refuse_leaks(
        publication.trees, lambda path: tree(inputs[path]), {path: inputs[path] for path in offered}
    )

    # Outputs that this build was not asked for stay as they are, if the config still has them.
    outputs = {
        path: entry
        for path, entry in before["outputs"].items()
        if path in publication.planned or path.startswith(tuple(publication.unknown))
    } | offered
    jobs = {entry["job"]: before["jobs"].get(entry["job"]) for entry in outputs.values()}
    jobs |= {entry["job"]: publication.planned[path] for path, entry in offered.items()}
    stale = {
        entry["job"] for path, entry in outputs.items() if jobs[entry["job"]] != publication.planned.get(path)
    }
    for folder in ("public", "private"):
        page = staged[f"{folder}/index.html"] = index_page(folder, outputs, theme).encode()
        outputs[f"{folder}/index.html"] = {"sha256": files.sha256(page), "job": "index"}
    record: dict[str, Any] = {"format_version": manifest.FORMAT_VERSION, **publication.record}
    record |= {"jobs": jobs, "outputs": outputs, "out_of_date": sorted(stale)}

    outcome = _replace(staged, outputs, before["outputs"], history, files.to_json(record))
    outcome.warnings, outcome.out_of_date = manifest.warnings(offered), len(stale)
    outcome.remarks = remarks
    outcome.changes = [
        (label, history.facts[label], now)
        for label, now in facts.items()
        if history.facts.get(label, now) != now
    ]
    for path in (path for path in outcome.written if path.startswith("public/") and path.endswith(".csv")):
        with inputs[path].open(encoding="utf-8") as shared:
            outcome.shared[path] = shared.readline().strip().replace(",", ", ")
    published = {path: [entry["sha256"]] for path, entry in outputs.items()}
    files.write(
        manifest.HISTORY,
        manifest.History(
            facts=history.facts | facts, causes=publication.causes, published=published
        ).to_json(),
    )
    manifest.JOURNAL.unlink()
    files.write(OUTCOME, outcome.to_json())


def _refuse_leaks(
    trees: Mapping[str, Copies], tree: Callable[[str], Document], finished: Mapping[str, Path]
) -> None:
    @cache
    def secrets(*keys: str) -> leaks.Secrets:
        return leaks.Secrets.shared_by(list(map(tree, keys)))

    def views(name: str, path: str, folder: str = "public") -> dict[str, leaks.Shown]:
        pages = [page for page in (f"{folder}/{name}.html", f"{folder}/{name}.pdf") if page in finished]
        texts = {f"reports/{page}": exposure.text_of(finished[page]) for page in pages}
        return {
            file: leaks.Shown(tree(path), text)
            for file, text in (texts or {f"The students' copy of {name}": ""}).items()
        }

    withheld = {name: each.all_keys for name, each in trees.items() if each.keys and not each.has_public_key}
    for name, copies in trees.items():
        others = {owner: keys for owner, keys in withheld.items() if owner != name}
        if not (others or copies.keys):
            continue
        shown = views(name, copies.students[0], "public" if copies.reaches_students else "private")
        for file, view in shown.items() if copies.keys else ():
            secrets(*copies.keys).refuse(view, file, name, is_own=True)
        if copies.all_students != copies.students:
            shown = views(name, copies.all_students[0])
        shown = shown if copies.reaches_students else {}
        shown |= views(f"{name}-key", copies.all_keys[0]) if copies.has_public_key else {}
        for (file, view), (owner, keys) in product(shown.items(), others.items()):
            secrets(*keys).refuse(view, file, owner, is_own=False)


def _replace(
    staged: Mapping[str, Path | bytes],
    outputs: Entries,
    before: Entries,
    history: manifest.History,
    record: str,
) -> Outcome:
    """Copy everything first, so that a full disk stops the build before any rename."""
    ours = {path: [entry["sha256"]] for path, entry in before.items()}
    for path, hashes in (*history.published.items(), *files.read_record(manifest.JOURNAL).items()):
        ours[path] = list(dict.fromkeys([*ours.get(path, []), *hashes]))
    present = {
        path: files.file_sha256(REPORTS / path) for path in {*staged, *ours} if manifest.is_report_path(path)
    }
    written = sorted(path for path in staged if present[path] != outputs[path]["sha256"])
    for path in written:
        if (REPORTS / path).exists() and not (path in ours and present[path]):
            raise InputError(
                f"{REPORTS / path} is in the way, and fitsheet did not write it. Move or delete it."
            )
    # A file that someone has edited since is theirs now.
    removed = sorted(path for path in ours.keys() - outputs.keys() if present.get(path) in ours[path])
    edited = [path for path in written if present[path] and present[path] not in ours[path]]
    issued = archive.superseded_sets(before, outputs)

    shutil.rmtree(INCOMING, ignore_errors=True)
    INCOMING.mkdir(parents=True)
    try:
        for index, source in enumerate(staged[path] for path in written):
            target = INCOMING / str(index)
            target.write_bytes(source) if isinstance(source, bytes) else shutil.copyfile(source, target)
        (INCOMING / "manifest").write_bytes(record.encode())
        # What an interrupted build has already put in place is not the old set.
        old = [
            path
            for path in issued
            if present.get(path) and (present[path] == before[path]["sha256"] or path in edited)
        ]
        archived = (
            archive.keep(REPORTS, {*edited, *old}) if set(old) & {*written, *removed} or edited else None
        )
        files.write(
            manifest.JOURNAL,
            files.to_json(ours | {path: [*ours.get(path, []), outputs[path]["sha256"]] for path in written}),
        )
        # Pages go last, so that a build that is killed leaves no PDF older than its page.
        for index, path in sorted(enumerate(written), key=lambda item: item[1].endswith(".html")):
            (REPORTS / path).parent.mkdir(parents=True, exist_ok=True)
            (INCOMING / str(index)).replace(REPORTS / path)
        for path in removed:
            files.remove(REPORTS / path, up_to=REPORTS)
        (INCOMING / "manifest").replace(REPORTS / manifest.MANIFEST)
    finally:
        shutil.rmtree(INCOMING, ignore_errors=True)
    return Outcome(
        written=written, removed=removed, edited=edited, superseded=old, archive=archived and str(archived)
    )
