"""Keep in archive/ whatever a build would otherwise have destroyed. Nothing is ever deleted from it."""

import shutil
import tempfile
from collections.abc import Collection
from datetime import date
from itertools import count
from pathlib import Path

from fitsheet import files
from fitsheet.publish.privacy import make_private

ARCHIVE = Path("archive")
_HASH_LENGTH = 10


def keep(root: Path, paths: Collection[str]) -> Path:
    """Copy files under `root` into a folder named for the day and their contents, and return that folder.

    If one folder holds them all already, nothing is copied.
    """
    hashes = {path: files.file_sha256(root / path) for path in sorted(paths)}
    for folder in sorted(ARCHIVE.glob("[0-9]*-*/")):
        if all(files.file_sha256(folder / path) == sha256 for path, sha256 in hashes.items()):
            return folder
    make_private(ARCHIVE)
    # The folder gets its name only once it is complete.
    with files.naming(ARCHIVE), tempfile.TemporaryDirectory(prefix=".incoming-", dir=ARCHIVE) as temporary:
        partial = Path(temporary, "set")
        for path in paths:
            (partial / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(root / path, partial / path)
        return partial.rename(_free_name(f"{date.today()}-{files.digest(hashes)[:_HASH_LENGTH]}"))


def _free_name(name: str) -> Path:
    """The name is taken only if someone has changed what was archived under it."""
    folder = ARCHIVE / name
    numbers = count(2)
    while folder.exists():
        folder = ARCHIVE / f"{name}-{next(numbers)}"
    return folder
