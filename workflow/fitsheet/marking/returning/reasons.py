"""Tell a student why an answer has its mark."""

from collections.abc import Callable, Mapping

from fitsheet import formatting as fmt
from fitsheet.document.tree import Blank, Content, Strong, Text
from fitsheet.marking.results import Mark
from fitsheet.marking.returning.asked import Asked, as_printed, score_text

_WHY_NOT_CARRIED = ", because that value is impossible, far off, or makes this step trivial."


class Reasons:
    """The reasons for one student's marks. `shown` gives a short response as it can be printed."""

    def __init__(
        self, asked: Mapping[str, Asked], responses: Mapping[str, str], shown: Callable[[str], str]
    ) -> None:
        self._asked = asked
        self._responses = responses
        self._shown = shown

    def of(self, mark: Mark) -> Content:
        """Return the verdict and the points, and then sentences that explain them."""
        asked = self._asked[mark.item_id]
        if mark.points is None:
            return self._unmarked(mark, asked)
        verdict, explanation = self._explained(mark, asked)
        score = f"{score_text(mark.points, mark.out_of)}." if mark.out_of else "It carries no points."
        return [Strong([Text(f"{verdict}{':' if mark.out_of else '.'} {score}")]), *explanation]

    def _unmarked(self, mark: Mark, asked: Asked) -> Content:
        if not mark.out_of:
            return [Strong([Text("It carries no points.")]), *_answer(asked)]
        reason: Content = [Strong([Text(f"Not marked yet: worth {fmt.count(mark.out_of, 'point')}.")])]
        if mark.outcome == "unreadable":
            reason.append(Text(" It could not be marked automatically, so your instructor will mark it."))
        return [*reason, *_answer(asked)]

    def _explained(self, mark: Mark, asked: Asked) -> tuple[str, Content]:
        is_automatic = mark.points == (mark.out_of if mark.outcome in ("right", "carried") else 0)
        if mark.outcome in ("by_hand", "unreadable") or not is_automatic:
            return "Marked by your instructor", _answer(asked, with_accepted=mark.points != mark.out_of)
        if mark.outcome == "right":
            return "Right", []
        if mark.outcome == "blank":
            return "No answer", _answer(asked)
        if mark.outcome == "carried":
            return "Carried forward", [
                Text(" It follows correctly from your "),
                *self._earlier(mark.carried_from, asked),
                Text(", so you lose nothing here. Worked from the start, the answer is "),
                *asked.answer,
                Text("."),
            ]
        explanation: Content = []
        if mark.outcome == "mistake":
            explanation.append(Text(f" This is what comes of {mark.mistake}."))
        explanation += _answer(asked, with_accepted=True)
        if mark.not_carried_from:
            explanation += [
                Text(" Nothing could be carried forward from your "),
                *self._earlier(mark.not_carried_from, asked),
                Text(_WHY_NOT_CARRIED),
            ]
        return "Wrong", explanation

    def _earlier(self, item_ids: list[str], here: Asked) -> Content:
        """As in "answer for Slope (0.15, in question 1)"."""
        phrase: Content = [Text("answer for " if len(item_ids) == 1 else "answers for ")]
        for position, item_id in enumerate(item_ids):
            if position:
                phrase.append(Text(" and " if position == len(item_ids) - 1 else ", "))
            if item_id not in self._responses:
                phrase.append(Text("an item that no longer counts"))
                continue
            earlier = self._asked[item_id]
            details = [self._shown(self._responses[item_id])]
            if earlier.number and earlier.number != here.number:
                details.append(f"in question {as_printed(earlier.number)}")
            phrase += [Text("“"), *earlier.label, Text(f"” ({', '.join(details)})")]
        return phrase


def _answer(asked: Asked, with_accepted: bool = False) -> Content:
    if not asked.answer:
        return []
    ending = "."
    if with_accepted and asked.accepted:
        is_number = isinstance(asked.node, Blank) and asked.node.kind == "numeric"
        ending = (
            f", and anything from {asked.accepted} was accepted." if is_number else f", or {asked.accepted}."
        )
    return [Text(" The answer is "), *asked.answer, Text(ending)]
