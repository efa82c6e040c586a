"""Write the items of one Canvas quiz: one for each blank, choice and written answer."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple
from xml.etree.ElementTree import Element

from fitsheet import formatting as fmt
from fitsheet.document import tree
from fitsheet.document.sources import Sources
from fitsheet.document.tasks import is_for_writing, round_points
from fitsheet.errors import InputError
from fitsheet.writers.bank import BankWriter, Version
from fitsheet.writers.bank_choices import entries, is_typed, select_all_request
from fitsheet.writers.canvas_answers import RESPONSE_ID, THIS_GAP, Answer, answer_to, option_id
from fitsheet.writers.xml_tools import element

# Canvas's limits on the text of a question, and on its points.
MAX_BYTES = 16_000
POINTS_DECIMALS = 2
_FEEDBACK_ID = "general_fb"


class _Item(NamedTuple):
    # The index, in the document's body, of the node that asks it.
    position: int
    # The number of its question or part.
    number: str
    # None for a written answer.
    asked: tree.Blank | tree.Choice | None
    points: Fraction


class CanvasWriter(BankWriter):
    """Writes a version one item at a time. Each leaves out the questions, parts and lines of the others."""

    folder = "%24IMS-CC-FILEBASE%24/files"

    def __init__(self, sources: Sources, version: Version) -> None:
        super().__init__(sources, version)
        self._items = _plan_items(version)
        # The task, and the blank or choice, of the item that is being written.
        self._number = ""
        self._index = 0
        # The labels that its text refers to.
        self._cited: set[str] = set()

    def items(self) -> Iterator[Element]:
        """Yield the QTI of each item, in the order of the sheet."""
        rounded = round_points((item.points for item in self._items), POINTS_DECIMALS)
        for item, points in zip(self._items, rounded, strict=True):
            yield self._item(item, points)

    def _item(self, item: _Item, points: float) -> Element:
        if item.asked:
            ident = f"{self.version.name}_q{item.asked.index}"
            answer = answer_to(item.asked)
        else:
            ident = f"{self.version.name}_w{item.number}"
            follows_blanks = bool(self.version.tasks[item.number].items)
            answer = Answer("essay", "Give your working and explanation." if follows_blanks else "", [])
        if isinstance(item.asked, tree.Choice) and not is_typed(item.asked):
            response = self._options(item.asked)
        else:
            response = _text_box(answer)
        prompt = self._prompt(item, answer.request)
        feedback = self.html(self.version.worked_answer(item.number))
        return element(
            "item",
            _metadata(question_type=f"{answer.question_type}_question", points_possible=fmt.plain(points)),
            element("presentation", _material(prompt), response),
            _scoring(answer),
            element("itemfeedback", element("flow_mat", _material(feedback)), ident=_FEEDBACK_ID),
            ident=ident,
            title=f"Question {item.number}".strip(),
        )

    def _options(self, choice: tree.Choice) -> Element:
        if choice.kind == "all":
            texts = [entry.name for entry in entries(choice)]
        else:
            texts = [self.html(option) for option in choice.options]
        labels = [
            element("response_label", _material(text), ident=option_id(index))
            for index, text in enumerate(texts)
        ]
        return element(
            "response_lid", element("render_choice", *labels), ident=RESPONSE_ID, rcardinality="Single"
        )

    def _prompt(self, item: _Item, request: str) -> str:
        """The passages above the item, its own question and part, and whatever these cite."""
        self._number = item.number
        self._index = item.asked.index if item.asked else 0
        body = self.version.student.body
        # The last question also takes whatever follows it.
        end = len(body) if item.position == self._items[-1].position else item.position + 1
        earlier = [other.position for other in self._items if other.position < item.position]
        first = min(earlier, default=item.position)
        previous = max(earlier, default=item.position)
        # Where every passage will not fit, those in the middle have already stood in earlier items.
        for passages in (body[:end], body[:first] + body[previous:end]):
            html = self.downloads() + self._with_cited(passages)
            if request:
                html += f"<p>{request}</p>"
            if len(html.encode()) <= MAX_BYTES:
                return html
        problem = f"Question {item.number} and the text above it are too long for Canvas (16 KB)."
        raise InputError(f"{problem} Shorten them, or hand out the data as a file instead of a table.")

    def _with_cited(self, passages: tree.Content) -> str:
        """Write some passages, and then each table or figure that they refer to but do not show."""
        self._cited = set()
        shown = self.html(passages)
        appended = []
        for node in tree.find(self.version.student.body, (tree.Figure, tree.Table, tree.Printout)):
            if node.label in self._cited:
                html = self.html([node])
                if html not in shown:
                    appended.append(html)
        return shown + "".join(appended)

    def reference(self, node: tree.Reference) -> str:
        """Write a cross-reference, and note that its target must be shown."""
        self._cited.add(node.label)
        return super().reference(node)

    def delimited(self, tex: str, display: bool) -> str:
        """Write every formula as an inline one, since Canvas loads MathJax only when it sees one of those."""
        if display:
            return rf'<span style="display:block;text-align:center">\(\displaystyle {tex}\)</span>'
        return rf"\({tex}\)"

    def gap(self, node: tree.Blank, margin: str = "") -> str:
        """Mark the blank that this item asks for, and draw a line for any other."""
        return THIS_GAP if node.index == self._index else "____"

    def answer_line(self, node: tree.AnswerLine) -> str:
        """Write a line of blanks only if this item asks for one of them."""
        if any(blank.index == self._index for blank in node.blanks):
            return super().answer_line(node)
        return ""

    def choice(self, node: tree.Choice) -> str:
        """Write the prompt of this item's choice. Canvas shows the options itself, except for select-all."""
        if node.index != self._index:
            return ""
        if node.kind == "all":
            return f"{self.lettered(node)}<p>{select_all_request(node)}</p>"
        if node.kind == "match":
            return f"<p>Choose the match for: {self.write(node.prompt)}</p>"
        return f"<p>{self.write(node.prompt)}</p>" if node.prompt else ""

    def matching(self, node: tree.Matching) -> str:
        """Write the prompts as separate choices, of which this item shows its own."""
        return self.write(node.items)

    def question(self, node: tree.Question) -> str:
        """Write a question only if it holds this item."""
        if any(holder.number == self._number for holder in tree.find([node], (tree.Question, tree.Part))):
            return super().question(node)
        return ""

    def part(self, node: tree.Part) -> str:
        """Write a part only if it holds this item."""
        return super().part(node) if node.number == self._number else ""


def _plan_items(version: Version) -> list[_Item]:
    """List a version's items in the order of the sheet."""
    task_positions: dict[str, int] = {}
    item_positions: dict[int, int] = {}
    for position, outermost in enumerate(version.student.body):
        for node in tree.find([outermost], tree.Node):
            if isinstance(node, tree.Question | tree.Part):
                task_positions[node.number] = position
            elif isinstance(node, tree.Blank | tree.Choice):
                item_positions[node.index] = position
            if is_for_writing(node) and not isinstance(outermost, tree.Question):
                task_positions[""] = position
    items = []
    for number, task in version.tasks.items():
        for asked in task.items:
            items.append(_Item(item_positions[asked.index], number, asked, task.points_per_item))
        if number in version.written:
            items.append(_Item(task_positions[number], number, None, task.points_for_writing))
    return sorted(items, key=lambda item: item.position)


def _material(html: str) -> Element:
    return element("material", element("mattext", html, texttype="text/html"))


def _metadata(**fields: str) -> Element:
    entries = [
        element("qtimetadatafield", element("fieldlabel", label), element("fieldentry", entry))
        for label, entry in fields.items()
    ]
    return element("itemmetadata", element("qtimetadata", *entries))


def _text_box(answer: Answer) -> Element:
    box = element("render_fib", element("response_label", ident="answer1"))
    if answer.question_type == "numerical":
        box.set("fibtype", "Decimal")
    return element("response_str", box, ident=RESPONSE_ID, rcardinality="Single")


def _scoring(answer: Answer) -> Element:
    """The feedback is shown whatever the response, and the first right answer that matches scores 100%."""
    score = element("decvar", varname="SCORE", vartype="Decimal", minvalue="0", maxvalue="100")
    always_show_feedback = element(
        "respcondition",
        element("conditionvar", element("other")),
        element("displayfeedback", feedbacktype="Response", linkrefid=_FEEDBACK_ID),
        continue_="Yes",
    )
    right_answers = [
        element(
            "respcondition",
            element("conditionvar", *conditions),
            element("setvar", "100", action="Set", varname="SCORE"),
            continue_="No",
        )
        for conditions in answer.accepted
    ]
    return element("resprocessing", element("outcomes", score), always_show_feedback, *right_answers)
