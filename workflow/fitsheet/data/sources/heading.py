"""Find a table's heading among the first rows: its names, and any rows of groups, wording or units."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import median
from typing import NamedTuple

from fitsheet.config.schema import Reading
from fitsheet.data.markers import UNIT, USUAL_MARKERS
from fitsheet.delimited import DATA_LIKE, has_data
from fitsheet.errors import InputError, listing

Row = Sequence[str]
MOST_SUBHEADINGS = 4
_STARTS_WITH_A_NUMBER = re.compile(r"[<>≤≥~≈]?=? ?[-+−(]?(US)?[$€£]? ?[.,]?\d")
_BRACKETED = re.compile(r"\((.{1,20})\)|\[(.{1,20})\]")


class Heading(NamedTuple):
    names: list[str]
    units: list[str | None]
    wordings: list[str | None]
    # The index of the first row of data.
    start: int
    notes: list[str]


def find_heading(rows: Sequence[Row], lines: Sequence[int], reading: Reading, file: str) -> Heading:
    """`lines` has the line on which each row ends."""
    start = None if reading.data_line is None else _row_at(reading.data_line, lines, "data_line", file)
    if reading.header_line is None:
        header = find_header(rows, file, start)
    else:
        header = _row_at(reading.header_line, lines, "header_line", file)
    if start is None:
        start = _first_of_data(rows, header, reading.missing or ())
    elif start <= header:
        raise InputError("`data_line` must come after the line of column names. Correct it.", file)
    names = list(rows[header])
    below = [i for i in range(header + 1, start) if any(rows[i])]
    extra = [[*rows[i], *[""] * len(names)][: len(names)] for i in below]
    units = next((row for row in extra if _is_units(row)), [""] * len(names))
    worded = [row for row in extra if row is not units and not has_data(row) and _is_wording(row)]
    wordings = worded[0] if worded else [""] * len(names)
    notes = []
    if any(map(any, rows[:header])):
        notes.append(f"The column names are on line {lines[header]}; text above them was skipped.")
    if below:
        skipped = listing(lines[i] for i in below)
        subject = f"lines {skipped} are" if len(below) > 1 else f"line {skipped} is"
        notes.append(f"The data start on line {lines[start - 1] + 1}; {subject} not data.")
    above = rows[header - 1] if header and reading.header_line is None else []
    if worded and _repeats(_spanned(names)):
        names, wordings = _completed(_spanned(names), wordings, is_upper=True), wordings
    elif any(above[1:]) and not has_data(above) and _repeats(names) | ("" in names):
        upper = [*above, *[""] * len(names)][: len(names)]
        names = _completed(names, _spanned(upper) if _repeats(names) else upper, is_upper=False)
    return Heading(
        names,
        [_unit(cell) if cell != name else None for cell, name in zip(units, names, strict=True)],
        [cell if cell and cell != name else None for cell, name in zip(wordings, names, strict=True)],
        start,
        notes,
    )


def _row_at(line: int, lines: Sequence[int], key: str, file: str) -> int:
    if not lines or line > lines[-1]:
        raise InputError(f"No row can be read at line {line}. Correct `{key}`.", file)
    return next(index for index, end in enumerate(lines) if end >= line)


def find_header(rows: Sequence[Row], file: str, before: int | None = None) -> int:
    """The index of the row of column names: the row of words that heads the most data."""
    filled = [sum(map(bool, row)) for row in rows]
    if not any(filled[:before]):
        problem = "The file is empty. Export the data again."
        raise InputError("No names stand above `data_line`. Correct it." if any(filled) else problem, file)
    data = [sum(bool(DATA_LIKE.fullmatch(cell)) for cell in row) * (not _is_years(row)) for row in rows]
    weights: Counter[int] = Counter()
    for count, numbers in zip(filled, data, strict=True):
        weights[count] += (count > 1) * (1 + numbers)
    usual = max((count for count in weights if count), key=lambda count: (weights[count], count))
    # R and pandas give their column of row names no name, and R gives it no cell either.
    width = Counter(len(row) for row, count in zip(rows, filled, strict=True) if count == usual)
    typical = median(numbers for numbers, count in zip(data, filled, strict=True) if count == usual)
    wide = [
        count >= usual and len(row) in width and 2 * numbers > typical
        if numbers
        else bool(count) and count + (usual > 2 and (not row[0] or len(row) + 1 in width)) >= usual
        for row, count, numbers in zip(rows, filled, data, strict=True)
    ]
    worded = [i for i in range(len(rows))[:before] if filled[i] and not data[i] and not _has_markers(rows[i])]
    titles = [i for i in worded if wide[i] and not rows[i][0].startswith(("# ", "// "))]

    starts: list[int] = []
    for i in titles:
        is_new = not starts or (filled[i - 1] <= 1 and rows[i] not in [rows[each] for each in starts])
        if is_new and not (starts and _is_units(rows[i])) and (starts or not _follows_data(i, data, wide)):
            starts.append(i)
    if starts:
        sizes = {one: sum(data[one:other]) for one, other in pairwise([*starts, len(rows)])}
        header = max(sizes, key=sizes.__getitem__)
        return header - (header - 1 in worded and filled[header - 1] > 1 and _is_units(rows[header]))
    first = next((i for i, is_wide in enumerate(wide) if is_wide and data[i]), len(rows))
    if above := [i for i in worded if i < first and filled[i] > 1]:
        return above[-1]
    first = wide.index(True) if any(wide) else filled.index(usual)
    if all(DATA_LIKE.fullmatch(cell) for cell in rows[first] if cell):
        fix = "Add a header row, or point to it with `header_line` (--header-line)."
        raise InputError(f"The columns have no names. {fix}", f"{file}, line {first + 1}")
    return first


def _follows_data(row: int, data: list[int], wide: list[bool]) -> bool:
    """Whether it is a row of words inside the table, or below it."""
    above = sum(count for count, is_wide in zip(data[:row], wide, strict=False) if is_wide)
    return above > 0 and (wide[row - 1] or above >= sum(data[row:]))


def _is_years(row: Row) -> bool:
    """As in the header of a table with a column for each year."""
    years = [cell for cell in row if DATA_LIKE.fullmatch(cell)]
    if not 2 <= len(years) < len(row) or not all(re.fullmatch(r"(19|20)\d\d", each) for each in years):
        return False
    return {int(later) - int(earlier) for earlier, later in pairwise(years)} in ({1}, {-1}, {5}, {10})


def _has_markers(row: Row) -> bool:
    """NA and dots stand for values, so a row with as many of them as of names is data."""
    return 2 * sum(cell in USUAL_MARKERS for cell in row) >= sum(map(bool, row))


def measured_columns(rows: Sequence[Row]) -> list[int]:
    """Those that mostly hold numbers."""
    width = max(map(len, rows), default=0)
    columns = ([row[i] for row in rows if row[i:] and row[i] not in USUAL_MARKERS] for i in range(width))
    return [
        i
        for i, cells in enumerate(columns)
        if 2 * sum(map(starts_with_a_number, cells)) > sum(map(bool, cells))
    ]


def starts_with_a_number(cell: str) -> bool:
    return bool(_STARTS_WITH_A_NUMBER.match(cell))


def _first_of_data(rows: Sequence[Row], header: int, markers: Sequence[str]) -> int:
    """A row below the names is more heading if it has words above numbers, and words that do not recur."""
    start = header + 1
    filled = [i for i in range(start, len(rows)) if any(rows[i])]
    for index, i in enumerate(filled[:MOST_SUBHEADINGS]):
        row, later = rows[i], [rows[each] for each in filled[index + 1 :]]
        measured = [at for at in measured_columns(later) if row[at:] and row[at]]
        words = [row[at] for at in measured if row[at] not in (*USUAL_MARKERS, *markers)]
        numbers = sum(starts_with_a_number(cell) and not _is_scale(cell) for cell in words)
        recurs = any(
            cell and cell not in USUAL_MARKERS and any(other[at : at + 1] == [cell] for other in later[3:])
            for at, cell in enumerate(row)
        )
        if all(re.fullmatch(r"\d+[snd]", cell) for cell in row):  # the formats in a USGS table
            numbers = 0
        if not words or 4 * numbers > len(words) or (recurs and row != rows[header] and not _is_units(row)):
            break
        start = i + 1
    return start


def _is_scale(cell: str) -> bool:
    return bool(re.fullmatch(r"1/\w+|\$?1,?000s( \w+)?|10\^\d.*", cell))


def _unit(cell: str) -> str | None:
    unit = "".join(filter(None, found.groups())) if (found := _BRACKETED.fullmatch(cell)) else cell
    return unit if unit and unit not in USUAL_MARKERS and unit.strip("[]()") else None


def _is_units(row: Row) -> bool:
    cells = [cell for cell in row if _unit(cell)]
    known = [cell for cell in cells if _BRACKETED.fullmatch(cell) or UNIT.fullmatch(cell) or _is_scale(cell)]
    return 2 * len(known) >= len(cells) > 0 and max(map(len, cells)) <= 24


def _is_wording(row: Row) -> bool:
    """And neither a rule of dashes nor a survey tool's own record."""
    return any(re.search(r"[^\W\d]", cell) for cell in row) and not any(cell[:2] == '{"' for cell in row)


def _spanned(row: Row) -> list[str]:
    """A merged cell is saved in the first of its columns."""
    return list(accumulate(row, _itself_or_left))


def _itself_or_left(left: str, cell: str) -> str:
    return cell or left


def _repeats(names: Row) -> bool:
    return any(name and count > 1 for name, count in Counter(names).items())


def _completed(names: Row, others: Row, is_upper: bool) -> list[str]:
    """Where a name is blank or shared: the other row's if that is unique, or else both."""
    return [
        name
        if name and names.count(name) == 1
        else other
        if other and others.count(other) == 1
        else " ".join(filter(None, (name, other) if is_upper else (other, name)))
        for name, other in zip(names, others, strict=True)
    ]
