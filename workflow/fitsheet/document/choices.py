"""Questions that are answered by picking: one option, all that apply, true or false, and matching."""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import Any

from markupsafe import Markup

from fitsheet.document.questions import Questions
from fitsheet.document.text import reveal
from fitsheet.document.tree import Choice, Content, Matching, Text
from fitsheet.errors import InputError


class Choices:
    WORDS = ("choice", "select_all", "true_false", "matching")

    def __init__(self, questions: Questions) -> None:
        self.questions, self.builder = questions, questions.builder

    def choice(self, *options: Any, correct: Any, shuffle: bool = False, keep_last: int = 0) -> Markup:
        """`correct` is the letter or the text of the right option, as the options are written."""
        if isinstance(correct, list | tuple):
            raise InputError("A choice has one right option. For several, use select_all().")
        return self._pick("one", options, [correct], shuffle, keep_last)

    def select_all(self, *options: Any, correct: Any, shuffle: bool = False, keep_last: int = 0) -> Markup:
        if not (right := correct if isinstance(correct, list | tuple) else [correct]):
            raise InputError('select_all() needs a right option. Add one such as "None of these".')
        return self._pick("all", options, right, shuffle, keep_last)

    def true_false(self, statement: str, correct: bool) -> Markup:
        if not isinstance(correct, bool):
            raise InputError("`correct` must be true or false, without quotes, or a comparison.")
        options: list[Content] = [[Text("True")], [Text("False")]]
        return self.builder.slot(self._new("true_false", options, [int(not correct)], statement))

    def matching(self, pairs: Any, extra: Any = ()) -> Markup:
        """The options are always shuffled, since their written order is the answer."""
        pairs = list(pairs.items()) if isinstance(pairs, Mapping) else pairs
        if not (isinstance(pairs, list | tuple) and all(_is_pair(each) for each in pairs) and len(pairs) > 1):
            raise InputError('matching() takes two or more pairs, as in {"Slope": "b1", "Intercept": "b0"}.')
        extra = extra if isinstance(extra, list | tuple) else [extra]
        options = list({_text(each): each for each in (*(right for _, right in pairs), *extra)}.values())
        _check_count(options)
        order = self.questions.shuffled(written := list(map(_text, options)))
        while order[: len(pairs)] == sorted(order)[: len(pairs)] and len(options) > 2:
            order = self.questions.shuffled(written)
        texts, shown = [_text(options[i]) for i in order], [self.builder.inline(options[i]) for i in order]
        items = [self._new("match", shown, [texts.index(_text(right))], left) for left, right in pairs]
        return self.builder.slot(Matching(items))

    def _pick(
        self, kind: Any, options: Sequence[Any], right: Sequence[Any], shuffle: bool, keep_last: int
    ) -> Markup:
        options = options[0] if len(options) == 1 and isinstance(options[0], list | tuple) else options
        _check_count(options)
        if keep_last and not (shuffle and keep_last in range(len(options))):
            raise InputError("`keep_last` needs shuffle=true, and counts fewer options than there are.")
        positions = {_position(options, each) for each in right}
        order = (
            self.questions.shuffled(list(map(_text, options[: len(options) - keep_last]))) if shuffle else []
        )
        order += range(len(order), len(options))
        shown = [self.builder.inline(options[index]) for index in order]
        return self.builder.slot(self._new(kind, shown, sorted(map(order.index, positions))))

    def _new(self, kind: Any, options: list[Content], correct: list[int], prompt: Any = "") -> Choice:
        index, number = self.questions.next_index(), self.questions.number
        return Choice(
            kind, index, number, self.builder.inline(prompt), options, correct * self.builder.is_key
        )


def _text(option: Any) -> str:
    return reveal(str(option))


def _is_pair(item: Any) -> bool:
    return isinstance(item, list | tuple) and len(item) == 2


def _check_count(options: Sequence[Any]) -> None:
    if not 2 <= len(options) <= 26:
        raise InputError(f"A choice needs 2 to 26 options, and this has {len(options)}.")


def _position(options: Sequence[Any], correct: Any) -> int:
    texts, letters, right = list(map(_text, options)), list(ascii_uppercase[: len(options)]), _text(correct)
    if right not in texts and right.upper() not in letters:
        raise InputError(
            f"`correct` must be the text or the letter of one of the options, and '{right}' is not."
        )
    return texts.index(right) if right in texts else letters.index(right.upper())
