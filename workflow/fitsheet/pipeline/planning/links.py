"""Symbolic links in templates/, by which a project uses a library that lies outside it."""

# Unlike Path's tests, those of os.path take any text, even what is too long to be a file's name.
# ruff: noqa: PTH110, PTH113, PTH114

import os
from pathlib import Path

from fitsheet.document.sources import PROJECT_TEMPLATES
from fitsheet.errors import InputError


def path_through_link(root: Path, path: Path) -> str | None:
    """Return the project's name for a file, if it is what a link in templates/ leads to or lies within that.

    So neither `..` nor a further link can lead out of a library.
    """
    named = Path(os.path.normpath(path))
    link = _first_link(root, named)
    if link and named.resolve() == path.resolve() and path.resolve().is_relative_to(link.resolve()):
        return named.relative_to(root).as_posix()
    return None


def beside_linked_file(root: Path, template: Path, name: str) -> Path | None:
    """Return the file of this name in the folder that a template really lies in, if it is itself a link."""
    if _first_link(root, template) != template:
        return None
    folder = template.resolve().parent
    path = folder / name
    return path if os.path.isfile(path) and path.resolve().is_relative_to(folder) else None


def refuse_broken_link(root: Path, path: Path, place: str | None) -> None:
    """Raise an InputError if the way to a file is through a link in templates/ that leads to nothing."""
    link = _first_link(root, path)
    if link and not os.path.exists(link):
        raise InputError(
            f"{link.relative_to(root).as_posix()} is a link to '{link.readlink()}', which is not there. "
            "Put the library in that place, or make the link again.",
            place,
        )


def links_in_templates(root: Path) -> list[Path]:
    """Return every link in templates/, to a file, to a folder or to nothing."""
    paths = [root / PROJECT_TEMPLATES]
    for parent, folders, files in os.walk(root / PROJECT_TEMPLATES):
        paths += [Path(parent, name) for name in (*folders, *files)]
    return [path for path in paths if path.is_symlink()]


def _first_link(root: Path, path: Path) -> Path | None:
    """The outermost link on the way from templates/ to a path."""
    for step in (*reversed(path.parents), path):
        if step.is_relative_to(root / PROJECT_TEMPLATES) and os.path.islink(step):
            return step
    return None
