"""Write the index page of reports/public/ or reports/private/."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import quote

from markupsafe import Markup

from fitsheet import files
from fitsheet import formatting as fmt
from fitsheet.document.tree import Content, Document, Footnote, Maths, Question, Text, find, plain
from fitsheet.writers.page import Theme
from fitsheet.writers.web import WebWriter, web_page

# The text of a link: by a file's suffix, by the folder of a student's file, and by the name of a class's.
_FORMATS = {".html": "Web page", ".pdf": "PDF", ".docx": "Word", ".R": "R script", ".py": "Python script"}
_SLIDES = {".html": "Slides", ".pdf": "Slides as PDF"}
_STUDENT_FILES = {"sheets": "Sheet", "keys": "Key", "data": "Data"}
_WHOLE_CLASS_FILES = {
    "sample.html": "Sample sheet",
    "sample-key.html": "Sample key",
    "all-sheets.pdf": "All sheets",
    "answers.csv": "Answers",
    "canvas.zip": "Canvas bank",
    "moodle.xml": "Moodle bank",
    "moodle-feedback.zip": "Moodle feedback files",
    "mail-merge.csv": "Mail merge",
}
_MARKS_FILES = {
    "grades.csv": "Grades",
    "items.csv": "Marks by item",
    "summary.html": "Summary",
    "moodle-grades.csv": "Grades for Moodle",
    "canvas-grades.csv": "Grades for Canvas",
    "feedback-for-moodle.zip": "Marked feedback for Moodle",
    "feedback-mail-merge.csv": "Mail merge of feedback",
}
_TITLES = {"public": "Course materials", "private": "For the instructor"}
# The sections in order. One for the students of each class follows them.
_SECTIONS = (
    "Handouts",
    "Kept back",
    "Answer keys",
    "Classes, exams and banks",
    "Marks",
    "Model reports",
    "Tables",
    "Data",
)


class _Listing(NamedTuple):
    """Where the link to a file goes in the index, and what it says."""

    section: str
    row: str
    text: str

    @property
    def is_personal(self) -> bool:
        return self.section not in _SECTIONS


def about(document: Document) -> dict[str, Any]:
    """Return what an index says of a document, as fields for its entry in the manifest."""
    n_questions = len(list(find(document.body, Question)))
    fields: dict[str, Any] = {
        "title": plain(document.title, without=(Footnote,)),
        "kind": fmt.count(n_questions, "question") if n_questions else "",
    }
    parts = list(_title_parts(document.title))
    if any("tex" in part for part in parts):
        fields["title_parts"] = parts
    return fields


def _title_parts(title: Content) -> Iterator[dict[str, str]]:
    """A title as text and formulas. Its links, emphasis and footnotes have no place in a list of files."""
    for node in title:
        if isinstance(node, Footnote):
            continue
        if isinstance(node, Maths):
            yield {"tex": node.tex}
        elif isinstance(node, Text):
            yield {"text": node.text}
        elif hasattr(node, "body"):
            yield from _title_parts(node.body)
        else:
            yield {"text": plain([node]) or " "}


def _title_nodes(parts: list[dict[str, str]]) -> Content:
    return [
        Maths(part["tex"], display=False, body=[], source=part["tex"])
        if "tex" in part
        else Text(part["text"])
        for part in parts
    ]


def index_page(
    folder: str, outputs: Mapping[str, Mapping[str, Any]], theme: Theme, out_of_date: Collection[str] = ()
) -> str:
    """Return the index of "public" or "private", made from that folder's entries in the manifest alone.

    The link to each path that is `out_of_date` says so.
    """
    sections = _sections(folder, outputs, out_of_date)
    document = Document([Text(_TITLES[folder])], [], id=files.digest(sections)[:8])

    def body(writer: WebWriter) -> Markup:
        for rows in sections.values():
            for row in rows:
                parts = row.get("title_parts")
                row["html"] = writer.write(_title_nodes(parts)) if parts else row["title"]
        return writer.components.index(sections, folder == "private")

    return web_page(document, theme, body=body)


def _sections(
    folder: str, outputs: Mapping[str, Mapping[str, Any]], out_of_date: Collection[str]
) -> dict[str, list[dict[str, Any]]]:
    """The rows of each section that has any, as the component `index` takes them."""
    sections: dict[str, dict[str, dict[str, Any]]] = {name: {} for name in _SECTIONS}
    slides = {path for path, entry in outputs.items() if entry.get("job", "").startswith("slides_")}
    for path in sorted(outputs, key=lambda path: _sort_key(path, path in slides)):
        if not path.startswith(f"{folder}/"):
            continue
        entry = outputs[path]
        relative = PurePosixPath(path).relative_to(folder)
        listing = _listing(relative, folder, path in slides)
        rows = sections.setdefault(listing.section, {})
        row = rows.setdefault(listing.row, {"title": listing.row, "about": "", "links": []})
        row["links"].append(_link(relative, listing, path in out_of_date))
        if entry.get("student"):
            row["title"] = entry["student"]
            row["about"] = listing.row
        elif path in slides and len(row["links"]) > 1:
            continue  # The row has the title of the notes.
        elif entry.get("title") and not listing.is_personal:
            row["title"] = entry["title"]
            row["title_parts"] = entry.get("title_parts")
            row["about"] = " · ".join(filter(None, [listing.row, entry.get("kind")]))
    return {name: list(rows.values()) for name, rows in sections.items() if rows}


def _sort_key(path: str, is_slides: bool) -> tuple[str, int, str]:
    """Sorts by folder and name, but keeps a student's sheet, key and data together, in that order."""
    file = PurePosixPath(path.casefold())
    # A Word file follows its PDF.
    name = f"{file.stem}.pdf.docx" if file.suffix == ".docx" else file.name
    if file.parent.name in _STUDENT_FILES:
        return f"{file.parents[1]}/{file.stem}", list(_STUDENT_FILES).index(file.parent.name), name
    if is_slides:
        # They follow the other files of their document.
        return str(file.parent), 0, f"{file.stem.removesuffix('-slides')}.~{file.suffix}"
    return str(file.parent), 0, name


def _listing(path: PurePosixPath, folder: str, is_slides: bool) -> _Listing:
    handouts = "Handouts" if folder == "public" else "Kept back"
    if is_slides:
        return _Listing(handouts, path.stem.removesuffix("-slides"), _SLIDES[path.suffix])
    match path.parts:
        case ("analyses", *owner, "tables", _) if owner:
            return _Listing("Tables", f"Report on {'/'.join(owner)}", path.name)
        case (document, "tables", _) if document != "analyses":
            return _Listing("Tables", document, path.name)
        case ("analyses", *owner, name):
            return _Listing("Model reports", "/".join(owner), _FORMATS.get(path.suffix, name))
        case (document, "marks", "feedback", _):
            return _Listing(f"Feedback on {document}", path.stem, "Feedback")
        case (document, "marks", "written", _):
            return _Listing("Marks", document, f"Answers to {path.stem}")
        case (document, "marks", *_):
            return _Listing("Marks", document, _MARKS_FILES.get(path.name, path.name))
        case (document, "responses.csv"):
            return _Listing("Marks", document, "Empty table of responses")
        case (document, kind, _):
            in_word = " in Word" if path.suffix == ".docx" else ""
            return _Listing(f"Sheets of {document}", path.stem, _STUDENT_FILES[kind] + in_word)
        case (document, name):
            return _Listing("Classes, exams and banks", document, _WHOLE_CLASS_FILES.get(name, name))
    if path.suffix == ".csv":
        return _Listing("Data", path.stem, path.name)
    text = _FORMATS.get(path.suffix, path.name)
    if path.stem.endswith("-key"):
        return _Listing("Answer keys", path.stem, text)
    return _Listing(handouts, path.stem, text)


def _link(path: PurePosixPath, listing: _Listing, is_out_of_date: bool) -> dict[str, str]:
    href = quote(str(path))
    if is_out_of_date:
        # It opens and is not saved, since the preview has a notice in its place.
        return {"text": f"{listing.text} (out of date)", "href": href, "download": ""}
    saved_as = ""
    if listing.is_personal and listing.text != "Data":
        # A sheet and its key have one name, and must not when they are saved.
        kind = listing.text.split()[0].lower()
        saved_as = f"{path.parts[0]}-{listing.row}-{kind}{path.suffix}"
    return {"text": listing.text, "href": href, "download": saved_as}
