"""Read what a student filled in on their sheet, and which paper it was."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from pydantic import ValidationError

from fitsheet.marking.collecting.pdf_fields import Contents, Field, UnreadablePdf
from fitsheet.marking.collecting.pdf_process import read_apart
from fitsheet.record.papers import Paper
from fitsheet.results.stamp import ID_FIELD, NAME_FIELD, PIECE_SEPARATOR, STAMP_FIELD, STAMP_PROPERTY, Stamp

Fault = Literal["damaged", "flattened", "other_paper"]
# The name of an item's field: its id, and then the letter of a box or the number of a piece.
_FIELD_NAME = re.compile(
    rf"(?P<item_id>[A-Za-z0-9][\w-]*)(?:\.(?P<letter>[A-Z])|{PIECE_SEPARATOR}(?P<piece>[0-9]{{1,4}}))?"
)
_ASK_AGAIN = "Ask for the saved form itself, or type its answers into a table."


class FormError(Exception):
    """A file from which no responses can be taken. Its text says why, and what to do, in whole sentences."""

    def __init__(self, kind: Fault, message: str, stamp: Stamp | None = None) -> None:
        super().__init__(message)
        # That of the notice that it calls for.
        self.kind = kind
        # Which paper it was, if that can still be told.
        self.stamp = stamp


@dataclass(frozen=True)
class FilledForm:
    """A sheet that a student has handed back."""

    stamp: Stamp
    # That of the student whom the sheet was made for, or else what was typed, which may be nothing.
    student_id: str
    # What was typed, on a sheet that asks for it.
    student_name: str
    # By item id, as a table would hold them: "B", "A, C", "True" or what was typed. An empty field gives "".
    # It is absent instead if its page has been written on, since the answer may be there.
    responses: dict[str, str]

    @property
    def version(self) -> str:
        """That of an exam's paper, and otherwise empty."""
        return self.stamp.id if self.stamp.kind == "version" else ""

    def difference_from(self, paper: Paper) -> str:
        """Say in a sentence how this sheet differs from its holder's paper. It is empty if they are one."""
        # A question that only one of them has may have been dropped since.
        given = self.stamp.edition
        differences = [
            [part for part in edition if given.get(part, edition[part]) != edition[part]]
            for edition in paper.editions
        ]
        fewest = min(differences, key=len, default=[])
        if not fewest:
            return ""
        if "term" in fewest:
            return "It is a sheet from another term."
        if "data" in fewest:
            return "It is a sheet with other data."
        return f"It is a sheet with other numbers, items or options in {fewest[0]}."


def read_form(content: bytes) -> FilledForm:
    """Return what a PDF's fields hold, or raise FormError if they may not be the student's answers."""
    try:
        contents = read_apart(content)
    except UnreadablePdf as error:
        raise FormError("damaged", f"{error} {_ASK_AGAIN}") from None
    stamp = _stamp(contents)
    by_item = _by_item(contents.fields)
    typed_id, typed_name = (
        " ".join(_response(by_item.pop(name, [])).split()) for name in (ID_FIELD, NAME_FIELD)
    )
    responses = {item_id: _response(fields) for item_id, fields in by_item.items()}
    is_empty = not any(responses.values())
    is_shown = any(field.pages for fields in by_item.values() for field in fields)

    if is_empty and not is_shown:
        problem = "It has no fields to read, as happens when a form is printed to PDF or scanned."
        raise FormError("flattened", f"{problem} {_ASK_AGAIN}", stamp)
    if not stamp:
        raise FormError("other_paper", f"It is a form, but does not say which paper it is. {_ASK_AGAIN}")
    if is_empty and contents.annotated_pages:
        problem = "Its fields are empty, but its pages have been written on. Type its answers into a table."
        raise FormError("flattened", problem, stamp)

    for item_id, fields in by_item.items():
        if not responses[item_id] and any(field.pages & contents.annotated_pages for field in fields):
            del responses[item_id]
    return FilledForm(stamp, stamp.id if stamp.kind == "student" else typed_id, typed_name, responses)


def _stamp(contents: Contents) -> Stamp | None:
    copies = [field.value for field in contents.fields if field.name == STAMP_FIELD]
    for copy in (*copies, contents.properties.get(STAMP_PROPERTY, "")):
        try:
            return Stamp.model_validate_json(copy)
        except ValidationError:
            continue
    return None


def _by_item(fields: Iterable[Field]) -> dict[str, list[Field]]:
    """Gather the boxes of a select-all by letter, and the pieces of a written answer by number."""
    placed = defaultdict(list)
    for field in fields:
        name = _FIELD_NAME.fullmatch(field.name)
        if not name:
            continue
        if name["letter"] and field.value:
            field = field._replace(value=name["letter"])
        placed[name["item_id"]].append((name["letter"] or "", int(name["piece"] or 1), field))
    return {
        item_id: [field for _, _, field in sorted(entries, key=lambda entry: entry[:2])]
        for item_id, entries in placed.items()
    }


def _response(fields: list[Field]) -> str:
    filled = [field for field in fields if field.value.strip()]
    if any(field.is_button for field in fields):
        return ", ".join(field.value for field in filled)
    if len(fields) == 1:
        return "".join(field.value for field in filled)
    return "\n".join(_labelled(field) for field in filled)


def _labelled(piece: Field) -> str:
    """A piece that is spoken as "Question 3a: Linearity, Verdict" is put after its own label."""
    _, _, label = piece.spoken_name.partition(": ")
    return f"{label}: {piece.value}" if label else piece.value
