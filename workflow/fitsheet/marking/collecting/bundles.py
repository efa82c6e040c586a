"""Go through a folder or zip of students' files, one at a time in memory. Nothing is unpacked to disk."""

import io
import os
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

from fitsheet.errors import InputError, printable
from fitsheet.marking.collecting.matching import sender_of

MAX_FILES = 100_000
MAX_FILE_BYTES = 50_000_000
# These two are for a student's own zip, with any zips inside it.
MAX_STUDENT_FILES = 1_000
MAX_STUDENT_BYTES = 200_000_000
MAX_ZIP_DEPTH = 4
# A file over this size may be at most so many times its packed size. PDFs hardly shrink at all.
SMALL_FILE_BYTES = 1_000_000
MAX_PACKING_RATIO = 100

_ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
# Documents and workbooks are zips too, and hold one of these.
_PARTS_OF_A_DOCUMENT = {"[Content_Types].xml", "mimetype", "xl/workbook.xml", "Index/Document.iwa"}
_CLUTTER = {"__macosx", ".ds_store", "thumbs.db", "desktop.ini", ".git", ".gitignore", ".gitkeep"}
# Those of macOS's attributes, and of the locks of Office and LibreOffice.
_CLUTTER_PREFIXES = ("._", "~$", ".~lock.")
# Python unpacks the other methods with no bound on memory.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_IS_ENCRYPTED = 0x1
_HAS_UTF8_NAME = 0x800


class File(NamedTuple):
    """One file that was handed in."""

    # The names of the folders and zips that hold it, and then its own.
    parts: tuple[str, ...]
    content: bytes = b""
    # Why it could not be read, as a sentence.
    problem: str = ""

    @property
    def name(self) -> str:
        """Its path within the bundle, in characters that are safe to show."""
        return printable("/".join(self.parts), most=500)


class _Refused(Exception):
    """A file or zip that is not read. The message says why."""


@dataclass
class _Allowance:
    """What a student's own zip may still hold."""

    files: int = MAX_STUDENT_FILES
    size: int = MAX_STUDENT_BYTES

    def spend(self, members: list[zipfile.ZipInfo]) -> None:
        self.files -= len(members)
        self.size -= sum(member.file_size for member in members)
        if self.files < 0 or self.size < 0:
            raise _Refused(f"It holds over {MAX_STUDENT_FILES:,} files or {MAX_STUDENT_BYTES // 10**6} MB.")


def is_bundle(path: Path) -> bool:
    """Say whether a path is a folder, a zip or one PDF, as opposed to a table."""
    if path.is_dir() or path.suffix.lower() in (".zip", ".pdf"):
        return True
    with suppress(_Refused), path.open("rb") as stream:
        return _is_zip(stream) and not _is_document(_open_zip(stream))
    return False


def files_in(path: Path, file: str) -> Iterator[File]:
    """Yield each file of a folder or zip, and of the zips within it, in order of name.

    `file` is what messages call the path. Only a fault of the whole bundle raises InputError.
    """
    if path.is_dir():
        found: Iterator[File] = _folder_files(path, file)
    else:
        found = _lone_files(path, file)
    for count, each in enumerate(found, 1):
        _check_count(count, file)
        yield each


def _lone_files(path: Path, file: str) -> Iterator[File]:
    if path.suffix.lower() == ".pdf":
        yield from _disk_files(path, (path.name,), file)
        return
    try:
        with path.open("rb") as stream:
            yield from _class_files(_open_zip(stream), (), file)
    except _Refused as problem:
        raise InputError(f"{problem} Download it again.", file) from None


def _folder_files(folder: Path, file: str) -> Iterator[File]:
    paths = list(islice(_paths_below(folder), MAX_FILES + 1))
    _check_count(len(paths), file)
    for path in sorted(paths):
        yield from _disk_files(path, path.relative_to(folder).parts, file)


def _paths_below(folder: Path) -> Iterator[Path]:
    """Everything but the folders that can be entered. A link is never followed."""
    closed: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=closed.append):
        folders[:] = [name for name in folders if not _is_clutter(name)]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        yield from (Path(parent, name) for name in names + links if not _is_clutter(name))
    yield from (Path(error.filename) for error in closed)


def _disk_files(path: Path, parts: tuple[str, ...], file: str) -> Iterator[File]:
    try:
        if path.is_symlink() or not (path.is_file() or path.is_dir()):
            raise _Refused("It is a link or a device, and no file.")
        with path.open("rb") as stream:
            # A zip that no LMS names as a student's may be the download of a whole class.
            if _is_zip(stream) and not any(map(sender_of, parts)):
                archive = _open_zip(stream)
                if not _is_document(archive):
                    yield from _class_files(archive, parts, file)
                    return
            _check_size(path.stat().st_size)
        yield from _opened(parts, path.read_bytes, None, depth=1)
    except _Refused as problem:
        yield File(parts, problem=str(problem))
    except OSError as error:
        yield File(parts, problem=f"It cannot be opened ({error.strerror}).")


def _class_files(archive: zipfile.ZipFile, parts: tuple[str, ...], file: str) -> Iterator[File]:
    _check_count(len(archive.infolist()), file)
    for inner, member in _members(archive):
        yield from _opened(parts + inner, partial(_unpacked, archive, member), None, depth=2)


def _opened(
    parts: tuple[str, ...], read: Callable[[], bytes], allowance: _Allowance | None, depth: int
) -> Iterator[File]:
    """Yield a student's file or, if it is a zip, those within it."""
    try:
        content = read()
        stream = io.BytesIO(content)
        archive = _open_zip(stream) if _is_zip(stream) else None
        if not archive or _is_document(archive):
            yield File(parts, content)
            return
        if depth > MAX_ZIP_DEPTH:
            raise _Refused(f"Zips lie more than {MAX_ZIP_DEPTH} deep here.")
        members = _members(archive)
        if not members:
            raise _Refused("It is an empty zip.")
        allowance = allowance or _Allowance()
        allowance.spend([member for _, member in members])
        for inner, member in members:
            yield from _opened(parts + inner, partial(_unpacked, archive, member), allowance, depth + 1)
    except _Refused as problem:
        yield File(parts, problem=str(problem))


def _members(archive: zipfile.ZipFile) -> list[tuple[tuple[str, ...], zipfile.ZipInfo]]:
    """The files of a zip, each with the parts of its path."""
    members = [(_parts(member), member) for member in archive.infolist()]
    files = [(parts, member) for parts, member in members if parts[-1] and not any(map(_is_clutter, parts))]
    return sorted(files, key=lambda pair: pair[0])


def _parts(member: zipfile.ZipInfo) -> tuple[str, ...]:
    name = member.filename
    if not member.flag_bits & _HAS_UTF8_NAME:
        # Many programs write UTF-8 without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return tuple(name.replace("\\", "/").split("/"))


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    _check_size(member.file_size)
    if member.file_size > max(SMALL_FILE_BYTES, MAX_PACKING_RATIO * member.compress_size):
        raise _Refused(f"It would unpack to over {MAX_PACKING_RATIO} times its size.")
    if member.flag_bits & _IS_ENCRYPTED:
        raise _Refused("Its zip needs a password.")
    if member.compress_type not in _METHODS:
        raise _Refused("Its zip is packed by an unusual method.")
    try:
        with archive.open(member) as stream:
            # Given a size, this unpacks no more, whatever the zip really holds.
            return stream.read(member.file_size)
    except Exception:  # Damage can raise almost anything.
        raise _Refused("It is damaged within its zip.") from None


def _is_zip(stream: IO[bytes]) -> bool:
    return stream.read(4) in _ZIP_SIGNATURES


def _open_zip(stream: IO[bytes]) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(stream)
    except Exception:  # As above.
        raise _Refused("It is a damaged or incomplete zip.") from None


def _is_document(archive: zipfile.ZipFile) -> bool:
    return not _PARTS_OF_A_DOCUMENT.isdisjoint(archive.namelist())


def _is_clutter(name: str) -> bool:
    return name.lower() in _CLUTTER or name.startswith(_CLUTTER_PREFIXES)


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise _Refused(f"It is over {MAX_FILE_BYTES // 10**6} MB.")


def _check_count(count: int, file: str) -> None:
    if count > MAX_FILES:
        raise InputError(f"This holds over {MAX_FILES:,} files. Keep only what is to be marked.", file)
