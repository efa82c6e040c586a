"""The two kinds of failure that fitsheet explains instead of showing a traceback."""

import errno
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

# The parts of a message that could give away an answer.
_MAY_BE_AN_ANSWER = re.compile(
    r"""
      “[^”]*”                                           # a quotation
    | (?<!\w) ' (?![A-Za-z_][\w./-]*') [^']* '          # quoted text that is no plain name or path
    | (?<![\w.]) (?<!line[ ]) (?<!Question[ ]) \d[\d.,]*  # a number that is no place
    """,
    re.VERBOSE,
)
_MOST_OPTIONS_LISTED = 30
# What to do about a failure of the file system, by its errno. First those that are not the user's fault.
_FIXES_FOR_SPACE = {
    errno.ENOSPC: "The disk is full. Free some space on it",
    errno.EDQUOT: "Your quota on this disk is used up. Free some space on it",
    errno.EFBIG: "The file is larger than the system allows. Free some space, or raise the limit (ulimit -f)",
}
_CHANGE_PERMISSIONS = "Change the permissions of the file or its folder, or use another folder"
_FIXES_FOR_PATHS = {
    errno.EACCES: _CHANGE_PERMISSIONS,
    errno.EPERM: _CHANGE_PERMISSIONS,
    errno.EROFS: "Use a folder on a disk that can be written to",
    errno.EEXIST: "Move it out of the way",
    errno.EISDIR: "Move that folder out of the way",
    errno.ENOTDIR: "Move the file that stands where one of these folders should be",
    errno.ENAMETOOLONG: "Choose a shorter name",
    errno.ELOOP: "Remove the link that leads back to itself",
}
_USUAL_FIX = "Check that the folder exists and can be written to. Free some space if its disk is full"
CANNOT_WRITE = {*_FIXES_FOR_SPACE, *_FIXES_FOR_PATHS}


class FitsheetError(Exception):
    """Something outside the user's input went wrong, such as a full disk."""

    exit_status = 1


class InputError(FitsheetError):
    """The user's input is at fault. The message says what is wrong and how to fix it."""

    exit_status = 2

    def __init__(self, message: str, place: str | None = None, setting: str | None = None) -> None:
        """`place` is where the fault lies, such as a file and line.

        Code that knows no places can give `setting`, the key of the config that is to blame.
        """
        super().__init__(message, place, setting)
        self.message = message
        self.place = place
        self.setting = setting

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message

    def at(self, place: str | None) -> "InputError":
        """Return this error with a place, unless it already names a more exact one."""
        return InputError(self.message, self.place or place, self.setting)


@contextmanager
def blaming(setting: str) -> Iterator[None]:
    """Attribute any InputError in the block to this key of the config, unless it blames another."""
    try:
        yield
    except InputError as error:
        raise InputError(error.message, error.place, error.setting or setting) from None


def explained(error: OSError, place: str | None = None) -> FitsheetError:
    """Return a failure of the file system as an error that names the path and the fix.

    `place` stands in if the failure names no path, as one in the middle of writing does not.
    """
    path = error.filename2 or error.filename or place
    number = error.errno or 0
    problem = error.strerror or str(error).rstrip(".")
    if number in _FIXES_FOR_PATHS:
        message = f"{problem}. {_FIXES_FOR_PATHS[number]}, and try again."
        return InputError(message, str(path) if path else None)
    fix = _FIXES_FOR_SPACE.get(number, _USUAL_FIX)
    message = f"{problem}. {fix}, and try again."
    return FitsheetError(f"{path}: {message}" if path else message)


def without_answers(error: FitsheetError) -> str:
    """Return the error's message with its numbers and quotations hidden, apart from places and names."""
    return _MAY_BE_AN_ANSWER.sub("…", str(error))


def listing(items: Iterable[object], most: int = 12) -> str:
    """Join items with commas for a message. Those after the first `most` are only counted."""
    texts = [str(item) for item in items]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def printable(text: str, most: int) -> str:
    """Return the start of untrusted text for a message, with nothing in it that a terminal would act on."""
    shown = "".join(letter if letter.isprintable() else "?" for letter in text[:most])
    return f"{shown}…" if len(text) > most else shown


def nearest(name: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the known name most like this one, or "" if none is close."""
    spellings = {option.casefold(): option for option in known}
    matches = get_close_matches(name.casefold(), spellings, n=1)
    return f"Did you mean '{spellings[matches[0]]}'?" if matches else ""


def suggestion(name: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the nearest known name, or else lists the known names."""
    options = list(dict.fromkeys(known))
    if not options:
        return "None is defined."
    return nearest(name, options) or f"Choose from: {listing(options, _MOST_OPTIONS_LISTED)}."
