"""Questions, parts, answers and blanks."""

import math
import string
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from fitsheet import formatting as fmt
from fitsheet.document.builder import MOST_LINES, Builder
from fitsheet.document.text import reveal
from fitsheet.document.tree import (
    AnswerLine,
    Blank,
    Choice,
    Content,
    Part,
    Question,
    Solution,
    Space,
    Value,
    plain,
)
from fitsheet.document.values import Quantity
from fitsheet.errors import InputError

MISTAKES = {
    "z_for_t": "using z for t",
    "ci_for_pi": "using the CI formula",
    "pi_for_ci": "using the PI formula",
    "swapped": "swapping x and y",
    "no_back_transform": "not transforming back",
    "r_for_r_squared": "reporting r",
}
VOCABULARY = ("question_block", "part_block", "answer_block", "blank", "numeric", "interval", "choice")
# Longer text than this cannot be expected word for word.
MOST_WORDS_TO_MATCH = 3


@dataclass
class _Open:
    number: str
    part_points: list[float] = field(default_factory=list)


class Questions:
    def __init__(self, builder: Builder) -> None:
        self.builder, self.is_key = builder, builder.is_key
        self.open: list[_Open] = []
        self.points = 0.0

    def vocabulary(self) -> dict[str, Callable[..., Markup]]:
        return {word: getattr(self, word) for word in VOCABULARY}

    def question_block(
        self, title: str = "", points: float = 0, id: str | None = None, *, caller: Callable[[], str]
    ) -> Markup:
        if self.open or self.builder.in_answer:
            raise InputError(
                "A question cannot stand inside a question or an answer. Close that first, or use a part."
            )
        current = _Open(self.builder.number("Question", id).split()[1])
        body, of_parts = self._within(current, caller), round(sum(current.part_points), 9)
        if _points(points) and of_parts and not math.isclose(points, of_parts):
            raise InputError(
                f"The parts add up to {of_parts:g} points, not {points:g}. Remove one or the other."
            )
        self.points += of_parts or points
        return self.builder.slot(
            Question(current.number, self.builder.inline(title), of_parts or points, body)
        )

    def part_block(
        self, title: str = "", points: float = 0, id: str | None = None, *, caller: Callable[[], str]
    ) -> Markup:
        """On its own a part is a whole question, so a ready-made one can be used either way."""
        if not self.open:
            return self.question_block(title, points, id, caller=caller)
        question = self.open[0]
        if len(self.open) > 1 or self.builder.in_answer or len(question.part_points) == 26:
            raise InputError(
                "A part cannot stand inside a part or an answer, and a question has at most 26. "
                "Close that first."
            )
        number = question.number + string.ascii_lowercase[len(question.part_points)]
        question.part_points.append(_points(points))
        self.builder.name(id, f"Question {number}")
        body = self._within(_Open(number), caller)
        return self.builder.slot(Part(number, self.builder.inline(title), points, body))

    def answer_block(self, lines: int = 3, *, caller: Callable[[], str]) -> Markup:
        if not self.is_key:
            return self.builder.slot(Space(min(int(lines), MOST_LINES)))
        with self.builder.answering():
            return self.builder.slot(Solution(self._number, self.builder.markdown.block(caller())))

    def blank(
        self, value: Any, decimals: int | None = None, tolerance: float | None = None, label: str = ""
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
        tolerance: float | None = None,
    ) -> Markup:
        return self._line(label, unit, [self.numeric_blank(value, decimals, tolerance, label)])

    def interval(
        self,
        label: str,
        lower: Any,
        upper: Any,
        unit: str | None = "",
        decimals: int | None = None,
        tolerance: float | None = None,
    ) -> Markup:
        if self.is_key and decimals is None:
            decimals = min(fmt.decimals_for(_number(lower)), fmt.decimals_for(_number(upper)))
            decimals = max(decimals, fmt.decimals_for(upper - lower, 2))
        ends = {"lower": lower, "upper": upper}
        blanks = [
            self.numeric_blank(end, decimals, tolerance, f"{label}, {side} limit")
            for side, end in ends.items()
        ]
        return self._line(label, unit, blanks)

    def choice(self, *options: Any, correct: Any) -> Markup:
        """`correct` is the letter or the text of the right option."""
        letters = list(string.ascii_uppercase[: len(options)])
        texts, right = [reveal(str(option)) for option in options], reveal(str(correct))
        if not 2 <= len(options) <= 26 or (right not in texts and right.upper() not in letters):
            raise InputError(
                "A choice needs 2 to 26 options, and `correct` must be the text or the letter of one of them."
            )
        position = texts.index(right) if right in texts else letters.index(right.upper())
        shown = [self.builder.inline(option) for option in options]
        return self.builder.slot(Choice(self._next(), self._number, shown, position if self.is_key else None))

    def text_blank(self, answer: Content, is_short: bool, label: str = "") -> Blank:
        blank = Blank("text" if is_short else "written", self._next(), self._number, self._words(label))
        blank.answer = answer if self.is_key else []
        return blank

    def numeric_blank(
        self, value: Any, decimals: int | None, tolerance: float | None = None, label: str = ""
    ) -> Blank:
        value, blank = _number(value), Blank("numeric", self._next(), self._number, self._words(label))
        if not self.is_key:
            return blank
        if not math.isfinite(value) or (tolerance or 0) < 0 or not 0 <= (decimals or 0) <= 70:
            raise InputError(
                "An answer must be finite, with a tolerance of 0 or more and no negative decimals."
            )
        if decimals is None:
            decimals = 0 if isinstance(value, int) else fmt.decimals_for(value)
        worked = value._worked if isinstance(value, Quantity) else None
        if tolerance is None:
            steps = max(1, math.ceil(worked.tolerance * 10**decimals - 1e-9)) if worked else 1
            tolerance = 0 if isinstance(value, int) else steps / 10**decimals
        blank.value, blank.decimals, blank.tolerance = fmt.rounded(value, decimals), decimals, tolerance
        blank.answer = [Value.of(fmt.number(value, decimals))]
        for mistake in worked.mistakes if worked else []:
            wrong = fmt.rounded(mistake.value, max(decimals, fmt.decimals_for(mistake.value)))
            if abs(wrong - blank.value) > tolerance * (1 + 1e-9):
                blank.mistakes[MISTAKES[mistake.name]] = wrong
        return blank

    @property
    def _number(self) -> str:
        return self.open[-1].number if self.open else ""

    def _within(self, current: _Open, caller: Callable[[], str]) -> Content:
        self.open.append(current)
        body = self.builder.markdown.block(caller())
        self.open.pop()
        return body

    def _words(self, label: Any) -> str:
        return plain(self.builder.inline(label))

    def _next(self) -> int:
        if self.builder.in_answer:
            raise InputError(
                "A blank inside an answer block would never reach students. Move it above the block."
            )
        self.builder.counts["blank"] += 1
        return self.builder.counts["blank"]

    def _line(self, label: str, unit: str | None, blanks: list[Blank]) -> Markup:
        for blank in blanks:
            blank.unit = reveal(unit or "")
        return self.builder.slot(AnswerLine(self.builder.inline(label), blanks))


def _points(points: Any) -> float:
    if not isinstance(points, int | float) or not 0 <= points < math.inf:
        raise InputError(f"points must be a number from 0 up, not {points!r}.")
    return points


def _number(value: Any) -> Any:
    """The value as a float, keeping a Quantity whole."""
    if value is None or isinstance(value, str):
        raise InputError(
            "This question needs a number as its answer, not "
            f"{'an undefined value' if value is None else 'text'}. Pass the value without a filter."
        )
    return value if isinstance(value, int | Quantity) else float(value)
