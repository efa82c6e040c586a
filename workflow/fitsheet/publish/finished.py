"""Describe the files that a build has finished: their entries in the manifest, and their papers' answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from fitsheet import files
from fitsheet.document.tree import Document
from fitsheet.publish import changes, papers
from fitsheet.publish.index import about
from fitsheet.publish.manifest import Entries
from fitsheet.publish.papers import Paper
from fitsheet.publish.publication import Offer, Publication

# Answers and verdicts, by labels that stay the same from build to build.
Facts = dict[str, str]
LoadTree = Callable[[str], Document]


@dataclass
class Finished:
    """What is known of the files that a build was asked for, and of those that it made on the way."""

    entries: Entries
    # The answers of each key, by its path.
    facts: dict[str, Facts] = field(default_factory=dict)
    # A hash of each paper's answers, accepted ranges and own data.
    hashes: dict[Paper, str] = field(default_factory=dict)


def describe_finished(publication: Publication, inputs: Mapping[str, Path], load_tree: LoadTree) -> Finished:
    """Read the finished files, which `inputs` has under their paths in reports/."""
    finished = Finished(publication.warnings())
    offers = publication.offers | publication.by_products
    for path, offer in offers.items():
        entry = finished.entries[path]
        entry["sha256"] = files.file_sha256(inputs[path])
        entry["job"] = offer.job
        entry["owners"] = offer.owners
        entry["format"] = offer.format
        entry |= offer.programs
        if offer.about and offer.job.startswith(("sheet/", "sheet_docx/")):
            _describe_sheet(finished, path, inputs[offer.about])
        elif offer.about and offer.job.startswith("mark/"):
            entry["marking"] = files.read_json(inputs[offer.about])
        elif offer.about:
            _describe_page(finished, path, load_tree(offer.about))

    for name, copies in publication.trees.items():
        is_handout_with_key = f"private/{name}-key.html" in publication.planned
        if is_handout_with_key:
            finished.hashes[Paper("handout", name)] = changes.answers_hash(load_tree(copies.keys[0]))
    for path, offer in offers.items():
        paper = papers.paper_of(path)
        if not paper or papers.is_own_data(path):
            continue
        if paper.kind == "sheet":
            _hash_sheet(finished, paper, path)
        elif paper.kind == "bank" and paper not in finished.hashes:
            finished.hashes[paper] = _bank_hash(offer, inputs)
        if paper in finished.hashes:
            finished.entries[path]["paper"] = finished.hashes[paper]
    return finished


def _hash_sheet(finished: Finished, paper: Paper, path: str) -> None:
    """Note the hash in the entries of the class's own files too."""
    data = finished.entries.get(paper.in_folder(f"data/{paper.id}.csv"), {})
    finished.hashes[paper] = files.digest(finished.entries[path]["answers"], data.get("sha256"))
    for companion in paper.companions:
        if companion in finished.entries:
            finished.entries[companion].setdefault("sheets", {})[paper.id] = finished.hashes[paper]


def _describe_sheet(finished: Finished, path: str, answers: Path) -> None:
    sheet = files.read_json(answers)
    entry = finished.entries[path]
    entry["title"] = sheet["title"]
    entry["answers"] = sheet["answers"]
    if sheet["student"]:
        entry["student"] = sheet["student"]
    finished.facts[path] = sheet["facts"]


def _describe_page(finished: Finished, path: str, document: Document) -> None:
    finished.entries[path] |= about(document)
    if document.is_key:
        finished.facts[path] = changes.answers(document, Path(path).stem.removesuffix("-key"))


def _bank_hash(offer: Offer, inputs: Mapping[str, Path]) -> str:
    hashes: list[str | None] = []
    for role, name in sorted(offer.contents.items()):
        if role.endswith(" key"):
            hashes.append(changes.answers_hash(Document.load(inputs[name])))
        elif role.endswith(".csv"):
            hashes.append(files.file_sha256(inputs[name]))
    return files.digest(hashes)
