"""A record of the full value behind each rounded number, kept while a template runs.

The check for leaks compares full values, and tolerances allow for a value as it was printed.
"""

import re
from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

MINUS = "−"
_UNSIGNED_NUMBER = re.compile(r"\d+(?:\.\d+)?")

# Absolute values, by the digits that they were rounded to.
Printed = dict[str, list[float]]


@dataclass
class _Record:
    # The values printed before the last call of `settle`, and those printed since.
    settled: Printed = field(default_factory=dict)
    recent: Printed = field(default_factory=dict)


_record: ContextVar[_Record | None] = ContextVar("record", default=None)


@contextmanager
def recording() -> Iterator[Printed]:
    """Remember the full value behind each number that is rounded in the block.

    The mapping that it gives is filled by `settle`.
    """
    record = _Record()
    token = _record.set(record)
    try:
        yield record.settled
    finally:
        _record.reset(token)


def noted(text: str, value: float) -> str:
    """Record that a value was printed as `text`, but for a power of ten. Return it with a true minus."""
    record = _record.get()
    if record is not None:
        digits = text.lstrip(f"-{MINUS}").replace(",", "")
        record.recent.setdefault(digits, []).append(abs(float(value)))
    return text.replace("-", MINUS)


def settle() -> None:
    """Close the values recorded so far: a later one that rounds alike replaces them, and does not join."""
    record = _record.get()
    if record is not None:
        record.settled.update(record.recent)
        record.recent.clear()


def is_round(value: float) -> bool:
    """Whether a value has so few figures that it may have been typed, or may turn up twice by chance."""
    return float(f"{value:.9g}") == value


def just_rounded(printed: Printed) -> Printed:
    """Keep those of some recorded values that are certain to be the ones behind their digits.

    These are the estimates that were rounded since the last call of `settle`, if nothing else rounded alike.
    """
    record = _record.get()
    if record is None:
        return {}
    return {
        digits: values
        for digits, values in printed.items()
        if digits in record.recent and len(values) == 1 and not is_round(values[0])
    }


@contextmanager
def apart() -> Iterator[Printed]:
    """Give the values that are rounded in the block, and keep them from being found behind other text."""
    record = _Record()
    token = _record.set(record)
    try:
        yield record.recent
    finally:
        _record.reset(token)


def first_digits(text: str) -> str:
    """Return the digits of the first number in some text, as a record spells them."""
    number = _UNSIGNED_NUMBER.search(text.replace(",", ""))
    return number[0] if number else ""


def behind(text: str) -> Printed:
    """Return the full values of the numbers in some text that has just been written."""
    record = _record.get()
    if record is None:
        return {}
    printed = ChainMap(record.recent, record.settled)
    numbers = _UNSIGNED_NUMBER.findall(text.replace(",", ""))
    return {digits: sorted(set(printed[digits])) for digits in numbers if digits in printed}
