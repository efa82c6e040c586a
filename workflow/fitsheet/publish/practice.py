"""Stop a practice page from sharing an answer with a key that is private. docs/practice.md states the rules.

The page shows the keys of all its sets. What changes with the draw can match another key's answer only by
chance, so the check is of what does not change: fixed questions, fixed numbers and fixed worked answers.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from fitsheet import formatting as fmt
from fitsheet.document import tree
from fitsheet.document.sources import is_in_project
from fitsheet.document.tree import Blank, Choice, Document, find, plain
from fitsheet.errors import InputError
from fitsheet.publish.key_secrets import MIN_WORDS, Secrets, bare_words, name_of
from fitsheet.publish.printed_numbers import Number, numbers_in
from fitsheet.publish.shown import MIN_FIGURES_ELSEWHERE, Shown

# A label of this many words, or this many options, tell one question from another by themselves.
MIN_WORDS_OF_A_LABEL = 4
MIN_OPTIONS = 3
MAX_LISTED = 6
MAX_QUOTED = 60
# Two routes to one number agree to this many figures.
_FIGURES_COMPARED = 9


Answer = Blank | Choice | tree.Solution


class _Asked(NamedTuple):
    """Something that a key asks, in a form that is the same in any document that asks it."""

    wording: Hashable
    answer: Hashable
    # The blanks of a table stand or fall together, and this is the first of them.
    node: Answer
    # The author's line that asks it, if that is known.
    place: str


class _Shared(NamedTuple):
    # The private key's name for it, such as "Question 2b".
    answers: str
    quoted: str
    place: str | None


class PracticePage:
    """All that a practice page shows, whichever set is drawn and whichever solution is opened."""

    def __init__(self, keys: Sequence[Document], probes: Sequence[Document], finished: str) -> None:
        """The `probes` are further draws, if there are any, and `finished` is the text of its file."""
        self._keys = keys
        self._probes = probes
        self._finished = finished

    def refuse_sharing(
        self, private_keys: Sequence[Document], secrets: Secrets, file: str, owner: str
    ) -> None:
        """Raise InputError if the page has an answer of `owner`, whose keys all have these `secrets`."""
        shared: dict[str, _Shared] = {}
        for answer in (
            *self._same_items(private_keys),
            *self._same_words_and_numbers(private_keys[0], secrets),
        ):
            shared.setdefault(answer.answers, answer)
        if not shared:
            return
        first, *others = list(shared.values())[:MAX_LISTED]
        message = (
            f"{file} would give away {first.quoted}, which answers {first.answers} of {owner}, whose key is "
            "private. Nothing was published. Ask it of other data or of another number of `rows`, ask "
            "something else, or leave it off the practice page with `drop`. Words that only explain a method "
            f"may stand in given(). If {owner} is over, give it `key: public` or take it out of the config."
        )
        more = [f"It would also give away {other.quoted}, which answers {other.answers}." for other in others]
        raise InputError("\n".join([message, *more]), first.place)

    @cached_property
    def _shown(self) -> list[Shown]:
        first, *others = self._keys
        return [Shown(first, self._finished), *map(Shown, others)]

    @cached_property
    def _asked(self) -> list[list[_Asked]]:
        return [list(_asked_in(key)) for key in (*self._keys, *self._probes)]

    @cached_property
    def _fixed_numbers(self) -> list[tuple[Number, Shown]]:
        """Each number that owes nothing to a draw, with a set that shows it."""
        in_probes = [set(numbers_in([probe], probe)) for probe in self._probes]
        numbers: dict[Number, Shown] = {}
        for shown in self._shown:
            key = shown.document
            right_options = [
                choice.options[index] for choice in find([key], Choice) for index in choice.correct
            ]
            for number in shown.numbers + numbers_in(list(map(tree.Paragraph, right_options)), key):
                if number.is_typed or all(number in probe for probe in in_probes):
                    numbers.setdefault(number, shown)
        return list(numbers.items())

    def _same_items(self, private_keys: Sequence[Document]) -> Iterator[_Shared]:
        """Those that both ask, with an answer that every copy which asks them has."""
        private = [list(_asked_in(key)) for key in private_keys]
        fixed: dict[Hashable, set[Hashable]] = {}
        for copy in (*self._asked, *private):
            answers: dict[Hashable, set[Hashable]] = defaultdict(set)
            for asked in copy:
                answers[asked.wording].add(asked.answer)
            for wording, in_copy in answers.items():
                fixed[wording] = fixed.get(wording, in_copy) & in_copy

        on_page = {
            (ours.wording, ours.answer): ours for copy in self._asked[: len(self._keys)] for ours in copy
        }
        for theirs in (asked for copy in private for asked in copy):
            ours = on_page.get((theirs.wording, theirs.answer))
            if ours and ours.answer in fixed[ours.wording]:
                text = _answer_text(ours.node)
                yield _Shared(name_of(theirs.node), _quoted(text), ours.place or self._shown[0].locate(text))

    def _same_words_and_numbers(self, private_key: Document, secrets: Secrets) -> Iterator[_Shared]:
        methods = self._methods(private_key)
        with_items = {name_of(item) for item in _machine_marked(private_key)}
        for phrase, name in secrets.phrases.items():
            is_prose = len(phrase.words.split()) >= MIN_WORDS and not phrase.estimates
            if is_prose and name in methods:
                continue
            shown = next((shown for shown in self._shown if shown.says(phrase)), None)
            if not shown:
                continue
            place = shown.locate(phrase.words)
            # What the author did not type is how a ready-made question explains its blanks.
            if place or not (is_prose and name in with_items):
                yield _Shared(name, _quoted(phrase.words), place)

        worked = {number: name for number, name in secrets.worked.items() if name not in methods}
        for answer, name in (worked | secrets.blanks).items():
            for number, shown in self._fixed_numbers:
                if number.gives_away(answer, MIN_FIGURES_ELSEWHERE, trusts_digits=True):
                    yield _Shared(name, f"'{number.text}'", number.place or shown.locate(number.text))
                    break

    def _methods(self, key: Document) -> set[str]:
        """The names of a key's worked answers that reach numbers of their own. Their words are method."""
        fixed = [value for number, _ in self._fixed_numbers for value in number.exact]

        def is_own(number: Number) -> bool:
            return bool(number.exact) and not any(math.isclose(number.exact[0], value) for value in fixed)

        written = [blank for blank in find([key], Blank) if blank.kind == "written"]
        worked: list[Answer] = [*find([key], tree.Solution), *written]
        return {name_of(answer) for answer in worked if any(map(is_own, numbers_in([answer], key)))}


def _asked_in(key: Document) -> Iterator[_Asked]:
    """Yield what a key asks. An item is known by its label, and if that is short by the words before it."""
    with_items = {item.number for item in _machine_marked(key)} - {""}
    stem = ""
    for node, place in _outline(key.body):
        if isinstance(node, tree.Question | tree.Part):
            stem = _words(node.title)
        elif isinstance(node, tree.Paragraph | tree.ListItem | tree.Heading):
            stem = _words(node.body) or stem
        elif isinstance(node, tree.Table | tree.Printout):
            blanks = list(find([node], Blank))
            if blanks:
                labels = tuple(bare_words(blank.label) for blank in blanks)
                yield _Asked(labels, tuple(_answer(blank, key) for blank in blanks), blanks[0], place)
        elif isinstance(node, Blank | Choice):
            for wording in _wordings(node, stem):
                yield _Asked(wording, _answer(node, key), node, place)
        elif isinstance(node, tree.Solution):
            # Generated sentences are stock wording, which any two sets of data may share.
            typed = bare_words(plain(node.body, without=(tree.Value, tree.Table, tree.Figure)))
            if typed and (node.points or node.number not in with_items):
                yield _Asked(stem, _answer_text(node), node, place)


def _outline(nodes: tree.Content, outer_place: str = "") -> Iterator[tuple[tree.Node, str]]:
    """Yield nodes with their author's lines, but nothing within a table, a solution or a given passage."""
    for node in nodes:
        place = node.place if is_in_project(node.place) else outer_place
        yield node, place
        is_whole = isinstance(node, tree.Table | tree.Printout | tree.Solution | Blank | Choice)
        is_passage = isinstance(node, tree.Given) and not any(find([node], (Blank, Choice)))
        if not (is_whole or is_passage):
            yield from _outline(node.children, place)


def _machine_marked(key: Document) -> list[Blank | Choice]:
    return [item for item in find([key], (Blank, Choice)) if item.kind != "written"]


def _wordings(item: Blank | Choice, stem: str) -> Iterator[Hashable]:
    label = bare_words(item.label) if isinstance(item, Blank) else _words(item.prompt)
    stands_alone = item.kind == "match" or len(label.split()) >= MIN_WORDS_OF_A_LABEL
    yield label if stands_alone else (stem, label)
    if isinstance(item, Choice) and not item.prompt:
        options = frozenset(map(_words, item.options))
        are_telling = len(options) >= MIN_OPTIONS and len(" ".join(options).split()) >= MIN_WORDS
        yield options if are_telling else (stem, options)


def _words(nodes: tree.Content) -> str:
    """The words of a question, without its answers and without the numbers that a draw could change."""
    words = bare_words(plain(nodes, without=(Blank, Choice, tree.Solution, tree.Reference, tree.Image)))
    computed = bare_words(" ".join(value.text for value in find(nodes, tree.Value) if value.exact)).split()
    return " ".join(word for word in words.split() if not (word.isdigit() and word in computed))


def _answer(item: Blank | Choice, key: Document) -> Hashable:
    """An answer with the unrounded numbers behind it, so that two decisions on other data differ."""
    if isinstance(item, Blank) and item.step is not None:
        return _step_value(key, item.step)
    comparisons = sorted({comparison for case in item.decision for comparison, _ in case["when"]})
    compared = [step for comparison in comparisons for step in key.working[comparison].get("inputs", ())]
    return _answer_text(item).casefold(), *(_step_value(key, step) for step in compared)


def _step_value(key: Document, step: int) -> str:
    value = key.working[step]["value"]
    return fmt.UNDEFINED if value is None else f"{value:.{_FIGURES_COMPARED}g}"


def _answer_text(node: Answer) -> str:
    if isinstance(node, Choice):
        return "; ".join(sorted(plain(node.options[index]) for index in node.correct))
    return plain(node.children).replace("\n", " ")


def _quoted(text: str) -> str:
    """`--hide-answers` hides a quotation up to its first closing mark, so it may have only one."""
    text = text.replace("“", "").replace("”", "")
    return f"“{text[:MAX_QUOTED]}…”" if len(text) > MAX_QUOTED else f"“{text}”"
