"""Make pieces of a key stand by themselves, away from whatever they refer to."""

from dataclasses import replace
from typing import Any, TypeVar

from fitsheet.document.numbering import reference_wording
from fitsheet.document.tree import Document, Footnote, Link, Node, Reference, Text, Value, find, plain

T = TypeVar("T")


def excerpt(pieces: T, key: Document) -> T:
    """Return a copy of a node or a list of them, in which nothing leads to another place in the key.

    A reference becomes its words, and the first mention of each footnote has its text.
    """
    notes = {note.id: note.body for note in find([key], Footnote) if note.body}

    def copy(item: Any) -> Any:
        match item:
            case Text() | Value():
                return item
            case list():
                return [copy(member) for member in item]
            case Reference():
                return Text(reference_wording(item))
            case Link() if item.address.startswith("#"):
                return Text(plain(item.body))
            case Footnote():
                return replace(item, body=copy(notes.pop(item.id, [])))
            case Node():
                return type(item)(**{name: copy(value) for name, value in vars(item).items()})
        return item

    return copy(pieces)
