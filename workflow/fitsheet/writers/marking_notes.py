"""What a key tells its marker about points and accepted answers, as plain text that any writer can use."""

from collections.abc import Sequence
from decimal import Decimal

from fitsheet import formatting as fmt
from fitsheet.document.item_ids import ENDS_OF_AN_INTERVAL
from fitsheet.document.tree import Blank, plain
from fitsheet.hand.acceptance import Range
from fitsheet.writers.rules import number_rule, text_rule

SELECT_ALL_NOTE = "All or nothing: each of these must be ticked, and no other."
# Between these sizes a number is written out, however many decimals it has.
_SMALLEST_IN_FULL = Decimal("0.0001")
_LARGEST_IN_FULL = Decimal("1e13")
# As an answer is printed with a power of ten, and as many as a float holds.
_FEWEST_FIGURES = 4
_MOST_FIGURES = 15
# The ends of a range take the decimals of their answer, unless that has a power of ten for its many zeros.
_MOST_PADDED_DECIMALS = 8


def points_text(points: float) -> str:
    """Return "3 points" or the like, and nothing for no points."""
    return fmt.count(points, "point") if points else ""


def margin_text(blank: Blank, with_other_ranges: bool = True) -> str:
    """Say what follows "accept" beside a blank in a sentence, table or formula, such as "±0.002".

    It is empty for a student's copy, and if nothing is right but the answer as it is printed.
    """
    if blank.kind != "numeric" or not blank.answer:
        return ""
    margin = _margin(blank)
    others = _other_ranges(blank) if with_other_ranges else ""
    if margin and others:
        return f"{margin}. Also accept {others}."
    return margin or others


def accepted_text(blank: Blank) -> str:
    """Return the ranges that a number accepts, such as "0.12 to 0.14", or nothing if only one value is."""
    rule = number_rule(blank)
    if rule.accepted.low == rule.accepted.high and not rule.also:
        return ""
    return fmt.series((_range(accepted, blank.decimals) for accepted in (rule.accepted, *rule.also)), "or")


def notes_below_table(blanks: Sequence[Blank]) -> list[str]:
    """List the further ranges of a table's blanks, for which its cells have no room."""
    notes = []
    for blank in blanks:
        others = _other_ranges(blank)
        if others:
            name = f"{plain(blank.answer)} ({blank.label})" if blank.label else plain(blank.answer)
            notes.append(f"For {name}: Also accept {others}.")
    return notes


def marking_note(blanks: Sequence[Blank]) -> str:
    """Say what to accept for the blanks of one line, and what the common mistakes give."""
    if not blanks[0].answer:
        # A student's copy has none.
        return ""
    if blanks[0].kind != "numeric":
        synonyms = text_rule(blanks[0]).wordings[1:]
        return f"Also accept {fmt.series(synonyms, 'or')}." if synonyms else ""

    sentences = []
    as_ranges = not all(number_rule(blank).is_symmetric for blank in blanks)
    margins = [_margin(blank, as_ranges) for blank in blanks]
    if any(margins):
        distinct = dict.fromkeys(margin or "±0" for margin in margins)
        sentences.append(f"Accept {fmt.series(distinct)}.")
    for blank, end in zip(blanks, ENDS_OF_AN_INTERVAL, strict=False):
        others = _other_ranges(blank)
        if others:
            which = f" for the {end} limit" if len(blanks) > 1 else ""
            sentences.append(f"Also accept {others}{which}.")

    mistakes = [number_rule(blank).mistakes for blank in blanks]
    results = [
        f"{name} gives {_wrong_answer([of_blank[name] for of_blank in mistakes])}"
        for name in mistakes[0]
        if all(name in of_blank for of_blank in mistakes)
    ]
    if results:
        sentences.append(f"Common mistakes: {'; '.join(results)}.")
    return " ".join(sentences)


def _margin(blank: Blank, as_range: bool = False) -> str:
    """The margin about the printed answer, or else the range itself."""
    rule = number_rule(blank)
    is_printed_in_full = _number(rule.value, blank.decimals).split() == plain(blank.answer).split()
    if as_range or not (is_printed_in_full and rule.is_symmetric):
        return _range(rule.accepted, blank.decimals)
    return f"±{_number(rule.margin)}" if rule.margin else ""


def _other_ranges(blank: Blank) -> str:
    ranges = [_range(accepted, blank.decimals) for accepted in number_rule(blank).also]
    return fmt.series(ranges, "or") if ranges else ""


def _range(accepted: Range, decimals: int) -> str:
    if decimals > _MOST_PADDED_DECIMALS:
        decimals = 0
    return " to ".join(dict.fromkeys(_number(end, decimals) if end else "0" for end in accepted))


def _wrong_answer(values: Sequence[Decimal]) -> str:
    texts = [fmt.exact(float(value)) for value in values]
    return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"


def _number(value: Decimal, decimals: int = 0) -> str:
    """Write every digit of a number, to at least these decimals."""
    shortest = value.normalize()
    places = max(decimals, len(f"{shortest:f}".partition(".")[2]))
    if _SMALLEST_IN_FULL <= abs(value) < _LARGEST_IN_FULL:
        return f"{value:,.{places}f}".replace("-", "−")
    figures = len(shortest.as_tuple().digits)
    return fmt.number(float(value), places, digits=min(max(figures, _FEWEST_FIGURES), _MOST_FIGURES))
