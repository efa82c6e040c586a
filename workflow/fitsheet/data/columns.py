"""Decide what a column holds, from all of its cells. docs/data.md has the rules."""

import re
import shlex
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fitsheet.config.schema import Reading
from fitsheet.data import categories, dates, missing
from fitsheet.data.durations import read_durations
from fitsheet.data.markers import ERROR_VALUES, USUAL_MARKERS
from fitsheet.data.numbers import Mark, NumberReadings, mask, read_numbers
from fitsheet.data.sources.cells import Cells, Column
from fitsheet.data.sources.text import QUOTED_NA
from fitsheet.data.stored import as_text, is_stored, stored_values
from fitsheet.data.table import label
from fitsheet.delimited import find_name, tidy
from fitsheet.formula.expression import quoted
from fitsheet.results.source import ColumnInfo
from fitsheet.results.thresholds import MOST_LEVELS
from fitsheet.timeline import Period

Problem = tuple[str, int]
FEW_LEVELS = 12
_NUMBER_LIKE = re.compile(r"[<>≤≥~≈]?=? ?[-+−]?[$€£]?\d[\d.,:]* ?([^\W\d]{1,3}|[%+*])?")


class Typed(NamedTuple):
    info: ColumnInfo
    values: pd.Series


class Habits(NamedTuple):
    """What a file's columns of numbers show about the others: its decimal marks and its missing markers."""

    marks: set[Mark]
    markers: set[str]

    @classmethod
    def of(cls, typers: list["Typer"]) -> "Habits":
        numeric = [typer for typer in typers if typer.numbers and typer.is_numeric and not typer.has_choices]
        marks = {mark for typer in numeric if typer.numbers and (mark := typer.numbers.evidence)}
        markers = {
            marker for typer in numeric if len(typer.text) > typer.text.null_count for marker in typer.gaps
        }
        return cls(marks, markers - {"None"})

    @property
    def mark(self) -> Mark | None:
        return min(self.marks) if len(self.marks) == 1 else None


class Typer:
    def __init__(self, column: Column, cells: Cells, reading: Reading) -> None:
        self.column, self.name, self.cells, self.reading = column, column.name, cells, reading
        self.usual, listed = missing.markers_for(column.name, reading.missing, cells.names)
        self.listed = missing.spellings(listed) + [QUOTED_NA] * ("NA" in listed)
        self.raw, self.notes = column.cells, list(column.notes)
        self.numbers: NumberReadings | None = None
        self.gaps: dict[str, int] = {}
        # A typed source's own categories, in its own order.
        self.order: list[str] | None = None
        self.is_declared_numeric = any(find_name(name, [self.name]) for name in reading.numeric or ())
        if pa.types.is_dictionary(self.raw.type) and not self.is_declared_numeric:
            self.order = as_text(pa.chunked_array([self.raw.combine_chunks().dictionary])).to_pylist()
        self.is_typed_text = column.is_typed and not is_stored(self.raw.type)
        if not is_stored(self.raw.type):
            self.raw = as_text(self.raw).fill_null("")
            markers = [*self.listed, *self.usual, *[QUOTED_NA] * bool(self.usual)]
            self.text, self.gaps = missing.without(self.raw, markers)
            self.numbers = read_numbers(self.text)

    @property
    def is_numeric(self) -> bool:
        assert self.numbers
        return (
            max(self.numbers.count("point"), self.numbers.count("comma"))
            == len(self.text) - self.text.null_count
        )

    @property
    def has_choices(self) -> bool:
        """Whether its commas may as well join a survey's answers as mark decimals."""
        assert self.numbers
        if self.cells.separator == ";" or self.reading.decimal == "comma" or self.numbers.evidence != "comma":
            return False
        distinct = pc.unique(self.text).drop_null()
        return 2 * len(distinct) <= len(self.text) and categories.are_choices(distinct.to_pylist())

    def as_written(self) -> pd.Series:
        return as_text(self.raw).to_pandas()

    def typed(self, habits: Habits) -> Typed:
        info, values = self._decide(habits) if self.numbers else self._stored()
        is_plain = info.kind == "number" and not self.is_declared_numeric
        if is_plain and (moments := dates.numbered_dates(self.name, values)) is not None:
            info.kind, values = "date", moments
            self.notes.append(f"The numbers in {self.name} are read as dates.")
        info.unit = info.unit or self.column.unit if info.kind == "number" else None
        info.wording, info.notes = self.column.wording, self.notes
        info.missing = {marker.strip('"'): n for marker, n in info.missing.items()} | self.column.missing
        if blanks := info.missing.pop("", 0) - sum(self.column.missing.values()):
            info.missing[""] = blanks
        return Typed(info, values)

    def _decide(self, habits: Habits) -> Typed:
        if self.is_declared_numeric:
            return self._numeric(habits) if self.is_numeric else self._labels(habits, self._stray())
        is_marked = bool(set(self.gaps) - {"", *self.listed})
        if self.order is not None or (is_marked and self.text.null_count == len(self.text)):
            return self._labels(habits)
        # Beside a marker, digits are text by accident.
        if self.is_typed_text and not is_marked and self._all_match(r"^-?[\d.]+$"):
            return self._codes("its digits are held as text")
        if self.is_numeric and not self._all_match("-$"):  # 50- and 60- are bands, not debts
            return self._numeric(habits)
        distinct = pc.unique(self.text).drop_null()
        texts = distinct.to_pandas()
        if readings := dates.read_dates(texts, self.reading.date_format):
            return self._times(distinct, readings, "day")
        if periods := dates.read_periods(texts):
            self.notes.append(f"{self.name} is read as a time, counted in {periods[0]}s.")
            return self._times(distinct, [periods[1]], periods[0])
        if durations := read_durations(texts):
            return self._durations(distinct, *durations)
        if set(texts[:20].str.upper()) <= {"TRUE", "FALSE"}:
            found = self._categories(pc.utf8_upper(self.text), self.gaps)
            if set(found.values.cat.categories) <= {"TRUE", "FALSE"}:
                return Typed(
                    found.info, pc.equal(pc.utf8_upper(self.text), "TRUE").to_pandas().astype("boolean")
                )
            return found
        return self._labels(habits, self._stray() if self._seems_numeric(texts[:1000].tolist()) else None)

    def _all_match(self, pattern: str) -> bool:
        return all(
            pc.all(pc.match_substring_regex(part, pattern)).as_py() for part in (self.text[:1000], self.text)
        )

    def _info(self, kind: str, **more: Any) -> ColumnInfo:
        return ColumnInfo(name=self.name, kind=kind, **{"missing": self.gaps} | more)

    def _stored(self) -> Typed:
        """Numbers and times that the source holds as such."""
        values, period, unit = stored_values(self.raw)
        info = self._info("date", period=period) if period else self._info("number", unit=unit)
        if counted := unit or (period != "day" and period and f"{period}s"):
            self.notes.append(f"{self.name} is counted in {counted.replace('min', 'minutes')}.")
        if not period and (endless := np.isinf(values.to_numpy())).any():
            info.problem = self._problem(endless, "which is not finite. Correct or empty the cell.")
        info.missing = {"": blanks} if (blanks := int(values.isna().sum())) else {}
        codes = pd.to_numeric(pd.Series(self.listed, dtype="str"), errors="coerce").dropna()
        if len(codes) and not period:
            info.missing |= {label(code): n for code, n in values[values.isin(codes)].value_counts().items()}
            values = values.mask(values.isin(codes))
        return Typed(info, values)

    def _numeric(self, habits: Habits) -> Typed:
        numbers = self.numbers
        assert numbers
        if self.has_choices and "comma" not in habits.marks and not self.is_declared_numeric:
            fix = f"Set `decimal` (--decimal) to comma, or write factor({quoted(self.name)}) for categories."
            doubt = self._problem(self._holding(","), f"which could be a decimal or a list of choices. {fix}")
            is_settled = habits.marks or self.reading.decimal or self.is_typed_text
            return self._categories(self.text, self.gaps, None if is_settled else doubt)
        if self._has_leading_zeros() and not self.is_declared_numeric:
            return self._codes("its digits have leading zeros")
        info, mark = self._info("number", unit=numbers.unit), numbers.evidence
        if mark and self.reading.decimal not in (None, mark) and self.cells.separator:
            has_decimals = np.isfinite(numbers.values[mark]) & (numbers.values[mark] % 1 != 0)
            info.problem = self._problem(
                has_decimals, f"which has no decimal {self.reading.decimal}. Correct `decimal`."
            )
        mark = mark or self.reading.decimal or habits.mark
        if not mark and (row := numbers.first_doubt()) is not None:
            has_comma = "," in self.raw[row].as_py()
            if numbers.unit not in ("$", "US$", "£") and (has_comma or self.cells.separator == ";"):
                fix = "Set `decimal` (--decimal) to point or comma."
                info.problem = self._problem(row, f"which could be a decimal or a number of thousands. {fix}")
        if numbers.unit == "%":
            self.notes.append(f"{self.name} is read in percentage points, so 80% is 80.")
        return Typed(info, pd.Series(numbers.values[mark or "point"], copy=False))

    def _has_leading_zeros(self) -> bool:
        if not all(
            pc.all(pc.ascii_is_decimal(part), min_count=0).as_py() for part in (self.text[:100], self.text)
        ):
            return False
        return pc.any(
            pc.and_(pc.starts_with(self.text, "0"), pc.greater(pc.binary_length(self.text), 1))
        ).as_py()

    def _codes(self, reason: str) -> Typed:
        fix = "list it under “numeric” if they are amounts"
        self.notes.append(f"{self.name} is read as categories, since {reason}; {fix}.")
        return self._categories(self.text, self.gaps)

    def _positions(self, distinct: pa.Array) -> np.ndarray:
        return pc.index_in(self.text, distinct).fill_null(-1).to_numpy()

    def _times(self, distinct: pa.Array, readings: list[pd.Series], period: Period) -> Typed:
        position = self._positions(distinct)
        values, *others = (reading.array.take(position, allow_fill=True) for reading in readings)
        info = self._info("date", period=period)
        if (unread := values.isna() & (position >= 0)).any():
            noun = "date" if period == "day" else period
            info.problem = self._problem(
                unread, f"which is not a {noun} like the others. Correct or empty it."
            )
        elif others:
            fix = "Set `date_format` (--date-format) to %d/%m/%Y or %m/%d/%Y."
            differs = (values != others[0]) & (position >= 0)
            info.problem = self._problem(differs, f"which could be day first or month first. {fix}")
        return Typed(info, pd.Series(values))

    def _durations(self, distinct: pa.Array, lengths: np.ndarray, unit: str | None) -> Typed:
        position = self._positions(distinct)
        values, info = np.append(lengths, np.nan)[position], self._info("number", unit=unit)
        if (unread := np.isnan(values) & (position >= 0)).any():
            fix = f"Correct or empty it, or write factor({quoted(self.name)}) for categories."
            doubt = self._problem(unread, f"which is not a time like the others. {fix}")
            return self._categories(self.text, self.gaps, doubt)
        counted = "in minutes" if unit else "in the unit of its first part, so 25:30 is 25.5"
        self.notes.append(f"{self.name} is read as a length of time, counted {counted}.")
        return Typed(info, pd.Series(values))

    def _seems_numeric(self, sample: list[str]) -> bool:
        assert self.numbers
        tests = (
            categories.are_bands,
            categories.are_numbered_labels,
            categories.are_coded_labels,
            categories.are_choices,
        )
        if any(test(sample) for test in tests):
            return False
        if len(sample) <= FEW_LEVELS and 2 * len(sample) <= len(self.text):
            numbers = read_numbers(pa.chunked_array([sample]))
            return 2 * max(numbers.count("point"), numbers.count("comma")) >= len(sample)
        share = self.numbers.count(self.numbers.evidence or "point") / (len(self.text) - self.text.null_count)
        return share >= 0.2 or 2 * sum(bool(_NUMBER_LIKE.fullmatch(text)) for text in sample) >= len(sample)

    def _stray(self) -> Problem:
        """The cell that keeps a column from being read as numbers."""
        assert self.numbers
        values = self.numbers.values[self.numbers.evidence or "point"]
        row = int(np.argmax(np.isnan(values) & mask(pc.is_valid(self.text))))
        fix = (
            "Correct the cell, list it under `missing` (--missing), "
            f"or write factor({quoted(self.name)}) for categories."
        )
        if row == 0 and not self.column.is_typed:
            fix += " If the data start further down, set `data_line` (--data-line)."
        cause = "is not a number like the others" if np.isfinite(values).any() else "is not a plain number"
        return self._problem(row, f"which {cause}. {fix}")

    def _labels(self, habits: Habits, problem: Problem | None = None) -> Typed:
        """Among text, a marker is missing only where the file shows that it is."""
        shown = set() if self.is_typed_text else {*ERROR_VALUES, *habits.markers}
        if self.column.quotes_text:
            shown |= {"NA"}
        markers = {*self.listed, *(shown & {*self.usual, QUOTED_NA})}
        text, gaps = (
            missing.without(self.raw, markers)
            if self.gaps.keys() - {"", *markers}
            else (self.text, self.gaps)
        )
        if "NA" in self.gaps.keys() - gaps.keys() and not (self.column.is_typed or problem):
            fix = "If it is missing, set `missing` to NA (--missing NA); if it is a category, write "
            problem = self._problem(
                mask(pc.equal(self.raw, "NA")),
                f"which could be a missing value or a category. {fix}factor({quoted(self.name)}).",
            )
        return self._categories(text, gaps, problem)

    def _categories(
        self, text: pa.ChunkedArray, gaps: dict[str, int], problem: Problem | None = None
    ) -> Typed:
        spelt = pd.Categorical(text.dictionary_encode().to_pandas())
        tidied = ["NA" if level == QUOTED_NA else tidy(level) for level in spelt.categories]
        if self.order is None:
            levels = categories.in_order(set(tidied))
        else:
            levels = list(dict.fromkeys(tidy(level) for level in self.order if level and level not in gaps))
        values = pd.Series(pd.Categorical(tidied, levels).take(spelt.codes, allow_fill=True))
        if self.order is None and not problem and (twins := categories.near_twins(levels)):
            rarer, commoner = values.value_counts()[list(twins)].sort_values(kind="stable").index
            remark = f"which differs from '{commoner}' only in letter case, accents or a full stop."
            fix = f"Spell them alike, or write factor({quoted(self.name)}) to keep them apart."
            problem = self._problem((values == rarer).to_numpy(), f"{remark} {fix}")
        for level in set(levels[:MOST_LEVELS]) & set(USUAL_MARKERS) - {"None"}:
            fix = "list it under “missing” if it marks a missing value"
            self.notes.append(f"In {self.name}, {level} is read as a category; {fix}.")
        self.notes.sort()
        info = self._info("category", missing=gaps, problem=problem)
        info.levels = levels if len(levels) <= MOST_LEVELS else []
        return Typed(info, values)

    def look_for_codes(self, info: ColumnInfo, values: pd.Series, every_column: list[pd.Series]) -> None:
        if self.is_declared_numeric:
            return
        # Whoever lists markers vouches for the other numbers, except beside a listed code.
        if (self.listed or not self.usual) and ("NA" in self.listed or not set(self.gaps) & set(self.listed)):
            return
        info.suspects = missing.likely_codes(values.to_numpy())
        if not (codes := [label(code) for code in info.suspects]):
            return
        # The same number may be a real value of another column.
        holders = sum(each.dtype == float and bool((each == float(codes[0])).any()) for each in every_column)
        options = " ".join(
            f"--missing={shlex.quote(f'{self.name}=' * (holders > 1) + code)}" for code in codes
        )
        problem = (
            f"Column '{self.name}' holds {codes[0]}, which looks like a code for a missing value. If it is "
            f"one, list it under `missing` ({options}); if it is real, list the column under `numeric` "
            f"(--numeric {shlex.quote(self.name)})."
        )
        info.problem = problem, int(self.cells.lines[np.argmax(values.to_numpy() == float(codes[0]))])

    def _holding(self, part: str) -> np.ndarray:
        return mask(pc.match_substring(self.text, part))

    def _problem(self, rows: int | np.ndarray, remark: str) -> Problem:
        """About one row, or the first of some."""
        row = rows if isinstance(rows, int) else int(np.argmax(rows))
        cell = str(self.raw[row].as_py())[:80]
        return f"Column '{self.name}' holds '{cell}', {remark}", int(self.cells.lines[row])
