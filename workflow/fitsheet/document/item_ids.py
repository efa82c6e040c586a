"""Name each blank and choice, so that a response, a mark or a record can refer to it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from fitsheet.document.text import reveal
from fitsheet.document.tree import AnswerLine, Blank, Choice, Content, find
from fitsheet.errors import InputError

MAX_LENGTH = 60
ENDS_OF_AN_INTERVAL = ("lower", "upper")
# A table of responses has these columns beside those of the items.
RESERVED = ("id", "name", "version")
# The number of whatever stands outside every question.
NO_QUESTION = "0"
_WRITTEN = "written"
# A PDF form reserves the full stop, and a name that starts with a sign would run in a spreadsheet.
_VALID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*")


def checked_id(id: Any) -> str:
    """Return an author's `id=` as text, which is empty if they gave none."""
    if id is None:
        return ""
    name = reveal(str(id))
    if not _VALID.fullmatch(name) or len(name) > MAX_LENGTH:
        raise InputError(
            f"'{name}' cannot be an item's id. Use up to {MAX_LENGTH} letters, digits, - and _, "
            "starting with a letter or digit."
        )
    if name.lower() in RESERVED or name.lower().endswith(f"-{_WRITTEN}"):
        raise InputError(f"The id '{name}' is reserved for the table of responses. Choose another.")
    return name


def written_id(number: str) -> str:
    """Return the id of the written answer to a question or part."""
    return f"{number or NO_QUESTION}-{_WRITTEN}"


def name_by_place(body: Content, places: Counter[str] | None = None) -> None:
    """Give each item that has no id its place, such as "2b-1". The ends of an interval share one place.

    `places` counts those that each question has given out.
    """
    places = Counter() if places is None else places
    for items in _by_place(body):
        number = items[0].number or NO_QUESTION
        places[number] += 1
        name = items[0].item_id or f"{number}-{places[number]}"
        if len(items) == 1:
            items[0].item_id = name
            continue
        for item, end in zip(items, ENDS_OF_AN_INTERVAL, strict=True):
            item.item_id = f"{name}-{end}"


def refuse_repeated_ids(body: Content) -> None:
    """Raise InputError if two items have one id. Letter case is ignored, as in a table's header."""
    seen: dict[str, int] = {}
    for item in find(body, (Blank, Choice)):
        if seen.setdefault(item.item_id.lower(), item.index) != item.index:
            raise InputError(f"Two items have the id '{item.item_id}'. Rename one.", item.place or None)


def _by_place(body: Content) -> Iterator[Sequence[Blank | Choice]]:
    """Yield each item alone, or the two ends of an interval together, in reading order."""
    seen: set[int] = set()
    for node in find(body, (AnswerLine, Blank, Choice)):
        items = node.blanks if isinstance(node, AnswerLine) else [node]
        if items[0].index not in seen:
            seen.update(item.index for item in items)
            yield items
