"""Find what releases up to 0.2.0 handed out. They pinned data and seeds, but no answers."""

import csv
import html
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from functools import cached_property
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from fitsheet import files
from fitsheet.config.schema import Course
from fitsheet.document.layout import Layout
from fitsheet.errors import InputError
from fitsheet.record import papers
from fitsheet.record.holder import ISSUED, Holder
from fitsheet.record.papers import Item, Paper
from fitsheet.record.store import FIRST_RELEASE, damage_to
from fitsheet.writers.items import WRITTEN
from fitsheet.writers.spreadsheets import read_table

# Hashes of the data and settings behind what all of a set's papers show alike.
COMMON = "common.json"
SEED = "seed.json"
SHUFFLES = "shuffles.json"
_RANGE = re.compile(r"from (\S+) to ([^\s;]+)")
_MISTAKE = re.compile(r"([^;:\s][^;:]*): ([^\s;]+)")
_NUMERICAL_GAP = re.compile(r"\{\d+:NUMERICAL:([^}]*)\}")
_RIGHT_OPTION = re.compile(r"(?:^|~)=([^:~]+):([^~#]+)")
_WRONG_OPTION = re.compile(r"~%0%([^:~]+):[^#]*#This comes from ([^~]+)\.")
_BANK_VERSION = re.compile(r", version (\d+)$")
_COURSE_AND_TERM = re.compile(r'<header data-course="([^"]*)"')
_UNREADABLE = (OSError, ValueError, KeyError, InvalidOperation, csv.Error, ElementTree.ParseError)
# By the id of a student or version.
Answers = dict[str, list[Item]]


class EarlierSet:
    """The files that an earlier release left of one document, in the current folder."""

    def __init__(self, name: str, is_edited: bool) -> None:
        """If reports/ holds an answers.csv that `is_edited`, the copy in results/ is preferred."""
        self.name = name
        self.pins = {path.name: path.read_bytes() for path in sorted((ISSUED / name).glob("[!.]*.json"))}
        self._records = {file: self._read_pinned(file) for file in self.pins}
        self._published = Path("reports/private", name)
        latest = [self._published, Path("results/classes", name)]
        archived = Path("archive").glob(f"*/private/{name}")
        newest_first = sorted(archived, key=lambda folder: folder.stat().st_mtime, reverse=True)
        folders = [*(reversed(latest) if is_edited else latest), *newest_first]
        self._folders = [folder for folder in folders if "item_id" not in _header(folder)]

    @property
    def seed(self) -> int | None:
        """The seed that its options were shuffled by, if it was issued."""
        return self._records.get(SEED, {}).get("seed")

    @property
    def release(self) -> str:
        """The release that built it. The first listed no further ranges."""
        header = _header(self._published)
        return FIRST_RELEASE if header and "also_accept" not in header and not self.pins else "0.2.0"

    @property
    def pinned_stems(self) -> set[str]:
        """The stem of each holder whose data or shuffles were pinned."""
        drawn = {file.removesuffix(".json") for file in self.pins.keys() - {COMMON, SEED, SHUFFLES}}
        return drawn | self._records.get(SHUFFLES, {}).keys() - {""}

    def term(self, course: Course) -> str:
        """Return the term that its files were last built for, as the index shows it, or else today's."""
        index = self._published.with_name("index.html")
        found = _COURSE_AND_TERM.search(index.read_text("utf-8", "replace")) if index.is_file() else None
        if not found:
            return course.term
        heading = html.unescape(found[1])
        if heading == course.title:
            return ""
        if course.term and heading.endswith(course.term):
            return course.term
        _title, separator, term = heading.rpartition(" · ")
        return term if separator or not course.title else ""

    def redraw(self, holder: Holder) -> int:
        """Return the count that a holder's pinned data were drawn with, or else their present one."""
        if holder.kind == "bank" or holder.data_file not in self._records:
            return holder.redraw
        return int(self._records[holder.data_file]["identity"][2])

    def has_key(self, holder: Holder) -> bool:
        """Say whether the key that a holder's paper went out with can be found."""
        return self._items(holder) is not None

    def paper(self, holder: Holder) -> Paper:
        """Return as much of a holder's paper as can be found. It has no items if its key is gone."""
        layout = Layout(former_places=self._former_places(holder))
        return Paper(holder=holder, items=self._items(holder) or [], layout=layout, is_partial=True)

    def _read_pinned(self, file: str) -> dict[str, Any]:
        try:
            record = files.read_json(ISSUED / self.name / file)
        except ValueError:
            record = None
        needed = {COMMON: set(), SHUFFLES: set(), SEED: {"seed"}}.get(file, {"identity", "table", "models"})
        if not isinstance(record, dict) or not needed <= record.keys():
            raise InputError(damage_to(self.name, file))
        return record

    def _items(self, holder: Holder) -> list[Item] | None:
        if holder.kind == "handout":
            key = files.read_record(self._last_result(holder))
            return list(_blanks_in(key)) if key.get("node") == "Document" else None
        if holder.kind == "bank":
            return next((bank[holder.id] for bank in self._banks if holder.id in bank), None)
        for folder, table in self._tables.items():
            if holder.id in table and self._is_for_pinned_data(folder, holder):
                return table[holder.id]
        return None

    @cached_property
    def _tables(self) -> dict[Path, Answers]:
        tables = {}
        for folder in self._folders:
            with suppress(*_UNREADABLE):
                tables[folder] = _read_answers(folder / "answers.csv")
        return tables

    @cached_property
    def _banks(self) -> list[Answers]:
        banks = []
        for folder in self._folders:
            with suppress(*_UNREADABLE):
                banks.append(_read_bank(folder / "moodle.xml"))
        return banks

    def _is_for_pinned_data(self, folder: Path, holder: Holder) -> bool:
        """A key may be from before the issue, or from a redraw after it. The data beside it tell."""
        is_archived = folder.parts[0] == "archive"
        pin = self._records.get(holder.data_file)
        data = (folder if is_archived else self._published) / f"data/{holder.id}.csv"
        if not pin or not data.exists():
            return not is_archived
        with suppress(*_UNREADABLE):
            rows = list(read_table(data))
            columns = [column for column in pin["table"]["columns"] if column["kind"] == "number"]
            return all(
                [float(row[column["name"]]) if row[column["name"]] else None for row in rows]
                == column["values"]
                for column in columns
            )
        return not is_archived

    def _former_places(self, holder: Holder) -> list[tuple[str, str]]:
        """Those of the last build have the template's latest words."""
        pinned = self._records.get(SHUFFLES, {}).get("" if holder.kind == "handout" else holder.stem, [])
        latest = files.read_record(self._last_result(holder)).get("shuffles")
        return [(place, words) for place, words in (latest or pinned if pinned else [])]

    def _last_result(self, holder: Holder) -> Path:
        if holder.kind == "handout":
            return Path(f"results/documents/{self.name}-key.json")
        file = "key.json" if holder.kind == "bank" else "answers.json"
        return Path("results/variants", self.name, holder.stem, file)


def _header(folder: Path) -> list[str]:
    with suppress(*_UNREADABLE):
        return list(next(read_table(folder / "answers.csv"), {}))
    return []


def _read_answers(path: Path) -> Answers:
    answers: Answers = {}
    for row in read_table(path):
        items = answers.setdefault(row["id"], [])
        # The first release did not share a question's points among its rows.
        points = float(row["points"] or 0) if "also_accept" in row else 0
        if row["item"] == WRITTEN:
            items.append(Item(question=row["question"], kind=papers.WRITTEN, points=points, answer=""))
            continue
        # An apostrophe kept a spreadsheet from running the text.
        answer = re.sub(r"^'(?=[-+=@])", "", row["answer"])
        item = Item(question=row["question"], label=row["item"], kind="text", points=points, answer=answer)
        if row["tolerance"]:
            item.kind = "numeric"
            item.value = float(answer)
            further = [(float(low), float(high)) for low, high in _RANGE.findall(row.get("also_accept", ""))]
            item.ranges = [_around(answer, row["tolerance"]), *further]
            item.mistakes = {name: float(wrong) for name, wrong in _MISTAKE.findall(row["common_mistakes"])}
        items.append(item)
    return answers


def _read_bank(path: Path) -> Answers:
    """The numbers in each version's cloze question."""
    answers: Answers = {}
    for question in ElementTree.parse(path).iterfind("question[@type='cloze']"):
        version = _BANK_VERSION.search(question.findtext("name/text", ""))
        if not version:
            continue
        items = answers.setdefault(f"{int(version[1]):03}", [])
        gaps = _NUMERICAL_GAP.findall(question.findtext("questiontext/text", ""))
        for count, gap in enumerate(gaps, 1):
            right = _RIGHT_OPTION.findall(gap)
            answer, _margin = right[0]
            item = Item(label=f"number {count}", kind="numeric", answer=answer, value=float(answer))
            item.ranges = [_around(centre, margin) for centre, margin in right]
            item.mistakes = {name: float(wrong) for wrong, name in _WRONG_OPTION.findall(gap)}
            items.append(item)
    return answers


def _blanks_in(saved: object) -> Iterator[Item]:
    """The numbers in a key's tree as 0.2.0 saved it."""
    if isinstance(saved, dict) and saved.get("node") == "Blank" and saved["kind"] == "numeric":
        answer = str(saved["value"])
        item = Item(question=saved["number"], label=saved["label"], kind="numeric", answer=answer)
        item.value = float(answer)
        item.ranges = [_around(answer, str(saved["tolerance"])), *map(tuple, saved["also"])]
        item.mistakes = saved["mistakes"]
        yield item
    elif isinstance(saved, dict | list):
        for child in saved.values() if isinstance(saved, dict) else saved:
            yield from _blanks_in(child)


def _around(centre: str, margin: str) -> tuple[float, float]:
    return float(Decimal(centre) - Decimal(margin)), float(Decimal(centre) + Decimal(margin))
