"""Decide what each column holds. A doubtful column is marked, and refused only if a model uses it."""

import re
import unicodedata
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fitsheet import files
from fitsheet.config.schema import Reading
from fitsheet.data.cells import Cells, read_cells
from fitsheet.data.dates import LOOKS_LIKE_A_DATE, numbered_days, read_dates
from fitsheet.data.numbers import Mark, NumberReadings, mask, read_numbers
from fitsheet.data.table import Column, Table
from fitsheet.delimited import tidy
from fitsheet.errors import InputError
from fitsheet.formula.expression import quoted
from fitsheet.results.source import ColumnInfo, Source

MAX_BYTES = 4_000_000_000
# Missing in a column of numbers, dates or TRUE and FALSE. Among other text, NA may be a region.
USUAL_MARKERS = (
    "NA",
    "N/A",
    "na",
    "n/a",
    "NaN",
    "nan",
    "NAN",
    "NULL",
    "null",
    "None",
    "#N/A",
    ".",
    "-",
    "–",
    "?",
)
MISSING_CODES = (999, 9999, 99999, 999999)
_NUMBER_LIKE = re.compile(r"[<>≤≥~≈]?=? ?[-+−]?[$€£]?\d[\d.,:]* ?([^\W\d]{1,3}|[%+*])?")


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
    typers = [_Typer(name, raw, cells, reading) for name, raw in zip(cells.names, cells.columns, strict=True)]
    marks = {typer.numbers.evidence for typer in typers if typer.numbers and typer.is_numeric} - {None}
    columns = [typer.column(marks.copy().pop() if len(marks) == 1 else None) for typer in typers]
    _refuse_unlabelled_totals(columns, cells)
    if reading.missing is None:
        for column in columns:
            column.info.problem = column.info.problem or _missing_code(column, cells)
    for index, column in enumerate(columns):
        if (
            column.info.kind == "number"
            and (days := numbered_days(column.info.name, column.values)) is not None
        ):
            columns[index] = Column(column.info.model_copy(update={"kind": "date"}), days)
            cells.notes.append(f"The numbers in {column.info.name} are read as dates.")
    if "comma" in (reading.decimal, *marks):
        cells.notes.append("Numbers have a decimal comma.")
    infos = [column.info for column in columns]
    source = Source(file=cells.file, sha256=sha256, rows=len(cells.lines), notes=cells.notes, columns=infos)
    return Table(source, cells.lines, {index: column.values for index, column in enumerate(columns)})


def _refuse_unlabelled_totals(columns: list[Column], cells: Cells) -> None:
    numbers = [
        column.values for column in columns if column.info.kind == "number" and np.isfinite(column.values[-1])
    ]
    is_sum = (
        values[-1] != 0 and np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-9, atol=0)
        for values in numbers
    )
    if len(cells.lines) > 5 and len(numbers) > 1 and all(is_sum):
        problem = "This row is the sum of the rows above it. Remove it, or label it Total."
        raise InputError(problem, f"{cells.file}, line {cells.lines[-1]}")


def _missing_code(column: Column, cells: Cells) -> tuple[str, int] | None:
    """A value such as -999 that lies far from all the others."""
    if column.info.kind != "number":
        return None
    for extreme in (np.fmin.reduce(column.values), np.fmax.reduce(column.values)):
        if abs(extreme) in MISSING_CODES:
            others = column.values[(column.values != extreme) & ~np.isnan(column.values)]
            if len(others) > 4 and np.abs(others - extreme).min() > 3 * np.ptp(others):
                problem = (
                    f"Column '{column.info.name}' holds {extreme:.0f}, "
                    "which looks like a code for a missing value."
                )
                fix = (
                    f"If it is one, list it under `missing` (--missing={extreme:.0f}); if it is real, "
                    "set `missing` to NA."
                )
                return f"{problem} {fix}", int(cells.lines[np.argmax(column.values == extreme)])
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
        if (
            not (pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind))
            or reading.missing
        ):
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

    def column(self, file_mark: Mark | None) -> Column:
        if self.numbers is None:
            return self.stored_numbers()
        if self.text.null_count == len(self.text) and set(self.missing) - {""} and not self.reading.missing:
            return self.categories(*self.without([""]))
        if self.is_numeric:
            return self.written_numbers(self.numbers, file_mark)
        distinct = pc.unique(self.text).drop_null()
        first = distinct[:20].to_pylist()
        if self.reading.date_format or 2 * sum(bool(LOOKS_LIKE_A_DATE.match(text)) for text in first) >= len(
            first
        ):
            readings = read_dates(distinct.to_pylist(), self.reading.date_format)
            if readings:
                return self.dates(distinct, readings)
        if {text.upper() for text in first} <= {"TRUE", "FALSE"}:
            return self.categories(pc.utf8_upper(self.text), self.missing)
        return self.categories(
            *self.without(self.markers if self.reading.missing else [""]), self.stray_text(distinct)
        )

    def stored_numbers(self) -> Column:
        values = pc.cast(self.raw, pa.float64(), safe=False).to_numpy()
        info = ColumnInfo(name=self.name, kind="number")
        if blanks := int(np.isnan(values).sum()):
            info.missing = {"": blanks}
        if np.isinf(values).any():
            info.problem = self.problem(
                int(np.isinf(values).argmax()), "which is not finite. Correct or empty the cell."
            )
        return Column(info, values)

    def written_numbers(self, numbers: NumberReadings, file_mark: Mark | None) -> Column:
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
        return Column(info, numbers.values[mark or "point"])

    def dates(self, distinct: pa.Array, readings: list[np.ndarray]) -> Column:
        position = pc.index_in(self.text, distinct).fill_null(-1).to_numpy()
        values, *others = (np.append(reading, np.nan)[position] for reading in readings)
        info = ColumnInfo(name=self.name, kind="date", missing=self.missing)
        if (unread := np.isnan(values) & (position >= 0)).any():
            info.problem = self.problem(
                int(unread.argmax()), "which is not a date like the others. Correct or empty it."
            )
        elif others:
            fix = "Set `date_format` (--date-format) to %d/%m/%Y or %m/%d/%Y."
            row = int(np.argmax((values != others[0]) & (position >= 0)))
            info.problem = self.problem(row, f"which could be day first or month first. {fix}")
        return Column(info, values)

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
    ) -> Column:
        distinct = pc.unique(text).drop_null()
        tidied = [tidy(level) for level in distinct.to_pylist()]
        levels = sorted(set(tidied), key=lambda level: (level.casefold(), level.swapcase()))
        rank = {level: index for index, level in enumerate(levels)}
        codes = np.array([rank[level] for level in tidied] + [np.nan])[
            pc.index_in(text, distinct).fill_null(-1).to_numpy()
        ]
        first_spelling: dict[str, int] = {}
        for index, level in enumerate(levels):
            if (twin := first_spelling.setdefault(_bare(level), index)) != index and not problem:
                rarer, commoner = sorted((index, twin), key=lambda code: int((codes == code).sum()))
                fix = f"Spell them alike, or write factor({quoted(self.name)}) to keep them apart."
                remark = (
                    f"which differs from '{levels[commoner]}' only in letter case, "
                    f"accents or a full stop. {fix}"
                )
                problem = self.problem(int(np.argmax(codes == rarer)), remark)
        return Column(
            ColumnInfo(name=self.name, kind="category", levels=levels, missing=missing, problem=problem),
            codes,
        )

    def problem(self, row: int, remark: str) -> tuple[str, int]:
        return f"Column '{self.name}' holds '{str(self.raw[row].as_py())[:80]}', {remark}", int(
            self.cells.lines[row]
        )
