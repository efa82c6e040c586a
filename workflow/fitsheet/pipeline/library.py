"""Find a project's templates, images and fonts, and then the built-in ones."""

from collections.abc import Iterable
from pathlib import Path

from fitsheet.config.loading import Project
from fitsheet.document.outline import Outline, outline
from fitsheet.document.sources import COMPONENTS, OWN, Source, read_source
from fitsheet.errors import InputError, suggestion
from fitsheet.pipeline.hashes import hash_of
from fitsheet.pipeline.settings import Templates
from fitsheet.resources import TEMPLATES

MOST_BYTES = 50_000_000
SECTIONS = ("models", "comparisons", "simulations", "artifacts")


class Library:
    def __init__(self, project: Project) -> None:
        self.project, self.root = project, project.root.resolve()
        self.folder = self.root / OWN
        self._sources: dict[str, Source] = {}
        # For scripts that our fonts lack.
        self.fonts = [
            font
            for path in sorted(self.folder.glob("fonts/*"))
            if path.suffix.lower() in (".ttf", ".otf", ".ttc")
            and not (TEMPLATES / "fonts" / path.name).exists()
            and (font := self.own_file(path, None))
        ]

    def own_file(self, path: Path, place: str | None) -> str | None:
        """The path from the project's folder, if the file is there."""
        try:
            if not path.is_file():
                return None
        except (OSError, ValueError):  # quoted text that only ends like a file's name
            return None
        if not path.resolve().is_relative_to(self.root):
            raise InputError(f"'{path.name}' lies outside the project. Copy it into templates/.", place)
        if path.stat().st_size > MOST_BYTES:
            raise InputError(
                f"'{path.name}' is past the limit of {MOST_BYTES // 10**6} MB. Make it smaller.", place
            )
        return path.resolve().relative_to(self.root).as_posix()

    def image(self, name: str, place: str | None) -> str | None:
        return self.own_file(self.folder / name, place) or self.own_file(self.root / name, place)

    def source(self, name: str, place: str | None, optional: bool = False) -> Source | None:
        if name not in self._sources:
            is_own, built_in = bool(self.own_file(self.folder / name, place)), TEMPLATES / name
            if not is_own and not (built_in.is_file() and built_in.resolve().is_relative_to(TEMPLATES)):
                if optional:
                    return None
                known = {path.name for folder in (self.folder, TEMPLATES) for path in folder.glob("*.md.j2")}
                problem = f"There is no template '{name}' in templates/ or among the built-in ones."
                raise InputError(f"{problem} {suggestion(name, sorted(known))}", place)
            self._sources[name] = read_source(name, is_own, self.root)
        return self._sources[name]

    def outline(self, template: str, place: str | None, is_report: bool = False) -> Outline:
        known = {section: getattr(self.project.config, section) for section in SECTIONS}
        return outline(template, place, self.source, known, is_report)

    def templates(self, names: Iterable[str]) -> Templates:
        """These, and whatever the project's own HTML and listing templates bring in."""
        found, waiting = Templates([], {}), list(names)
        for name in waiting:
            source = self.source(name, None)
            if source and not source.label.startswith(OWN):
                found.built_in[name] = hash_of(TEMPLATES / name) or ""
            elif name not in found.own:
                found.own.append(name)
                if name == COMPONENTS[0]:
                    found.built_in[COMPONENTS[1]] = hash_of(TEMPLATES / name) or ""
                if name.endswith(".html.j2") or name.startswith("listings/"):
                    waiting += self.outline(name, None).templates
        return found
