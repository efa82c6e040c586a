"""Replace the files of reports/ without ever leaving one broken, or losing one that cannot be rebuilt."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from fitsheet import files
from fitsheet.errors import InputError
from fitsheet.publish import archive, manifest, papers, transaction
from fitsheet.publish.finished import Finished
from fitsheet.publish.grades import supersede_grades
from fitsheet.publish.manifest import REPORTS, Entries, History
from fitsheet.publish.summary import Outcome
from fitsheet.publish.superseded import Comparison, Superseded
from fitsheet.publish.transaction import Move


class Reports:
    """The files that earlier builds left in reports/. `before` has the entries of their manifest."""

    def __init__(self, before: Entries, history: History) -> None:
        self.before = before
        # By path, the contents that a build may have left there.
        self.ours = {path: [entry["sha256"]] for path, entry in before.items()}
        for record in (history.published, files.read_record(manifest.JOURNAL)):
            for path, more in record.items():
                self.ours[path] = list(dict.fromkeys([*self.ours.get(path, []), *more]))
        hashes = {
            path: files.file_sha256(REPORTS / path) for path in filter(manifest.is_report_path, self.ours)
        }
        # The present contents of those files that are still there.
        self.on_disk = {path: sha256 for path, sha256 in hashes.items() if sha256}

    def superseded(self, finished: Finished, asked: Collection[str], obsolete: Collection[str]) -> Superseded:
        """Return the papers that change or go once the `asked` files are in and the obsolete ones out."""
        differing = {
            path for path, entry in finished.entries.items() if not self._was_published(path, entry["sha256"])
        }
        comparison = Comparison(
            old={path: self.before.get(path, {}) for path in self.on_disk},
            differing=differing,
            written=differing.intersection(asked),
            removed=set(self._unedited(obsolete)),
            hashes=finished.hashes,
        )
        superseded = comparison.superseded()
        supersede_grades(superseded, comparison.old, finished.entries, asked, comparison.removed)
        return superseded

    def replace(
        self,
        staged: Mapping[str, Path | bytes],
        outputs: Entries,
        obsolete: Collection[str],
        superseded: Superseded,
        manifest_json: str,
    ) -> Outcome:
        """Write the `staged` files that differ, remove those that must go, and say what was done.

        `outputs` has the manifest's new entries. Edited files and superseded papers are archived first.
        """
        written = self._to_write(staged, outputs)
        withdrawn = superseded.contradicted - staged.keys()
        # An obsolete file that someone has edited is theirs now, and stays.
        removed = sorted(withdrawn.union(self._unedited(obsolete)))
        edited = [path for path in (*written, *removed) if self._is_edited(path)]
        outcome = Outcome(
            written=written,
            removed=removed,
            edited=edited,
            superseded=superseded.papers,
            earlier_marks=superseded.marks,
            regraded=superseded.grades,
            withdrawn=len(withdrawn.difference(obsolete)),
        )
        moves = self._moves(written, removed, superseded)
        with transaction.prepared(moves, {**staged, manifest.MANIFEST: manifest_json.encode()}):
            if edited or superseded.paths:
                outcome.archive = str(archive.keep(REPORTS, superseded.paths.union(edited)))
        return outcome

    def _was_published(self, path: str, sha256: str) -> bool:
        """Whether the last build wrote these very contents, though they may have been edited since."""
        if self._is_edited(path):
            return self.before.get(path, {}).get("sha256") == sha256
        return self.on_disk.get(path) == sha256

    def _is_edited(self, path: str) -> bool:
        return path in self.on_disk and self.on_disk[path] not in self.ours[path]

    def _unedited(self, paths: Iterable[str]) -> list[str]:
        return [path for path in paths if path in self.on_disk and not self._is_edited(path)]

    def _to_write(self, staged: Iterable[str], outputs: Entries) -> list[str]:
        """The staged files that reports/ does not hold yet. Someone else's file in the way is an error."""
        differing = []
        for path in sorted(staged):
            present = self.on_disk.get(path) or files.file_sha256(REPORTS / path)
            if present == outputs[path]["sha256"]:
                continue
            if path not in self.on_disk and (REPORTS / path).exists():
                raise InputError(
                    f"{REPORTS / path} is in the way, and fitsheet did not write it. Move or delete it."
                )
            differing.append(path)
        return differing

    def _moves(self, written: list[str], removed: list[str], superseded: Superseded) -> list[Move]:
        """Old keys go first and new ones come last, so that no moment has a sheet beside another's key."""
        old_keys = [path for path in written if path in superseded.contradicted and papers.is_key(path)]
        moves = [Move(path, self.on_disk[path], is_removal=True) for path in (*old_keys, *removed)]
        moves += [Move(path, self.on_disk.get(path)) for path in sorted(written, key=_writing_order)]
        return [*moves, Move(manifest.MANIFEST, files.file_sha256(REPORTS / manifest.MANIFEST))]


def _writing_order(path: str) -> tuple[bool, bool, bool]:
    """A page follows its PDF, so that a build that is killed leaves no PDF older than its page."""
    return path in manifest.LISTS, papers.is_key(path), path.endswith(".html")
