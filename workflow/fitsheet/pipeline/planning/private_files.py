"""Find a document's `responses` and `marks`, which may not exist yet."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher
from pathlib import Path

from fitsheet.config.loading import CONFIG
from fitsheet.config.project import Project

SETTINGS = ("responses", "marks")
# A build replaces what is in these, and either may be deleted at any time.
_OUTPUT_FOLDERS = ("reports", "results")
# Two names that are this much alike may be one, mistyped.
_NEARLY_THE_SAME = 0.8
# The keys of a setting in the config.
Key = tuple[str, ...]


def private_files(project: Project) -> dict[Key, str]:
    """Return the path of every document's responses and marks, and refuse one that is in no safe place."""
    paths = {}
    for name, document in project.config.documents.items():
        for setting in SETTINGS:
            key = ("documents", name, setting)
            if getattr(document, setting) is not None:
                paths[key] = project.path(getattr(document, setting), *key)
                _refuse_unsafe(project, paths[key], key)
    return paths


def refuse_holding(project: Project, private: dict[Key, str], others: Collection[str]) -> None:
    """Refuse a folder of responses that holds any of these files, since git is told to ignore it."""
    for key, path in private.items():
        held = next((other for other in (str(CONFIG), *others) if Path(path) in Path(other).parents), None)
        if held:
            problem = f"'{path}' also holds {held}. Give the responses a folder of their own."
            raise project.error(problem, *key)


def lookalike(root: Path, path: str, known: Collection[str]) -> str | None:
    """Return an existing path that a missing one may be a slip for. Those that are `known` are not."""
    wanted = Path(path)
    missing = next(part for part in (*reversed(wanted.parents), wanted) if not (root / part).exists())
    rest = wanted.relative_to(missing)
    for neighbour in sorted((root / missing.parent).glob("*")):
        candidate = (missing.parent / neighbour.name / rest).as_posix()
        if candidate not in known and _are_alike(missing, neighbour) and (root / candidate).exists():
            return candidate
    return None


def _refuse_unsafe(project: Project, path: str, key: Key) -> None:
    resolved = (project.root / path).resolve()
    for folder in _OUTPUT_FOLDERS:
        is_named_so = Path(path.casefold()).is_relative_to(folder)
        if is_named_so or resolved.is_relative_to((project.root / folder).resolve()):
            problem = f"'{path}' lies in {folder}/, whose files a build replaces. Move it to data/."
            raise project.error(problem, *key)
    if project.root.resolve().is_relative_to(resolved):
        raise project.error(f"'{path}' is the whole project. Name a file or folder in data/.", *key)
    if key[-1] == "marks" and resolved.is_dir():
        raise project.error(f"'{path}' is a folder. Name a table of id, item_id, points and comment.", *key)


def _are_alike(missing: Path, present: Path) -> bool:
    """week2 is no slip for week1."""
    one, other = (path.name.partition(".")[0].casefold() for path in (missing, present))
    has_same_numbers = re.findall(r"\d+", one) == re.findall(r"\d+", other)
    return has_same_numbers and SequenceMatcher(None, one, other).ratio() >= _NEARLY_THE_SAME
