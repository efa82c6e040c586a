"""Divide an analysis's rows into the groups of one column, each with a condition and a folder's name."""

import re
from collections import Counter
from typing import NamedTuple

import pandas as pd

from fitsheet import files
from fitsheet.config.schema import Analysis, Levels
from fitsheet.data.categories import alphabetically, in_order, near_duplicates
from fitsheet.data.selection import formula_for, meets_condition, refuse_suspected_codes
from fitsheet.data.table import Table, label
from fitsheet.data.table_rows import rows_of
from fitsheet.delimited import look_up
from fitsheet.errors import InputError, blaming
from fitsheet.formula.expression import names, quoted, string_literal
from fitsheet.formula.terms import parse_formula
from fitsheet.results.groups import Group

MOST_GROUPS = 1000
_LONGEST_FOLDER = 40
_HASH_LENGTH = 6
_MOST_DIGITS = 20
# The overview's own folder of tables, and the names that Windows keeps for devices.
_RESERVED_FOLDER = re.compile(r"(?i)tables|con|prn|aux|nul|(com|lpt)\d")
_DECIMAL = re.compile(r"-?\d+(\.\d+)?")


class Grouped(NamedTuple):
    """The groups in the order of their levels, and what is fitted to each."""

    groups: list[Group]
    formula: str
    # How many of the analysis's rows are in no group.
    ungrouped: int


def find_groups(table: Table, analysis: Analysis, levels: Levels, by: str) -> Grouped:
    """Return the groups that the rows which meet the analysis's condition fall into."""
    with blaming("by"):
        _refuse_doubtful_labels(table, by, levels)
        rows = rows_of(table, [by], levels)
    formula = _formula_within_groups(table, analysis.formula, by)
    wanted = rows.data[meets_condition(table, analysis.where, levels, as_text=())]
    refuse_suspected_codes(table, wanted, as_text=())
    counts = wanted[by].value_counts(sort=False).sort_index()
    counts = counts[counts > 0]
    if table.info(by).is_sorted and look_up(by, levels) is None:
        counts = counts[in_order(counts.index, key=_with_numbers_in_order)]
    _refuse_unusable_count(by, len(counts))

    is_number = not isinstance(wanted[by].dtype, pd.CategoricalDtype) and by not in rows.timelines
    write = rows.timelines[by].label if by in rows.timelines else label
    labels = [write(value) for value in counts.index]
    groups = []
    for (value, count), text, folder in zip(counts.items(), labels, _folders(labels), strict=True):
        literal = repr(float(value)).removesuffix(".0") if is_number else string_literal(text)
        condition = f"{quoted(by)} == {literal}"
        if analysis.where:
            condition += f" & ({analysis.where})"
        groups.append(Group(label=text, folder=folder, condition=condition, rows=count))
    return Grouped(groups, formula, ungrouped=int(wanted[by].isna().sum()))


def _refuse_doubtful_labels(table: Table, by: str, levels: Levels) -> None:
    """The column's own message offers factor(), which only a formula can use."""
    info = table.info(by)
    alike = near_duplicates(info.levels) if info.problem and look_up(by, levels) is None else None
    if alike:
        raise InputError(
            f"{by} holds both '{alike[1]}' and '{alike[0]}'. If they are one group, spell them alike. "
            "If they are two, tell them apart in the file, or list the column's `levels` in a config.",
            table.source.file,
        )


def _with_numbers_in_order(text: str) -> tuple[str, ...]:
    """No group is a baseline, so they need not sort as in R, which puts Site 10 before Site 2."""
    return alphabetically(re.sub(r"\d+", lambda digits: digits[0].zfill(_MOST_DIGITS), text))


def _formula_within_groups(table: Table, source: str, by: str) -> str:
    """A dot does not stand for `by`, and the formula may not name it."""
    header = table.info(by).name
    with blaming("formula"):
        formula = formula_for(table, source, without=[header])
        used = [*names(formula.response), *formula.inputs, *formula.absorbed_columns]
        is_in_formula = any(table.info(name).name == header for name in used)
    if is_in_formula:
        problem = f"{by} is the same in every row of a group, so it cannot be in the formula."
        raise InputError(f"{problem} Remove it from there, or remove `by` (--by).", setting="by")
    return source if parse_formula(source) == formula else str(formula)


def _refuse_unusable_count(by: str, groups: int) -> None:
    if not groups:
        raise InputError(f"No row has a value of {by}. Fill it in, or name another column.", setting="by")
    if groups > MOST_GROUPS:
        raise InputError(
            f"{by} has {groups:,} different values, and there may be {MOST_GROUPS:,} groups. "
            "Name a coarser column, or choose some rows with `where` (--where).",
            setting="by",
        )


def _folders(labels: list[str]) -> list[str]:
    """A name for each label that any disk can hold, even one that ignores letter case."""
    folders = [_plain_folder(text) for text in labels]
    uses = Counter(folder.casefold() for folder in folders)
    return [
        folder
        if folder and uses[folder.casefold()] == 1 and not _RESERVED_FOLDER.fullmatch(folder)
        else f"{folder or 'group'}-{files.digest(text)[:_HASH_LENGTH]}"
        for text, folder in zip(labels, folders, strict=True)
    ]


def _plain_folder(text: str) -> str:
    if _DECIMAL.fullmatch(text):
        return text
    return "-".join(re.findall(r"\w+", text))[:_LONGEST_FOLDER]
