"""Read which options of a choice a student picked: by letter in any case, or by their words."""

import re
import unicodedata
from collections.abc import Sequence
from string import ascii_lowercase

from fitsheet.marking.judging.numbers import Unreadable

_TRUE_OR_FALSE = {"t": 0, "yes": 0, "y": 0, "f": 1, "no": 1, "n": 1}
# As in "b", "(b)", "b." or "b) The spread grows".
_LETTERED = re.compile(r"(?:option )?\(?(?P<letter>[a-z])(?:[.):]\s*(?P<words>.*))?")
_BETWEEN_LETTERS = re.compile(r"\band\b|[\s,;&+/().]")
_AS_TYPED = str.maketrans("−–‘’“”", "--''\"\"")


def read_options(text: str, options: Sequence[str], kind: str) -> list[int]:
    """Return the indices of the options that a response picks, or raise Unreadable."""
    response = comparable(text)
    wordings = [comparable(option) for option in options]
    if kind == "true_false" and response in _TRUE_OR_FALSE:
        return [_TRUE_OR_FALSE[response]]
    one = _one_option(response, wordings)
    if one is not None:
        return [one]
    several = _several_by_words(response, wordings) or _several_by_letters(response, len(options))
    if not several:
        raise Unreadable("It names none of the options.")
    if kind != "all" and len(several) > 1:
        raise Unreadable("It names more than one option.")
    return several


def comparable(text: str) -> str:
    """Return text without the differences that a keyboard makes: case, spacing, dashes and a full stop."""
    words = unicodedata.normalize("NFKC", text).translate(_AS_TYPED).casefold().split()
    return " ".join(words).removesuffix(".")


def _one_option(response: str, wordings: list[str]) -> int | None:
    meanings = {index for index, wording in enumerate(wordings) if wording == response}
    lettered = _LETTERED.fullmatch(response)
    if lettered:
        index = ascii_lowercase.index(lettered["letter"])
        if index < len(wordings) and lettered["words"] in (None, "", wordings[index]):
            meanings.add(index)
    if len(meanings) > 1:
        raise Unreadable("It fits two options, by their letters or their words.")
    return meanings.pop() if meanings else None


def _several_by_words(response: str, wordings: list[str]) -> list[int]:
    """Web forms join the ticked options with commas or semicolons, which an option may also hold."""
    longest_first = sorted(range(len(wordings)), key=lambda index: -len(wordings[index]))
    picked = set()
    rest = response
    while rest:
        for index in longest_first:
            start = re.match(
                rf"(?:\(?{ascii_lowercase[index]}[.)] )?{re.escape(wordings[index])}\.?(?: ?[,;] ?|$)", rest
            )
            if start and start[0]:
                picked.add(index)
                rest = rest[start.end() :]
                break
        else:
            return []
    return sorted(picked)


def _several_by_letters(response: str, count: int) -> list[int]:
    letters = _BETWEEN_LETTERS.sub("", response)
    known = ascii_lowercase[:count]
    if len(set(letters)) < len(letters) or not set(letters) <= set(known):
        return []
    return sorted(map(known.index, letters))
