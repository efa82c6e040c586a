"""The index page of each output folder."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from fitsheet import files
from fitsheet import formatting as fmt
from fitsheet.document.tree import Document, Footnote, Question, Text, find, plain
from fitsheet.writers.page import Theme
from fitsheet.writers.web import web_page

_FORMATS = {".html": "Web page", ".pdf": "PDF", ".R": "R script", ".py": "Python script"}
_CLASS_FILES = {"sheets": "Sheet", "keys": "Key", "data": "Data"}
_WHOLE_CLASS = {
    "sample.html": "Sample sheet",
    "sample-key.html": "Sample key",
    "all-sheets.pdf": "All sheets",
    "answers.csv": "Answers",
    "canvas.zip": "Canvas bank",
    "moodle.xml": "Moodle bank",
    "moodle-feedback.zip": "Moodle feedback files",
    "mail-merge.csv": "Mail merge",
}
_TITLES = {"public": "Course materials", "private": "For the instructor"}
_ORDER = ("Handouts", "Kept back", "Answer keys", "Classes, exams and banks", "Model reports", "Data")


def about(document: Document) -> dict[str, str]:
    """What an index says of a document."""
    questions = sum(1 for _ in find(document.body, Question))
    kind = fmt.count(questions, "question") if questions else ""
    return {"title": plain(document.title, (Footnote,)), "kind": kind}


def index_page(folder: str, outputs: Mapping[str, Mapping[str, str]], theme: Theme) -> str:
    """The public index is made from public files alone."""
    sections: dict[str, dict[str, dict[str, Any]]] = {}
    for path, entry in sorted(outputs.items(), key=lambda item: _in_order(item[0])):
        if not path.startswith(f"{folder}/"):
            continue
        relative = PurePosixPath(path).relative_to(folder)
        section, item, text = _classify(relative, folder)
        row = sections.setdefault(section, {}).setdefault(item, {"title": item, "about": "", "links": []})
        is_personal = section not in _ORDER
        # A sheet and its key have one name, and must not when they are saved.
        saved = f"{relative.parts[0]}-{item}-{text.lower()}{relative.suffix}" * (
            is_personal and text != "Data"
        )
        row["links"].append({"text": text, "href": quote(str(relative)), "download": saved})
        if entry.get("student"):
            row |= {"title": entry["student"], "about": item}
        elif entry.get("title") and not is_personal:
            row |= {"title": entry["title"], "about": " · ".join(filter(None, [item, entry.get("kind")]))}
    names = sorted(sections, key=lambda name: (*_ORDER, name).index(name))
    listed = {name: list(sections[name].values()) for name in names}
    document = Document([Text(_TITLES[folder])], [], id=files.digest(listed)[:8])
    return web_page(document, theme, body=lambda writer: writer.components.index(listed, folder == "private"))


def _in_order(path: str) -> tuple[str, int, str]:
    parts = PurePosixPath(path.casefold())
    if parts.parent.name in _CLASS_FILES:
        return f"{parts.parents[1]}/{parts.stem}", list(_CLASS_FILES).index(parts.parent.name), ""
    return str(parts.parent), 0, parts.name


def _classify(path: PurePosixPath, folder: str) -> tuple[str, str, str]:
    """The section, the row and the text of a file's link."""
    match path.parts:
        case ("analyses", model, name):
            return "Model reports", model, _FORMATS.get(path.suffix, name)
        case (document, kind, _):
            return f"Sheets of {document}", path.stem, _CLASS_FILES[kind]
        case (document, name):
            return "Classes, exams and banks", document, _WHOLE_CLASS[name]
    if path.suffix == ".csv":
        return "Data", path.stem, path.name
    handouts = "Handouts" if folder == "public" else "Kept back"
    return "Answer keys" if path.stem.endswith("-key") else handouts, path.stem, _FORMATS[path.suffix]
