"""Blanks for numbers and words, and the answers that each accepts."""

import math
import re
from typing import Any

from markupsafe import Markup

from fitsheet import formatting as fmt
from fitsheet.config.schema import Work
from fitsheet.document.answers import Answers
from fitsheet.document.decisions import Case, answer_and_cases
from fitsheet.document.item_ids import checked_id
from fitsheet.document.questions import Questions
from fitsheet.document.text import reveal
from fitsheet.document.tracing import source_of
from fitsheet.document.tree import AnswerLine, Blank, BlankKind, Content, Value, plain
from fitsheet.document.values import as_list, flatten
from fitsheet.errors import InputError
from fitsheet.hand.acceptance import rounding_advice
from fitsheet.hand.quantity import Count, Quantity, as_quantity
from fitsheet.hand.tolerances import Precision

# Longer text than this cannot be expected word for word.
MAX_WORDS_TO_MATCH = 3
MAX_DECIMALS = 70
# An answer this near the limit of floating point counts as 0.
NEGLIGIBLE = 1e-290
DECIMALS_OF_ZERO = 4
# A number, or a share of the answer such as "2%".
Tolerance = float | str | None


class Blanks:
    """Makes the blanks of one document. Only those of a key are given their answers."""

    WORDS = ("blank", "numeric", "interval", "short_text")

    def __init__(
        self, questions: Questions, course_tolerance: str | None = None, work: Work | None = None
    ) -> None:
        self.questions = questions
        self.course_tolerance = course_tolerance
        self.answers = Answers(work)
        self.builder = questions.builder
        self.is_key = questions.builder.is_key

    def blank(
        self,
        value: Any,
        decimals: int | None = None,
        tolerance: Tolerance = None,
        label: str = "",
        id: Any = None,
    ) -> Markup:
        """Add a blank for a number or for text, within a sentence or a table."""
        value, cases = answer_and_cases(value)
        if not isinstance(value, str):
            return self._in_sentence(self.numeric_blank(value, decimals, tolerance, label), id)
        if decimals is not None or tolerance is not None:
            raise InputError(
                "`decimals` and `tolerance` need a number, not text. Pass the value without a filter."
            )
        answer = self.builder.inline(value)
        has_formula = "$" in value
        is_short = 0 < len(plain(answer).split()) <= MAX_WORDS_TO_MATCH and not has_formula
        blank = self.text_blank(answer, is_short, label)
        self._note_decision(blank, cases)
        return self._in_sentence(blank, id)

    def numeric(
        self,
        label: str,
        value: Any,
        unit: str | None = "",
        decimals: int | None = None,
        tolerance: Tolerance = None,
        id: Any = None,
    ) -> Markup:
        """Add a labelled line with a blank for a number."""
        return self._answer_line(label, unit, [self.numeric_blank(value, decimals, tolerance, label)], id)

    def interval(
        self,
        label: str,
        lower: Any,
        upper: Any,
        unit: str | None = "",
        decimals: int | None = None,
        tolerance: Tolerance = None,
        id: Any = None,
    ) -> Markup:
        """Add a labelled line with a blank for each end of an interval."""
        # Both ends get the same decimals, and enough to show two figures of the width.
        for_ends = min(fmt.decimals_for(_number(lower)), fmt.decimals_for(_number(upper)))
        usual = max(for_ends, fmt.decimals_for(upper - lower, 2))
        blanks = [
            self.numeric_blank(lower, decimals, tolerance, f"{label}, lower limit", usual),
            self.numeric_blank(upper, decimals, tolerance, f"{label}, upper limit", usual),
        ]
        return self._answer_line(label, unit, blanks, id)

    def short_text(self, label: str, answer: Any, *others: Any, id: Any = None) -> Markup:
        """Add a labelled line with a blank for a few words. Any of the answers is right, in any case."""
        answer, cases = answer_and_cases(answer)
        answers = flatten([answer, *others])
        if not answers or not all(isinstance(text, str) and text.strip() for text in answers):
            raise InputError("short_text() takes a label and answers in quotes. For a number use numeric().")
        first, *synonyms = map(self.builder.markdown.literal, answers)
        blank = self.text_blank(first, is_short=True, label=label)
        if self.is_key:
            blank.synonyms = [plain(synonym) for synonym in synonyms]
        self._note_decision(blank, cases)
        return self._answer_line(label, "", [blank], id)

    def text_blank(self, answer: Content, is_short: bool, label: str = "") -> Blank:
        """Make the node of a blank for words. A machine can mark it if the answer `is_short`."""
        blank = self._new_blank("text" if is_short else "written", label)
        if self.is_key:
            blank.answer = answer
        return blank

    def numeric_blank(
        self,
        value: Any,
        decimals: int | None,
        tolerance: Tolerance = None,
        label: str = "",
        usual_decimals: int | None = None,
        is_rounded: bool = False,
    ) -> Blank:
        """Make the node of a blank for a number.

        By default a whole number must be exact. Any other is given to four figures, with the course's
        tolerance, or else with one that `Answers` finds from its working. Students are asked for any
        `decimals`, whereas `usual_decimals` only say how the key prints the answer. A value that
        `is_rounded` to those already stands for any that rounds to it.
        """
        source = source_of(value)
        value = _number(value)
        blank = self._new_blank("numeric", label)
        if not math.isfinite(value) or not 0 <= (decimals or 0) <= MAX_DECIMALS:
            if self.is_key:
                raise InputError("An answer must be finite, with no negative decimals.")
            return blank
        needs_decimals = decimals is not None
        decimals = decimals if needs_decimals else usual_decimals
        stated = self.course_tolerance if tolerance is None else tolerance
        if isinstance(value, int):
            decimals = decimals or 0
            stated = tolerance or 0
        elif decimals is None:
            value = 0.0 if 0 < abs(value) <= NEGLIGIBLE else value
            decimals = fmt.decimals_for(value) if value else DECIMALS_OF_ZERO

        margin = _absolute_tolerance(stated, float(value), decimals)
        quantity = as_quantity(value) if isinstance(value, Quantity | Count) else Quantity(value)
        self.answers.ask_number(blank, quantity, Precision(decimals, margin, needs_decimals, is_rounded))
        if needs_decimals or margin is not None:
            least_margin = 10.0**-decimals if margin is None else margin
            blank.rounding = rounding_advice(fmt.rounded(value, decimals), decimals, least_margin)
        if self.is_key:
            blank.value = fmt.rounded(value, decimals)
            blank.decimals = decimals
            blank.stated_tolerance = "" if stated is None else reveal(str(stated))
            blank.answer = [Value.of_number(fmt.number(value, decimals), source)]
        return blank

    def _new_blank(self, kind: BlankKind, label: str) -> Blank:
        index = self.questions.next_index()
        return Blank(kind, index, self.questions.number, plain(self.builder.inline(label)))

    def _note_decision(self, blank: Blank, cases: list[Case]) -> None:
        if self.is_key and blank.kind == "text":
            worded = [
                Case(case.outcomes, [reveal(str(text)) for text in as_list(case.answer)]) for case in cases
            ]
            self.answers.ask_decision(blank, worded)

    def _in_sentence(self, blank: Blank, id: Any) -> Markup:
        if id is not None and blank.kind == "written":
            raise InputError(
                "A blank of more than three words, or with a formula, belongs to its question's written "
                "answer, and so has no id of its own. Remove `id`."
            )
        blank.item_id = checked_id(id)
        return self.builder.slot(blank)

    def _answer_line(self, label: str, unit: str | None, blanks: list[Blank], id: Any) -> Markup:
        for blank in blanks:
            blank.item_id = checked_id(id)
            blank.unit = reveal(unit or "")
        return self.builder.slot(AnswerLine(self.builder.inline(label), blanks))


def _absolute_tolerance(tolerance: Tolerance, value: float, decimals: int) -> float | None:
    """A share of the value is rounded up to a whole number of units in the last decimal place."""
    if tolerance is None:
        return None
    if isinstance(tolerance, int | float) and 0 <= tolerance < math.inf:
        return float(tolerance)
    percentage = re.fullmatch(r"(\d*\.?\d+) ?%", reveal(str(tolerance)))
    if not percentage:
        raise InputError(f'A tolerance is a number from 0 up or a share such as "2%", not {tolerance!r}.')
    units = float(percentage[1]) / 100 * abs(value) * 10**decimals
    # The allowance keeps an error of floating point from adding a unit.
    whole_units = max(1, math.ceil(units - 1e-9))
    return float(whole_units / 10**decimals)


def _number(value: Any) -> Any:
    """Return the value as a float, unless it is an int or a Quantity, which are marked differently."""
    if value is None or isinstance(value, str):
        given = "an undefined value" if value is None else "text"
        raise InputError(
            f"This question needs a number as its answer, not {given}. Pass the value without a filter."
        )
    return value if isinstance(value, int | Quantity) else float(value)
