"""Each document's `responses` and `marks`, which may not exist yet, and which must stay private."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher
from pathlib import Path

from fitsheet.config.loading import CONFIG
from fitsheet.config.project import Project

_SETTINGS = ("responses", "marks")
# A build replaces what is in these, and either may be deleted at any time.
_OUTPUT_FOLDERS = ("reports", "results")
# Two names that are this much alike may be one, mistyped.
_NEARLY_THE_SAME = 0.8


class PrivateFiles:
    """The paths of the responses and marks that a config names. One in an unsafe place is an InputError."""

    def __init__(self, project: Project) -> None:
        self.project = project
        # By document and setting.
        self.paths: dict[tuple[str, str], str] = {}
        for name, document in project.config.documents.items():
            for setting in _SETTINGS:
                if getattr(document, setting):
                    path = project.path(getattr(document, setting), "documents", name, setting)
                    self._refuse_unsafe(path, name, setting)
                    self.paths[name, setting] = path
        self._absent = {path for path in self.paths.values() if _is_absent(project.root / path)}

    def present(self, name: str, setting: str) -> str | None:
        """Return the path of a document's "responses" or "marks", if it is set and exists."""
        path = self.paths.get((name, setting))
        return None if path in self._absent else path

    def awaited(self, name: str) -> list[str]:
        """Return those of a document's paths that do not exist."""
        return [path for (owner, _), path in self.paths.items() if owner == name and path in self._absent]

    def awaited_remarks(self, name: str, is_marked: bool) -> list[str]:
        """Return a sentence on the first of those, so that a mistyped path is never hidden."""
        state = "is marked without your own marks" if is_marked else "is not marked"
        return [f"{name} {state}, since there is nothing at {path} yet." for path in self.awaited(name)[:1]]

    def slips(self, known: Collection[str]) -> list[str]:
        """Return a warning for each absent path that is much like one that exists, and is not `known`."""
        warnings = []
        for key, path in self.paths.items():
            other = self._lookalike(path, {*known, *self.paths.values()}) if path in self._absent else None
            if other:
                problem = f"There is no '{path}'. Did you mean '{other}'?"
                warnings.append(str(self.project.error(problem, "documents", *key)))
        return warnings

    def refuse_exposure(self, read: Collection[str], shared: Collection[str]) -> None:
        """Refuse a path that is `shared` with students, and a folder that holds other files that are `read`.

        Git is told to ignore such a folder whole.
        """
        root = self.project.root
        for key, path in self.paths.items():
            for file in shared:
                if (root / file).resolve().is_relative_to((root / path).resolve()):
                    problem = f"{file} holds students' work and must not be handed out. Remove `share`."
                    raise self.project.error(problem, "documents", *key)
            for file in (CONFIG.as_posix(), *read, *self.paths.values()):
                if file.startswith(f"{path}/"):
                    problem = f"'{path}' also holds {file}. Give the responses a folder of their own."
                    raise self.project.error(problem, "documents", *key)

    def _refuse_unsafe(self, path: str, name: str, setting: str) -> None:
        root = self.project.root.resolve()
        resolved = (root / path).resolve()
        key = ("documents", name, setting)
        for folder in _OUTPUT_FOLDERS:
            is_named_so = Path(path.casefold()).is_relative_to(folder)
            if is_named_so or resolved.is_relative_to((root / folder).resolve()):
                problem = f"'{path}' lies in {folder}/, whose files a build replaces. Move it to data/."
                raise self.project.error(problem, *key)
        if root.is_relative_to(resolved):
            raise self.project.error(f"'{path}' is the whole project. Name a file or folder in data/.", *key)
        if setting == "marks" and resolved.is_dir():
            raise self.project.error(f"'{path}' is a folder. Name one table.", *key)

    def _lookalike(self, path: str, known: Collection[str]) -> str | None:
        root = self.project.root
        wanted = Path(path)
        missing = next((part for part in reversed(wanted.parents) if not (root / part).exists()), wanted)
        for neighbour in sorted((root / missing.parent).glob("*")):
            other = (missing.parent / neighbour.name / wanted.relative_to(missing)).as_posix()
            if other not in known and _are_alike(missing, neighbour) and (root / other).exists():
                return other
        return None


def _is_absent(path: Path) -> bool:
    """A folder may be made ready before anything is handed in."""
    return not any(path.glob("[!.]*")) if path.is_dir() else not path.exists()


def _are_alike(missing: Path, present: Path) -> bool:
    """Suffixes and letter case do not count, but numbers do, since week2 is no slip for week1."""
    one, other = (path.name.partition(".")[0].casefold() for path in (missing, present))
    has_same_numbers = re.findall(r"\d+", one) == re.findall(r"\d+", other)
    return has_same_numbers and SequenceMatcher(None, one, other).ratio() >= _NEARLY_THE_SAME
