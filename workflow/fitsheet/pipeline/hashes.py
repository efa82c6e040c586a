"""File hashes, each taken once for as long as the file stays as it is."""

from pathlib import Path

from fitsheet import files

Stamp = tuple[int, int, int, int] | None
_known: dict[Path, tuple[Stamp, str | None]] = {}


def stamp(path: Path) -> Stamp:
    """It differs after any write, even one that puts the old contents and date back."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def hash_of(path: Path) -> str | None:
    now = stamp(path)
    if path not in _known or _known[path][0] != now:
        _known[path] = now, files.file_sha256(path)
    return _known[path][1]
