"""What a practice page needs in order to judge a response as marking does, ready for JSON.

All that does not depend on the response is worked out here. templates/practice-marking.js does the rest.
"""

from typing import Any

from fitsheet import formatting as fmt
from fitsheet.hand.acceptance import Range, around
from fitsheet.hand.working import Working
from fitsheet.marking.judging import marks, numbers
from fitsheet.marking.judging.options import comparable
from fitsheet.record.papers import WRITTEN, Item, Paper

CONSTANTS = {
    "currencies": fmt.CURRENCIES,
    "largestBound": float(marks.LARGEST_BOUND),
    "maxLength": numbers.MAX_LENGTH,
    "maxWordsLength": marks.MAX_WORDS_LENGTH,
    "nearlyTheSame": marks.NEARLY_THE_SAME,
}


def rules(paper: Paper) -> dict[str, dict[str, Any]]:
    """Return the rule of each item that a machine can mark, by its id."""
    working = Working.load(paper.working)
    return {item.item_id: _rule(item, working) for item in paper.items if item.kind != WRITTEN}


def _rule(item: Item, working: Working) -> dict[str, Any]:
    if item.kind == "text":
        return {"wordings": [comparable(wording) for wording in item.wordings]}
    if item.kind != "numeric":
        return {"correct": sorted(item.correct)}
    rule = marks.number_rule(item)
    mistakes = [
        [name, _ends(around(wrong, rule.margin_of_mistake(wrong)))] for name, wrong in rule.mistakes.items()
    ]
    fields = {
        "value": item.value,
        "unit": item.unit,
        "ranges": [_ends(accepted) for accepted in rule.ranges],
        "mistakes": mistakes,
    }
    if item.step is not None and working.is_probability(item.step):
        # Its last bits vary by processor, and the page must not.
        fields["probability"] = float(f"{working.steps[item.step].value:.9g}")
    return fields


def _ends(numbers: Range) -> list[float]:
    return [float(numbers.low), float(numbers.high)]
