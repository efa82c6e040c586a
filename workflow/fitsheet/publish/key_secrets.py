"""Pick out what a key holds that students must not see: its blanks, its results and its sentences."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from string import ascii_lowercase
from typing import NamedTuple, TypeVar

from fitsheet.document import tree
from fitsheet.document.tree import Document, find, plain
from fitsheet.publish.printed_numbers import MIN_FIGURES, Number, numbers_in

Secret = TypeVar("Secret")

# A shorter sentence could recur by chance.
MIN_WORDS = 7
# What a key has that is no part of the question.
_NOT_THE_QUESTION = (tree.Solution, tree.Blank, tree.Image)
_ARITHMETIC = re.compile(
    r"\d\)?\s*[-−+×*/÷±]\s|\d ?[×*] ?\(?[-−]?\d|\d\([-−]?\d|\\(d?frac|times|cdot|pm|sqrt)"
)
# A word that could be a password: letters with digits, or a long one in capitals.
_CODE_WORD = re.compile(r"\b(?=[\w-]*\d)[A-Za-z]{3}[\w-]{3,}|\b[A-Z][A-Z_-]{7,}\b")
SENTENCE_END = re.compile(r"(?<=[.?!])\s|\n")
# These three match bare words.
_DEFINES = re.compile(
    r"\b((is|are) (the|an?|defined|called|known as|when|how|what|one)|(occurs|happens|holds) when"
    r"|means|measures|describes|denotes|equals|refers to|stands for|minus|divided by)\b"
)
_INTRODUCES_A_DEFINITION = r"\b(recall|remember|reminder|definition|background)( that)? "
_CALLS_IT_THE_ANSWER = r"\b(answer|solution)( is)?( that)? "


class Phrase(NamedTuple):
    """Words that give an answer away, as `bare_words` writes them."""

    words: str
    # A generated sentence gives an answer away only with these unrounded values behind it.
    estimates: tuple[float, ...] = ()


class ShortAnswer(NamedTuple):
    """A wording that a blank for text accepts, as `bare_words` writes it."""

    words: str
    # The index of its blank.
    blank: int


@dataclass
class Secrets:
    """A key's answers, each with the name of what it answers, such as "Question 2b"."""

    # The numbers that belong in blanks.
    blanks: dict[Number, str] = field(default_factory=dict)
    # The numbers that answer blocks and written blanks arrive at.
    worked: dict[Number, str] = field(default_factory=dict)
    phrases: dict[Phrase, str] = field(default_factory=dict)
    short_answers: dict[ShortAnswer, str] = field(default_factory=dict)

    @classmethod
    def of(cls, key: Document) -> "Secrets":
        """Collect the answers of one key."""
        secrets = cls()
        # Whatever the sheet states may be the input of a calculation.
        stated = numbers_in(key.body, key, without=(*_NOT_THE_QUESTION, tree.Given))
        sheet = f" {bare_words(plain(key.body, without=_NOT_THE_QUESTION))} "
        questions = {question.number: question for question in find(key.body, tree.Question)}
        passages = [node for node in key.body if not any(find([node], (tree.Question, tree.Solution)))]
        for answer in find([key], (tree.Blank, tree.Solution)):
            name = name_of(answer)
            body = answer.children
            if isinstance(answer, tree.Blank) and answer.kind == "numeric":
                for number in numbers_in(body, key)[:1]:
                    secrets.blanks[replace(number, is_percent=answer.unit == "%")] = name
                continue
            if isinstance(answer, tree.Blank) and answer.kind == "text":
                for wording in filter(None, map(bare_words, [plain(body), *answer.synonyms])):
                    secrets.short_answers[ShortAnswer(wording, answer.index)] = name
            question = [questions[answer.number.rstrip(ascii_lowercase)]] if answer.number else []
            prompt = plain(question, without=_NOT_THE_QUESTION)
            in_output = []
            if isinstance(answer, tree.Solution):
                in_output = numbers_in(_output([*passages, *question]), key, without=_NOT_THE_QUESTION)
            secrets.worked |= dict.fromkeys(_results(body, key, prompt, stated, in_output), name)
            asks_for_more = isinstance(answer, tree.Solution) and any(
                item.number == answer.number for item in find(question, (tree.Blank, tree.Choice))
            )
            for phrase in _phrases(body, key, prompt):
                if not _is_premise(phrase, body, sheet, asks_for_more):
                    secrets.phrases[phrase] = name
        return secrets

    @classmethod
    def shared_by(cls, keys: Sequence[Document]) -> "Secrets":
        """Collect the answers that are the same in every one of these variants."""
        shared = cls.of(keys[0])
        for key in keys[1:]:
            other = cls.of(key)
            shared.blanks = _in_both(shared.blanks, other.blanks)
            shared.worked = _in_both(shared.worked, other.worked)
            shared.phrases = _in_both(shared.phrases, other.phrases)
            shared.short_answers = _in_both(shared.short_answers, other.short_answers)
        return shared


def bare_words(text: str) -> str:
    """Return text in lower case with no punctuation, and one space between its words."""
    return " ".join(re.findall(r"\w+", text.casefold()))


def _in_both(first: dict[Secret, str], second: dict[Secret, str]) -> dict[Secret, str]:
    return {secret: name for secret, name in first.items() if secret in second}


def name_of(answer: tree.Blank | tree.Choice | tree.Solution) -> str:
    """Return what a message calls an answer, such as "Question 2b"."""
    if answer.number:
        return f"Question {answer.number}"
    return "an answer block" if isinstance(answer, tree.Solution) else f"a {answer.type_name}"


def _output(nodes: Iterable[tree.Node]) -> Iterator[tree.Node]:
    """The tables, equations and printouts that students see."""
    for node in nodes:
        if isinstance(node, tree.Table | tree.Equation | tree.Printout):
            yield node
        elif not isinstance(node, tree.Solution | tree.Given):
            yield from _output(node.children)


def _results(
    body: tree.Content, key: Document, prompt: str, stated: list[Number], in_output: list[Number]
) -> list[Number]:
    """The numbers of a solution that are not its inputs."""
    numbers = numbers_in(body, key, (tree.Given,))
    in_full = [number for number in numbers if number.figures >= MIN_FIGURES]
    numbers = [number for number in numbers if number.figures >= MIN_FIGURES or number.is_traced]
    if not numbers:
        return []
    *steps, last = numbers
    text = plain(body, without=(tree.Image, tree.Given))
    is_calculation = bool(_ARITHMETIC.search(text))
    is_explanation = len(text.split()) >= MIN_WORDS

    results = [step for step in steps if step.exact]
    if is_calculation:
        results = [step for step in results if not step.is_among(stated)]
    # An explanation may end on a number from the question.
    echoed = {number.text for number in numbers_in([tree.Text(prompt)], key)} if is_explanation else set()
    # A typed result is still one if a roughly printed value, such as a p-value, follows it.
    endings = [last, *(number for number in in_full[-1:] if not number.exact)]
    results += [number for number in endings if number.is_estimate or number.text not in echoed]
    # It may also quote the output that it interprets.
    if is_explanation and not is_calculation:
        results = [result for result in results if not result.is_among(in_output)]
    return results


def _phrases(body: tree.Content, key: Document, prompt: str) -> Iterator[Phrase]:
    """The sentences of a solution, and any code words in it."""
    prose = plain(body, without=(tree.Image, tree.Given, tree.Table, tree.Figure, tree.Maths))
    yield from _sentences(prose, body, key)
    typed = " ".join(node.text for node in find(body, tree.Text))
    is_short = len(prose.split()) < MIN_WORDS
    for word in _CODE_WORD.findall(typed):
        # In a longer answer, a word such as COVID-19 is only the subject.
        is_the_answer = is_short or re.search(r"\d{3}", word)
        if is_the_answer and word in prose and word not in prompt:
            yield Phrase(bare_words(word))


def _is_premise(phrase: Phrase, solution: tree.Content, sheet: str, asks_for_more: bool) -> bool:
    """Whether a solution only repeats this sentence from the sheet, on its way to the answer.

    It must be a definition or lead to a calculation, and the answer must lie elsewhere: in the rest of the
    solution or, if the question `asks_for_more`, in a blank or a choice.
    """
    if phrase.estimates or len(phrase.words.split()) < MIN_WORDS or f" {phrase.words} " not in sheet:
        return False
    if re.search(_CALLS_IT_THE_ANSWER + re.escape(phrase.words), sheet):
        return False
    sentences = [bare_words(sentence) for sentence in SENTENCE_END.split(plain(solution))]
    own = [sentence for sentence in sentences if sentence and f" {sentence} " not in sheet]
    is_introduced = re.search(f"{_INTRODUCES_A_DEFINITION}{re.escape(phrase.words)}", sheet)
    if is_introduced or re.match(_INTRODUCES_A_DEFINITION, phrase.words) or _DEFINES.search(phrase.words):
        return bool(own) or asks_for_more
    later = sentences[sentences.index(phrase.words) :] if phrase.words in sentences else []
    return any(sentence in own and re.search(r"\b\d", sentence) for sentence in later)


def _sentences(prose: str, body: tree.Content, key: Document) -> Iterator[Phrase]:
    generated = bare_words(" ".join(node.text for node in find(body, tree.Value)))
    estimates = {number.text: number.exact[0] for number in numbers_in(body, key) if number.is_estimate}
    for sentence in SENTENCE_END.split(prose):
        words = bare_words(sentence)
        if sum(not word.isdigit() for word in words.split()) < MIN_WORDS:
            continue
        numbers = numbers_in([tree.Text(sentence)], key)
        values = tuple(estimates[number.text] for number in numbers if number.text in estimates)
        # A generated sentence with no estimate in it is stock wording, which any model may share.
        if values or words not in generated:
            yield Phrase(words, values)
