"""Work out what each column of a table of responses holds: a student, a version or an item."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from fitsheet.marking.collecting.conversions import Date, day_and_month, is_same_number
from fitsheet.marking.collecting.tables import Table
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
    | (?:.*\byour[ ])? (?: student[ _-]?(?:id|number|no) | id ) (?:[ ]number)? \W{0,3} (?:\(.*\))?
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
_MONTHS_IN_A_YEAR = 12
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
        dates = {index: date for index in columns.unknown if (date := day_and_month(titles[index]))}
        ids_of_dates = _ids_of_dates(dates.values(), absent)
        # 1-13 becomes January 2013, which is saved as the first of that month, just as 1-1 is.
        repeated = {date for date, count in Counter(dates.values()).items() if count > 1}
        unknown = []
        for index in columns.unknown:
            if index in dates:
                candidates = ids_of_dates[dates[index]]
            else:
                numbers = [item_id for item_id in absent if is_same_number(titles[index], item_id)]
                candidates = numbers or list(self._ids_by_label.get(titles[index], ()))
            if len(candidates) == 1 and candidates[0] in absent and dates.get(index) not in repeated:
                columns.items[candidates[0]].append(index)
            elif index in dates:
                columns.dates[index] = candidates
            else:
                unknown.append(index)
        columns.unknown = unknown


def _ids_of_dates(dates: Collection[Date], item_ids: Collection[str]) -> dict[Date, list[str]]:
    """What each date may have been. A spreadsheet takes the day first in all of them, or in none."""
    orders = [
        {(one, other): f"{one}-{other}" for one, other in dates},
        {(one, other): f"{other}-{one}" for one, other in dates},
    ]
    # A number past 12 cannot be a month, so it may be read out of the usual order.
    telling = [date for date in dates if max(date) <= _MONTHS_IN_A_YEAR]
    possible = [order for order in orders if all(order[date] in item_ids for date in telling)] or orders
    return {
        date: sorted({order[date] for order in (possible if date in telling else orders)} & set(item_ids))
        for date in dates
    }


def _counts_responses(table: Table) -> bool:
    """Microsoft Forms numbers its responses in a first column, ID. Two times follow, in any language."""
    titles = [cell.casefold() for cell in table.header]
    if titles[0] != "id":
        return False
    if "start time" in titles or "completion time" in titles:
        return True
    return any(_MOMENT.search(row.cell(1)) and _MOMENT.search(row.cell(2)) for row in table.rows[:1])
