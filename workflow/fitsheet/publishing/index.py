"""The index page of each output folder."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from fitsheet import files
from fitsheet.render.draft import Draft
from fitsheet.render.page import web_page
from fitsheet.render.sandbox import environment

_FORMATS = {
    ".html": "Web page",
    ".pdf": "PDF",
    ".json": "results.json",
    ".R": "R script",
    ".py": "Python script",
}
_CLASS_FILES = {"sheets": "Sheet", "keys": "Key", "data": "Data"}
_TITLES = {"public": "Course materials", "private": "For the instructor"}


def index_page(folder: str, outputs: Mapping[str, Mapping[str, str]], look: Mapping[str, Any]) -> str:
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
    components: Any = (
        environment(look["sources"], {}, markdown=False).get_template("components.html.j2").module
    )
    draft = Draft(title=_TITLES[folder], body=str(components.index(listed, folder == "private")))
    return web_page(draft, {"look": look, "id": files.digest(listed)[:8]})


def _classify(path: PurePosixPath, folder: str) -> tuple[str, str, str]:
    """The section, the row and the text of a file's link."""
    match path.parts:
        case ("analyses", model, _):
            return "Model reports", model, _FORMATS[path.suffix]
        case (document, kind, _):
            return f"Students: {document}", path.stem, _CLASS_FILES[kind]
        case (document, name):
            return "For the whole class", document, name
    if path.suffix == ".csv":
        return "Data", path.stem, path.name
    return "Handouts" if folder == "public" else "Answer keys", path.stem, _FORMATS[path.suffix]
