"""Look for a key's answers in what students get.

An answer is a blank's value, or a number, code word or sentence in an answer block. A number counts from
three significant figures, however it is rounded. docs/templates.md says which numbers count as given.
"""

import base64
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from html.parser import HTMLParser
from string import ascii_lowercase

from fitsheet.errors import InputError
from fitsheet.render.draft import Draft

FEWEST_FIGURES = 3
FEWEST_WORDS = 7
_NOT_PROSE = ("image", "given", "table", "figure", "maths")
# A unit may follow a decimal directly, but digits among letters are a name or an id.
_NUMBER = re.compile(r"(?<![\w.])(?=\.?\d)(\d{1,3}(?:,\d{3})+(?!\d)|\d*+)(?:(\.\d+)|(?!\w))( ?%)?")
_ARITHMETIC = re.compile(r"\d\)?\s*[-−+×*/÷±]\s|\\frac|\\times|\\pm")
_CODE_WORD = re.compile(r"\b(?=[\w-]*\d)[A-Za-z]{3}[\w-]{3,}|\b[A-Z][A-Z_-]{7,}\b")
_CSS_CONTENT = re.compile(r"content\s*:([^;}]*)")
_CSS_COMMENT = re.compile(r"(?s)/\*(.*?)\*/")
_SVG_COMMENT = re.compile(r"(?s)<!--(.*?)-->")
_SVG_TEXT = re.compile(r"<(?!style)[^<>]*>([^<>]*\w[^<>]*)<")


@dataclass(frozen=True)
class Number:
    text: str
    value: float
    decimals: int
    is_percent: bool

    @property
    def figures(self) -> int:
        digits = re.sub(r"\D", "", self.text).lstrip("0")
        return len(digits if self.decimals else digits.rstrip("0"))

    def shows(self, answer: "Number | float") -> bool:
        """Whether this is the answer, rounded more or less than the key rounds it."""
        value, decimals = (answer.value, answer.decimals) if isinstance(answer, Number) else (abs(answer), 99)
        scales = (1, 100) if self.is_percent else (1,)
        return any(
            abs(self.value - scale * value) <= 0.5000001 * max(10.0**-self.decimals, scale * 10.0**-decimals)
            for scale in scales
        )


def numbers(text: str) -> Iterator[Number]:
    for found in _NUMBER.finditer(text):
        whole, fraction, percent = found.groups("")
        digits = whole.replace(",", "") + fraction
        yield Number(digits, float(digits), max(len(fraction) - 1, 0), bool(percent))


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


@lru_cache(maxsize=16)
def spellings(text: str) -> frozenset[str]:
    return frozenset(number.text for number in numbers(text))


def _results(answer: str, prompt: str, typed: str, tables: str) -> list[Number]:
    """The numbers of a solution that are not its inputs."""
    found = [number for number in numbers(answer) if number.figures >= FEWEST_FIGURES]
    own = spellings(typed)
    # Only a calculation has computed inputs. In plain prose, every computed number is a result.
    repeated = spellings(prompt) | spellings(tables) if _ARITHMETIC.search(answer) else frozenset()
    results = [number for number in found[:-1] if number.text not in own | repeated]
    # The last number is the result, unless a typed explanation merely ends on one from the question.
    is_explanation = len(answer.split()) >= FEWEST_WORDS
    return results + [
        last for last in found[-1:] if not (is_explanation and last.text in own & spellings(prompt))
    ]


def _phrases(prose: str, prompt: str, typed: str) -> Iterator[str]:
    """A generated sentence with no number in it is stock wording, which any model may share."""
    for sentence in map(_words, re.split(r"(?<=[.?!])\s|\n", prose)):
        is_own = re.search(r"\d", sentence) or sentence in _words(typed)
        if is_own and len(sentence.split()) >= FEWEST_WORDS:
            yield sentence
    # In a longer answer, a word such as COVID-19 is only the subject.
    for word in _CODE_WORD.findall(typed):
        if (
            word in prose
            and word not in prompt
            and (len(prose.split()) < FEWEST_WORDS or re.search(r"\d{3}", word))
        ):
            yield _words(word)


@dataclass
class Secrets:
    """A key's answers, each with the question that it belongs to."""

    declared: list[tuple[float, str]] = field(default_factory=list)
    worked: list[tuple[Number, str]] = field(default_factory=list)
    phrases: list[tuple[str, str]] = field(default_factory=list)

    @classmethod
    def of(cls, key: Draft) -> "Secrets":
        secrets = cls()
        hidden = ("solution", "field", "marking", "image")
        in_answers = {
            id(node) for each in key.find("solution") for node in key.find("table", within=each.html)
        }
        tables = " ".join(
            key.plain(node.html, hidden) for node in key.find("table") if id(node) not in in_answers
        )
        prompts = {node.data["number"]: key.plain(node.html, hidden) for node in key.find("question")}
        for node in key.find("field", "solution"):
            where = f"Question {node.data['number']}" if node.data["number"] else "an answer block"
            prompt = prompts.get(node.data["number"].rstrip(ascii_lowercase), "")
            body, typed = node.data.get("body", node.html), node.data.get("typed", "")
            if "exact" in node.data:
                secrets.declared.append((node.data["exact"], where))
            elif node.data.get("type") != "choice":
                answer = key.plain(body, ("image", "given"))
                prose = key.plain(body, _NOT_PROSE)
                secrets.worked += [(each, where) for each in _results(answer, prompt, typed, tables)]
                secrets.phrases += [(each, where) for each in _phrases(prose, prompt, typed)]
        return secrets

    def find(
        self, text: str, given: set[str], figures: int = FEWEST_FIGURES, worked: bool = True
    ) -> tuple[str, str] | None:
        """The first answer that the text shows, and whose answer it is."""
        words = f" {_words(text)} "
        for phrase, where in self.phrases:
            if f" {phrase} " in words and not any(phrase in each for each in given if each[0] == " "):
                return repr(phrase), where
        answers: list[tuple[Number | float, str]] = [*self.declared, *(self.worked if worked else ())]
        for number in dict.fromkeys(numbers(text)):
            is_year = (
                not number.decimals and 1900 <= number.value <= 2100 and "," + number.text[1:] not in text
            )
            if number.figures >= figures and number.text not in given and not is_year:
                for answer, where in answers:
                    if number.shows(answer):
                        return _in_context(number, text), where
        return None


def _in_context(number: Number, text: str) -> str:
    line = next(line for line in text.splitlines() if number in numbers(line))
    words = line.split()
    index = next((index for index, word in enumerate(words) if number.text in word.replace(",", "")), 0)
    return f"'{number.text}' (in “{' '.join(words[max(0, index - 5) : index + 6])}”)"


def givens(student: Draft, inputs: Iterable[str]) -> frozenset[str]:
    """What students are meant to see: data, listings, the config's own values and given()."""
    texts = [*inputs, *(student.plain(node.html) for node in student.find("given"))]
    texts += [
        student.plain(option) for node in student.find("field") for option in node.data.get("options", [])
    ]
    texts += [str(node.data["plot"]).replace(", ", " ") for node in student.find("interactive")]
    # A leading space marks the wording, as against a number.
    return spellings("\n".join(texts)) | {f" {_words(text)}" for text in texts}


def refuse(leak: tuple[str, str] | None, file: str, document: str) -> None:
    if leak:
        fix = "Move it into the answer block or, if students should see it, print it with given()."
        raise InputError(
            f"{file} would show {leak[0]}, which answers {leak[1]} of {document}. "
            f"Nothing was published. {fix}"
        )


class _Exposure(HTMLParser):
    _LAYOUT = (
        "style",
        "class",
        "d",
        "width",
        "height",
        "viewbox",
        "transform",
        "points",
        "x",
        "y",
        "xmlns",
        "lspace",
        "rspace",
        "minsize",
        "maxsize",
    )

    def __init__(self) -> None:
        super().__init__()
        self.texts: list[str] = []
        self.inside = ""

    def handle_starttag(self, tag: str, attributes: list[tuple[str, str | None]]) -> None:
        self.inside = tag
        for name, value in attributes:
            if value and value.startswith("data:image/svg"):
                drawing = base64.b64decode(value.partition(",")[2]).decode(errors="ignore")
                self.texts += _SVG_COMMENT.findall(drawing) + _SVG_TEXT.findall(drawing)
            elif value and not value.startswith("data:") and name not in self._LAYOUT:
                self.texts.append(f"\n{value}\n")

    def handle_data(self, data: str) -> None:
        if self.inside == "style":
            self.texts += _CSS_CONTENT.findall(data) + _CSS_COMMENT.findall(data)
        elif self.inside != "script":
            self.texts.append(data)

    def handle_endtag(self, tag: str) -> None:
        self.inside = ""

    def handle_comment(self, data: str) -> None:
        self.texts.append(data)


def exposed_text(html: str) -> str:
    """All that a curious student could read in a page: text, comments, attributes and words in drawings."""
    exposure = _Exposure()
    exposure.feed(html)
    return " ".join(exposure.texts)


def pdf_text(pdf: bytes) -> str:
    """What a reader of the finished file can get out of its pages and properties."""
    import pypdfium2

    with pypdfium2.PdfDocument(pdf) as document:
        return "\n".join(
            [
                *(text for name, text in document.get_metadata_dict().items() if name != "Producer"),
                *(page.get_textpage().get_text_range() for page in document),
            ]
        )
