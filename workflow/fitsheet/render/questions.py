"""Questions, parts, answers and blanks.

A student's draft never holds an answer: answer blocks are not run for it, and its fields store no value.
"""

import math
import string
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from fitsheet import formatting as fmt
from fitsheet.errors import InputError
from fitsheet.render.sheet import Sheet
from fitsheet.render.text import protect
from fitsheet.results.fit import Worked

MISTAKES = {
    "z_for_t": "using z for t",
    "ci_for_pi": "using the CI formula",
    "pi_for_ci": "using the PI formula",
    "swapped": "swapping x and y",
    "no_back_transform": "not transforming back",
    "r_for_r_squared": "reporting r",
}


class Quantity(float):
    """A number from a hand calculation.

    It carries its tolerance and the usual wrong values into a question.
    """

    def __new__(cls, worked: Worked) -> "Quantity":
        return super().__new__(cls, worked.value)

    def __init__(self, worked: Worked) -> None:
        self._worked: Worked | None = worked


@dataclass
class _Open:
    number: str
    part_points: list[float] = field(default_factory=list)


class Questions:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.components, self.typeset = sheet, sheet.components, sheet.typeset
        self.is_key = sheet.draft.is_key
        self.open: list[_Open] = []

    def vocabulary(self) -> dict[str, Callable[..., Markup]]:
        words = ("question_block", "part_block", "answer_block", "blank", "numeric", "interval", "choice")
        return {word: getattr(self, word) for word in words}

    def question_block(
        self, title: str = "", points: float = 0, id: str | None = None, *, caller: Callable[[], str]
    ) -> Markup:
        if self.open or self.sheet.in_answer:
            raise InputError(
                "A question cannot stand inside a question or an answer. Close that first, or use a part."
            )
        label = self.sheet.number("Question", id)
        self.open.append(current := _Open(label.split()[1]))
        body = self.typeset.block(caller())
        self.open.pop()
        if (
            _points(points)
            and any(current.part_points)
            and not math.isclose(points, sum(current.part_points))
        ):
            raise InputError(
                f"The parts add up to {sum(current.part_points):g} points, not {points:g}. "
                "Remove one or the other."
            )
        total = sum(current.part_points) or _points(points)
        self.sheet.draft.points += total
        html = self.components.question(
            label, self.typeset.inline(title), points_text(total), body, self._is_short(body)
        )
        own_points = 0 if any(current.part_points) else total
        return self.sheet.add("question", html, number=current.number, points=own_points, body=str(body))

    def part_block(
        self, title: str = "", points: float = 0, id: str | None = None, *, caller: Callable[[], str]
    ) -> Markup:
        """On its own a part is a whole question, so a ready-made one can be used either way."""
        if not self.open:
            return self.question_block(title, points, id, caller=caller)
        question = self.open[0]
        if len(self.open) > 1 or self.sheet.in_answer or len(question.part_points) == 26:
            raise InputError(
                "A part cannot stand inside a part or an answer, and a question has at most 26. "
                "Close that first."
            )
        letter = string.ascii_lowercase[len(question.part_points)]
        question.part_points.append(_points(points))
        label = self.sheet.name(id, f"Question {question.number}{letter}")
        self.open.append(_Open(question.number + letter))
        body = self.typeset.block(caller())
        self.open.pop()
        html = self.components.part(
            label, letter, self.typeset.inline(title), points_text(points), body, self._is_short(body)
        )
        return self.sheet.add("part", html, number=question.number + letter, points=points, body=str(body))

    def answer_block(self, lines: int = 3, *, typed: str, caller: Callable[[], str]) -> Markup:
        if not self.is_key:
            return self.sheet.add("space", self.components.space(min(int(lines), 40)) if lines else "")
        with self.sheet.answering():
            body = self.typeset.block(caller())
        return self.sheet.add(
            "solution",
            self.components.solution(body, self._is_short(body)),
            typed=typed,
            body=str(body),
            number=self._number(),
        )

    def blank(
        self,
        value: Any,
        decimals: int | None = None,
        tolerance: float | None = None,
        label: str = "",
        *,
        shown: str | None = None,
        bare: bool = False,
    ) -> Markup:
        """A gap in a sentence or table. A number can be marked by machine; text cannot."""
        if isinstance(value, str):
            return self._field(
                self.typeset.inline(label),
                {"type": "text"},
                self.typeset.inline(value) if self.is_key else "",
            )
        answer = _numeric_answer(value, decimals, tolerance) if self.is_key else {}
        text = protect(shown or fmt.number(answer["value"], answer["decimals"])) if answer else ""
        if answer.get("tolerance") and not bare:
            margin = protect(f"±{fmt.exact(answer['tolerance'])}")
            text += self.sheet.add("marking", self.components.margin(margin), block=False)
        return self._field(self.typeset.inline(label), {"type": "numeric"} | answer, text)

    def numeric(
        self,
        label: str,
        value: Any,
        unit: str | None = "",
        decimals: int | None = None,
        tolerance: float | None = None,
    ) -> Markup:
        return self._line(label, unit, [self.blank(_number(value), decimals, tolerance, label, bare=True)])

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
        return self._line(
            label,
            unit,
            [
                self.blank(_number(end), decimals, tolerance, f"{label}, {side} limit", bare=True)
                for side, end in ends.items()
            ],
        )

    def choice(self, *options: Any, correct: Any) -> Markup:
        """`correct` is the letter or the text of the right option."""
        letters = list(string.ascii_uppercase[: len(options)])
        texts = [str(option) for option in options]
        right = str(correct)
        if not 2 <= len(options) <= 26 or (right not in texts and right.upper() not in letters):
            raise InputError(
                "A choice needs 2 to 26 options, and `correct` must be the text or the letter of one of them."
            )
        position = texts.index(right) if right in texts else letters.index(right.upper())
        data: dict[str, Any] = {
            "type": "choice",
            "options": [str(self.typeset.inline(text)) for text in texts],
        }
        data |= {"correct": position} if self.is_key else {}
        return self._field(
            "",
            data,
            self.components.choice([Markup(text) for text in data["options"]], data.get("correct")),
            block=True,
        )

    def _is_short(self, body: str) -> bool:
        """Whether it can be kept on one page without leaving much of the last one empty."""
        draft = self.sheet.draft
        blocks = sum(node.block for node in draft.find("figure", "table", "given", "part", within=body))
        later_images = list(draft.find("image", within=body))[2:]
        return 400 * blocks + 600 * len(later_images) + len(draft.plain(body)) < 1100

    def _number(self) -> str:
        return self.open[-1].number if self.open else ""

    def _field(self, label: str, data: dict[str, Any], answer: str, block: bool = False) -> Markup:
        if self.sheet.in_answer:
            raise InputError(
                "A blank inside an answer block would never reach students. Move it above the block."
            )
        self.sheet.counts["field"] += 1
        html = answer if block else self.components.blank(Markup(answer), data["type"])
        return self.sheet.add(
            "field",
            html,
            block,
            label=str(label),
            number=self._number(),
            index=self.sheet.counts["field"],
            **data,
        )

    def _line(self, label: str, unit: str | None, blanks: list[Markup]) -> Markup:
        fields = [node.data for slot in blanks for node in self.sheet.draft.find("field", within=slot)]
        unit = protect(unit or "")
        for data in fields:
            data["unit"] = unit
        marking = self.sheet.add("marking", protect(marking_note(fields)), block=False) if self.is_key else ""
        currency = next((sign for name, sign in fmt.CURRENCIES.items() if protect(name) == unit), "")
        html = self.components.answer_line(
            self.typeset.inline(label), blanks, protect(currency), "" if currency else unit, marking
        )
        return self.sheet.add("line", html)


def points_text(points: float) -> str:
    return fmt.count(points, "point") if points else ""


def _points(points: Any) -> float:
    if not isinstance(points, int | float) or points < 0:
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


def _numeric_answer(value: Any, decimals: int | None, tolerance: float | None) -> dict[str, Any]:
    value = _number(value)
    if not math.isfinite(value) or (tolerance or 0) < 0 or not 0 <= (decimals or 0) <= 70:
        raise InputError("An answer must be finite, with a tolerance of 0 or more and no negative decimals.")
    if decimals is None:
        decimals = 0 if isinstance(value, int) else fmt.decimals_for(value)
    worked = value._worked if isinstance(value, Quantity) else None
    if tolerance is None:
        steps = max(1, math.ceil(worked.tolerance * 10**decimals - 1e-9)) if worked else 1
        tolerance = 0 if isinstance(value, int) else steps / 10**decimals
    printed = round(value, decimals)
    mistakes = []
    for mistake in worked.mistakes if worked else []:
        wrong = round(mistake.value, max(decimals, fmt.decimals_for(mistake.value)))
        if abs(wrong - printed) > tolerance * (1 + 1e-9):
            mistakes.append({"name": MISTAKES[mistake.name], "value": wrong})
    return {
        "value": printed,
        "exact": float(value),
        "decimals": decimals,
        "tolerance": tolerance,
        "mistakes": mistakes,
    }


def marking_note(fields: list[dict[str, Any]]) -> str:
    def together(values: list[str]) -> str:
        return values[0] if len(values) == 1 else f"({', '.join(values)})"

    tolerances = list(dict.fromkeys(f"±{fmt.exact(data['tolerance'])}" for data in fields))
    note = f"Accept {fmt.series(tolerances)}." if any(data["tolerance"] for data in fields) else ""
    by_name = [
        {mistake["name"]: fmt.exact(mistake["value"]) for mistake in data["mistakes"]} for data in fields
    ]
    shared = [name for name in by_name[0] if all(name in mistakes for mistakes in by_name)]
    wrong = [f"{name} gives {together([mistakes[name] for mistakes in by_name])}" for name in shared]
    return f"{note} Common mistakes: {'; '.join(wrong)}." if wrong else note
