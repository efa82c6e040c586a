"""How the questions of one copy are numbered, picked and shuffled. An issued paper keeps its layout."""

from bisect import insort
from collections.abc import Iterable
from dataclasses import dataclass, field
from string import ascii_lowercase

from fitsheet.errors import InputError


@dataclass
class Numbers:
    """The numbers of a document's questions and parts, such as "3" and "3b"."""

    # By the author's id.
    named: dict[str, str] = field(default_factory=dict)
    # Those that are known only by their place, in order. A member of a pool is always one of these.
    unnamed: list[str] = field(default_factory=list)

    def updated(self, later: "Numbers") -> "Numbers":
        """Return these with some later ones laid over them. A struck question's number stays taken."""
        unnamed = {*self.unnamed, *later.unnamed} - set(later.named.values())
        return Numbers(self.named | later.named, sorted(unnamed, key=in_order))


@dataclass
class Pool:
    """The members of a pool, and those that were picked. A member is named by its id, or as in "#2"."""

    # A hash of each one's words, by which one that has been moved is noticed.
    members: dict[str, str]
    picks: list[str]


@dataclass
class Layout:
    """Every decision about one copy that does not follow from its template alone."""

    numbers: Numbers = field(default_factory=Numbers)
    # These two are by place: the number of the question that holds it, and a count within that.
    orders: dict[str, list[int]] = field(default_factory=dict)
    pools: dict[str, Pool] = field(default_factory=dict)
    # The id of every question and part in the template, whether or not this copy shows it.
    ids: list[str] = field(default_factory=list)
    # The numbers of those that a pool has picked, and of those that `drop` leaves out.
    pooled: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    # The ids of the single items that `drop` leaves out.
    dropped_items: list[str] = field(default_factory=list)
    # Release 0.2.0 recorded no orders, but the place that seeded each one, beside its question's words.
    former_places: list[tuple[str, str]] = field(default_factory=list)


def numbers_for_all(layouts: Iterable[Layout]) -> Numbers:
    """Return the numbers that a late copy should share with these. A pooled question's parts are its own."""
    named: dict[str, str] = {}
    unnamed: set[str] = set()
    for layout in layouts:
        numbers = layout.numbers
        named |= {
            id: number for id, number in numbers.named.items() if question_of(number) not in layout.pooled
        }
        unnamed |= {number for number in numbers.unnamed if question_of(number) not in layout.pooled}
    return Numbers(named, sorted(unnamed, key=in_order))


def question_of(number: str) -> str:
    """Return the number of the question that holds a part, or "" if this is a question's own number."""
    return number[:-1] if number[-1:].isalpha() else ""


def in_order(number: str) -> tuple[int, str]:
    """Return a key for sorting numbers, by which 2b comes before 10."""
    return len(question_of(number) or number), number


def take_number(made: Numbers, issued: Numbers, question: str, id: str, may_repeat: bool = False) -> str:
    """Give the next question, or the next part of `question`, its number, and add that to `made`.

    It keeps the number that its id was issued with. Failing that it takes the next that was issued without
    an id, and failing that one that nothing has ever had. Letters `may_repeat` in the trial run of a pool.
    """
    used = {*made.named.values(), *made.unnamed}
    known = [issued.named[id]] if id in issued.named else []
    free = (number for number in (*known, *issued.unnamed) if number not in used)
    number = next((number for number in free if question_of(number) == question), None)
    if not number:
        taken = {*used, *issued.named.values(), *issued.unnamed}
        number = _after([number for number in taken if question_of(number) == question], question, may_repeat)
    if id:
        made.named[id] = number
    else:
        insort(made.unnamed, number, key=in_order)
    return number


def _after(taken: list[str], question: str, may_repeat: bool) -> str:
    if not question:
        return str(max(map(int, taken), default=0) + 1)
    position = max((ascii_lowercase.index(number[-1]) + 1 for number in taken), default=0)
    if position == len(ascii_lowercase) and not may_repeat:
        raise InputError("A question has at most 26 parts. Close it and start another.")
    return question + ascii_lowercase[position % len(ascii_lowercase)]
