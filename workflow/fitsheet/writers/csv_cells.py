"""Turn the printed cells of a table into numbers that a spreadsheet or R can use."""

import math
import re
from dataclasses import dataclass, replace
from decimal import Decimal

from fitsheet import formatting as fmt
from fitsheet.document import tree
from fitsheet.document.tree import Content, find, plain
from fitsheet.writers.spreadsheets import text_cell

_NUMBER = re.compile(
    r"""
    (?P<sign>[−+-]?) [$€£¥]?
    (?P<digits> (?:0 | [1-9]\d{0,2}(?:,\d{3})+ | [1-9]\d*) (?:\.\d+)? )
    (?: \ ×\ 10 (?P<power>⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+) )?
    """,
    re.VERBOSE | re.ASCII,
)
_PERCENTAGE = re.compile(r"[−+-]?[\d,.]+%")
# Such as "< 0.001", and a mean with its SD or a count with its percentage.
_BOUND_OR_PAIR = re.compile(r"[<>] ?[\d.]+%?|[\d.]+ \([\d.]+%?\)")
_GROUPED_DIGITS = re.compile(r"(?<![\d,.])\d{1,3}(?:,\d{3})+(?!,?\d)")
_POWERS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_NO_VALUE = ("", "–", fmt.UNDEFINED)
# The signs of significance and of caution that may follow an estimate.
_MARKS = "*†‡ "


@dataclass(frozen=True)
class PrintedCell:
    """All or part of a cell's text, with the nodes that know the values behind it."""

    text: str
    content: Content

    @classmethod
    def of(cls, content: Content) -> "PrintedCell":
        """Read a cell, without its footnotes. A dash for a missing value leaves it empty."""
        text = " ".join(plain(content, without=(tree.Footnote,)).split())
        return cls("" if text in _NO_VALUE else text, content)

    @property
    def is_number(self) -> bool:
        """Whether it is one number or percentage, and nothing else."""
        return bool(_NUMBER.fullmatch(self.text) or _PERCENTAGE.fullmatch(self.text))

    @property
    def is_bracketed(self) -> bool:
        """Whether it stands in brackets, as a standard error does below its estimate."""
        return self.text.startswith(("(", "[")) and self.text.endswith((")", "]"))

    def unbracketed(self) -> "PrintedCell":
        """Return it without any brackets around it."""
        return replace(self, text=self.text[1:-1]) if self.is_bracketed else self

    def ends(self) -> list["PrintedCell"]:
        """Return the two ends of "1 to 2", "(1, 2)" or "[1, 2]", and none of any other text."""
        ends = [replace(self, text=end) for end in re.split(" to |, ", self.unbracketed().text)]
        return ends if len(ends) == 2 and any(end.is_number for end in ends) else []

    def without_marks(self) -> tuple["PrintedCell", str]:
        """Return a number apart from the stars and daggers after it, or any other cell as it is."""
        bare = replace(self, text=self.text.rstrip(_MARKS))
        if bare.is_number:
            return bare, self.text.removeprefix(bare.text).strip()
        return self, ""

    def as_csv(self) -> str:
        """Return a number in ASCII, or else text that a spreadsheet leaves as it is."""
        number = _NUMBER.fullmatch(self.text)
        if number:
            return self._in_full(number)
        text = _GROUPED_DIGITS.sub(lambda digits: digits[0].replace(",", ""), self.text)
        text = text.replace(fmt.MINUS, "-")
        # A spreadsheet reads a percentage as the number that it is, and leaves these others as text.
        if _PERCENTAGE.fullmatch(text) or _BOUND_OR_PAIR.fullmatch(text):
            return text.removeprefix("+")
        return text_cell(text)

    def _in_full(self, number: re.Match[str]) -> str:
        """The value that a number was rounded from if that is certain, and else the number as printed."""
        sign = "-" if number["sign"] in ("-", fmt.MINUS) else ""
        digits = number["digits"].replace(",", "")
        printed = f"{digits}e{number['power'].translate(_POWERS)}" if number["power"] else digits
        if not float(printed):  # What rounds to zero has lost its sign.
            return printed
        behind = {value for node in find(self.content, tree.Value) for value in node.sources.get(digits, [])}
        if len(behind) != 1:
            return sign + printed
        [value] = behind
        last_place = 10.0 ** int(Decimal(printed).as_tuple().exponent)
        return sign + (repr(value) if math.isclose(value, float(printed), abs_tol=last_place) else printed)
