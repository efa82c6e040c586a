"""Read and write the record in issued/NAME/, which git ignores, and its seal, which git tracks.

The seal names no student and holds no answer. It tells a clone that the set is out, lets it check the papers
that need no roster, and vouches for every file of the record.
"""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError

from fitsheet import files
from fitsheet.document.layout import Layout, Numbers
from fitsheet.errors import InputError
from fitsheet.record.holder import ISSUED, Holder
from fitsheet.record.papers import Paper
from fitsheet.results.base import Result

SEALS = Path("config/seals")
INDEX = "record.json"
PAPERS = "papers"
FIRST_RELEASE = "0.1.0"
# Those of a partial paper, which no clone can match.
UNKNOWN_DIGESTS = ("", "")


class Seal(Result):
    """What git tracks of an issue."""

    format_version: Literal[1] = 1
    # The hash of the record's index, whose salt keeps anyone from trying students' ids against it.
    record: str = ""
    term: str
    # What options and pools are shuffled by.
    seed: int
    has_students: bool = False
    # Those of the whole set, and by stem those of any version that has others.
    numbers: Numbers = Field(default_factory=Numbers)
    own_numbers: dict[str, Numbers] = {}
    # The `digests` of each paper that is no student's, by its holder's stem.
    papers: dict[str, tuple[str, str]] = {}
    common_fits: list[str] = []
    # By data set: the earlier release that issued papers on it, and whether they need its order of levels.
    readings: dict[str, tuple[str, bool]] = {}


class Index(Result):
    """The record's table of contents."""

    format_version: Literal[1] = 1
    salt: str = Field(default_factory=lambda: os.urandom(16).hex())
    seal: Seal
    # By stem.
    holders: dict[str, Holder] = {}
    # The stems of the papers that are partial.
    partial: list[str] = []
    # Whether the key of any of those was not found, and if so 0.2.0's hashes of what they all show alike.
    lacks_keys: bool = False
    unchecked: dict[str, str] = {}
    # The hash of each other file in the folder.
    files: dict[str, str] = {}
    # By job: a hash of all else that it depended on when it made what is recorded, and its `record_state`.
    made: dict[str, tuple[str, str]] = {}
    # The hashes of the indexes that this one has replaced.
    earlier: list[str] = []


@dataclass
class IssuedSet:
    """What is known here of one issued document. A clone has the seal but no index."""

    root: Path
    name: str
    seal: Seal | None = None
    index: Index | None = None
    # Why the record cannot be trusted, with the fix.
    damage: str = ""

    @property
    def folder(self) -> Path:
        """The record's folder."""
        return self.root / ISSUED / self.name

    @property
    def holders(self) -> dict[str, Holder]:
        """The students and versions that have a recorded paper, by stem."""
        return self.index.holders if self.index else {}

    def papers(self) -> Iterator[Paper]:
        """Yield every recorded paper, or raise an InputError if the record is damaged or not here."""
        if not self.index:
            raise InputError(self.damage or f"There is no record of {self.name} in {ISSUED}/.")
        for holder in self.holders.values():
            yield self.paper(holder)

    def paper(self, holder: Holder) -> Paper:
        """Return the paper of one of the `holders`."""
        return Paper.load(self.folder / holder.paper_file)

    def data(self, holder: Holder) -> list[dict[str, Any]] | None:
        """Return a holder's own data as columns, each with `name`, `levels` and `values`, if it has any."""
        path = self.folder / holder.data_file
        return files.read_json(path)["table"]["columns"] if path.exists() else None

    def paths(self) -> list[str]:
        """Return every file of the record, and the seal, by their paths in the project."""
        paths = [*sorted(self.folder.rglob("*")), self.root / seal_path(self.name)]
        return [path.relative_to(self.root).as_posix() for path in paths if path.is_file()]


def seal_path(name: str) -> Path:
    """Return the path of a document's seal in the project."""
    return SEALS / f"{name}.json"


def issued_names(root: Path) -> list[str]:
    """Return the name of each document that has a seal or a record."""
    recorded = {folder.name for folder in (root / ISSUED).glob("[!.]*/") if any(folder.rglob("[!.]*.json"))}
    return sorted(recorded | {path.stem for path in (root / SEALS).glob("[!.]*.json")})


def open_set(root: Path, name: str) -> IssuedSet:
    """Read a document's seal and index, and check every file of the record against them.

    The result has neither, and no damage, if the document is not issued or only 0.2.0 has issued it.
    """
    issued = IssuedSet(root, name)
    sealed = root / seal_path(name)
    try:
        issued.seal = Seal.load(sealed) if sealed.exists() else None
    except ValidationError:
        issued.damage = f"{seal_path(name)} is damaged. Restore it from git."
        return issued
    has_files = any(issued.folder.rglob("[!.]*.json"))
    if not has_files or not (issued.seal or any((issued.folder / own).exists() for own in (INDEX, PAPERS))):
        return issued

    try:
        content = (issued.folder / INDEX).read_bytes()
        index = Index.model_validate_json(content)
    except (FileNotFoundError, ValidationError):
        issued.damage = damage_to(name, INDEX)
        return issued
    index.seal.record = files.sha256(content)
    if issued.seal and issued.seal.record not in (index.seal.record, *index.earlier):
        issued.damage = (
            f"{ISSUED / name}/ is not the record that {seal_path(name)} seals. It has been altered, or "
            f"{name} has since been issued again elsewhere. Copy the folder from where that was last done."
        )
        return issued
    for path, sha in index.files.items():
        if files.file_sha256(issued.folder / path) != sha:
            issued.damage = damage_to(name, path)
            return issued
    return IssuedSet(root, name, index.seal, index)


def damage_to(name: str, path: str) -> str:
    """Return the message for a file of a record that is missing or not as it was written."""
    return (
        f"{ISSUED / name / path}: The record of {name} is damaged, since this file is missing or altered. "
        f"Restore it from a backup, or give the set up with: fitsheet issue {name} --retire"
    )


def recorded(name: str, holder: Holder) -> Paper | None:
    """Return a holder's issued paper for a step. A late one, or a clone's, has only the set's numbers.

    Nothing is checked here, since a damaged record stops the build before any of its papers is published.
    """
    with suppress(FileNotFoundError, ValidationError):
        paper = Paper.load(ISSUED / name / holder.paper_file)
        if paper.holder.redraw == holder.redraw:
            return paper
    with suppress(FileNotFoundError, ValidationError):
        seal = Seal.load(seal_path(name))
        return Paper(holder=holder, layout=Layout(seal.own_numbers.get(holder.stem, seal.numbers)))
    return None


def write_set(issued: IssuedSet, index: Index, contents: Mapping[str, bytes]) -> None:
    """Replace a record by one with this index and these files. Others stay, unless they have left the index.

    The new folder is filled beside the old one, so a failure changes nothing, and `recover` mends a kill.
    """
    index = index.model_copy(deep=True)
    if index.seal.record:
        index.earlier.append(index.seal.record)
    index.seal.record = ""
    index.files |= {path: files.sha256(content) for path, content in contents.items()}
    removed = issued.index.files.keys() - index.files.keys() if issued.index else set()
    present = (path for path in issued.folder.rglob("*") if path.is_file())
    old = {path.relative_to(issued.folder).as_posix(): path.read_bytes() for path in present}
    kept = {path: content for path, content in old.items() if path not in removed}
    content = index.to_json().encode()
    index.seal.record = files.sha256(content)

    incoming, outgoing = _beside(issued.folder)
    sealed = issued.root / seal_path(issued.name)
    with ExitStack() as undo:
        with files.naming(issued.folder):
            files.write_all(
                {incoming / path: new for path, new in {**kept, **contents, INDEX: content}.items()}
            )
        undo.callback(shutil.rmtree, incoming)
        if issued.folder.exists():
            issued.folder.rename(outgoing)
            undo.callback(outgoing.rename, issued.folder)
        incoming.rename(issued.folder)
        undo.callback(issued.folder.rename, incoming)
        files.write(sealed, _seal_text(index.seal))
        undo.pop_all()
    shutil.rmtree(outgoing, ignore_errors=True)


def remove_set(issued: IssuedSet) -> None:
    """Delete a record and its seal. The seal goes first, since a record without one is simply sealed anew."""
    files.remove(issued.root / seal_path(issued.name), up_to=issued.root / SEALS.parent)
    if issued.folder.exists():
        incoming, _outgoing = _beside(issued.folder)
        shutil.rmtree(issued.folder.rename(incoming))


def recover(root: Path) -> None:
    """Put back a record that a killed command had moved aside, and remove what it had half written."""
    for outgoing in (root / ISSUED).glob(".*.outgoing"):
        folder = outgoing.with_name(outgoing.stem[1:])
        if folder.exists():
            shutil.rmtree(outgoing)
        else:
            outgoing.rename(folder)
    for incoming in (root / ISSUED).glob(".*.incoming"):
        shutil.rmtree(incoming)


def reseal(issued: IssuedSet) -> None:
    """Write the seal of an intact record again, if it is missing or behind the record."""
    sealed = issued.root / seal_path(issued.name)
    if issued.index and not (sealed.exists() and Seal.load(sealed) == issued.index.seal):
        files.write(sealed, _seal_text(issued.index.seal))


def _beside(folder: Path) -> tuple[Path, Path]:
    return folder.with_name(f".{folder.name}.incoming"), folder.with_name(f".{folder.name}.outgoing")


def _seal_text(seal: Seal) -> str:
    return files.to_json(seal.model_dump(mode="json"))
