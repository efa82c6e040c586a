"""Write one version as the text of a Moodle cloze question, whose gaps hold their own answers."""

import re
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction

from markupsafe import escape

from fitsheet.document import tree
from fitsheet.document.sources import Sources
from fitsheet.hand.acceptance import NumberRule
from fitsheet.writers.bank import BankWriter, Version, spellings
from fitsheet.writers.bank_choices import entries, is_typed, select_all_request, typed_letters
from fitsheet.writers.moodle_weights import whole_weights
from fitsheet.writers.rules import letters, number_rule

# Tags, formulas, gaps and entities are matched in order to pass over them. The group is what Moodle's
# emoticon filter would draw as a picture.
_EMOTICON = re.compile(
    r"<[^>]*>|\\\(.*?\\\)|\\\[.*?\\\]|\{(?:\\\}|[^}])*\}|&#?\w+;"
    r"|(?P<emoticon>\((?:[ynh ]|heart|martin|grr)\)|[:;BVP8|x^}]-[-()DPpOo/\[\].|^x]|:[()]|\^-\)|:o\))",
    re.DOTALL,
)
# Moodle splits a gap at ~, # and }, unless a backslash or & comes just before. It then decodes entities, and
# drops the backslash before # and }. When it marks, a star with no backslash matches anything.
_SHORT_ANSWER_ESCAPES = str.maketrans(
    {
        "}": r"\}",
        "#": r"\#",
        "*": r"\*",
        "~": "&#126;",
        "\\": "&#92;",
        "&": "&#38;",
        "<": "&lt;",
        '"': "&quot;",
    }
)
# Moodle keeps 255 characters of a margin, so a long number is written with an exponent.
_LONGEST_IN_FULL = 40


class MoodleWriter(BankWriter):
    """Writes the student's copy of a version, with gaps that take their answers from its key."""

    folder = "@@PLUGINFILE@@"

    def __init__(self, sources: Sources, version: Version) -> None:
        super().__init__(sources, version)
        # Turned off for the text of an essay, which cannot hold gaps.
        self.writes_gaps = True
        # The key's blanks and choices and their points, by index.
        self.items: dict[int, tree.Blank | tree.Choice] = {}
        points: dict[int, Fraction] = {}
        for task in version.tasks.values():
            for item in task.items:
                self.items[item.index] = item
                points[item.index] = task.points_per_item
        self.points_for_gaps = sum(points.values(), Fraction(0))
        self._weights = dict(zip(points, whole_weights(list(points.values())), strict=True))

    def html(self, nodes: Iterable[tree.Node]) -> str:
        """Return HTML for Moodle, in which text such as "(n)" does not become a picture."""
        return _EMOTICON.sub(_protect_emoticon, super().html(nodes))

    def text(self, node: tree.Text | tree.Value) -> str:
        """Write text with its braces as entities, since the MathJax filter escapes tags between two."""
        return _defuse_gaps(escape(node.text)).replace("{", "&#123;").replace("}", "&#125;")

    def delimited(self, tex: str, display: bool) -> str:
        """Put LaTeX between MathJax's usual delimiters."""
        tex = _defuse_gaps(tex)
        return rf"\[{tex}\]" if display else rf"\({tex}\)"

    def gap(self, node: tree.Blank, margin: str = "") -> str:
        """Write a gap that Moodle marks, or else a line."""
        if self.writes_gaps and node.index in self.items:
            return self._cloze_gap(node.index)
        return "____"

    def choice(self, node: tree.Choice) -> str:
        """Write the options above a gap that offers their letters, since a gap cannot hold ~, # or }."""
        if node.kind == "true_false":
            return f"<p>{self.write(node.prompt)} {self.letter_gap(node)}</p>"
        request = f"{select_all_request(node)} " if node.kind == "all" else ""
        return f"{self.lettered(node)}<p>{request}{self.letter_gap(node)}</p>"

    def letter_gap(self, node: tree.Choice) -> str:
        """Write the gap in which a choice is picked."""
        return self._cloze_gap(node.index) if self.writes_gaps else ""

    def question(self, node: tree.Question) -> str:
        """Write a question, and say where to write if it has an essay."""
        return f"{super().question(node)}{self._pointer_to_essay(node.number)}"

    def part(self, node: tree.Part) -> str:
        """Write a part, and say where to write if it has an essay."""
        return f"{super().part(node)}{self._pointer_to_essay(node.number)}"

    def _pointer_to_essay(self, number: str) -> str:
        # A version with no gaps is one essay itself.
        if number not in self.version.written or not self.items:
            return ""
        return f"<p><em>Write in the box for Question {number}, below.</em></p>"

    def _cloze_gap(self, index: int) -> str:
        """Write {weight:TYPE:option~option}, in which a right option starts with =."""
        item = self.items[index]
        advice = ""
        if isinstance(item, tree.Choice) and is_typed(item):
            gap_type = "SHORTANSWER"
            options = _typed_choice_options(item)
        elif isinstance(item, tree.Choice):
            gap_type = "MULTICHOICE"
            options = [f"={name}" if is_right else name for name, is_right in entries(item)]
        elif item.kind == "text":
            gap_type = "SHORTANSWER"
            options = [f"={text.translate(_SHORT_ANSWER_ESCAPES)}" for text in spellings(item)]
        else:
            gap_type = "NUMERICAL"
            options = _numeric_options(number_rule(item))
            advice = item.rounding
        gap = f"{{{self._weights[index]}:{gap_type}:{'~'.join(options)}}}"
        return f"{gap} <small>({advice})</small>" if advice else gap


def _typed_choice_options(choice: tree.Choice) -> list[str]:
    """A box is as wide as its longest option, so a long wrong one hides how many letters are right."""
    filler = "x" * len(letters(range(len(choice.options))))
    return [*(f"={text}" for text in typed_letters(choice)), filler]


def _numeric_options(rule: NumberRule) -> list[str]:
    """The first option that matches counts. A common mistake earns 0%, and feedback that names it."""
    options = [f"={_around(rule.value, rule.margin)}"]
    for low, high in rule.beyond_margin:
        options.append(f"={_around((low + high) / 2, (high - low) / 2)}")
    for name, value in rule.mistakes.items():
        options.append(f"%0%{_around(value, rule.margin_of_mistake(value))}#This comes from {name}.")
    return options


def _around(centre: Decimal, margin: Decimal) -> str:
    return f"{_number(centre)}:{_number(margin)}"


def _number(value: Decimal) -> str:
    in_full = f"{value:f}"
    return in_full if len(in_full) <= _LONGEST_IN_FULL else f"{value.normalize():e}"


def _protect_emoticon(match: re.Match[str]) -> str:
    return f'<span class="nolink">{match[0]}</span>' if match["emoticon"] else match[0]


def _defuse_gaps(text: str) -> str:
    """Put a space into anything that starts as a gap does, such as "{1:"."""
    return re.sub(r"\{(?=\d*:)", "{ ", str(text))
