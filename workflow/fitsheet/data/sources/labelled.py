"""SPSS and Stata files, with their labels and the codes that they declare to be missing."""

import io
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat

from fitsheet.config.schema import Reading
from fitsheet.data.earlier import LEFT_AS_COUNTS, AsIssuedEarlier
from fitsheet.data.missing import markers_for
from fitsheet.data.missing_codes import labelled_codes
from fitsheet.data.sources.cells import Cells, Column, check_size, from_frame
from fitsheet.data.sources.stored_times import spss_times, stata_times
from fitsheet.data.table import label
from fitsheet.delimited import find_name, tidy
from fitsheet.errors import InputError

# Stata's files are Unicode from its format 118 on.
_UNICODE_STATA = re.compile(rb"<stata_dta><header><release>1(1[89]|[2-9])")


def read_labelled(content: bytes, file: str, reading: Reading, format: str, is_spss: bool) -> Cells:
    """Read the bytes of an SPSS or Stata file, which messages call `format`.

    A column becomes a category if every one of its values has a label.
    """
    read: Any = pyreadstat.read_sav if is_spss else pyreadstat.read_dta
    as_times = spss_times if is_spss else stata_times
    # Stata's codes for missing values are no numbers, so only SPSS's are asked for, to be counted.
    options = {"user_missing": is_spss, "disable_datetime_conversion": not is_spss}
    try:
        _, metadata = read(io.BytesIO(content), encoding=reading.encoding, metadataonly=True)
        check_size(metadata.number_rows or 0, metadata.number_columns, file)
        frame, metadata = read(io.BytesIO(content), encoding=reading.encoding, **options)
        for name in frame:
            display_format = metadata.original_variable_types[name] or ""
            if not (isinstance(reading, AsIssuedEarlier) and LEFT_AS_COUNTS.match(display_format)):
                frame[name] = as_times(frame[name], display_format)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        fix = "Save it again, or set `encoding` (--encoding)."
        raise InputError(f"This cannot be read as {format} ({error}). {fix}", file) from None

    columns = [_column(frame[name], metadata, reading) for name in frame]
    cells = Cells(file, columns, np.arange(1, len(frame) + 1))
    if not (is_spss or reading.encoding or _UNICODE_STATA.match(content)):
        cells.assumed_encoding = "Windows-1252"
    return cells


def _column(values: pd.Series, metadata: Any, reading: Reading) -> Column:
    name = str(values.name)
    is_code = pd.Series(False, values.index)
    for span in metadata.missing_ranges.get(name, []):
        is_code |= values.between(span["lo"], span["hi"])
    declared = set(values[is_code])
    all_labels = metadata.variable_value_labels.get(name, {})
    value_labels = {code: text for code, text in all_labels.items() if code not in declared}
    present = set(values[~is_code].dropna()) - {""} if value_labels else set()
    is_fully_labelled = bool(present) and present <= value_labels.keys()

    # The user may list a labelled value as missing by its code or by its label.
    listed = markers_for(name, reading.missing, metadata.column_names).listed
    listed_codes = [code for code, text in value_labels.items() if {label(code), text} & {*listed}]
    if listed_codes:
        is_code |= values.isin(listed_codes)
    missing = {label(code): n for code, n in values[is_code].value_counts().items()}
    values = values.mask(is_code)

    notes = []
    codes = {}
    is_declared_numeric = any(find_name(numeric, [name]) for numeric in reading.numeric or ())
    if is_fully_labelled and not is_declared_numeric:
        kept = {code: text for code, text in value_labels.items() if code not in listed_codes}
        values = _as_category(values, kept)
    elif present & value_labels.keys():
        if not is_declared_numeric:
            notes.append(f"Only some values of {name} have labels, so it is read as its values.")
        # A scale with every value labelled needs `numeric` to be fitted at all, so that vouches for none.
        if values.dtype.kind in "fiu" and (is_fully_labelled or not is_declared_numeric):
            codes = labelled_codes(present - {*listed_codes}, value_labels)
    wording = tidy(metadata.column_names_to_labels.get(name) or "") or None
    [column] = from_frame(values.to_frame(name), "").columns
    return replace(column, wording=wording, notes=notes, missing=missing, labelled_codes=codes)


def _as_category(values: pd.Series, value_labels: Mapping[Any, str]) -> pd.Series:
    """The levels come in the order of their codes. Two codes with one label stay apart."""
    # Stata can also label its missing values, whose codes are letters.
    holds_text = values.dtype.kind not in "fiu"
    codes = sorted(code for code in value_labels if isinstance(code, str) == holds_text)
    texts = list(value_labels.values())
    levels = {}
    for code in codes:
        text = value_labels[code]
        levels[code] = text if texts.count(text) == 1 else f"{text} ({label(code)})"
    return values.map(levels).astype(pd.CategoricalDtype(list(levels.values())))
