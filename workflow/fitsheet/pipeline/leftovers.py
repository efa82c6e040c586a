"""Remove from a single report's folder what an earlier report left there, which would pass for this one's."""

from collections.abc import Collection
from pathlib import Path

from pydantic import ValidationError

from fitsheet import files
from fitsheet import formatting as fmt
from fitsheet.pipeline.overwriting import is_ours
from fitsheet.pipeline.report_folder import ReportFolder
from fitsheet.results.groups import Overview

# It is written in every format, since it records which folders hold groups' reports.
GROUPS = "groups.json"
_FILES_OF_A_GROUP = ("report.html", "report.pdf", "report.docx", "results.json", "residuals.csv")


class Leftovers:
    """What a folder holds before a report is written to it. The user's `inputs` are never removed."""

    def __init__(self, folder: Path, inputs: Collection[Path]) -> None:
        self.warnings: list[str] = []
        self._folder = folder
        self._inputs = inputs
        self._groups = _recorded_groups(folder)

    def remove_other_reports(
        self, written: Collection[Path], tree: Path | None, results: bytes | None
    ) -> None:
        """Remove the files in formats that were not written, unless they are of this same report.

        Without its document `tree`, nothing can be said of pages. An overview has no `results`.
        """
        saved = self._folder / "results.json"
        stale = [saved] if saved.is_file() and saved.read_bytes() != results else []
        pages = [self._folder / name for name in ("report.html", "report.pdf")]
        for page in pages:
            if tree and page not in written and is_ours(page) and not _shows(page, tree):
                stale.append(page)
        self._note([str(path) for path in stale if self._remove(path)])

    def remove_groups(self, kept: Collection[str]) -> None:
        """Remove the reports on all other groups than these, and their record if there are none."""
        gone = sorted(self._groups - set(kept))
        for group in gone:
            ReportFolder(self._folder / group, source=None, inputs=self._inputs).remove_tables()
            for name in _FILES_OF_A_GROUP:
                self._remove(self._folder / group / name)
        if self._groups and not kept:
            self._remove(self._folder / GROUPS)
        if gone:
            self._note([f"the reports on {fmt.count(len(gone), 'group')}"])

    def _remove(self, path: Path) -> bool:
        is_removable = is_ours(path) and not path.is_symlink() and not any(map(path.samefile, self._inputs))
        if is_removable:
            files.remove(path, up_to=self._folder)
        return is_removable

    def _note(self, removed: list[str]) -> None:
        if removed:
            self.warnings.append(f"Removed {fmt.series(removed)}, of an earlier report.")


def _recorded_groups(folder: Path) -> set[str]:
    try:
        recorded = {group.folder for group in Overview.load(folder / GROUPS).fitted}
    except (OSError, ValidationError):
        return set()
    return {path.name for path in folder.iterdir() if path.name in recorded and not path.is_symlink()}


def _shows(page: Path, tree: Path) -> bool:
    """Every page prints its document's id, which is a hash of all that it was made from."""
    from fitsheet.publish.exposure import text_of  # Few runs find a page that they have not written.

    return files.read_json(tree)["id"] in text_of(page)
