"""How a class did on one item: its success rate, its commonest mistake, and whether to doubt its key."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from fitsheet import formatting as fmt
from fitsheet.document.tree import Choice, Content, Text, plain
from fitsheet.marking.judging.numbers import Unreadable, read_number
from fitsheet.marking.judging.options import comparable, read_options
from fitsheet.marking.returning.tallies import Entry
from fitsheet.marking.returning.typed import shortened, visible

# A key is in doubt if fewer than this share agree with it, among at least this many students.
LEAST_AGREEMENT = 1 / 3
FEWEST_ATTEMPTS = 5
# Wrong numbers that agree to this many figures are the same mistake.
_FIGURES = 3
_MOST_CHARACTERS = 60


class CommonMistake(NamedTuple):
    """What students did, such as "using z for t", and how many did."""

    wording: Content
    n_students: int


class Doubt(NamedTuple):
    """So few students agree with a key that it may be wrong."""

    # Of those who attempted the item, on every paper or else on one version.
    entries: list[Entry]
    n_right: int
    version: str = ""


def success_rate(entries: Sequence[Entry]) -> float | None:
    """Return the mean share of an item's points that was earned, or None if that cannot be told yet."""
    # Empty writing is marked at once, and so would stand for the class.
    if entries[0].asked.is_written and any(
        entry.mark.points is None or not entry.mark.out_of for entry in entries
    ):
        return None
    shares = [_share(entry) for entry in entries if entry.mark.points is not None]
    return sum(shares) / len(shares) if shares else None


def commonest_mistake(entries: Sequence[Entry]) -> CommonMistake | None:
    """Return the named mistake or wrong answer that was made most. A wrong answer must be made twice."""
    counts: Counter[str] = Counter()
    wordings = {}
    named = set()
    for entry in entries:
        wording = _mistake(entry) if _share(entry) < 1 else []
        if wording:
            text = plain(wording)
            counts[text] += 1
            wordings[text] = wording
            if entry.mark.mistake:
                named.add(text)
    for text, count in counts.most_common():
        if count > 1 or text in named:
            return CommonMistake(wordings[text], count)
    return None


def doubts(entries: Sequence[Entry]) -> list[Doubt]:
    """Return a doubt about an item's key as a whole, or else one for each version whose own is in doubt.

    An answer that was carried forward or left empty says nothing of the key.
    """
    attempts = [
        entry
        for entry in entries
        if entry.mark.outcome not in ("blank", "carried")
        and entry.mark.points is not None
        and not entry.asked.is_written
    ]
    versions = sorted({entry.script.version for entry in attempts} - {""})
    found = []
    for version in ("", *versions):
        among = [entry for entry in attempts if version in ("", entry.script.version)]
        n_right = sum(_share(entry) >= 1 for entry in among)
        if len(among) >= FEWEST_ATTEMPTS and n_right < LEAST_AGREEMENT * len(among):
            found.append(Doubt(among, n_right, version))
    # A version whose students agree with their key is not at fault for the others.
    by_version = [doubt for doubt in found if doubt.version]
    if by_version and len(by_version) < len(versions):
        rest = [
            entry for entry in attempts if all(entry.script.version != doubt.version for doubt in by_version)
        ]
        if sum(_share(entry) >= 1 for entry in rest) >= LEAST_AGREEMENT * len(rest):
            return by_version
    return found[:1]


def _share(entry: Entry) -> float:
    mark = entry.mark
    if not mark.out_of:
        return float(mark.outcome in ("right", "carried"))
    return min((mark.points or 0) / mark.out_of, 1)


def _mistake(entry: Entry) -> Content:
    """What a student did wrong, in words that are the same for anyone who did the same."""
    mark = entry.mark
    node = entry.asked.node
    if mark.mistake:
        return [Text(mark.mistake)]
    if mark.outcome != "wrong" or node is None:
        return []
    try:
        if isinstance(node, Choice):
            return _picked(mark.response, node)
        if node.kind != "numeric":
            return [Text(f"answering “{shortened(visible(comparable(mark.response)), _MOST_CHARACTERS)}”")]
        # One number on personal sheets is no one mistake.
        if entry.script.paper.startswith("student"):
            return []
        number = read_number(mark.response, node.unit, node.value)
    except Unreadable:
        return []
    value = fmt.exact(float(f"{number.readings[0]:.{_FIGURES}g}"))
    version = f" on version {entry.script.version}" if entry.script.version else ""
    return [Text(f"answering {number.bound or 'about'} {value}{version}")]


def _picked(response: str, choice: Choice) -> Content:
    """Options go by their words, since their letters may differ by paper."""
    indices = read_options(response, [plain(option) for option in choice.options], choice.kind)
    wording: Content = [Text("picking “")]
    for position, option in enumerate(sorted((choice.options[index] for index in indices), key=plain)):
        wording += [Text("” and “" if position else ""), *option]
    return [*wording, Text("”")]
