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
_BOUND = re.compile(r"[<>] ?[\d.]+%?")
# Other ranges, such as the ages of a group, are labels.
_NAMES_AN_INTERVAL = re.compile(r"(?i:interval)|\d%|\b[CP]I\b")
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
    columns: dict[str, list[str]] = {}
    for index, heading in enumerate(_headings(table)):
        for title, cells in _columns(heading or "row", [row[index] for row in table.rows]).items():
            name = fmt.inert(title)
            columns[_unused(name, columns, " ") if name in columns else name] = cells
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return write_table(list(columns), rows)


def _columns(heading: str, cells: list[Content]) -> dict[str, list[str]]:
    """A column of intervals becomes one of lower ends and one of upper ends."""
    texts = [_text(cell) for cell in cells]
    ends = [_ends(text) for text in texts]
    is_of_intervals = any(ends) and all(
        pair or text in _NO_VALUE for pair, text in zip(ends, texts, strict=True)
    )
    if not (is_of_intervals and _NAMES_AN_INTERVAL.search(heading)):
        return {heading: [_cell(text, cell) for text, cell in zip(texts, cells, strict=True)]}
    return {
        f"{heading} {end}": [
            _cell(pair[side], cell) if pair else "" for pair, cell in zip(ends, cells, strict=True)
        ]
        for side, end in enumerate(("lower", "upper"))
    }


def _ends(text: str) -> list[str]:
    """The two ends of "1 to 2", "(1, 2)" or "[1, 2]", and none of any other text."""
    ends = re.split(" to |, ", text.strip("()[]"))
    is_interval = len(ends) == 2 and any(_NUMBER.fullmatch(end) or _PERCENTAGE.fullmatch(end) for end in ends)
    return ends if is_interval else []


def _text(content: Content) -> str:
    return " ".join(plain(content, without=(tree.Footnote,)).split())


def _cell(text: str, content: Content) -> str:
    """`text` is all or part of what is printed for `content`."""
    if text in _NO_VALUE:
        return ""
    number = _NUMBER.fullmatch(text)
    if number:
        return _in_full(number, content)
    text = _GROUPED_DIGITS.sub(lambda digits: digits[0].replace(",", ""), text).replace(fmt.MINUS, "-")
    # A spreadsheet reads a percentage as the number that it is, and leaves a bound as text.
    if _PERCENTAGE.fullmatch(text) or _BOUND.fullmatch(text):
        return text.removeprefix("+")
    return text_cell(text)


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
