"""Find templates, images and fonts: first in the project, and then among the built-in ones."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from fitsheet.config.project import Project
from fitsheet.document.outline import Outline, outline
from fitsheet.document.sources import COMPONENTS, PROJECT_TEMPLATES, Source, is_in_project, read_source
from fitsheet.errors import InputError, suggestion
from fitsheet.pipeline.hashes import hash_of
from fitsheet.pipeline.planning import links
from fitsheet.pipeline.settings import Templates
from fitsheet.resources import FONTS, TEMPLATES

MAX_FILE_MEGABYTES = 50
FONT_SUFFIXES = (".ttf", ".otf", ".ttc")
# The sections of the config that a template can refer to.
SECTIONS = ("datasets", "models", "comparisons", "simulations", "artifacts")


class Library:
    """The templates, images and fonts that a project's documents can use.

    A `place` argument is the line of the config or template that asks for the file, for error messages.
    """

    def __init__(self, project: Project) -> None:
        self.project = project
        self.root = project.root.resolve()
        self.folder = self.root / PROJECT_TEMPLATES
        self._sources: dict[str, Source] = {}
        self.fonts = self._extra_fonts()

    def image(self, name: str, place: str | None) -> str | None:
        """Return the path of an image, if there is one.

        It is sought beside the template that asks for it, then in templates/, and then in the project.
        """
        folders = [self.folder, self.root]
        if place and is_in_project(place):
            template = self.root / place.partition(", line ")[0]
            beside_target = links.beside_linked_file(self.root, template, name)
            if beside_target:
                _refuse_large(beside_target, place)
                return Path(os.path.relpath(beside_target, self.root)).as_posix()
            folders.insert(0, template.parent)
        paths = (self._project_file(folder / name, place) for folder in folders)
        return next((path for path in paths if path), None)

    def source(self, name: str, place: str | None, optional: bool = False) -> Source | None:
        """Read a template. One that does not exist is an error, unless it is optional."""
        if name not in self._sources:
            is_own = bool(self._project_file(self.folder / name, place))
            if not is_own and not _is_built_in(name):
                if optional:
                    return None
                raise self._no_such_template(name, place)
            self._sources[name] = read_source(name, is_own, self.root)
        return self._sources[name]

    def outline(self, template: str, place: str | None, is_report: bool = False) -> Outline:
        """Find the models, figures and files that a template uses, without running it."""
        defined = {section: getattr(self.project.config, section) for section in SECTIONS}
        found = outline(template, place, self.source, defined, is_report)
        self._refuse_namesakes(found)
        return found

    def _refuse_namesakes(self, found: Outline) -> None:
        """A document knows an image by its name, so its templates must all mean the same file by that."""
        sources = [self._sources[name] for name in found.templates]
        for name, place in found.images.items():
            mention = re.compile(rf"""[("'<]{re.escape(name)}""")
            paths = {self.image(name, source.label) for source in sources if mention.search(source.text)}
            files = sorted(path for path in paths if path)
            if len(files) > 1:
                problem = f"This document uses '{name}' for both {files[0]} and {files[1]}. Rename one."
                raise InputError(problem, place)

    def templates(self, names: Iterable[str]) -> Templates:
        """Locate these templates, and any that the project's HTML and listing templates include."""
        components, built_in_components = COMPONENTS
        templates = Templates(in_project=[], built_in={})
        queue = list(names)
        while queue:
            name = queue.pop(0)
            source = self.source(name, None)
            if source and not source.label.startswith(PROJECT_TEMPLATES):
                templates.built_in[name] = _built_in_hash(name)
            elif name not in templates.in_project:
                templates.in_project.append(name)
                if name == components:
                    # The built-in file supplies any component that the project's copy lacks.
                    templates.built_in[built_in_components] = _built_in_hash(name)
                if name.endswith(".html.j2") or name.startswith("listings/"):
                    queue += self.outline(name, None).templates
        return templates

    def _extra_fonts(self) -> list[str]:
        """The project's fonts, which cover characters that the built-in ones lack."""
        fonts = []
        for path in sorted(self.folder.glob("fonts/*")):
            if path.suffix.lower() not in FONT_SUFFIXES or (FONTS / path.name).exists():
                continue
            font = self._project_file(path, None)
            if font:
                fonts.append(font)
        return fonts

    def _project_file(self, path: Path, place: str | None) -> str | None:
        """The path relative to the project's folder, or None if there is no such file."""
        links.refuse_broken_link(self.root, path, place)
        try:
            if not path.is_file():
                return None
        except (OSError, ValueError):  # quoted text that only ends like a file's name
            return None
        if path.resolve().is_relative_to(self.root):
            name: str | None = path.resolve().relative_to(self.root).as_posix()
        else:
            name = links.path_through_link(self.root, path)
        if not name:
            problem = f"'{path.name}' lies outside the project."
            raise InputError(f"{problem} Copy it into templates/, or put a link to it there.", place)
        _refuse_large(path, place)
        return name

    def _no_such_template(self, name: str, place: str | None) -> InputError:
        available = {path.name for folder in (self.folder, TEMPLATES) for path in folder.glob("*.md.j2")}
        subfolder = Path(name).parent
        if not subfolder.is_absolute() and ".." not in subfolder.parts:
            neighbours = (self.folder / subfolder).glob("*.md.j2")
            available |= {(subfolder / path.name).as_posix() for path in neighbours}
        problem = f"There is no template '{name}' in templates/ or among the built-in ones."
        return InputError(f"{problem} {suggestion(name, sorted(available))}", place)


def template_files(templates: Templates) -> list[str]:
    """Return the paths of those templates that are files of the project."""
    return [PROJECT_TEMPLATES + name for name in templates.in_project]


def _refuse_large(path: Path, place: str | None) -> None:
    if path.stat().st_size > MAX_FILE_MEGABYTES * 10**6:
        problem = f"'{path.name}' is past the limit of {MAX_FILE_MEGABYTES} MB."
        raise InputError(f"{problem} Make it smaller.", place)


def _is_built_in(name: str) -> bool:
    path = TEMPLATES / name
    return path.is_file() and path.resolve().is_relative_to(TEMPLATES)


def _built_in_hash(name: str) -> str:
    return hash_of(TEMPLATES / name) or ""
