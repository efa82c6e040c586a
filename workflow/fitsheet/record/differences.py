"""Compare a paper that has just been composed with the one that was issued, and word what differs."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from fitsheet import formatting as fmt
from fitsheet.document.layout import in_order, question_of
from fitsheet.errors import listing
from fitsheet.record.holder import Holder
from fitsheet.record.papers import WRITTEN, Item, Paper, Question

MOST_LINES = 6
_MOST_QUOTED = 4
# answers.csv rounds points to four decimals, each by the total so far.
_POINTS_ROUNDING = 2e-4
# Release 0.2.0 took a percentage of the rounded answer, which can move a range by one last place.
_LAST_PLACES_OF_SLACK = 1.5


@dataclass(frozen=True)
class Difference:
    """One way in which a paper is not as it was issued."""

    # What differs, in words that are the same for every paper of a class.
    subject: str
    # How it differs for this paper. Whatever could give an answer away is a number or in quotation marks.
    detail: str
    # Whether a question is gone that was known only by its place.
    is_removal: bool = False
    # Whether a question now stands in the place of another.
    is_move: bool = False


def differences(issued: Paper, now: Paper) -> list[Difference]:
    """Return all that differs between two papers, apart from prose and questions that have been struck."""
    if issued.is_partial:
        return list(_in_listed_answers(issued, now)) or list(_in_listed_points(issued, now))
    struck = struck_numbers(issued, now)
    found = [*_in_places(issued, now, struck), *_in_pools(issued, now)]
    is_numeric = any(item.kind == "numeric" for item in issued.items)
    if is_numeric and issued.work != now.work:
        found.append(Difference("`work`", f"was {issued.work or 'unset'}, and is now {now.work or 'unset'}"))
    found += _in_items(issued, now, struck)
    found += _in_printed_numbers(issued, now)
    found += _in_images(issued, now)
    if is_replaced(issued.fits, now.fits):
        found.append(
            Difference("a model", "has other estimates, since its data or its settings have changed")
        )
    return found


def struck_numbers(issued: Paper, now: Paper) -> set[str]:
    """Return the issued questions and parts that are dropped, or whose ids have left the template."""
    present = {question.number for question in now.questions}
    struck = set(now.layout.dropped)
    for question in issued.questions:
        is_deleted = question.id and question.id not in now.layout.ids and question.number not in present
        if is_deleted or question_of(question.number) in struck:
            struck.add(question.number)
    return struck


def paired_by_answer(listed: Sequence[Item], items: Sequence[Item]) -> Iterator[tuple[Item, Item | None]]:
    """Pair each answer that an earlier release's key listed, in order, with the item that has it now.

    Those keys have no item ids, and leave out some blanks that are marked now. A bank's name no questions.
    """
    start = 0
    for old in listed:
        if old.kind == WRITTEN:
            continue
        matches = (index for index in range(start, len(items)) if _has_answer(items[index], old))
        index = next(matches, None)
        if index is None:
            yield old, None
        else:
            start = index + 1
            yield old, items[index]


def has_other_tolerance(listed: Item, item: Item) -> bool:
    """Say whether the author states a tolerance for an item that an earlier release's key did not have."""
    if not (item.stated_tolerance and item.ranges and listed.ranges):
        return False
    (_, high), (_, listed_high) = item.ranges[0], listed.ranges[0]
    return abs(high - listed_high) > _LAST_PLACES_OF_SLACK * 10.0**-item.decimals


def would_renumber(by_paper: Sequence[Sequence[Difference]]) -> bool:
    """Say whether keys with these differences could number their questions otherwise than the papers do.

    The last question goes missing whichever one was deleted, so a removal is safe only if it is alone.
    """
    for found in by_paper:
        removals = [difference for difference in found if difference.is_removal]
        if any(difference.is_move for difference in found) or 0 < len(removals) < len(found):
            return True
    return False


def summary(by_holder: Mapping[Holder, Sequence[Difference]]) -> list[str]:
    """Return a line for each thing that differs, with one paper as its example and a count of the others."""
    cases: dict[str, dict[Holder, Difference]] = {}
    for holder, found in by_holder.items():
        # Whatever else differs after a move only follows from it.
        moves = [difference for difference in found if difference.is_move]
        for difference in moves or found:
            cases.setdefault(difference.subject, {}).setdefault(holder, difference)
    lines = []
    for subject, papers in list(cases.items())[:MOST_LINES]:
        (holder, difference), *others = papers.items()
        whose = f"For {holder}, " if holder.id else ""
        sentence = f"{whose}{subject} {difference.detail}."
        more = f" It differs in {fmt.count(len(others), 'other paper')} too." if others else ""
        lines.append(f"  {sentence[0].upper()}{sentence[1:]}{more}")
    if len(cases) > MOST_LINES:
        lines.append(f"  And {len(cases) - MOST_LINES:,} more.")
    return lines


def ways_on(name: str, by_paper: Sequence[Sequence[Difference]] = ()) -> list[str]:
    """Return the lines that tell an author what to do about a stopped build."""
    lines = []
    if any(difference.is_removal or difference.is_move for found in by_paper for difference in found):
        lines.append(
            "A question without an `id=` is known by its place, so add a new one last. To strike one, leave "
            f"it in the template and list its number under documents.{name} in the config, as in `drop: [2]`."
        )
    lines.append("Undo the edit, or else do one of these:")
    if would_renumber(by_paper):
        lines.append(f"  fitsheet issue {name} --correct  once the questions are back in their places")
    else:
        lines.append(f"  fitsheet issue {name} --correct  records the change, and students keep their data")
    lines.append(f"  fitsheet issue {name} --retire   archives the record, so that the config decides again")
    return lines


def _in_listed_answers(issued: Paper, now: Paper) -> Iterator[Difference]:
    """The answers in an earlier release's key that are gone, or have been given another tolerance."""
    for old, new in paired_by_answer(issued.items, (now.whole or now).items):
        if not new and not _is_dropped(old.question, now):
            yield _lost_answer(old, now)
        elif new and has_other_tolerance(old, new):
            yield Difference(_listed_name(old), f"had another tolerance, and now has {_tolerance(new)}")


def _in_listed_points(issued: Paper, now: Paper) -> Iterator[Difference]:
    """Such a key left out some blanks, so only the points of a whole question can be compared."""
    before = _points_by_question(issued)
    if not any(before.values()):
        return
    after = _points_by_question(now.whole or now)
    for number in sorted(before.keys() | after.keys(), key=in_order):
        was = before.get(number, 0)
        points = after.get(number, 0)
        if _is_dropped(number, now) or math.isclose(was, points, abs_tol=2 * _POINTS_ROUNDING):
            continue
        subject = f"Question {number}"
        if number not in _by_number(now):
            yield Difference(subject, "is no longer on the paper", is_removal=True)
        elif number not in before:
            yield Difference(subject, "had no points in the key")
        else:
            yield Difference(subject, _other_points(round(was, 3), round(points, 3)))


def _points_by_question(paper: Paper) -> dict[str, float]:
    points: dict[str, float] = defaultdict(float)
    for item in paper.items:
        points[item.question] += item.points
    return points


def _is_dropped(number: str, paper: Paper) -> bool:
    return number in paper.layout.dropped or question_of(number) in paper.layout.dropped


def _in_places(issued: Paper, now: Paper, struck: set[str]) -> Iterator[Difference]:
    """The questions that are gone, are new, or stand where another stood."""
    before = _by_number(issued)
    after = _by_number(now)
    places = {question.wording: question.number for question in issued.questions if question.wording}
    for number, question in after.items():
        old = before.get(number)
        is_reworded = not old or old.wording != question.wording
        came_from = places.get(question.wording)
        if is_reworded and came_from and not (old and old.id and old.id == question.id):
            is_copy = came_from in after and after[came_from].wording == question.wording
            if not is_copy:
                yield Difference(f"Question {came_from}", f"has become Question {number}", is_move=True)
                continue
        if not old:
            yield Difference(f"Question {number}", "was not on the paper")
    for number in before:
        is_part_of_lost = question_of(number) and question_of(number) not in after
        if number not in after and number not in struck and not is_part_of_lost:
            # If the dropped question was deleted too, this one has moved up into its place.
            may_have_moved = any(_is_earlier_sibling(other, number) for other in now.layout.dropped)
            yield Difference(
                f"Question {number}", "is no longer on the paper", is_removal=True, is_move=may_have_moved
            )


def _is_earlier_sibling(other: str, number: str) -> bool:
    return question_of(other) == question_of(number) and in_order(other) < in_order(number)


def _in_pools(issued: Paper, now: Paper) -> Iterator[Difference]:
    """A member without an id is known by its place, so one that is added or removed above it displaces it."""
    for place, old in issued.layout.pools.items():
        members = now.layout.pools[place].members if place in now.layout.pools else {}
        for name in old.picks:
            wording = old.members.get(name)
            if members.get(name) == wording or (name in members and not name.startswith("#")):
                continue
            others = [other for other in members if members[other] != old.members.get(other)]
            if any(members[other] == wording for other in others):
                yield Difference("a pool's pick", "has another place or id in the pool", is_move=True)
            elif name in members and len(members) != len(old.members):
                yield Difference("a pool's pick", "has other words, in a pool of another size")


def _in_items(issued: Paper, now: Paper, struck: set[str]) -> Iterator[Difference]:
    before = {item.item_id: item for item in issued.items}
    after = {item.item_id: item for item in now.items}
    # A question that has come or gone is mentioned once, and not for each of its items.
    common = _by_number(issued).keys() & _by_number(now).keys()
    for item_id, old in before.items():
        if item_id in after:
            change = _change(old, after[item_id])
            if change:
                yield Difference(f"item {item_id}", f"({old.label}) {change}")
        elif item_id in now.layout.dropped_items:
            continue
        elif old.question in common and old.question not in struck and _counts(old):
            yield Difference(f"item {item_id}", f"({old.label}) is no longer on the paper")
    for item_id, new in after.items():
        if item_id not in before and new.question in common and _counts(new):
            yield Difference(f"item {item_id}", f"({new.label}) was not on the paper")


def _counts(item: Item) -> bool:
    """A model answer that carries no points is prose."""
    return item.kind != WRITTEN or bool(item.points)


def _change(old: Item, new: Item) -> str:
    """The first way in which an item is not what it was, or "" if it is the same."""
    if old.question != new.question:
        return f"was in Question {old.question}, and is now in Question {new.question}"
    if old.kind != new.kind:
        return "is another kind of question"
    if old.options != new.options:
        was = [option for option in old.options if option not in new.options]
        added = [option for option in new.options if option not in old.options]
        if not (was or added):
            return "has its options in another order"
        return f"offered {_quoted(was)} where it now offers {_quoted(added)}"
    if old.kind != WRITTEN and old.answer != new.answer:
        return f"had the answer “{old.answer}”, and now has “{new.answer}”"
    if old.decimals != new.decimals:
        return f"was given to {fmt.count(old.decimals, 'decimal')}, and is now given to {new.decimals}"
    if set(old.wordings) != set(new.wordings):
        return f"accepted {_quoted(old.wordings)}, and now accepts {_quoted(new.wordings)}"
    if old.stated_tolerance != new.stated_tolerance:
        return f"had the tolerance {_tolerance(old)}, and now has {_tolerance(new)}"
    if old.unit != new.unit:
        return f"had the unit “{old.unit}”, and now has “{new.unit}”"
    if not math.isclose(old.points, new.points, abs_tol=_POINTS_ROUNDING):
        return _other_points(old.points, new.points)
    return ""


def _other_points(old: float, new: float) -> str:
    return f"was worth {fmt.count(old, 'point')}, and is now worth {fmt.plain(new)}"


def _in_printed_numbers(issued: Paper, now: Paper) -> Iterator[Difference]:
    """A question's own numbers are fixed. Elsewhere prose may add or lose some, but may replace none."""
    after = _by_number(now)
    for old in issued.questions:
        new = after.get(old.number)
        if not new:
            continue
        if old.number and old.given != new.given:
            yield Difference(f"Question {old.number}", _exchange(old.given, new.given))
        elif is_replaced(old.given, new.given):
            yield Difference("the text outside the questions", _exchange(old.given, new.given))
        if is_replaced(old.worked, new.worked):
            subject = f"the worked answer to Question {old.number}" if old.number else "a worked answer"
            yield Difference(subject, _exchange(old.worked, new.worked))


def _in_images(issued: Paper, now: Paper) -> Iterator[Difference]:
    """As with numbers, a question's own are fixed, and the text outside may gain or lose one."""
    after = _by_number(now)
    for old in issued.questions:
        new = after.get(old.number, old)
        subject = f"Question {old.number}" if old.number else "the text outside the questions"
        if is_replaced(old.figures, new.figures) or (old.number and old.figures != new.figures):
            shown = f"had the figures {_quoted(old.figures)}" if old.figures else "had no figure"
            yield Difference(subject, f"{shown}, and now has {_quoted(new.figures)}")
        elif old.pictures != new.pictures:
            yield Difference(subject, "does not have the pictures that it had")


def is_replaced(old: Sequence[str], new: Sequence[str]) -> bool:
    """Say whether something has gone and something else has come. Either alone may be a matter of prose."""
    return bool(set(old) - set(new)) and bool(set(new) - set(old))


def _exchange(old: Sequence[str], new: Sequence[str]) -> str:
    lost = listing((number for number in old if number not in new), _MOST_QUOTED)
    gained = listing((number for number in new if number not in old), _MOST_QUOTED)
    if lost and gained:
        return f"printed {lost}, and now prints {gained}"
    return f"no longer prints {lost}" if lost else f"now also prints {gained}"


def _has_answer(item: Item, listed: Item) -> bool:
    if item.kind == WRITTEN or (listed.question and listed.question != item.question):
        return False
    if listed.value is not None:
        return listed.value == item.value
    return listed.answer == item.answer


def _lost_answer(old: Item, now: Paper) -> Difference:
    namesakes = (item for item in now.items if (item.question, item.label) == (old.question, old.label))
    new = next(namesakes, None)
    instead = f"and now has “{new.answer}”" if new else "which no item has there now"
    is_gone = old.question not in _by_number(now)
    return Difference(_listed_name(old), f"had the answer “{old.answer}”, {instead}", is_removal=is_gone)


def _listed_name(item: Item) -> str:
    return f"Question {item.question} ({item.label})" if item.question else item.label


def _by_number(paper: Paper) -> dict[str, Question]:
    return {question.number: question for question in paper.questions}


def _quoted(texts: Sequence[str]) -> str:
    return listing((f"“{text}”" for text in texts), _MOST_QUOTED) or "nothing"


def _tolerance(item: Item) -> str:
    return item.stated_tolerance or "unstated"
