"""Find the student that an id, an e-mail address or a name in a file from the LMS stands for."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fitsheet import delimited
from fitsheet.config.student import SAFE_ID, Student
from fitsheet.errors import printable
from fitsheet.marking.collecting.conversions import has_lost_digits

# As in "Ada Byron_12_assignsubmission_file_", which is a folder or the start of a file's name.
_MOODLE = re.compile(r"(?P<name>.+?)_(?P<number>\d+)_assignsubmission_")
# As in "byronada_LATE_3409_208490_sheet.pdf". The second number is the attachment's.
_CANVAS = re.compile(r"(?P<name>[^\W_]+)(?:_(?:LATE|late))?_(?P<number>\d+)_(?:\d{3,}_.*\.\w+|\w+\.html)$")
_WHOLE_NUMBER = re.compile(r"0*(?P<digits>[0-9]+?)(?:\.0)?")


class Names:
    """Some ids or versions, which are found whatever a typist or a spreadsheet did to case and zeros."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._by_key: dict[str, list[str]] = defaultdict(list)
        for name in names:
            self.add(name)

    def add(self, name: str) -> None:
        """Make one more name known."""
        self._by_key[_key(name)].append(name)

    def candidates(self, text: str) -> list[str]:
        """Return the names that the text may stand for.

        Among 042 and 42, the text 42 may be either, since it may have lost a zero. 042 can only be itself.
        """
        written = _folded(text)
        alike = self._by_key.get(_key(text), [])
        exact = [name for name in alike if _folded(name) == written]
        if exact and (written.startswith("0") or len(alike) == 1):
            return exact
        return list(alike)

    def find(self, text: str, has_its_zeros: bool = False) -> str | None:
        """Return the one name that the text stands for, or None if there are none or several."""
        candidates = self.candidates(text)
        if len(candidates) > 1 and (has_its_zeros or text.startswith("'")):
            candidates = [name for name in candidates if _folded(name) == _folded(text)]
        return candidates[0] if len(candidates) == 1 else None


class Sender(NamedTuple):
    """Who uploaded a file, as the LMS names them in its download."""

    name: str
    # Moodle's participant number, or Canvas's user id.
    number: str
    is_moodle: bool


def sender_of(part: str) -> Sender | None:
    """Return the sender that the name of one file or folder gives, if an LMS made that name."""
    match = _MOODLE.match(part) or _CANVAS.match(part)
    return Sender(match["name"], match["number"], match.re is _MOODLE) if match else None


class ClassList:
    """The students of a roster. With no roster, the class is whoever gives an id."""

    def __init__(self, students: Sequence[Student]) -> None:
        self.students = {student.id: student for student in students}
        self._ids = Names(self.students)
        self._by_email: dict[str, set[str]] = defaultdict(set)
        self._by_name: dict[str, set[str]] = defaultdict(set)
        self._by_participant = {student.participant: student.id for student in students}
        for student in students:
            if student.email:
                self._by_email[_folded(student.email)].add(student.id)
            # One system puts the family name first, and another last.
            words = _words(student.name)
            for start in range(len(words)):
                self._by_name["".join(words[start:] + words[:start])].add(student.id)

    def find(self, text: str, has_its_zeros: bool = False) -> str | None:
        """Return the id of the student with this id or e-mail address, if there is exactly one.

        `has_its_zeros` says that no spreadsheet can have shortened the text.
        """
        id = self._ids.find(text, has_its_zeros) or _only(self._by_email.get(_folded(text), set()))
        if id or self.students:
            return id
        id = delimited.tidy(text).removeprefix("'")
        if not SAFE_ID.fullmatch(id) or has_lost_digits(id):
            return None
        self._ids.add(id)
        return id

    def why_unknown(self, text: str) -> str:
        """Return a sentence that says why `find` gives nobody for this text."""
        written = printable(delimited.tidy(text), most=90)
        candidates = self._ids.candidates(text)
        if not written:
            return "It has no student's id."
        if len(candidates) > 1:
            return f"The id '{written}' may be {' or '.join(candidates)}, since spreadsheets drop zeros."
        if has_lost_digits(written):
            return f"A spreadsheet has shortened the id to '{written}'."
        if self.students:
            return f"'{written}' is the id or e-mail address of no one student on the roster."
        return f"'{written}' cannot be an id, which has up to 80 letters, digits and . _ - @."

    def find_sender(self, sender: Sender) -> str | None:
        """Return the id of the student who uploaded a file, if the roster can tell."""
        named = self._by_name.get("".join(_words(sender.name)), set())
        if len(named) == 1:
            return _only(named)
        if sender.is_moodle:
            numbered = self._by_participant.get(sender.number)
        else:
            # Canvas's number need not be the roster's id, so it never overrules the roster's names.
            numbered = self._ids.find(sender.number) if named or not self._by_name else None
        return numbered if not named or numbered in named else None

    def may_be(self, sender: Sender, id: str) -> bool:
        """Say whether a sender whom the roster cannot tell has any name in common with this student."""
        student = self.students.get(id)
        words = _words(student.name) if student else []
        letters = "".join(_words(sender.name))
        return not words or any(word in letters for word in words)


def _folded(text: str) -> str:
    return delimited.tidy(text).removeprefix("'").casefold()


def _key(text: str) -> str:
    folded = _folded(text)
    number = _WHOLE_NUMBER.fullmatch(folded[:100])
    return number["digits"] if number else folded


def _words(name: str) -> list[str]:
    """The words of a name, without their accents, case and punctuation."""
    letters = unicodedata.normalize("NFKD", name.replace(",", " ")).casefold()
    return re.sub(r"[^\w\s]|_", "", letters).split()


def _only(ids: set[str]) -> str | None:
    return next(iter(ids)) if len(ids) == 1 else None
