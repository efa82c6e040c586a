"""Look for a key's answers in what students get. docs/templates.md states the rules.

The tree knows the full value behind each computed number, so one that only looks like an answer is let
through. Typed text has no such value, and is matched by its digits.
"""

import math
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, product

from fitsheet.document import tree
from fitsheet.document.sources import OWN, read_source
from fitsheet.document.tree import Document, find, plain
from fitsheet.errors import InputError
from fitsheet.publish.exposure import words_in_image

FEWEST_FIGURES, FEWEST_FIGURES_ELSEWHERE = 3, 4
FEWEST_WORDS = 7
# A unit may follow a decimal directly, but digits among letters are a name or an id.
_NUMBER = re.compile(r"(?<![\w.])(?=\.?\d)(\d{1,3}(?:,\d{3})+(?!\d)|\d*+)(?:(\.\d+)|(?!\w))( ?%)?")
_ARITHMETIC = re.compile(r"\d\)?\s*[-−+×*/÷±]\s|\\frac|\\times|\\pm")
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
    # The full values that print this way, or none if it was typed.
    exact: tuple[float, ...]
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
        is_padded = not self.decimals or (self.exact and all(map(_is_round, self.exact)))
        return len(digits.rstrip("0") if is_padded else digits)

    def shows(self, answer: "Number") -> bool:
        """Whether this is the answer, rounded more or less than the key rounds it."""
        scales = (
            (1, 100)
            if self.is_percent and not answer.is_percent
            else (1, 0.01)
            if answer.is_percent
            else (1,)
        )
        if self.exact and answer.exact and not any(map(_is_round, self.exact + answer.exact)):
            return any(
                math.isclose(a, k * b, rel_tol=1e-6) for a in self.exact for b in answer.exact for k in scales
            )
        # A small whole number may count anything, so it must be the answer as printed, or be offered as one.
        if (
            not self.decimals
            and self.figures < 4
            and self.text != answer.text
            and not _STATES_A_VALUE.search(self.before)
        ):
            return False
        slack = 0 if answer.exact else 10.0**-answer.decimals
        return any(
            abs(float(self.text) - scale * value) <= 0.5000001 * max(10.0**-self.decimals, scale * slack)
            for value in answer.exact or [float(answer.text)]
            for scale in scales
        )

    @property
    def is_a_label(self) -> bool:
        is_year = not self.decimals and 1900 <= float(self.text) <= 2100 and not self.is_grouped
        return is_year or bool(_NAMES_A_PLACE.search(self.before))


def _is_round(value: float) -> bool:
    return float(f"{value:.9g}") == value


def _pieces(
    nodes: Iterable[tree.Node], without: tuple[type, ...], place: str = ""
) -> Iterator[tree.Text | tree.Value]:
    """All that can be read in some nodes, each piece with the author's line that printed it."""
    for node in nodes:
        here = node.place if node.place.startswith(OWN) else place
        if isinstance(node, tree.Text | tree.Value):
            yield replace(
                node, text=node.text.replace("{,}", ","), place=here if isinstance(node, tree.Value) else ""
            )
            continue
        hidden = [
            *getattr(node, "attributes", {}).values(),
            *(words_in_image(node) if isinstance(node, tree.Image) else ()),
        ]
        yield tree.Text("\n".join(["", *hidden, ""]) if hidden or not node.is_inline else "")
        for child in () if isinstance(node, without) else node.children:
            yield from _pieces([child], without, here)
            yield tree.Text("\n" if isinstance(node, tree.Table | tree.Choice) else "")
        yield tree.Text("" if node.is_inline else "\n")


def numbers(nodes: Iterable[tree.Node], document: Document, without: tuple[type, ...] = ()) -> list[Number]:
    pieces = list(_pieces(nodes, without))
    text, ends = (
        "".join(piece.text for piece in pieces),
        list(accumulate(len(piece.text) for piece in pieces)),
    )
    found = []
    for match in _NUMBER.finditer(text):
        piece, digits = (
            pieces[bisect_right(ends, match.start())],
            match[1].replace(",", "") + (match[2] or ""),
        )
        exact = tuple(document.printed.get(digits, ())) if isinstance(piece, tree.Value) else ()
        before = text[max(0, match.start() - 60) : match.start()].rpartition("\n")[2]
        after = text[match.end() : match.end() + 30].partition("\n")[0]
        found.append(Number(digits, bool(match[3]), exact, "," in match[1], before, after, piece.place))
    return found


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _typed(nodes: Iterable[tree.Node]) -> str:
    return " ".join(node.text for node in find(nodes, tree.Text))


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
        self.numbers = [
            number for number in (*own, *added) if number.text not in given and not number.is_a_label
        ]
        self.words = (
            f" {_words(''.join(piece.text for piece in _pieces([document], ())))} {_words(finished)} "
        )
        self.given_words, self.templates = f" {_words(plain(meant))} ", document.templates

    def locate(self, *texts: str) -> str | None:
        """The first of the author's lines, outside answer blocks, that has the words of one of these."""
        sources = [read_source(name, is_own=True) for name in self.templates]
        for wanted, source in product(texts, sources):
            shown = _ANSWER_BLOCK.sub(lambda block: "\n" * block[0].count("\n"), source.text).replace(",", "")
            if found := re.search(r"(?i)\b" + r"\W+".join(_words(wanted).split()), shown):
                return f"{source.label}, line {shown.count(chr(10), 0, found.start()) + 1}"
        return None


@dataclass
class Secrets:
    """A key's answers, each with the question that it belongs to."""

    blanks: dict[Number, str] = field(default_factory=dict)
    worked: dict[Number, str] = field(default_factory=dict)
    phrases: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, key: Document) -> "Secrets":
        secrets, hidden = cls(), (tree.Solution, tree.Blank, tree.Image)
        visible = [node for node in key.body if not isinstance(node, tree.Solution)]
        # What any question or table states may be the input of a calculation.
        stating = [node for node in visible if any(find([node], (tree.Question, tree.Table, tree.Equation)))]
        stated = {number.text for number in numbers(stating, key, hidden)}
        prompts = {node.number: plain([node], hidden) for node in find(visible, tree.Question)}
        for node in find([key], (tree.Blank, tree.Solution)):
            where = f"Question {node.number}" if node.number else "an answer block"
            prompt, body = (
                prompts.get(node.number.rstrip("abcdefghijklmnopqrstuvwxyz"), ""),
                list(node.children),
            )
            if isinstance(node, tree.Blank) and node.kind == "numeric":
                secrets.blanks |= dict.fromkeys(numbers(body, key)[:1], where)
            else:
                secrets.worked |= dict.fromkeys(_results(body, key, prompt, stated), where)
                secrets.phrases |= dict.fromkeys(_phrases(body, prompt), where)
        return secrets

    @classmethod
    def shared_by(cls, keys: Sequence[Document]) -> "Secrets":
        """The answers that are the same in every one of these variants."""
        first, *others = map(cls.of, keys)
        for kind, answers in vars(first).items():
            for answer in [
                each for each in answers if any(each not in getattr(other, kind) for other in others)
            ]:
                del answers[answer]
        return first

    def refuse(self, shown: Shown, file: str, owner: str, is_own: bool) -> None:
        def leak(quoted: str, where: str, place: str | None) -> InputError:
            fix = "Move it into the answer block or, if students should see it, print it with given()."
            problem = f"{file} would show {quoted}, which answers {where} of {owner}. Nothing was published."
            return InputError(f"{problem} {fix}", place)

        for phrase, where in self.phrases.items():
            if f" {phrase} " in shown.words and f" {phrase} " not in shown.given_words:
                raise leak(f"“{phrase}”", where, shown.locate(phrase))
        answers = self.blanks | self.worked if is_own else self.blanks
        for number in shown.numbers:
            if number.figures >= (FEWEST_FIGURES if is_own else FEWEST_FIGURES_ELSEWHERE):
                for where in (where for answer, where in answers.items() if number.shows(answer)):
                    context = " ".join([*number.before.split()[-5:], number.text, *number.after.split()[:4]])
                    raise leak(
                        f"'{number.text}' (in “{context}”)",
                        where,
                        number.place or shown.locate(context, number.text),
                    )


def _results(body: tree.Content, key: Document, prompt: str, stated: set[str]) -> list[Number]:
    """The numbers of a solution that are not its inputs."""
    text = plain(body, (tree.Image, tree.Given))
    found = [each for each in numbers(body, key, (tree.Given,)) if each.figures >= FEWEST_FIGURES]
    # Only a calculation has computed inputs. In plain prose, every computed number is a result.
    inputs = stated if _ARITHMETIC.search(text) else set()
    results = [number for number in found[:-1] if number.exact and number.text not in inputs]
    # The last number is the result, unless a typed explanation merely ends on one from the question.
    in_prompt = {number.text for number in numbers([tree.Text(prompt)], key)}
    is_explanation = len(text.split()) >= FEWEST_WORDS
    return results + [
        last for last in found[-1:] if last.exact or not (is_explanation and last.text in in_prompt)
    ]


def _phrases(body: tree.Content, prompt: str) -> Iterator[str]:
    """A generated sentence with no number in it is stock wording, which any model may share."""
    prose, typed = plain(body, (tree.Image, tree.Given, tree.Table, tree.Figure, tree.Maths)), _typed(body)
    for sentence in map(_words, re.split(r"(?<=[.?!])\s|\n", prose)):
        if len(sentence.split()) >= FEWEST_WORDS and (
            re.search(r"\d", sentence) or sentence in _words(typed)
        ):
            yield sentence
    # In a longer answer, a word such as COVID-19 is only the subject.
    for word in _CODE_WORD.findall(typed):
        if (
            word in prose
            and word not in prompt
            and (len(prose.split()) < FEWEST_WORDS or re.search(r"\d{3}", word))
        ):
            yield _words(word)


def refuse_own_leaks(student: Document, key: Document, file: str, name: str, finished: str = "") -> None:
    """Check one variant. A typed number is the same for everyone, so it can match this key only by chance."""
    shown = Shown(student, finished)
    shown.numbers = [number for number in shown.numbers if number.exact]
    Secrets.of(key).refuse(shown, file, name, is_own=True)
