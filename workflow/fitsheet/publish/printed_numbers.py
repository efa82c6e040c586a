"""Find the numbers in part of a document, and judge whether one of them is a given answer.

The tree knows the unrounded value behind each computed number, so one that only looks like an answer is let
through, and one that was made from an answer is known at any precision. Typed text has no such value, and is
matched by its digits.
"""

import math
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, product

from fitsheet import formatting as fmt
from fitsheet.document import tree
from fitsheet.document.sources import is_in_project
from fitsheet.document.values import looks_like_year
from fitsheet.publish.exposure import words_in_image

# A number with fewer significant figures turns up too often by chance to be called a leak.
MIN_FIGURES = 3
# A whole number with fewer may count anything, so it must be offered as an answer.
MIN_FIGURES_OF_A_COUNT = 4
# How much of the text around a number is kept.
_CHARACTERS_BEFORE = 60
_CHARACTERS_AFTER = 30
# Half a unit, with room for the errors of floating point.
_HALF_A_UNIT = 0.5000001
_NEW_LINE = tree.Text("\n")
# A unit may follow a decimal directly, but digits among letters are a name or an id.
_NUMBER = re.compile(
    r"(?<![\w.])(?=\.?\d)(?P<whole>\d{1,3}(?:,\d{3})+(?!\d)|\d*+)"
    r"(?:(?P<fraction>\.\d+)|(?!\w))(?P<percent> ?%)?"
)
_PERCENT = re.compile(r"\s*(\\?%|per ?cent)")
# These two match the text before a number.
_NAMES_A_PLACE = re.compile(
    r"(?i)(\b(pages?|pp?|chapters?|sections?|questions?|exercises?|problems?|examples?|figures?|tables?|slides?"
    r"|lines?|rooms?|weeks?|lectures?)\.?|§)\s*([\d.]+\s*(to|of|and|[-–,])\s*)*$"
)
_STATES_A_VALUE = re.compile(
    r"(?i)(\b(is|are|was|be|about|roughly|approximately|gives?|get|answer|equals?)\W*|[=≈])\s*$"
)


@dataclass(frozen=True, eq=False)
class Number:
    """A number as it stands in a document."""

    # Its digits and point, with no sign or separators.
    text: str
    is_percent: bool
    # The unrounded values that print this way, if they are known.
    exact: tuple[float, ...]
    is_typed: bool
    # Whether it certainly came from the `exact` values, and was not merely matched with them by its digits.
    is_computed: bool
    has_separators: bool
    # The text on each side of it, within its line.
    before: str
    after: str
    # The author's line that printed it, if that is known.
    place: str

    def __eq__(self, other: object) -> bool:
        """The same digits of the same values, whose last bits may depend on the order of the rows."""
        if not isinstance(other, Number):
            return NotImplemented
        looks_alike = (self.text, self.is_percent) == (other.text, other.is_percent)
        has_as_many_values = len(self.exact) == len(other.exact)
        return looks_alike and has_as_many_values and all(map(math.isclose, self.exact, other.exact))

    def __hash__(self) -> int:
        return hash(self.text)

    @property
    def decimals(self) -> int:
        """How many decimal places it shows."""
        return len(self.text.partition(".")[2])

    @property
    def figures(self) -> int:
        """How many significant figures it has. Zeros that pad a whole or a round number do not count."""
        digits = self.text.replace(".", "").lstrip("0")
        is_padded = not self.decimals or (self.exact and not self.is_estimate)
        return len(digits.rstrip("0") if is_padded else digits)

    @property
    def is_estimate(self) -> bool:
        """Whether it was rounded from a value that could hardly turn up by chance."""
        return not all(map(fmt.is_round, self.exact))

    @property
    def is_traced(self) -> bool:
        """Whether it was computed from an estimate, and so counts however few figures it shows."""
        return self.is_computed and self.is_estimate

    @property
    def is_a_label(self) -> bool:
        """Whether it is a year, or the number of a page, a chapter or the like."""
        if self.is_estimate:
            return False
        is_year = not self.decimals and not self.has_separators and looks_like_year(float(self.text))
        return is_year or bool(_NAMES_A_PLACE.search(self.before))

    def is_among(self, others: Iterable["Number"]) -> bool:
        """Whether any of these numbers shows this one."""
        return any(other.gives_away(self, MIN_FIGURES, trusts_digits=True) for other in others)

    def gives_away(self, answer: "Number", min_figures: int, trusts_digits: bool) -> bool:
        """Whether this shows the answer, with enough figures or from a source that rules out chance."""
        if self.is_traced and answer.is_estimate and self.has_value_of(answer):
            return True
        return self.figures >= min_figures and self.shows(answer, trusts_digits)

    def has_value_of(self, answer: "Number") -> bool:
        """Whether the same unrounded value is behind both, as a proportion or as a percentage."""
        scales = [1, 100, 0.01] if self.is_percent or answer.is_percent else [1]
        values = product(self.exact, answer.exact, scales)
        return any(math.isclose(ours, scale * theirs, rel_tol=1e-9) for ours, theirs, scale in values)

    def shows(self, answer: "Number", trusts_digits: bool) -> bool:
        """Whether this is the answer, rounded more or less than the key rounds it.

        A round value may have been typed into the template, and so counts by its digits if they are trusted.
        """
        # A proportion and its percentage give each other away.
        scales = [1.0]
        if answer.is_percent:
            scales.append(0.01)
        elif self.is_percent:
            scales.append(100)

        if self.exact and answer.exact and (not trusts_digits or (self.is_estimate and answer.is_estimate)):
            return self.has_value_of(answer)
        if self.text == answer.text:
            return True
        # A bound, as in "p < 0.0001", is not a rounded value.
        if answer.before.rstrip().endswith(("<", ">")):
            return False
        may_be_a_count = not self.decimals and self.figures < MIN_FIGURES_OF_A_COUNT
        if may_be_a_count and not _STATES_A_VALUE.search(self.before):
            return False
        # The two agree if they differ by no more than the rounding of the coarser.
        our_unit = 10.0**-self.decimals
        their_unit = 0 if answer.exact else 10.0**-answer.decimals
        return any(
            abs(float(self.text) - scale * value) <= _HALF_A_UNIT * max(our_unit, scale * their_unit)
            for value, scale in product(answer.exact or [float(answer.text)], scales)
        )


def readable_pieces(
    nodes: Iterable[tree.Node], document: tree.Document, without: tuple[type, ...] = (), place: str = ""
) -> Iterator[tree.Text | tree.Value]:
    """Yield all that can be read in some nodes, each value with the author's line that printed it.

    The children of the kinds in `without` are left out. `place` is that of the node around these.
    """
    for node in nodes:
        node_place = node.place if is_in_project(node.place) else place
        if isinstance(node, tree.Text | tree.Value):
            text = node.text.replace("{,}", ",")
            yield replace(node, text=text, place=node_place if isinstance(node, tree.Value) else "")
            continue
        # What is left out must not join the text on either side of it.
        if not node.is_inline or isinstance(node, (tree.LineBreak, *without)):
            yield _NEW_LINE
        sources = node.sources if isinstance(node, tree.Image | tree.Link) else {}
        for text in _text_in_fields(node):
            yield tree.Value(f"\n{text}\n", document.printed | sources, sources, place=node_place)
        if not isinstance(node, without):
            for child in node.children:
                yield from readable_pieces([child], document, without, node_place)
                if isinstance(node, tree.Table | tree.Choice):
                    yield _NEW_LINE
        if not node.is_inline:
            yield _NEW_LINE


def _text_in_fields(node: tree.Node) -> list[str]:
    """What a reader can get from a node apart from its children."""
    if isinstance(node, tree.Image):
        return words_in_image(node)
    if isinstance(node, tree.Link):
        return [node.address, node.title] if node.title else [node.address]
    if isinstance(node, tree.NumberedList) and node.start != 1:
        return [str(node.start)]
    return []


def numbers_in(
    nodes: Iterable[tree.Node], document: tree.Document, without: tuple[type, ...] = ()
) -> list[Number]:
    """Return the numbers in some nodes of a document, in reading order."""
    pieces = list(readable_pieces(nodes, document, without))
    text = "".join(piece.text for piece in pieces)
    piece_ends = list(accumulate(len(piece.text) for piece in pieces))

    def number_at(start: int, end: int, digits: str, piece: tree.Text | tree.Value) -> Number:
        return Number(
            digits,
            is_percent=text.endswith("%", start, end) or bool(_PERCENT.match(text, end)),
            exact=tuple(piece.exact.get(digits, ())) if isinstance(piece, tree.Value) else (),
            is_typed=isinstance(piece, tree.Text),
            is_computed=isinstance(piece, tree.Value) and digits in piece.sources,
            has_separators="," in text[start:end],
            before=text[max(0, start - _CHARACTERS_BEFORE) : start].rpartition("\n")[2],
            after=text[end : end + _CHARACTERS_AFTER].partition("\n")[0],
            place=piece.place,
        )

    numbers = []
    seen = set()
    for match in _NUMBER.finditer(text):
        index = bisect_right(piece_ends, match.start())
        digits = match["whole"].replace(",", "") + (match["fraction"] or "")
        numbers.append((match.start(), number_at(*match.span(), digits, pieces[index])))
        seen.add((index, digits))
    # A computed value counts even where it has run into the letters or digits beside it.
    for index, piece in enumerate(pieces):
        for digits in piece.sources if isinstance(piece, tree.Value) else ():
            if (index, digits) not in seen and digits and digits in piece.text:
                start = piece_ends[index] - len(piece.text) + piece.text.index(digits)
                numbers.append((start, number_at(start, start + len(digits), digits, piece)))
    return [number for _, number in sorted(numbers, key=lambda placed: placed[0])]
