"""Keep students' names and data out of git."""

import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

from fitsheet import files
from fitsheet.resources import RECORDS

GITIGNORE = Path(".gitignore")
# The paths that git was last seen to track. Git is asked again only about these, and about new ones.
TRACKED = RECORDS / "tracked.json"
_SPECIAL_IN_A_PATTERN = re.compile(r"[][*?\\!# ]")


def make_private(folder: Path) -> None:
    """Have git ignore all that is in a folder, unless it has a .gitignore already."""
    if not (folder / GITIGNORE).exists():
        files.write(folder / GITIGNORE, "*\n")


def ignore_in_git(rosters: Iterable[str], students_work: Iterable[str] = ()) -> list[str]:
    """Add each roster, and each file or folder of responses or marks, to .gitignore if it is not there.

    Where that comes too late, return a warning, and do so in every build until git lets go of the file.
    """
    names = {path: path for path in students_work} | {path: f"the roster {path}" for path in rosters}
    existing = GITIGNORE.read_bytes() if GITIGNORE.exists() else b""
    new = [path for path in names if _pattern(path) not in existing.splitlines()]
    tracked_before = files.read_record(TRACKED).get("rosters", [])
    in_doubt = [path for path in names if path in new or path in tracked_before]
    if not in_doubt:
        return []
    tracked = _tracked(in_doubt)
    files.write(TRACKED, files.to_json({"rosters": tracked}))
    if new:
        # The file may be a link, and may not end with a newline.
        files.write(GITIGNORE.resolve(), existing + b"\n" + b"\n".join(map(_pattern, new)) + b"\n")
    return [
        f"Git already tracks {names[path]}. Remove it from the repository with "
        f"git rm {'-r ' if Path(path).is_dir() else ''}--cached."
        for path in tracked
    ]


def _pattern(path: str) -> bytes:
    """The line of .gitignore that matches this path and no other."""
    return b"/" + _SPECIAL_IN_A_PATTERN.sub(r"\\\g<0>", path).encode()


def _tracked(paths: list[str]) -> list[str]:
    try:
        git = subprocess.run(
            ["git", "--literal-pathspecs", "ls-files", "-z", "--", *paths], capture_output=True
        )
    except OSError:  # Git is not installed.
        return []
    listed = git.stdout.decode(errors="replace").split("\0")
    return [path for path in paths if any(file == path or file.startswith(f"{path}/") for file in listed)]
