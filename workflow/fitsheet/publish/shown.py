"""What a document shows its reader: the words and numbers among which answers are sought."""

import math
import re
from itertools import product

from fitsheet.document import tree
from fitsheet.document.sources import line_of, read_source
from fitsheet.document.tree import Document, find
from fitsheet.publish.key_secrets import Phrase, bare_words
from fitsheet.publish.printed_numbers import numbers_in, readable_pieces

# Among many documents or many students, more figures agree by chance.
MIN_FIGURES_ELSEWHERE = 4
# What students are meant to see. Each exempts what stands within it, and not the same value elsewhere.
_EXEMPT = (tree.Given, tree.Choice)
_ANSWER_OR_COMMENT = re.compile(r"(?s)\{%\W*answer\b.*?endanswer|<!--.*?-->|\{#.*?#\}")


class Shown:
    """What a copy for students shows, apart from what they are meant to see."""

    def __init__(self, document: Document, finished: str = "") -> None:
        """`finished` is the text of a file made from it, to which styles and components may have added."""
        in_tree = numbers_in([document], document)
        accounted_for = {number.text for number in in_tree}
        accounted_for |= {question.number for question in find([document], tree.Question)}
        in_file = numbers_in([tree.Text(finished)], document)
        added = [number for number in in_file if number.text not in accounted_for]
        inputs = _inputs(document)
        self.numbers = [
            number
            for number in numbers_in([document], document, _EXEMPT) + added
            if (number.is_estimate or number.text not in inputs) and not number.is_a_label
        ]
        self._values = [value for number in in_tree for value in number.exact]

        # The spaces at the ends let a search match whole words alone.
        self._words = f" {_words_in(document, without=_EXEMPT)} "
        self._words_in_file = f" {bare_words(finished)} "
        self._words_from_config = f" {bare_words(' '.join(document.givens))} "
        self.document = document

    def says(self, phrase: Phrase) -> bool:
        """Whether it has these words, with the same unrounded values behind any estimates in them."""
        words = f" {phrase.words} "
        # The file has the exempt words too, so only what it adds to the tree counts.
        is_added = words in self._words_in_file and words not in f" {_words_in(self.document)} "
        if not (words in self._words or is_added) or words in self._words_from_config:
            return False
        return all(
            any(math.isclose(estimate, value) for value in self._values) for estimate in phrase.estimates
        )

    def locate(self, *texts: str) -> str | None:
        """Return the first of the author's lines that this copy shows, with the words of one of these."""
        return locate(self.document, *texts)


def locate(document: Document, *texts: str) -> str | None:
    """Return the first of the author's lines that a document shows, with the words of one of these."""
    sources = [read_source(name, is_own=True) for name in document.templates]
    for text, source in product(texts, sources):
        words = bare_words(text).split()
        if not words:
            continue
        visible = source.text
        if not document.is_key:
            visible = _ANSWER_OR_COMMENT.sub(lambda hidden: "\n" * hidden[0].count("\n"), visible)
        match = re.search(r"(?i)\b" + r"\W+".join(words), visible.replace(",", ""))
        if match:
            return f"{source.label}, line {line_of(match)}"
    return None


def _words_in(document: Document, without: tuple[type, ...] = ()) -> str:
    return bare_words("".join(piece.text for piece in readable_pieces([document], document, without)))


def _inputs(document: Document) -> set[str]:
    """The digits of the config's numbers and of the data on show, which a question may mention anywhere."""
    texts = list(document.givens)
    for figure in find([document], tree.Figure):
        if figure.plot:
            texts.append(str(figure.plot).replace(",", " "))
    inputs = numbers_in([tree.Text("\n".join(texts))], document)
    tables = find(find([document], tree.Given), tree.Table)
    inputs += [cell for cell in numbers_in(tables, document) if cell.exact and not cell.is_estimate]
    return {number.text for number in inputs}
