"""File hashes, each computed once for as long as its file stays as it is."""

import json
import os
from contextlib import suppress
from pathlib import Path
from stat import S_ISDIR
from typing import NamedTuple

from fitsheet import files


class Stamp(NamedTuple):
    """A file's status. It differs after any write, even one that puts the old contents and date back."""

    inode: int
    size: int
    modified_ns: int
    status_changed_ns: int
    # For a folder, a hash of the stamps of its files.
    contents: str


_cache: dict[Path, tuple[Stamp | None, str | None]] = {}


def stamp(path: Path) -> Stamp | None:
    """Return a file's stamp, or None if there is no such file. A folder's covers all that is in it."""
    try:
        status = path.stat()
    except OSError:
        return None
    contents = ""
    if S_ISDIR(status.st_mode):
        contents = files.digest([(name, stamp(file)) for name, file in _files_in(path).items()])
    return Stamp(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns, contents)


def hash_of(path: Path) -> str | None:
    """Return the SHA-256 of a file, or of a folder's names and files, or None if there is neither."""
    current_stamp = stamp(path)
    cached_stamp, sha = _cache.get(path, (None, None))
    if cached_stamp != current_stamp:
        sha = _folder_sha256(path) if current_stamp and current_stamp.contents else files.file_sha256(path)
        _cache[path] = (current_stamp, sha)
    return sha


def _folder_sha256(folder: Path) -> str:
    hashes: dict[str, str | None] = {}
    for name, path in _files_in(folder).items():
        hashes[name] = None
        with suppress(OSError):  # The step that reads the folder names a file that cannot be read.
            hashes[name] = hash_of(path)
    return files.sha256(json.dumps(hashes).encode())


def _files_in(folder: Path) -> dict[str, Path]:
    """By their paths within it, in order. A link to another folder is not followed."""
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return dict(sorted((path.relative_to(folder).as_posix(), path) for path in paths))
