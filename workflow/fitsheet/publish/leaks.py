"""Look for a key's answers in what students get. docs/templates.md states the rules.

The tree knows the full value behind each computed number, so one that only looks like an answer is let
through. Typed text has no such value, and is matched by its digits.
"""

import math
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, islice, product
from string import ascii_lowercase
from typing import NamedTuple

from fitsheet.document import tree
from fitsheet.document.sources import OWN, read_source
from fitsheet.document.tree import Document, find, plain
from fitsheet.errors import InputError
from fitsheet.publish.exposure import words_in_image

FEWEST_FIGURES, FEWEST_FIGURES_ELSEWHERE, BEYOND_CHANCE = 3, 4, 7
FEWEST_WORDS, MOST_LEAKS = 7, 6
_BREAK = tree.Text("\n")
# A unit may follow a decimal directly, but digits among letters are a name or an id.
_NUMBER = re.compile(r"(?<![\w.])(?=\.?\d)(\d{1,3}(?:,\d{3})+(?!\d)|\d*+)(?:(\.\d+)|(?!\w))( ?%)?")
_ARITHMETIC = re.compile(
    r"\d\)?\s*[-−+×*/÷±]\s|\d ?[×*] ?\(?[-−]?\d|\d\([-−]?\d|\\(d?frac|times|cdot|pm|sqrt)"
)
_CODE_WORD = re.compile(r"\b(?=[\w-]*\d)[A-Za-z]{3}[\w-]{3,}|\b[A-Z][A-Z_-]{7,}\b")
_ANSWER_BLOCK = re.compile(r"(?s)\{%\W*answer\b.*?endanswer|<!--.*?-->|\{#.*?#\}")
_NAMES_A_PLACE = re.compile(
    r"(?i)(\b(pages?|pp?|chapters?|sections?|questions?|exercises?|problems?|examples?|figures?|tables?|slides?"
    r"|lines?|rooms?|weeks?|lectures?)\.?|§)\s*([\d.]+\s*(to|of|and|[-–,])\s*)*$"
)
_STATES_A_VALUE = re.compile(
    r"(?i)(\b(is|are|was|be|about|roughly|approximately|gives?|get|answer|equals?)\W*|[=≈])\s*$"
)


@dataclass(frozen=True)
class Number:
    text: str
    is_percent: bool
    # The full values that print this way, if they are known.
    exact: tuple[float, ...]
    is_typed: bool = field(compare=False)
    is_grouped: bool = field(compare=False)
    before: str = field(compare=False)
    after: str = field(compare=False)
    place: str = field(compare=False)

    @property
    def decimals(self) -> int:
        return len(self.text.partition(".")[2])

    @property
    def figures(self) -> int:
        digits = self.text.replace(".", "").lstrip("0")
        is_padded = not self.decimals or (self.exact and not self.is_estimate)
        return len(digits.rstrip("0") if is_padded else digits)

    @property
    def is_estimate(self) -> bool:
        """Whether it was rounded from a value that could hardly turn up by chance."""
        return not all(map(_is_round, self.exact))

    @property
    def is_a_label(self) -> bool:
        is_year = not self.decimals and 1900 <= float(self.text) <= 2100 and not self.is_grouped
        return not self.is_estimate and (is_year or bool(_NAMES_A_PLACE.search(self.before)))

    def is_among(self, others: Iterable["Number"]) -> bool:
        return any(other.figures >= FEWEST_FIGURES and other.shows(self, True) for other in others)

    def shows(self, answer: "Number", trusts_digits: bool) -> bool:
        """Whether this is the answer, rounded more or less than the key rounds it.

        A round value may have been typed into the template, and so counts by its digits if they are trusted.
        """
        scales = (1, 0.01) if answer.is_percent else (1, 100) if self.is_percent else (1,)
        if self.exact and answer.exact and (not trusts_digits or (self.is_estimate and answer.is_estimate)):
            values = product(self.exact, answer.exact, scales)
            return any(math.isclose(ours, scale * theirs, rel_tol=1e-9) for ours, theirs, scale in values)
        if self.text == answer.text:
            return True
        # A small whole number may count anything, so it must be offered as an answer.
        if not self.decimals and self.figures < 4 and not _STATES_A_VALUE.search(self.before):
            return False
        slack = 0 if answer.exact else 10.0**-answer.decimals
        return any(
            abs(float(self.text) - scale * value) <= 0.5000001 * max(10.0**-self.decimals, scale * slack)
            for value, scale in product(answer.exact or [float(answer.text)], scales)
        )


def _is_round(value: float) -> bool:
    return float(f"{value:.9g}") == value


def _pieces(
    nodes: Iterable[tree.Node], document: Document, without: tuple[type, ...] = (), place: str = ""
) -> Iterator[tree.Text | tree.Value]:
    """All that can be read in some nodes, each value with the author's line that printed it."""
    for node in nodes:
        here = node.place if node.place.startswith(OWN) else place
        if isinstance(node, tree.Text | tree.Value):
            text = node.text.replace("{,}", ",")
            yield replace(node, text=text, place=here if isinstance(node, tree.Value) else "")
            continue
        yield from () if node.is_inline else [_BREAK]
        hidden = (
            words_in_image(node) if isinstance(node, tree.Image) else getattr(node, "attributes", {}).values()
        )
        yield from (tree.Value(f"\n{text}\n", document.printed) for text in hidden)
        for child in () if isinstance(node, without) else node.children:
            yield from _pieces([child], document, without, here)
            yield from [_BREAK] if isinstance(node, tree.Table | tree.Choice) else ()
        yield from () if node.is_inline else [_BREAK]


def numbers(nodes: Iterable[tree.Node], document: Document, without: tuple[type, ...] = ()) -> list[Number]:
    pieces = list(_pieces(nodes, document, without))
    text = "".join(piece.text for piece in pieces)
    ends, found = list(accumulate(len(piece.text) for piece in pieces)), []
    for match in _NUMBER.finditer(text):
        piece = pieces[bisect_right(ends, match.start())]
        digits = match[1].replace(",", "") + (match[2] or "")
        number = Number(
            digits,
            is_percent=bool(match[3]),
            exact=tuple(piece.exact.get(digits, ())) if isinstance(piece, tree.Value) else (),
            is_typed=isinstance(piece, tree.Text),
            is_grouped="," in match[1],
            before=text[max(0, match.start() - 60) : match.start()].rpartition("\n")[2],
            after=text[match.end() : match.end() + 30].partition("\n")[0],
            place=piece.place,
        )
        found.append(number)
    return found


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _text_of(nodes: Iterable[tree.Node], kind: type[tree.Text | tree.Value]) -> str:
    return " ".join(node.text for node in find(nodes, (kind,)))


class Phrase(NamedTuple):
    words: str
    # A generated sentence gives an answer away only with these full values behind it.
    estimates: tuple[float, ...] = ()


class Shown:
    """What a copy for students shows, apart from what they are meant to see."""

    def __init__(self, document: Document, finished: str = "") -> None:
        """`finished` is the text of a file made from it, to which styles and components may have added."""
        parts: tree.Content = [*find([document], (tree.Given, tree.Choice)), *map(tree.Text, document.givens)]
        parts += (
            tree.Text(str(each.plot).replace(",", " ")) for each in find([document], tree.Figure) if each.plot
        )
        meant = [tree.Block("p", [part]) for part in parts]
        given, own = {number.text for number in numbers(meant, document)}, numbers([document], document)
        judged = {number.text for number in own} | {each.number for each in find([document], tree.Question)}
        added = (number for number in numbers([tree.Text(finished)], document) if number.text not in judged)
        self.estimates = [value for number in own for value in number.exact]
        self.numbers = [
            number for number in (*own, *added) if number.text not in given and not number.is_a_label
        ]
        self.words = (
            f" {_words(''.join(piece.text for piece in _pieces([document], document)))} {_words(finished)} "
        )
        self.given_words, self.templates = f" {_words(plain(meant))} ", document.templates

    def says(self, phrase: Phrase) -> bool:
        return (
            f" {phrase.words} " in self.words
            and f" {phrase.words} " not in self.given_words
            and all(any(math.isclose(value, own) for own in self.estimates) for value in phrase.estimates)
        )

    def locate(self, *texts: str) -> str | None:
        """The first of the author's lines, outside answer blocks, that has the words of one of these."""
        sources = [read_source(name, is_own=True) for name in self.templates]
        for wanted, source in product(filter(_words, texts), sources):
            shown = _ANSWER_BLOCK.sub(lambda block: "\n" * block[0].count("\n"), source.text).replace(",", "")
            if found := re.search(r"(?i)\b" + r"\W+".join(_words(wanted).split()), shown):
                return f"{source.label}, line {shown.count(chr(10), 0, found.start()) + 1}"
        return None


@dataclass
class Secrets:
    """A key's answers, each with the question that it belongs to."""

    blanks: dict[Number, str] = field(default_factory=dict)
    worked: dict[Number, str] = field(default_factory=dict)
    phrases: dict[Phrase, str] = field(default_factory=dict)

    @classmethod
    def of(cls, key: Document) -> "Secrets":
        secrets, hidden = cls(), (tree.Solution, tree.Blank, tree.Image)
        # Whatever the sheet states may be the input of a calculation.
        stated = numbers(key.body, key, (*hidden, tree.Given))
        questions = {node.number: node for node in find(key.body, tree.Question)}
        passages = [node for node in key.body if not any(find([node], (tree.Question, tree.Solution)))]
        for node in find([key], (tree.Blank, tree.Solution)):
            loose = "a blank" if isinstance(node, tree.Blank) else "an answer block"
            where, body = f"Question {node.number}" if node.number else loose, list(node.children)
            if isinstance(node, tree.Blank) and node.kind == "numeric":
                secrets.blanks |= dict.fromkeys(numbers(body, key)[:1], where)
                continue
            question = [questions[node.number.rstrip(ascii_lowercase)]] if node.number else []
            prompt = plain(question, hidden)
            output = _output([*passages, *question]) if isinstance(node, tree.Solution) else []
            tabled = numbers(output, key, hidden)
            secrets.worked |= dict.fromkeys(_results(body, key, prompt, stated, tabled), where)
            secrets.phrases |= dict.fromkeys(_phrases(body, key, prompt), where)
        return secrets

    @classmethod
    def shared_by(cls, keys: Sequence[Document]) -> "Secrets":
        """The answers that are the same in every one of these variants."""
        first, *others = map(cls.of, keys)
        for other, (kind, answers) in product(others, vars(first).items()):
            for answer in answers.keys() - getattr(other, kind).keys():
                del answers[answer]
        return first

    def refuse(self, shown: Shown, file: str, owner: str, is_own: bool, trusts_digits: bool = True) -> None:
        if found := list(islice(self._leaks(shown, is_own, trusts_digits), MOST_LEAKS)):
            (quoted, where, place), *others = found
            problem = f"{file} would show {quoted}, which answers {where} of {owner}. Nothing was published."
            fix = (
                "Move it into the answer block, empty its cell with blank=[...] or, if students should see "
                "it, print it with given()."
            )
            rest = (f"\nIt would also show {quoted}, which answers {where}." for quoted, where, _ in others)
            raise InputError(f"{problem} {fix}{''.join(dict.fromkeys(rest))}", place)

    def _leaks(
        self, shown: Shown, is_own: bool, trusts_digits: bool
    ) -> Iterator[tuple[str, str, str | None]]:
        """What is shown, the question that it answers, and its place."""
        for phrase, where in self.phrases.items():
            if shown.says(phrase):
                yield f"“{phrase.words}”", where, shown.locate(phrase.words)
        answers = self.blanks | self.worked if is_own else self.blanks
        for number in shown.numbers:
            if number.figures >= (FEWEST_FIGURES if is_own else FEWEST_FIGURES_ELSEWHERE):
                answered = (where for answer, where in answers.items() if number.shows(answer, trusts_digits))
                for where in islice(answered, 1):
                    context = " ".join([*number.before.split()[-5:], number.text, *number.after.split()[:4]])
                    place = number.place or shown.locate(context, number.text, number.before)
                    yield f"'{number.text}' (in “{context}”)", where, place


def _output(nodes: Iterable[tree.Node]) -> Iterator[tree.Node]:
    """The tables and equations that students see."""
    for node in nodes:
        if isinstance(node, tree.Table | tree.Equation | tree.Printout):
            yield node
        elif not isinstance(node, tree.Solution | tree.Given):
            yield from _output(node.children)


def _results(
    body: tree.Content, key: Document, prompt: str, stated: list[Number], tabled: list[Number]
) -> list[Number]:
    """The numbers of a solution that are not its inputs."""
    text = plain(body, (tree.Image, tree.Given))
    found = [each for each in numbers(body, key, (tree.Given,)) if each.figures >= FEWEST_FIGURES]
    is_calculation, is_explanation = _ARITHMETIC.search(text), len(text.split()) >= FEWEST_WORDS
    # An explanation may quote the output that it interprets, and end on a number from the question.
    quoted = tabled if is_explanation and not is_calculation else []
    echoed = {number.text for number in numbers([tree.Text(prompt)], key)} if is_explanation else set()
    inputs = stated if is_calculation else []
    results = [each for each in found[:-1] if each.exact and not each.is_among(inputs)]
    results += [last for last in found[-1:] if last.is_estimate or last.text not in echoed]
    return [each for each in results if not each.is_among(quoted)]


def _phrases(body: tree.Content, key: Document, prompt: str) -> Iterator[Phrase]:
    """A generated sentence with no estimate in it is stock wording, which any model may share."""
    prose = plain(body, (tree.Image, tree.Given, tree.Table, tree.Figure, tree.Maths))
    typed, generated = _text_of(body, tree.Text), _words(_text_of(body, tree.Value))
    estimates = {each.text: each.exact[0] for each in numbers(body, key) if each.is_estimate}
    for sentence in re.split(r"(?<=[.?!])\s|\n", prose):
        words, own = _words(sentence), numbers([tree.Text(sentence)], key)
        values = tuple(estimates[each.text] for each in own if each.text in estimates)
        if sum(not word.isdigit() for word in words.split()) >= FEWEST_WORDS and (
            values or words not in generated
        ):
            yield Phrase(words, values)
    # In a longer answer, a word such as COVID-19 is only the subject.
    for word in _CODE_WORD.findall(typed):
        if (
            word in prose
            and word not in prompt
            and (len(prose.split()) < FEWEST_WORDS or re.search(r"\d{3}", word))
        ):
            yield Phrase(_words(word))


def refuse_own_leaks(
    student: Document, key: Document, file: str, name: str, finished: str = "", is_drawn: bool = True
) -> None:
    """Check one variant. In a large class some digits match by chance, so these alone prove little.

    What is typed is the same for everyone, and is checked with the answers that the class shares.
    """
    shown, secrets = Shown(student, finished), Secrets.of(key)
    if not is_drawn:
        secrets.refuse(shown, file, name, is_own=True)
        return
    shown.numbers = [
        each
        for each in shown.numbers
        if each.exact
        or (each.decimals and each.figures >= (BEYOND_CHANCE if each.is_typed else FEWEST_FIGURES_ELSEWHERE))
    ]
    secrets.worked = {each: where for each, where in secrets.worked.items() if not each.is_typed}
    secrets.refuse(shown, file, name, is_own=True, trusts_digits=False)
