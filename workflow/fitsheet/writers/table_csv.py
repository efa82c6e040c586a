"""Write each table of a document as a CSV whose numbers a spreadsheet or R can use."""

import math
import re
from collections.abc import Collection
from decimal import Decimal

from fitsheet import formatting as fmt
from fitsheet.document import tree
from fitsheet.document.text import reveal
from fitsheet.document.tree import Content, Document, Table, find, plain
from fitsheet.writers.spreadsheets import text_cell, write_table

_MAX_NAME_LENGTH = 60
_WORDS_IN_A_NAME = 5
_NUMBER = re.compile(
    r"""
    (?P<sign>[−+-]?) [$€£¥]?
    (?P<digits> (?:0 | [1-9]\d{0,2}(?:,\d{3})+ | [1-9]\d*) (?:\.\d+)? )
    (?: \ ×\ 10 (?P<power>⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+) )?
    """,
    re.VERBOSE | re.ASCII,
)
_PERCENTAGE = re.compile(r"[−+-]?[\d,.]+%")
_GROUPED_DIGITS = re.compile(r"(?<![\d,.])\d{1,3}(?:,\d{3})+(?!,?\d)")
_POWERS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_NO_VALUE = ("", "–", fmt.UNDEFINED)


def table_files(document: Document) -> dict[str, bytes]:
    """Return the CSV of each table, by the name of its file."""
    csvs: dict[str, bytes] = {}
    for table in find(document.body, Table):
        name = _unused(_file_stem(table), [file.removesuffix(".csv") for file in csvs], "-")
        csvs[f"{name}.csv"] = _csv(table)
    return csvs


def _file_stem(table: Table) -> str:
    """A number would change whenever a table was added above, so a name comes from words if it can."""
    name = reveal(table.id)
    if not name:
        wording = plain(table.caption, without=(tree.Footnote,)) or " ".join(_headings(table))
        name = "-".join(re.findall(r"[^\W\d_]+", wording.lower())[:_WORDS_IN_A_NAME])
    return re.sub(r"[^\w-]+", "-", name)[:_MAX_NAME_LENGTH].strip("-") or "table"


def _unused(name: str, taken: Collection[str], separator: str) -> str:
    """Some file systems take no notice of letter case."""
    folded = {other.casefold() for other in taken}
    candidate = name
    number = 1
    while candidate.casefold() in folded:
        number += 1
        candidate = f"{name}{separator}{number}"
    return candidate


def _headings(table: Table) -> list[str]:
    """Each column's own heading, after any that it shares."""
    groups = table.groups or [""] * len(table.header)
    return [f"{group} {_text(title)}".strip() for group, title in zip(groups, table.header, strict=True)]


def _csv(table: Table) -> bytes:
    columns: list[str] = []
    for heading in _headings(table):
        column = fmt.inert(heading or "row")
        columns.append(_unused(column, columns, " ") if column in columns else column)
    rows = (dict(zip(columns, map(_cell, row), strict=True)) for row in table.rows)
    return write_table(columns, rows)


def _text(content: Content) -> str:
    return " ".join(plain(content, without=(tree.Footnote,)).split())


def _cell(content: Content) -> str:
    text = _text(content)
    if text in _NO_VALUE:
        return ""
    number = _NUMBER.fullmatch(text)
    if number:
        return _in_full(number, content)
    text = _GROUPED_DIGITS.sub(lambda digits: digits[0].replace(",", ""), text).replace(fmt.MINUS, "-")
    # A spreadsheet reads a percentage as the number that it is.
    return text.removeprefix("+") if _PERCENTAGE.fullmatch(text) else text_cell(text)


def _in_full(number: re.Match[str], content: Content) -> str:
    """The value that a printed number was rounded from if that is certain, and else the number as printed."""
    sign = "-" if number["sign"] in ("-", fmt.MINUS) else ""
    digits = number["digits"].replace(",", "")
    power = int(number["power"].translate(_POWERS)) if number["power"] else 0
    printed = f"{digits}e{power}" if power else digits
    # What rounds to zero has lost its sign.
    if not float(printed):
        return printed
    behind = {value for node in find(content, tree.Value) for value in node.sources.get(digits, [])}
    if len(behind) != 1:
        return sign + printed
    [value] = behind
    last_place = 10.0 ** int(Decimal(printed).as_tuple().exponent)
    return sign + (repr(value) if math.isclose(value, float(printed), abs_tol=last_place) else printed)
