"""Numbers as people write them: 1,234.5 and 1.234,5, $12, (40), 7 kg."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Mark = Literal["point", "comma"]
_SPACE = " \u00a0\u202f"
_CURRENCY = r"US\$|[$€£¥₹]"
# Units that may follow a number without a space, and that no class or flat is named by.
_MEASURES = "[kmµμ]g|[kcmµμn]m|m[lL]|min|lbs?|oz|ft|k?Hz|kcal|ms|[gm]"
_WORD = r"\p{L}[\p{L}/²³]{0,11}\.?"
_PARTS = (
    rf"^(?P<open>\(?)(?P<sign>[-+−–]?)(?P<currency>{_CURRENCY}|)[{_SPACE}]?(?P<inner_sign>[-−]?)"
    rf"(?P<digits>[.,]?\d(?:[\d.,'{_SPACE}]*\d)?\.?(?:[eE][-+]?\d+)?)(?P<late_sign>-?)"
    rf"(?P<unit>[{_SPACE}]?(?:{_CURRENCY}|%|°[CF]?|{_MEASURES})|(?:[{_SPACE}]{_WORD}){{1,3}}|)(?P<close>\)?)$"
)
_SYMBOLS: dict[Mark, tuple[str, str]] = {"point": (".", ","), "comma": (",", ".")}


def _grammar(mark: Mark) -> str:
    decimal, group = _SYMBOLS[mark]
    grouped = rf"[1-9]\d{{0,2}}(?:[{group}'{_SPACE}]\d{{3}})+"
    return rf"^(?:\d*|{grouped})(?:[{decimal}]\d*)?(?:[eE][-+]?\d+)?$"


def mask(array: pa.ChunkedArray) -> NDArray[np.bool_]:
    return array.fill_null(False).to_numpy(zero_copy_only=False)


@dataclass
class NumberReadings:
    """A column of text read with either decimal mark.

    NaN is a cell that is missing or does not fit the mark.
    """

    values: dict[Mark, NDArray[np.float64]]
    unit: str | None = None

    def count(self, mark: Mark) -> int:
        return self._counts.get(mark, 0)

    @cached_property
    def _counts(self) -> dict[Mark, int]:
        return {mark: int(np.count_nonzero(np.isfinite(values))) for mark, values in self.values.items()}

    @property
    def evidence(self) -> Mark | None:
        """The mark that reads more cells than the other."""
        point, comma = self.count("point"), self.count("comma")
        if point == comma:
            return None
        return "point" if point > comma else "comma"

    def first_doubt(self) -> int | None:
        """The first row whose value depends on the mark."""
        point, comma = self.values["point"], self.values.get("comma", self.values["point"])
        differs = (
            (point != comma) & np.isfinite(point) & np.isfinite(comma) if point is not comma else np.zeros(1)
        )
        return int(differs.argmax()) if differs.any() else None


def read_numbers(text: pa.ChunkedArray) -> NumberReadings:
    try:
        pc.cast(text[:100], pa.float64())  # a cast is slow to fail on a long column
        values = pc.cast(text, pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return _read_decorated(text)
    finite = np.isfinite(values)
    values = values if finite.all() else np.where(finite, values, np.nan)
    # One 0.5 near the top settles the mark. Only a column of nothing but 1.234 needs the slow reading.
    if not pc.all(
        pc.match_substring_regex(text[:200], r"^[-+]?(\d*|[1-9]\d{0,2}\.\d{3})$"), min_count=0
    ).as_py():
        return NumberReadings({"point": values})
    if pc.any(pc.match_substring(text, ".")).as_py():
        return _read_decorated(text)
    return NumberReadings({"point": values, "comma": values})


def _read_decorated(text: pa.ChunkedArray) -> NumberReadings:
    distinct = pc.dictionary_encode(text, null_encoding="encode").combine_chunks()
    # A spreadsheet's accounting format writes $ (40) for ($40), and $ - for nothing.
    spelt = pc.replace_substring_regex(distinct.dictionary, rf"^({_CURRENCY}) *\(", r"(\1")
    spelt = pc.replace_substring_regex(spelt, rf"^({_CURRENCY}) *-$|^- +({_CURRENCY})$", r"0\1\2")
    parts = pc.extract_regex(spelt, _PARTS)

    def part(name: str) -> pa.Array:
        return pc.struct_field(parts, name)

    def has(name: str) -> NDArray[np.bool_]:
        return mask(pc.not_equal(part(name), ""))

    minus = mask(pc.match_substring_regex(part("sign"), "[-−–]"))
    signs = minus.astype(int) + has("inner_sign") + has("late_sign") + has("open")
    units = pc.utf8_trim_whitespace(pc.binary_join_element_wise(part("currency"), part("unit"), ""))
    unit = next((found for found in pc.unique(units).to_pylist() if found), None)
    # A second unit is not comparable with the first, and 5% beside a bare 0.05 is on another scale.
    spellings = [unit or "", "%" if unit == "%" else ""]
    if unit and (word := re.fullmatch(r"([a-z]{3,}?|lb|hr|yr)s?", unit)):  # 1 year, 2 years
        spellings += [word[1], plural := f"{word[1]}s"]
        unit = plural if pc.any(pc.equal(units, plural)).as_py() else unit
    same_unit = mask(pc.is_in(units, pa.array(spellings)))
    sound = same_unit & (signs <= 1) & (has("open") == has("close"))
    readings = NumberReadings({}, unit)
    for mark, (decimal, group) in _SYMBOLS.items():
        fits = sound & mask(pc.match_substring_regex(part("digits"), _grammar(mark)))
        digits = pc.replace_substring_regex(part("digits"), f"[{group}'{_SPACE}]", "")
        digits = pc.if_else(fits, pc.replace_substring(digits, decimal, "."), "nan")
        values = pc.cast(digits, pa.float64()).to_numpy(zero_copy_only=False) * np.where(signs, -1, 1)
        readings.values[mark] = np.where(np.isfinite(values), values, np.nan)[distinct.indices.to_numpy()]
    return readings
