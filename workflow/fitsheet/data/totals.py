"""Rows of totals among the data, known by their arithmetic."""

import re

import numpy as np
import pyarrow.compute as pc

from fitsheet.data.columns import Typed, Typer
from fitsheet.data.numbers import mask
from fitsheet.data.table import Floats

_LABEL = r"(?i)\b((sub-?)?totals?|sum|summe|gesamt|ergebnis|average|avg|mean)\b|^(all|overall)\b"
_MEAN = re.compile(r"(?i)average|avg|mean|\ball\b|overall")


def labelled_totals(typers: list[Typer], columns: list[Typed]) -> list[int]:
    """Rows such as "North Total" that sum or average the rows since the last one, or all above."""
    labels = _labels(typers, columns)
    numbers = [column.values.to_numpy() for column in columns if column.info.kind == "number"]
    if not (labels and numbers):
        return []
    is_data = np.ones(len(numbers[0]), dtype=bool)
    is_data[list(labels)] = False
    found, longest, start = [], 0, 0
    for row, (label, is_among_numbers) in sorted(labels.items()):
        filled = [values for values in numbers if np.isfinite(values[row])]
        for above in (np.flatnonzero(is_data[:row]), np.arange(start, row)):
            agree = sum(_summarises(values[row], values[above], label) for values in filled)
            if agree and 2 * agree >= len(filled) - is_among_numbers:
                found.append(row)
                longest = max(longest, len(above))
                break
        start = row + 1
    return found if longest > 1 else []


def _labels(typers: list[Typer], columns: list[Typed]) -> dict[int, tuple[str, bool]]:
    """A level that recurs, as Total may beside Female and Male, is data unless its other cells are empty."""
    found: dict[int, tuple[str, bool]] = {}
    groups = [column.values for column in columns if column.info.kind == "category"]
    for typer, column in zip(typers, columns, strict=True):
        if not typer.numbers or (typer.is_numeric and not typer.numbers.unit):
            continue
        distinct = pc.unique(typer.text).drop_null()
        for label in distinct.filter(pc.match_substring_regex(distinct, _LABEL))[:1000].to_pylist():
            rows = np.flatnonzero(mask(pc.equal(typer.text, label)))
            others = [each.iloc[rows] for each in groups if each is not column.values]
            if len(rows) == 1 or (len(rows) <= 1000 and any(each.isna().all() for each in others)):
                found |= dict.fromkeys(map(int, rows), (label, column.info.kind == "number"))
    return found


def _summarises(value: float, above: Floats, label: str) -> bool:
    if not (value and (known := above[np.isfinite(above)]).size):
        return False
    is_mean = bool(_MEAN.search(label)) and np.isclose(value, known.mean(), rtol=5e-3, atol=0)
    return bool(is_mean or np.isclose(value, known.sum(), rtol=1e-6, atol=0))


def ends_in_a_total(columns: list[Typed]) -> bool:
    """Without a label, every column must agree."""
    numbers: list[Floats] = [column.values.to_numpy() for column in columns if column.info.kind == "number"]
    numbers = [values for values in numbers if len(values) > 5 and np.isfinite(values[-1])]
    return len(numbers) > 1 and all(_summarises(values[-1], values[:-1], "") for values in numbers)
