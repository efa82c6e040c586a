"""Cells that are separated or aligned by spaces, rewritten with tabs. Every line keeps its number."""

import re
from collections import Counter
from itertools import pairwise
from math import inf

from fitsheet.delimited import PREVIEW_ROWS, SPACED_CELL, has_data


def with_tabs(text: str) -> str:
    lines = re.split(r"\r\n?|\n", text)
    rows = [SPACED_CELL.findall(line) for line in lines[:PREVIEW_ROWS]]
    [(width, _)] = Counter(len(row) for row in rows if _is_row(" ".join(row))).most_common(1) or [(0, 0)]
    body = [index for index, row in enumerate(rows) if len(row) == width and _is_row(" ".join(row))]
    if body and (aligned := _aligned(lines, body[len(body) // 2])):
        return aligned
    split = SPACED_CELL.findall if '"' in text else str.split
    header = max(body[0] - 1, 0) if body else 0
    if len(rows[header]) == width + 1 and rows[header][0] in ("#", "%"):  # as NumPy and gnuplot write it
        lines[header] = lines[header].lstrip("#% ")
    return "\n".join(["\t".join(split(line)) if line[:2] != "# " else line for line in lines])


def _is_row(line: str) -> bool:
    return has_data(line.replace('"', " ").split())


def _ink(line: str) -> int:
    """A bit for each character that is not a space."""
    return int(re.sub(r"\S", "1", line.expandtabs())[::-1].replace(" ", "0").replace("\xa0", "0") or "0", 2)


def _fields(ink: int) -> list[tuple[int, int]]:
    return [found.span() for found in re.finditer("1+", f"{ink:b}"[::-1])]


def _cuts(body: int, names: int) -> list[int]:
    """Where each column starts. A word with no name above, or no values below, joins its nearer neighbour."""
    fields = _fields(body | names)
    gaps = [inf, *(later[0] - earlier[1] for earlier, later in pairwise(fields)), inf]
    joined = set()
    for index, (start, end) in enumerate(fields):
        is_named, has_values = (ink >> start & (1 << end - start) - 1 for ink in (names, body))
        left, right = gaps[index : index + 2]
        if not is_named and index:
            joined.add(index + (right < left))
        elif not has_values and min(left, right) == 1:
            joined.add(index + (right == 1))
    return [start if index else 0 for index, (start, _) in enumerate(fields) if index not in joined]


def _aligned(lines: list[str], inside: int) -> str | None:
    """Cut where every line of the table has a space, if cells hold spaces or are blank."""
    last = next((i for i in range(inside, len(lines)) if not _is_row(lines[i])), len(lines)) - 1
    first = next((i for i in range(inside, -1, -1) if not _is_row(lines[i])), -1) + 1
    heading = next((i for i in range(first - 1, -1, -1) if re.search(r"[^\W\d]", lines[i])), None)
    if heading is None or any('"' in line or "\t" in line for line in lines[heading : last + 1]):
        return None
    widths = {len(line.split()) for line in lines[first : last + 1]}
    if widths == {len(lines[heading].split())} or not any("  " in line for line in lines[heading : last + 1]):
        return None
    body = 0
    for line in lines[first : last + 1]:
        body |= _ink(line)
    cuts = _cuts(body, _ink(lines[heading]))
    if len(cuts) < max(2, min(widths) / 2) or (
        len(widths) == 1 and len(cuts) < len(lines[heading].split()) < min(widths)
    ):
        return None

    def cut(line: str) -> str:
        if any(line[at - 1 : at].strip() and line[at : at + 1].strip() for at in cuts[1:]):
            return line
        return "\t".join(line[start:end].strip() for start, end in pairwise([*cuts, None]))

    top = next(
        (i for i in range(heading, 0, -1) if lines[i - 1].split() and "\t" not in cut(lines[i - 1])), 0
    )
    return "\n".join([*lines[:top], *(cut(line) if line.strip(" -=_") else "" for line in lines[top:])])
