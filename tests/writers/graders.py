"""Mark a number as each published output would: the key, answers.csv, Moodle and Canvas.

Numbers are decimals here, so that the very end of a range can be tried.
"""

import csv
import re
from dataclasses import dataclass, field
from decimal import Decimal
from html import unescape

import lms
from projects import BIRDS

OUTPUTS = ("key", "answers.csv", "moodle", "canvas")
NUMBER = r"−?\d+(?:,\d{3})*(?:\.\d+)?(?: × 10[⁻⁰¹²³⁴-⁹]+)?"
TO_ASCII = str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", ",")
# Only a class or an exam has an answers.csv, and only a plain sheet has its key as a web page.
SHEET_AND_EXAM = BIRDS.replace("sheet.md.j2}", "sheet.md.j2, lms: {versions: 1}}") + (
    "  exam: {template: sheet.md.j2, versions: [A]}\n"
)


@dataclass
class Answer:
    """What one output says of one numeric blank."""

    ranges: list[tuple[Decimal, Decimal]]
    mistakes: dict[str, Decimal] = field(default_factory=dict)

    def accepts(self, number):
        return any(low <= Decimal(str(number)) <= high for low, high in self.ranges)


def around(centre, margin):
    return Decimal(centre) - Decimal(margin), Decimal(centre) + Decimal(margin)


def printed_numbers(text):
    """The numbers of some typeset text, such as −1,200 and 1.5 × 10⁻⁸."""
    numbers = re.findall(NUMBER, text.replace("\N{NO-BREAK SPACE}", " "))
    return [Decimal(number.replace(" × 10", "e").translate(TO_ASCII)) for number in numbers]


def key_answers(reports):
    """What each blank accepts, as a person reads it in the key of a sheet of numbers."""
    page = (reports / "private/sheet-key.html").read_text()
    answers = []
    for line in re.split(r"</p>|</td>", page.partition("<main>")[2]):
        values = re.findall(r'<span class="filled">([^<]*)', line)
        values = [value for value in values if printed_numbers(value)]
        note = unescape("".join(re.findall(r'<span class="marking[^"]*">([^<]*)', line)))
        answers += [key_answer(value, note, end) for end, value in enumerate(values)]
    return answers


def key_answer(value, note, end=0):
    """`end` is 1 for the upper limit of an interval."""
    accepted, _, mistakes = note.partition("Common mistakes:")
    first, *others = accepted.split("Also accept")
    # An interval's two ends share one margin, unless the note gives two.
    margins = first.split(" and ")
    margin = margins[min(end, len(margins) - 1)]
    [centre] = printed_numbers(value)
    if "±" in margin:
        answer = Answer([around(centre, *printed_numbers(margin))])
    else:
        answer = Answer(printed_ranges(margin) or [around(centre, 0)])
    for sentence in others:
        if ("lower limit" if end else "upper limit") not in sentence:
            answer.ranges += printed_ranges(sentence)
    for name, wrong in re.findall(r" ([^;]*?) gives ([^;]*)", mistakes):
        answer.mistakes[name] = printed_numbers(wrong)[end]
    return answer


def printed_ranges(text):
    """The ranges of a list such as "0, 1.2 to 1.3 or 1.5"."""
    ranges = map(printed_numbers, re.split(", | or ", text))
    return [(ends[0], ends[-1]) for ends in ranges if ends]


def answer_rows(reports):
    with (reports / "private/exam/answers.csv").open(encoding="utf-8-sig") as stream:
        return list(csv.DictReader(stream))


def csv_answer(row):
    answer = Answer([around(row["answer"], row["tolerance"])])
    for low, high in re.findall(r"from (\S+) to ([^;]+)", row["also_accept"]):
        answer.ranges.append((Decimal(low), Decimal(high)))
    for name, value in re.findall(r"(\w[^:]*): ([^;]+)", row["common_mistakes"]):
        answer.mistakes[name] = Decimal(value)
    return answer


def moodle_answer(gap):
    """Moodle takes the first option that matches, so those for full marks must come first."""
    answer = Answer([])
    for option in gap.options:
        score, value, margin, feedback = re.fullmatch(r"(=|%0%)([^:]+):([^#]+)#?(.*)", option).groups()
        if score == "=":
            assert not answer.mistakes
            answer.ranges.append(around(value, margin))
        else:
            answer.mistakes[feedback] = Decimal(value)
    return answer


def canvas_answer(item):
    """In the sheet's units, for a student who multiplies as the question asks."""
    if item.kind == "short_answer":
        return Answer([around(text, 0) for text in item.right])
    return Answer([(low.scaleb(-item.power), high.scaleb(-item.power)) for low, high in item.imported_ranges])


def build_every_output(build, template, files=(), strict=True):
    """Build the template as a sheet with banks and as an exam, and return the reports folder."""
    files = {"config/config.yaml": SHEET_AND_EXAM} | dict(files)
    return build(template, files, only=("sheet", "exam"), formats=("html", "pdf"), strict=strict)


def read_answers(reports):
    """By a blank's label and then by output, for a sheet whose blanks are all numbers."""
    rows = answer_rows(reports)
    [cloze] = lms.moodle(reports / "private/sheet")
    [quiz] = lms.canvas(reports / "private/sheet")
    answers = zip(
        key_answers(reports),
        map(csv_answer, rows),
        map(moodle_answer, cloze.gaps),
        map(canvas_answer, quiz.items),
        strict=True,
    )
    return {
        row["item"]: dict(zip(OUTPUTS, by_output, strict=True))
        for row, by_output in zip(rows, answers, strict=True)
    }


def accepted_by(answers, number):
    """The outputs that mark this number right."""
    return tuple(output for output, answer in answers.items() if answer.accepts(number))
