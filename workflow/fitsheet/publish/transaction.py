"""Change many files of reports/ as one.

The new files and a list of the moves wait in reports/.incoming/. If a move fails, the earlier ones are taken
back. If the build is killed, the next one finishes the list before it looks at reports/.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from fitsheet import files
from fitsheet.publish import manifest
from fitsheet.publish.manifest import REPORTS

INCOMING = REPORTS / ".incoming"
# It exists just while reports/ may be part old and part new.
_MOVES = INCOMING / "moves.json"


class Move(NamedTuple):
    """Putting a new file at a path in reports/, or removing the file that is there."""

    path: str
    # The hash of the file that is there, if there is one.
    old_sha256: str | None
    is_removal: bool = False


@contextmanager
def prepared(moves: Sequence[Move], contents: Mapping[str, Path | bytes]) -> Iterator[None]:
    """Get ready for these moves, run the block, and then make all of them or none."""
    shutil.rmtree(INCOMING, ignore_errors=True)
    INCOMING.mkdir(parents=True)
    try:
        with ExitStack() as undo:
            # Everything is copied first, so that a full disk stops the build before any rename.
            for number, move in enumerate(moves):
                if not move.is_removal:
                    _copy_in(contents[move.path], move.path, number)
            _open_folders([move.path for move in moves], undo)
            yield
            _make_all_or_none(moves)
            undo.pop_all()
        _remove_empty_folders(moves)
    finally:
        if not _MOVES.exists():
            shutil.rmtree(INCOMING, ignore_errors=True)


def finish_interrupted() -> None:
    """Make the moves that a killed build had left. A file that someone has changed since is passed over."""
    moves = [Move(*fields) for fields in files.read_record(_MOVES).get("moves", [])]
    for number, move in enumerate(moves):
        is_done = not move.is_removal and not _new(number).exists()
        if is_done or not manifest.is_report_path(move.path):
            continue
        if files.file_sha256(REPORTS / move.path) in (move.old_sha256, None):
            _make(move, number)
    _remove_empty_folders([move for move in moves if manifest.is_report_path(move.path)])
    _MOVES.unlink(missing_ok=True)


def _make_all_or_none(moves: Sequence[Move]) -> None:
    files.write(_MOVES, files.to_json({"moves": moves}))
    made = 0
    try:
        for number, move in enumerate(moves):
            if (REPORTS / move.path).exists():
                with files.naming(REPORTS / move.path):
                    _duplicate(REPORTS / move.path, _old(number))
            _make(move, number)
            made += 1
    except OSError:
        # If this fails too, the list stays, and the next build goes forward from wherever this one stopped.
        for number in reversed(range(made)):
            _take_back(moves[number], number)
        _MOVES.unlink()
        raise
    _MOVES.unlink()


def _make(move: Move, number: int) -> None:
    target = REPORTS / move.path
    with files.naming(target):
        if move.is_removal:
            target.unlink(missing_ok=True)
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            _new(number).replace(target)


def _take_back(move: Move, number: int) -> None:
    target = REPORTS / move.path
    with files.naming(target):
        if not move.is_removal:
            _duplicate(target, _new(number))
        if _old(number).exists():
            _old(number).replace(target)
        else:
            target.unlink(missing_ok=True)


def _new(number: int) -> Path:
    return INCOMING / f"{number}.new"


def _old(number: int) -> Path:
    return INCOMING / f"{number}.old"


def _duplicate(source: Path, copy: Path) -> None:
    """A hard link takes no time or space, but a memory stick or a shared drive may have none."""
    try:
        os.link(source, copy)
    except OSError:
        shutil.copy2(source, copy)


def _copy_in(source: Path | bytes, path: str, number: int) -> None:
    with files.naming(REPORTS / path):
        if isinstance(source, bytes):
            _new(number).write_bytes(source)
        else:
            shutil.copyfile(source, _new(number))


def _open_folders(paths: Sequence[str], undo: ExitStack) -> None:
    """Make the folders of these files, and try each, so that a read-only one stops the build at the start."""
    for folder in sorted({(REPORTS / path).parent for path in paths}):
        files.make_folder(folder, undo)
        with files.naming(folder):
            tempfile.TemporaryFile(dir=folder).close()


def _remove_empty_folders(moves: Sequence[Move]) -> None:
    for move in moves:
        if move.is_removal and not (REPORTS / move.path).exists():
            files.remove(REPORTS / move.path, up_to=REPORTS)
