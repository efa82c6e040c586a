"""Give each blank and choice of a key its rule from `hand.acceptance`."""

from collections.abc import Iterable
from string import ascii_uppercase

from fitsheet.document.tree import Blank, Choice, plain
from fitsheet.hand.acceptance import ChoiceRule, NumberRule, Range, TextRule, as_decimal


def rule_for(item: Blank | Choice) -> NumberRule | TextRule | ChoiceRule:
    """Return the rule of any item that a machine can mark."""
    if isinstance(item, Choice):
        return choice_rule(item)
    return number_rule(item) if item.kind == "numeric" else text_rule(item)


def number_rule(blank: Blank) -> NumberRule:
    """Return the rule of a blank for a number."""
    return NumberRule(
        as_decimal(blank.value),
        Range(as_decimal(blank.low), as_decimal(blank.high)),
        mistakes={name: as_decimal(wrong) for name, wrong in blank.mistakes.items()},
        also=tuple(Range(as_decimal(low), as_decimal(high)) for low, high in blank.also),
    )


def text_rule(blank: Blank) -> TextRule:
    """Return the rule of a blank for words."""
    return TextRule((plain(blank.answer), *blank.synonyms))


def choice_rule(choice: Choice) -> ChoiceRule:
    """Return the rule of a choice."""
    return ChoiceRule(tuple(choice.correct))


def letters(indices: Iterable[int], separator: str = ", ") -> str:
    """Name some options, as in "A, C"."""
    return separator.join(ascii_uppercase[index] for index in indices)
