"""The two kinds of failure that fitsheet explains instead of showing a traceback."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class FitsheetError(Exception):
    """Something outside the user's input went wrong, such as a full disk."""

    exit_status = 1


class InputError(FitsheetError):
    """The user's input is at fault. The message says what is wrong and how to fix it."""

    exit_status = 2

    def __init__(self, message: str, place: str | None = None, setting: str | None = None) -> None:
        """`setting` is the key of the config that is to blame, for code that knows no places."""
        super().__init__(message, place, setting)
        self.message, self.place, self.setting = message, place, setting

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message

    def at(self, place: str | None) -> "InputError":
        """This error with a place, unless it already names a more exact one."""
        return InputError(self.message, self.place or place, self.setting)


@contextmanager
def blaming(setting: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(error.message, error.place, error.setting or setting) from None


def without_answers(error: FitsheetError) -> str:
    """The message with its numbers and quotations hidden, apart from places and plain names."""
    telling = r"“[^”]*”|(?<!\w)'(?![A-Za-z_][\w./-]*')[^']*'|(?<![\w.])(?<!line )(?<!Question )\d[\d.,]*"
    return re.sub(telling, "…", str(error))


def listing(items: Iterable[object], most: int = 12) -> str:
    texts = [str(item) for item in items]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers a known name like this one, or nothing."""
    by_folded = {option.casefold(): option for option in known}
    close = get_close_matches(name.casefold(), by_folded, n=1)
    return f"Did you mean '{by_folded[close[0]]}'?" if close else ""


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    options = list(dict.fromkeys(known))
    if not options:
        return "None is defined."
    return nearest(name, options) or f"Choose from: {listing(options, 30)}."
