"""Work out what each column of a table of responses holds: a student, a version or an item."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from fitsheet.marking.conversions import day_and_month, is_same_number
from fitsheet.marking.tables import Table
from fitsheet.record.papers import Item

# How a question's title in a web form may give an item's id.
_NAME = r"(?P<name>[a-z0-9][a-z0-9_-]*)"
_TITLES = [
    re.compile(pattern)
    for pattern in (
        rf"'?{_NAME}",
        rf".*\[{_NAME}\]",
        rf"[\[(]{_NAME}[\])].*",
        rf"{_NAME}(?:[:)]|\.(?!\d)| [-–—] ).*",
        # Only a place can do without punctuation, since a sentence may start with an id such as "a".
        rf"(?=q?\d){_NAME} .*",
    )
]
_ID = re.compile(
    r"""
      id2? | id_as_text | id[ ]number | (?:sis[ ])?(?:user|login)[ ]id | id[:.].* | .*\[id\]
    | (?:.*\byour[ ])? (?: student[ _-]?(?:id|number|no) | id ) (?:[ ]number)? \W* (?:\(.*\))?
    """,
    re.VERBOSE,
)
_EMAIL = re.compile(r"(?:.*\b(?:your|student) )?e-?mail(?:[ -]?ad+ress?e?)?2?\W*|username|.* e-mail")
_VERSION = re.compile(r"(?:(?:exam|test|paper|your|which|what) )*version\b.*|.*\[version\]")
# Web forms and rosters have these, and they hold no response.
_OTHER = re.compile(
    r"(?:full |first |last |sur)?name2?|timestamp|(?:start|completion|last modified) time|(?:total )?score"
    r"|total points|quiz feedback|grade posted time|section|group|notes?|comments?"
)
_MOMENT = re.compile(r"\d\d[ T]\d\d?:\d\d")
# A quiz adds columns beside each question, as in "Points - 1a-1" and "1a-1 [Score]".
_BESIDE_A_QUESTION = [re.compile(r"\w+ [-–] (?P<title>.+)"), re.compile(r"(?P<title>.+) \[\w+\]")]


@dataclass
class Columns:
    """The positions of a table's columns, by what they hold."""

    ids: list[int] = field(default_factory=list)
    emails: list[int] = field(default_factory=list)
    version: int | None = None
    # A web form with a section for each version repeats its questions, so an item may have several.
    items: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    # Those whose header a spreadsheet has turned into a date, with the ids that it may have been.
    dates: dict[int, list[str]] = field(default_factory=dict)
    unknown: list[int] = field(default_factory=list)


class Headers:
    """The names by which a document's columns are known."""

    def __init__(self, items: Iterable[Item], id_column: str = "") -> None:
        """`id_column` is the roster's own name for its ids."""
        self._id_column = id_column.casefold()
        self._ids: dict[str, str] = {}
        self._ids_by_label: dict[str, set[str]] = defaultdict(set)
        for item in items:
            self._ids[item.item_id.casefold()] = item.item_id
            if item.label:
                self._ids_by_label[" ".join(item.label.casefold().split())].add(item.item_id)

    def is_header(self, cells: list[str]) -> bool:
        """Say whether a row names the students' column, and some other."""
        titles = [cell.casefold() for cell in cells if cell]
        names_students = any(self._is_id(title) or _EMAIL.fullmatch(title) for title in titles)
        return names_students and len(titles) > 1

    def columns(self, table: Table) -> Columns:
        """Return what each column of a table holds."""
        columns = Columns()
        titles = [cell.casefold() for cell in table.header]
        all_titles = set(titles)
        for index, title in enumerate(titles):
            if (index == 0 and _counts_responses(table)) or self._is_beside_a_question(title, all_titles):
                continue
            item_id = self._item_named(title)
            if item_id:
                columns.items[item_id].append(index)
            elif self._is_id(title):
                columns.ids.append(index)
            elif _EMAIL.fullmatch(title):
                columns.emails.append(index)
            elif _VERSION.fullmatch(title) and columns.version is None:
                columns.version = index
            elif not _OTHER.fullmatch(title):
                columns.unknown.append(index)
        self._recover(columns, titles)
        return columns

    def _is_id(self, title: str) -> bool:
        return bool(title) and (title == self._id_column or bool(_ID.fullmatch(title)))

    def _item_named(self, title: str) -> str | None:
        for pattern in _TITLES:
            match = pattern.fullmatch(title)
            name = match["name"] if match else ""
            item_id = self._ids.get(name) or self._ids.get(re.sub(r"^q(?=\d)", "", name))
            if item_id:
                return item_id
        return None

    def _is_beside_a_question(self, title: str, all_titles: Collection[str]) -> bool:
        matches = (pattern.fullmatch(title) for pattern in _BESIDE_A_QUESTION)
        return any(match and match["title"] in all_titles for match in matches)

    def _recover(self, columns: Columns, titles: list[str]) -> None:
        """Give an item that has no column an unknown one, if that has its label or is its id, converted."""
        absent = [item_id for item_id in self._ids.values() if item_id not in columns.items]
        for index in list(columns.unknown):
            title = titles[index]
            date = day_and_month(title)
            if date:
                places = {f"{date[0]}-{date[1]}", f"{date[1]}-{date[0]}"}
                candidates = [item_id for item_id in absent if item_id in places]
            else:
                numbers = [item_id for item_id in absent if is_same_number(title, item_id)]
                candidates = numbers or list(self._ids_by_label.get(title, ()))
            # 1-13 becomes January 2013, which is saved as the first of that month, just as 1-1 is.
            is_repeated_date = bool(date) and sum(day_and_month(other) == date for other in titles) > 1
            if len(candidates) == 1 and candidates[0] in absent and not is_repeated_date:
                columns.items[candidates[0]].append(index)
                columns.unknown.remove(index)
            elif date:
                columns.dates[index] = candidates
                columns.unknown.remove(index)


def _counts_responses(table: Table) -> bool:
    """Microsoft Forms numbers its responses in a first column, ID. Two times follow, in any language."""
    titles = [cell.casefold() for cell in table.header]
    if titles[0] != "id":
        return False
    if "start time" in titles or "completion time" in titles:
        return True
    return any(_MOMENT.search(row.cell(1)) and _MOMENT.search(row.cell(2)) for row in table.rows[:1])
