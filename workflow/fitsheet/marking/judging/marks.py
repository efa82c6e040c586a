"""Mark one student's responses: against their key, and then against it worked from their own answers."""

import math
from collections.abc import Collection
from decimal import Decimal
from difflib import SequenceMatcher
from typing import Any

from fitsheet import formatting as fmt
from fitsheet.hand.acceptance import NumberRule, Range, TextRule, as_decimal
from fitsheet.marking.judging.carrying import Given, OwnWorking
from fitsheet.marking.judging.numbers import Number, Unreadable, read_number
from fitsheet.marking.judging.options import comparable, read_options
from fitsheet.marking.results import Mark, Outcome, Submission
from fitsheet.record.papers import WRITTEN, Item, Paper

# Papers report a p-value below this as a bound, so such a bound is a full answer.
LARGEST_BOUND = Decimal("0.001")
# Words this much like the answer may be a misspelling of it.
NEARLY_THE_SAME = 0.8
MAX_WORDS_LENGTH = 200
_NO_ANSWER = ("", "-", "–", "—")


def mark_paper(paper: Paper, submission: Submission | None, dropped: Collection[str] = ()) -> list[Mark]:
    """Return a mark for each item of a paper but the `dropped` ones, which are given by id.

    With no submission every item is blank, and has no points yet. If the paper states no points, each item
    is worth one.
    """
    has_points = any(item.points for item in paper.items)
    own = OwnWorking(paper)
    marks = []
    for item in paper.items:
        mark = Mark(
            item_id=item.item_id,
            question=item.question,
            label=item.label,
            response="",
            outcome="blank",
            points=None,
            out_of=item.points if has_points else 1,
        )
        if submission:
            _judge(mark, item, submission, own)
        marks.append(mark)
    return [mark for mark in marks if mark.item_id not in dropped]


def number_rule(item: Item) -> NumberRule:
    """Return the rule of a recorded item that asks for a number."""
    accepted, *also = (Range(as_decimal(low), as_decimal(high)) for low, high in item.ranges)
    mistakes = {name: as_decimal(wrong) for name, wrong in item.mistakes.items()}
    return NumberRule(as_decimal(item.value or 0), accepted, mistakes, tuple(also))


def _judge(mark: Mark, item: Item, submission: Submission, own: OwnWorking) -> None:
    """Fill in a mark's response, its outcome and its points."""
    conflicting = submission.conflicts.get(item.item_id)
    response = "\n".join(conflicting) if conflicting else submission.responses.get(item.item_id)
    mark.response = response or ""
    try:
        if response is not None and response.strip() in _NO_ANSWER:
            mark.outcome = "blank"
        elif item.kind == WRITTEN:
            # One that was not collected may be on paper.
            mark.outcome = "by_hand"
        elif response is None:
            raise Unreadable("No response to this item was collected.")
        elif conflicting:
            raise Unreadable("The student's submissions give different answers.")
        elif item.item_id in submission.doubts:
            raise Unreadable(submission.doubts[item.item_id])
        elif item.kind == "numeric":
            mark.outcome = _judge_number(mark, item, own)
        else:
            mark.outcome = _judge_choice_or_words(mark, item, own)
    except Unreadable as problem:
        mark.outcome = "unreadable"
        mark.problem = str(problem)

    if mark.outcome in ("right", "carried"):
        mark.points = mark.out_of
    elif mark.outcome not in ("unreadable", "by_hand"):
        mark.points = 0
    if mark.outcome == "wrong":
        mark.not_carried_from = [item_id for item_id in own.obstacles(item) if item_id != item.item_id]


def _judge_number(mark: Mark, item: Item, own: OwnWorking) -> Outcome:
    number = read_number(mark.response, item.unit, item.value or 0)
    if number.bound:
        return _judge_bound(mark, item, number, own)
    rule = number_rule(item)
    outcome, value = _outcome_of_readings(mark, item, rule, number.readings, own)
    if outcome == "wrong":
        for doubtful in number.doubtful:
            if rule.credit(doubtful):
                raise Unreadable(f"It is right only if it means {fmt.plain(float(doubtful))}.")
    figures = len(value.as_tuple().digits)
    own.learn(item, float(value), figures, is_right=outcome == "right", is_explained=outcome != "wrong")
    return outcome


def _outcome_of_readings(
    mark: Mark, item: Item, rule: NumberRule, readings: list[Decimal], own: OwnWorking
) -> tuple[Outcome, Decimal]:
    """The best outcome that any reading of a response has, and that reading."""
    if not all(math.isfinite(float(value)) for value in readings):
        raise Unreadable("It is too large a number.")
    for value in readings:
        if rule.credit(value):
            return "right", value
    for value in readings:
        sources = own.sources_of_number(item, float(value), float(value))
        # The rounding of right answers does not excuse a known mistake.
        if sources and not (rule.mistake(value) and all(source.is_right for source in sources)):
            return _carried(mark, sources), value
    for value in readings:
        mistake = rule.mistake(value)
        if mistake:
            mark.mistake = mistake
            return "mistake", value
    return "wrong", min(readings, key=lambda value: abs(value.adjusted() - rule.value.adjusted()))


def _judge_bound(mark: Mark, item: Item, number: Number, own: OwnWorking) -> Outcome:
    """Only a small p-value may be given as a bound."""
    if item.step is None or not own.working.is_probability(item.step):
        raise Unreadable("It is a bound, and not a number.")
    bound = min(number.readings)
    p = own.working.steps[item.step].value
    is_true = p < bound if number.bound == "<" else p > bound
    if number.bound == ">" or bound > LARGEST_BOUND:
        if is_true:
            raise Unreadable("The bound is true, but does not give the p-value.")
        return "wrong"
    if is_true:
        return "right"
    sources = own.sources_of_number(item, 0, float(bound))
    own.learn(item, float(bound) / 2, figures=1, is_right=False, is_explained=bool(sources))
    return _carried(mark, sources) if sources else "wrong"


def _judge_choice_or_words(mark: Mark, item: Item, own: OwnWorking) -> Outcome:
    is_words = item.kind == "text"
    picked = None if is_words else read_options(mark.response, item.options, item.kind)

    def is_response(answer: Any) -> bool:
        return _is_among(mark.response, answer) if is_words else picked == sorted(answer)

    if is_response(item.wordings if is_words else item.correct):
        return "right"
    for answer, sources in own.sources_of_decision(item):
        if is_response(answer):
            return _carried(mark, sources)
    if is_words and any(_is_near(mark.response, wording) for wording in item.wordings):
        raise Unreadable("It is close to the answer, but not the same.")
    return "wrong"


def _is_among(response: str, wordings: list[str]) -> bool:
    is_exact = TextRule(tuple(wordings)).credit(response)
    return bool(is_exact) or comparable(response) in map(comparable, wordings)


def _is_near(response: str, wording: str) -> bool:
    """Whether a response has the wording among other words, or misspells it."""
    written = comparable(response[:MAX_WORDS_LENGTH])
    wanted = comparable(wording)
    return (
        f" {wanted} " in f" {written} " or SequenceMatcher(None, written, wanted).ratio() >= NEARLY_THE_SAME
    )


def _carried(mark: Mark, sources: list[Given]) -> Outcome:
    mark.carried_from = [source.item_id for source in sources]
    return "carried"
