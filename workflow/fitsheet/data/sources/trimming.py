"""Leave out the rows that are not data: empty ones, repeated headers, comments, summaries and notes."""

import re
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from fitsheet import formatting as fmt
from fitsheet.data.markers import USUAL_MARKERS
from fitsheet.data.sources.cells import Cells
from fitsheet.data.sources.heading import measured_columns, starts_with_a_number
from fitsheet.delimited import is_canvas_extra
from fitsheet.errors import InputError, listing

LONGEST_FOOTER = 100
_TOTAL = re.compile(r"(?i)((grand )?totals?|sum|gesamt|summe|average|avg|mean):?")
_STATISTIC = re.compile(r"(?i)(sd|s\.d\.|st\.? ?d(ev)?|standard deviation|median|min|max|count|n):?")
_NOTE_NUMBER = re.compile(r"(\d+[.)]|\(\d+\)|\[\d+\]) [^\W\d]|\(\d+\t[^\W\d]|\d+\t[^\W\d]\S* [^\t]*$")
# Among the rows: a comment that is no error value, or the rule of a box.
_ASIDE = re.compile(r"(#|//)(?![A-Z/¡0-9]+[!?]?$)|[-+=_]{4,}$")
_COMMENT = re.compile(r"(#|//|\*)+ .|```|©|(?i:(data )?(sources?|notes?|footnotes?|quelle) ?:)")


def trim(cells: Cells) -> Cells:
    keep = np.zeros(len(cells.lines), dtype=bool)
    for column in cells.columns:
        keep |= pc.binary_length(column.cells).to_numpy() > 0
    repeats = _repeated_headers(cells) & keep
    if repeats.any():
        cells.notes.append(
            f"The header is repeated, and was skipped, on line {listing(cells.lines[repeats])}."
        )
    keep &= ~repeats
    left_out = {line for line, row in cells.misfits.items() if _ASIDE.match(row[0])}
    left_out |= _footer(cells, np.flatnonzero(keep))
    if cells.names[:1] in (["Student"], ["LastName"]):
        rows = np.flatnonzero(keep[:100_000])
        left_out |= {cells.lines[row] for row in rows if is_canvas_extra(cells.names, cells.row(row))}
    for line in sorted(cells.misfits.keys() - left_out):
        raise _misfit(cells, line)
    if left_out:
        lines = sorted(left_out)
        subject = f"Lines {listing(lines)} are summaries or notes, and were" if lines[1:] else None
        cells.notes.append(f"{subject or f'Line {lines[0]} is a summary or a note, and was'} left out.")
        keep &= ~np.isin(cells.lines, lines)
    cells.keep(keep)
    return cells


def _repeated_headers(cells: Cells) -> NDArray[np.bool_]:
    """As in exports that were joined end to end."""
    repeats = np.ones(len(cells.lines), dtype=bool)
    for column in reversed(cells.columns):
        if repeats.any():
            repeats &= pc.equal(column.cells, column.name).to_numpy()
    return repeats


def _footer(cells: Cells, filled: NDArray[np.intp]) -> set[int]:
    """The last records, from a total, a note or a gap on, as long as none of them is a row of data."""
    top = [cells.row(row) for row in filled[: max(10, 2000 // len(cells.columns))]]
    measured, has_numbered_labels = measured_columns(top), any(map(_is_numbered_note, top[:3]))
    positions = {int(cells.lines[row]): int(row) for row in filled[-LONGEST_FOOTER:]}

    def record(line: int) -> list[str]:
        return cells.row(positions[line]) if line in positions else cells.misfits[line]

    footer, pending = set(), []
    for before, line in reversed(list(pairwise(sorted([*positions, *cells.misfits])[-LONGEST_FOOTER:]))):
        texts, fits = record(line), line in positions
        first, *others = [*filter(None, texts)] or [""]
        is_sentence = " " in first and not others
        is_numbered = not has_numbered_labels and _is_numbered_note(texts)
        if not fits:
            is_data = starts_with_a_number(first) and not (is_sentence or is_numbered)
        elif measured:
            has_numbers = any(starts_with_a_number(texts[at]) for at in measured if at or not is_numbered)
            lacks_only_numbers = all(texts[at] in ("", *USUAL_MARKERS) for at in measured)
            is_data = has_numbers or (lacks_only_numbers and len(others) >= max(2, len(texts) // 2))
        else:
            is_data = not (is_sentence and texts[1:])
        has_gap = line - before - "".join(record(before)).count("\n") > 1
        is_misplaced = is_sentence and (not fits or texts.index(first) in measured)
        pending.append(line)
        if (
            _COMMENT.match(first)
            or (not is_data and (has_gap or is_misplaced))
            or (fits and _is_labelled(cells, positions[line], texts, _TOTAL))
        ):
            footer.update(pending)
        # SD and Max are also names, so they count only below a total or an average.
        elif is_data and not (fits and _is_labelled(cells, positions[line], texts, _STATISTIC)):
            break
    return footer


def _is_numbered_note(texts: list[str]) -> bool:
    """Such as "1. Revised", a count in brackets, or a number with only a sentence beside it."""
    return bool(_NOTE_NUMBER.match("\t".join(texts).rstrip("\t")))


def _is_labelled(cells: Cells, row: int, texts: list[str], pattern: re.Pattern[str]) -> bool:
    """Whether a row has such a label, in a column where no earlier row has it."""
    return any(
        pattern.fullmatch(text) and pc.index(column.cells, text).as_py() == row
        for column, text in zip(cells.columns, texts, strict=True)
    )


def _misfit(cells: Cells, line: int) -> InputError:
    found, wanted = len(cells.misfits[line]), len(cells.columns)
    fix = "Put cells that hold a separator in quotes" if found > wanted else "Complete it"
    fix += ", or remove it."
    if len(cells.misfits) > len(cells.lines):
        fix = "Most rows are like it. Name every column, quote cells that hold a separator, or set "
        fix += "`separator` (--separator) or `header_line` (--header-line)."
    elif not (cells.lines < line).any():
        fix += " If the data start further down, set `data_line` (--data-line)."
    return InputError(
        f"This row has {fmt.count(found, 'cell')} but the header has {wanted}. {fix}",
        f"{cells.file}, line {line}",
    )
