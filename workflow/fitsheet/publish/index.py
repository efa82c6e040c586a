"""The index page of each output folder."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from fitsheet import files
from fitsheet.document.tree import Document, Text
from fitsheet.writers.page import Theme, web_page

_FORMATS = {
    ".html": "Web page",
    ".pdf": "PDF",
    ".json": "results.json",
    ".R": "R script",
    ".py": "Python script",
}
_CLASS_FILES = {"sheets": "Sheet", "keys": "Key", "data": "Data"}
_TITLES = {"public": "Course materials", "private": "For the instructor"}


def index_page(folder: str, outputs: Mapping[str, Mapping[str, str]], theme: Theme) -> str:
    """The public index is made from public files alone."""
    sections: dict[str, dict[str, dict[str, Any]]] = {}
    for path, entry in sorted(outputs.items(), key=lambda item: (item[0].count("/"), item[0].casefold())):
        if path.startswith(f"{folder}/"):
            relative = PurePosixPath(path).relative_to(folder)
            section, item, link = _classify(relative, folder)
            row = sections.setdefault(section, {}).setdefault(item, {"title": item, "links": []})
            row["links"].append({"text": link, "href": quote(str(relative))})
            if entry.get("title") and relative.parent.name not in _CLASS_FILES:
                row["title"] = f"{entry['title']} ({item})" if section == "Model reports" else entry["title"]
    listed = {
        section: list(rows.values())
        for section, rows in sorted(sections.items(), key=lambda item: item[0] == "Data")
    }
    document = Document([Text(_TITLES[folder])], [], id=files.digest(listed)[:8])
    return web_page(document, theme, lambda writer: writer.components.index(listed, folder == "private"))


def _classify(path: PurePosixPath, folder: str) -> tuple[str, str, str]:
    """The section, the row and the text of a file's link."""
    match path.parts:
        case ("analyses", model, _):
            return "Model reports", model, _FORMATS[path.suffix]
        case (document, kind, _):
            return f"Sheets: {document}", path.stem, _CLASS_FILES[kind]
        case (document, name):
            return "For the whole class", document, name
    if path.suffix == ".csv":
        return "Data", path.stem, path.name
    handouts = "Handouts" if folder == "public" else "Kept back"
    return "Answer keys" if path.stem.endswith("-key") else handouts, path.stem, _FORMATS[path.suffix]
