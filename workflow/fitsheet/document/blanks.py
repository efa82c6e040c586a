"""Gaps for numbers and words, and what each accepts."""

import math
import re
from typing import Any

from markupsafe import Markup

from fitsheet import formatting as fmt
from fitsheet.document.questions import Questions
from fitsheet.document.text import reveal
from fitsheet.document.tree import AnswerLine, Blank, Content, Value, plain
from fitsheet.errors import InputError
from fitsheet.hand.marking import mark, to_four_figures, with_zero
from fitsheet.hand.quantity import Quantity

MISTAKES = {
    "z_for_t": "using z for t",
    "ci_for_pi": "using the CI formula",
    "pi_for_ci": "using the PI formula",
    "swapped": "swapping x and y",
    "no_back_transform": "not transforming back",
    "r_for_r_squared": "reporting r",
}
# Longer text than this cannot be expected word for word.
MOST_WORDS_TO_MATCH = 3
# A number, or a share of the answer such as "2%".
Tolerance = float | str | None


class Blanks:
    WORDS = ("blank", "numeric", "interval", "short_text")

    def __init__(self, questions: Questions, usual: str | None = None) -> None:
        """`usual` is the course's tolerance, if it has one."""
        self.questions, self.usual = questions, usual
        self.builder, self.is_key = questions.builder, questions.builder.is_key

    def blank(
        self, value: Any, decimals: int | None = None, tolerance: Tolerance = None, label: str = ""
    ) -> Markup:
        """A gap in a sentence or table."""
        if not isinstance(value, str):
            return self.builder.slot(self.numeric_blank(value, decimals, tolerance, label))
        if decimals is not None or tolerance is not None:
            raise InputError(
                "`decimals` and `tolerance` need a number, not text. Pass the value without a filter."
            )
        answer = self.builder.inline(value)
        is_short = 0 < len(plain(answer).split()) <= MOST_WORDS_TO_MATCH and "$" not in value
        return self.builder.slot(self.text_blank(answer, is_short, label))

    def numeric(
        self,
        label: str,
        value: Any,
        unit: str | None = "",
        decimals: int | None = None,
        tolerance: Tolerance = None,
    ) -> Markup:
        return self._line(label, unit, [self.numeric_blank(value, decimals, tolerance, label)])

    def interval(
        self,
        label: str,
        lower: Any,
        upper: Any,
        unit: str | None = "",
        decimals: int | None = None,
        tolerance: Tolerance = None,
    ) -> Markup:
        if self.is_key and decimals is None:
            decimals = min(fmt.decimals_for(_number(lower)), fmt.decimals_for(_number(upper)))
            decimals = max(decimals, fmt.decimals_for(upper - lower, 2))
            lower, upper = to_four_figures(lower), to_four_figures(upper)
        ends = {"lower": lower, "upper": upper}
        blanks = [
            self.numeric_blank(end, decimals, tolerance, f"{label}, {side} limit")
            for side, end in ends.items()
        ]
        return self._line(label, unit, blanks)

    def short_text(self, label: str, answer: Any, *others: Any) -> Markup:
        """Any of the answers is right, in any letter case."""
        given = [
            each
            for item in (answer, *others)
            for each in (item if isinstance(item, list | tuple) else [item])
        ]
        if not given or not all(isinstance(each, str) and each.strip() for each in given):
            raise InputError("short_text() takes a label and answers in quotes. For a number use numeric().")
        first, *rest = map(self.builder.markdown.literal, given)
        blank = self.text_blank(first, is_short=True, label=label)
        blank.synonyms = [plain(each) for each in rest if self.is_key]
        return self._line(label, "", [blank])

    def text_blank(self, answer: Content, is_short: bool, label: str = "") -> Blank:
        blank = self._new("text" if is_short else "written", label)
        blank.answer = answer if self.is_key else []
        return blank

    def numeric_blank(
        self, value: Any, decimals: int | None, tolerance: Tolerance = None, label: str = ""
    ) -> Blank:
        value, blank = _number(value), self._new("numeric", label)
        if not self.is_key:
            return blank
        if not math.isfinite(value) or not 0 <= (decimals or 0) <= 70:
            raise InputError("An answer must be finite, with no negative decimals.")
        if isinstance(value, int):
            decimals, tolerance = decimals or 0, tolerance or 0
        elif decimals is None:
            value = to_four_figures(value) if abs(value) > 1e-290 else 0.0
            decimals = fmt.decimals_for(value) if value else 4
        given = _absolute(self.usual if tolerance is None else tolerance, float(value), decimals)
        marking = with_zero(mark(value, decimals, given), value)
        blank.value, blank.decimals = fmt.rounded(value, decimals), decimals
        blank.tolerance, blank.also = marking.tolerance, [] if tolerance is not None else marking.also
        blank.mistakes = {MISTAKES[name]: wrong for name, wrong in marking.mistakes.items()}
        blank.answer = [Value.of(fmt.number(value, decimals))]
        return blank

    def _new(self, kind: Any, label: str) -> Blank:
        return Blank(
            kind, self.questions.next_index(), self.questions.number, plain(self.builder.inline(label))
        )

    def _line(self, label: str, unit: str | None, blanks: list[Blank]) -> Markup:
        for blank in blanks:
            blank.unit = reveal(unit or "")
        return self.builder.slot(AnswerLine(self.builder.inline(label), blanks))


def _absolute(tolerance: Tolerance, value: float, decimals: int) -> float | None:
    if tolerance is None or (isinstance(tolerance, int | float) and 0 <= tolerance < math.inf):
        return tolerance and float(tolerance)
    if not (share := re.fullmatch(r"(\d*\.?\d+) ?%", reveal(str(tolerance)))):
        raise InputError(f'A tolerance is a number from 0 up or a share such as "2%", not {tolerance!r}.')
    steps = math.ceil(float(share[1]) / 100 * abs(value) * 10**decimals - 1e-9)
    return float(max(1, steps) / 10**decimals)


def _number(value: Any) -> Any:
    """The value as a float, keeping a Quantity whole."""
    if value is None or isinstance(value, str):
        raise InputError(
            "This question needs a number as its answer, not "
            f"{'an undefined value' if value is None else 'text'}. Pass the value without a filter."
        )
    return value if isinstance(value, int | Quantity) else float(value)
