"""Whom a paper is for, and where the record keeps it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self
from urllib.parse import quote, unquote

ISSUED = Path("issued")
# A student on a roster, a version of an exam, a version in a question bank, or everyone alike.
HolderKind = Literal["student", "version", "bank", "handout"]
_FILE_PREFIXES: dict[HolderKind, str] = {"student": "student", "version": "exam", "bank": "version"}


@dataclass(frozen=True)
class Holder:
    """The student or version that one paper of a document is for."""

    kind: HolderKind
    # Such as "0042", "B" or "001". A handout has none.
    id: str = ""
    # A student's, as the sheet prints it.
    name: str = ""
    # How often `redraw` has asked for new data.
    redraw: int = 0

    @classmethod
    def of_stem(cls, stem: str) -> Self:
        """Return the holder whose files have this name, which tells only its kind and id."""
        prefix, _, id = stem.partition("-")
        kinds: dict[str, HolderKind] = {prefix: kind for kind, prefix in _FILE_PREFIXES.items()}
        return cls(kinds.get(prefix, "handout"), unquote(id))

    @property
    def stem(self) -> str:
        """The name of its files in results/ and issued/."""
        if self.kind == "handout":
            return "handout"
        return f"{_FILE_PREFIXES[self.kind]}-{quote(self.id, safe='')}"

    @property
    def data_file(self) -> str:
        """The path, in its document's folder of issued/, of its drawn data and their models."""
        return f"{self.stem}.json"

    @property
    def paper_file(self) -> str:
        """The path of its paper in that folder."""
        return f"papers/{self.stem}.json"

    def __str__(self) -> str:
        nouns = {"student": "student", "version": "version", "bank": "the bank's version"}
        return f"{nouns[self.kind]} {self.id}" if self.id else "the handout"
