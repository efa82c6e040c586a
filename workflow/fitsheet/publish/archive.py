"""archive/: whatever a build would otherwise have destroyed. Nothing is ever deleted from it."""

import re
import shutil
import tempfile
from collections.abc import Collection
from datetime import date
from pathlib import Path

from fitsheet import files
from fitsheet.publish.manifest import Entries
from fitsheet.publish.privacy import make_private

ARCHIVE = Path("archive")
_PERSONAL = re.compile(r"(private/(?!analyses/)[^/]+)/(?:sheets|keys|data)/([^/]+)\.\w+")


def superseded_sets(before: Entries, after: Entries) -> list[str]:
    """The old files of each student whose data or answers change or go, with their class's own files."""

    def differs(path: str, key: str) -> bool:
        return bool(before.get(path, {}).get(key) != after.get(path, {}).get(key))

    paths: set[str] = set()
    for folder, id in {found.groups() for path in before if (found := _PERSONAL.fullmatch(path))}:
        key, data, gradebook = f"{folder}/keys/{id}.pdf", f"{folder}/data/{id}.csv", f"{folder}/answers.csv"
        # The manifest of release 0.1.0 has no hash of a student's own answers.
        has_new_answers = (
            differs(key, "answers") if "answers" in before.get(key, {}) else differs(gradebook, "sha256")
        )
        if has_new_answers or differs(data, "sha256"):
            paths |= {f"{folder}/sheets/{id}.pdf", key, data, gradebook}
            paths |= {
                f"{folder}/{name}" for name in ("all-sheets.pdf", "mail-merge.csv", "moodle-feedback.zip")
            }
    return sorted(paths & before.keys())


def keep(root: Path, paths: Collection[str]) -> Path:
    """Copy files into a folder named for the day and their contents, unless one holds them already."""
    contents = files.digest({path: files.file_sha256(root / path) for path in paths})[:10]
    if known := next(ARCHIVE.glob(f"*-{contents}"), None):
        return known
    make_private(ARCHIVE)
    with tempfile.TemporaryDirectory(prefix=".incoming-", dir=ARCHIVE) as partial:
        for path in paths:
            (target := Path(partial, "set", path)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(root / path, target)
        return Path(partial, "set").rename(ARCHIVE / f"{date.today()}-{contents}")
