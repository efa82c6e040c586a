"""The type of Canvas question that each blank or choice becomes, and the answers that it accepts."""

from decimal import Decimal
from typing import NamedTuple
from xml.etree.ElementTree import Element

from fitsheet.document.tree import Blank, Choice
from fitsheet.hand.acceptance import ONLY_ZERO
from fitsheet.writers.bank import spellings
from fitsheet.writers.bank_choices import entries, is_typed, typed_letters
from fitsheet.writers.rules import number_rule
from fitsheet.writers.xml_tools import element

# Canvas rounds the number that a student enters to four decimals.
DECIMALS = 4
# A larger multiplier is written as a power.
MAX_ZEROS = 9
RESPONSE_ID = "response1"
# Shows which blank an item asks for.
THIS_GAP = "<strong>[?]</strong>"


class Answer(NamedTuple):
    """How an item is answered in Canvas."""

    question_type: str
    # A sentence of HTML that tells students what to enter, if they need one.
    request: str
    # For each right answer, the QTI conditions that describe it.
    accepted: list[list[Element]]


def option_id(index: int) -> str:
    """Return the identifier of a choice's option."""
    return f"c{index}"


def answer_to(item: Blank | Choice) -> Answer:
    """Return how one of a key's blanks or choices is asked and marked."""
    if isinstance(item, Choice):
        return _choice_answer(item)
    if item.kind == "text":
        return _text_answer(spellings(item), f"Enter what belongs at {THIS_GAP}.")
    if number_rule(item).ranges == [ONLY_ZERO]:
        return _zero_answer(item)
    return _numeric_answer(item)


def _choice_answer(choice: Choice) -> Answer:
    if is_typed(choice):
        return _text_answer(typed_letters(choice), "")
    right = [
        [_condition("varequal", option_id(index))]
        for index, entry in enumerate(entries(choice))
        if entry.is_right
    ]
    return Answer("true_false" if choice.kind == "true_false" else "multiple_choice", "", right)


def _text_answer(texts: list[str], request: str) -> Answer:
    return Answer("short_answer", request, [[_condition("varequal", text) for text in texts]])


def _zero_answer(blank: Blank) -> Answer:
    """Canvas's grader reads anything that is not a number as 0, so exactly 0 is matched as text."""
    zeros = [f"{0:.{places}f}" for places in range(max(blank.decimals, DECIMALS) + 1)]
    negative_zeros = [f"-{zero}" for zero in zeros]
    return _text_answer(zeros + negative_zeros, _number_request(blank.rounding))


def _numeric_answer(blank: Blank) -> Answer:
    """An answer with more decimals than Canvas keeps is asked for multiplied by a power of ten.

    Common mistakes are not exported: Canvas gives full marks for every value that it is told about.
    """
    power = max(0, blank.decimals - DECIMALS)
    rule = number_rule(blank)
    accepted = [_range(low.scaleb(power), high.scaleb(power)) for low, high in rule.ranges]
    if rule.is_symmetric:
        # Canvas shows this form as a value with a margin, which it takes from one end.
        exact = _condition("varequal", rule.value.scaleb(power))
        accepted[0] = [element("or", exact, element("and", *accepted[0]))]

    steps = [blank.rounding, _multiplying_advice(power)]
    return Answer("numerical", _number_request(" and then ".join(filter(None, steps))), accepted)


def _multiplying_advice(power: int) -> str:
    if not power:
        return ""
    if power > MAX_ZEROS:
        return f"multiplied by 10<sup>{power}</sup>"
    return f"multiplied by {10**power:,}"


def _number_request(advice: str) -> str:
    request = f"Enter the number that belongs at {THIS_GAP}"
    return f"{request}, {advice}." if advice else f"{request}."


def _range(low: Decimal, high: Decimal) -> list[Element]:
    return [_condition("vargte", low), _condition("varlte", high)]


def _condition(tag: str, value: str | Decimal) -> Element:
    text = value if isinstance(value, str) else format(value.normalize(), "f")
    return element(tag, text, respident=RESPONSE_ID)
