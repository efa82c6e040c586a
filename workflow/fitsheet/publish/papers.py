"""Tell from its path in reports/ which paper a file belongs to.

A paper is one set of questions with its answers: a handout, a student's or a version's sheet, or a bank.
Every release has laid reports/ out alike, so this holds for old files too, with or without a manifest.
"""

import re
from typing import Literal, NamedTuple

# By the kind of a paper, the files in its document's folder that hold its questions or answers too.
_COMPANIONS = {
    "handout": ("moodle.xml", "canvas.zip"),
    "sheet": ("answers.csv", "all-sheets.pdf", "moodle-feedback.zip"),
    "bank": (),
}
_HANDOUT = re.compile(r"\w+/(?P<document>[^/]+?)(?:-key)?\.(?:html|pdf|docx|R|py)")
_SHEET = re.compile(r"\w+/(?!analyses/)(?P<document>[^/]+)/(?:sheets|keys|data)/(?P<id>[^/]+)\.\w+")
_BANK = re.compile(r"private/(?P<document>[^/]+)/(?:moodle\.xml|canvas\.zip)")
_KEY = re.compile(r"\w+/(?:[^/]+-key\.\w+|[^/]+/(?:keys/[^/]+|answers\.csv|moodle\.xml|canvas\.zip))")
_OWN_DATA = re.compile(r"\w+/(?!analyses/)[^/]+/data/[^/]+\.csv")
_SHARED_DATA = re.compile(r"public/[^/]+\.csv")


class Paper(NamedTuple):
    """One set of questions with its answers."""

    kind: Literal["handout", "sheet", "bank"]
    document: str
    # The student or version of a sheet.
    id: str = ""

    def in_folder(self, name: str) -> str:
        """Return the path of a file in the private folder of this paper's document."""
        return f"private/{self.document}/{name}"

    @property
    def companions(self) -> list[str]:
        """The paths of a handout's banks, or of the files that gather all the sheets of a class."""
        return [self.in_folder(name) for name in _COMPANIONS[self.kind]]


def paper_of(path: str) -> Paper | None:
    """Return the one paper that a file is part of, or None if it is part of none or of several."""
    sheet = _SHEET.fullmatch(path)
    if sheet:
        return Paper("sheet", sheet["document"], sheet["id"])
    bank = _BANK.fullmatch(path)
    if bank:
        return Paper("bank", bank["document"])
    handout = _HANDOUT.fullmatch(path)
    if handout and handout["document"] != "index":
        return Paper("handout", handout["document"])
    return None


def is_key(path: str) -> bool:
    """Whether a file shows answers, as a key, a bank and answers.csv do."""
    return bool(_KEY.fullmatch(path))


def is_own_data(path: str) -> bool:
    """Whether a file is the data of one student or version."""
    return bool(_OWN_DATA.fullmatch(path))


def is_shared_data(path: str) -> bool:
    """Whether a file is a data set that all students get."""
    return bool(_SHARED_DATA.fullmatch(path))
