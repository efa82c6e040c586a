"""Decide what each column holds. A doubtful column is marked, and refused only if a model uses it."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fitsheet import files
from fitsheet.config.schema import Reading
from fitsheet.data.cells import Cells, read_cells
from fitsheet.data.dates import LOOKS_LIKE_A_DATE, in_utc, numbered_dates, read_dates
from fitsheet.data.numbers import Mark, NumberReadings, mask, read_numbers
from fitsheet.data.table import Table, may_relate
from fitsheet.delimited import tidy
from fitsheet.errors import InputError
from fitsheet.formula.expression import quoted
from fitsheet.results.source import ColumnInfo, Source
from fitsheet.results.thresholds import MOST_LEVELS

MAX_BYTES = 4_000_000_000
# Missing in a column of numbers, dates or TRUE and FALSE. Among other text, NA may be a region.
USUAL_MARKERS = "NA N/A na n/a NaN nan NAN NULL null None #N/A . - – ?".split()  # noqa: SIM905
MISSING_CODES = (999, 9999, 99999, 999999)
_NUMBER_LIKE = re.compile(r"[<>≤≥~≈]?=? ?[-+−]?[$€£]?\d[\d.,:]* ?([^\W\d]{1,3}|[%+*])?")


@dataclass
class _Column:
    info: ColumnInfo
    values: pd.Series


def read_table(path: Path, reading: Reading, file: str | None = None) -> Table:
    file = file or path.name
    if not path.is_file():
        raise InputError(f"There is no file '{path}'. Check the name and the folder.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"The file is past the limit of {MAX_BYTES // 10**9} GB. Use a part of it.", file)
    content = path.read_bytes()
    sha256 = files.sha256(content)
    cells = read_cells(content, file, reading)
    del content
    return type_cells(cells, reading, sha256)


def type_cells(cells: Cells, reading: Reading, sha256: str) -> Table:
    if not len(cells.lines):
        raise InputError("There are column names but no rows of data. Export the data again.", cells.file)
    typers = [_Typer(name, raw, cells, reading) for name, raw in zip(cells.names, cells.columns, strict=True)]
    marks = {typer.numbers.evidence for typer in typers if typer.numbers and typer.is_numeric} - {None}
    columns = [typer.column(marks.copy().pop() if len(marks) == 1 else None) for typer in typers]
    _refuse_unlabelled_totals(columns, cells)
    if reading.missing is None:
        for column in columns:
            column.info.problem = column.info.problem or _missing_code(column, cells)
    for column, typer in zip(columns, typers, strict=True):
        info = column.info
        if info.kind == "number" and (moments := numbered_dates(info.name, column.values)) is not None:
            info.kind, column.values = "date", moments
            cells.notes.append(f"The numbers in {info.name} are read as dates.")
        if info.problem and info.kind != "category":
            # Whoever reads the table gets the cells as they were written, and not a guess.
            column.values = pc.cast(typer.raw, pa.string()).to_pandas()
        else:
            info.may_relate = may_relate(info.name, column.values)
    if "comma" in (reading.decimal, *marks):
        cells.notes.append("Numbers have a decimal comma.")
    infos = [column.info for column in columns]
    source = Source(file=cells.file, sha256=sha256, rows=len(cells.lines), notes=cells.notes, columns=infos)
    usable = {
        c.info.name: c.values.array for c in columns if c.info.name and cells.names.count(c.info.name) == 1
    }
    return Table(source, pd.DataFrame(usable, pd.Index(cells.lines, name="line"), copy=False))


def _refuse_unlabelled_totals(columns: list[_Column], cells: Cells) -> None:
    numbers = [column.values.to_numpy() for column in columns if column.info.kind == "number"]
    numbers = [values for values in numbers if np.isfinite(values[-1])]
    is_sum = (
        values[-1] != 0 and np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-9, atol=0)
        for values in numbers
    )
    if len(cells.lines) > 5 and len(numbers) > 1 and all(is_sum):
        problem = "This row is the sum of the rows above it. Remove it, or label it Total."
        raise InputError(problem, f"{cells.file}, line {cells.lines[-1]}")


def _missing_code(column: _Column, cells: Cells) -> tuple[str, int] | None:
    """A value such as -999 that lies far from all the others."""
    if column.info.kind != "number":
        return None
    values = column.values.to_numpy()
    for extreme in (np.fmin.reduce(values), np.fmax.reduce(values)):
        if abs(extreme) in MISSING_CODES:
            others = values[(values != extreme) & ~np.isnan(values)]
            if len(others) > 4 and np.abs(others - extreme).min() > 3 * np.ptp(others):
                problem = (
                    f"Column '{column.info.name}' holds {extreme:.0f}, "
                    "which looks like a code for a missing value."
                )
                fix = (
                    f"If it is one, list it under `missing` (--missing={extreme:.0f}); if it is real, "
                    "set `missing` to NA."
                )
                return f"{problem} {fix}", int(cells.lines[np.argmax(values == extreme)])
    return None


def _bare(level: str) -> str:
    if not level.isascii():
        level = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", level))
    return level.casefold().rstrip(".")


class _Typer:
    def __init__(self, name: str, raw: pa.ChunkedArray, cells: Cells, reading: Reading) -> None:
        self.name, self.raw, self.cells, self.reading = name, raw, cells, reading
        self.markers = ["", *(USUAL_MARKERS if reading.missing is None else reading.missing)]
        self.numbers: NumberReadings | None = None
        kind = raw.type
        if pa.types.is_nested(kind) or pa.types.is_binary(kind):
            self.raw = pa.chunked_array([pa.nulls(len(raw), pa.string())])
        self.is_stored = pa.types.is_temporal(kind) and not pa.types.is_time(kind)
        if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
            self.is_stored = not reading.missing
        # A typed source's own categories, in its own order.
        self.order: list[str] | None = None
        if pa.types.is_dictionary(kind):
            self.order = pc.cast(raw.combine_chunks().dictionary, pa.string()).to_pylist()
        if not self.is_stored:
            self.is_text = cells.is_typed and (pa.types.is_string(kind) or pa.types.is_large_string(kind))
            self.raw = pc.cast(self.raw, pa.string()).fill_null("")
            self.text, self.missing = self.without(self.markers)
            self.numbers = read_numbers(self.text)

    def without(self, markers: list[str]) -> tuple[pa.ChunkedArray, dict[str, int]]:
        """The cells with those markers made null, and how often each occurred."""
        is_marker = pc.is_in(self.raw, pa.array(markers))
        counts = pc.value_counts(self.raw.filter(is_marker)).to_pylist()
        text = pc.if_else(is_marker, None, self.raw) if counts else self.raw
        return text, {entry["values"]: entry["counts"] for entry in counts}

    @property
    def is_numeric(self) -> bool:
        assert self.numbers
        return (
            max(self.numbers.count("point"), self.numbers.count("comma"))
            == len(self.text) - self.text.null_count
        )

    def column(self, file_mark: Mark | None) -> _Column:
        if self.numbers is None:
            return self.stored()
        has_markers = bool(set(self.missing) - {""}) and not self.reading.missing
        if self.order is not None or (has_markers and self.text.null_count == len(self.text)):
            return self.as_categories()
        # Plain digits that a typed source holds as text are codes. Beside a marker they are text by accident.
        if (
            self.is_text
            and not has_markers
            and pc.all(pc.match_substring_regex(self.text, r"^-?[\d.]+$")).as_py()
        ):
            return self.as_categories()
        if self.is_numeric:
            return self.written_numbers(self.numbers, file_mark)
        distinct = pc.unique(self.text).drop_null()
        first = distinct[:20].to_pylist()
        if self.reading.date_format or 2 * sum(bool(LOOKS_LIKE_A_DATE.match(text)) for text in first) >= len(
            first
        ):
            readings = read_dates(distinct.to_pandas(), self.reading.date_format)
            if readings:
                return self.dates(distinct, readings)
        if {text.upper() for text in first} <= {"TRUE", "FALSE"}:
            column = self.categories(pc.utf8_upper(self.text), self.missing)
            if set(column.values.cat.categories) <= {"TRUE", "FALSE"}:
                column.values = pc.equal(pc.utf8_upper(self.text), "TRUE").to_pandas().astype("boolean")
            return column
        return self.as_categories(self.stray_text(distinct))

    def as_categories(self, problem: tuple[str, int] | None = None) -> _Column:
        return self.categories(*self.without(self.markers if self.reading.missing else [""]), problem)

    def stored(self) -> _Column:
        """Numbers and dates that the source holds as such."""
        info = ColumnInfo(name=self.name, kind="number")
        if pa.types.is_duration(self.raw.type):
            info.unit, values = "days", self.raw.to_pandas() / pd.Timedelta(days=1)
        elif pa.types.is_temporal(self.raw.type):
            info.kind, values = "date", in_utc(self.raw.to_pandas(date_as_object=False))
        else:
            values = pc.cast(self.raw, pa.float64(), safe=False).to_pandas()
            if (endless := np.isinf(values.to_numpy())).any():
                info.problem = self.problem(
                    int(endless.argmax()), "which is not finite. Correct or empty the cell."
                )
        if blanks := int(values.isna().sum()):
            info.missing = {"": blanks}
        return _Column(info, values)

    def written_numbers(self, numbers: NumberReadings, file_mark: Mark | None) -> _Column:
        info = ColumnInfo(name=self.name, kind="number", unit=numbers.unit, missing=self.missing)
        mark = numbers.evidence
        if mark and self.reading.decimal not in (None, mark) and self.cells.separator:
            row = int(np.argmax(np.isfinite(numbers.values[mark]) & (numbers.values[mark] % 1 != 0)))
            info.problem = self.problem(
                row, f"which has no decimal {self.reading.decimal}. Correct `decimal`."
            )
        mark = mark or self.reading.decimal or file_mark
        if not mark and (row_in_doubt := numbers.first_doubt()) is not None:
            has_comma = "," in self.raw[row_in_doubt].as_py()
            if numbers.unit not in ("$", "US$", "£") and (has_comma or self.cells.separator == ";"):
                fix = "Set `decimal` (--decimal) to point or comma."
                info.problem = self.problem(
                    row_in_doubt, f"which could be a decimal or a number of thousands. {fix}"
                )
        return _Column(info, pd.Series(numbers.values[mark or "point"], copy=False))

    def dates(self, distinct: pa.Array, readings: list[pd.Series]) -> _Column:
        position = pc.index_in(self.text, distinct).fill_null(-1).to_numpy()
        values, *others = (reading.array.take(position, allow_fill=True) for reading in readings)
        info = ColumnInfo(name=self.name, kind="date", missing=self.missing)
        if (unread := values.isna() & (position >= 0)).any():
            info.problem = self.problem(
                int(unread.argmax()), "which is not a date like the others. Correct or empty it."
            )
        elif others:
            fix = "Set `date_format` (--date-format) to %d/%m/%Y or %m/%d/%Y."
            row = int(np.argmax((values != others[0]) & (position >= 0)))
            info.problem = self.problem(row, f"which could be day first or month first. {fix}")
        return _Column(info, pd.Series(values))

    def stray_text(self, distinct: pa.Array) -> tuple[str, int] | None:
        """The cell that keeps a column of what look like numbers from being read as numbers."""
        assert self.numbers
        values = self.numbers.values[self.numbers.evidence or "point"]
        present = mask(pc.is_valid(self.text))
        sample = distinct[:1000].to_pylist()
        alike = sum(bool(_NUMBER_LIKE.fullmatch(text)) for text in sample) / len(sample)
        if np.isfinite(values).sum() < 0.2 * present.sum() and alike < 0.5:
            return None
        fix = (
            "Correct the cell, list it under `missing` (--missing), "
            f"or write factor({quoted(self.name)}) for categories."
        )
        return self.problem(
            int(np.argmax(np.isnan(values) & present)), f"which is not a number like the others. {fix}"
        )

    def categories(
        self, text: pa.ChunkedArray, missing: dict[str, int], problem: tuple[str, int] | None = None
    ) -> _Column:
        spelt = pd.Categorical(text.dictionary_encode().to_pandas())
        tidied = [tidy(level) for level in spelt.categories]
        if self.order is None:
            levels = sorted(set(tidied), key=lambda level: (level.casefold(), level.swapcase()))
        else:
            levels = list(dict.fromkeys(tidy(level) for level in self.order if level not in missing))
        values = pd.Series(pd.Categorical(tidied, levels).take(spelt.codes, allow_fill=True))
        if self.order is None:
            problem = problem or self.near_twin(values)
        listed = levels if len(levels) <= MOST_LEVELS else []
        return _Column(
            ColumnInfo(name=self.name, kind="category", levels=listed, missing=missing, problem=problem),
            values,
        )

    def near_twin(self, values: pd.Series) -> tuple[str, int] | None:
        """The rarer of two levels that are probably one."""
        first_spelling: dict[str, str] = {}
        for level in values.cat.categories:
            if (twin := first_spelling.setdefault(_bare(level), level)) != level:
                rarer, commoner = values.value_counts()[[level, twin]].sort_values(kind="stable").index
                remark = f"which differs from '{commoner}' only in letter case, accents or a full stop."
                fix = f"Spell them alike, or write factor({quoted(self.name)}) to keep them apart."
                return self.problem(int(np.argmax(values == rarer)), f"{remark} {fix}")
        return None

    def problem(self, row: int, remark: str) -> tuple[str, int]:
        return f"Column '{self.name}' holds '{str(self.raw[row].as_py())[:80]}', {remark}", int(
            self.cells.lines[row]
        )
