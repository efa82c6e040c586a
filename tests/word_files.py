"""Read Word files, and choose the Pandoc that makes them."""

import os
import zipfile
from xml.etree import ElementTree

from helpers import CHECKS

NAMESPACES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "m": "http://schemas.openxmlformats.org/officeDocument/2006/math",
    "wp": "http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing",
}


def use_pandoc(folder, monkeypatch):
    """Put the Pandoc of tests/environment.yml on the path, without the other programs beside it."""
    (folder / "pandoc").symlink_to(CHECKS / "bin/pandoc")
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


def part(path, name="word/document.xml"):
    with zipfile.ZipFile(path) as package:
        return package.read(name).decode()


def find_all(path, pattern, name="word/document.xml"):
    return ElementTree.fromstring(part(path, name)).findall(f".//{pattern}", NAMESPACES)


def text_in(path, name="word/document.xml"):
    return "\n".join("".join(paragraph.itertext()) for paragraph in find_all(path, "w:p", name))


def save_edited(path, old, new):
    """Change some words and keep all else, as a word processor may."""
    with zipfile.ZipFile(path) as package:
        parts = {name: package.read(name) for name in package.namelist()}
    assert old.encode() in parts["word/document.xml"]
    parts["word/document.xml"] = parts["word/document.xml"].replace(old.encode(), new.encode())
    with zipfile.ZipFile(path, "w") as package:
        for name, content in parts.items():
            package.writestr(name, content)
