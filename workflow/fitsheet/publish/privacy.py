"""Keep students' names and data out of git."""

import re
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from fitsheet import files

GITIGNORE = Path(".gitignore")


def make_private(folder: Path) -> None:
    if not (folder / GITIGNORE).exists():
        files.write(folder / GITIGNORE, "*\n")


def ignore_in_git(rosters: Iterable[str]) -> list[str]:
    """Add a line for each roster that has none, and say if that comes too late."""
    lines = GITIGNORE.read_bytes().splitlines() if GITIGNORE.exists() else []
    patterns = {roster: b"/" + re.sub(r"[][*?\\!# ]", r"\\\g<0>", roster).encode() for roster in rosters}
    if not (new := [roster for roster, pattern in patterns.items() if pattern not in lines]):
        return []
    with GITIGNORE.open("ab") as stream:
        stream.write(b"\n".join([b"", *(patterns[roster] for roster in new), b""]))
    tracked = b""
    with suppress(OSError):
        tracked = subprocess.run(
            ["git", "--literal-pathspecs", "ls-files", "-z", "--", *new], capture_output=True
        ).stdout
    return [
        f"Git already tracks the roster {path}. Remove it from the repository with git rm --cached."
        for path in filter(None, tracked.decode().split("\0"))
    ]
