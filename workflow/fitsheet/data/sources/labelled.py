"""SPSS and Stata files, with their labels and the codes that they declare to be missing."""

import io
from collections.abc import Mapping
from typing import Any

import pandas as pd
import pyreadstat

from fitsheet.config.schema import Reading
from fitsheet.data.sources.cells import Cells, check_size, from_frame
from fitsheet.data.table import label
from fitsheet.delimited import find_name, tidy
from fitsheet.errors import InputError


def read_labelled(content: bytes, file: str, format: str, reading: Reading) -> Cells:
    encoding = reading.encoding
    read: Any = pyreadstat.read_sav if "SPSS" in format else pyreadstat.read_dta
    try:
        _, about = read(io.BytesIO(content), encoding=encoding, metadataonly=True)
        check_size(about.number_rows or 0, about.number_columns, file)
        # Stata's codes are no numbers, so only SPSS's are asked for, to be counted.
        frame, about = read(io.BytesIO(content), encoding=encoding, user_missing="SPSS" in format)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        fix = "Save it again, or set `encoding` (--encoding)."
        raise InputError(f"This cannot be read as {format} ({error}). {fix}", file) from None
    declared, partly_labelled = {}, []
    for name in frame:
        column, names = frame[name], about.variable_value_labels.get(name, {})
        is_missing = pd.Series(False, column.index)
        for span in about.missing_ranges.get(name, []):
            is_missing |= column.between(span["lo"], span["hi"])
        declared[name] = {label(code): n for code, n in column[is_missing].value_counts().items()}
        names = {code: text for code, text in names.items() if label(code) not in declared[name]}
        names = {} if any(find_name(each, [name]) for each in reading.numeric or ()) else names
        column = column.mask(is_missing)
        present = set(column.dropna()) - {""} if names else set()
        frame[name] = _as_levels(column, names) if present and present <= names.keys() else column
        partly_labelled += [name] * bool(present - names.keys() and present & names.keys())
    cells = from_frame(frame, file)
    for name, each in zip(frame, cells.columns, strict=True):
        each.wording, each.missing = (
            tidy(about.column_names_to_labels.get(name) or "") or None,
            declared[name],
        )
        if name in partly_labelled:
            each.notes.append(f"Only some values of {name} have labels, so it is read as its values.")
    return cells


def _as_levels(column: pd.Series, names: Mapping[Any, str]) -> pd.Series:
    """In the order of the codes. Two codes with one label stay apart."""
    texts = list(names.values())
    levels = {
        code: names[code] if texts.count(names[code]) == 1 else f"{names[code]} ({label(code)})"
        for code in sorted(code for code in names if isinstance(code, str) != (column.dtype.kind in "fiu"))
    }
    return column.map(levels).astype(pd.CategoricalDtype(list(levels.values())))
