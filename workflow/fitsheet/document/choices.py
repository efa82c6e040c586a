"""Questions that are answered by picking: one option, all that apply, true or false, and matching."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from string import ascii_uppercase
from typing import Any

from markupsafe import Markup

from fitsheet import formatting as fmt
from fitsheet.document.answers import Answers
from fitsheet.document.decisions import Case, answer_and_cases
from fitsheet.document.item_ids import checked_id
from fitsheet.document.questions import Questions
from fitsheet.document.text import reveal
from fitsheet.document.tree import Choice, ChoiceKind, Content, Image, Matching, Reference, Text, find, plain
from fitsheet.document.values import as_list
from fitsheet.errors import InputError


class Choices:
    """Makes the choices of one document. Only those of a key know which options are right."""

    WORDS = ("choice", "select_all", "true_false", "matching")

    def __init__(self, questions: Questions, answers: Answers) -> None:
        self.questions = questions
        self.answers = answers
        self.builder = questions.builder

    def choice(
        self, *options: Any, correct: Any, shuffle: bool = False, keep_last: int = 0, id: Any = None
    ) -> Markup:
        """Add options of which one is right.

        `correct` is its text, or its letter as the options are written. Shuffling leaves the last
        `keep_last` options in place.
        """
        correct, cases = answer_and_cases(correct)
        if isinstance(correct, list | tuple):
            raise InputError("A choice has one right option. For several, use select_all().")
        return self._lettered("one", options, [correct], cases, shuffle, keep_last, id)

    def select_all(
        self, *options: Any, correct: Any, shuffle: bool = False, keep_last: int = 0, id: Any = None
    ) -> Markup:
        """Add options of which one or more are right. The arguments are those of `choice`."""
        correct, cases = answer_and_cases(correct)
        right = as_list(correct)
        if not right:
            raise InputError('select_all() needs a right option. Add one such as "None of these".')
        return self._lettered("all", options, right, cases, shuffle, keep_last, id)

    def true_false(self, statement: str, correct: Any, id: Any = None) -> Markup:
        """Add a statement to be judged true or false."""
        correct, cases = answer_and_cases(correct)
        if not isinstance(correct, bool):
            raise InputError("`correct` must be true or false, without quotes, or a comparison.")
        options: list[Content] = [[Text("True")], [Text("False")]]

        def positions(is_true: bool) -> list[int]:
            return [0 if is_true else 1]

        choice = self._new_choice("true_false", options, positions(correct), checked_id(id), statement)
        self._note_decision(choice, cases, positions)
        return self.builder.slot(choice)

    def matching(self, pairs: Any, extra: Any = (), id: Any = None) -> Markup:
        """Add prompts to match with options. `extra` options match nothing.

        The options are always shuffled, since their written order is the answer.
        """
        if isinstance(pairs, Mapping):
            pairs = list(pairs.items())
        if not (isinstance(pairs, list | tuple) and len(pairs) > 1 and all(map(_is_pair, pairs))):
            raise InputError('matching() takes two or more pairs, as in {"Slope": "b1", "Intercept": "b0"}.')
        answers = [answer for _, answer in pairs]
        # Two prompts may have the same answer, which is offered once.
        options = {_text(option): option for option in [*answers, *as_list(extra)]}
        written = list(options)
        _check_count(written)

        order = self.questions.shuffled(written)
        # Shuffle again if the answers would run A, B, C. With two options, that rule would give them away.
        while order[: len(pairs)] == sorted(order)[: len(pairs)] and len(options) > 2:
            order = self.questions.shuffled(written)
        texts = [written[index] for index in order]
        shown = [self.builder.inline(options[text]) for text in texts]
        _check_distinct(shown, "options")
        name = checked_id(id)
        items = []
        for number, (prompt, answer) in enumerate(pairs, 1):
            item_id = f"{name}-{number}" if name else ""
            items.append(self._new_choice("match", shown, [texts.index(_text(answer))], item_id, prompt))
        # A prompt may be repeated only with the same answer.
        distinct = {
            (_appearance(item.prompt), _text(answer)): item
            for item, answer in zip(items, answers, strict=True)
        }
        _check_distinct([item.prompt for item in distinct.values()], "prompts")
        return self.builder.slot(Matching(items))

    def _lettered(
        self,
        kind: ChoiceKind,
        options: Sequence[Any],
        right: Sequence[Any],
        cases: list[Case],
        shuffle: bool,
        keep_last: int,
        id: Any,
    ) -> Markup:
        if len(options) == 1:
            options = as_list(options[0])
        _check_count(options)
        if keep_last and not (shuffle and keep_last in range(len(options))):
            raise InputError("`keep_last` needs shuffle=true, and counts fewer options than there are.")
        order = list(range(len(options)))
        if shuffle:
            n_shuffled = len(options) - keep_last
            order[:n_shuffled] = self.questions.shuffled([_text(option) for option in options[:n_shuffled]])
        shown = [self.builder.inline(options[index]) for index in order]
        _check_distinct(shown, "options")

        def positions(answers: Any) -> list[int]:
            return sorted({order.index(_position(options, answer)) for answer in as_list(answers)})

        choice = self._new_choice(kind, shown, positions(right), checked_id(id))
        self._note_decision(choice, cases, positions)
        return self.builder.slot(choice)

    def _note_decision(
        self, choice: Choice, cases: list[Case], positions: Callable[[Any], list[int]]
    ) -> None:
        """`positions` finds the options that an answer names."""
        if not self.builder.is_key:
            return
        placed = []
        for case in cases:
            # An option that holds a number may not be there in another case.
            with suppress(InputError):
                placed.append(Case(case.outcomes, positions(case.answer)))
        self.answers.ask_decision(choice, placed)

    def _new_choice(
        self, kind: ChoiceKind, options: list[Content], correct: list[int], item_id: str, prompt: Any = ""
    ) -> Choice:
        return Choice(
            kind,
            index=self.questions.next_index(),
            number=self.questions.number,
            prompt=self.builder.inline(prompt),
            options=options,
            correct=correct if self.builder.is_key else [],
            item_id=item_id,
        )


def _text(option: Any) -> str:
    return reveal(str(option))


def _is_pair(item: Any) -> bool:
    return isinstance(item, list | tuple) and len(item) == 2


def _check_count(options: Sequence[Any]) -> None:
    if not 2 <= len(options) <= len(ascii_uppercase):
        raise InputError(f"A choice needs 2 to 26 options, and this has {len(options)}.")


def _appearance(option: Content) -> tuple[str, ...]:
    """What a reader can tell an option by. A reference has no words until the document is finished."""
    words = plain(option).replace(fmt.MINUS, "-")
    references = [reference.id for reference in find(option, Reference)]
    return words, *references, *map(repr, find(option, Image))


def _check_distinct(shown: Sequence[Content], noun: str) -> None:
    seen = set()
    for option in shown:
        appearance = _appearance(option)
        if appearance in seen:
            raise InputError(
                f"Two {noun} here both print as '{plain(option)}', so students could not tell them apart. "
                "Print more digits, or change one."
            )
        seen.add(appearance)


def _position(options: Sequence[Any], correct: Any) -> int:
    """Find an option by its text, or else by its letter."""
    wanted = _text(correct)
    texts = [_text(option) for option in options]
    if wanted in texts:
        return texts.index(wanted)
    letters = list(ascii_uppercase[: len(options)])
    if wanted.upper() in letters:
        return letters.index(wanted.upper())
    raise InputError(
        f"`correct` must be the text or the letter of one of the options, and '{wanted}' is not."
    )
